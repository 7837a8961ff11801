package evaluator_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/govlint/govlint/internal/analyze"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/testenv"
	"github.com/govlint/govlint/resolve"
)

// BenchmarkCheck is for profiling: it judges one resolved TPC-DS query in each round.
func BenchmarkCheck(b *testing.B) {
	schema, err := os.ReadFile(testenv.Shared(b, "corpus", "reads", "schemas", "tpcds.sql"))
	if err != nil {
		b.Fatal(err)
	}
	p, err := project.Load(fstest.MapFS{
		"govlint.yaml":    {Data: []byte("{catalog: [schema.sql], default_schema: s}")},
		"schema.sql":      {Data: schema},
		"policies/a.yaml": {Data: []byte(native("a", "selector: {schemas: [s]}, accessControl: {deniedRoles: [contractor]}, "+described))},
		"policies/b.yaml": {Data: []byte(native("b", "selector: {columns: [customer.c_first_name, customer.c_last_name, customer.c_email_address]}, accessControl: {masking: {type: hash}}"))},
	}, project.Options{})
	if err != nil {
		b.Fatal(err)
	}
	var queries [][]resolve.Statement
	for _, c := range testenv.Corpus(b, "reads/tpcds.jsonl") {
		queries = append(queries, analyze.Resolve(c.SQL, p.Catalog, analyze.Options{Schema: "s", SkipCrossCheck: true}).Statements)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, err := p.Publication.Check(queries[i%len(queries)], ctx{Role: "analyst", Now: now}); err != nil {
			b.Fatal(err)
		}
	}
}
