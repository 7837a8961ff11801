package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/dbt/reader"
	"github.com/govlint/govlint/internal/jinja"
)

// configure cascades a node's config: its package's project file, its YAML, its config() calls,
// and last, for a node of another package, the root's project file.
func (c *Compiler) configure(written *reader.Node) *Node {
	n := &Node{Node: written, Config: &jinja.Dict{}}
	n.Relation = Relation{Database: c.database(), Schema: c.schema(), Identifier: n.Name}
	if n.Kind == reader.Test {
		n.Config.Set("schema", auditSchema)
	}
	c.cascade(n, n.Package)
	c.setProperties(n)
	n.Code = c.codeOf(n)
	if n.Code != nil && n.Code.template != nil {
		c.parsePass(n)
	}
	if n.Generic != nil { // its YAML wins over its macro
		c.setProperties(n)
		n.references = append(n.references, scanReferences(jinja.Str(n.Generic.Args))...)
	}
	if n.Python {
		c.readPythonConfig(n)
	}
	if root := c.Packages[0]; n.Package != root {
		c.cascade(n, root)
	}
	if n.HasCode() {
		n.references = append(n.references, c.scanned(n)...)
	}
	n.enabled = n.Config.Get("enabled") != false || n.Package.FromManifest && c.Packages[0].FromManifest
	if n.enabled = n.enabled && (n.Kind != reader.Test || n.mayStore()); n.enabled {
		n.Tags = slices.Compact(slices.Sorted(slices.Values(reader.Texts(n.Config.Get("tags")))))
		n.Meta, _ = n.Config.Get("meta").(*jinja.Dict)
		n.Relation = c.relationOf(n)
		n.Hooks = c.hooksOf(n)
		jinja.Freeze(n.Config)
		n.materialized = new(n.Materialized())
	}
	return n
}

func (c *Compiler) setProperties(n *Node) {
	for _, e := range []reader.Entry{n.Parent, n.Entry} {
		for _, key := range []string{"meta", "tags", "access"} {
			if v := e.Get(key); v != nil {
				c.setWritten(n, key, v)
			}
		}
		for key, v := range e.Map("config").All() {
			c.setWritten(n, text(key), v)
		}
	}
}

// scanned returns the references in code that the parse pass could not run to its end, and in the macros that it names.
func (c *Compiler) scanned(n *Node) (found []reference) {
	if !n.Python && n.Code != nil && !n.Code.incomplete {
		return nil
	}
	seen := map[*reader.Macro]bool{nil: true}
	for queue := []string{n.At.File.Text[n.At.Start:n.At.End]}; len(queue) > 0; queue = queue[1:] {
		found = append(found, scanReferences(queue[0])...)
		for word := range strings.FieldsFuncSeq(queue[0], func(r rune) bool { return r < 0x80 && !reader.IsWordByte(byte(r)) }) {
			for _, macro := range []*reader.Macro{n.Package.Macros[word], n.Package.Macros["default__"+word], c.Packages[0].Macros[word]} {
				if !seen[macro] && !n.Python {
					seen[macro], queue = true, append(queue, macro.Text)
				}
			}
		}
	}
	return found
}

func (c *Compiler) cascade(n *Node, pkg *reader.Package) {
	level, _ := pkg.Settings.Get(string(n.Kind) + "s").(*jinja.Dict)
	if n.Kind == reader.Test && level == nil {
		level, _ = pkg.Settings.Get("data_tests").(*jinja.Dict)
	}
	for i := 0; level != nil; i++ {
		for k, v := range level.All() {
			key, plus := strings.CutPrefix(text(k), "+")
			// Without a plus, a mapping is a folder, unless it is a config that takes one.
			if _, mapping := v.(*jinja.Dict); plus || !mapping || key == "meta" || isHook(key) {
				c.setWritten(n, strings.TrimSpace(key), v)
			}
		}
		if i == len(n.FQN) {
			return
		}
		level, _ = level.Get(n.FQN[i]).(*jinja.Dict)
	}
}

func isHook(key string) bool {
	return key == "pre-hook" || key == "post-hook" || key == "pre_hook" || key == "post_hook"
}

// setWritten sets a config value from YAML, where it may hold Jinja.
func (c *Compiler) setWritten(n *Node, key string, v jinja.Value) {
	switch key {
	case "enabled":
		v = c.MayHold(n.Package, v)
	case "store_failures":
		v = v != nil && c.MayHold(n.Package, v)
	case "materialized", "store_failures_as":
		if holdsJinja(v, 0) {
			v = c.mostRevealing(n.Package, v)
		}
	case "schema", "database", "alias", "dataset", "project", "catalog", "tags", "meta", "access",
		"target_schema", "target_database", "delimiter", "where", "unique_key", "updated_at":
		v = c.Evaluate(n.Package, v)
	}
	set(n.Config, key, v)
}

// set merges a value into a config: tags and hooks add up, and meta merges by key.
func set(config *jinja.Dict, key string, v jinja.Value) {
	switch {
	case isHook(key), key == "tags", key == "sql_header":
		key = strings.ReplaceAll(key, "_hook", "-hook")
		v = jinja.NewList(slices.Concat(reader.Items(config.Get(key)), reader.Items(v))...)
	case key == "meta":
		before, _ := config.Get(key).(*jinja.Dict)
		added, _ := v.(*jinja.Dict)
		merged := before.Clone()
		merged.Update(added)
		v = merged
	case key == "dataset":
		key = "schema"
	case key == "project", key == "catalog":
		key = "database"
	}
	config.Set(key, v)
}

func holdsJinja(v jinja.Value, depth int) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, "{{") || strings.Contains(v, "{%")
	case *jinja.List:
		return depth > 0 && slices.ContainsFunc(v.Items, func(item jinja.Value) bool { return holdsJinja(item, depth-1) })
	case *jinja.Dict:
		for _, item := range v.All() {
			if depth > 0 && holdsJinja(item, depth-1) {
				return true
			}
		}
	}
	return false
}

// Evaluate renders the Jinja in a YAML value, for the likeliest target. What cannot be rendered stays as written.
func (c *Compiler) Evaluate(pkg *reader.Package, v jinja.Value) jinja.Value {
	if holdsJinja(v, 2) {
		r := c.newRun(pkg, nil, nil)
		_ = jinja.Run(r.global, nil, func(s *jinja.State) { v = r.expand(s, v, true) })
	}
	return v
}

// MayHold reports whether a YAML value is true for some target. One that cannot be rendered may be.
func (c *Compiler) MayHold(pkg *reader.Package, v jinja.Value) bool {
	if b, ok := v.(bool); ok || v == nil {
		return b || v == nil
	}
	for path := range new(jinja.Explorer).Paths() {
		holds := true
		r := c.newRun(pkg, nil, nil)
		_ = jinja.Run(r.global, path, func(s *jinja.State) { holds = s.Truth(jinja.Native(r.expand(s, v, true))) })
		if holds {
			return true
		}
	}
	return false
}

// mostRevealing renders a materialization for every target.
func (c *Compiler) mostRevealing(pkg *reader.Package, written jinja.Value) (most jinja.Value) {
	most = "ephemeral"
	for path := range new(jinja.Explorer).Paths() {
		r, v := c.newRun(pkg, nil, nil), written
		_ = jinja.Run(r.global, path, func(s *jinja.State) { v = r.expand(s, v, true) }) // what cannot be rendered stays as written
		most = revealing(most, strings.TrimSpace(text(v)))
	}
	return most
}

// parsePass renders a node without a warehouse, for its config() calls and its references.
// The config is that of the first path on which the node is enabled, with the hooks of all.
func (c *Compiler) parsePass(n *Node) {
	base := n.Config
	var chosen *jinja.Dict
	for path := range (&jinja.Explorer{Minor: onWarehouse}).Paths() {
		n.Config = base
		_, out, err := c.render(n.Code.template, n, nil, path)
		n.Code.incomplete = n.Code.incomplete || err != nil || out.Incomplete
		switch {
		case chosen == nil || chosen.Get("enabled") == false:
			chosen = n.Config
		case n.Config.Get("enabled") != false:
			mergeAlternative(chosen, n.Config)
		}
		// While dbt parses, the warehouse is not asked.
		if !slices.ContainsFunc(path.Choices, func(c jinja.Choice) bool { return !onWarehouse(c.Test) }) && chosen.Get("enabled") != false {
			break
		}
	}
	n.Config = chosen
}

// revealing returns whichever materialization has more to check: an ephemeral
// model has no readers, and an incremental one has a second branch.
func revealing(a, b jinja.Value) jinja.Value {
	if a == "ephemeral" || b == "incremental" {
		return b
	}
	return a
}

func mergeAlternative(config, other *jinja.Dict) {
	for _, key := range []string{"pre-hook", "post-hook", "sql_header", "tags"} {
		for _, item := range reader.Items(other.Get(key)) {
			if !slices.Contains(reader.Texts(config.Get(key)), jinja.Str(item)) {
				set(config, key, item)
			}
		}
	}
	if stores(other) {
		config.Set("store_failures_as", "table")
	}
	config.Set("materialized", revealing(config.Get("materialized"), other.Get("materialized")))
}

// readPythonConfig reads the constant arguments of dbt.config(), which are written as Jinja's would be.
func (c *Compiler) readPythonConfig(n *Node) {
	_, rest, _ := strings.Cut(n.At.File.Text, "dbt.config(")
	if arguments, _, ok := strings.Cut(rest, ")"); ok {
		if t, err := jinja.Parse("{{ config(" + arguments + ") }}"); err == nil {
			_, _ = t.Render(c.newRun(n.Package, n, nil).global, nil) // a config that is computed is left out
		}
	}
}

func (c *Compiler) database() string { return cmp.Or(c.opts.Database, TargetDatabase) }
func (c *Compiler) schema() string   { return cmp.Or(c.opts.Schema, TargetSchema) }

func (c *Compiler) relationOf(n *Node) Relation {
	if n.Built != nil && (c.Packages[0].FromManifest || n.Package.FromManifest && n.Kind == reader.Source) {
		return newRelation(n.Built.Database, n.Built.Schema, n.Built.Identifier)
	}
	if n.Kind == reader.Source {
		part := func(e reader.Entry, keys ...string) string {
			for _, key := range keys {
				if v := e.Get(key); v != nil {
					return strings.TrimSpace(text(c.Evaluate(n.Package, v)))
				}
			}
			return ""
		}
		rel := newRelation(cmp.Or(part(n.Parent, "database", "project", "catalog"), c.database()),
			cmp.Or(part(n.Parent, "schema", "dataset"), part(n.Parent, "name")), cmp.Or(part(n.Entry, "identifier"), n.Name))
		rel.quoted = rel.quoted || cmp.Or(n.Entry.Map("quoting").Get("identifier"), n.Parent.Map("quoting").Get("identifier")) == true
		return rel
	}
	r := c.newRun(n.Package, n, nil)
	return newRelation(
		cmp.Or(n.Setting("target_database"), c.generated(n, r, "database", c.database())),
		cmp.Or(n.Setting("target_schema"), c.generated(n, r, "schema", c.schema())),
		c.generated(n, r, "alias", n.Name))
}

// generated names a part of a node's relation with generate_<part>_name.
func (c *Compiler) generated(n *Node, r *run, part, fallback string) string {
	macro, name := "generate_"+part+"_name", ""
	if n.Config.Get(part) == nil && n.Version == "" && !c.overridden(n, macro) {
		return fallback // what dbt's own would give
	}
	_ = jinja.Run(r.global, nil, func(s *jinja.State) { // a macro that fails leaves the fallback
		args := jinja.Args{Positional: []jinja.Value{n.Config.Get(part), r.global(s, "model")}}
		name = strings.TrimSpace(jinja.Str(s.Call(r.global(s, macro), args)))
	})
	if name == "" || name == "None" {
		return fallback
	}
	return name
}

// overridden reports whether the project has its own version of one of dbt's macros.
func (c *Compiler) overridden(n *Node, macro string) bool {
	root := c.Packages[0].Macros
	return n.Package.Macros[macro] != nil || root[macro] != nil || slices.ContainsFunc(c.prefixes(), func(p string) bool { return root[p+"__"+macro] != nil })
}
