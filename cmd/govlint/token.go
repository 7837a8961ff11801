package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

func tokenCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Create, list and revoke the server's bearer tokens"}
	cmd.AddCommand(tokenCreateCommand(a), credentialListCommand(a, "token", (*store.Store).Tokens),
		credentialRevokeCommand(a, "token", "End a token, on every replica at once", (*store.Store).RevokeToken))
	return cmd
}

func tokenCreateCommand(a *app) *cobra.Command {
	var flags credentialFlags
	cmd := &cobra.Command{
		Use:   "create --name NAME",
		Short: "Create a token and print it, once",
		Long: `Create a bearer token for one workspace, one environment and at most one role.
Standard output gets the token and nothing else. Only its hash is stored.`,
		Example: "  govlint token create --name reporting-agent --role analyst --scopes read,request --expires 90d",
		Args:    cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			token, err := flags.credential(ctx, db)
			if err != nil {
				return err
			}
			secret, err := db.CreateToken(ctx, &token, store.LocalUser())
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "Created token %s. It cannot be shown again.\n", token.ID)
			_, err = fmt.Fprintln(a.stdout, secret)
			return err
		}),
	}
	flags.add(cmd)
	return cmd
}

// credentialFlags describe a new token or client.
type credentialFlags struct {
	stateFlags
	token      store.Credential
	scopes     []string
	attributes []string
	expires    string
}

func (f *credentialFlags) add(cmd *cobra.Command) {
	f.addPlace(cmd)
	cmd.Flags().StringVar(&f.token.Name, "name", "", "a `name` for the ledger")
	cmd.Flags().StringSliceVar(&f.scopes, "scopes", []string{tool.ScopeRead}, "what it may call, a `list` of "+strings.Join(tool.Scopes(), ", "))
	cmd.Flags().StringVar(&f.token.Role, "role", "", "the `role` that its holder acts in")
	cmd.Flags().StringVar(&f.token.Purpose, "purpose", "", "the one `purpose` that its calls are judged for (default: what each call declares)")
	cmd.Flags().StringArrayVar(&f.attributes, "attribute", nil, "a `NAME=VALUE` that row filters read as {caller.NAME} (repeatable)")
	cmd.Flags().IntVar(&f.token.Rate, "rate", store.DefaultRate, "the most `calls` a minute; 0 is no limit")
	cmd.Flags().StringVar(&f.expires, "expires", "", "a `time`, or a span such as 90d (default: never)")
	_ = cmd.MarkFlagRequired("name") // fails only for a flag that does not exist
}

func (f *credentialFlags) credential(ctx context.Context, db *store.Store) (token store.Credential, err error) {
	token = f.token
	token.EnvironmentRef = f.EnvironmentRef
	token.Attributes, err = store.ParseAttributes(f.attributes)
	if err != nil {
		return token, err
	}
	token.Scopes, err = parseScopes(f.scopes)
	if err != nil {
		return token, err
	}
	token.ExpiresAt, err = parseMoment("expires", f.expires, db.Now(), 1)
	if err != nil || token.Purpose == "" {
		return token, err
	}
	served, err := release.NewCache(db).Current(ctx, f.EnvironmentRef)
	if err != nil {
		return token, err
	}
	return token, served.CheckPurpose(token.Purpose)
}

// parseScopes takes scopes apart by commas or spaces, in any letter case.
func parseScopes(typed []string) ([]string, error) {
	scopes := strings.Fields(strings.ToLower(strings.Join(typed, " ")))
	for _, scope := range scopes {
		if !slices.Contains(tool.Scopes(), scope) {
			return nil, fmt.Errorf("unknown scope %q: use %s", scope, strings.Join(tool.Scopes(), ", "))
		}
	}
	slices.Sort(scopes)
	return slices.Compact(scopes), nil
}

func credentialListCommand(a *app, kind string, all func(*store.Store, context.Context, string) ([]store.Credential, error)) *cobra.Command {
	var flags stateFlags
	list := listing[store.Credential]{
		none:   fmt.Sprintf("No %ss. govlint %[1]s create makes one.", kind),
		header: []string{"ID", "Name", "Environment", "Role", "Scopes", "Rate", "State", "Expires", "Purpose", "Attributes"},
		row: func(t store.Credential) []string {
			return []string{t.ID, t.Name, t.Environment, t.Role, strings.Join(t.Scopes, ","), strconv.Itoa(t.Rate), string(t.State(a.now())), showTime(t.ExpiresAt), t.Purpose, t.Attributes.String()}
		},
	}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List a workspace's " + kind + "s",
		Args:  cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			tokens, err := all(db, ctx, flags.Workspace)
			return list.print(a, tokens, err)
		}),
	}
	flags.addWorkspace(cmd)
	list.addFormat(cmd)
	return cmd
}

func credentialRevokeCommand(a *app, kind, short string, revoke func(*store.Store, context.Context, string, string, string) (store.Credential, error)) *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   "revoke ID|NAME",
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			token, err := revoke(db, ctx, flags.Workspace, args[0], store.LocalUser())
			if err == nil {
				fmt.Fprintf(a.stdout, "Revoked %s %s (%s).\n", kind, token.ID, terminal.Safe(token.Name))
			}
			return err
		}),
	}
	flags.addWorkspace(cmd)
	return cmd
}
