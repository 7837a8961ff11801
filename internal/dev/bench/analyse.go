//go:build bench

package main

import (
	"fmt"
	"os"
	"time"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

func analyseRows(b *bench) {
	p := must(project.Load(os.DirFS(b.folder(b.tpcProject())), project.Options{}))
	ctx := evaluator.Context{Role: "analyst", Now: time.Now()}
	for _, c := range []struct {
		work string
		opts engine.Settings
	}{
		{"Parse, resolve and judge %d TPC queries as `snowflake`, one core", engine.Settings{Dialect: parser.Snowflake}},
		{"The same on %d as `postgres`, cross-check off", engine.Settings{SkipCrossCheck: true}},
		{"The same on %d as `postgres`, cross-check on", engine.Settings{}},
	} {
		c.opts.Database = p.Database
		c.opts.Schema = p.Schema
		judge := engine.New(p.Publication, c.opts)
		queries := b.queries(c.opts.Dialect)
		ours := each(queries, func(sql string) {
			if problems := must(judge.Judge(sql, ctx)).Statements[0].Problems; len(problems) > 0 {
				panic(fmt.Sprint(problems, sql))
			}
		})
		job := sqlglotJob{Task: "qualify", Dialect: c.opts.Dialect.String(), Schema: schemaOf(p.Catalog), Queries: queries}
		b.besideSQLGlot(fmt.Sprintf(c.work, len(queries)), "sqlglot parse and qualify", ours, job)
	}
}
