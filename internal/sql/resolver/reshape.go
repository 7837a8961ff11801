package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// inputScope resolves the table that PIVOT, UNPIVOT or MATCH_RECOGNIZE reshapes.
func (r *resolver) inputScope(sc *scope, t syntax.Table) *scope {
	input := &scope{parent: sc}
	r.table(input, t)
	return input
}

// namesIn runs f and returns the column names that it resolves.
func (r *resolver) namesIn(f func()) []string {
	var names []string
	around := r.named
	r.named = &names
	f()
	r.named = around
	return names
}

// otherColumns returns the input's columns, but for the named ones.
func (r *resolver) otherColumns(input *scope, names []string, at syntax.Span) []column {
	for _, name := range names {
		r.refuseCaseDuplicates(input.sources, syntax.Ident{Span: at, Name: name, Key: name})
	}
	var columns []column
	for _, c := range r.visibleColumns(input.sources) {
		if c.unlisted {
			c = r.without(c, names)
		} else if slices.Contains(names, c.name.Key) {
			continue
		}
		c.item = at
		c.value = r.wrap(c.value, node{effect: copies, name: c.name.Name, span: at, hop: HopStar, shown: true})
		columns = append(columns, c)
	}
	return columns
}

// keyColumns resolves keys that become result columns.
func (r *resolver) keyColumns(input *scope, keys []syntax.Expr) []column {
	rel := &relation{}
	for _, key := range keys {
		r.selectItem(input, rel, &syntax.SelectItem{Span: key.Pos(), Expr: key})
	}
	return rel.columns
}

// pivoted returns the grouping columns of a pivot, and the value of each aggregate.
// Where the keys' values become column names, named is set.
func (r *resolver) pivoted(input *scope, aggregates []syntax.SelectItem, keys, groupBy []syntax.Expr, named bool, at syntax.Span) (groups []column, cells []value) {
	keyUse := UseFilter
	if named {
		keyUse = UseOutput
	}
	spent := r.namesIn(func() {
		key := r.apply(input, node{effect: copies}, keys...)
		r.use(key, UseFilter)
		if len(aggregates) == 0 {
			aggregates = []syntax.SelectItem{{Span: at}} // it counts rows
		}
		for _, item := range aggregates {
			cell := r.wrap(r.expr(input, item.Expr), node{effect: copies})
			r.feed(cell, r.wrap(key, node{effect: keeps}), keyUse)
			cells = append(cells, cell)
		}
	})
	groups = r.keyColumns(input, groupBy)
	if len(groupBy) == 0 {
		groups = r.otherColumns(input, spent, at)
	}
	r.useColumns(groups, UseGroup)
	return groups, cells
}

func (r *resolver) pivot(sc *scope, t *syntax.Pivot) *relation {
	dynamic := len(t.In) == 0
	for _, item := range t.In {
		if _, ok := item.Expr.(*syntax.Subquery); ok {
			dynamic = true
			r.useAll(sc, UseOutput, item.Expr) // its values become column names
		}
	}
	columns, cells := r.pivoted(r.inputScope(sc, t.Table), t.Aggregates, t.For, t.GroupBy, len(t.In) == 0, t.Span)
	all := r.add(node{effect: shuffles})
	for _, cell := range cells {
		r.steer(sc, cell, UseOutput, t.Default)
		r.feed(all, cell, UseOutput)
	}
	if dynamic {
		return &relation{columns: append(columns, column{name: anyName, item: t.Span, unlisted: true, value: all})}
	}
	for _, item := range t.In {
		for i, cell := range cells {
			alias := ""
			if i < len(t.Aggregates) && (len(cells) > 1 || r.naming.PivotNames != syntax.AliasAmongSeveral) {
				alias = t.Aggregates[i].Alias.Name
			}
			_, plain := item.Expr.(*syntax.Literal)
			guessed := !plain && item.Alias.Key == "" || alias == "" && len(cells) > 1
			columns = append(columns, column{name: identOf(r.cellName(item, alias)), item: item.Span, value: cell, anyCase: true, nameless: guessed})
		}
	}
	// A name that was guessed wrong may be any of the new columns.
	return &relation{columns: append(columns, column{name: anyName, item: t.Span, unlisted: true, spare: true, value: all})}
}

// cellName names the column for one value of a pivot, and the aggregate that has the given alias.
func (r *resolver) cellName(item syntax.SelectItem, alias string) string {
	name := pivotName(item)
	literal, written := item.Expr.(*syntax.Literal)
	written = written && item.Alias.Key == ""
	if r.naming.PivotNames == syntax.AliasBeforeValue {
		if written && literal.Kind == syntax.Number {
			name = strings.NewReplacer("-", "minus_", ".", "_point_").Replace(name)
		}
		if alias != "" || written && literal.Kind == syntax.Number && !strings.HasPrefix(name, "minus_") {
			return alias + "_" + name
		}
		return name
	}
	if alias != "" {
		name += "_" + alias
	}
	if r.naming.PivotNames == syntax.AliasInsideQuotes && written && literal.Kind == syntax.String {
		return "'" + name + "'"
	}
	return name
}

func pivotName(item syntax.SelectItem) string {
	if item.Alias.Key != "" {
		return item.Alias.Name
	}
	switch e := item.Expr.(type) {
	case *syntax.Literal:
		return e.Value
	case *syntax.ColumnRef: // a value, in brackets
		return e.Name.Last().Name
	case *syntax.Op:
		parts := make([]string, len(e.Args))
		for i, arg := range e.Args {
			parts[i] = pivotName(syntax.SelectItem{Expr: arg})
		}
		return strings.Join(parts, "_")
	}
	return ""
}

func (r *resolver) dynamicPivot(outer *scope, t *syntax.DynamicPivot) *relation {
	columns, cells := r.pivoted(r.inputScope(outer, t.Table), t.Using, t.On, t.GroupBy, true, t.Span)
	all := r.add(node{effect: shuffles})
	for _, cell := range cells {
		r.feed(all, cell, UseOutput)
	}
	return &relation{columns: append(columns, column{name: anyName, item: t.Span, unlisted: true, value: all})}
}

func (r *resolver) unpivot(sc *scope, t *syntax.Unpivot) source {
	input := r.inputScope(sc, t.Table)
	names, label := t.Values, t.Name
	if len(names) == 0 {
		names, label = []syntax.Ident{identOf("value")}, identOf("name")
	}
	values := make([]column, len(names))
	for i, name := range names {
		values[i] = column{name: name, item: t.Span, value: r.add(node{effect: shuffles})}
	}
	var starred []string
	spent := r.namesIn(func() {
		for _, e := range t.In {
			if named, ok := e.(*syntax.Named); ok {
				e = named.Value
			}
			keys := []syntax.Expr{e}
			if tuple, ok := e.(*syntax.Op); ok && tuple.Op == syntax.OpTuple {
				keys = tuple.Args
			}
			taken := r.keyColumns(input, keys)
			for i, c := range taken {
				starred = append(starred, c.name.Key)
				if !t.KeepsNulls {
					r.use(c.value, UseCount)
				}
				for j := range values {
					if i == j || len(taken) != len(values) {
						r.feed(values[j].value, c.value, UseOutput)
					}
				}
			}
		}
	})
	columns := r.otherColumns(input, append(spent, starred...), t.Span)
	labels := []column{{name: label, item: t.Span}}
	if r.naming.UnpivotValuesFirst {
		labels, values = values, labels
	}
	src := source{rel: &relation{columns: slices.Concat(columns, labels, values)}}
	if len(input.sources) == 1 {
		src.alias = input.sources[0].alias
	}
	return src
}

func (r *resolver) matchRecognize(sc *scope, t *syntax.MatchRecognize) *relation {
	input := r.inputScope(sc, t.Table)
	rows := &relation{columns: r.visibleColumns(input.sources)}
	for _, symbol := range t.Symbols {
		input.sources = append(input.sources, source{alias: symbol, rel: rows, qualifiedOnly: true})
	}
	result := &relation{}
	keys := r.namesIn(func() { result.columns = r.keyColumns(input, t.PartitionBy) })
	r.useColumns(result.columns, UseGroup)
	r.useAll(input, UseOrder, t.OrderBy...)
	r.useAll(input, UseFilter, t.Defines...)
	if t.AllRows {
		result.columns = append(result.columns, r.otherColumns(input, keys, t.Span)...)
	}
	for i := range t.Measures {
		r.selectItem(input, result, &t.Measures[i])
	}
	for i := range result.columns {
		result.columns[i].floating = t.AllRows // engines order these in different ways
	}
	return result
}
