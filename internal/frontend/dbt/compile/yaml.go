package compile

import (
	"iter"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A yamlScope is where a YAML value is written, which decides the variables that its Jinja sees.
type yamlScope struct {
	*Compiler
	*scenario
	pkg           *reader.Package
	inProjectFile bool
}

func (c *Compiler) scopeOf(pkg *reader.Package) yamlScope {
	return yamlScope{Compiler: c, scenario: &scenario{}, pkg: pkg}
}

// maxYAMLDepth bounds the search for Jinja in a value. Anchors can make one of any size.
const maxYAMLDepth = 5

func holdsJinja(v value, depth int) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, "{{") || strings.Contains(v, "{%") || strings.Contains(v, "{#")
	case *jinja.List:
		return depth > 0 && slices.ContainsFunc(v.Items, func(item value) bool { return holdsJinja(item, depth-1) })
	case *jinja.Dict:
		for _, item := range v.All() {
			if depth > 0 && holdsJinja(item, depth-1) {
				return true
			}
		}
	}
	return false
}

// expand renders the Jinja in a value's strings.
func (r *run) expand(s *state, v value, native bool) value {
	return s.Map(v, func(v value) value {
		if !holdsJinja(v, 0) {
			return v
		}
		t, err := r.template(jinja.Str(v))
		if err != nil {
			s.Fail("a setting or variable holds broken Jinja: %v", err)
		}
		return s.Include(t, native)
	})
}

// evaluate renders a value on one path. What cannot be rendered stays as written.
func (y yamlScope) evaluate(path *jinja.Path, v value) value {
	return y.evaluateToDepth(path, v, maxYAMLDepth)
}

func (y yamlScope) evaluateToDepth(path *jinja.Path, v value, depth int) value {
	if !holdsJinja(v, depth) {
		return v
	}
	switch written := v.(type) {
	case *jinja.List:
		rendered := jinja.NewList()
		for _, item := range written.Items {
			rendered.Items = append(rendered.Items, y.evaluateToDepth(path, item, depth-1))
		}
		return rendered
	case *jinja.Dict:
		rendered := &jinja.Dict{}
		for key, item := range written.All() {
			rendered.Set(key, y.evaluateToDepth(path, item, depth-1))
		}
		return rendered
	}
	r := y.newRun(nil, nil)
	_ = jinja.Run(r.global, path, func(s *state) { v = s.Copy(r.expand(s, v, true)) })
	return v
}

// values yields what a value comes to on each path, the likeliest first.
func (y yamlScope) values(v value) iter.Seq[value] {
	return func(yield func(value) bool) {
		for path := range new(jinja.Explorer).Paths() {
			if !yield(y.evaluate(path, v)) {
				return
			}
		}
	}
}

// mayHold reports whether a value is true for some target. One that cannot be rendered may be.
func (y yamlScope) mayHold(written value) bool {
	if written == nil {
		return true
	}
	if b, ok := written.(bool); ok {
		return b
	}
	for path := range new(jinja.Explorer).Paths() {
		holds := true
		r := y.newRun(nil, nil)
		_ = jinja.Run(r.global, path, func(s *state) { holds = s.Truth(jinja.Native(r.expand(s, written, true))) })
		if holds {
			return true
		}
	}
	return false
}

// MayHold reports whether a YAML value is true for some target. One that cannot be rendered may be.
func (c *Compiler) MayHold(pkg *reader.Package, v jinja.Value) bool {
	return c.scopeOf(pkg).mayHold(v)
}

// Evaluate renders the Jinja in a YAML value, for the likeliest target. What cannot be rendered stays as written.
func (c *Compiler) Evaluate(pkg *reader.Package, v jinja.Value) jinja.Value {
	return c.scopeOf(pkg).evaluate(nil, v)
}

// Alternatives lists what a YAML value comes to in any run, the likeliest first.
func (c *Compiler) Alternatives(pkg *reader.Package, v jinja.Value) []jinja.Value {
	if !holdsJinja(v, maxYAMLDepth) {
		return []value{v}
	}
	y := c.scopeOf(pkg)
	all := slices.Collect(y.values(v))
	EachSupposition(y.seen, func(given Suppositions) (Suppositions, bool) {
		y.scenario = &scenario{given: given}
		all = slices.AppendSeq(all, y.values(v))
		return y.seen, true
	})
	return all
}

// renderNames returns the nodes with the Jinja in their YAML names rendered: those of sources,
// tables and columns, and those by which an entry finds its model.
func (c *Compiler) renderNames() []*reader.Node {
	described := map[string][]reader.Stray{}
	for _, stray := range c.Strays {
		if name := stray.Get("name"); holdsJinja(name, 0) {
			rendered := text(c.Evaluate(stray.Package, name))
			described[rendered] = append(described[rendered], stray)
		}
	}
	computed := func(e reader.Entry) bool { return holdsJinja(e.Field("name"), 0) }
	nodes := slices.Clone(c.Project.Nodes)
	for i, written := range nodes {
		hasComputedName := computed(written.Entry) || computed(written.Parent) || slices.ContainsFunc(written.Docs, computed)
		if described[written.Name] == nil && !hasComputedName {
			continue
		}
		n := *written
		if n.Kind == reader.Source {
			n.Rename(text(c.Evaluate(n.Package, n.Parent.Get("name"))), text(c.Evaluate(n.Package, n.Name)))
		} else {
			for _, stray := range described[n.Name] {
				n.Entry = stray.Entry
				n.Docs = slices.Concat(n.Docs, stray.List("columns"))
			}
		}
		n.Docs = c.namedDocs(n.Package, n.Docs)
		nodes[i] = &n
	}
	return nodes
}

// namedDocs repeats a column's entry for each name that a target could give it.
func (c *Compiler) namedDocs(pkg *reader.Package, docs []reader.Entry) (named []reader.Entry) {
	for _, doc := range docs {
		var names []string
		for v := range c.scopeOf(pkg).values(doc.Field("name")) {
			if name := text(v); !slices.Contains(names, name) {
				names = append(names, name)
				named = append(named, doc.With("name", name))
			}
		}
	}
	return named
}
