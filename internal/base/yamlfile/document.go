// Package yamlfile reads YAML strictly into structs, and says where each mistake is.
//
// Struct tags describe the format once, for the decoder and for the JSON Schema: json (the key),
// required, enum, min, max (a number's value or a text's length), open (other keys are
// ignored), scalar (one text may stand for a list, or for the named key of a map) and doc.
package yamlfile

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
)

// A Document is one YAML document of a file.
type Document struct {
	path        string
	whole, root *yaml.Node
	// budget is what the file's documents may still expand to through aliases, in bytes.
	budget *int
	// piece is set, in place of the nodes, for a part of a long list.
	piece *piece
}

// Parse splits a file into its documents, and leaves out empty ones.
func Parse(file source.File) ([]Document, error) {
	if len(file.Text) > source.MaxYAML {
		at := source.Position{Path: file.Path}
		return nil, source.Errorf(at, "too large: the limit for a YAML file is %d MiB", source.MaxYAML>>20)
	}
	budget := budgetFor(file.Text)
	var docs []Document
	decoder := yaml.NewDecoder(strings.NewReader(file.Text))
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			return docs, nil
		}
		if err != nil {
			return nil, syntaxError(file, err)
		}
		if len(node.Content) == 1 && !isNull(node.Content[0]) {
			docs = append(docs, Document{path: file.Path, whole: &node, root: node.Content[0], budget: &budget})
		}
	}
}

func budgetFor(text string) int { return 1<<20 + min(10*len(text), 4*source.MaxYAML) }

// Node returns the document's own node, with its comments, for editing.
func (d Document) Node() *yaml.Node { return d.whole }

// Position finds a path of keys and list indexes. It gives the deepest part that exists:
// a text itself, and otherwise the key.
func (d Document) Position(path ...string) source.Position {
	node := d.tree()
	at := node
	for _, step := range path {
		key, value := child(node, step)
		if value == nil {
			break
		}
		node = value
		at = key
		if value.Kind == yaml.ScalarNode {
			at = value
		}
	}
	return d.at(at)
}

// Find returns the value at a path of keys, or nil.
func (d Document) Find(path ...string) *yaml.Node {
	node := d.tree()
	for _, step := range path {
		if _, node = child(node, step); node == nil {
			break
		}
	}
	return node
}

func (d Document) at(node *yaml.Node) source.Position {
	return source.Position{Path: d.path, Line: node.Line, Column: node.Column}
}

func child(node *yaml.Node, step string) (key, value *yaml.Node) {
	node = unalias(node)
	if node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i]
		}
		return nil, nil
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}
