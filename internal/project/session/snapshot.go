package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

// A Snapshot is a project at one moment. A file keeps the contents that it had
// when it was first read. A Snapshot is safe for concurrent use.
type Snapshot struct {
	ws      *locate.Workspace
	opts    Options
	files   *files
	version version
	// loading is held while the project is loaded. It is a channel, so that waiting for it can be cancelled.
	loading chan struct{}

	mu   sync.Mutex
	load *load
	// entries hold what was derived. Until load is set, they belong to the project previous.
	entries  map[Key]*entry
	previous *project.Project
	index    index
	// part is the last that was loaded.
	part *part
}

// loads numbers the loads of whole projects.
var loads atomic.Int64

// A load is the outcome of loading a project. Snapshots share it until a file that it read changes.
type load struct {
	project *project.Project
	err     error
	files   *loadFiles
}

// Workspace returns the project's folder with the snapshot's contents.
func (s *Snapshot) Workspace() *locate.Workspace { return s.ws.Over(s.files) }

// Project returns the loaded project. A load that was cancelled is begun again by the next call.
func (s *Snapshot) Project(ctx context.Context) (*project.Project, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if l := s.loaded(); l != nil {
		return l.project, l.err
	}
	select {
	case s.loading <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// A load stops only between its steps, and the caller need not wait for that.
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { <-s.loading }()
		if s.loaded() == nil {
			s.loadProject(ctx)
		}
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	if l := s.loaded(); l != nil {
		return l.project, l.err
	}
	return nil, ctx.Err()
}

func (s *Snapshot) loaded() *load {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.load
}

func (s *Snapshot) loadProject(ctx context.Context) {
	l := &load{files: &loadFiles{files: s.files}}
	opts := s.opts.Options
	opts.Indexed = true
	opts.ScriptsFS = s.files // most edits of a script leave the project as it is
	l.project, l.err = s.ws.Over(l.files).LoadContext(ctx, opts, s.opts.CatalogPaths)
	if ctx.Err() != nil {
		return
	}
	indexable := l.err == nil && l.project.DBT != nil && s.Workspace().CheckSelectors(l.project) == nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.load = l
	if l.err == nil {
		keepUnreached(s.entries, s.previous, l.project)
		s.previous = nil
	}
	// An index that is up to date stays, so that what was found with it is still known to hold.
	if edited, ok := s.version.editedSince(s.index.version); len(edited) > 0 || !ok || s.index.get == nil {
		s.index = index{}
		if indexable {
			s.index = index{get: sync.OnceValue(l.project.Index), version: s.version, origin: loads.Add(1)}
		}
	}
}

// next returns the snapshot after a step, with all that the step leaves true.
func (s *Snapshot) next(step func(*files) (*files, delta)) *Snapshot {
	// The entries are copied before the files, so that all that they read is among the files that are compared.
	s.mu.Lock()
	next := &Snapshot{
		ws:       s.ws,
		opts:     s.opts,
		loading:  make(chan struct{}, 1),
		load:     s.load,
		entries:  maps.Clone(s.entries),
		previous: s.previous,
		index:    s.index,
	}
	s.mu.Unlock()
	old := next.load
	if old != nil {
		old.files.mu.Lock()
		defer old.files.mu.Unlock()
	}
	var changed delta
	next.files, changed = step(s.files)
	next.version = s.version.after(changed)
	maps.DeleteFunc(next.entries, func(_ Key, e *entry) bool { return changed.reaches(e.inputs.Files) })
	switch {
	case old == nil:
	case changed.layout || old.files.readAny(changed.contents) || old.mayRelink(next.files, changed.contents):
		next.load = nil
		next.previous = cmp.Or(old.project, next.previous)
		// Later edits may load only parts, so what keeps the whole project in memory must go now.
		maps.DeleteFunc(next.entries, func(_ Key, e *entry) bool { return e.inputs.Project })
		if !slices.ContainsFunc(slices.Collect(maps.Values(next.entries)), (*entry).usesTables) {
			clear(next.entries)
			next.previous = nil
		}
	default:
		old.files.files = next.files
	}
	return next
}

// mayRelink reports whether the new contents of some files could change what scripts add to the project.
func (l *load) mayRelink(now *files, names map[string]bool) bool {
	for name := range names {
		if l.project == nil || l.project.MayRelink(now, name) {
			return true
		}
	}
	return false
}
