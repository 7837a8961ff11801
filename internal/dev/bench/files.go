//go:build bench

package main

import (
	"fmt"
	"os"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

// tpcFiles returns a project of n files that each hold a TPC query.
func (b *bench) tpcFiles(n int) string {
	files, queries := b.tpcProject(), b.queries(parser.Postgres)
	for i := range n {
		files[fmt.Sprintf("queries/%d/q%d.sql", i/100, i)] = queries[i%len(queries)]
	}
	return b.folder(files)
}

func fileRows(b *bench) {
	dir := b.tpcFiles(10_000)
	times := inTurn(9, process(dir, b.binary, "check", "--jobs", "2"), process(dir, b.binary, "check", "--jobs", "1"),
		process(b.tpcFiles(1000), b.binary, "check", "--jobs", "2"))
	b.compare("`govlint check` on 10,000 TPC files, whole process, two jobs", "`--jobs 1`", times[0].wall, times[1].wall, 1.7, times[0].memory())
	b.grew("files: 1,000 to 10,000", times[2], times[0])

	const work, beside = "`govlint check` on one file, whole process", "a sqlglot script"
	ours := process(dir, b.binary, "check", "queries/0/q40.sql")
	catalog := must(project.Load(os.DirFS(dir), project.Options{})).Catalog
	command := b.sqlglot(sqlglotJob{Task: "qualify", Dialect: "postgres", Schema: schemaOf(catalog), Queries: b.queries(parser.Postgres)[40:41]})
	if command == nil {
		b.missing(work, beside, inTurn(21, ours)[0].wall)
		return
	}
	times = inTurn(21, ours, process(dir, command...))
	b.compare(work, beside, times[0].wall, times[1].wall, 6, "")
}
