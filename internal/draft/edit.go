package draft

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/policy"
)

// A Section is a part of a policy that is replaced as a whole.
type Section struct {
	Name string
	// Parent is "spec", or empty for the top of the document.
	Parent string
	// Keys are the section's keys in Parent. A body is the value of the one key or, if Spread, holds the keys itself.
	Keys   []string
	Spread bool
}

// Sections lists the sections, in the order of a policy file.
func Sections() []Section {
	all := []Section{
		{Name: "metadata", Keys: []string{"metadata"}},
		{Name: "enforcement", Parent: "spec", Keys: []string{"enforcementMode", "priority"}, Spread: true},
	}
	for _, name := range []string{
		"selector", "classification", "access_control", "row_filter", "usage", "ai_governance", "retention",
		"compliance", "transfer_governance", "consent_requirements", "access_windows", "validity",
	} {
		all = append(all, Section{Name: name, Parent: "spec", Keys: []string{camel(name)}})
	}
	return append(all, Section{Name: "extensions", Keys: []string{"extensions"}}, Section{Name: "tests", Keys: []string{"tests"}, Spread: true})
}

// SectionNames lists the sections' names.
func SectionNames() (names []string) {
	for _, s := range Sections() {
		names = append(names, s.Name)
	}
	return names
}

func camel(key string) string {
	words := strings.Split(key, "_")
	for i, word := range words[1:] {
		if word == "" || word[0] > unicode.MaxASCII {
			return key
		}
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// An Edit replaces a section with a JSON object. An empty one removes the section.
type Edit struct {
	Section string
	Body    jsontext.Value
}

// Blank returns a policy that has only a name.
func Blank(name string) (string, error) {
	return Apply("apiVersion: "+policy.Native+"\nkind: DataPolicy\n", name, nil)
}

// Apply returns a policy's YAML after edits, under the given name. The other sections keep their
// comments. Whether the result is a valid policy is for Try to say.
func Apply(text, name string, edits []Edit) (string, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		return "", err
	} else if len(doc.Content) == 0 {
		return "", errors.New("the policy is empty")
	}
	root := detach(doc.Content[0])
	for _, edit := range edits {
		if err := edit.apply(root, name); err != nil {
			return "", fmt.Errorf("section %s: %w", edit.Section, err)
		}
	}
	if metadata := child(root, "metadata"); get(metadata, "name") == nil {
		metadata.Content = slices.Insert(metadata.Content, 0, scalar("name"), scalar(name))
	} else {
		get(metadata, "name").SetString(name)
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&doc), encoder.Close()); err != nil {
		return "", err
	}
	// The next edit starts from this text, so it must be readable.
	return out.String(), yaml.Unmarshal([]byte(out.String()), new(yaml.Node))
}

func (e Edit) apply(root *yaml.Node, name string) error {
	i := slices.Index(SectionNames(), e.Section)
	if i < 0 {
		return errors.New("there is no such section")
	}
	section, parent := Sections()[i], root
	body, err := fromJSON(jsontext.NewDecoder(bytes.NewReader(e.Body)), e.Section != "extensions")
	if err != nil {
		return err
	}
	if section.Parent != "" {
		parent = child(root, section.Parent)
	}
	if given := get(body, "name"); e.Section == "metadata" && given != nil && given.Value != name {
		return errors.New("a draft cannot rename its policy; leave name out")
	}
	if !section.Spread {
		if len(body.Content) == 0 && e.Section != "metadata" {
			body = nil
		}
		set(parent, section.Keys[0], body)
		return nil
	}
	for pair := range slices.Chunk(body.Content, 2) {
		if !slices.Contains(section.Keys, pair[0].Value) {
			return fmt.Errorf("its body may have only %s", strings.Join(section.Keys, " and "))
		}
	}
	for _, key := range section.Keys {
		set(parent, key, get(body, key))
	}
	return nil
}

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
		if merged = from.Content; from.Kind == yaml.MappingNode {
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

// maxDepth is far above any policy's, and keeps indentation from growing a small body into a big text.
const maxDepth = 20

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
	n, seen := &yaml.Node{Kind: yaml.MappingNode}, map[string]bool{}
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
		if seen[key] = true; err != nil {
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
		if n.Content = append(n.Content, item); item.Kind != yaml.ScalarNode || len(n.Content) > 8 {
			n.Style = 0
		}
	}
	_, err := in.ReadToken()
	return n, err
}
