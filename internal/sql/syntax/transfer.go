package syntax

// transfer reads a statement that moves rows into or out of the database. It gives nil for anything else.
func (p *parser) transfer() Stmt {
	start := p.at.Start
	kind := p.key
	switch {
	case p.acceptPair("copy", "into"):
		return p.copyInto(start)
	case p.key == "copy" && p.peek(1) == "job" && among(p.peek(2), "list show alter drop run"):
		return p.harmless()
	case p.accept("copy"):
		return p.copyTable(start)
	case p.accept("unload"):
		var s Stmt
		if p.queryAt(0) {
			s = p.queryGroup()
		} else {
			p.expect("(")
			s = p.embeddedSQL()
			p.expect(")")
		}
		p.skipHarmlessRest()
		return p.wrapped(start, kind, s)
	case p.key == "export" && p.peek(1) == "data":
		for !p.accept("as") {
			p.skipHarmless()
		}
		return p.wrapped(start, kind, p.query())
	case p.key == "export":
		return p.opaque("an export of a whole database or model")
	case p.key == "summarize" && p.has[describesData]:
		p.next()
		if p.queryAt(0) {
			return p.wrapped(start, kind, p.query())
		}
		table := p.tablePrimary()
		return p.wrapped(start, kind, p.selectAll(table.Pos(), table))
	case p.key == "cache" && p.peek(1) == "index":
		return p.harmless()
	case p.accept("cache"):
		return p.cache(start)
	case p.noise("bulk insert", "insert bulk"):
		return p.load(start, p.objectName())
	case p.key == "load" && among(p.peek(1), "data xml"):
		p.noise("load data|xml")
		for !p.noise("into [temp|temporary] [table]", "overwrite into table", "overwrite") {
			p.inertOption()
		}
		return p.load(start, p.objectName())
	case p.key == "load":
		return p.harmless()
	}
	return nil
}

func (p *parser) load(start int32, table Name) Stmt {
	p.skipHarmlessRest()
	return &Load{Span: p.from(start), Table: table}
}

func (p *parser) cache(start int32) Stmt {
	if p.queryAt(0) && p.key != "table" {
		return p.wrapped(start, "cache", p.query())
	}
	p.accept("lazy")
	p.expect("table")
	name := p.objectName()
	p.noise("options <options>")
	if !p.accept("as") && p.atEnd() {
		return &Harmless{Span: p.from(start), Kind: "cache"}
	}
	q := p.query()
	return &Create{Span: p.from(start), Name: name, View: true, Temporary: true, Query: q}
}

// copyTable reads COPY after its keyword.
func (p *parser) copyTable(start int32) Stmt {
	if p.acceptPair("from", "database") {
		p.skipHarmlessRest()
		return &Opaque{Span: p.from(start), What: "a copy of a whole database"}
	}
	if p.key == "files" && p.peek(1) == "into" {
		return p.opaque("a copy of staged files")
	}
	var q *Query
	if p.key == "(" {
		q = p.queryGroup()
	} else {
		if isName(p.ahead(1)) && p.peek(1) != "to" {
			p.accept("binary")
		}
		table := p.namedTable()
		var items []SelectItem
		if p.key == "(" {
			for _, column := range p.identList() {
				items = append(items, SelectItem{Span: column.Span, Expr: &ColumnRef{Span: column.Span, Name: Name{column}}})
			}
		}
		if p.accept("from") {
			if p.key == "program" {
				p.skipHarmlessRest()
				return &Opaque{Span: p.from(start), What: "the output of a shell command"}
			}
			p.script.copyData = p.key == "stdin"
			return p.load(start, table.Name)
		}
		q = p.selectAll(p.from(table.Start), table)
		if items != nil {
			q.Body = &Select{Span: q.Span, Items: items, From: []Table{table}}
		}
	}
	p.expect("to")
	p.skipHarmlessRest()
	return p.wrapped(start, "copy", q)
}

// copyInto reads COPY INTO, whose target is a table or a place for files.
func (p *parser) copyInto(start int32) Stmt {
	if p.tok.kind == tStage || p.tok.kind == tString {
		p.next()
		for !p.accept("from") {
			p.skipHarmless()
		}
		table := p.tablePrimary()
		q := p.selectAll(table.Pos(), table)
		if derived, ok := table.(*Derived); ok {
			q = derived.Query
		}
		// PARTITION BY puts values in the names of files, but only values of the rows that are exported.
		p.skipHarmlessRest()
		return p.wrapped(start, "copy", q)
	}
	x := &Insert{Target: p.target()}
	if p.key == "(" && p.has[optionalSemicolons] {
		p.options()
	}
	p.insertColumns(x)
	p.accept("from")
	name, named := x.Target.(*TableName)
	if !p.queryAt(0) && named {
		if isName(p.tok) {
			p.skip()
		}
		return p.load(start, name.Name)
	}
	x.Source = p.queryGroup()
	p.skipHarmlessRest()
	x.Span = p.from(start)
	return x
}
