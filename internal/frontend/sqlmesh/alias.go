package sqlmesh

import (
	"slices"

	"github.com/govlint/govlint/internal/base/source"
)

// nameCasts gives an alias to each item of a select list that only casts a column. SQLMesh
// keeps the column's name for it, which most warehouses would not.
func nameCasts(ts tokens) (out tokens) {
	const outside = -1
	starts := []int{outside} // for each level of brackets, where its item begins in out
	endItem := func() {
		if start := starts[len(starts)-1]; start != outside {
			if name, ok := castColumn(out[start:].solid()); ok {
				last := out.skip(len(out)-1, -1)
				at := source.Span{Start: out[last].span.End, End: out[last].span.End}
				out = slices.Insert(out, last+1, token{kind: symbol, text: " AS " + name.text, span: at})
			}
		}
	}
	for _, t := range ts {
		level := len(starts) - 1
		switch {
		case t.nesting() > 0:
			starts = append(starts, outside)
		case t.nesting() < 0 && level > 0:
			endItem()
			starts = starts[:level]
		case t.is("select"), t.is("distinct", "all") && starts[level] != outside && out.at(out.skip(len(out)-1, -1)).is("select"):
			starts[level] = len(out) + 1
		case t.is(",") && starts[level] != outside:
			endItem()
			starts[level] = len(out) + 1
		case t.is("from", "where", "union", "intersect", "except", "order", "limit"):
			endItem()
			starts[level] = outside
		}
		out = append(out, t)
	}
	endItem()
	return out
}

// castColumn returns the name of the column in "t.name::type" or "CAST(t.name AS type)". The tokens hold no spaces.
func castColumn(item tokens) (token, bool) {
	column, kind, isCast := item.cut("::")
	if inside, ok := item.inside(); ok && item[0].is("cast", "try_cast", "safe_cast") {
		column, _, isCast = inside.cut("as")
	} else if isCast && !isType(kind) {
		return token{}, false
	}
	for i, t := range column {
		isName := t.kind == word && t.text[0] > '9' && !t.is("null", "true", "false") || t.kind == quotedName
		if i%2 == 0 && !isName || i%2 == 1 && !t.is(".") {
			return token{}, false
		}
	}
	return column.at(len(column) - 1), isCast && len(column)%2 == 1
}

// isType reports whether tokens are a type, or several casts in a row, and no alias follows.
func isType(ts tokens) bool {
	for i := 0; i < len(ts); i++ {
		switch t := ts[i]; {
		case t.nesting() > 0 && ts.closer(i) > 0:
			i = ts.closer(i)
		case t.kind == word && (i == 0 || ts[i-1].is("::")):
		case !t.is("::", "precision", "varying", "with", "without", "local", "time", "zone"):
			return false
		}
	}
	return len(ts) > 0
}
