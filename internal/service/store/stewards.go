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

// ErrReadOnly means that an auditor tried to change something.
var ErrReadOnly = errors.New("an auditor's account changes nothing")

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
	// Auditor is set on an account that reads everything and changes nothing.
	Auditor bool `json:"auditor"`
	// Person is the subject of someone who signs in through the provider, and so has no password.
	Person string `json:"person,omitempty"`
	// SecurityStamp changes with the password. A session that began under another stamp is over.
	SecurityStamp string `json:"-"`

	passwordHash string
}

const selectStewards = "SELECT id, workspace, name, created_at, auditor, person, stamp, password_hash FROM stewards"

func scanSteward(row scanner) (Steward, error) {
	var s Steward
	err := row.Scan(&s.ID, &s.Workspace, &s.Name, (*millis)(&s.CreatedAt), &s.Auditor, &s.Person, &s.SecurityStamp, &s.passwordHash)
	return s, err
}

// stewardName makes every spelling of a name the same account, so that one person cannot approve twice.
func stewardName(typed string) string { return fold(strings.TrimSpace(typed)) }

// Stewards lists a workspace's stewards and auditors by name or, given "", those of all workspaces.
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
	if errors.Is(err, ErrNotFound) || err == nil && s.Person != "" {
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

// AddSteward creates a steward's account. Its name is kept in lower case.
func (s *Store) AddSteward(ctx context.Context, workspace, name, password, actor string) (Steward, error) {
	return s.addWithPassword(ctx, Steward{Workspace: workspace, Name: name}, password, actor)
}

// AddAuditor is AddSteward for an account that changes nothing.
func (s *Store) AddAuditor(ctx context.Context, workspace, name, password, actor string) (Steward, error) {
	return s.addWithPassword(ctx, Steward{Workspace: workspace, Name: name, Auditor: true}, password, actor)
}

func (s *Store) addWithPassword(ctx context.Context, account Steward, password, actor string) (Steward, error) {
	account.ID = NewID()
	account.Name = stewardName(account.Name)
	account.CreatedAt = s.Now()
	account.SecurityStamp = rand.Text()
	hash, err := hashPassword(password, s.passwordCost)
	if err := errors.Join(checkName("the name", account.Name, maxName), err); err != nil {
		return Steward{}, err
	}
	account.passwordHash = hash
	err = s.Update(ctx, account.Workspace, func(tx *Tx) error {
		if err := tx.checkAccountName(ctx, account.Name); err != nil {
			return err
		}
		return tx.addAccount(ctx, account, actor)
	})
	return account, err
}

// Kind is "steward" or "auditor".
func (s Steward) Kind() string {
	if s.Auditor {
		return "auditor"
	}
	return "steward"
}

// checkNoAccount returns ErrExists if a steward or an auditor has a name.
func (tx *Tx) checkNoAccount(ctx context.Context, name string) error {
	account, err := tx.StewardByName(ctx, tx.Workspace.Name, name)
	if err == nil {
		return fmt.Errorf("%s %q %w", account.Kind(), account.Name, ErrExists)
	}
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// checkAccountName also refuses the name of an active credential, or the ledger could not tell an agent from a person.
func (tx *Tx) checkAccountName(ctx context.Context, name string) error {
	for _, kind := range []credentialKind{tokenKind, clientKind} {
		credentials, err := tx.listCredentials(ctx, kind, tx.Workspace.Name)
		if err != nil {
			return err
		}
		for _, c := range credentials {
			if stewardName(c.Name) == name && c.State(tx.Now()) == Active {
				return fmt.Errorf("%s %q %w, and a person cannot share its name", kind.name, c.Name, ErrExists)
			}
		}
	}
	return tx.checkNoAccount(ctx, name)
}

func (tx *Tx) addAccount(ctx context.Context, s Steward, actor string) error {
	const query = `INSERT INTO stewards (id, workspace, name, auditor, person, password_hash, stamp, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`
	err := tx.exec(ctx, query, s.ID, s.Workspace, s.Name, s.Auditor, s.Person, s.passwordHash, s.SecurityStamp, millis(s.CreatedAt))
	if err != nil {
		return err
	}
	return tx.Log(ctx, ledger.Action{Actor: actor, Outcome: s.Kind() + "_added", Target: s.Name, Detail: s.Person})
}

func (tx *Tx) removeAccount(ctx context.Context, s Steward, actor string) error {
	if err := tx.exec(ctx, "DELETE FROM stewards WHERE id = $1", s.ID); err != nil {
		return err
	}
	return tx.Log(ctx, ledger.Action{Actor: actor, Outcome: s.Kind() + "_removed", Target: s.Name, Detail: s.Person})
}

// CheckSteward returns ErrSignIn if an account has ended or got a new password since it was read,
// and ErrReadOnly if it is an auditor's.
func (tx *Tx) CheckSteward(ctx context.Context, s Steward) error {
	current, err := tx.Steward(ctx, s.ID)
	switch {
	case errors.Is(err, ErrNotFound), err == nil && current.SecurityStamp != s.SecurityStamp:
		return ErrSignIn
	case err == nil && current.Auditor:
		return ErrReadOnly
	}
	return err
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
		if steward.Person != "" {
			return fmt.Errorf("a password is %w for %s, who signs in through the provider", ErrInvalid, steward.Name)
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
		return tx.removeAccount(ctx, steward, actor)
	})
}
