package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/setup"
)

func catalogCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catalog",
		Short: "Import tables into the catalog, and classify their columns",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 { // it is not repeated, as it may be a URL with a password
				return errors.New(`unknown command for "govlint catalog"; use import or classify`)
			}
			return cmd.Help()
		},
	}
	cmd.AddCommand(catalogImportCommand(a), catalogClassifyCommand(a))
	return cmd
}

func catalogImportCommand(a *app) *cobra.Command {
	var flags projectFlags
	var opts setup.ImportOptions
	format := "text"
	cmd := &cobra.Command{
		Use:   "import SOURCE...",
		Short: "List a warehouse's tables and views in catalog.yaml",
		Long: `Read tables, columns, comments and the lineage of views, and merge them into the catalog. No row of data
is read. Classes, tags, descriptions and comments in the catalog stay as they are. A source is one of:

  postgres://user@host:5432/database   the password may be in PGPASSWORD or ~/.pgpass
  mysql://user@host:3306/database      the password may be in MYSQL_PWD
  FILE.sql, or a folder of them        a DDL dump, or migrations
  FILE.csv                             an export of information_schema.columns
  catalog.json                         what dbt docs generate writes

Columns that look sensitive get a class that is marked as a guess, unless --yes is given.

With --check nothing is written, and the exit status is 1 if the source has drifted from the catalog.`,
		Example: `  govlint catalog import postgres://reader@db.example.com/shop
  govlint catalog import --dialect snowflake columns.csv`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := locate.OpenOne(flags.dir)
			if err != nil {
				return err
			}
			opts.Sources = args
			opts.Dialect = flags.dialect
			opts.Database = flags.database
			opts.Schema = flags.schema
			report, err := setup.Import(cmd.Context(), w, opts)
			if err := a.report(format, report, err); err != nil {
				return err
			}
			return findingsIf(opts.Check && len(report.Changes) > 0)
		},
	}
	flags.addDir(cmd)
	flags.addDialect(cmd)
	flags.addDefaults(cmd)
	cmd.Flags().StringSliceVar(&opts.Schemas, "schema", nil, "import only this `schema` (repeatable)")
	cmd.Flags().StringVar(&opts.As, "as", "", "list the database under this `name`, as when the source is a copy of it")
	cmd.Flags().BoolVarP(&opts.Accept, "yes", "y", false, "accept the guessed classes")
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "remove the tables, columns and lineage that the source's schemas lack")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show the changes, and write nothing")
	cmd.Flags().BoolVar(&opts.Check, "check", false, "write nothing, and exit 1 if the source has drifted from the catalog")
	cmd.MarkFlagsMutuallyExclusive("check", "yes")
	addChoice(cmd, &format, "format", "the output", "text", "json")
	return cmd
}

func catalogClassifyCommand(a *app) *cobra.Command {
	var flags projectFlags
	var opts setup.ClassifyOptions
	format := "text"
	cmd := &cobra.Command{
		Use:   "classify",
		Short: "Guess which columns hold sensitive data",
		Long: `Guess classes from each column's name, type and description, its table, and the columns beside it.
A column that has a class keeps it; dataTypeId: none says that it holds nothing sensitive.

Policies hold a column to a guess of high or medium confidence until somebody accepts or rejects it.
A guess of low confidence is listed as doubtful, and does nothing until it is accepted by name.`,
		Example: `  govlint catalog classify --reject stores.phone --accept customers.ssn
  govlint catalog classify --accept customers.handle=pii.identity.username
  govlint catalog classify --yes`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			w, err := locate.OpenOne(flags.dir)
			if err != nil {
				return err
			}
			report, err := setup.Classify(w, flags.options(), opts)
			return a.report(format, report, err)
		},
	}
	flags.addDir(cmd)
	flags.addDialect(cmd)
	cmd.Flags().BoolVar(&opts.Write, "write", false, "put the guesses in the catalog, marked as guesses")
	cmd.Flags().BoolVarP(&opts.Accept, "yes", "y", false, "accept the guesses, and those that the catalog has already")
	cmd.Flags().StringSliceVar(&opts.Accepted, "accept", nil, "accept the guess for this `column`, or give it a class with COLUMN=CLASS (repeatable)")
	cmd.Flags().StringSliceVar(&opts.Rejected, "reject", nil, "record that this `column` holds nothing sensitive (repeatable)")
	addChoice(cmd, &format, "format", "the output", "text", "json")
	return cmd
}

// report prints what came of a command of package setup.
func (a *app) report(format string, report *setup.Report, err error) error {
	if err != nil {
		return err
	}
	for _, warning := range report.Warnings {
		fmt.Fprintln(a.stderr, "govlint: warning:", terminal.Safe(warning))
	}
	return writeAs(a, format, report)
}
