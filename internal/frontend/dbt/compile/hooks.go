package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A Stage says when a hook runs.
type Stage uint8

// The stages. Building is that of a materialization which is not dbt's own.
const (
	Before Stage = iota
	Building
	After
)

// A Hook is SQL that dbt runs for a node, besides the node's own.
type Hook struct {
	*Code
	Stage Stage
	// Source is the hook's template.
	Source string
	// Supposed is set on a hook that the node has only if a run switches a variable.
	Supposed Suppositions
}

func (c *Compiler) hooksOf(n *Node) (hooks []Hook) {
	add := func(stage Stage, key string) {
		for _, written := range reader.Items(n.Config.Get(key)) {
			if source := hookSource(written); source != "" {
				hooks = append(hooks, Hook{Code: c.hookCode(n, source), Stage: stage, Source: source})
			}
		}
	}
	add(Before, "pre-hook")
	add(Before, "sql_header")
	if code := c.materializationOf(n); code != nil {
		hooks = append(hooks, Hook{Code: code, Stage: Building})
	}
	add(After, "post-hook")
	return hooks
}

func hookSource(hook value) string {
	if source, ok := hook.(string); ok && strings.HasPrefix(source, `{"`) {
		if parsed, ok := jinja.FromJSON(source); ok {
			hook = parsed
		}
	}
	if d, ok := hook.(*jinja.Dict); ok {
		hook = d.Get("sql")
	}
	return strings.TrimSpace(text(hook))
}

// addHooksOf adds the hooks that only another configuration of the node has.
func (n *Node) addHooksOf(other *Node, given Suppositions) {
	for _, hook := range other.Hooks {
		if !slices.ContainsFunc(n.Hooks, func(own Hook) bool { return own.Source == hook.Source }) {
			hook.Supposed = given
			n.Hooks = append(n.Hooks, hook)
		}
	}
}

// hookCode finds a hook's text in the files that could have given it.
func (c *Compiler) hookCode(n *Node, text string) *Code {
	for _, file := range []*source.File{n.At.File, n.Entry.Place().File, n.Package.File, c.Packages[0].File} {
		if file == nil {
			continue
		}
		if i := strings.Index(file.Text, text); i >= 0 {
			at := source.Range{File: file, Span: source.Span{Start: i, End: i + len(text)}}
			code, parsed := c.hookTemplates.Load(at) // one in dbt_project.yml is many models'
			if !parsed {
				code, _ = c.hookTemplates.LoadOrStore(at, fileCode(at))
			}
			return new(*code.(*Code))
		}
	}
	at := n.At.File.Find("post_hook")
	if at.End == 0 {
		at = n.At.File.Find("pre_hook")
	}
	return c.generatedCode(text, at)
}

// materializationOf returns the code that builds a model, if any of it is the project's or a package's.
func (c *Compiler) materializationOf(n *Node) *Code {
	kind := cmp.Or(n.Materialized(), "view")
	if n.Kind != reader.Model || n.Python || kind == "ephemeral" {
		return nil
	}
	var source string
	pkg, macro := c.findMaterialization(kind)
	switch {
	case pkg != nil:
		source = "{% do context['" + pkg.Name + "']['" + macro + "']() %}"
	case kind == "view" && c.overridden(n, "create_view_as"):
		source = "{{ create_view_as(this, sql) }}"
	case (kind == "table" || kind == "incremental") && c.overridden(n, "create_table_as"):
		source = "{{ create_table_as(false, this, sql) }}"
	default:
		return nil
	}
	code := c.generatedCode(source, n.At.File.Find(kind))
	code.isMaterialization = true
	return code
}

// findMaterialization prefers one for this adapter, and then the root's. No package replaces one of dbt's own.
func (c *Compiler) findMaterialization(kind string) (*reader.Package, string) {
	builtIn := slices.Contains([]string{"view", "table", "incremental", "materialized_view"}, kind)
	for _, prefix := range c.prefixes() {
		macro := reader.MaterializationName(kind, prefix)
		for i, pkg := range c.Packages {
			if pkg.Macros[macro] != nil && pkg.Name != "dbt" && (i == 0 || !builtIn) {
				return pkg, macro
			}
		}
	}
	return nil, ""
}

// adapterMacro stands for a macro of dbt's or of an adapter's that a materialization calls and this package
// lacks. Such a macro is taken to do its work on the model's own relation, unless it is given another.
func (r *run) adapterMacro(name string) value {
	return function(func(s *state, a args) value {
		given := slices.Clone(a.Positional)
		for _, v := range a.Named.All() {
			given = append(given, v)
		}
		for _, v := range given {
			if o, ok := v.(*jinja.Object); ok {
				if rel, ok := o.Data.(Relation); ok && rel.Identifier != "" && !r.node.Owns(rel) {
					return s.Call(undefined(name), a)
				}
			}
		}
		return &jinja.Unknown{Name: name + "()", Text: " "}
	})
}

// Owns reports whether a relation is the node's own, or one of those that dbt builds it in.
func (n *Node) Owns(rel Relation) bool {
	table, _, temporary := strings.Cut(strings.ToLower(rel.Identifier), "__dbt_")
	return strings.EqualFold(table, n.Relation.Identifier) && (temporary || strings.EqualFold(rel.Schema, n.Relation.Schema))
}
