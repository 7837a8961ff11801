package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/report"
)

// codeActions offers what can be done about the findings on some lines.
func (s *server) codeActions(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	actions := []protocol.CodeAction{}
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions, nil // an editor asks for other kinds while it holds back a save
	}
	for _, v := range s.viewsOf(params.TextDocument) {
		actions = v.addActions(ctx, actions, params)
	}
	return actions, nil
}

// addActions adds none if the project does not load. The diagnostics say why.
func (v *view) addActions(ctx context.Context, actions []protocol.CodeAction, params *protocol.CodeActionParams) []protocol.CodeAction {
	doc := v.own[0]
	name := v.nameOf(doc)
	// Editors ask at each move of the cursor, and proving fixes is slow, so first see if there is anything to fix.
	_, r, err := v.check(ctx)
	if err != nil || len(v.findingsAt(r, name, params)) == 0 {
		return actions
	}
	p, r, err := v.checkWithFixes(ctx)
	if err != nil {
		return actions
	}
	for _, f := range v.findingsAt(r, name, params) {
		offer := func(title string, preferred bool, edit func() *protocol.WorkspaceEdit) {
			if ctx.Err() != nil || slices.ContainsFunc(actions, func(a protocol.CodeAction) bool { return a.Title == title }) {
				return
			}
			_, d := v.diagnosticOf(f)
			action := protocol.CodeAction{
				Title:       title,
				Kind:        new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{d},
				IsPreferred: &preferred,
				Edit:        edit(),
			}
			if action.Edit != nil {
				actions = append(actions, action)
			}
		}
		if f.Fix != nil {
			offer(fixTitle(f.Fix), f.Fix.Caution == "", func() *protocol.WorkspaceEdit { return v.fix(f.Fix) })
		}
		if maySuppress(p, f) {
			offer("Suppress "+string(f.Rule)+" here, and give the reason", false, func() *protocol.WorkspaceEdit { return v.suppression(p, doc, f) })
		}
		if mayDeclassify(f) {
			offer("Declassify "+f.Ref.Table+"."+f.Ref.Column+", and give the reason", false, func() *protocol.WorkspaceEdit { return v.declassification(p, *f.Ref) })
		}
	}
	return actions
}

// findingsAt returns those of a file's findings that have a place on the lines that the editor asks about.
func (v *view) findingsAt(r *report.Report, name string, params *protocol.CodeActionParams) []*report.Finding {
	asked := func(place report.Location) bool {
		if place.Path != name {
			return false
		}
		at := v.location(place)
		return at.URI == params.TextDocument.URI && at.Range.Start.Line <= params.Range.End.Line && params.Range.Start.Line <= at.Range.End.Line
	}
	var found []*report.Finding
	for f := range r.Findings() {
		if asked(f.Location) || slices.ContainsFunc(f.Also, func(other report.Place) bool { return asked(other.Location) }) {
			found = append(found, f)
		}
	}
	return found
}

func fixTitle(fix *report.Fix) string {
	title := strings.TrimSuffix(prose.Sentence(fix.Summary), ".")
	if fix.Caution != "" {
		title += " (take care: " + fix.Caution + ")"
	}
	return title
}

func (v *view) fix(fix *report.Fix) *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, e := range fix.Edits {
		f := v.file(e.Path)
		p, span := f.find(f.spanOf(e.Location))
		changes[p.uri] = append(changes[p.uri], p.replace(span, e.Text))
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

func (t *text) replace(span source.Span, with string) protocol.TextEdit {
	return protocol.TextEdit{Range: t.rangeOf(span), NewText: t.withOwnLineEnds(with)}
}

func editOf(id uri.URI, edit protocol.TextEdit) *protocol.WorkspaceEdit {
	return &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{id: {edit}}}
}
