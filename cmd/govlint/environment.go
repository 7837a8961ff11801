package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/service/store"
)

func environmentCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "environment", Short: "Manage a workspace's environments, each of which serves one publication"}
	cmd.AddCommand(environmentCreateCommand(a), environmentListCommand(a), environmentSetCommand(a))
	return cmd
}

func environmentCreateCommand(a *app) *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Add an environment, such as staging",
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			flags.Environment = args[0]
			err := db.CreateEnvironment(ctx, flags.EnvironmentRef, store.LocalUser())
			if err == nil {
				fmt.Fprintf(a.stdout, "Created environment %[2]s. Next: govlint publish --workspace %[1]s --environment %[2]s\n", flags.Workspace, args[0])
			}
			return err
		}),
	}
	flags.addWorkspace(cmd)
	return cmd
}

func environmentListCommand(a *app) *cobra.Command {
	var flags stateFlags
	list := listing[store.Environment]{
		header: []string{"Name", "Publication", "Approvers", "Created"},
		row: func(e store.Environment) []string {
			return []string{e.Environment, e.Publication, strconv.Itoa(e.Approvers), showTime(e.CreatedAt)}
		},
	}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List a workspace's environments, and what each serves",
		Args:  cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			environments, err := db.Environments(ctx, flags.Workspace)
			return list.print(a, environments, err)
		}),
	}
	flags.addWorkspace(cmd)
	list.addFormat(cmd)
	return cmd
}

func environmentSetCommand(a *app) *cobra.Command {
	var flags stateFlags
	var approvers int
	cmd := &cobra.Command{
		Use:   "set NAME --approvers N",
		Short: "Say how many stewards must approve a draft in an environment",
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			flags.Environment = args[0]
			err := db.SetApprovers(ctx, flags.EnvironmentRef, approvers, store.LocalUser())
			if err == nil {
				fmt.Fprintf(a.stdout, "A draft in %s now needs %s.\n", args[0], inspect.Count(approvers, "approver", "different approvers"))
			}
			return err
		}),
	}
	flags.addWorkspace(cmd)
	cmd.Flags().IntVar(&approvers, "approvers", 0, "the `number` of different stewards, 1 or 2")
	_ = cmd.MarkFlagRequired("approvers") // fails only for a flag that does not exist
	return cmd
}
