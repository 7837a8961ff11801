package project

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/policy"
)

// CheckSelectors fails on a context or a selector that selects nothing in the whole project, whichever files a run is given.
// A path need only be in one of the versions of the project, such as git's index and the disk.
func (p *Project) CheckSelectors(versions ...fs.FS) error {
	var errs yamlfile.Errors
	for _, fault := range p.gateFaults {
		errs.Add(fault)
	}
	nodes := p.nodePlaces(func(*compile.Node) bool { return true })
	for i, entry := range p.Config.Contexts {
		number := strconv.Itoa(i)
		if entry.Actor == (Actor{}) && entry.Audience == nil && entry.Dialect == "" {
			errs.Addf(p.configDoc.Position("contexts", number), "this context gives no role, purpose or audience; if the next entry is its other half, remove the dash between them")
			continue
		}
		before := len(errs)
		idle := slices.DeleteFunc(slices.Clone(entry.Paths), func(pattern string) bool { return p.selectsFile(pattern, nodes, versions) })
		for _, pattern := range idle {
			at := p.configDoc.Position("contexts", number, "paths", strconv.Itoa(slices.Index(entry.Paths, pattern)))
			// Beside paths that select something, one that is like no other may be for a folder that is yet to come.
			meant := nearestPath(versions[0], pattern)
			if meant != "" && (len(idle) == len(entry.Paths) || !slices.Contains(entry.Paths, meant)) {
				errs.Addf(at, "%q selects no file, so this context applies to nothing there; did you mean %q?", pattern, meant)
			} else if len(idle) == len(entry.Paths) {
				errs.Addf(at, "%q selects no file, so this context applies to nothing; correct it, or remove it until there is SQL there", pattern)
			}
		}
		if problem := p.dbtSelectorProblem(entry, nodes); problem != "" && len(errs) == before {
			errs.Addf(p.configDoc.Position("contexts", number), "%s", problem)
		}
	}
	return errs.Err()
}

// nodePlaces lists the places of a dbt project's nodes. Another target may enable a disabled one.
func (p *Project) nodePlaces(wanted func(*compile.Node) bool) []Place {
	if p.DBT == nil || len(p.Config.Contexts) == 0 {
		return nil
	}
	exposures := map[string][]string{}
	for _, e := range p.DBT.Exposures {
		for _, n := range e.Nodes {
			exposures[n.ID] = append(exposures[n.ID], e.Name)
		}
	}
	all := slices.Clone(p.DBT.Disabled)
	for _, n := range p.DBT.Nodes {
		all = append(all, n.Node)
	}
	var places []Place
	for _, n := range all {
		if n.At.File != nil && (wanted(n) || exposures[n.ID] != nil) {
			places = append(places, Place{Path: n.At.File.Path, Tags: n.Tags, Exposures: exposures[n.ID]})
		}
	}
	return places
}

func (p *Project) selectsFile(pattern string, nodes []Place, versions []fs.FS) bool {
	matches := func(name string) bool { return matchAny([]string{pattern}, name) }
	switch {
	case matches("<stdin>") || slices.ContainsFunc(nodes, func(node Place) bool { return matches(node.Path) }):
		return true
	case path.IsAbs(pattern): // the names of files are from the project's folder
		return false
	case p.DBT != nil && len(p.DBT.Project.Missing) > 0 && strings.HasPrefix(pattern, "dbt_packages/"):
		return true
	}
	start := pattern
	if strings.ContainsAny(pattern, "*?[{") {
		start, _ = doublestar.SplitPattern(pattern)
	}
	return slices.ContainsFunc(versions, func(fsys fs.FS) bool { return findFile(fsys, start, maxFolderDepth, matches) })
}

// findFile reports whether a file that could be SQL, at or under a name, is wanted. It reads
// a folder a few entries at a time, so that a check of one file does not list thousands.
func findFile(fsys fs.FS, name string, depth int, wanted func(name string) bool) bool {
	info, err := fs.Stat(fsys, name)
	if err != nil || depth == 0 {
		return false
	}
	if !info.IsDir() {
		return !hasExtension(name, ".md") && wanted(name)
	}
	file, err := fsys.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	folder, ok := file.(fs.ReadDirFile)
	for ok {
		entries, err := folder.ReadDir(16)
		for _, entry := range entries {
			if !passedOver(entry.Name()) && findFile(fsys, path.Join(name, entry.Name()), depth-1, wanted) {
				return true
			}
		}
		ok = err == nil
	}
	return false
}

func passedOver(name string) bool { return strings.HasPrefix(name, ".") || name == "node_modules" }

// nearestPath returns the pattern that may have been meant, or "".
func nearestPath(fsys fs.FS, pattern string) string {
	var names []string
	seen := map[string]bool{".": true}
	findFile(fsys, ".", maxFolderDepth, func(name string) bool {
		for ; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			names = append(names, name)
		}
		return false
	})
	slices.Sort(names)
	typed, glob := pattern, ""
	if strings.ContainsAny(pattern, "*?[{") {
		typed, glob = doublestar.SplitPattern(pattern)
	}
	if glob != "" && seen[typed] {
		return typed // the folder is there, so the glob is at fault
	}
	// Only what differs is compared, or models/new would be near to models/marts.
	folder, last := path.Split(typed)
	var beside []string
	for _, name := range names {
		if dir, base := path.Split(name); dir == folder {
			beside = append(beside, base)
		}
	}
	if meant := prose.Nearest(last, beside); meant != "" {
		return path.Join(folder, meant, glob)
	}
	// It may have moved, be written from another folder, or have a slip further up.
	for _, name := range names {
		if strings.EqualFold(path.Base(name), last) {
			return path.Join(name, glob)
		}
	}
	return ""
}

// dbtSelectorProblem says why an entry's tags or exposures select nothing, or returns "".
func (p *Project) dbtSelectorProblem(entry ContextRule, nodes []Place) string {
	byNode := len(entry.Tags)+len(entry.Exposures) > 0
	switch {
	case p.DBT == nil && byNode:
		return "tags and exposures select dbt nodes, and this is not a dbt project; select files with paths"
	case p.DBT == nil && entry.Audience != nil:
		return "an audience is who reads a dbt model, and this is not a dbt project; put its role and purpose in the entry itself"
	case !byNode && entry.Audience == nil:
		return ""
	}
	var tags, exposures []string
	for _, node := range nodes {
		tags = append(tags, node.Tags...)
	}
	for _, e := range p.DBT.Exposures {
		exposures = append(exposures, e.Name)
	}
	complete := len(p.DBT.Project.Missing) == 0 // a package that is not installed may have any tag
	for _, tag := range entry.Tags {
		if !slices.Contains(tags, tag) && (complete || prose.Slip(tag, tags) != "") {
			return fmt.Sprintf("no dbt node has the tag %q%s", tag, policy.Hint(tag, tags))
		}
	}
	for _, name := range entry.Exposures {
		if !slices.Contains(exposures, name) {
			return fmt.Sprintf("there is no exposure %q%s", name, policy.Hint(name, exposures))
		}
	}
	if entry.Audience != nil {
		return p.audienceProblem(entry, complete)
	}
	if complete && !slices.ContainsFunc(nodes, entry.selects) {
		return "no dbt node matches all of this context's paths, tags and exposures"
	}
	return ""
}

// audienceProblem says why an entry's audience reads nothing, or returns "".
func (p *Project) audienceProblem(entry ContextRule, complete bool) string {
	places := p.nodePlaces(func(n *compile.Node) bool { return n.Kind != reader.Source })
	for _, e := range p.DBT.Exposures {
		places = append(places, Place{Path: e.At.File.Path, Exposures: []string{e.Name}})
	}
	inPackage := func(pattern string) bool { return strings.HasPrefix(pattern, "dbt_packages") }
	mayBeInPackage := len(entry.Paths) == 0 || slices.ContainsFunc(entry.Paths, inPackage)
	if slices.ContainsFunc(places, entry.selects) || !complete && mayBeInPackage || len(entry.Paths)+len(entry.Tags)+len(entry.Exposures) == 0 {
		return ""
	}
	const problem = "this audience selects no dbt model"
	if len(entry.Paths) == 0 || slices.ContainsFunc(places, func(place Place) bool { return matchAny(entry.Paths, place.Path) }) {
		return problem + ": none matches all of its paths, tags and exposures"
	}
	var folders []string
	for _, place := range places {
		folders = append(folders, path.Dir(place.Path))
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	if hint := policy.Hint(entry.Paths[0], folders); hint != "" || len(folders) == 0 {
		return problem + hint
	}
	return fmt.Sprintf("%s; give the path of a model or of its folder, such as %q", problem, folders[len(folders)/2])
}
