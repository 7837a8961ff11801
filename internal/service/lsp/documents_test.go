package lsp

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

func typed(line, from, to uint32, text string) []protocol.TextDocumentContentChangeEvent {
	at := protocol.Range{Start: protocol.Position{Line: line, Character: from}, End: protocol.Position{Line: line, Character: to}}
	return []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangePartial{Range: at, Text: text}}
}

func versioned(id uri.URI, version int32) protocol.VersionedTextDocumentIdentifier {
	return protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: id}, Version: version}
}

func TestPositionsCountAByteOrderMarkAndNotALineEnd(t *testing.T) {
	const name = "reports/a.sql"
	const leak = "\ufeffSELECT email,\r\n '😀', id FROM customers\r\n"
	e := newEditor(t, "shop")
	e.open(name, leak)
	e.expect(name, `1 0:8-13 mask-required .*\n`)
	if fixed := apply(leak, e.actions(name)[0]); !strings.HasPrefix(fixed, "\ufeffSELECT encode(") || !strings.Contains(fixed, " AS email,\r\n") {
		t.Errorf("the fix gives %q", fixed)
	}
	changes := append(typed(0, 8, 13, "country"), typed(1, 7, 9, "email")...)
	e.notify(protocol.MethodTextDocumentDidChange, &protocol.DidChangeTextDocumentParams{TextDocument: versioned(e.id(name).URI, 9), ContentChanges: changes})
	e.expect(name, `1 1:7-12 mask-required .*\n`)
}

func TestHalfTypedSQLGivesOneWarningThatCanBeSeen(t *testing.T) {
	e := newEditor(t, "shop")
	e.open("reports/a.sql", "-- govlint: ignore opaque-sql -- it reads nothing\nCALL tidy(\n")
	e.expect("reports/a.sql", `2 1:9-10 unparsed-sql .*\n`)
}

func TestOnlyFilesAndNewTextAreChecked(t *testing.T) {
	e := newEditor(t, "shop")
	e.open("reports/a.sql", "SELECT 1")
	inGit := uri.URI("git" + strings.TrimPrefix(string(e.id("reports/a.sql").URI), "file"))
	const untitled = uri.URI("untitled:Untitled-1")
	for _, id := range []uri.URI{inGit, untitled} {
		item := protocol.TextDocumentItem{URI: id, LanguageID: "sql", Text: "SELECT email FROM customers"}
		e.notify(protocol.MethodTextDocumentDidOpen, &protocol.DidOpenTextDocumentParams{TextDocument: item})
	}
	e.expectAt(untitled, `1 0:7-12 mask-required .*\n`)
	e.notify(protocol.MethodTextDocumentDidClose, &protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: inGit}})
	e.change("reports/a.sql", "SELECT id, email FROM customers")
	e.expect("reports/a.sql", `1 0:11-16 mask-required .*\n`)
}

func TestANotebookIsCheckedInItsCells(t *testing.T) {
	e := newEditor(t, "shop")
	notebook := e.id("reports/study.ipynb").URI
	cell := func(id, language, text string) (protocol.NotebookCell, protocol.TextDocumentItem) {
		at := uri.URI("vscode-notebook-cell:" + notebook.Path() + "#" + id)
		kind := protocol.NotebookCellKindCode
		if language == "markdown" {
			kind = protocol.NotebookCellKindMarkup
		}
		return protocol.NotebookCell{Kind: kind, Document: at}, protocol.TextDocumentItem{URI: at, LanguageID: protocol.LanguageKind(language), Text: text}
	}
	change := func(cells protocol.NotebookDocumentCellChanges) {
		e.notify(protocol.MethodNotebookDocumentDidChange, &protocol.DidChangeNotebookDocumentParams{
			NotebookDocument: protocol.VersionedNotebookDocumentIdentifier{URI: notebook},
			Change:           protocol.NotebookDocumentChangeEvent{Cells: &cells},
		})
	}
	prose, proseText := cell("a", "markdown", "SELECT email FROM customers")
	query, queryText := cell("b", "python", "%%sql\nSELECT '\\😀' AS \"a\",\tcontact FROM recent")
	e.notify(protocol.MethodNotebookDocumentDidOpen, &protocol.DidOpenNotebookDocumentParams{
		NotebookDocument: protocol.NotebookDocument{
			URI:      notebook,
			Metadata: protocol.LSPObject{"metadata": protocol.LSPAny(`{"kernelspec": {"name": "python3", "language": "python"}}`)},
			Cells:    []protocol.NotebookCell{prose, query},
		},
		CellTextDocuments: []protocol.TextDocumentItem{proseText, queryText},
	})
	e.expectAt(prose.Document, ``)

	view, viewText := cell("c", "sql", "CREATE TEMPORARY VIEW recent AS SELECT country AS contact FROM customers")
	change(protocol.NotebookDocumentCellChanges{Structure: &protocol.NotebookDocumentCellChangeStructure{
		Array:   protocol.NotebookCellArrayChange{Start: 1, Cells: []protocol.NotebookCell{view}},
		DidOpen: []protocol.TextDocumentItem{viewText},
	}})
	e.expectAt(view.Document, ``)
	edit := protocol.NotebookDocumentCellContentChanges{Document: versioned(view.Document, 2), Changes: typed(0, 39, 46, "email")}
	change(protocol.NotebookDocumentCellChanges{TextContent: []protocol.NotebookDocumentCellContentChanges{edit}})
	e.expectAt(query.Document, `1 1:21-28 mask-required .*\n`)
	at := protocol.TextDocumentPositionParams{TextDocument: protocol.TextDocumentIdentifier{URI: query.Document}, Position: protocol.Position{Line: 1, Character: 21}}
	if got := e.hover(at); !strings.Contains(got, "customers.email") {
		t.Errorf("the hover says %s", got)
	}

	call, callText := cell("d", "python", "%%sql\nCALL tidy()")
	change(protocol.NotebookDocumentCellChanges{Structure: &protocol.NotebookDocumentCellChangeStructure{
		Array:   protocol.NotebookCellArrayChange{Start: 2, DeleteCount: 1, Cells: []protocol.NotebookCell{call}},
		DidOpen: []protocol.TextDocumentItem{callText},
	}})
	e.expectAt(query.Document, ``)
	e.expectAt(call.Document, `1 1:.* opaque-sql .*\n`)
	if got := apply(callText.Text, e.action(call.Document, "Suppress")); got != "%%sql\n-- govlint: ignore opaque-sql -- \nCALL tidy()" {
		t.Errorf("the cell becomes %q", got)
	}
	e.notify(protocol.MethodNotebookDocumentDidClose, &protocol.DidCloseNotebookDocumentParams{NotebookDocument: protocol.NotebookDocumentIdentifier{URI: notebook}})
	e.expectAt(call.Document, ``)
}
