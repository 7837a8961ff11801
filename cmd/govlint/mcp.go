package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/service/client"
	"github.com/govlint/govlint/mcp"
)

func mcpCommand(a *app) *cobra.Command {
	var flags stateFlags
	var caller callerFlags
	var warehouse warehouseFlags
	var remote string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the MCP tools to one agent over stdio",
		Long: `Answer an AI agent on standard input and output, from the project's working files.
An edit to them holds from the next call. Decisions are recorded in the environment "local".

With --scopes query, the agent gets only describe_tables and check_query. Given a warehouse, it
also gets run_query, which applies its masks and row filters and returns the rows.

Agents start this command themselves: "govlint mcp config" prints their set-up.

With --remote, pass each message on to a server instead. The credential is $GOVLINT_CLIENT_ID and
$GOVLINT_CLIENT_SECRET, with which it gets and renews its own token, or else $GOVLINT_TOKEN.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A signal must stop the queries under way in the database too.
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			log := slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
			if cmd.Flags().Changed("remote") {
				credential := client.Credential{ClientID: os.Getenv("GOVLINT_CLIENT_ID"), Secret: os.Getenv("GOVLINT_CLIENT_SECRET"), Token: os.Getenv("GOVLINT_TOKEN")}
				return client.Serve(ctx, a.stdin, a.stdout, remote, credential, log)
			}
			options, err := caller.options()
			if err != nil {
				return err
			}
			options.Project = flags.project.dir
			options.Database = flags.address()
			options.Warehouse = warehouse.options()
			options.Now = a.now
			options.Log = log
			return mcp.ServeStdio(ctx, a.stdin, a.stdout, caller.role, options)
		},
	}
	flags.addDatabase(cmd)
	caller.add(cmd)
	warehouse.add(cmd)
	cmd.Flags().StringVar(&remote, "remote", "", "the `URL` of a govlint server to bridge to")
	for _, local := range append([]string{"project", "database", "warehouse"}, callerFlagNames...) {
		cmd.MarkFlagsMutuallyExclusive("remote", local)
	}
	cmd.AddCommand(mcpConfigCommand(a))
	return cmd
}
