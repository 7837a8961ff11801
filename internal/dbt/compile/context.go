package compile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/dbt/reader"
	"github.com/govlint/govlint/internal/jinja"
	"github.com/govlint/govlint/internal/nearest"
)

// A run is dbt's context for one render.
type run struct {
	*Compiler
	pkg       *reader.Package
	node      *Node                  // nil for a value in YAML
	warehouse Warehouse              // nil in the parse pass, when execute is false
	names     map[string]jinja.Value // the globals that have been looked up
	vars      map[string]jinja.Value

	// private is set once the template has tried to change a shared value, and then gets copies.
	private bool

	nodes    []*Node
	queries  []string
	schemas  map[string]string // the schema that a listing of tables keeps to, by its result's name
	files    []*reader.File
	help     string // for the error that ended the render
	anyTable bool   // that error is a reference by a name that is not known
}

func (c *Compiler) newRun(pkg *reader.Package, n *Node, warehouse Warehouse) *run {
	return &run{Compiler: c, pkg: pkg, node: n, warehouse: warehouse, names: map[string]jinja.Value{}}
}

// render renders a template in a new run, and once more if it turns out to change shared values.
func (c *Compiler) render(t *jinja.Template, n *Node, warehouse Warehouse, path *jinja.Path) (*run, *jinja.Output, error) {
	config := n.Config
	for private := false; ; private = true {
		r := c.newRun(n.Package, n, warehouse)
		render := t.Render
		if r.private = private; warehouse == nil {
			n.Config, render = config.Clone(), t.Rehearse
		}
		out, err := render(r.global, path)
		if e, ok := errors.AsType[*jinja.Error](err); private || !ok || !e.Frozen {
			return r, out, err
		}
		path.Rewind()
	}
}

// shared returns a frozen value as this run may have it.
func (r *run) shared(s *state, v value) value {
	if r.private {
		return s.Copy(v)
	}
	return v
}

type (
	state = jinja.State
	args  = jinja.Args
	value = jinja.Value
)

func function(f jinja.Func) value { return f }

func returning(v value) value { return function(func(*state, args) value { return v }) }

func undefined(name string) value { return jinja.Undefined{Name: name} }

// object returns an object with the given alternating names and attributes.
func object(name string, attributes ...value) *jinja.Object {
	d := jinja.NewDict(attributes...)
	return &jinja.Object{Text: name, Attr: func(_ *state, attr string) value {
		if v, ok := d.Lookup(attr); ok {
			return v
		}
		return undefined(name + "." + attr)
	}}
}

func harmless(name string) *jinja.Unknown { return &jinja.Unknown{Name: name, Text: jinja.Harmless} }

// global looks a name up as dbt does: the node's package and the root may override dbt's own.
func (r *run) global(s *state, name string) value {
	v, ok := r.names[name]
	if ok {
		return v
	}
	if v = r.macroIn(s, name, r.pkg, r.Packages[0]); v == nil {
		v = r.builtin(s, name)
	}
	if v == nil {
		v = r.namespace(name)
	}
	if v == nil {
		v = r.ownMacro(s, "dbt", name)
	}
	if v == nil {
		v = undefined(name)
	}
	r.names[name] = v
	return v
}

// builtin returns a member of dbt's context, or nil.
func (r *run) builtin(s *state, name string) value {
	switch name {
	case "ref", "source":
		return &jinja.Object{
			Text: name, Call: func(s *state, a args) value { return r.refer(s, referenceOf(name, a)) },
			Attr: func(_ *state, attr string) value { return harmless(name + "." + attr) }, // packages reach dbt's own settings this way
		}
	case "var":
		return &jinja.Object{Text: name, Call: r.variable, Attr: object(name, "has_var", function(func(_ *state, a args) value {
			_, ok := r.findVar(text(a.Get(0, "")))
			return ok
		})).Attr}
	case "env_var":
		return function(r.envVar)
	case "target":
		return r.target()
	case "execute":
		return r.warehouse != nil
	case "adapter":
		return &jinja.Object{Text: name, Attr: r.adapterAttr}
	case "api":
		return r.api()
	case "builtins":
		return &jinja.Object{Text: name, Attr: func(s *state, attr string) value { return cmp.Or(r.builtin(s, attr), undefined(attr)) }}
	case "context":
		return &jinja.Object{Text: name, Attr: func(s *state, attr string) value { return withGet(s, attr, r.global) }}
	case "project_name":
		return r.Packages[0].Name
	case "graph":
		if r.warehouse == nil {
			return jinja.NewDict("nodes", &jinja.Dict{}, "sources", &jinja.Dict{})
		}
		graph, _ := r.shared(s, r.graph()).(*jinja.Dict)
		return graph.Clone() // packages keep their caches in it
	case "render":
		return function(func(s *state, a args) value { return r.expand(s, a.Get(0, ""), false) })
	case "run_query", "statement", "load_result":
		return function(func(s *state, a args) value { return r.query(s, name, a) })
	}
	if v := r.nodeBuiltin(s, name); v != nil {
		return v
	}
	return r.common(name)
}

// withGet looks up an attribute of something that also has a mapping's get.
func withGet(s *state, attr string, lookup func(*state, string) value) value {
	if attr != "get" {
		return lookup(s, attr)
	}
	return function(func(s *state, a args) value {
		if v := lookup(s, text(a.Get(0, "name"))); jinja.Defined(v) {
			return v
		}
		return a.Or(1, "default", nil)
	})
}

func (r *run) nodeBuiltin(s *state, name string) value {
	n := r.node
	if n == nil {
		return nil
	}
	switch name {
	case "this":
		return r.relationValue(n.Relation, n)
	case "schema":
		return n.Relation.Schema
	case "database":
		return n.Relation.Database
	case "model":
		if r.warehouse == nil { // its config may still change
			return r.shared(s, nodeValue(n))
		}
		return r.shared(s, n.value())
	case "config":
		return &jinja.Object{Text: name, Call: r.setConfig, Attr: r.configAttr}
	case testArguments:
		if n.Generic != nil {
			return r.argumentsOf(s, n.Generic)
		}
	case "is_incremental":
		return function(func(s *state, _ args) value {
			plain := slices.Contains([]string{"", "view", "table", "ephemeral"}, n.Materialized())
			return r.warehouse != nil && !plain && s.Decide("is_incremental()", false)
		})
	}
	return nil
}

func (r *run) setConfig(s *state, a args) value {
	if r.warehouse != nil {
		return ""
	}
	given, _ := a.Get(0, "").(*jinja.Dict)
	for _, settings := range []*jinja.Dict{given, a.Named} {
		for key, v := range settings.All() {
			if key == "enabled" {
				v = v == nil || s.Truth(jinja.Native(v))
			}
			set(r.node.Config, text(key), s.Copy(v))
		}
	}
	return ""
}

func (r *run) configAttr(_ *state, attr string) value {
	config := r.node.Config
	meta, _ := config.Get("meta").(*jinja.Dict)
	switch attr {
	case "get", "require", "meta_get", "meta_require":
		return function(func(s *state, a args) value {
			key := a.Get(0, "name")
			v := meta.Get(key)
			if own := config.Get(key); own != nil && !strings.HasPrefix(attr, "meta_") {
				v = own
			}
			if v == nil && !strings.HasPrefix(attr, "meta_") {
				v = r.node.configDefault(text(key))
			}
			if v == nil {
				return a.Or(1, "default", nil)
			}
			return s.Copy(v)
		})
	case "set":
		return function(func(s *state, a args) value {
			return r.setConfig(s, args{Named: jinja.NewDict(a.Get(0, "name"), a.Get(1, "value"))})
		})
	case "persist_relation_docs", "persist_column_docs":
		return returning(false)
	case "model":
		return nodeValue(r.node)
	}
	return cmp.Or(config.Get(attr), r.node.configDefault(attr), undefined("config."+attr))
}

func (r *run) refer(s *state, ref reference) value {
	if r.warehouse == nil {
		if r.node != nil {
			r.node.references = append(r.node.references, ref)
		}
		return r.relationValue(Relation{Database: r.database(), Schema: cmp.Or(ref.source, r.schema()), Identifier: ref.name}, nil)
	}
	if n := r.find(r.pkg, ref); n != nil {
		if r.nodes = append(r.nodes, n); n.Kind == reader.Source && r.holdsSQL(n) {
			r.help, r.anyTable = "give the source a plain name, or set its quoting to true", true
			s.Fail("the name of the source %s.%s is pasted into the query without quotes, and is more than a name", ref.source, ref.name)
		}
		return r.relationValue(n.Relation, n)
	}
	if ref.pkg != "" && r.Package(ref.pkg) == nil && !slices.Contains(r.Missing, ref.pkg) {
		// A model of another project has no SQL here, and is read as a source is.
		return r.relationValue(Relation{Database: r.database(), Schema: ref.pkg, Identifier: ref.name}, nil)
	}
	r.failReference(s, ref)
	return nil
}

func (r *run) failReference(s *state, ref reference) {
	what := "the model " + ref.name
	if ref.source != "" {
		what = "the source " + ref.source + "." + ref.name
	}
	if strings.Contains(strings.ToLower(what), jinja.UnknownPrefix) {
		r.help, r.anyTable = "if the name comes from a variable, pass it with --vars", true
		s.Fail("the name of a model or source is known only in a real run")
	}
	if slices.ContainsFunc(r.Disabled, ref.matches) {
		r.help = "enable it, or pass the variables that do with --vars"
		s.Raise(what + " is disabled")
	}
	names := make([]string, len(r.Nodes))
	for i, n := range r.Nodes {
		names[i] = n.Name
	}
	r.help = "define it, or correct the name"
	if near := nearest.Word(ref.name, names); len(r.Missing) > 0 {
		r.help = r.installHelp()
	} else if near != "" && near != ref.name {
		r.help = "did you mean " + near + "?"
	}
	s.Fail("%s does not exist", what)
}

// findVar looks on the command line, in the root project, and then in the package.
func (r *run) findVar(name string) (value, bool) {
	if v, ok := r.opts.Vars.Lookup(name); ok {
		return v, true
	}
	for _, pkg := range []*reader.Package{r.Packages[0], r.pkg} {
		vars, _ := pkg.Settings.Get("vars").(*jinja.Dict)
		scoped, _ := vars.Get(r.pkg.Name).(*jinja.Dict)
		if v, ok := scoped.Lookup(name); ok {
			return v, true
		}
		if v, ok := vars.Lookup(name); ok {
			return v, true
		}
	}
	return nil, false
}

func (r *run) variable(s *state, a args) value {
	name := text(a.Get(0, "var_name"))
	if v, ok := r.vars[name]; ok {
		return v
	}
	v, ok := r.findVar(name)
	if !ok {
		return a.Or(1, "default", &jinja.Unknown{Name: "var('" + name + "')"})
	}
	if r.vars == nil {
		r.vars = map[string]value{}
	}
	if _, isText := v.(string); isText { // dbt does not look inside a list or a mapping
		v = r.expand(s, v, false)
	} else {
		v = r.shared(s, v)
	}
	r.vars[name] = v
	return v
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

func (r *run) envVar(_ *state, a args) value {
	name := text(a.Get(0, "var"))
	if v, ok := r.opts.Env[name]; ok {
		return v
	}
	fallback := a.Or(1, "default", nil)
	if slices.Contains(r.opts.Unset, name) && fallback != nil {
		return fallback
	}
	// Production is where the variable is set, so a test on it takes both sides even when it has a default.
	return &jinja.Unknown{Name: "env_var('" + name + "')", Guess: fallback}
}

func (r *run) target() value {
	known := func(attr, given, guess string) value {
		if given != "" {
			return given
		}
		return &jinja.Unknown{Name: "target." + attr, Guess: guess}
	}
	lookup := func(_ *state, attr string) value {
		switch attr {
		case "type":
			return r.opts.Adapter
		case "name", "target_name":
			return known("name", r.opts.Target, "prod")
		case "schema", "dataset":
			return known("schema", r.opts.Schema, TargetSchema)
		case "database", "dbname", "project", "catalog":
			return known("database", r.opts.Database, TargetDatabase)
		case "profile_name":
			return text(r.Packages[0].Settings.Get("profile"))
		}
		return harmless("target." + attr)
	}
	return &jinja.Object{Mapping: true, Attr: func(s *state, attr string) value { return withGet(s, attr, lookup) }}
}
