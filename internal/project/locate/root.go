package locate

import (
	"path/filepath"

	"github.com/govlint/govlint/internal/base/git"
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
