package catalogfile

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

func boolean(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: value}
}

// mapping returns keys and their texts, without the empty ones.
func mapping(style yaml.Style, pairs ...string) *yaml.Node {
	m := &yaml.Node{Kind: yaml.MappingNode, Style: style}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			m.Content = append(m.Content, text(pair[0]), text(pair[1]))
		}
	}
	return m
}

// inline returns a list on one line, under the keys of its json tags.
func inline[T Origin | string](list []T) *yaml.Node {
	data, _ := json.Marshal(list) // texts and flags always encode
	var doc yaml.Node
	_ = yaml.Unmarshal(data, &doc) // JSON is YAML
	walk(&doc, func(n *yaml.Node) { n.Style &= yaml.FlowStyle })
	return doc.Content[0]
}

func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

func keyIndex(m *yaml.Node, key string) int {
	for i := 0; i < len(m.Content); i += 2 {
		if m.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// lateKeys are in the order in which they end a mapping, so that short values are not lost behind long ones.
var lateKeys = []string{"description", "parents", "classification", "origins", "columns", "sql", "tables", "routines"}

// set gives a key a value.
func set(m *yaml.Node, key string, value *yaml.Node) {
	if i := keyIndex(m, key); i >= 0 {
		old := m.Content[i+1]
		value.HeadComment = old.HeadComment
		value.LineComment = old.LineComment
		value.FootComment = old.FootComment
		m.Content[i+1] = value
		return
	}
	at := 0
	for at < len(m.Content) && slices.Index(lateKeys, m.Content[at].Value) <= slices.Index(lateKeys, key) {
		at += 2
	}
	m.Content = slices.Insert(m.Content, at, text(key), value)
	if at == 0 && len(m.Content) > 2 { // the comment at the top of a file stays there
		m.Content[0].HeadComment, m.Content[2].HeadComment = m.Content[2].HeadComment, ""
	}
}

func unset(m *yaml.Node, key string) {
	if i := keyIndex(m, key); i >= 0 {
		m.Content = slices.Delete(m.Content, i, i+2)
	}
}

// child returns the list or mapping under a key, and adds an empty one if there is none.
func child(m *yaml.Node, key string, kind yaml.Kind, style yaml.Style) *yaml.Node {
	i := keyIndex(m, key)
	if i >= 0 && m.Content[i+1].Kind == kind && len(m.Content[i+1].Content) > 0 {
		return m.Content[i+1]
	}
	n := &yaml.Node{Kind: kind, Style: style}
	if i >= 0 && style != yaml.FlowStyle { // a block has no line of its own for the comment
		m.Content[i].LineComment, m.Content[i+1].LineComment = m.Content[i].LineComment+m.Content[i+1].LineComment, ""
	}
	set(m, key, n)
	return n
}

func commented(n *yaml.Node) bool {
	return strings.TrimSpace(n.HeadComment+n.LineComment+n.FootComment) != "" || slices.ContainsFunc(n.Content, commented)
}

// expand writes out aliases and merge keys, so that an edit changes one place only.
// The decoder has already refused the aliases that are too many or hold themselves.
func expand(n *yaml.Node) {
	if n.Kind == yaml.AliasNode {
		head := n.HeadComment
		line := n.LineComment
		foot := n.FootComment
		*n = *clone(n.Alias)
		n.HeadComment = head
		n.LineComment = line
		n.FootComment = foot
		if n.Kind != yaml.ScalarNode {
			n.Style = yaml.FlowStyle
		}
	}
	n.Anchor = ""
	for _, c := range n.Content {
		expand(c)
	}
	if n.Style&yaml.FlowStyle != 0 {
		walk(n, spellNull)
	}
	if n.Kind != yaml.MappingNode {
		return
	}
	if i := keyIndex(n, "<<"); i >= 0 {
		merged := n.Content[i+1 : i+2]
		if merged[0].Kind == yaml.SequenceNode {
			merged = merged[0].Content
		}
		n.Content = slices.Concat(n.Content[:i], n.Content[i+2:])
		for _, from := range merged {
			for pair := range slices.Chunk(from.Content, 2) {
				if keyIndex(n, pair[0].Value) < 0 {
					set(n, pair[0].Value, pair[1])
				}
			}
		}
	}
}

// spellNull fills an empty value, which the library would write between braces as an empty string.
func spellNull(n *yaml.Node) {
	if n.Value == "" && n.ShortTag() == "!!null" {
		n.Value = "null"
	}
}

// clone copies a node without its comments and its place.
func clone(n *yaml.Node) *yaml.Node {
	copied := &yaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Alias: n.Alias}
	for _, c := range n.Content {
		copied.Content = append(copied.Content, clone(c))
	}
	return copied
}
