package resolver

import "github.com/govlint/govlint/internal/sql/syntax"

// report returns the table that DESCRIBE, SHOW or SUMMARIZE prints.
func (r *resolver) report(outer *scope, t *syntax.Report) source {
	if t.Of == nil || !t.Summary && !namesColumnsAfterValues(t.Of) {
		return r.unknownSource(t.Span)
	}
	described := r.query(outer, t.Of).columns
	values := r.wrap(r.anyOf(described), function("summarize", changes, t.Span))
	if !t.Summary {
		return source{rel: &relation{columns: []column{r.fieldsOf(values, t.Span)}}}
	}
	counts := r.add(function("count", changes, t.Span))
	for _, c := range described {
		r.feed(counts, c.value, UseCount)
	}
	var columns []column
	add := func(v value, names ...string) {
		for _, name := range names {
			columns = append(columns, column{name: identOf(name), item: t.Span, value: v, anyCase: true})
		}
	}
	if namesColumnsAfterValues(t.Of) {
		add(values, "column_name", "column_type")
	} else {
		add(constant, "column_name", "column_type")
	}
	add(values, "min", "max")
	add(counts, "approx_unique")
	add(values, "avg", "std", "q25", "q50", "q75")
	add(counts, "count", "null_percentage")
	return source{rel: &relation{columns: append(columns, r.spareFieldsOf(values, t.Span))}}
}

// namesColumnsAfterValues reports whether the data may decide what a query's columns are called.
func namesColumnsAfterValues(q *syntax.Query) (may bool) {
	syntax.Walk(q, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.DynamicPivot, *syntax.Pivot, *syntax.Dynamic:
			may = true
		case *syntax.TableFunc:
			may = may || len(n.Calls) != 1 || !functionNamed(dottedKey(n.Calls[0].Name)).known
		}
		return !may
	})
	return may
}
