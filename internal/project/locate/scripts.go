package locate

import (
	"os"
	"slices"

	"github.com/govlint/govlint/internal/project"
)

// Linking returns the same folder, in which a project is loaded with the scripts at some more paths, as typed.
func (w *Workspace) Linking(paths []string) *Workspace {
	other := *w
	other.linked = slices.Concat(w.linked, paths)
	return &other
}

// Keeping returns the same folder, in which a project is loaded with only the scripts for which keep is true.
func (w *Workspace) Keeping(keep func(name string) bool) *Workspace {
	other := *w
	other.keeps = keep
	return &other
}

// NotingStrays returns the same folder, in which a load calls note if it takes a script that a search of the project alone does not find.
func (w *Workspace) NotingStrays(note func()) *Workspace {
	other := *w
	other.noteStray = note
	return &other
}

// scripts lists the files whose SQL makes up a project's graph. A folder that is
// neither a project nor a repository may be anyone's home, so only the paths that were given are searched there.
func (w *Workspace) scripts(p *project.Project) []string {
	paths := slices.DeleteFunc(slices.Clone(w.linked), func(typed string) bool { return typed == Stdin })
	if _, err := os.Stat(w.Path(".git")); err == nil || w.isProject {
		paths = slices.DeleteFunc(paths, func(typed string) bool { return w.Name(typed) == "." })
		paths = append(paths, w.Dir)
	}
	search := w.Claiming(p.Frontends)
	search.typed = map[string]string{}
	skip := func(name string) bool { return p.Config.Excluded(name) || w.Foreign(name) }
	var names []string
	own := 0
	for _, typed := range paths {
		// What cannot be searched is for the check of that path to report.
		selected, _ := search.Select([]string{typed}, skip)
		names = append(names, selected.Found...)
		if typed == w.Dir {
			own = len(selected.Found)
		}
		for _, name := range selected.Named {
			if !skip(name) && search.claims(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > own && w.noteStray != nil {
		w.noteStray()
	}
	return slices.DeleteFunc(names, func(name string) bool { return w.keeps != nil && !w.keeps(name) })
}

// Searched returns the part's paths or, if it has none, its folder.
func (p Part) Searched() []string {
	if len(p.Paths) == 0 {
		return []string{p.Dir}
	}
	return p.Paths
}
