package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/project"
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
that each result is computed from. Views, models and the tables that scripts fill are followed
to their sources.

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
			reader := p.Engine()
			if !crossCheck {
				reader = reader.WithoutCrossCheck()
			}
			listing, err := listLineage(a, w.Claiming(p.Frontends), p, reader, args)
			if err != nil {
				return err
			}
			return printLineage(a, listing, format)
		},
	}
	flags.add(cmd)
	addChoice(cmd, &format, "format", "the output format", "text", "json")
	addCrossCheck(cmd, &crossCheck)
	return cmd
}

// listLineage lists the files that paths name. A framework's file is listed by the models that it defines.
func listLineage(a *app, w *locate.Workspace, p *project.Project, reader engine.Engine, paths []string) (*reads.Listing, error) {
	selected, err := w.Select(paths, p.Config.Excluded)
	if err != nil {
		return nil, err
	}
	listing := &reads.Listing{Files: []reads.File{}}
	add := func(name, text string) {
		listing.Add(w.Show(name), text, p.Read(&source.File{Path: name, Text: text}), reader)
	}
	if selected.Stdin {
		text, err := source.Read(a.stdin, source.MaxSQL)
		if err != nil {
			return nil, fmt.Errorf("standard input: %w", err)
		}
		add(locate.StdinName, text)
	}
	models := modelsByFile(p)
	for _, name := range selected.Files() {
		if p.Framework != nil && p.Framework.Owns(name) {
			for _, m := range models[name] {
				listing.AddModel(w.Show(name), m, p.Publication.Lineage())
			}
			continue
		}
		text, err := w.Read(name)
		if err != nil {
			return nil, err
		}
		add(name, text)
	}
	return listing, nil
}

func modelsByFile(p *project.Project) map[string][]*frontend.Model {
	if p.Framework == nil {
		return nil
	}
	byFile := map[string][]*frontend.Model{}
	for _, m := range p.Framework.Build().Models {
		if m.Derived && m.At.File != nil {
			byFile[m.At.File.Path] = append(byFile[m.At.File.Path], m)
		}
	}
	return byFile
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
