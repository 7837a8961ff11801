package syntax

// tableOptions reads time travel, sampling, hints and WITH OFFSET.
func (p *parser) tableOptions(t Table) {
	var kept []Expr
	for p.tok.kind == tWord && p.tableOption(t, &kept) {
		p.link()
	}
	if kept == nil {
		return
	}
	switch t := t.(type) {
	case *TableName:
		t.With = append(t.With, kept...)
	case *Dynamic:
		t.Args = append(t.Args, kept...)
	default:
		p.constants(kept)
	}
}

func (p *parser) tableOption(t Table, kept *[]Expr) bool {
	switch p.key {
	case "tablesample", "sample":
		if p.tok.class&clauseWord == 0 || p.endsItem(1) {
			return false
		}
		p.next()
		*kept = append(*kept, p.sample()...)
	case "at", "before", "end", "changes":
		if p.has[formatTables] && p.phrase(kept, "changes from version|timestamp|system_version|system_time <operand> [inclusive|exclusive]") {
			p.phrase(kept, "to version|timestamp|system_version|system_time <operand> [inclusive|exclusive]")
			return true
		}
		return p.moment(t, kept)
	case "for":
		return p.anyPhrase(kept, "for system_time|system_version|version|timestamp as of <operand>", "for system time as of <operand>", "for system_time all",
			"for system_time from <operand> to <operand>", "for system_time between <operand> and <operand>",
			"for system_time contained in ( <expr> , <expr> )", "for path")
	case "version", "timestamp", "system_version", "system_time":
		return p.phrase(kept, "<word> as of <operand>")
	case "with":
		return p.withOption(t)
	case "use", "force", "ignore":
		return p.has[indexHints] && p.noise("<word> index|key [for] [join|order|group] [by] <options>")
	case "partition":
		return p.has[indexHints] && p.noise("partition <options>")
	case "holdlock":
		return p.has[tableHints] && p.accept("holdlock")
	case "watermark":
		if !p.has[formatTables] || p.endsItem(1) {
			return false
		}
		p.phrase(kept, "watermark <expr> [as]")
		p.anyPhrase(kept, "delay of <expr>", "<word> delay of <expr>")
	case "resample":
		if p.peek(1) == "(" {
			p.unsupported("RESAMPLE")
		}
		return false
	default:
		return false
	}
	return true
}

// moment reads AT (TIMESTAMP => x) and its relatives, or the AT that names an array's index.
func (p *parser) moment(t Table, kept *[]Expr) bool {
	if p.peek(1) == "(" && p.peek(3) == "=>" {
		p.advance(2)
		for ok := true; ok; ok = p.more() {
			if !p.noise("information => <word>") {
				p.phrase(kept, "<word> => <expr>")
			}
		}
		p.expect(")")
		return true
	}
	if p.key != "at" || !p.has[hashNames] || !isName(p.ahead(1)) || p.ahead(1).class&clauseWord != 0 {
		return false
	}
	p.next()
	p.setOffset(t, p.ident())
	return true
}

func (p *parser) withOption(t Table) bool {
	switch p.peek(1) {
	case "ordinality", "offset":
		if p.peek(2) == "as" && p.peek(3) == "(" && p.has[optionalSemicolons] {
			return false
		}
		p.next()
		name := p.label()
		if name.Key == "offset" && (p.accept("as") || p.atBareAlias()) {
			name = p.label()
		}
		p.setOffset(t, name)
	case "(":
		p.next()
		if f, ok := t.(*TableFunc); ok {
			f.Columns = append(f.Columns, p.typedNames()...)
		} else {
			p.options()
		}
	default:
		_, function := t.(*TableFunc)
		if !function || !p.has[tableHints] || p.peek(2) == "as" || p.peek(2) == "(" {
			return false
		}
		p.next()
		p.objectName() // a table that only lends its shape
	}
	return true
}

func (p *parser) setOffset(t Table, name Ident) {
	switch t := t.(type) {
	case *TableName:
		t.Offset = name
	case *TableFunc:
		t.Offset = name
	default:
		p.refuse(name.Span, "only an array or a function can have its rows numbered")
	}
}

// sample reads what follows TABLESAMPLE or USING SAMPLE.
func (p *parser) sample() (kept []Expr) {
	if p.tok.kind == tWord && (p.peek(1) == "(" || p.peek(1) == ".") {
		p.element(nil, "<name>")
	}
	if p.accept("(") {
		for ok := true; ok; ok = p.accept(",") {
			p.sampleSize(&kept)
		}
		p.expect(")")
	} else {
		p.sampleSize(&kept)
		p.noise("( bernoulli|system|reservoir [,] [<const>] )")
	}
	p.phrase(&kept, "repeatable|seed ( <expr> )")
	return kept
}

func (p *parser) sampleSize(kept *[]Expr) {
	switch {
	case p.noise("bucket <const> out of <const>"):
		p.phrase(kept, "on <expr>")
	case p.tok.kind == tNumber && p.peek(1) == "%", p.tok.kind == tWord && isDigit(p.key[0]):
		*kept = append(*kept, p.tokenLiteral(Number))
		p.accept("%")
	default:
		*kept = append(*kept, p.expr())
		p.acceptAny("percent rows")
	}
}

// tableOf reads TABLE(f(x)), TABLE('name') or TABLE(name).
func (p *parser) tableOf() Table {
	start := p.at.Start
	if p.queryAt(1) {
		p.next()
		return p.tableGroup()
	}
	outer := p.enter()
	p.advance(2)
	var t Table
	switch {
	case p.tok.kind == tString && p.peek(1) == ")":
		t = p.tableName(start, p.constantName())
	case isName(p.tok):
		t = p.tablePrimary()
	default:
		args := p.exprList()
		t = &Dynamic{Span: p.from(start), What: "a table that is named at run time", Args: args}
	}
	p.expect(")")
	p.leave(outer)
	return t
}

func (p *parser) rowsFrom() Table {
	start := p.at.Start
	p.advance(3)
	f := &TableFunc{}
	for ok := true; ok; ok = p.more() {
		f.Calls = append(f.Calls, p.call(p.at.Start, p.name(), nil))
		if p.accept("as") {
			f.Columns = append(f.Columns, p.typedNames()...)
		}
	}
	p.expect(")")
	f.Span = p.from(start)
	return f
}

func (p *parser) tableFunction(start int32, name Name, first token) Table {
	f := &TableFunc{}
	call := &Call{Name: name}
	switch key := name.Last().Key; {
	case len(name) == 1 && (key == "json_table" || key == "xmltable"):
		p.next()
		p.keywordArguments(call, key)
		p.documentColumns(f, call)
		p.phrases(nil, "plan [default] <options>", "error|empty [array] on error")
		p.finishCall(start, call)
	case len(name) == 1 && key == "openrowset" && first.class != 0 && p.has[tableHints]:
		p.next()
		for ok := true; ok; ok = p.accept(",") {
			call.Args = append(call.Args, p.rowsetArgument())
		}
		p.finishCall(start, call)
	case len(name) == 1 && p.has[tableHints] && among(key, "changetable containstable freetexttable semantickeyphrasetable semanticsimilaritytable"):
		p.expect("(")
		p.noise("changes|version")
		t := p.tableName(p.at.Start, p.objectName())
		call.Args = []Expr{&Subquery{Span: t.Span, Query: p.selectAll(t.Span, t)}} // any column that it names is among these
		p.phrases(&call.Args, ", language <expr>", ", <word>", ", *", ", <options>", ", <expr>")
		p.finishCall(start, call)
	case len(name) == 1 && among(key, "semantic_view graph_table"):
		p.refuse(name[0].Span, name[0].Name+" is not supported")
	case len(name) == 1 && first.class&functionWord != 0:
		call = p.keywordCall(start, name)
	default:
		call = p.call(start, name, nil)
	}
	for p.has[tableHints] && p.accept(".") { // a table on the server that the function reaches
		p.label()
	}
	f.Span, f.Calls = p.from(start), []*Call{call}
	return f
}

// rowsetArgument reads an argument of OPENROWSET, in which a bare name is a setting or a remote table.
func (p *parser) rowsetArgument() Expr {
	start := p.at.Start
	if p.noise("order <options>") {
		return p.literal(start, Word, "order")
	}
	p.noise("bulk", "<word> =")
	if isName(p.tok) {
		return p.literal(start, Word, p.name().Last().Key)
	}
	x := p.expr()
	for p.tok.kind == tSemicolon && p.byteAt(int(p.tok.end)) != '\n' { // 'source';'user';'password'
		p.next()
		p.stringValue()
	}
	return x
}

// documentColumns reads the COLUMNS clause of JSON_TABLE or XMLTABLE.
func (p *parser) documentColumns(f *TableFunc, call *Call) {
	outer := p.enter()
	p.expect("columns")
	grouped := p.accept("(")
	for ok := true; ok; ok = p.more() {
		if p.noise("nested [path] <string>") {
			p.noise("as <word>")
			p.documentColumns(f, call)
			continue
		}
		f.Columns = append(f.Columns, p.label())
		if p.acceptPair("for", "ordinality") {
			continue
		}
		p.dataType()
		phrases := []string{"exists", "path <operand>", "default <operand>", "on empty|error", "not null", "collate <name>"}
		p.phrases(&call.Args, append(append(phrases, argumentPhrases("json")...), "null")...)
	}
	if grouped {
		p.expect(")")
	}
	p.leave(outer)
}
