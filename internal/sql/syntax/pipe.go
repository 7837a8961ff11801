package syntax

import (
	"slices"
	"strconv"
)

func (p *parser) pipes(q *Query) {
	for p.key == "|>" && p.has[pipeSyntax] {
		p.next()
		operator := p.key
		q.Pipes = append(q.Pipes, p.pipe(operator))
		p.link()
		for operator == "set" && p.has[stepwiseSet] && p.key == "," {
			q.Pipes = append(q.Pipes, p.pipe(operator))
			p.link()
		}
	}
}

// pipe reads one |> operator as the query that it abbreviates.
func (p *parser) pipe(operator string) Pipe {
	start := p.at.Start
	at := p.at
	input := &PipeInput{Span: at}
	star := &Star{Span: at}
	s := &Select{Items: []SelectItem{starItem(star)}, From: []Table{input}}
	q := &Query{Body: s}
	keeps := true
	switch operator {
	case "select":
		p.selectList(q, s)
		p.pipeWindows(s)
		keeps = false
	case "extend", "window":
		p.next()
		s.Items = append(s.Items, p.itemList()...)
		p.pipeWindows(s)
	case "set", "drop", "rename":
		p.pipeColumns(operator, star)
	case "as":
		p.next()
		input.Alias.Name = p.ident()
	case "where":
		s.Where = p.clause("where")
	case "assert": // its message can show values, so they count as a filter too
		p.next()
		s.Where = p.opOf(start, OpOther, p.exprList())
	case "aggregate":
		p.pipeAggregate(q, s)
		keeps = false
	case "distinct":
		p.next()
		s.Distinct = true
	case "order", "limit", "offset", "sort", "cluster", "distribute":
		p.queryClauses(q)
	case "tablesample":
		p.next()
		q.Limit = p.sample()
	case "call":
		s.From[0] = p.pipeCall(input)
		keeps = false
	case "with":
		q.With = p.with()
	default:
		keeps = p.pipeRelation(q, s)
	}
	s.Span = p.from(start)
	q.Span = s.Span
	return Pipe{Query: q, KeepsAliases: keeps}
}

func (p *parser) pipeWindows(s *Select) {
	if p.key == "window" {
		p.selectClause(s)
	}
}

func (p *parser) pipeColumns(kind string, star *Star) {
	p.next()
	for ok := true; ok; ok = (kind != "set" || !p.has[stepwiseSet]) && p.more() {
		start := p.at.Start
		name := p.name()
		switch kind {
		case "drop":
			star.Exclude = append(star.Exclude, name)
		case "rename":
			p.accept("as")
			star.Rename = append(star.Rename, Rename{From: name, To: p.label()})
		default:
			p.expect("=")
			value := p.expr()
			star.Replace = append(star.Replace, SelectItem{Span: p.from(start), Expr: value, Alias: name.Last()})
		}
	}
}

// pipeAggregate puts the grouping keys first, as the operator does.
func (p *parser) pipeAggregate(q *Query, s *Select) {
	p.next()
	var measures []SelectItem
	var sorting []int
	for ok := p.key != "group"; ok; ok = p.more() {
		measures = append(measures, p.item())
		if among(p.key, "asc desc") {
			sorting = append(sorting, len(measures))
		}
		p.direction()
	}
	sortBy := func(at Span, place int) {
		q.OrderBy = append(q.OrderBy, &Literal{Span: at, Kind: Number, Value: strconv.Itoa(place)})
	}
	s.Items = nil
	s.GroupsInput = true
	sorted := p.peek(1) == "and"
	for ok := p.noise("group [and] [order] by"); ok; ok = p.more() {
		start := p.at.Start
		before := len(s.Items)
		key := SelectItem{Expr: inputPositions(p.groupKey())}
		if p.key != "asc" && p.key != "desc" && p.key != "nulls" {
			p.itemAlias(&key)
		}
		key.Span = p.from(start)
		s.GroupBy = append(s.GroupBy, key.Expr)
		s.Items = appendGroupItems(s.Items, key)
		for i := before; i < len(s.Items) && (sorted || among(p.key, "asc desc")); i++ {
			sortBy(key.Span, i+1)
		}
		p.direction()
	}
	for _, place := range sorting {
		sortBy(measures[place-1].Span, len(s.Items)+place)
	}
	s.Items = append(s.Items, measures...)
}

// inputPositions makes each number among the keys of AGGREGATE stand for a column of its input.
func inputPositions(key Expr) Expr {
	switch key := key.(type) {
	case *Literal:
		if n, ok := key.Ordinal(); ok {
			return &Position{Span: key.Span, N: n}
		}
	case *Op:
		if key.Sets || key.Op == OpTuple {
			for i, arg := range key.Args {
				key.Args[i] = inputPositions(arg)
			}
		}
	}
	return key
}

// appendGroupItems adds a column for a key, or for each key of a ROLLUP.
func appendGroupItems(items []SelectItem, key SelectItem) []SelectItem {
	op, ok := key.Expr.(*Op)
	if !ok || (!op.Sets && op.Op != OpTuple) || key.Alias.Key != "" {
		return append(items, key)
	}
	for _, arg := range op.Args {
		// Several sets may hold one column.
		if recent := items[max(len(items)-maxGroupingKeys, 0):]; !slices.ContainsFunc(recent, func(item SelectItem) bool { return sameColumn(item.Expr, arg) }) {
			items = appendGroupItems(items, SelectItem{Span: arg.Pos(), Expr: arg})
		}
	}
	return items
}

// maxGroupingKeys is more than any engine allows in grouping sets, and keeps the search for a repeated one short.
const maxGroupingKeys = 128

func sameColumn(a, b Expr) bool {
	x, isColumn := a.(*ColumnRef)
	y, ok := b.(*ColumnRef)
	return isColumn && ok && slices.EqualFunc(x.Name, y.Name, func(a, b Ident) bool { return a.Key == b.Key })
}

func (p *parser) pipeCall(input *PipeInput) Table {
	p.next()
	start := p.at.Start
	rows := &Subquery{Span: input.Span, Query: p.selectAll(input.Span, input)}
	call := p.call(start, p.objectName(), rows)
	return &TableFunc{Span: call.Span, Calls: []*Call{call}, Alias: p.tableAlias()}
}

// pipeRelation reads a set operation, a join or a reshaping, and reports whether aliases stay visible.
func (p *parser) pipeRelation(q *Query, s *Select) bool {
	start := p.at.Start
	if arm, ok := p.setOperator(); ok {
		op := &SetOp{First: s}
		for ; ok; ok = p.more() {
			arm.Body = p.queryTerm(q)
			op.Arms = append(op.Arms, arm)
			p.link()
		}
		op.Span, q.Body = p.from(start), op
		return false
	}
	keeps := !p.atReshape()
	input := s.From[0]
	s.From[0] = p.joins(start, input)
	if s.From[0] == input {
		p.expected("a pipe operator")
	}
	return keeps
}
