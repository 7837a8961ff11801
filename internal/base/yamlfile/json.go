package yamlfile

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// appendJSON writes a free-form value as JSON, with its keys in written order.
func (d *decoder) appendJSON(out []byte, node *yaml.Node, depth int) []byte {
	node = unalias(node)
	if !d.charge(node, depth) {
		return out
	}
	switch node.Kind {
	case yaml.MappingNode:
		out = append(out, '{')
		for pair := range slices.Chunk(d.pairs(node, depth), 2) {
			out = append(out, quote(pair[0].Value)...)
			out = append(out, ':')
			out = d.appendJSON(out, pair[1], depth+1)
			out = append(out, ',')
		}
		return append(trimComma(out), '}')
	case yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range node.Content {
			out = d.appendJSON(out, item, depth+1)
			out = append(out, ',')
		}
		return append(trimComma(out), ']')
	}
	tag := node.ShortTag()
	lower := strings.ToLower(node.Value)
	switch {
	case tag == "!!null":
		return append(out, "null"...)
	case (tag == "!!bool" || tag == "!!int" || tag == "!!float") && json.Valid([]byte(lower)):
		return append(out, lower...)
	}
	return append(out, quote(node.Value)...)
}

func trimComma(out []byte) []byte {
	if out[len(out)-1] == ',' {
		return out[:len(out)-1]
	}
	return out
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
