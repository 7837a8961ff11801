package verdict_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
	"github.com/govlint/govlint/verdict"
)

const maskByClass = `
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: email-masking}
spec:
  selector: {taxonomyTypes: [pii.contact.email]}
  accessControl: {masking: {type: full}}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: no-interns}
spec:
  selector: {tables: [customers]}
  accessControl: {deniedRoles: [intern]}
`

func compile(t *testing.T, class string) *verdict.Publication {
	t.Helper()
	policies, err := verdict.ParsePolicies("p.yaml", maskByClass)
	if err != nil {
		t.Fatal(err)
	}
	customers := &resolve.Table{Name: "customers", Columns: []resolve.Column{{Name: "id"}, {Name: "email", Class: class}}}
	publication, err := verdict.Compile(policies, verdict.Options{Catalog: resolve.NewCatalog(customers, nil)})
	if err != nil {
		t.Fatal(err)
	}
	return publication
}

var analyst = verdict.Context{Role: "analyst", Now: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)}

func TestNoWayOfAskingLetsALeakPass(t *testing.T) {
	publication := compile(t, "pii.contact.email")
	leak := parser.Parse(parser.Postgres, "SELECT * FROM customers")
	emptied := resolve.Statements(leak, resolve.Options{Catalog: publication.Catalog()})
	emptied[0].Reads = nil
	emptied[0].Tables = nil
	otherCatalog := resolve.NewCatalog(&resolve.Table{Name: "customers", Columns: []resolve.Column{{Name: "id"}}})
	for name, statements := range map[string][]resolve.Statement{
		"no catalog":             resolve.Statements(leak, resolve.Options{}),
		"a zero catalog":         resolve.Statements(leak, resolve.Options{Catalog: &resolve.Catalog{}}),
		"another catalog":        resolve.Statements(leak, resolve.Options{Catalog: otherCatalog}),
		"reads taken out":        emptied,
		"a zero parsed one":      resolve.Statements([]parser.Statement{{}}, resolve.Options{}),
		"a dialect that is none": resolve.Statements(parser.Parse(200, "SELECT 1"), resolve.Options{}),
	} {
		if result, err := publication.Check(statements, analyst); err != nil || result.Verdict != verdict.Fail {
			t.Errorf("%s: got %+v, %v", name, result, err)
		}
	}
}

func TestAColumnThatLacksItsClassDoesNotPass(t *testing.T) {
	publication := compile(t, "")
	for sql, passes := range map[string]bool{"SELECT email FROM customers": false, "SELECT id FROM customers": true} {
		statements := resolve.Statements(parser.Parse(parser.Postgres, sql), resolve.Options{Catalog: publication.Catalog()})
		if result, err := publication.Check(statements, analyst); err != nil || (result.Verdict == verdict.Pass) != passes {
			t.Errorf("%s: got %+v, %v", sql, result, err)
		}
	}
}

func TestZeroValuesAreErrors(t *testing.T) {
	publication := compile(t, "pii.contact.email")
	statements := resolve.Statements(parser.Parse(parser.Postgres, "SELECT 1"), resolve.Options{})
	if _, err := publication.Check([]resolve.Statement{{}}, analyst); err == nil {
		t.Error("a zero statement was judged")
	}
	if _, err := publication.Check(statements, verdict.Context{}); err == nil {
		t.Error("a context without a clock was accepted")
	}
	if _, err := verdict.Compile([]verdict.Policy{{}}, verdict.Options{}); err == nil || (verdict.Policy{}).Name() != "" {
		t.Error("a zero policy was compiled")
	}
	for _, zero := range []*verdict.Publication{nil, {}} {
		_, checkErr := zero.Check(statements, analyst)
		_, authorizeErr := zero.Authorize(resolve.Ref{Table: "customers"}, analyst)
		if checkErr == nil || authorizeErr == nil || len(zero.Warnings())+len(zero.Catalog().Tables()) > 0 {
			t.Errorf("a zero publication gave %v and %v", checkErr, authorizeErr)
		}
	}
}

func TestEnumsEncodeAsWords(t *testing.T) {
	data, err := json.Marshal([]any{verdict.Warn, verdict.MaskFull, parser.BigQuery})
	if want := `["warn","mask_full","bigquery"]`; err != nil || string(data) != want {
		t.Errorf("got %s, %v", data, err)
	}
}
