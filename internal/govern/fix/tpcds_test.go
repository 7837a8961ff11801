package fix_test

import (
	"database/sql"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/govern/rule"
)

const (
	personal = "customer.c_first_name, customer.c_last_name, customer.c_email_address, " +
		"customer.c_birth_day, customer.c_birth_month, customer.c_birth_year, customer.c_birth_country"
	sha256 = "encode(sha256(convert_to({}::text, 'UTF8')), 'hex')"
)

func readShared(t *testing.T, parts ...string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, parts...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func postgres(t *testing.T, ddl string) *sql.DB {
	t.Helper()
	db, err := sql.Open("pgx", testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if _, err := db.ExecContext(t.Context(), ddl); err != nil {
		t.Fatal(err)
	}
	return db
}

// TestTPCDS runs every fix on PostgreSQL. With -v it gives the share of findings that get one.
func TestTPCDS(t *testing.T) {
	ddl := readShared(t, "corpus", "reads", "schemas", "tpcds.sql")
	db := postgres(t, ddl)
	for _, mode := range []struct {
		allowIn string
		drop    bool
		least   float64
	}{{"", false, 0.9}, {"join, count", false, 0.9}, {anyUses, false, 0.95}, {anyUses, true, 0.5}} {
		p := load(t, pg, ddl, maskPolicy(personal, mode.allowIn, "sha256", sha256))
		masks := func(v *evaluator.Violation) bool { return v.Rule == rule.MaskRequired }
		var findings, offered, safe int
		for _, query := range testenv.Corpus(t, "reads/tpcds.jsonl") {
			r, err := fix.SQL(p.Engine(), query.SQL, now, fix.Options{Drop: mode.drop, Only: masks})
			if err != nil {
				t.Fatal(err)
			}
			findings, offered = findings+len(r.Fixes)+len(r.Unfixed), offered+len(r.Fixes)
			for _, v := range r.Unfixed {
				t.Logf("%s: no fix: %s", query.ID, v.Message)
			}
			for _, f := range r.Fixes {
				versions := []string{fix.Apply(query.SQL, f.Edits)}
				if f.Caution == "" {
					safe, versions = safe+1, append(versions, r.SQL)
				}
				for _, fixed := range versions {
					if _, err := db.ExecContext(t.Context(), fixed); err != nil {
						t.Errorf("%s, %s: %v\n%s", query.ID, f.Summary, err, fixed)
					}
					after, _ := p.Engine().Judge(fixed, now)
					if slices.ContainsFunc(after.Violations(), func(v evaluator.Violation) bool {
						return v.Ref == f.Violation.Ref || v.Rule != rule.MaskRequired && v.Verdict == evaluator.Fail
					}) {
						t.Errorf("%s, %s: the finding is still there\n%s", query.ID, f.Summary, fixed)
					}
				}
			}
		}
		share := float64(offered) / float64(findings)
		result := fmt.Sprintf("allowIn [%s], drop %v: %d of %d findings get a fix (%.0f%%), and %d of those are applied", mode.allowIn, mode.drop, offered, findings, 100*share, safe)
		if t.Log(result); !(share >= mode.least) {
			t.Error("too few fixes")
		}
	}
}

// TestAppliedFixesReturnTheSameRows uses a mask that can be undone, to compare results.
func TestAppliedFixesReturnTheSameRows(t *testing.T) {
	db := postgres(t, schema+`
		CREATE FUNCTION m(anyelement) RETURNS text LANGUAGE sql IMMUTABLE AS $$ SELECT '<' || md5($1::text) || '|' || $1::text || '>' $$;
		INSERT INTO people SELECT i, 'user' || i % 17 || '@example.com', 1950 + i % 7, 'city' || i % 3 FROM generate_series(1, 60) i;
		INSERT INTO orders SELECT i, i % 40, i * 3 FROM generate_series(1, 100) i`)
	p := load(t, pg, schema, maskPolicy("people.email, people.born", anyUses, "m", "m({})"))
	for _, query := range []string{
		"SELECT * FROM people ORDER BY email, id LIMIT 7",
		"SELECT * FROM orders o JOIN people p ON p.id = o.person ORDER BY born DESC, 1 LIMIT 9",
		"SELECT * FROM orders JOIN people USING (id) WHERE email LIKE 'user1%' ORDER BY 1",
		"SELECT email, born AS year, count(*) FROM people GROUP BY 1, year ORDER BY 2 DESC, email LIMIT 5",
		"SELECT DISTINCT ON (email) email, id FROM people ORDER BY email, id LIMIT 4",
		"WITH c AS (SELECT lower(email) AS e, max(id) AS id FROM people GROUP BY 1) SELECT e, id FROM c ORDER BY e DESC LIMIT 3",
	} {
		r, err := fix.SQL(p.Engine(), query, now, fix.Options{})
		if err != nil || r.SQL == query {
			t.Fatalf("%s: not fixed: %v", query, err)
		}
		var before, after string
		const rows = `SELECT regexp_replace(string_agg(q::text, ' '), '<\w+\||>', '', 'g') FROM (%s) q`
		for text, into := range map[string]*string{query: &before, r.SQL: &after} {
			if err := db.QueryRowContext(t.Context(), fmt.Sprintf(rows, text)).Scan(into); err != nil {
				t.Fatalf("%s: %v", text, err)
			}
		}
		if before != after {
			t.Errorf("%s\nreturns %s\nnot     %s", r.SQL, after, before)
		}
	}
}
