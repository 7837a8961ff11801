package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/service/store"
)

func clientCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "client", Short: "Create, list and revoke the server's OAuth clients"}
	cmd.AddCommand(clientCreateCommand(a), credentialListCommand(a, "client", (*store.Store).Clients),
		credentialRevokeCommand(a, "client", "End a client and all its access tokens, on every replica at once", (*store.Store).RevokeClient))
	return cmd
}

func clientCreateCommand(a *app) *cobra.Command {
	var flags credentialFlags
	format := "env"
	cmd := &cobra.Command{
		Use:   "create --name NAME",
		Short: "Create an OAuth client and print its id and secret, once",
		Long: `Create a client for one workspace, one environment and at most one role. It trades its id and secret
for one-hour access tokens at /oauth/token. Only the secret's hash is stored.`,
		Example: "  govlint client create --name policy-agent --scopes read,agent.read,agent.test,agent.draft,agent.request_publish",
		Args:    cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			client, err := flags.credential(ctx, db)
			if err != nil {
				return err
			}
			secret, err := db.CreateClient(ctx, &client, store.LocalUser())
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "Created client %s. Its secret cannot be shown again.\n", client.ID)
			if format == "json" {
				return json.NewEncoder(a.stdout).Encode(map[string]string{"client_id": client.ID, "client_secret": secret})
			}
			_, err = fmt.Fprintf(a.stdout, "GOVLINT_CLIENT_ID=%s\nGOVLINT_CLIENT_SECRET=%s\n", client.ID, secret)
			return err
		}),
	}
	flags.add(cmd)
	addChoice(cmd, &format, "format", "the output", "env", "json")
	return cmd
}
