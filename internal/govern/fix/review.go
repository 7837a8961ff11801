package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A review is made on a copy that has these markers in place of the new masks. A marker is then the
// first function of every value that the fix changes, so the resolver shows where those values go.
// The second stands for a mask whose type is not the column's.
const (
	sameTypeMarker = "govlint_masked"
	newTypeMarker  = "govlint_retyped"
)

func isMarker(function string) bool { return function == sameTypeMarker || function == newTypeMarker }

func isMarkerCall(n syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	return ok && isMarker(call.Name.Last().Key)
}

func isMarked(source resolver.Read) bool {
	return source.Use == resolver.UseOutput && isMarker(source.Function)
}

func isRetyped(source resolver.Read) bool {
	return isMarked(source) && source.Function == newTypeMarker
}

// A Change is what a fix does to the columns of a result.
type Change struct {
	Columns []string
	// Dropped is set when they are taken out. Otherwise they are masked.
	Dropped bool
	// Text is set when the masks give text, and Unique when they keep different values apart.
	Text, Unique bool
}

// A review follows what a plan changes to all that consumes it. Each of its
// methods returns why the fix must be held back, or "" if all is understood.
type review struct {
	*plan
	goals []*goal
	// marked has the statements around the plan's, with the markers in that one.
	marked *group
	trees  map[int]*tree
	seen   map[int]bool
}

// review returns why a plan must be held back, if it must. It is wrong if it would surely mask a value twice.
func (f *file) review(p *plan, goals []*goal) (reason string, wrong bool) {
	p.marking = true
	edits, _ := p.edits()
	p.marking = false
	statement, ok := f.edited(p.index, edits)
	if !ok {
		return "govlint could not follow the changed values", false
	}
	r := &review{plan: p, goals: goals, marked: f.resolveGroup(p.index, statement, engine.Mentions), trees: map[int]*tree{}, seen: map[int]bool{}}
	if reason := r.masksTwice(); reason != "" {
		return reason, true
	}
	if p.caution != "" {
		return p.caution, false
	}
	return r.all(), false
}

func (r *review) markedTree(i int) *tree {
	if r.trees[i] == nil {
		r.trees[i] = newTree(r.file, i, r.marked.statement(i), r.marked.facts(i))
	}
	return r.trees[i]
}

func (r *review) all() string {
	for _, i := range r.marked.from(r.index) {
		if uses := changedUses(r.group.facts(i), r.marked.facts(i)); len(uses) > 0 {
			return steerCaution(uses[0])
		}
	}
	if len(r.facts.Problems) > 0 {
		return "govlint does not understand all of the statement"
	}
	if parameters(rootOf(r.parsed[r.index])) != parameters(rootOf(r.marked.statement(r.index))) {
		return "it would change the parameters that the statement takes"
	}
	if r.mayHideMasked() {
		return "the column also holds other values, which may be masked already"
	}
	return r.statement(r.index)
}

func parameters(root syntax.Node) (count int) {
	syntax.Walk(root, func(n syntax.Node) bool {
		if literal, ok := n.(*syntax.Literal); ok && literal.Kind == syntax.Parameter {
			count++
		}
		return true
	})
	return count
}

// statement reviews the fixed statement, or a later one that reads what it makes.
func (r *review) statement(i int) string {
	if r.seen[i] {
		return ""
	}
	r.seen[i] = true
	t := r.markedTree(i)
	if reason := unfollowed(t); reason != "" {
		return reason
	}
	if reason := r.values(t); reason != "" {
		return reason
	}
	change, reason := r.changeOf(t)
	if reason != "" {
		return reason
	}
	for _, n := range t.nodes {
		if insert, ok := n.(*syntax.Insert); ok && insert.Source != nil && t.holdsMarked(insert.Source) {
			if reason := r.insert(t, insert); reason != "" {
				return reason
			}
		}
	}
	if len(change.Columns) == 0 {
		return ""
	}
	return r.result(t, change)
}

// unfollowed names what takes a statement's rows, unless that is the client, a table, a view or a file.
func unfollowed(t *tree) string {
	const counts = ", which may count on the columns' number and types"
	for _, n := range t.nodes {
		switch n := n.(type) {
		case *syntax.Routine:
			return "the rows are those of a function, procedure or trigger, whose return type and callers may count on them"
		case *syntax.Wrapped:
			if n.Kind == "declare" || n.Kind == "open" {
				return "the rows go to a cursor" + counts
			}
			if !among(n.Kind, "copy unload export explain") {
				return "the rows go to " + strings.ToUpper(n.Kind) + counts
			}
		case *syntax.Block:
			return "the rows stay in a block or a chain of statements" + counts
		case *syntax.Assign:
			return "the value goes to a variable, whose type and later uses may count on it"
		case *syntax.Select:
			if n.Into != nil && len(n.Into.Variables) > 0 || slices.ContainsFunc(n.Items, func(item syntax.SelectItem) bool { return item.Assign != nil }) {
				return "the row goes to variables" + counts
			}
		case *syntax.Query, *syntax.Create, *syntax.Insert, *syntax.Update, *syntax.Delete, *syntax.Merge:
			if returning := returningOf(n); returning != nil && returning.Into != nil {
				return "the rows go to an INTO clause" + counts
			}
		case syntax.Stmt:
			return "govlint does not follow the rows of this kind of statement"
		}
	}
	return ""
}

// values holds that a masked value is only handed on, in the ways that it would be if the mask were put there.
func (r *review) values(t *tree) string {
	where := "the statement"
	if t.index != r.index {
		where = r.lineOf(t.index)
	}
	computes := where + " would compute with the masked value"
	if len(t.facts.Mentions) == 0 && slices.ContainsFunc(t.nodes, is[*syntax.ColumnRef]) {
		return where + " is too deep to follow the masked value through"
	}
	placed := map[parser.Span]bool{}
	retyped := false
	for _, n := range t.nodes {
		for _, m := range t.mentions[n] {
			placed[m.Span] = true
			if !slices.ContainsFunc(m.Sources, isMarked) {
				continue
			}
			sameType := !slices.ContainsFunc(m.Sources, isRetyped)
			retyped = retyped || !sameType
			s := t.siteOf(n.(syntax.Expr), sameType)
			if s.inner != n || s.role != returned && s.role != handedOn || s.outer != s.inner && !r.change(nil).Text {
				return computes
			}
			if s.caution != "" {
				return s.caution
			}
		}
	}
	for _, m := range t.facts.Mentions {
		if !placed[m.Span] && slices.ContainsFunc(m.Sources, isMarked) { // the receiver of a method, or the like
			return computes
		}
	}
	if (t.index != r.index || t.handsOnMarked()) && slices.ContainsFunc(t.nodes, is[*syntax.Position]) {
		return where + " picks columns by their number"
	}
	if retyped && slices.ContainsFunc(t.nodes, is[*syntax.SetOp]) {
		return "the mask changes the column's type, which the other side of a set operation may not match"
	}
	return ""
}

// handsOnMarked reports whether a marker is anywhere but in the statement's result, so that other blocks see its value.
func (t *tree) handsOnMarked() bool {
	return slices.ContainsFunc(t.nodes, func(n syntax.Node) bool {
		return isMarkerCall(n) && t.siteOf(n.(syntax.Expr), true).role != returned
	})
}

// holdsMarked reports whether a masked value is anywhere under n.
func (t *tree) holdsMarked(n syntax.Node) bool {
	return contains(n, func(n syntax.Node) bool {
		return isMarkerCall(n) || slices.ContainsFunc(t.mentions[n], func(m *resolver.Mention) bool { return slices.ContainsFunc(m.Sources, isMarked) })
	})
}

// change describes the fix, as it bears on the given columns.
func (r *review) change(columns []string) Change {
	c := Change{Columns: columns, Dropped: r.opts.Drop, Text: true, Unique: true}
	for _, g := range r.goals {
		c.Text = c.Text && g.givesText
		c.Unique = c.Unique && g.unique
	}
	return c
}

// changeOf compares a statement's result with what it was. Only the columns that are masked or dropped may differ.
func (r *review) changeOf(t *tree) (Change, string) {
	before := r.group.facts(t.index).Outputs
	var changed []string
	passOver := func() {
		if r.opts.Drop {
			changed = append(changed, before[0].Name)
		}
		before = before[1:]
	}
	for _, out := range t.facts.Outputs {
		if slices.ContainsFunc(out.Sources, isMarked) {
			changed = append(changed, out.Name)
			continue
		}
		for len(before) > 0 && !sameColumn(before[0], out) {
			passOver()
		}
		if len(before) == 0 {
			return Change{}, "it would change what the column " + cmp.Or(out.Name, "beside it") + " holds"
		}
		before = before[1:]
		if out.Name == resolver.AnyColumn && r.opts.Drop {
			for _, g := range r.goals {
				changed = append(changed, g.ref.Column)
			}
		}
	}
	for len(before) > 0 {
		passOver()
	}
	return r.change(changed), ""
}

func sameColumn(a, b resolver.Output) bool {
	return strings.EqualFold(a.Name, b.Name) && len(changedReads(a.Sources, b.Sources, false)) == 0
}

func (f *file) lineOf(statement int) string {
	return fmt.Sprintf("line %d", f.document().line(statement))
}

var steers = map[resolver.Use]string{
	resolver.UseCount: "what is counted", resolver.UseFilter: "a filter", resolver.UseJoin: "a join", resolver.UseGroup: "how rows are grouped",
}

func steerCaution(use resolver.Use) string {
	if use == resolver.UseOrder {
		return "it changes the order of the rows, and so which come first"
	}
	return "it could change which rows come back, since it changes " + steers[use]
}

// changedUses returns the ways of steering rows in which two versions of a statement differ.
func changedUses(before, after *resolver.Statement) []resolver.Use {
	return slices.DeleteFunc(changedReads(before.Reads, after.Reads, true), func(use resolver.Use) bool {
		return use == resolver.UseOutput || use == resolver.UseUnused
	})
}

// changedReads returns the uses in which two lists of reads differ. With places, it matters how often each is made.
func changedReads(before, after []resolver.Read, places bool) []resolver.Use {
	type key struct {
		ref resolver.Ref
		resolver.Transform
		use resolver.Use
	}
	count := func(reads []resolver.Read) map[key]int {
		counts := make(map[key]int, len(reads))
		for i := range reads {
			read := &reads[i]
			k := key{read.Ref(), read.Transform, read.Use}
			if places {
				counts[k] += 1 + len(read.Also)
			} else {
				counts[k] = 1
			}
		}
		return counts
	}
	old, now := count(before), count(after)
	var uses []resolver.Use
	for _, counts := range []map[key]int{old, now} {
		for k := range counts {
			if old[k] != now[k] {
				uses = append(uses, k.use)
			}
		}
	}
	slices.Sort(uses)
	return slices.Compact(uses)
}
