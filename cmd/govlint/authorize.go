package main

import (
	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/inspect"
)

func authorizeCommand(a *app) *cobra.Command {
	var flags projectFlags
	var asks contextFlags
	format := "text"
	cmd := &cobra.Command{
		Use:   "authorize TABLE[.COLUMN]",
		Short: "Ask whether a table or column may be used",
		Long: `Ask the question of the authorize_use tool from the shell. Without --scenario, the scenario is
worked out from --use, the transfer flags or --purpose; with none of those it is masking.display
for an asset that has a mask, and otherwise access.read.

The exit status is 0 only if the use may go ahead as it is, and 1 otherwise. Nothing is recorded.`,
		Example: `  govlint authorize customers --purpose marketing.advertising
  govlint authorize customers.email --role analyst --use "train a churn model"`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			ctx, err := asks.context(a)
			if err != nil {
				return err
			}
			_, p, err := flags.load(a)
			if err != nil {
				return err
			}
			answer, err := inspect.Authorize(p, args[0], ctx)
			if err != nil {
				return err
			}
			if err := writeAs(a, format, answer); err != nil {
				return err
			}
			return findingsIf(!answer.CanProceed)
		},
	}
	flags.add(cmd)
	asks.add(cmd)
	cmd.Flags().StringVar(&asks.who.Use, "use", "", "the intended use, in `words`")
	addChoice(cmd, &format, "format", "the output", "text", "json")
	return cmd
}
