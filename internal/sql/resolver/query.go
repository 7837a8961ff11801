package resolver

import (
	"slices"
	"strconv"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// query resolves a query whose correlated names belong to outer.
func (r *resolver) query(outer *scope, q *syntax.Query) *relation {
	return r.namedQuery(outer, q, nil)
}

// namedQuery is query for the body of a CTE, self, that may name itself.
func (r *resolver) namedQuery(outer *scope, q *syntax.Query, self *cte) *relation {
	around := r.block
	r.block = block{ctes: around.ctes, pipe: around.pipe, impliedStars: len(q.Pipes) > 0}
	defer func() { r.block = around }()
	if q.With != nil {
		r.defineCTEs(outer, q.With)
	}
	rel, sc := r.orderedBody(outer, q, self)
	r.impliedStars = true
	var visible []source
	if _, ok := q.Body.(*syntax.Select); ok {
		visible = sc.sources
	}
	for _, pipe := range q.Pipes {
		r.pipe = &pipeInput{rel: rel, aliases: visible}
		if pipe.Query.With != nil {
			r.defineCTEs(outer, pipe.Query.With) // |> WITH serves the later operators too
		}
		rel, sc = r.orderedBody(outer, pipe.Query, nil)
		visible = nil
		if pipe.KeepsAliases {
			visible = sc.sources
		}
	}
	if q.Packed {
		packed := r.wrap(r.anyOf(rel.columns), function("row", changes, q.Span))
		return &relation{columns: []column{{item: q.Span, value: packed}}}
	}
	return rel
}

// A pipeInput is the rows that enter a pipe operator, and the table aliases that still hold.
type pipeInput struct {
	rel     *relation
	aliases []source
}

// orderedBody resolves a query's body, ORDER BY and LIMIT. It returns the scope of ORDER BY too.
func (r *resolver) orderedBody(outer *scope, q *syntax.Query, self *cte) (*relation, *scope) {
	var rel *relation
	var sc *scope
	s := loneSelect(q)
	if s != nil {
		rel, sc = r.selectBlock(outer, s)
	} else {
		rel = r.body(outer, q.Body, self)
		sc = &scope{parent: outer, sources: []source{{rel: rel}}}
	}
	sc.aliases = rel
	sc.aliasesFirst = r.naming.AliasesFirst
	sc.alsoAliases = r.naming.AliasesInOrder
	_, combined := q.Body.(*syntax.SetOp)
	for _, key := range q.OrderBy {
		if ref, ok := key.(*syntax.ColumnRef); ok && combined && len(ref.Name) > 1 {
			if m, _ := r.lookup(sc, ref.Name); !m.found { // it may keep the qualifier that it has in the first arm
				key = &syntax.ColumnRef{Span: ref.Span, Name: ref.Name[len(ref.Name)-1:]}
			}
		}
		if r.naming.AliasesWinOrder {
			sc.aliasesFirst = r.seesResultOnly(key)
		}
		r.key(sc, rel, key, UseOrder)
	}
	r.useAll(outer, UseFilter, q.Limit...)
	if s != nil {
		rel = r.valueTable(s, rel)
	}
	rel.rows = r.handsOn(q, s, sc)
	return rel, sc
}

// loneSelect returns the SELECT whose tables ORDER BY can see, even through parentheses.
func loneSelect(q *syntax.Query) *syntax.Select {
	switch body := q.Body.(type) {
	case *syntax.Select:
		return body
	case *syntax.Query:
		if body.With == nil && body.OrderBy == nil && body.Limit == nil && body.Pipes == nil && !body.Packed {
			return loneSelect(body)
		}
	}
	return nil
}

// key records one key of ORDER BY, GROUP BY or DISTINCT ON, which may name or number a result column.
func (r *resolver) key(sc *scope, result *relation, key syntax.Expr, use Use) {
	switch key := key.(type) {
	case *syntax.Literal:
		if n, ok := key.Ordinal(); ok {
			v, _ := r.nth(result.columns, n)
			r.use(v, use)
		}
		return
	case *syntax.Position:
		if v, ok := r.nth(result.columns, key.N); ok && key.Table == nil && use == UseOrder {
			r.use(v, use)
			if r.text[key.Start] == '#' {
				return // #2 counts the result's columns here, while $2 may count the table's
			}
		}
	case *syntax.Star:
		if isPlain(key) {
			r.useColumns(result.columns, use)
			v, _ := r.columnBehind(sc, "all", key.Span)
			r.use(v, use)
			return
		}
	case *syntax.Op:
		if key.Op == syntax.OpCollate && !isComputed(key.Args[0]) {
			r.key(sc, result, key.Args[0], use)
			return
		}
		if use == UseGroup && (key.Sets || key.Op == syntax.OpTuple) {
			for _, part := range key.Args {
				r.key(sc, result, part, use)
			}
			return
		}
	case *syntax.ColumnRef:
		if v, ok := r.resultNamed(sc, result, key.Name, use); ok {
			r.use(v, use)
			return
		}
	}
	r.useAll(sc, use, key)
}

// resultNamed returns the result column that a bare key surely means.
func (r *resolver) resultNamed(sc *scope, result *relation, name syntax.Name, use Use) (value, bool) {
	var alias, input match
	if len(name) == 1 {
		r.matchIn(&alias, result, name[0])
	}
	if alias.sure && use == UseGroup && !r.naming.AliasesFirst {
		r.matchListedIn(&input, sc.sources, name[0])
		r.matchUnlistedIn(&input, sc.sources, name[0])
	}
	return alias.value, alias.sure && !input.found
}

func (g *graph) useColumns(columns []column, use Use) {
	for i := range columns {
		if !columns[i].spare {
			g.use(columns[i].value, use)
		}
	}
}

func (r *resolver) body(outer *scope, body syntax.Body, self *cte) *relation {
	switch body := body.(type) {
	case *syntax.Select:
		rel, _ := r.selectBlock(outer, body)
		return r.valueTable(body, rel)
	case *syntax.Query:
		return r.namedQuery(outer, body, self)
	case *syntax.SetOp:
		return r.setOperation(outer, body, self)
	case *syntax.Values:
		return r.values(outer, body)
	case *syntax.DynamicPivot:
		return r.dynamicPivot(outer, body)
	case *syntax.Insert:
		return r.insert(outer, body)
	case *syntax.Update:
		return r.update(outer, body)
	case *syntax.Delete:
		return r.delete(outer, body)
	case *syntax.Merge:
		return r.merge(outer, body)
	default:
		r.unsupported(body.Pos(), "this query")
		return &relation{}
	}
}

func (r *resolver) values(outer *scope, e *syntax.Values) *relation {
	rel := &relation{}
	for _, row := range e.Rows {
		for i, cell := range row {
			if i == len(rel.columns) {
				name := identOf(r.naming.ValuesPrefix + strconv.Itoa(i+r.naming.ValuesFrom))
				rel.columns = append(rel.columns, column{name: name, item: cell.Pos(), anyCase: true, value: r.add(node{effect: copies})})
			}
			if named, ok := cell.(*syntax.Named); ok && named.Name.Key != "" {
				rel.columns[i].name = named.Name
			}
			r.feed(rel.columns[i].value, r.expr(outer, cell), UseOutput)
		}
	}
	return rel
}

func (r *resolver) setOperation(outer *scope, e *syntax.SetOp, self *cte) *relation {
	first := r.body(outer, e.First, nil)
	result := &relation{columns: r.arena.columns.extend(nil, first.columns)}
	for i := range result.columns {
		result.columns[i].value = r.wrap(result.columns[i].value, node{effect: copies})
	}
	if self != nil && (self.with.recursive || e.Arms[0].All) {
		self.rel = r.cteRelation(self.def, result) // the other arms flow into the same nodes
	}
	uncompared := []*relation{first}
	for _, arm := range e.Arms {
		right := r.body(outer, arm.Body, nil)
		role := UseOutput
		if arm.Kind == syntax.Except {
			role = UseFilter
		}
		if arm.ByName || r.alignStars && alikeStars(result.columns, right.columns) {
			width := len(result.columns)
			r.alignByName(result, right, role)
			r.narrow(result, width, right, &arm)
		} else {
			r.align(result.columns, right.columns, func(to column, from value) { r.feed(to.value, from, role) })
		}
		uncompared = append(uncompared, right)
		if arm.All && arm.Kind == syntax.Union {
			continue
		}
		use := UseGroup
		if arm.All {
			use = UseFilter
		}
		for _, rel := range uncompared {
			r.useColumns(rel.columns, use)
		}
		uncompared = uncompared[:0]
	}
	if r.positional && len(r.records) > 0 {
		for i := range result.columns {
			result.columns[i].value = r.mergedStruct(result.columns[i].value, result.columns[i].item)
		}
	}
	return result
}

// alikeStars reports whether two lists both hold a star over an open table, and the same names beside it.
func alikeStars(a, b []column) bool {
	beside := func(columns []column) (names []string, open bool) {
		for _, c := range columns {
			open = open || c.unlisted
			if !c.unlisted && !c.floating {
				names = append(names, c.name.Key)
			}
		}
		return names, open
	}
	left, leftOpen := beside(a)
	right, rightOpen := beside(b)
	return leftOpen && rightOpen && slices.Equal(left, right) && !slices.Contains(left, "")
}

// alignByName merges from into result by column name, and adds the columns that result lacks.
func (r *resolver) alignByName(result, from *relation, role Use) {
	left := source{rel: &relation{columns: slices.Clone(result.columns)}}
	for _, c := range left.rel.columns {
		var listed, unlisted match
		from.named(c.name.Key, func(o *column) { r.admit(&listed, o.value, true) })
		if !listed.found && !c.unlisted {
			r.matchUnlisted(&unlisted, &source{rel: from}, c.name)
		}
		if listed.found || unlisted.found {
			r.feed(c.value, max(listed.value, unlisted.value), role)
		}
	}
	for _, c := range from.columns {
		var m match
		left.rel.named(c.name.Key, func(*column) { m.found = true })
		if m.found {
			continue
		}
		merged := r.add(node{effect: copies})
		r.feed(merged, c.value, role)
		if !c.unlisted {
			r.matchUnlisted(&m, &left, c.name)
			if m.found {
				r.feed(merged, m.value, UseOutput)
			}
		}
		c.value = merged
		result.columns = append(result.columns, c)
	}
}

// narrow leaves the columns that a set operation by name keeps. The first width came from its left side.
func (r *resolver) narrow(result *relation, width int, right *relation, arm *syntax.SetArm) {
	switch {
	case arm.On != nil:
		*result = relation{columns: r.keptColumns(result, arm.On)}
	case arm.Keeps == syntax.AllColumns:
	case slices.ContainsFunc(counted(result.columns), func(c column) bool { return c.unlisted || c.nameless }):
		for i := range result.columns {
			result.columns[i].floating = true // any of them may be gone
		}
	default:
		*result = relation{columns: slices.DeleteFunc(slices.Clone(result.columns[:width]), func(c column) bool {
			var m match
			r.matchIn(&m, right, c.name)
			r.matchUnlisted(&m, &source{rel: right}, c.name)
			return arm.Keeps == syntax.SharedColumns && !m.found && !c.unlisted
		})}
	}
}

func (r *resolver) keptColumns(rel *relation, names []syntax.Ident) []column {
	sc := &scope{sources: []source{{rel: rel}}}
	columns := make([]column, len(names))
	for i, name := range names {
		columns[i] = column{name: name, item: name.Span, value: r.wrap(r.columnRef(sc, syntax.Name{name}, name.Span), node{effect: copies})}
	}
	return columns
}
