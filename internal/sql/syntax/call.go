package syntax

import "strings"

// listFunctions take a lambda after their list.
const listFunctions = "list_transform array_transform list_apply array_apply apply list_filter array_filter filter list_reduce array_reduce reduce"

// call reads the arguments of a function. A method's receiver becomes the first.
func (p *parser) call(start int32, name Name, receiver Expr) *Call {
	call := p.calls.alloc()
	call.Name = name
	mark := p.exprs.mark()
	if receiver != nil {
		p.exprs.push(receiver)
	}
	wordAt := p.wordArgument(name)
	open := p.i
	p.expect("(")
	if p.tok.class != 0 {
		call.Distinct = p.accept("distinct")
		if p.key == "all" && !p.endsItem(1) && p.peek(1) != "." {
			p.next()
		}
	}
	switch {
	case p.toks[open].odd && (p.key != "(" || p.peek(p.pastGroup(0)) != ")") && p.key != "table":
		q := p.query()
		p.exprs.push(&Subquery{Span: q.Span, Query: q})
	case p.key != ")" && (p.key != "order" || p.peek(1) != "by") && p.key != "where":
		for ok := true; ok; ok = p.more() {
			if n := p.exprs.mark() - mark; n == wordAt && p.atDatePart() {
				p.exprs.push(p.datePart())
			} else {
				p.exprs.push(p.argument(p.takesLambda(name, n)))
			}
		}
	}
	if p.has[tableHints] && among(name.Last().Key, "value query exist nodes modify") {
		p.xqueryColumns(open + 1)
	}
	call.Args = p.exprs.take(mark)
	return p.finishCall(start, call)
}

func (p *parser) finishCall(start int32, call *Call) *Call {
	if p.key != ")" {
		p.aggregateClauses(call)
	}
	p.expect(")")
	for p.tok.kind == tWord && p.callSuffix(call) {
		p.link()
	}
	p.wrap()
	call.Span = p.from(start)
	return call
}

// wordArgument gives the position of the argument that is a keyword, or -1.
func (p *parser) wordArgument(name Name) int {
	last := name.Last()
	if last.Key == "" || last.Quoted || (len(name) > 1 && (len(name) > 2 || name[0].Key != "safe")) {
		return -1
	}
	k := p.words.find(last.Key)
	if k.arity != 0 && p.argumentCount(0) != int(k.arity) {
		return -1
	}
	return int(k.argument) - 1
}

// argumentCount counts the elements in the parentheses n places on.
func (p *parser) argumentCount(n int) int {
	count := 1
	for i, end := n+1, p.pastGroup(n); i < end; i++ {
		switch p.peek(i) {
		case ",":
			count++
		case "(":
			i = p.pastGroup(i) - 1
		}
	}
	return count
}

func (p *parser) atDatePart() bool {
	next := p.peek(1)
	return (next == "," || next == ")" || (next == "(" && p.key == "week" && p.has[subscriptWords])) &&
		among(p.unquoted(), dateParts)
}

// unquoted returns the key of a word, in quotes or not.
func (p *parser) unquoted() string {
	if p.tok.kind == tQuoted && !p.tok.odd {
		return p.low[p.tok.start+1 : p.tok.end-1]
	}
	return p.key
}

func (p *parser) datePart() Expr {
	key := p.unquoted()
	part := p.tokenLiteral(Word)
	part.Value = key
	p.noise("( monday|tuesday|wednesday|thursday|friday|saturday|sunday )")
	return part
}

// takesLambda reports whether an arrow in argument n of the function makes a lambda.
func (p *parser) takesLambda(name Name, n int) bool {
	if !p.has[listLambdas] {
		return p.has[lambdas]
	}
	method := n == 0 && len(name) > 1 && p.ahead(2).kind != tString
	return ((n == 1 && len(name) == 1) || method) && among(name.Last().Key, listFunctions)
}

func (p *parser) argument(arrows bool) Expr {
	if p.key == "variadic" && p.has[assignArguments] {
		p.next()
	}
	start := p.at.Start
	if p.tok.kind == tWord || p.tok.kind == tQuoted || p.key == "(" {
		if x := p.specialArgument(arrows); x != nil {
			return x
		}
	}
	x := p.expr()
	if p.key == "as" {
		return p.fieldAlias(start, x)
	}
	return x
}

// specialArgument reads a named argument, a lambda or a table, if one is there.
func (p *parser) specialArgument(arrows bool) Expr {
	start, next := p.at.Start, p.peek(1)
	switch {
	case next == "=>" || (next == ":=" && p.has[assignArguments]) || (next == "=" && p.depth == p.readerDepth):
		outer := p.enter()
		name := p.label()
		p.next()
		value := p.argument(p.has[lambdas])
		p.wrap()
		p.leave(outer)
		return &Named{Span: p.from(start), Name: name, Value: value}
	case arrows && p.atLambda(), p.key == "lambda" && p.has[listLambdas] && isName(p.ahead(1)) && among(p.peek(2), ", :"):
		return p.lambda()
	case p.tok.class == 0 && !p.has[subscriptWords] && p.key != "descriptor" && p.key != "type":
		return nil
	}
	return p.objectArgument(next)
}

// objectArgument reads a table, a query, a model or a type, if one is there.
func (p *parser) objectArgument(next string) Expr {
	start := p.at.Start
	switch {
	case p.key == "type" && next == "object" && p.has[stages]:
		p.next()
		return p.literal(start, Word, p.dataType().Key)
	case p.key == "table" && (next == "(" || (isName(p.ahead(1)) && p.ahead(1).prec == precNone)):
		return p.tableArgument()
	case p.key == "select" || (p.key == "with" && next != "("):
		q := p.query()
		return &Subquery{Span: q.Span, Query: q}
	case among(p.key, "model connection") && p.has[subscriptWords] && isName(p.ahead(1)) && p.ahead(1).prec == precNone:
		p.next()
		p.objectName()
		return p.literal(start, Word, "model")
	case p.key == "descriptor" && next == "(" && p.has[rowPatterns]:
		p.next()
		p.options() // it names columns of a table argument, all of which are read
		return p.literal(start, Word, "descriptor")
	}
	return nil
}

func (p *parser) atLambda() bool {
	switch {
	case p.key == "(":
		return p.peek(p.pastGroup(0)) == "->"
	case p.peek(1) == "->":
		return true
	}
	// A parameter may have a type: x INT -> x + 1.
	n := 2
	if p.peek(n) == "(" {
		n = p.pastGroup(n)
	}
	return p.has[dollarVariables] && p.ahead(1).kind == tWord && p.peek(n) == "->"
}

func (p *parser) lambda() Expr {
	start := p.at.Start
	lambda := &Lambda{}
	if p.key == "lambda" && p.peek(1) != "->" {
		p.next()
		for ; !p.accept(":"); p.accept(",") {
			lambda.Params = append(lambda.Params, p.ident())
		}
	} else {
		if !p.acceptPair("(", ")") {
			p.oneOrList(func() {
				lambda.Params = append(lambda.Params, p.ident())
				if p.tok.kind == tWord {
					p.dataType()
				}
			})
		}
		p.expect("->")
	}
	lambda.Body = p.expr()
	p.wrap()
	lambda.Span = p.from(start)
	return lambda
}

// tableArgument reads TABLE t or TABLE(query), with how its rows are to be split.
func (p *parser) tableArgument() Expr {
	start := p.at.Start
	p.next()
	var source Table
	switch {
	case p.queryAt(0):
		q := p.queryGroup()
		source = &Derived{Span: q.Span, Query: q}
	case p.accept("("):
		source = p.table()
		p.expect(")")
	default:
		source = p.tablePrimary()
	}
	q := p.selectAll(p.from(start), source)
	if alias := p.tableAlias(); alias.Name.Key != "" {
		q = p.selectAll(q.Span, &Derived{Span: q.Span, Query: q, Alias: alias})
	}
	p.phrases(nil, "with single partition", "prune|keep when empty")
	for p.noise("partition|distribute|order|sort by") {
		p.oneOrList(func() {
			q.OrderBy = append(q.OrderBy, p.expr())
			p.direction()
		})
		p.noise("prune|keep when empty")
	}
	return &Subquery{Span: p.from(start), Query: q}
}

// aggregateClauses reads what may follow the last argument.
func (p *parser) aggregateClauses(call *Call) {
	for {
		switch {
		case p.acceptPair("order", "by"):
			call.OrderBy = append(call.OrderBy, p.orderList()...)
		case p.key == "where" && call.Filter == nil:
			call.Filter = p.clause("where")
		case p.acceptPair("group", "by"):
			call.OrderBy = append(call.OrderBy, p.exprList()...)
		case p.anyPhrase(&call.OrderBy, "having max|min <expr>", "having <expr>", "limit <const> [,|offset] [<const>]", "limit <expr>",
			"clamped between <operand> and <operand>"):
		case p.has[tableHints] && p.phrase(&call.Args, "parameters <expr>"):
		case p.noise("ignore|respect nulls", "separator <const>", "on overflow error", "on overflow truncate [<string>] with|without count", "copartition <options>", "use model <name>"):
		default:
			return
		}
	}
}

// callSuffix reads one clause after the closing parenthesis.
func (p *parser) callSuffix(call *Call) bool {
	switch p.key {
	case "over":
		if call.Over != nil || (p.peek(1) != "(" && (!isName(p.ahead(1)) || p.endsItem(1))) {
			return false
		}
		p.next()
		call.Over = p.window()
	case "filter":
		if call.Filter != nil || !p.acceptPair("filter", "(") {
			return false
		}
		p.accept("where")
		call.Filter = p.expr()
		p.expect(")")
	case "within":
		if !p.noise("within group (") {
			return false
		}
		if !p.acceptPair("graph", "path") {
			p.expect("order")
			p.expect("by")
			call.Within = append(call.Within, p.orderList()...)
		}
		p.expect(")")
	case "ignore", "respect":
		return p.noise("ignore|respect nulls")
	case "from":
		return among(p.peek(2), "over ignore respect") &&
			strings.HasPrefix(call.Name.Last().Key, "nth_") &&
			p.noise("from first|last")
	case "export_state":
		p.next()
	default:
		return false
	}
	return true
}

// window reads a window's name or its definition.
func (p *parser) window() *Window {
	w := &Window{}
	if !p.accept("(") {
		w.Base = p.ident()
		return w
	}
	if isName(p.tok) && p.peek(1) != "by" && (!among(p.key, "rows range groups measures") || p.peek(1) == ")") {
		w.Base = p.ident()
	}
	if p.acceptPair("partition", "by") || p.acceptPair("distribute", "by") || p.acceptPair("cluster", "by") {
		w.PartitionBy = p.orderList()
	}
	if p.acceptPair("order", "by") || p.acceptPair("sort", "by") {
		w.OrderBy = p.orderList()
	}
	if p.key == "measures" {
		p.unsupported("row pattern recognition in a window")
	}
	if p.key != ")" && p.acceptAny("rows range groups") {
		between := p.accept("between")
		p.frameBound(w)
		if between {
			p.expect("and")
			p.frameBound(w)
		}
		if p.key == "exclude" {
			p.noise("exclude current row", "exclude group|ties", "exclude no others")
		}
	}
	p.expect(")")
	return w
}

func (p *parser) frameBound(w *Window) {
	if !p.acceptPair("current", "row") && !p.acceptPair("unbounded", "preceding") && !p.acceptPair("unbounded", "following") {
		w.Frame = append(w.Frame, p.binary(precCompare))
		p.intervalUnit()
		p.element(nil, "preceding|following")
	}
}

// orderList reads sort keys.
func (p *parser) orderList() []Expr {
	mark := p.exprs.mark()
	for ok := true; ok; ok = p.more() {
		if p.key == "all" && p.has[orderByAll] && p.peek(1) != "(" && p.peek(1) != "." {
			p.exprs.push(&Star{Span: p.at})
			p.next()
		} else {
			p.exprs.push(p.expr())
		}
		p.direction()
	}
	return p.exprs.take(mark)
}

func (p *parser) direction() {
	switch {
	case p.key == "asc" || p.key == "desc":
		p.next()
	case p.key == "using" && p.ahead(1).prec >= precCompare:
		p.next()
		if !p.noise("operator <options>") {
			p.next()
		}
	}
	if p.key == "nulls" {
		p.noise("nulls first|last")
	}
}
