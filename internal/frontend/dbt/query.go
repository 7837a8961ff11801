package dbt

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Query is rendered SQL, resolved against the nodes that it reads.
type Query struct {
	variant *compile.Variant
	tool    reader.Tool
	// sql is the variant's text with its placeholders made into SQL. For a statement that the
	// template ran, it is that statement, and aside is set.
	sql   string
	aside bool
	// start is where the variant's text begins in sql. Before it are the statements that set up the session.
	start      int32
	supposed   bool
	isAnalysis bool
	quoted     map[string]bool // the names that sql has in double quotes
	// session has what the statements before start put where any output may get it.
	session    []resolver.Read
	at         source.Range // where the code begins
	statements []resolver.Statement
	// created has the table that a statement creates, by the statement's index.
	created map[int]creation
	// matchedNames are the columns that a set operation may match by name.
	matchedNames []string
	// nodes says what each table is. One that may be any of several has them all.
	nodes map[*resolver.Table][]*Node
	// calls and macros are what macrosAround has worked out.
	calls  []macroCall
	macros map[parser.Span][]string
}

// Place maps a span of the SQL to the author's file.
func (q *Query) Place(span parser.Span) source.Range {
	at, _ := q.place(span)
	return at
}

func (q *Query) place(span parser.Span) (source.Range, string) {
	if q.aside || span.Start < q.start {
		return q.at, ""
	}
	return q.variant.Place(int(span.Start-q.start), int(span.End-q.start))
}

func (q *Query) text(span parser.Span) string { return q.sql[span.Start:span.End] }

// isResult reports whether a statement gives the model's rows: any SELECT or, without one, the last that has columns.
func (q *Query) isResult(i int) bool {
	if s := &q.statements[i]; s.Kind == "select" || len(s.Outputs) == 0 {
		return len(s.Outputs) > 0
	}
	return !slices.ContainsFunc(q.statements[i+1:], func(s resolver.Statement) bool { return len(s.Outputs) > 0 }) &&
		!slices.ContainsFunc(q.statements, func(s resolver.Statement) bool { return s.Kind == "select" && len(s.Outputs) > 0 })
}

// bareName returns the last part of a column reference, without quotes.
func (q *Query) bareName(span parser.Span) string {
	name := q.text(span)
	return strings.Trim(name[strings.LastIndexByte(name, '.')+1:], "\"`[]")
}

// SQL returns the query as it was rendered.
func (q *Query) SQL() string { return q.sql }

// Supposed reports whether only a run that changes a setting from its default has the query.
func (q *Query) Supposed() bool { return q.supposed }

// When returns the branch that the query needs, or "".
func (q *Query) When() string { return q.variant.When }

func (q *Query) fault(p resolver.Problem) *frontend.Fault {
	at, macro := q.place(p.Span)
	f := &frontend.Fault{Rule: rule.ForProblem(p.Kind), Help: p.Help, At: at}
	f.Message = redact.Message(p.Message, q.sql, int(p.Span.Start), int(p.Span.End))
	switch text := q.text(p.Span); {
	case p.Kind == resolver.Unresolved && strings.Contains(strings.ToLower(text), jinja.Others):
		f.Rule = rule.OpaqueSQL
		f.Message = "it takes its columns from a list that only the warehouse has"
		f.Help = "name the columns in the model or, if they are a source's, " + helpCatalog
	// What hides its reads does so whatever its arguments are.
	case patternOf(text) != text && (p.Kind != resolver.Opaque || !strings.Contains(text, "(")):
		f.Rule = rule.OpaqueSQL
		f.Message = "the SQL here depends on a value that only a real run has"
		f.AnyColumn = p.Kind == resolver.Unresolved
		f.Help = "if it is a variable, pass it with --vars; if an environment variable, list it under dbt.env"
		if q.tool == reader.SQLMesh {
			f.Help = "if it is a variable, pass it with --vars; if a Python macro, write it as SQL or as a Jinja macro"
		}
	case p.Kind == resolver.Unresolved && !strings.Contains(strings.ToLower(p.Message+p.Help), "did you mean"):
		f.Help = "select the column in the model that this one reads, or correct the name"
	}
	if macro != "" {
		f.Message += ", in the SQL of macro " + macro
	}
	if q.When() != "" {
		f.Message += ", when " + q.When()
	}
	return f
}

// resolve parses and resolves SQL of a variant. It returns nil if a table's columns are not known yet.
func (a *analysis) resolve(v *compile.Variant, sql string) *Query {
	prelude := a.prelude(v, sql)
	q := &Query{
		variant: v, tool: a.project.Tool, aside: sql != v.Text, start: int32(len(prelude)), supposed: a.seesSupposed(), at: a.node.At,
		nodes: map[*resolver.Table][]*Node{},
	}
	q.at.End = q.at.Start
	q.isAnalysis = a.node.Kind == reader.Analysis
	resolved := false
	parseWithPlaceholders(a.dialect, prelude+sql, func(text string, parsed []parser.Statement) {
		q.sql = text
		resolved = a.resolveParsed(q, parsed, text != prelude+sql)
	})
	if !resolved {
		return nil
	}
	return q
}

// resolveParsed keeps nothing of the trees but their strings. It returns false if a table's columns are not known yet.
func (a *analysis) resolveParsed(q *Query, parsed []parser.Statement, hasPlaceholders bool) bool {
	opts := resolver.Options{
		Catalog: a.Catalog.CloneRoutines(), Sources: true, AlignStars: true, SkipConditions: !a.node.copy,
		Database: a.database(), Schema: a.schema(),
		SkipReads: a.columnsOnly && len(parsed) == 1 && len(a.opened) == 0, // namesOthersMayHide needs them
	}
	add := func(t *resolver.Table, nodes ...*Node) {
		opts.Catalog.Add(t)
		q.nodes[t] = nodes
	}
	if hasPlaceholders {
		add(placeholderTable(opts))
	}
	for _, compiled := range q.variant.Nodes {
		if n := a.asRead(a.standIn(compiled)); n.shape != nil && n.ID != a.node.ID {
			if also := a.mayBe(n, resolver.Ref{}, nil); len(also) > 0 {
				add(a.shapeWith(n, n.shape.Ref(""), also), append([]*Node{n}, also...)...)
			} else {
				add(a.shapeOf(n), n)
			}
		}
	}
	// Tables that no ref or source gave are found by name, and the SQL is resolved again with their columns.
	q.statements = resolver.Statements(parsed, opts)
	found := false
	for _, s := range q.statements {
		for _, access := range s.Tables {
			if t := access.Table; t.Unlisted && opts.Catalog.Table(t.Ref("")) == nil {
				if anyTable(t.Ref("")) {
					a.fault = q.fault(resolver.Problem{Span: access.Span, Kind: resolver.Opaque, Message: "a table's name is known only in a real run"})
					a.fault.AnyTable = true
					return false
				}
				if shape, nodes := a.hardCoded(t.Ref("")); shape != nil {
					add(shape, nodes...)
					found = true
				}
			}
		}
	}
	if len(a.needs) > 0 {
		return false
	}
	if found {
		q.statements = resolver.Statements(parsed, opts)
	}
	parsed = parsed[q.dropPrelude():]
	q.created = creations(parsed)
	if len(a.opened) > 0 {
		q.matchedNames = namesMatchedBySetOperations(parsed)
	}
	a.crossCheck(q, parsed)
	a.noteUnreadCalls(q)
	return true
}

func (a *analysis) noteUnreadCalls(q *Query) {
	for i := range q.statements {
		for _, p := range q.statements[i].UnreadBodies {
			name := p.Within.First()
			bare := name[strings.LastIndexByte(name, '.')+1:]
			if p.Kind != resolver.Opaque {
				if a.compiler.MakesFunction(a.node.Node, bare) {
					continue
				}
				p.Kind = resolver.Unfamiliar
				if strings.Contains(name, jinja.NamePrefix) || patternOf(name) != name { // only a run has its schema
					p.Message = strings.Replace(p.Message, name, bare, 1)
					p.Within = resolver.RoutineNames(bare)
				}
			}
			sameFunction := func(other frontend.UnreadCall) bool { return other.Message == p.Message }
			if !q.supposed && patternOf(bare) == bare && !slices.ContainsFunc(a.node.UnreadCalls, sameFunction) {
				a.node.UnreadCalls = append(a.node.UnreadCalls, frontend.UnreadCall{Problem: p, At: q.Place(p.Span)})
			}
		}
	}
}

// anyTable reports whether nothing is known of a table's name or of its schema.
func anyTable(written resolver.Ref) bool {
	return strings.Trim(patternOf(written.Table), "*") == "" && strings.Trim(partPattern(written.Schema), "*") == ""
}

// hardCoded returns the columns of a table that SQL names itself, and the nodes that it may be.
func (a *analysis) hardCoded(written resolver.Ref) (*resolver.Table, []*Node) {
	sure, possible := a.lookup(written)
	sure = a.asRead(sure)
	// Its own name in another database is another table, as when raw data keeps its name.
	if d := a.node.Definition; d != nil && sure != nil && sure.ID == a.node.ID && !strings.EqualFold(written.Database, a.node.Relation.Database) && known(written.Database) != "" {
		sure = nil
	}
	switch {
	case sure != nil && sure.ID == a.node.ID, a.isOwn(written): // its columns are those of the variants so far
		return a.node.shapeAs(written, a.seesSupposed()), []*Node{a.node}
	case sure != nil && a.ready(sure, unmanaged):
		also := a.mayBe(sure, written, nil)
		return a.shapeWith(sure, written, also), append([]*Node{sure}, also...)
	case sure != nil:
		return nil, nil
	}
	outside := a.table(written)
	a.addParent(outside)
	also := a.mayBe(outside, written, possible)
	return a.shapeWith(outside, written, also), append([]*Node{outside}, also...)
}

// isOwn reports whether a table is the node's where no look-up would say so.
func (a *analysis) isOwn(written resolver.Ref) bool {
	return (a.building || a.node.Supposed != nil) && a.node.Owns(relationOf(written))
}

// mayBe returns those of the possible nodes that a source or an outside table may also be, once their columns are known.
func (a *analysis) mayBe(n *Node, written resolver.Ref, possible []*Node) []*Node {
	aliased := n.alsoIs
	if n.Kind == reader.Table {
		possible = slices.Concat(possible, a.cataloguedLike(written))
		aliased = a.aliased(patternsOf(written))
	} else {
		possible = slices.Clone(n.likes)
	}
	possible = slices.DeleteFunc(possible, func(other *Node) bool {
		return n.base != nil && !other.Derived() || slices.Contains(aliased, other)
	})
	return slices.DeleteFunc(append(possible, aliased...), func(other *Node) bool {
		return other.ID == a.node.ID || slices.Contains(a.node.unrelated, other) || !a.ready(other, guessed)
	})
}

func (a *analysis) shapeOf(n *Node) *resolver.Table {
	if a.seesSupposed() {
		return n.fullShape
	}
	return n.shape
}

// shapeWith is shapeAs for a node that may also be others. If it is open, it gains their columns.
func (a *analysis) shapeWith(n *Node, name resolver.Ref, others []*Node) *resolver.Table {
	shape := n.shapeAs(name, a.seesSupposed())
	added := map[string]bool{}
	for _, other := range others {
		for _, c := range a.shapeOf(other).Columns {
			if key := resolver.Fold(c.Name); shape.Partial && n.Column(key) == nil && !added[key] {
				shape.Columns = append(shape.Columns, c)
				added[key] = true
			}
		}
	}
	return shape
}

// namesOthersMayHide lists the names that a list of an open relation's columns may have had to
// supply: those that nothing owns, those that were put down to some open table, and those that a set operation matches.
func (q *Query) namesOthersMayHide() (names []string) {
	if !strings.Contains(strings.ToLower(q.sql), jinja.Others) {
		return nil
	}
	for _, s := range q.statements {
		for _, p := range s.Problems {
			if p.Kind == resolver.Unresolved {
				names = append(names, q.bareName(p.Span))
			}
		}
		for _, read := range s.Reads {
			if read.Table.Column(read.Column) == nil && !strings.Contains(q.text(read.Span), ".") {
				names = append(names, read.Column)
			}
			names = append(names, fieldsOfRows(read.Path)...)
		}
	}
	return append(names, q.matchedNames...)
}

// fieldsOfRows lists the names, such as t.a, that were taken for a field of a whole row since its table had no such column.
func fieldsOfRows(path *resolver.Hop) (names []string) {
	for hop := path; hop != nil && hop.Next != nil; hop = hop.Next {
		if hop.Kind == resolver.HopFunction && hop.Name == "row" && hop.Next.Kind == resolver.HopName {
			if _, name, isDotted := strings.Cut(hop.Next.Name, "."); isDotted {
				names = append(names, strings.Trim(name, "\"`"))
			}
		}
	}
	return names
}

// namesMatchedBySetOperations lists what the select lists name, in statements that have a set operation by name.
func namesMatchedBySetOperations(parsed []parser.Statement) (names []string) {
	byName := false
	for _, s := range parsed {
		syntax.Walk(syntax.Unit(s).Stmt(), func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.SetOp:
				byName = byName || slices.ContainsFunc(n.Arms, func(arm syntax.SetArm) bool { return arm.ByName })
			case *syntax.Select:
				for _, item := range n.Items {
					if column, ok := item.Expr.(*syntax.ColumnRef); ok && item.Alias.Name == "" {
						names = append(names, column.Name.Last().Name)
					} else {
						names = append(names, item.Alias.Name)
					}
				}
			}
			return true
		})
	}
	if !byName {
		return nil
	}
	return names
}

// inputsOf turns the sources of an output into inputs.
func (a *analysis) inputsOf(q *Query, out resolver.Output) []Input {
	inputs := make([]Input, 0, len(out.Sources))
	for _, read := range append(slices.Clip(out.Sources), q.session...) {
		in := Input{Use: read.Use, Transform: read.Transform, Except: read.Except, ByName: read.ByName}
		in.When = q.When()
		in.Out = q.Place(written(q, out, read))
		in.At, in.Macro = q.place(read.Span)
		in.Supposed = q.supposed
		if read.Table.Name == placeholderName {
			inputs = append(inputs, a.placeholderInputs(q, read, in)...)
			continue
		}
		in.Macros = q.macrosAround(read)
		if strings.EqualFold(read.Column, jinja.Others) {
			in.ByName = strings.EqualFold(out.Name, jinja.Others)
			in.Except = slices.Concat(a.aligned, a.extras)
		}
		nodes := q.nodes[read.Table]
		if strings.Contains(resolver.Fold(read.Column), jinja.UnknownText) && read.Table.Column(read.Column) == nil {
			nodes = a.parents // the resolver gave the name to an open table, but it may be a listed one of any
		}
		for _, n := range nodes {
			var few [4]string
			for _, name := range n.appendColumnsRead(few[:0], read.Column) {
				inputs = append(inputs, in)
				own := &inputs[len(inputs)-1]
				own.Node = n
				own.Column = name
				if name == resolver.AnyColumn {
					own.Except = n.withListed(in.Except)
				}
			}
		}
	}
	return inputs
}

// withListed ends a list of names with those of the node's listed columns, which a read of its rest does not take.
func (n *Node) withListed(except []string) []string {
	all := slices.DeleteFunc(slices.Clone(except), func(name string) bool { return n.Column(name) != nil })
	for _, c := range n.Columns {
		if c.Name != resolver.AnyColumn {
			all = append(all, resolver.Fold(c.Name))
		}
	}
	return all
}

// columnsRead returns the node's columns that a name in SQL may mean.
func (n *Node) columnsRead(name string) []string { return n.appendColumnsRead(nil, name) }

// appendColumnsRead is columnsRead for a caller that has an empty list to fill.
func (n *Node) appendColumnsRead(names []string, name string) []string {
	if name == resolver.AnyColumn || strings.EqualFold(name, jinja.Others) {
		if n.OpenOnlyByPatterns() {
			return nil
		}
		return append(names, resolver.AnyColumn)
	}
	name = patternOf(name)
	if c := n.Column(name); c != nil && name != resolver.AnyColumn {
		return append(names, c.Name)
	}
	isVague := isPattern(name)
	for _, c := range n.Columns {
		if c.Name != resolver.AnyColumn && (isPattern(c.Name) && matches(c.Name, name) || isVague && matches(name, c.Name)) {
			names = append(names, c.Name)
		}
	}
	if (n.Rest() != nil || len(n.Columns) == 0) && (len(names) == 0 || !n.OpenOnlyByPatterns()) {
		if isVague {
			name = resolver.AnyColumn
		}
		names = append(names, name)
	}
	return names
}

// written returns where the author last wrote an output's name: its item, unless that is a star.
func written(q *Query, out resolver.Output, read resolver.Read) parser.Span {
	span := out.Span
	for hop := read.Path; hop != nil && strings.HasSuffix(q.text(out.Span), "*"); hop = hop.Next {
		if hop.Kind == resolver.HopName || hop.Kind == resolver.HopAlias {
			span = hop.Span
		}
	}
	return span
}

// placeholderInputs returns what an unknown value in an output may hold: what the template's
// queries return and, since it may also be a column's name, any column that the model reads.
func (a *analysis) placeholderInputs(q *Query, read resolver.Read, at Input) []Input {
	if read.Use != resolver.UseOutput {
		return nil
	}
	inputs, understood := a.queriedInputs(q, at)
	if read.Column == placeholderValue || !understood {
		for _, in := range everything(a.parents, at.At) {
			in.Supposed = at.Supposed
			in.When = at.When
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// queriedInputs returns what the template's own queries return, and whether they were understood.
func (a *analysis) queriedInputs(q *Query, at Input) (inputs []Input, understood bool) {
	understood = true
	for _, sql := range q.variant.Queries {
		if q.aside {
			break
		}
		asked := a.resolve(q.variant, sql)
		if asked == nil {
			continue
		}
		for _, s := range asked.statements {
			understood = understood && len(s.Problems) == 0
			for _, out := range s.Outputs {
				for _, in := range a.inputsOf(asked, out) {
					in.Transform = in.Then(at.Transform)
					in.At = at.At
					in.Out = at.Out
					in.ByName = false
					inputs = append(inputs, in)
				}
			}
		}
	}
	return inputs, understood
}

// Statements returns what the query does, with the tables that catalog has for the nodes.
func (q *Query) Statements(catalog *resolver.Catalog) []resolver.Statement {
	tables := func(shape *resolver.Table) (found []*resolver.Table) {
		for _, n := range q.nodes[shape] {
			if t := catalog.Table(n.Ref); t != nil {
				found = append(found, t)
			} else if q.isAnalysis && n.Kind == reader.Table { // no audience is judged in its place
				found = append(found, catalog.TableOrUnlisted(n.Ref))
			}
		}
		return found
	}
	statements := make([]resolver.Statement, len(q.statements))
	for i, s := range q.statements {
		statements[i] = resolver.Statement{Span: s.Span, Kind: s.Kind}
		for _, access := range s.Tables {
			for _, access.Table = range tables(access.Table) {
				statements[i].Tables = append(statements[i].Tables, access)
			}
		}
		for _, read := range s.Reads {
			read.Column = patternOf(read.Column)
			read.Peers = q.published(read.Peers)
			for _, read.Table = range tables(read.Table) {
				statements[i].Reads = append(statements[i].Reads, read)
			}
		}
	}
	return statements
}

func (q *Query) published(columns []resolver.Ref) []resolver.Ref {
	columns = slices.Clone(columns)
	for shape, nodes := range q.nodes {
		for i, ref := range columns {
			if len(nodes) > 0 && shape.Ref(ref.Column) == ref {
				columns[i] = nodes[0].Ref
				columns[i].Column = ref.Column
			}
		}
	}
	return columns
}
