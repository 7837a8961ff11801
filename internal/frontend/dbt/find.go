package dbt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// Find returns the node that a unique id, a model's name, source.table or a relation's name means.
func (g *Graph) Find(name string) (*Node, error) {
	tests := []func(*Node) bool{
		func(n *Node) bool { return n.ID == name },
		func(n *Node) bool {
			return strings.EqualFold(n.Label(), name) || n.Latest && strings.EqualFold(n.Name, name)
		},
		func(n *Node) bool { return n.hasRelation(name) },
		func(n *Node) bool { return strings.EqualFold(n.Name, name) },
	}
	var names []string
	for _, test := range tests {
		var found []*Node
		for _, n := range g.Nodes {
			if own := cmp.Or(n.same, n); n.Kind != reader.Operation && test(n) && !slices.Contains(found, own) {
				found = append(found, own)
				names = append(names, n.ID)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return nil, fmt.Errorf("%q could be any of %s; give the whole id", name, strings.Join(names, ", "))
		}
	}
	for _, n := range g.Disabled {
		if n.ID == name || n.Name == name {
			return nil, fmt.Errorf("%s is disabled; pass the variables that enable it with --vars", n.ID)
		}
	}
	for _, n := range g.Nodes {
		names = append(names, n.Label(), n.ID)
	}
	return nil, fmt.Errorf("there is no model, source or table %q%s", name, suggestion(name, names))
}

func suggestion(name string, names []string) string {
	if near := prose.Nearest(name, names); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}

func (n *Node) hasRelation(name string) bool {
	parts := strings.Split(strings.NewReplacer(`"`, "", "`", "").Replace(name), ".")
	own := []string{n.Ref.Database, n.Ref.Schema, n.Ref.Table}
	return len(parts) <= len(own) && slices.EqualFunc(own[len(own)-len(parts):], parts, func(own, part string) bool {
		return own == "" || strings.EqualFold(own, part)
	})
}
