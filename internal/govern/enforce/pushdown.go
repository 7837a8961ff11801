package enforce

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
)

// A fence also keeps a condition from using an index. So each comparison that cannot fail,
// whatever a row holds, is repeated inside it. The query keeps its own.

const (
	integerTypes = "smallint integer bigint tinyint mediumint int"
	numberTypes  = integerTypes + " numeric decimal real double float"
	timeTypes    = "date timestamp datetime"
	otherTypes   = "text character varchar char citext uuid boolean enum"
)

// kind returns the first word of a column's type.
func (c *liveColumn) kind() string {
	word, _, _ := strings.Cut(c.Type, " ")
	return word
}

// comparable reports whether reading and comparing the column does nothing that could fail.
func (c *liveColumn) comparable() bool {
	computed := slices.ContainsFunc(c.listed.Origins, func(o resolver.Origin) bool { return o.Use == resolver.UseOutput && o.Derived })
	plain := !strings.HasSuffix(c.Type, "]") && among(c.kind(), numberTypes+" "+timeTypes+" "+otherTypes)
	return plain && !computed && c.mask == ""
}

func (c *liveColumn) isIdentifier() bool {
	return c.comparable() && among(c.kind(), integerTypes+" uuid")
}

// A comparison tests a column against constants, and fails for NULL. Its text is before and after the column.
type comparison struct {
	slot
	before, after string
}

func (r *rewriter) copyComparisons() {
	r.copies = map[*mention][]string{}
	inExists := map[syntax.Body]bool{}
	syntax.Walk(r.tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Subquery:
			inExists[n.Query.Body] = n.Exists
		case *syntax.Select:
			sc := r.scopeOf(n)
			sc.copyWhere(n.Where)
			sc.copyJoinConditions()
			if !inExists[n] { // the engine makes a join of EXISTS, which is better than a look-up for each row
				sc.copyCorrelations(n.Where)
			}
		}
		return true
	})
}

// maxCopies bounds the comparisons of one stand-in, so that the SQL grows no faster than the query.
const maxCopies = 16

func (sc *scope) copyInto(to slot, c comparison) {
	s := sc.standIns[to.mention.table]
	if s.fenced && len(sc.copies[to.mention]) < maxCopies {
		sc.copies[to.mention] = append(sc.copies[to.mention], c.before+s.qualified(to.column)+c.after)
	}
}

// copyWhere is right for any join: a row that is left out early could only have been in rows that WHERE drops.
func (sc *scope) copyWhere(where syntax.Expr) {
	equal := sc.equalColumns(where)
	for _, term := range conjuncts(where) {
		c, ok := sc.comparisonOf(term)
		if !ok {
			continue
		}
		sc.copyInto(c.slot, c)
		for _, other := range equal[c.slot] { // one step only, since an outer join's equality need not hold
			sc.copyInto(other, c)
		}
	}
}

// copyJoinConditions takes the comparisons in ON that limit the table being joined.
func (sc *scope) copyJoinConditions() {
	for _, join := range sc.joins {
		for _, term := range conjuncts(join.On) {
			c, ok := sc.comparisonOf(term)
			if ok && join.Table == c.mention.node && (join.Kind == syntax.InnerJoin || join.Kind == syntax.LeftJoin) {
				sc.copyInto(c.slot, c)
			}
		}
	}
}

// equalColumns pairs the identifiers that WHERE or a join demands to be equal.
func (sc *scope) equalColumns(where syntax.Expr) map[slot][]slot {
	equal := map[slot][]slot{}
	pair := func(a, b slot) {
		if a.column != nil && b.column != nil && a.mention != b.mention && a.column.isIdentifier() && b.column.isIdentifier() && !a.column.hidden && !b.column.hidden {
			equal[a] = append(equal[a], b)
			equal[b] = append(equal[b], a)
		}
	}
	for _, term := range conjuncts(where) {
		if left, right, ok := sc.equality(term); ok {
			pair(sc.find(left), sc.find(right))
		}
	}
	for _, join := range sc.joins {
		node, _ := join.Table.(*syntax.TableName)
		joined := sc.byNode[node]
		for _, term := range conjuncts(join.On) {
			left, right, ok := sc.equality(term)
			if !ok || joined == nil || !sc.visibleAt(join, left) || !sc.visibleAt(join, right) {
				continue
			}
			if a, b := sc.find(left), sc.find(right); a.mention == joined || b.mention == joined {
				pair(a, b)
			}
		}
		if joined != nil && len(node.Alias.Columns) == 0 && len(sc.sources) == 2 {
			for _, key := range join.Using {
				pair(sc.slotIn(sc.sources[0].mention, key), sc.slotIn(joined, key))
			}
		}
	}
	return equal
}

// visibleAt reports whether an expression is a column of a table that a join's condition can see.
func (sc *scope) visibleAt(join join, e syntax.Expr) bool {
	m := sc.find(e).mention
	return m != nil && join.chainStart <= m.node.Start && m.node.Start < join.Table.Pos().End
}

func (sc *scope) equality(term syntax.Expr) (left, right syntax.Expr, ok bool) {
	op, isOp := term.(*syntax.Op)
	if !isOp || op.Op != syntax.OpEq || len(op.Args) != 2 || !sc.joinedOnlyBy(op, "= ( )") {
		return nil, nil, false
	}
	return op.Args[0], op.Args[1], true
}

// copyCorrelations takes the tests of an identifier against a column of an outer query.
func (sc *scope) copyCorrelations(where syntax.Expr) {
	for _, term := range conjuncts(where) {
		left, right, ok := sc.equality(term)
		if !ok {
			continue
		}
		own, outer := sc.find(left), right
		if own.column == nil {
			own, outer = sc.find(right), left
		}
		ref, ok := outer.(*syntax.ColumnRef)
		if own.column == nil || !own.column.isIdentifier() || own.column.hidden || !ok || len(ref.Name) != 2 {
			continue
		}
		isLocal := func(src source) bool { return src.alias.Key == ref.Name[0].Key }
		if !slices.ContainsFunc(sc.sources, isLocal) && !strings.EqualFold(ref.Name[0].Name, own.mention.table.Name) {
			sc.copyInto(own, comparison{after: " = " + sc.text(ref.Span)})
		}
	}
}

func (sc *scope) comparisonOf(term syntax.Expr) (comparison, bool) {
	op, ok := term.(*syntax.Op)
	if !ok || len(op.Args) < 2 {
		return comparison{}, false
	}
	subject := 0
	switch op.Op {
	case syntax.OpBetween, syntax.OpIn:
	case syntax.OpEq, syntax.OpLess, syntax.OpLessEq, syntax.OpGreater, syntax.OpGreaterEq:
		if _, isColumn := op.Args[0].(*syntax.ColumnRef); !isColumn {
			subject = 1
		}
	default:
		return comparison{}, false
	}
	found := sc.find(op.Args[subject])
	if found.column == nil || !found.column.comparable() || !sc.joinedOnlyBy(op, "= < <= > >= in between and ( ) ,") {
		return comparison{}, false
	}
	for i, arg := range op.Args {
		if i != subject && !sc.isConstant(arg, found.column.kind()) {
			return comparison{}, false
		}
	}
	at := op.Args[subject].Pos()
	return comparison{slot: found, before: sc.sql[op.Start:at.Start], after: sc.sql[at.End:op.End]}, true
}

// joinedOnlyBy reports whether all of an operation's tokens, besides its operands, are among some words.
func (q *Query) joinedOnlyBy(op *syntax.Op, words string) bool {
	allowed := strings.Fields(words)
	isOther := func(t syntax.Token) bool { return !slices.Contains(allowed, t.Text) }
	start := op.Start
	for _, arg := range op.Args {
		if arg.Pos().Start < start || slices.ContainsFunc(q.tokensIn(syntax.Span{Start: start, End: arg.Pos().Start}), isOther) {
			return false
		}
		start = arg.Pos().End
	}
	return start <= op.End && !slices.ContainsFunc(q.tokensIn(syntax.Span{Start: start, End: op.End}), isOther)
}

// isConstant reports whether an expression is a constant that a column of some type can be compared with unconverted.
func (q *Query) isConstant(e syntax.Expr, kind string) bool {
	switch e := e.(type) {
	case *syntax.Literal:
		switch e.Kind {
		case syntax.String:
			return true
		case syntax.Number:
			return among(kind, numberTypes)
		case syntax.Word:
			return among(e.Value, "true false") && among(kind, "boolean tinyint") || among(e.Value, "current_date current_timestamp") && among(kind, timeTypes)
		}
	case *syntax.Cast:
		first, _, _ := strings.Cut(e.Type.Key, " ")
		alike := among(kind, timeTypes) && among(first, timeTypes+" timestamptz") || kind == "uuid" && first == "uuid"
		return alike && !e.Type.Array && len(e.With) == 0 && isString(e.X)
	case *syntax.Call:
		return len(e.Name) == 1 && among(e.Name[0].Key, "now curdate") && len(e.Args) == 0 && among(kind, timeTypes)
	case *syntax.Op:
		if len(e.Args) == 1 {
			return q.joinedOnlyBy(e, "-") && among(kind, numberTypes) && q.isConstant(e.Args[0], kind)
		}
		shift, ok := e.Args[len(e.Args)-1].(*syntax.Interval)
		if ok && len(e.Args) == 2 && (e.Op == syntax.OpAdd || e.Op == syntax.OpSub) && among(kind, timeTypes) {
			_, fixed := shift.Value.(*syntax.Literal)
			return fixed && q.isConstant(e.Args[0], kind)
		}
	}
	return false
}

func isString(e syntax.Expr) bool {
	literal, ok := e.(*syntax.Literal)
	return ok && literal.Kind == syntax.String
}
