package syntax

import "cmp"

func (p *parser) atReshape() bool {
	if p.tok.class&clauseWord == 0 {
		return false
	}
	return (p.key == "pivot" || p.key == "unpivot" || p.key == "match_recognize" || p.key == "resample") &&
		among(p.peek(1), "( include exclude")
}

// reshape reads PIVOT, UNPIVOT, RESAMPLE or MATCH_RECOGNIZE, with its alias.
func (p *parser) reshape(start int32, t Table) Table {
	kind := p.key
	p.next()
	keepsNulls := p.key == "include"
	p.noise("include|exclude nulls")
	p.expect("(")
	var span *Span
	var alias *Alias
	switch kind {
	case "pivot":
		x := p.pivot(t)
		t = x
		span = &x.Span
		alias = &x.Alias
	case "unpivot":
		x := p.unpivot(t)
		x.KeepsNulls = keepsNulls
		t = x
		span = &x.Span
		alias = &x.Alias
	case "resample":
		x := p.resample(start, t)
		t = x
		span = &x.Span
		alias = &x.Alias
	default:
		x := p.matchRecognize(t)
		t = x
		span = &x.Span
		alias = &x.Alias
	}
	p.expect(")")
	p.wrap()
	*span = p.from(start)
	if given := p.tableAlias(); given.Name.Key != "" || given.Columns != nil {
		*alias = given
	}
	p.tableOptions(t)
	return t
}

// resample gives the rows of t under their old name, ordered by the keys, with the columns that describe each bucket.
func (p *parser) resample(start int32, t Table) *Derived {
	s := &Select{Items: []SelectItem{starItem(&Star{Span: t.Pos(), Implied: true})}, From: []Table{t}}
	x := &Derived{Query: &Query{Body: s}}
	switch t := t.(type) {
	case *TableName:
		x.Alias.Name = cmp.Or(t.Alias.Name, t.Name.Last())
	case *Derived:
		x.Alias.Name = t.Alias.Name
	}
	p.expect("using")
	time := p.expr()
	x.Query.OrderBy = []Expr{time}
	p.phrase(&x.Query.Limit, "increment by <expr>")
	p.phrases(&x.Query.OrderBy, "partition by <expr>", ", <expr>")
	for ok := p.accept("metadata_columns"); ok; ok = p.more() {
		at := p.at.Start
		call := p.call(at, p.name(), time)
		item := SelectItem{Expr: call, Alias: call.Name.Last()}
		p.itemAlias(&item)
		item.Span = p.from(at)
		s.Items = append(s.Items, item)
	}
	s.Span = p.from(start)
	x.Query.Span = s.Span
	return x
}

func (p *parser) pivot(t Table) *Pivot {
	x := &Pivot{Table: t, Aggregates: p.itemList()}
	p.expect("for")
	for ok := true; ok; ok = isName(p.tok) && p.peek(1) == "in" {
		p.oneOrList(func() { x.For = append(x.For, p.binary(precMatch+1)) })
		p.expect("in")
		x.In = append(x.In, p.pivotValues()...)
	}
	if p.noise("default on null") {
		x.Default = p.expr()
	}
	if p.acceptPair("group", "by") {
		x.GroupBy = p.exprList()
	}
	return x
}

func (p *parser) pivotValues() []SelectItem {
	if p.queryAt(0) {
		sub := p.subquery()
		return []SelectItem{{Span: sub.Span, Expr: sub}}
	}
	if !p.accept("(") {
		p.name() // an enum type
		return nil
	}
	var values []SelectItem
	if !p.accept("any") {
		values = p.itemList()
	} else if p.acceptPair("order", "by") {
		p.refuseQueries(p.orderList(), "the order of a pivot's columns") // a pivot reads every column of its input already
	}
	p.expect(")")
	for i, v := range values {
		// Where a value is written as a name, as in [2024], it is not a column.
		if ref, ok := v.Expr.(*ColumnRef); ok && len(ref.Name) == 1 && (p.has[bracketNames] || p.has[pivotStatements]) {
			values[i].Expr = &Literal{Span: ref.Span, Kind: String, Value: ref.Name[0].Name}
			if v.Alias.Key == "" {
				values[i].Alias = ref.Name[0]
			}
		}
	}
	return values
}

func (p *parser) unpivot(t Table) *Unpivot {
	x := &Unpivot{Table: t}
	p.oneOrList(func() { x.Values = append(x.Values, p.label()) })
	p.expect("for")
	x.Name = p.label()
	p.expect("in")
	p.expect("(")
	x.In = p.unpivotColumns()
	p.expect(")")
	return x
}

func (p *parser) unpivotColumns() (columns []Expr) {
	for ok := true; ok; ok = p.more() {
		columns = append(columns, p.binary(precOther))
		if p.accept("as") || p.atBareAlias() || p.tok.kind == tString || p.tok.kind == tNumber {
			if !p.matches(0, "<const>") && !p.matches(0, "<word>") {
				p.expected("a label")
			}
			p.next()
		}
	}
	return columns
}

func (p *parser) pivotStatement() Body {
	start := p.at.Start
	p.next()
	x := &DynamicPivot{Table: p.table()}
	if p.accept("on") {
		for ok := true; ok; ok = p.more() {
			key := p.binary(precMatch + 1)
			if p.accept("in") {
				args := []Expr{key}
				for _, v := range p.pivotValues() {
					args = append(args, v.Expr)
				}
				key = p.op(key.Pos().Start, OpIn, args...)
			}
			x.On = append(x.On, key)
		}
	}
	if p.accept("using") {
		x.Using = p.itemList()
	}
	if p.acceptPair("group", "by") {
		x.GroupBy = p.exprList()
	}
	x.Span = p.from(start)
	return x
}

func (p *parser) unpivotStatement() Body {
	start := p.at.Start
	x := &Unpivot{Name: syntheticName(p.at, "name")[0], Values: syntheticName(p.at, "value")}
	p.next()
	x.Table = p.table()
	p.expect("on")
	x.In = p.unpivotColumns()
	if p.acceptPair("into", "name") {
		x.Name = p.aliasName()
		x.Values = nil
		p.element(nil, "value|values")
		for ok := true; ok; ok = p.more() {
			p.oneOrList(func() { x.Values = append(x.Values, p.aliasName()) })
		}
	}
	x.Span = p.from(start)
	return p.selectAll(x.Span, x).Body
}

func (p *parser) matchRecognize(t Table) *MatchRecognize {
	x := &MatchRecognize{Table: t}
	inPattern := p.inPattern
	p.inPattern = true
	if p.acceptPair("partition", "by") {
		x.PartitionBy = p.exprList()
	}
	if p.acceptPair("order", "by") {
		x.OrderBy = p.orderList()
	}
	if p.accept("measures") {
		x.Measures = p.itemList()
	}
	x.AllRows = p.noise("all rows per match")
	p.phrases(nil, "one row per match", "show|omit empty matches", "with unmatched rows", "after match skip past last row",
		"after match skip to next row", "after match skip to first|last <word>", "after match skip to <word>", "initial|seek")
	p.expect("pattern")
	end := p.i + p.pastGroup(0)
	p.expect("(")
	for p.i < end {
		switch {
		case isName(p.tok) && p.key != "permute":
			x.Symbols = append(x.Symbols, p.label())
		case p.tok.kind == tBad && p.low[p.tok.start] == '$':
			p.next()
		default:
			p.inert()
		}
	}
	for ok := p.accept("subset"); ok; ok = p.accept(",") {
		x.Symbols = append(x.Symbols, p.ident())
		p.expect("=")
		p.identList()
	}
	for ok := p.accept("define"); ok; ok = p.more() {
		x.Symbols = append(x.Symbols, p.ident())
		p.expect("as")
		x.Defines = append(x.Defines, p.expr())
	}
	p.noise("options <options>")
	p.inPattern = inPattern
	return x
}
