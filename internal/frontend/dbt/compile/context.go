package compile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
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

	// copiesShared is set once the template has tried to change a shared value, and then gets copies.
	copiesShared bool

	nodes    []*Node
	queries  []string
	schemas  map[string]string // the schema that a listing of tables keeps to, by its result's name
	files    []*source.File
	missing  string // the model or source whose lack ended it
	help     string // for the error that ended the render
	anyTable bool   // that error is a reference by a name that is not known
}

func (y yamlScope) newRun(n *Node, warehouse Warehouse) *run {
	return &run{yamlScope: y, node: n, warehouse: warehouse, names: map[string]value{}}
}

// render renders code in a new run, and once more if it turns out to change shared values.
func (y yamlScope) render(code *Code, n *Node, warehouse Warehouse, path *jinja.Path) (*run, *jinja.Output, error) {
	config := n.Config
	private := false
	for {
		r := y.newRun(n, warehouse)
		r.code = code
		r.copiesShared = private
		render := code.template.Render
		if warehouse == nil {
			r.parsing = true
			n.Config = config.Clone()
			render = code.template.Rehearse
		}
		out, err := render(r.global, path)
		e, ok := errors.AsType[*jinja.Error](err)
		changedShared := ok && e.Frozen
		if private || !changedShared {
			return r, out, err
		}
		private = true
		path.Rewind()
	}
}

// shared returns a frozen value or, if this run changes shared values, a copy of it.
func (r *run) shared(s *state, v value) value {
	if r.copiesShared {
		return s.Copy(v)
	}
	return v
}

// global looks a name up as dbt does: the node's package and the root may override dbt's own.
func (r *run) global(s *state, name string) value {
	v, ok := r.names[name]
	if ok {
		return v
	}
	v = r.macroIn(s, name, r.pkg, r.Packages[0])
	if v == nil {
		v = r.builtin(s, name)
	}
	if v == nil {
		v = r.namespace(name)
	}
	if v == nil {
		v = r.globalMacro(s, name)
	}
	if v == nil && r.mayBeAdapterMacro(name) {
		v = r.adapterMacro(name)
	}
	if v == nil && r.mayComeWithDbt(name) {
		v = optional(name, undefined(name))
	}
	if v == nil && !isNone(name) {
		v = undefined(name)
	}
	r.names[name] = v
	return v
}

// mayBeAdapterMacro reports whether an undefined name is likely a macro that comes with dbt's adapter.
// Materializations call many of those, and no package can be the source once all are installed.
func (r *run) mayBeAdapterMacro(name string) bool {
	inMaterialization := r.code != nil && r.code.isMaterialization
	return inMaterialization && strings.Contains(name, "_") && len(r.Missing) == 0 && !isNone(name)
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
			// Packages reach dbt's own settings through these attributes.
			Attr: func(_ *state, attr string) value { return harmless(name + "." + attr) },
		}
	case "var":
		hasVar := function(func(_ *state, a args) value {
			_, ok := r.findVar(text(a.Get(0, "")))
			return ok
		})
		return &jinja.Object{Call: r.variable, Attr: object(name, "has_var", hasVar).Attr}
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
	return r.sharedBuiltin(name)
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
		if r.code != nil && r.code.isMaterialization { // what the model selects is what its relation then holds
			return "select * from " + r.print(n.Relation)
		}
	case "pre_hooks", "post_hooks": // they are checked apart
		return jinja.NewList()
	case "results", "schemas", "database_schemas":
		if n.Kind == reader.Operation && r.warehouse != nil {
			return r.runResults(s, name)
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
