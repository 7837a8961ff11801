package setup

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/lists"
	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/layout"
)

// An audience is a context that init proposes. It is written as a comment:
// a folder's name is too little to let anyone see raw data by.
type audience struct {
	// Paths or Exposures select the SQL.
	Paths, Exposures []string
	Role             string
	// OfModels is set when the role reads the models, and does not run the SQL.
	OfModels bool
	// Why gives the evidence, and Errors counts those that the SQL has today.
	Why    string
	Errors int
	// Trusted is set for a role that is likely to need raw values.
	Trusted bool
}

// A readership is a kind of audience, and the words of the folders and schemas that are kept for it.
type readership struct {
	role, words string
	trusted     bool
}

var readers = []readership{
	{"privacy_admin", "confidential phi pii private restricted secure sensitive", true},
	{"integration", "activation export exports extract extracts feed feeds integration integrations outbound reverse sync", true},
	{"public", "external open opendata public published shared", false},
	{"data_scientist", "feature features ml notebook notebooks research", false},
	{"analyst", "adhoc analyses analysis analytics bi core dashboard dashboards gold mart marts presentation report reporting reports warehouse", false},
	{"pipeline", "dag dags elt etl ingest ingestion job jobs pipeline pipelines", true},
}

// readerOf returns the reader that the name of a folder or a schema speaks of.
func readerOf(name string) (readership, bool) {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	for _, r := range readers {
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(strings.Fields(r.words), word) }) {
			return r, true
		}
	}
	return readership{}, false
}

// readerOfPath returns the folder above a file that speaks of a reader. The first reader in the list wins, and then the highest folder.
func readerOfPath(name string) (folder string, best readership) {
	for dir := path.Dir(name); dir != "." && dir != "/" && path.Base(dir) != ".."; dir = path.Dir(dir) {
		r, ok := readerOf(path.Base(dir))
		if ok && (folder == "" || slices.Index(readers, r) <= slices.Index(readers, best)) {
			folder = dir
			best = r
		}
	}
	return folder, best
}

// audiences gathers proposals, one for each role and reason.
type audiences struct {
	byKey map[string]*audience
	// errors counts those of each file.
	errors  map[string]int
	counted map[[2]string]bool
}

// add proposes an audience, or widens the one that has its role and reason, for the sake of a file.
func (all *audiences) add(proposal audience, file string) {
	key := proposal.Role + " " + proposal.Why
	a := all.byKey[key]
	if a == nil {
		a = &audience{Role: proposal.Role, OfModels: proposal.OfModels, Why: proposal.Why, Trusted: proposal.Trusted}
		all.byKey[key] = a
	}
	a.Paths = lists.AppendNew(a.Paths, proposal.Paths...)
	a.Exposures = lists.AppendNew(a.Exposures, proposal.Exposures...)
	if !all.counted[[2]string{key, file}] {
		all.counted[[2]string{key, file}] = true
		a.Errors += all.errors[file]
	}
}

// proposeAudiences returns first those whose SQL has the most errors.
func proposeAudiences(p *project.Project, found *survey, checked *report.Report) []audience {
	all := &audiences{byKey: map[string]*audience{}, errors: map[string]int{}, counted: map[[2]string]bool{}}
	for _, file := range checked.Files {
		for _, f := range file.Findings {
			if f.Severity == report.Fail && f.Policy != "" {
				all.errors[file.Path]++
			}
		}
	}
	if p.Framework != nil {
		all.ofModels(p.Framework.Build().Models)
	}
	all.ofScripts(found, checked)
	var list []audience
	for _, key := range slices.Sorted(maps.Keys(all.byKey)) {
		a := all.byKey[key]
		if a.Role == layout.Migration && a.Errors == 0 { // most migrations read no rows
			continue
		}
		slices.Sort(a.Paths)
		slices.Sort(a.Exposures)
		list = append(list, *a)
	}
	slices.SortStableFunc(list, func(a, b audience) int { return cmp.Compare(b.Errors, a.Errors) })
	const most = 12
	return list[:min(len(list), most)]
}

// ofModels looks only at the models that are read already: an audience would have staging judged too.
func (all *audiences) ofModels(models []*frontend.Model) {
	inSchema := map[string]string{} // by folder; "" where its models differ
	for _, m := range models {
		if m.Counted && m.At.File != nil {
			dir := path.Dir(m.At.File.Path)
			if schema, seen := inSchema[dir]; seen && schema != m.Ref.Schema {
				inSchema[dir] = ""
			} else if !seen {
				inSchema[dir] = m.Ref.Schema
			}
		}
	}
	for _, m := range models {
		stated := m.Audience
		if !m.Counted || m.At.File == nil || m.Package != nil || stated.Unstored || !stated.Public && !stated.Offered && len(stated.Grantees) == 0 {
			continue
		}
		file := m.At.File.Path
		dir := path.Dir(file)
		folder, byFolder := readerOfPath(file)
		bySchema, schemaSpeaks := readerOf(inSchema[dir])
		switch {
		case len(stated.Grantees) == 1 && stated.Grantees[0] != frontend.Everyone:
			all.add(audience{Paths: []string{dir}, Role: stated.Grantees[0], OfModels: true, Why: "models there are granted to it"}, file)
		case folder != "":
			all.add(audience{Paths: []string{folder}, Role: byFolder.role, OfModels: true, Why: "by the folder's name", Trusted: byFolder.trusted}, file)
		case schemaSpeaks && inSchema[dir] != "public": // that is only PostgreSQL's default
			all.add(audience{Paths: []string{dir}, Role: bySchema.role, OfModels: true, Why: "by the schema " + m.Ref.Schema, Trusted: bySchema.trusted}, file)
		}
		for _, exposure := range m.Exposures {
			r, ok := readerOf(exposure)
			if !ok {
				r.role = "analyst"
			}
			all.add(audience{Exposures: []string{exposure}, Role: r.role, OfModels: true, Why: "exposures use these models", Trusted: r.trusted}, file)
		}
	}
}

func (all *audiences) ofScripts(found *survey, checked *report.Report) {
	isMigration := found.migrations()
	placed := map[string]bool{}
	for folder, files := range groupBy(found.scripts, func(file *script) string { return seriesOf(file.name) }) {
		a, ok := audienceOfFolder(files, isMigration)
		if !ok || folder == "." {
			continue
		}
		a.Paths = []string{folder}
		for _, file := range files {
			placed[file.name] = true
			all.add(a, file.name)
		}
	}
	for _, file := range checked.Files {
		folder, r := readerOfPath(file.Path)
		if file.Node == "" && !placed[file.Path] && folder != "" {
			all.add(audience{Paths: []string{folder}, Role: r.role, Why: "by the name of the folder", Trusted: r.trusted}, file.Path)
		}
	}
}

// audienceOfFolder goes by what most of a folder's files do.
func audienceOfFolder(files []*script, isMigration map[*script]bool) (audience, bool) {
	var migrations, ofApplication int
	var grantees []string
	for _, file := range files {
		if isMigration[file] {
			migrations++
		} else if file.forApplication {
			ofApplication++
		}
		if len(file.views) > 0 || file.reports {
			grantees = lists.AppendNew(grantees, file.grantees...)
		}
	}
	switch {
	case migrations*2 > len(files):
		return audience{Role: layout.Migration, Why: "these files change the tables", Trusted: true}, true
	case len(grantees) == 1:
		return audience{Role: grantees[0], Why: "what these files make is granted to it"}, true
	case ofApplication*2 > len(files):
		return audience{Role: layout.Application, Why: "these are a program's own queries and procedures", Trusted: true}, true
	}
	return audience{}, false
}

// selection names what an audience selects, in short.
func (a audience) selection() string {
	if len(a.Exposures) > 0 {
		return prose.Count(len(a.Exposures), "exposure")
	}
	if len(a.Paths) > 2 {
		return a.Paths[0] + " and " + prose.Count(len(a.Paths)-1, "other folder")
	}
	return prose.List(a.Paths, "and")
}
