// Package compile gives a dbt project's nodes their configuration and relations, and renders their Jinja.
package compile

import (
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/frontend/dbt/library"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// These placeholders stand in the rendered SQL for what only a profile or a real run could tell.
const (
	TargetDatabase = jinja.NamePrefix + "database"
	TargetSchema   = jinja.NamePrefix + "schema"
	// Queried is printed for a value that a query returns.
	Queried = jinja.UnknownPrefix + "query"
)

// Options describe the dbt run that the compiler imitates.
type Options struct {
	// Adapter is the warehouse type, such as "snowflake".
	Adapter string
	// Target, Database and Schema are unknown when empty.
	Target, Database, Schema string
	Vars                     *jinja.Dict
	// Env holds the only environment variables that templates can see.
	Env map[string]string
	// Unset names those that are known to have no value.
	Unset []string
	// Share may be nil.
	Share Share
}

// A Compiler holds a configured project. It is safe for concurrent use.
type Compiler struct {
	*reader.Project
	opts Options
	// Nodes are those that are enabled, or that a run could switch on, in order of id.
	// Of the tests, they have those that store their failing rows.
	Nodes    []*Node
	Disabled []*Node

	byName                map[reference][]*Node // by source and name alone
	byID                  map[string]*Node
	templates             sync.Map // text to func() (*jinja.Template, error)
	hookTemplates         sync.Map // source.Range to *Code
	aboutTests            sync.Map // *source.File to whether it speaks of tests
	defaultSchemas        sync.Map // a custom schema to the name that dbt's own macro gives it
	dispatchedOver        sync.Map // a macro of dbt's to whether a package has a version of it
	library               library.Library
	graph, graphWithTests func() jinja.Value
	// functionsMade has the beginning of each CREATE FUNCTION in the macros and the project files.
	functionsMade func() string
	// mayBeEnabled are the nodes that have Supposed set.
	mayBeEnabled []*Node

	// A compiler with anyTarget does not guess the target's name or an environment variable's value.
	// One with anyVars does not know a variable's value either. Both serve only to list the names that a relation can have.
	anyTarget, anyVars                        bool
	withAnyTarget, withNoOptions, withAnyVars func() *Compiler
}

// A Node is a node with its configuration.
type Node struct {
	*reader.Node
	Config   *jinja.Dict
	Relation Relation
	Tags     []string
	Meta     *jinja.Dict
	Code     *Code // nil unless the node has SQL
	Hooks    []Hook
	// Pointer names the view, beside the relation, that shows a model's latest version.
	Pointer string
	// Supposed is set on a disabled node that a run could switch on, and says how.
	Supposed Suppositions
	// Needs lists the nodes that it is known to refer to before it is rendered.
	Needs []*Node

	enabled    bool
	references []reference
	layers     []layer
	// varies is set when a setting that templates may read depends on the target.
	varies bool
	// materialized is set once Config is final, since every look-up of a table asks for it.
	materialized *string
	// value is the frozen nodeValue. It may be called only once every node is configured.
	value func() jinja.Value
}

// Materialized returns how the node is built.
func (n *Node) Materialized() string {
	if n.materialized != nil {
		return *n.materialized
	}
	return n.Setting("materialized")
}

// Setting returns a config value as text, or "".
func (n *Node) Setting(key string) string { return text(n.Config.Field(key)) }

// New configures every node, as dbt parse does.
func New(project *reader.Project, opts Options) *Compiler {
	c := &Compiler{Project: project, opts: opts, byName: map[reference][]*Node{}, byID: map[string]*Node{}}
	c.functionsMade = sync.OnceValue(c.findFunctionsMade)
	c.graph = sync.OnceValue(c.buildGraph)
	c.graphWithTests = sync.OnceValue(c.withTests)
	c.prepareNaming()
	written := slices.DeleteFunc(c.renderNames(), c.share().Omits)
	all := make([]*Node, len(written))
	switchedOn := make([]*Node, len(written))
	parallel.Each(len(all), func(i int) { all[i], switchedOn[i] = c.configured(written[i]) })
	for _, n := range all {
		if n.enabled {
			c.seekReferences(n)
			c.add(n)
		} else if n.Kind != reader.Test {
			c.Disabled = append(c.Disabled, n)
		}
	}
	for _, n := range switchedOn {
		if n != nil && c.byID[n.ID] == nil {
			c.seekReferences(n)
			c.mayBeEnabled = append(c.mayBeEnabled, n)
			c.Nodes = append(c.Nodes, n)
		}
	}
	slices.SortStableFunc(c.Nodes, func(a, b *Node) int { return strings.Compare(a.ID, b.ID) })
	c.dropDisabledTests()
	for _, n := range c.Nodes {
		n.Needs = c.needs(n.Package, n.references)
		n.value = sync.OnceValue(func() jinja.Value { return jinja.Freeze(nodeValue(c, n, n.Config)) })
		if n.Definition != nil {
			n.Needs = c.withIDs(n.Definition.Needs)
		}
		if n.Built != nil && n.Package.FromManifest {
			n.Needs = append(n.Needs, c.withIDs(n.Built.Needs)...)
		}
	}
	for _, n := range c.Disabled {
		n.Needs = c.needs(n.Package, n.references)
	}
	return c
}

func (c *Compiler) add(n *Node) {
	c.Nodes = append(c.Nodes, n)
	c.byID[n.ID] = n
	key := reference{name: n.Name}
	if n.Kind == reader.Source {
		key.source = n.Parent.Text("name")
	}
	c.byName[key] = append(c.byName[key], n)
}

func (c *Compiler) prepareNaming() {
	c.withAnyTarget = sync.OnceValue(func() *Compiler {
		other := c.For(c.opts.Adapter)
		other.anyTarget = true
		return other
	})
	c.withNoOptions = sync.OnceValue(func() *Compiler {
		other := c.For(c.opts.Adapter)
		other.opts = Options{Adapter: c.opts.Adapter, Database: c.opts.Database, Schema: c.opts.Schema}
		return other
	})
	c.withAnyVars = sync.OnceValue(func() *Compiler {
		other := c.withNoOptions().For(c.opts.Adapter)
		other.anyTarget = true
		other.anyVars = true
		return other
	})
}

func (c *Compiler) withIDs(ids []string) (nodes []*Node) {
	for _, id := range ids {
		if n := c.byID[id]; n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// Exposed returns the nodes that an exposure or a semantic model depends on.
func (c *Compiler) Exposed(e *reader.Exposure) []*Node {
	written := scanReferences(strings.Join(append(reader.Texts(e.Get("depends_on")), e.Text("model")), "\n"))
	return append(c.needs(e.Package, written), c.withIDs(e.Needs)...)
}

// template parses text that many nodes may share, such as a setting or a hook.
func (c *Compiler) template(source string) (*jinja.Template, error) {
	parse, ok := c.templates.Load(source)
	if !ok {
		parse, _ = c.templates.LoadOrStore(source, sync.OnceValues(func() (*jinja.Template, error) {
			return jinja.Parse(source)
		}))
	}
	return parse.(func() (*jinja.Template, error))()
}

// For returns a compiler that renders the same nodes for another adapter.
func (c *Compiler) For(adapter string) *Compiler {
	other := &Compiler{
		Project: c.Project, opts: c.opts, Nodes: c.Nodes, Disabled: c.Disabled, byName: c.byName, byID: c.byID,
		graph: c.graph, graphWithTests: c.graphWithTests, mayBeEnabled: c.mayBeEnabled,
	}
	other.opts.Adapter = adapter
	other.prepareNaming()
	return other
}
