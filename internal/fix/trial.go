package fix

import (
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/crosscheck"
	"github.com/govlint/govlint/internal/evaluator"
	"github.com/govlint/govlint/internal/rule"
	"github.com/govlint/govlint/internal/syntax"
	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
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
	text    string
	catalog *resolve.Catalog
	opts    Options
	parsed  []parser.Statement
	before  []resolve.Statement
	script  *script
	judge   func([]resolve.Statement) []evaluator.Violation
	known   map[fault]bool
	budget  int
	// comments is filled when first needed.
	comments []syntax.Span
}

func newFile(sql string, catalog *resolve.Catalog, opts Options, before []resolve.Statement) *file {
	f := &file{text: sql, catalog: catalog, opts: opts, before: before, known: map[fault]bool{}, budget: leastBudget + budgetPerByte*len(sql)}
	if opts.Quick {
		f.budget = quickBudget
	}
	return f
}

func (f *file) resolve(statements []parser.Statement, mentions bool) []resolve.Statement {
	return resolve.Statements(statements, resolve.Options{
		Catalog: f.catalog, Database: f.opts.Database, Schema: f.opts.Schema, Sources: mentions, Mentions: mentions,
	})
}

// solve finds each goal's fix, and returns the edits of all that are safe.
func (f *file) solve(goals []*goal) (all []Edit) {
	goals = slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool { return len(g.strategies) == 0 })
	if len(goals) == 0 {
		return nil
	}
	f.parsed = parser.Parse(f.opts.Dialect, f.text)
	f.script = newScript(f.parsed)
	facts := f.resolve(f.parsed, true)
	byStatement := map[int][]*goal{}
	for _, g := range goals {
		byStatement[g.statement] = append(byStatement[g.statement], g)
	}
	for _, i := range slices.Sorted(maps.Keys(byStatement)) {
		if len(facts[i].Mentions) == 0 {
			continue
		}
		t := newTree(f, i, &facts[i])
		open := slices.DeleteFunc(byStatement[i], func(g *goal) bool { return g.edits != nil })
		joint := f.combine(t, f.chooseAll(t, open))
		if joint == nil {
			continue
		}
		all = append(all, joint.edits...)
		// Masking what goes into a temporary table clears the statements that read it: they must not mask it again.
		for _, later := range joint.later {
			for _, g := range byStatement[later] {
				if !joint.left[g.fault] && g.edits == nil {
					g.edits = joint.edits
				}
			}
		}
	}
	return all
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
	if f.budget < 0 || slices.ContainsFunc(goals, func(g *goal) bool { return !p.pursue(g.strategies[0], g) || p.caution != "" }) {
		return false
	}
	o := f.try(p, goals...)
	if o == nil || o.caution != "" || o.reordered {
		return false
	}
	for _, g := range goals {
		g.chosen, g.edits = g.strategies[0], o.edits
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
		if !p.pursue(s, g) {
			continue
		}
		if o := f.try(p, g); o != nil && (g.edits == nil || o.caution == "") {
			g.chosen, g.edits, g.caution, g.reordered = s, o.edits, o.caution, o.reordered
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
		var kept []*goal
		for _, g := range safe {
			if o := together(append(kept, g)); o != nil {
				kept, joint = append(kept, g), o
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

// An outcome is what came of trying a plan.
type outcome struct {
	edits     []Edit
	caution   string
	reordered bool
	// later are the statements after this one that were tried with it, and left the faults that remain.
	later []int
	left  map[fault]bool
}

// try returns nil unless the plan parses, reaches the goals and brings no new fault.
func (f *file) try(p *plan, goals ...*goal) *outcome {
	edits, ok := p.edits()
	if !ok || len(edits) == 0 {
		return nil
	}
	changed, ok := f.reparse(p.index, edits)
	if !ok {
		return nil
	}
	o := &outcome{edits: edits, caution: p.caution, left: map[fault]bool{}}
	before, later := f.script.around(p.index)
	earlier, indexes := len(before), slices.Concat(before, []int{p.index}, later)
	o.later = later
	statements := make([]parser.Statement, len(indexes))
	for i, index := range indexes {
		statements[i] = f.parsed[index]
		f.budget -= statementCost + readCost*len(f.before[index].Reads) + int(statements[i].Span().End-statements[i].Span().Start)
	}
	statements[earlier] = changed
	after := f.resolve(statements, false)
	for _, v := range f.judge(after) {
		left := faultOf(&v, indexes[v.Statement])
		if o.left[left] = true; v.Rule != rule.UngovernedTable && !f.known[left] {
			return nil
		}
	}
	if slices.ContainsFunc(goals, func(g *goal) bool { return o.left[g.fault] }) {
		return nil
	}
	for i := earlier; i < len(indexes) && o.caution == ""; i++ {
		for _, use := range changedUses(&f.before[indexes[i]], &after[i]) {
			if use == resolve.UseOrder && i == earlier && !p.orderPicksRows() {
				o.reordered = true
			} else if o.caution == "" {
				o.caution = "it could change which rows come back, since it changes " + steers[use]
			}
		}
	}
	return o
}

// reparse returns a statement after edits, if both govlint and the engine's grammar still accept it.
func (f *file) reparse(index int, edits []Edit) (parser.Statement, bool) {
	span := f.parsed[index].Span()
	if edits[0].Span.Start < span.Start || edits[len(edits)-1].Span.End > span.End {
		return parser.Statement{}, false
	}
	shifted := slices.Clone(edits)
	for i := range shifted {
		shifted[i].Span.Start -= span.Start
		shifted[i].Span.End -= span.Start
	}
	parsed := parser.Parse(f.opts.Dialect, Apply(f.text[span.Start:span.End], shifted))
	if len(parsed) != 1 || parsed[0].Err() != nil {
		return parser.Statement{}, false
	}
	if !f.opts.SkipCrossCheck {
		engine := crosscheck.Check(f.opts.Dialect, parsed)
		if len(engine.Disagreements) > 0 || engine.Refusals > 0 && crosscheck.Check(f.opts.Dialect, f.parsed[index:index+1]).Refusals == 0 {
			return parser.Statement{}, false
		}
	}
	return parsed[0], true
}

var steers = map[resolve.Use]string{
	resolve.UseCount: "what is counted", resolve.UseFilter: "a filter", resolve.UseJoin: "a join",
	resolve.UseGroup: "how rows are grouped", resolve.UseOrder: "the order in which rows are picked",
}

// changedUses returns the ways of steering rows in which two versions of a statement differ.
func changedUses(before, after *resolve.Statement) []resolve.Use {
	type steer struct {
		ref resolve.Ref
		resolve.Transform
		use resolve.Use
	}
	places := map[steer]int{}
	for sign, s := range map[int]*resolve.Statement{1: before, -1: after} {
		for i := range s.Reads {
			if read := &s.Reads[i]; steers[read.Use] != "" {
				places[steer{read.Ref(), read.Transform, read.Use}] += sign * (1 + len(read.Also))
			}
		}
	}
	var uses []resolve.Use
	for s, difference := range places {
		if difference != 0 {
			uses = append(uses, s.use)
		}
	}
	slices.Sort(uses)
	return slices.Compact(uses)
}
