package yamlfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
)

// A piece is some entries of a long list, which are parsed when they are needed.
type piece struct {
	key, text string
	// line is the file's line on which the text starts.
	line int
	root *yaml.Node
}

// Split cuts the block list under a top-level key into pieces of about size bytes. Each is a document with only that key,
// and has the file's positions. The rest is the file without the entries. There are no pieces if the list is short or cannot be cut.
//
// The cuts are made by indentation alone, so one can fall inside quotes or brackets. Such a piece does not
// decode, nor does one with an alias. The caller must then Parse the file whole, which may well be valid.
func Split(file source.File, key string, size int) (rest Document, pieces []Document) {
	if len(file.Text) <= size || len(file.Text) > source.MaxYAML || !hasPlainLines(file.Text) {
		return Document{}, nil
	}
	start, keyLine := afterKey(file.Text, key)
	if keyLine == 0 {
		return Document{}, nil
	}
	texts, after := cutList(file.Text[start:], size)
	if len(texts) < 2 {
		return Document{}, nil
	}
	line := keyLine + 1
	for _, text := range texts {
		budget := budgetFor(text)
		pieces = append(pieces, Document{path: file.Path, budget: &budget, piece: &piece{key: key, text: text, line: line}})
		line += strings.Count(text, "\n")
	}
	docs, err := Parse(source.File{Path: file.Path, Text: file.Text[:start] + strings.Repeat("\n", line-keyLine-1) + after})
	if err != nil || len(docs) != 1 || hasAlias(docs[0].root) || docs[0].root.Kind != yaml.MappingNode || docs[0].root.Style != 0 {
		return Document{}, nil
	}
	// The line that looked like the key may have been inside a text.
	if name, value := child(docs[0].root, key); name == nil || name.Line != keyLine || !isNull(value) || value.Value != "" {
		return Document{}, nil
	}
	return docs[0], pieces
}

// hasPlainLines reports whether only "\n" and "\r\n" end lines, and there is no directive or byte order mark.
func hasPlainLines(text string) bool {
	has := func(part string) bool { return strings.Contains(text, part) }
	return strings.Count(text, "\r") == strings.Count(text, "\r\n") && !strings.HasPrefix(text, "%") &&
		!slices.ContainsFunc([]string{"\u0085", "\u2028", "\u2029", "\ufeff", "\n%"}, has)
}

// afterKey returns the offset after the line that has only a top-level key, and that line's number, or 0.
func afterKey(text, key string) (offset, number int) {
	for line := range strings.Lines(text) {
		offset += len(line)
		number++
		if after, ok := strings.CutPrefix(line, key+":"); ok && isBlankOrComment(after) && !strings.HasPrefix(after, "#") {
			return offset, number
		}
	}
	return 0, 0
}

func isBlankOrComment(line string) bool {
	content := strings.TrimLeft(line, " \r\n")
	return content == "" || content[0] == '#'
}

// cutList cuts the list that a text starts with before some of its entries, and returns what follows it too.
// It returns nothing unless the list ends with the text or at a top-level key.
func cutList(text string, size int) (texts []string, after string) {
	var start, end int
	listIndent := -1
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		isEntry := strings.HasPrefix(content, "- ") || strings.TrimRight(content, "\r\n") == "-"
		switch {
		case isBlankOrComment(line), listIndent >= 0 && indent > listIndent:
		case isEntry && listIndent < 0:
			listIndent = indent
		case isEntry && indent == listIndent:
			if end-start >= size {
				texts = append(texts, text[start:end])
				start = end
			}
		case 'a' <= line[0] && line[0] <= 'z':
			return append(texts, text[start:end]), text[end:]
		default:
			return nil, ""
		}
		end += len(line)
	}
	return append(texts, text[start:]), ""
}

func hasAlias(node *yaml.Node) bool {
	return node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, hasAlias)
}

// tree returns the document's root. That of a piece which cannot stand alone is an empty list, which no struct decodes from.
func (d Document) tree() *yaml.Node {
	p := d.piece
	if p == nil {
		return d.root
	}
	if p.root == nil {
		p.root = &yaml.Node{Kind: yaml.SequenceNode}
		docs, err := Parse(source.File{Text: p.key + ":\n" + p.text})
		if err == nil && len(docs) == 1 && !hasAlias(docs[0].root) {
			p.root = docs[0].root
			moveDown(p.root, p.line-2)
		}
	}
	return p.root
}

func moveDown(node *yaml.Node, lines int) {
	node.Line += lines
	for _, inner := range node.Content {
		moveDown(inner, lines)
	}
}

// Release frees the nodes of a piece. It is parsed again if a position is asked for, so it is not safe for concurrent use.
func (d Document) Release() {
	if d.piece != nil {
		d.piece.root = nil
	}
}

// Text returns a piece's lines, as the file has them.
func (d Document) Text() string { return d.piece.text }
