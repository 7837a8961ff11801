package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"time"
)

// TokenPrefix begins every bearer token, so that secret scanners can find a leaked one.
const TokenPrefix = "govlint_"

// DefaultRate is a new credential's limit, in calls a minute.
const DefaultRate = 120

// A Credential is a bearer credential. Its secret is stored only as a hash.
type Credential struct {
	ID string `json:"id"`
	EnvironmentRef
	Name   string   `json:"name"`
	Role   string   `json:"role"`
	Scopes []string `json:"scopes"`
	// Purpose, if set, is the only one that its calls may have.
	Purpose string `json:"purpose"`
	// Rate is in calls a minute; 0 is no limit.
	Rate      int       `json:"rate"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
	// Publication is its environment's publication, which Authenticate reads in the same query.
	Publication string `json:"-"`
}

// A State says whether a token or an exception can be used.
type State string

// The states of a token or an exception.
const (
	Active  State = "active"
	Expired State = "expired"
	Revoked State = "revoked"
)

func stateAt(now, expires, revoked time.Time) State {
	switch {
	case !revoked.IsZero():
		return Revoked
	case !expires.IsZero() && !now.Before(expires):
		return Expired
	}
	return Active
}

// State derives the token's state from the clock.
func (t Credential) State(now time.Time) State { return stateAt(now, t.ExpiresAt, t.RevokedAt) }

const (
	tokenColumns  = "id, workspace, environment, name, role, purpose, scopes, rate, created_at, expires_at, revoked_at"
	tokenBySecret = "SELECT " + tokenColumns + `, (SELECT publication FROM environments e WHERE e.workspace = t.workspace AND e.name = t.environment)
		FROM tokens t WHERE secret_hash = $1`
)

func scanToken(row scanner) (t Credential, err error) {
	err = t.scan(row)
	return t, err
}

func (t *Credential) scan(row scanner, more ...any) error {
	var scopes string
	err := row.Scan(append([]any{&t.ID, &t.Workspace, &t.Environment, &t.Name, &t.Role, &t.Purpose, &scopes, &t.Rate,
		(*millis)(&t.CreatedAt), (*millis)(&t.ExpiresAt), (*millis)(&t.RevokedAt)}, more...)...)
	t.Scopes = strings.Fields(scopes)
	return err
}

// hashSecret needs no salt or stretching, because secrets are 130 random bits.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// CheckRole accepts a role that a credential can be bound to, or none.
func CheckRole(role string) error {
	if role == "" {
		return nil
	}
	return checkName("the role", role, 64)
}

// LocalUser names whoever runs this process, for the ledger.
func LocalUser() string {
	if u, err := user.Current(); err == nil && checkName("", u.Username, 100) == nil {
		return u.Username
	}
	return fmt.Sprintf("uid %d", os.Getuid())
}

func (t Credential) check(now time.Time) error {
	errs := []error{checkName("the name", t.Name, 100), CheckRole(t.Role)}
	if t.Environment == LocalEnvironment {
		errs = append(errs, fmt.Errorf("environment %q is %w here: it is reserved for govlint mcp", t.Environment, ErrInvalid))
	}
	if len(t.Scopes) == 0 {
		errs = append(errs, fmt.Errorf("a credential without scopes is %w", ErrInvalid))
	}
	if t.Rate < 0 {
		errs = append(errs, fmt.Errorf("a rate of %d is %w: use 0 for no limit", t.Rate, ErrInvalid))
	}
	if t.State(now) != Active {
		errs = append(errs, fmt.Errorf("an expiry in the past is %w", ErrInvalid))
	}
	return errors.Join(errs...)
}

// CreateToken stores t, filling in its id, and returns the secret, which cannot be shown again.
func (s *Store) CreateToken(ctx context.Context, t *Credential, by string) (string, error) {
	return s.createCredential(ctx, "token", TokenPrefix, t, by)
}

// createCredential adds a token or a client. Each kind has a table, of the same columns.
func (s *Store) createCredential(ctx context.Context, kind, prefix string, t *Credential, by string) (string, error) {
	t.ID, t.CreatedAt = NewID(), s.Now()
	if err := t.check(t.CreatedAt); err != nil {
		return "", err
	}
	secret := prefix + rand.Text()
	err := s.Update(ctx, t.Workspace, func(tx *Tx) error {
		if _, err := tx.Environment(ctx, t.EnvironmentRef); err != nil {
			return err
		}
		scopes := strings.Join(t.Scopes, " ")
		err := tx.exec(ctx, "INSERT INTO "+kind+"s (secret_hash, "+tokenColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0)",
			hashSecret(secret), t.ID, t.Workspace, t.Environment, t.Name, t.Role, t.Purpose, scopes, t.Rate, millis(t.CreatedAt), millis(t.ExpiresAt))
		if err != nil {
			return err
		}
		detail := fmt.Sprintf("name %q, role %q, scopes %s", t.Name, t.Role, scopes)
		if t.Purpose != "" {
			detail += ", purpose " + t.Purpose
		}
		return tx.Log(ctx, Action{Actor: by, Environment: t.Environment, Outcome: kind + "_created", Target: t.ID, Detail: detail})
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

// Authenticate returns the active token with this secret. An unknown, expired
// or revoked one is ErrNotFound. Nothing is cached, so a revocation holds on
// every replica at once.
func (s *Store) Authenticate(ctx context.Context, secret string) (Credential, error) {
	hash := hashSecret(secret)
	t, err := s.share(ctx, hash, func(ctx context.Context) (t Credential, err error) {
		err = t.scan(s.row(ctx, tokenBySecret, hash), &t.Publication)
		return t, err
	})
	if err == nil && t.State(s.Now()) != Active {
		return Credential{}, fmt.Errorf("token %w", ErrNotFound)
	}
	return t, missing(err, "token", "")
}

// Tokens lists a workspace's tokens, oldest first.
func (r *Reader) Tokens(ctx context.Context, workspace string) ([]Credential, error) {
	return list(ctx, r, scanToken, "SELECT "+tokenColumns+" FROM tokens WHERE workspace = $1 ORDER BY created_at, id", workspace)
}

// RevokeToken ends the token with this id or, if just one is active, this name.
func (s *Store) RevokeToken(ctx context.Context, workspace, idOrName, by string) (Credential, error) {
	return s.revokeCredential(ctx, "token", workspace, idOrName, by)
}

func (s *Store) revokeCredential(ctx context.Context, kind, workspace, idOrName, by string) (token Credential, err error) {
	err = s.Update(ctx, workspace, func(tx *Tx) error {
		named, err := list(ctx, &tx.Reader, scanToken, "SELECT "+tokenColumns+" FROM "+kind+"s WHERE workspace = $1 AND (id = $2 OR name = $2)", workspace, storable(idOrName))
		if err != nil {
			return err
		}
		var active []string
		for _, t := range named {
			if t.State(tx.Now()) == Active {
				token, active = t, append(active, t.ID)
			}
		}
		switch {
		case len(named) == 0:
			return fmt.Errorf("a %s with that id or name was %w", kind, ErrNotFound) // it may be a pasted secret, so no echo
		case len(active) == 0:
			return fmt.Errorf("%s %q is already %s: %w", kind, idOrName, named[0].State(tx.Now()), ErrConflict)
		case len(active) > 1:
			return fmt.Errorf("the name %q is %w here, since several %ss have it: give one of the ids %s", idOrName, ErrInvalid, kind, strings.Join(active, ", "))
		}
		token.RevokedAt = tx.Now()
		if err := tx.exec(ctx, "UPDATE "+kind+"s SET revoked_at = $2 WHERE id = $1", token.ID, millis(token.RevokedAt)); err != nil {
			return err
		}
		return tx.Log(ctx, Action{Actor: by, Environment: token.Environment, Outcome: kind + "_revoked", Target: token.ID, Detail: fmt.Sprintf("name %q", token.Name)})
	})
	return token, err
}
