package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/dev/querygen"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

const libraryPolicies = `apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: addresses}
spec:
  enforcementMode: monitor
  selector: {columns: [people.email]}
  accessControl:
    masking: {type: hash, satisfiedBy: [abs], allowIn: [join, count]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: borrowers}
spec:
  selector: {columns: [loans.person]}
  accessControl: {deniedRoles: [analyst]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: staff}
spec:
  selector: {tables: [people, loans, books]}
  accessControl: {deniedRoles: [contractor]}
`

func betweenTokens(sql string, random *rand.Rand, gaps ...string) string {
	var out strings.Builder
	for token := range strings.SplitSeq(sql, " ") {
		out.WriteString(token + gaps[random.IntN(len(gaps))])
	}
	return out.String()
}

func TestRewordingNeverChangesTheVerdict(t *testing.T) {
	p, err := project.Load(fstest.MapFS{
		"govlint.yaml":    {Data: []byte("catalog: [schema.sql]")},
		"schema.sql":      {Data: []byte(strings.Join(querygen.DDL(), ";"))},
		"policies/a.yaml": {Data: []byte(libraryPolicies)},
	}, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	judge := func(d parser.Dialect, sql string) (evaluator.Verdict, string) {
		result, err := engine.New(p.Publication, engine.Settings{Dialect: d}).Judge(sql, evaluator.Context{Role: "analyst", Now: time.Now()})
		if err != nil {
			t.Fatal(err)
		}
		var rules []string
		for _, v := range result.Violations() {
			rules = append(rules, string(v.Rule))
		}
		slices.Sort(rules)
		return result.Verdict, fmt.Sprint(result.Verdict, slices.Compact(rules))
	}
	seen := map[evaluator.Verdict]int{}
	for seed := range uint64(1800) {
		d, random := parser.Dialects()[seed%9], rand.New(rand.NewPCG(seed, 1))
		opts := querygen.Options{Postgres: d == parser.Postgres}
		sql := querygen.Query(seed, opts)
		level, want := judge(d, sql)
		if strings.Contains(want, "unparsed-sql") || strings.Contains(want, "unresolved-name") {
			continue // not every dialect has LATERAL, or finds names in the same way
		}
		seen[level]++
		opts.Prefix = "other_"
		for change, reworded := range map[string]string{
			"aliases":    querygen.Query(seed, opts),
			"CTE":        "WITH wrapped AS (" + sql + ") SELECT * FROM wrapped",
			"subquery":   "SELECT * FROM (" + sql + ") AS wrapped",
			"upper case": strings.ToUpper(sql),
			"lower case": strings.ToLower(sql),
			"comments":   betweenTokens(sql, random, " ", " /* email ' */ ", " -- person;\n"),
			"whitespace": betweenTokens(sql, random, " ", "\t", "\r\n", "\n\n  "),
		} {
			if _, got := judge(d, reworded); got != want {
				t.Fatalf("%s, seed %d, %s: %s became %s\n%s", d, seed, change, want, got, reworded)
			}
		}
	}
	if min(seen[evaluator.Pass], seen[evaluator.Warn], seen[evaluator.Fail]) < 100 {
		t.Errorf("too few queries of some verdict to prove much: %v", seen)
	}
}
