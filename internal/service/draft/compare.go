package draft

import (
	"reflect"

	"go.yaml.in/yaml/v3"
)

// A SectionChange says how a draft's section differs from the published one.
type SectionChange struct {
	Section string `json:"section"`
	Change  string `json:"change" enum:"added,changed,removed"`
}

// Compare lists the sections that say something else after than before. Layout and comments do not count.
func Compare(before, after string) []SectionChange {
	old, now := values(before), values(after)
	var changes []SectionChange
	for _, name := range SectionNames() {
		switch was, is := old[name], now[name]; {
		case reflect.DeepEqual(was, is):
		case was == nil:
			changes = append(changes, SectionChange{name, "added"})
		case is == nil:
			changes = append(changes, SectionChange{name, "removed"})
		default:
			changes = append(changes, SectionChange{name, "changed"})
		}
	}
	return changes
}

// values decodes each section that a text has. A draft need not be a valid policy, so they have no type.
func values(text string) map[string][]any {
	all := map[string][]any{}
	var doc yaml.Node
	if yaml.Unmarshal([]byte(text), &doc) != nil || len(doc.Content) == 0 {
		return all
	}
	root := detach(doc.Content[0])
	for _, s := range Sections() {
		parent := root
		if s.Parent != "" {
			parent = get(root, s.Parent)
		}
		for _, key := range s.Keys {
			var value any
			if n := get(parent, key); n != nil && n.Decode(&value) == nil && value != nil {
				all[s.Name] = append(all[s.Name], key, value)
			}
		}
	}
	return all
}
