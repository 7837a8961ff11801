package check

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/session"
)

// A Watch checks the same paths in one snapshot after another, as an editor does. After an edit of a model it judges only
// what is downstream, and keeps the other findings, whose counts of affected models may therefore be out of date.
// The zero value is ready, and safe for concurrent use.
type Watch struct {
	mu   sync.Mutex
	last *watched
}

// watched is the outcome of one check.
type watched struct {
	mark    session.Mark
	now     time.Time
	paths   []string
	project *project.Project
	files   []report.File
}

// Check returns the files of an unfolded report without fixes, which must not be changed, and the project, which may be only a part.
// The paths are those that choose picks. The options must be the same each time.
func (w *Watch) Check(ctx context.Context, snapshot *session.Snapshot, opts Options, choose func(*project.Project) []string) (*project.Project, []report.File, error) {
	opts.Unfolded = true
	opts.SkipFixes = true
	if err := opts.settleFor(snapshot); err != nil {
		return nil, nil, err
	}
	w.mu.Lock()
	last := w.last
	w.mu.Unlock()
	next, err := last.afterEdits(ctx, snapshot, opts, choose)
	if errors.Is(err, project.ErrNeedsAll) {
		next, err = watchAnew(ctx, snapshot, opts, choose)
	}
	if err != nil {
		return nil, nil, err
	}
	next.mark = snapshot.Mark()
	next.now = opts.Context.Now
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last = next
	return next.project, next.files, nil
}

func watchAnew(ctx context.Context, snapshot *session.Snapshot, opts Options, choose func(*project.Project) []string) (*watched, error) {
	loaded, err := snapshot.ProjectFor(ctx, nil)
	if err != nil {
		return nil, err
	}
	next := &watched{project: loaded, paths: choose(loaded)}
	if len(next.paths) == 0 {
		return next, nil
	}
	opts.Paths = next.paths
	r, err := Snapshot(ctx, snapshot, opts)
	if err != nil {
		return nil, err
	}
	next.files = r.Files
	return next, nil
}

// afterEdits returns project.ErrNeedsAll unless only models among the paths have been edited.
func (last *watched) afterEdits(ctx context.Context, snapshot *session.Snapshot, opts Options, choose func(*project.Project) []string) (*watched, error) {
	if last == nil || !last.now.Equal(opts.Context.Now) || !slices.Equal(last.paths, choose(last.project)) {
		return nil, project.ErrNeedsAll
	}
	ws := snapshot.Workspace()
	edited, ok := snapshot.EditedSince(last.mark)
	opts.Paths = slices.DeleteFunc(slices.Clone(last.paths), func(path string) bool { return !slices.Contains(edited, ws.Name(path)) })
	if !ok || len(opts.Paths) != len(edited) {
		return nil, project.ErrNeedsAll
	}
	next := *last
	if len(edited) == 0 {
		return &next, nil
	}
	loaded, err := snapshot.Part(ctx, edited)
	if err != nil {
		return nil, err
	}
	r, err := checkIn(ctx, loaded, locate.Part{Workspace: ws, Paths: opts.Paths}, &opts)
	if err != nil {
		return nil, err
	}
	if len(r.inner) > 0 { // a project further down judges the files too
		return nil, project.ErrNeedsAll
	}
	next.project = loaded
	next.files = slices.DeleteFunc(slices.Clone(last.files), func(file report.File) bool { return r.nodes[file.Node] })
	next.files = append(next.files, r.Files...)
	return &next, nil
}
