package introspect

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

func read(path, text string) (*Result, error) {
	return Files([]source.File{{Path: path, Text: text}}, Options{})
}

const export = `table_catalog,table_schema,table_name,column_name,ordinal_position,data_type,table_type
db,s,people,email,2,text,TABLE
db,s,people,id,1,integer,TABLE
db,information_schema,tables,table_name,1,text,VIEW
db,s,orders,total,1,"numeric(9,2)",TABLE
`

func TestCSVAsPeopleSaveIt(t *testing.T) {
	header, body, _ := strings.Cut(export, "\n")
	separated := func(by string) string { return strings.ReplaceAll(strings.ReplaceAll(export, ",", by), "9"+by, "9,") }
	for name, text := range map[string]string{
		"clean":        export,
		"semicolons":   "sep=;\n" + separated(";"),
		"tabs":         separated("\t"),
		"bars":         separated("|"),
		"spaces":       separated(", "),
		"CRLF":         strings.ReplaceAll(export, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(export, "\n", "\r"),
		"CR, with LF":  strings.ReplaceAll(export, "\n", "\r") + "\n",
		"upper case":   strings.ReplaceAll(strings.ToUpper(header), "_", " ") + "\n" + body,
		"a title":      "Columns of \"db\", all\n\n" + export,
		"empty rows":   strings.ReplaceAll(export, "\n", "\n\n,,,,,\n"),
		"empty cells":  strings.ReplaceAll(export, "\n", ",,\n"),
		"a rule":       header + "\n--,--,--,--,--,--\n" + body,
		"a count":      export + "(4 rows)\n",
		"two exports":  export + export,
		"float places": strings.ReplaceAll(export, ",2,", ",2.0,"),
	} {
		t.Run(name, func(t *testing.T) {
			r, err := read("c.csv", text)
			expect(t, r, err, "orders: total", "people: id email")
			if got := r.Tables[1].Ref("").String() + " " + r.Tables[1].Columns[0].Type; got != "db.s.orders numeric(9,2)" {
				t.Error(got)
			}
		})
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"c.csv", "db,s,people,id\n", "c.csv: no header names table_name and column_name"},
		{"c.csv", "title\n" + export + "db,s,orders,price,2,numeric(9,2),TABLE\n", "c.csv:7: the row has 8 fields"},
		{"c.csv", export + "db,s,,id,1,text\n", "c.csv:6: the row has no table_name"},
		{"c.csv", export + "db,s,t,id,first,text\n", `c.csv:6: ordinal_position is "first"`},
		{"c.csv", export + "db,s,t,caf\xe9,1,text\n", "c.csv:6: this is not UTF-8"},
		{"c.csv", export + "db,s,t,\"id,1,text\ndb,s,t,ssn,2,text\n", "c.csv:6: extraneous or missing"},
		{"c.csv", "table_name,column_name\n", "no tables"},
		{"c.xlsx", "PK\x00", "export a spreadsheet as CSV"},
		{"c.json", `{"metadata": {"dbt_schema_version": "dbt/manifest/v12.json"}, "nodes": {}}`, "not dbt's catalog.json"},
		{"c.sql", "CREATE TABLE (", "c.sql:1:14:"},
	} {
		if _, err := read(c.path, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestViewsInCSV(t *testing.T) {
	r, err := read("c.csv", `table_schema,table_name,column_name,table_type,view_definition
s,people,email,BASE TABLE,NULL
s,whole,contact,VIEW,"create or replace view old_name(contact) as
  select email from people;"
s,bare,k,VIEW,select md5(contact) from whole
s,odd,x,VIEW,select ?? from people
s,secure,y,VIEW,
`)
	if err != nil || len(r.Warnings) != 2 || !strings.Contains(r.Warnings[0], "lineage of s.odd") || !strings.Contains(r.Warnings[1], "such as s.secure") {
		t.Fatal(r, err)
	}
	r.Warnings = nil
	expect(t, r, err, "bare: k<md5:whole.contact", "odd<unknown:people.*: x", "people: email", "secure: y", "whole: contact<people.email")
}

// originsOf names what the columns of a view come from, with their schemas.
func originsOf(r *Result, view string) string {
	var names []string
	for _, table := range r.Tables {
		if table.Name != view || !table.Derived {
			continue
		}
		origins := table.Rest
		for _, c := range table.Columns {
			origins = append(origins, c.Origins...)
		}
		for _, o := range origins {
			names = append(names, o.Schema+"."+o.Table+"."+o.Column)
		}
	}
	return strings.Join(names, " ")
}

func TestAViewsTableWithoutItsSchema(t *testing.T) {
	const tables = `table_schema,table_name,column_name,table_type,view_definition
public,people,note,TABLE,
marts,people,note,TABLE,
old,people,id,TABLE,
public,visits,note,TABLE,
marts,plans,note,TABLE,
`
	for _, c := range []struct {
		dialect         parser.Dialect
		view, sql, want string
	}{
		{parser.Postgres, "v", "SELECT note FROM people", "public.people.note marts.people.note"},
		{parser.Redshift, "v", "SELECT p.note FROM people p JOIN plans ON true", "public.people.note marts.people.note"},
		{parser.Trino, "v", "SELECT note FROM people", "public.people.note marts.people.note"},
		{parser.Databricks, "v", "SELECT * FROM people", "public.people.* marts.people.* old.people.*"},
		{parser.Postgres, "v", "SELECT a.note FROM marts.people a JOIN people b ON true", "marts.people.note"},
		{parser.Postgres, "v", "SELECT gone.note FROM gone JOIN people ON true", "marts.gone.note"},
		{parser.Postgres, "v", "WITH people AS (SELECT note FROM plans) SELECT note FROM people", "marts.plans.note"},
		{parser.Postgres, "visits", "SELECT note FROM visits", "public.visits.note"},
		{parser.Snowflake, "v", "SELECT note FROM people", "marts.people.note"},
	} {
		text := tables + "marts," + c.view + ",x,VIEW," + c.sql
		r, err := Files([]source.File{{Path: "c.csv", Text: text}}, Options{Dialect: &c.dialect})
		if err != nil {
			t.Fatal(err)
		}
		if got := originsOf(r, c.view); got != c.want {
			t.Errorf("%s: %s\n got %s\nwant %s", c.dialect, c.sql, got, c.want)
		}
	}
}

func TestSystemSchemasAreTheDialects(t *testing.T) {
	const text = "table_schema,table_name,column_name,table_type\nmysql,a,x,TABLE\nsys,b,x,TABLE\npg_catalog,c,x,TABLE\nINFORMATION_SCHEMA,d,x,VIEW\n"
	for dialect, want := range map[*parser.Dialect][]string{
		nil: {"a: x", "b: x"}, new(parser.Postgres): {"a: x", "b: x"}, new(parser.MySQL): {"c: x"},
		new(parser.TSQL): {"a: x", "c: x"}, new(parser.Snowflake): {"a: x", "b: x", "c: x"},
	} {
		r, err := Files([]source.File{{Path: "c.csv", Text: text}}, Options{Dialect: dialect})
		expect(t, r, err, want...)
	}
	r, err := read("c.csv", "table_catalog,table_schema,table_name,column_name,table_type\ndef,mysql,user,x,TABLE\ndef,shop,t,x,TABLE\n")
	expect(t, r, err, "t: x")
}

func TestWhatMayNotBeATableIsWarnedOf(t *testing.T) {
	for tableType, want := range map[string]string{
		"": "without a table_type", "NULL": "without a table_type", "MATERIALIZED VIEW": "without their SQL", "MATERIALIZED_VIEW": "without their SQL",
		"m": "without their SQL", "DYNAMIC TABLE": "without their SQL", "STREAMING_TABLE": "without their SQL", "SNAPSHOT": "without their SQL",
	} {
		r, err := read("c.csv", "table_name,column_name,table_type\npeople,id,BASE TABLE\nkept,id,"+tableType)
		if err != nil || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], want) || !strings.Contains(r.Warnings[0], "1, such as kept") {
			t.Errorf("%q: %v, %v", tableType, r, err)
		}
	}
	r, err := read("c.csv", "table_name,column_name,table_type,base_table_name\npeople,id,BASE TABLE,\nkept,id,CLONE,people")
	expect(t, r, err, "kept: id ^people", "people: id")
}

func TestSQLBesideAnExportGivesLineage(t *testing.T) {
	r, err := Files([]source.File{
		{Path: "c.csv", Text: "table_schema,table_name,column_name,table_type\ns,people,email,BASE TABLE\ns,kept,x,MATERIALIZED VIEW\n"},
		{Path: "views.sql", Text: "create or replace materialized view s.kept(x) as select email from s.people;"},
	}, Options{Dialect: new(parser.Snowflake)})
	expect(t, r, err, "kept: x<people.email", "people: email")
}

func TestDBTCatalog(t *testing.T) {
	files := []source.File{{Path: "catalog.json", Text: `{"metadata": {"dbt_schema_version": "dbt/catalog/v1.json"},
	"nodes": {"model.p.m": {"metadata": {"database": "db", "schema": "s", "name": "m", "comment": null}, "columns": {"a": {"name": "a", "index": 1}}}},
	"sources": {"source.p.raw.people": {"metadata": {"database": null, "schema": "raw", "name": "people"}, "columns": {
		"address": {"name": "address", "index": 2}, "address.zip": {"name": "address.zip", "index": 3}, "id": {"name": "id", "type": "INT64", "index": 1}}}}}`}}
	for only, want := range map[bool][]string{false: {"m: a", "people: id address"}, true: {"people: id address"}} {
		r, err := Files(files, Options{SourcesOnly: only})
		if err != nil || len(r.Warnings) != 1 {
			t.Fatal(r, err)
		}
		expect(t, r, err, append(want, r.Warnings...)...)
	}
}

func FuzzCSV(f *testing.F) {
	f.Add(export)
	f.Add("Title\nTABLE_NAME;COLUMN_NAME;VIEW_DEFINITION\nt;a;\nv;b;select a from t\n")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := read("c.csv", text); err == nil && len(r.Tables[0].Columns) == 0 {
			t.Error("a table without columns")
		}
	})
}

func TestPackingChangesNoTable(t *testing.T) {
	const export = `table_schema,table_name,column_name,table_type,view_definition,base_table_name
s,people,email,BASE TABLE,,
s,people,EMAIL,BASE TABLE,,
s,old people,email,BASE TABLE,,
s,alone,id,BASE TABLE,,
s,alone,ID,BASE TABLE,,
s,events,id,BASE TABLE,,
s,events_1,id,BASE TABLE,,events
s,everyone,email,VIEW,select * from PEOPLE union select * from [old people],
`
	read := func(pack bool) *Result {
		r, err := Files([]source.File{{Path: "c.csv", Text: export}}, Options{Dialect: new(parser.TSQL), Pack: pack})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	packed := read(true)
	for _, table := range packed.Tables {
		if packed.IsPacked(table) != (table.Name == "alone") {
			t.Errorf("%s is packed: %t", table.Name, packed.IsPacked(table))
		}
		packed.Unpack(table)
	}
	if diff := cmp.Diff(read(false).Tables, packed.Tables, cmpopts.IgnoreUnexported(resolver.Table{})); diff != "" {
		t.Error(diff)
	}
}
