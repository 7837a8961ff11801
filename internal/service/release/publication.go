// Package release moves a project's policies and catalog into the store,
// and compiles them back out for the tools.
package release

import (
	"context"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/service/store"
)

// Prepare encodes a snapshot for store.Tx.Publish. It compiles what it encoded,
// so nothing is stored that a server could not serve.
func Prepare(snapshot *project.Snapshot) (store.Publication, error) {
	data, err := snapshot.Encode()
	if err != nil {
		return store.Publication{}, err
	}
	p := store.Publication{ID: project.SnapshotID(data), Snapshot: data, Policies: map[string]string{}}
	compiled, err := Compile(store.StoredPublication{ID: p.ID, Snapshot: data})
	if err != nil {
		return p, err
	}
	for pol, version := range compiled.versions {
		p.Policies[pol.ID()] = version.ID
	}
	return p, nil
}

// Publish points an environment at a snapshot of a project's files, and returns
// the publication's id. guard, if not nil, runs first under the workspace's
// lock, and can refuse.
func Publish(ctx context.Context, db *store.Store, place store.EnvironmentRef, snapshot *project.Snapshot, by string, guard func(*store.Tx) error) (id string, changed bool, err error) {
	p, err := Prepare(snapshot)
	if err != nil {
		return "", false, err
	}
	err = db.Update(ctx, place.Workspace, func(tx *store.Tx) error {
		if guard != nil {
			if err := guard(tx); err != nil {
				return err
			}
		}
		changed, err = tx.Publish(ctx, place.Environment, p, store.OriginFiles, by)
		return err
	})
	return p.ID, changed, err
}

// A Version names one content of a policy. Number counts from 1 in each workspace.
type Version struct {
	PolicyID, ID string
	Number       int
}

func versionOf(pol *policy.Policy, numbers map[string]int) Version {
	id := pol.VersionID()
	return Version{pol.ID(), id, max(numbers[id], 1)}
}
