package lint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/session"
	"github.com/govlint/govlint/verdict"
)

// A Project is a loaded project: its config, catalog, models and policies.
// Only Open makes one. It is safe for concurrent use.
type Project struct {
	session *session.Session
	opts    Options
}

var errNotOpen = errors.New("the project is not open; use lint.Open")

// Open loads the project in the folder opts.Project, or else the nearest one from the current folder upward.
// It fails if there is no project there, or if a file of it has a mistake.
//
// Paths, Stdin, Staged, Since and PolicyRef belong to the function Check, and must not be set.
func Open(ctx context.Context, opts Options) (*Project, error) {
	if len(opts.Paths) > 0 || opts.Stdin != nil || opts.Staged || opts.Since != "" || opts.PolicyRef != "" {
		return nil, errors.New("lint.Open takes no Paths, Stdin, Staged, Since or PolicyRef; give paths to Project.Check, or use lint.Check")
	}
	ws, err := locate.OpenOne(opts.Project)
	if err != nil {
		return nil, err
	}
	// A program that starts in the wrong folder must not judge by guesses alone.
	if !slices.ContainsFunc(project.Markers, ws.Has) && !ws.Has("policies") {
		return nil, fmt.Errorf("%s is not a govlint project: it has no govlint.yaml, catalog or policies; govlint init writes them", ws.Dir)
	}
	opts.Project = ws.Dir
	if opts.Baseline != "" {
		opts.Baseline = ws.Path(ws.Name(opts.Baseline))
	}
	p := &Project{opts: opts}
	p.session, err = check.NewSession(opts.internal())
	if err != nil {
		return nil, err
	}
	if err := p.verify(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// verify loads the project, and makes every check of it and of the options that comes before any SQL.
func (p *Project) verify(ctx context.Context) error {
	_, err := p.CheckSQL(ctx, "")
	return err
}

// As returns the same project for another caller. The context takes the place of Options.Context.
// It loads nothing, and so can be called for each request.
func (p *Project) As(who verdict.Context) *Project {
	if p == nil {
		return nil
	}
	other := *p
	other.opts.Context = who
	return &other
}

// CheckSQL judges a text of one or more statements, as "govlint check -" does.
// A mistake in the SQL is a finding; an error means that the job could not be done.
//
// The text is taken to come from someone who is not trusted, so the "govlint:" comments
// in it have no effect, and neither has the project's baseline.
func (p *Project) CheckSQL(ctx context.Context, sql string) (*Report, error) {
	if p == nil || p.session == nil {
		return nil, errNotOpen
	}
	opts := p.opts.internal()
	opts.Paths = []string{locate.Stdin}
	opts.Stdin = strings.NewReader(sql)
	opts.Untrusted = true
	opts.Progress = nil
	return p.run(ctx, p.session.Snapshot(), opts)
}

// Check reports on the project's files as they are now. Paths are files, folders and globs from
// the project's folder, as are those in the report. With none, the whole project is checked.
// It judges again only what has changed since the last call, and what that reaches.
func (p *Project) Check(ctx context.Context, paths ...string) (*Report, error) {
	if p == nil || p.session == nil {
		return nil, errNotOpen
	}
	if slices.Contains(paths, locate.Stdin) {
		return nil, errors.New("an open project has no standard input; use CheckSQL")
	}
	opts := p.opts.internal()
	opts.Paths = paths
	return p.run(ctx, p.session.Refresh(), opts)
}

// Reload takes in what has changed on the disk, as Check does too. If the project
// no longer loads, it returns the reason, and so does every check until that is mended.
func (p *Project) Reload(ctx context.Context) error {
	if p == nil || p.session == nil {
		return errNotOpen
	}
	p.session.Refresh()
	return p.verify(ctx)
}

func (p *Project) run(ctx context.Context, snapshot *session.Snapshot, opts check.Options) (*Report, error) {
	checked, err := check.Snapshot(ctx, snapshot, opts)
	if err != nil {
		return nil, err
	}
	return newReport(checked, p.opts.Project, p.opts), nil
}
