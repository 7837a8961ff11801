package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

// A checker judges the SQL of one tree under one set of rules.
type checker struct {
	opts     *Options
	ws       *locate.Workspace
	project  *project.Project
	baseline []baseline.Entry
	// catalog holds the names of the catalog's files.
	catalog map[string]bool
	// trusted is the checker of --policy-ref, or nil. Waivers that its tree lacks cannot turn a run green.
	trusted *checker
	stdin   func() (string, error)
	// foldEarly drops repeated findings on ungoverned tables as files are done.
	foldEarly  bool
	ungoverned ungoverned
	// tracksUses is set when findings are to be matched with a baseline, or with those of a git ref.
	tracksUses bool
	// governed maps a *resolver.Table to a func() []string that lists its governed columns.
	governed   sync.Map
	modelsByID func() map[string]*frontend.Model

	mu        sync.Mutex
	sources   map[sourceKey]*report.PolicySource
	unchecked evaluator.Unchecked
	notes     []string
	// refusals counts the statements that only the second parser refuses.
	refusals     int
	firstRefusal report.Location
	// shown holds, by ID, the audience of each model that shows it too much.
	shown map[string]evaluator.Context
}

// A result holds the findings of a run, after rule severities and waivers.
type result struct {
	files      []report.File
	suppressed int
	// raw holds the keys of all findings, waived ones too, when trees are compared.
	raw map[baseline.ID]bool
	// purposes are those that comments declare, by path.
	purposes map[string]string
	// models holds the ID of every model, reported or not.
	models map[string]bool
	// unparsed holds the paths of the files with SQL that does not parse, when uses are tracked.
	unparsed map[string]bool
}

// ownChecker loads the project that is being checked. Configuration that protects nothing is an error.
func ownChecker(ws *locate.Workspace, opts *Options) (*checker, error) {
	c, err := loadChecker(ws, opts, nil, false)
	if err != nil {
		return nil, err
	}
	return c, ws.CheckSelectors(c.project)
}

// newChecker loads another version of the project, such as a git ref's. With trusted, that one's rules take the place of its own.
// What protects nothing there must not stop the change that mends it.
func newChecker(ws *locate.Workspace, opts *Options, trusted *checker) (*checker, error) {
	return loadChecker(ws, opts, trusted, true)
}

func loadChecker(ws *locate.Workspace, opts *Options, trusted *checker, lenient bool) (*checker, error) {
	c := &checker{opts: opts, ws: ws, trusted: trusted, sources: map[sourceKey]*report.PolicySource{}, shown: map[string]evaluator.Context{}}
	c.modelsByID = sync.OnceValue(c.indexModels)
	c.stdin = sync.OnceValues(func() (string, error) { return source.Read(opts.Stdin, source.MaxSQL) })
	load := project.Options{
		Dialect: opts.Dialect, Database: opts.Database, Schema: opts.Schema,
		DefaultPolicy: true, Lenient: lenient, CacheDir: project.UserCacheDir(), SkipCrossCheck: opts.SkipCrossCheck,
		DBT: project.DBTOptions{Target: opts.Target, Vars: opts.Vars, Manifest: opts.Manifest},
	}
	rules := ws.FS
	if trusted != nil {
		rules = trusted.ws.FS
		load.Rules = rules
		load.Keep = trusted.project
	}
	var err error
	c.project, err = ws.Load(load, opts.Catalog)
	if err != nil {
		return nil, err
	}
	c.ws = ws.Claiming(c.project.Frontends)
	c.catalog = setOf(c.project.CatalogFiles)
	if err := c.project.Publication.Validate(evaluator.Context(opts.Context)); err != nil {
		return nil, err
	}
	err = c.readBaseline(rules)
	c.tracksUses = len(c.baseline) > 0 || opts.Since != ""
	return c, err
}

func (c *checker) baselineName() string {
	if c.opts.Baseline != "" {
		return c.ws.Name(c.opts.Baseline)
	}
	return baseline.Name
}

func (c *checker) readBaseline(fsys fs.FS) error {
	if c.opts.NoBaseline {
		return nil
	}
	text, err := source.ReadFile(fsys, c.baselineName(), baseline.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("baseline: %w", err)
	}
	c.baseline, err = baseline.Parse(c.ws.Show(c.baselineName()), text)
	return err
}

// wantsColumns reports whether File.Columns is to be filled.
func (c *checker) wantsColumns() bool { return c.opts.Columns || c.opts.Since != "" }

// run checks what is in scope.
func (c *checker) run(ctx context.Context, s *scope) (*result, error) {
	r := &result{purposes: map[string]string{}, models: map[string]bool{}, unparsed: map[string]bool{}}
	if c.opts.Since != "" {
		r.raw = map[baseline.ID]bool{}
	}
	var models []report.File
	if s.wantsModels() {
		all, err := c.models(ctx)
		if err != nil {
			return nil, err
		}
		for _, model := range all {
			r.models[model.Node] = true
		}
		models = s.choose(all)
	}
	names, nested := c.nestedProjects(s.files)
	models = append(models, nested...)
	r.files = append(make([]report.File, len(names), len(names)+len(models)), models...)
	err := c.parallel(ctx, len(r.files), func(i int) (err error) {
		var notes comments
		if i < len(names) {
			r.files[i], notes, err = c.checkFile(names[i])
		} else {
			notes, err = c.modelComments(&r.files[i])
		}
		if err != nil || r.files[i].Path == "" {
			return err
		}
		c.settle(&r.files[i], notes, r)
		if c.foldEarly {
			c.ungoverned.thin(&r.files[i], i)
		}
		return nil
	})
	r.files = slices.DeleteFunc(r.files, func(f report.File) bool { return f.Path == "" })
	return r, err
}

// parallel calls do for each of n items. Its error is that of the first item to have one, for any number of jobs.
func (c *checker) parallel(ctx context.Context, n int, do func(i int) error) error {
	var next, done atomic.Int64
	var failed atomic.Bool
	var wg sync.WaitGroup
	errs := make([]error, n)
	for range min(n, cmp.Or(c.opts.Jobs, runtime.GOMAXPROCS(0))) {
		wg.Go(func() {
			for !failed.Load() && ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				errs[i] = do(i)
				if errs[i] != nil {
					failed.Store(true)
				}
				if c.opts.Progress != nil {
					c.opts.Progress(int(done.Add(1)), n)
				}
			}
		})
	}
	wg.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}

// record keeps what a judgement has to say about the run as a whole.
func (c *checker) record(unchecked evaluator.Unchecked) {
	if unchecked == (evaluator.Unchecked{}) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	u := &c.unchecked
	u.Purpose = u.Purpose || unchecked.Purpose
	u.Role = u.Role || unchecked.Role
	u.Transfer = u.Transfer || unchecked.Transfer
	u.Columns = u.Columns || unchecked.Columns
}

// recordRefusals counts what only the second parser refuses in a file. Files come in any order.
func (c *checker) recordRefusals(count int, first report.Location) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refusals == 0 || first.Path < c.firstRefusal.Path {
		c.firstRefusal = first
	}
	c.refusals += count
}

// note adds a remark about the run, once.
func (c *checker) note(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

func (c *checker) runNotes() []string {
	notes := slices.Clone(c.notes)
	if c.project.DefaultPolicy {
		notes = append(notes, "there are no policies, so a built-in one guessed which columns are sensitive; govlint init writes your own")
	}
	for _, p := range c.project.Publication.Policies() {
		if until := p.Spec.Validity.EffectiveUntil; !until.IsZero() && !c.opts.Context.Now.Before(until) {
			notes = append(notes, fmt.Sprintf("policy %s ended on %s, and protects nothing; renew it, or remove it", p.Name(), until.Format(time.DateOnly)))
		}
	}
	listColumns := "give --catalog"
	if len(c.catalog) > 0 {
		listColumns = "list them in the catalog"
	}
	var gaps []string
	for _, gap := range []struct {
		open bool
		text string
	}{
		{c.unchecked.Purpose, "rules on use, consent and AI (give --purpose or --scenario)"},
		{c.unchecked.Role, "access windows (give --role)"},
		{c.unchecked.Transfer, "transfer rules (give --operation and a destination)"},
		{c.unchecked.Columns, "the columns behind a * (" + listColumns + ")"},
	} {
		if gap.open {
			gaps = append(gaps, gap.text)
		}
	}
	if len(gaps) > 0 {
		notes = append(notes, "not checked: "+strings.Join(gaps, "; "))
	}
	if c.refusals > 0 {
		notes = append(notes, fmt.Sprintf("the second parser for %s refuses %s that govlint accepted and checked, first at %s:%d; if the engine does too, look for a typo or another dialect",
			c.project.Dialect, prose.Count(c.refusals, "statement"), c.ws.Show(c.firstRefusal.Path), c.firstRefusal.Line))
	}
	return notes
}
