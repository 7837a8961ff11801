package locate

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/govlint/govlint/internal/base/git"
	"github.com/govlint/govlint/internal/project"
)

// FromRoot returns a function that turns shown names into paths from the top of the repository, as CI
// systems want them. That is the repository around project, as typed, or else around the current folder.
func FromRoot(cwd, project string) func(shown string) string {
	w := Workspace{cwd: cwd}
	root, ok := git.RootOf(resolved(w.abs(project)))
	if !ok {
		root = resolved(cwd)
	}
	return func(shown string) string {
		if rel, err := filepath.Rel(root, resolved(w.abs(shown))); err == nil && filepath.IsLocal(rel) && shown != StdinName {
			return filepath.ToSlash(rel)
		}
		return shown
	}
}

// repository says where other projects may be: anywhere in the git repository. Without one, they are looked for
// beside the project, if the command runs in the folder above it or it depends on other dbt projects.
func (w *Workspace) repository() project.Repository {
	const deepest = 8
	r := project.Repository{Foreign: w.Foreign, Depth: deepest}
	dir := resolved(w.Dir)
	top, ok := git.RootOf(dir)
	if !ok && !w.isProject { // it may be anyone's home
		for _, typed := range w.linked {
			r.Within = append(r.Within, w.Name(typed))
		}
		return r
	}
	if !ok {
		top = filepath.Dir(dir)
		r.Depth = 1
		if resolved(w.cwd) != top && !w.Has("dependencies.yml") {
			return r
		}
	}
	up, _ := filepath.Rel(dir, top) // both are absolute, and one holds the other
	down, _ := filepath.Rel(top, dir)
	if up != "." {
		r.Top = filepath.ToSlash(up)
		r.Dir = filepath.ToSlash(down)
	}
	return r
}

// Setting lists what a load depends on, besides its options and what it reads.
func (w *Workspace) Setting() []string {
	r := w.repository()
	setting := []string{w.Dir, r.Top, r.Dir, strconv.Itoa(r.Depth), strconv.FormatBool(w.isProject), strconv.Itoa(len(r.Within))}
	return slices.Concat(setting, r.Within, slices.Sorted(maps.Keys(w.foreign)))
}

// findModels returns the Dataform or SQLMesh project that a folder lies in. Such a project counts
// only where there is no other above, so that a govlint.yaml at the top of its repository judges it.
func findModels(dir string) (string, bool) {
	if project.HasModels(project.Dir(dir), ".") {
		return dir, true
	}
	for parent := filepath.Dir(dir); parent != dir; parent = filepath.Dir(dir) {
		inModels := slices.Contains([]string{"definitions", "includes", "models", "audits", "macros"}, filepath.Base(dir))
		if inModels && project.HasModels(project.Dir(parent), ".") {
			return parent, true
		}
		dir = parent
	}
	return "", false
}
