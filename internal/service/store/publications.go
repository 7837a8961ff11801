package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// A Publication is an immutable snapshot of a project's policies and catalog.
type Publication struct {
	ID string
	// Snapshot is encoded by package project, and carries its own format version.
	Snapshot []byte
	// Policies maps each policy's id to the id of its version.
	Policies map[string]string
}

// A StoredPublication is a publication as it is read back from the database.
type StoredPublication struct {
	ID       string
	Snapshot []byte
	// At is when the workspace first served this content.
	At time.Time
	// Versions numbers the workspace's policy versions, by version id.
	Versions map[string]int
}

// addPublication stores a publication unless the workspace has it, and numbers its new policy versions.
func (tx *Tx) addPublication(ctx context.Context, p Publication) error {
	const (
		insertPublication = `INSERT INTO publications (workspace, id, published_at, policies, snapshot)
			VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`
		insertVersion = `INSERT INTO policy_versions (workspace, policy, version, number)
			VALUES ($1, $2, $3, (SELECT count(*) + 1 FROM policy_versions WHERE workspace = $1 AND policy = $2))
			ON CONFLICT DO NOTHING`
	)
	compressed, err := compress(p.Snapshot)
	if err != nil {
		return err
	}
	workspace := tx.Workspace.Name
	if err := tx.exec(ctx, insertPublication, workspace, p.ID, millis(tx.Now()), len(p.Policies), compressed); err != nil {
		return err
	}
	for policy, version := range p.Policies {
		if err := tx.exec(ctx, insertVersion, workspace, policy, version); err != nil {
			return err
		}
	}
	return nil
}

// Publication returns one of a workspace's publications.
func (r *Reader) Publication(ctx context.Context, workspace, id string) (StoredPublication, error) {
	const query = "SELECT published_at, snapshot FROM publications WHERE workspace = $1 AND id = $2"
	p := StoredPublication{ID: id}
	var compressed []byte
	err := r.row(ctx, query, workspace, id).Scan((*millis)(&p.At), &compressed)
	if err != nil {
		return p, notFoundIfNoRows(err, "publication", id)
	}
	p.Snapshot, err = decompress(compressed)
	if err != nil {
		return p, errors.Join(fmt.Errorf("publication %s is damaged", id), err)
	}
	p.Versions, err = r.versionNumbers(ctx, workspace)
	return p, err
}

func (r *Reader) versionNumbers(ctx context.Context, workspace string) (map[string]int, error) {
	numbers := map[string]int{}
	read := func(row scanner) error {
		var version string
		var number int
		err := row.Scan(&version, &number)
		numbers[version] = number
		return err
	}
	err := r.eachRow(ctx, read, "SELECT version, number FROM policy_versions WHERE workspace = $1", workspace)
	return numbers, err
}

func compress(data []byte) ([]byte, error) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	if _, err := w.Write(data); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return compressed.Bytes(), nil
}

func decompress(compressed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
