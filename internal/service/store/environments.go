package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/govlint/govlint/internal/service/ledger"
)

// An EnvironmentRef names an environment.
type EnvironmentRef struct {
	Workspace   string `json:"workspace"`
	Environment string `json:"environment"`
}

// An Environment is a stage such as production. It serves one publication at a time, and calls
// made with its credentials are answered from that one.
type Environment struct {
	EnvironmentRef
	// Publication is empty until the first release.
	Publication string    `json:"publication"`
	CreatedAt   time.Time `json:"created_at"`
	// Approvers is how many different stewards must approve a draft.
	Approvers int `json:"approvers"`
}

const (
	selectEnvironments = "SELECT workspace, name, publication, created_at, approvers FROM environments WHERE workspace = $1"
	environmentByName  = selectEnvironments + " AND name = $2"
)

func scanEnvironment(row scanner) (Environment, error) {
	var e Environment
	err := row.Scan(&e.Workspace, &e.Environment, &e.Publication, (*millis)(&e.CreatedAt), &e.Approvers)
	return e, err
}

// Environments lists a workspace's environments by name.
func (r *Reader) Environments(ctx context.Context, workspace string) ([]Environment, error) {
	return list(ctx, r, scanEnvironment, selectEnvironments+" ORDER BY name", workspace)
}

// Environment returns one environment.
func (r *Reader) Environment(ctx context.Context, env EnvironmentRef) (Environment, error) {
	e, err := scanEnvironment(r.row(r.keyLookupContext(ctx), environmentByName, env.Workspace, env.Environment))
	return e, notFoundIfNoRows(err, "environment", env.Environment)
}

// CreateEnvironment adds an environment with nothing published.
func (s *Store) CreateEnvironment(ctx context.Context, env EnvironmentRef, actor string) error {
	name := env.Environment
	if err := checkSlug("environment", name); err != nil {
		return err
	}
	return s.Update(ctx, env.Workspace, func(tx *Tx) error {
		_, err := tx.Environment(ctx, env)
		if err == nil {
			return fmt.Errorf("environment %q %w", name, ErrExists)
		}
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		if err := tx.addEnvironment(ctx, name); err != nil {
			return err
		}
		return tx.Log(ctx, ledger.Action{Actor: actor, Environment: name, Outcome: "environment_created", Target: name})
	})
}

func (tx *Tx) addEnvironment(ctx context.Context, name string) error {
	const query = "INSERT INTO environments (workspace, name, created_at) VALUES ($1, $2, $3)"
	return tx.exec(ctx, query, tx.Workspace.Name, name, millis(tx.Now()))
}

// SetApprovers says how many different stewards must approve a draft in an environment.
func (s *Store) SetApprovers(ctx context.Context, env EnvironmentRef, approvers int, actor string) error {
	if approvers != 1 && approvers != 2 {
		return fmt.Errorf("%d approvers is %w: use 1 or 2", approvers, ErrInvalid)
	}
	return s.Update(ctx, env.Workspace, func(tx *Tx) error {
		if _, err := tx.Environment(ctx, env); err != nil {
			return err
		}
		const query = "UPDATE environments SET approvers = $3 WHERE workspace = $1 AND name = $2"
		if err := tx.exec(ctx, query, env.Workspace, env.Environment, approvers); err != nil {
			return err
		}
		return tx.Log(ctx, ledger.Action{
			Actor:       actor,
			Environment: env.Environment,
			Outcome:     "environment_changed",
			Target:      env.Environment,
			Detail:      fmt.Sprintf("approvers %d", approvers),
		})
	})
}
