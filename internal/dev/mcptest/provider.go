package mcptest

import (
	"cmp"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// The clients that a Provider knows: the steward's page, and a person's agent.
const (
	PageClientID     = "govlint"
	PageClientSecret = "the page's secret"
	agentClientID    = "agent"
)

// A Provider is npm's oidc-provider on loopback. Its sign-in page has one field, Account.
type Provider struct {
	Issuer  string
	govlint string
	script  *script
}

type providerOrder struct {
	Govlint  string                    `json:"govlint,omitzero"`
	Accounts map[string]jsontext.Value `json:"accounts,omitzero"`
	Keys     []string                  `json:"keys,omitzero"`
	Down     *bool                     `json:"down,omitzero"`
	Token    *TokenOrder               `json:"token,omitzero"`
}

// A TokenOrder asks a Provider for an access token. What it leaves empty is as govlint expects it.
type TokenOrder struct {
	Account  string `json:"account"`
	Audience string `json:"audience"`
	Scope    string `json:"scope"`
	Seconds  int    `json:"seconds"`
	Issuer   string `json:"issuer,omitzero"`
	// Key names the key that signs. "first/forged" is another key than "first", with the same id.
	Key string `json:"key,omitzero"`
}

// StartProvider runs a provider for the server at a URL, until the test ends. Its key is named "first".
func StartProvider(t testing.TB, govlint string) *Provider {
	t.Helper()
	p := &Provider{govlint: govlint, script: startScript(t, "provider.mts")}
	p.Issuer = p.script.exchange(providerOrder{Govlint: govlint, Keys: []string{"first"}}).Get("issuer")
	return p
}

// SetAccount gives a person their claims, as a JSON object.
func (p *Provider) SetAccount(id, claims string) {
	p.script.exchange(providerOrder{Accounts: map[string]jsontext.Value{id: jsontext.Value(claims)}})
}

// SetKeys publishes these keys and no others. The first signs.
func (p *Provider) SetKeys(names ...string) { p.script.exchange(providerOrder{Keys: names}) }

// SetDown makes the provider answer everything with 503, or work again.
func (p *Provider) SetDown(down bool) { p.script.exchange(providerOrder{Down: &down}) }

// KeyFetches counts the requests for the provider's keys.
func (p *Provider) KeyFetches() int {
	n, err := strconv.Atoi(p.script.exchange(providerOrder{}).Get("key_fetches"))
	Check(p.script.t, err)
	return n
}

// Agent returns a client with a new access token.
func (p *Provider) Agent(order TokenOrder) *Client {
	const hour = 3600
	order.Audience = cmp.Or(order.Audience, p.govlint+"/mcp")
	order.Scope = cmp.Or(order.Scope, "read request")
	order.Seconds = cmp.Or(order.Seconds, hour)
	return &Client{T: p.script.t, URL: p.govlint, Token: p.script.exchange(providerOrder{Token: &order}).Get("token")}
}

// Connect starts an official client that knows only the server's address and its own id. signIn
// gets the page that the client would open in a browser, and returns the address that the browser ends on.
func (p *Provider) Connect(sdk string, signIn func(page string) string) *Session {
	t := p.script.t
	t.Helper()
	driver := startScript(t, "driver.mts")
	asked := driver.exchange(Target{SDK: sdk, URL: p.govlint + "/mcp", ClientID: agentClientID, RedirectURL: p.Issuer + "/done"})
	if asked.Get("authorize") == "" {
		t.Fatalf("the client did not ask to sign in: %s", asked)
	}
	return newSession(driver, driver.exchange(signIn(asked.Get("authorize"))))
}
