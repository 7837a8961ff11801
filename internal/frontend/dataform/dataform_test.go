package dataform

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

func project(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{
		"p/workflow_settings.yaml":   {Data: []byte("defaultProject: db\ndefaultDataset: s\nvars: {env: dev}")},
		"p/definitions/0_sources.js": {Data: []byte(`declare({schema: "raw", name: "t"})`)},
		"p/includes/util.js":         {Data: []byte("module.exports = {hash: c => `sha256(${c})`, all: require('./more.json')}")},
		"p/includes/more.json":       {Data: []byte(`["a", "b"]`)},
		"p/includes/broken.js":       {Data: []byte(`require("absent")`)},
		"p/includes/link.json":       {Data: []byte("../../secret.json"), Mode: fs.ModeSymlink},
		"secret.json":                {Data: []byte(`"secret"`)},
	}
	for name, text := range files {
		fsys["p/definitions/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// outline gives the nodes after the first, with all their SQL, on one line.
func outline(p *reader.Project) string {
	var parts []string
	for _, n := range p.Nodes[1:] {
		d := n.Definition
		parts = append(parts, fmt.Sprintf("%s %s.%s.%s", n.Kind, d.Database, d.Schema, d.Identifier))
		if n.Fault != nil {
			parts = append(parts, "fault: "+n.Fault.Message)
		}
		templates := []reader.Template{d.Before, d.Query, d.After}
		if n.Kind == reader.Operation || n.Kind == reader.Source {
			templates = templates[2:]
		}
		for _, template := range templates {
			renderings, _ := template.(reader.Renderings)
			for _, r := range renderings {
				text := strings.Join(strings.Fields(r.SQL), " ")
				if r.Fault != nil {
					text = "fault: " + r.Fault.Message
				}
				parts = append(parts, strings.TrimPrefix(r.Supposed+r.When+": "+text, ": "))
			}
		}
	}
	return strings.Join(parts, " | ")
}

func TestActions(t *testing.T) {
	const (
		table = "config { type: \"table\" }\n"
		stops = "model db.s.m | fault: its JavaScript stops: "
	)
	for _, c := range []struct{ name, text, want string }{
		{"m.sqlx", table + `SELECT ${util.hash("a")}, ${util.all} FROM ${ref("raw", "t")}`, "model db.s.m | SELECT sha256(a), a,b FROM `db.raw.t`"},
		{"m.sqlx", "\ufeffconfig { type: 'view', schema: `x${1}`, name: 'n', description: '}' }\r\njs { const c = 'a' // }\r\n}\r\nSELECT ${c}", "model db.x1.n | SELECT a"},
		{"m.sqlx", table + "SELECT '${name()}\\'', r'\\d' /* ${no} */ -- ${no}", `model db.s.m | SELECT 'm\'', r'\d' /* ${no} */ -- ${no}`},
		{
			"m.sqlx", "config { type: 'incremental' } pre_operations { DECLARE a INT64\n---\nSET a = 1 } SELECT 1 ${when(incremental(), `FROM ${self()}`)}",
			"model db.s.m | DECLARE a INT64 ; SET a = 1 | not incremental(): SELECT 1 | incremental(): SELECT 1 FROM `db.s.m`",
		},
		{
			"m.sqlx", "config { type: 'incremental' } SELECT a incremental_where { a > 1 }",
			"model db.s.m | not incremental(): SELECT a | incremental(): select * from ( SELECT a ) as subquery where a > 1",
		},
		{"m.sqlx", "DELETE FROM a\n---\nDELETE FROM b", "operation db.s.m | DELETE FROM a ; DELETE FROM b"},
		{"m.sqlx", "config { hasOutput: true } CREATE OR REPLACE TABLE ${self()} AS SELECT 1", "model db.s.m | CREATE OR REPLACE TABLE `db.s.m` AS SELECT 1"},
		{"m.sqlx", "config { hasOutput: true } CREATE TABLE ${self()} (a INT64)", "source db.s.m | CREATE TABLE `db.s.m` (a INT64)"},
		{"m.sqlx", "-- a look\nSELECT 1;", "analysis db.s.m | -- a look SELECT 1;"},
		{"m.sqlx", "config { type: 'assertion' } SELECT 1", "test db.s.m | SELECT 1"},
		{"m.sqlx", `config { type: 'test', dataset: 't' } input "t" { SELECT 1 } SELECT 1`, ""},
		{"m.sqlx", table + `SELECT ${dataform.projectConfig.vars.env === "prod" ? "a" : "b"}`, `model db.s.m | SELECT b | vars.env is "prod": SELECT a`},
		{"m.js", `if (dataform.projectConfig.vars.env == "prod") publish("p", "SELECT 1"); publish("q", "SELECT 2")`, "model db.s.q | SELECT 2 | model db.s.p | SELECT 1"},
		{
			"m.js", "['a', 'b'].forEach(n => publish(n, {type: 'table'}).schema('x').query(ctx => `SELECT ${n} FROM ${ctx.ref({name: 't'})}`))",
			"model db.x.a | SELECT a FROM `db.raw.t` | model db.x.b | SELECT b FROM `db.raw.t`",
		},
		{"m.js", `operate("o", ["DELETE FROM a", "DELETE FROM b"]).tags("x")`, "operation db.s.o | DELETE FROM a ; DELETE FROM b"},
		{"actions.yaml", "actions:\n- view: {filename: q.sql, dataset: x}", "model db.x.q | SELECT ${1}"},

		{"m.sqlx", table + `SELECT * FROM ${ref("absent")}`, "model db.s.m | fault: no action is called absent"},
		{"m.sqlx", "config { type: 'table'\nSELECT 1", "model db.s.m | fault: this brace is never closed"},
		{"m.sqlx", table + `SELECT ${broken.x}`, stops + "the module absent is not there; if it is a package, install it with npm install"},
		{"m.sqlx", table + `SELECT ${process.env.HOME}`, stops + "ReferenceError: process is not defined"},
		{"m.js", `require("../../secret.json")`, stops + "the module ../../secret.json is not there; if it is a package, install it with npm install"},
		{"m.js", `require("includes/link.json")`, stops + "the module includes/link.json is not there; if it is a package, install it with npm install"},
		{"m.js", `(function f() { f() })()`, stops + "it calls itself too deeply"},
		{"m.js", `"x".repeat(2 ** 30)`, stops + "TypeError: repeat would make a value of more than 16777216 items"},
	} {
		p := Read(project(map[string]string{c.name: c.text, "q.sql": "SELECT ${1}"}), "p", Options{})
		if len(p.Faults) > 0 {
			t.Errorf("%s: %s", c.text, p.Faults[0].Message)
		} else if got := outline(p); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestEndlessScript(t *testing.T) {
	p := Read(project(map[string]string{"m.js": "for (;;) try { for (;;) {} } catch (e) {}"}), "p", Options{Timeout: 50 * time.Millisecond})
	if len(p.Faults) != 1 || !strings.Contains(p.Faults[0].Message, "does not end in time") {
		t.Errorf("got the faults %v", p.Faults)
	}
}

func TestPlaces(t *testing.T) {
	for name, text := range map[string]string{
		"literal.sqlx":  "config { type: 'view' }\nSELECT ${1},\n\nwanted",
		"branch.sqlx":   "config { type: 'view' }\nSELECT ${when(true, `\n1,\nwanted`)}",
		"computed.sqlx": "config { type: 'view' }\nSELECT\n1,\n${'WANTED'.toLowerCase()}",
		"script.js":     "publish('m').query(ctx => `\nSELECT ${1},\r\n2,\nwanted FROM ${ctx.ref('t')}`)\npublish('n', `\nSELECT 1,\nwanted FROM x`)",
	} {
		n := Read(project(map[string]string{name: text}), "p", Options{}).Nodes[1]
		r := n.Definition.Query.Render(nil)[0]
		start := strings.Index(r.SQL, "wanted")
		at := source.Range{File: n.At.File, Span: r.Map.Source(source.Span{Start: start, End: start + len("wanted")})}
		if got := at.Position(); got.Line != 4 || got.Column != 1 {
			t.Errorf("%s: got %v, want line 4, column 1", name, got)
		}
	}
}
