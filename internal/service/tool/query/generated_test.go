package query_test

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/querygen"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/mcp"
)

var seeds = flag.Uint64("seeds", 100, "how many queries of each kind to generate")

// Hidden numbers are this and a little more, so that sums of a few of them begin alike too.
const hiddenNumber = 90210000

const generatedPolicies = `apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: masked}
spec:
  selector: {columns: [people.email]}
  accessControl:
    masking: {type: partial, exemptRoles: [filtered], satisfiedBy: [mod], rewrite: "mod({}, 3)"}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: people}
spec:
  selector: {tables: [people]}
  rowFilter: {rules: [{roles: [filtered, masked], expression: "city <> {caller.city} OR city IS NULL"}]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: loans}
spec:
  selector: {tables: [loans]}
  rowFilter: {rules: [{roles: [filtered, masked], expression: "book IN (SELECT book FROM books WHERE stock > 0)"}]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: books}
spec:
  selector: {tables: [books]}
  classification: {sensitivity: public, category: stock}
`

// The hidden rows are the first of people and of loans. They share keys with the others.
var generatedRows = strings.ReplaceAll(`
INSERT INTO people VALUES (1, H1, H2, 4), (H3, 2, H4, 4), (1, 2, H5, 1), (2, 1, H6, 2), (3, NULL, H7, NULL), (2, 3, NULL, 1);
INSERT INTO loans VALUES (1, H1, 1, 3), (H2, 1, 2, 4), (1, 1, 2, 1), (2, 2, 1, 2), (3, NULL, 3, 1);
INSERT INTO books VALUES (1, 2, 1, 2), (2, 1, NULL, 1), (3, 3, 2, 0);
ALTER TABLE books ADD COLUMN added int DEFAULT H9`, "H", fmt.Sprint(hiddenNumber/10))

// An oracle is a session in which the engine itself hides what govlint must.
func (db *database) oracle(role string) *sql.Conn {
	conn, err := db.admin.Conn(db.t.Context())
	mcptest.Check(db.t, err)
	db.t.Cleanup(func() { mcptest.Check(db.t, conn.Close()) })
	email := map[string]string{"filtered": "email", "masked": "mod(email, 3) AS email"}[role]
	name := db.login + "_" + role
	setUp := fmt.Sprintf(`CREATE SCHEMA %[1]s AUTHORIZATION %[2]s; SET ROLE %[2]s; SET search_path = %[1]s; SET jit = off;
CREATE VIEW people WITH (security_barrier) AS SELECT id, name, %[3]s, city FROM public.people;
CREATE VIEW loans WITH (security_barrier) AS SELECT * FROM public.loans;
CREATE VIEW books AS SELECT book, name, price, stock FROM public.books`, name, db.login+"_rls", email)
	if db.dialect == "mysql" {
		var own string
		mcptest.Check(db.t, conn.QueryRowContext(db.t.Context(), "SELECT DATABASE()").Scan(&own))
		db.t.Cleanup(func() { db.exec("DROP DATABASE " + name) })
		setUp = fmt.Sprintf(`CREATE DATABASE %[1]s; USE %[1]s;
CREATE ALGORITHM = TEMPTABLE VIEW people AS SELECT id, name, %[3]s, city FROM %[2]s.people WHERE city <> 4 OR city IS NULL;
CREATE ALGORITHM = TEMPTABLE VIEW loans AS SELECT * FROM %[2]s.loans WHERE book IN (SELECT book FROM %[2]s.books WHERE stock > 0);
CREATE VIEW books AS SELECT book, name, price, stock FROM %[2]s.books`, name, own, email)
	}
	_, err = conn.ExecContext(db.t.Context(), setUp)
	mcptest.Check(db.t, err)
	return conn
}

func (db *database) fillGenerated() string {
	ddl := strings.Join(querygen.DDL(), ";\n")
	db.admin.SetMaxIdleConns(0) // an oracle's session must not serve again
	db.exec(ddl + ";" + generatedRows)
	if db.dialect == "postgres" {
		db.exec(fmt.Sprintf(`CREATE ROLE %[1]s_rls; GRANT SELECT ON people, loans, books TO %[1]s_rls; ANALYZE; ALTER ROLE %[1]s SET jit = off;
ALTER TABLE people ENABLE ROW LEVEL SECURITY; ALTER TABLE loans ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON people TO %[1]s_rls USING (city <> 4 OR city IS NULL);
CREATE POLICY own ON loans TO %[1]s_rls USING (book IN (SELECT book FROM books WHERE stock > 0));
CREATE POLICY govlint ON people TO %[1]s USING (true); CREATE POLICY govlint ON loans TO %[1]s USING (true)`, db.login))
		db.t.Cleanup(func() { db.exec(fmt.Sprintf("DROP OWNED BY %[1]s_rls CASCADE; DROP ROLE %[1]s_rls", db.login)) })
	}
	dir := db.t.TempDir()
	write(db.t, dir, "schema.sql", ddl)
	write(db.t, dir, "policies/all.yaml", generatedPolicies)
	return configure(db.t, dir, db.dialect)
}

// rowsOf returns a query's rows as sorted JSON.
func rowsOf(t *testing.T, conn *sql.Conn, query string) ([]string, error) {
	rows, err := conn.QueryContext(t.Context(), query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	mcptest.Check(t, err)
	values := make([]*int64, len(columns))
	targets := make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	var all []string
	for rows.Next() {
		mcptest.Check(t, rows.Scan(targets...))
		row, err := json.Marshal(values)
		mcptest.Check(t, err)
		all = append(all, string(row))
	}
	slices.Sort(all)
	return all, rows.Err()
}

func TestRowsEqualThoseOfTheEnginesOwnSecurity(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *database) {
		server := db.serve(db.fillGenerated(), mcp.Warehouse{MaxRows: 100_000, MaxBytes: 64 << 20})
		for _, role := range []string{"filtered", "masked"} {
			agent := server.Agent(store.Credential{Role: role, Scopes: []string{"query"}, Attributes: store.Attributes{"city": "4"}})
			oracle := db.oracle(role)
			var compared, refused int
			for seed := range *seeds {
				for _, query := range []string{querygen.Query(seed, querygen.Options{Postgres: db.dialect == "postgres"}), lookUp(seed, db)} {
					want, err := rowsOf(t, oracle, query)
					if err != nil || strings.Contains(query, "DISTINCT ON") { // which row that keeps is up to the plan
						continue
					}
					answer := ask(agent, "run_query", arguments{SQL: query, MaxRows: 100_000})
					if role == "masked" && answer.Get("findings.0.rule") == "mask-required" {
						refused++
						continue
					}
					compared++
					var got []string
					for _, row := range answer.At("rows").List() {
						got = append(got, string(row))
					}
					slices.Sort(got)
					leaks := role == "masked" && strings.Contains(answer.Get("rows"), fmt.Sprint(hiddenNumber/10))
					if answer.Get("verdict") != "pass" || !slices.Equal(got, want) || leaks {
						t.Errorf("seed %d as %s: %s\nwant %.300s\n got %.600s", seed, role, query, fmt.Sprint(want), answer)
					}
				}
			}
			t.Logf("%s: %d compared, %d refused for a use of the masked column", role, compared, refused)
			if compared < int(*seeds) {
				t.Error("too few were compared")
			}
		}
		if strings.Contains(server.Log.String(), fmt.Sprint(hiddenNumber/10)) {
			t.Error("the log holds a hidden value")
		}
	})
}

// lookUp writes what querygen does not: joins of every kind with the comparisons that are copied inside
// a fence, and with a test that fails on any hidden row that it sees.
func lookUp(seed uint64, db *database) string {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	keys := map[string][]string{"people": {"id", "city", "name"}, "loans": {"id", "city", "person"}}
	var tables []string
	column := func(i int) string { return fmt.Sprintf("t%d.%s", i, pick(keys[tables[i]]...)) }
	anyColumn := func() string { return column(random.IntN(len(tables))) }
	test := func() string {
		overflows := db.pick("{} * 1000 > 0", "{} * 1000000000000 > 0")
		inner := "(SELECT count(*) FROM loans x WHERE x.person = {} AND x.id < 3) > 0"
		form := pick("{} = 1", "2 = {}", "{} IN (1, 3)", "{} BETWEEN 2 AND 3", "({}) >= (2)", "{} > -1", "{} < '3'", "{} NOT IN (1)", "{} IS NULL",
			"{} = "+anyColumn(), "({} = 1 OR "+anyColumn()+" = 2)", db.pick("{} IS NOT DISTINCT FROM NULL", "{} <=> NULL"), overflows, inner)
		return strings.ReplaceAll(form, "{}", anyColumn())
	}
	var from string
	for i := range 1 + random.IntN(3) {
		tables = append(tables, pick("people", "loans"))
		table := fmt.Sprintf("%s t%d", tables[i], i)
		if i == 0 {
			from = table
			continue
		}
		from += pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ", db.pick(" FULL JOIN ", " LEFT JOIN ")) + table
		if i == 1 && random.IntN(4) == 0 {
			from += " USING (id)"
			continue
		}
		from += " ON " + column(random.IntN(i)) + " = " + column(i) + pick("", "", " AND "+test())
	}
	where := test() + pick("", " AND "+test())
	if len(tables) == 1 || len(tables) == 2 && strings.HasSuffix(from, "USING (id)") {
		where += pick("", " AND id = 1", " AND id > 1")
	}
	return "SELECT " + anyColumn() + ", " + anyColumn() + " FROM " + from + " WHERE " + where
}
