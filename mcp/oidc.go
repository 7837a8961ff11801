package mcp

// OIDCOptions name a company's OpenID Connect provider, whose access tokens then stand for people.
type OIDCOptions struct {
	// Issuer is the provider's URL, exactly as its tokens have it. Empty turns all of this off.
	Issuer string
	// Audience is what an access token's aud must hold. Empty means the server's public URL with /mcp.
	Audience string
	// RoleClaim names the claim with a person's roles or groups, perhaps by a dotted path. Empty means "roles".
	RoleClaim string
	// NameClaim names the claim that the ledger calls a person by. Empty means email, preferred_username, upn or sub.
	NameClaim string
	// Roles has pairs VALUE=ROLE. The first whose VALUE is in the role claim gives the role.
	// Without any, the claim must have one value, and that is the role.
	Roles []string
	// Attributes has pairs NAME=CLAIM, for row filters to read as {caller.NAME}.
	Attributes []string
	// Scopes are the most that a person may have. Empty means all but those for writing policies.
	Scopes []string
	// ScopePrefix is what the provider wants before the name of each scope.
	ScopePrefix string
	// Rate is each person's limit, in calls a minute; 0 is no limit.
	Rate int
	// Workspace and Environment are where people's calls are answered. Empty means the default ones.
	Workspace, Environment string
	// ClientID and ClientSecret are the server's own at the provider, for signing in to the steward's page.
	ClientID, ClientSecret string
	// StewardRole and AuditorRole are the values of the role claim that let a person sign in there.
	StewardRole, AuditorRole string
}
