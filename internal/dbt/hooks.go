package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/dbt/compile"
	"github.com/govlint/govlint/internal/dbt/reader"
	"github.com/govlint/govlint/internal/parallel"
	"github.com/govlint/govlint/internal/syntax"
	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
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
	name      resolve.Ref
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
		if parts = parts[len(parts)-3:]; found == nil {
			found = map[int]creation{}
		}
		found[i] = creation{resolve.Ref{Database: parts[0], Schema: parts[1], Table: parts[2]}, create.Temporary}
	}
	return found
}

// applyHooks adds what hooks copy to the lineage of the columns that they write.
func (b *builder) applyHooks() {
	writes := make([][]write, len(b.nodes))
	parallel.Each(len(b.nodes), func(i int) { writes[i] = b.newAnalysis(b.nodes[i]).hooks() })
	for i, n := range b.nodes {
		for _, w := range writes[i] {
			w.apply(n)
		}
	}
}

func (w write) apply(owner *Node) {
	if w.to.Kind == reader.Table {
		w.to.Temporary = w.temporary && (w.to.Temporary || w.to.Owner == nil)
		w.to.Owner, owner.written = cmp.Or(w.to.Owner, owner), append(owner.written, w.to)
	}
	var columns []*Column
	switch c := w.to.Column(w.column); {
	case w.column == resolve.AnyColumn && w.to.Kind != reader.Table, c == nil && w.to.Hollow(): // the position is not known
		columns = w.to.Columns
	case c != nil && !c.Declared:
		columns = []*Column{c}
	case w.to.Rest() != nil && w.to.Kind != reader.Table: // those who read it with a star know of no such name
		columns = []*Column{w.to.Rest()}
	default:
		columns, w.to.grown = []*Column{w.to.add(w.column)}, true
	}
	for _, in := range w.inputs {
		for _, c := range columns {
			in.ByName = in.ByName && w.column == resolve.AnyColumn && len(columns) == 1
			c.addInput(in)
		}
		if in.Node != w.to && !slices.Contains(w.to.Parents, in.Node) {
			w.to.Parents = append(w.to.Parents, in.Node)
		}
	}
}

func (a *analysis) hooks() (writes []write) {
	n := a.node
	seen := map[string]bool{}
	run := func(v *compile.Variant, sql string, sideEffect bool) {
		if seen[sql] {
			return
		}
		seen[sql] = true
		// Only the parser can tell where one statement ends and the next begins.
		if a.dialect != parser.TSQL && !strings.Contains(strings.TrimRight(sql, "; \t\r\n"), ";") && !mayMoveData(sql, sideEffect) {
			return
		}
		if q := a.resolve(v, sql); q != nil {
			for i, s := range q.statements {
				if mayMoveData(q.text(s.Span), sideEffect) {
					writes = append(writes, a.writesOf(q, s, q.created[i])...)
				}
			}
			n.queries = append(n.queries, q)
		}
	}
	for _, q := range slices.Clone(n.queries) {
		for i, s := range q.statements {
			if !q.isResult(i) {
				writes = append(writes, a.writesOf(q, s, q.created[i])...)
			}
		}
		for _, sql := range q.variant.Queries {
			run(q.variant, sql, true)
		}
	}
	for _, hook := range n.Hooks {
		a.compiler.Render(n.Node, hook, a, func(v *compile.Variant) bool {
			for _, compiled := range v.Nodes {
				a.addParent(a.standIn(compiled))
			}
			a.fault = cmp.Or(a.fault, v.Fault)
			for i, sql := range append([]string{v.Text}, v.Queries...) {
				run(v, sql, i > 0)
			}
			return true
		})
	}
	if !n.copy {
		n.queries = nil
	}
	n.HookFault, n.HookReads = a.fault, a.parents
	return writes
}

// mayMoveData keeps grants, masking statements and upkeep from causing noise, even where they do
// not parse. A query that a template runs for its result moves data only through that result.
func mayMoveData(sql string, forResult bool) bool {
	var words []string
	for token := range tokens(sql) {
		if reader.IsWordByte(token[0]) || token == ";" {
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
func (a *analysis) writesOf(q *Query, s resolve.Statement, created creation) (writes []write) {
	if len(s.Problems) > 0 {
		a.fault = cmp.Or(a.fault, q.fault(s.Problems[0]))
		for _, named := range a.namedIn(q.text(s.Span)) {
			a.addParent(named)
		}
	}
	for _, change := range s.Changes {
		if change.Kind == resolve.Defined && (len(s.Reads) > 0 || isHash(change.Function)) {
			a.fault = cmp.Or(a.fault, q.fault(resolve.Problem{
				Kind: resolve.Opaque, Span: change.Span, Message: "it defines a function that reads a table or has the name of a hash",
				Help: "pass the function its data as arguments, and give it a name of its own",
			}))
		} else if movesData(change) {
			a.fault = cmp.Or(a.fault, q.fault(resolve.Problem{
				Kind: resolve.Opaque, Span: change.Span, Message: "it clones, moves or renames data, which takes it away from its rules", Help: "make the copy a model",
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
	if i := slices.IndexFunc(s.Tables, func(t resolve.Access) bool { return t.Written }); i >= 0 {
		targets = a.targets(q, s.Tables[i].Table)
	} else if name := created.name; name.Table != "" {
		name.Database, name.Schema = cmp.Or(name.Database, a.database()), cmp.Or(name.Schema, a.schema())
		_, targets = a.hardCoded(name)
	} else {
		targets = []*Node{a.table(resolve.Ref{Table: a.node.Name + " (" + s.Kind + ")"})}
	}
	for _, out := range s.Outputs {
		for _, to := range targets {
			writes = append(writes, write{to, cmp.Or(patternOf(out.Name), resolve.AnyColumn), a.inputsOf(q, out), created.temporary})
		}
	}
	return writes
}

func (a *analysis) targets(q *Query, t *resolve.Table) []*Node {
	if nodes := q.nodes[t]; len(nodes) > 0 {
		return nodes
	}
	_, nodes := a.hardCoded(t.Ref(""))
	return nodes
}

// movesData leaves out grants and controls, which hooks set anew each time that a model is built.
func movesData(change resolve.Change) bool {
	return slices.Contains([]resolve.ChangeKind{resolve.Renamed, resolve.Moved, resolve.Cloned, resolve.Reparented, resolve.Named, resolve.Shared}, change.Kind)
}
