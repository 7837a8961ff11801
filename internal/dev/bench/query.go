//go:build bench

package main

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/govlint/govlint/internal/govern/enforce"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/run"
)

const (
	ticketCount  = 1_000_000
	ticketsTable = "CREATE TABLE tickets (id bigint PRIMARY KEY, team text, subject text);"
	// Each team has a tenth of the rows. The role %[1]s is under row security, and govlint's login, %[2]s, is not.
	ticketsSetUp = ticketsTable + `
INSERT INTO tickets SELECT i, 'team' || i %% 10, md5(i::text) FROM generate_series(1, %[3]d) i; ANALYZE tickets;
GRANT SELECT ON tickets TO %[1]s, %[2]s; ALTER TABLE tickets ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_team ON tickets TO %[1]s USING (team = 'team3')`
	ticketsPolicy = `apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: own-team}
spec:
  selector: {tables: [tickets]}
  rowFilter: {rules: [{roles: [support], expression: "team = {caller.team}"}]}
`
	lookUpsInRound = 200
)

// queryRows times a look-up by key inside PostgreSQL: as run_query rewrites it, and under the engine's own row security.
func queryRows(b *bench) {
	const work = "A look-up by key in a filtered table of 1,000,000 rows, as `run_query` rewrites it: PostgreSQL's time to plan and run it"
	const other = "PostgreSQL's own row security"
	adminURL := os.Getenv("GOVLINT_TEST_POSTGRES")
	if adminURL == "" {
		b.rows = append(b.rows, line(work, "", other, "not installed", ""))
		return
	}
	ctx := context.Background()
	name := "govlint_" + strings.ToLower(rand.Text()[:12])
	password := rand.Text()
	admin := must(pgx.Connect(ctx, adminURL))
	defer admin.Close(ctx)
	must(admin.Exec(ctx, "CREATE DATABASE "+name))
	must(admin.Exec(ctx, fmt.Sprintf("CREATE ROLE %[1]s_secured LOGIN PASSWORD '%[2]s'; CREATE ROLE %[1]s_reader LOGIN BYPASSRLS PASSWORD '%[2]s'", name, password)))
	defer func() {
		must(admin.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)"))
		must(admin.Exec(ctx, fmt.Sprintf("DROP ROLE %[1]s_secured, %[1]s_reader", name)))
	}()
	address := must(url.Parse(adminURL))
	address.Path = "/" + name
	owner := must(pgx.Connect(ctx, address.String()))
	defer owner.Close(ctx)
	must(owner.Exec(ctx, fmt.Sprintf(ticketsSetUp, name+"_secured", name+"_reader", ticketCount)))

	address.User = url.UserPassword(name+"_secured", password)
	secured := must(pgx.Connect(ctx, address.String()))
	defer secured.Close(ctx)
	address.User = url.UserPassword(name+"_reader", password)
	reader := must(pgx.Connect(ctx, address.String()))
	defer reader.Close(ctx)

	rewrite := b.ticketRewriter(ctx, address.String())
	asWritten := func(sql string) string { return sql }
	times := inTurn(9, lookUps(ctx, reader, rewrite), lookUps(ctx, secured, asWritten))
	b.compare(work, times[0].wall, "", rival{other, times[1].wall})
}

// ticketRewriter returns what turns an agent's SQL into the SQL that run_query sends.
func (b *bench) ticketRewriter(ctx context.Context, address string) func(string) string {
	warehouse := must(run.Open(address, run.Limits{}))
	defer warehouse.Close()
	tickets := must(warehouse.Relation(ctx, "public", "tickets"))
	dir := b.folder(map[string]string{
		"govlint.yaml": "dialect: postgres\ncatalog: [schema.sql]\ndefault_schema: public\n", "schema.sql": ticketsTable, "policies/own-team.yaml": ticketsPolicy,
	})
	engine := must(project.Load(project.Dir(dir), project.Options{})).Engine().ForCaller(map[string]string{"team": "team3"})
	return func(sql string) string {
		query := must(enforce.Read(engine, sql, evaluator.Context{Role: "support", Now: time.Now()}))
		plan := query.Rewrite(func(*resolver.Table) *enforce.Relation { return tickets })
		if len(plan.Violations) > 0 {
			panic(plan.Violations[0].Message)
		}
		return plan.SQL
	}
}

// lookUps returns the median of the times that the server itself reports, for keys of the caller's team.
func lookUps(ctx context.Context, conn *pgx.Conn, rewrite func(string) string) func() usage {
	return func() usage {
		statements := make([]string, lookUpsInRound)
		for i := range statements {
			statements[i] = rewrite(fmt.Sprintf("SELECT id, subject FROM tickets WHERE id = %d", 10*mathrand.IntN(ticketCount/10)+3))
		}
		runs := make([]usage, len(statements))
		for i, sql := range statements {
			var explained []struct {
				Plan struct {
					Rows float64 `json:"Actual Rows"`
				}
				Planning  float64 `json:"Planning Time"`
				Execution float64 `json:"Execution Time"`
			}
			check(conn.QueryRow(ctx, "EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) "+sql, pgx.QueryExecModeExec).Scan(&explained))
			if explained[0].Plan.Rows != 1 {
				panic("no row for " + sql)
			}
			runs[i].wall = time.Duration((explained[0].Planning + explained[0].Execution) * float64(time.Millisecond))
		}
		return median(runs)
	}
}
