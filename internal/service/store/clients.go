package store

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"
)

// The prefixes of an OAuth client's secret and of its access tokens. A bearer token cannot be
// mistaken for either, because its random part has no lower-case letters.
const (
	clientSecretPrefix = TokenPrefix + "cs_"
	AccessTokenPrefix  = TokenPrefix + "at_"
)

const (
	accessTokenLifetime = time.Hour
	// MaxAccessTokens is how many unexpired access tokens a client may hold.
	MaxAccessTokens = 1000
)

// ErrTooManyTokens means that a client holds MaxAccessTokens.
var ErrTooManyTokens = errors.New("the client holds too many access tokens")

var clientKind = credentialKind{name: "client", table: "clients", secretPrefix: clientSecretPrefix}

// CreateClient stores an OAuth client and fills in its id. It returns the secret, which cannot be
// shown again. The secret calls no tool itself: the client exchanges it for access tokens.
func (s *Store) CreateClient(ctx context.Context, client *Credential, actor string) (string, error) {
	return s.createCredential(ctx, clientKind, client, actor)
}

// Clients lists a workspace's OAuth clients, oldest first.
func (r *Reader) Clients(ctx context.Context, workspace string) ([]Credential, error) {
	return r.listCredentials(ctx, clientKind, workspace)
}

// RevokeClient ends a client, named as for RevokeToken, and with it all its access tokens.
func (s *Store) RevokeClient(ctx context.Context, workspace, idOrName, actor string) (Credential, error) {
	return s.revokeCredential(ctx, clientKind, workspace, idOrName, actor)
}

// AuthenticateClient returns the active client with this id and secret, or ErrNotFound.
func (r *Reader) AuthenticateClient(ctx context.Context, id, secret string) (Credential, error) {
	const query = "SELECT " + credentialColumns + " FROM clients WHERE secret_hash = $1 AND id = $2"
	client, err := scanCredential(r.row(ctx, query, hashSecret(secret), fold(id)))
	return r.activeCredential(clientKind, client, err)
}

// IssueAccessToken returns a new access token for one resource, and how long it lasts: an hour,
// or until the client expires if that is sooner.
func (s *Store) IssueAccessToken(ctx context.Context, client Credential, resource string, scopes []string) (string, time.Duration, error) {
	secret := AccessTokenPrefix + rand.Text()
	now := s.Now()
	lifetime := accessTokenLifetime
	if !client.ExpiresAt.IsZero() {
		lifetime = min(lifetime, client.ExpiresAt.Sub(now))
	}
	err := s.Update(ctx, client.Workspace, func(tx *Tx) error {
		const deleteExpired = "DELETE FROM access_tokens WHERE client = $1 AND expires_at <= $2"
		if err := tx.exec(ctx, deleteExpired, client.ID, millis(now)); err != nil {
			return err
		}
		var held int
		if err := tx.row(ctx, "SELECT count(*) FROM access_tokens WHERE client = $1", client.ID).Scan(&held); err != nil {
			return err
		}
		if held >= MaxAccessTokens {
			return ErrTooManyTokens
		}
		const insert = "INSERT INTO access_tokens (secret_hash, client, resource, scopes, expires_at) VALUES ($1, $2, $3, $4, $5)"
		return tx.exec(ctx, insert, hashSecret(secret), client.ID, resource, strings.Join(scopes, " "), millis(now.Add(lifetime)))
	})
	if err != nil {
		return "", 0, err
	}
	return secret, lifetime, nil
}

const accessTokenBySecret = `SELECT c.id, c.workspace, c.environment, c.name, c.role, c.purpose, c.attributes, a.scopes, c.rate,
		c.created_at, c.expires_at, c.revoked_at, e.publication
	FROM access_tokens a
	JOIN clients c ON c.id = a.client
	JOIN environments e ON e.workspace = c.workspace AND e.name = c.environment
	WHERE a.secret_hash = $1 AND a.resource = $2 AND a.expires_at > $3`

// AuthenticateAccessToken is Authenticate for an access token. It returns the token's client,
// with the token's scopes in place of the client's.
func (s *Store) AuthenticateAccessToken(ctx context.Context, secret, resource string) (Credential, error) {
	hash := hashSecret(secret)
	client, err := s.shareLookup(ctx, hash+" for "+resource, func(ctx context.Context) (Credential, error) {
		var client Credential
		row := s.row(ctx, accessTokenBySecret, hash, resource, millis(s.Now()))
		err := client.scan(row, &client.Publication)
		return client, err
	})
	return s.activeCredential(clientKind, client, err)
}
