package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresConnections    = 16
	postgresConnectTimeout = 5 * time.Second
	// postgresConnectionLifetime lets the pool recover from a switchover, after which the old
	// primary may stay up and refuse only writes.
	postgresConnectionLifetime = 5 * time.Minute
)

func (s *Store) openPostgres(ctx context.Context, config Config) error {
	connection, err := pgx.ParseConfig(config.Database)
	if err != nil {
		// The driver's message quotes the URL, and hides the password only if the URL is nearly right.
		return errors.New("cannot parse its URL: write postgres://USER:PASSWORD@HOST:PORT/NAME " +
			"with the password percent-encoded, and check settings such as sslmode and sslrootcert")
	}
	if connection.ConnectTimeout == 0 {
		connection.ConnectTimeout = postgresConnectTimeout
	}
	db := stdlib.OpenDB(*connection, stdlib.OptionAfterConnect(configureSession))
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxLifetime(postgresConnectionLifetime)
	s.postgres = true
	s.readers = db
	s.writers = db
	s.db = db

	version, err := s.version(ctx)
	if err != nil {
		return err
	}
	if version == 0 && config.MustExist {
		return errNeverUsed
	}
	if version < latestVersion() {
		if err := s.migrateUnderLock(ctx); err != nil {
			return err
		}
	}
	return s.ensureDefaultWorkspace(ctx)
}

// configureSession overrides the server's defaults where they would break a promise: a commit
// must be on disk, and a replica that vanishes must not keep its workspace locked.
func configureSession(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SELECT
		set_config('idle_in_transaction_session_timeout', '60s', false),
		set_config('default_transaction_isolation', 'read committed', false),
		set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)`)
	return err
}

// migrationLock is the key of the advisory lock under which replicas take turns to migrate.
// It is "govlint" in ASCII.
const migrationLock = 0x676f766c696e74

func (s *Store) migrateUnderLock(ctx context.Context) error {
	conn, err := s.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "SELECT pg_advisory_lock($1)", migrationLock); err != nil {
		return err
	}
	// A newer govlint may have upgraded the database while this one waited for the lock.
	_, err = s.version(ctx)
	if err == nil {
		err = s.migrate(ctx, migrations())
	}
	_, unlockErr := conn.ExecContext(context.WithoutCancel(ctx), "SELECT pg_advisory_unlock($1)", migrationLock)
	return errors.Join(err, unlockErr)
}
