package syntax

import "slices"

// keywordExpr reads an expression that starts with a keyword. It gives nil if
// the word is only a name here.
func (p *parser) keywordExpr() Expr {
	next := p.peek(1)
	if (next == "." && p.key != "not" && p.tok.class&reservedWord == 0) || p.atSoftKeyword() {
		return nil
	}
	if p.tok.class&valueWord != 0 && next != "(" {
		return p.tokenLiteral(Word)
	}
	var x Expr
	if next == "(" {
		x = p.parenthesisForm()
	}
	if x == nil {
		x = p.prefixForm(next)
	}
	if x == nil && p.tok.class&reservedWord != 0 && (next != "(" || !among(p.key, "update if merge truncate insert")) {
		p.expected("an expression")
	}
	return x
}

// atSoftKeyword reports whether a reserved word is followed by what only a name can be.
func (p *parser) atSoftKeyword() bool {
	return p.has[softKeywords] && p.tok.class&reservedWord != 0 && among(p.peek(1), ". = == <> != < <= > >= , ) as")
}

// parenthesisForm reads a keyword that is followed by "(".
func (p *parser) parenthesisForm() Expr {
	start := p.at.Start
	switch p.key {
	case "cast", "try_cast", "safe_cast":
		return p.castCall()
	case "convert", "try_convert":
		return p.convert()
	case "exists":
		if p.queryAt(1) {
			p.next()
			sub := p.subquery()
			sub.Span = p.from(start)
			sub.Exists = true
			return sub
		}
	case "any", "some", "all", "array", "unique":
		if p.queryAt(1) {
			isArray := p.key == "array"
			p.next()
			sub := p.subquery()
			sub.Array = isArray
			return sub
		}
		if p.key == "all" || p.tok.class&reservedWord != 0 || (p.i > 0 && p.toks[p.i-1].prec >= precCompare && p.toks[p.i-1].prec <= precMatch && p.key != "array") {
			p.next()
			return p.opOf(start, OpList, p.exprGroup())
		}
	case "row":
		p.next()
		return p.opOf(start, OpTuple, p.fields())
	case "struct":
		p.next()
		fields := namedFields(p.fields())
		p.wrap()
		return p.opOf(start, OpList, fields)
	case "columns":
		if p.has[columnsStar] {
			return p.columnsStar()
		}
	case "identifier":
		if p.has[nameFunction] {
			return p.identifierExpr()
		}
	case "with":
		return p.withExpr()
	case "match":
		if p.peek(p.pastGroup(1)) == "against" {
			return p.fullText()
		}
		if p.has[tableHints] { // a graph pattern names only tables' aliases
			p.next()
			p.options()
			return p.literal(start, Word, "match")
		}
	}
	return nil
}

// prefixForm reads a keyword that is followed by anything.
func (p *parser) prefixForm(next string) Expr {
	start := p.at.Start
	switch p.key {
	case "null":
		return p.tokenLiteral(Null)
	case "not":
		p.next()
		return p.op(start, OpOther, p.binary(precNot))
	case "case":
		if !p.endsItem(1) {
			return p.caseExpr()
		}
	case "interval":
		return p.interval()
	case "match":
		n := 2
		for p.peek(n) == "," || p.peek(n) == "." {
			n += 2
		}
		if p.has[indexHints] && p.peek(n) == "against" && p.peek(n+1) == "(" {
			return p.fullText()
		}
	case "operator":
		if p.has[customOperators] && next == "(" && p.peek(3) == "." && p.ahead(4).kind == tSymbol {
			p.noise("operator <options>")
			return p.op(start, OpOther, p.binary(precUnary))
		}
	case "array", "struct", "range", "map":
		return p.constructor(next)
	case "timestamp", "time", "double", "character", "char", "national", "nchar", "bit":
		return p.longTypedLiteral(next)
	case "grouping":
		if p.acceptPair("grouping", "sets") {
			sets := p.opOf(start, OpList, p.exprGroup())
			sets.Sets = true
			return sets
		}
	case "collation":
		if p.acceptPair("collation", "for") {
			return p.opOf(start, OpOther, p.exprGroup())
		}
	case "next", "previous":
		var window []Expr
		if p.noise("next|previous value for <name>") {
			if p.accept("over") {
				window = p.window().OrderBy
			}
			return p.opOf(start, OpOther, window)
		}
	default:
		if p.isPrefixOperator(next) {
			if p.accept("binary") {
				return p.cast(start, p.binary(precUnary), Type{Key: "binary"})
			}
			p.next()
			return p.op(start, OpOther, p.binary(precUnary))
		}
	}
	return nil
}

func (p *parser) isPrefixOperator(next string) bool {
	switch p.key {
	case "prior":
		return p.inConnect
	case "connect_by_root":
		return p.has[priorOperator]
	case "binary":
		return p.has[logicalSymbols]
	case "running", "final":
		return p.inPattern && isName(p.ahead(1)) && p.peek(2) == "("
	case "approximate":
		return p.has[approximateCalls] && isName(p.ahead(1)) && p.peek(2) == "("
	case "any", "some", "all":
		return next == "unnest"
	}
	return false
}

// fields reads the fields of a row or struct, which may have names.
func (p *parser) fields() []Expr {
	p.expect("(")
	mark := p.exprs.mark()
	for ok := p.key != ")"; ok; ok = p.more() {
		start := p.at.Start
		field := p.argument(false)
		if p.has[bareFieldNames] && isName(p.tok) {
			name := p.label()
			p.wrap()
			field = &Named{Span: p.from(start), Name: name, Value: field}
		}
		p.exprs.push(field)
	}
	p.expect(")")
	return p.exprs.take(mark)
}

// namedFields gives each column of STRUCT(a, t.b) the name that its field takes from it.
func namedFields(fields []Expr) []Expr {
	for i, field := range fields {
		if ref, ok := field.(*ColumnRef); ok {
			fields[i] = &Named{Span: ref.Span, Name: ref.Name.Last(), Value: ref}
		}
	}
	return fields
}

func (p *parser) constructor(next string) Expr {
	start := p.at.Start
	switch {
	case p.key == "array" && next == "[":
		p.next()
		return p.bracketList(start)
	case p.key == "map" && next == "{":
		p.advance(2)
		var entries []Expr
		for ok := p.key != "}"; ok; ok = p.more() {
			entries = append(entries, p.expr())
			p.expect(":")
			entries = append(entries, p.expr())
		}
		p.expect("}")
		return p.opOf(start, OpList, entries)
	case p.key == "map" || !p.has[angleTypes] || (next != "<" && next != "<>"):
		return nil
	}
	t := Type{Key: p.key}
	p.next()
	p.angleFields()
	switch {
	case p.tok.kind == tString:
		t.Span = p.from(start)
		return p.typedLiteral(start, t)
	case p.key == "[":
		return p.bracketList(start)
	case p.queryAt(0):
		sub := p.subquery()
		sub.Array = t.Key == "array"
		sub.Typed = true
		return sub
	}
	return p.opOf(start, OpList, p.fields())
}

// longTypedLiteral reads a literal whose type has several words: DOUBLE PRECISION '1'.
func (p *parser) longTypedLiteral(next string) Expr {
	n := 1
	if next == "(" {
		n = p.pastGroup(1)
	}
	zoned := among(p.peek(n), "with without") && among(p.peek(n+1), "time local")
	if !p.has[typedLiterals] || (!zoned && !continuesType(p.key, next)) {
		return nil
	}
	start := p.at.Start
	return p.typedLiteral(start, p.dataType())
}

func (p *parser) caseExpr() Expr {
	start := p.at.Start
	p.next()
	c := &Case{}
	if p.key != "when" {
		c.Operand = p.expr()
	}
	mark := p.whens.mark()
	for ok := true; ok; ok = p.key == "when" {
		p.expect("when")
		cond := p.expr()
		p.expect("then")
		p.whens.push(When{cond, p.expr()})
	}
	c.Whens = p.whens.take(mark)
	c.Else = p.clause("else")
	p.expect("end")
	p.wrap()
	c.Span = p.from(start)
	return c
}

func (p *parser) castCall() Expr {
	start := p.at.Start
	p.advance(2)
	x := p.expr()
	if !p.accept(",") || p.tok.kind == tString {
		p.expect("as")
	}
	cast := p.cast(start, x, p.dataType())
	if p.key != ")" {
		p.phrases(&cast.With, "format <expr>", "default <expr> on conversion error", "rename|add fields", "collate <word>", "collate <string>", "not null", "at time zone <expr>")
	}
	p.expect(")")
	cast.Span = p.from(start)
	return cast
}

func (p *parser) convert() Expr {
	if !p.has[typeFirstCasts] && !p.has[logicalSymbols] {
		return nil
	}
	start := p.at.Start
	p.advance(2)
	var cast *Cast
	if p.has[typeFirstCasts] {
		t := p.dataType()
		p.expect(",")
		cast = p.cast(start, p.expr(), t)
		p.phrases(&cast.With, ", <expr>")
	} else {
		x := p.expr()
		if p.noise("using <word>", "using <string>") {
			cast = p.cast(start, x, Type{Key: "char"})
		} else {
			p.expect(",")
			cast = p.cast(start, x, p.dataType())
		}
	}
	p.expect(")")
	cast.Span = p.from(start)
	return cast
}

func (p *parser) interval() Expr {
	if !p.startsInterval() {
		return nil
	}
	start := p.at.Start
	p.next()
	if p.ahead(3).kind == tString && p.has[customOperators] {
		p.noise("( <const> )")
	}
	loosest := precUnary
	if p.has[bareIntervals] && !p.has[customOperators] && p.tok.kind != tString {
		loosest = precOther
	}
	var value Expr
	if at := p.at.Start; p.tok.kind == tString && (p.peek(1) == "::" || p.has[customOperators]) {
		value = p.literal(at, String, p.stringValue())
	} else {
		value = p.binary(loosest)
	}
	x := &Interval{Value: value, Unit: p.intervalUnit()}
	x.Span = p.from(start)
	p.wrap()
	// INTERVAL 1 YEAR 2 MONTHS is a sum.
	terms := []Expr{x}
	for x.Unit != "" && p.has[numberSuffixes] && p.startsIntervalTerm(0) {
		at := p.at.Start
		term := &Interval{Value: p.binary(precUnary), Unit: p.intervalUnit()}
		term.Span = p.from(at)
		terms = append(terms, term)
	}
	if len(terms) > 1 {
		return p.op(start, OpAdd, terms...)
	}
	return x
}

func (p *parser) startsIntervalTerm(n int) bool {
	if p.peek(n) == "-" || p.peek(n) == "+" {
		n++
	}
	kind := p.ahead(n).kind
	return kind >= tString && kind <= tVariable && among(p.peek(n+1), intervalUnits)
}

// startsInterval tells the keyword from a column or a function named "interval".
func (p *parser) startsInterval() bool {
	next := p.ahead(1)
	switch {
	case !p.has[typedLiterals]:
		return false
	case next.kind == tString || p.startsIntervalTerm(1):
		return true
	case p.peek(1) == "(":
		past := p.pastGroup(1)
		return among(p.peek(past), intervalUnits) || p.ahead(past).kind == tString ||
			(p.has[bareIntervals] && p.ahead(past).prec >= precAdd && p.argumentCount(1) == 1)
	case p.peek(1) == ":" || p.peek(1) == "?":
		return p.peek(1) == "?" || (among(p.peek(3), intervalUnits) && !p.touches(1))
	case !p.has[bareIntervals]:
		return isName(next) && next.class == 0 && next.prec == precNone && among(p.peek(2), intervalUnits)
	case p.has[customOperators]:
		return next.kind == tNumber ||
			(isName(next) && next.prec == precNone && (among(p.peek(2), intervalUnits) || among(p.peek(2), "( .")))
	}
	return !p.endsItem(1) && p.peek(1) != "as" && (p.ahead(1).prec == precNone || p.ahead(1).prec == precAdd)
}

func (p *parser) identifierExpr() Expr {
	start := p.at.Start
	name, dynamic := p.nameFunction()
	switch {
	case dynamic != nil && p.key == "(":
		dynamic.Args = append(dynamic.Args, p.call(start, syntheticName(dynamic.Span, "identifier"), nil))
		return dynamic
	case dynamic != nil:
		return dynamic
	case p.key == "(":
		return p.call(start, name, nil)
	case p.acceptPair(".", "*"):
		return p.starModifiers(start, &Star{Table: name})
	}
	return &ColumnRef{Span: p.from(start), Name: name}
}

// qualifiedIdentifier reads t.IDENTIFIER(...), from its parenthesis.
func (p *parser) qualifiedIdentifier(start int32, qualifier Name) Expr {
	p.seek(p.i - 1)
	x := p.identifierExpr()
	switch x := x.(type) {
	case *ColumnRef:
		x.Start = start
		x.Name = slices.Concat(qualifier, x.Name)
	case *Call:
		x.Start = start
		x.Name = slices.Concat(qualifier, x.Name)
	case *Star:
		x.Start = start
		x.Table = slices.Concat(qualifier, x.Table)
	case *Dynamic:
		x.Start = start
		x.IsName = false
	}
	return x
}

// withExpr reads WITH(a AS x, b AS y, result) as one lambda applied for each name.
func (p *parser) withExpr() Expr {
	start := p.at.Start
	p.advance(2)
	var bound []Named
	for p.peek(1) == "as" {
		name := p.ident()
		p.next()
		bound = append(bound, Named{Name: name, Value: p.expr()})
		p.expect(",")
	}
	x := p.expr()
	p.expect(")")
	span := p.from(start)
	for _, b := range slices.Backward(bound) {
		p.wrap()
		x = &Call{
			Span: span,
			Name: syntheticName(span, "with"),
			Args: []Expr{b.Value, &Lambda{Span: span, Params: []Ident{b.Name}, Body: x}},
		}
	}
	return x
}

// fullText reads MATCH (columns) AGAINST (text).
func (p *parser) fullText() Expr {
	start := p.at.Start
	name := Name{p.label()}
	var args []Expr
	p.oneOrList(func() { args = append(args, p.exprList()...) })
	p.phrase(&args, "against ( <operand>")
	p.phrases(nil, "in natural language mode", "in boolean mode", "with query expansion")
	p.expect(")")
	p.wrap()
	return &Call{Span: p.from(start), Name: name, Args: args}
}
