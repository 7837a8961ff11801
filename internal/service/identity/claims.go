package identity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/service/store"
)

// claims are what a provider says of someone, by name.
type claims map[string]jsontext.Value

// find returns a claim by its name, which may have dots in it, or by a dotted path into objects.
func (c claims) find(name string) jsontext.Value {
	if value, ok := c[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	var inner claims
	if rest == "" || json.Unmarshal(c[first], &inner) != nil {
		return nil
	}
	return inner.find(rest)
}

// values returns the strings, numbers and booleans of a claim that is one of those, or a list of them.
func (c claims) values(name string) []string {
	claim := c.find(name)
	var items []jsontext.Value
	if json.Unmarshal(claim, &items) != nil {
		items = []jsontext.Value{claim}
	}
	var values []string
	for _, item := range items {
		var text string
		switch item.Kind() {
		case '"':
			_ = json.Unmarshal(item, &text) // invalid text stays empty
		case '0', 't', 'f':
			text = string(item)
		}
		if text != "" {
			values = append(values, text)
		}
	}
	return values
}

// value returns a claim that has exactly one value, or "".
func (c claims) value(name string) string {
	if values := c.values(name); len(values) == 1 {
		return values[0]
	}
	return ""
}

// nameOf returns what the ledger calls a person.
func (p *Provider) nameOf(c claims, subject string) string {
	candidates := []string{"email", "preferred_username", "upn", "sub"}
	switch {
	case p.config.NameClaim != "":
		candidates = []string{p.config.NameClaim, "sub"}
	case c.value("email_verified") == "false": // anyone can type in another's address
		candidates = []string{"sub"}
	}
	for _, claim := range candidates {
		if name := c.value(claim); store.IsActorName(name) {
			return name
		}
	}
	return subject
}

// roleOf returns the one role that a person's calls are judged for.
func (p *Provider) roleOf(c claims) (string, error) {
	claim := p.config.RoleClaim
	values := c.values(claim)
	for _, mapping := range p.roles {
		if slices.Contains(values, mapping.value) {
			return mapping.role, nil
		}
	}
	values = slices.DeleteFunc(values, func(value string) bool { return value == p.config.StewardRole || value == p.config.AuditorRole })
	switch {
	case len(values) == 0 && c.find("_claim_names."+claim) != nil:
		return "", fmt.Errorf("%w: the provider left claim %s out, since it has too many values", ErrNoRole, claim)
	case len(values) == 0:
		return "", fmt.Errorf("%w: the token has none in claim %s", ErrNoRole, claim)
	case len(p.roles) > 0:
		return "", fmt.Errorf("%w: no value of claim %s is mapped to one by --oidc-role", ErrNoRole, claim)
	case len(values) > 1:
		return "", fmt.Errorf("%w: claim %s has several values, and no --oidc-role says which comes first", ErrNoRole, claim)
	case store.CheckRole(values[0]) != nil:
		return "", fmt.Errorf("%w: the value of claim %s cannot be a role's name", ErrNoRole, claim)
	}
	return values[0], nil
}

// attributesOf leaves out a claim that has not exactly one usable value, so that a row filter that needs it refuses.
func (p *Provider) attributesOf(c claims) store.Attributes {
	attributes := store.Attributes{}
	for name, claim := range p.attributeClaims {
		value := c.value(claim)
		if (store.Attributes{name: value}).Check() == nil {
			attributes[name] = value
		}
	}
	return attributes
}

// scopesOf returns the scopes that a token has and that people may have. found is false if it has no claim for them.
func (p *Provider) scopesOf(c claims) (scopes []string, found bool) {
	given := strings.Fields(strings.Join(slices.Concat(c.values("scope"), c.values("scp")), " "))
	for _, scope := range p.config.Scopes {
		if slices.Contains(given, scope) || slices.Contains(given, p.config.ScopePrefix+scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes, c["scope"] != nil || c["scp"] != nil
}
