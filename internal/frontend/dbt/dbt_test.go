package dbt

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// base is the project that each case adds its files to. The source has no catalog, so its columns are open.
const base = `
-- dbt_project.yml --
name: p
-- models/sources.yml --
sources:
  - name: raw
    tables:
      - name: users
        columns: [{name: id}]
-- models/stg.sql --
select id, email, country from {{ source('raw', 'users') }}
`

func analyseFiles(t *testing.T, archive string, opts Options) *Graph {
	t.Helper()
	fsys := fstest.MapFS{}
	for _, f := range txtar.Parse([]byte(base + archive + "\n")).Files {
		fsys[f.Name] = &fstest.MapFile{Data: f.Data}
	}
	project, err := reader.Read(fsys, reader.Options{})
	if err != nil {
		t.Fatal(err)
	}
	g, err := Analyse(project, opts)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// A step is a column that a trace reaches.
type step struct {
	Node   *Node
	Column string
	How    lineage.How
}

func traced(t *testing.T, g *Graph, node, column string) (steps []*step) {
	t.Helper()
	n, err := g.Find(node)
	if err != nil {
		t.Fatal(err)
	}
	catalog := resolver.NewCatalog(g.Tables(Publishing{Class: func(string, string) string { return "pii" }})...)
	for _, s := range lineage.New(catalog).Trace(catalog.TableOrUnlisted(n.Ref), column, lineage.ToReaders)[1:] {
		if reached := g.Lookup(s.Ref()); reached != nil { // a pointer to a model's latest version is no node
			steps = append(steps, &step{Node: reached, Column: s.Column, How: s.How})
		}
	}
	return steps
}

// Each case says where raw.users.email goes, beyond stg.
func TestLineage(t *testing.T) {
	for _, c := range []struct {
		name, files, want string
		opts              Options
	}{
		{name: "a name traced back through stars", want: "a.email copy, b.e copy", files: `-- models/a.sql --
select * from {{ source('raw', 'users') }}
-- models/b.sql --
select email as e, other from {{ ref('a') }}`},
		{name: "star over an open source", want: "a.email copy, c.e copy", files: `-- models/a.sql --
select {{ dbt_utils.star(source('raw', 'users'), except=['ssn']) }} from {{ source('raw', 'users') }}
-- models/b.sql --
select {{ dbt_utils.star(source('raw', 'users'), except=['email']) }} from {{ source('raw', 'users') }}
-- models/c.sql --
with x as (select {{ dbt_utils.star(source('raw', 'users')) }} from {{ source('raw', 'users') }}) select email as e from x`},
		{name: "a prefixed star over an open source", want: "a.u_* copy, b.e copy", files: `-- models/a.sql --
select {{ dbt_utils.star(source('raw', 'users'), prefix='u_') }} from {{ source('raw', 'users') }}
-- models/b.sql --
select u_email as e from {{ ref('a') }}`},
		{name: "a macro that nulls the columns it cannot see", want: "a.email copy", files: `-- models/a.sql --
{% set have = adapter.get_columns_in_relation(source('raw', 'users')) | map(attribute='name') | map('lower') | list %}
select {{ 'email' if 'email' in have else 'null' }} as email from {{ source('raw', 'users') }}`},
		{name: "union_relations with an include list", want: "a.email copy", files: `-- models/a.sql --
{{ dbt_utils.union_relations([source('raw', 'users')], include=['email']) }}`},
		{name: "built-in macros", want: "a.k hashed, a.l aggregate, a.n condition, b.email copy", files: `-- models/a.sql --
select {{ dbt_utils.generate_surrogate_key(['id', 'email']) }} as k, {{ dbt.listagg('email') }} as l,
  {{ dbt_utils.pivot('email', ['n']) }} from {{ ref('stg') }} {{ dbt_utils.group_by(1) }}
-- models/b.sql --
{{ dbt_utils.deduplicate(ref('stg'), 'id', 'country') }}`},
		{name: "branches that only leak together", want: "a.y copy", files: `-- models/a.sql --
{{ config(materialized='incremental') }}
with c as (select id, {{ 'email' if is_incremental() else 'id' }} as x from {{ ref('stg') }})
select {{ 'x' if target.name == 'ci' else 'id' }} as y from c`},
		{name: "a given target", opts: Options{Target: "dev"}, files: `-- models/a.sql --
select {{ 'email' if target.name == 'prod' else 'id' }} as y from {{ ref('stg') }}`},
		{name: "a model enabled for one target", want: "a.email copy, b.email copy", files: `-- dbt_project.yml --
{name: p, models: {p: {b: {+enabled: "{{ target.name == 'ci' }}"}, c: {enabled: no}}}}
-- models/a.sql --
{{ config(enabled=target.name == 'dev') }} select email from {{ ref('stg') }}
-- models/b.sql --
select email from {{ ref('stg') }}
-- models/c.sql --
select email from {{ ref('stg') }}`},
		{name: "vars", want: "a.x copy", opts: Options{Vars: []string{"{column: email}"}}, files: `-- dbt_project.yml --
{name: p, vars: {column: id, p: {from: "{{ ref('stg') }}"}}}
-- models/a.sql --
select {{ var('column') }} as x from {{ var('from') }}`},
		{name: "a variable that could name any column", want: "a.x opaque", files: `-- models/a.sql --
select {{ var('column') }} as x, {{ run_started_at.year }} as y from {{ ref('stg') }} where id > {{ var('n') }} limit {{ var('n') }}`},
		{name: "a query's result pasted into the SQL", want: "a.x aggregate", files: `-- models/a.sql --
select '{{ run_query("select max(email) from " ~ ref("stg")).rows[0][0] }}' as x`},
		{name: "a statement that the template runs", want: "leaks.copy.e copy", files: `-- models/a.sql --
{% do run_query("create table leaks.copy as select email as e from " ~ ref("stg")) %} select 1 as one`},
		{name: "hooks", want: "a.x derived, audit.log.who copy", files: `-- dbt_project.yml --
name: p
on-run-end: ["insert into audit.log (who) select email from {{ ref('stg') }}", "grant usage on whatever odd syntax to x"]
models: {p: {a: {+post-hook: [{sql: "update {{ this }} set x = (select email from {{ ref('stg') }})"}]}}}
-- models/a.sql --
select null as x`},
		{name: "a model that reads itself", want: "a.before copy, a.now copy", files: `-- models/a.sql --
{{ config(materialized='incremental') }}
select s.id, s.email as now, {% if is_incremental() %}t.now{% else %}null{% endif %} as before
from {{ ref('stg') }} s {% if is_incremental() %}join {{ this }} t on t.id = s.id{% endif %}`},
		{name: "hard-coded tables", want: "a.e copy, b.e copy", files: `-- models/a.sql --
select email as e from warehouse.raw.users
-- models/b.sql --
select e from analytics.a`},
		{name: "a table that only shares a downstream model's name", want: "a.e copy, orders.e copy", files: `-- models/a.sql --
select s.email as e, o.id from shop.orders o join {{ ref('stg') }} s on s.id = o.id
-- models/orders.sql --
select * from {{ ref('a') }}`},
		{name: "two sources on one table", want: "a.email copy", files: `-- models/more.yml --
sources: [{name: again, schema: raw, tables: [{name: people, identifier: users}]}]
-- models/a.sql --
select email from {{ source('again', 'people') }}`},
		{name: "dispatch and packages", want: "a.x hashed, theirs.email copy", opts: Options{Dialect: "redshift"}, files: `-- dbt_packages/lib/dbt_project.yml --
name: lib
-- dbt_packages/lib/macros/m.sql --
{% macro pick(c) %}{{ return(adapter.dispatch('pick', 'lib')(c)) }}{% endmacro %}
{% macro default__pick(c) %}{{ c }}{% endmacro %}
{% macro odd() %}{{ ! }}{% endmacro %}
-- dbt_packages/lib/models/theirs.sql --
select email from {{ ref('stg') }}
-- macros/m.sql --
{% macro postgres__pick(c) %}md5({{ c }}){% endmacro %}
-- models/a.sql --
select {{ lib.pick('email') }} as x from {{ ref('lib', 'theirs') }}`},
		{name: "a macro that reads marks from the graph", want: "a.email hashed", files: `-- models/stg.yml --
models: [{name: stg, columns: [{name: id}, {name: email, meta: {sensitive: true}}]}]
-- models/a.sql --
select 1 as one {% if execute %}{% for name, c in graph.nodes['model.p.stg'].columns.items() %},
{{ 'md5(' ~ name ~ ')' if c.meta.sensitive else name }} as {{ name }}{% endfor %}{% endif %} from {{ ref('stg') }}`},
		{name: "a Python model whose lineage is declared", want: "a.x derived", files: `-- models/a.py --
def model(dbt, session): return dbt.ref("stg")
-- models/a.yml --
models: [{name: a, columns: [{name: x, meta: {govlint: {from: stg.email}}}, {name: y, meta: {govlint: {from: []}}}]}]`},
		{name: "a catalog that lacks a column", want: "", files: `-- target/catalog.json --
{"sources": {"source.p.raw.users": {"columns": {"ID": {"name": "ID", "index": 1}}}}}`},
		{name: "a dialect that only the SQL tells", want: "a.x derived", files: `-- models/a.sql --
select email:host::string as x from {{ ref('stg') }} qualify row_number() over (order by id) = 1`},
		{name: "files as Windows saves them", want: "a.email copy", files: "-- models/a.sql --\n\ufeff{{ config(\r\n tags='x') -}}\r\nselect email from {{ ref('stg') }}\r\n"},
		{name: "dbt's own tests, stored", files: `-- dbt_project.yml --
{name: p, tests: {p: {+store_failures: "{{ target.name == 'ci' }}"}}}
-- models/stg.yml --
models:
  - name: stg
    columns:
      - {name: id, tests: [not_null, unique]}
      - name: email
        quote: true
        data_tests:
          - {unique: {config: {where: "id > 0"}}}
          - {test_name: accepted_values, name: known, arguments: {values: [a]}}
          - {relationships: {to: "source('raw', 'users')", field: email}}`,
			want: "known.value_field copy, not_null_stg_id.email copy, relationships_stg_email__email__source_raw_users_.from_field copy, unique_stg_email.unique_field copy"},
		{name: "a project's own tests, stored", want: "odd.e copy, source_shows_raw_users_email.v derived", files: `-- tests/generic/shows.sql --
{% test shows(model, of) %}{{ config(store_failures=true) }} select lower({{ of }}) as v from {{ model }}{% endtest %}
-- models/sources.yml --
sources: [{name: raw, tables: [{name: users, data_tests: [{shows: {of: email}}, {shows: {name: quiet, of: email, store_failures: false}}]}]}]
-- tests/odd.sql --
{% if target.name == 'ci' %}{{ config(store_failures_as='view') }}{% endif %} select email as e from {{ ref('stg') }}
-- tests/unstored.sql --
select email from {{ ref('stg') }}`},
		{name: "a stored test on each version", want: "a.v1.e copy, not_null_a_v1_id.e copy", files: `-- models/a_v1.sql --
select id, email as e from {{ ref('stg') }}
-- models/a_v2.sql --
select id from {{ ref('stg') }}
-- models/a.yml --
models: [{name: a, versions: [{v: 1}, {v: 2}], data_tests: [{not_null: {column_name: id, store_failures: true}}]}]`},
		{name: "a stored test that only the manifest has", want: "kept.unique_field copy", files: `-- packages.yml --
packages: [{package: someone/lib}]
-- target/manifest.json --
{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres"}, "nodes": {
 "test.lib.kept.1": {"name": "kept", "resource_type": "test", "package_name": "lib", "config": {"store_failures": true},
  "test_metadata": {"name": "unique", "namespace": null, "kwargs": {"column_name": "email", "model": "{{ get_where_subquery(ref('stg')) }}"}}}}}`},
		{name: "a stored test under a ref that takes one name", want: "unique_stg_email.unique_field copy", files: `-- macros/ref.sql --
{% macro ref(name) %}{{ return(builtins.ref(name)) }}{% endmacro %}
-- models/stg.yml --
models: [{name: stg, columns: [{name: email, tests: [{unique: {store_failures: true}}]}]}]`},
		{name: "a snapshot's id", want: "one.dbt_scd_id hashed, one.email copy, two.email copy, two.key hashed, when.dbt_scd_id hashed, " +
			"when.dbt_updated_at derived, when.dbt_valid_from derived, when.dbt_valid_to derived, when.email copy", files: `-- snapshots/s.yml --
snapshots:
  - {name: one, relation: "ref('stg')", config: {strategy: check, unique_key: "id || email", check_cols: all}}
  - {name: two, relation: "source('raw', 'users')", config: {unique_key: [id, "{{ 'email' }}"], snapshot_meta_column_names: {dbt_scd_id: key}}}
  - {name: when, relation: "ref('stg')", config: {unique_key: id, updated_at: email, hard_deletes: new_record}}`},
		{name: "a later model read as a source", want: "a.old copy, b.contact copy, c.contact copy, d.x copy", files: `-- models/later.yml --
sources: [{name: last_run, schema: "{{ target.schema }}", tables: [{name: b}]}]
-- models/a.sql --
select id, contact as old from {{ source('last_run', 'b') }}
-- models/b.sql --
select s.id, s.email as contact from {{ ref('stg') }} s join {{ ref('a') }} a on a.id = s.id join {{ ref('c') }} c on c.id = s.id
-- models/c.sql --
select * from {{ source('last_run', 'b') }}
-- models/d.sql --
select contact as x from {{ ref('c') }}`},
		{name: "a later model read by its name", want: "a.contact copy, b.contact copy", files: `-- models/a.sql --
select {{ dbt_utils.star(this.incorporate(path={'identifier': 'b'})) }} from {{ this.schema }}.b
-- models/b.sql --
select s.email as contact from {{ ref('stg') }} s join {{ ref('a') }} a on true`},
		{name: "a prefix cut from the names of an open source", want: "a.* copy, b.e copy", files: `-- models/a.sql --
select 1 as one {% for c in adapter.get_columns_in_relation(source('raw', 'users')) if c.name[:2] == 'em' %}, {{ c.name }} as {{ c.name[2:] }}{% endfor %}
from {{ source('raw', 'users') }}
-- models/b.sql --
select ail as e from {{ ref('a') }}`},
		{name: "unlisted columns picked by a pattern", want: "a.email copy", files: `-- models/a.sql --
select 1 as one {% for c in adapter.get_columns_in_relation(source('raw', 'users')) if modules.re.search('mail$', c.name) %}, {{ c.name }}{% endfor %}
from {{ source('raw', 'users') }}`},
		{name: "unlisted columns picked by position", want: "a.* opaque", files: `-- models/a.sql --
select 1 as one {% for c in adapter.get_columns_in_relation(source('raw', 'users'))[3:] %}, {{ c.name }}{% endfor %} from {{ source('raw', 'users') }}`},
		{name: "branches on how and where dbt runs", want: "a.x copy, b.x copy, c.x copy, d.x copy, e.x copy", files: `-- models/a.sql --
select {{ 'email' if this.database.split('_')[-1] == 'prod' else 'id' }} as x from {{ ref('stg') }}
-- models/b.sql --
select {{ 'email' if invocation_args_dict.get('full_refresh') else 'id' }} as x from {{ ref('stg') }}
-- models/c.sql --
select {{ 'email' if flags.FAIL_FAST else 'id' }} as x from {{ ref('stg') }}
-- models/d.sql --
select {{ 'id' if adapter.check_schema_exists(target.database, 'masked') else 'email' }} as x from {{ ref('stg') }}
-- models/e.sql --
select {{ 'email' if config.get('materialized') == 'view' and 'x' not in config.get('tags') else 'id' }} as x from {{ ref('stg') }}`},
		{name: "a query's result between dollars", want: "a.x derived, a.y derived", files: `-- models/a.sql --
{% set v = dbt_utils.get_single_value('select email from ' ~ ref('stg')) %} select $${{ v }}$$ as x, $q$to {{ v }}$q$ as y`},
		{name: "a query's result in tripled quotes", want: "a.x derived", opts: Options{Dialect: "bigquery"}, files: `-- models/a.sql --
select """{{ dbt_utils.get_single_value('select email from ' ~ ref('stg')) }}""" as x`},
		{name: "packages' macros that count or keep records", files: `-- dbt_packages/lib/dbt_project.yml --
name: dbt_project_evaluator
-- dbt_packages/lib/macros/m.sql --
{% macro get_powers_of_two(n) %}{% for i in range(9) %}{% if n <= 2 ** i %}{{ return(i) }}{% endif %}{% endfor %}{% endmacro %}
{% macro insert_resources_from_graph(relation) %}{{ insert_resources_from_graph(relation) }}{% endmacro %}
-- dbt_packages/lib/models/theirs.sql --
{{ config(post_hook="{{ insert_resources_from_graph(this) }}") }}
select {{ range(dbt_project_evaluator.get_powers_of_two(run_query('select 9')[0][0])) | length }} as n`},
		{name: "a branch on which the model disables itself", want: "a.email copy, b.email copy", files: `-- models/a.sql --
{% if target.name == 'ci' %}select email from {{ ref('stg') }}{% else %} -- off
{{ config(enabled=false) }}{% endif %}
-- models/b.sql --
{% if var('on') %}select email from {{ ref('stg') }}{% endif %}`},
		{name: "tabs after the last line of YAML", files: "-- models/stg.yml --\nmodels:\n  - name: stg\n\t\t\n"},
		{name: "ignored files", files: "-- .dbtignore --\nold/\n-- models/old/a.sql --\nselect email from {{ ref('stg') }}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := analyseFiles(t, c.files, c.opts)
			for _, n := range g.Nodes {
				if n.Unknown != nil || n.HookFault != nil {
					t.Errorf("%s: %+v %+v", n.ID, n.Unknown, n.HookFault)
				}
			}
			var got []string
			for _, s := range traced(t, g, "raw.users", "email") {
				if s.Node.Name != "stg" {
					got = append(got, fmt.Sprintf("%s.%s %s", s.Node.Label(), s.Column, s.How))
				}
			}
			if slices.Sort(got); strings.Join(got, ", ") != c.want {
				t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), c.want)
			}
		})
	}
}

// Bad input makes its own node unknown, with the cause and the line, and passes on all that it reads.
func TestUnknown(t *testing.T) {
	const from = " from {{ ref('stg') }}"
	for files, want := range map[string]string{
		"select\n{{ nope('email') }}" + from: `2: its Jinja cannot be rendered: "nope" is not defined`,
		"select {{ gone.f() }}" + from + "\n-- packages.yml --\npackages: [{package: someone/gone}]":           "not installed: gone",
		"select {{ m() }}" + from + "\n-- macros/m.sql --\n{% macro m() %}{{ m() }}{% endmacro %}":             "nest more than 200 deep, in macro m",
		"select {{ m() }}" + from + "\n-- macros/m.sql --\n{% macro m() %}{{ 1 + }}{% endmacro %}":             "the macro m in macros/m.sql is broken",
		"select 1" + from + ", {{ ref('b') }}\n-- models/b.sql --\nselect * from {{ ref('a') }}":               "cycle: a reads b reads a",
		"select email" + from + "\n-- models/a.yml --\nmodels:\n  - name: a\n    columns: [":                   "models/a.yml, which cannot be read",
		"select 1" + from + ", {{ ref('b') }}\n-- models/b.sql --\n{{ config(enabled=false) }} select 1 as id": "the model b is disabled",
		"select 1" + from + ", {{ ref('stgg') }}":                                                              "did you mean stg?",
		"select 1" + from + " {% if x %}":                                                                      "never closed",
		"select\n\nemail," + from + " where ) (":                                                               "3: ",
		"select emial" + from:                                                                                  "emial",
		"select 1" + from + " join {{ var('table') }} on true":                                                 "only a real run has",
		"{{ exceptions.raise_compiler_error('no') }}" + from:                                                   "it stops with an error: no",
		"select 1" + from + ", dblink('d', 'select {{ env_var('X') }} from t')":                                "hides which columns are read",
		"select 1" + from + " where true and {{ 'id > 0' if target.name == 'ci' }}":                            "when target.name != 'ci'",
		"{{ config(materialized='semantic_view') }} tables (s as {{ ref('stg') }})":                            "if the materialization semantic_view takes",
		"select {{ dbt_utils.star(this) }}" + from:                                                             "a list that only the warehouse has",
		"select 1 {% for c in adapter.get_columns_in_relation(source('raw', 'users')) %}{{ ', ' ~ c.name if not loop.first }}{% endfor %} from {{ source('raw', 'users') }}": "by their position",
		"-- {{ ref('stg') }}":                 "gives no query",
		"select {{ env_var('SALT') }}" + from: "***",
		"select 1 {% for i in range(9) %}{{ ', 2' if var('v')[i] }}{% endfor %}" + from: "more than 256 ways",
	} {
		g := analyseFiles(t, "-- models/a.sql --\n"+files, Options{Dialect: "duckdb", Env: map[string]string{"SALT": "pepper"}})
		a, _ := g.Find("a")
		if a.Unknown == nil {
			t.Errorf("%s: analysed", files)
			continue
		}
		if got := fmt.Sprintf("%d: %s; %s", a.Unknown.At.Position().Line, a.Unknown.Message, a.Unknown.Help); !strings.Contains(got, want) || strings.Contains(got, "pepper") {
			t.Errorf("%s\n got %s\nwant %s", files, got, want)
		}
		if !slices.ContainsFunc(traced(t, g, "raw.users", "email"), func(s *step) bool { return s.Node == a && s.How == lineage.Opaque }) {
			t.Errorf("%s: the trail ends before the unknown model", files)
		}
	}
}

func TestAnEmptyModelReadsNothing(t *testing.T) {
	g := analyseFiles(t, "-- models/empty.sql --\n\n-- models/broken.sql --\nselect (", Options{Dialect: "duckdb"})
	for name, anyTable := range map[string]bool{"empty": false, "broken": true} {
		if n, _ := g.Find(name); n.Unknown == nil || n.Unknown.AnyTable != anyTable {
			t.Errorf("%s: %+v", name, n.Unknown)
		}
	}
}

func TestMarks(t *testing.T) {
	g := analyseFiles(t, `-- models/marks.yml --
x: &pii {contains_pii: true}
sources:
  - name: s
    tables:
      - name: t
        columns:
          - {name: merged, meta: {<<: *pii}}
          - {name: word, config: {meta: {pii: yes}}}
          - {name: tag, tags: PII}
          - {name: health, tags: [PHI]}
          - {name: unset, policy_tags: ["{{ var('id', none) }}"]}
          - {name: level, meta: {sensitivity: Restricted}}
          - {name: open, meta: {sensitivity: public}}
          - {name: typed, meta: {classification: pii.contact.email}}
          - {name: masked, meta: {masking_policy: m}}
          - {name: cleared, meta: {pii: false}}
          - {name: overruled, meta: {pii: false}, config: {meta: {pii: true}}}
          - {name: bigquery, policy_tags: [taxonomies/1/policyTags/2]}
          - {name: databricks, databricks_tags: {pii: "true"}}
          - {name: own, meta: {gdpr: {kind: health}}}
          - {name: record.field, tags: [pii]}
models: [{name: stg, columns: [{name: emails, tags: [pii]}]}]`, Options{Marks: []Mark{
		{Meta: "gdpr.kind", Value: "health", Class: "health"}, {PolicyTag: "policyTags/2", Class: "secret"},
	}})
	n, _ := g.Find("s.t")
	got := map[string]string{}
	for _, c := range n.Columns {
		got[c.Name] = strings.TrimSpace(fmt.Sprintln(c.Sensitive(), c.Masked, c.Class))
	}
	const plain, marked = "false false", "true false"
	if diff := cmp.Diff(map[string]string{
		"merged": marked, "word": marked, "tag": marked, "level": marked, "open": plain, "typed": marked + " pii.contact.email",
		"masked": "true true", "cleared": plain, "overruled": marked, "bigquery": "true true secret", "databricks": marked,
		"health": marked, "unset": "true true", "own": marked + " health", "record": marked, "record.field": marked, "*": plain,
	}, got); diff != "" {
		t.Error(diff)
	}
	if len(g.Warnings) != 1 || !strings.Contains(g.Warnings[0].Error(), "stg has no column emails, so this mark protects nothing; did you mean email?") {
		t.Errorf("warnings: %v", g.Warnings)
	}
}

func TestMarksInVariables(t *testing.T) {
	g := analyseFiles(t, `-- dbt_project.yml --
{name: p, vars: {id: taxonomies/1/policyTags/2, tag: pii}}
-- models/stg.yml --
models: [{name: stg, columns: [{name: email, policy_tags: ['{{ var("id") }}']}, {name: country, tags: '{{ var("tag") }}'}]}]`,
		Options{Marks: []Mark{{PolicyTag: "policyTags/2", Class: "secret"}}})
	if n, _ := g.Find("stg"); n.Column("email").Class != "secret" || !n.Column("country").Sensitive() {
		t.Errorf("got %+v and %+v", n.Column("email").Marked, n.Column("country").Marked)
	}
}

func TestMarksThatProtectNothing(t *testing.T) {
	const marked = "columns: [{name: email, tags: [pii]}]"
	for yaml, want := range map[string]string{
		"models: [{name: stgs, " + marked + "}]":                                      "no model, seed or snapshot stgs, so the marks on its columns protect nothing; did you mean stg?",
		"models: [{name: gone, columns: [{name: id}]}]":                               "",
		"models: [{name: stg, config: {meta: {contains_pii: true}}}]":                 "stg is marked as sensitive as a whole",
		"models: [{name: stg, meta: {contains_pii: true}, " + marked + "}]":           "",
		"models: [{name: stg, meta: {contains_pii: false}}]":                          "",
		"sources: [{name: s, meta: {pii: true}, tables: [{name: a}, {name: other}]}]": "s.a (and 1 more) is marked",
	} {
		got := analyseFiles(t, "-- models/m.yml --\n"+yaml, Options{}).Warnings
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0].Error(), want)) {
			t.Errorf("%s: got %v, want %q", yaml, got, want)
		}
	}
}

func TestCompiledSQLStandsInOnlyWhenFresh(t *testing.T) {
	const code = "select {{ theirs() }} as x from {{ ref('stg') }}"
	manifest := `-- target/manifest.json --
{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v6.json", "adapter_type": "postgres"}, "sources": null, "nodes": {
 "model.p.stg": {"name": "stg", "package_name": "p", "database": "d", "schema": "s", "raw_sql": "select id, email, country from {{ source('raw', 'users') }}"},
 "model.p.a": {"name": "a", "package_name": "p", "raw_sql": "` + code + `", "compiled_sql": "select email as x from d.s.stg", "depends_on": {"nodes": ["model.p.stg"]}}}}
-- models/a.sql --
`
	for edit, fresh := range map[string]bool{"": true, " where true": false, "\n-- models/stg.sql --\nselect 1 as email": false} {
		a, _ := analyseFiles(t, manifest+code+edit, Options{}).Find("a")
		if a.FromManifest != fresh || (a.Unknown == nil) != fresh || fresh && a.Column("x").Inputs[0].Node.Name != "stg" {
			t.Errorf("after %q: from the manifest %v, unknown %+v", edit, a.FromManifest, a.Unknown)
		}
	}
}

func TestNoFileOutsideTheProjectIsRead(t *testing.T) {
	fsys := fstest.MapFS{
		"dbt_project.yml": {Data: []byte("{name: p, macro-paths: [../other]}")},
		"seeds/a.csv":     {Data: []byte("../../secret.csv"), Mode: fs.ModeSymlink},
	}
	p, err := reader.Read(fsys, reader.Options{})
	if err != nil || len(p.Faults) != 1 || len(p.Nodes) != 1 || p.Nodes[0].Fault == nil {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestAFolderOutsideIsReadOnceItIsListed(t *testing.T) {
	fsys := fstest.MapFS{
		"p/dbt_project.yml":   {Data: []byte("{name: p, model-paths: [../shared/models, ../shared2]}")},
		"shared/models/a.sql": {Data: []byte("select 1 as one")},
		"shared2/b.sql":       {Data: []byte("select 1 as one")},
	}
	p, err := reader.Read(above{fsys, "p"}, reader.Options{Folders: []string{"../shared/"}})
	if err != nil || len(p.Nodes) != 1 || p.Nodes[0].Name != "a" || len(p.Faults) != 1 || !strings.Contains(p.Faults[0].Help, "list ../shared2 under dbt.folders") {
		t.Errorf("got %+v, %v", p, err)
	}
}

// above is a folder from which names may lead up.
type above struct {
	root fs.FS
	dir  string
}

func (a above) Open(name string) (fs.File, error) { return a.root.Open(path.Join(a.dir, name)) }
