package check

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/session"
)

// A checker makes one run over one tree, under one set of rules.
type checker struct {
	opts    *Options
	ws      *locate.Workspace
	project *project.Project
	*projectIndex
	// snapshot keeps what is worked out for later runs. It is nil for a run that is made only once.
	snapshot *session.Snapshot
	baseline []baseline.Entry
	// trusted is the checker of --policy-ref, or nil. Waivers that its tree lacks cannot turn a run green.
	trusted *checker
	stdin   func() (string, error)
	// foldEarly drops repeated findings on ungoverned tables as files are done.
	foldEarly  bool
	ungoverned ungoverned
	// tracksUses is set when findings are to be matched with a baseline, or with those of a git ref.
	tracksUses bool
	// shown holds, by ID, the audience of each model that shows it too much.
	shown map[string]evaluator.Context
	// nodes holds the IDs of the models and exposures that are in scope.
	nodes map[string]bool
	*remarks

	// sites maps a source.Range on a value's path to its report.Location.
	sites sync.Map

	mu           sync.Mutex
	sources      map[sourceKey]*report.PolicySource
	siteLocators map[*source.File]*report.Locator
}

// A result holds the findings of a run, after rule severities and waivers.
type result struct {
	files      []report.File
	suppressed int
	// raw holds the keys of all findings, waived ones too, when trees are compared.
	raw map[baseline.ID]bool
	// purposes are those that comments declare, by path.
	purposes map[string]string
	// unparsed holds the paths of the files with SQL that does not parse, when uses are tracked.
	unparsed map[string]bool
}

// wantsColumns reports whether File.Columns is to be filled.
func (c *checker) wantsColumns() bool { return c.opts.Columns || c.opts.Since != "" }

// run checks what is in scope.
func (c *checker) run(ctx context.Context, s *scope) (*result, error) {
	r := &result{purposes: map[string]string{}, unparsed: map[string]bool{}}
	if c.opts.Since != "" {
		r.raw = map[baseline.ID]bool{}
	}
	var models []report.File
	if s.wantsModels() {
		var err error
		models, err = c.models(ctx, s)
		if err != nil {
			return nil, err
		}
	}
	names, nested := c.nestedProjects(s.files)
	models = slices.Concat(models, nested, unreadableFolders(s))
	r.files = append(make([]report.File, len(names), len(names)+len(models)), models...)
	err := c.parallel(ctx, len(r.files), func(i int) (err error) {
		var notes comments
		if i < len(names) {
			r.files[i], notes, err = c.file(names[i])
		} else {
			notes = c.modelComments(&r.files[i])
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
