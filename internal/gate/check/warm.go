package check

import (
	"context"
	"errors"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/warm"
)

// checkWarm checks the working tree. Where an earlier load has left an index, it loads only the models or the scripts that the paths need.
func checkWarm(ctx context.Context, part locate.Part, opts *Options) (*partReport, error) {
	loader := warm.Loader{Workspace: part.Workspace, Options: opts.loadOptions(), Catalog: opts.Catalog}
	for _, typed := range part.Paths {
		loader.Files = append(loader.Files, part.Name(typed))
	}
	var loaded *project.Project
	switch {
	case opts.snapshot == nil:
		loaded = loader.Part(ctx)
	case opts.snapshot.Workspace().Dir == part.Dir && len(loader.Files) > 0:
		loaded, _ = opts.snapshot.ProjectFor(ctx, loader.Files) // an error comes again below
	}
	if loaded != nil && loaded.IsPartial() {
		r, err := checkIn(ctx, loaded, part, opts)
		if !errors.Is(err, project.ErrNeedsAll) {
			return r, err
		}
	}
	if opts.snapshot != nil {
		c, err := ownChecker(ctx, part.Workspace, opts)
		if err != nil {
			return nil, err
		}
		return checkLoaded(ctx, part, &trees{head: part.Workspace}, c, c)
	}
	var r *partReport
	checkScripts := func(loaded *project.Project) (err error) {
		attempt := locate.Part{Workspace: part.Over(part.FS), Paths: part.Paths} // it may be thrown away
		r, err = checkIn(ctx, loaded, attempt, opts)
		return err
	}
	if loader.WithScripts(ctx, checkScripts) {
		return r, nil
	}
	loaded, err := loader.Whole(ctx)
	if err != nil {
		return nil, err
	}
	return checkIn(ctx, loaded, part, opts)
}

// checkIn checks the working tree with a project whose selectors have been checked.
func checkIn(ctx context.Context, loaded *project.Project, part locate.Part, opts *Options) (*partReport, error) {
	c := &checker{opts: opts, ws: part.Workspace, project: loaded}
	if err := c.prepare(part.FS); err != nil {
		return nil, err
	}
	return checkLoaded(ctx, part, &trees{head: part.Workspace}, c, c)
}
