package enforce

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// isPlain reports whether the query has no expression that could fail on a row: it is one SELECT of bare columns
// and simple aggregates, from stored tables, with only such comparisons as are copied inside a fence.
// It then needs no fence, and the engine can plan it as it would under its own row security.
func (r *rewriter) isPlain() bool {
	block, ok := r.tree.Body.(*syntax.Select)
	if !ok || r.tree.With != nil || block.Having != nil || len(block.Windows) > 0 {
		return false
	}
	sc := r.scopeOf(block)
	if slices.ContainsFunc(sc.sources, func(src source) bool { return src.mention == nil || src.mention.table.Derived }) {
		return false
	}
	tests := conjuncts(block.Where)
	for _, join := range sc.joins {
		if join.Natural || len(join.Using) > 0 {
			return false
		}
		tests = append(tests, conjuncts(join.On)...)
	}
	values := slices.Concat(block.GroupBy, block.DistinctOn, r.tree.OrderBy, r.tree.Limit)
	for _, item := range block.Items {
		values = append(values, item.Expr)
	}
	return !slices.ContainsFunc(tests, sc.mayFail) && !slices.ContainsFunc(values, isComputed)
}

func (sc *scope) mayFail(test syntax.Expr) bool {
	if _, ok := sc.comparisonOf(test); ok {
		return false
	}
	left, right, ok := sc.equality(test)
	if !ok {
		return true
	}
	a, b := sc.find(left).column, sc.find(right).column
	return a == nil || b == nil || !a.isIdentifier() || !b.isIdentifier()
}

func isComputed(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.ColumnRef, *syntax.Literal:
		return false
	case *syntax.Star:
		return e.Of != nil
	case *syntax.Call:
		simple := len(e.Name) == 1 && among(e.Name[0].Key, "count sum avg min max") && e.Filter == nil && e.Over == nil && len(e.OrderBy)+len(e.Within) == 0
		return !simple || slices.ContainsFunc(e.Args, isComputed)
	}
	return true
}
