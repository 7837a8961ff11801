package catalogfile

import (
	"cmp"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An entry is a table as it is written.
//
// Nodes take forty times as much memory as their text. So the entries of a long list, and new
// ones, are kept as text, and only the one that is being edited is open.
type entry struct {
	// name has the defaults filled in.
	name resolver.Ref
	doc  *document
	// lead holds the comments and empty lines above text.
	lead, text string
	// opened is nil unless the entry is open. One that was parsed with its whole document has no text, and stays so.
	*opened
	// taken is set once an imported table has matched the entry, and edited when its text is out of date.
	taken, edited bool
}

// opened holds an entry in two forms, which edits keep in step, but for the columns of an import.
type opened struct {
	Table
	node *yaml.Node
}

func (t *entry) ref(column string) resolver.Ref { return t.name.WithColumn(column) }

func (t *entry) columns() *yaml.Node { return child(t.node, "columns", yaml.SequenceNode, 0) }

func (t *entry) markEdited() {
	t.edited = true
	t.doc.file.changed = true
}

// open makes an entry ready to be read or edited, until the next is opened.
func (e *Editor) open(t *entry) {
	if t.opened != nil {
		return
	}
	e.closeEntry()
	e.current = t
	t.opened = &opened{node: mapping(0)}
	docs, err := yamlfile.Parse(source.File{Path: t.doc.file.Path, Text: "tables:\n" + t.text})
	if err != nil {
		e.err = cmp.Or(e.err, err)
		return
	}
	c, err := yamlfile.Decode[Catalog](docs[0])
	if err != nil || len(c.Tables) != 1 {
		e.err = cmp.Or(e.err, err, errors.New("the entry of "+t.name.String()+" cannot be read back"))
		return
	}
	t.Table = c.Tables[0]
	list := child(docs[0].Node().Content[0], "tables", yaml.SequenceNode, 0)
	t.node = list.Content[0]
	expand(t.node)
	// A comment on the last line belongs to no key of the entry's, and would be lost.
	for _, outer := range []*yaml.Node{list, docs[0].Node().Content[0].Content[0], docs[0].Node()} {
		t.node.FootComment = strings.TrimSpace(t.node.FootComment + "\n" + outer.FootComment)
	}
}

// closeEntry turns the open entry into text again.
func (e *Editor) closeEntry() {
	t := e.current
	if t == nil {
		return
	}
	if t.edited {
		var err error
		t.text, err = t.encode()
		e.err = cmp.Or(e.err, err)
	}
	t.opened = nil
	t.edited = false
	e.current = nil
}

func (t *entry) encode() (string, error) {
	chunk, err := marshal(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{t.node}})
	var out strings.Builder
	out.Grow(len(chunk) + len(t.doc.margin)*strings.Count(chunk, "\n"))
	for line := range strings.Lines(chunk) {
		if line != "\n" {
			out.WriteString(t.doc.margin)
		}
		out.WriteString(line)
	}
	return out.String(), err
}

// cutComments parts the text of an entry from the lines after it that are empty, or comments no further in than its dash.
func cutComments(text, margin string) (own, after string) {
	end := 0
	offset := 0
	for line := range strings.Lines(text) {
		offset += len(line)
		content := strings.TrimLeft(line, " ")
		isOuter := strings.HasPrefix(content, "#") && len(line)-len(content) <= len(margin)
		if strings.TrimSpace(line) != "" && !isOuter {
			end = offset
		}
	}
	return text[:end], text[end:]
}

// cutLead parts the first entry of a list from the comments above it, and returns the spaces before its dash.
func cutLead(text string) (lead, rest, margin string) {
	offset := 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		if strings.HasPrefix(content, "-") {
			return text[:offset], text[offset:], line[:len(line)-len(content)]
		}
		offset += len(line)
	}
	return "", text, ""
}
