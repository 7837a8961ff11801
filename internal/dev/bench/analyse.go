//go:build bench

package main

import (
	"fmt"
	"os"
	"time"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/verdict"
)

func analyseRows(b *bench) {
	p := must(project.Load(os.DirFS(b.folder(b.tpcProject())), project.Options{}))
	ctx := verdict.Context{Role: "analyst", Now: time.Now()}
	for _, c := range []struct {
		work string
		opts engine.Options
	}{
		{"Parse, resolve and judge %d TPC queries as `snowflake`, one core", engine.Options{Dialect: parser.Snowflake}},
		{"The same on %d as `postgres`, cross-check off", engine.Options{SkipCrossCheck: true}},
		{"The same on %d as `postgres`, cross-check on", engine.Options{}},
	} {
		c.opts.Database, c.opts.Schema = p.Database, p.Schema
		queries := b.queries(c.opts.Dialect)
		ours := each(queries, func(sql string) {
			if problems := must(engine.SQL(sql, p.Publication, ctx, c.opts)).Statements[0].Problems; len(problems) > 0 {
				panic(fmt.Sprint(problems, sql))
			}
		})
		job := sqlglotJob{Task: "qualify", Dialect: c.opts.Dialect.String(), Schema: schemaOf(p.Catalog), Queries: queries}
		b.besideSQLGlot(fmt.Sprintf(c.work, len(queries)), "sqlglot parse and qualify", ours, job)
	}
}
