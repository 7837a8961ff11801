//go:build bench

package main

import (
	"fmt"
	"strings"
)

// numbered joins n copies of format, in which # is the copy's number and ^ the one before.
func numbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "^", fmt.Sprint(i)).Replace(format)
	}
	return strings.Join(parts, separator)
}

func growthRows(b *bench) {
	chain := func(n int) string {
		return "WITH c0 AS (SELECT id, email FROM t), " + numbered(n, "c# AS (SELECT * FROM c^)", ",\n") + fmt.Sprint(" SELECT * FROM c", n)
	}
	union := func(n int) string { return numbered(n, "SELECT id + #, email FROM t", "\nUNION ALL ") }
	// The text format would make fixes for the smaller input only.
	const judge = "check --format junit"
	for _, c := range []struct {
		what, command string
		small         int
		sql           func(n int) string
	}{
		{"CTE depth: 5,000 to 50,000", judge, 5000, chain},
		{"CTE depth, with its fix: 200 to 2,000", "fix", 200, chain},
		{"UNION arms: 5,000 to 50,000", judge, 5000, union},
		{"UNION arms, with their fix: 5,000 to 50,000", "fix", 5000, union},
		{"table width: 5,000 to 50,000 columns", judge, 5000, func(n int) string {
			return "CREATE TABLE w (" + numbered(n, "c# int", ", ") + "); WITH a AS (SELECT * FROM w) SELECT " + numbered(n, "c#", ", ") + " FROM a"
		}},
		{"statements in a file: 10,000 to 100,000", judge, 10_000, func(n int) string { return numbered(n, "SELECT id FROM t WHERE id = #;", "\n") }},
	} {
		run := func(n int) func() usage {
			return process(b.folder(map[string]string{"q.sql": c.sql(n)}), append([]string{b.binary}, strings.Fields(c.command+" --dialect snowflake q.sql")...)...)
		}
		times := inTurn(3, run(c.small), run(10*c.small))
		b.grew(c.what, times[0], times[1])
	}
}
