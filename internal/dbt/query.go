package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/dbt/compile"
	"github.com/govlint/govlint/internal/dbt/reader"
	"github.com/govlint/govlint/internal/jinja"
	"github.com/govlint/govlint/internal/redact"
	"github.com/govlint/govlint/internal/syntax"
	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
)

// A Query is rendered SQL, resolved against the nodes that it reads.
type Query struct {
	variant *compile.Variant
	// sql is the variant's text with its placeholders made into SQL. For a statement that the
	// template ran, it is that statement, and aside is set.
	sql        string
	aside      bool
	at         reader.Place // where the code begins
	statements []resolve.Statement
	// created has the table that a statement creates, by the statement's index.
	created map[int]creation
	// matchedNames are the columns that a set operation may match by name.
	matchedNames []string
	// nodes says what each table is. One that may be any of several has them all.
	nodes    map[*resolve.Table][]*Node
	escaping map[int]bool // by the index of a macro call
}

// Place maps a span of the SQL to the author's file.
func (q *Query) Place(span parser.Span) reader.Place {
	at, _ := q.place(span)
	return at
}

func (q *Query) place(span parser.Span) (reader.Place, string) {
	if q.aside {
		return q.at, ""
	}
	return q.variant.Place(int(span.Start), int(span.End))
}

func (q *Query) text(span parser.Span) string { return q.sql[span.Start:span.End] }

// isResult reports whether a statement gives the model's rows: any SELECT or, without one, the last that has columns.
func (q *Query) isResult(i int) bool {
	if s := &q.statements[i]; s.Kind == "select" || len(s.Outputs) == 0 {
		return len(s.Outputs) > 0
	}
	return !slices.ContainsFunc(q.statements[i+1:], func(s resolve.Statement) bool { return len(s.Outputs) > 0 }) &&
		!slices.ContainsFunc(q.statements, func(s resolve.Statement) bool { return s.Kind == "select" && len(s.Outputs) > 0 })
}

// bareName returns the last part of a column reference, without quotes.
func (q *Query) bareName(span parser.Span) string {
	name := q.text(span)
	return strings.Trim(name[strings.LastIndexByte(name, '.')+1:], "\"`[]")
}

// SQL returns the query as it was rendered.
func (q *Query) SQL() string { return q.sql }

// When returns the branch that the query needs, or "".
func (q *Query) When() string { return q.variant.When }

func (q *Query) fault(p resolve.Problem) *reader.Fault {
	at, macro := q.place(p.Span)
	f := &reader.Fault{Rule: p.Kind.String(), Help: p.Help, At: at}
	f.Message = redact.Message(p.Message, q.sql, int(p.Span.Start), int(p.Span.End))
	switch text := q.text(p.Span); {
	case p.Kind == resolve.Unresolved && strings.Contains(strings.ToLower(text), jinja.Others):
		f.Rule, f.Message = ruleOpaque, "it takes its columns from a list that only the warehouse has"
		f.Help = "name the columns in the model or, if they are a source's, " + helpCatalog
	// What hides its reads does so whatever its arguments are.
	case patternOf(text) != text && (p.Kind != resolve.Opaque || !strings.Contains(text, "(")):
		f.Rule, f.Message = ruleOpaque, "the SQL here depends on a value that only a real run has"
		f.Help = "if it is a variable, pass it with --vars; if an environment variable, list it under dbt.env"
	case p.Kind == resolve.Unresolved && !strings.Contains(strings.ToLower(p.Message+p.Help), "did you mean"):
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
func (a *analysis) resolve(v *compile.Variant, sql string) (q *Query) {
	parseWithPlaceholders(a.dialect, sql, func(text string, parsed []parser.Statement) { q = a.resolveParsed(v, sql, text, parsed) })
	return q
}

// resolveParsed keeps nothing of the trees but their strings. They are those of text, which is sql without placeholders.
func (a *analysis) resolveParsed(v *compile.Variant, sql, text string, parsed []parser.Statement) *Query {
	q := &Query{variant: v, sql: text, aside: sql != v.Text, at: a.node.At, nodes: map[*resolve.Table][]*Node{}, escaping: map[int]bool{}}
	q.at.End = q.at.Start
	q.created = creations(parsed)
	opts := resolve.Options{
		Catalog: resolve.NewCatalog(), Sources: true, AlignStars: true,
		Database: a.database(), Schema: a.schema(),
		SkipReads: a.columnsOnly && len(parsed) == 1 && len(a.opened) == 0, // namesOthersMayHide needs them
	}
	add := func(t *resolve.Table, nodes ...*Node) {
		opts.Catalog.Add(t)
		q.nodes[t] = nodes
	}
	if q.sql != sql {
		add(placeholderTable(opts))
	}
	for _, compiled := range v.Nodes {
		if n := a.asRead(a.standIn(compiled)); n.shape != nil && n.ID != a.node.ID {
			if also := a.mayBe(n, resolve.Ref{}, nil); len(also) > 0 {
				add(n.shapeWith(n.shape.Ref(""), also), append([]*Node{n}, also...)...)
			} else {
				add(n.shape, n)
			}
		}
	}
	// Tables that no ref or source gave are found by name, and the SQL is resolved again with their columns.
	q.statements = resolve.Statements(parsed, opts)
	found := false
	for _, s := range q.statements {
		for _, access := range s.Tables {
			if t := access.Table; t.Unlisted && opts.Catalog.Table(t.Ref("")) == nil {
				if anyTable(t.Ref("")) {
					a.fault = q.fault(resolve.Problem{Span: access.Span, Kind: resolve.Opaque, Message: "a table's name is known only in a real run"})
					a.fault.AnyTable = true
					return nil
				}
				if shape, nodes := a.hardCoded(t.Ref("")); shape != nil {
					add(shape, nodes...)
					found = true
				}
			}
		}
	}
	if len(a.needs) > 0 {
		return nil
	}
	if found {
		q.statements = resolve.Statements(parsed, opts)
	}
	if len(a.opened) > 0 {
		q.matchedNames = namesMatchedBySetOperations(parsed)
	}
	a.crossCheck(q, parsed)
	return q
}

// anyTable reports whether nothing is known of a table's name or of its schema.
func anyTable(written resolve.Ref) bool {
	return strings.Trim(patternOf(written.Table), "*") == "" && strings.Trim(partPattern(written.Schema), "*") == ""
}

// hardCoded returns the columns of a table that SQL names itself, and the nodes that it may be.
func (a *analysis) hardCoded(written resolve.Ref) (*resolve.Table, []*Node) {
	sure, possible := a.lookup(written)
	switch sure = a.asRead(sure); {
	case sure != nil && sure.ID == a.node.ID: // its columns are those of the variants so far
		return a.node.shapeAs(written), []*Node{a.node}
	case sure != nil && a.ready(sure, unmanaged):
		return sure.shapeAs(written), []*Node{sure}
	case sure != nil:
		return nil, nil
	}
	outside := a.table(written)
	a.addParent(outside)
	also := a.mayBe(outside, written, possible)
	return outside.shapeWith(written, also), append([]*Node{outside}, also...)
}

// mayBe returns those of the possible nodes that a source or an outside table may also be, once their columns are known.
func (a *analysis) mayBe(n *Node, written resolve.Ref, possible []*Node) []*Node {
	if n.Kind == reader.Table {
		possible = slices.Concat(possible, a.cataloguedLike(written))
	} else {
		possible = slices.Clone(n.likes)
	}
	return slices.DeleteFunc(possible, func(other *Node) bool {
		return n.base != nil && !other.Derived() || other.ID == a.node.ID || slices.Contains(a.node.unrelated, other) || !a.ready(other, guessed)
	})
}

// shapeWith is shapeAs for a node that may also be others. If it is open, it gains their columns.
func (n *Node) shapeWith(name resolve.Ref, others []*Node) *resolve.Table {
	shape, added := n.shapeAs(name), map[string]bool{}
	for _, other := range others {
		for _, c := range other.shape.Columns {
			if key := strings.ToLower(c.Name); shape.Partial && n.Column(key) == nil && !added[key] {
				shape.Columns, added[key] = append(shape.Columns, c), true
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
			if p.Kind == resolve.Unresolved {
				names = append(names, q.bareName(p.Span))
			}
		}
		for _, read := range s.Reads {
			if read.Table.Column(read.Column) == nil && !strings.Contains(q.text(read.Span), ".") {
				names = append(names, read.Column)
			}
		}
	}
	return append(names, q.matchedNames...)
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
func (a *analysis) inputsOf(q *Query, out resolve.Output) []Input {
	inputs := make([]Input, 0, len(out.Sources))
	for _, read := range out.Sources {
		in := Input{Use: read.Use, Transform: read.Transform, Except: read.Except, ByName: read.ByName, When: q.When(), Out: q.Place(written(q, out, read))}
		in.At, in.Macro = q.place(read.Span)
		if read.Table.Name == placeholderName {
			inputs = append(inputs, a.placeholderInputs(q, read, in)...)
			continue
		}
		in.Macros = q.macrosAround(read)
		if strings.EqualFold(read.Column, jinja.Others) {
			in.ByName, in.Except = strings.EqualFold(out.Name, jinja.Others), slices.Concat(a.aligned, a.extras)
		}
		nodes := q.nodes[read.Table]
		if strings.Contains(strings.ToLower(read.Column), jinja.UnknownText) && read.Table.Column(read.Column) == nil {
			nodes = a.parents // the resolver gave the name to an open table, but it may be a listed one of any
		}
		for _, n := range nodes {
			for _, name := range n.columnsRead(read.Column) {
				own := in
				if own.Node, own.Column = n, name; name == resolve.AnyColumn {
					own.Except = n.withListed(in.Except)
				}
				inputs = append(inputs, own)
			}
		}
	}
	return inputs
}

// withListed ends a list of names with those of the node's listed columns, which a read of its rest does not take.
func (n *Node) withListed(except []string) []string {
	all := slices.DeleteFunc(slices.Clone(except), func(name string) bool { return n.Column(name) != nil })
	for _, c := range n.Columns {
		if c.Name != resolve.AnyColumn {
			all = append(all, strings.ToLower(c.Name))
		}
	}
	return all
}

// columnsRead returns the node's columns that a name in SQL may mean.
func (n *Node) columnsRead(name string) (names []string) {
	if name == resolve.AnyColumn || strings.EqualFold(name, jinja.Others) {
		if n.Hollow() {
			return nil
		}
		return []string{resolve.AnyColumn}
	}
	name = patternOf(name)
	if c := n.Column(name); c != nil && name != resolve.AnyColumn {
		return []string{c.Name}
	}
	for _, c := range n.Columns {
		if c.Name != resolve.AnyColumn && (isPattern(c.Name) && matches(c.Name, name) || isPattern(name) && matches(name, c.Name)) {
			names = append(names, c.Name)
		}
	}
	if (n.Rest() != nil || len(n.Columns) == 0) && (len(names) == 0 || !n.Hollow()) {
		if isPattern(name) {
			name = resolve.AnyColumn
		}
		names = append(names, name)
	}
	return names
}

// written returns where the author last wrote an output's name: its item, unless that is a star.
func written(q *Query, out resolve.Output, read resolve.Read) parser.Span {
	span := out.Span
	for hop := read.Path; hop != nil && strings.HasSuffix(q.text(out.Span), "*"); hop = hop.Next {
		if hop.Kind == resolve.HopName || hop.Kind == resolve.HopAlias {
			span = hop.Span
		}
	}
	return span
}

// macrosAround names the project's macros whose text holds the first function that changes a value.
func (q *Query) macrosAround(read resolve.Read) (names []string) {
	hop := read.Path
	for hop != nil && (hop.Kind != resolve.HopFunction || !strings.EqualFold(hop.Name, read.Function)) {
		hop = hop.Next
	}
	if hop == nil || q.aside {
		return nil
	}
	text, start, end := q.variant.Text, int(hop.Span.Start), int(hop.Span.End)
	for i, call := range q.variant.Calls {
		made := strings.TrimSpace(call.Text)
		if len(made) >= end-start && strings.Contains(text[max(0, end-len(made)):min(len(text), start+len(made))], made) && !q.callEscapes(i) {
			if name := cmp.Or(call.Macro.Package, "this") + "." + call.Macro.Name; !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// callEscapes is escapes, worked out once for each call: one macro may write a whole model from long arguments.
func (q *Query) callEscapes(i int) bool {
	found, known := q.escaping[i]
	if !known {
		found = escapes(q.variant.Calls[i].Args)
		q.escaping[i] = found
	}
	return found
}

// escapes reports whether an argument could close a bracket, a string or a line that the macro opened around it.
func escapes(args jinja.Args) bool {
	values := slices.Clone(args.Positional)
	for _, v := range args.Named.All() {
		values = append(values, v)
	}
	for _, v := range values {
		for _, text := range reader.Texts(v) {
			if !strings.ContainsAny(text, "()'\"`*") && !strings.Contains(text, "--") {
				continue
			}
			depth, last := 0, ""
			for token := range tokens(text + " ;") {
				if depth += strings.Count(token[:1], "(") - strings.Count(token[:1], ")"); depth < 0 {
					return true
				}
				last = token
			}
			if depth != 0 || last != ";" {
				return true
			}
		}
	}
	return false
}

// placeholderInputs returns what an unknown value in an output may hold: what the template's
// queries return and, since it may also be a column's name, any column that the model reads.
func (a *analysis) placeholderInputs(q *Query, read resolve.Read, at Input) []Input {
	if read.Use != resolve.UseOutput {
		return nil
	}
	inputs, understood := a.queriedInputs(q, at)
	if read.Column == placeholderValue || !understood {
		inputs = append(inputs, everything(a.parents, at.At)...)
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
					in.Transform, in.At, in.Out, in.ByName = in.Then(at.Transform), at.At, at.Out, false
					inputs = append(inputs, in)
				}
			}
		}
	}
	return inputs, understood
}

// Statements returns what the query does, with the tables that catalog has for the nodes.
func (q *Query) Statements(catalog *resolve.Catalog) []resolve.Statement {
	tables := func(shape *resolve.Table) (found []*resolve.Table) {
		for _, n := range q.nodes[shape] {
			if t := catalog.Table(n.Ref); t != nil {
				found = append(found, t)
			}
		}
		return found
	}
	statements := make([]resolve.Statement, len(q.statements))
	for i, s := range q.statements {
		statements[i] = resolve.Statement{Span: s.Span, Kind: s.Kind}
		for _, access := range s.Tables {
			for _, access.Table = range tables(access.Table) {
				statements[i].Tables = append(statements[i].Tables, access)
			}
		}
		for _, read := range s.Reads {
			read.Column, read.Peers = patternOf(read.Column), q.published(read.Peers)
			for _, read.Table = range tables(read.Table) {
				statements[i].Reads = append(statements[i].Reads, read)
			}
		}
	}
	return statements
}

func (q *Query) published(columns []resolve.Ref) []resolve.Ref {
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
