package check_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/govlint/govlint/internal/gate/check"
)

// joinedModels makes layers of models that each join two of the layer before. Some hash, and some have another audience or none.
func joinedModels(r *rand.Rand) []txtar.File {
	const width, layers = 3, 5
	files := []txtar.File{
		{Name: "dbt_project.yml", Data: []byte("name: p")},
		{Name: "govlint.yaml", Data: []byte("dialect: postgres\ncontexts: [{paths: [models/a], audience: {role: a}}, {paths: [models/b], audience: {role: b}}]")},
		{Name: "models/a/one.sql", Data: []byte("select 1 as n")},
		{Name: "models/b/two.sql", Data: []byte("select 2 as n")},
	}
	add := func(layer, i int, sql string) {
		folder := []string{"a", "a", "a", "a", "b", "staging"}[r.IntN(6)]
		files = append(files, txtar.File{Name: fmt.Sprintf("models/%s/m%d_%d.sql", folder, layer, i), Data: []byte(sql)})
	}
	for i := range width {
		add(0, i, fmt.Sprintf("select id, email as x from raw.people_%d", i))
		for layer := 1; layer < layers; layer++ {
			value := []string{"coalesce(a.x, b.x)", "a.x || b.x", "a.x", "substr(b.x, 2)", "md5(a.x)", "case when a.x = '' then b.x end"}[r.IntN(6)]
			add(layer, i, fmt.Sprintf("select a.id, %s as x from {{ ref('m%d_%d') }} a join {{ ref('m%[2]d_%[4]d') }} b on a.id = b.id", value, layer-1, i, r.IntN(width)))
		}
	}
	return files
}

// A list of columns has every column judged.
func TestPassingOverRepeatedColumnsChangesNoFinding(t *testing.T) {
	followed := 0
	for seed := range uint64(25) {
		dir := writeDBT(t, joinedModels(rand.New(rand.NewPCG(seed, 0))))
		var findings [2][]string
		for i, columns := range []bool{true, false} {
			r, err := check.Check(t.Context(), check.Options{Project: dir, Columns: columns, SkipFixes: true})
			if err != nil {
				t.Fatal(err)
			}
			for f := range r.Findings() {
				findings[i] = append(findings[i], fmt.Sprint(f.Path, f.Severity, f.Message, f.Label))
				followed += i * f.Affected
			}
		}
		if diff := cmp.Diff(findings[0], findings[1]); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
	if followed < 100 {
		t.Errorf("only %d models were counted downstream", followed)
	}
}
