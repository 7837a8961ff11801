package syntax

// multiInsert reads INSERT ALL and INSERT FIRST.
func (p *parser) multiInsert() Stmt {
	start := p.at.Start
	p.noise("insert [overwrite] all|first")
	x := &MultiInsert{}
	var when Expr
	for {
		switch {
		case p.key == "when":
			when = p.clause("when")
			p.expect("then")
		case p.accept("else"):
			when = nil
		}
		if p.key != "into" && x.Targets != nil {
			break
		}
		p.expect("into")
		target := InsertTarget{When: when, Table: p.namedTable()}
		if p.key == "(" && !p.queryAt(0) {
			target.Columns = p.identList()
		}
		if p.accept("values") {
			target.Values = p.valueRow()
		}
		x.Targets = append(x.Targets, target)
	}
	x.Source = p.query()
	x.Span = p.from(start)
	return x
}

// insertFollows reports whether the FROM here starts a multi-table insert.
func (p *parser) insertFollows() bool {
	for n := 1; p.has[fromInserts] && p.ahead(n).kind > tSemicolon && p.peek(n) != ")" && p.peek(n) != "from"; n++ {
		if p.peek(n) == "(" {
			n = p.pastGroup(n) - 1
		} else if p.peek(n) == "insert" && among(p.peek(n+1), "into overwrite") {
			return true
		}
	}
	return false
}

// insertsFrom reads FROM t INSERT ... SELECT ... INSERT ... SELECT ...
func (p *parser) insertsFrom() (inserts []*Insert) {
	p.next()
	from := p.tableList()
	if p.key != "insert" {
		p.expected("INSERT")
	}
	for p.key == "insert" {
		inserts = append(inserts, p.insert(from))
	}
	return inserts
}

// applyChanges reads APPLY CHANGES INTO and AUTO CDC INTO as an insert of the source's columns.
func (p *parser) applyChanges() Stmt {
	start := p.at.Start
	p.advance(2)
	p.expect("into")
	x := &Insert{Target: p.target(), ByName: true}
	x.Source = p.changeFeed()
	x.Span = p.from(start)
	return x
}

// changeFeed reads FROM and the clauses that say how changes are applied, as a query of the columns that are kept.
func (p *parser) changeFeed() *Query {
	p.expect("from")
	from := p.at.Start
	source := p.tablePrimary()
	if p.key != "keys" {
		source = p.tableTail(source)
	}
	p.expect("keys")
	q := &Query{OrderBy: p.exprGroup()}
	s := &Select{Items: []SelectItem{starItem(&Star{Span: source.Pos()})}, From: []Table{source}}
	var conds []Expr
	for {
		switch {
		case p.phrase(&q.OrderBy, "columns to update <expr>"):
		case p.accept("columns"):
			s.Items = nil
			p.oneOrList(func() {
				for _, column := range p.exprList() {
					s.Items = append(s.Items, SelectItem{Span: column.Pos(), Expr: column})
				}
			})
		case p.anyPhrase(&q.OrderBy, "ignore null updates on <expr>", "system sequence by <expr>"):
		case p.noise("ignore null updates", "stored as scd type <const>", "stored as bitemporal"):
		case p.anyPhrase(&conds, "where <expr>", "apply as delete|truncate when <expr>"):
		case p.anyPhrase(&q.OrderBy, "sequence by <expr>", "track history on <expr>", ", <expr>"):
		default:
			if conds != nil {
				s.Where = p.opOf(from, OpOr, conds)
			}
			s.Span = p.from(from)
			q.Span = p.from(from)
			q.Body = s
			return q
		}
	}
}
