package locate

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/project"
)

// A Part is one project's share of a command line.
type Part struct {
	*Workspace
	// Paths are as typed. None means the whole project.
	Paths []string
}

// Split sorts paths by project. In a project, given as dir or found from the current folder, all
// are that project's: a config file further down cannot take SQL away from it. Outside any, as at
// the top of a repository with several, each file belongs to the nearest project above it.
//
// Settled lists, as absolute paths, the project folders of a trusted commit. They keep their SQL,
// whatever config files the working tree has gained or lost.
func Split(dir string, paths, settled []string) ([]Part, error) {
	outer, found, err := Open(dir)
	if err == nil && dir == "" && len(settled) > 0 {
		if around := innermost(settled, outer.cwd); around != "" {
			outer, found, err = Open(around)
		} else if slices.ContainsFunc(settled, func(project string) bool { return holds(outer.Dir, project) }) {
			outer, _, err = Open(".")
			found = false
		}
	}
	if err != nil || found {
		return []Part{{outer, paths}}, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	outer.settled = settled
	s := splitter{outer: outer, byProject: map[string][]string{}, projects: map[string]string{}}
	for _, typed := range paths {
		s.add(typed)
	}
	var parts []Part
	for _, dir := range slices.Sorted(maps.Keys(s.byProject)) {
		w := outer
		if dir != "" {
			w, _, err = Open(dir)
			if err != nil {
				return nil, err
			}
		}
		parts = append(parts, Part{w, s.byProject[dir]})
	}
	return parts, nil
}

// Gather gives the folder at the top the projects that Split found below it, if there are several with no rules of their own.
// Their verdicts stay the same, and those that read each other's models are analysed once, not once for each reader.
func Gather(parts []Part) []Part {
	if len(parts) < 3 || len(parts[0].foreign) == 0 || len(parts[0].settled) > 0 {
		return parts
	}
	top := parts[0]
	isBare := func(part Part) bool {
		own := []string{"govlint.yaml", "govlint.yml", "catalog.yaml", "catalog.yml", "policies", "govlint.baseline"}
		return part.Dir != top.Dir && len(part.Paths) == 1 && top.foreign[top.Name(part.Dir)] && !slices.ContainsFunc(own, part.Has)
	}
	apart := slices.DeleteFunc(slices.Clone(parts), isBare)
	if len(parts)-len(apart) < 2 || top.Has("policies") || top.Has("govlint.baseline") {
		return parts
	}
	for _, name := range slices.Collect(maps.Keys(top.foreign)) {
		isApart := func(part Part) bool { return part.Dir == top.Path(name) }
		if top.Has(path.Join(name, "dbt_project.yml")) && !slices.ContainsFunc(apart, isApart) {
			delete(top.foreign, name)
		}
	}
	return apart
}

type splitter struct {
	outer     *Workspace
	byProject map[string][]string // "" is no project
	projects  map[string]string   // by folder
}

func (s *splitter) add(typed string) {
	name := s.outer.Name(typed)
	info, err := fs.Stat(s.outer.FS, name)
	var dir string
	switch {
	case typed == Stdin:
	case err == nil && !info.IsDir():
		dir = s.projectOf(path.Dir(name))
	default:
		dir = s.projectOf(name)
		if dir == "" {
			s.search(typed)
		}
	}
	s.byProject[dir] = append(s.byProject[dir], typed)
}

// search hands the projects under a folder or a glob their own shares. Its errors come up again in the check.
func (s *splitter) search(typed string) {
	outer := s.outer.Claiming(project.CommonFrontends())
	_, _ = outer.Select([]string{typed}, func(name string) bool {
		folder := name
		if outer.claims(name) {
			folder = path.Dir(name)
		} else if !s.outer.isFolder(name) {
			return true
		}
		dir := s.projectOf(folder)
		if dir != "" {
			s.outer.foreign[name] = true
			s.byProject[dir] = append(s.byProject[dir], s.outer.Show(name))
		}
		return dir != ""
	})
}

func (s *splitter) projectOf(folder string) string {
	dir, ok := s.projects[folder]
	if ok {
		return dir
	}
	dir = innermost(s.outer.settled, s.outer.Path(folder))
	if dir == "" {
		dir, _ = s.outer.ProjectOf(s.outer.Path(folder))
		// A new project around a settled one would swallow it.
		if dir != "" && s.outer.holdsSettled(dir) {
			dir = ""
		}
	}
	s.projects[folder] = dir
	return dir
}

// holds reports whether path is a folder, or lies under it.
func holds(folder, path string) bool {
	rel, err := filepath.Rel(resolved(folder), resolved(path))
	return err == nil && filepath.IsLocal(rel)
}

// innermost returns the nearest of some folders that holds path, or "".
func innermost(folders []string, path string) (nearest string) {
	for _, folder := range folders {
		if len(folder) > len(nearest) && holds(folder, path) {
			nearest = folder
		}
	}
	return nearest
}

func (w *Workspace) holdsSettled(folder string) bool {
	return slices.ContainsFunc(w.settled, func(project string) bool { return holds(w.Path(folder), project) })
}

// Foreign reports whether Split gave a file or a folder, or one above it, to another project.
func (w *Workspace) Foreign(name string) bool {
	for ; len(w.foreign) > 0 && name != path.Dir(name); name = path.Dir(name) {
		if w.foreign[name] {
			return true
		}
	}
	return false
}

// OpenOne is Open for a command that works on one project. Above projects, it asks which is meant:
// an empty answer would mislead, and a new project there would take their SQL away from their rules.
func OpenOne(dir string) (*Workspace, error) {
	return openOne(dir, func(Part) bool { return true })
}

// OpenNew is OpenOne for a project that is yet to be made. It may lie above projects that have no rules of their own.
func OpenNew(dir string) (*Workspace, error) {
	return openOne(dir, func(part Part) bool {
		return slices.ContainsFunc([]string{"govlint.yaml", "govlint.yml", "catalog.yaml", "catalog.yml", "policies"}, part.Has)
	})
}

func openOne(dir string, counts func(Part) bool) (*Workspace, error) {
	w, found, err := Open(dir)
	if err != nil || found {
		return w, err
	}
	parts, err := Split("", nil, nil)
	var below []string
	for _, part := range parts {
		if part.Dir != w.Dir && counts(part) {
			below = append(below, part.Show("."))
		}
	}
	if len(below) > 0 {
		return nil, fmt.Errorf("this folder is not a project, but holds %s; choose one with --project, or give --project . for this folder itself", strings.Join(below, ", "))
	}
	return w, err
}
