package query_test

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/client"
	"github.com/govlint/govlint/mcp"
)

// thousand has 1,000 rows, and endless keeps either engine busy for hours.
const (
	thousand = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) "
	endless  = thousand + "SELECT sum(a.i + b.i + c.i + d.i) FROM n a, n b, n c, n d"
)

func TestRowsAndBytesAreCapped(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		agent := coach(db.serve(db.fillGym(), mcp.Warehouse{MaxRows: 200, MaxBytes: 5000}), "kim")
		for _, c := range []struct {
			sql           string
			maxRows, want int
			truncated     string
		}{
			{"SELECT i FROM n", 0, 100, "true"},
			{"SELECT i FROM n", 5000, 200, "true"},
			{"SELECT i FROM n WHERE i <= 3", 3, 3, "false"},
			{"SELECT i FROM n UNION ALL SELECT i FROM n", 3, 3, "true"},
			{"SELECT a.i FROM n a, n b, n c LIMIT 999999999", 3, 3, "true"},
			{"SELECT repeat('x', 1000) FROM n", 0, 4, "true"},
			{"SELECT repeat('x', 3000000) FROM n WHERE i < 3", 0, 0, "true"},
			{"SELECT 1", 0, 1, "false"},
		} {
			answer := ask(agent, "run_query", arguments{SQL: thousand + c.sql, MaxRows: c.maxRows}).Want(t, "truncated", c.truncated)
			if got := len(answer.At("rows").List()); got != c.want {
				t.Errorf("%s: %d rows, want %d", c.sql, got, c.want)
			}
		}
		db.waitForQueries(0)
	})
}

// waitForQueries waits until the engine runs so many of the tests' long queries for the login.
func (db *database) waitForQueries(want int) {
	db.t.Helper()
	count := db.pick(
		"SELECT count(*) FROM pg_stat_activity WHERE usename = $1 AND state = 'active' AND query LIKE 'FETCH%'",
		"SELECT count(*) FROM information_schema.processlist WHERE user = ? AND info LIKE 'WITH%'")
	var got int
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		mcptest.Check(db.t, db.admin.QueryRowContext(db.t.Context(), count, db.login).Scan(&got))
		if got == want {
			return
		}
	}
	db.t.Fatalf("%d queries are running, want %d", got, want)
}

func TestTimeIsCapped(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		agent := coach(db.serve(db.fillGym(), mcp.Warehouse{Timeout: time.Second}), "kim")
		run(agent, endless).Want(t, "error.code", "query_timeout")
		db.waitForQueries(0)
		run(agent, "SELECT 1").Want(t, "rows", "[[1]]")
	})
}

var quiet = slog.New(slog.DiscardHandler)

const cancelFirst = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`

func TestAQueryWaitsItsTurnAndCanBeCancelledOverHTTP(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		server := db.serve(db.fillGym(), mcp.Warehouse{MaxQueries: 1})
		agent := coach(server, "kim")
		answered := make(chan mcptest.JSON)
		go func() {
			response, _ := agent.Send(mcptest.Message("run_query", "%s", arguments{SQL: endless}))
			answered <- mcptest.Payload(response.Body.At("result"))
		}()
		db.waitForQueries(1)

		other := coach(server, "kim")
		other.Post(cancelFirst)
		run(other, "SELECT 1").Want(t, "error.code", "warehouse_busy")
		db.waitForQueries(1)

		agent.Post(cancelFirst)
		(<-answered).Want(t, "error.code", "query_cancelled")
		db.waitForQueries(0)
		run(other, "SELECT 1").Want(t, "rows", "[[1]]")
	})
}

func TestCancellingOverStdioStopsTheQuery(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		project := db.fillGym()
		server := db.serve(project, mcp.Warehouse{})
		token := coach(server, "kim").Token
		for _, serve := range []func(context.Context, io.Reader, io.Writer) error{
			func(ctx context.Context, in io.Reader, out io.Writer) error {
				return mcp.ServeStdio(ctx, in, out, "coach", mcp.Options{Project: project, Warehouse: mcp.Warehouse{URL: db.url}})
			},
			func(ctx context.Context, in io.Reader, out io.Writer) error {
				return client.Serve(ctx, in, out, server.URL, client.Credential{Token: token}, quiet)
			},
		} {
			in, requests := io.Pipe()
			replies, out := io.Pipe()
			ctx, stop := context.WithCancel(t.Context())
			done := make(chan error, 1)
			go func() { done <- serve(ctx, in, out) }()
			send := func(message string) {
				_, err := io.WriteString(requests, message+"\n")
				mcptest.Check(t, err)
			}
			long := mcptest.Message("run_query", "%s", arguments{SQL: endless})

			send(long)
			db.waitForQueries(1)
			send(cancelFirst)
			db.waitForQueries(0)
			send(mcptest.Message("run_query", `{"sql":"SELECT 7"}`))
			line, err := bufio.NewReader(replies).ReadString('\n')
			mcptest.Check(t, err)
			mcptest.JSON(line).Want(t, "result.structuredContent.rows", "[[7]]")

			send(long)
			db.waitForQueries(1)
			stop() // as a signal does
			mcptest.Check(t, <-done)
			db.waitForQueries(0)
		}
	})
}

func TestASuperuserIsRefused(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		project := gymProject(t, db.dialect)
		refused := func(url string) {
			t.Helper()
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			mcptest.Check(t, err)
			ctx, stop := context.WithTimeout(t.Context(), 10*time.Second)
			defer stop()
			err = mcp.Serve(ctx, listener, mcp.HTTPOptions{}, mcp.Options{Project: project, Warehouse: mcp.Warehouse{URL: url}})
			if err == nil || !strings.Contains(err.Error(), "superuser") {
				t.Errorf("got %v", err)
			}
		}
		refused(db.adminURL)
		db.exec(db.pick("GRANT pg_read_server_files TO ", "GRANT FILE, PROCESS ON *.* TO ") + db.login)
		refused(db.url)
	})
}

func TestTheEngineHoldsTheConnectionReadOnly(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		project := db.fillGym()
		// A steward vouches for a function that writes, and that has the right to.
		write(t, project, "policies/functions.yaml", "apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: functions}\n"+
			"spec: {selector: {tables: [plans]}, accessControl: {readOnlyFunctions: [tally]}}\n")
		db.exec(db.pick(
			"CREATE FUNCTION tally() RETURNS int LANGUAGE sql SECURITY DEFINER AS 'INSERT INTO drafts VALUES (1) RETURNING id'",
			"CREATE FUNCTION tally() RETURNS int DETERMINISTIC BEGIN INSERT INTO drafts VALUES (1); RETURN 1; END"))
		wantText(t, run(coach(db.serve(project, mcp.Warehouse{}), "kim"), "SELECT tally()"), "the connection is read-only")
	})
}

func TestTheToolWorksAgainWhenPostgresIsBack(t *testing.T) {
	t.Parallel()
	own := mcptest.OwnPostgres(t)
	db := openPostgres(t, own.URL)
	db.admin.SetMaxIdleConns(0)
	project := db.fillGym()
	own.Crash()
	agent := coach(db.serve(project, mcp.Warehouse{}), "kim")
	wantText(t, run(agent, "SELECT count(*) FROM lockers").Want(t, "error.code", "warehouse_unavailable"), "The warehouse is not available")
	run(agent, "SELECT ssn FROM members").Want(t, "verdict", "fail")
	own.Start()
	run(agent, "SELECT count(*) FROM lockers").Want(t, "rows", "[[2]]")
	own.Crash()
	own.Start()
	run(agent, "SELECT count(*) FROM lockers").Want(t, "rows", "[[2]]")
}

func TestTheToolWorksAgainWhenMySQLLetsItIn(t *testing.T) {
	t.Parallel()
	db := openMySQL(t)
	agent := coach(db.serve(db.fillGym(), mcp.Warehouse{MaxQueries: 1}), "kim")
	run(agent, "SELECT count(*) FROM lockers").Want(t, "rows", "[[2]]")
	var connection string
	mcptest.Check(t, db.admin.QueryRowContext(t.Context(), "SELECT id FROM information_schema.processlist WHERE user = ?", db.login).Scan(&connection))
	db.exec("ALTER USER " + db.login + " ACCOUNT LOCK; KILL " + connection)
	run(agent, "SELECT count(*) FROM lockers").Want(t, "error.code", "warehouse_unavailable")
	db.exec("ALTER USER " + db.login + " ACCOUNT UNLOCK")
	run(agent, "SELECT count(*) FROM lockers").Want(t, "rows", "[[2]]")
}
