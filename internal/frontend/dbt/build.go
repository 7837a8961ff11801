package dbt

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A plan is all that one build of the graph depends on.
type plan struct {
	Options
	project *reader.Project
	vars    *jinja.Dict
	dialect parser.Dialect
	adapter string
	// openSources takes the columns in catalog.json to be only some of a source's.
	openSources bool
	// mayRebuild is set if SQL that fails can lead to a build in another way.
	mayRebuild bool
	history    *history
}

func (p *plan) database() string { return cmp.Or(p.Database, compile.TargetDatabase) }
func (p *plan) schema() string   { return cmp.Or(p.Schema, compile.TargetSchema) }

func (p *plan) compileOptions() compile.Options {
	return compile.Options{Adapter: p.adapter, Target: p.Target, Database: p.Database, Schema: p.Schema, Vars: p.vars, Env: p.Env, Unset: p.Unset, Share: p.history}
}

type builder struct {
	plan
	compiler  *compile.Compiler
	nodes     []*Node
	of        map[*compile.Node]*Node
	byTable   map[string][]*Node // by lower-case identifier
	outside   *sync.Map          // resolver.Ref, in lower case, to the *Node of a table that no node builds
	relations *sync.Map          // compile.Relation to whether it is one of the project's
	aliases   map[string][]alias // by table, or under "*" if that is a pattern
	// claimed has the catalog's tables that are a node's, and catalogByName all of them, by lower-case name.
	claimed       map[*resolver.Table]bool
	catalogByName map[string][]*resolver.Table
	warnings      []*source.Error
}

// build works out every node's columns. Hooks wait for finish, since they change none.
func (p plan) build() *builder {
	b := &builder{plan: p, of: map[*compile.Node]*Node{}, byTable: map[string][]*Node{}, outside: &sync.Map{}, relations: &sync.Map{}}
	b.compiler = compile.New(p.project, p.compileOptions())
	for _, compiled := range b.compiler.Nodes {
		n := &Node{Node: compiled}
		n.key = keyOf(compiled.Node)
		n.requery = sync.OnceValue(func() []*Query { return b.queriesOf(n) })
		b.nodes = append(b.nodes, n)
		b.of[compiled] = n
	}
	b.indexRelations()
	b.findLikes()
	b.nameRelations()
	b.indexAliases()
	b.analyseAll()
	for _, n := range b.nodes {
		b.dropStubs(n)
	}
	p.history.noteBuild(b)
	return b
}

func (b *builder) queriesOf(n *Node) []*Query {
	again := &Node{Node: n.Node, Ref: n.Ref, base: n.base, alsoListed: n.alsoListed, same: n.same}
	again.copy = true
	again.unrelated = n.unrelated
	b.analyse(again)
	b.newAnalysis(again).hooks()
	return again.queries
}

// standIn returns the node that stands for a compiled one.
func (b *builder) standIn(compiled *compile.Node) *Node {
	n := b.of[compiled]
	return cmp.Or(n.same, n)
}

func (b *builder) finish() *Graph {
	b.applyHooks()
	b.history.noteKept(b)
	for _, n := range b.nodes {
		b.history.restore(n)
	}
	g := &Graph{Project: b.project, Dialect: b.dialect, Nodes: slices.Clone(b.nodes), Disabled: b.compiler.Disabled, history: b.history}
	g.Warnings = slices.Concat(b.project.Warnings, b.warnings)
	for i := 0; i < len(g.Nodes); i++ { // tables are appended as they are met
		n := g.Nodes[i]
		for _, met := range slices.Concat(n.Parents, n.HookReads, n.written) {
			if met.Kind == reader.Table && !met.listed {
				met.listed, g.Nodes = true, append(g.Nodes, met)
			}
		}
	}
	slices.SortStableFunc(g.Nodes, func(a, b *Node) int { return strings.Compare(a.ID, b.ID) })
	g.byRef = make(map[resolver.Ref]*Node, len(g.Nodes))
	for _, n := range g.Nodes {
		if key := n.Ref.TableKey(); g.byRef[key] == nil && n.Kind != reader.Operation {
			g.byRef[key] = cmp.Or(n.same, n)
		}
		if n.excused != nil && n.Reaches(func(up *Node) bool { return up.grown }) {
			n.Unknown = n.excused
			n.add(resolver.AnyColumn)
		}
		if n.Unknown != nil {
			rest := n.Rest()
			rest.Inputs = append(rest.Inputs, everything(n.Parents, n.Unknown.At)...)
		}
		for _, parent := range n.Parents {
			parent.Children = append(parent.Children, n)
		}
		for _, read := range n.readNodes() {
			read.IsRead = true
		}
		if n.Supposed == nil {
			g.Warnings = append(g.Warnings, n.warnings...)
		}
		b.redact(n.Unknown)
		b.redact(n.HookFault)
		b.redact(n.SupposedFault)
	}
	g.Warnings = slices.Concat(g.Warnings, b.strayMarks(), wholeMarks(b.nodes))
	for _, e := range b.project.SemanticModels {
		for _, n := range b.compiler.Exposed(e) {
			b.standIn(n).Served = b.standIn(n).Served || b.compiler.MayHold(e.Package, e.Map("config").Get("enabled"))
		}
	}
	for _, e := range b.project.Exposures {
		if !b.compiler.MayHold(e.Package, e.Map("config").Get("enabled")) {
			continue
		}
		exposure := &Exposure{ID: "exposure." + e.Package.Name + "." + e.Text("name"), Name: e.Text("name"), At: e.Place()}
		exposure.Meta, _ = compile.ColumnMarks(e.Entry)
		for _, n := range b.compiler.Exposed(e) {
			exposure.Nodes = append(exposure.Nodes, b.standIn(n))
		}
		g.Exposures = append(g.Exposures, exposure)
	}
	return g
}

// readNodes returns the others that a model or a snapshot reads. One that is unknown is taken to read all that it names.
func (n *Node) readNodes() []*Node {
	if n.Kind != reader.Model && n.Kind != reader.Snapshot || n.Supposed != nil {
		return nil
	}
	read := n.reads
	if n.Unknown != nil || n.declared {
		read = n.Parents
	}
	return slices.DeleteFunc(slices.Clone(read), func(other *Node) bool { return other == n })
}

// everything returns an opaque input for each column of the nodes.
func everything(nodes []*Node, at source.Range) []Input {
	var inputs []Input
	for _, n := range nodes {
		for _, c := range n.Columns {
			inputs = append(inputs, Input{
				Node: n, Column: c.Name, Transform: resolver.Transform{Function: resolver.UnknownTransform, Derived: true},
				At: at, Site: resolver.Site{Out: at, Opaque: true},
			})
		}
	}
	return inputs
}

// redact keeps the values of environment variables, which may be secrets, and our placeholders out of a message.
func (b *builder) redact(f *frontend.Fault) {
	if f == nil {
		return
	}
	for _, text := range []*string{&f.Message, &f.Help} {
		for _, value := range b.Env {
			for _, spelling := range []string{value, strings.ToLower(value), strings.ToUpper(value)} {
				if value != "" {
					*text = strings.ReplaceAll(*text, spelling, "***")
				}
			}
		}
		*text = strings.NewReplacer(compile.TargetDatabase+".", "", compile.TargetSchema+".", "", compile.TargetSchema+"_", "", compile.EphemeralPrefix, "").Replace(patternOf(*text))
	}
}
