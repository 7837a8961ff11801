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

// Placeholders stand for what only a profile or a real run could tell. Those of unknown values have one length.
const (
	TargetDatabase = jinja.NamePrefix + "database"
	TargetSchema   = jinja.NamePrefix + "schema"
	// Queried is printed for a value that a query returns.
	Queried = jinja.UnknownPrefix + "query"
)

// Options describe the run that is imagined.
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
	library               library.Library
	graph, graphWithTests func() jinja.Value
	// switchedOn are the nodes that have Supposed set.
	switchedOn []*Node

	// anyTarget is set on a compiler that guesses no value for the target's name or an environment
	// variable, and anyVars on one that knows no variable's either. They only name relations.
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

// text is jinja.Str, but "" for what is absent.
func text(v jinja.Value) string {
	if v == nil || !jinja.Defined(v) {
		return ""
	}
	return jinja.Str(v)
}

// New configures every node, as dbt parse does.
func New(project *reader.Project, opts Options) *Compiler {
	c := &Compiler{Project: project, opts: opts, byName: map[reference][]*Node{}, byID: map[string]*Node{}}
	c.graph = sync.OnceValue(c.buildGraph)
	c.graphWithTests = sync.OnceValue(c.withTests)
	c.prepareNaming()
	written := c.withNames()
	all, switchedOn := make([]*Node, len(written)), make([]*Node, len(written))
	parallel.Each(len(all), func(i int) { all[i], switchedOn[i] = c.configured(written[i]) })
	for _, n := range all {
		if n.enabled {
			c.add(n)
		} else if n.Kind != reader.Test {
			c.Disabled = append(c.Disabled, n)
		}
	}
	for _, n := range switchedOn {
		if n != nil && c.byID[n.ID] == nil {
			c.switchedOn = append(c.switchedOn, n)
			c.Nodes = append(c.Nodes, n)
		}
	}
	slices.SortStableFunc(c.Nodes, func(a, b *Node) int { return strings.Compare(a.ID, b.ID) })
	c.dropIdleTests()
	for _, n := range c.Nodes {
		n.Needs = c.needs(n.Package, n.references)
		n.value = sync.OnceValue(func() jinja.Value { return jinja.Freeze(nodeValue(c, n, n.Config)) })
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
		other.anyTarget, other.anyVars = true, true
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

// A reference is a call of ref or, with a source, of source.
type reference struct {
	pkg, source, name, version string
}

func (c *Compiler) needs(from *reader.Package, references []reference) (nodes []*Node) {
	for _, ref := range references {
		if n := c.find(from, ref); n != nil && !slices.Contains(nodes, n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (ref reference) matches(n *Node) bool {
	if n.Name != ref.name || n.Kind == reader.Operation || n.Kind == reader.Test || n.Kind == reader.Export {
		return false
	}
	if n.Kind == reader.Source || ref.source != "" {
		return n.Kind == reader.Source && n.Parent.Text("name") == ref.source
	}
	return (ref.pkg == "" || ref.pkg == n.Package.Name) && (n.Version == ref.version || ref.version == "" && n.Latest)
}

// find looks in the root, then in the package that asks, then anywhere. A flag swaps the first two.
func (c *Compiler) find(from *reader.Package, ref reference) *Node {
	order := []*reader.Package{c.Packages[0], from, nil}
	if flags, _ := order[0].Settings.Get("flags").(*jinja.Dict); flags.Get("require_ref_searches_node_package_before_root") == true {
		order[0], order[1] = order[1], order[0]
	}
	for _, pkg := range order {
		for _, n := range c.byName[reference{source: ref.source, name: ref.name}] {
			if (pkg == nil || n.Package == pkg) && ref.matches(n) {
				return n
			}
		}
	}
	return nil
}

// scanReferences finds calls of ref and source with constant arguments, in text that cannot be run.
func scanReferences(code string) (found []reference) {
	for _, function := range []string{"ref", "source"} {
		for _, rest := range strings.Split(code, function)[1:] {
			rest = strings.TrimLeft(rest, " ")
			end := strings.IndexByte(rest, ')')
			if !strings.HasPrefix(rest, "(") || end < 0 {
				continue
			}
			var args jinja.Args
			for arg := range strings.SplitSeq(rest[1:end], ",") {
				const around = " \t\r\n'\"\\"
				if name, value, named := strings.Cut(arg, "="); named {
					args.Named = args.Named.Clone()
					args.Named.Set(strings.TrimSpace(name), strings.Trim(value, around))
				} else if arg = strings.Trim(arg, around); arg != "" {
					args.Positional = append(args.Positional, arg)
				}
			}
			found = append(found, referenceOf(function, args))
		}
	}
	return found
}

func referenceOf(function string, a jinja.Args) reference {
	if function == "source" {
		return reference{source: text(a.Get(0, "source_name")), name: text(a.Get(1, "table_name"))}
	}
	ref := reference{name: text(a.Get(0, "model_name")), version: text(a.Or(-1, "version", a.Get(-1, "v")))}
	if len(a.Positional) > 1 {
		ref.pkg, ref.name = ref.name, text(a.Positional[1])
	}
	return ref
}

// template parses text that many nodes may share, such as a setting or a hook.
func (c *Compiler) template(source string) (*jinja.Template, error) {
	parse, ok := c.templates.Load(source)
	if !ok {
		parse, _ = c.templates.LoadOrStore(source, sync.OnceValues(func() (*jinja.Template, error) { return jinja.Parse(source) }))
	}
	return parse.(func() (*jinja.Template, error))()
}

// For returns a compiler that renders the same nodes for another adapter.
func (c *Compiler) For(adapter string) *Compiler {
	other := &Compiler{
		Project: c.Project, opts: c.opts, Nodes: c.Nodes, Disabled: c.Disabled, byName: c.byName, byID: c.byID,
		graph: c.graph, graphWithTests: c.graphWithTests, switchedOn: c.switchedOn,
	}
	other.opts.Adapter = adapter
	other.prepareNaming()
	return other
}
