package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A rowSet is the rows of one mention of a table, at one place where a FROM clause takes them.
// A subquery that only hands its rows on gives a further rowSet to each place that reads it.
type rowSet struct {
	access int32
	// where holds what the clauses at this place demand of the rows.
	where []Condition
	// uses are the places that take the rows from here. With none, they go anywhere.
	uses []*rowSet
	// optional is set once an outer join may put NULLs in place of a row.
	optional bool
	// exposed is set once rows can affect the result even if a later clause drops them.
	exposed bool
}

// use returns the rows as one more place takes them.
func (rows *rowSet) use() *rowSet {
	next := &rowSet{access: rows.access}
	rows.uses = append(rows.uses, next)
	return next
}

// condition returns what is true of each of the rows that has any effect.
func (rows *rowSet) condition() Condition {
	var parts []Condition
	for ; len(rows.uses) == 1; rows = rows.uses[0] { // a long chain of CTEs costs no stack
		parts = append(parts, rows.where...)
	}
	later := make([]Condition, len(rows.uses))
	for i, use := range rows.uses {
		later[i] = use.condition()
	}
	return allOf(append(append(parts, rows.where...), anyOf(later, Condition{}.span)))
}

// settleConditions gives each mention of a table its condition.
func (r *resolver) settleConditions() {
	for i := range r.out.Tables {
		if access := &r.out.Tables[i]; access.rows != nil {
			access.Where = access.rows.condition()
			access.rows = nil
		}
	}
}

// handsOn returns the rows that a query gives one for one, if it is a plain SELECT from a single source.
// A filter on its result then does what one inside it would.
func (r *resolver) handsOn(q *syntax.Query, s *syntax.Select, sc *scope) *rowSet {
	if s == nil || len(sc.sources) == 0 || sc.sources[0].rows == nil || len(s.From) != 1 {
		return nil
	}
	_, joined := s.From[0].(*syntax.Joined)
	groups := len(s.GroupBy) > 0 || s.GroupByAll || s.Having != nil || len(s.DistinctOn) > 0
	if joined || groups || s.Qualify != nil || len(s.Connect) > 0 || s.Into != nil || len(q.Limit) > 0 {
		return nil
	}
	for i := range s.Items {
		if s.Items[i].Assign != nil || !r.staysInRow(sc, s.Items[i].Expr) {
			return nil
		}
	}
	return sc.sources[0].rows
}

// staysInRow reports whether an expression takes nothing from other rows, and does nothing but give a value.
func (r *resolver) staysInRow(sc *scope, e syntax.Expr) bool {
	stays, own := true, &scope{sources: sc.sources}
	syntax.Walk(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			f := functionNamed(n.Name.Last().Key)
			stays = stays && f.known && !f.aggregate && !f.gathers && n.Over == nil && !r.functions[n.Name.Last().Key]
		case *syntax.ColumnRef: // an outer query may read the same CTE
			if sc.parent != nil {
				m, _ := r.lookup(own, n.Name)
				stays = stays && m.found
			}
		case *syntax.Star:
			stays = stays && (n.Table == nil || own.sourceNamed(n.Table) != nil)
		case *syntax.Op:
			stays = stays && n.Op != syntax.OpAssign
		case *syntax.Subquery:
			stays = false
		}
		return stays
	})
	return stays
}

// restrictJoin notes what a join does to the rows of its sides: sources up to middle are on its left.
// Only a side whose unmatched rows are dropped is limited by ON.
func (r *resolver) restrictJoin(on *scope, sources []source, middle int, join *syntax.Join, mark clauseMark) {
	if !haveRows(sources) {
		return
	}
	r.spend(len(sources))
	left, right := sources[:middle], sources[middle:]
	words := strings.ToLower(r.text[join.Start:max(join.Start, join.Table.Pos().Start)])
	switch {
	case strings.Contains(words, "positional"), strings.Contains(words, "asof") && join.Kind > syntax.LeftJoin:
		expose(sources)
	case strings.Contains(words, "asof"), join.Match != nil: // the nearest row is picked among all
		expose(right)
	}
	switch join.Kind {
	case syntax.InnerJoin:
		r.restrict(on, sources, join.On, mark)
		if strings.Contains(words, "outer") { // OUTER APPLY
			makeOptional(right)
		}
	case syntax.LeftJoin, syntax.SemiJoin:
		r.restrict(on, right, join.On, mark)
		makeOptional(right)
	case syntax.RightJoin, syntax.RightSemiJoin:
		r.restrict(on, on.sources[:len(on.sources)-len(right)], join.On, mark)
		makeOptional(left)
	case syntax.FullJoin:
		makeOptional(sources)
	}
}

// restrictMerge notes what ON demands of the sides of a MERGE whose unmatched rows nothing is done with.
func (r *resolver) restrictMerge(both *scope, into, from []source, s *syntax.Merge, mark clauseMark) {
	var sides []source
	if !slices.ContainsFunc(s.Actions, func(a syntax.MergeAction) bool { return a.NoSource }) {
		sides = append(sides, into...)
	}
	if !slices.ContainsFunc(s.Actions, func(a syntax.MergeAction) bool { return a.NoTarget }) {
		sides = append(sides, from...)
	}
	r.restrict(both, sides, s.On, mark)
}

// restrictWhere notes what a WHERE clause demands of the sources beside it.
func (r *resolver) restrictWhere(sc *scope, e syntax.Expr, mark clauseMark) {
	if e == nil || !haveRows(sc.sources) {
		return
	}
	if text := r.text[e.Pos().Start:e.Pos().End]; len(sc.sources) > 1 && strings.Contains(text, "+") {
		if strings.Contains(r.wordsAt(e.Pos()), "( + )") { // the old way to write an outer join
			makeOptional(sc.sources)
		}
	}
	r.restrict(sc, sc.sources, e, mark)
}

// restrict adds to the rows of some sources what a condition demands of each.
func (r *resolver) restrict(sc *scope, sources []source, e syntax.Expr, mark clauseMark) {
	if e == nil || !haveRows(sources) {
		return
	}
	reader := termReader{resolver: r, sc: sc, mark: mark}
	whole := reader.term(e, false)
	if reader.tests == 0 {
		return
	}
	for i := range sources {
		rows := sources[i].rows
		if rows == nil || rows.exposed {
			continue
		}
		r.spend(reader.tests)
		// A test that NULLs pass would keep a row that has no match, and drop one whose match is hidden.
		if known, rejectsNulls := whole.about(rows); !known.IsZero() && (rejectsNulls || !rows.optional) {
			rows.where = append(rows.where, known)
		}
	}
}

func haveRows(sources []source) bool {
	for i := range sources {
		if sources[i].rows != nil {
			return true
		}
	}
	return false
}

func makeOptional(sources []source) {
	for i := range sources {
		if rows := sources[i].rows; rows != nil {
			rows.optional = true
		}
	}
}

func expose(sources []source) {
	for i := range sources {
		if rows := sources[i].rows; rows != nil {
			rows.exposed = true
		}
	}
}
