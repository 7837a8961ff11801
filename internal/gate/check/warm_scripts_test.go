package check

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/warm"
)

// pipelinesProject has many short pipelines of scripts. The versions of a script bring in each way in which one can bear on another.
func pipelinesProject(settings string) editable {
	const pipelines = 8
	files := editable{
		"govlint.yaml":    {"catalog: [schema.sql]\n" + settings},
		"policies/p.yaml": {strings.Replace(maskEmail, "taxonomyTypes: [pii.contact.email]", "columns: [people.nick, staged_0.handle]", 1)},
		"jobs/run.py": {
			"def run(cur):\n    cur.execute(open('jobs/load.sql').read().format(column='handle'))\n",
			"def run(cur):\n    cur.execute(open('jobs/load.sql').read().format(column='id'))\n",
		},
		"jobs/load.sql":    {"insert into sink_1 (id, a) select id, {column} from staged_2", "insert into sink_1 (id, a) select id, {column} from staged_3"},
		"parts/column.sql": {"id", "handle"},
		"everything.sql":   {"select 1", "grant select on all tables in schema public to intern"},
	}
	schema := "create table people (id int, nick text);\ncreate view listed as select * from mart_4;\n"
	for i := range pipelines {
		schema += fmt.Sprintf("create table sink_%d (id int, a text);\n", i)
		fill := strings.NewReplacer("OWN", fmt.Sprint(i), "OTHER", fmt.Sprint((i+1)%pipelines))
		add := func(name string, versions ...string) {
			for _, text := range versions {
				files[fill.Replace(name)] = append(files[fill.Replace(name)], fill.Replace(text))
			}
		}
		add("pOWN/stage.sql",
			"create table staged_OWN as select id, nick as handle from people", "\n\ncreate table staged_OWN as select nick as handle, id from people",
			"create table staged_OWN as select id, id as handle from people", "create table staged_OWN as select *, nick as handle from people",
			"create table staged_OWN as select id, `nick` as handle from people", "create table staged_OWN as select id, nick as handles from people",
			"create table staged_OWN as select id, handle from mart_OWN", "create table other.staged_OTHER as select id, nick as handle from people", "select from where")
		add("pOWN/mart.sql",
			"create table mart_OWN as select * from staged_OWN", "create table mart_OWN as select id, md5(handle) as handle from staged_OWN",
			"create table mart_OWN as select * from staged_OTHER", "create table mart_OWN as select id, label_OTHER(handle) as handle from staged_OWN",
			"create table mart_OWN as select id, {% include 'parts/column.sql' %} as handle from staged_OWN",
			"create table mart_OWN as select * from staged_{{ anything }}", "create table mart_OWN as select id, peek_OTHER() as handle from staged_OWN",
			"create table mart_OWN (id int, handle text); insert into mart_OWN select * from staged_OWN",
			"do $$ begin execute 'create table mart_OWN as select * from stag' || 'ed_OTHER'; end $$")
		add("pOWN/view.sql", "create view window_OWN as select id, a from sink_OWN", "create view window_OWN as select id, a from sink_OTHER")
		add("pOWN/fill.sql",
			"insert into sink_OWN select id, handle from mart_OWN", "insert into sink_OWN select id, id from mart_OWN",
			"insert into window_OWN select id, handle from mart_OWN", "insert into sink_OWN select * from listed", "insert into sink_OWN values (1, 'a')")
		add("pOWN/routines.sql",
			"create function label_OWN(x text) returns text language sql as $$ select x $$;\ncreate function peek_OWN() returns text language sql as $$ select 'a' $$;\n"+
				"create procedure move_OWN() language sql as $$ select 1 $$",
			"create function label_OWN(x text) returns text language sql as $$ select md5(x) $$;\ncreate function peek_OWN() returns text language sql as $$ select handle from staged_OTHER $$;\n"+
				"create procedure move_OWN() language sql as $$ select 1 $$",
			"create function label_OWN(x text) returns text language sql as $$ select x $$;\ncreate function peek_OWN() returns text language sql as $$ select 'a' $$;\n"+
				"create procedure move_OWN() language sql as $$ insert into sink_OTHER select id, nick from people $$")
		add("pOWN/call.sql", "call move_OWN()", "call move_OTHER()", "select peek_OWN()")
		add("pOWN/report.sql",
			"select handle from mart_OWN", "select * from sink_OWN", "select a from window_OWN", "select handle from listed", "select peek_OTHER()",
			"select handle from public.mart_OTHER", "do $$ begin execute 'select handle from ma' || 'rt_OTHER'; end $$", "select handle from mart_{{ anything }}")
		add("pOWN/export.sql", "select a from sink_OWN")
	}
	files["schema.sql"] = []string{schema, schema + "create view more as select a from sink_2;"}
	for i := range 60 {
		files[fmt.Sprintf("idle/%d.sql", i)] = []string{"select id from people"}
	}
	return files
}

func loadsSomeScripts(t *testing.T, opts Options) bool {
	return warmLoader(t, opts).WithScripts(t.Context(), func(*project.Project) error { return nil })
}

func TestWarmScriptsEqualCold(t *testing.T) {
	for label, settings := range chainSettings {
		t.Run(label, func(t *testing.T) {
			files := pipelinesProject(settings)
			t.Chdir(files.write(t))
			cache := t.TempDir()
			edits := newEditor(files, 1)
			const steps = 120
			inPart := 0
			for step := range steps {
				name, text := edits.next()
				writeVersion(t, ".", name, text)
				opts := Options{Context: chainContext, Paths: []string{name}, Columns: step%7 == 0}
				if step%2 == 0 {
					opts.Paths = []string{edits.names[edits.random.IntN(len(edits.names))]}
				}
				t.Setenv("GOVLINT_CACHE_DIR", "off")
				cold, err := Check(t.Context(), opts)
				want := outcome(t, cold, err)
				t.Setenv("GOVLINT_CACHE_DIR", cache)
				if loadsSomeScripts(t, opts) {
					inPart++
				}
				got, err := Check(t.Context(), opts)
				if diff := cmp.Diff(want, outcome(t, got, err)); diff != "" {
					t.Fatalf("step %d, checking %v after %s became %q (-cold +warm):\n%s", step, opts.Paths, name, text, diff)
				}
			}
			if inPart < steps/3 {
				t.Errorf("only %d of %d checks loaded a part: the edits prove little", inPart, steps)
			}
		})
	}
}

func TestEditedScriptIsCheckedWithItsPipelineAlone(t *testing.T) {
	t.Chdir(pipelinesProject("dialect: postgres").write(t))
	t.Setenv("GOVLINT_CACHE_DIR", t.TempDir())
	writeVersion(t, ".", "p6/fill.sql", "select 1") // else schema.sql is downstream, which names a table of every pipeline
	opts := Options{Context: chainContext, Paths: []string{"p6/stage.sql"}}
	if _, err := Check(t.Context(), opts); err != nil {
		t.Fatal(err)
	}
	writeVersion(t, ".", "p6/stage.sql", "create table staged_6 as select nick as handle, id from people")
	ws, err := locate.OpenOne("")
	if err != nil {
		t.Fatal(err)
	}
	loader := warm.Loader{Workspace: ws, Options: opts.loadOptions(), Files: opts.Paths}
	var reported []string
	inPart := loader.WithScripts(t.Context(), func(loaded *project.Project) error {
		if file, _ := loaded.Document("p7/stage.sql"); file != nil {
			t.Error("another pipeline was read")
		}
		r, err := checkIn(t.Context(), loaded, locate.Part{Workspace: ws, Paths: opts.Paths}, &opts)
		if err == nil {
			for _, file := range r.Files {
				reported = append(reported, file.Path)
			}
		}
		return err
	})
	if !inPart || !slices.Contains(reported, "p6/report.sql") {
		t.Errorf("loaded in part: %t; reported: %v", inPart, reported)
	}
}

func TestHiddenScriptLeavesNoIndex(t *testing.T) {
	t.Chdir(pipelinesProject("dialect: postgres").write(t))
	t.Setenv("GOVLINT_CACHE_DIR", t.TempDir())
	hidden := filepath.Join(".hidden", "fill.sql")
	if err := os.Mkdir(".hidden", 0o700); err != nil {
		t.Fatal(err)
	}
	writeVersion(t, ".", hidden, "insert into sink_1 select id, nick from people")
	plain := Options{Context: chainContext, Paths: []string{"p1/export.sql"}}
	for _, c := range []struct {
		path    string
		indexed bool
	}{{hidden, false}, {plain.Paths[0], true}} {
		if _, err := Check(t.Context(), Options{Context: chainContext, Paths: []string{c.path}}); err != nil {
			t.Fatal(err)
		}
		if got := loadsSomeScripts(t, plain); got != c.indexed {
			t.Errorf("after a check of %s, there is an index: %t", c.path, got)
		}
	}
}

func TestScriptWithNoWritingWordStillStores(t *testing.T) {
	for label, caller := range map[string]string{
		"by a routine":  "select keep(nick) from people",
		"by a template": "{{ 'ins' ~ 'ert in' ~ 'to' }} sink select nick from people",
	} {
		t.Run(label, func(t *testing.T) {
			t.Chdir(editable{
				"govlint.yaml":    {"catalog: [schema.sql]\ndialect: postgres"},
				"policies/p.yaml": {strings.Replace(maskEmail, "taxonomyTypes: [pii.contact.email]", "columns: [people.nick]", 1)},
				"schema.sql":      {"create table people (nick text); create table sink (a text);"},
				"keep.sql":        {"create function keep(x text) returns void language sql as $$ insert into sink values (x) $$"},
				"caller.sql":      {caller},
				"reader.sql":      {"select a from sink"},
			}.write(t))
			r, err := Check(t.Context(), Options{Context: chainContext, Paths: []string{"reader.sql"}})
			if err != nil || !r.Failed {
				t.Errorf("the copy of nick passed: %s", outcome(t, r, err))
			}
		})
	}
}
