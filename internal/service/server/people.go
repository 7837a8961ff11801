package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/service/identity"
	"github.com/govlint/govlint/internal/service/tool"
)

// trustProvider connects to the OpenID Connect provider, if one is named.
func (s *Server) trustProvider(ctx context.Context, config identity.Config) (err error) {
	if config.Issuer == "" {
		return nil
	}
	s.provider, err = identity.Discover(ctx, config, s.resource(), s.store.Now)
	if err != nil {
		return err
	}
	if _, err := s.store.Environment(ctx, s.provider.Environment()); err != nil {
		return fmt.Errorf("the environment for people: %w", err)
	}
	s.log.Info("taking access tokens from an OpenID Connect provider", "issuer", config.Issuer)
	return nil
}

// authenticatePerson finds whom the provider's access token stands for. The answer says why one is
// refused, since the cause is nearly always in the set-up.
func (s *Server) authenticatePerson(ctx context.Context, token string) (*tool.Caller, *tool.Error) {
	caller, err := s.provider.Authenticate(ctx, token)
	switch {
	case errors.Is(err, identity.ErrInvalid), errors.Is(err, identity.ErrNoRole):
		s.log.Info("an access token was refused", "reason", err)
		return nil, &tool.Error{Code: tool.Unauthorized, Message: prose.Sentence(err.Error()), Cause: err}
	case err != nil:
		s.log.Error("a token could not be checked", "error", err)
		return nil, tool.AuthUnavailable.Wrap(err)
	case len(caller.Scopes) == 0:
		return nil, tool.InsufficientScope.Wrap(nil)
	}
	return caller, nil
}

// advertisedScopes are those that a client without a token should ask for.
func (s *Server) advertisedScopes() []string {
	if s.provider != nil {
		return s.provider.Scopes()
	}
	return tool.Scopes()
}
