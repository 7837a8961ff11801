package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/service/ledger"
)

// The workspace and the environments that exist without set-up.
const (
	DefaultWorkspace   = "default"
	DefaultEnvironment = "production"
	// LocalEnvironment serves the project's files as they are on disk. Only `govlint mcp` uses it.
	LocalEnvironment = "local"
)

// A Workspace is one tenant. Nothing in it is visible from another.
type Workspace struct {
	Name string `json:"name"`
	// Quota is the number of tool calls allowed in a calendar month (UTC); 0 is no limit.
	Quota int64 `json:"quota"`
	// StoreNotes allows keeping the free text of access requests.
	StoreNotes bool      `json:"store_notes"`
	CreatedAt  time.Time `json:"created_at"`
	// Records is the size of the ledger.
	Records int64 `json:"records"`
}

const workspaceColumns = "name, quota, store_notes, created_at, ledger_size"

// fields returns where to scan workspaceColumns.
func (w *Workspace) fields() []any {
	return []any{&w.Name, &w.Quota, &w.StoreNotes, (*millis)(&w.CreatedAt), &w.Records}
}

func scanWorkspace(row scanner) (Workspace, error) {
	var w Workspace
	err := row.Scan(w.fields()...)
	return w, err
}

// Workspaces lists all workspaces by name.
func (r *Reader) Workspaces(ctx context.Context) ([]Workspace, error) {
	return list(ctx, r, scanWorkspace, "SELECT "+workspaceColumns+" FROM workspaces ORDER BY name")
}

// FindWorkspace returns one workspace.
func (r *Reader) FindWorkspace(ctx context.Context, name string) (Workspace, error) {
	w, err := scanWorkspace(r.row(ctx, "SELECT "+workspaceColumns+" FROM workspaces WHERE name = $1", name))
	return w, notFoundIfNoRows(err, "workspace", name)
}

func (s *Store) ensureDefaultWorkspace(ctx context.Context) error {
	_, err := s.FindWorkspace(ctx, DefaultWorkspace)
	if errors.Is(err, ErrNotFound) {
		err = s.transact(ctx, func(tx *Tx) error {
			return tx.addWorkspace(ctx, Workspace{Name: DefaultWorkspace})
		})
	}
	if errors.Is(err, ErrExists) { // another process was first
		return nil
	}
	return err
}

// CreateWorkspace adds a workspace with the default and the local environment.
func (s *Store) CreateWorkspace(ctx context.Context, w Workspace, actor string) error {
	if err := errors.Join(checkSlug("workspace", w.Name), checkQuota(w.Quota)); err != nil {
		return err
	}
	return s.transact(ctx, func(tx *Tx) error {
		if err := tx.addWorkspace(ctx, w); err != nil {
			return err
		}
		return tx.Log(ctx, ledger.Action{Actor: actor, Outcome: "workspace_created", Target: w.Name, Detail: w.describeSettings()})
	})
}

func (tx *Tx) addWorkspace(ctx context.Context, w Workspace) error {
	const query = `INSERT INTO workspaces (name, quota, store_notes, created_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING RETURNING name`
	var inserted string
	err := tx.row(ctx, query, w.Name, w.Quota, w.StoreNotes, millis(tx.Now())).Scan(&inserted)
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("workspace %q %w", w.Name, ErrExists)
	}
	if err != nil {
		return err
	}
	if err := tx.lock(ctx, w.Name); err != nil {
		return err
	}
	if err := tx.addEnvironment(ctx, DefaultEnvironment); err != nil {
		return err
	}
	return tx.addEnvironment(ctx, LocalEnvironment)
}

// SetWorkspace changes the settings that are not nil.
func (s *Store) SetWorkspace(ctx context.Context, name string, quota *int64, storeNotes *bool, actor string) error {
	return s.Update(ctx, name, func(tx *Tx) error {
		w := tx.Workspace
		if quota != nil {
			w.Quota = *quota
		}
		if storeNotes != nil {
			w.StoreNotes = *storeNotes
		}
		if err := checkQuota(w.Quota); err != nil {
			return err
		}
		const query = "UPDATE workspaces SET quota = $2, store_notes = $3 WHERE name = $1"
		if err := tx.exec(ctx, query, name, w.Quota, w.StoreNotes); err != nil {
			return err
		}
		return tx.Log(ctx, ledger.Action{Actor: actor, Outcome: "workspace_changed", Target: name, Detail: w.describeSettings()})
	})
}

func (w *Workspace) describeSettings() string {
	return fmt.Sprintf("quota %d, store notes %t", w.Quota, w.StoreNotes)
}

// checkSlug accepts the name of a workspace or an environment, which must fit in a URL and a flag.
func checkSlug(what, name string) error {
	const (
		maxLength = 64
		allowed   = "abcdefghijklmnopqrstuvwxyz0123456789_-"
	)
	onlyAllowed := strings.Trim(name, allowed) == ""
	if name == "" || len(name) > maxLength || name[0] == '-' || !onlyAllowed {
		return fmt.Errorf("%s name %q is %w: use up to %d lower-case letters, digits, - and _", what, name, ErrInvalid, maxLength)
	}
	return nil
}

func checkQuota(quota int64) error {
	if quota < 0 {
		return fmt.Errorf("a quota of %d is %w: use 0 for no limit", quota, ErrInvalid)
	}
	return nil
}
