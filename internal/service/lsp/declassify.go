package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// newCatalog is the file that a project reads if its config names none.
const newCatalog = "catalog.yaml"

// mayDeclassify reports whether a finding is on a column that is made from a governed one.
func mayDeclassify(f *report.Finding) bool {
	if f.Origin == nil || f.Ref == nil || f.Ref.Column == "" || f.Ref.Column == resolver.AnyColumn {
		return false
	}
	return f.Origin.Fold() != f.Ref.Fold()
}

// declassification writes a decision that lacks its reason and its owner: in the YAML of a dbt model, or else in the catalog.
// It returns nil if there is no place for it.
func (v *view) declassification(p *project.Project, column resolver.Ref) *protocol.WorkspaceEdit {
	table := p.Publication.Catalog().Table(column)
	if table == nil || table.Declassification(column.Column) != nil {
		return nil
	}
	if table.Model && p.Framework != nil && p.Framework.Build().Name == "dbt" {
		code, ok := p.Framework.Build().ModelOf(table).Code.(frontend.Declassifier)
		if !ok {
			return nil
		}
		insertion, ok := code.Declassification(column.Column)
		if !ok {
			return nil
		}
		return v.write(insertion.Path, source.Span{Start: insertion.Offset, End: insertion.Offset}, insertion.Text, insertion.Creates)
	}

	var files []source.File
	for _, name := range p.CatalogFiles {
		if project.IsYAML(name) {
			files = append(files, source.File{Path: name, Text: v.file(name).contents})
		}
	}
	creates := len(files) == 0
	if creates {
		if p.Config.Catalog != nil || len(v.opts.Catalog) > 0 { // a new file would not be read
			return nil
		}
		files = []source.File{{Path: newCatalog}}
	}
	editor, err := catalogfile.Edit(files, p.Database, p.Schema)
	if err != nil {
		return nil
	}
	changed, err := editor.DraftDeclassification(column, p.Catalog.Table(column) == nil)
	if err != nil {
		return nil
	}
	span, lines := changedLines(v.file(changed.Path).contents, changed.Text)
	return v.write(changed.Path, span, lines, creates)
}

// changedLines returns the span of a text to replace, and its new lines, without the lines that stay at either end.
func changedLines(before, after string) (source.Span, string) {
	old := slices.Collect(strings.Lines(before))
	lines := slices.Collect(strings.Lines(after))
	span := source.Span{End: len(before)}
	for len(old) > 0 && len(lines) > 0 && old[0] == lines[0] {
		span.Start += len(old[0])
		old = old[1:]
		lines = lines[1:]
	}
	for len(old) > 0 && len(lines) > 0 && old[len(old)-1] == lines[len(lines)-1] {
		span.End -= len(old[len(old)-1])
		old = old[:len(old)-1]
		lines = lines[:len(lines)-1]
	}
	return span, strings.Join(lines, "")
}

// write replaces a span of a file, which it may first create.
func (v *view) write(name string, span source.Span, text string, creates bool) *protocol.WorkspaceEdit {
	shown, span := v.file(name).find(span)
	edit := shown.replace(span, text)
	if !creates {
		return editOf(shown.uri, edit)
	}
	created := protocol.OptionalVersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: shown.uri}}
	return &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{
		&protocol.CreateFile{Kind: "create", URI: shown.uri},
		&protocol.TextDocumentEdit{TextDocument: created, Edits: []protocol.TextDocumentEditElement{&edit}},
	}}
}
