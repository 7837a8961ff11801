package syntax

// query reads anything that gives rows.
func (p *parser) query() *Query {
	outer := p.enter()
	inConnect := p.inConnect
	p.inConnect = false
	start := p.at.Start
	q := p.queries.alloc()
	if p.key == "with" {
		q.With = p.with()
	}
	if q.With != nil && p.key == "from" && p.insertFollows() {
		inserts := p.insertsFrom()
		for _, x := range inserts[:len(inserts)-1] {
			p.also(&Query{Span: p.from(start), With: q.With, Body: x})
		}
		q.Body = inserts[len(inserts)-1]
	} else {
		q.Body = p.modification()
		if q.Body == nil {
			q.Body = p.setOperation(q)
			p.queryClauses(q)
			// Each side may have a TOP and an order, or a lock.
			for ((q.OrderBy != nil && p.has[topClause]) || p.has[indexHints]) && among(p.key, "union intersect except") {
				left := *q
				left.Span = p.from(start)
				left.With = nil
				*q = Query{With: q.With}
				q.Body = p.setArms(q, start, &left)
				p.queryClauses(q)
				p.wrap()
			}
		}
	}
	p.pipes(q)
	q.Span = p.from(start)
	p.inConnect = inConnect
	p.wrap()
	p.leave(outer)
	return q
}

// queryGroup reads a query in parentheses.
func (p *parser) queryGroup() *Query {
	p.expect("(")
	q := p.query()
	p.expect(")")
	return q
}

// selectAll makes SELECT * FROM from.
func (p *parser) selectAll(at Span, from ...Table) *Query {
	p.wrap()
	return &Query{Span: at, Body: &Select{Span: at, Items: []SelectItem{starItem(&Star{Span: at})}, From: from}}
}

func starItem(star *Star) SelectItem { return SelectItem{Span: star.Span, Expr: star} }

func (p *parser) with() *With {
	p.expect("with")
	w := &With{Recursive: p.peek(1) != "as" && p.accept("recursive")}
	for p.withPreamble() {
		if !p.accept(",") && !p.accept("with") {
			return nil
		}
	}
	return p.ctes(w)
}

func (p *parser) ctes(w *With) *With {
	mark := p.cteList.mark()
	for ok := true; ok; ok = p.more() && p.key != "select" && p.key != "|>" {
		if p.peek(1) != "as" && p.peek(1) != "(" && p.accept("recursive") {
			w.Recursive = true
		}
		p.cteList.push(p.cte())
	}
	w.CTEs = p.cteList.take(mark)
	return w
}

// withPreamble reads an entry of WITH that is not a query.
func (p *parser) withPreamble() bool {
	switch {
	case p.key == "function" && isName(p.ahead(1)):
		p.also(p.routine(p.at.Start, true))
	case p.has[stages] && p.noise("<word> as model <name>"):
		p.noise("version <word>")
	case p.key == "session" && isName(p.ahead(1)):
		var values []Expr
		for ok := p.accept("session"); ok; ok = p.accept(",") {
			p.phrase(&values, "<name> = <expr>")
		}
		p.constants(values)
	default:
		return p.noise("xmlnamespaces <options>") || (p.has[tableHints] && p.noise("change_tracking_context <options>"))
	}
	return true
}

func (p *parser) cte() CTE {
	cte := CTE{Alias: Alias{Name: p.aliasName()}}
	if p.key == "(" && !p.queryAt(0) {
		cte.Columns = p.identList()
	}
	if p.key != "as" {
		p.noise("using key <options>", "max recursion level <const>")
	}
	if p.key != "(" {
		p.expect("as")
	}
	if p.key != "(" {
		p.noise("[not] materialized")
	}
	cte.Query = p.queryGroup()
	if p.key == "search" || p.key == "cycle" {
		p.searchAndCycle(&cte)
	}
	return cte
}

func (p *parser) searchAndCycle(cte *CTE) {
	for p.noise("search breadth|depth first by", "cycle") {
		for ok := true; ok; ok = p.accept(",") {
			cte.By = append(cte.By, p.ident())
		}
		if p.accept("restrict") {
			continue
		}
		p.expect("set")
		cte.Adds = append(cte.Adds, p.ident())
		var marks []Expr
		p.phrase(&marks, "to <operand> default <operand>")
		p.constants(marks)
		if p.accept("using") {
			cte.Adds = append(cte.Adds, p.ident())
		}
	}
}

// constants refuses expressions that could read data, where the tree has no place for them.
func (p *parser) constants(list []Expr) {
	for _, x := range list {
		Walk(x, func(n Node) bool {
			switch n.(type) {
			case *ColumnRef, *Subquery, *Star, *Position, *Dynamic:
				p.refuse(n.Pos(), "only a constant is supported here")
			}
			return true
		})
	}
}

// refuseQueries refuses subqueries in expressions that the tree does not keep.
func (p *parser) refuseQueries(list []Expr, place string) {
	for _, x := range list {
		Walk(x, func(n Node) bool {
			if _, ok := n.(*Subquery); ok {
				p.refuse(n.Pos(), "a query inside "+place+" is not supported")
			}
			return true
		})
	}
}

func (p *parser) setOperation(q *Query) Body {
	start := p.at.Start
	return p.setArms(q, start, p.queryTerm(q))
}

func (p *parser) setArms(q *Query, start int32, first Body) Body {
	var arms []SetArm
	for p.tok.class&clauseWord != 0 {
		arm, ok := p.setOperator()
		if !ok {
			break
		}
		arm.Body = p.queryTerm(q)
		arms = append(arms, arm)
		p.link()
	}
	if arms == nil {
		return first
	}
	return &SetOp{Span: p.from(start), First: first, Arms: arms}
}

// outerSetWords counts the words of FULL OUTER and the like before a set operator.
func (p *parser) outerSetWords() int {
	n := 0
	if p.key == "full" || p.key == "left" || p.key == "inner" {
		n++
	}
	if p.peek(n) == "outer" {
		n++
	}
	if n > 0 && among(p.peek(n), "union intersect except") {
		return n
	}
	return 0
}

func (p *parser) setOperator() (arm SetArm, ok bool) {
	n := p.outerSetWords()
	switch p.peek(n) {
	case "union":
	case "intersect":
		arm.Kind = Intersect
	case "except", "minus":
		arm.Kind = Except
	default:
		return arm, false
	}
	side := p.key
	p.advance(n + 1)
	arm.All = p.accept("all")
	if !arm.All {
		p.accept("distinct")
	}
	if p.tok.class == 0 {
		p.byName(&arm, side)
	}
	return arm, true
}

// byName reads BY NAME or CORRESPONDING. side is the first word of the operator.
func (p *parser) byName(arm *SetArm, side string) {
	shared := side == "inner" || (p.key == "corresponding" && side != "full" && side != "outer")
	arm.ByName = p.noise("by name", "[strict] corresponding")
	if !arm.ByName {
		return
	}
	if side == "left" {
		arm.Keeps = LeftColumns
	} else if shared {
		arm.Keeps = SharedColumns
	}
	if p.acceptAny("on by") {
		arm.On = p.identList()
	}
}

// queryTerm reads one side of a set operation. TOP goes to the limit of q.
func (p *parser) queryTerm(q *Query) Body {
	start := p.at.Start
	switch {
	case p.key == "select":
		return p.selectBlock(q, nil)
	case p.key == "(":
		group := p.queryGroup()
		if p.key == "as" && p.peek(2) == "|>" {
			rows := &Derived{Span: p.from(start), Query: group, Alias: p.tableAlias()}
			return p.selectAll(p.from(start), rows).Body
		}
		return group
	case p.key == "values" || (p.key == "value" && p.has[insertModifiers]):
		values := p.values()
		if p.has[aliasedValues] && (p.key == "as" || p.atBareAlias()) {
			rows := &Derived{Span: values.Span, Query: &Query{Span: values.Span, Body: values}, Alias: p.tableAlias()}
			return p.selectAll(p.from(start), rows).Body
		}
		return values
	case p.key == "with":
		return p.query()
	case p.atReport(0):
		report := p.report()
		return p.selectAll(report.Pos(), report).Body
	case p.accept("table"):
		table := p.tablePrimary()
		return p.selectAll(p.from(start), table).Body
	case p.key == "from" && p.has[fromFirst]:
		p.next()
		return p.selectBlock(q, p.tableList())
	case p.has[pivotStatements] && among(p.key, "pivot pivot_wider"):
		return p.pivotStatement()
	case p.has[pivotStatements] && among(p.key, "unpivot pivot_longer"):
		return p.unpivotStatement()
	}
	p.expected("a query")
	return nil
}

func (p *parser) values() *Values {
	start := p.at.Start
	p.next()
	values := &Values{}
	for ok := true; ok; ok = p.more() {
		if p.peek(1) == "(" {
			p.accept("row")
		}
		if p.key != "(" || (p.ahead(p.pastGroup(0)).prec >= precOther && p.ahead(p.pastGroup(0)).kind == tSymbol) {
			values.Rows = append(values.Rows, []Expr{p.value()})
		} else {
			values.Rows = append(values.Rows, p.valueRow())
		}
	}
	values.Span = p.from(start)
	return values
}

func (p *parser) valueRow() []Expr {
	if p.queryAt(0) {
		return []Expr{p.subquery()}
	}
	p.expect("(")
	mark := p.exprs.mark()
	for ok := p.key != ")"; ok; ok = p.more() {
		p.exprs.push(p.value())
		if p.has[namedTuples] {
			p.noise("as <word>")
		}
	}
	p.expect(")")
	return p.exprs.take(mark)
}

// value reads what is written to a column, where DEFAULT is a keyword in every dialect.
func (p *parser) value() Expr {
	if p.key == "default" && (p.endsItem(1) || among(p.peek(1), "where when")) {
		return p.tokenLiteral(Word)
	}
	return p.expr()
}

// queryClauses reads what follows the body of a query.
func (p *parser) queryClauses(q *Query) {
	for p.tok.class&clauseWord != 0 {
		switch p.key {
		case "order", "sort", "cluster", "distribute":
			p.next()
			p.accept("siblings")
			p.expect("by")
			keys := p.orderList()
			if q.OrderBy == nil {
				q.OrderBy = keys
			} else {
				q.OrderBy = append(q.OrderBy, keys...)
			}
		case "into":
			p.lateInto(q)
		case "window", "qualify":
			s, ok := q.Body.(*Select)
			if !ok || !p.selectClause(s) {
				return
			}
		case "for":
			if !p.forClause(q) {
				return
			}
		default:
			if !p.limit(&q.Limit) && !p.noise("lock in share mode [nowait]", "with rollup", "procedure analyse <options>") && !p.queryHints() {
				return
			}
		}
	}
}

func (p *parser) queryHints() bool { return p.has[tableHints] && p.noise("option <options>") }

// lateInto reads an INTO that follows the other clauses.
func (p *parser) lateInto(q *Query) {
	body := q.Body
	for {
		switch b := body.(type) {
		case *SetOp:
			body = b.First
		case *Query:
			body = b.Body
		case *Select:
			if b.Into != nil {
				p.expected("the end of the statement")
			}
			b.Into = p.into()
			return
		default:
			p.unsupported("INTO after this kind of query")
		}
	}
}

// limit reads one LIMIT, OFFSET or FETCH clause.
func (p *parser) limit(limit *[]Expr) bool {
	switch {
	case p.accept("limit"):
		switch {
		case p.accept("all"):
		case p.tok.kind == tNumber && p.peek(1) == "%" && p.ahead(2).kind != tNumber,
			p.has[describesData] && p.peek(1) == "%" && (p.endsItem(2) || p.peek(2) == "offset"):
			*limit = append(*limit, p.primary())
			p.next()
		case p.has[describesData] && p.key == "(" && p.peek(p.pastGroup(0)) == "%" && p.endsItem(p.pastGroup(0)+1):
			*limit = append(*limit, p.primary())
			p.next()
		default:
			*limit = append(*limit, p.exprList()...)
			if p.tok.kind == tWord {
				p.accept("percent")
			}
		}
	case p.accept("offset"):
		*limit = append(*limit, p.expr())
		if p.peek(1) != "examined" {
			p.acceptAny("row rows")
		}
	case p.key == "fetch" && (!p.has[optionalSemicolons] || (among(p.peek(1), "first next approx approximate") && !among(p.peek(2), "from into"))):
		p.next()
		p.acceptAny("approx approximate")
		p.acceptAny("first next")
		if p.key != "row" && p.key != "rows" {
			*limit = append(*limit, p.expr())
		}
		p.accept("percent")
		p.acceptAny("row rows")
		p.noise("only", "with ties")
	default:
		return false
	}
	if p.key == "rows" {
		p.noise("rows examined <const>")
	}
	return true
}

// forClause reads a locking clause, FOR JSON or FOR XML.
func (p *parser) forClause(q *Query) bool {
	switch {
	case p.noise("for update|share", "for no key update", "for key share", "for read only", "for browse"):
		for ok := p.accept("of"); ok; ok = p.accept(",") {
			p.name()
		}
		p.noise("nowait", "skip locked", "wait <const>")
	case p.noise("for json|xml"):
		q.Packed = true
		for ok := true; ok; ok = p.accept(",") {
			p.label()
			p.noise("( [<string>] )", "base64|xsinil|absent")
		}
	default:
		return false
	}
	return true
}
