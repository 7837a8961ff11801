package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/inspect"
)

func policyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "policy", Short: "Validate, test and explain the project's policies"}
	cmd.AddCommand(policyValidateCommand(a), policyTestCommand(a), policyShowCommand(a))
	return cmd
}

func policyValidateCommand(a *app) *cobra.Command {
	var flags projectFlags
	var strict bool
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check the config, the catalog and the policies",
		Long: `Load the project, and warn of selectors that select nothing, uses that match no purpose,
policies that contradict each other or have ended, and rules that name a missing column.

The exit status is 2 if a file is wrong, and with --strict 1 if there are warnings.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			w, p, err := flags.load(a)
			if err != nil {
				return err
			}
			if err := w.CheckSelectors(p); err != nil {
				return err
			}
			if len(p.Publication.Policies()) == 0 {
				return errors.New("the project has no policies; govlint init writes a first one")
			}
			found := inspect.Lint(p, a.now())
			for _, warning := range found {
				warning.Path = w.Show(warning.Path)
				fmt.Fprintln(a.stderr, "govlint: warning:", terminal.Safe(warning.Error()))
			}
			warnings := len(p.Warnings) + len(found)
			fmt.Fprintf(a.stdout, "%s valid, %s.\n", inspect.Count(len(p.Publication.Policies()), "policy is", "policies are"), inspect.Count(warnings, "warning", "warnings"))
			return findingsIf(strict && warnings > 0)
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 if there are warnings")
	return cmd
}

func policyTestCommand(a *app) *cobra.Command {
	var flags projectFlags
	format := "text"
	cmd := &cobra.Command{
		Use:   "test [POLICY...]",
		Short: "Run the tests inside policies",
		Long: `Judge each query in the tests: lists of the named policies, or of all, against the whole project.
The rules: of govlint.yaml do not apply. The exit status is 1 if a test fails.`,
		RunE: func(_ *cobra.Command, args []string) error {
			w, p, err := flags.load(a)
			if err != nil {
				return err
			}
			results, err := inspect.RunTests(p, args, a.now())
			if err != nil {
				return err
			}
			for i := range results {
				results[i].Path = w.Show(results[i].Path)
			}
			if err := writeAs(a, format, results); err != nil {
				return err
			}
			return findingsIf(slices.ContainsFunc(results, func(r inspect.TestResult) bool { return !r.Passed }))
		},
	}
	flags.add(cmd)
	addChoice(cmd, &format, "format", "the output", "text", "json")
	return cmd
}

func policyShowCommand(a *app) *cobra.Command {
	var flags projectFlags
	var asks contextFlags
	format := "text"
	cmd := &cobra.Command{
		Use:     "show TABLE[.COLUMN]",
		Short:   "Say who may do what with a table or column, and why",
		Example: "  govlint policy show customers.email",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			ctx, err := asks.context(a)
			if err != nil {
				return err
			}
			_, p, err := flags.load(a)
			if err != nil {
				return err
			}
			sheet, err := inspect.Show(p, args[0], ctx)
			if err != nil {
				return err
			}
			return writeAs(a, format, sheet)
		},
	}
	flags.add(cmd)
	asks.addAsOf(cmd)
	addChoice(cmd, &format, "format", "the output", "text", "json")
	return cmd
}
