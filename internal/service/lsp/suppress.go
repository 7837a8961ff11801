package lsp

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/syntax"
)

// maySuppress reports whether a comment would silence a finding.
func maySuppress(p *project.Project, f *report.Finding) bool {
	if f.Rule == rule.InvalidComment || f.Rule == rule.UnusedSuppression || f.Rule == rule.UnparsedSQL {
		return false
	}
	return f.Severity != report.Fail || slices.Contains(p.Config.Suppressible, f.Rule)
}

// suppression writes a comment that lacks only its reason. It has no effect, and says so, until that is typed.
// It returns nil where no comment can stand.
func (v *view) suppression(p *project.Project, doc *document, f *report.Finding) *protocol.WorkspaceEdit {
	directive := " govlint: ignore " + string(f.Rule) + " -- "
	shown, span := v.file(f.Path).find(v.file(f.Path).spanOf(f.Location))
	line := shown.lineAt(span.Start)
	line.Start = max(line.Start, -shown.start) // after a byte order mark
	code := shown.contents[line.Start:line.End]
	above := func(mark string) protocol.TextEdit {
		indent := code[:len(code)-len(strings.TrimLeft(code, " \t"))]
		if isModelFile(p, f.Path) {
			indent = cmp.Or(indent, " ") // at the margin of a model it would cover all the rest
		}
		return shown.replace(source.Span{Start: line.Start, End: line.Start}, indent+mark+directive+"\n")
	}
	isSQL := sqlfile.IsSQL(f.Path) || strings.EqualFold(path.Ext(f.Path), ".sqlx")
	candidates := []protocol.TextEdit{above("--"), above("#")}
	if isSQL && !strings.Contains(code, "--") && span.End <= line.End {
		candidates = slices.Insert(candidates, 0, shown.replace(source.Span{Start: line.End, End: line.End}, " --"+directive))
	}
	if isModelFile(p, f.Path) {
		if !isSQL {
			return nil
		}
		return editOf(shown.uri, candidates[0])
	}

	// Only the file's front end knows whether a line is in Python, in SQL, or in a string of either.
	read := func(d *document) (*frontend.Document, string) {
		text, _ := d.contents()
		text += "\n" // so that each version is read alike: only the project's own text is followed into other files
		return p.Read(&source.File{Path: f.Path, Text: text}), text
	}
	before, text := read(doc)
	had := countComments(before, text, directive)
	for _, edit := range candidates {
		id := protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: shown.uri}}
		after, text := read(doc.edited(id, &protocol.TextDocumentContentChangePartial{Range: edit.Range, Text: edit.NewText}))
		if len(after.Units) == len(before.Units) && len(after.Faults) == len(before.Faults) && countComments(after, text, directive) > had {
			return editOf(shown.uri, edit)
		}
	}
	return nil
}

// countComments counts those that have some words, in a file's SQL and around it.
func countComments(doc *frontend.Document, text, words string) int {
	words = strings.TrimSpace(words)
	count := 0
	for _, span := range doc.Comments {
		count += strings.Count(text[span.Start:span.End], words)
	}
	for _, unit := range doc.Units {
		for _, span := range syntax.Comments(syntax.Dialects[unit.Dialect], unit.SQL) {
			count += strings.Count(unit.SQL[span.Start:span.End], words)
		}
	}
	return count
}
