package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/session"
)

// loadOptions says how the project is to be loaded for a check.
func (o *Options) loadOptions() project.Options {
	return project.Options{
		Dialect:        o.Dialect,
		Database:       o.Database,
		Schema:         o.Schema,
		DefaultPolicy:  true,
		CacheDir:       project.UserCacheDir(),
		SkipCrossCheck: o.SkipCrossCheck,
		DBT:            project.DBTOptions{Target: o.Target, Vars: o.Vars, Manifest: o.Manifest},
	}
}

// ownChecker loads the project that is being checked. Configuration that protects nothing is an error.
func ownChecker(ctx context.Context, ws *locate.Workspace, opts *Options) (*checker, error) {
	c := &checker{opts: opts, ws: ws}
	var err error
	if opts.snapshot != nil && opts.snapshot.Workspace().Dir == ws.Dir { // and not a project further down
		c.snapshot = opts.snapshot
		c.project, err = c.snapshot.Project(ctx)
	} else {
		c.project, err = ws.LoadContext(ctx, opts.loadOptions(), opts.Catalog)
	}
	if err != nil {
		return nil, err
	}
	if err := c.prepare(ws.FS); err != nil {
		return nil, err
	}
	return c, c.checkSelectors()
}

// newChecker loads another version of the project, such as a git ref's. With trusted, that one's rules take the place of its own.
// What protects nothing there must not stop the change that mends it.
func newChecker(ctx context.Context, ws *locate.Workspace, opts *Options, trusted *checker) (*checker, error) {
	load := opts.loadOptions()
	load.Lenient = true
	rules := ws.FS
	if trusted != nil {
		rules = trusted.ws.FS
		load.Rules = rules
		load.Keep = trusted.project
	}
	loaded, err := ws.LoadContext(ctx, load, opts.Catalog)
	if err != nil {
		return nil, err
	}
	c := &checker{opts: opts, ws: ws, project: loaded, trusted: trusted}
	return c, c.prepare(rules)
}

// prepare makes a checker ready to run, once it has its project. The baseline is read from rules.
func (c *checker) prepare(rules fs.FS) error {
	c.ws = c.ws.Claiming(c.project.Frontends)
	c.remarks = &remarks{}
	c.sources = map[sourceKey]*report.PolicySource{}
	c.stdin = sync.OnceValues(func() (string, error) { return source.Read(c.opts.Stdin, source.MaxSQL) })
	c.projectIndex = c.index()
	if err := c.project.Publication.Validate(c.opts.Context); err != nil {
		return err
	}
	var err error
	if !c.opts.NoBaseline && !c.opts.Untrusted {
		c.baseline, err = c.readBaseline(rules)
	}
	c.tracksUses = len(c.baseline) > 0 || c.opts.Since != ""
	return err
}

func (c *checker) checkSelectors() error {
	_, err := session.Derive(c.snapshot, session.Key{Kind: "selectors"}, 0, func() (bool, session.Inputs, error) {
		return true, session.Inputs{Project: true}, c.ws.CheckSelectors(c.project)
	})
	return err
}

func (c *checker) baselineName() string {
	if c.opts.Baseline != "" {
		return c.ws.Name(c.opts.Baseline)
	}
	return baseline.Name
}

func (c *checker) readBaseline(fsys fs.FS) ([]baseline.Entry, error) {
	name := c.baselineName()
	entries, err := session.Derive(c.snapshot, session.Key{Kind: "baseline", Name: name}, 0, func() ([]baseline.Entry, session.Inputs, error) {
		inputs := session.Inputs{Files: []string{name}}
		text, err := source.ReadFile(fsys, name, baseline.MaxSize)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, inputs, nil
		}
		if err != nil {
			return nil, inputs, fmt.Errorf("baseline: %w", err)
		}
		entries, err := baseline.Parse(c.ws.Show(name), text)
		return entries, inputs, err
	})
	return slices.Clone(entries), err
}

// A projectIndex holds what is looked up in a loaded project, for all the runs on it.
type projectIndex struct {
	// catalog holds the names of the catalog's files.
	catalog    map[string]bool
	modelsByID func() map[string]*frontend.Model
	// governed maps a *resolver.Table to a func() []string that lists the table's governed columns.
	governed sync.Map
	// policyLines maps a *policy.Instruction to its report.Location, to find which the policy's file is parsed again.
	policyLines sync.Map
}

func (c *checker) index() *projectIndex {
	loaded := c.project
	// What is governed depends on the time, and so a new index is made each minute.
	minute := c.opts.Context.Now.Truncate(time.Minute)
	index, _ := session.Derive(c.snapshot, session.Key{Kind: "index"}, minute, func() (*projectIndex, session.Inputs, error) {
		index := &projectIndex{catalog: setOf(loaded.CatalogFiles)}
		index.modelsByID = sync.OnceValue(func() map[string]*frontend.Model { return modelsByID(loaded) })
		return index, session.Inputs{Project: true}, nil
	})
	return index
}
