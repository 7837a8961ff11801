package check

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/parser"
)

// A shownModel is a dbt model and the audience that its findings are about.
type shownModel struct {
	node *dbt.Node
	who  evaluator.Context
}

// fixModel fixes a model's SQL as it renders on every branch of its Jinja, and
// keeps the fixes whose edits all fall on text that stands in the file as it is.
func (x *fixer) fixModel(file *report.File) error {
	model, ok := x.shown[file.Node]
	if !ok || model.node.Unknown != nil || model.node.FromManifest || !sqlfile.IsSQL(file.Path) || !x.ws.Has(file.Path) || strings.Contains("/"+file.Path, "/dbt_packages/") {
		return nil
	}
	// Each try at a fix follows every column to its sources again, which a check cannot afford in a vast graph.
	const mostUpstream = 200
	if x.opts.fixing == nil && len(model.node.Ancestry()) > mostUpstream {
		x.note("edits are not shown for models that are built from very many others; govlint fix makes them")
		return nil
	}
	text, err := x.ws.Read(file.Path)
	if err != nil {
		return err
	}
	var renderings []*rendering
	for _, q := range model.node.Queries() {
		renderings = append(renderings, x.modelRendering(model, q, file))
	}
	return x.fixRenderings(file, text, renderings)
}

func (x *fixer) modelRendering(model shownModel, q *dbt.Query, file *report.File) *rendering {
	var macros macroCalls
	sql, isSelect := q.Select()
	r := &rendering{sql: sql, dialect: x.project.Dialect, who: model.who}
	r.literal = func(span parser.Span) (parser.Span, bool) { return q.Literal(span, file.Path) }
	r.escape = func(text string) (string, bool) { return macros.restore(text), survivesJinja(text) }
	r.options = fix.Options{ResultOnly: true, Rewrite: macros.standIn}
	r.options.Caution = func(change fix.Change) string { return x.modelCaution(model.node, change) }
	if isSelect {
		r.findingsOf = func(v *evaluator.Violation) []*report.Finding { return model.findingsOf(v, file) }
	}
	return r
}

// survivesJinja reports whether text renders as itself, and has no name that only stood in for unknown ones.
func survivesJinja(text string) bool {
	return !slices.ContainsFunc([]string{"{{", "{%", "{#", jinja.Others}, func(mark string) bool { return strings.Contains(text, mark) })
}

// findingsOf returns the findings on a model's columns that a violation in its SQL is behind.
func (m shownModel) findingsOf(v *evaluator.Violation, file *report.File) (found []*report.Finding) {
	for i := range file.Findings {
		f := &file.Findings[i]
		// To mask what only another run leaks could hash it twice in an ordinary one.
		if v.Citation == nil || f.Supposed || f.Origin == nil || f.Rule != v.Rule || f.Policy != v.Citation.Policy.Name() || f.Origin.Fold() != v.Citation.Scope.Fold() {
			continue
		}
		// A mark on the model's own column would outlive any change to its SQL.
		if column := m.node.Column(f.Ref.Column); strings.EqualFold(f.Ref.Table, m.node.Ref.Table) && (column == nil || column.MarkAt.File == nil) {
			found = append(found, f)
		}
	}
	return found
}
