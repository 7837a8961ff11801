package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// versionTable is where goose notes which migrations have run.
const versionTable = "govlint_schema"

func migrations() fs.FS {
	dir, _ := fs.Sub(migrationFiles, "migrations") // fails only on a malformed path
	return dir
}

// latestVersion is the format that this build writes. The files are numbered from 1 without gaps.
func latestVersion() int64 {
	files, _ := fs.ReadDir(migrations(), ".")
	return int64(len(files))
}

// version reads the database's format, which is 0 for a new database. It writes nothing.
func (s *Store) version(ctx context.Context) (int64, error) {
	tableExists := "SELECT count(*) > 0 FROM sqlite_schema WHERE name = $1"
	if s.postgres {
		tableExists = "SELECT to_regclass($1) IS NOT NULL"
	}
	var exists bool
	if err := s.row(ctx, tableExists, versionTable).Scan(&exists); err != nil {
		return 0, err
	}
	if !exists {
		return 0, nil
	}
	var version int64
	if err := s.row(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versionTable).Scan(&version); err != nil {
		return 0, err
	}
	if version > latestVersion() {
		return 0, fmt.Errorf("%w (format %d; this one knows up to %d): upgrade govlint", ErrNewerFormat, version, latestVersion())
	}
	return version, nil
}

// Ping returns an error unless the database answers, and is in the format that this build writes.
func (s *Store) Ping(ctx context.Context) error {
	version, err := s.version(ctx)
	if err != nil {
		return err
	}
	if version != latestVersion() {
		return fmt.Errorf("the database has format %d, not %d", version, latestVersion())
	}
	return nil
}

// migrate applies each file that has not run yet, in a transaction of its own.
func (s *Store) migrate(ctx context.Context, files fs.FS) error {
	dialect := goose.DialectSQLite3
	if s.postgres {
		dialect = goose.DialectPostgres
	}
	provider, err := goose.NewProvider(dialect, s.writers, files,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	if err != nil {
		return fmt.Errorf("upgrade its tables: %w", err)
	}
	return nil
}
