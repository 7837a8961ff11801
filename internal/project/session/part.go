package session

import (
	"context"
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/project"
)

// A version says how often a snapshot's files have changed since the session began.
type version struct {
	// layouts counts the times that a file has come or gone.
	layouts int
	// edits counts, by name, the times that a file's contents have changed since then.
	edits map[string]int
}

func (v version) after(changed delta) version {
	if changed.layout {
		return version{layouts: v.layouts + 1}
	}
	edits := map[string]int{}
	maps.Copy(edits, v.edits)
	for name := range changed.contents {
		edits[name]++
	}
	return version{layouts: v.layouts, edits: edits}
}

// editedSince lists the files whose contents have changed since an earlier version. It returns false if more than that has.
func (v version) editedSince(earlier version) (names []string, ok bool) {
	for name, count := range v.edits {
		if count != earlier.edits[name] {
			names = append(names, name)
		}
	}
	for name := range earlier.edits {
		if v.edits[name] == 0 { // it is a later version after all
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, v.layouts == earlier.layouts
}

// An index is that of the project at some version.
type index struct {
	// get gives nil if the project can have none.
	get     func() *project.Index
	version version
	// origin numbers the load of all that it goes back to. No edit since has changed anything for the project as a whole.
	origin int64
}

// A Mark remembers a snapshot without keeping its memory. The zero Mark is of none.
type Mark struct {
	version version
	origin  int64
}

// Mark returns the mark of a snapshot whose project has been loaded, in whole or in part.
func (s *Snapshot) Mark() Mark {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Mark{version: s.version, origin: s.index.origin}
}

// EditedSince lists the files whose contents have changed since an earlier snapshot. It returns false if more than that may have.
func (s *Snapshot) EditedSince(earlier Mark) ([]string, bool) {
	names, ok := s.version.editedSince(earlier.version)
	return names, ok && earlier.origin != 0 && earlier.origin == s.Mark().origin
}

// Part loads only the models that a check of some files needs. If that will not do, the error is project.ErrNeedsAll.
func (s *Snapshot) Part(ctx context.Context, files []string) (*project.Project, error) {
	s.mu.Lock()
	known := s.index
	last := s.part
	s.mu.Unlock()
	if last != nil && (slices.Equal(last.files, files) || last.ofEdits && (last.err != nil || len(files) == 0)) {
		return last.project, last.err
	}
	loaded, err := s.loadPart(ctx, known, files)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	edited, _ := s.version.editedSince(known.version)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.part = &part{files: files, ofEdits: len(files) == 0 || slices.Equal(files, edited), project: loaded, err: err}
	return loaded, err
}

// A part is the outcome of loading what some files need.
type part struct {
	files []string
	// ofEdits is set if they are just the edited ones, which every part needs.
	ofEdits bool
	project *project.Project
	err     error
}

func (s *Snapshot) loadPart(ctx context.Context, known index, files []string) (*project.Project, error) {
	edited, ok := s.version.editedSince(known.version)
	if !ok || known.get == nil || known.get() == nil {
		return nil, project.ErrNeedsAll
	}
	p, next, err := known.get().Load(s.files, files, edited, s.opts.Options, func(opts project.Options) (*project.Project, error) {
		return s.Workspace().LoadContext(ctx, opts, s.opts.CatalogPaths)
	})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index.origin == known.origin {
		s.index = index{get: func() *project.Index { return next }, version: s.version, origin: known.origin}
	}
	return p, nil
}

// ProjectFor returns a project with all that a check of some files needs, which may be only a part.
func (s *Snapshot) ProjectFor(ctx context.Context, files []string) (*project.Project, error) {
	if s.loaded() == nil {
		if p, err := s.Part(ctx, files); err == nil {
			return p, nil
		}
	}
	return s.Project(ctx)
}
