package resolver_test

import (
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

func TestDefineFollowsMigrations(t *testing.T) {
	catalog := catalogOf(t, parser.Postgres, `
		CREATE TABLE draft (id int, old text, gone text);
		ALTER TABLE draft RENAME old TO mail;
		ALTER TABLE draft ADD phone text, DROP COLUMN gone;
		ALTER TABLE draft RENAME TO people;
		COMMENT ON COLUMN people.mail IS 'Where to write';
		CREATE TABLE people_2024 PARTITION OF people FOR VALUES IN (2024);
		CREATE TABLE mistake (id int);
		DROP TABLE mistake;`)
	var got []string
	for _, table := range catalog.Tables() {
		for _, c := range table.Columns {
			got = append(got, table.Name+"."+c.Name)
		}
	}
	if want := "people.id people.mail people.phone people_2024.id people_2024.mail people_2024.phone"; strings.Join(got, " ") != want {
		t.Errorf("columns: %v", got)
	}
	if got := catalog.Table(resolver.Ref{Table: "people"}).Column("MAIL").Description; got != "Where to write" {
		t.Errorf("description: %q", got)
	}
	if got := catalog.Table(resolver.Ref{Table: "people_2024"}).Parents; len(got) != 1 || got[0].Table != "people" {
		t.Errorf("parents: %v", got)
	}
}

func TestDefineKeepsWhatPeopleWrote(t *testing.T) {
	catalog := resolver.NewCatalog(&resolver.Table{Name: "people", Columns: []resolver.Column{{Name: "Email", Class: "pii"}, {Name: "phnoe"}}})
	problems := catalog.Define([][]parser.Statement{parser.Parse(parser.Postgres, "CREATE TABLE people (email text, phone text)")}, resolver.Options{})[0]
	if c := catalog.Tables()[0].Column("email"); c.Class != "pii" || c.Type != "text" {
		t.Errorf("%+v", c)
	}
	if len(problems) != 1 || !strings.Contains(problems[0].Message, `did you mean "phone"?`) {
		t.Error(problems)
	}
}

func TestExpandFollowsViewsInAnyOrder(t *testing.T) {
	catalog := catalogOf(t, parser.Postgres, `
		CREATE VIEW top AS SELECT upper(h) AS shown, n FROM middle;
		CREATE VIEW middle AS SELECT md5(ssn) AS h, count(email) AS n FROM lib.people GROUP BY 1;
		CREATE VIEW open AS SELECT * FROM elsewhere;`+library)
	for sql, want := range map[string]string{
		"SELECT shown FROM top":            "middle.h people.ssn(md5)",
		"SELECT n FROM top":                "middle.n people.email:count",
		"SELECT 1 FROM top ORDER BY shown": "middle.h:order people.ssn:order",
		"SELECT secret FROM open":          "elsewhere.secret",
	} {
		var got []string
		for _, up := range lineage.New(catalog).Upstream(resolver.Statements(parser.Parse(parser.Postgres, sql), resolver.Options{Catalog: catalog})[0].Reads[0]) {
			got = append(got, spell(up.Read))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %v", sql, got)
		}
	}
}

func TestAViewThatWasNotUnderstoodMayHoldAnything(t *testing.T) {
	catalog := resolver.NewCatalog()
	ddl := library + "CREATE VIEW v AS SELECT missing AS a FROM lib.cards"
	if problems := catalog.Define([][]parser.Statement{parser.Parse(parser.Postgres, ddl)}, resolver.Options{})[0]; len(problems) != 1 {
		t.Fatal(problems)
	}
	for _, up := range lineage.New(catalog).Upstream(resolver.Read{Table: catalog.Table(resolver.Ref{Table: "v"}), Column: "a"}) {
		if up.Column == "pin" {
			return
		}
	}
	t.Error("v.a is not traced to cards.pin")
}
