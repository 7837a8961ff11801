package main

import (
	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/setup"
)

func exemptCommand(a *app) *cobra.Command {
	var flags projectFlags
	var opts setup.ExemptOptions
	cmd := &cobra.Command{
		Use:   "exempt ROLE [PATH...]",
		Short: "Let a role, and the SQL that runs as it, see raw values",
		Long: `Add a role to a policy's exemptRoles, and add a context to govlint.yaml which says that the SQL in
some paths runs as that role. A path is a file, a folder or a glob, from the project's folder.

All SQL in those paths, later SQL too, may then read what the policy masks. To accept only today's
reads, use govlint baseline. The rest of both files stays as it is.`,
		Example: `  govlint exempt application db/queries`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := locate.OpenOne(flags.dir)
			if err != nil {
				return err
			}
			opts.Role = args[0]
			opts.Paths = args[1:]
			report, err := setup.Exempt(cmd.Context(), w, opts)
			return a.report("text", report, err)
		},
	}
	flags.addDir(cmd)
	cmd.Flags().StringVar(&opts.Policy, "policy", "", "the `name` of the policy, if several have a mask")
	return cmd
}
