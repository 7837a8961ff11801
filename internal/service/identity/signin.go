package identity

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/govlint/govlint/internal/service/store"
)

// CanSignIn reports whether stewards or auditors may sign in through the provider, which may be nil.
func (p *Provider) CanSignIn() bool { return p != nil && p.config.ClientID != "" }

// An Attempt holds the secrets of one sign-in, which only the browser that began it may have.
type Attempt struct{ State, Nonce, Verifier string }

// BeginSignIn returns a new attempt, and the provider's page to send the browser to. The provider
// sends it back to callback.
func (p *Provider) BeginSignIn(callback string) (Attempt, string) {
	a := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return a, p.oauth(callback).AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier))
}

func (p *Provider) oauth(callback string) *oauth2.Config {
	scopes := []string{oidc.ScopeOpenID}
	// Some providers give a claim such as groups only to those who ask for the scope of that name.
	for _, scope := range []string{"profile", "email", p.config.RoleClaim} {
		if slices.Contains(p.metadata.Scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return &oauth2.Config{
		ClientID:     p.config.ClientID,
		ClientSecret: p.config.ClientSecret,
		Endpoint:     p.remote.Endpoint(),
		RedirectURL:  callback,
		Scopes:       scopes,
	}
}

// A Visitor is a person who has signed in at the provider, and what they may be here.
type Visitor struct {
	Subject, Name    string
	Steward, Auditor bool
}

// FinishSignIn trades the code that the browser brought back for the person's identity.
func (p *Provider) FinishSignIn(ctx context.Context, a Attempt, callback, code string) (Visitor, error) {
	ctx = oidc.ClientContext(ctx, p.client)
	tokens, err := p.oauth(callback).Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode != "" {
		return Visitor{}, fmt.Errorf("%w: the provider refused its code with %.40q", ErrInvalid, refusal.ErrorCode)
	}
	if err != nil {
		return Visitor{}, err
	}
	idToken, _ := tokens.Extra("id_token").(string) // verify refuses an empty one
	person, said, err := p.verify(ctx, idToken, p.config.ClientID)
	if err != nil {
		return Visitor{}, err
	}
	if said.value("nonce") != a.Nonce {
		return Visitor{}, fmt.Errorf("%w: it is of another sign-in", ErrInvalid)
	}
	if said.find(p.config.RoleClaim) == nil && p.remote.UserInfoEndpoint() != "" {
		said, err = p.userInfo(ctx, tokens, person.Subject)
		if err != nil {
			return Visitor{}, err
		}
	}
	subject := store.PersonSubject(person)
	roles := said.values(p.config.RoleClaim)
	return Visitor{
		Subject: subject,
		Name:    p.nameOf(said, subject),
		Steward: slices.Contains(roles, p.config.StewardRole),
		Auditor: slices.Contains(roles, p.config.AuditorRole),
	}, nil
}

// userInfo asks for the claims, which the standard lets a provider leave out of an ID token.
func (p *Provider) userInfo(ctx context.Context, tokens *oauth2.Token, subject string) (claims, error) {
	info, err := p.remote.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return nil, err
	}
	var said claims
	if info.Subject != subject || info.Claims(&said) != nil {
		return nil, fmt.Errorf("%w: the provider's claims are of another person", ErrInvalid)
	}
	return said, nil
}
