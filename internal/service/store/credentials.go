package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/service/ledger"
)

// DefaultRate is a new credential's limit, in calls a minute.
const DefaultRate = 120

// A Credential is what an agent proves its identity with: a bearer token or an OAuth client.
// Its secret is stored only as a hash.
type Credential struct {
	ID string `json:"id"`
	EnvironmentRef
	Name   string   `json:"name"`
	Role   string   `json:"role"`
	Scopes []string `json:"scopes"`
	// Purpose, if set, is the only one that its calls may have.
	Purpose    string     `json:"purpose"`
	Attributes Attributes `json:"attributes,omitempty"`
	// Rate is in calls a minute; 0 is no limit.
	Rate      int       `json:"rate"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
	// Publication is the id of what its environment serves. Authenticate and
	// AuthenticateAccessToken set it, which saves each tool call a query.
	Publication string `json:"-"`
}

// A State says whether a credential or an exception can be used.
type State string

// The states of a credential or an exception.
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

// State returns the credential's state at a given time.
func (c Credential) State(now time.Time) State { return stateAt(now, c.ExpiresAt, c.RevokedAt) }

// A credentialKind is tokens or clients. Each kind has its own table, with the same columns.
type credentialKind struct {
	name         string
	table        string
	secretPrefix string
}

const credentialColumns = "id, workspace, environment, name, role, purpose, attributes, scopes, rate, created_at, expires_at, revoked_at"

func scanCredential(row scanner) (Credential, error) {
	var c Credential
	err := c.scan(row)
	return c, err
}

// scan reads credentialColumns into c, and any further columns into more.
func (c *Credential) scan(row scanner, more ...any) error {
	var scopes string
	fields := []any{
		&c.ID, &c.Workspace, &c.Environment, &c.Name, &c.Role, &c.Purpose, &c.Attributes, &scopes, &c.Rate,
		(*millis)(&c.CreatedAt), (*millis)(&c.ExpiresAt), (*millis)(&c.RevokedAt),
	}
	err := row.Scan(append(fields, more...)...)
	c.Scopes = strings.Fields(scopes)
	return err
}

// hashSecret needs no salt or key stretching, because a secret has 130 random bits.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// validate returns everything that is wrong with a new credential.
func (c Credential) validate(now time.Time) error {
	errs := []error{checkName("the name", c.Name, maxName), CheckRole(c.Role), c.Attributes.Check()}
	if c.Environment == LocalEnvironment {
		errs = append(errs, fmt.Errorf("environment %q is %w here: it is reserved for govlint mcp", c.Environment, ErrInvalid))
	}
	if len(c.Scopes) == 0 {
		errs = append(errs, fmt.Errorf("a credential without scopes is %w", ErrInvalid))
	}
	if c.Rate < 0 {
		errs = append(errs, fmt.Errorf("a rate of %d is %w: use 0 for no limit", c.Rate, ErrInvalid))
	}
	if c.State(now) != Active {
		errs = append(errs, fmt.Errorf("an expiry in the past is %w", ErrInvalid))
	}
	return errors.Join(errs...)
}

func (s *Store) createCredential(ctx context.Context, kind credentialKind, c *Credential, actor string) (string, error) {
	c.ID = NewID()
	c.CreatedAt = s.Now()
	if err := c.validate(c.CreatedAt); err != nil {
		return "", err
	}
	secret := kind.secretPrefix + rand.Text()
	err := s.Update(ctx, c.Workspace, func(tx *Tx) error {
		if _, err := tx.Environment(ctx, c.EnvironmentRef); err != nil {
			return err
		}
		if err := tx.checkNoAccount(ctx, c.Name); err != nil {
			return fmt.Errorf("%w, and an agent cannot share a person's name", err)
		}
		scopes := strings.Join(c.Scopes, " ")
		query := "INSERT INTO " + kind.table + " (secret_hash, " + credentialColumns + `)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, 0)`
		err := tx.exec(ctx, query, hashSecret(secret), c.ID, c.Workspace, c.Environment, c.Name, c.Role, c.Purpose,
			c.Attributes, scopes, c.Rate, millis(c.CreatedAt), millis(c.ExpiresAt))
		if err != nil {
			return err
		}
		detail := fmt.Sprintf("name %q, role %q, scopes %s", c.Name, c.Role, scopes)
		if c.Purpose != "" {
			detail += ", purpose " + c.Purpose
		}
		if len(c.Attributes) > 0 {
			detail += ", attributes " + c.Attributes.String()
		}
		return tx.Log(ctx, ledger.Action{
			Actor:       actor,
			Environment: c.Environment,
			Outcome:     kind.name + "_created",
			Target:      c.ID,
			Detail:      detail,
		})
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

func (r *Reader) listCredentials(ctx context.Context, kind credentialKind, workspace string) ([]Credential, error) {
	query := "SELECT " + credentialColumns + " FROM " + kind.table + " WHERE workspace = $1 ORDER BY created_at, id"
	return list(ctx, r, scanCredential, query, workspace)
}

// activeCredential takes the result of a look-up by secret, and makes a credential that has expired
// or was revoked look like an unknown one.
func (r *Reader) activeCredential(kind credentialKind, c Credential, err error) (Credential, error) {
	if err != nil {
		return Credential{}, notFoundIfNoRows(err, kind.name, "")
	}
	if c.State(r.Now()) != Active {
		return Credential{}, fmt.Errorf("%s %w", kind.name, ErrNotFound)
	}
	return c, nil
}

func (s *Store) revokeCredential(ctx context.Context, kind credentialKind, workspace, idOrName, actor string) (c Credential, err error) {
	err = s.Update(ctx, workspace, func(tx *Tx) error {
		c, err = tx.findActiveCredential(ctx, kind, idOrName)
		if err != nil {
			return err
		}
		c.RevokedAt = tx.Now()
		if err := tx.exec(ctx, "UPDATE "+kind.table+" SET revoked_at = $2 WHERE id = $1", c.ID, millis(c.RevokedAt)); err != nil {
			return err
		}
		return tx.Log(ctx, ledger.Action{
			Actor:       actor,
			Environment: c.Environment,
			Outcome:     kind.name + "_revoked",
			Target:      c.ID,
			Detail:      fmt.Sprintf("name %q", c.Name),
		})
	})
	return c, err
}

// findActiveCredential returns the one active credential with this id or name.
func (tx *Tx) findActiveCredential(ctx context.Context, kind credentialKind, idOrName string) (Credential, error) {
	query := "SELECT " + credentialColumns + " FROM " + kind.table + " WHERE workspace = $1 AND (id = $2 OR name = $2)"
	matches, err := list(ctx, &tx.Reader, scanCredential, query, tx.Workspace.Name, storable(idOrName))
	if err != nil {
		return Credential{}, err
	}
	if len(matches) == 0 {
		// The message does not repeat idOrName, which may be a secret that was pasted by mistake.
		return Credential{}, fmt.Errorf("a %s with that id or name was %w", kind.name, ErrNotFound)
	}
	var active Credential
	var activeIDs []string
	for _, c := range matches {
		if c.State(tx.Now()) == Active {
			active = c
			activeIDs = append(activeIDs, c.ID)
		}
	}
	switch len(activeIDs) {
	case 0:
		return Credential{}, fmt.Errorf("%s %q is already %s: %w", kind.name, idOrName, matches[0].State(tx.Now()), ErrConflict)
	case 1:
		return active, nil
	}
	return Credential{}, fmt.Errorf("the name %q is %w here, since several %ss have it: give one of the ids %s",
		idOrName, ErrInvalid, kind.name, strings.Join(activeIDs, ", "))
}

// CredentialState returns the state of the token or client that a subject names. A subject that is
// neither, such as a person, is Active.
func (r *Reader) CredentialState(ctx context.Context, subject string) (State, error) {
	const query = `SELECT expires_at, revoked_at FROM tokens WHERE id = $1
		UNION ALL SELECT expires_at, revoked_at FROM clients WHERE id = $1`
	var c Credential
	err := r.row(ctx, query, subject).Scan((*millis)(&c.ExpiresAt), (*millis)(&c.RevokedAt))
	if errors.Is(err, sql.ErrNoRows) {
		return Active, nil
	}
	return c.State(r.Now()), err
}
