package introspect

import (
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/source"
)

func read(path, text string) (*Result, error) {
	return Files([]source.File{{Path: path, Text: text}}, Options{})
}

const export = `table_catalog,table_schema,table_name,column_name,ordinal_position,data_type
db,s,people,email,2,text
db,s,people,id,1,integer
db,information_schema,tables,table_name,1,text
db,s,orders,total,1,"numeric(9,2)"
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
		{"c.csv", "title\n" + export + "db,s,orders,price,2,numeric(9,2)\n", "c.csv:7: the row has 7 fields"},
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
