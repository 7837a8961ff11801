// Package check checks a project's files and models against its policies.
//
// It applies what belongs to a project, on top of the verdict that every face
// of govlint shares: contexts, rule severities, suppressions and the baseline.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/session"
)

// Options says what to check. Its zero value checks the whole project around the current folder.
type Options struct {
	// Project is the project's folder. By default it is the nearest one from the current
	// folder upward; if there is none, each path is checked in the project that it lies in.
	Project string
	// Paths are files, folders and globs, or "-" for Stdin. They choose what is reported, never what is loaded.
	Paths []string
	Stdin io.Reader

	// Dialect, Database, Schema, Catalog and FailOn override govlint.yaml.
	Dialect, Database, Schema string
	Catalog                   []string
	FailOn                    string
	// Target, Vars and Manifest override its dbt key. Vars is a YAML mapping, as dbt takes it.
	Target, Vars, Manifest string
	// Context overrides the contexts of govlint.yaml, key by key. Its Now defaults to the clock.
	Context evaluator.Context

	// Baseline is a file to use in place of the project's govlint.baseline. NoBaseline uses none.
	Baseline   string
	NoBaseline bool
	// Untrusted says that the SQL comes from outside the project, so neither its comments nor the baseline can silence anything.
	Untrusted bool
	// Staged checks what is in git's index, and reports the files that differ from HEAD.
	Staged bool
	// Since is a git ref. Only what is new since the branch left it is reported.
	Since string
	// PolicyRef is a git ref whose config, policies, marks and baseline do the judging.
	PolicyRef string

	// Columns asks for every column that is read, and not only for findings.
	Columns bool
	// Unfolded keeps a finding in every file that has it, where the default is to report each cause once.
	Unfolded bool
	// SkipFixes leaves out Finding.Fix, which the first findings otherwise get.
	SkipFixes bool
	// SkipCrossCheck leaves out the second parse by PostgreSQL's or MySQL's own grammar.
	SkipCrossCheck bool
	// Jobs is how many files are checked at once, by default one a core. It never changes the report.
	Jobs int
	// Progress, if set, is called as files are done, from several goroutines.
	Progress func(done, total int)

	// fixing is set by Fix.
	fixing *FixOptions
	// snapshot, if set, holds the project that is checked.
	snapshot *session.Snapshot
	// checked, if set, is given each project's checker once it is done.
	checked func(*checker)
}

// Check reports on SQL. A mistake in the SQL is a finding; an error means that the job could not be done.
// Paths in the report are as Options gave them, or else from the current folder.
func Check(ctx context.Context, opts Options) (*report.Report, error) {
	parts, err := opts.plan(ctx)
	if err != nil {
		return nil, err
	}
	return checkParts(ctx, locate.Gather(parts), &opts)
}

// checkParts checks each project's share of the paths, and then the projects that it finds inside them.
func checkParts(ctx context.Context, parts []locate.Part, opts *Options) (*report.Report, error) {
	if _, err := os.Stat(opts.Baseline); opts.Baseline != "" && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("baseline %s: no such file; govlint baseline writes one", opts.Baseline)
	}
	all := &report.Report{Verdict: report.Pass, Files: []report.File{}}
	demanded := false
	idle := true
	outer := len(parts)
	for i := 0; i < len(parts); i++ {
		r, err := checkPart(ctx, parts[i], opts)
		if err != nil {
			return nil, err
		}
		if i >= outer {
			r.Coverage = report.Coverage{} // the project around it has counted its files
		}
		merge(all, r.Report)
		parts = append(parts, r.inner...)
		demanded = demanded || r.demanded
		idle = idle && r.idle
	}
	if opts.gates() && demanded && idle && all.Coverage.Unread > 0 {
		return nil, errors.New("nothing was checked; " + strings.Join(all.Notes, "; "))
	}
	if opts.gates() && demanded && idle {
		return nil, errors.New("nothing was checked: the project has no SQL files or dbt models, or only excluded ones; check the folder, --project and exclude")
	}
	slices.SortStableFunc(all.Files, func(a, b report.File) int { return cmp.Compare(a.Path, b.Path) })
	if len(parts) > outer {
		all.Files = joinRepeats(all.Files)
	}
	if idle {
		all.Warnings = append(all.Warnings, opts.whyNothing())
	}
	return all, nil
}

// gates is false for Fix and Whole, which give no verdict.
func (o *Options) gates() bool { return o.fixing == nil && o.checked == nil }

// comparesNothing reports whether the run is on the working tree alone.
func (o *Options) comparesNothing() bool { return !o.Staged && o.Since == "" && o.PolicyRef == "" }

func (o *Options) whyNothing() string {
	switch {
	case o.Staged:
		return "no SQL was checked: nothing that is staged affects any"
	case len(o.Paths) > 0:
		return "no SQL was checked: the paths hold no SQL files, or only excluded ones"
	}
	return "no SQL was checked: the project has no SQL files, or only excluded ones"
}

// plan settles the options, and splits the paths by project.
func (o *Options) plan(ctx context.Context) ([]locate.Part, error) {
	if err := o.settle(); err != nil {
		return nil, err
	}
	return locate.Split(o.Project, o.Paths, settledProjects(ctx, cmp.Or(o.PolicyRef, o.Since)))
}

// settle validates the options, and fills in their defaults.
func (o *Options) settle() error {
	if o.FailOn != "" && o.FailOn != string(report.Warn) && o.FailOn != string(report.Fail) {
		return fmt.Errorf("cannot fail on %q; use warn or fail", o.FailOn)
	}
	if o.Jobs < 0 {
		return fmt.Errorf("cannot run %d jobs; use 1 or more", o.Jobs)
	}
	if o.Stdin == nil {
		o.Stdin = strings.NewReader("")
	}
	var err error
	if o.Context.Now.IsZero() {
		o.Context.Now, err = project.Now()
	}
	return err
}

func merge(all, r *report.Report) {
	all.Verdict = report.Worse(all.Verdict, report.Severity(r.Verdict))
	all.Failed = all.Failed || r.Failed
	all.Coverage.Total += r.Coverage.Total
	all.Coverage.Analysed += r.Coverage.Analysed
	all.Coverage.Catalog += r.Coverage.Catalog
	all.Coverage.Unread += r.Coverage.Unread
	all.Suppressed += r.Suppressed
	all.Baselined += r.Baselined
	if len(all.Files) == 0 && len(r.Files) > 0 {
		all.Files = r.Files // most runs have one project, and a copy of many files is large
	} else {
		all.Files = append(all.Files, r.Files...)
	}
	all.Stale = append(all.Stale, r.Stale...)
	all.Warnings = append(all.Warnings, r.Warnings...)
	for _, note := range r.Notes {
		if !slices.Contains(all.Notes, note) {
			all.Notes = append(all.Notes, note)
		}
	}
	if d := all.Diff; d == nil {
		all.Diff = r.Diff
	} else if r.Diff != nil {
		d.Unchanged += r.Diff.Unchanged
		d.Fixed = append(d.Fixed, r.Diff.Fixed...)
		d.Exposed = append(d.Exposed, r.Diff.Exposed...)
		d.Flipped = append(d.Flipped, r.Diff.Flipped...)
		d.Weakened = append(d.Weakened, r.Diff.Weakened...)
	}
}
