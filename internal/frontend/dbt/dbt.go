// Package dbt works out the columns of every model in a dbt project, and where each comes from.
package dbt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// Options say how a project is read.
type Options struct {
	// Dialect is a dialect's name. When it is empty, the manifest or the SQL decides.
	Dialect string
	// Fallback names the dialect to use when the project names no adapter.
	Fallback string
	// Target, Database and Schema describe dbt's target. Each is unknown when empty.
	Target, Database, Schema string
	// Vars are YAML mappings, as dbt's --vars takes. Later ones win.
	Vars []string
	// Env holds the only environment variables that templates can see.
	Env map[string]string
	// Unset names those that are known to have no value.
	Unset []string
	Marks []Mark
	// NotSensitive is the class of a column that is known to be harmless.
	NotSensitive string
	// Catalog describes tables that the project may read. It may be nil.
	Catalog *resolver.Catalog
	// SkipCrossCheck leaves out the second parse by the engine's own grammar.
	SkipCrossCheck bool
	// Focus, if not nil, picks the nodes that are analysed.
	Focus *Focus
}

// A Graph is an analysed project. It does not change, and is safe for concurrent use.
type Graph struct {
	Project *reader.Project
	Dialect parser.Dialect
	// DialectFrom says how the dialect was chosen. It is empty if nothing pointed to one.
	DialectFrom string
	// Nodes are the enabled nodes and the tables that they name, in order of id.
	Nodes     []*Node
	Disabled  []*compile.Node
	Exposures []*Exposure
	Warnings  []*source.Error

	// Upstream is set on a project that is there only for the lineage of others.
	Upstream bool

	byRef   map[resolver.Ref]*Node
	history *history
	// parts and unions are set on a graph that Join made.
	parts  []*Graph
	unions map[resolver.Ref]*union
}

// An Exposure is a use of nodes outside the warehouse.
type Exposure struct {
	ID, Name string
	At       source.Range
	Meta     *jinja.Dict
	Nodes    []*Node
}

// A Node is a relation, or an on-run hook, with its lineage.
type Node struct {
	*compile.Node
	// Ref is the node's name in the catalog. A part that only a profile could tell is empty.
	Ref resolver.Ref
	// Columns are in order. If the set is open, one of them is named resolver.AnyColumn.
	Columns []*Column
	// Parents are the nodes that it reads, and Children those that read it.
	Parents, Children []*Node
	// Unknown says why the lineage could not be worked out. Every column may then carry any input.
	Unknown *frontend.Fault
	// HookFault says why a hook could not be analysed, and HookReads what it was seen to name.
	HookFault *frontend.Fault
	HookReads []*Node
	// EngineRefusals are the places of SQL that govlint accepts and the engine's grammar does not.
	EngineRefusals []source.Range
	// UnreadCalls has a call of each function whose body is not known.
	UnreadCalls []frontend.UnreadCall
	// SupposedFault says why some run that changes a setting from its default could not be analysed.
	SupposedFault *frontend.Fault
	// Grantees are the roles that its config or a hook lets read it.
	Grantees []string
	// Served is set when a semantic model is built on it.
	Served bool
	// IsRead is set when the SQL of a model or a snapshot reads it.
	IsRead bool
	// Owner is the node whose hook writes this table.
	Owner *Node
	// Temporary is set when that table ends with the session.
	Temporary bool
	// Files are the macro files that the node depends on.
	Files []*source.File
	// FromManifest is set when compiled SQL stood in for code that could not be rendered.
	FromManifest bool

	index map[string]*Column
	base  *resolver.Table // the project catalog's entry
	// alsoListed are the catalog's entries that may be the node's, under the names of other runs.
	alsoListed []*resolver.Table
	same       *Node // another node with the same relation, which stands for this one
	requery    func() []*Query
	schedule
	joined
	outlined
}

// A Column is a column of a node. Its name has "*" in it if only the data can tell the whole name.
type Column struct {
	Name, Type, Description string
	Inputs                  []Input
	// At is where the column is first written, if SQL gives it.
	At source.Range
	// Declared is set on a marked column behind a star. Its inputs are those of the open set.
	Declared bool
	// Supposed is set on a column that only a run which changes a setting has. When says which, if this node's code does.
	Supposed bool
	When     string
	Marked
	// Fields are the marks on parts of a struct or of JSON.
	Fields       []FieldMark
	Declassified *resolver.Declassification
	// These are set where the spelling is the warehouse's own.
	exactName, exactType bool
}

// An Input is a column that another is computed from, or steered by.
type Input struct {
	Node   *Node
	Column string
	Use    resolver.Use
	resolver.Transform
	// Except and ByName mean what they do in a resolver.Read.
	Except []string
	ByName bool
	// Macros names the macros whose text holds Function.
	Macros []string
	// At is where the input is first named. Site.Macro is the macro that is called there.
	At source.Range
	resolver.Site
}

// Column finds a listed column in any letter case. It returns nil if there is none.
func (n *Node) Column(name string) *Column { return n.index[resolver.Fold(name)] }

// Rest returns the column that stands for the unlisted ones, or nil if there are none.
func (n *Node) Rest() *Column { return n.index[resolver.AnyColumn] }

// Queries returns the statements of the node's code and hooks. It works them out
// again, since they take more memory than all the rest and few are ever wanted.
func (n *Node) Queries() []*Query {
	if n.requery == nil {
		return nil
	}
	return n.requery()
}

// OpenOnlyByPatterns reports whether the node is open only because some of its names are patterns.
func (n *Node) OpenOnlyByPatterns() bool {
	rest := n.Rest()
	return rest != nil && len(rest.Inputs) == 0 && n.Code != nil && n.Unknown == nil
}

// Derived reports whether the node's columns come from other relations.
func (n *Node) Derived() bool {
	return n.Kind == reader.Model || n.Kind == reader.Snapshot || n.Kind == reader.Test || n.Kind == reader.Export || n.Kind == reader.Analysis || n.Owner != nil
}

// buildsNothing reports whether the node is a query whose rows are not stored: an analysis, or an audit of SQLMesh's.
func (n *Node) buildsNothing() bool {
	return n.Kind == reader.Analysis || n.Kind == reader.Test && n.Materialized() == "ephemeral" && n.Definition != nil
}

// Label returns the short name by which people know the node.
func (n *Node) Label() string {
	switch {
	case n.Definition != nil && n.Definition.Schema == "":
		return n.Name
	case n.Kind == reader.Source, n.Definition != nil && n.Kind != reader.Operation:
		return n.Parent.Text("name") + "." + n.Name
	case n.Kind == reader.Table:
		return n.Ref.String()
	case n.Version != "":
		return n.Name + ".v" + n.Version
	}
	return n.Name
}

// add returns the column of that name, which it adds if need be.
func (n *Node) add(name string) *Column {
	c := n.Column(name)
	if c == nil {
		if n.index == nil {
			n.index = map[string]*Column{}
		}
		c = &Column{Name: name}
		n.Columns = append(n.Columns, c)
		n.index[resolver.Fold(name)] = c
	}
	return c
}

// Analyse builds a project's graph. What cannot be analysed makes its node unknown; an error is one in opts.
func Analyse(project *reader.Project, opts Options) (*Graph, error) {
	vars, err := ParseVars(opts.Vars)
	if err != nil {
		return nil, err
	}
	plan := plan{Options: opts, project: project, vars: vars, history: newHistory(project, opts.Focus)}
	from, err := plan.chooseDialect()
	if err != nil {
		return nil, err
	}
	plan.mayRebuild = from == "" || slices.ContainsFunc(project.Nodes, isListedSource)
	var b *builder
	if from == "" {
		b, from = plan.buildGuessing()
	} else {
		b = plan.build()
	}
	b = cmp.Or(b.withOpenSources(), b)
	g := b.finish()
	g.DialectFrom = from
	return g, nil
}

// ParseVars reads YAML mappings of variables. Later ones win.
func ParseVars(texts []string) (*jinja.Dict, error) {
	vars := &jinja.Dict{}
	for _, text := range texts {
		v, err := reader.ParseValue(text)
		given, ok := v.(*jinja.Dict)
		if err != nil || !ok && v != nil {
			return nil, fmt.Errorf("--vars takes a YAML mapping with a space after each colon, such as '{region: eu}'")
		}
		vars.Update(given)
	}
	jinja.Freeze(vars)
	return vars, nil
}

// Reaches reports whether test holds for any node upstream of n, or for n.
func (n *Node) Reaches(test func(*Node) bool) bool {
	return slices.ContainsFunc(n.Ancestry(), test)
}

// Ancestry returns n and every node upstream of it, nearest first.
func (n *Node) Ancestry() []*Node {
	return frontend.Reachable(n, func(n *Node) []*Node { return n.Parents })
}

// Offspring returns n and every node downstream of it, nearest first.
func (n *Node) Offspring() []*Node {
	return frontend.Reachable(n, func(n *Node) []*Node { return n.Children })
}
