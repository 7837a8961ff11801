package main

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/govlint/govlint/internal/service/identity"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/mcp"
)

// addPeopleFlags adds serve's flags for an OpenID Connect provider and for the webhook.
func addPeopleFlags(cmd *cobra.Command, web *mcp.HTTPOptions) {
	f := cmd.Flags()
	oidc := &web.OIDC
	f.StringVar(&oidc.Issuer, "oidc-issuer", "", "take access tokens from the OpenID Connect provider at this `URL`")
	f.StringVar(&oidc.Audience, "oidc-audience", "", "the `audience` that those tokens must have (default: the public URL with /mcp)")
	f.StringVar(&oidc.RoleClaim, "oidc-role-claim", identity.DefaultRoleClaim, "the `claim` that has a person's roles or groups")
	f.StringArrayVar(&oidc.Roles, "oidc-role", nil, "a `VALUE=ROLE` of that claim; the first that a person has wins (repeatable)")
	f.StringArrayVar(&oidc.Attributes, "oidc-attribute", nil, "a `NAME=CLAIM` that row filters read as {caller.NAME} (repeatable)")
	f.StringVar(&oidc.NameClaim, "oidc-name-claim", "", "the `claim` that the ledger calls a person by (default: email, preferred_username, upn or sub)")
	f.StringSliceVar(&oidc.Scopes, "oidc-scopes", identity.DefaultScopes(), "the most that a person may call, a `list` of scopes")
	f.StringVar(&oidc.ScopePrefix, "oidc-scope-prefix", "", "the `text` that the provider wants before each scope")
	f.IntVar(&oidc.Rate, "oidc-rate", store.DefaultRate, "the most `calls` a minute for each person; 0 is no limit")
	f.StringVar(&oidc.Workspace, "oidc-workspace", store.DefaultWorkspace, "the `workspace` that people belong to")
	f.StringVar(&oidc.Environment, "oidc-environment", store.DefaultEnvironment, "the `environment` that answers them")
	f.StringVar(&oidc.ClientID, "oidc-client-id", "", "the server's `id` at the provider, for signing in to the page; its secret is $GOVLINT_OIDC_CLIENT_SECRET")
	f.StringVar(&oidc.StewardRole, "oidc-stewards", "", "the `value` of the role claim that makes a person a steward")
	f.StringVar(&oidc.AuditorRole, "oidc-auditors", "", "the `value` of the role claim that makes a person an auditor")
	f.StringVar(&web.Webhook, "webhook", "", "tell this `URL` of each new request (default: $GOVLINT_WEBHOOK); $GOVLINT_WEBHOOK_SECRET signs it")
}

// finishPeopleFlags adds the secrets, which come from the environment because a command line is public.
func finishPeopleFlags(cmd *cobra.Command, web *mcp.HTTPOptions) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, "oidc-") && web.OIDC.Issuer == "" {
			err = errors.New("--" + flag.Name + " needs the provider's URL in --oidc-issuer")
		}
	})
	if err != nil {
		return err
	}
	web.OIDC.ClientSecret = strings.TrimSpace(os.Getenv("GOVLINT_OIDC_CLIENT_SECRET"))
	web.Webhook = strings.TrimSpace(cmp.Or(web.Webhook, os.Getenv("GOVLINT_WEBHOOK")))
	web.WebhookSecret = strings.TrimSpace(os.Getenv("GOVLINT_WEBHOOK_SECRET"))
	web.OIDC.Scopes, err = parseScopes(web.OIDC.Scopes)
	return err
}
