package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// A Publication is an immutable snapshot of a project's policies and catalog.
type Publication struct {
	ID string
	// Snapshot is opaque here, and carries its own format version.
	Snapshot []byte
	// Policies maps each policy's id to the id of its version.
	Policies map[string]string
}

// A StoredPublication is a publication as read back.
type StoredPublication struct {
	ID       string
	Snapshot []byte
	// At is when the workspace first served this content.
	At time.Time
	// Versions numbers the workspace's policy versions, by version id.
	Versions map[string]int
}

// An Origin says how a release came about.
type Origin string

// The origins of a release.
const (
	OriginFiles    Origin = "files"
	OriginRollback Origin = "rollback"
	OriginDraft    Origin = "draft"
)

// A Release is one step in an environment's history.
type Release struct {
	Number      int64     `json:"number"`
	Publication string    `json:"publication"`
	Policies    int       `json:"policies"`
	Origin      Origin    `json:"origin"`
	By          string    `json:"by"`
	At          time.Time `json:"at"`
}

// Publish stores p and points an environment at it. It reports whether that changed anything.
func (tx *Tx) Publish(ctx context.Context, environment string, p Publication, origin Origin, by string) (bool, error) {
	current, err := tx.Environment(ctx, EnvironmentRef{tx.Workspace.Name, environment})
	if err != nil || current.Publication == p.ID {
		return false, err
	}
	if err := tx.addPublication(ctx, p); err != nil {
		return false, err
	}
	return true, tx.release(ctx, environment, p.ID, origin, by)
}

func (tx *Tx) addPublication(ctx context.Context, p Publication) error {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if _, err := zip.Write(p.Snapshot); err != nil {
		return err
	}
	if err := zip.Close(); err != nil {
		return err
	}
	err := tx.exec(ctx, `INSERT INTO publications (workspace, id, published_at, policies, snapshot) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT DO NOTHING`, tx.Workspace.Name, p.ID, millis(tx.Now()), len(p.Policies), packed.Bytes())
	if err != nil {
		return err
	}
	for policy, version := range p.Policies {
		err := tx.exec(ctx, `INSERT INTO policy_versions (workspace, policy, version, number)
			VALUES ($1, $2, $3, (SELECT count(*) + 1 FROM policy_versions WHERE workspace = $1 AND policy = $2))
			ON CONFLICT DO NOTHING`, tx.Workspace.Name, policy, version)
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) release(ctx context.Context, environment, id string, origin Origin, by string) error {
	err := tx.exec(ctx, `INSERT INTO releases (workspace, environment, number, publication, origin, released_by, released_at)
		VALUES ($1, $2, (SELECT coalesce(max(number), 0) + 1 FROM releases WHERE workspace = $1 AND environment = $2), $3, $4, $5, $6)`,
		tx.Workspace.Name, environment, id, string(origin), by, millis(tx.Now()))
	if err != nil {
		return err
	}
	err = tx.exec(ctx, "UPDATE environments SET publication = $3 WHERE workspace = $1 AND name = $2", tx.Workspace.Name, environment, id)
	if err != nil {
		return err
	}
	return tx.Log(ctx, Action{Actor: by, Environment: environment, Outcome: "published", Target: id, Detail: "from " + string(origin)})
}

// Rollback points an environment at a publication that it served before: the
// one whose id begins with prefix or, with none, the one before the current.
func (s *Store) Rollback(ctx context.Context, place EnvironmentRef, prefix, by string) (id string, err error) {
	err = s.Update(ctx, place.Workspace, func(tx *Tx) error {
		history, err := tx.Releases(ctx, place)
		if err != nil {
			return err
		}
		if id, err = rollbackTarget(history, strings.ToLower(prefix)); err != nil {
			return err
		}
		if id == history[0].Publication {
			return fmt.Errorf("%s already serves %s: %w", place.Environment, id, ErrConflict)
		}
		return tx.release(ctx, place.Environment, id, OriginRollback, by)
	})
	return id, err
}

func rollbackTarget(history []Release, prefix string) (string, error) {
	if prefix == "" {
		// Step back from where the current publication was really released, so
		// that a second rollback goes further back instead of undoing the first.
		for i, release := range history {
			if release.Publication == history[0].Publication && release.Origin != OriginRollback && i+1 < len(history) {
				return history[i+1].Publication, nil
			}
		}
		return "", fmt.Errorf("an earlier publication was %w", ErrNotFound)
	}
	id := ""
	for _, release := range history {
		if strings.HasPrefix(release.Publication, prefix) {
			if id != "" && id != release.Publication {
				return "", fmt.Errorf("%q is %w: several publications begin so", prefix, ErrInvalid)
			}
			id = release.Publication
		}
	}
	if id == "" {
		return "", fmt.Errorf("publication %q %w in this environment's history", prefix, ErrNotFound)
	}
	return id, nil
}

// Releases lists an environment's history, the current release first.
func (r *Reader) Releases(ctx context.Context, place EnvironmentRef) ([]Release, error) {
	if _, err := r.Environment(ctx, place); err != nil {
		return nil, err
	}
	return list(ctx, r, func(row scanner) (v Release, err error) {
		err = row.Scan(&v.Number, &v.Publication, &v.Policies, &v.Origin, &v.By, (*millis)(&v.At))
		return v, err
	}, `SELECT r.number, r.publication, p.policies, r.origin, r.released_by, r.released_at
		FROM releases r JOIN publications p ON p.workspace = r.workspace AND p.id = r.publication
		WHERE r.workspace = $1 AND r.environment = $2 ORDER BY r.number DESC`, place.Workspace, place.Environment)
}

// ServedPublications lists the publications that an environment has ever served whose id begins with prefix.
func (r *Reader) ServedPublications(ctx context.Context, place EnvironmentRef, prefix string) ([]string, error) {
	return list(ctx, r, func(row scanner) (id string, err error) {
		err = row.Scan(&id)
		return id, err
	}, "SELECT DISTINCT publication FROM releases WHERE workspace = $1 AND environment = $2 AND substr(publication, 1, $3) = $4 ORDER BY 1",
		place.Workspace, place.Environment, len(prefix), prefix)
}

// Publication reads a publication back.
func (r *Reader) Publication(ctx context.Context, workspace, id string) (StoredPublication, error) {
	p := StoredPublication{ID: id, Versions: map[string]int{}}
	var packed []byte
	err := r.row(ctx, "SELECT published_at, snapshot FROM publications WHERE workspace = $1 AND id = $2", workspace, id).Scan((*millis)(&p.At), &packed)
	if err != nil {
		return p, missing(err, "publication", id)
	}
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		p.Snapshot, err = io.ReadAll(zip)
	}
	if err != nil {
		return p, errors.Join(fmt.Errorf("publication %s is damaged", id), err)
	}
	_, err = list(ctx, r, func(row scanner) (struct{}, error) {
		var version string
		var number int
		err := row.Scan(&version, &number)
		p.Versions[version] = number
		return struct{}{}, err
	}, "SELECT version, number FROM policy_versions WHERE workspace = $1", workspace)
	return p, err
}
