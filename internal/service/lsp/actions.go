package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
)

// codeActions offers what can be done about the findings on some lines.
func (s *server) codeActions(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	actions := []protocol.CodeAction{}
	v := s.viewOf(params.TextDocument)
	if v == nil {
		return actions, nil
	}
	opts := s.opts
	opts.Unfolded = true
	r, err := v.check(ctx, opts)
	if err != nil {
		return actions, nil //nolint:nilerr // the diagnostics say why the project does not load
	}
	p, err := v.snapshot.Project(ctx)
	if err != nil {
		return nil, err
	}
	doc := v.documents[0]
	for f := range r.Findings() {
		outside := uint32(f.Line) > params.Range.End.Line+1 || uint32(f.EndLine) < params.Range.Start.Line+1
		if f.Path != doc.file.Path || outside {
			continue
		}
		offer := func(title string, preferred bool, edit *protocol.WorkspaceEdit) {
			if slices.ContainsFunc(actions, func(a protocol.CodeAction) bool { return a.Title == title }) {
				return
			}
			actions = append(actions, protocol.CodeAction{
				Title:       title,
				Kind:        new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{v.diagnosticOf(f)},
				IsPreferred: &preferred,
				Edit:        edit,
			})
		}
		if f.Fix != nil {
			offer(fixTitle(f.Fix), f.Fix.Caution == "", editOf(doc.uri, v.editsOf(f.Fix)...))
		}
		if maySuppress(p, f) {
			offer("Suppress "+string(f.Rule)+" here, and give the reason", false, editOf(doc.uri, suppression(v.text(f.Path), f)))
		}
		if insertion, ok := declassification(p, f); ok {
			offer("Declassify "+f.Ref.Column+", and give the reason", false, v.insert(insertion))
		}
	}
	return actions, nil
}

func editOf(file uri.URI, edits ...protocol.TextEdit) *protocol.WorkspaceEdit {
	return &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{file: edits}}
}

func fixTitle(fix *report.Fix) string {
	title := strings.TrimSuffix(prose.Sentence(fix.Summary), ".")
	if fix.Caution != "" {
		title += " (take care: " + fix.Caution + ")"
	}
	return title
}

func (v *view) editsOf(fix *report.Fix) []protocol.TextEdit {
	var edits []protocol.TextEdit
	for _, e := range fix.Edits {
		t := v.text(e.Path)
		at := protocol.Range{Start: t.position(e.Line, e.Column), End: t.position(e.EndLine, e.EndColumn)}
		edits = append(edits, protocol.TextEdit{Range: at, NewText: e.Text})
	}
	return edits
}

// maySuppress reports whether a comment of SQL can be written at a finding, and would silence it.
func maySuppress(p *project.Project, f *report.Finding) bool {
	if !sqlfile.IsSQL(f.Path) || f.Rule == rule.InvalidComment || f.Rule == rule.UnusedSuppression || f.Rule == rule.UnparsedSQL {
		return false
	}
	return f.Severity != report.Fail || slices.Contains(p.Config.Suppressible, f.Rule)
}

// suppression writes a comment that lacks only its reason. It has no effect, and says so, until that is typed.
func suppression(t *text, f *report.Finding) protocol.TextEdit {
	comment := "-- govlint: ignore " + string(f.Rule) + " -- "
	line := t.lines.Line(f.Line)
	if !strings.Contains(line, "--") && f.EndLine == f.Line {
		end := t.lineEnd(f.Line)
		return protocol.TextEdit{Range: protocol.Range{Start: end, End: end}, NewText: " " + comment}
	}
	// At the margin of a model it would cover all the rest.
	indent := cmp.Or(line[:len(line)-len(strings.TrimLeft(line, " \t"))], " ")
	start := t.position(f.Line, 1)
	return protocol.TextEdit{Range: protocol.Range{Start: start, End: start}, NewText: indent + comment + "\n"}
}

// declassification returns a blank decision on the column of a model that a governed value leaks through.
func declassification(p *project.Project, f *report.Finding) (frontend.Insertion, bool) {
	if p.Framework == nil || f.Origin == nil || f.Ref == nil {
		return frontend.Insertion{}, false
	}
	for _, m := range p.Framework.Build().Models {
		code, ok := m.Code.(frontend.Declassifier)
		if ok && m.ID == f.Key.Node && m.Ref.TableKey() == f.Ref.TableKey() {
			return code.Declassification(f.Ref.Column)
		}
	}
	return frontend.Insertion{}, false
}

func (v *view) insert(insertion frontend.Insertion) *protocol.WorkspaceEdit {
	file := uri.File(v.path(insertion.Path))
	at := v.text(insertion.Path).spanRange(source.Span{Start: insertion.Offset, End: insertion.Offset})
	edit := protocol.TextEdit{Range: at, NewText: insertion.Text}
	if !insertion.Creates {
		return editOf(file, edit)
	}
	created := protocol.OptionalVersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: file}}
	return &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{
		&protocol.CreateFile{Kind: "create", URI: file},
		&protocol.TextDocumentEdit{TextDocument: created, Edits: []protocol.TextDocumentEditElement{&edit}},
	}}
}
