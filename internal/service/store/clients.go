package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"
)

// The beginnings of an OAuth client's secret and of its access tokens. No other token has a small letter there.
const (
	secretPrefix      = TokenPrefix + "cs_"
	AccessTokenPrefix = TokenPrefix + "at_"
)

const (
	accessLifetime = time.Hour
	// MaxAccessTokens is how many unexpired access tokens a client may hold.
	MaxAccessTokens = 1000
)

// ErrTooManyTokens means that a client holds MaxAccessTokens.
var ErrTooManyTokens = errors.New("the client holds too many access tokens")

// CreateClient stores an OAuth client, as CreateToken does a token. Its secret only buys access tokens.
func (s *Store) CreateClient(ctx context.Context, client *Credential, by string) (string, error) {
	return s.createCredential(ctx, "client", secretPrefix, client, by)
}

// Clients lists a workspace's OAuth clients, oldest first.
func (r *Reader) Clients(ctx context.Context, workspace string) ([]Credential, error) {
	return list(ctx, r, scanToken, "SELECT "+tokenColumns+" FROM clients WHERE workspace = $1 ORDER BY created_at, id", workspace)
}

// RevokeClient ends a client, named as for RevokeToken, and with it all its access tokens.
func (s *Store) RevokeClient(ctx context.Context, workspace, idOrName, by string) (Credential, error) {
	return s.revokeCredential(ctx, "client", workspace, idOrName, by)
}

// AuthenticateClient returns the active client with this id and secret, or ErrNotFound.
func (r *Reader) AuthenticateClient(ctx context.Context, id, secret string) (Credential, error) {
	client, err := scanToken(r.row(ctx, "SELECT "+tokenColumns+" FROM clients WHERE secret_hash = $1 AND id = $2", hashSecret(secret), fold(id)))
	return r.ifActive(client, err)
}

func (r *Reader) ifActive(client Credential, err error) (Credential, error) {
	if err == nil && client.State(r.Now()) != Active {
		return Credential{}, fmt.Errorf("client %w", ErrNotFound)
	}
	return client, missing(err, "client", "")
}

// IssueAccessToken returns a new access token, which is good for one resource, and how long it lasts:
// an hour, or until the client expires.
func (s *Store) IssueAccessToken(ctx context.Context, client Credential, resource string, scopes []string) (string, time.Duration, error) {
	secret, now, lifetime := AccessTokenPrefix+rand.Text(), s.Now(), accessLifetime
	if !client.ExpiresAt.IsZero() {
		lifetime = min(lifetime, client.ExpiresAt.Sub(now))
	}
	return secret, lifetime, s.Update(ctx, client.Workspace, func(tx *Tx) error {
		if err := tx.exec(ctx, "DELETE FROM access_tokens WHERE client = $1 AND expires_at <= $2", client.ID, millis(now)); err != nil {
			return err
		}
		var held int
		if err := tx.row(ctx, "SELECT count(*) FROM access_tokens WHERE client = $1", client.ID).Scan(&held); err != nil {
			return err
		} else if held >= MaxAccessTokens {
			return ErrTooManyTokens
		}
		return tx.exec(ctx, "INSERT INTO access_tokens (secret_hash, client, resource, scopes, expires_at) VALUES ($1, $2, $3, $4, $5)",
			hashSecret(secret), client.ID, resource, strings.Join(scopes, " "), millis(now.Add(lifetime)))
	})
}

const accessBySecret = `SELECT c.id, c.workspace, c.environment, c.name, c.role, c.purpose, a.scopes, c.rate, c.created_at, c.expires_at, c.revoked_at, e.publication
	FROM access_tokens a JOIN clients c ON c.id = a.client JOIN environments e ON e.workspace = c.workspace AND e.name = c.environment
	WHERE a.secret_hash = $1 AND a.resource = $2 AND a.expires_at > $3`

// AuthenticateAccessToken is Authenticate for an access token. It returns the token's client, with the token's scopes.
func (s *Store) AuthenticateAccessToken(ctx context.Context, secret, resource string) (Credential, error) {
	hash := hashSecret(secret)
	return s.ifActive(s.share(ctx, hash+" for "+resource, func(ctx context.Context) (client Credential, err error) {
		err = client.scan(s.row(ctx, accessBySecret, hash, resource, millis(s.Now())), &client.Publication)
		return client, err
	}))
}
