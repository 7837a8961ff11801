package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/service/store"
)

func workspaceCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "workspace", Short: "Manage the server's tenants, their quotas and their usage"}
	cmd.AddCommand(workspaceCreateCommand(a), workspaceListCommand(a), workspaceSetCommand(a), workspaceUsageCommand(a))
	return cmd
}

func addWorkspaceSettings(cmd *cobra.Command, w *store.Workspace) {
	cmd.Flags().Int64Var(&w.Quota, "quota", 0, "the most tool `calls` in a calendar month (UTC); 0 is no limit")
	cmd.Flags().BoolVar(&w.StoreNotes, "store-notes", false, "keep the free text of access requests, for stewards to read")
}

func workspaceCreateCommand(a *app) *cobra.Command {
	var flags stateFlags
	var w store.Workspace
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: `Add a workspace, with the environment "production"`,
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			w.Name = args[0]
			err := db.CreateWorkspace(ctx, w, store.LocalUser())
			if err == nil {
				fmt.Fprintf(a.stdout, "Created workspace %[1]s. Next: govlint publish --workspace %[1]s\n", w.Name)
			}
			return err
		}),
	}
	flags.addDatabase(cmd)
	addWorkspaceSettings(cmd, &w)
	return cmd
}

func workspaceSetCommand(a *app) *cobra.Command {
	var flags stateFlags
	var w store.Workspace
	cmd := &cobra.Command{
		Use:     "set NAME",
		Short:   "Change a workspace's quota, or whether it stores notes",
		Example: "  govlint workspace set default --quota 100000 --store-notes=false",
		Args:    cobra.ExactArgs(1),
	}
	cmd.RunE = flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
		var quota *int64
		var notes *bool
		if cmd.Flags().Changed("quota") {
			quota = &w.Quota
		}
		if cmd.Flags().Changed("store-notes") {
			notes = &w.StoreNotes
		}
		err := db.SetWorkspace(ctx, args[0], quota, notes, store.LocalUser())
		if err == nil {
			fmt.Fprintf(a.stdout, "Changed workspace %s.\n", args[0])
		}
		return err
	})
	flags.addDatabase(cmd)
	addWorkspaceSettings(cmd, &w)
	cmd.MarkFlagsOneRequired("quota", "store-notes")
	return cmd
}

func workspaceListCommand(a *app) *cobra.Command {
	var flags stateFlags
	list := listing[store.Workspace]{
		header: []string{"Name", "Quota", "Stores notes", "Records", "Created"},
		row: func(w store.Workspace) []string {
			quota := "none"
			if w.Quota > 0 {
				quota = strconv.FormatInt(w.Quota, 10)
			}
			return []string{w.Name, quota, strconv.FormatBool(w.StoreNotes), strconv.FormatInt(w.Records, 10), showTime(w.CreatedAt)}
		},
	}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the workspaces",
		Args:  cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			workspaces, err := db.Workspaces(ctx)
			return list.print(a, workspaces, err)
		}),
	}
	flags.addDatabase(cmd)
	list.addFormat(cmd)
	return cmd
}

func workspaceUsageCommand(a *app) *cobra.Command {
	var flags stateFlags
	var month string
	list := listing[store.Usage]{
		none:   "No calls in that month.",
		header: []string{"Actor", "Subject", "Tool", "Calls"},
		row: func(u store.Usage) []string {
			return []string{u.Actor, u.Subject, u.Tool, strconv.FormatInt(u.Calls, 10)}
		},
	}
	cmd := &cobra.Command{
		Use:   "usage [NAME]",
		Short: "Count a workspace's metered calls, by caller and tool",
		Args:  cobra.MaximumNArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			w, err := db.FindWorkspace(ctx, append(args, store.DefaultWorkspace)[0])
			if err != nil {
				return err
			}
			at := db.Now()
			if month != "" {
				at, err = time.Parse("2006-1", month)
				if err != nil {
					return errors.New("--month must look like 2026-07")
				}
			}
			usage, err := db.Usage(ctx, w.Name, store.Month(at))
			return list.print(a, usage, err)
		}),
	}
	flags.addDatabase(cmd)
	cmd.Flags().StringVar(&month, "month", "", "the `month`, such as 2026-07 (default: this one)")
	list.addFormat(cmd)
	return cmd
}
