package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"

	"github.com/google/uuid"

	"github.com/govlint/govlint/internal/service/ledger"
)

const personPrefix = "person:"

// PersonSubject returns what stands for a person where a credential's id would. It is the same for
// all of the person's tokens.
func PersonSubject(person ledger.Person) string {
	return personPrefix + uuid.NewSHA1(uuid.NameSpaceURL, []byte(person.Issuer+"\x00"+person.Subject)).String()
}

// IsPerson reports whether a subject is a person's, and not a credential's.
func IsPerson(subject string) bool { return strings.HasPrefix(subject, personPrefix) }

// IsActorName reports whether the ledger can name someone so.
func IsActorName(name string) bool { return isValidName(name, maxName) }

// providerActor is who the ledger says made a change that follows from a sign-in.
const providerActor = "the sign-in provider"

// AdmitPerson returns the account of a person whom the provider has just vouched for as a steward
// or an auditor. It creates the account at their first sign-in. name is only a wish: see freeName.
func (s *Store) AdmitPerson(ctx context.Context, workspace, subject, name string, auditor bool) (account Steward, err error) {
	err = s.Update(ctx, workspace, func(tx *Tx) error {
		account, err = tx.accountOf(ctx, subject)
		switch {
		case err == nil && account.Auditor == auditor:
			return nil
		case err == nil: // a new account, so that no session or approval outlives the old rights
			err = tx.removeAccount(ctx, account, providerActor)
		case errors.Is(err, sql.ErrNoRows):
			err = nil
		}
		if err != nil {
			return err
		}
		account = Steward{ID: NewID(), Workspace: workspace, Auditor: auditor, Person: subject, CreatedAt: tx.Now(), SecurityStamp: rand.Text()}
		account.Name, err = tx.freeName(ctx, name, subject)
		if err != nil {
			return err
		}
		return tx.addAccount(ctx, account, providerActor)
	})
	return account, err
}

// DismissPerson ends the account, if there is one, of a person whom the provider no longer vouches for.
func (s *Store) DismissPerson(ctx context.Context, workspace, subject string) error {
	return s.Update(ctx, workspace, func(tx *Tx) error {
		account, err := tx.accountOf(ctx, subject)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		return tx.removeAccount(ctx, account, providerActor)
	})
}

func (tx *Tx) accountOf(ctx context.Context, subject string) (Steward, error) {
	const query = selectStewards + " WHERE workspace = $1 AND person <> '' AND person = $2"
	return scanSteward(tx.row(ctx, query, tx.Workspace.Name, subject))
}

// freeName adds a part of the person's id to a name that is taken. A person never gets another's account by its name.
func (tx *Tx) freeName(ctx context.Context, name, subject string) (string, error) {
	name = stewardName(name)
	err := tx.checkAccountName(ctx, name)
	if errors.Is(err, ErrExists) {
		const idLength = 8
		return name + " (" + strings.TrimPrefix(subject, personPrefix)[:idLength] + ")", nil
	}
	return name, err
}
