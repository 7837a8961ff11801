package resolver

import "github.com/govlint/govlint/internal/sql/syntax"

// where records the uses of a WHERE clause, and what it proves of the rows.
func (r *resolver) where(sc *scope, e syntax.Expr) {
	mark := r.markClause()
	r.whereTerm(sc, e)
	r.restrictWhere(sc, e, mark)
}

func (r *resolver) whereTerm(sc *scope, e syntax.Expr) {
	op, ok := e.(*syntax.Op)
	if ok && op.Op == syntax.OpAnd {
		for _, term := range op.Args {
			r.whereTerm(sc, term)
		}
		return
	}
	if ok {
		r.proveBounds(sc, op)
	}
	r.condition(sc, e, ok && op.Op == syntax.OpEq || r.isNullSafeEquality(e))
}

// condition records the uses of a condition on rows. Where joins is set,
// an equality may be a join; IN (SELECT column) may be one anywhere.
func (r *resolver) condition(sc *scope, e syntax.Expr, joins bool) {
	op, ok := e.(*syntax.Op)
	switch {
	case joins && r.isNullSafeEquality(e):
		sides := e.(*syntax.Call).Args
		r.equal(r.expr(sc, sides[0]), r.expr(sc, sides[1]))
		return
	case !ok:
	case op.Op == syntax.OpAnd || op.Op == syntax.OpOr:
		for _, term := range op.Args {
			r.condition(sc, term, joins)
		}
		return
	case len(op.Args) != 2:
	case op.Op == syntax.OpEq && joins && !isTuple(op.Args[0]) && !isTuple(op.Args[1]):
		r.equal(r.expr(sc, op.Args[0]), r.expr(sc, op.Args[1]))
		return
	case op.Op == syntax.OpEq && joins:
		r.equate(r.operands(sc, op.Args[0]), r.operands(sc, op.Args[1]))
		return
	case op.Op == syntax.OpIn || op.Op == syntax.OpNotIn:
		if sub, ok := op.Args[1].(*syntax.Subquery); ok && !sub.Exists {
			left := r.operands(sc, op.Args[0])
			var right []value
			for _, c := range counted(r.query(sc, sub.Query).columns) {
				right = append(right, c.value)
			}
			r.equate(left, right)
			return
		}
	}
	r.useAll(sc, UseFilter, e)
}

// isNullSafeEquality reports whether e is EQUAL_NULL(a, b).
func (r *resolver) isNullSafeEquality(e syntax.Expr) bool {
	call, ok := e.(*syntax.Call)
	return ok && dottedKey(call.Name) == "equal_null" && len(call.Args) == 2 && isBare(call) &&
		!r.functions["equal_null"] && len(r.catalog.routinesNamed("equal_null")) == 0
}

func isTuple(e syntax.Expr) bool {
	op, ok := e.(*syntax.Op)
	return ok && op.Op == syntax.OpTuple
}

// operands returns the values of a tuple, or the one value of anything else.
func (r *resolver) operands(sc *scope, e syntax.Expr) []value {
	tuple, ok := e.(*syntax.Op)
	if !ok || tuple.Op != syntax.OpTuple {
		return []value{r.expr(sc, e)}
	}
	values := make([]value, len(tuple.Args))
	for i, arg := range tuple.Args {
		values[i] = r.expr(sc, arg)
	}
	return values
}

func (g *graph) equate(left, right []value) {
	if len(left) == len(right) {
		for i := range left {
			g.equal(left[i], right[i])
		}
		return
	}
	for _, side := range [][]value{left, right} {
		for _, v := range side {
			g.use(v, UseFilter)
		}
	}
}

func (g *graph) equal(a, b value) {
	if a == constant || b == constant {
		g.use(max(a, b), UseFilter)
		return
	}
	g.equalities = append(g.equalities, [2]value{a, b})
}
