package identity

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"

	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// Why someone is refused. The text around them holds nothing of the token. Any other error means
// that the provider could not be reached.
var (
	ErrInvalid = errors.New("the token is not valid")
	ErrNoRole  = errors.New("the provider gives this person no role here")
)

const providerTimeout = 10 * time.Second

// algorithms leaves out those with a shared secret, and "none".
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// A Provider is an OpenID Connect provider that the server trusts. It is safe for concurrent use.
type Provider struct {
	config          Config
	roles           []roleMapping
	attributeClaims store.Attributes
	remote          *oidc.Provider
	metadata        metadata
	keys            *keyCache
	client          *http.Client
	now             func() time.Time
}

// metadata is what go-oidc does not give of the provider's discovery document.
type metadata struct {
	KeysURL string   `json:"jwks_uri"`
	Scopes  []string `json:"scopes_supported"`
}

// Discover reads a provider's metadata and keys. resource is the address of the server's tools.
func Discover(ctx context.Context, config Config, resource string, now func() time.Time) (*Provider, error) {
	p := &Provider{config: config.withDefaults(resource), client: &http.Client{Timeout: providerTimeout}, now: now}
	err := p.config.check()
	if err != nil {
		return nil, err
	}
	if !isSecure(resource) {
		return nil, errors.New("off loopback, OpenID Connect needs HTTPS: give --tls-cert and --tls-key, or an https --public-url behind a TLS proxy")
	}
	p.roles, err = parseRoles(config.Roles)
	if err != nil {
		return nil, err
	}
	p.attributeClaims, err = store.ParseAttributes(config.Attributes)
	if err != nil {
		return nil, fmt.Errorf("--oidc-attribute: %w", err)
	}
	p.remote, err = oidc.NewProvider(oidc.ClientContext(ctx, p.client), config.Issuer)
	if err != nil {
		return nil, fmt.Errorf("find the OpenID Connect provider at %s: %w", config.Issuer, err)
	}
	if err := p.remote.Claims(&p.metadata); err != nil {
		return nil, fmt.Errorf("read the provider's metadata: %w", err)
	}
	if !isSecure(p.metadata.KeysURL) {
		return nil, fmt.Errorf("the provider's keys are not at an https address: %q", p.metadata.KeysURL)
	}
	p.keys = &keyCache{url: p.metadata.KeysURL, client: p.client, now: now}
	return p, p.keys.fetch(ctx)
}

// Issuer returns the provider's identifier, which is its address.
func (p *Provider) Issuer() string { return p.config.Issuer }

// Environment is where people's calls are answered. Their accounts are in its workspace.
func (p *Provider) Environment() store.EnvironmentRef {
	return store.EnvironmentRef{Workspace: p.config.Workspace, Environment: p.config.Environment}
}

// Scopes returns those that people may have, as a client must ask the provider for them.
func (p *Provider) Scopes() []string {
	scopes := make([]string, len(p.config.Scopes))
	for i, scope := range p.config.Scopes {
		scopes[i] = p.config.ScopePrefix + scope
	}
	return scopes
}

// Authenticate returns the person whom an access token stands for.
func (p *Provider) Authenticate(ctx context.Context, token string) (*tool.Caller, error) {
	person, said, err := p.verify(ctx, token, p.config.Audience)
	if err != nil {
		return nil, err
	}
	scopes, isAccessToken := p.scopesOf(said)
	if !isAccessToken { // some providers give both kinds of token the same audience
		return nil, fmt.Errorf("%w: it has no claim scope or scp, so it may be an ID token", ErrInvalid)
	}
	if said["cnf"] != nil {
		return nil, fmt.Errorf("%w: it is bound to a client's key, and only bearer tokens are taken", ErrInvalid)
	}
	role, err := p.roleOf(said)
	if err != nil {
		return nil, err
	}
	subject := store.PersonSubject(person)
	return &tool.Caller{
		EnvironmentRef: p.Environment(),
		Subject:        subject,
		Kind:           "person",
		Name:           p.nameOf(said, subject),
		Person:         &person,
		Role:           role,
		Attributes:     p.attributesOf(said),
		Scopes:         scopes,
		Rate:           p.config.Rate,
	}, nil
}

// verify checks a token's signature, issuer, audience and time.
func (p *Provider) verify(ctx context.Context, token, audience string) (ledger.Person, claims, error) {
	invalid := func(why string) (ledger.Person, claims, error) {
		return ledger.Person{}, nil, fmt.Errorf("%w: %s", ErrInvalid, why)
	}
	signed, err := jose.ParseSignedCompact(token, algorithms)
	if err != nil {
		return invalid("it is not a JWT that is signed with a private key")
	}
	header := signed.Signatures[0].Header
	keys, err := p.keys.find(ctx, header.KeyID)
	if err != nil {
		return ledger.Person{}, nil, err
	}
	// The audience is checked below, so that the commonest mistake in a set-up gets its own message.
	settings := &oidc.Config{SkipClientIDCheck: true, SupportedSigningAlgs: []string{header.Algorithm}, Now: p.now}
	verified, err := oidc.NewVerifier(p.config.Issuer, &oidc.StaticKeySet{PublicKeys: keys}, settings).Verify(ctx, token)
	_, expired := errors.AsType[*oidc.TokenExpiredError](err)
	var said claims
	switch {
	case len(keys) == 0:
		return invalid("its key is not one of the provider's")
	case expired:
		return invalid("it has expired")
	case err != nil || verified.Claims(&said) != nil:
		return invalid("its signature, issuer or start time is wrong")
	case !slices.Contains(verified.Audience, audience):
		return invalid("its audience is not " + audience)
	case verified.Subject == "":
		return invalid("it has no subject")
	}
	return ledger.Person{Issuer: p.config.Issuer, Subject: verified.Subject}, said, nil
}
