package compile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A run is dbt's context for one render.
type run struct {
	yamlScope
	node      *Node     // nil for a value in YAML
	code      *Code     // nil unless the node's SQL or a hook is rendered
	warehouse Warehouse // nil until every node is configured, when execute is false
	// parsing is set while the node's own code is rendered for its config and its references.
	parsing bool
	names   map[string]value // the globals that have been looked up
	vars    map[string]value
	calls   []layer // what config() has been given

	// private is set once the template has tried to change a shared value, and then gets copies.
	private bool

	nodes    []*Node
	queries  []string
	schemas  map[string]string // the schema that a listing of tables keeps to, by its result's name
	files    []*reader.File
	help     string // for the error that ended the render
	anyTable bool   // that error is a reference by a name that is not known
}

func (y yamlScope) newRun(n *Node, warehouse Warehouse) *run {
	return &run{yamlScope: y, node: n, warehouse: warehouse, names: map[string]value{}}
}

// render renders code in a new run, and once more if it turns out to change shared values.
func (y yamlScope) render(code *Code, n *Node, warehouse Warehouse, path *jinja.Path) (*run, *jinja.Output, error) {
	config := n.Config
	for private := false; ; private = true {
		r := y.newRun(n, warehouse)
		r.code = code
		r.private = private
		render := code.template.Render
		if warehouse == nil {
			r.parsing = true
			n.Config = config.Clone()
			render = code.template.Rehearse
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
	return &jinja.Object{Attr: func(_ *state, attr string) value {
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
	if v == nil && r.code != nil && r.code.builds && strings.Contains(name, "_") && len(r.Missing) == 0 && !isNone(name) {
		v = r.adapterMacro(name)
	}
	if v == nil && !isNone(name) {
		v = undefined(name)
	}
	r.names[name] = v
	return v
}

// isNone reports whether dbt defines a name, and outside a materialization gives it no value.
func isNone(name string) bool {
	return name == "sql" || name == "compiled_code" || name == "defer_relation"
}

// builtin returns a member of dbt's context, or nil.
func (r *run) builtin(s *state, name string) value {
	switch name {
	case "ref", "source":
		return &jinja.Object{
			Call: func(s *state, a args) value { return r.refer(s, referenceOf(name, a)) },
			Attr: func(_ *state, attr string) value { return harmless(name + "." + attr) }, // packages reach dbt's own settings this way
		}
	case "var":
		return &jinja.Object{Call: r.variable, Attr: object(name, "has_var", function(func(_ *state, a args) value {
			_, ok := r.findVar(text(a.Get(0, "")))
			return ok
		})).Attr}
	case "env_var":
		return function(r.envVar)
	case "target", "env":
		return r.target()
	case "execute":
		return r.warehouse != nil
	case "adapter":
		return &jinja.Object{Attr: r.adapterAttr}
	case "api":
		return r.api()
	case "column":
		return r.columnClass()
	case "builtins":
		return mapping(func(s *state, attr string) value { return cmp.Or(r.builtin(s, attr), undefined(attr)) })
	case "context":
		return mapping(r.global)
	case "project_name":
		return r.Packages[0].Name
	case "graph":
		if r.warehouse == nil {
			return jinja.NewDict("nodes", &jinja.Dict{}, "sources", &jinja.Dict{})
		}
		graph, _ := r.shared(s, r.graphFor()).(*jinja.Dict)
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

// mapping returns what dbt hands over as a dict, and this package makes on demand.
func mapping(lookup func(*state, string) value) *jinja.Object {
	return &jinja.Object{Mapping: true, Attr: func(s *state, attr string) value {
		if attr == "keys" || attr == "values" || attr == "items" {
			s.Fail("listing all that is in one of dbt's own mappings is not supported")
		}
		return withGet(s, attr, lookup)
	}}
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
		return r.shared(s, jinja.Freeze(withoutNone(nodeValue(r.Compiler, n, r.config(s)))))
	case "sql", "compiled_code":
		if r.code != nil && r.code.builds { // what the model selects is what its relation then holds
			return "select * from " + r.print(n.Relation)
		}
	case "pre_hooks", "post_hooks": // they are checked apart
		return jinja.NewList()
	case "results", "schemas", "database_schemas":
		if n.Kind == reader.Operation && r.warehouse != nil {
			return r.outcome(s, name)
		}
	case "config":
		return &jinja.Object{Call: r.setConfig, Attr: r.configAttr}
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
