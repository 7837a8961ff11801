package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/check"
)

func baselineCommand(a *app) *cobra.Command {
	var flags checkFlags
	var how check.BaselineOptions
	var until string
	cmd := &cobra.Command{
		Use:   "baseline [PATH...]",
		Short: "Accept today's findings, so that only new ones are reported",
		Long: `Write today's warnings and failures to govlint.baseline, which is to be committed, and drop
the entries that are no longer needed. With paths, the entries of other files stay as they are.
Give the same role and purpose flags that the check is run with.`,
		Example: `  govlint baseline
  govlint baseline --prune
  govlint baseline exports/crm.sql --reason "moves to tokens in Q1" --owner growth --until 2030-03-31`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.options(a, args)
			if err == nil && until != "" {
				how.Until, err = baseline.ParseDay(until)
			}
			if err != nil {
				return err
			}
			progress := showProgress(a, &opts)
			changes, err := check.UpdateBaseline(cmd.Context(), opts, how)
			progress.Clear()
			for _, c := range changes {
				fmt.Fprintf(a.stdout, "%s: %s\n", terminal.Safe(c.Path), describeBaseline(c, !how.Prune && len(args) == 0))
				if c.Expired > 0 {
					fmt.Fprintf(a.stderr, "govlint: warning: %s ran out; renew with --reason and --until, or fix the SQL\n", prose.Count(c.Expired, "waiver"))
				}
			}
			return err
		},
	}
	flags.add(cmd)
	set := cmd.Flags()
	set.BoolVar(&how.Prune, "prune", false, "only drop the entries that are no longer needed")
	set.StringVar(&how.Reason, "reason", "", "record the new entries as waivers, with this `text`")
	set.StringVar(&how.Owner, "owner", "", "the `name` of whoever answers for the waivers")
	set.StringVar(&until, "until", "", "the last `day` on which the waivers hold")
	cmd.MarkFlagsMutuallyExclusive("prune", "reason")
	return cmd
}

// describeBaseline says what changed. For a baseline of all that was found, it also gives the number that check does.
func describeBaseline(c check.BaselineChange, whole bool) string {
	changes := fmt.Sprintf("%d added, %d removed", c.Added, c.Removed)
	findings := prose.Count(c.Findings, "finding")
	switch {
	case !whole || c.Findings == c.Total:
		return prose.Count(c.Total, "entry") + ", " + changes
	case c.Repeats > 0: // the file's size then says little about how much is wrong
		return findings + " in " + prose.Count(c.Total, "line") + ", " + changes
	}
	return prose.Count(c.Total, "entry") + ", " + changes + "; they accept " + findings
}
