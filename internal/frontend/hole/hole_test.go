package hole_test

import (
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

var marks = strings.NewReplacer("§", hole.Unknown, "¤", hole.Value)

// reach says how far the furthest hole of a unit reaches.
func reach(unit frontend.Unit) string {
	furthest := "none"
	for _, h := range unit.Holes {
		switch {
		case h.AnyTable && h.Like != "" && h.Like != resolver.AnyName:
			return strings.ReplaceAll(h.Like, resolver.AnyName, "*")
		case h.AnyTable:
			return "any"
		default:
			furthest = "own"
		}
	}
	return furthest
}

func TestFill(t *testing.T) {
	// § may be any text and ¤ is a value. A hole reaches no table, the statement's own, or any.
	cases := map[parser.Dialect]map[string][]string{
		parser.Postgres: {
			"none": {
				"select a from t where b = § and c > § + 1 and d like '%§%' limit § offset §",
				"select a from t where b between § and § or c in (§, §) or d in § or e = any(§)",
				"select a from t where b >= date_trunc('day', §::date) - interval '§ days'",
				"select ¤, lower(¤), '§' as b from t -- §",
				"select a as b_¤ from t",
				"select a from §.t join §.§.u on true join \"§\".v on true join x_§.w on true",
				"select §.f(a) from t",
				"insert into t values (§, '§'), (§, now())",
				"insert into t (a) values §",
				"update t set a = §, b = § where c = §",
				"select sum(a) over (rows § preceding) from t",
				"set search_path to §",
				"drop table if exists §",
				"create table § (a int)",
				"do $$ begin delete from t where a = §; end $$",
			},
			"own": {
				"select § from t",
				"select a, lower(§) from t",
				"select a || § from t",
				"select t.§ from t",
				"select \"§\" from t",
				"select a_¤ from t",
				"select a § from t",
				"select case when a = 1 then § end from t",
				"select a from t where §",
				"select a from t where § = 1",
				"select a from t where b = 1 and §",
				"select a from t where b = 1 §",
				"select a from t where b § 1",
				"select a from t where b = t.§",
				"select a from t where b in (select § from u)",
				"select a from t order by § §",
				"select §(a) from t",
				"update t set § where a = 1",
				"create table § as select a from t",
				"do $$ begin perform § from t; end $$",
			},
			"any": {
				"§",
				"§ select a from t",
				"select 1; §",
				"§ limit 5",
				"§ and a = 1",
				"select §",
				"select a from §",
				"select a from ¤",
				"select a from s.§",
				"select a from \"§\".\"§\"",
				"select a from t §",
				"select a from t § where b = 1",
				"select a from t join u on t.a = u.a §",
				"select a from (§) as q",
				"with q as (§) select a from q",
				"with § select a from t",
				"with § as (select 1) select a from §",
				"insert into t §",
				"insert into § values (1)",
				"create table t as §",
				"select a from t union all §",
				"alter table § rename to b",
				"grant select on § to b",
				"copy § to stdout",
				"truncate §",
			},
			"events_*": {"select a from events_§", "select a from s.events_¤"},
		},
		parser.BigQuery: {
			"none": {
				"select a from `§.§_derived.t` where b = \"§\" and c > date_sub(@d, interval § day)",
				"select a from my-§-project.d.t",
				"select `§.udf.f`(a) from t",
			},
			"any": {"select a from `§`", "select a from `p.§`", "execute immediate 'select a from t §'", "execute immediate '§'"},
			"own": {"execute immediate 'select § from t'"},
		},
		parser.TSQL: {
			"none": {"select top § a from [§].dbo.t where b = §", "use §"},
			"own":  {"select a = § from t"},
		},
	}
	for dialect, byReach := range cases {
		for want, texts := range byReach {
			for _, text := range texts {
				unit := hole.Fill(frontend.Unit{SQL: marks.Replace(text), Dialect: dialect})
				if got := reach(unit); got != want {
					t.Errorf("%s\nbecame %s\nand reaches %s, want %s", text, unit.SQL, got, want)
				}
				for _, s := range parser.Parse(dialect, unit.SQL) {
					if s.Err() != nil && !strings.HasSuffix(text, "'§'") {
						t.Errorf("%s\nbecame %s: %v", text, unit.SQL, s.Err())
					}
				}
			}
		}
	}
}

func TestFillKeepsTheWayBack(t *testing.T) {
	text := marks.Replace("select § from §.t where a = § and email = 1")
	unit := hole.Fill(frontend.Unit{SQL: text, Dialect: parser.Postgres})
	at := int32(strings.Index(unit.SQL, "email"))
	if span := unit.Source(parser.Span{Start: at, End: at + 5}); text[span.Start:span.End] != "email" {
		t.Errorf("email maps to %q", text[span.Start:span.End])
	}
	if span := unit.Map.Source(unit.Holes[0].Span); span.Start != len("select ") || text[span.Start:span.End] != hole.Unknown {
		t.Errorf("the hole maps to %v", span)
	}
}

func TestAValueDoesNotExcuseASyntaxError(t *testing.T) {
	unit := hole.Fill(frontend.Unit{SQL: marks.Replace("select a from t where b = § and and"), Dialect: parser.Postgres})
	if len(unit.Holes) > 0 {
		t.Errorf("%s has holes", unit.SQL)
	}
}

func TestAnUnknownSchemaMatchesEveryTableOfTheName(t *testing.T) {
	table := func(schema string) *resolver.Table {
		return &resolver.Table{Schema: schema, Name: "t", Columns: []resolver.Column{{Name: "a"}}}
	}
	catalog := resolver.NewCatalog(table("public"), table("eu_raw"), table("us_raw"))
	for text, want := range map[string]string{
		"select a from §.t":                     "public.t.a eu_raw.t.a us_raw.t.a",
		"select t.a from §_raw.t":               "eu_raw.t.a us_raw.t.a",
		"select x.a from eu_§.t x":              "eu_raw.t.a",
		"set search_path to §; select a from t": "public.t.a eu_raw.t.a us_raw.t.a",
	} {
		unit := hole.Fill(frontend.Unit{SQL: marks.Replace(text), Dialect: parser.Postgres})
		var got []string
		for _, s := range resolver.Statements(parser.Parse(parser.Postgres, unit.SQL), resolver.Options{Catalog: catalog, Schema: "public"}) {
			for _, read := range s.Reads {
				got = append(got, read.Ref().String())
			}
			for _, problem := range s.Problems {
				got = append(got, problem.Message)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s reads %v, want %s", text, got, want)
		}
	}
}
