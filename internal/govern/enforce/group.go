package enforce

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// completeGroups keeps GROUP BY a primary key working. PostgreSQL then lets a query select the table's other
// columns, but a subquery has no key. Grouping by those columns too makes the same groups.
func (r *rewriter) completeGroups() []fix.Edit {
	if !r.isPostgres() { // MySQL follows the key through a subquery
		return nil
	}
	var edits []fix.Edit
	order := map[syntax.Body][]syntax.Expr{}
	syntax.Walk(r.tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Query:
			order[n.Body] = n.OrderBy
		case *syntax.Select:
			if len(n.GroupBy) > 0 {
				edits = append(edits, r.scopeOf(n).completeGroup(n, order[n])...)
			}
		}
		return true
	})
	return edits
}

func (sc *scope) completeGroup(block *syntax.Select, order []syntax.Expr) []fix.Edit {
	keys := map[slot]bool{}
	var anchor syntax.Expr
	for _, key := range block.GroupBy {
		if found := sc.groupKey(block, key); found.column != nil {
			keys[found] = true
			anchor = key
		}
	}
	uses := slices.Concat(order, block.DistinctOn, []syntax.Expr{block.Having})
	for _, item := range block.Items {
		uses = append(uses, item.Expr)
	}
	for _, window := range block.Windows {
		uses = slices.Concat(uses, window.PartitionBy, window.OrderBy)
	}
	var added []string
	for _, src := range sc.sources {
		if src.mention == nil || !sc.groupsByKey(src.mention, keys) {
			continue
		}
		for _, use := range uses {
			added = append(added, sc.ungrouped(use, src.mention, keys)...)
		}
	}
	if len(added) == 0 {
		return nil
	}
	slices.Sort(added)
	end := anchor.Pos().End
	return []fix.Edit{{Span: parser.Span{Start: end, End: end}, Text: ", " + strings.Join(slices.Compact(added), ", ")}}
}

// groupKey returns the column that a key names: by itself, by its position in the result, or by its alias there.
func (sc *scope) groupKey(block *syntax.Select, key syntax.Expr) slot {
	if found := sc.find(key); found.column != nil {
		return found
	}
	allKnown := !slices.ContainsFunc(sc.sources, func(src source) bool { return src.mention == nil })
	for i, item := range block.Items {
		if _, isStar := item.Expr.(*syntax.Star); isStar {
			break
		}
		switch key := key.(type) {
		case *syntax.Literal:
			if position, ok := key.Ordinal(); ok && position == i+1 {
				return sc.find(item.Expr)
			}
		case *syntax.ColumnRef: // a column of any source would come before an alias
			if allKnown && len(key.Name) == 1 && key.Name[0].Key == item.Alias.Key {
				return sc.find(item.Expr)
			}
		}
	}
	return slot{}
}

func (sc *scope) groupsByKey(m *mention, keys map[slot]bool) bool {
	s := sc.standIns[m.table]
	hasKey := false
	for _, live := range s.relation.Columns {
		if !live.InKey {
			continue
		}
		column := s.columnNamed(live.Name)
		if column == nil || column.mask != "" || !keys[slot{m, column}] {
			return false
		}
		hasKey = true
	}
	return hasKey
}

// ungrouped returns the keys that an expression needs for the columns of a mention that it uses outside aggregates.
func (sc *scope) ungrouped(use syntax.Expr, m *mention, keys map[slot]bool) []string {
	var added []string
	add := func(column *liveColumn) {
		if !keys[slot{m, column}] {
			added = append(added, sc.text(m.alias().Span)+"."+sc.dialect.Quote(column.Name))
		}
	}
	syntax.Walk(use, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			if n.Over == nil && resolver.IsAggregate(n.Name.Last().Key) {
				return false
			}
			if sc.masksColumnOf(n, m) { // the raw value may not be a key
				added = append(added, sc.text(n.Span))
				return false
			}
		case *syntax.ColumnRef:
			if found := sc.find(n); found.mention == m {
				add(found.column)
			}
		case *syntax.Star:
			if n == use && (len(n.Table) == 0 || sc.named(n.Table.Last()) == m) {
				for _, column := range sc.standIns[m.table].columns {
					add(column)
				}
			}
		}
		return true
	})
	return added
}

// masksColumnOf reports whether a call works on one row of a mention alone, and takes a hidden column of it raw.
func (sc *scope) masksColumnOf(call *syntax.Call, m *mention) bool {
	hidden, alone := false, true
	syntax.Walk(call, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			alone = alone && n.Over == nil && !resolver.IsAggregate(n.Name.Last().Key)
		case *syntax.Subquery:
			alone = false
		case *syntax.ColumnRef:
			found := sc.find(n)
			alone = alone && found.mention == m
			hidden = hidden || alone && found.column.hidden && found.column.mask == ""
		}
		return alone
	})
	return hidden && alone
}
