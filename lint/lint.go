// Package lint checks a project's SQL against its policies.
//
// It applies what belongs to a project, on top of the verdict that every face
// of govlint shares: contexts, rule severities, suppressions and the baseline.
package lint

import (
	"context"
	"io"
	"time"

	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/render/htmlreport"
	"github.com/govlint/govlint/verdict"
)

type (
	// A Report is the result of a check. It encodes as the output of "govlint check --format json".
	// Fields that the JSON leaves out are working state, and may change; File.Patch is the exception.
	Report = report.Report
	// A File is a SQL file or a model, with its findings.
	File = report.File
	// A Finding is one thing that is wrong, or that could not be checked.
	Finding = report.Finding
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
	Context verdict.Context

	// Baseline is a file to use in place of the project's govlint.baseline. NoBaseline uses none.
	Baseline   string
	NoBaseline bool
	// Staged checks what is in git's index, and reports the files that differ from HEAD.
	Staged bool
	// Since is a git ref. Only what is new since the branch left it is reported.
	Since string
	// PolicyRef is a git ref whose config, policies, marks and baseline do the judging.
	PolicyRef string

	// Columns asks for every column that is read, and not only for findings.
	Columns bool
	// SkipFixes leaves out Finding.Fix, which the first findings otherwise get.
	SkipFixes bool
	// SkipCrossCheck leaves out the second parse by PostgreSQL's or MySQL's own grammar.
	SkipCrossCheck bool
	// Jobs is how many files are checked at once, by default one a core. It never changes the report.
	Jobs int
	// Progress, if set, is called as files are done, from several goroutines.
	Progress func(done, total int)
}

func (o Options) internal() check.Options {
	return check.Options{
		Project: o.Project, Paths: o.Paths, Stdin: o.Stdin,
		Dialect: o.Dialect, Database: o.Database, Schema: o.Schema, Catalog: o.Catalog, FailOn: o.FailOn,
		Target: o.Target, Vars: o.Vars, Manifest: o.Manifest, Context: evaluator.Context(o.Context),
		Baseline: o.Baseline, NoBaseline: o.NoBaseline, Staged: o.Staged, Since: o.Since, PolicyRef: o.PolicyRef,
		Columns: o.Columns, SkipFixes: o.SkipFixes, SkipCrossCheck: o.SkipCrossCheck, Jobs: o.Jobs, Progress: o.Progress,
	}
}

// Check reports on SQL. A mistake in the SQL is a finding; an error means that the job could not be done.
// Paths in the report are as Options gave them, or else from the current folder.
func Check(ctx context.Context, opts Options) (*Report, error) {
	return check.Check(ctx, opts.internal())
}

// FixOptions says what Fix does.
type FixOptions struct {
	// Drop takes columns out of results, where the default is to mask them.
	Drop bool
	// Write replaces the files, but none until all the new texts are on disk.
	Write bool
}

// Fix is Check with the edits of every finding that has a fix. Each file
// that the safe ones change has a Patch. The findings are those before it.
func Fix(ctx context.Context, opts Options, how FixOptions) (*Report, error) {
	return check.Fix(ctx, opts.internal(), check.FixOptions(how))
}

// HTML checks one whole project, and returns its report with the self-contained page
// that "govlint report" writes. Paths in both are from the project's folder.
func HTML(ctx context.Context, opts Options) (*Report, []byte, error) {
	return htmlreport.Check(ctx, opts.internal())
}

// BaselineOptions says how UpdateBaseline changes a baseline.
type BaselineOptions struct {
	// Prune only removes the entries that are no longer needed, and accepts nothing new.
	Prune bool
	// Reason, Owner and Until go on the entries that are added or have expired, and make them waivers.
	// Until is the last day on which they hold.
	Reason, Owner string
	Until         time.Time
}

// A BaselineChange says what UpdateBaseline did to one project's file.
type BaselineChange struct {
	Path                           string
	Added, Removed, Total, Expired int
}

// UpdateBaseline accepts today's warnings and failures, so that Check reports only new ones.
// Entries for files outside opts.Paths are left as they are.
func UpdateBaseline(ctx context.Context, opts Options, how BaselineOptions) ([]BaselineChange, error) {
	made, err := check.UpdateBaseline(ctx, opts.internal(), check.BaselineOptions(how))
	var changes []BaselineChange
	for _, change := range made {
		changes = append(changes, BaselineChange(change))
	}
	return changes, err
}
