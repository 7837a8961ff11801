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
	for _, c := range []struct {
		what  string
		small int
		sql   func(n int) string
	}{
		{"CTE depth: 5,000 to 50,000", 5000, func(n int) string {
			return "WITH c0 AS (SELECT id, email FROM t), " + numbered(n, "c# AS (SELECT * FROM c^)", ",\n") + fmt.Sprint(" SELECT * FROM c", n)
		}},
		{"UNION arms: 5,000 to 50,000", 5000, func(n int) string { return numbered(n, "SELECT id + #, email FROM t", "\nUNION ALL ") }},
		{"table width: 5,000 to 50,000 columns", 5000, func(n int) string {
			return "CREATE TABLE w (" + numbered(n, "c# int", ", ") + "); WITH a AS (SELECT * FROM w) SELECT " + numbered(n, "c#", ", ") + " FROM a"
		}},
		{"statements in a file: 10,000 to 100,000", 10_000, func(n int) string { return numbered(n, "SELECT id FROM t WHERE id = #;", "\n") }},
	} {
		run := func(n int) func() usage {
			return process(b.folder(map[string]string{"q.sql": c.sql(n)}), b.binary, "check", "--dialect", "snowflake", "q.sql")
		}
		times := inTurn(3, run(c.small), run(10*c.small))
		b.grew(c.what, times[0], times[1])
	}
}
