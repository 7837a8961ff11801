package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/render/trace"
)

func traceCommand(a *app) *cobra.Command {
	flags := projectFlags{locateViews: true}
	format, upstream := "tree", false
	cmd := &cobra.Command{
		Use:   "trace NODE COLUMN",
		Short: "Show where a column goes, or where it comes from",
		Long: `Follow a column through the project's views, models and scripts. NODE is a table, a view, a model's
name, source.table or a dbt unique_id.

The value arrives where it is a copy, derived, an aggregate, hashed or opaque. It does not
where it is only counted or is a condition. Models that could not be analysed are listed as unknown.`,
		Example: `  govlint trace crm.contacts email
  govlint trace --upstream customers contact --format mermaid`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name a node and one of its columns, as in: govlint trace crm.contacts email")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			w, p, err := flags.load(a)
			if err != nil {
				return err
			}
			direction := lineage.ToReaders
			if upstream {
				direction = lineage.ToSources
			}
			through := &trace.Project{Lineage: p.Publication.Lineage(), DBT: p.DBT, Database: p.Database, Schema: p.Schema, Show: w.Show}
			t, err := trace.Follow(through, args[0], args[1], direction)
			if err != nil {
				return err
			}
			return t.Write(a.stdout, format)
		},
	}
	flags.add(cmd)
	addChoice(cmd, &format, "format", "the output format", trace.Formats()...)
	cmd.Flags().BoolVar(&upstream, "upstream", false, "follow the column back to its sources")
	return cmd
}
