package resolver_test

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/govlint/govlint/internal/dev/querygen"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

var (
	queries   = flag.Uint64("queries", 1500, "how many generated queries to compare with each engine")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first generated query")
)

// An oracle returns the columns without which the engine will not run a query.
// It has one account for each column, which holds every privilege but that one.
type oracle func(query string) ([]string, error)

func allColumns() []string {
	var all []string
	for _, table := range querygen.Tables() {
		for _, column := range table.Columns {
			all = append(all, table.Name+"."+column)
		}
	}
	slices.Sort(all)
	return all
}

func grantsWithout(missing, account string) []string {
	var grants []string
	for _, table := range querygen.Tables() {
		columns := slices.DeleteFunc(slices.Clone(table.Columns), func(c string) bool { return table.Name+"."+c == missing })
		grants = append(grants, fmt.Sprintf("GRANT SELECT (%s) ON %s TO %s", strings.Join(columns, ", "), table.Name, account))
	}
	return grants
}

func open(t *testing.T, driver, source string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return db
}

func run(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := db.ExecContext(context.Background(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

const missingPrivileges = `CREATE FUNCTION missing(query text, prefix text, columns text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE needed text[] := '{}';
BEGIN
  IF EXISTS (SELECT FROM pg_prepared_statements WHERE name = 'probe') THEN DEALLOCATE probe; END IF;
  EXECUTE 'PREPARE probe AS ' || query;
  FOR i IN 1..cardinality(columns) LOOP
    BEGIN
      PERFORM set_config('role', prefix || i, true);
      EXECUTE 'EXECUTE probe';
    EXCEPTION WHEN insufficient_privilege THEN
      needed := needed || columns[i];
    END;
  END LOOP;
  RETURN array_to_string(needed, ' ');
END $$`

func postgresOracle(t *testing.T) oracle {
	source := testenv.Postgres(t)
	address, err := url.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	db, prefix := open(t, "pgx", source), address.Path[1:]+"_"
	run(t, db, append(querygen.DDL(), missingPrivileges, "SET jit = off", "SET join_collapse_limit = 1", "SET from_collapse_limit = 1")...)
	for i, column := range allColumns() {
		role := fmt.Sprint(prefix, i+1)
		run(t, db, append([]string{"CREATE ROLE " + role}, grantsWithout(column, role)...)...)
		t.Cleanup(func() { run(t, db, "DROP OWNED BY "+role, "DROP ROLE "+role) })
	}
	return func(query string) ([]string, error) {
		var needed string
		err := db.QueryRowContext(t.Context(), "SELECT missing($1, $2, $3)", query, prefix, allColumns()).Scan(&needed)
		return strings.Fields(needed), err
	}
}

func mysqlOracle(t *testing.T) oracle {
	config := testenv.MySQL(t)
	admin := open(t, "mysql", config.FormatDSN())
	run(t, admin, querygen.DDL()...)
	var accounts []*sql.DB
	for i, column := range allColumns() {
		own := config.Clone()
		own.User, own.Passwd = fmt.Sprint(config.DBName, "_", i), ""
		// MySQL asks no privilege for the unused columns of a subquery that it merges.
		own.Params = map[string]string{"optimizer_switch": "'derived_merge=off'"}
		run(t, admin, append([]string{"CREATE USER " + own.User}, grantsWithout(column, own.User)...)...)
		t.Cleanup(func() { run(t, admin, "DROP USER "+own.User) })
		accounts = append(accounts, open(t, "mysql", own.FormatDSN()))
	}
	prepare := func(db *sql.DB, query string) error {
		statement, err := db.PrepareContext(t.Context(), query)
		if err != nil {
			return err
		}
		return statement.Close()
	}
	return func(query string) ([]string, error) {
		if err := prepare(admin, query); err != nil {
			return nil, err
		}
		var needed []string
		for i, column := range allColumns() {
			const tableDenied, columnDenied = 1142, 1143
			var refusal *mysql.MySQLError
			if err := prepare(accounts[i], query); errors.As(err, &refusal) && (refusal.Number == tableDenied || refusal.Number == columnDenied) {
				needed = append(needed, column)
			} else if err != nil {
				return nil, err
			}
		}
		return needed, nil
	}
}

func TestReadsAreTheColumnsThatPostgresAsksPrivilegesFor(t *testing.T) {
	t.Parallel()
	compare(t, parser.Postgres, postgresOracle(t))
}

func TestReadsAreTheColumnsThatMySQLAsksPrivilegesFor(t *testing.T) {
	t.Parallel()
	compare(t, parser.MySQL, mysqlOracle(t))
}

func compare(t *testing.T, dialect parser.Dialect, needs oracle) {
	catalog := catalogOf(t, dialect, strings.Join(querygen.DDL(), ";"))
	var compared, refused, wrong uint64
	for seed := *firstSeed; compared < *queries && wrong < 10; seed++ {
		query := querygen.Query(seed, querygen.Options{Postgres: dialect == parser.Postgres})
		want, err := needs(query)
		if err != nil {
			if refused++; refused > 20+compared/4 {
				t.Fatalf("the engine refuses too many queries, such as seed %d: %v\n%s", seed, err, query)
			}
			continue
		}
		compared++
		statement := resolver.Statements(parser.Parse(dialect, query), resolver.Options{Catalog: catalog})[0]
		var got []string
		for _, read := range statement.Reads {
			got = append(got, read.Table.Name+"."+read.Column)
		}
		slices.Sort(got)
		if got = slices.Compact(got); !slices.Equal(got, want) || len(statement.Problems) > 0 {
			wrong++
			t.Errorf("seed %d: %s\n govlint: %v %v\n engine:  %v", seed, query, got, statement.Problems, want)
		}
	}
	t.Logf("%d queries compared, %d differ; the engine refused %d more", compared, wrong, refused)
}
