package resolver

import "github.com/govlint/govlint/internal/sql/syntax"

// A SELECT that computes a statistic for each group gives a summary of its tables, and none of their rows.

// aggregates says which kinds of aggregate a select list calls, outside windows.
type aggregates uint8

const (
	statistics aggregates = 1 << iota // such as a count or a sum
	rowValues                         // such as string_agg, or a subquery, which hand on the values of single rows
)

// IsAggregate reports whether a name, in lower case, is that of a built-in aggregate function.
func IsAggregate(name string) bool { return functionNamed(name).aggregate }

// IsStatistic reports whether a name, in lower case, is that of an aggregate which does not hand on rows' values as they are.
func IsStatistic(name string) bool {
	f := functionNamed(name)
	return f.aggregate && !f.keepsRows
}

func (r *resolver) noteAggregate(f callee, e *syntax.Call) {
	switch {
	case !f.aggregate || e.Over != nil:
	case f.keepsRows:
		r.aggregates |= rowValues
	default:
		r.aggregates |= statistics
	}
}

// selectItems adds the select list to rel, and marks the values of one that is a summary.
func (r *resolver) selectItems(sc *scope, rel *relation, s *syntax.Select) {
	around := r.aggregates
	first := value(len(r.nodes))
	var all aggregates
	if s.Having != nil && len(s.GroupBy) > 0 {
		all = statistics
	}
	var listing []value
	for i := range s.Items {
		before := len(rel.columns)
		r.aggregated = false
		r.aggregates = 0
		r.selectItem(sc, rel, &s.Items[i])
		if s.GroupByAll && !r.aggregated {
			r.useColumns(rel.columns[before:], UseGroup)
		}
		all |= r.aggregates
		if r.aggregates&rowValues != 0 {
			for _, c := range rel.columns[before:] {
				listing = append(listing, c.value)
			}
		}
	}
	r.aggregates = around
	if all&statistics == 0 {
		return
	}
	for _, c := range rel.columns {
		if c.value >= first && r.nodes[c.value].effect != isColumn { // any other node may have other readers
			r.nodes[c.value].summarizes = true
		}
	}
	for _, v := range listing {
		r.nodes[v].summarizes = false
	}
}
