package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/service/ledger"
)

// An Origin says how a release came about.
type Origin string

// The origins of a release.
const (
	OriginFiles    Origin = "files"
	OriginRollback Origin = "rollback"
	OriginDraft    Origin = "draft"
)

// A Release is one step in an environment's history: it began to serve a publication.
type Release struct {
	Number      int64     `json:"number"`
	Publication string    `json:"publication"`
	Policies    int       `json:"policies"`
	Origin      Origin    `json:"origin"`
	By          string    `json:"by"`
	At          time.Time `json:"at"`
}

// Publish stores p and makes an environment serve it. It reports whether that changed anything.
func (tx *Tx) Publish(ctx context.Context, environment string, p Publication, origin Origin, actor string) (bool, error) {
	current, err := tx.Environment(ctx, EnvironmentRef{Workspace: tx.Workspace.Name, Environment: environment})
	if err != nil {
		return false, err
	}
	if current.Publication == p.ID {
		return false, nil
	}
	if err := tx.addPublication(ctx, p); err != nil {
		return false, err
	}
	return true, tx.addRelease(ctx, environment, p.ID, origin, actor)
}

func (tx *Tx) addRelease(ctx context.Context, environment, publication string, origin Origin, actor string) error {
	const (
		insertRelease = `INSERT INTO releases (workspace, environment, number, publication, origin, released_by, released_at)
			VALUES ($1, $2, (SELECT coalesce(max(number), 0) + 1 FROM releases WHERE workspace = $1 AND environment = $2),
				$3, $4, $5, $6)`
		updateEnvironment = "UPDATE environments SET publication = $3 WHERE workspace = $1 AND name = $2"
	)
	workspace := tx.Workspace.Name
	if err := tx.exec(ctx, insertRelease, workspace, environment, publication, string(origin), actor, millis(tx.Now())); err != nil {
		return err
	}
	if err := tx.exec(ctx, updateEnvironment, workspace, environment, publication); err != nil {
		return err
	}
	return tx.Log(ctx, ledger.Action{
		Actor:       actor,
		Environment: environment,
		Outcome:     "published",
		Target:      publication,
		Detail:      "from " + string(origin),
	})
}

// Rollback makes an environment serve a publication that it served before, and returns its id.
// That is the one whose id begins with prefix or, if prefix is empty, the one before the current one.
func (s *Store) Rollback(ctx context.Context, env EnvironmentRef, prefix, actor string) (id string, err error) {
	err = s.Update(ctx, env.Workspace, func(tx *Tx) error {
		history, err := tx.Releases(ctx, env)
		if err != nil {
			return err
		}
		if prefix == "" {
			id, err = previousPublication(history)
		} else {
			id, err = publicationWithPrefix(history, strings.ToLower(prefix))
		}
		if err != nil {
			return err
		}
		if id == history[0].Publication {
			return fmt.Errorf("%s already serves %s: %w", env.Environment, id, ErrConflict)
		}
		return tx.addRelease(ctx, env.Environment, id, OriginRollback, actor)
	})
	return id, err
}

// previousPublication returns what was served before the current publication was released. It
// passes over releases that were rollbacks, so that a second rollback goes further back and does
// not undo the first.
func previousPublication(history []Release) (string, error) {
	for i, release := range history {
		releasedCurrent := release.Publication == history[0].Publication && release.Origin != OriginRollback
		if releasedCurrent && i+1 < len(history) {
			return history[i+1].Publication, nil
		}
	}
	return "", fmt.Errorf("an earlier publication was %w", ErrNotFound)
}

// RolledBack reports whether an environment's current publication does not build on one that it
// served, because a rollback went to before it. history has the current release first.
func RolledBack(history []Release, publication string) bool {
	// resumeAt is the target of a rollback. All that was released between the two is undone.
	resumeAt := ""
	for _, release := range history {
		if resumeAt != "" && release.Publication != resumeAt {
			continue
		}
		if release.Publication == publication {
			return false
		}
		resumeAt = ""
		if release.Origin == OriginRollback {
			resumeAt = release.Publication
		}
	}
	return true
}

func publicationWithPrefix(history []Release, prefix string) (string, error) {
	found := ""
	for _, release := range history {
		if !strings.HasPrefix(release.Publication, prefix) {
			continue
		}
		if found != "" && found != release.Publication {
			return "", fmt.Errorf("%q is %w: several publications begin so", prefix, ErrInvalid)
		}
		found = release.Publication
	}
	if found == "" {
		return "", fmt.Errorf("publication %q %w in this environment's history", prefix, ErrNotFound)
	}
	return found, nil
}

func scanRelease(row scanner) (Release, error) {
	var r Release
	err := row.Scan(&r.Number, &r.Publication, &r.Policies, &r.Origin, &r.By, (*millis)(&r.At))
	return r, err
}

// Releases lists an environment's history, the current release first.
func (r *Reader) Releases(ctx context.Context, env EnvironmentRef) ([]Release, error) {
	if _, err := r.Environment(ctx, env); err != nil {
		return nil, err
	}
	const query = `SELECT r.number, r.publication, p.policies, r.origin, r.released_by, r.released_at
		FROM releases r JOIN publications p ON p.workspace = r.workspace AND p.id = r.publication
		WHERE r.workspace = $1 AND r.environment = $2 ORDER BY r.number DESC`
	return list(ctx, r, scanRelease, query, env.Workspace, env.Environment)
}

// ServedPublications lists the ids that begin with prefix, among the publications that an
// environment has ever served.
func (r *Reader) ServedPublications(ctx context.Context, env EnvironmentRef, prefix string) ([]string, error) {
	scanID := func(row scanner) (string, error) {
		var id string
		err := row.Scan(&id)
		return id, err
	}
	const query = `SELECT DISTINCT publication FROM releases
		WHERE workspace = $1 AND environment = $2 AND substr(publication, 1, $3) = $4 ORDER BY 1`
	return list(ctx, r, scanID, query, env.Workspace, env.Environment, len(prefix), prefix)
}
