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
}

// Parse splits a file into its documents, and leaves out empty ones.
func Parse(file source.File) ([]Document, error) {
	if len(file.Text) > source.MaxYAML {
		return nil, source.Errorf(source.Position{Path: file.Path}, "too large: the limit for a YAML file is %d MiB", source.MaxYAML>>20)
	}
	budget := 1<<20 + min(10*len(file.Text), 4*source.MaxYAML)
	var docs []Document
	for decoder := yaml.NewDecoder(strings.NewReader(file.Text)); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, syntaxError(file, err)
		}
		if len(node.Content) == 1 && !isNull(node.Content[0]) {
			docs = append(docs, Document{file.Path, &node, node.Content[0], &budget})
		}
	}
}

// syntaxError takes the line out of the library's message, which is the only place that has it.
func syntaxError(file source.File, err error) error {
	at, message := source.Position{Path: file.Path}, strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		var line string
		line, message, _ = strings.Cut(rest, ": ")
		at.Line, _ = strconv.Atoi(line)
	}
	switch line, cause := pasted(file.Text); {
	case cause != "" && line <= max(at.Line, 1):
		at.Line, message = line, cause
	case strings.Contains(message, "UTF-8"):
		message += "; save the file as UTF-8"
	case strings.Contains(message, "unknown anchor"):
		message += "; put quotes around a value that starts with *"
	case strings.Contains(file.Text, "\n\t") && strings.Contains(message, "cannot start any token"):
		message += "; indent with spaces, not tabs"
	}
	return source.Errorf(at, "invalid YAML: %s", message)
}

// Node returns the document's own node, with its comments, for editing.
func (d Document) Node() *yaml.Node { return d.whole }

// pasted finds the first of what a web page or a chat leaves in copied YAML.
func pasted(text string) (line int, cause string) {
	for content := range strings.Lines(text) {
		line++
		trimmed := strings.TrimLeft(content, " -")
		switch key, _, spaced := strings.Cut(trimmed, ":\u00a0"); {
		case strings.HasPrefix(content, "```"):
			return line, "remove the ``` line, which is Markdown"
		case strings.HasPrefix(trimmed, "\u00a0"), spaced && !strings.ContainsAny(key, " #"):
			return line, "this line has a no-break space; retype its spaces"
		}
	}
	return 0, ""
}

// Position finds a path of keys and list indexes. It gives the deepest part that exists:
// a text itself, and otherwise the key.
func (d Document) Position(path ...string) source.Position {
	node, at := d.root, d.root
	for _, step := range path {
		key, value := child(node, step)
		if value == nil {
			break
		}
		if node, at = value, key; value.Kind == yaml.ScalarNode {
			at = value
		}
	}
	return d.at(at)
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

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// maxErrors keeps a file that is wrong on every line from flooding the terminal.
const maxErrors = 20

// Errors collects the first mistakes in a file or a project.
type Errors []error

// Addf records a mistake.
func (e *Errors) Addf(at source.Position, format string, args ...any) {
	e.Add(source.Errorf(at, format, args...))
}

// Add records err, unless it is nil.
func (e *Errors) Add(err error) {
	if err != nil && !e.Full() {
		*e = append(*e, err)
	}
}

// Full reports whether further mistakes would be dropped.
func (e *Errors) Full() bool { return len(*e) >= maxErrors }

// Err joins the mistakes. It returns nil if there are none.
func (e *Errors) Err() error { return errors.Join(*e...) }
