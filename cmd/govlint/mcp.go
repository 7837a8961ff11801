package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/service/client"
	"github.com/govlint/govlint/mcp"
)

func mcpCommand(a *app) *cobra.Command {
	var flags stateFlags
	var role, purpose, remote string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the MCP tools to one agent over stdio",
		Long: `Answer an AI agent on standard input and output, from the project's working files.
An edit to them holds from the next call. Decisions are recorded in the environment "local".

Agents start this command themselves: "govlint mcp config" prints their set-up.

With --remote, pass each message on to a server instead. The credential is $GOVLINT_CLIENT_ID and
$GOVLINT_CLIENT_SECRET, with which it gets and renews its own token, or else $GOVLINT_TOKEN.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			log := slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
			if cmd.Flags().Changed("remote") {
				credential := client.Credential{ClientID: os.Getenv("GOVLINT_CLIENT_ID"), Secret: os.Getenv("GOVLINT_CLIENT_SECRET"), Token: os.Getenv("GOVLINT_TOKEN")}
				return client.Serve(cmd.Context(), a.stdin, a.stdout, remote, credential, log)
			}
			return mcp.ServeStdio(cmd.Context(), a.stdin, a.stdout, role, mcp.Options{Project: flags.project.dir, Database: flags.address(), Purpose: purpose, Now: a.now, Log: log})
		},
	}
	flags.addDatabase(cmd)
	cmd.Flags().StringVar(&role, "role", "", "the `role` that the agent acts in")
	cmd.Flags().StringVar(&purpose, "purpose", "", "the one `purpose` that its calls are judged for (default: what each call declares)")
	cmd.Flags().StringVar(&remote, "remote", "", "the `URL` of a govlint server to bridge to")
	for _, local := range []string{"role", "purpose", "project", "database"} {
		cmd.MarkFlagsMutuallyExclusive("remote", local)
	}
	cmd.AddCommand(mcpConfigCommand(a))
	return cmd
}
