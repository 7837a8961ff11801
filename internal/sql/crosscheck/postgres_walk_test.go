//go:build cgo && !windows

package crosscheck

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

func distinct(list []mention) []mention {
	slices.SortFunc(list, func(a, b mention) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name)) })
	return slices.Compact(list)
}

// walksAsJSON reports whether a text is walked, and fails if that finds anything else than its JSON has.
func walksAsJSON(t *testing.T, text string, semicolon int) bool {
	t.Helper()
	got, walked := walkPostgres(text, semicolon)
	if !walked {
		return false
	}
	want, refused := scanPostgres(text, semicolon)
	if refused != nil || got.statements != want.statements || got.runsOn != want.runsOn || !slices.Equal(distinct(got.mentions), distinct(want.mentions)) {
		t.Errorf("%.300s:\nthe walk finds %+v\nthe JSON has %+v, %v", text, got, want, refused)
	}
	return true
}

func TestWalkFindsWhatJSONHas(t *testing.T) {
	for _, text := range []string{
		`select a, t.b, s.t.c, *, u.*, (d).*, (e).f, g[h:i], "Odd ""name""" from s.t, only u tablesample system (j) repeatable (k)`,
		`select distinct on (a) count(*) filter (where b) over w, mode() within group (order by c) from t group by rollup (d), e having f
			window w as (partition by g order by h rows between i preceding and j following) order by k limit l offset m`,
		`select a::geometry(Point, 4326), b::numeric((select 1 from hidden)), c collate "C", f(n => d), array[e], row(g), h is null, i is true,
			case j when k then l else m end, coalesce(o), greatest(p), grouping(q), r in (select s from u) into made from t as x for update of x`,
		`with recursive c as (table t union all select a from c) search depth first by a set o select b from c join u on d, lateral f(e) as r(x int)`,
		`select xmlelement(name x, xmlattributes(a), b), xmlserialize(content c as text) from xmltable(d passing e columns x int path f default g)`,
		`select json_object(a: b), json_array(c), json_array(select d from u), json_objectagg(e: f) filter (where g), json_arrayagg(h order by i),
			json_query(j, k passing l as x default m on error), n is json, json(o), json_scalar(p), json_serialize(q)
			from json_table(r, '$' passing s as y columns (z int default v on empty))`,
		`insert into t (a, b[c]) values (d) on conflict ((e + 1)) where f do update set (a, b) = (select g, h from u) where i returning j`,
		`with w as (delete from u using v where a returning b) update t set c[d] = e from x where f returning *`,
		`merge into t using u on a when matched and b then update set c = d when not matched then insert values (e) returning f`,
		`create table t (x) with (fillfactor = 10) as select a from u`,
		`create materialized view t as values ((select a from u))`,
		`create recursive view t (x) as select a from u`,
		`select ` + strings.Repeat("long", 20),
	} {
		if !walksAsJSON(t, text+";", len(text)) {
			t.Errorf("%s was not walked", text)
		}
	}
	walksAsJSON(t, "select a -- ;\nfrom t", len("select a -- "))
}

func TestWalkLeavesTheRestToJSON(t *testing.T) {
	for _, text := range []string{
		"", "select from from", "select a; select b", "copy t to stdout", "create table t as execute plan(a)",
		"update t set (a, b, c, d, e, f) = (select " + strings.Repeat("x", 60) + ")", // the tree repeats the query for each column
	} {
		if _, walked := walkPostgres(text, 0); walked {
			t.Errorf("%q was walked", text)
		}
	}
}

func TestWalkAgreesOnCorpus(t *testing.T) {
	walked := 0
	for _, c := range testenv.Corpus(t, "*/*.jsonl") {
		for _, s := range parser.Parse(parser.Postgres, c.SQL) {
			unit := syntax.Unit(s)
			sent := unit.Sent()
			if unit.Err() == nil && unit.Depth() < maxDepth && walksAsJSON(t, unit.Source()[sent.Start:sent.End], int(max(sent.Semicolon-sent.Start, 0))) {
				walked++
			}
		}
	}
	if walked < 1000 {
		t.Errorf("only %d statements were walked", walked)
	}
}

func TestTagsAreThoseOfPostgres(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", "github.com/pganalyze/pg_query_go/v6/parser").Output()
	if err != nil {
		t.Fatal(err)
	}
	tagsIn := func(path string) []string {
		header, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return regexp.MustCompile(`\bT_\w+ = \d+,`).FindAllString(string(header), -1)
	}
	theirs := tagsIn(filepath.Join(strings.TrimSpace(string(dir)), "include", "postgres", "nodes", "nodetags.h"))
	ours := tagsIn("postgres_walk.h")
	if len(ours) == 0 {
		t.Fatal("postgres_walk.h has no tags")
	}
	for _, tag := range ours {
		if !slices.Contains(theirs, tag) {
			t.Errorf("pg_query_go does not have %s", tag)
		}
	}
}
