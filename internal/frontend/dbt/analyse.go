package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// An analysis is one attempt at one node.
type analysis struct {
	*builder
	node *Node
	// dialect is the node's own, where that is not the project's.
	dialect parser.Dialect
	parents []*Node
	needs   []need
	// extras are names that the code uses and an open relation may have. They are listed as its
	// columns, so that a macro which picks columns by name treats them as it would in the warehouse.
	extras []string
	// asked are the extras that the template itself looked for, and absent those of them that are left out for now.
	asked, absent []string
	// samples are values that its queries must return, for the columns that the code reads to exist.
	samples []string
	// aligned is the one list of names that all opened relations get, when a set operation matches them by position.
	aligned []string
	again   bool    // extras or samples has grown, so the code must be rendered again
	opened  []*Node // the open relations whose columns were listed
	fault   *frontend.Fault
	// columnsOnly is set when nobody will ask what else the queries read.
	columnsOnly bool
	// supposing is set while the variants of runs that change a setting are added.
	supposing bool
	// building is set while a materialization is analysed.
	building bool
	// setup has the SQL that has run in the same session, and that later SQL depends on.
	setup []string
	// hookColumns are the columns that the node's hooks add to its relation.
	hookColumns []string
}

func (b *builder) newAnalysis(n *Node) *analysis {
	return &analysis{builder: b, node: n, dialect: n.dialectOr(b.dialect)}
}

// analyse works out a node's columns, or returns what must be analysed first.
func (b *builder) analyse(n *Node) []need {
	switch {
	case n.same != nil, n.Kind == reader.Operation:
		return nil
	case !n.Derived():
		b.listColumns(n)
		return nil
	}
	a := b.newAnalysis(n)
	a.columnsOnly = !n.copy
	switch {
	case n.Fault != nil:
		a.fault = n.Fault
	case n.Python:
		a.fault = &frontend.Fault{
			Rule: rule.OpaqueSQL, Message: "it is a Python model, and any of its columns may hold any of its inputs",
			Help: "say what each column holds with meta.govlint.from, or keep governed data out of its inputs", At: n.At.File.Find("def model"),
		}
	default:
		a.analyseCode()
	}
	if len(a.needs) > 0 {
		return a.needs
	}
	if a.fault != nil {
		if kind := n.Materialized(); n.failedInSQL && a.fault.Rule == rule.UnparsedSQL && !isPlainMaterialization(kind) {
			a.fault.Help = "if the materialization " + kind + " takes something other than a query, say what each column holds with meta.govlint.from"
		}
		a.giveUp(a.fault)
		return nil
	}
	if n.Kind == reader.Snapshot {
		n.addSnapshotColumns()
	}
	if !n.copy { // those that do more than select are needed with the hooks
		n.queries = slices.DeleteFunc(n.queries, func(q *Query) bool { return len(q.variant.Queries) == 0 && len(q.statements) == 1 })
	}
	n.Parents = a.parents
	b.settle(n)
	return nil
}

// isPlainMaterialization reports whether dbt or an adapter has it, and gives it a query.
func isPlainMaterialization(kind string) bool {
	return slices.Contains([]string{
		"", "view", "table", "incremental", "ephemeral", "snapshot", "test", "materialized_view", "dynamic_table", "streaming_table", "external",
	}, kind)
}

func (a *analysis) reset() {
	n := a.node
	n.Columns = nil
	n.index = nil
	n.queries = nil
	n.reads = nil
	n.excused = nil
	n.SupposedFault = nil
	n.failedInSQL = false
	a.fault = nil
	a.again = false
}

func (a *analysis) analyseCode() {
	n, compiled := a.node, a.node.Compiled()
	const rounds = 20 // each adds names; real code needs two
	doubtful := false
	a.readHooks()
	for round := 0; (round == 0 || a.again) && len(a.needs) == 0 && round < rounds; round++ {
		a.reset()
		seen := map[string]bool{}
		var met compile.Suppositions
		met, doubtful = a.addVariants(n.Supposed, seen)
		a.dropCommonConditions(len(seen))
		if a.going() && len(n.Columns) == 0 && n.Kind != reader.Analysis {
			a.fault = n.noQuery()
		}
		a.addWithoutExtras(seen)
		if a.going() {
			a.addSupposed(met, seen)
		}
	}
	if a.again && a.fault == nil {
		a.fault = &frontend.Fault{Rule: rule.OpaqueSQL, Message: "its columns depend on those of a table that lists none", Help: helpCatalog, At: n.Code.Place()}
	}
	if compiled == nil || len(a.needs) > 0 || a.fault == nil && !n.Package.FromManifest {
		return
	}
	// The manifest's SQL stands in for code that fails. For a package whose vars are
	// not known, it is one more variant: the one with the real values.
	first, inSQL := a.fault, n.failedInSQL
	if first != nil || doubtful {
		a.reset()
	}
	if a.admit(compiled) {
		a.addVariant(compiled)
	}
	if a.going() && len(n.Columns) == 0 {
		a.fault = n.noQuery()
	}
	n.FromManifest = first != nil && a.fault == nil
	if a.fault != nil && first != nil {
		a.fault = first
		n.failedInSQL = inSQL
	}
}

const helpCatalog = "run dbt docs generate, so that target/catalog.json lists the sources' columns"

func (a *analysis) going() bool { return a.fault == nil && len(a.needs) == 0 && !a.again }

// admit notes what a variant refers to, and reports whether its SQL can be resolved now.
func (a *analysis) admit(v *compile.Variant) bool {
	for _, compiled := range v.Nodes {
		a.ready(a.asRead(a.standIn(compiled)), certaintyOf(compiled))
	}
	for _, file := range v.Files {
		if !slices.Contains(a.node.Files, file) {
			a.node.Files = append(a.node.Files, file)
		}
	}
	for _, name := range v.Mentioned {
		before := len(a.extras)
		a.addExtra(name)
		a.asked = append(a.asked, a.extras[before:]...)
	}
	if a.going() {
		a.fault = v.Fault
	}
	return a.going()
}

// addWithoutExtras adds what the code gives if the names that it looks for among an open relation's columns are not there.
func (a *analysis) addWithoutExtras(seen map[string]bool) {
	const few = 4
	choices := [][]string{a.asked}
	if len(a.asked) > 1 && len(a.asked) <= few {
		choices = slices.AppendSeq(choices, slices.Chunk(a.asked, 1))
	}
	for _, absent := range choices {
		a.absent = absent
		if len(a.absent) > 0 && a.going() {
			a.addVariants(a.node.Supposed, seen)
		}
	}
	a.absent = nil
}

func (a *analysis) addExtra(name string) {
	same := func(extra string) bool { return strings.EqualFold(extra, name) }
	unlisted := func(n *Node) bool { return n.Column(name) == nil }
	if name != "" && patternOf(name) == name && !strings.ContainsAny(name, "\"`*.(\n") &&
		slices.ContainsFunc(a.opened, unlisted) && !slices.ContainsFunc(a.extras, same) {
		a.extras = append(a.extras, name)
		a.again = true
	}
}

// ready reports whether n's columns are known. If they are not, the analysis will wait for them.
func (a *analysis) ready(n *Node, how certainty) bool {
	if n.ID == a.node.ID {
		return true
	}
	switch {
	case n.done.Load():
	case a.supposing && slices.Contains(a.node.unrelated, n):
		a.fault = cmp.Or(a.fault, &frontend.Fault{Rule: rule.UnresolvedName, Message: "it would be part of a cycle"})
		return false
	default:
		if a.supposing { // another run may have its models in another order
			how = guessed
		}
		a.needs = append(a.needs, need{n, how})
		return false
	}
	a.addParent(n)
	return true
}

func (a *analysis) addParent(n *Node) {
	if n.ID != a.node.ID && !slices.Contains(a.parents, n) {
		a.parents = append(a.parents, n)
	}
}

// addVariant adds the columns that one rendering of the model gives.
func (a *analysis) addVariant(v *compile.Variant) {
	q := a.resolve(v, v.Text)
	if q == nil || !a.checkProblems(q) {
		return
	}
	found := false
	for i, s := range q.statements {
		for _, access := range s.Tables {
			a.node.reads = append(a.node.reads, q.nodes[access.Table]...)
		}
		if q.isResult(i) {
			found = true
			if a.node.index == nil {
				a.node.index = make(map[string]*Column, len(s.Outputs))
				a.node.Columns = make([]*Column, 0, len(s.Outputs))
			}
			for _, out := range s.Outputs {
				a.addOutput(q, out)
			}
		}
	}
	for _, name := range a.hookColumns {
		if found {
			a.node.add(name)
		}
	}
	// A branch with no SQL at all builds nothing. It is often the one on which the model disables itself.
	if !found && a.going() && len(q.statements) > 0 && a.node.Kind != reader.Analysis {
		a.fault = a.node.noQuery()
	}
	a.node.queries = append(a.node.queries, q)
}

// codeText returns the text in which the names of the tables that a node reads can be found.
func (n *Node) codeText() string {
	if n.Definition != nil {
		return n.Definition.Text
	}
	return n.At.File.Text[n.At.Start:n.At.End]
}

func (n *Node) noQuery() *frontend.Fault {
	return &frontend.Fault{Rule: rule.OpaqueSQL, Message: "its code gives no query", Help: "make it end in a SELECT, or disable it", At: n.Code.Place()}
}

// checkProblems makes a fault of the first problem, unless listing more names for an open relation may cure it.
// It reports whether the query is sound. A path that merely leaves text out of a sound query, and so breaks it,
// is one on which dbt fails too: a list that turns out to be empty, say.
func (a *analysis) checkProblems(q *Query) bool {
	a.align(q)
	if len(a.opened) > 0 {
		for _, name := range q.namesOthersMayHide() {
			a.addExtra(name)
		}
	}
	for _, sample := range q.valuesNamed() {
		if !slices.Contains(a.samples, sample) {
			a.samples = append(a.samples, sample)
			a.again = true
		}
	}
	for _, s := range q.statements {
		if len(s.Problems) > 0 && a.going() {
			if q.variant.Unlikely && slices.ContainsFunc(a.node.queries, q.isPartOf) {
				return false
			}
			if a.cannotBuild(q, s) {
				a.node.excused = q.fault(s.Problems[0])
				continue
			}
			a.fault = q.fault(s.Problems[0])
			a.node.failedInSQL = true
			a.fault.AnyTable = s.Problems[0].Kind == resolver.Opaque
		}
	}
	return a.going()
}

// cannotBuild reports whether a statement is on a branch for another environment, and names columns which surely
// do not exist. Projects keep such branches for linters. What it does read still counts.
func (a *analysis) cannotBuild(q *Query, s resolver.Statement) bool {
	listed := func(n *Node) bool { return len(n.Listed) > 0 || n.base != nil && !n.base.Open() } // by a catalog, which may be old
	return q.variant.Unlikely && strings.Contains(q.When(), "env_var(") && len(a.node.Columns) > 0 &&
		!slices.ContainsFunc(s.Problems, func(p resolver.Problem) bool {
			return p.Kind != resolver.Unresolved || patternOf(q.text(p.Span)) != q.text(p.Span)
		}) && !slices.ContainsFunc(a.parents, func(n *Node) bool { return n.Reaches(listed) })
}

// align notices a union of lists of columns that are each known in part. In the warehouse they
// line up, so here each gets the names of all.
func (a *analysis) align(q *Query) {
	if a.aligned != nil || len(a.opened) < 2 || !strings.Contains(strings.ToLower(q.sql), "union") {
		return
	}
	a.aligned = []string{}
	for _, n := range a.opened {
		for _, c := range n.Columns {
			if c.Name != resolver.AnyColumn {
				a.aligned = append(a.aligned, c.Name)
				a.again = true
			}
		}
	}
}

func (a *analysis) addOutput(q *Query, out resolver.Output) {
	name := patternOf(out.Name)
	if name != "" && strings.Trim(name, "*") == "" || q.isPlaceholder(out.Span) {
		name = resolver.AnyColumn
	} else if name == "" {
		name = "_col" + jinja.Str(len(a.node.Columns))
	}
	c := a.addColumn(name, q.variant)
	if c.At.File == nil {
		c.At = q.Place(out.Span)
		c.exactName = a.spellsExactly(q, name)
	}
	inputs := a.inputsOf(q, out)
	if c.Inputs == nil && len(inputs) > 0 {
		c.Inputs = inputs[:0] // sifted in place
	}
	for _, in := range inputs {
		in.ByName = in.ByName && name == resolver.AnyColumn
		c.addInput(in)
	}
	if strings.Contains(resolver.Fold(out.Name), compile.Queried) { // its name is data too
		inputs, _ := a.queriedInputs(q, Input{Transform: resolver.Transform{Derived: true}, At: c.At, Site: resolver.Site{Out: c.At}})
		for _, in := range inputs {
			c.addInput(in)
		}
	}
	if len(c.Inputs) == 1 && !c.Inputs[0].Derived && c.Inputs[0].Node != a.node {
		if from := c.Inputs[0].Node.Column(c.Inputs[0].Column); from != nil {
			c.Type = from.Type
			c.exactType = from.exactType
			c.exactName = c.exactName || from.exactName && from.Name == name && strings.HasSuffix(q.text(out.Span), "*")
		}
	}
	if isPattern(name) { // later models may read it by its real names
		a.addColumn(resolver.AnyColumn, q.variant)
	}
}

// spellsExactly reports whether SQL keeps a name from the change of case that the warehouse would make.
func (a *analysis) spellsExactly(q *Query, name string) bool {
	folds := a.dialect == parser.Postgres && name != strings.ToLower(name) || a.dialect == parser.Snowflake && name != strings.ToUpper(name)
	if !folds {
		return false
	}
	if q.quoted == nil {
		q.quoted = map[string]bool{}
		for token := range tokens(q.sql) {
			if token[0] == '"' {
				q.quoted[strings.Trim(token, `"`)] = true
			}
		}
	}
	return q.quoted[name]
}

// addInput adds an input, unless another variant gave the same.
func (c *Column) addInput(in Input) {
	for i := range c.Inputs {
		old, how := &c.Inputs[i], in.Transform
		how.Supposed = how.Supposed && old.Supposed // what every run gives covers what one may
		if old.Node == in.Node && old.Column == in.Column && old.Use == in.Use && old.Transform == how &&
			old.ByName == in.ByName && old.Opaque == in.Opaque && slices.Equal(old.Except, in.Except) && slices.Equal(old.Macros, in.Macros) {
			if old.Supposed == in.Supposed {
				old.When = cmp.Or(commonConditions(old.When, in.When), supposedOnly(*old))
			}
			return
		}
	}
	c.Inputs = append(c.Inputs, in)
}

// supposedOnly returns the condition of a supposed input. Of two that have nothing in common, either will do.
func supposedOnly(in Input) string {
	if !in.Supposed {
		return ""
	}
	return in.When
}

func commonConditions(a, b string) string {
	if a == b {
		return a
	}
	others := strings.Split(b, " and ")
	return strings.Join(slices.DeleteFunc(strings.Split(a, " and "), func(c string) bool { return !slices.Contains(others, c) }), " and ")
}

// dropCommonConditions clears the conditions when every path gave the same SQL.
func (a *analysis) dropCommonConditions(variants int) {
	if variants > 1 || a.node.Supposed != nil {
		return
	}
	for _, c := range a.node.Columns {
		for i := range c.Inputs {
			c.Inputs[i].When = ""
		}
	}
}

// giveUp makes the node unknown: any of its columns may carry anything that it was seen to name.
func (a *analysis) giveUp(fault *frontend.Fault) {
	n, inSQL := a.node, a.node.failedInSQL
	a.reset()
	for _, needed := range n.Needs {
		a.addParent(a.standIn(needed))
	}
	for _, named := range a.namedIn(n.codeText()) {
		a.addParent(named)
	}
	n.Parents = a.parents
	n.declared = a.declareLineage()
	if !n.declared {
		own := *fault
		// dbt skips an empty file, so that reads nothing.
		skipped := n.Fault == nil && !n.Package.FromManifest && strings.TrimSpace(n.At.File.Text) == ""
		own.At.File, own.AnyTable = cmp.Or(own.At.File, n.At.File), own.AnyTable || len(n.Parents) == 0 && !n.Package.Installed && !skipped
		n.Unknown = &own
		n.failedInSQL = inSQL
		n.add(resolver.AnyColumn)
	}
	a.settle(n)
}

// namedIn finds the nodes that code which cannot be read seems to name: as schema.table, or after FROM or JOIN.
func (a *analysis) namedIn(code string) (nodes []*Node) {
	words := strings.FieldsFunc(strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "").Replace(code), func(r rune) bool {
		return r < 0x80 && !source.IsWordByte(byte(r)) && r != '.' && r != '-'
	})
	for i, word := range words {
		parts := strings.Split(word, ".")
		afterFrom := i > 0 && (strings.EqualFold(words[i-1], "from") || strings.EqualFold(words[i-1], "join"))
		if len(parts) > 3 || len(parts) == 1 && !afterFrom {
			continue
		}
		parts = append([]string{"", a.schema()}, parts...)
		written := resolver.Ref{Schema: parts[len(parts)-2], Table: parts[len(parts)-1]}
		if len(parts) == 5 {
			written.Database = parts[2]
		}
		sure, possible := a.lookup(written)
		switch {
		case sure != nil && (len(parts) > 3 || sure.Kind == reader.Source):
			nodes = append(nodes, sure)
		case len(a.Catalog.Find(resolver.Ref{Schema: known(written.Schema), Table: written.Table})) > 0:
			nodes = append(nodes, a.table(written))
		case afterFrom: // but no model, since a CTE is often named after one
			nodes = append(nodes, slices.DeleteFunc(possible, func(n *Node) bool { return n.Kind != reader.Source })...)
		}
	}
	return nodes
}
