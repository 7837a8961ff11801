package evaluator_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/govlint/govlint/internal/base/collector"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/project"
)

// BenchmarkCheck is for profiling: it parses, resolves and judges the TPC-DS queries in each round.
func BenchmarkCheck(b *testing.B) { benchmarkCheck(b, described) }

// BenchmarkCheckWithAFilter also works out what each query proves of its rows.
func BenchmarkCheckWithAFilter(b *testing.B) {
	benchmarkCheck(b, "rowFilter: {rules: [{roles: [analyst], expression: d_year = 2000}]}")
}

func benchmarkCheck(b *testing.B, ruleOnDates string) {
	schema, err := os.ReadFile(testenv.Shared(b, "corpus", "reads", "schemas", "tpcds.sql"))
	if err != nil {
		b.Fatal(err)
	}
	p, err := project.Load(fstest.MapFS{
		"govlint.yaml":    {Data: []byte("{catalog: [schema.sql], default_schema: s}")},
		"schema.sql":      {Data: schema},
		"policies/a.yaml": {Data: []byte(native("a", "selector: {schemas: [s]}, accessControl: {deniedRoles: [contractor]}, "+described))},
		"policies/b.yaml": {Data: []byte(native("b", "selector: {columns: [customer.c_first_name, customer.c_last_name, customer.c_email_address]}, accessControl: {masking: {type: hash}}"))},
		"policies/c.yaml": {Data: []byte(native("c", "selector: {tables: [date_dim]}, "+ruleOnDates))},
	}, project.Options{})
	if err != nil {
		b.Fatal(err)
	}
	queries := testenv.Corpus(b, "reads/tpcds.jsonl")
	collector.Pace()
	b.ReportAllocs()
	for b.Loop() {
		for _, q := range queries {
			if _, err := p.Engine().WithDefaults("", "s").WithoutCrossCheck().Judge(q.SQL, ctx{Role: "analyst", Now: now}); err != nil {
				b.Fatal(err)
			}
		}
	}
}
