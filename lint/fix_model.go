package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/dbt"
	"github.com/govlint/govlint/internal/evaluator"
	"github.com/govlint/govlint/internal/fix"
	"github.com/govlint/govlint/internal/jinja"
	"github.com/govlint/govlint/internal/report"
	"github.com/govlint/govlint/internal/workspace"
	"github.com/govlint/govlint/resolve"
	"github.com/govlint/govlint/verdict"
)

// A shownModel is a dbt model and the audience that its findings are about.
type shownModel struct {
	node *dbt.Node
	who  verdict.Context
}

// fixModel fixes a model's SQL as it renders on every branch of its Jinja, and
// keeps the fixes whose edits all fall on text that stands in the file as it is.
func (c *checker) fixModel(file *File) error {
	model, ok := c.shown[file.Node]
	if !ok || model.node.Unknown != nil || model.node.FromManifest || !workspace.IsSQL(file.Path) || !c.ws.Has(file.Path) || strings.Contains("/"+file.Path, "/dbt_packages/") {
		return nil
	}
	// Each try at a fix follows every column to its sources again, which a check cannot afford in a vast graph.
	const mostUpstream = 200
	if c.opts.fixing == nil && len(model.node.Ancestry()) > mostUpstream {
		c.note("edits are not shown for models that are built from very many others; govlint fix makes them")
		return nil
	}
	text, err := c.ws.Read(file.Path)
	if err != nil {
		return err
	}
	fixes, failed := map[*Finding]fix.Fix{}, map[*Finding]bool{}
	for _, q := range model.node.Queries() {
		if err := c.fixQuery(model, q, file, fixes, failed); err != nil {
			return err
		}
	}
	at := report.NewLocator(file.Path, text)
	var safe []fix.Edit
	for i := range file.Findings {
		f := &file.Findings[i]
		made, found := fixes[f]
		if made.Edits, ok = fix.Merge(made.Edits); !found || !ok || failed[f] {
			continue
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
	c.setPatch(file, text, fix.Apply(text, safe))
	return nil
}

// fixQuery adds the edits that one rendering needs, as edits of the model's file.
func (c *checker) fixQuery(model shownModel, q *dbt.Query, file *File, fixes map[*Finding]fix.Fix, failed map[*Finding]bool) error {
	sql, ok := q.Select()
	if !ok {
		return nil
	}
	var macros macroCalls
	opts := fix.Options{Options: c.analyzeOptions(), Drop: c.dropping(), Quick: c.opts.fixing == nil, ResultOnly: true, Rewrite: macros.standIn}
	opts.Only = func(v *evaluator.Violation) bool { return len(model.findingsOf(v, file)) > 0 }
	opts.Caution = func(v *evaluator.Violation) string {
		return model.caution(model.findingsOf(v, file), c.project.Publication.Catalog())
	}
	r, err := fix.SQL(sql, c.project.Publication, model.who, opts)
	if err != nil {
		return err
	}
	for i := range r.Unfixed {
		for _, f := range model.findingsOf(&r.Unfixed[i], file) {
			failed[f] = true
		}
	}
	for _, made := range r.Fixes {
		for _, f := range model.findingsOf(&made.Violation, file) {
			all := fixes[f]
			all.Summary, all.Caution = made.Summary, cmp.Or(all.Caution, made.Caution)
			for _, e := range made.Edits {
				e.Span, ok = q.Literal(e.Span, file.Path)
				failed[f] = failed[f] || !ok || !survivesJinja(e.Text)
				all.Edits = append(all.Edits, fix.Edit{Span: e.Span, Text: macros.restore(e.Text)})
			}
			fixes[f] = all
		}
	}
	return nil
}

// survivesJinja reports whether text renders as itself, and has no name that only stood in for unknown ones.
func survivesJinja(text string) bool {
	return !slices.ContainsFunc([]string{"{{", "{%", "{#", jinja.Others}, func(mark string) bool { return strings.Contains(text, mark) })
}

// findingsOf returns the findings on a model's columns that a violation in its SQL is behind.
func (m shownModel) findingsOf(v *evaluator.Violation, file *File) (found []*Finding) {
	for i := range file.Findings {
		f := &file.Findings[i]
		if v.Citation == nil || f.Origin == nil || f.Rule != v.Rule || f.Policy != v.Citation.Policy.Name() || foldRef(*f.Origin) != foldRef(v.Citation.Scope) {
			continue
		}
		// A mark on the model's own column would outlive any change to its SQL.
		if column := m.node.Column(f.Ref.Column); strings.EqualFold(f.Ref.Table, m.node.Ref.Table) && (column == nil || column.MarkAt.File == nil) {
			found = append(found, f)
		}
	}
	return found
}

// caution says what a change to a model's columns could break outside its own SQL.
func (m shownModel) caution(findings []*Finding, catalog *resolve.Catalog) string {
	if m.node.Materialized() == "incremental" {
		return "the model is incremental, so its old rows would keep the raw value until a full refresh"
	}
	reads := func(s resolve.Statement) bool {
		return slices.ContainsFunc(s.Reads, func(read resolve.Read) bool {
			return read.Table.Ref("") == m.node.Ref && slices.ContainsFunc(findings, func(f *Finding) bool { return strings.EqualFold(f.Ref.Column, read.Column) })
		})
	}
	for _, child := range m.node.Children {
		if child.Unknown != nil || slices.ContainsFunc(child.Queries(), func(q *dbt.Query) bool { return slices.ContainsFunc(q.Statements(catalog), reads) }) {
			return "it could change the rows of " + child.Label() + ", which reads the column"
		}
	}
	return ""
}
