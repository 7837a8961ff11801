package store

import "context"

// TokenPrefix begins every secret, so that secret scanners can find a leaked one.
const TokenPrefix = "govlint_"

var tokenKind = credentialKind{name: "token", table: "tokens", secretPrefix: TokenPrefix}

// CreateToken stores a bearer token and fills in its id. It returns the secret, which cannot be shown again.
func (s *Store) CreateToken(ctx context.Context, token *Credential, actor string) (string, error) {
	return s.createCredential(ctx, tokenKind, token, actor)
}

// Tokens lists a workspace's bearer tokens, oldest first.
func (r *Reader) Tokens(ctx context.Context, workspace string) ([]Credential, error) {
	return r.listCredentials(ctx, tokenKind, workspace)
}

// RevokeToken ends the token with this id, or with this name if only one active token has it.
func (s *Store) RevokeToken(ctx context.Context, workspace, idOrName, actor string) (Credential, error) {
	return s.revokeCredential(ctx, tokenKind, workspace, idOrName, actor)
}

const tokenBySecret = "SELECT " + credentialColumns + `,
	(SELECT publication FROM environments e WHERE e.workspace = t.workspace AND e.name = t.environment)
	FROM tokens t WHERE secret_hash = $1`

// Authenticate returns the active token with this secret. An unknown, expired or revoked one is
// ErrNotFound. Nothing is cached, so a revocation holds on every replica at once.
func (s *Store) Authenticate(ctx context.Context, secret string) (Credential, error) {
	hash := hashSecret(secret)
	token, err := s.shareLookup(ctx, hash, func(ctx context.Context) (Credential, error) {
		var token Credential
		err := token.scan(s.row(ctx, tokenBySecret, hash), &token.Publication)
		return token, err
	})
	return s.activeCredential(tokenKind, token, err)
}
