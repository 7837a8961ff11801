package lsp

import (
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/frontend/sqlfile"
)

// A document is a file that is open in the editor. It never changes: an edit makes a new one.
type document struct {
	uri uri.URI
	// path is where the file is on the disk, or would be.
	path string
	// buffers has the file's text or, if notebook is set, its cells.
	buffers  []buffer
	notebook *notebookMetadata
}

// A buffer is text that the editor shows under one URI.
type buffer struct {
	uri      uri.URI
	version  int32
	language string
	text     string
	// cell is set in a notebook.
	cell protocol.NotebookCell
}

func newBuffer(item protocol.TextDocumentItem) buffer {
	return buffer{uri: item.URI, version: item.Version, language: string(item.LanguageID), text: item.Text}
}

// contents returns the text that stands in for the file on the disk, and where each buffer starts in it.
func (d *document) contents() (text string, starts []int) {
	if d.notebook != nil {
		return d.notebookFile()
	}
	whole := d.buffers[0].text
	text = strings.TrimPrefix(whole, "\ufeff")
	return text, []int{len(text) - len(whole)}
}

func (d *document) file() *file {
	contents, starts := d.contents()
	f := &file{text: newText(contents)}
	for i, b := range d.buffers {
		f.parts = append(f.parts, part{text: newText(b.text), uri: b.uri, start: starts[i], quoted: d.notebook != nil})
	}
	if len(f.parts) == 0 { // a notebook with no cells
		f.parts = []part{{text: newText(""), uri: d.uri}}
	}
	return f
}

// index returns that of a buffer, or -1.
func (d *document) index(id uri.URI) int {
	return slices.IndexFunc(d.buffers, func(b buffer) bool { return b.uri == id })
}

// edited returns the document after changes to one of its buffers.
func (d *document) edited(id protocol.VersionedTextDocumentIdentifier, changes ...protocol.TextDocumentContentChangeEvent) *document {
	i := d.index(id.URI)
	if i < 0 {
		return d
	}
	next := *d
	next.buffers = slices.Clone(d.buffers)
	b := &next.buffers[i]
	b.version = id.Version
	for _, change := range changes {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			b.text = change.Text
		case *protocol.TextDocumentContentChangePartial:
			before := newText(b.text)
			start := before.offset(change.Range.Start)
			end := max(start, before.offset(change.Range.End))
			b.text = b.text[:start] + change.Text + b.text[end:]
		}
	}
	return &next
}

// pathOf returns false for what is no file, such as an old version from git.
// Text that has never been saved counts as a file in the editor's first folder, if it has an extension to take.
func (s *server) pathOf(id uri.URI, extension string) (string, bool) {
	if id.IsFile() {
		return id.FsPath(), true
	}
	name, untitled := strings.CutPrefix(string(id), "untitled:")
	if !untitled || extension == "" || len(s.roots) == 0 {
		return "", false
	}
	return filepath.Join(s.roots[0], strings.TrimSuffix(filepath.Base(name), extension)+extension), true
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	item := params.TextDocument
	extension := ""
	if sqlfile.IsSQL("." + string(item.LanguageID)) {
		extension = ".sql"
	}
	if path, ok := s.pathOf(item.URI, extension); ok {
		s.open(&document{uri: item.URI, path: path, buffers: []buffer{newBuffer(item)}})
	}
}

func (s *server) open(doc *document) {
	s.diskChanged = s.diskChanged || !s.canWatch
	s.store(doc)
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	if doc := s.documents[params.TextDocument.URI]; doc != nil {
		s.store(doc.edited(params.TextDocument, params.ContentChanges...))
	}
}

func (s *server) store(doc *document) {
	s.documents[doc.uri] = doc
	s.restartRound()
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	s.close(params.TextDocument.URI)
}

func (s *server) close(id uri.URI) {
	if doc := s.documents[id]; doc != nil {
		delete(s.documents, id)
		delete(s.folders, doc.path)
		s.restartRound()
	}
}

// documentWith returns the document that has a buffer, or nil.
func (s *server) documentWith(id uri.URI) *document {
	for _, doc := range s.documents {
		if doc.index(id) >= 0 {
			return doc
		}
	}
	return nil
}
