package dbt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A write is what a hook, or a statement that a template runs, puts into a column.
type write struct {
	to     *Node
	column string
	inputs []Input
	// temporary is set when the table ends with the session.
	temporary bool
}

// A creation is the table or view that a statement creates.
type creation struct {
	name      resolver.Ref
	temporary bool
}

func creations(parsed []parser.Statement) (found map[int]creation) {
	for i, s := range parsed {
		create, ok := syntax.Unit(s).Stmt().(*syntax.Create)
		if !ok {
			continue
		}
		parts := make([]string, 3, 3+len(create.Name))
		for _, part := range create.Name {
			parts = append(parts, part.Name)
		}
		parts = parts[len(parts)-3:]
		if found == nil {
			found = map[int]creation{}
		}
		found[i] = creation{resolver.Ref{Database: parts[0], Schema: parts[1], Table: parts[2]}, create.Temporary}
	}
	return found
}

// applyHooks adds what hooks copy to the lineage of the columns that they write, and notes what they grant.
func (b *builder) applyHooks() {
	found := make([]*effects, len(b.nodes))
	parallel.Each(len(b.nodes), func(i int) { found[i] = b.newAnalysis(b.nodes[i]).hooks() })
	var grants []grant
	for i, n := range b.nodes {
		for _, w := range found[i].writes {
			w.apply(n)
			w.to.writers = append(w.to.writers, n)
			n.acts = append(n.acts, act{w.to, fmt.Sprint("write ", w.temporary)})
		}
		for _, g := range found[i].grants {
			n.acts = append(n.acts, act{g.on, "grant " + g.role + " " + g.scope.String()})
		}
		grants = append(grants, found[i].grants...)
	}
	b.applyGrants(grants)
}

func (w write) apply(owner *Node) {
	w.to.changed = true
	if w.to.Kind == reader.Table {
		w.to.Temporary = w.temporary && (w.to.Temporary || w.to.Owner == nil)
		w.to.Owner, owner.written = cmp.Or(w.to.Owner, owner), append(owner.written, w.to)
	}
	var columns []*Column
	switch c := w.to.Column(w.column); {
	case w.column == resolver.AnyColumn && w.to.Kind != reader.Table, c == nil && w.to.OpenOnlyByPatterns(): // the position is not known
		columns = w.to.Columns
	case c != nil && !c.Declared:
		columns = []*Column{c}
	case w.to.Rest() != nil && w.to.Kind != reader.Table: // those who read it with a star know of no such name
		columns = []*Column{w.to.Rest()}
	default:
		columns = []*Column{w.to.add(w.column)}
		w.to.grown = true
	}
	for _, in := range w.inputs {
		for _, c := range columns {
			in.ByName = in.ByName && w.column == resolver.AnyColumn && len(columns) == 1
			c.addInput(in)
		}
		if in.Node != w.to && !slices.Contains(w.to.Parents, in.Node) {
			w.to.Parents = append(w.to.Parents, in.Node)
		}
	}
}

// effects are what a node's hooks, and the statements that its templates run, do.
type effects struct {
	*analysis
	writes []write
	grants []grant
	seen   map[string]bool
}

func (a *analysis) hooks() *effects {
	n := a.node
	e := &effects{analysis: a, seen: map[string]bool{}}
	for _, q := range slices.Clone(n.queries) {
		e.supposed(q.variant, q.supposed && n.Supposed == nil, func() { e.addOwnCode(q) })
	}
	for _, hook := range n.Hooks {
		given := n.Supposed.Join(hook.Supposed)
		met := e.addHook(hook, given)
		compile.EachSupposition(met, func(further compile.Suppositions) (compile.Suppositions, bool) {
			return e.addHook(hook, given.Join(further)), true
		})
	}
	if !n.copy {
		n.queries = nil
	}
	n.HookFault = a.fault
	n.HookReads = a.parents
	return e
}

// supposed calls add, and keeps its faults apart if the variant is supposed.
func (e *effects) supposed(v *compile.Variant, supposed bool, add func()) {
	if !supposed {
		add()
		return
	}
	fault := e.fault
	e.fault = nil
	e.supposing = true
	add()
	if e.fault != nil {
		e.node.noteSupposedFault(e.fault, v.Supposed)
	}
	e.fault = fault
	e.supposing = false
}

// addOwnCode adds what a model's own code does besides giving its rows.
func (e *effects) addOwnCode(q *Query) {
	for i, s := range q.statements {
		if !q.isResult(i) {
			e.addStatement(q, s, q.created[i])
		}
	}
	for _, sql := range q.variant.Queries {
		e.run(q.variant, sql, true)
	}
}

func (e *effects) addHook(hook compile.Hook, given compile.Suppositions) (met compile.Suppositions) {
	e.building = hook.Stage == compile.Building
	defer func() { e.building = false }()
	return e.compiler.Render(e.node.Node, hook.Code, given, e.analysis, func(v *compile.Variant) bool {
		e.supposed(v, len(given) > len(e.node.Supposed), func() { e.addVariantOfHook(v) })
		return true
	})
}

func (e *effects) addVariantOfHook(v *compile.Variant) {
	for _, compiled := range v.Nodes {
		e.addParent(e.standIn(compiled))
	}
	e.fault = cmp.Or(e.fault, v.Fault)
	first := len(e.writes)
	if e.building { // what one path drops, another may keep
		clear(e.seen)
	}
	for _, sql := range v.Queries {
		e.run(v, sql, true)
		if e.building {
			markDropped(e.writes[first:], sql)
		}
	}
	e.run(v, v.Text, false)
	if e.building {
		e.node.dropOwnRows(e.writes[first:])
	}
}

// run adds what some SQL does. forResult is set if a template runs it, which may be only to see what it returns.
func (e *effects) run(v *compile.Variant, sql string, forResult bool) {
	if e.seen[sql] || e.building && e.node.namesOnlyOwn(sql) {
		return
	}
	e.seen[sql] = true
	// Only the parser can tell where one statement ends and the next begins.
	single := e.dialect != parser.TSQL && !strings.Contains(strings.TrimRight(sql, "; \t\r\n"), ";")
	var q *Query
	if !single || mayMoveData(sql, forResult) || mayGrant(sql) {
		q = e.resolve(v, sql)
	}
	e.setup = withSetup(e.setup, sql)
	if q == nil {
		return
	}
	for i, s := range q.statements {
		if mayMoveData(q.text(s.Span), forResult) {
			e.addStatement(q, s, q.created[i])
		} else {
			e.addGrants(q, s)
		}
	}
	e.node.queries = append(e.node.queries, q)
}

func (e *effects) addStatement(q *Query, s resolver.Statement, created creation) {
	e.writes = append(e.writes, e.writesOf(q, s, created)...)
	e.addGrants(q, s)
}

func (e *effects) addGrants(q *Query, s resolver.Statement) {
	if !e.seesSupposed() {
		e.grants = append(e.grants, e.grantsOf(q, s)...)
	}
}

// mayMoveData keeps grants, masking statements and upkeep from causing noise, even where they do
// not parse. A query that a template runs for its result moves data only through that result.
func mayMoveData(sql string, forResult bool) bool {
	var words []string
	for token := range tokens(sql) {
		if len(words) == 0 && isOneOf(token, "insert", "update", "merge", "delete") { // the rest may be long
			return true
		}
		if source.IsWordByte(token[0]) || token == ";" {
			words = append(words, strings.ToLower(token))
		}
	}
	for len(words) > 0 {
		end := slices.Index(words, ";")
		if end < 0 {
			end = len(words)
		}
		statement := words[:end]
		words = words[min(end+1, len(words)):]
		if len(statement) > 0 && !harmless(statement, forResult) {
			return true
		}
	}
	return false
}

func harmless(words []string, forResult bool) bool {
	has := func(signs ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(signs, w) })
	}
	switch words[0] {
	case "grant", "revoke", "comment", "analyze", "vacuum", "optimize", "drop", "truncate", "show", "describe", "desc", "use", "commit", "rollback":
		return !has("select") || words[0] == "grant" || words[0] == "revoke"
	case "select", "with":
		return forResult && !has("into", "insert", "update", "merge")
	case "alter":
		return !has("select", "rename", "swap", "as", "using", "attach", "inherit", "append") || slices.Contains(words, "policy") && !has("rename", "swap")
	case "create":
		return len(words) > 2 && !has("table", "view", "procedure", "function", "task", "stream", "clone") &&
			has("index", "statistics", "policy", "schema", "tag", "role")
	}
	return false
}

// writesOf returns what a statement of a hook stores or exports.
func (a *analysis) writesOf(q *Query, s resolver.Statement, created creation) (writes []write) {
	if len(s.Problems) > 0 {
		fault := q.fault(s.Problems[0])
		// In the other tools, such statements are where much of the work is done, and not only upkeep.
		fault.AnyTable = a.node.Definition != nil && s.Problems[0].Kind == resolver.Opaque
		a.fault = cmp.Or(a.fault, fault)
		for _, named := range a.namedIn(q.text(s.Span)) {
			a.addParent(named)
		}
	}
	for _, change := range s.Changes {
		if change.Kind == resolver.Defined && (len(s.Reads) > 0 || lineage.IsHash(change.Function)) {
			a.fault = cmp.Or(a.fault, q.fault(resolver.Problem{
				Kind: resolver.Opaque, Span: change.Span, Message: "it defines a function that reads a table or has the name of a hash",
				Help: "pass the function its data as arguments, and give it a name of its own",
			}))
		} else if movesData(change) && !isGrant(change) {
			a.fault = cmp.Or(a.fault, q.fault(resolver.Problem{
				Kind: resolver.Opaque, Span: change.Span, Message: "it clones, moves or renames data, which takes it away from its rules", Help: "make the copy a model",
			}))
		}
	}
	for _, w := range s.Writes {
		for _, to := range a.targets(q, w.Table) {
			writes = append(writes, write{to, patternOf(w.Name), a.inputsOf(q, w.Output), false})
		}
	}
	if len(s.Writes) > 0 || len(s.Outputs) == 0 || s.Kind == "select" {
		return writes
	}
	// A table is created, or rows leave the warehouse.
	var targets []*Node
	if i := slices.IndexFunc(s.Tables, func(t resolver.Access) bool { return t.Written }); i >= 0 {
		targets = a.targets(q, s.Tables[i].Table)
	} else if name := created.name; name.Table != "" {
		name.Database = cmp.Or(name.Database, a.database())
		name.Schema = cmp.Or(name.Schema, a.schema())
		_, targets = a.hardCoded(name)
	} else {
		targets = []*Node{a.table(resolver.Ref{Table: a.node.Name + " (" + s.Kind + ")"})}
	}
	for _, out := range s.Outputs {
		for _, to := range targets {
			writes = append(writes, write{to, cmp.Or(patternOf(out.Name), resolver.AnyColumn), a.inputsOf(q, out), created.temporary})
		}
	}
	return writes
}

func (a *analysis) targets(q *Query, t *resolver.Table) []*Node {
	if nodes := q.nodes[t]; len(nodes) > 0 {
		return nodes
	}
	_, nodes := a.hardCoded(t.Ref(""))
	return nodes
}

// movesData leaves out grants and controls, which hooks set anew each time that a model is built.
func movesData(change resolver.Change) bool {
	return slices.Contains([]resolver.ChangeKind{resolver.Renamed, resolver.Moved, resolver.Cloned, resolver.Reparented, resolver.Named, resolver.Shared}, change.Kind)
}
