package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// The places that exist without set-up.
const (
	DefaultWorkspace   = "default"
	DefaultEnvironment = "production"
	// LocalEnvironment follows the working files, for `govlint mcp` alone.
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

func (w *Workspace) fields() []any {
	return []any{&w.Name, &w.Quota, &w.StoreNotes, (*millis)(&w.CreatedAt), &w.Records}
}

func scanWorkspace(row scanner) (w Workspace, err error) {
	err = row.Scan(w.fields()...)
	return w, err
}

// A EnvironmentRef names an environment.
type EnvironmentRef struct {
	Workspace   string `json:"workspace"`
	Environment string `json:"environment"`
}

// An Environment points at the publication that its credentials are answered from.
type Environment struct {
	EnvironmentRef
	// Publication is empty until the first release.
	Publication string    `json:"publication"`
	CreatedAt   time.Time `json:"created_at"`
	// Approvers is how many different stewards must approve a draft.
	Approvers int `json:"approvers"`
}

const (
	environmentsOf    = "SELECT workspace, name, publication, created_at, approvers FROM environments WHERE workspace = $1"
	environmentByName = environmentsOf + " AND name = $2"
)

func scanEnvironment(row scanner) (e Environment, err error) {
	err = row.Scan(&e.Workspace, &e.Environment, &e.Publication, (*millis)(&e.CreatedAt), &e.Approvers)
	return e, err
}

// Workspaces lists all workspaces by name.
func (r *Reader) Workspaces(ctx context.Context) ([]Workspace, error) {
	return list(ctx, r, scanWorkspace, "SELECT "+workspaceColumns+" FROM workspaces ORDER BY name")
}

// FindWorkspace returns one workspace.
func (r *Reader) FindWorkspace(ctx context.Context, name string) (Workspace, error) {
	w, err := scanWorkspace(r.row(ctx, "SELECT "+workspaceColumns+" FROM workspaces WHERE name = $1", name))
	return w, missing(err, "workspace", name)
}

// Environments lists a workspace's environments by name.
func (r *Reader) Environments(ctx context.Context, workspace string) ([]Environment, error) {
	return list(ctx, r, scanEnvironment, environmentsOf+" ORDER BY name", workspace)
}

// Environment returns one environment.
func (r *Reader) Environment(ctx context.Context, place EnvironmentRef) (Environment, error) {
	e, err := scanEnvironment(r.row(r.brief(ctx), environmentByName, place.Workspace, place.Environment))
	return e, missing(err, "environment", place.Environment)
}

func (s *Store) ensureDefaults(ctx context.Context) error {
	_, err := s.FindWorkspace(ctx, DefaultWorkspace)
	if errors.Is(err, ErrNotFound) {
		err = s.transact(ctx, func(tx *Tx) error { return tx.addWorkspace(ctx, Workspace{Name: DefaultWorkspace}) })
	}
	if errors.Is(err, ErrExists) { // another process was first
		return nil
	}
	return err
}

// CreateWorkspace adds a workspace with the default and the local environment.
func (s *Store) CreateWorkspace(ctx context.Context, w Workspace, by string) error {
	if err := errors.Join(checkSlug("workspace", w.Name), checkQuota(w.Quota)); err != nil {
		return err
	}
	return s.transact(ctx, func(tx *Tx) error {
		if err := tx.addWorkspace(ctx, w); err != nil {
			return err
		}
		return tx.Log(ctx, Action{Actor: by, Outcome: "workspace_created", Target: w.Name, Detail: w.settings()})
	})
}

func (tx *Tx) addWorkspace(ctx context.Context, w Workspace) error {
	err := tx.row(ctx, `INSERT INTO workspaces (name, quota, store_notes, created_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING RETURNING name`, w.Name, w.Quota, w.StoreNotes, millis(tx.Now())).Scan(new(string))
	if errors.Is(missing(err, "", ""), ErrNotFound) {
		return fmt.Errorf("workspace %q %w", w.Name, ErrExists)
	} else if err != nil {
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
func (s *Store) SetWorkspace(ctx context.Context, name string, quota *int64, storeNotes *bool, by string) error {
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
		if err := tx.exec(ctx, "UPDATE workspaces SET quota = $2, store_notes = $3 WHERE name = $1", name, w.Quota, w.StoreNotes); err != nil {
			return err
		}
		return tx.Log(ctx, Action{Actor: by, Outcome: "workspace_changed", Target: name, Detail: w.settings()})
	})
}

func (w *Workspace) settings() string {
	return fmt.Sprintf("quota %d, store notes %t", w.Quota, w.StoreNotes)
}

// CreateEnvironment adds an environment with nothing published.
func (s *Store) CreateEnvironment(ctx context.Context, place EnvironmentRef, by string) error {
	if err := checkSlug("environment", place.Environment); err != nil {
		return err
	}
	return s.Update(ctx, place.Workspace, func(tx *Tx) error {
		if _, err := tx.Environment(ctx, place); err == nil {
			return fmt.Errorf("environment %q %w", place.Environment, ErrExists)
		} else if !errors.Is(err, ErrNotFound) {
			return err
		}
		if err := tx.addEnvironment(ctx, place.Environment); err != nil {
			return err
		}
		return tx.Log(ctx, Action{Actor: by, Environment: place.Environment, Outcome: "environment_created", Target: place.Environment})
	})
}

func (tx *Tx) addEnvironment(ctx context.Context, name string) error {
	return tx.exec(ctx, "INSERT INTO environments (workspace, name, created_at) VALUES ($1, $2, $3)", tx.Workspace.Name, name, millis(tx.Now()))
}

func checkSlug(what, name string) error {
	if name == "" || len(name) > 64 || name[0] == '-' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return fmt.Errorf("%s name %q is %w: use up to 64 lower-case letters, digits, - and _", what, name, ErrInvalid)
	}
	return nil
}

func checkQuota(quota int64) error {
	if quota < 0 {
		return fmt.Errorf("a quota of %d is %w: use 0 for no limit", quota, ErrInvalid)
	}
	return nil
}
