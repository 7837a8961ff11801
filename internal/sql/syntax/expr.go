package syntax

func (p *parser) expr() Expr { return p.binary(precOr) }

// exprList reads a, b, c.
func (p *parser) exprList() []Expr {
	mark := p.exprs.mark()
	for ok := true; ok; ok = p.more() {
		p.exprs.push(p.expr())
	}
	return p.exprs.take(mark)
}

// exprGroup reads (a, b, c), which may be empty.
func (p *parser) exprGroup() (list []Expr) {
	p.expect("(")
	if p.key != ")" {
		list = p.exprList()
	}
	p.expect(")")
	return list
}

// clause reads the expression after a keyword, if the keyword is there.
func (p *parser) clause(keyword string) Expr {
	if !p.accept(keyword) {
		return nil
	}
	return p.expr()
}

// op makes an operator that ends at the last token read.
func (p *parser) op(start int32, kind Operator, args ...Expr) *Op {
	list := p.exprs.list(len(args))
	copy(list, args)
	return p.opOf(start, kind, list)
}

func (p *parser) opOf(start int32, kind Operator, args []Expr) *Op {
	p.wrap()
	op := p.ops.alloc()
	op.Span = p.from(start)
	op.Op = kind
	op.Args = args
	return op
}

// binary reads an expression whose operators bind at least as tightly as loosest.
func (p *parser) binary(loosest uint8) Expr {
	outer := p.enter()
	start := p.at.Start
	x := p.operand()
	for p.tok.prec >= loosest {
		y := p.infix(start, x)
		if y == nil {
			break
		}
		x = y
	}
	p.leave(outer)
	return x
}

// infix applies the current operator to x. It gives nil if the word is no operator here.
func (p *parser) infix(start int32, x Expr) Expr {
	if p.tok.kind == tWord && p.endsItem(1) && p.key != "isnull" && p.key != "notnull" && ((p.has[emptySelect] && p.peek(1) == "from") || p.tok.class == 0) {
		return nil // an alias
	}
	switch p.tok.prec {
	case precIs:
		return p.isTest(start, x)
	case precCompare:
		return p.comparison(start, x)
	case precMatch:
		return p.membership(start, x)
	case precZone:
		return p.zoneOrCollation(start, x)
	}
	if p.key == "operator" && p.peek(1) != "(" {
		return nil
	}
	return p.chain(start, x)
}

// assignment reads the right side of @x := value, inside an expression.
func (p *parser) assignment(start int32, variable *Variable) Expr {
	return p.op(start, OpAssign, variable, p.expr())
}

// chain reads all the operators of one precedence as one flat Op.
func (p *parser) chain(start int32, x Expr) Expr {
	prec, kind := p.tok.prec, p.chainKind()
	mark := p.exprs.mark()
	p.exprs.push(x)
	for p.tok.prec == prec && (p.key != "operator" || p.peek(1) == "(") {
		if p.chainKind() != kind {
			kind = OpOther
		}
		postfix := p.key == "!" && p.endsItem(1)
		if !p.accept("operator") {
			p.next()
		} else {
			p.options()
		}
		if !postfix {
			p.exprs.push(p.binary(prec + 1))
		}
		p.link()
	}
	p.height.chained-- // the Op itself is the first link
	return p.opOf(start, kind, p.exprs.take(mark))
}

func (p *parser) chainKind() Operator {
	switch {
	case p.tok.prec == precAnd:
		return OpAnd
	case p.tok.prec == precOr:
		return OpOr
	case p.key == "+":
		return OpAdd
	case p.key == "-":
		return OpSub
	case p.key == "||":
		return OpConcat
	}
	return OpOther
}

func (p *parser) comparison(start int32, x Expr) Expr {
	kind := OpOther
	switch p.key {
	case "=", "==", "<=>":
		kind = OpEq
	case "<":
		kind = OpLess
	case "<=", "!>":
		kind = OpLessEq
	case ">":
		kind = OpGreater
	case ">=", "!<":
		kind = OpGreaterEq
	}
	if p.key == "<=>" && p.has[customOperators] {
		kind = OpOther // a distance between vectors
	}
	p.next()
	if p.has[equalsAliases] && among(p.key, "= >") { // "< >" and "> =" may hold a space
		p.next()
		kind = OpOther
	}
	if p.quantifier() {
		some := p.key != "all"
		y := p.binary(precCompare + 1)
		if _, ok := y.(*Subquery); ok && some && kind == OpEq {
			return p.op(start, OpIn, x, y)
		}
		return p.op(start, OpOther, x, y)
	}
	return p.op(start, kind, x, p.binary(precCompare+1))
}

func (p *parser) quantifier() bool {
	return (p.key == "any" || p.key == "all" || p.key == "some") && (p.peek(1) == "(" || p.peek(1) == "unnest")
}

func (p *parser) isTest(start int32, x Expr) Expr {
	if !p.accept("is") {
		p.next()
		return p.op(start, OpIsNull, x)
	}
	not := p.accept("not")
	switch {
	case p.accept("null"):
		return p.op(start, OpIsNull, x)
	case p.acceptPair("distinct", "from"):
		y := p.binary(precIs + 1)
		if not {
			return p.op(start, OpEq, x, y)
		}
		return p.op(start, OpOther, x, y)
	case p.accept("json"):
		p.acceptAny("value scalar array object")
		p.noise("with|without unique [keys]")
	case !p.noise("true|false|unknown|document", "[nfc|nfd|nfkc|nfkd] normalized", "of <options>", "array|object|scalar|varchar|bigint|boolean|char|decimal|float|integer|smallint"):
		p.expected("NULL, TRUE, FALSE or DISTINCT FROM")
	}
	return p.op(start, OpOther, x)
}

// membership reads IN, BETWEEN, LIKE and their relatives.
func (p *parser) membership(start int32, x Expr) Expr {
	not := p.key == "not"
	if not {
		if p.peek(1) == "null" && p.has[listLambdas] {
			p.advance(2)
			return p.op(start, OpIsNull, x)
		}
		if p.ahead(1).prec != precMatch || p.peek(1) == "not" {
			return nil
		}
		p.next()
	}
	switch p.key {
	case "in":
		return p.in(start, x, not)
	case "between":
		p.next()
		kind := OpBetween
		if (p.has[customOperators] && p.acceptAny("symmetric asymmetric")) || not {
			kind = OpOther
		}
		low := p.binary(precCompare)
		p.expect("and")
		return p.op(start, kind, x, low, p.binary(precMatch+1))
	case "similar", "sounds", "member":
		if !p.noise("similar to", "sounds like", "member of") {
			return nil
		}
	default:
		p.next()
	}
	pattern := p.binary(precMatch + 1)
	if p.key == "escape" && !p.endsItem(1) {
		p.next()
		return p.op(start, OpOther, x, pattern, p.binary(precMatch+1))
	}
	return p.op(start, OpOther, x, pattern)
}

func (p *parser) in(start int32, x Expr, not bool) Expr {
	p.next()
	kind := OpIn
	if not {
		kind = OpNotIn
	}
	switch {
	case p.key == "(" && p.queryAt(0):
		return p.op(start, kind, x, p.subquery())
	case p.key != "(":
		if !p.has[bracketLists] && p.key != ":" && p.key != "%" && p.key != "?" && p.tok.kind != tParameter {
			p.expected(`"("`)
		}
		return p.op(start, OpOther, x, p.binary(precMatch+1)) // IN UNNEST(list), IN list
	}
	p.next()
	mark := p.exprs.mark()
	p.exprs.push(x)
	for ok := p.key != ")"; ok; ok = p.more() {
		p.exprs.push(p.expr())
	}
	p.expect(")")
	return p.opOf(start, kind, p.exprs.take(mark))
}

func (p *parser) zoneOrCollation(start int32, x Expr) Expr {
	switch {
	case p.accept("collate"):
		if p.tok.kind == tString || p.tok.kind == tVariable {
			p.next()
		} else {
			p.element(nil, "<name>")
		}
		return p.op(start, OpCollate, x)
	case p.noise("at time zone"):
		return p.op(start, OpOther, x, p.binary(precUnary))
	case p.acceptPair("at", "local"):
		return p.op(start, OpOther, x)
	}
	return nil
}

// operand reads a primary expression and what follows it directly.
func (p *parser) operand() Expr {
	start := p.at.Start
	x := p.primary()
	for p.tok.kind == tSymbol && p.tok.prec == precNone {
		switch p.key {
		case "::":
			x = p.castSuffix(start, x)
		case "?":
			if p.peek(1) != "::" {
				return x
			}
			p.next()
		case "[":
			x = p.op(start, OpOther, append([]Expr{x}, p.subscript()...)...)
		case ".":
			if p.peek(1) == "." {
				return x // a range
			}
			x = p.member(start, x)
		case ":":
			if _, key := x.(*Literal); !p.has[colonPaths] || (key && x.(*Literal).Kind != Parameter) {
				return x
			}
			x = p.path(start, x)
		case "!": // MODEL(name, version)!method(...), whose first arguments are no columns
			if model, ok := x.(*Call); !ok || !p.has[stages] || model.Name[0].Key != "model" || !allNames(model.Args) {
				return x
			}
			p.next()
			x = p.call(start, Name{x.(*Call).Name[0], p.label()}, nil)
		case "(":
			if !p.has[priorOperator] || !p.noise("( + )") {
				return x
			}
		default:
			return x
		}
	}
	return x
}

func allNames(list []Expr) bool {
	for _, x := range list {
		if _, ok := x.(*ColumnRef); !ok {
			return false
		}
	}
	return true
}

func (p *parser) castSuffix(start int32, x Expr) Expr {
	p.next()
	if ref, ok := x.(*ColumnRef); ok && p.has[bracketNames] && p.peek(1) == "(" && among(ref.Name.Last().Key, "geography geometry hierarchyid") {
		return p.call(start, Name{p.label()}, nil) // a type's static method
	}
	return p.cast(start, x, p.dataType())
}

func (p *parser) cast(start int32, x Expr, t Type) *Cast {
	p.wrap()
	cast := p.casts.alloc()
	cast.Span = p.from(start)
	cast.X = x
	cast.Type = t
	return cast
}

// subscript reads [i], [a:b] or [*].
func (p *parser) subscript() (indexes []Expr) {
	p.expect("[")
	if p.has[subscriptWords] && among(p.key, "offset safe_offset ordinal safe_ordinal") && p.peek(1) == "(" {
		p.next()
	}
	for !p.accept("]") {
		switch {
		case p.key == ":" && len(indexes) == 0 && p.has[colonPaths]:
			indexes = append(indexes, p.expr())
		case p.acceptAny(": ::"), p.peek(1) == "]" && p.accept("*"), p.peek(1) == ":" && p.accept("-"):
		default:
			indexes = append(indexes, p.expr())
			if p.key != "]" && p.key != ":" {
				p.expected(`"]"`)
			}
		}
	}
	return indexes
}

// member reads .field, .* or .method(...) after something that is not a plain name.
func (p *parser) member(start int32, x Expr) Expr {
	p.next()
	p.wrap()
	if p.accept("*") {
		return p.starModifiers(start, &Star{Of: x})
	}
	if p.has[chainedCalls] && p.key == "(" { // .(library.function)(...)
		p.next()
		name := p.objectName()
		p.expect(")")
		return p.call(start, name, x)
	}
	name := p.label()
	if p.key == "(" && p.has[chainedCalls] {
		return p.call(start, Name{name}, x)
	}
	return &Field{Span: p.from(start), X: x, Name: name}
}

// path reads :field.field, which looks inside a value and names no column.
func (p *parser) path(start int32, x Expr) Expr {
	p.next()
	for p.key != "[" {
		p.label()
		if (p.key != "." && p.key != ":") || p.peek(1) == "*" {
			break
		}
		p.next()
	}
	return p.op(start, OpOther, x)
}
