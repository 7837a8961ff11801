package draft

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// detach copies what aliases and merge keys stand for, since an edit may take their anchor away.
func detach(n *yaml.Node) *yaml.Node {
	var merged []*yaml.Node
	for i, item := range n.Content {
		if item.Kind == yaml.AliasNode {
			item = clone(item.Alias)
		}
		n.Content[i] = detach(item)
	}
	if from := get(n, "<<"); from != nil && n.Kind == yaml.MappingNode {
		merged = from.Content
		if from.Kind == yaml.MappingNode {
			merged = []*yaml.Node{from}
		}
		set(n, "<<", nil)
	}
	for _, from := range merged {
		for pair := range slices.Chunk(from.Content, 2) {
			if from.Kind == yaml.MappingNode && get(n, pair[0].Value) == nil {
				n.Content = append(n.Content, pair...)
			}
		}
	}
	n.Anchor = ""
	return n
}

func clone(n *yaml.Node) *yaml.Node {
	copied := *n
	copied.Content = slices.Clone(n.Content)
	for i, item := range n.Content {
		copied.Content[i] = clone(item)
	}
	return &copied
}

func index(mapping *yaml.Node, key string) int {
	for i := 0; mapping != nil && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func get(mapping *yaml.Node, key string) *yaml.Node {
	if i := index(mapping, key); i >= 0 {
		return mapping.Content[i+1]
	}
	return nil
}

// child returns the mapping under a key, which it adds if need be.
func child(mapping *yaml.Node, key string) *yaml.Node {
	if n := get(mapping, key); n == nil || n.Kind != yaml.MappingNode || len(n.Content) == 0 {
		set(mapping, key, &yaml.Node{Kind: yaml.MappingNode})
	}
	return get(mapping, key)
}

// set replaces a key's value, or removes the key for nil. A new key goes where a person would write it.
func set(mapping *yaml.Node, key string, value *yaml.Node) {
	switch i := index(mapping, key); {
	case i >= 0 && value == nil:
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	case i >= 0:
		mapping.Content[i+1] = value
	case value != nil:
		at := 0
		for at < len(mapping.Content) && keyRank(mapping.Content[at].Value) <= keyRank(key) {
			at += 2
		}
		mapping.Content = slices.Insert(mapping.Content, at, scalar(key), value)
	}
}

func keyRank(key string) int {
	return slices.IndexFunc(Sections(), func(s Section) bool { return s.Parent == key || slices.Contains(s.Keys, key) })
}

func scalar(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	// A block would lose space at its ends, and other line breaks.
	if text != strings.TrimSpace(text) || text == "<<" || strings.ContainsAny(text, "\r\u0085\u2028\u2029") {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// fromJSON reads one value, or returns nil for null. With respell, keys in snake case become the file format's.
func fromJSON(in *jsontext.Decoder, respell bool) (*yaml.Node, error) {
	token, err := in.ReadToken()
	switch kind := token.Kind(); {
	case err != nil || kind == 'n':
		return nil, err
	case kind == '"':
		return scalar(token.String()), nil
	case kind != '{' && kind != '[':
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}, nil
	case in.StackDepth() > maxDepth:
		return nil, fmt.Errorf("its body nests more than %d deep", maxDepth)
	case kind == '[':
		return listFromJSON(in, respell)
	}
	n := &yaml.Node{Kind: yaml.MappingNode}
	seen := map[string]bool{}
	for in.PeekKind() != '}' {
		token, err := in.ReadToken()
		if err != nil {
			return nil, err
		}
		key := token.String()
		if respell {
			key = camel(key)
		}
		if seen[key] {
			return nil, errors.New("a key is given twice, in two spellings")
		}
		// The keys under these two are the user's own.
		value, err := fromJSON(in, respell && key != "config" && key != "rewrite")
		seen[key] = true
		if err != nil {
			return nil, err
		} else if value != nil {
			n.Content = append(n.Content, scalar(key), value)
		}
	}
	_, err = in.ReadToken()
	return n, err
}

func listFromJSON(in *jsontext.Decoder, respell bool) (*yaml.Node, error) {
	n := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for in.PeekKind() != ']' {
		item, err := fromJSON(in, respell)
		if err != nil {
			return nil, err
		} else if item == nil {
			return nil, errors.New("a list holds null")
		}
		n.Content = append(n.Content, item)
		if item.Kind != yaml.ScalarNode || len(n.Content) > 8 {
			n.Style = 0
		}
	}
	_, err := in.ReadToken()
	return n, err
}
