package compile

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

func (c *Compiler) database() string { return cmp.Or(c.opts.Database, TargetDatabase) }
func (c *Compiler) schema() string   { return cmp.Or(c.opts.Schema, TargetSchema) }

// relationOf names a node's relation on a path or, if that is nil, on the likeliest.
func (y yamlScope) relationOf(n *Node, path *jinja.Path) Relation {
	if n.Built != nil && (y.Packages[0].FromManifest || (n.Package.FromManifest && n.Kind == reader.Source)) {
		return newRelation(n.Built.Database, n.Built.Schema, n.Built.Identifier)
	}
	if n.Kind == reader.Source {
		part := func(e reader.Entry, keys ...string) string {
			for _, key := range keys {
				if v := e.Get(key); v != nil {
					return strings.TrimSpace(text(y.evaluate(path, v)))
				}
			}
			return ""
		}
		database := cmp.Or(part(n.Parent, "database", "project", "catalog"), y.database())
		schema := cmp.Or(part(n.Parent, "schema", "dataset"), part(n.Parent, "name"))
		identifier := cmp.Or(part(n.Entry, "identifier"), n.Name)
		rel := newRelation(database, schema, identifier)
		quoting := cmp.Or(n.Entry.Map("quoting").Get("identifier"), n.Parent.Map("quoting").Get("identifier"))
		rel.quoted = rel.quoted || quoting == true
		return rel
	}
	return newRelation(
		cmp.Or(text(y.settingOn(path, n, "target_database")), y.generated(path, n, "database", y.database())),
		cmp.Or(text(y.settingOn(path, n, "target_schema")), y.generated(path, n, "schema", y.schema())),
		y.generated(path, n, "alias", n.Name))
}

// settingOn returns a setting as it is on a path, if YAML gives it.
func (y yamlScope) settingOn(path *jinja.Path, n *Node, key string) value {
	v := n.Config.Field(key)
	for _, l := range slices.Backward(n.layers) {
		if l.key != key {
			continue
		}
		y.inProjectFile = l.inProjectFile
		if path != nil && text(y.evaluate(nil, l.written)) == text(v) { // no call of config() has replaced it
			return y.evaluate(path, l.written)
		}
		break
	}
	return v
}

// generated names a part of a node's relation with generate_<part>_name.
func (y yamlScope) generated(path *jinja.Path, n *Node, part, fallback string) string {
	macro := namingMacros[part]
	custom := y.settingOn(path, n, part)
	given, isText := custom.(string)
	switch isDefault := n.Version == "" && !y.overridden(n, macro); {
	case isDefault && custom == nil:
		return fallback // what dbt's own would give
	case isDefault && isText && part == "schema": // which does not look at the node
		name, known := y.defaultSchemas.Load(given)
		if !known {
			name, _ = y.defaultSchemas.LoadOrStore(given, y.callForName(path, n, macro, custom))
		}
		return cmp.Or(name.(string), fallback)
	case isDefault && isText && PlainName(given) && given != "None":
		return given
	}
	return cmp.Or(y.callForName(path, n, macro, custom), fallback)
}

var namingMacros = map[string]string{"database": "generate_database_name", "schema": "generate_schema_name", "alias": "generate_alias_name"}

// callForName returns "" if the macro fails or gives no name.
func (y yamlScope) callForName(path *jinja.Path, n *Node, macro string, custom value) (name string) {
	r := y.newRun(n, nil)
	_ = jinja.Run(r.global, path, func(s *state) {
		result := s.Call(r.global(s, macro), args{Positional: []value{custom, y.nodeObject(n)}})
		name = strings.TrimSpace(jinja.Str(result))
	})
	if name == "None" {
		return ""
	}
	return name
}

// nodeObject returns the node that a naming macro is given. Most never look into it.
func (c *Compiler) nodeObject(n *Node) value {
	fields := sync.OnceValue(func() value {
		fields := nodeValue(c, n, n.Config.Clone())
		fields.Set("identifier", n.Relation.Identifier)
		return fields
	})
	return &jinja.Object{Attr: func(s *state, name string) value {
		switch name {
		case "name":
			return n.Name
		case "is_latest_version":
			return n.Latest
		case "is_versioned":
			return n.Version != ""
		}
		return s.Attr(fields(), name)
	}}
}

// overridden reports whether the project has its own version of one of dbt's macros.
func (c *Compiler) overridden(n *Node, macro string) bool {
	if n.Package.Macros[macro] != nil || c.Packages[0].Macros[macro] != nil {
		return true
	}
	found, known := c.dispatchedOver.Load(macro)
	if !known {
		found = c.hasImplementation(macro)
		c.dispatchedOver.Store(macro, found)
	}
	return found == true
}

// hasImplementation reports whether dispatch finds a package's version of one of dbt's macros.
func (c *Compiler) hasImplementation(macro string) bool {
	return slices.ContainsFunc(c.searchOrder("dbt"), func(pkg *reader.Package) bool {
		return pkg.Name != "dbt" &&
			slices.ContainsFunc(c.prefixes(), func(prefix string) bool { return pkg.Macros[prefix+"__"+macro] != nil })
	})
}

// pointerOf names the view that shows a model's latest version, or returns "". Whether dbt makes one
// by default depends on its version, so it is taken to unless the project says no.
func (y yamlScope) pointerOf(n *Node) string {
	setting := reader.Entry{Dict: n.Config}.Map("latest_version_pointer")
	if !n.Latest || setting.Get("enabled") == false || n.Materialized() == "ephemeral" {
		return ""
	}
	name := cmp.Or(setting.Text("alias"), n.Name)
	if macro := "generate_latest_version_pointer_alias"; y.overridden(n, macro) {
		name = cmp.Or(y.callForName(nil, n, macro, setting.Get("alias")), name)
	}
	if strings.EqualFold(name, n.Relation.Identifier) {
		return ""
	}
	return name
}

// ForOtherTargets lists the other relations that a node has for some target or environment. A part may hold placeholders.
func (c *Compiler) ForOtherTargets(n *Node) []Relation {
	computed := func(e reader.Entry, keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return holdsJinja(e.Field(key), 0) })
	}
	if n.Kind == reader.Source {
		if !computed(n.Entry, "identifier") && !computed(n.Parent, "database", "project", "catalog", "schema", "dataset") {
			return nil
		}
	}
	return c.withAnyTarget().relationsOf(n, n.Relation)
}

// ForOtherRuns is like ForOtherTargets, but lets the variables take any value too, whatever this run is given.
// The relations of a run with no options come first.
func (c *Compiler) ForOtherRuns(n *Node) (relations []Relation) {
	if n.Definition != nil {
		return n.inOtherDatabases()
	}
	for _, other := range []*Compiler{c.withNoOptions(), c.withAnyVars()} {
		again := other.configure(n.Node, &scenario{}, n.Code)
		if !again.enabled {
			again = n
		}
		relations = append(relations, other.relationsOf(again, n.Relation)...)
	}
	return relations
}

// HasComputedIdentifier reports whether the last part of a node's relation could be another in another run.
func (c *Compiler) HasComputedIdentifier(n *Node) bool {
	if n.Kind == reader.Source {
		return holdsJinja(n.Entry.Field("identifier"), 0)
	}
	return n.Config.Field("alias") != nil || c.overridden(n, "generate_alias_name")
}

func (c *Compiler) relationsOf(n *Node, except Relation) (relations []Relation) {
	for path := range new(jinja.Explorer).Paths() {
		if rel := c.scopeOf(n.Package).relationOf(n, path); rel != except && !slices.Contains(relations, rel) {
			relations = append(relations, rel)
		}
	}
	return relations
}
