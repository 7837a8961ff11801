package main

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/mcp"
)

func mcpCommand(a *app) *cobra.Command {
	var flags stateFlags
	var role string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the MCP tools to one agent over stdio",
		Long: `Answer an AI agent on standard input and output, from the project's working files.
An edit to them holds from the next call. Decisions are recorded in the environment "local".

Agents start this command themselves: "govlint mcp config" prints their set-up.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			log := slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
			return mcp.ServeStdio(cmd.Context(), a.stdin, a.stdout, role, mcp.Options{Project: flags.project.dir, Database: flags.address(), Now: a.now, Log: log})
		},
	}
	flags.addDatabase(cmd)
	cmd.Flags().StringVar(&role, "role", "", "the `role` that the agent acts in")
	cmd.AddCommand(mcpConfigCommand(a))
	return cmd
}
