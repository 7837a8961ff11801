package syntax

// selectBlock reads one SELECT. The tables are given if FROM came first.
func (p *parser) selectBlock(q *Query, from []Table) *Select {
	s := p.selects.alloc()
	start := p.at.Start
	s.From = from
	if from != nil {
		start = from[0].Pos().Start
	}
	if p.key == "select" {
		p.selectList(q, s)
	} else {
		s.Items = []SelectItem{starItem(&Star{Span: p.from(start)})}
	}
	if p.key == "into" {
		s.Into = p.into()
	}
	p.selectRest(s)
	s.Span = p.from(start)
	return s
}

// selectRest reads FROM and the clauses after it.
func (p *parser) selectRest(s *Select) {
	if s.From == nil && p.accept("from") && (!p.has[indexHints] || p.peek(1) == "." || !p.accept("dual")) {
		s.From = p.tableList()
	}
	if n := len(s.From) - 1; p.key == "lateral" && n >= 0 { // FROM came first, and other statements may share it
		s.From = append(s.From[:n:n], p.joins(s.From[n].Pos().Start, s.From[n]))
	}
	for p.tok.class&clauseWord != 0 && p.selectClause(s) {
		continue
	}
}

func (p *parser) selectList(q *Query, s *Select) {
	p.next()
	p.selectModifiers(q, s)
	if p.key == "into" && p.inBlock && p.has[declareSections] {
		s.Into = p.into()
	}
	if p.has[emptySelect] && (p.endsList() || (p.tok.class&reservedWord != 0 && p.tok.class&formWord == 0)) {
		return
	}
	if p.key == "transform" && p.has[scriptColumns] && p.peek(1) == "(" && among(p.peek(p.pastGroup(1)), "using row") {
		s.Items = p.scriptTransform()
		return
	}
	s.Items = p.itemList()
	// EXCLUDE may follow the whole list.
	if p.key == "exclude" && p.has[starExclude] {
		var excluded Star
		p.starModifier(&excluded)
		for _, item := range s.Items {
			if star, ok := item.Expr.(*Star); ok {
				star.Exclude = append(star.Exclude, excluded.Exclude...)
			}
		}
	}
}

func (p *parser) selectModifiers(q *Query, s *Select) {
	for {
		switch {
		case p.accept("distinct"), p.has[selectModifiers] && p.accept("distinctrow"):
			s.Distinct = !p.accept("on")
			if !s.Distinct {
				s.DistinctOn = p.exprGroup()
			}
		case p.key == "all" && !p.endsItem(1) && p.peek(1) != ".":
			p.next()
		case p.key == "top" && p.top(&q.Limit):
		case p.has[selectAsStruct] && p.noise("as struct|value"):
			s.AsValue = p.peek(-1) == "value"
			s.AsStruct = true
		case p.has[selectAsStruct] && p.noise("with differential_privacy|aggregation_threshold|anonymization options <options>",
			"with differential_privacy|aggregation_threshold|anonymization"):
		case p.has[selectModifiers] && p.acceptAny("high_priority straight_join sql_small_result sql_big_result sql_buffer_result sql_no_cache sql_cache sql_calc_found_rows"):
		default:
			return
		}
	}
}

func (p *parser) top(limit *[]Expr) bool {
	if kind := p.ahead(1).kind; !p.has[topClause] || p.key != "top" || (kind != tNumber && kind != tVariable && p.peek(1) != "(") {
		return false
	}
	p.next()
	*limit = append(*limit, p.primary())
	p.accept("percent")
	p.noise("with ties|approximate|approx")
	return true
}

// scriptTransform reads TRANSFORM (columns) USING 'script': a function with several results.
func (p *parser) scriptTransform() []SelectItem {
	start := p.at.Start
	call := &Call{Name: syntheticName(p.at, "script_transform")}
	p.next()
	call.Args = p.exprGroup()
	p.phrases(nil, rowFormat...)
	p.element(nil, "using")
	p.stringValue()
	var names []Ident
	if !p.accept("as") {
		names = append(syntheticName(p.at, "key"), syntheticName(p.at, "value")...)
	} else {
		grouped := p.accept("(")
		for ok := true; ok; ok = p.more() {
			names = append(names, p.ident())
			if p.tok.kind == tWord && p.tok.class&clauseWord == 0 && p.key != "row" {
				p.dataType()
			}
		}
		if grouped {
			p.expect(")")
		}
	}
	p.phrases(nil, rowFormat...)
	call.Span = p.from(start)
	return []SelectItem{{Span: call.Span, Expr: call, Aliases: names}}
}

var rowFormat = []string{
	"row format delimited", "row format serde <string>", "with serdeproperties <options>", "fields|lines terminated by <string>",
	"escaped by <string>", "collection items terminated by <string>", "map keys terminated by <string>", "null defined as <string>",
	"recordwriter|recordreader <string>", "stored as inputformat <string> outputformat <string>", "stored as <word>",
}

func (p *parser) itemList() []SelectItem {
	mark := p.items.mark()
	for ok := true; ok; ok = p.more() {
		p.items.push(p.item())
	}
	return p.items.take(mark)
}

func (p *parser) item() (item SelectItem) {
	start := p.at.Start
	next := p.peek(1)
	switch {
	case p.tok.kind == tVariable && (next == ":=" || (p.has[equalsAliases] && isAssignment(next))):
		item.Assign = p.variable()
		item.Expr = p.assignedValue(item.Assign)
		if next == ":=" {
			p.itemAlias(&item)
		}
	case ((next == ":" && p.has[prefixAliases]) || (next == "=" && p.has[equalsAliases])) && (isName(p.tok) || p.tok.kind == tString):
		item.Alias = p.aliasName()
		p.next()
		item.Expr = p.expr()
	default:
		item.Expr = p.expr()
		if p.key != "," {
			p.itemAlias(&item)
		}
	}
	item.Span = p.from(start)
	return item
}

func isAssignment(symbol string) bool {
	return symbol == "=" || among(symbol, ":= += -= *= /= %= &= |= ^= ||=")
}

// assignedValue reads "= value", or "+= value", which reads the target too.
func (p *parser) assignedValue(target Expr) Expr {
	plain := p.key == "=" || p.key == ":="
	kind := OpOther
	if p.key == "+=" {
		kind = OpAdd
	}
	if !isAssignment(p.key) {
		p.expected(`"="`)
	}
	p.next()
	value := p.value()
	if plain {
		return value
	}
	return p.op(target.Pos().Start, kind, target, value)
}

func (p *parser) itemAlias(item *SelectItem) {
	if p.accept("as") {
		switch {
		case p.key == "(":
			item.Aliases = p.identList()
		case p.tok.kind == tString:
			item.Alias = p.stringLabel()
		default:
			p.readLabel(&item.Alias)
		}
		return
	}
	if p.key == "(" && p.has[bareColumnLists] && !p.queryAt(0) {
		item.Aliases = p.identList()
		return
	}
	if _, star := item.Expr.(*Star); (star && !p.has[columnsStar]) || (p.key == "exclude" && p.has[starExclude] && !p.endsItem(1)) {
		return
	}
	if p.atBareAlias() || (p.tok.kind == tString && p.has[stringAliases]) ||
		(p.tok.kind == tWord && p.has[emptySelect] && p.key != "from" && (p.peek(1) == "," || p.peek(1) == "from")) {
		item.Alias = p.aliasName()
	}
}

// aliasName reads a name that may be written as a string.
func (p *parser) aliasName() Ident {
	if p.tok.kind == tString {
		return p.stringLabel()
	}
	return p.label()
}

// endsItem reports whether the token n places on must end a select item.
func (p *parser) endsItem(n int) bool {
	key := p.peek(n)
	return key == "," || key == ")" || key == "from" || p.ahead(n).kind <= tSemicolon
}

// atBareAlias reports whether the current token is an alias written without AS.
func (p *parser) atBareAlias() bool {
	switch {
	case p.tok.kind != tWord:
		return p.tok.kind == tQuoted
	case p.tok.class&clauseWord == 0:
		return !p.has[optionalSemicolons] || !p.atLabel()
	case p.tok.class&reservedWord != 0 || p.key == "end" || p.key == "loop" || p.key == "do":
		return !p.inBlock && p.tok.class&reservedWord == 0 && (p.key != "end" || p.endsItem(1))
	}
	return (p.endsItem(1) && p.key != "throw") || among(p.peek(1), "where on") ||
		(among(p.peek(1), "join inner left right full cross group order union") && !among(p.key, "left right full inner outer cross natural lateral "+
			"semi anti asof positional directed straight_join except minus not like between case null returning set"))
}

// atLabel reports whether the current word is the target of a GOTO.
func (p *parser) atLabel() bool { return p.peek(1) == ":" && p.touches(1) && !p.touches(2) }

// selectClause reads one clause after FROM.
func (p *parser) selectClause(s *Select) bool {
	switch {
	case p.key == "where" && s.Where == nil:
		s.Where = p.clause("where")
	case p.key == "group" && s.GroupBy == nil:
		p.groupBy(s)
	case p.key == "having" && s.Having == nil:
		s.Having = p.clause("having")
	case p.key == "qualify" && s.Qualify == nil && p.has[qualifyClause]:
		s.Qualify = p.clause("qualify")
	case p.accept("window"):
		for ok := true; ok; ok = p.more() {
			name := p.ident()
			p.expect("as")
			w := p.window()
			w.Name = name
			s.Windows = append(s.Windows, *w)
		}
	case p.has[priorOperator] && (p.acceptPair("start", "with") || p.acceptPair("connect", "by")):
		p.inConnect = true
		p.accept("nocycle")
		s.Connect = append(s.Connect, p.exprList()...)
		p.inConnect = false
	case p.acceptPair("using", "sample"):
		p.constants(p.sample())
	default:
		return false
	}
	return true
}

func (p *parser) groupBy(s *Select) {
	p.next()
	p.expect("by")
	if p.key == "all" || p.key == "*" || (p.key == "auto" && p.has[groupByAuto] && ((p.endsItem(1) && p.peek(1) != ",") || among(p.peek(1), "having order limit"))) {
		p.next()
		if p.atEnd() || p.key == ")" || p.key == "|>" || (p.tok.class&clauseWord != 0 && p.key != "case") {
			s.GroupByAll = true
			return
		}
	}
	p.accept("distinct")
	mark := p.exprs.mark()
	for ok := true; ok; ok = p.more() || (p.key == "grouping" && p.peek(1) == "sets") {
		p.exprs.push(p.groupKey())
		if p.has[indexHints] {
			p.direction()
		}
		if p.key == "with" {
			p.noise("with rollup|cube", "with ( distributed_agg )")
		}
	}
	s.GroupBy = p.exprs.take(mark)
}

func (p *parser) groupKey() Expr {
	start := p.at.Start
	if sets := (p.peek(1) == "(" && p.acceptAny("rollup cube")) || p.acceptPair("grouping", "sets"); !sets {
		return p.expr()
	}
	outer := p.enter()
	p.expect("(")
	var keys []Expr
	for ok := p.key != ")"; ok; ok = p.more() {
		keys = append(keys, p.groupKey())
	}
	p.expect(")")
	x := p.opOf(start, OpList, keys)
	x.Sets = true
	p.leave(outer)
	return x
}

func (p *parser) into() *Into {
	start := p.at.Start
	p.expect("into")
	into := &Into{}
	switch {
	case p.noise("outfile|dumpfile [s3|url|uri] <string>", "outfile with parameters <string>"):
		p.phrases(nil, fileFormat...)
	case p.tok.kind == tVariable && !p.has[outputClause], p.key == ":", p.has[intoVariables],
		p.inBlock && !p.has[outputClause] && !among(p.key, "temp temporary table") && p.low[p.tok.start] != '#':
		p.accept("strict")
		for ok := true; ok; ok = p.accept(",") {
			into.Variables = append(into.Variables, p.variableName())
			for p.accept(".") {
				p.label()
			}
		}
	default:
		if isName(p.ahead(1)) {
			into.Temporary = p.noise("[local|global] temp|temporary")
			p.accept("unlogged")
		}
		p.accept("table")
		into.Table = p.objectName()
		into.Temporary = into.Temporary || isTemporary(into.Table)
		if p.has[outputClause] {
			p.noise("on <word>")
		}
	}
	into.Span = p.from(start)
	return into
}

func isTemporary(name Name) bool {
	key := name.Last().Key
	return key != "" && (key[0] == '#' || key[0] == '@')
}

var fileFormat = []string{
	"character set <word>", "charset <word>", "fields|columns|lines", "terminated|escaped|starting by <const>", "[optionally] enclosed by <const>",
	"format csv|text|parquet|json", "header [on|off]", "compression <word>", "manifest|overwrite on|off",
}
