package main

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/service/access"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

func ledgerAccessCommand(a *app) *cobra.Command {
	flags := stateFlags{existing: true}
	var question access.Question
	var period periodFlags
	format := "text"
	cmd := &cobra.Command{
		Use:   "access COLUMN",
		Short: "Say who could read a column in a period, and who was allowed or refused",
		Long: `Say which roles and credentials could read a column, under which publications and exceptions,
and who asked for it. Name it as [database.][schema.]table.column, or name a whole table.`,
		Example: "  govlint ledger access customers.email --since 2026-07-01 --until 2026-10-01",
		Args:    cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) (err error) {
			question.Workspace = flags.Workspace
			question.Name = args[0]
			question.Since, question.Until, err = period.parse(db.Now())
			if err != nil {
				return err
			}
			report, err := access.Ask(ctx, db, release.NewCache(db), question)
			if err != nil {
				return err
			}
			if format == "text" {
				return report.WriteText(a.stdout)
			}
			out := json.NewEncoder(a.stdout)
			out.SetIndent("", "  ")
			return out.Encode(report)
		}),
	}
	flags.addWorkspace(cmd)
	cmd.Flags().StringVar(&question.Environment, "environment", "", "only this `environment`")
	period.add(cmd)
	addChoice(cmd, &format, "format", "the output", "text", "json")
	return cmd
}
