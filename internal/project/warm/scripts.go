package warm

import (
	"context"
	"slices"

	"github.com/govlint/govlint/internal/base/inputs"
	"github.com/govlint/govlint/internal/project"
)

// A scriptEntry is an index of scripts, and all that was read to make it.
type scriptEntry struct {
	Index  *project.ScriptIndex
	Inputs []inputs.Input
}

const (
	// mostEdited is how many other files may differ from an index. Each widens every check, until a load of all makes a new one.
	mostEdited = 20
	// mostTries bounds the loads in part, each with the tables that the one before turned out to need.
	mostTries = 4
)

// namesFiles reports whether the paths may all be files.
func (l *Loader) namesFiles() bool { return len(l.Files) > 0 && !slices.Contains(l.Files, ".") }

// WithScripts loads only the scripts that a check of the files needs, and gives the project to check. It may do so several times.
// It reports whether the last call had all that it needed. If not, what that call found is to be thrown away.
func (l *Loader) WithScripts(ctx context.Context, check func(*project.Project) error) bool {
	var stored scriptEntry
	if !l.namesFiles() || !l.fetch(scriptsKind, &stored) || !stored.Index.Has(l.Files) {
		return false
	}
	edited, ok := inputs.Changed(l.Workspace.FS, stored.Inputs)
	if !ok || len(edited) > len(l.Files)+mostEdited {
		return false
	}
	opts := l.Options
	var err error
	opts.ScriptFocus, err = stored.Index.Focus(l.Workspace.FS, l.Files, edited)
	if err != nil {
		return false
	}
	for range mostTries {
		p, err := l.Workspace.LoadContext(ctx, opts, l.Catalog)
		if err == nil {
			err = l.Workspace.CheckSelectors(p)
		}
		if err == nil && !opts.ScriptFocus.Missed() {
			err = check(p)
		}
		if !opts.ScriptFocus.Missed() {
			return err == nil // a load of all words any error as it always does
		}
		opts.ScriptFocus = opts.ScriptFocus.Widened()
	}
	return false
}
