package jinja

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/base/source"
)

func testGlobals(s *State, name string) Value {
	s.Open()
	switch name {
	case "target":
		return &Unknown{Name: "target", Guess: "prod"}
	case "rows":
		return &Unknown{Name: "rows"}
	case "shared":
		return Freeze(NewList(1))
	}
	return Undefined{}
}

func render(src string) (*Output, error) {
	t, err := Parse(src)
	if err != nil {
		return nil, err
	}
	return t.Render(testGlobals, nil)
}

// The expected texts are what Jinja2 prints, with dbt's do, break, continue and return.
var printed = [][2]string{
	{`a {#- x -#} b {{- ' c ' -}} d`, `ab c d`},
	{`{% raw %}{{ x }}{% endraw %}`, `{{ x }}`},
	{`{{ 1 + 2 * 3 ** 2 }} {{ 7 // 2 }} {{ -7 % 3 }} {{ 6 / 3 }} {{ 1_000 }} {{ 1.5e3 }}`, `19 3 2 2.0 1000 1500.0`},
	{`{{ 0xfF }} {{ 0O17 }} {{ 0b1_01 }} {{ 0x1e3 }} {{ 0xa020d57ab0448ef74115c112d18a9c231cc86000 > 2 ** 62 }}`, `255 15 5 483 True`},
	{`{{ 'a' 'b' ~ 1 ~ none ~ true }} {{ 'a\n\d\'' }}`, "ab1NoneTrue a\n\\d'"},
	{`{{ (1, 'a') }} {{ ('x',) }} {{ [1, "it's",] }} {{ {'a': {'b': none}} }}`, `(1, 'a') ('x',) [1, "it's"] {'a': {'b': None}}`},
	{`{{ 1 < 2 < 2 }} {{ 'a' not in 'b' }} {{ 0 or 'x' }} {{ 1 and [] }} {{ not 1 == 2 }}`, `False True x [] True`},
	{`[{{ 'a' if false }}]{{ 'b' if 0 else 'c' if 1 else 'd' }}`, `[]c`},
	{`{% set l = [] %}{% for x in 'abc' %}{% do l.append(x) %}{% endfor %}{% do l.extend([1]) %}{{ l }}`, `['a', 'b', 'c', 1]`},
	{`{% for k, v in {'z': 1, 'a': 2}.items() %}{{ k }}{{ v }}{{ ',' if not loop.last }}{% endfor %}`, `z1,a2`},
	{`{% for x in range(9) if x is odd %}{% if x == 3 %}{% continue %}{% elif x > 5 %}{% break %}{% endif %}{{ x }}/{{ loop.length }} {% endfor %}`, `1/4 5/4 `},
	{`{% if false %}{% set x = 1 %}{% endif %}{% for i in [1] %}{% endfor %}[{{ x }}{{ i }}{% for y in x %}{% endfor %}]`, `[]`},
	{`{% for x in [] %}a{% else %}b{% endfor %}`, `b`},
	{`{% for x in [[1, [2]], 3] recursive %}{{ loop(x) if x is iterable else x ~ loop.depth }}{% endfor %}`, `122331`},
	{`{% set x = 1 %}{% for i in [1, 2] %}{{ x }}{% set x = 5 %}{% endfor %}{{ x }}`, `111`},
	{`{% set ns = namespace(n=0) %}{% for i in [1, 2] %}{% set ns.n = ns.n + i %}{% endfor %}{{ ns.n }}`, `3`},
	{`{% set a, b = 1, 2 %}{{ b }}{{ a }}{% set c | upper %}x{{ a }}{% endset %}{{ c }}`, `21X1`},
	{`{% with a = 1 %}{{ a }}{% endwith %}{{ a is defined }}{% filter upper | trim %} a {% endfilter %}`, `1FalseA`},
	{`{% macro m(a, b=a ~ '!') %}{{ b }}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1) }}{{ m(*[1, 2, 3], **{'k': 4}) }}`, `1!(){}2(3,){'k': 4}`},
	{`{% macro m(n) %}lost{% for i in [1] %}{{ return([n]) }}{% endfor %}lost{% endmacro %}{{ m(1) + m(2) }}`, `[1, 2]`},
	{`{% macro m() %}<{{ caller(1) }}>{% endmacro %}{% call(x) m() %}{{ x }}{% endcall %}`, `<1>`},
	{`{{ '%s=%03d %%' % ('a', 7) }} {{ '%(k)s' % {'k': 1} }} {{ '%.2f' | format(1) }}`, `a=007 % 1 1.00`},
	{`{{ '{} {x} {{}} {:02d}'.format('a', 3, x=2) }}`, `a 2 {} 03`},
	{`{{ ','.join(['a', 'b']) }} {{ 'a b  c'.split() }} {{ 'a.b.c'.rsplit('.', 1) }} {{ 'aXa'.replace('a', 'b', 1) }}`, `a,b ['a', 'b', 'c'] ['a.b', 'c'] bXa`},
	{`{{ 'héllo'[1:3] }} {{ [1, 2, 3][::-1] }} {{ [1, 2][-1] }} {{ [[1]].0.0 }} {{ 'ab'.startswith(('x', 'a')) }}`, `él [3, 2, 1] 2 1 True`},
	{`{{ ['B', 'a'] | map('lower') | sort | join('-') }} {{ [1, 1, 2] | unique | list }} {{ [1, 2] | sum }} {{ [3, 4] | max }}`, `a-b [1, 2] 3 4`},
	{`{% set l = [{'n': 'a', 'k': 1}, {'n': 'b', 'k': 0}] %}{{ l | selectattr('k') | map(attribute='n') | list }}{{ l | rejectattr('n', 'in', ['a']) | list | length }}`, `['a']1`},
	{`{% for g in [{'k': 2}, {'k': 1}, {'k': 2}] | groupby('k') %}{{ g.grouper }}{{ g.list | length }}{% endfor %}`, `1122`},
	{`{% set d = {'a': 1} %}{% do d.update(b=2) %}{{ d.pop('a') }}{{ d.setdefault('c', 3) }}{{ d.get('z') }}{{ d | tojson }}`, `13None{"b": 2, "c": 3}`},
	{`{{ nope | default('x') }}{{ '' | default('y', true) }}{{ '12' | int + 1 }}{{ 2.567 | round(1) }}{{ 'a\nb' | indent(2) }}`, "xy132.6a\n  b"},
	{`{{ 1 is number }}{{ 'a' is string }}{{ {} is mapping }}{{ none is not none }}{{ 4 is divisibleby 2 }}`, `TrueTrueTrueFalseTrue`},
	{`{{ 'ab' * 2 }}{{ [1, 2, 3] | batch(2) | list }}`, `abab[[1, 2], [3]]`},
	{`{% set l = [] %}{% do l.append(l) %}{{ l }}`, `[[...]]`},
}

func TestLanguage(t *testing.T) {
	for _, c := range printed {
		if out, err := render(c[0]); err != nil {
			t.Errorf("%s: %v", c[0], err)
		} else if out.Text != c[1] {
			t.Errorf("%s\n got %q\nwant %q", c[0], out.Text, c[1])
		}
	}
}

func TestErrors(t *testing.T) {
	for src, want := range map[string]string{
		`{{ nope(1) }}`:          `"nope" is not defined`,
		`{{ pkg.nope(1) }}`:      `"pkg.nope" is not defined`,
		`{{ 1 | nope }}`:         `no filter "nope"`,
		`{% if 1 %}`:             `never closed with {% endif %}`,
		`{{ 1 + }}`:              `expected an expression`,
		`{{ 'a }}`:               `string is never closed`,
		`{% include 'x' %}`:      `unexpected tag "include"`,
		`{{ shared.append(1) }}`: `all models share`,
		`{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}`:                                                       `nest more than 200 deep, in macro m`,
		`{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}`:                        `steps`,
		`{% set n = namespace(s='ab') %}{% for a in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}`:          `16 MiB`,
		`{% set n = namespace(l=[1]) %}{% for a in range(99) %}{% set n.l = [n.l, n.l] %}{% endfor %}{{ n.l }}`: `16 MiB`,
		`{% set a, b = [], [] %}{% do a.append(a), b.append(b) %}{{ a == b }}`:                                  `nest more than`,
		`{{ 'a' * 999999999999 }}`:                `16 MiB`,
		"{{ " + strings.Repeat("(", 5000) + " }}": `nests more than`,
	} {
		_, err := render(src)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", src, err, want)
		}
	}
}

func TestEveryBranchOfAnUnknownIsTaken(t *testing.T) {
	for src, want := range map[string][]string{
		`{% if target == 'dev' %}a{% elif target == 'prod' %}b{% else %}c{% endif %}`: {"b", "a", "c"},
		`{{ target in ['a', 'b'] }}{{ target == 'a' }}`:                               {"FalseFalse", "TrueTrue", "TrueFalse"},
		`{{ 1 if rows else 2 }}{{ 3 if rows else 4 }}`:                                {"13", "24"},
		`{{ 1 if target.upper().startswith('PR') else 2 }}`:                           {"1", "2"},
		`{% for r in rows.columns[0].values() %}x_{{ r | lower }}{% endfor %}`:        {"x_" + UnknownText},
		`{{ target ~ '_x' }}`: {"prod_x"},
	} {
		tmpl, err := Parse(src)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for path := range new(Explorer).Paths() {
			out, err := tmpl.Render(testGlobals, path)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, out.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", src, got, want)
		}
	}
}

func TestTooManyPathsAreReported(t *testing.T) {
	tmpl, _ := Parse(`{% for i in range(20) %}{{ 1 if rows[i] }}{% endfor %}`)
	var e Explorer
	n := 0
	for path := range e.Paths() {
		if _, err := tmpl.Render(testGlobals, path); err != nil {
			t.Fatal(err)
		}
		n++
	}
	if n != MaxPaths || !e.Truncated {
		t.Errorf("%d paths, truncated %v", n, e.Truncated)
	}
}

func TestOutputMapsToSource(t *testing.T) {
	const src = "{% macro h(c) %}md5({{ c }}){% endmacro %}select {# x #}id,\n{%- for c in ['a', 'b'] %} {{ h(c) }} as hashed{% endfor %}"
	out, err := render(src)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][2]string{
		"id": {"id", ""}, "md5(b)": {"{{ h(c) }}", "h"}, "hashed": {"hashed", ""}, "md5(a) as": {"{{ h(c) }} as", "h"},
	} {
		i := strings.LastIndex(out.Text, text)
		if span, macro := out.Map.Source(source.Span{Start: i, End: i + len(text)}), out.Map.Macro(i); src[span.Start:span.End] != want[0] || macro != want[1] {
			t.Errorf("%s maps to %q in macro %q", text, src[span.Start:span.End], macro)
		}
	}
}

func TestNamesComparedWithOthersAreReported(t *testing.T) {
	out, err := render(`{{ 'ssn' in ['id', '` + Others + `'] }}{{ '` + Others + `' | upper in {'email': 1} }}`)
	if err != nil || out.Text != "FalseFalse" || !slices.Equal(out.Mentioned, []string{"ssn", "email"}) {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestPlaceholdersAreNeverCut(t *testing.T) {
	const schema = NamePrefix + "schema"
	for src, want := range map[string]string{
		`o[3:]`:                            UnknownText,
		`o[0]`:                             UnknownText,
		`o.split('_')[1]`:                  UnknownText,
		`o | replace('property_', '')`:     UnknownText,
		`o | title`:                        UnknownText,
		`o.find('x')`:                      UnknownText,
		`('x_' ~ o)[2:]`:                   Others,
		`('"' ~ o ~ '"').replace('"', '')`: Others,
		`o | trim`:                         Others,
		`s[:-4]`:                           schema,
		`(s ~ '_marts').split('_')`:        "['" + schema + "', 'marts']",
		`(s ~ '_marts').replace(s, 'a')`:   "a_marts",
		`['a', 'b', o][:1] | length`:       "3",
		`['a', 'b', o][1:] | join`:         UnknownText,
	} {
		if out, err := render("{% do target %}{% set o, s = '" + Others + "', '" + schema + "' %}{{ " + src + " }}"); err != nil || out.Text != want {
			t.Errorf("%s: got %+v, %v; want %s", src, out, err, want)
		}
	}
}

func TestPositionsInAPartlyKnownListDropNothing(t *testing.T) {
	const all = "a," + Others
	for src, want := range map[string]string{
		`{% for c in l %}{{ c }}{% if not loop.last %},{% endif %}{% endfor %}`:                     all,
		`{% for c in l %}{{ ',' if not loop.first }}{{ c }}{% endfor %}`:                            all,
		`{% for c in l %}{% if loop.first %}{{ c }}{% else %},{{ c }}{% endif %}{% endfor %}`:       all,
		`{% for c in l %}{{ c if loop.last else c ~ ',' }}{% endfor %}`:                             all,
		`{% set by = ',' %}{% for c in l %}{{ c }}{{ by if not loop.last }}{% endfor %}`:            all,
		`{% for c in l %}{% for i in [1, 2] %}{{ c if loop.first }}{% endfor %},{% endfor %}`:       all + ",",
		`{% for i in range(l | length) %}{{ l[i] }},{% endfor %}`:                                   all + ",",
		`{% for c in l %}{% if loop.index > 5 %}{% break %}{% endif %}{{ c }},{% endfor %}`:         all + ",",
		`{% for c in ['a', 'b'] %}{% if not loop.first %}{{ c }}{% endif %}{% endfor %}`:            "b",
		`{{ l[0] }} {{ l.0 }} {{ l[-1] }} {{ l | first }} {{ l | last }} {{ ['a', 'b'] | first }}`:  strings.Repeat(UnknownText+" ", 5) + "a",
		`{% for c in l %}{% if not loop.first %}{{ c }}{% endif %}{% endfor %}`:                     "",
		`{% for c in l %}{{ c if loop.index < 2 }}{% endfor %}`:                                     "",
		`{% for c in l %}{{ 'null' if loop.first else c }}{% endfor %}`:                             "",
		`{% for c in l %}{% set n = c | upper %}{% if loop.index0 %}{{ n }}{% endif %}{% endfor %}`: "",
		`{% for c in l %}{% if loop.first %}{% continue %}{% endif %}{{ c }}{% endfor %}`:           "",
	} {
		out, err := render("{% do target %}{% set l = ['a', '" + Others + "'] %}" + src)
		if e, _ := errors.AsType[*Error](err); (e != nil && e.Unordered) != (want == "") || out.Text != want {
			t.Errorf("%s: got %q, %v; want %q", src, out.Text, err, want)
		}
	}
}

func TestIndexedRowsAreUsedUpAsAGeneratorIs(t *testing.T) {
	tmpl, err := Parse(`{% set models = nodes.values() | selectattr('kind', 'eq', 'k1') %}{% set some = models | selectattr('name', '==', 'n4') %}` +
		`{{ (some | first).id }} {{ (models | first).id }} {{ some | map(attribute='id') | list }} {{ models | list }}` +
		`{{ nodes.values() | selectattr('name', 'equalto', 'none') | list }}{{ nodes.values() | rejectattr('kind', 'eq', 'k1') | list | length }}`)
	if err != nil {
		t.Fatal(err)
	}
	for _, frozen := range []bool{false, true} {
		nodes := &Dict{}
		for i := range 2 * smallDict {
			nodes.Set(i, NewDict("id", i, "kind", "k"+Str(i%3), "name", "n"+Str(i%10)))
		}
		if frozen {
			Freeze(nodes)
		}
		out, err := tmpl.Render(func(*State, string) Value { return nodes }, nil)
		if want := "4 7 [34, 64, 94] [][]64"; err != nil || out.Text != want {
			t.Errorf("frozen %v: got %q, %v; want %q", frozen, out.Text, err, want)
		}
	}
}

func TestBlocks(t *testing.T) {
	const src = "{# {% macro no() %} #}{%- macro a(x) -%}A{% macro inner() %}{% endmacro %}{%- endmacro %}\n{% macro b() %}{{ '{%' ! }}{% endmacro %}"
	blocks := Blocks(src, "macro")
	if len(blocks) != 2 || blocks[0].Name != "a" || src[blocks[1].Body.Start:blocks[1].Body.End] != "{{ '{%' ! }}" {
		t.Fatalf("got %+v", blocks)
	}
	if m, err := ParseMacro(src[blocks[0].Whole.Start:blocks[0].Whole.End]); err != nil || m.Name != "a" {
		t.Errorf("got %+v, %v", m, err)
	}
}

// No template may panic, and every byte of output maps into the source.
func FuzzRender(f *testing.F) {
	for _, c := range printed {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, src string) {
		Blocks(src, "macro")
		out, err := render(src)
		if e, ok := errors.AsType[*Error](err); ok {
			if e.Span.Start > e.Span.End || e.Span.End > len(src) {
				t.Fatalf("error at %v in %d bytes", e.Span, len(src))
			}
			return
		}
		for i := range min(len(out.Text), 500) {
			if span := out.Map.Source(source.Span{Start: i, End: i + 1}); span.Start < 0 || span.Start > span.End || span.End > len(src) {
				t.Fatalf("byte %d maps to %v in %d bytes", i, span, len(src))
			}
		}
	})
}
