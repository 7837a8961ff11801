package check

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A warmCase is one way in which a check of a file could depend on what a load in part leaves out.
type warmCase struct {
	// before is laid over chainsProject, and edits over that once there is an index. An empty text leaves a file out.
	before, edits map[string]string
	check         string
	// inPart is set if the check must not need all of the project.
	inPart bool
}

const (
	markedHandle = "columns: [{name: handle, meta: {contains_pii: true}}]"
	namedAdapter = `"metadata": {"dbt_schema_version": "/manifest/v12.json", "adapter_type": "postgres"}`
)

var warmCases = map[string]warmCase{
	"an exposure has other models too": {
		before: map[string]string{"models/uses.yml": `exposures: [{name: board, depends_on: ["ref('last_3')", "ref('last_4')"], meta: {metatate: {purpose_key: null}}}]`},
		check:  "models/marts/last_3.sql", inPart: true,
	},
	"a file becomes a model's latest version": {
		before: map[string]string{
			"models/m_v1.sql": "select 1 as handle", "models/m_v2.sql": "select handle from {{ ref('stg_3') }}",
			"models/m.yml": "models: [{name: m, versions: [{v: 1}]}]", "models/user.sql": "select handle from {{ ref('m') }}",
		},
		edits: map[string]string{"models/m.yml": "models: [{name: m, versions: [{v: 1}, {v: 2}]}]"},
		check: "models/m.yml",
	},
	"a file becomes an older version": {
		before: map[string]string{
			"models/m_v2.sql": "select 1 as handle", "models/old.sql": "select handle from {{ ref('stg_3') }}",
			"models/m.yml": "models: [{name: m, versions: [{v: 2}]}]",
		},
		edits: map[string]string{"models/m.yml": "models: [{name: m, versions: [{v: 1, defined_in: old}, {v: 2}]}]"},
		check: "models/m.yml",
	},
	"a warning moves down its file": {
		before: map[string]string{"models/sink.yml": "models: [{name: sink, meta: {contains_pii: true}}]"},
		edits:  map[string]string{"models/sink.yml": "\n\nmodels: [{name: sink, meta: {contains_pii: true}}]"},
		check:  "models/sink.yml",
	},
	"marks are put on a name in the wrong case": {
		edits: map[string]string{"models/marts/last_3.yml": "models: [{name: Last_3, " + markedHandle + "}]"},
		check: "models/marts/last_4.sql",
	},
	"an entry has two names": {
		before: map[string]string{"models/marts/last_3.yml": "models: [{name: last_3, name: mart_4, columns: [{name: handle, data_tests: [unique], data_type: int}]}]",
			"policies/p.yaml": "{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: p}, spec: {selector: {taxonomyTypes: [pii]}, accessControl: {masking: {type: hash, satisfiedBy: [md5], rewrite: 'md5({})'}}}}"},
		check: "models/marts/mart_4.sql", inPart: true,
	},
	"a disabled model loses the tag that a context selects": {
		before: map[string]string{
			"govlint.yaml":   "dialect: postgres\ncontexts: [{tags: [old], audience: {role: analyst}}]",
			"models/off.sql": "{{ config(enabled=false, tags=['old']) }} select 1 as id",
		},
		edits: map[string]string{"models/off.sql": "{{ config(enabled=false) }} select 1 as id"},
		check: "models/marts/last_3.sql",
	},
	"a disabled model becomes newer than the manifest": {
		before: map[string]string{"target/manifest.json": `{` + namedAdapter + `, "nodes": {"model.club.off": {"name": "off", "resource_type": "model",
			"package_name": "club", "raw_code": "{{ config(enabled=false) }} select 1 as id"}}}`},
		edits: map[string]string{"models/off.sql": "{{ config(enabled=false) }} select 2 as id"},
		check: "models/marts/last_3.sql",
	},
	"a template picks models by their YAML": {
		before: map[string]string{"models/all.sql": `select 'a' as handle {% if execute %}{% for n in graph.nodes.values() if n.description == 'shared' %}
			union all select handle from {{ n.schema }}.{{ n.alias }} {% endfor %}{% endif %}`},
		edits: map[string]string{"models/marts/last_3.yml": "models: [{name: last_3, description: shared}]"},
		check: "models/marts/last_3.yml",
	},
	"a source is only asked for its columns": {
		before: map[string]string{"policies/p.yaml": "", "models/names.sql": `select 1 as n
			{% for c in adapter.get_columns_in_relation(api.Relation.create(database=target.database, schema='crm', identifier='people4')) %}{% endfor %}`},
		check: "models/names.sql", inPart: true,
	},
	"a source is another under a second name": {
		check: "models/twins.yml", inPart: true,
	},
	"a model's own statement fills a table that a policy names": {
		before: map[string]string{
			"models/copier.sql": "{% do run_query('create table audit.kept as select 1 as secret') %} select 1 as id",
			"policies/q.yaml":   "{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: q}, spec: {selector: {columns: [audit.kept.secret]}, accessControl: {masking: {type: full}}}}",
		},
		edits: map[string]string{"models/copier.sql": "{% do run_query('create table audit.kept as select 1 as secrte') %} select 1 as id"},
		check: "models/copier.sql",
	},
	"a misspelt table has the name of a model with an alias": {
		before: map[string]string{
			"models/members.yml":     "sources: [{name: crm2, tables: [{name: subscribers, columns: [{name: nick, meta: {contains_pii: true}}]}]}]",
			"models/subscribres.sql": "{{ config(alias='other') }} select 1 as id",
			"models/user.sql":        "select nick from crm2.subscribres",
		},
		check: "models/user.sql", inPart: true,
	},
	"an edit ends the doubt about catalog.json": {
		before: map[string]string{
			"target/catalog.json": `{"sources": {"source.club.lone.t": {"columns": {"id": {"name": "id"}}}}}`,
			"models/lone.yml":     "sources: [{name: lone, tables: [{name: t}]}]",
			"models/user.sql":     "select gone from {{ source('lone', 't') }}",
		},
		edits: map[string]string{
			"models/lone.yml": "\nsources: [{name: lone, tables: [{name: t}]}]",
			"models/user.sql": "select x.gone from (select id from {{ source('lone', 't') }}) x",
		},
		check: "models/user.sql",
	},
	"another project reads as raw data a table that it may build": {
		before: map[string]string{
			"inner/dbt_project.yml":     "name: inner",
			"inner/models/visitors.sql": "select tone as shade from {{ source('web', 'hits') }}",
			"inner/models/schema.yml":   "sources: [{name: web, tables: [{name: hits, columns: [{name: tone, meta: {contains_pii: true}}]}]}]",
			"inner/models/loader.sql":   "select 1 as id from landing.visitors",
			"models/user.sql":           "select shade from landing.visitors",
		},
		edits: map[string]string{"models/user.sql": "select shade, 1 as n from landing.visitors"},
		check: "models/user.sql", inPart: true,
	},
	"a table moves into a neighbour's schema": {
		before: map[string]string{
			"../.git/HEAD":                 "ref: refs/heads/main",
			"../other/dbt_project.yml":     "name: other\nmodels: {other: {+schema: shared}}",
			"../other/models/visitors.sql": "select 'a' as handle",
			"../other/models/schema.yml":   "models: [{name: visitors, " + markedHandle + "}]",
			"models/user.sql":              "select handle from landing.visitors",
		},
		edits: map[string]string{"models/user.sql": "select handle from shared.visitors"},
		check: "models/user.sql",
	},
	"a project with no dialect is small": {
		before: map[string]string{"govlint.yaml": "rules: {}"},
		edits:  map[string]string{"models/marts/last_3.sql": "select handle, 1 as n from {{ ref('mart_3') }}"},
		check:  "models/marts/last_3.sql", inPart: true,
	},
	"an edit changes the guess of the dialect": {
		before: map[string]string{"govlint.yaml": "rules: {}"},
		edits:  map[string]string{"models/marts/last_3.sql": "select * except (id) from {{ ref('mart_3') }}"},
		check:  "models/marts/last_4.sql",
	},
}

func TestWarmCacheEqualsColdByCase(t *testing.T) {
	for name, c := range warmCases {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{}
			for name, versions := range chainsProject("dialect: postgres") {
				files[name] = versions[0]
			}
			maps.Copy(files, c.before)
			dir := filepath.Join(t.TempDir(), "club")
			for name, text := range files {
				writeVersion(t, dir, name, text)
			}
			t.Chdir(dir)
			t.Setenv("GOVLINT_CACHE_DIR", t.TempDir())
			opts := Options{Context: chainContext, Paths: []string{c.check}}
			if _, err := Check(t.Context(), opts); err != nil {
				t.Fatal(err)
			}
			for name, text := range c.edits {
				writeVersion(t, ".", name, text)
			}
			if c.inPart && !loadsInPart(t, opts) {
				t.Error("all of the project was loaded")
			}
			r, err := Check(t.Context(), opts)
			got := outcome(t, r, err)
			t.Setenv("GOVLINT_CACHE_DIR", "off")
			r, err = Check(t.Context(), opts)
			if diff := cmp.Diff(outcome(t, r, err), got); diff != "" {
				t.Errorf("-cold +warm:\n%s", diff)
			}
		})
	}
}
