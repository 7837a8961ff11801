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
		return p.phrase(kept, "before system_time [transaction] <operand>") || p.moment(t, kept)
	case "for":
		if p.peek(1) == "portion" {
			return p.portion(t)
		}
		return p.anyPhrase(kept, "for system_time as of transaction <operand>", "for system_time|system_version|version|timestamp as of <operand>", "for system time as of <operand>", "for system_time all",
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
		keys := kept
		switch t := t.(type) {
		case *TableName:
			keys = &t.Keys
		case *Derived:
			keys = &t.Query.OrderBy
		}
		p.phrase(keys, "watermark <expr> [as]")
		p.anyPhrase(kept, "delay of <expr>", "<word> delay of <expr>")
	default:
		return false
	}
	return true
}

// portion reads FOR PORTION OF, which limits a change to part of a period.
func (p *parser) portion(t Table) bool {
	table, ok := t.(*TableName)
	return ok && p.anyPhrase(&table.With, "for portion of <word> from <operand> to <operand>", "for portion of <word> ( <expr> )")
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
		if name.Key == "offset" && p.has[subscriptWords] && (p.accept("as") || p.atBareAlias()) {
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
