package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/govern/rule"
)

func explainCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Say what a rule means and how to satisfy it, or list the rules",
		Example:   "  govlint explain mask-required",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: rule.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				for _, r := range rule.All() {
					fmt.Fprintf(a.stdout, "%-20s %-5s %s\n", r.ID, r.Severity, r.Summary)
				}
				return nil
			}
			r, err := rule.Named(args[0])
			if err == nil {
				_, err = fmt.Fprint(a.stdout, strings.TrimPrefix(r.Page(), "## "))
			}
			return err
		},
	}
}
