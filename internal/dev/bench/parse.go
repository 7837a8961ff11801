//go:build bench

package main

import (
	"fmt"
	"slices"

	pgquery "github.com/pganalyze/pg_query_go/v6"
	"vitess.io/vitess/go/vt/sqlparser"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

func each(queries []string, do func(sql string)) func() usage {
	return oneCore(func() {
		for _, sql := range queries {
			do(sql)
		}
	})
}

// parsing gives each tree back, as govlint's commands do and as the C parser does.
func parsing(d parser.Dialect, queries []string) func() usage {
	return each(queries, func(sql string) { syntax.Lend(syntax.Dialects[d], sql, func([]syntax.Unit) {}) })
}

func throughput(queries []string, u usage) string {
	size := 0
	for _, sql := range queries {
		size += len(sql)
	}
	return fmt.Sprintf("%.0f MB/s", float64(size)/1e6/u.wall.Seconds())
}

func parseRows(b *bench) {
	queries := b.queries(parser.Postgres)
	work := fmt.Sprintf("Parse %d TPC-H and TPC-DS queries, one core", len(queries))
	times := inTurn(7, parsing(parser.Postgres, queries),
		each(queries, func(sql string) { must(pgquery.IsUtilityStmt(sql)) }),
		each(queries, func(sql string) { must(pgquery.Parse(sql)) }),
		each(queries, func(sql string) { parser.Parse(parser.Postgres, sql) }))
	b.compare(work, times[0].wall, throughput(queries, times[0]),
		rival{"PostgreSQL's raw C parser (`IsUtilityStmt`)", times[1].wall},
		rival{"pg_query_go `Parse`", times[2].wall},
		rival{"govlint's `parser.Parse`, which cannot reuse memory", times[3].wall})

	vitess := must(sqlparser.New(sqlparser.Options{}))
	queries = slices.DeleteFunc(b.queries(parser.MySQL), func(sql string) bool {
		_, err := vitess.Parse(sql)
		return err != nil
	})
	times = inTurn(7, parsing(parser.MySQL, queries), each(queries, func(sql string) { must(vitess.Parse(sql)) }))
	work = fmt.Sprintf("Parse the %d that vitess accepts, as `mysql`", len(queries))
	b.compare(work, times[0].wall, "", rival{"vitess", times[1].wall})

	queries = b.queries(parser.Dialects()...)
	var dialects []func() usage
	for _, d := range parser.Dialects() {
		dialects = append(dialects, parsing(d, queries))
	}
	times = inTurn(5, dialects...)
	slowest := parser.MySQL
	for _, d := range parser.Dialects()[1:] {
		if times[d].wall > times[slowest].wall {
			slowest = d
		}
	}
	work = fmt.Sprintf("Parse the %d that all nine dialects accept, in the slowest (`%s`)", len(queries), slowest)
	b.compare(work, times[slowest].wall, "", rival{"govlint as `postgres`", times[parser.Postgres].wall})
}
