//go:build bench

package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

// writeHistory writes an export of Snowflake's with n TPC queries. A comment makes each distinct, so that no verdict is used again.
func writeHistory(path string, queries []string, n int) {
	file := must(os.Create(path))
	defer file.Close()
	out := csv.NewWriter(file)
	check(out.Write([]string{"query_id", "query_text", "user_name", "role_name", "session_id", "execution_status", "start_time"}))
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range n {
		at := start.Add(time.Duration(i) * time.Second).Format(time.RFC3339)
		sql := fmt.Sprintf("/* %d */ %s", i, queries[i%len(queries)])
		check(out.Write([]string{strconv.Itoa(i), sql, fmt.Sprint("user", i%7), "analyst", strconv.Itoa(i / 10), "SUCCESS", at}))
	}
	out.Flush()
	check(out.Error())
}

func auditRows(b *bench) {
	const rounds = 100
	dir := b.folder(b.tpcProject())
	queries := b.queries(parser.Snowflake)
	statements := rounds * len(queries)
	writeHistory(filepath.Join(dir, "short.csv"), queries, statements)
	writeHistory(filepath.Join(dir, "long.csv"), queries, 10*statements)
	short := process(dir, b.binary, "audit", "short.csv")
	long := process(dir, b.binary, "audit", "long.csv")()

	work := fmt.Sprintf("`govlint audit` on %d distinct TPC queries from Snowflake, for each %d", statements, len(queries))
	const beside = "sqlglot parse and qualify"
	catalog := must(project.Load(os.DirFS(dir), project.Options{})).Catalog
	contenders := []func() usage{short}
	if command := b.sqlglot(sqlglotJob{Task: "qualify", Dialect: "snowflake", Schema: schemaOf(catalog), Queries: queries}); command != nil {
		contenders = append(contenders, selfTimed(command))
	}
	times := append(inTurn(3, contenders...), usage{})
	note := fmt.Sprintf("%s (ten times the history: %s)", times[0].memory(), long.memory())
	b.compare(work, times[0].wall/rounds, note, rival{beside, times[1].wall})
}
