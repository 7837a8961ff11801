// Package identity knows people by a company's OpenID Connect provider. It verifies the access
// tokens that their agents bring, and signs stewards and auditors in.
package identity

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/service/rpc"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// DefaultRoleClaim is the claim that RFC 9068 names for roles.
const DefaultRoleClaim = "roles"

// Config says which provider is trusted, and what its claims mean. Package mcp documents its fields.
type Config struct {
	Issuer, Audience         string
	RoleClaim, NameClaim     string
	Roles, Attributes        []string
	Scopes                   []string
	ScopePrefix              string
	Rate                     int
	Workspace, Environment   string
	ClientID, ClientSecret   string
	StewardRole, AuditorRole string
}

// DefaultScopes are all but those for writing policies.
func DefaultScopes() []string {
	return slices.DeleteFunc(tool.Scopes(), func(scope string) bool { return strings.HasPrefix(scope, "agent.") })
}

// withDefaults fills in what was left empty. resource is the address of the server's tools.
func (c Config) withDefaults(resource string) Config {
	c.Audience = cmp.Or(c.Audience, resource)
	c.RoleClaim = cmp.Or(c.RoleClaim, DefaultRoleClaim)
	c.Workspace = cmp.Or(c.Workspace, store.DefaultWorkspace)
	c.Environment = cmp.Or(c.Environment, store.DefaultEnvironment)
	if len(c.Scopes) == 0 {
		c.Scopes = DefaultScopes()
	}
	return c
}

func (c Config) check() error {
	hasAccounts := c.StewardRole != "" || c.AuditorRole != ""
	switch {
	case !isSecure(c.Issuer):
		return errors.New("the OpenID Connect issuer must be an https URL; plain http is taken only on loopback")
	case c.Environment == store.LocalEnvironment:
		return fmt.Errorf("people cannot be given environment %q: it is reserved for govlint mcp", c.Environment)
	case c.Rate < 0:
		return errors.New("--oidc-rate cannot be negative: use 0 for no limit")
	case c.ClientID != "" && !hasAccounts:
		return errors.New("--oidc-client-id lets nobody sign in without --oidc-stewards or --oidc-auditors")
	case c.ClientID == "" && hasAccounts:
		return errors.New("signing in through the provider needs --oidc-client-id")
	case hasAccounts && c.StewardRole == c.AuditorRole:
		return errors.New("--oidc-stewards and --oidc-auditors must differ")
	}
	for _, scope := range c.Scopes {
		if !slices.Contains(tool.Scopes(), scope) {
			return fmt.Errorf("unknown scope %q: use %s", scope, strings.Join(tool.Scopes(), ", "))
		}
	}
	return nil
}

// isSecure reports whether nobody can read or change what is sent to an address on its way.
func isSecure(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && rpc.IsLoopback(u.Hostname())
}

// A roleMapping gives a role to the people whose role claim has a value.
type roleMapping struct{ value, role string }

func parseRoles(pairs []string) ([]roleMapping, error) {
	var mappings []roleMapping
	for _, pair := range pairs {
		at := strings.LastIndexByte(pair, '=') // a directory's group names have "=" in them
		mapping := roleMapping{value: strings.TrimSpace(pair[:max(at, 0)]), role: strings.TrimSpace(pair[at+1:])}
		if mapping.value == "" || mapping.role == "" {
			return nil, fmt.Errorf("--oidc-role %q: write it as VALUE=ROLE", pair)
		}
		if err := store.CheckRole(mapping.role); err != nil {
			return nil, fmt.Errorf("--oidc-role: %w", err)
		}
		mappings = append(mappings, mapping)
	}
	return mappings, nil
}
