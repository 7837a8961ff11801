package run

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-sql-driver/mysql"

	"github.com/govlint/govlint/internal/govern/enforce"
	"github.com/govlint/govlint/internal/warehouse/dsn"
)

const (
	// The modes that change how SQL is read are turned off. ONLY_FULL_GROUP_BY stays as the server has it.
	mysqlSettings = `SET NAMES utf8mb4, SESSION sql_mode = IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', ''),
SESSION autocommit = 1, SESSION sql_select_limit = DEFAULT`

	// START TRANSACTION READ ONLY would not do: DDL ends that transaction, and then runs.
	mysqlReadOnly = "SET SESSION TRANSACTION READ ONLY"

	mysqlTable        = `SELECT table_schema, table_name, table_type LIKE '%VIEW' FROM information_schema.tables WHERE `
	mysqlExactName    = `table_schema = ? AND table_name = ?`
	mysqlAnyCase      = `LOWER(table_schema) = LOWER(?) AND LOWER(table_name) = LOWER(?) ORDER BY 1, 2`
	mysqlColumns      = `SELECT column_name, LOWER(data_type) FROM information_schema.columns WHERE ` + mysqlExactName + ` ORDER BY ordinal_position`
	mysqlOwnFunctions = `SELECT LOWER(routine_name) FROM information_schema.routines WHERE routine_schema = DATABASE() AND routine_type = 'FUNCTION'`
)

var superuserGrant = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^GRANT (.*,)? ?(ALL PRIVILEGES|SUPER|FILE|CREATE USER|SYSTEM_USER|SYSTEM_VARIABLES_ADMIN|ROLE_ADMIN)(,.*)? ON \*\.\* TO `)
})

type mySQL struct {
	limits Limits
	// idle holds a line for each query that may run at once.
	idle  chan *line
	lines []*line
	// control stops queries.
	control *sql.DB
}

// A line is one connection, which is opened again when it is lost.
type line struct {
	db    *sql.DB
	meter *meter
}

func openMySQL(config *mysql.Config, limits Limits) (*mySQL, error) {
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, errors.New("the URL's tls setting must be true, false, skip-verify or preferred")
	}
	m := &mySQL{limits: limits, idle: make(chan *line, limits.Queries), control: sql.OpenDB(connector)}
	m.control.SetMaxIdleConns(0)
	for range limits.Queries {
		l := &line{meter: &meter{limit: 2*limits.Bytes + responseSlack}}
		metered := config.Clone()
		metered.DialFunc = l.meter.dial
		connector, _ := mysql.NewConnector(metered) // the settings have proved valid
		l.db = sql.OpenDB(connector)
		m.lines = append(m.lines, l)
		m.idle <- l
	}
	return m, nil
}

func (m *mySQL) close() {
	for _, l := range m.lines {
		_ = l.db.Close()
	}
	_ = m.control.Close()
}

// A session is a connection that the server holds read-only.
type session struct {
	*sql.Conn
	meter   *meter
	id      int64
	mariaDB bool
}

func (m *mySQL) session(ctx context.Context, do func(*session) error) error {
	l := <-m.idle // the Warehouse admits no more callers than there are lines
	defer func() { m.idle <- l }()
	s, err := l.open(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	return do(s)
}

func (l *line) open(ctx context.Context) (*session, error) {
	// The driver's own timeout does not cover the greeting.
	ctx, cancel := context.WithTimeout(ctx, dsn.ConnectTimeout)
	defer cancel()
	conn, err := l.db.Conn(ctx)
	if err != nil {
		return nil, mysqlConnectionError(err)
	}
	s := &session{Conn: conn, meter: l.meter}
	if err := s.prepare(ctx); err != nil {
		s.discard()
		return nil, mysqlConnectionError(err)
	}
	return s, nil
}

func (s *session) prepare(ctx context.Context) error {
	for _, statement := range []string{mysqlSettings, mysqlReadOnly} {
		if _, err := s.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	if err := s.QueryRowContext(ctx, "SELECT CONNECTION_ID(), VERSION() LIKE '%MariaDB%'").Scan(&s.id, &s.mariaDB); err != nil {
		return err
	}
	grants, err := s.list(ctx, "SHOW GRANTS") // with those of the active roles
	if slices.ContainsFunc(grants, superuserGrant().MatchString) {
		return ErrSuperuser
	}
	return err
}

// discard closes the connection, where Close would keep it for the next use.
func (s *session) discard() { _ = s.Raw(func(any) error { return driver.ErrBadConn }) }

// list returns the one column of a statement's rows.
func (s *session) list(ctx context.Context, statement string) ([]string, error) {
	rows, err := s.QueryContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []string
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

func (m *mySQL) check(ctx context.Context) error {
	return m.session(ctx, func(*session) error { return nil })
}

func (m *mySQL) relation(ctx context.Context, schema, name string) (relation *enforce.Relation, err error) {
	err = m.session(ctx, func(s *session) (err error) {
		relation, err = s.relation(ctx, schema, name)
		return mysqlError(ctx, err)
	})
	return relation, err
}

func (s *session) relation(ctx context.Context, schema, name string) (*enforce.Relation, error) {
	var r enforce.Relation
	err := s.QueryRowContext(ctx, mysqlTable+mysqlExactName, schema, name).Scan(&r.Schema, &r.Name, &r.View)
	if errors.Is(err, sql.ErrNoRows) {
		err = s.QueryRowContext(ctx, mysqlTable+mysqlAnyCase, schema, name).Scan(&r.Schema, &r.Name, &r.View)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(ctx, mysqlColumns, r.Schema, r.Name)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var column enforce.Column
		if err := rows.Scan(&column.Name, &column.Type); err != nil {
			return nil, err
		}
		r.Columns = append(r.Columns, column)
	}
	return &r, rows.Err()
}

func (m *mySQL) ownFunctions(ctx context.Context, calls enforce.Calls) (own []enforce.OwnFunction, err error) {
	err = m.session(ctx, func(s *session) error {
		names, err := s.list(ctx, mysqlOwnFunctions)
		for _, name := range names {
			if slices.Contains(calls.Functions, name) {
				own = append(own, enforce.OwnFunction{CalledAs: name, Name: name})
			}
		}
		return mysqlError(ctx, err)
	})
	return own, err
}

func (m *mySQL) query(ctx context.Context, statement string, into *Result) error {
	return m.session(ctx, func(s *session) error {
		timeout := fmt.Sprintf("max_execution_time = %d", max(m.limits.Timeout.Milliseconds(), 1))
		if s.mariaDB {
			timeout = fmt.Sprintf("max_statement_time = %f", m.limits.Timeout.Seconds())
		}
		// GROUP_CONCAT would cut its text at 1,024 bytes without a word.
		limits := fmt.Sprintf("SET SESSION %s, SESSION sql_select_limit = %d, SESSION group_concat_max_len = %d", timeout, into.maxRows+1, m.limits.Bytes+responseSlack)
		if _, err := s.ExecContext(ctx, limits); err != nil {
			return mysqlError(ctx, err)
		}
		finished, err := s.read(ctx, statement, into)
		if _, answered := errors.AsType[*mysql.MySQLError](err); !finished && !answered {
			s.discard()
			m.stop(ctx, s.id)
		}
		if s.meter.exceeded.Swap(false) {
			into.Truncated = true
			return nil
		}
		return mysqlError(ctx, err)
	})
}

// stop ends a connection's query in the server, which does not notice that its client has gone.
func (m *mySQL) stop(ctx context.Context, connection int64) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	_, _ = m.control.ExecContext(ctx, fmt.Sprintf("KILL %d", connection)) // if this fails, the server's own time limit ends it
}

// read takes the rows that fit. finished says that the server has sent all that it had.
func (s *session) read(ctx context.Context, statement string, into *Result) (finished bool, err error) {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	rows, err := s.QueryContext(ctx, statement)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return false, err
	}
	kinds := make([]kind, len(types))
	values := make([][]byte, len(types))
	targets := make([]any, len(types))
	for i, column := range types {
		into.Columns = append(into.Columns, column.Name())
		kinds[i] = mysqlKind(column.DatabaseTypeName())
		targets[i] = &values[i]
	}
	for rows.Next() {
		if into.Truncated { // the query has a LIMIT of its own, and Close would read all the rest
			abandon()
			return false, nil
		}
		if err := rows.Scan(targets...); err != nil {
			return false, err
		}
		into.add(kinds, values)
	}
	return rows.Err() == nil, rows.Err()
}

func mysqlKind(dataType string) kind {
	switch {
	case strings.HasSuffix(dataType, "INT"), dataType == "DECIMAL", dataType == "FLOAT", dataType == "DOUBLE", dataType == "YEAR":
		return number
	case strings.HasSuffix(dataType, "BINARY"), strings.HasSuffix(dataType, "BLOB"), dataType == "BIT", dataType == "GEOMETRY", dataType == "VECTOR":
		return binary
	}
	return text
}
