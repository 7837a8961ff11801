package yamlfile

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
)

// Prepend returns a file's text with an item at the start of the list under a key of one of its mappings.
// The item is YAML on one line. The key is added if it is missing, and the rest of the text stays as it is.
func Prepend(text string, mapping *yaml.Node, key, item string) (string, error) {
	name, list := child(mapping, key)
	switch {
	case mapping.Kind != yaml.MappingNode || len(mapping.Content) == 0 || mapping.Anchor != "":
	case list == nil && mapping.Style&yaml.FlowStyle != 0:
		return insertAt(text, mapping.Content[0], 0, key+": ["+item+"], "), nil
	case list == nil:
		first := mapping.Content[0]
		return insertAt(text, first, 0, key+":"+lineBreak(text, first)+"  - "+item+lineBreak(text, first)), nil
	case isNull(list) && list.Value == "" && name.Style == 0 && mapping.Style&yaml.FlowStyle == 0:
		return insertAt(text, name, len(key+":"), lineBreak(text, name)+"  - "+item), nil
	case list.Kind != yaml.SequenceNode || list.Anchor != "":
	case list.Style&yaml.FlowStyle == 0:
		return insertAt(text, list, 0, "- "+item+lineBreak(text, list)), nil
	case len(list.Content) == 0:
		return insertAt(text, list, len("["), item), nil
	default:
		return insertAt(text, list, len("["), item+", "), nil
	}
	return "", errors.New("add " + item + " to its " + key + " yourself, since it is not a plain list")
}

// lineBreak ends a line as the text does, and indents the next as far as a node.
func lineBreak(text string, node *yaml.Node) string {
	end := "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	return end + strings.Repeat(" ", node.Column-1)
}

// insertAt adds text some bytes after the start of a node.
func insertAt(text string, node *yaml.Node, after int, added string) string {
	lines := source.NewLines(text)
	before := []rune(lines.Line(node.Line))[:node.Column-1]
	offset := lines.Start(node.Line) + len(string(before)) + after
	return text[:offset] + added + text[offset:]
}
