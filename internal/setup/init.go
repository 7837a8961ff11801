package setup

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/atomicfile"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/templates"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/parser"
)

// InitOptions say how a project is started.
type InitOptions struct {
	// Dialect is a dialect's name. If it is empty, the project or its SQL decides.
	Dialect string
	// Templates names the policies to write. With none, a project without policies gets personal-data.
	Templates []string
	// Accept says whether the proposed classes are accepted. Show prints them, for a person to decide.
	Accept func(show func(io.Writer) error) (bool, error)
}

// A starter works out a project's first files. It writes none until it has them all.
type starter struct {
	*Report
	w     *locate.Workspace
	p     *project.Project
	files []source.File
	kept  []string
}

// Init writes the config, the catalog and the policies that a folder lacks. It changes no file that exists.
func Init(w *locate.Workspace, opts InitOptions) (*Report, error) {
	chosen, err := chooseTemplates(opts.Templates)
	if err != nil {
		return nil, err
	}
	outline, err := project.Outline(w.FS)
	if err != nil {
		return nil, err
	}
	s := &starter{Report: newReport(), w: w}
	load := project.Options{Dialect: opts.Dialect, SkipPolicies: true}
	s.p, err = w.Load(load, nil)
	if err != nil {
		return nil, err
	}
	found, err := surveyFolder(w, s.p)
	if err != nil {
		return nil, err
	}
	configured := s.p.ConfigFile != ""
	if configured {
		found.queries = slices.Concat(found.schema, found.queries)
		found.schema = nil
		found.dialect = s.p.Dialect
		s.kept = append(s.kept, s.p.ConfigFile)
	} else if err := s.configure(found); err != nil {
		return nil, err
	}
	s.describe(found)
	if len(outline.CatalogFiles) > 0 {
		s.kept = append(s.kept, outline.CatalogFiles[0])
	} else if err := s.proposeClasses(found, opts); err != nil {
		return nil, err
	}
	if len(outline.PolicyFiles) > 0 && len(opts.Templates) == 0 {
		s.kept = append(s.kept, "the policies")
	} else {
		s.addPolicies(chosen, found.dialect, outline)
	}
	if err := s.write(); err != nil {
		return nil, err
	}
	s.sayNext(len(outline.CatalogFiles) > 0)
	return s.Report, nil
}

// chooseTemplates lets personal-data also mask the classes of the two stricter templates that are not chosen.
func chooseTemplates(names []string) ([]templates.Template, error) {
	if len(names) == 0 {
		names = []string{templates.PersonalData}
	}
	wanted := map[string]bool{}
	for _, name := range names {
		t, err := templates.Named(name)
		if err != nil {
			return nil, err
		}
		wanted[t.Name] = true
	}
	all := templates.List()
	personal := &all[slices.Index(templates.Names(), templates.PersonalData)]
	for _, t := range all {
		if (t.Name == templates.PaymentCards || t.Name == templates.HealthData) && !wanted[t.Name] {
			personal.Classes = append(personal.Classes, t.Classes...)
		}
	}
	return slices.DeleteFunc(all, func(t templates.Template) bool { return !wanted[t.Name] }), nil
}

//go:embed config.yaml
var configTemplate string

// configure plans the config, and loads the project again as it will be.
func (s *starter) configure(found *survey) (err error) {
	s.Warnings = append(s.Warnings, found.warnings...)
	var values struct {
		Dialect string
		Catalog []string
		DBT     bool
	}
	// A guess of the default dialect is no evidence, and must not outrank what an import finds.
	values.DBT = s.p.DBT != nil
	if !s.p.DialectAssumed || found.dialect != parser.Postgres {
		values.Dialect = found.dialect.String()
	}
	if s.p.DBT == nil {
		load := project.Options{Dialect: found.dialect.String(), SkipPolicies: true}
		own := append(slices.Clone(s.p.CatalogFiles), catalogName)[0]
		var paths []string
		for _, name := range slices.Concat(s.p.CatalogFiles, found.schema) {
			paths = append(paths, s.w.Path(name))
		}
		s.p, err = s.w.Load(load, paths)
		if err != nil {
			return err
		}
		s.p.DialectAssumed = values.Dialect == ""
		if len(found.schema) > 0 {
			values.Catalog = append([]string{own}, found.patterns()...)
		}
	}
	for i, pattern := range values.Catalog {
		quoted, _ := yaml.Marshal(pattern) // a text always encodes
		values.Catalog[i] = strings.TrimSpace(string(quoted))
	}
	var text strings.Builder
	err = template.Must(template.New("").Parse(configTemplate)).Execute(&text, values)
	s.files = append(s.files, source.File{Path: configName, Text: text.String()})
	return err
}

func (s *starter) describe(found *survey) {
	tables, marked := s.p.Catalog.Tables(), 0
	for _, t := range tables {
		for _, c := range t.Columns {
			if classify.Sensitive(c.Class) {
				marked++
			}
		}
	}
	what := inspect.Count(len(found.queries), "SQL file", "SQL files") + " to check"
	if s.p.DBT != nil {
		what = "a dbt project"
	}
	line := fmt.Sprintf("Found %s and %s", what, inspect.Count(len(tables), "table", "tables"))
	if len(found.schema) > 0 {
		line += ", defined in " + strings.Join(found.patterns(), ", ")
	}
	s.before = append(s.before, line+".", "The dialect is "+found.dialect.String()+".")
	if s.p.DialectAssumed || found.guessed {
		s.before[1] = "The dialect is taken to be " + found.dialect.String() + "; --dialect sets another."
	}
	if marked > 0 {
		s.before = append(s.before, inspect.Count(marked, "column is", "columns are")+" marked as sensitive already.")
	}
}

func (s *starter) proposeClasses(found *survey, opts InitOptions) error {
	proposals, err := propose(s.w, s.p, found.queries)
	if err != nil {
		return err
	}
	accept := false
	if len(proposals) > 0 {
		accept, err = opts.Accept(func(out io.Writer) error {
			var classes []Class
			for _, p := range proposals {
				classes = append(classes, Class{Proposal: p})
			}
			slices.SortFunc(classes, byRef)
			return writeParagraphs(out, append([]string{"These columns look sensitive:"}, classLines(classes)...))
		})
		if err != nil {
			return err
		}
	}
	c, err := openCatalog(s.w, &project.Project{Config: s.p.Config})
	if err != nil {
		return err
	}
	c.classify(s.Report, proposals, acceptIf(accept, classify.High))
	changed, err := c.Close()
	if len(changed) == 0 {
		changed = []source.File{{Path: catalogName, Text: catalogHeader + "tables: []\n"}}
	}
	s.files = append(s.files, changed...)
	return err
}

func (s *starter) addPolicies(chosen []templates.Template, dialect parser.Dialect, outline *project.Project) {
	folder := "policies"
	if listed := outline.Config.Policies; listed != nil {
		if i := slices.IndexFunc(listed, func(name string) bool { return isFolder(s.w.Path(name)) }); i >= 0 {
			folder = listed[i]
		} else {
			s.Warnings = append(s.Warnings, "add the folder policies to the policies: list in "+s.p.ConfigFile+", or govlint will not read it")
		}
	}
	for _, t := range chosen {
		if name := folder + "/" + t.Name + ".yaml"; s.w.Has(name) {
			s.kept = append(s.kept, name)
		} else {
			s.files = append(s.files, source.File{Path: name, Text: t.Text(dialect)})
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// write creates all the files, or none. The config goes last: a run that is
// killed between two files leaves a folder that init can still finish.
func (s *starter) write() error {
	var files, config []atomicfile.File
	var folders []string
	for _, file := range s.files {
		path := s.w.Path(file.Path)
		if os.Mkdir(filepath.Dir(path), 0o755) == nil { // if it cannot be made, the write says why
			folders = append(folders, filepath.Dir(path))
		}
		if file.Path == configName {
			config = append(config, atomicfile.File{Path: path, Data: []byte(file.Text)})
		} else {
			files = append(files, atomicfile.File{Path: path, Data: []byte(file.Text)})
		}
		s.Written = append(s.Written, s.w.Show(file.Path))
	}
	err := atomicfile.WriteAll(context.Background(), slices.Concat(files, config), 0o644)
	if err != nil {
		for _, folder := range folders {
			_ = os.Remove(folder) // it stays if it is not empty
		}
	}
	return err
}

func (s *starter) sayNext(hadCatalog bool) {
	s.sayWritten()
	if len(s.kept) > 0 {
		s.say("Left alone: %s.", strings.Join(s.kept, ", "))
	}
	s.say("\nNext:")
	step := func(command, why string) { s.after = append(s.after, row(command, why)) }
	if s.p.DBT == nil && len(s.p.Catalog.Tables()) == 0 {
		step("govlint catalog import SOURCE", "list your tables, from a server's URL, a DDL dump or a CSV export")
	}
	if hadCatalog {
		step("govlint catalog classify", "propose classes for the columns that have none")
	} else if s.count(guessed) > 0 {
		step("govlint catalog classify --yes", "accept the guesses, which policies act on already; first --reject COLUMN for a wrong one")
	}
	step("govlint check", "see what breaks the policy")
	step("govlint fix", "see the rewrites that mend it")
	step("govlint baseline", "accept today's findings, so that only new ones fail")
	step("govlint hook install", "check before each commit")
	s.say("\nIn CI, run:")
	step("govlint check --since origin/main --policy-ref origin/main", "a change cannot then excuse itself; add --format github or gitlab")
	s.say("\nFor more policies, give govlint init --template any of: %s", strings.Join(templates.Names()[1:], ", "))
}
