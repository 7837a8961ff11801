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

	"github.com/govlint/govlint/internal/govern/policy"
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

// maxDepth is far above any policy's, and keeps indentation from growing a small body into a big text.
const maxDepth = 20
