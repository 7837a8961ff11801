//go:build bench

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

// tpcFiles returns a project of n files that each hold a TPC query.
func (b *bench) tpcFiles(n int) string {
	return b.queryFiles(b.queries(parser.Postgres), n)
}

// queryFiles returns the TPC project with n files, which hold the queries in turn.
func (b *bench) queryFiles(queries []string, n int) string {
	files := b.tpcProject()
	for i := range n {
		files[fmt.Sprintf("queries/%d/q%d.sql", i/100, i)] = queries[i%len(queries)]
	}
	return b.folder(files)
}

func fileRows(b *bench) {
	dir := b.tpcFiles(10_000)
	times := inTurn(9, process(dir, b.binary, "check", "--jobs", "2"), process(dir, b.binary, "check", "--jobs", "1"),
		process(b.tpcFiles(1000), b.binary, "check", "--jobs", "2"))
	note := fmt.Sprintf("%s (1,000 files: %s; %s)", times[0].memory(), brief(times[2].wall), times[2].memory())
	b.compare("`govlint check` on 10,000 TPC files, two jobs", times[0].wall, note, rival{"govlint with `--jobs 1`", times[1].wall})

	const work, beside = "`govlint check` on one of those 10,000, cache warm", "a sqlglot script"
	ours := process(dir, b.binary, "check", "queries/0/q40.sql")
	all := rival{"a check of all", times[0].wall}
	catalog := must(project.Load(os.DirFS(dir), project.Options{})).Catalog
	command := b.sqlglot(sqlglotJob{Task: "qualify", Dialect: "postgres", Schema: schemaOf(catalog), Queries: b.queries(parser.Postgres)[40:41]})
	if command == nil {
		b.compare(work, inTurn(21, ours)[0].wall, "", all, rival{name: beside})
		return
	}
	times = inTurn(21, ours, process(dir, command...))
	b.compare(work, times[0].wall, "", all, rival{beside, times[1].wall})
}

// linkedRows measures scripts that store what they select, each in a table of its own.
func linkedRows(b *bench) {
	const count = 10_000
	queries := b.queriesIn("tpcds.jsonl", parser.Postgres, parser.Snowflake)
	stores := make([]string, count)
	for i := range stores {
		stores[i] = fmt.Sprintf("CREATE TABLE stored_%d AS\n%s", i, queries[i%len(queries)])
	}
	linked := b.queryFiles(stores, count)
	plain := b.queryFiles(queries, count)
	for _, dialect := range []string{"postgres", "snowflake"} {
		contenders := []func() usage{
			process(linked, b.binary, "check", "--dialect", dialect),
			process(plain, b.binary, "check", "--dialect", dialect),
			process(linked, b.binary, "check", "--dialect", dialect, "queries/0/q0.sql"),
		}
		if b.other != "" {
			contenders = append(contenders, process(linked, b.other, "check", "--dialect", dialect))
		}
		times := inTurn(3, contenders...)
		rivals := []rival{{"the same queries, storing nothing", times[1].cpu}}
		if b.other != "" {
			rivals = append(rivals, rival{filepath.Base(b.other), times[3].cpu})
		}
		b.compare(fmt.Sprintf("`govlint check` on 10,000 scripts that each build a table, as `%s`, in CPU", dialect), times[0].cpu, "", rivals...)
		b.compare("The same on one of them, cache warm", times[2].cpu, "", rival{"a check of all", times[0].cpu})
	}
}
