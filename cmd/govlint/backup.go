package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/service/store"
)

func backupCommand(a *app) *cobra.Command {
	flags := stateFlags{existing: true}
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the server's SQLite database while it runs",
		Long:  "Write a consistent copy to a new file, which --database can open as it is. For PostgreSQL, use pg_dump.",
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			err := db.Backup(ctx, args[0])
			if err == nil {
				fmt.Fprintf(a.stdout, "Wrote %s.\n", terminal.Safe(args[0]))
			}
			return err
		}),
	}
	flags.addDatabase(cmd)
	return cmd
}
