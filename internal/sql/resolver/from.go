package resolver

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// from adds the items of a FROM clause to sc.
func (r *resolver) from(sc *scope, tables []syntax.Table) {
	count := len(sc.sources) + len(tables)
	for _, t := range tables {
		if joined, ok := t.(*syntax.Joined); ok {
			count += len(joined.Joins)
		}
	}
	sc.sources = append(r.arena.sources.list(count), sc.sources...)
	for _, t := range tables {
		r.table(sc, t)
	}
}

func (r *resolver) table(sc *scope, t syntax.Table) {
	switch t := t.(type) {
	case *syntax.TableName:
		r.useAll(sc.parent, UseFilter, t.With...)
		r.addSource(sc, r.namedSource(sc, t), t.Alias)
		r.useAll(sc, UseFilter, t.Keys...)
	case *syntax.Joined:
		r.joined(sc, t)
	case *syntax.Derived:
		outer := sc.parent
		if t.Lateral || r.naming.ImplicitLateral {
			outer = sc
		}
		r.addSource(sc, source{rel: r.query(outer, t.Query)}, t.Alias)
	case *syntax.TableFunc:
		r.seeingAliases(func() { r.tableFunction(sc, t) })
	case *syntax.File:
		r.addSource(sc, r.tableSource(r.tableAt(Ref{Table: t.Location}), t.Span), t.Alias)
	case *syntax.Report:
		r.addSource(sc, r.report(sc.parent, t), t.Alias)
	case *syntax.PipeInput:
		r.pipeSource(sc, t)
	case *syntax.Pivot:
		r.addSource(sc, source{rel: r.pivot(sc, t)}, t.Alias)
	case *syntax.Unpivot:
		r.addSource(sc, r.unpivot(sc, t), t.Alias)
	case *syntax.MatchRecognize:
		r.addSource(sc, source{rel: r.matchRecognize(sc, t)}, t.Alias)
	case *syntax.Dynamic:
		if name := r.nameHeldBy(t); name != nil {
			r.table(sc, &syntax.TableName{Span: t.Span, Name: name, Alias: t.Alias})
			return
		}
		if table := r.tableEnding(t); table != nil {
			src := r.tableSource(table, t.Span)
			src.alias = identOf(table.Name)
			src.unaliased = true
			r.addSource(sc, src, t.Alias)
			return
		}
		if t.Rows != nil {
			r.addSource(sc, source{rel: &relation{columns: r.run(sc, t.Rows)}}, t.Alias)
			return
		}
		r.opaque(sc, t.Span, t.What, t.Args)
		r.addSource(sc, r.unknownSource(t.Span), t.Alias)
	default:
		r.unsupported(t.Pos(), "this table")
		sc.sources = append(sc.sources, r.unknownSource(t.Pos()))
	}
}

// unknownSource stands for a table that was already reported, and answers to any column name.
func (r *resolver) unknownSource(at syntax.Span) source {
	return source{rel: &relation{columns: []column{r.fieldsOf(constant, at)}}}
}

func (r *resolver) addSource(sc *scope, src source, alias syntax.Alias) {
	if src.table == nil && src.rel.rows != nil {
		src.rows = src.rel.rows.use()
	}
	if alias.Name.Key != "" {
		src.alias = alias.Name
		src.unaliased = false
	}
	if len(alias.Columns) > 0 {
		src.rel = r.renamed(&relation{columns: r.columnsOf(&src)}, alias.Columns)
		src.table = nil
	}
	if r.naming.NumbersDuplicates && src.table == nil {
		src.rel = r.numberDuplicates(src.rel)
	}
	sc.sources = append(sc.sources, src)
}

func (r *resolver) pipeSource(sc *scope, t *syntax.PipeInput) {
	r.addSource(sc, source{rel: r.pipe.rel}, t.Alias)
	if t.Alias.Name.Key != "" {
		return
	}
	input := sc.sources[len(sc.sources)-1].rows
	for _, src := range r.pipe.aliases {
		src.rows = input // a later filter is on the pipe's rows, and not on those that entered it
		src.qualifiedOnly = true
		if src.alias.Key != "" {
			sc.sources = append(sc.sources, src)
		}
	}
}

// namedSource finds what a name in FROM means: a CTE, an array column or a table.
func (r *resolver) namedSource(sc *scope, t *syntax.TableName) source {
	if len(t.Name) == 1 || len(t.Name) == 2 && t.Name[0].Key == "recurring" && r.naming.RecurringCTEs && r.recursing() {
		if rel := r.cteNamed(t.Name.Last()); rel != nil {
			return source{alias: t.Name.Last(), rel: rel}
		}
	}
	if len(t.Name) > 1 && r.naming.ArrayJoins && r.namesArray(sc, t.Name) {
		name := t.Alias.Name
		if name.Key == "" {
			name = t.Name.Last()
		}
		element := r.wrap(r.columnRef(sc, t.Name, t.Span), function("unnest", changes, t.Span))
		r.effectful = append(r.effectful, element)
		var columns []column
		if r.naming.ValueTables {
			columns = r.elementColumns(element, name, false, t.Span)
		} else {
			r.asElement(element)
			columns = []column{{name: name, item: t.Span, value: element}, r.membersOf(element, t.Span)}
			columns[1].spare = true
		}
		if t.Offset.Key != "" {
			columns = append(columns, column{name: t.Offset, item: t.Span, value: r.anyPartOf(element)})
		}
		return source{alias: name, rel: &relation{columns: columns}, ofFunction: true, element: r.elementOf(columns[0].value)}
	}
	return r.storedSource(t.Name, t.Span)
}

// namesArray reports whether a dotted name in FROM is a column of a table to its left.
func (r *resolver) namesArray(sc *scope, name syntax.Name) bool {
	if src := r.sourceNamed(sc, name[:1]); src != nil {
		var m match
		r.matchListed(&m, src, name[1])
		// An alias that is also a schema's name must not hide that schema's tables.
		return m.found && r.naming.RowsFirst || len(r.candidates(name)) == 0
	}
	return r.lookupColumn(sc, name[0]).sure && len(r.candidates(name)) == 0
}

func (r *resolver) joined(sc *scope, t *syntax.Joined) {
	start := len(sc.sources)
	r.table(sc, t.First)
	for i := range t.Joins {
		join := &t.Joins[i]
		middle := len(sc.sources)
		r.table(sc, join.Table)

		on := sc
		if start > 0 {
			// A comma binds looser than JOIN in most engines, which hides the earlier tables.
			earlier := &scope{parent: sc.parent, sources: sc.sources[:start], doubtful: true}
			on = &scope{parent: earlier, sources: sc.sources[start:]}
		}
		mark := r.markClause()
		r.seeingAliases(func() { r.condition(on, join.On, true) })
		r.restrictJoin(on, sc.sources, middle, join, mark)
		r.useAll(on, UseFilter, join.Match)

		names := join.Using
		if join.Natural {
			names = r.commonNames(sc.sources[start:middle], sc.sources[middle:], join.Span)
		}
		switch join.Kind {
		case syntax.SemiJoin:
			right := len(sc.sources) - middle
			r.mergeColumns(sc, start, middle, names, join) // its keys move to the front all the same
			sc.sources = sc.sources[:len(sc.sources)-right]
		case syntax.RightSemiJoin:
			r.using(sc.sources[start:middle], sc.sources[middle:], names, join.Kind)
			sc.sources = slices.Delete(sc.sources, start, middle)
		default:
			r.mergeColumns(sc, start, middle, names, join)
		}
	}
}

// commonNames returns the names that NATURAL joins on. A column that an open side may
// have is compared too, and has no peer that could make that a join.
func (r *resolver) commonNames(left, right []source, at syntax.Span) []syntax.Ident {
	sides := [2]*relation{{columns: r.visibleColumns(left)}, {columns: r.visibleColumns(right)}}
	r.spend(20 * len(sides[0].columns)) // each join copies and indexes all that came before
	var names []syntax.Ident
	for i, side := range sides {
		other := sides[1-i]
		open := slices.ContainsFunc(counted(other.columns), func(c column) bool { return c.unlisted })
		for _, c := range counted(side.columns) {
			shared := false
			other.named(c.name.Key, func(*column) { shared = true })
			c.name.Span = at
			if shared && i == 0 {
				names = append(names, c.name)
			} else if !shared && open {
				r.use(r.wrap(c.value, node{effect: copies, name: c.name.Name, span: at, hop: HopStar, shown: true}), UseFilter)
			}
		}
	}
	return names
}

// using compares both sides' columns of the given names, and returns the merged ones.
func (r *resolver) using(left, right []source, names []syntax.Ident, kind syntax.JoinKind) []column {
	merged := make([]column, len(names))
	for i, name := range names {
		r.refuseCaseDuplicates(left, name)
		r.refuseCaseDuplicates(right, name)
		a := r.columnRef(&scope{sources: left}, syntax.Name{name}, name.Span)
		b := r.columnRef(&scope{sources: right}, syntax.Name{name}, name.Span)
		r.equal(a, b)
		// Looked up again, so that a later use is reported where it stands and not at USING.
		a = r.lookupIn(&scope{sources: left}, name).value
		b = r.lookupIn(&scope{sources: right}, name).value
		merged[i] = column{name: name, item: name.Span, value: a, anyCase: !name.Quoted}
		switch kind {
		case syntax.RightJoin:
			merged[i].value = b
		case syntax.FullJoin:
			merged[i].value = r.either(a, b)
		}
	}
	return merged
}

// mergeColumns makes one column of each pair that USING compares.
func (r *resolver) mergeColumns(sc *scope, start, middle int, names []syntax.Ident, join *syntax.Join) {
	if len(names) == 0 {
		return
	}
	merged := r.using(sc.sources[start:middle], sc.sources[middle:], names, join.Kind)
	var front []column
	for i := range merged {
		inPlace := false
		for j := start; j < len(sc.sources); j++ {
			src := &sc.sources[j]
			var m match
			if r.naming.UsingKeepsPlace && !inPlace && j < middle {
				r.matchListedIn(&m, sc.sources[j:j+1], merged[i].name)
			}
			taken := joinedColumn{key: merged[i].name.Key, join: join.Start}
			if m.found {
				taken.merged = &merged[i]
				inPlace = true
			}
			src.joined = append(slices.DeleteFunc(slices.Clone(src.joined), func(c joinedColumn) bool { return c.key == taken.key }), taken)
		}
		r.spend(len(sc.sources))
		if !inPlace {
			front = append(front, merged[i])
		}
	}
	sc.sources = slices.Insert(sc.sources, start, source{alias: join.UsingAlias, rel: &relation{columns: front}})
}
