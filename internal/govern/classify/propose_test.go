package classify_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
)

// load returns a project of one script, with a policy that masks all personal data.
func load(t *testing.T, script string) *project.Project {
	t.Helper()
	files := fstest.MapFS{
		"govlint.yaml": {Data: []byte("dialect: bigquery")},
		"script.sql":   {Data: []byte(script)},
		"policies/p.yaml": {Data: []byte(`{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: mask},
  spec: {selector: {taxonomyTypes: [pii]}, accessControl: {masking: {type: hash, satisfiedBy: [sha256], allowIn: [join, count]}}}}`)},
	}
	p, err := project.Load(files, project.Options{Scripts: func(*project.Project) []string { return []string{"script.sql"} }})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWhereAClassIsProposed(t *testing.T) {
	const renamed = "CREATE VIEW b AS SELECT k AS ssn FROM a;"
	for script, want := range map[string]string{
		"CREATE VIEW a AS SELECT TO_HEX(SHA256(x)) AS k FROM logs;" + renamed:                     "",
		"CREATE VIEW a AS SELECT TO_HEX(SHA256(l.doc.x)) AS k FROM logs l;" + renamed:             "",
		"CREATE VIEW a AS SELECT x AS k FROM logs;" + renamed:                                     "b.ssn",
		"CREATE VIEW a AS SELECT SHA256(x) AS k FROM logs UNION ALL SELECT x FROM raw;" + renamed: "b.ssn",

		"CREATE VIEW a AS SELECT * FROM orders, stores; CREATE VIEW b AS SELECT buyer_email FROM a":             "orders.buyer_email",
		"CREATE VIEW a AS SELECT * FROM stores; CREATE VIEW b AS SELECT buyer_email FROM a":                     "stores.buyer_email",
		"CREATE VIEW b AS SELECT COALESCE(o.buyer_email, s.buyer_email) AS buyer_email FROM orders o, stores s": "orders.buyer_email stores.buyer_email",
	} {
		proposer := classify.Proposer{Catalog: load(t, script).Engine().Catalog()}
		for _, table := range proposer.Catalog.Tables() {
			proposer.Table(table)
		}
		var got []string
		for _, proposal := range proposer.Proposals {
			got = append(got, proposal.Ref.Table+"."+proposal.Ref.Column)
		}
		slices.Sort(got)
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %q", script, got, want)
		}
	}
}

func TestWhichGuessesNeedAMask(t *testing.T) {
	p := load(t, `
		CREATE VIEW totals AS SELECT gender, region_id, COUNT(*) AS n FROM members GROUP BY 1, 2;
		CREATE VIEW copied AS SELECT * FROM totals;
		CREATE VIEW each_one AS SELECT gender, id, COUNT(*) AS n FROM members GROUP BY 1, 2;
		CREATE VIEW mixed AS SELECT gender, n FROM totals UNION ALL SELECT gender, 1 FROM members;
		CREATE VIEW rejoined AS SELECT m.member_id, t.gender FROM totals t JOIN members m USING (region_id);
		CREATE VIEW faiths AS SELECT religion, COUNT(*) AS n FROM members GROUP BY 1;`)
	const join = " FROM plans p JOIN users u ON u.plan_id = p.id"
	for sql, want := range map[string]bool{
		"SELECT gender FROM totals":   false,
		"SELECT gender FROM copied":   false,
		"SELECT gender FROM each_one": true,
		"SELECT gender FROM mixed":    true,
		"SELECT gender FROM rejoined": true,
		"SELECT religion FROM faiths": true,

		"SELECT name" + join + " ORDER BY u.id":                                true,
		"SELECT name" + join + " WHERE p.name > ''":                            false,
		"SELECT name" + join + " WHERE (SELECT p.name FROM teams p) > ''":      true,
		"SELECT name FROM plans p JOIN users u USING (name) WHERE p.name > ''": true,
	} {
		result, err := p.Engine().Judge(sql, evaluator.Context{Role: "analyst", Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.ContainsFunc(result.Violations(), func(v evaluator.Violation) bool { return v.Rule == rule.MaskRequired }); got != want {
			t.Errorf("%s: needs a mask is %v, want %v", sql, got, want)
		}
	}
}
