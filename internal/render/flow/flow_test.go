package flow_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/govlint/govlint/internal/dev/dbtgen"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/render/flow"
	"github.com/govlint/govlint/internal/sql/resolver"
)

var (
	now   = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	email = resolver.Ref{Table: "people", Column: "email"}
)

func follow(t *testing.T, ddl string, files ...report.File) *flow.Flow {
	t.Helper()
	p, err := project.Load(fstest.MapFS{
		"govlint.yaml": {Data: []byte("catalog: [schema.sql]")},
		"schema.sql":   {Data: []byte("CREATE TABLE people (id int, email text);\n" + ddl)},
		"policies/p.yaml": {Data: []byte(`{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: p},
			spec: {selector: {columns: [people.email]}, accessControl: {masking: {type: hash, satisfiedBy: [sha256]}}}}`)},
	}, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	flows := flow.New(p.Engine(), files, now).Sensitive()
	if len(flows) != 1 || flows[0].Source != email {
		t.Fatalf("the flows are %v", flows)
	}
	return flows[0]
}

func TestOnlyAnAcceptedMaskOnEveryWayCounts(t *testing.T) {
	f := follow(t, `
		CREATE VIEW a AS SELECT lower(email) AS plain, sha256(email::bytea) AS hashed, md5(email) AS weak, left(email, 1) AS initial, id FROM people WHERE email <> '';
		CREATE VIEW b AS SELECT hashed::text || plain AS mixed, sha256(initial::bytea) AS late, upper(hashed::text) AS still, count(plain) AS n FROM a GROUP BY 1, 2, 3;`,
		report.File{Path: "q.sql", Columns: []report.Column{
			{Ref: resolver.Ref{Table: "a", Column: "plain"}, Kind: resolver.UseJoin, Line: 1, Decision: evaluator.Allow},
			{Ref: resolver.Ref{Table: "a", Column: "plain"}, Kind: resolver.UseOutput, Line: 2, Decision: evaluator.MaskFull, Audience: "role intern", Role: "intern"},
			{Ref: email, Kind: resolver.UseOutput, Function: "sha256", Line: 3, Decision: evaluator.Allow},
			{Ref: resolver.Ref{Table: "a", Column: "weak"}, Kind: resolver.UseUnused, Line: 4},
		}})
	got := map[string]string{}
	for _, s := range f.Steps[1:] {
		got[s.Name()] = strings.TrimSpace(s.Tone() + ": " + s.State() + " " + s.Reader())
	}
	want := map[string]string{
		"a.plain": "plain: unmasked", "a.hashed": "pass: masked by sha256", "a.weak": "plain: unmasked, hashed by md5", "a.initial": "plain: unmasked, derived by left",
		"b.mixed": "plain: unmasked", "b.late": "plain: unmasked, derived by left", "b.still": "pass: masked by sha256",
		"q.sql:2": "fail: unmasked not allowed for intern", "q.sql:3": "pass: masked by sha256",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALongOrWideFlowIsDrawnSmallWithItsBreach(t *testing.T) {
	var ddl strings.Builder
	ddl.WriteString("CREATE VIEW v0 AS SELECT email FROM people;\n")
	for i := range 500 {
		fmt.Fprintf(&ddl, "CREATE VIEW v%d AS SELECT email FROM v%d; CREATE VIEW w%[2]d AS SELECT email FROM v0;\n", i+1, i)
	}
	f := follow(t, ddl.String(), report.File{Path: "q.sql", Columns: []report.Column{{Ref: resolver.Ref{Table: "v500", Column: "email"}, Kind: resolver.UseOutput, Decision: evaluator.MaskFull}}})
	d := f.Draw()
	last := d.Boxes[len(d.Boxes)-1]
	if len(d.Boxes) != 24 || len(d.Boxes)+d.Omitted != 1003 || !last.Breach() || last.Skipped != 499 || d.Width > 1200 {
		t.Errorf("%d boxes, %d omitted, %d wide; the last is %+v", len(d.Boxes), d.Omitted, d.Width, last)
	}
	for i, a := range d.Boxes {
		if a.X+a.Width > d.Width || a.Y+a.Height > d.Height {
			t.Errorf("%s is outside the drawing", a.Name())
		}
		for _, b := range d.Boxes[:i] {
			if a.X < b.X+b.Width && b.X < a.X+a.Width && a.Y < b.Y+b.Height && b.Y < a.Y+a.Height {
				t.Errorf("%s covers %s", a.Name(), b.Name())
			}
		}
	}
}

func TestAFlowReachesWhatATraceDoes(t *testing.T) {
	generated := t.TempDir()
	if err := dbtgen.Project(generated, 40); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{testenv.Root("examples", "dbt"), generated} {
		p, err := project.Load(project.Dir(dir), project.Options{DefaultPolicy: true})
		if err != nil {
			t.Fatal(err)
		}
		m, steps := flow.New(p.Engine(), nil, now), 0
		for _, node := range p.DBT.Nodes {
			for _, column := range node.Columns {
				traced, followed := map[string]bool{}, map[string]bool{}
				for _, s := range p.Publication.Lineage().Trace(p.Catalog.TableOrUnlisted(node.Ref), column.Name, lineage.ToReaders) {
					traced[s.Table.Name+"."+s.Column] = s.How.Arrives()
				}
				maps.DeleteFunc(traced, func(_ string, arrives bool) bool { return !arrives })
				source := node.Ref
				source.Column = column.Name
				for _, s := range m.Follow(source).Steps {
					followed[s.Name()], steps = true, steps+1
				}
				if diff := cmp.Diff(traced, followed); diff != "" {
					t.Errorf("%s: %s", source, diff)
				}
			}
		}
		if steps < 100 {
			t.Errorf("only %d steps were compared", steps)
		}
	}
}
