package audit_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/warehouse/audit"
)

// A client is one connection to a real server.
type client struct {
	t *testing.T
	*sql.Conn
}

func connect(t *testing.T, driver, address string) client {
	t.Helper()
	db, err := sql.Open(driver, address)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		conn.Close()
		db.Close()
	})
	return client{t, conn}
}

func (c client) run(statement string, args ...any) {
	c.t.Helper()
	if _, err := c.ExecContext(context.Background(), statement, args...); err != nil {
		c.t.Fatalf("%s: %v", statement, err)
	}
}

func (c client) refused(statement string) {
	c.t.Helper()
	if _, err := c.ExecContext(context.Background(), statement); err == nil {
		c.t.Fatalf("%s ran", statement)
	}
}

// linesOf audits a log that other tests also write to. It keeps the lines of the users with a suffix, and drops the suffix.
func linesOf(t *testing.T, log, suffix string) (own []string) {
	t.Helper()
	config := fmt.Sprintf("audit: {logins: [{names: [desk%s], role: desk}]}", suffix)
	r := runOn(t, load(t, config), audit.Options{ListUnchecked: true}, strings.NewReader(log))
	for _, group := range r.Unchecked {
		for _, at := range group.Places {
			if strings.HasSuffix(at.User, suffix) {
				t.Errorf("line %d is not checked: %s", at.Line, group.Cause)
			}
		}
	}
	for _, line := range lines(r) {
		if strings.Contains(line, suffix) {
			own = append(own, strings.ReplaceAll(strings.ReplaceAll(line, suffix, ""), "desk/desk", "desk"))
		}
	}
	slices.Sort(own)
	return own
}

func TestOnPostgreSQL(t *testing.T) {
	server := connect(t, "pgx", testenv.Setting(t, "GOVLINT_TEST_POSTGRES", "the URL of a PostgreSQL superuser"))
	formats := []string{"stderr", "csvlog", "jsonlog"}
	starts := map[string]int64{}
	for _, format := range formats {
		var size sql.NullInt64
		if err := server.QueryRowContext(t.Context(), "SELECT (pg_stat_file(pg_current_logfile($1))).size", format).Scan(&size); err != nil || !size.Valid {
			testenv.Missing(t, "needs a PostgreSQL that collects its log as "+format+", as .ci/services starts one")
		}
		starts[format] = size.Int64
	}
	suffix := "_" + strings.ToLower(rand.Text()[:8])
	for _, user := range []string{"desk", "vet"} {
		server.run(fmt.Sprintf("CREATE ROLE %s LOGIN; ALTER ROLE %[1]s SET log_statement = 'all'", user+suffix))
		t.Cleanup(func() { server.run("DROP ROLE " + user + suffix) })
	}
	address, _ := url.Parse(testenv.Postgres(t))
	connect(t, "pgx", address.String()).run(schema + fmt.Sprintf(`GRANT desk%s TO vet%[1]s; ALTER ROLE vet%[1]s NOINHERIT;
		GRANT SELECT ON owners, reminders, visits TO PUBLIC; GRANT CREATE ON SCHEMA public TO PUBLIC`, suffix))
	as := func(user string) client {
		address.User = url.User(user + suffix)
		return connect(t, "pgx", address.String())
	}
	desk, vet := as("desk"), as("vet")
	desk.run("CREATE TABLE list AS -- a \"copy\"\nSELECT email AS e\n\tFROM owners; GRANT SELECT ON list TO vet" + suffix)
	vet.run("SELECT e FROM list WHERE length($1) > 0", "it's,\na canary")
	vet.refused("SELECT amount FROM bills")
	vet.run("PREPARE p AS SELECT addressee FROM reminders")
	vet.run("SET ROLE desk" + suffix)
	vet.run("EXECUTE p")
	vet.run("CREATE TEMP TABLE t AS SELECT email FROM owners; GRANT SELECT ON t TO vet" + suffix)
	vet.run("RESET ROLE")
	vet.run("SELECT * FROM t")
	vet.run("SELECT 'the last line'")

	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			var log []byte
			for !strings.Contains(string(log), "the last line") { // another process writes the files
				time.Sleep(20 * time.Millisecond)
				err := server.QueryRowContext(t.Context(), "SELECT pg_read_binary_file(pg_current_logfile($1), $2, 1 << 29)", format, starts[format]).Scan(&log)
				if err != nil {
					t.Fatal(err)
				}
			}
			wantLines(t, linesOf(t, string(log), suffix), `
				read desk owners.email output x1
				copy desk list.e<owners.email
				read vet list.e<owners.email output x1
				mask-required vet list.e<owners.email x1
				failed vet bills.amount access-denied
				read vet/desk reminders.addressee<owners.email output x1
				read vet/desk owners.email output x1
				read vet owners.email output x1
				mask-required vet owners.email x1`)
		})
	}
}

func TestOnMySQL(t *testing.T) {
	config := testenv.MySQL(t)
	server := connect(t, "mysql", config.FormatDSN())
	for statement := range strings.Lines(schema) {
		server.run(statement)
	}
	suffix := "_" + strings.ToLower(rand.Text()[:8])
	for _, user := range []string{"desk" + suffix, "vet" + suffix} {
		server.run("CREATE USER " + user)
		t.Cleanup(func() { server.run("DROP USER " + user) })
		server.run("GRANT ALL ON " + config.DBName + ".* TO " + user)
	}
	server.run("DROP TABLE bills")
	general, slow := filepath.Join(t.TempDir(), "general.log"), filepath.Join(t.TempDir(), "slow.log")
	server.run(fmt.Sprintf("SET GLOBAL general_log_file = '%s', GLOBAL slow_query_log_file = '%s', GLOBAL log_slow_extra = ON", general, slow))
	server.run("SET GLOBAL general_log = ON, GLOBAL slow_query_log = ON")
	stop := func() { server.run("SET GLOBAL general_log = OFF, GLOBAL slow_query_log = OFF") }
	t.Cleanup(stop)
	as := func(user string) client {
		config.User = user + suffix
		c := connect(t, "mysql", config.FormatDSN())
		c.run("SET long_query_time = 0")
		return c
	}
	desk, vet := as("desk"), as("vet")
	desk.run("CREATE TABLE list AS -- a copy\nSELECT email AS e\n\tFROM owners")
	desk.run("DO 1") // the slow log gets a statement only after its client has the answer
	vet.run("SELECT e FROM list WHERE length(?) > 0", "it's,\na canary")
	vet.refused("SELECT amount FROM bills")
	vet.run("PREPARE p FROM 'SELECT addressee FROM reminders'")
	vet.run("EXECUTE p")
	vet.run("DO 1")
	stop()

	const both = `
		read desk owners.email output x1
		copy desk list.e<owners.email
		read vet list.e<owners.email output x1
		mask-required vet list.e<owners.email x1
		read vet reminders.addressee<owners.email output x1
		mask-required vet reminders.addressee<owners.email x1
	`
	for path, want := range map[string]string{
		general: both + "read vet bills.amount output x1\naccess-denied vet bills.amount x1",
		slow:    both + "failed vet bills.amount access-denied",
	} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			log, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			wantLines(t, linesOf(t, string(log), suffix), want)
		})
	}
}
