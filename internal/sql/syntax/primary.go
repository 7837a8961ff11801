package syntax

import (
	"strconv"
	"strings"
)

func (p *parser) literal(start int32, kind LiteralKind, value string) *Literal {
	literal := p.literals.alloc()
	literal.Span = p.from(start)
	literal.Kind = kind
	literal.Value = value
	return literal
}

// tokenLiteral makes the current token a constant.
func (p *parser) tokenLiteral(kind LiteralKind) *Literal {
	start := p.at.Start
	value := p.src[p.tok.start:p.tok.end]
	if kind == Word {
		value = p.key
	}
	p.next()
	return p.literal(start, kind, value)
}

func (p *parser) primary() Expr {
	start := p.at.Start
	if p.atSubstitution() {
		return p.substitution()
	}
	switch p.tok.kind {
	case tWord:
		if p.tok.class&(formWord|valueWord|reservedWord) != 0 {
			if x := p.keywordExpr(); x != nil {
				return x
			}
		}
		return p.named()
	case tQuoted:
		return p.named()
	case tNumber:
		return p.tokenLiteral(Number)
	case tString:
		return p.literal(start, String, p.stringValue())
	case tParameter:
		if p.has[dollarVariables] || p.low[p.tok.start] == '#' {
			return p.position(start, nil)
		}
		return p.tokenLiteral(Parameter)
	case tVariable:
		x := p.variable()
		if p.has[logicalSymbols] && p.accept(":=") {
			return p.assignment(start, x)
		}
		return x
	case tStage:
		return p.tokenLiteral(String)
	case tSymbol:
		return p.symbolExpr()
	}
	p.expected("an expression")
	return nil
}

func (p *parser) variable() *Variable {
	start := p.at.Start
	key := p.variableName().Key
	return &Variable{Span: p.from(start), Key: key}
}

func (p *parser) position(start int32, table Name) Expr {
	n, err := strconv.Atoi(p.low[p.tok.start+1 : p.tok.end])
	if err != nil {
		p.expected("a column's number")
	}
	p.next()
	return &Position{Span: p.from(start), Table: table, N: n}
}

// named reads what starts with a name: a column, a star, a call or a typed literal.
func (p *parser) named() Expr {
	start := p.at.Start
	first := p.tok
	var name Name
	switch {
	case !p.symbolAt(1, '.'):
		name = p.idents.list(1)
		p.readLabel(&name[0])
	case isName(p.ahead(2)) && !p.symbolAt(3, '.'):
		name = p.idents.list(2)
		p.readLabel(&name[0])
		p.next()
		p.readLabel(&name[1])
	default:
		mark := p.idents.mark()
		p.idents.push(p.label())
		for p.key == "." && (p.peek(1) != "." || !p.inBlock || p.has[bracketNames]) {
			p.next()
			switch {
			case p.accept("*"):
				return p.starModifiers(start, &Star{Table: p.idents.take(mark)})
			case p.tok.kind == tParameter && p.has[dollarVariables]:
				return p.position(start, p.idents.take(mark))
			case p.key == ".":
				p.idents.push(Ident{})
			default:
				p.idents.push(p.label())
			}
		}
		name = p.idents.take(mark)
	}
	if p.key == "!" {
		name = p.instanceMethod(name)
	}
	if p.key == "(" && p.opensArguments() {
		return p.callOrTypedLiteral(start, name, first)
	}
	if p.tok.kind == tString && p.startsTypedLiteral(name.Last().Key) {
		return p.typedLiteral(start, Type{Span: p.from(start), Key: name.Last().Key})
	}
	ref := p.columns.alloc()
	ref.Span = p.from(start)
	ref.Name = name
	return ref
}

// opensArguments tells a call from a column before an outer join's (+), or before a query.
func (p *parser) opensArguments() bool {
	outerJoin := p.peek(1) == "+" && p.peek(2) == ")"
	query := (p.has[optionalSemicolons] && p.peek(1) == "select") || (p.beforeQuery && p.tok.odd && !p.touches(0))
	return !outerJoin && !query
}

// instanceMethod reads the !predict of model!predict(...).
func (p *parser) instanceMethod(name Name) Name {
	if !p.has[stages] || p.key != "!" || p.peek(2) != "(" {
		return name
	}
	p.next()
	return append(name, p.label())
}

func (p *parser) callOrTypedLiteral(start int32, name Name, first token) Expr {
	if p.has[customOperators] && p.ahead(1).kind == tNumber && p.ahead(p.pastGroup(0)).kind == tString {
		p.options() // varchar(3) 'abc'
		return p.typedLiteral(start, Type{Span: p.from(start), Key: name.Last().Key})
	}
	if len(name) > 1 && p.has[nameFunction] && p.peek(-1) == "identifier" {
		return p.qualifiedIdentifier(start, name[:len(name)-1])
	}
	if first.kind == tQuoted && p.has[dottedQuotes] {
		name = splitDots(name)
	}
	if p.has[updateTests] && len(name) == 1 && first.kind == tWord && name[0].Key == "update" {
		p.expect("(")
		p.label() // its value is not read
		p.expect(")")
		return &Literal{Span: p.from(start), Kind: Word, Value: "update"}
	}
	if len(name) == 1 && first.class&functionWord != 0 {
		return p.keywordCall(start, name)
	}
	return p.call(start, name, nil)
}

// startsTypedLiteral tells DATE '2024-01-01' from a column with a string for an alias.
func (p *parser) startsTypedLiteral(word string) bool {
	if p.has[logicalSymbols] {
		return among(word, "date time timestamp") || (word != "" && word[0] == '_' && among(word[1:], characterSets))
	}
	return p.has[typedLiterals]
}

const characterSets = "armscii8 ascii big5 binary cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 cp932 dec8 eucjpms euckr gb18030 gb2312 gbk " +
	"geostd8 greek hebrew hp8 keybcs2 koi8r koi8u latin1 latin2 latin5 latin7 macce macroman sjis swe7 tis620 ucs2 ujis utf16 utf16le utf32 utf8 utf8mb3 utf8mb4"

func (p *parser) typedLiteral(start int32, t Type) Expr {
	at := p.at.Start
	return p.cast(start, p.literal(at, String, p.stringValue()), t)
}

func (p *parser) symbolExpr() Expr {
	start := p.at.Start
	switch p.key {
	case "(":
		return p.parenthesized()
	case "*":
		p.next()
		if p.key == "columns" && p.has[columnsStar] {
			star := p.columnsStar()
			star.Each = false
			return star
		}
		return p.starModifiers(start, &Star{})
	case "-":
		if p.ahead(1).kind == tNumber && p.peek(2) != "::" {
			p.next()
			return p.literal(start, Number, "-"+p.tokenLiteral(Number).Value)
		}
	case "[":
		if p.has[bracketLists] {
			return p.bracketList(start)
		}
	case "{":
		return p.braces()
	case "?", ":", "%":
		if p.has[rowLocators] && p.noise("% % physloc % %") {
			return p.literal(start, Word, "physloc")
		}
		if p.has[rowLocators] && p.noise("% % lockres % %") {
			return &Dynamic{Span: p.from(start), What: "a hash of the row's key"}
		}
		if x := p.placeholder(); x != nil {
			return x
		}
	}
	if !among(p.key, "+ - ~ ! **") && (!p.has[customOperators] || p.tok.prec != precOther) {
		p.expected("an expression")
	}
	p.next()
	return p.op(start, OpOther, p.binary(precUnary))
}

// placeholder reads ?, :name, %s or %(name)s.
func (p *parser) placeholder() Expr {
	start := p.at.Start
	from := p.tok.start
	next := p.ahead(1)
	switch {
	case p.key == "?":
		p.next()
		if p.tok.kind == tNumber && p.touches(0) {
			p.next()
		}
	case !p.touches(1):
		return nil
	case p.key == "%":
		if !p.noise("% s", "% ( <word> ) s") {
			return nil
		}
	case p.has[metaCommands] && next.kind != tNumber && next.kind != tSymbol:
		return p.clientVariable()
	case next.kind == tWord && p.has[dollarVariables] && p.inBlock:
		return p.variable()
	case next.kind == tWord || next.kind == tNumber || next.kind == tQuoted:
		p.advance(2)
	default:
		return nil
	}
	return p.literal(start, Parameter, p.src[from:p.toks[p.i-1].end])
}

func (p *parser) parenthesized() Expr {
	if p.queryAt(0) {
		return p.subquery()
	}
	start := p.at.Start
	p.next()
	if p.accept(")") {
		return p.op(start, OpTuple)
	}
	x := p.tupleField()
	if p.accept(")") {
		return x
	}
	mark := p.exprs.mark()
	p.exprs.push(x)
	for p.more() {
		p.exprs.push(p.tupleField())
	}
	p.expect(")")
	return p.opOf(start, OpTuple, p.exprs.take(mark))
}

func (p *parser) tupleField() Expr {
	start := p.at.Start
	x := p.expr()
	if p.key == "as" && p.has[namedTuples] {
		return p.fieldAlias(start, x)
	}
	return x
}

func (p *parser) fieldAlias(start int32, x Expr) Expr {
	p.expect("as")
	name := p.aliasName()
	p.wrap()
	return &Named{Span: p.from(start), Name: name, Value: x}
}

// subquery reads a query in parentheses, as a value.
func (p *parser) subquery() *Subquery {
	start := p.at.Start
	q := p.queryGroup()
	return &Subquery{Span: p.from(start), Query: q}
}

// bracketList reads [a, b] or [x FOR x IN list IF condition].
func (p *parser) bracketList(start int32) Expr {
	p.expect("[")
	mark := p.exprs.mark()
	for ok := p.key != "]"; ok; ok = p.more() {
		if p.key == "[" && !p.has[bracketLists] {
			outer := p.enter()
			p.exprs.push(p.bracketList(p.at.Start))
			p.leave(outer)
		} else {
			p.exprs.push(p.expr())
		}
	}
	items := p.exprs.take(mark)
	if len(items) == 1 && p.accept("for") {
		return p.comprehension(start, items[0])
	}
	p.expect("]")
	return p.opOf(start, OpList, items)
}

func (p *parser) comprehension(start int32, element Expr) Expr {
	lambda := &Lambda{Span: element.Pos(), Body: element}
	for ok := true; ok; ok = p.accept(",") {
		lambda.Params = append(lambda.Params, p.ident())
	}
	p.expect("in")
	list := p.expr()
	if cond := p.clause("if"); cond != nil {
		lambda.Body = &Case{Span: p.from(start), Whens: []When{{cond, element}}}
	}
	p.expect("]")
	p.wrap()
	return &Call{Span: p.from(start), Name: syntheticName(p.from(start), "list_transform"), Args: []Expr{list, lambda}}
}

// braces reads {'key': value}, {*} or an ODBC escape.
func (p *parser) braces() Expr {
	start := p.at.Start
	if p.has[odbcEscapes] && p.ahead(1).kind == tWord {
		p.advance(2)
		x := p.expr()
		p.expect("}")
		return x
	}
	if !p.has[braceStructs] || p.peek(1) == "{" || p.peek(1) == "%" {
		p.expected("an expression")
	}
	p.next()
	var fields []Expr
	for ok := p.key != "}"; ok; ok = p.more() {
		if p.peek(1) != ":" {
			fields = append(fields, p.expr())
			continue
		}
		at := p.at.Start
		computed := p.has[colonPaths] && p.tok.kind != tString
		name := p.aliasName()
		if computed { // only a string is a key as it stands
			fields = append(fields, &ColumnRef{Span: name.Span, Name: Name{name}})
		}
		p.next()
		value := p.expr()
		fields = append(fields, &Named{Span: p.from(at), Name: name, Value: value})
	}
	p.expect("}")
	return p.opOf(start, OpList, fields)
}

// constantName reads the name that a string holds, as in IDENTIFIER('a.b').
func (p *parser) constantName() (name Name) {
	p.inside(func(inner *parser) {
		name = inner.objectName()
		if inner.tok.kind != tEOF {
			inner.expected("the end of the name")
		}
	})
	return name
}

// nameFunction reads IDENTIFIER(...): a name if it is constant, and else a Dynamic.
func (p *parser) nameFunction() (Name, *Dynamic) {
	start := p.at.Start
	p.advance(2)
	if p.tok.kind != tString || p.peek(1) != ")" {
		args := p.exprList()
		p.expect(")")
		return nil, &Dynamic{Span: p.from(start), What: "a name that is computed at run time", Args: args, IsName: true}
	}
	name := p.constantName()
	p.expect(")")
	for p.key == "." && p.peek(1) != "*" {
		p.next()
		name = append(name, p.label())
	}
	return name, nil
}

// splitDots turns `a.b`.c into three parts.
func splitDots(name Name) Name {
	var parts Name
	for _, id := range name {
		if !id.Quoted || !strings.Contains(id.Name, ".") {
			parts = append(parts, id)
			continue
		}
		for part := range strings.SplitSeq(id.Name, ".") {
			parts = append(parts, Ident{Span: id.Span, Name: part, Key: strings.ToLower(part), Quoted: true})
		}
	}
	return parts
}
