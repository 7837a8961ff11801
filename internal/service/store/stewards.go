package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"

	"github.com/govlint/govlint/internal/service/ledger"
)

// ErrSignIn does not say whether the name or the password was wrong.
var ErrSignIn = errors.New("the steward's name or password is wrong")

const (
	minPasswordChars = 12
	maxPasswordBytes = 72 // bcrypt reads no more
)

// A Steward is a person who answers access requests and approves drafts. An agent's credential can do neither.
type Steward struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	// SecurityStamp changes with the password. A session that began under another stamp is over.
	SecurityStamp string `json:"-"`

	passwordHash string
}

const selectStewards = "SELECT id, workspace, name, created_at, stamp, password_hash FROM stewards"

func scanSteward(row scanner) (Steward, error) {
	var s Steward
	err := row.Scan(&s.ID, &s.Workspace, &s.Name, (*millis)(&s.CreatedAt), &s.SecurityStamp, &s.passwordHash)
	return s, err
}

// stewardName makes every spelling of a name the same account, so that one person cannot approve twice.
func stewardName(typed string) string { return fold(strings.TrimSpace(typed)) }

// Stewards lists a workspace's stewards by name or, given "", those of all workspaces.
func (r *Reader) Stewards(ctx context.Context, workspace string) ([]Steward, error) {
	return list(ctx, r, scanSteward, selectStewards+" WHERE $1 IN (workspace, '') ORDER BY workspace, name", workspace)
}

// Steward returns the steward with an id. A removed one is ErrNotFound.
func (r *Reader) Steward(ctx context.Context, id string) (Steward, error) {
	s, err := scanSteward(r.row(ctx, selectStewards+" WHERE id = $1", fold(id)))
	return s, notFoundIfNoRows(err, "steward", id)
}

// StewardByName returns the steward with a name, in any letter case.
func (r *Reader) StewardByName(ctx context.Context, workspace, name string) (Steward, error) {
	const query = selectStewards + " WHERE workspace = $1 AND name = $2"
	s, err := scanSteward(r.row(ctx, query, storable(workspace), stewardName(name)))
	return s, notFoundIfNoRows(err, "steward", name)
}

// decoyHash stands in for the password hash of an unknown name. Signing in then takes as long as
// with a known name, so the time does not tell which names exist.
var decoyHash = sync.OnceValue(func() string {
	hash, _ := hashPassword(rand.Text(), 0) // its length is within bounds
	return hash
})

// SignIn returns the steward with this name and password, or ErrSignIn.
func (r *Reader) SignIn(ctx context.Context, workspace, name, password string) (Steward, error) {
	s, err := r.StewardByName(ctx, workspace, name)
	if errors.Is(err, ErrNotFound) {
		s.passwordHash = decoyHash()
	} else if err != nil {
		return Steward{}, err
	}
	err = bcrypt.CompareHashAndPassword([]byte(s.passwordHash), []byte(password))
	if err != nil || len(password) > maxPasswordBytes {
		return Steward{}, ErrSignIn
	}
	return s, nil
}

func hashPassword(password string, cost int) (string, error) {
	if utf8.RuneCountInString(password) < minPasswordChars || len(password) > maxPasswordBytes {
		return "", fmt.Errorf("the password is %w: use at least %d characters, and at most %d bytes",
			ErrInvalid, minPasswordChars, maxPasswordBytes)
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), cmp.Or(cost, bcrypt.DefaultCost))
	return string(hash), err
}

// AddSteward creates an account. Its name is kept in lower case.
func (s *Store) AddSteward(ctx context.Context, workspace, name, password, actor string) (Steward, error) {
	steward := Steward{
		ID:            NewID(),
		Workspace:     workspace,
		Name:          stewardName(name),
		CreatedAt:     s.Now(),
		SecurityStamp: rand.Text(),
	}
	nameErr := checkName("the name", steward.Name, maxName)
	hash, passwordErr := hashPassword(password, s.passwordCost)
	if err := errors.Join(nameErr, passwordErr); err != nil {
		return Steward{}, err
	}
	err := s.Update(ctx, workspace, func(tx *Tx) error {
		_, err := tx.StewardByName(ctx, workspace, name)
		if err == nil {
			return fmt.Errorf("steward %q %w", steward.Name, ErrExists)
		}
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		const query = "INSERT INTO stewards (id, workspace, name, password_hash, stamp, created_at) VALUES ($1, $2, $3, $4, $5, $6)"
		err = tx.exec(ctx, query, steward.ID, workspace, steward.Name, hash, steward.SecurityStamp, millis(steward.CreatedAt))
		if err != nil {
			return err
		}
		return tx.Log(ctx, ledger.Action{Actor: actor, Outcome: "steward_added", Target: steward.Name})
	})
	return steward, err
}

// SetPassword replaces a steward's password, which ends their sessions.
func (s *Store) SetPassword(ctx context.Context, workspace, name, password, actor string) error {
	hash, err := hashPassword(password, s.passwordCost)
	if err != nil {
		return err
	}
	return s.Update(ctx, workspace, func(tx *Tx) error {
		steward, err := tx.StewardByName(ctx, workspace, name)
		if err != nil {
			return err
		}
		const query = "UPDATE stewards SET password_hash = $2, stamp = $3 WHERE id = $1"
		if err := tx.exec(ctx, query, steward.ID, hash, rand.Text()); err != nil {
			return err
		}
		return tx.Log(ctx, ledger.Action{Actor: actor, Outcome: "steward_password_changed", Target: steward.Name})
	})
}

// RemoveSteward ends an account. Its approvals of open requests stop counting.
func (s *Store) RemoveSteward(ctx context.Context, workspace, name, actor string) error {
	return s.Update(ctx, workspace, func(tx *Tx) error {
		steward, err := tx.StewardByName(ctx, workspace, name)
		if err != nil {
			return err
		}
		if err := tx.exec(ctx, "DELETE FROM stewards WHERE id = $1", steward.ID); err != nil {
			return err
		}
		return tx.Log(ctx, ledger.Action{Actor: actor, Outcome: "steward_removed", Target: steward.Name})
	})
}
