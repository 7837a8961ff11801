package syntax

// The parser passes over what does not bear on data, such as storage options. Every such token goes
// through inert, which refuses one that starts a statement, so that nothing is swallowed.

// beforeNames are words that only a name or a value can follow.
const beforeNames = "schema database catalog exists table view to from on role user login warehouse volume stage location ="

// inert passes over one token that must not be able to read data.
func (p *parser) inert() {
	p.refuseOtherStatement()
	p.inertOption()
}

// refuseOtherStatement looks back too, since the first words of a statement may have been taken for names.
func (p *parser) refuseOtherStatement() {
	if p.tok.kind != tWord {
		return
	}
	if p.startsOtherStatement() || p.continuesOtherStatement() {
		p.refuse(p.at, "another statement seems to start here; is a semicolon missing before it?")
	}
}

func (p *parser) continuesOtherStatement() bool {
	if p.i == 0 {
		return false
	}
	switch p.key {
	case "into":
		return among(p.peek(-1), "insert merge replace")
	case "from":
		return p.peek(-1) == "delete"
	case "set":
		const longestTarget = 7 // a.b.c AS d
		for n := 1; n <= longestTarget && n < p.i && (isName(p.ahead(-n)) || among(p.peek(-n), ". as")); n++ {
			if p.peek(-n-1) == "update" && p.peek(-n) != "." {
				return n+1 == p.i || !among(p.peek(-n-2), "on .")
			}
		}
	}
	return false
}

// inertOption is inert inside parentheses, where only a query can start.
func (p *parser) inertOption() {
	switch {
	case p.tok.kind == tBad || p.atEnd():
		p.expected("the rest of the statement")
	case p.key == "select" || p.atQueryGroup():
		p.refuse(p.at, "a query is not supported here; is a semicolon missing before it?")
	case p.tok.kind == tTemplate && !p.touches(0) && p.peek(1) != "." && (p.i == 0 || !among(p.peek(-1), beforeNames)):
		p.also(&Opaque{Span: p.at, What: "text that the client substitutes"}) // it could be any clause
	}
	p.link() // an engine may build a level of its tree for it
	p.next()
}

func (p *parser) atQueryGroup() bool { return p.key == "(" && p.tok.odd && p.peek(1) != "values" }

// startsOtherStatement spots statements that read data without the word SELECT.
func (p *parser) startsOtherStatement() bool {
	if p.has[optionalSemicolons] && p.tok.class&starterWord != 0 && among(p.key, "insert update delete merge exec execute") {
		return true
	}
	switch p.key {
	case "insert", "merge", "replace":
		return p.peek(1) == "into"
	case "delete":
		return p.peek(1) == "from"
	case "update":
		return isName(p.ahead(1)) && p.peek(1) != "set" && (p.peek(2) == "set" || p.peek(3) == "set" || p.peek(2) == ".")
	case "call", "exec", "unload":
		return (p.startsLine(int(p.tok.start)) && isName(p.ahead(1)) && among(p.peek(2), "( .")) ||
			(p.key == "unload" && p.peek(1) == "(")
	case "copy":
		return p.startsLine(int(p.tok.start)) && !among(p.peek(1), "grants tags current session") && !p.endsItem(1)
	}
	return false
}

// options passes over settings in parentheses.
func (p *parser) options() {
	end := p.i + p.pastGroup(0)
	p.expect("(")
	for p.i < end-1 {
		p.inertOption()
	}
	p.expect(")")
}

// skipHarmless passes over one token or group of a form that is known to show no rows of the tables that it names.
func (p *parser) skipHarmless() {
	switch {
	case p.atQueryGroup():
		p.also(p.queryGroup())
	case p.key == "(":
		p.options()
	case p.key == "[":
		for p.key != "]" {
			p.inert()
		}
		p.next()
	case p.key == "on" && p.noise("on delete|update cascade|restrict", "on delete|update no action", "on delete|update set null|default"):
	case p.key == "on" && !p.has[optionalSemicolons] && p.noise("on update current_timestamp|now|localtime|localtimestamp"):
	default:
		p.inert()
	}
}

// skip passes over one token or group of any other form, and notes the tables that it may name.
func (p *parser) skip() {
	from, query := p.i, p.atQueryGroup()
	p.skipHarmless()
	if !query {
		p.noteUnread(from)
	}
}

// rest skips what remains of a statement.
func (p *parser) rest() {
	for !p.endsRest() {
		p.skip()
	}
}

// skipHarmlessRest is rest for a form that is known to show no rows.
func (p *parser) skipHarmlessRest() {
	for !p.endsRest() {
		p.skipHarmless()
	}
}

func (p *parser) endsRest() bool { return p.endsDefinition() || (p.key == "->>" && p.has[stages]) }

// endsDefinition reports whether DDL ends here, with or without a semicolon.
func (p *parser) endsDefinition() bool {
	if p.atEnd() || p.key == ")" {
		return true
	}
	if !p.has[optionalSemicolons] {
		return false
	}
	switch p.key {
	case "with":
		return p.atBatchCTE()
	case "end", "else":
		return true
	case "copy":
		return p.peek(1) == "into"
	case "throw":
		return p.ahead(1).kind == tNumber || p.ahead(1).kind == tVariable
	}
	return p.tok.class&starterWord != 0 || (p.tok.kind == tWord && p.atLabel())
}

// atBatchCTE tells WITH name [(columns)] AS (query) from a list of options.
func (p *parser) atBatchCTE() bool {
	as := 2
	if p.peek(as) == "(" {
		as = p.pastGroup(as)
	}
	return isName(p.ahead(1)) &&
		p.peek(as) == "as" &&
		p.peek(as+1) == "(" &&
		!among(p.peek(1), "schemabinding encryption view_metadata")
}

func (p *parser) endsElement() bool { return p.key == "," || p.endsDefinition() }

// restOfElement passes over what remains of a column or a constraint.
func (p *parser) restOfElement() {
	for !p.endsElement() {
		p.skipHarmless()
	}
}
