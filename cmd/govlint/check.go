package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project/locate"
)

// checkFlags are shared by the commands that run a check.
type checkFlags struct {
	project    projectFlags
	opts       check.Options
	context    contextFlags
	crossCheck bool
}

func (f *checkFlags) add(cmd *cobra.Command) {
	f.project.add(cmd)
	f.context.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.opts.Baseline, "baseline", "", "the baseline `file` (default: govlint.baseline in the project)")
	flags.IntVar(&f.opts.Jobs, "jobs", 0, "check `n` files at once (default: one a core)")
	addCrossCheck(cmd, &f.crossCheck)
}

// cores also gives Go's scheduler one processor more than that. With none idle, it wakes
// another thread during each call into PostgreSQL's parser, which costs a tenth of a big check.
var cores = sync.OnceValue(func() int { return runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1) })

func (f *checkFlags) options(a *app, paths []string) (opts check.Options, err error) {
	opts = f.opts
	opts.Jobs = cmp.Or(opts.Jobs, cores())
	p := f.project
	opts.Project = p.dir
	opts.Dialect = p.dialect
	opts.Database = p.database
	opts.Schema = p.schema
	opts.Catalog = p.catalog
	opts.Target = p.dbt.Target
	opts.Vars = p.dbt.Vars
	opts.Manifest = p.dbt.Manifest
	opts.Paths = paths
	opts.Stdin = a.stdin
	opts.SkipCrossCheck = !f.crossCheck
	who, err := f.context.context(a)
	opts.Context = who
	return opts, err
}

func checkCommand(a *app) *cobra.Command {
	var flags checkFlags
	var outputs []string
	var all bool
	format := "text"
	cmd := &cobra.Command{
		Use:   "check [PATH... | -]",
		Short: "Judge SQL files and dbt models against the policies",
		Long: `Judge every column that SQL reads against the project's policies. A path is a file, a folder,
a glob, or - for standard input. With no paths, the whole project is checked.

The exit status is 1 if a finding is at or above --fail-on, and 2 if the check could not be made.`,
		Example: `  govlint check
  govlint check reports/churn.sql --role analyst --purpose analytics.reporting
  govlint check --since origin/main --format github --output sarif=govlint.sarif`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseEmpty(cmd, "project", "since", "policy-ref"); err != nil {
				return err
			}
			opts, err := flags.options(a, args)
			if err != nil {
				return err
			}
			targets, err := report.ParseTargets(format, outputs)
			if err != nil {
				return err
			}
			opts.Columns = targets.NeedColumns()
			opts.SkipFixes = !targets.NeedFixes()
			progress := showProgress(a, &opts)
			r, err := check.Check(cmd.Context(), opts)
			progress.Clear()
			if err != nil {
				return err
			}
			return printReport(a, r, targets, all || opts.Unfolded, opts.Project)
		},
	}
	flags.add(cmd)
	set := cmd.Flags()
	addChoice(cmd, &format, "format", "the format of standard output", report.FormatNames()...)
	addChoice(cmd, &flags.opts.FailOn, "fail-on", "the least severity that exits 1, by default fail", "warn", "fail")
	set.StringArrayVar(&outputs, "output", nil, "also write a report, given as `FORMAT=FILE` (repeatable)")
	set.BoolVar(&all, "all", false, "show every finding of a long run, and not only a screenful")
	set.BoolVar(&flags.opts.Unfolded, "unfold", false, "list every finding by itself, and not once for each cause; implies --all")
	set.BoolVar(&flags.opts.Staged, "staged", false, "check what is staged in git, not the working tree")
	set.StringVar(&flags.opts.Since, "since", "", "report only what is new since this git `ref`")
	set.StringVar(&flags.opts.PolicyRef, "policy-ref", "", "judge with the config, policies and baseline of this git `ref`")
	set.BoolVar(&flags.opts.NoBaseline, "no-baseline", false, "report the findings in the baseline too")
	cmd.MarkFlagsMutuallyExclusive("baseline", "no-baseline")
	return cmd
}

// showProgress reports on a run, unless someone may be typing its SQL at the same terminal.
func showProgress(a *app, opts *check.Options) *terminal.Progress {
	progress := terminal.NewProgress(a.stderr, a.interactive && !slices.Contains(opts.Paths, locate.Stdin), "checked")
	opts.Progress = progress.Update
	return progress
}

// refuseEmpty keeps a CI variable that is not set from quietly changing what is checked.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return fmt.Errorf("--%s is empty; is a variable not set?", name)
		}
	}
	return nil
}

func printWarnings(a *app, r *report.Report) {
	for _, warning := range r.Warnings {
		fmt.Fprintln(a.stderr, "govlint: warning:", terminal.Safe(warning))
	}
}

func printReport(a *app, r *report.Report, targets report.Targets, all bool, project string) error {
	printWarnings(a, r)
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := targets.Write(r, a.stdout, report.View{Color: a.color, All: all}, locate.FromRoot(cwd, project)); err != nil {
		return err
	}
	return findingsIf(r.Failed)
}
