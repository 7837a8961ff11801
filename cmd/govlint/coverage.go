package main

import (
	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/inspect"
)

func coverageCommand(a *app) *cobra.Command {
	var flags projectFlags
	var guess, strict bool
	format := "text"
	cmd := &cobra.Command{
		Use:   "coverage",
		Short: "List the sensitive columns that no policy protects",
		Long: `List the catalog's columns that have a sensitive class or tag, or a name that suggests one,
and that no rule in force restricts, on the column or on its table.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, p, err := flags.load(a)
			if err != nil {
				return err
			}
			coverage, err := inspect.Cover(p, guess, a.now())
			if err != nil {
				return err
			}
			if err := writeAs(a, format, coverage); err != nil {
				return err
			}
			return findingsIf(strict && len(coverage.Unprotected) > 0)
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&guess, "guess", true, "count columns whose names suggest sensitive data")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 if a column is unprotected")
	addChoice(cmd, &format, "format", "the output", "text", "json")
	return cmd
}
