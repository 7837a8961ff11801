package lsp

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestASuppressionIsWrittenInTheLanguageOfItsLine(t *testing.T) {
	for _, c := range []struct{ name, before, comment string }{
		{"a.py", "def run(cur):\r\n    cur.execute('CALL tidy()')\r\n", "    # govlint: ignore opaque-sql -- \r\n    cur"},
		{"b.py", "def run(cur):\n    cur.execute('''\n      SELECT 1;\n      CALL tidy()''')\n", "      -- govlint: ignore opaque-sql -- \n      CALL"},
		{"c.sql", "CALL tidy(); SELECT 'two\nlines'", "-- govlint: ignore opaque-sql -- \nCALL"},
	} {
		t.Run(c.name, func(t *testing.T) {
			name := "reports/" + c.name
			e := newEditor(t, "shop")
			e.open(name, c.before)
			after := apply(c.before, e.action(e.id(name).URI, "Suppress"))
			if !strings.Contains(after, c.comment) {
				t.Fatalf("the file becomes %q", after)
			}
			e.expect(name, `1 .* opaque-sql .*\n`)
			e.change(name, strings.Replace(after, "opaque-sql -- ", "opaque-sql -- it reads no table", 1))
			e.expect(name, ``)
		})
	}
}

func TestAColumnOfAViewOrAScriptIsDeclassifiedInTheCatalog(t *testing.T) {
	const query = "reports/a.sql"
	const view = "CREATE VIEW domains AS SELECT id, split_part(email, '@', 2) AS domain FROM customers;"
	for _, file := range []string{"schema.sql", "support/domains.sql"} {
		t.Run(file, func(t *testing.T) {
			e := newEditor(t, "shop")
			if file == "schema.sql" {
				e.write(file, e.read(file)+view)
			} else {
				e.write(file, view)
			}
			e.open(query, "SELECT id, domain FROM domains")
			e.expect(query, `1 0:11-17 mask-required .*\n`)
			before := e.read("catalog.yaml")
			blank := apply(before, e.action(e.id(query).URI, "Declassify domains.domain"))
			if strings.Count(blank, "\n") > strings.Count(before, "\n")+5 || strings.Contains(blank, "partial") == (file == "schema.sql") {
				t.Errorf("the catalog becomes:\n%s", blank)
			}
			e.open("catalog.yaml", blank)
			e.expect("catalog.yaml", `(1 .*(reason|owner).*\n)+`)
			e.change("catalog.yaml", strings.ReplaceAll(blank, `""`, "privacy"))
			e.expect(query, `(3 .*\n)?`)
			if got := e.hover(e.at(query, 0, 12)); !strings.Contains(got, "declassified by privacy") {
				t.Errorf("the hover says %s", got)
			}
		})
	}
}

func TestDefinitionsLeadBackToTheSource(t *testing.T) {
	e := newEditor(t, "dbt")
	e.open("models/marts/feed.sql", "with a as (select * from {{ ref('stg_owners') }})\nselect upper(email_address) as handle from a")
	at := e.at("models/marts/feed.sql", 1, 33)
	if got := e.hover(at); !strings.Contains(got, "feed.handle\nComes from raw.owners.email (pii.contact.email)") {
		t.Errorf("the hover says %s", got)
	}
	for _, want := range []string{"models/staging/stg_owners.sql", "models/staging/sources.yml"} {
		var found []protocol.Location
		e.call(protocol.MethodTextDocumentDefinition, &protocol.DefinitionParams{TextDocumentPositionParams: at}, &found)
		if len(found) != 1 || found[0].URI != e.id(want).URI {
			t.Fatalf("want %s, and the definitions are %+v", want, found)
		}
		e.open(want, e.read(want))
		at = e.at(want, found[0].Range.Start.Line, found[0].Range.Start.Character)
	}
}
