package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/parser"
)

// A rendering is SQL that a file gives: its whole text, a string in it, or one way through its template.
// Every fix is planned and proved on a rendering, and then carried back to the file.
type rendering struct {
	sql     string
	dialect parser.Dialect
	who     evaluator.Context
	options fix.Options
	// findingsOf returns the file's findings that a violation in the SQL is behind.
	findingsOf func(*evaluator.Violation) []*report.Finding
	// literal finds a span of the SQL in the file, if it is written there just so. It is nil if the SQL is the whole file.
	literal func(parser.Span) (parser.Span, bool)
	// escape spells new SQL as the file must hold it, if it can.
	escape func(string) (string, bool)
	// safe holds the edits of the SQL that were proved safe.
	safe []fix.Edit
}

// fileFixes gathers the fixes of a file's findings, over all of its renderings.
type fileFixes struct {
	made map[*report.Finding]fix.Fix
	// failed holds the findings that some rendering cannot fix.
	failed map[*report.Finding]bool
}

// fixRenderings gives each finding of a file the fix that serves every rendering, if there is one.
func (x *fixer) fixRenderings(file *report.File, text string, renderings []*rendering) error {
	all := fileFixes{made: map[*report.Finding]fix.Fix{}, failed: map[*report.Finding]bool{}}
	at := report.NewLocator(file.Path, text)
	for _, r := range renderings {
		if r.findingsOf == nil {
			continue
		}
		planned, err := x.plan(r)
		if err != nil {
			return err
		}
		all.addUnfixed(r, planned.Unfixed)
		if r.literal == nil { // the edits are the file's own, and were proved together
			for _, made := range planned.Fixes {
				setFix(r.findingsOf(&made.Violation)[0], made, at)
			}
			x.setPatch(file, text, planned.SQL)
			return nil
		}
		r.safe = planned.Edits
		all.addFixes(r, planned.Fixes)
	}
	var safe []fix.Edit
	for i := range file.Findings {
		f := &file.Findings[i]
		made, found := all.made[f]
		edits, merged := fix.Merge(made.Edits)
		if !found || !merged || all.failed[f] {
			continue
		}
		made.Edits = edits
		if made.Caution == "" {
			made.Caution = conflict(edits, safe, text, renderings, file.Node != "")
		}
		if made.Caution == "" {
			safe = append(safe, edits...)
		}
		setFix(f, made, at)
	}
	safe, _ = fix.Merge(safe)
	x.setPatch(file, text, fix.Apply(text, safe))
	return nil
}

func (x *fixer) plan(r *rendering) (*fix.Result, error) {
	opts := r.options
	opts.Drop = x.dropping()
	opts.Quick = x.opts.fixing == nil
	opts.Only = func(v *evaluator.Violation) bool { return len(r.findingsOf(v)) > 0 }
	return fix.SQL(x.project.Engine().WithDialect(r.dialect), r.sql, r.who, opts)
}

func (all *fileFixes) addUnfixed(r *rendering, unfixed []fix.Unfixed) {
	for i := range unfixed {
		for _, f := range r.findingsOf(&unfixed[i].Violation) {
			all.failed[f] = true
			f.NoFix = cmp.Or(f.NoFix, unfixed[i].Reason)
		}
	}
}

// addFixes turns a rendering's fixes into edits of the file.
func (all *fileFixes) addFixes(r *rendering, fixes []fix.Fix) {
	for _, made := range fixes {
		for _, f := range r.findingsOf(&made.Violation) {
			joined := all.made[f]
			joined.Summary = made.Summary
			joined.Caution = cmp.Or(joined.Caution, made.Caution)
			for _, e := range made.Edits {
				span, isLiteral := r.literal(e.Span)
				text, canWrite := r.escape(e.Text)
				if !isLiteral || !canWrite {
					all.failed[f] = true
				}
				joined.Edits = append(joined.Edits, fix.Edit{Span: span, Text: text})
			}
			all.made[f] = joined
		}
	}
}

// conflict says why edits of a file cannot be made unseen, after those that are safe already, or returns "".
func conflict(edits, safe []fix.Edit, text string, renderings []*rendering, isModel bool) string {
	shared := slices.ContainsFunc(renderings, func(r *rendering) bool { return r.lacks(edits, text) })
	_, together := fix.Merge(slices.Concat(safe, edits))
	switch {
	case shared && isModel:
		return "the same text serves another branch or turn of the model's Jinja, which needs another edit or none"
	case shared:
		return "the same text serves another branch or statement, which needs another edit or none"
	case !together && isModel:
		return "it cannot be made together with another fix of this model"
	case !together:
		return "it cannot be made together with another fix of this file"
	}
	return ""
}

// lacks reports whether edits of the file would change this SQL in a place where no edit was proved safe.
func (r *rendering) lacks(edits []fix.Edit, text string) bool {
	for _, e := range edits {
		old := text[e.Span.Start:e.Span.End]
		for start := 0; start < len(r.sql); start++ {
			offset := strings.Index(r.sql[start:], old)
			if offset < 0 {
				break
			}
			start += offset
			at := parser.Span{Start: int32(start), End: int32(start + len(old))}
			span, isLiteral := r.literal(at)
			overlaps := func(own fix.Edit) bool { return own.Span.Start < at.End && at.Start < own.Span.End }
			if isLiteral && span == e.Span && !slices.ContainsFunc(r.safe, overlaps) {
				return true
			}
		}
	}
	return false
}

func setFix(f *report.Finding, made fix.Fix, at *report.Locator) {
	f.Fix = &report.Fix{Summary: made.Summary, Caution: made.Caution}
	for _, e := range made.Edits {
		f.Fix.Edits = append(f.Fix.Edits, report.Edit{Location: at.Locate(e.Span), Text: e.Text})
	}
	f.Fix.Preview = at.Preview(f.Fix.Edits)
}

func (c *checker) setPatch(file *report.File, before, after string) {
	if c.opts.fixing == nil || before == after {
		return
	}
	file.Patch = (&report.Patch{Before: before, After: after})
	if file.Path != locate.StdinName {
		file.Patch.Path = c.ws.Path(file.Path)
	}
}
