package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/render/reads"
)

func lineageCommand(a *app) *cobra.Command {
	var flags projectFlags
	format, crossCheck := "text", true
	cmd := &cobra.Command{
		Use:   "lineage PATH... | -",
		Short: "List the columns that SQL reads, and the sources of its results",
		Long: `List every base column that each statement reads and how it is used, and the columns
that each result is computed from. Views in the catalog are followed to their tables.

The exit status is 2 if a statement was not understood. The rest is still listed.`,
		Example: "  govlint lineage --catalog schema.sql report.sql",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the SQL files or folders to list, or - for standard input")
			}
			w, p, err := flags.loadFor(a, args)
			if err != nil {
				return err
			}
			selected, err := w.Select(args, p.Config.Excluded)
			if err != nil {
				return err
			}
			reader := p.Engine()
			if !crossCheck {
				reader = reader.WithoutCrossCheck()
			}
			listing := reads.Listing{Files: []reads.File{}}
			if selected.Stdin {
				sql, err := source.Read(a.stdin, source.MaxSQL)
				if err != nil {
					return fmt.Errorf("standard input: %w", err)
				}
				listing.Add(locate.StdinName, sql, reader)
			}
			for _, name := range selected.Files() {
				sql, err := w.Read(name)
				if err != nil {
					return err
				}
				listing.Add(w.Show(name), sql, reader)
			}
			return printLineage(a, &listing, format)
		},
	}
	flags.add(cmd)
	addChoice(cmd, &format, "format", "the output format", "text", "json")
	addCrossCheck(cmd, &crossCheck)
	return cmd
}

func printLineage(a *app, listing *reads.Listing, format string) (err error) {
	if format == "json" {
		err = terminal.JSON(a.stdout).Encode(listing)
	} else {
		err = listing.WriteText(a.stdout)
	}
	if len(listing.Files) == 0 {
		fmt.Fprintln(a.stderr, "govlint: no SQL files found")
	}
	refused := listing.Errors()
	for _, line := range refused {
		fmt.Fprintln(a.stderr, line)
	}
	if err == nil && len(refused) > 0 {
		return errTrouble
	}
	return err
}
