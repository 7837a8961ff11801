package lsp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"
)

// An editor sends a notebook as cells. They are put together as the file that it would save, which is checked like any other.

// notebookMetadata is that of a notebook's file, or of one of its cells.
type notebookMetadata map[string]jsontext.Value

// metadataOf takes the file's own metadata out of the layers that Visual Studio Code puts around it.
func metadataOf(sent protocol.LSPObject) *notebookMetadata {
	metadata := notebookMetadata{}
	for key, value := range sent {
		metadata[key] = value
	}
	for _, layer := range []string{"custom", "metadata"} {
		var inner notebookMetadata
		if json.Unmarshal(metadata[layer], &inner) == nil && inner != nil {
			metadata = inner
		}
	}
	return &metadata
}

// language returns that of the cells which name none.
func (m notebookMetadata) language() string {
	var kernel, info struct {
		Language string `json:"language"`
		Name     string `json:"name"`
	}
	// Either may be missing.
	_ = json.Unmarshal(m["kernelspec"], &kernel)
	_ = json.Unmarshal(m["language_info"], &info)
	return cmp.Or(kernel.Language, info.Name, "python")
}

func (m notebookMetadata) String() string {
	data, _ := json.Marshal(m, json.Deterministic(true)) // its values were read as JSON
	return string(data)
}

// notebookFile returns the cells in Jupyter's format, and where the text of each starts.
func (d *document) notebookFile() (text string, starts []int) {
	var out strings.Builder
	out.WriteString(`{"nbformat":4,"metadata":` + d.notebook.String() + `,"cells":[`)
	usual := d.notebook.language()
	for i, b := range d.buffers {
		kind := "code"
		if b.cell.Kind != protocol.NotebookCellKindCode {
			kind = "markdown"
		}
		metadata := *metadataOf(b.cell.Metadata)
		delete(metadata, "vscode")
		if b.language != "" && !strings.EqualFold(b.language, usual) {
			metadata["vscode"] = jsontext.Value(`{"languageId":"` + escape(b.language) + `"}`)
		}
		if i > 0 {
			out.WriteString(",")
		}
		out.WriteString("\n" + `{"cell_type":"` + kind + `","metadata":` + metadata.String() + `,"source":"`)
		starts = append(starts, out.Len())
		out.WriteString(escape(b.text) + `"}`)
	}
	out.WriteString("]}")
	return out.String(), starts
}

// escape returns a string of JSON without its quotes, and unescape undoes that.
func escape(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // what is not UTF-8 is replaced
	return string(quoted[1 : len(quoted)-1])
}

func unescape(escaped string) string {
	text, _ := jsontext.AppendUnquote(nil, `"`+escaped+`"`)
	return string(text)
}

// cellBuffers pairs cells with their texts.
func cellBuffers(cells []protocol.NotebookCell, texts []buffer) []buffer {
	buffers := make([]buffer, len(cells))
	for i, cell := range cells {
		buffers[i] = buffer{uri: cell.Document}
		if at := slices.IndexFunc(texts, func(b buffer) bool { return b.uri == cell.Document }); at >= 0 {
			buffers[i] = texts[at]
		}
		buffers[i].cell = cell
	}
	return buffers
}

func newBuffers(items []protocol.TextDocumentItem) []buffer {
	buffers := make([]buffer, len(items))
	for i, item := range items {
		buffers[i] = newBuffer(item)
	}
	return buffers
}

func (s *server) didOpenNotebook(params *protocol.DidOpenNotebookDocumentParams) {
	notebook := params.NotebookDocument
	if path, ok := s.pathOf(notebook.URI, ".ipynb"); ok {
		buffers := cellBuffers(notebook.Cells, newBuffers(params.CellTextDocuments))
		s.open(&document{uri: notebook.URI, path: path, buffers: buffers, notebook: metadataOf(notebook.Metadata)})
	}
}

func (s *server) didChangeNotebook(params *protocol.DidChangeNotebookDocumentParams) {
	old := s.documents[params.NotebookDocument.URI]
	if old == nil || old.notebook == nil {
		return
	}
	doc := &document{uri: old.uri, path: old.path, buffers: slices.Clone(old.buffers), notebook: old.notebook}
	if params.Change.Metadata != nil {
		doc.notebook = metadataOf(params.Change.Metadata)
	}
	cells := cmp.Or(params.Change.Cells, &protocol.NotebookDocumentCellChanges{})
	if structure := cells.Structure; structure != nil {
		// A cell that was only moved is not opened again.
		added := cellBuffers(structure.Array.Cells, slices.Concat(newBuffers(structure.DidOpen), old.buffers))
		start := min(int(structure.Array.Start), len(doc.buffers))
		end := min(start+int(structure.Array.DeleteCount), len(doc.buffers))
		doc.buffers = slices.Replace(doc.buffers, start, end, added...)
	}
	for _, cell := range cells.Data {
		if i := doc.index(cell.Document); i >= 0 {
			doc.buffers[i].cell = cell
		}
	}
	for _, edit := range cells.TextContent {
		doc = doc.edited(edit.Document, edit.Changes...)
	}
	s.store(doc)
}

func (s *server) didCloseNotebook(params *protocol.DidCloseNotebookDocumentParams) {
	s.close(params.NotebookDocument.URI)
}
