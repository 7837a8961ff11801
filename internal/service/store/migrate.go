package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var embedded embed.FS

const (
	versionTable = "govlint_schema"
	// migrationLock is the advisory lock under which replicas take turns to migrate.
	migrationLock = 0x676f766c696e74
)

func migrations() fs.FS {
	dir, _ := fs.Sub(embedded, "migrations") // fails only on a malformed path
	return dir
}

// latestVersion relies on the files being numbered from 1 without gaps.
func latestVersion() int64 {
	files, _ := fs.ReadDir(migrations(), ".")
	return int64(len(files))
}

// version reads the database's version, 0 if it is new, and writes nothing.
func (s *Store) version(ctx context.Context) (int64, error) {
	exists := "SELECT count(*) > 0 FROM sqlite_schema WHERE name = $1"
	if s.postgres {
		exists = "SELECT to_regclass($1) IS NOT NULL"
	}
	var found bool
	if err := s.row(ctx, exists, versionTable).Scan(&found); err != nil || !found {
		return 0, err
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

// Ping reports whether the database answers, in the format that this build writes.
func (s *Store) Ping(ctx context.Context) error {
	version, err := s.version(ctx)
	if err == nil && version != latestVersion() {
		return fmt.Errorf("the database has format %d, not %d", version, latestVersion())
	}
	return err
}

func (s *Store) migrateLocked(ctx context.Context) error {
	conn, err := s.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "SELECT pg_advisory_lock($1)", migrationLock); err != nil {
		return err
	}
	if _, err = s.version(ctx); err == nil {
		err = s.migrate(ctx, migrations())
	}
	_, unlockErr := conn.ExecContext(context.WithoutCancel(ctx), "SELECT pg_advisory_unlock($1)", migrationLock)
	return errors.Join(err, unlockErr)
}

// migrate applies each missing file in a transaction of its own.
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
