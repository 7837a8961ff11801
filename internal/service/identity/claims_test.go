package identity

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

func read(t *testing.T, text string) claims {
	t.Helper()
	var c claims
	if err := json.Unmarshal([]byte(text), &c); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTheRoleComesFromItsClaim(t *testing.T) {
	for _, c := range []struct{ claim, token, want string }{
		{"roles", `{"roles":"analyst"}`, "analyst"},
		{"roles", `{"roles":["analyst","stewards"]}`, "analyst"},
		{"realm_access.roles", `{"realm_access":{"roles":["analyst"]}}`, "analyst"},
		{"https://example.com/role", `{"https://example.com/role":"analyst"}`, "analyst"},
		{"roles", `{"roles":["analyst","finance"]}`, "several values"},
		{"roles", `{"roles":null}`, "has none"},
		{"roles", `{"roles":[{"name":"analyst"}]}`, "has none"},
		{"roles", `{"roles":"two\nlines"}`, "cannot be a role's name"},
		{"groups", `{"_claim_names":{"groups":"src1"}}`, "too many values"},
	} {
		p := &Provider{config: Config{RoleClaim: c.claim, StewardRole: "stewards"}}
		role, err := p.roleOf(read(t, c.token))
		if role != c.want && (!errors.Is(err, ErrNoRole) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s gives %q and %v, want %q", c.token, role, err, c.want)
		}
	}
}

func TestAnAttributeNeedsExactlyOneValue(t *testing.T) {
	p := &Provider{attributeClaims: map[string]string{"team": "org.team", "store": "store", "region": "regions", "desk": "desks", "absent": "absent"}}
	got := p.attributesOf(read(t, `{"org":{"team":"north"},"store":12,"regions":["eu","us"],"desks":["a"]}`)).String()
	if want := "desk=a store=12 team=north"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestScopesAreNarrowedAndTellAnIDTokenApart(t *testing.T) {
	p := &Provider{config: Config{Scopes: []string{"read", "request"}, ScopePrefix: "api://govlint/"}}
	for token, want := range map[string]string{
		`{"scope":"openid read agent.draft"}`: "read",
		`{"scp":["request","read"]}`:          "read request",
		`{"scp":"api://govlint/read"}`:        "read",
	} {
		if scopes, found := p.scopesOf(read(t, token)); strings.Join(scopes, " ") != want || !found {
			t.Errorf("%s gives %v", token, scopes)
		}
	}
	if _, found := p.scopesOf(read(t, `{"nonce":"n","roles":["analyst"]}`)); found {
		t.Error("an ID token passes for an access token")
	}
}

func TestAnUnverifiedAddressIsNoName(t *testing.T) {
	token := read(t, `{"sub":"17","email":"boss@example.com","email_verified":false}`)
	if name := new(Provider).nameOf(token, "person:x"); name != "17" {
		t.Errorf("the name is %s", name)
	}
}

func TestAWrongSetUpIsNamedBeforeAnythingIsFetched(t *testing.T) {
	const issuer = "http://127.0.0.1"
	for want, config := range map[string]Config{
		"https URL":        {Issuer: "login"},
		"VALUE=ROLE":       {Issuer: issuer, Roles: []string{"analyst"}},
		"--oidc-attribute": {Issuer: issuer, Attributes: []string{"a team=team"}},
		"unknown scope":    {Issuer: issuer, Scopes: []string{"write"}},
		"lets nobody":      {Issuer: issuer, ClientID: "govlint"},
		"--oidc-client-id": {Issuer: issuer, StewardRole: "stewards"},
		"reserved":         {Issuer: issuer, Environment: "local"},
	} {
		if _, err := Discover(t.Context(), config, "http://127.0.0.1/mcp", time.Now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
