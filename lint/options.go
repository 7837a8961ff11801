package lint

import (
	"io"

	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/verdict"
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
	// Unfolded lists every finding by itself, where the default is to report each cause once.
	Unfolded bool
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
		Project:        o.Project,
		Paths:          o.Paths,
		Stdin:          o.Stdin,
		Dialect:        o.Dialect,
		Database:       o.Database,
		Schema:         o.Schema,
		Catalog:        o.Catalog,
		FailOn:         o.FailOn,
		Target:         o.Target,
		Vars:           o.Vars,
		Manifest:       o.Manifest,
		Context:        evaluator.Context(o.Context),
		Baseline:       o.Baseline,
		NoBaseline:     o.NoBaseline,
		Staged:         o.Staged,
		Since:          o.Since,
		PolicyRef:      o.PolicyRef,
		Columns:        o.Columns,
		Unfolded:       o.Unfolded,
		SkipFixes:      o.SkipFixes,
		SkipCrossCheck: o.SkipCrossCheck,
		Jobs:           o.Jobs,
		Progress:       o.Progress,
	}
}
