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
	lineageGrowthRows(b)
}

// lineageGrowthRows measures the shapes in which every column draws on ever more others.
func lineageGrowthRows(b *bench) {
	for _, c := range []struct {
		what  string
		small int
		files func(n int) map[string]string
	}{
		{"views, each on the one before: 300 to 3,000", 300, chainOfViews},
		{"scripts, each copying the table of the one before: 1,000 to 10,000", 1000, chainOfScripts},
		{"dbt models in 20 layers of joins: 400 to 4,000", 400, layersOfJoins},
	} {
		run := func(n int) func() usage {
			return process(b.folder(c.files(n)), b.binary, "check", "--dialect", "snowflake", "--format", "junit")
		}
		times := inTurn(3, run(c.small), run(10*c.small))
		b.grew(c.what, times[0], times[1])
	}
}

func chainOfViews(n int) map[string]string {
	return map[string]string{
		"govlint.yaml": "catalog: [schema.sql]",
		"schema.sql":   "CREATE TABLE v0 (id int, email text);\n" + numbered(n, "CREATE VIEW v# AS SELECT * FROM v^;", "\n"),
		"q.sql":        fmt.Sprint("SELECT email FROM v", n),
	}
}

func chainOfScripts(n int) map[string]string {
	files := map[string]string{"0.sql": "CREATE TABLE t0 AS SELECT id, md5(email) AS hashed FROM people"}
	for i := range n {
		files[fmt.Sprint(i+1, ".sql")] = fmt.Sprintf("CREATE TABLE t%d AS SELECT * FROM t%d", i+1, i)
	}
	return files
}

func layersOfJoins(n int) map[string]string {
	const layers = 20
	width := n / layers
	files := map[string]string{
		"dbt_project.yml": "name: p",
		"govlint.yaml":    "contexts: [{paths: [models], audience: {role: analyst}}]",
	}
	for i := range width {
		files[fmt.Sprintf("models/m0_%d.sql", i)] = fmt.Sprintf("select id, email from raw.people_%d", i)
		for layer := 1; layer < layers; layer++ {
			files[fmt.Sprintf("models/m%d_%d.sql", layer, i)] = fmt.Sprintf(
				"select a.id, coalesce(a.email, b.email) as email from {{ ref('m%d_%d') }} a join {{ ref('m%[1]d_%[3]d') }} b on a.id = b.id", layer-1, i, (7*i+layer)%width)
		}
	}
	return files
}
