package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/project/locate"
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
	if !ok || model.node.Unknown != nil || model.node.FromManifest || !locate.IsSQL(file.Path) || !x.ws.Has(file.Path) || strings.Contains("/"+file.Path, "/dbt_packages/") {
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
	fixes := map[*report.Finding]fix.Fix{}
	failed := map[*report.Finding]bool{}
	var renderings []rendering
	for _, q := range model.node.Queries() {
		edits, err := x.fixQuery(model, q, file, fixes, failed)
		if err != nil {
			return err
		}
		renderings = append(renderings, rendering{q, edits})
	}
	at := report.NewLocator(file.Path, text)
	var safe []fix.Edit
	for i := range file.Findings {
		f := &file.Findings[i]
		made, found := fixes[f]
		made.Edits, ok = fix.Merge(made.Edits)
		if !found || !ok || failed[f] {
			continue
		}
		if made.Caution == "" && slices.ContainsFunc(renderings, func(r rendering) bool { return r.lacks(made.Edits, text, file.Path) }) {
			made.Caution = "the same text serves another branch or turn of the model's Jinja, which needs another edit or none"
		}
		if made.Caution == "" {
			if _, ok := fix.Merge(slices.Concat(safe, made.Edits)); ok {
				safe = append(safe, made.Edits...)
			} else {
				made.Caution = "it cannot be made together with another fix of this model"
			}
		}
		setFix(f, made, at)
	}
	safe, _ = fix.Merge(safe)
	x.setPatch(file, text, fix.Apply(text, safe))
	return nil
}

// A rendering is a model's SQL on one way through its Jinja, and the edits of that SQL that were proved safe.
type rendering struct {
	*dbt.Query
	edits []fix.Edit
}

// lacks reports whether edits of the model's file would change this SQL in a place where no edit was proved safe.
func (r rendering) lacks(edits []fix.Edit, text, path string) bool {
	sql := r.SQL()
	for _, e := range edits {
		old := text[e.Span.Start:e.Span.End]
		for start := 0; ; start++ {
			offset := strings.Index(sql[start:], old)
			if offset < 0 {
				break
			}
			start += offset
			at := parser.Span{Start: int32(start), End: int32(start + len(old))}
			if span, ok := r.Literal(at, path); !ok || span != e.Span {
				continue
			}
			if !slices.ContainsFunc(r.edits, func(own fix.Edit) bool { return own.Span.Start < at.End && at.Start < own.Span.End }) {
				return true
			}
		}
	}
	return false
}

// fixQuery adds the edits that one rendering needs, as edits of the model's file. It returns the safe ones, as edits of its SQL.
func (x *fixer) fixQuery(model shownModel, q *dbt.Query, file *report.File, fixes map[*report.Finding]fix.Fix, failed map[*report.Finding]bool) ([]fix.Edit, error) {
	sql, ok := q.Select()
	if !ok {
		return nil, nil
	}
	var macros macroCalls
	opts := fix.Options{Drop: x.dropping(), Quick: x.opts.fixing == nil, ResultOnly: true, Rewrite: macros.standIn}
	opts.Only = func(v *evaluator.Violation) bool { return len(model.findingsOf(v, file)) > 0 }
	opts.Caution = func(change fix.Change) string { return x.modelCaution(model.node, change) }
	r, err := fix.SQL(x.project.Engine(), sql, model.who, opts)
	if err != nil {
		return nil, err
	}
	for i := range r.Unfixed {
		for _, f := range model.findingsOf(&r.Unfixed[i].Violation, file) {
			failed[f] = true
			f.NoFix = cmp.Or(f.NoFix, r.Unfixed[i].Reason)
		}
	}
	for _, made := range r.Fixes {
		for _, f := range model.findingsOf(&made.Violation, file) {
			all := fixes[f]
			all.Summary = made.Summary
			all.Caution = cmp.Or(all.Caution, made.Caution)
			for _, e := range made.Edits {
				e.Span, ok = q.Literal(e.Span, file.Path)
				failed[f] = failed[f] || !ok || !survivesJinja(e.Text)
				all.Edits = append(all.Edits, fix.Edit{Span: e.Span, Text: macros.restore(e.Text)})
			}
			fixes[f] = all
		}
	}
	return r.Edits, nil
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
