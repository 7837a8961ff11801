package syntax

import (
	"reflect"
	"strings"
	"testing"
)

// treeHeight measures a tree as Walk sees it.
func treeHeight(root Node) int {
	tallest := 0
	Walk(root, func(n Node) bool {
		if n != root {
			tallest = max(tallest, treeHeight(n))
		}
		return n == root
	})
	return tallest + 1
}

// Each unit is repeated far past the limit of nesting. It must give a flat tree or a refusal.
func TestRepetition(t *testing.T) {
	const times = 10000
	for _, c := range []struct{ head, unit, tail, closer string }{
		{"", "(", "", ""}, {"select ", "(", "1", ")"}, {"", "(", "select 1", ")"}, {"select * from ", "(", "t", ")"},
		{"select ", "1+", "1", ""}, {"select ", "- ", "1", ""}, {"select ", "not ", "a", ""}, {"select ", "a or ", "b", ""},
		{"select a", "::int", "", ""}, {"select a", "[1]", "", ""}, {"select a", ".b", "", ""}, {"select f()", ".g()", "", ""}, {"select a", ":b", "", ""},
		{"select a", " is null", "", ""}, {"select a", " = b", "", ""}, {"select a", " collate c", "", ""}, {"select ", "interval ", "1", " day"},
		{"select ", "f(", "a", ")"}, {"select ", "f(a => ", "a", ")"}, {"select f(", "a => ", "a)", ""}, {"select ", "f(x -> ", "a", ")"},
		{"select ", "[", "a", "]"}, {"select array", "[", "a", "]"}, {"select ", "{'a':", "a", "}"}, {"select ", "case when a then ", "b", " end"},
		{"select ", "(select ", "a", ")"}, {"select ", "f(table(", "t", "))"}, {"select ", "cast(", "a", " as int)"}, {"select ", "@a := ", "1", ""},
		{"select a::", "array<", "int", ">"}, {"select ", "* replace (", "a", " as a)"}, {"select ", "'a' ", "", ""}, {"select ", "${a", "", ""},
		{"select 1", " union select 1", "", ""}, {"select 1", " order by 1 union select 1", "", ""}, {"", "with a as (", "select 1", ") select 1"},
		{"", "with a as (select 1) ", "select 1", ""}, {"select 1 from t", " join u on a", "", ""}, {"select 1 from t", " join u", "", " on a"},
		{"select 1 from t", " pivot (f(a) for b in (1))", "", ""}, {"select 1 from ", "lateral ", "t", ""}, {"select 1 from ", "table(", "t", ")"},
		{"select 1 from ", "(", "t", ") a"}, {"select 1 group by ", "rollup(", "a", ")"}, {"select 1", " order by a", "", ""},
		{"from t", " |> where a", "", ""}, {"from t", " |> with a as (select 1)", "", ""}, {"from t", " insert into u select a", "", ""},
		{"", "begin ", "select 1;", " end;"}, {"", "if a then ", "select 1;", " end if;"}, {"", "if a = 1 ", "select 1", ""}, {"", "explain ", "select 1", ""},
		{"", "l: ", "select 1", ""}, {"select 1", " ->> select 1", "", ""}, {"", "select 1 ", "", ""}, {"", "set a = 1 ", "", ""}, {"", "alter share s ", "", ""},
		{"", "/*", "", ""}, {"", "/*! ", "*/", ""}, {"select ", "<", "", ""}, {"select ", "+", "1", ""}, {"", "copy t from stdin;\n", "", ""},
		{"", "with function f() returns int return (", "select 1", ") select 1"}, {"create index i on t ", "(select 1) ", "", ""}, {"", "x;", "", ""},
		{"alter table t ", "modify (", "a", ")"}, {"alter table t alter ", "column ", "", ""}, {"create table t ", "a.b ", "", ""},
		{"", "(summarize ", "t", ")"}, {"from ", "histogram(t, (from ", "t", "))"}, {"grant select on ${a}", ".b", " to r", ""},
	} {
		sql := c.head + strings.Repeat(c.unit, times) + c.tail + strings.Repeat(c.closer, times)
		for _, d := range Dialects {
			for _, u := range Parse(d, sql) {
				// A level of nesting may be a few nodes: a subquery, its query and its block.
				if u.Err() == nil && treeHeight(u.Stmt()) > 4*MaxDepth {
					t.Errorf("%s: %q makes a tree that is too deep", d.Name, c.unit)
				}
			}
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(n int) string { return "select " + strings.Repeat("(", n) + "a" + strings.Repeat(")", n) }
	quoted := "select 1"
	for range maxEmbedded + 1 {
		quoted = "execute immediate '" + strings.ReplaceAll(quoted, "'", "''") + "'"
	}
	for name, c := range map[string]struct{ sql, want string }{
		"deep":        {nested(MaxDepth - 10), ""},
		"too deep":    {nested(MaxDepth + 1), "limit of 1,000 levels"},
		"long sum":    {"select " + strings.Repeat("1+", 50000) + "1", ""},
		"long union":  {"select 1" + strings.Repeat(" union all select 1", 50000), ""},
		"big":         {"select '" + strings.Repeat("a", MaxStatementBytes-20) + "'", ""},
		"big string":  {"select '" + strings.Repeat("a", MaxStatementBytes) + "'", "limit of 16 MiB"},
		"many tokens": {"select " + strings.Repeat("abcdefghijklmno,", MaxStatementBytes/16+1) + "1", "limit of 16 MiB"},
		"big grant":   {"grant select on " + strings.Repeat("t, ", 400) + "t to " + strings.Repeat("r, ", 400) + "r", "limit of 100,000"},
		"NUL":         {"select a\x00, b", "NUL"},
		"quoted NUL":  {"select 'a\x00' /* \x00 */", "NUL"},
		"strings":     {quoted, "limit of 8 levels"},
	} {
		units := Parse(dialectNamed(t, "snowflake"), c.sql+"; select 2")
		if len(units) != 2 || units[1].Err() != nil {
			t.Errorf("%s: the next statement is hidden", name)
		} else if err := units[0].Err(); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Message, c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

// A lent tree must not show what its memory held before, nor harm a tree that Parse gave.
func TestLendGivesTheSameTrees(t *testing.T) {
	for _, d := range Dialects {
		probes := loadProbes(t, d)
		kept := make([][]Unit, len(probes))
		for i, p := range probes {
			kept[i] = Parse(d, p.sql)
		}
		for i, p := range probes {
			Lend(d, p.sql, func(lent []Unit) {
				if !reflect.DeepEqual(lent, kept[i]) {
					t.Errorf("%s %s: the lent tree differs", d.Name, p.id)
				}
			})
		}
	}
}
