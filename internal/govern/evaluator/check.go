package evaluator

import (
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Result is the judgement of some statements.
type Result struct {
	Verdict Verdict
	// Scenario is the one that was given, or worked out from Context.Use.
	Scenario string
	// Tables are in order of first appearance.
	Tables []TableResult
	// Unchecked says which rules were passed over for lack of context.
	Unchecked Unchecked

	call call
	// Either statements were judged, or columns.
	statements []resolver.Statement
	columns    []resolver.Read
	reviews    []review
	objections []objection
}

// A TableResult holds the rows that take part for one table.
type TableResult struct {
	Table *resolver.Table
	// Citations are in rank order, and include those of columns and of upstream relations.
	Citations []Citation

	rows     *binding.Table
	mentions []mention
	reached  []candidate // the rows that reads bring in
	skipped  []*Row
	read     bool // some column of it is
	// gap is the reason code for what is not published about the table, if anything.
	gap string
}

// Unchecked lists the kinds of rule that a call gave too little context for.
type Unchecked struct {
	// Purpose stands for usage, consent and AI rules; Role for access windows; Transfer for transfer rules.
	Purpose, Role, Transfer bool
	// Columns is set when a star hides columns whose names would be guessed at.
	Columns bool
}

// A Cause is a read that a row applies to.
type Cause struct {
	// Statement is an index into the statements that were checked.
	Statement int
	// Read is the statement's own read, perhaps of a derived relation.
	Read *resolver.Read
	// Origin is the read of the row's asset that Read implies through derived relations, or nil.
	Origin *lineage.Upstream
	// Met is set when this read satisfies the row's mask, or its consent rule.
	Met bool

	// column is the queried column: that of Read, or one that its star stands for.
	column string
}

// effective returns the read of the row's own asset.
func (c *Cause) effective() *resolver.Read {
	if c.Origin != nil {
		return &c.Origin.Read
	}
	return c.Read
}

type mention struct {
	statement int
	access    *resolver.Access
	dialect   parser.Dialect
}

// Check judges statements, which pool their findings. A statement with Problems fails.
func (p *Publication) Check(statements []resolver.Statement, ctx Context) (*Result, error) {
	g, err := p.newGatherer(ctx)
	if err != nil {
		return nil, err
	}
	g.statements = statements
	for i := range statements {
		g.statement(i)
	}
	g.judgeAll()
	return g.Result, nil
}

func (p *Publication) newGatherer(ctx Context) (gatherer, error) {
	c, err := p.newCall(ctx)
	if err != nil {
		return gatherer{}, err
	}
	c.query = true
	if c.Use != "" {
		c.inferScenario()
	}
	r := &Result{Scenario: c.scenario, call: c}
	if c.unresolved != "" {
		r.Verdict = Warn
	}
	return gatherer{Result: r, index: p.index}, nil
}

func (r *Result) judgeAll() {
	for i := range r.Tables {
		r.judge(&r.Tables[i])
	}
}

// A gatherer sorts the facts of statements by table and row.
type gatherer struct {
	*Result
	index *binding.Index
	// byName finds a table once there are too many to search for.
	byName map[resolver.Ref]int
	byRow  map[reachKey]int
	shown  map[shownPart][]shownRow
}

// A reachKey names a row as reached through one column of one queried table.
type reachKey struct {
	table       int
	column      string
	instruction *policy.Instruction
	scope       resolver.Ref
}

// fewTables is how many tables a linear search is quicker for than a map.
const fewTables = 16

func (g *gatherer) statement(i int) {
	s := &g.statements[i]
	if g.Tables == nil {
		g.Tables = make([]TableResult, 0, min(len(s.Tables), fewTables))
	}
	first := make([]mention, len(s.Tables)) // most tables are mentioned once
	restated := g.call.restated(s)
	for j := range s.Tables {
		if within(restated, s.Tables[j].Span) || g.call.prescribes(s.Tables[j].Within) {
			continue
		}
		t := &g.Tables[g.table(s.Tables[j].Table)]
		if t.mentions == nil {
			t.mentions = first[j : j : j+1]
		}
		t.mentions = append(t.mentions, mention{i, &s.Tables[j], s.Dialect})
	}
	for j := range s.Reads {
		read := &s.Reads[j]
		if read.Use != resolver.UseUnused && !within(restated, read.Span, read.Also...) && !g.call.prescribes(read.Within) {
			g.read(i, read)
		}
	}
	for j := range s.Changes {
		g.change(i, &s.Changes[j])
	}
	g.sideEffects(i)
	for _, problem := range g.call.problemsOf(s) {
		g.Verdict = max(g.Verdict, g.call.pub.problemVerdict(problem))
	}
}

func (p *Publication) problemVerdict(problem resolver.Problem) Verdict {
	if p.fallback && problem.Kind == resolver.Opaque || problem.Kind == resolver.Unfamiliar {
		return Warn
	}
	return Fail
}

// table returns a table's place in Tables. Tables of one name are one table,
// since each statement has its own copy of those that the catalog lacks.
func (g *gatherer) table(table *resolver.Table) int {
	if len(g.Tables) < fewTables {
		for i := range g.Tables {
			if g.Tables[i].Table == table {
				return i
			}
		}
		for i := range g.Tables {
			if t := g.Tables[i].Table; strings.EqualFold(t.Name, table.Name) && t.Key() == table.Key() {
				return i
			}
		}
	} else if i, ok := g.lookUp(table); ok {
		return i
	}
	g.Tables = append(g.Tables, TableResult{Table: table, rows: g.index.Of(table)})
	return len(g.Tables) - 1
}

func (g *gatherer) lookUp(table *resolver.Table) (int, bool) {
	if g.byName == nil {
		g.byName = map[resolver.Ref]int{}
	}
	for i := len(g.byName); i < len(g.Tables); i++ {
		g.byName[g.Tables[i].Table.Key()] = i
	}
	i, ok := g.byName[table.Key()]
	return i, ok
}

func (g *gatherer) read(statement int, read *resolver.Read) {
	at := g.table(read.Table)
	g.Tables[at].read = true
	own := g.Tables[at].rows
	upstream := g.index.Upstream(*read, g.call.Now)
	g.columnRows(at, own, Cause{Statement: statement, Read: read, column: read.Column}, func(row *Row, _ string) bool {
		return g.repeatsUpstream(read, row, upstream)
	})
	followed := g.index.FollowedAccess(*read, g.call.Now)
	for _, namesake := range g.Tables[at].rows.Namesakes() { // one that is a view has its origins' rules
		asNamesake := *read
		asNamesake.Table = namesake
		upstream = slices.Concat(upstream, g.call.upstreamOfAll(asNamesake))
		followed = append(followed, g.index.FollowedAccess(asNamesake, g.call.Now)...)
	}
	for i := range upstream {
		origin := g.index.Of(upstream[i].Table)
		cause := Cause{Statement: statement, Read: read, Origin: &upstream[i], column: read.Column}
		g.columnRows(at, origin, cause, func(row *Row, column string) bool { return outranksUpstream(own, column, row) })
		for _, row := range origin.Own {
			if row.Kind.OnUse() { // so that a copy launders nothing
				g.reach(at, origin, row, cause)
			}
		}
	}
	for _, rule := range followed {
		g.reach(at, rule.Table, rule.Row, Cause{Statement: statement, Read: read, Origin: rule.Origin, column: read.Column})
	}
}

// columnRows brings in the rows of the column that a cause reads, or of all that its star stands for.
// It leaves out those for which repeats is true, given the queried column.
func (g *gatherer) columnRows(at int, table *binding.Table, cause Cause, repeats func(*Row, string) bool) {
	read := cause.effective()
	if read.Column != resolver.AnyColumn {
		for _, row := range table.Field(read.Column, read.Field) {
			if !repeats(row, cause.column) {
				g.reach(at, table, row, cause)
			}
		}
		return
	}
	g.Unchecked.Columns = g.Unchecked.Columns || g.index.GuessesBehind(read.Table)
	for _, name := range table.Names() {
		if read.Table.Column(name) != nil || resolver.ContainsName(read.Except, name) {
			continue
		}
		if cause.Read.Column == resolver.AnyColumn {
			cause.column = name
		}
		for _, row := range table.Field(name, read.Field) {
			if !repeats(row, cause.column) {
				g.reach(at, table, row, cause)
			}
		}
	}
}

func (g *gatherer) reach(at int, table *binding.Table, row *Row, cause Cause) {
	if row.Kind.Describes() && !g.call.selects(row) {
		return // the commonest row of all, and it would take no part
	}
	key := reachKey{table: at, instruction: row.Instruction, scope: row.Scope}
	if row.Scope.Column != "" {
		key.column = resolver.Fold(cause.column)
	}
	t := &g.Tables[at]
	i, ok := g.byRow[key]
	if !ok {
		if g.byRow == nil {
			g.byRow = map[reachKey]int{}
		}
		i = len(t.reached)
		t.reached = append(t.reached, candidate{row: row, table: table})
		g.byRow[key] = i
	}
	t.reached[i].causes = append(t.reached[i].causes, cause)
}

func (r *Result) judge(t *TableResult) {
	out := outcome{unchecked: r.Unchecked}
	if !r.onlyAttaches(t) {
		for _, row := range t.rows.Own {
			r.call.consider(&candidate{row: row, table: t.rows, mentions: t.mentions, read: t.read}, &out)
		}
	}
	for i := range t.reached {
		t.reached[i].mentions = t.mentions
		r.call.consider(&t.reached[i], &out)
	}
	rank(out.cited)
	t.Citations = out.cited
	t.skipped = out.skipped
	r.Unchecked = out.unchecked
	for i := range t.Citations {
		r.Verdict = max(r.Verdict, t.Citations[i].Verdict())
	}
	if !r.call.inheritsRule(t) {
		t.gap = r.call.gap(t.rows)
	}
	if t.gap != "" {
		r.Verdict = max(r.Verdict, Warn)
	}
}

// onlyAttaches reports whether all that the SQL does with a table is to give it a row policy or a trigger that
// sends none of its values anywhere. Whoever runs that reads no rows, so the rules on the table as a whole do not apply.
func (r *Result) onlyAttaches(t *TableResult) bool {
	for _, m := range t.mentions {
		shows := func(read resolver.Read) bool { return read.Table == m.access.Table && read.Use == resolver.UseOutput }
		if m.access.Scanned || m.access.Written || slices.ContainsFunc(r.statements[m.statement].Reads, shows) {
			return false
		}
	}
	return len(t.mentions) > 0
}

// inheritsRule reports whether the reads of a derived table have shown that gap would find none, which spares a walk from every column.
func (c *call) inheritsRule(t *TableResult) bool {
	if !t.Table.Derived || t.rows.Table != t.Table || len(t.rows.Instructions) > 0 {
		return false
	}
	for i := range t.reached {
		k := &t.reached[i]
		if k.causes[0].Origin == nil || k.row.Guess != "" || k.causes[0].Read.Field != "" {
			continue
		}
		instructions := []*policy.Instruction{k.row.Instruction}
		if !c.lapsed(instructions, c.Now) && !c.lapsed(instructions, c.instant()) && (c.scenario == "" || c.asked(k.row.Instruction)) {
			return true
		}
	}
	return false
}

// gap says what is not published about a table. It does not depend on which
// columns are read, or reading one more could improve a verdict.
func (c *call) gap(table *binding.Table) string {
	if c.pub.fallback || table.Table.Model || table.Table.System {
		return ""
	}
	instructions := table.Instructions
	if len(instructions) == 0 && table.Table.Derived { // one that is only filled may hold anything else
		instructions = table.Inherited()
	}
	if len(instructions) == 0 || c.mayBeOtherTable(table) {
		return codeNoRows
	}
	if c.lapsed(instructions, c.Now) || c.lapsed(instructions, c.instant()) {
		return codeLapsed
	}
	return ""
}

// lapsed reports whether, at an instant, none of a table's instructions is in force, or none of those that are asked about.
func (c *call) lapsed(instructions []*policy.Instruction, at time.Time) bool {
	var governed, asked bool
	for _, in := range instructions {
		inForce := in.Policy.InForce(at)
		if inForce && (c.scenario == "" || c.asked(in)) {
			return false
		}
		governed = governed || inForce
		asked = asked || c.asked(in)
	}
	return asked || !governed
}

// mayBeOtherTable reports whether a table that the catalog lacks has a namesake there, and
// either that one is governed or this one is only described. A bare name in a selector reaches both.
func (c *call) mayBeOtherTable(table *binding.Table) bool {
	if !table.Table.Uncatalogued() || len(c.pub.index.Listed(resolver.Ref{Table: table.Table.Name})) == 0 {
		return false
	}
	return len(table.Namesakes()) > 0 || !slices.ContainsFunc(table.Instructions, func(in *policy.Instruction) bool { return !in.Kind.Describes() })
}

// restricted reports whether a cited row keeps the table from passing.
func (t *TableResult) restricted() bool {
	return slices.ContainsFunc(t.Citations, func(c Citation) bool { return c.Verdict() != Pass })
}
