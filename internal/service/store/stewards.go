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
)

// ErrSignIn does not say whether the name or the password was wrong.
var ErrSignIn = errors.New("the steward's name or password is wrong")

// The bounds of a password: characters at least, and bytes at most, which is all that bcrypt reads.
const (
	minPassword = 12
	maxPassword = 72
)

// A Steward is a person who may approve. No agent's credential is one.
type Steward struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	// SecurityStamp changes with the password. A session that began under another stamp is over.
	SecurityStamp string `json:"-"`

	hash string
}

const stewardsWhere = "SELECT id, workspace, name, created_at, stamp, password_hash FROM stewards WHERE "

func scanSteward(row scanner) (s Steward, err error) {
	err = row.Scan(&s.ID, &s.Workspace, &s.Name, (*millis)(&s.CreatedAt), &s.SecurityStamp, &s.hash)
	return s, err
}

// stewardName makes every spelling of a name one account, so that it cannot approve twice.
func stewardName(typed string) string { return fold(strings.TrimSpace(typed)) }

// Stewards lists a workspace's stewards by name or, given "", those of all workspaces.
func (r *Reader) Stewards(ctx context.Context, workspace string) ([]Steward, error) {
	return list(ctx, r, scanSteward, stewardsWhere+"$1 IN (workspace, '') ORDER BY workspace, name", workspace)
}

// Steward returns the steward with an id. A removed one is ErrNotFound.
func (r *Reader) Steward(ctx context.Context, id string) (Steward, error) {
	s, err := scanSteward(r.row(ctx, stewardsWhere+"id = $1", fold(id)))
	return s, missing(err, "steward", id)
}

// StewardByName returns the steward with a name, in any letter case.
func (r *Reader) StewardByName(ctx context.Context, workspace, name string) (Steward, error) {
	s, err := scanSteward(r.row(ctx, stewardsWhere+"workspace = $1 AND name = $2", storable(workspace), stewardName(name)))
	return s, missing(err, "steward", name)
}

// decoy is compared with for an unknown name, which then takes as long as a known one.
var decoy = sync.OnceValue(func() string {
	hash, _ := hashPassword(rand.Text(), 0) // its length is within bounds
	return hash
})

// SignIn returns the steward with this name and password, or ErrSignIn.
func (r *Reader) SignIn(ctx context.Context, workspace, name, password string) (Steward, error) {
	s, err := r.StewardByName(ctx, workspace, name)
	if errors.Is(err, ErrNotFound) {
		s.hash = decoy()
	} else if err != nil {
		return Steward{}, err
	}
	if bcrypt.CompareHashAndPassword([]byte(s.hash), []byte(password)) != nil || len(password) > maxPassword {
		return Steward{}, ErrSignIn
	}
	return s, nil
}

func hashPassword(password string, cost int) (string, error) {
	if utf8.RuneCountInString(password) < minPassword || len(password) > maxPassword {
		return "", fmt.Errorf("the password is %w: use at least %d characters, and at most %d bytes", ErrInvalid, minPassword, maxPassword)
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), cmp.Or(cost, bcrypt.DefaultCost))
	return string(hash), err
}

// AddSteward creates an account. Its name is kept in lower case.
func (s *Store) AddSteward(ctx context.Context, workspace, name, password, by string) (Steward, error) {
	added := Steward{ID: NewID(), Workspace: workspace, Name: stewardName(name), CreatedAt: s.Now(), SecurityStamp: rand.Text()}
	hash, err := hashPassword(password, s.passwordCost)
	if err := errors.Join(checkName("the name", added.Name, 100), err); err != nil {
		return Steward{}, err
	}
	return added, s.Update(ctx, workspace, func(tx *Tx) error {
		if _, err := tx.StewardByName(ctx, workspace, name); err == nil {
			return fmt.Errorf("steward %q %w", added.Name, ErrExists)
		} else if !errors.Is(err, ErrNotFound) {
			return err
		}
		err := tx.exec(ctx, "INSERT INTO stewards (id, workspace, name, password_hash, stamp, created_at) VALUES ($1, $2, $3, $4, $5, $6)",
			added.ID, workspace, added.Name, hash, added.SecurityStamp, millis(added.CreatedAt))
		if err != nil {
			return err
		}
		return tx.Log(ctx, Action{Actor: by, Outcome: "steward_added", Target: added.Name})
	})
}

// SetPassword replaces a steward's password and stamp.
func (s *Store) SetPassword(ctx context.Context, workspace, name, password, by string) error {
	hash, err := hashPassword(password, s.passwordCost)
	if err != nil {
		return err
	}
	return s.changeSteward(ctx, workspace, name, Action{Actor: by, Outcome: "steward_password_changed"},
		"UPDATE stewards SET password_hash = $2, stamp = $3 WHERE id = $1", hash, rand.Text())
}

// RemoveSteward ends an account. Its approvals of open requests stop counting.
func (s *Store) RemoveSteward(ctx context.Context, workspace, name, by string) error {
	return s.changeSteward(ctx, workspace, name, Action{Actor: by, Outcome: "steward_removed"}, "DELETE FROM stewards WHERE id = $1")
}

func (s *Store) changeSteward(ctx context.Context, workspace, name string, action Action, statement string, args ...any) error {
	return s.Update(ctx, workspace, func(tx *Tx) error {
		steward, err := tx.StewardByName(ctx, workspace, name)
		if err != nil {
			return err
		}
		if err := tx.exec(ctx, statement, append([]any{steward.ID}, args...)...); err != nil {
			return err
		}
		action.Target = steward.Name
		return tx.Log(ctx, action)
	})
}

// SetApprovers says how many different stewards must approve a draft in an environment.
func (s *Store) SetApprovers(ctx context.Context, place EnvironmentRef, approvers int, by string) error {
	if approvers != 1 && approvers != 2 {
		return fmt.Errorf("%d approvers is %w: use 1 or 2", approvers, ErrInvalid)
	}
	return s.Update(ctx, place.Workspace, func(tx *Tx) error {
		if _, err := tx.Environment(ctx, place); err != nil {
			return err
		}
		err := tx.exec(ctx, "UPDATE environments SET approvers = $3 WHERE workspace = $1 AND name = $2", place.Workspace, place.Environment, approvers)
		if err != nil {
			return err
		}
		return tx.Log(ctx, Action{Actor: by, Environment: place.Environment, Outcome: "environment_changed", Target: place.Environment, Detail: fmt.Sprintf("approvers %d", approvers)})
	})
}
