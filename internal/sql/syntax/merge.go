package syntax

func (p *parser) merge() *Merge {
	start := p.at.Start
	p.next()
	x := &Merge{}
	var top []Expr
	p.top(&top)
	p.constants(top)
	p.noise("with schema evolution")
	p.accept("into")
	x.Target = p.tableTail(p.target())
	p.expect("using")
	x.Source = p.table()
	if p.accept("using") {
		x.Using = p.identList()
	} else {
		p.expect("on")
		x.On = p.expr()
	}
	at := p.at.Start
	if p.acceptPair("remove", "duplicates") {
		x.Actions = []MergeAction{{Span: p.from(at), All: &Star{Span: p.from(at)}}}
	}
	for p.key == "when" || x.Actions == nil {
		x.Actions = append(x.Actions, p.mergeAction())
	}
	x.Returning = p.returning(p.output())
	x.Span = p.from(start)
	return x
}

func (p *parser) mergeAction() (a MergeAction) {
	start := p.at.Start
	p.expect("when")
	not := p.accept("not")
	p.expect("matched")
	a.NoSource = p.acceptPair("by", "source")
	p.acceptPair("by", "target")
	a.NoTarget = not && !a.NoSource
	a.Cond = p.clause("and")
	p.expect("then")
	at := p.at
	switch {
	case p.noise("delete", "do nothing"):
	case p.accept("error"):
		if p.tok.kind == tString {
			a.Values = []Expr{p.expr()}
		}
	case p.accept("update"):
		if p.key == "set" && p.peek(1) != "*" {
			a.Set = p.assignments()
		} else {
			p.accept("set")
			a.All = p.wholeRow(at)
		}
	default:
		p.expect("insert")
		p.mergeInsert(&a, at)
	}
	a.Span = p.from(start)
	return a
}

func (p *parser) mergeInsert(a *MergeAction, at Span) {
	for ok := p.accept("("); ok; {
		a.Columns = append(a.Columns, p.writtenColumn(&a.Values))
		ok = p.more()
		if !ok {
			p.expect(")")
		}
	}
	p.constants(a.Values)
	p.noise("overriding system|user value")
	switch {
	case p.acceptPair("default", "values"):
	case p.accept("values"):
		a.Values = p.valueRow()
	default:
		a.All = p.wholeRow(at)
	}
}

// wholeRow reads the ways to say "every column of the source".
func (p *parser) wholeRow(at Span) *Star {
	if !p.noise("*|row", "[all] by name|position") && !p.has[fromFirst] {
		p.expected("SET or VALUES")
	}
	return p.starModifiers(at.Start, &Star{})
}
