package main

import (
	"context"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/mcp"
)

func serveCommand(a *app) *cobra.Command {
	var flags stateFlags
	var web mcp.HTTPOptions
	var warehouse warehouseFlags
	var address string
	level := "info"
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the MCP tools over HTTP",
		Long: `Answer agents at /mcp. Each needs a token from "govlint token create" or, with --oidc-issuer,
a person's access token from your OpenID Connect provider.

The first start publishes the project's files. After that, "govlint publish" does, and a running
server follows at once. Logs go to stderr as JSON lines. SIGINT or SIGTERM lets open calls finish.`,
		Example: "  govlint token create --name my-agent --role analyst\n  govlint serve",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var threshold slog.Level
			if err := threshold.UnmarshalText([]byte(level)); err != nil {
				return err
			}
			if err := finishPeopleFlags(cmd, &web); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return err
			}
			log := slog.New(slog.NewJSONHandler(a.stderr, &slog.HandlerOptions{Level: threshold}))
			return mcp.Serve(ctx, listener, web, mcp.Options{Project: flags.project.dir, Database: flags.address(), Warehouse: warehouse.options(), Now: a.now, Log: log})
		},
	}
	flags.addDatabase(cmd)
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8765", "the `address` to listen on")
	cmd.Flags().StringVar(&web.PublicURL, "public-url", "", "the `URL` that clients reach the server at (default: that of --listen)")
	cmd.Flags().StringSliceVar(&web.Hosts, "allow-host", nil, "another host `name` that the server goes by (repeatable)")
	cmd.Flags().StringVar(&web.CertFile, "tls-cert", "", "the TLS certificate chain, a PEM `file`")
	cmd.Flags().StringVar(&web.KeyFile, "tls-key", "", "the TLS private key, a PEM `file`")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	addPeopleFlags(cmd, &web)
	warehouse.add(cmd)
	warehouse.addPlace(cmd)
	addChoice(cmd, &level, "log-level", "the least that is logged", "info", "warn", "error")
	return cmd
}
