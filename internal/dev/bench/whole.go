//go:build bench

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

// cpuRows compares the CPU of a whole check, from its start to its report, with that of sqlglot's work alone.
func cpuRows(b *bench) {
	const count = 5000
	queries := b.queriesIn("tpcds.jsonl", parser.Snowflake)
	dir := b.queryFiles(queries, count)
	ours := process(dir, b.binary, "check", "--dialect", "snowflake")
	work := "`govlint check` on 5,000 TPC-DS files as `snowflake`, in CPU"
	peer := rival{name: fmt.Sprintf("sqlglot parse and qualify, scaled up from the %d distinct queries", len(queries))}

	catalog := must(project.Load(os.DirFS(dir), project.Options{})).Catalog
	command := b.sqlglot(sqlglotJob{Task: "qualify", Dialect: "snowflake", Schema: schemaOf(catalog), Queries: queries, CPU: true})
	if command == nil {
		b.compare(work, inTurn(5, ours)[0].cpu, "", peer)
		return
	}
	times := inTurn(5, ours, selfTimed(command))
	peer.time = times[1].wall * count / time.Duration(len(queries))
	b.compare(work, times[0].cpu, "", peer)
}

// startRows compares a check of one file with the least that any Go program takes.
func startRows(b *bench) {
	source := b.folder(map[string]string{"empty.go": "package main\n\nfunc main() {}\n"})
	empty := filepath.Join(source, "empty")
	output(exec.Command("go", "build", "-o", empty, filepath.Join(source, "empty.go")))

	dir := b.tpcFiles(41)
	for _, c := range []struct {
		work  string
		flags []string
	}{
		{"`govlint check` on one file of 41, dialect given", []string{"--dialect", "postgres"}},
		{"The same, with no dialect set", nil},
	} {
		checkWith := func(binary string) func() usage {
			return process(dir, append([]string{binary, "check", "queries/0/q40.sql"}, c.flags...)...)
		}
		contenders := []func() usage{checkWith(b.binary), process(dir, empty), process(dir, b.binary, "version")}
		if b.other != "" {
			contenders = append(contenders, checkWith(b.other))
		}
		// A round takes milliseconds and is noisy, so -rounds does not cut these.
		times := takeTurns(41, contenders)
		rivals := []rival{{"an empty Go program", times[1].wall}, {"`govlint version`", times[2].wall}}
		if b.other != "" {
			rivals = append(rivals, rival{filepath.Base(b.other), times[3].wall})
		}
		b.compare(c.work, times[0].wall, ratio(times[0].wall, times[1].wall)+" the empty program", rivals...)
	}
}
