package syntax

// modification reads INSERT, UPDATE, DELETE or MERGE. It gives nil for anything else.
func (p *parser) modification() Body {
	switch p.key {
	case "insert", "replace":
		return p.insert(nil)
	case "update":
		return p.update()
	case "delete":
		return p.delete()
	case "merge":
		return p.merge()
	}
	return nil
}

func (p *parser) modifiers(limit *[]Expr) {
	for p.has[insertModifiers] && p.acceptAny("low_priority high_priority delayed quick ignore") {
		continue
	}
	p.top(limit)
}

// target reads the name of a table that is written, which no function call can be.
func (p *parser) target() Table {
	start := p.at.Start
	if p.has[onlyTables] {
		p.accept("only")
	}
	if p.key == "(" || p.key == ":" || p.atSubstitution() || (p.peek(1) == "(" &&
		((p.has[nameFunction] && among(p.key, "identifier table")) || (p.has[tableHints] && among(p.key, "openquery openrowset opendatasource")))) {
		return p.tablePrimary()
	}
	return p.tableName(start, p.objectName())
}

// targetName reads the name of a table that is altered or dropped.
func (p *parser) targetName() Name {
	switch t := p.target().(type) {
	case *TableName:
		return t.Name
	case *Dynamic:
		return p.unknownName(t)
	default:
		p.refuse(t.Pos(), "only a table's name is supported here")
		return nil
	}
}

// insert reads INSERT. The tables are given if FROM came first.
func (p *parser) insert(from []Table) *Insert {
	start := p.at.Start
	p.next()
	x := &Insert{}
	p.modifiers(&x.Conflict)
	p.noise("or replace|ignore", "with schema evolution")
	p.accept("overwrite")
	p.noise("once into", "into")
	if p.key == "once" && p.has[fromInserts] && isName(p.ahead(1)) && p.ahead(1).class == 0 && p.peek(1) != "by" {
		p.next()
	}
	if p.noise("[local] directory <string>", "[local] directory using") {
		x.Target = p.directory(start)
	} else {
		if p.peek(1) != "(" {
			p.accept("table")
		}
		x.Target = p.target()
		p.insertColumns(x)
	}
	x.Returning = p.output()
	switch {
	case p.acceptPair("default", "values"):
	case p.key == "set":
		x.Set = p.assignments()
	case p.has[outputClause] && among(p.key, "exec execute"):
		x.Source = p.rowsOf(p.execute())
	case from != nil:
		x.Source = &Query{}
		s := p.selectBlock(x.Source, from)
		x.Source.Body = s
		p.queryClauses(x.Source)
		x.Source.Span = s.Span
	default:
		x.Source = p.query()
	}
	if p.key == "as" {
		x.NewRow = p.tableAlias()
	}
	p.onConflict(x)
	x.Returning = p.returning(x.Returning)
	x.Span = p.from(start)
	return x
}

func (p *parser) directory(start int32) Table {
	last := p.toks[p.i-1]
	f := &File{Span: p.from(start)}
	if last.kind == tString {
		f.Location = p.decode(p.quotation(last), nil)
	} else {
		p.label()
	}
	p.phrases(nil, append([]string{"using <word>", "options <options>"}, rowFormat...)...)
	return f
}

// rowsOf gives the rows of dynamic SQL or of a procedure, as a query.
func (p *parser) rowsOf(s Stmt) *Query {
	switch s := s.(type) {
	case *Wrapped:
		if q, ok := s.Stmt.(*Query); ok {
			q.Limit = append(q.Limit, s.Args...)
			return q
		}
		return p.selectAll(s.Span, &Dynamic{Span: s.Span, What: "the rows of a batch", Args: s.Args})
	case *Opaque:
		return p.selectAll(s.Span, &Dynamic{Span: s.Span, What: s.What, Args: s.Args, Rows: s})
	default:
		return p.selectAll(s.Pos(), &Dynamic{Span: s.Pos(), What: "a procedure call"})
	}
}

// insertColumns reads what stands between the target and the rows.
func (p *parser) insertColumns(x *Insert) {
	for {
		switch {
		case p.key == "(" && !p.queryAt(0) && x.Columns == nil:
			p.next()
			for ok := p.key != ")"; ok; ok = p.more() {
				x.Columns = append(x.Columns, p.writtenColumn(&x.Conflict))
			}
			p.expect(")")
		case p.acceptPair("by", "name"):
			x.ByName = true
		case p.key == "as" && !p.queryAt(1),
			p.has[subscriptWords] && p.atBareAlias(),
			p.has[customOperators] && p.atBareAlias() && p.peek(1) == "(":
			p.accept("as")
			x.Target = p.aliased(x.Target, Alias{Name: p.ident()})
		case p.key == "partition" && p.peek(1) == "(" && !p.queryAt(1):
			p.next()
			x.Fixed = p.fixedPartitions()
		case p.noise("replace using ("):
			x.Conflict = append(x.Conflict, p.exprList()...)
			p.expect(")")
		case p.noise("by position", "with <options>", "if not exists", "overriding system|user value", "options <options>"):
		case p.noise("replace where|on"):
			p.beforeQuery = true
			x.Conflict = append(x.Conflict, p.expr())
			p.beforeQuery = false
		default:
			return
		}
	}
}

// fixedPartitions reads (day = '2024-01-01', region), and gives the columns that have a value.
func (p *parser) fixedPartitions() (fixed []Ident) {
	end := p.i + p.pastGroup(0)
	p.expect("(")
	for p.i < end-1 {
		if isName(p.tok) && p.peek(1) == "=" {
			fixed = append(fixed, p.label())
		} else {
			p.inert()
		}
	}
	p.expect(")")
	return fixed
}

// writtenColumn reads a column of an insert list, which may be qualified or have a field or a subscript.
func (p *parser) writtenColumn(indexes *[]Expr) Ident {
	column := p.aliasName()
	for {
		switch {
		case p.key == "[":
			*indexes = append(*indexes, p.subscript()...)
		case !p.accept("."):
			return column
		case p.has[customOperators]:
			p.label()
		default:
			column = p.label()
		}
	}
}

func (p *parser) onConflict(x *Insert) {
	if p.noise("on duplicate key update") {
		x.Set = append(x.Set, p.assignmentList()...)
		return
	}
	if !p.acceptPair("on", "conflict") {
		return
	}
	ok := p.accept("(")
	for ok {
		x.Conflict = append(x.Conflict, p.expr())
		if p.atBareAlias() && p.key != "nulls" {
			p.name() // an operator class
		}
		p.direction()
		ok = p.more()
		if !ok {
			p.expect(")")
		}
	}
	p.phrases(&x.Conflict, "on constraint <word>", "where <expr>")
	p.expect("do")
	if p.accept("select") {
		p.noise("for update|share", "for no key update", "for key share")
		x.Where = p.clause("where")
	} else if !p.accept("nothing") {
		p.expect("update")
		x.Set = p.assignments()
		x.Where = p.clause("where")
	}
}

func (p *parser) assignments() []Assignment {
	p.expect("set")
	return p.assignmentList()
}

func (p *parser) assignmentList() (list []Assignment) {
	for ok := true; ok; ok = p.more() {
		var a Assignment
		start := p.at.Start
		if p.tok.kind == tVariable {
			a.Variable = p.variable()
			if p.key != "=" || !isName(p.ahead(1)) || !isAssignment(p.peek(2)) {
				a.Value = p.assignedValue(a.Variable)
				list = append(list, a)
				continue
			}
			p.next() // @x = column = value
		}
		p.oneOrList(func() { a.Columns = append(a.Columns, p.assignedColumn(&a.Indexes)) })
		if name := a.Columns[0]; p.key == "(" && len(name) > 1 { // column.WRITE(...)
			a.Columns[0] = name[:len(name)-1]
			a.Value = p.call(start, name, nil)
		} else {
			a.Value = p.assignedValue(&ColumnRef{Span: p.from(start), Name: name})
		}
		list = append(list, a)
	}
	return list
}

func (p *parser) assignedColumn(indexes *[]Expr) Name {
	name := p.name()
	for p.key == "[" {
		*indexes = append(*indexes, p.subscript()...)
		for p.accept(".") {
			p.label()
		}
	}
	return name
}

// output reads OUTPUT, which may stand twice: once with INTO and once without.
func (p *parser) output() (r *Returning) {
	for p.has[outputClause] && p.accept("output") {
		if r == nil {
			r = &Returning{}
		}
		r.Items = append(r.Items, p.itemList()...)
		if p.key == "into" {
			r.Into = p.into()
			if p.key == "(" && !p.queryAt(0) {
				r.Into.Columns = p.identList()
			}
		}
	}
	return r
}

// returning reads the clauses that end a modification.
func (p *parser) returning(r *Returning) *Returning {
	p.queryHints()
	p.noise("assert_rows_modified <const>")
	if !p.accept("returning") && !p.acceptPair("then", "return") {
		return r
	}
	r = &Returning{}
	if p.acceptPair("with", "(") {
		for ok := true; ok; ok = p.more() {
			p.element(nil, "old|new")
			p.expect("as")
			r.Rows = append(r.Rows, p.ident())
		}
		p.expect(")")
	}
	r.Items = p.itemList()
	if p.key == "into" {
		r.Into = p.into()
	}
	return r
}

// rowFilter reads WHERE, ORDER BY and LIMIT.
func (p *parser) rowFilter(limit *[]Expr) (where Expr, order []Expr) {
	if !p.noise("where current of [global] <word>", "where current of <const>") {
		where = p.clause("where")
	}
	if p.acceptPair("order", "by") {
		order = p.orderList()
	}
	p.limit(limit)
	return where, order
}

func (p *parser) update() *Update {
	start := p.at.Start
	p.next()
	x := &Update{}
	p.modifiers(&x.Limit)
	if targets := p.tableList(); len(targets) == 1 {
		x.Target = targets[0]
	} else {
		x.Target = p.crossJoin(targets[0].Pos().Start, targets)
	}
	x.Set = p.assignments()
	x.Returning = p.output()
	if p.accept("from") {
		x.From = p.tableList()
	}
	x.Where, x.OrderBy = p.rowFilter(&x.Limit)
	x.Returning = p.returning(x.Returning)
	x.Span = p.from(start)
	return x
}

func (p *parser) delete() *Delete {
	start := p.at.Start
	p.next()
	x := &Delete{}
	p.modifiers(&x.Limit)
	if p.has[insertModifiers] && p.phraseAt(0, "history from <word> before") {
		p.next()
	}
	p.accept("from")
	for ok := true; ok; ok = p.accept(",") {
		x.Targets = append(x.Targets, p.table())
		p.acceptPair(".", "*")
	}
	x.Returning = p.output()
	if p.accept("from") || p.accept("using") {
		x.From = p.tableList()
	}
	if x.Returning == nil {
		x.Returning = p.output()
	}
	x.Where, x.OrderBy = p.rowFilter(&x.Limit)
	x.Returning = p.returning(x.Returning)
	x.Span = p.from(start)
	return x
}
