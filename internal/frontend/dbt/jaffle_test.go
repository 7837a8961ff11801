package dbt

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/lineage"
)

func analyseDir(t *testing.T, dir string, read reader.Options, opts Options) *Graph {
	t.Helper()
	project, err := reader.Read(os.DirFS(dir), read)
	if err != nil {
		t.Fatal(err)
	}
	g, err := Analyse(project, opts)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

type truthColumn struct {
	Node, Column string
	How          lineage.How
	Optional     bool
}

func TestLineageMatchesTheTruthFiles(t *testing.T) {
	for _, name := range []string{"jaffle_shop", "jaffle_shop/pitfalls"} {
		dir := testenv.Shared(t, "dbt", name)
		var truth struct {
			Sources []struct {
				truthColumn
				CarriedBy []truthColumn `json:"carried_by"`
				Steers    []truthColumn `json:"influences_only"`
			}
		}
		data, err := os.ReadFile(filepath.Join(dir, "expected-lineage.json"))
		if err != nil || json.Unmarshal(data, &truth) != nil || len(truth.Sources) == 0 {
			t.Fatalf("cannot read the truth of %s: %v", name, err)
		}
		for how, g := range map[string]*Graph{
			"files":                 analyseDir(t, dir, reader.Options{}, Options{}),
			"files and artifacts":   analyseDir(t, dir, reader.Options{Manifest: "artifacts/manifest.json"}, Options{}),
			"a manifest on its own": analyseDir(t, filepath.Join(dir, "artifacts"), reader.Options{Manifest: "manifest.json"}, Options{}),
		} {
			for _, source := range truth.Sources {
				steps := traced(t, g, source.Node, source.Column)
				same := func(s *step, want truthColumn) bool { return s.Node.ID == want.Node && matches(s.Column, want.Column) }
				for _, want := range slices.Concat(source.CarriedBy, source.Steers) {
					if !want.Optional && !slices.ContainsFunc(steps, func(s *step) bool { return same(s, want) && s.How.Arrives() == want.How.Arrives() }) {
						t.Errorf("%s from %s: %s misses %+v", name, how, source.Column, want)
					}
				}
				for _, s := range steps {
					python := s.How == lineage.Opaque && strings.Contains(s.Node.Name, "py")
					if s.How.Arrives() && !python && !slices.ContainsFunc(source.CarriedBy, func(want truthColumn) bool { return same(s, want) }) {
						t.Errorf("%s from %s: %s wrongly reaches %s.%s (%s)", name, how, source.Column, s.Node.ID, s.Column, s.How)
					}
				}
			}
		}
	}
}

// What dbt compiled must be, byte for byte, one of the variants that we render, under the same relation name.
func TestRenderingMatchesDBT(t *testing.T) {
	compared := 0
	for _, name := range []string{"jaffle_shop/artifacts/manifest.json", "jaffle_shop/pitfalls/artifacts/manifest.json", "jaffle_shop/pitfalls/artifacts/manifest.first-build.json"} {
		dir, manifest, _ := strings.Cut(name, "/artifacts")
		dir, read := testenv.Shared(t, "dbt", dir), reader.Options{Manifest: "artifacts" + manifest}
		orders, _ := analyseDir(t, dir, read, Options{}).Find("orders")
		for _, n := range analyseDir(t, dir, read, Options{Database: orders.Built.Database, Schema: orders.Built.Schema}).Nodes {
			if n.Built == nil {
				continue
			}
			if b := n.Built; n.Relation.Database != b.Database || n.Relation.Schema != b.Schema || n.Relation.Identifier != b.Identifier {
				t.Errorf("%s is named %+v, and by dbt %s.%s.%s", n.ID, n.Relation, b.Database, b.Schema, b.Identifier)
			}
			// dbt pastes in ephemeral models and what a query returned, and we do neither.
			if n.Built.Compiled == "" || n.Python || strings.Contains(n.Built.Compiled, "__dbt__cte__") || strings.Contains(n.Queries()[0].sql, compile.Queried) {
				continue
			}
			compared++
			if !slices.ContainsFunc(n.Queries(), func(q *Query) bool { return strings.TrimSpace(q.variant.Text) == strings.TrimSpace(n.Built.Compiled) }) {
				t.Errorf("%s: got\n%s\nwant\n%s", n.ID, n.Queries()[0].sql, n.Built.Compiled)
			}
		}
	}
	if compared < 40 {
		t.Errorf("only %d models were compared", compared)
	}
}
