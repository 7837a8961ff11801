package check

import (
	"strings"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/parser"
)

// mostUpstream is the most ancestors that a model may have for a check to show its edits.
// Each try at a fix follows every column to its sources again.
const mostUpstream = 200

// fixModel fixes a model's SQL as it renders on every branch of its template.
func (x *fixer) fixModel(file *report.File) error {
	m := x.modelsByID()[file.Node]
	who, leaks := x.shown[file.Node]
	if !leaks || !m.Editable() || !x.ws.Has(file.Path) {
		return nil
	}
	if x.opts.fixing == nil && len(m.Ancestry()) > mostUpstream {
		x.note("edits are not shown for models that are built from very many others; govlint fix makes them")
		return nil
	}
	text, err := x.ws.Read(file.Path)
	if err != nil {
		return err
	}
	var renderings []*rendering
	for _, q := range m.Queries() {
		r := x.modelRendering(m, q, file)
		r.who = who
		renderings = append(renderings, r)
	}
	return x.fixRenderings(file, text, renderings)
}

func (x *fixer) modelRendering(m *frontend.Model, q frontend.Query, file *report.File) *rendering {
	var macros macroCalls
	sql, isSelect := q.Select()
	r := &rendering{sql: sql, dialect: m.Dialect}
	r.literal = func(span parser.Span) (parser.Span, bool) { return q.Literal(span, file.Path) }
	r.escape = func(sql string) (string, bool) {
		text, ok := q.Escape(sql)
		return macros.restore(text), ok
	}
	r.options = fix.Options{ResultOnly: true, Rewrite: macros.standIn}
	r.options.Caution = func(change fix.Change) string { return x.modelCaution(m, change) }
	if isSelect {
		r.findingsOf = func(v *evaluator.Violation) []*report.Finding { return findingsBehind(v, m, file) }
	}
	return r
}

// modelCaution says what a change to a model's columns could break outside its own SQL, or returns "".
func (x *fixer) modelCaution(m *frontend.Model, change fix.Change) string {
	thorough := x.opts.fixing != nil // a check cannot afford to read the project again
	reason := m.Caution(change, x.project.Publication.Catalog(), thorough)
	if reason != "" || !thorough {
		return reason
	}
	return x.others.Caution(m.Ref.Table, change, x.owned)
}

// findingsBehind returns the findings on a model's columns that a violation in its SQL is behind.
func findingsBehind(v *evaluator.Violation, m *frontend.Model, file *report.File) []*report.Finding {
	if v.Citation == nil {
		return nil
	}
	var found []*report.Finding
	for i := range file.Findings {
		f := &file.Findings[i]
		// To mask what only another run leaks could hash it twice in an ordinary one.
		if f.Supposed || f.Origin == nil || f.Rule != v.Rule || f.Policy != v.Citation.Policy.Name() || f.Origin.Fold() != v.Citation.Scope.Fold() {
			continue
		}
		// A mark on the model's own column would outlive any change to its SQL.
		column, _ := m.Column(f.Ref.Column)
		if strings.EqualFold(f.Ref.Table, m.Ref.Table) && column.MarkAt.File == nil {
			found = append(found, f)
		}
	}
	return found
}
