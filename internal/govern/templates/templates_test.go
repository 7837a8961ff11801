package templates_test

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/templates"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

const catalog = `tables:
  - name: people
    columns:
      - {name: email, classification: {dataTypeId: pii.contact.email}}
      - {name: card, classification: {dataTypeId: financial.credit_card}}
      - {name: illness, classification: {dataTypeId: health.diagnosis}}
`

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func load(t *testing.T, name string, dialect parser.Dialect) *project.Project {
	t.Helper()
	template, err := templates.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	p, err := project.Load(fstest.MapFS{
		"catalog.yaml": {Data: []byte(catalog)}, "policies/p.yaml": {Data: []byte(template.Text(dialect))},
	}, project.Options{Dialect: dialect.String()})
	if err != nil {
		t.Fatal(err)
	}
	if warnings := slices.Concat(p.Warnings, inspect.Lint(p, now)); len(warnings) > 0 {
		t.Errorf("%s: %v", name, warnings)
	}
	return p
}

func judge(t *testing.T, p *project.Project, expression string, ctx evaluator.Context) evaluator.Verdict {
	t.Helper()
	ctx.Now = now
	r, err := p.Engine().Judge("SELECT "+expression+" FROM people", ctx)
	if err != nil {
		t.Fatal(err)
	}
	return r.Verdict
}

func rewrite(p *project.Project, column string) string {
	return strings.ReplaceAll(p.Publication.Policies()[0].Masking().Rewrite.For(p.Dialect.String()), "{}", column)
}

func TestRewriteMeetsItsMask(t *testing.T) {
	for _, dialect := range parser.Dialects() {
		fallback, err := project.Load(nil, project.Options{Dialect: dialect.String(), DefaultPolicy: true})
		if err != nil {
			t.Fatal(err)
		}
		for p, column := range map[*project.Project]string{
			fallback:                                 "email",
			load(t, templates.PersonalData, dialect): "email",
			load(t, templates.PaymentCards, dialect): "card",
			load(t, templates.HealthData, dialect):   "illness",
		} {
			want := evaluator.Fail
			if p == fallback {
				want = evaluator.Warn // it only guesses
			}
			if raw, fixed := judge(t, p, column, evaluator.Context{}), judge(t, p, rewrite(p, column), evaluator.Context{}); raw != want || fixed != evaluator.Pass {
				t.Errorf("%s: %s gets %s, and %s gets %s", dialect, column, raw, rewrite(p, column), fixed)
			}
		}
	}
}

func TestRewriteRuns(t *testing.T) {
	runs := func(t *testing.T, dialect parser.Dialect, driver, dsn string) {
		db, err := sql.Open(driver, dsn)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		p := load(t, templates.PersonalData, dialect)
		for value, text := range map[string]string{"'é@example.com'": "é@example.com", "42": "42", "DATE '2001-02-03'": "2001-02-03"} {
			var got string
			err := db.QueryRowContext(t.Context(), "SELECT "+rewrite(p, "v")+" FROM (SELECT "+value+" AS v) t").Scan(&got)
			if want := fmt.Sprintf("%x", sha256.Sum256([]byte(text))); err != nil || got != want {
				t.Errorf("%s: got %s, %v; want %s", value, got, err, want)
			}
		}
	}
	t.Run("postgres", func(t *testing.T) { runs(t, parser.Postgres, "pgx", testenv.Postgres(t)) })
	t.Run("mysql", func(t *testing.T) { runs(t, parser.MySQL, "mysql", testenv.MySQL(t).FormatDSN()) })
}

func TestTemplatesDoWhatTheySay(t *testing.T) {
	for _, c := range []struct {
		name, column string
		ctx          evaluator.Context
		want         evaluator.Verdict
	}{
		{templates.PersonalData, "email", evaluator.Context{Role: "privacy_admin"}, evaluator.Pass},
		{templates.PaymentCards, "card", evaluator.Context{Role: "payments_admin", Purpose: "fraud.detection"}, evaluator.Pass},
		{templates.PaymentCards, "card", evaluator.Context{Role: "payments_admin", Purpose: "marketing.advertising"}, evaluator.Fail},
		{templates.HealthData, "illness", evaluator.Context{Role: "clinician"}, evaluator.Pass},
		{templates.HealthData, "illness", evaluator.Context{Role: "clinician", Purpose: "ai.training"}, evaluator.Fail},
		{"no-ai-training", "email", evaluator.Context{Purpose: "analytics.reporting"}, evaluator.Pass},
		{"no-ai-training", "email", evaluator.Context{Purpose: "ai.inference"}, evaluator.Fail},
		{"no-ai-training", "email", evaluator.Context{Purpose: "ai.training"}, evaluator.Fail},
		{"cross-border-transfer", "email", evaluator.Context{DestinationJurisdiction: "EU"}, evaluator.Pass},
		{"cross-border-transfer", "email", evaluator.Context{DestinationJurisdiction: "US"}, evaluator.Fail},
		{"cross-border-transfer", "email", evaluator.Context{DestinationJurisdiction: "XX"}, evaluator.Fail},
		{"retention", "email", evaluator.Context{}, evaluator.Pass},
		{"retention", "email", evaluator.Context{Scenario: "retention.lifecycle"}, evaluator.Fail},
	} {
		if got := judge(t, load(t, c.name, parser.Postgres), c.column, c.ctx); got != c.want {
			t.Errorf("%s %+v: got %s, want %s", c.name, c.ctx, got, c.want)
		}
	}
}

func TestEveryClassIsMasked(t *testing.T) {
	fallback, err := templates.Default(nil)
	if err != nil {
		t.Fatal(err)
	}
	list := templates.List()
	for _, selected := range [][]string{fallback[0].Spec.Selector.TaxonomyTypes, slices.Concat(list[0].Classes, list[1].Classes, list[2].Classes)} {
		for _, c := range classify.Taxonomy() {
			if !slices.ContainsFunc(selected, func(prefix string) bool { return strings.HasPrefix(c.ID+".", prefix+".") }) {
				t.Errorf("%v does not select %s", selected, c.ID)
			}
		}
	}
}
