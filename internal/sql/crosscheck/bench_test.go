//go:build cgo && !windows

package crosscheck

import (
	"testing"

	pgquery "github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/parser"
)

// BenchmarkPostgres shows where the cross-check's time goes. Each step includes the one before.
func BenchmarkPostgres(b *testing.B) {
	type query struct {
		sql        string
		statements []parser.Statement
	}
	var queries []query
	for _, c := range testenv.Corpus(b, "reads/tpc*.jsonl") {
		statements := parser.Parse(parser.Postgres, c.SQL)
		if statements[0].Err() == nil {
			queries = append(queries, query{c.SQL, statements})
		}
	}
	for _, step := range []struct {
		name string
		run  func(query)
	}{
		{"parse", func(q query) { _, _ = pgquery.IsUtilityStmt(q.sql) }},
		{"walk", func(q query) { readPostgres(q.sql, 0, true) }},
		{"compare", func(q query) { Check(parser.Postgres, q.statements) }},
	} {
		b.Run(step.name, func(b *testing.B) {
			for b.Loop() {
				for _, q := range queries {
					step.run(q)
				}
			}
		})
	}
}
