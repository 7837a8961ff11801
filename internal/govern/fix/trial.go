package fix

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A trial resolves one statement with those that it bears on, so a long script in which
// all are linked costs the square of its length. The work on one file is bounded, in bytes of SQL.
const (
	leastBudget   = 32 << 20
	quickBudget   = 1 << 20
	budgetPerByte = 50
	// Resolving a statement, or a column of its star, costs about as much as this much text.
	statementCost = 100
	readCost      = 10
)

// fewGoals is how many goals of a statement are still tried one by one.
const fewGoals = 16

// A file is a text that is being fixed.
type file struct {
	sql     string
	engine  engine.Engine
	who     evaluator.Context
	dialect parser.Dialect
	catalog *resolver.Catalog
	masks   functionSet
	opts    Options
	before  []resolver.Statement
	known   map[fault]bool
	// unmasked has the columns that some statement shows without their mask.
	unmasked map[resolver.Ref]bool
	budget   int

	// parsed has the statements as they are written, and current as they are fixed so far.
	parsed, current []parser.Statement
	script          *script
	// opaque lists the statements that run SQL which cannot be seen.
	opaque []int

	// These are worked out when first needed.
	document     func() *document
	comments     func() []syntax.Span
	maskedWrites func() map[resolver.Ref]int
	signatures   map[string]signature
}

func newFile(e engine.Engine, sql string, who evaluator.Context, opts Options, before []resolver.Statement) *file {
	f := &file{
		sql: sql, engine: e, who: who, dialect: e.Settings().Dialect, catalog: e.Catalog(), masks: maskFunctions(e.Publication()), opts: opts, before: before,
		known: map[fault]bool{}, unmasked: map[resolver.Ref]bool{}, signatures: map[string]signature{}, budget: leastBudget + budgetPerByte*len(sql),
	}
	if opts.Quick {
		f.budget = quickBudget
	}
	for i := range before {
		if slices.ContainsFunc(before[i].Problems, func(p resolver.Problem) bool { return p.Kind == resolver.Opaque }) {
			f.opaque = append(f.opaque, i)
		}
	}
	f.document = sync.OnceValue(func() *document { return newDocument(sql, f.dialect, f.parsed) })
	f.comments = sync.OnceValue(func() []syntax.Span { return syntax.Comments(syntax.Dialects[f.dialect], sql) })
	f.maskedWrites = sync.OnceValue(func() map[resolver.Ref]int {
		if !slices.ContainsFunc(before, func(s resolver.Statement) bool { return len(s.Writes) > 0 }) {
			return nil
		}
		return maskedWrites(e, f.parsed, true)
	})
	return f
}

// solve finds each goal's fix, and returns the edits of all that are safe.
func (f *file) solve(goals []*goal) (all []Edit) {
	byStatement := map[int][]*goal{}
	for _, g := range goals {
		if len(g.strategies) > 0 {
			byStatement[g.statement] = append(byStatement[g.statement], g)
		}
	}
	if len(byStatement) == 0 {
		return nil
	}
	f.parsed = parser.Parse(f.dialect, f.sql)
	f.current = slices.Clone(f.parsed)
	f.script = newScript(f.parsed)
	edits := make([][]Edit, len(f.parsed))
	order := slices.Sorted(maps.Keys(byStatement))
	for _, i := range order {
		f.solveStatement(i, byStatement, edits)
	}
	// A table can lose a column once the statements that read it have.
	for _, i := range slices.Backward(order) {
		if _, later := f.script.around(i); f.opts.Drop && slices.ContainsFunc(later, func(j int) bool { return edits[j] != nil }) {
			f.solveStatement(i, byStatement, edits)
		}
	}
	return slices.Concat(edits...)
}

// solveStatement adds to a statement's edits those of the goals that have no safe fix yet.
func (f *file) solveStatement(index int, byStatement map[int][]*goal, edits [][]Edit) {
	var open, safe []*goal
	for _, g := range byStatement[index] {
		if !g.applied() {
			open = append(open, g)
		} else if g.chosen != nil {
			safe = append(safe, g)
		}
	}
	if len(open) == 0 || f.budget < 0 {
		return
	}
	before := f.resolveGroup(index, f.parsed[index], engine.Mentions)
	t := newTree(f, index, f.parsed[index], before.facts(index))
	t.group = before
	if len(t.facts.Mentions) == 0 {
		return
	}
	joint := f.combine(t, slices.Concat(safe, f.chooseAll(t, open)))
	if joint == nil {
		return
	}
	edits[index] = joint.edits
	f.current[index] = joint.statement
	later := before.from(index)[1:]
	// A column that leaves a table is a fix only together with the edits of the statements that read it.
	var needed []Edit
	for _, i := range later {
		needed = append(needed, edits[i]...)
	}
	for _, g := range open {
		if g.applied() {
			g.edits = slices.Concat(g.edits, needed)
		}
	}
	// Masking what goes into a temporary table clears the statements that read it: they must not mask it again.
	for _, i := range later {
		for _, g := range byStatement[i] {
			if !joint.left[g.fault] && !g.applied() {
				g.chosen = nil
				g.edits = slices.Concat(joint.edits, needed)
				g.caution = ""
			}
		}
	}
}

// chooseAll gives goals their fixes, and returns those whose fix is safe. A trial for each
// would cost the square of a wide statement, so many are tried at once, and halved on failure.
func (f *file) chooseAll(t *tree, goals []*goal) (safe []*goal) {
	switch half := len(goals) / 2; {
	case len(goals) <= fewGoals:
		return slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool { return !f.choose(t, g) })
	case f.chooseFirst(t, goals):
		return goals
	default:
		return slices.Concat(f.chooseAll(t, goals[:half]), f.chooseAll(t, goals[half:]))
	}
}

// chooseFirst gives each goal its first strategy, if that is safe for all of them together.
func (f *file) chooseFirst(t *tree, goals []*goal) bool {
	p := newPlan(t)
	if f.budget < 0 || slices.ContainsFunc(goals, func(g *goal) bool { return !g.strategies[0](p, g) || p.caution != "" }) {
		return false
	}
	o := f.try(p, goals...)
	if o == nil || o.caution != "" {
		return false
	}
	for _, g := range goals {
		g.chosen = g.strategies[0]
		g.edits = o.edits
		g.caution = ""
		if own := newPlan(t); len(o.edits) > 1 && g.chosen(own, g) {
			if edits, _ := own.edits(); len(edits) > 0 {
				g.edits = edits
			}
		}
	}
	return true
}

// choose gives a goal its first safe fix, or else the first that works. It reports whether it is safe.
func (f *file) choose(t *tree, g *goal) bool {
	if f.budget < 0 {
		return false
	}
	for _, s := range g.strategies {
		p := newPlan(t)
		if !s(p, g) {
			continue
		}
		o := f.try(p, g)
		g.refusal = cmp.Or(g.refusal, p.refusal)
		if o != nil && (g.edits == nil || o.caution == "") {
			g.chosen = s
			g.edits = o.edits
			g.caution = o.caution
			if o.caution == "" {
				return true
			}
		}
	}
	return false
}

// combine makes one safe change of the fixes of a statement.
func (f *file) combine(t *tree, safe []*goal) *outcome {
	together := func(goals []*goal) *outcome {
		p := newPlan(t)
		if len(goals) == 0 || slices.ContainsFunc(goals, func(g *goal) bool { return !g.chosen(p, g) }) {
			return nil
		}
		if o := f.try(p, goals...); o != nil && o.caution == "" {
			return o
		}
		return nil
	}
	joint := together(safe)
	if joint == nil {
		joint = withEachStrategy(safe, together)
	}
	if joint == nil {
		var kept []*goal
		for _, g := range safe {
			if o := withEachStrategy([]*goal{g}, func([]*goal) *outcome { return together(append(kept, g)) }); o != nil {
				kept = append(kept, g)
				joint = o
			} else {
				g.caution = "it cannot be made together with another fix of this statement"
			}
		}
		safe = kept
	}
	// Whoever applies the fixes one by one must not find two of them in one place.
	var separate []Edit
	for _, g := range safe {
		separate = append(separate, g.edits...)
	}
	if merged, ok := Merge(separate); joint != nil && (!ok || !slices.Equal(merged, joint.edits)) {
		for _, g := range safe {
			g.edits = joint.edits
		}
	}
	return joint
}

// withEachStrategy tries goals with all of them on their first strategy, then on their second. It keeps the choice that works.
func withEachStrategy(goals []*goal, try func([]*goal) *outcome) *outcome {
	if len(goals) == 0 {
		return nil
	}
	var chosen []strategy
	for _, g := range goals {
		chosen = append(chosen, g.chosen)
	}
	for _, s := range goals[0].strategies {
		for _, g := range goals {
			g.chosen = s
		}
		if o := try(goals); o != nil {
			return o
		}
	}
	for i, g := range goals {
		g.chosen = chosen[i]
	}
	return nil
}

// An outcome is what came of trying a plan.
type outcome struct {
	edits     []Edit
	statement parser.Statement
	caution   string
	// left has the faults that remain, in the statement and in those that were tried with it.
	left map[fault]bool
}

// try returns nil unless the plan parses, reaches the goals and brings no new fault.
func (f *file) try(p *plan, goals ...*goal) *outcome {
	edits, ok := p.edits()
	if !ok {
		return nil
	}
	changed, ok := f.edited(p.index, edits)
	if !ok || !f.engineAccepts(p.index, changed) {
		return nil
	}
	o := &outcome{edits: edits, statement: changed, caution: p.caution, left: map[fault]bool{}}
	after := f.resolveGroup(p.index, changed, engine.Reads)
	for _, v := range f.judge(after.resolved) {
		left := faultOf(&v, after.indexes[v.Statement])
		o.left[left] = true
		switch {
		case v.Rule == rule.UngovernedTable || f.known[left]:
		case left.statement > p.index && v.Rule.Unchecked():
			o.caution = cmp.Or(o.caution, f.lineOf(left.statement)+" names the column, and would fail without it")
		default:
			return nil
		}
	}
	if slices.ContainsFunc(goals, func(g *goal) bool { return o.left[g.fault] }) {
		return nil
	}
	reason, wrong := f.review(p, goals)
	if wrong {
		p.refusal = reason
		return nil
	}
	o.caution = cmp.Or(o.caution, reason)
	if o.caution == "" && !f.opts.Drop && !sameNames(p.facts.Outputs, after.facts(p.index).Outputs) {
		o.caution = "it would change the name of a column; give the column an alias first"
	}
	return o
}

// sameNames reports whether two results have the same columns in the same order, as far as the catalog lists them.
func sameNames(before, after []resolver.Output) bool {
	if slices.ContainsFunc(before, func(out resolver.Output) bool { return out.Name == resolver.AnyColumn }) {
		return true
	}
	return slices.EqualFunc(before, after, func(a, b resolver.Output) bool { return a.Name == unnamed || strings.EqualFold(a.Name, b.Name) })
}

// unnamed is what PostgreSQL calls a column that has no name.
const unnamed = "?column?"

// edited returns a statement after edits, if it still parses.
func (f *file) edited(index int, edits []Edit) (parser.Statement, bool) {
	span := f.parsed[index].Span()
	if len(edits) == 0 || edits[0].Span.Start < span.Start || edits[len(edits)-1].Span.End > span.End {
		return parser.Statement{}, false
	}
	parsed := parser.Parse(f.dialect, Apply(f.sql[span.Start:span.End], shifted(edits, span.Start)))
	if len(parsed) != 1 || parsed[0].Err() != nil {
		return parser.Statement{}, false
	}
	return parsed[0], true
}

// engineAccepts reports whether the engine's own grammar has no more against a changed statement than it had before.
func (f *file) engineAccepts(index int, changed parser.Statement) bool {
	report := f.engine.CrossCheck([]parser.Statement{changed})
	if len(report.Disagreements) > 0 {
		return false
	}
	return report.Refusals == 0 || f.engine.CrossCheck(f.parsed[index:index+1]).Refusals > 0
}
