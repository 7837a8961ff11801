package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Publishing says how the graph's marks and macros meet the policies.
type Publishing struct {
	// Accepted lists, in lower case, the names that policies accept as masks. Any of them may be a macro's.
	Accepted []string
	// Class gives the class of a column that is marked as personal data and no more. It is called concurrently.
	Class func(table, column string) string
	// NotSensitive is the class of a column that is marked as harmless, so that nothing is guessed about it.
	NotSensitive string
	// Scans asks which rows each model takes, which only row filters and consent rules need. Its SQL is then resolved again.
	Scans bool
}

// Tables returns the graph as catalog tables, with the origin of every derived column.
func (g *Graph) Tables(p Publishing) []*resolver.Table {
	nodes := slices.DeleteFunc(slices.Clone(g.Nodes), func(n *Node) bool {
		return n.same != nil || n.Kind == reader.Operation || n.buildsNothing() || n.Kind == reader.Table && n.Owner == nil && !n.linked
	})
	tables := make([]*resolver.Table, len(nodes))
	parallel.Each(len(nodes), func(i int) {
		n := nodes[i]
		tables[i] = n.table(p)
		switch {
		case n.changed: // it may have rows that its SQL does not give
		case !n.Derived() && n.base != nil:
			tables[i].Scans = n.base.Scans
		case p.Scans && n.Derived() && n.Unknown == nil:
			tables[i].Scans = n.scans()
		}
	})
	for i, n := range nodes {
		if n.Pointer == "" {
			continue
		}
		if view := pointerTo(tables[i], n.Pointer); g.byRef[view.Key()] == nil {
			tables = append(tables, view)
		}
	}
	byName := func(a, b resolver.Ref) int { return strings.Compare(a.String(), b.String()) }
	for _, name := range slices.SortedFunc(maps.Keys(g.unions), byName) {
		if g.byRef[name] == nil {
			tables = append(tables, g.unions[name].table())
		}
	}
	return tables
}

// pointerTo returns the view that shows a table under another name.
func pointerTo(t *resolver.Table, name string) *resolver.Table {
	view := &resolver.Table{Database: t.Database, Schema: t.Schema, Name: name, Derived: true, Model: true, Partial: t.Partial}
	view.Scans = []resolver.Scan{{Table: t.Ref(""), RowWise: true}}
	for _, c := range t.Columns {
		view.Columns = append(view.Columns, resolver.Column{Name: c.Name, Type: c.Type, Origins: []resolver.Origin{{Ref: t.Ref(c.Name)}}})
	}
	if t.Partial {
		view.Rest = []resolver.Origin{{Ref: t.Ref(resolver.AnyColumn), ByName: true}}
	}
	return view
}

func (n *Node) table(p Publishing) *resolver.Table {
	base := cmp.Or(n.base, &resolver.Table{})
	t := &resolver.Table{
		Database: n.Ref.Database, Schema: n.Ref.Schema, Name: n.Ref.Table, Parents: base.Parents, Tags: slices.Concat(base.Tags, n.Tags),
		Description: base.Description, Derived: n.Derived() || base.Derived, Model: n.Derived(), Columns: make([]resolver.Column, 0, len(n.Columns)),
	}
	for _, other := range n.alsoListed {
		t.Tags = append(t.Tags, other.Tags...)
	}
	if description := n.Entry.Text("description"); t.Description == "" && !strings.Contains(description, "{{") {
		t.Description = strings.TrimSpace(description)
	}
	if !n.Derived() {
		t.Rest = base.Rest
	}
	for _, c := range n.Columns {
		origins := p.origins(c)
		t.Derived = t.Derived || len(origins) > 0 // a hook may write into a seed or a source
		if isPattern(c.Name) {                    // a query may name it in full, which the catalog does not list
			t.Partial = true
			t.Rest = slices.Concat(t.Rest, origins)
		}
		if c.Name == resolver.AnyColumn {
			continue
		}
		column := *cmp.Or(base.Column(c.Name), &resolver.Column{})
		if n.Derived() {
			column.Origins = origins
			column.Declared = c.Declared
		} else {
			column.Origins = slices.Concat(column.Origins, origins)
		}
		column.Name = c.Name
		column.Type = cmp.Or(column.Type, c.Type)
		column.Description = cmp.Or(column.Description, c.Description)
		column.Tags = slices.Concat(column.Tags, c.Tags)
		column.Class = cmp.Or(column.Class, p.class(n, c))
		column.Fields = resolver.MergeFields(column.Fields, p.fields(n, c))
		column.Declassified = cmp.Or(c.Declassified, column.Declassified)
		t.Columns = append(t.Columns, column)
	}
	if n.mayBeRaw && !base.Derived { // so its names are still guessed at
		t.Derived = false
		t.Filled = true
		t.Scripted = n.Kind == reader.Table && n.base == nil
	}
	return t
}

func (p Publishing) class(n *Node, c *Column) string {
	switch {
	case c.Class != "":
		return c.Class
	case slices.Contains(c.Tags, tagPII):
		return p.Class(n.Name, c.Name)
	case c.Marked.Sensitive(): // a mark is no guess, so a policy that selects by class must see it
		return tagSensitive
	case c.Cleared && !n.Derived():
		return p.NotSensitive
	}
	return ""
}

func (p Publishing) origins(c *Column) []resolver.Origin {
	origins := slices.Grow([]resolver.Origin(nil), len(c.Inputs))
	for i := range c.Inputs {
		in := &c.Inputs[i]
		o := resolver.Origin{Ref: in.Node.Ref.WithColumn(in.Column), Transform: in.Transform, Except: in.Except, ByName: in.ByName, Use: in.Use, Site: &in.Site}
		if macro := in.AcceptedMacro(p.Accepted); macro != "" {
			site := in.Site
			site.Expansion = in.Function
			o.Site = &site
			o.Function = macro
			o.Concatenated = false
		}
		origins = append(origins, o)
	}
	return origins
}

// AcceptedMacro returns the name among accepted of a macro that masks the input, or "".
func (in Input) AcceptedMacro(accepted []string) string {
	for _, macro := range in.Macros {
		pkg, bare, _ := strings.Cut(strings.ToLower(macro), ".")
		// A macro that a model defines for itself is nobody's accepted mask.
		if i := slices.IndexFunc(accepted, func(name string) bool { return name == bare || name == pkg+"."+bare }); i >= 0 && pkg != "this" {
			return accepted[i]
		}
	}
	return ""
}
