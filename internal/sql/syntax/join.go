package syntax

func (p *parser) joins(start int32, first Table) Table {
	if p.tok.class&clauseWord == 0 {
		return first
	}
	mark := p.arena.joins.mark()
	var open []int // the joins that may yet be given a condition
	joined := func() Table {
		if p.arena.joins.mark() == mark {
			return first
		}
		p.wrap()
		return &Joined{Span: p.from(start), First: first, Joins: p.arena.joins.take(mark)}
	}
	for p.tok.class&clauseWord != 0 {
		if len(open) > 0 && p.atJoinCondition() {
			p.nestJoin(open[len(open)-1])
			open = open[:len(open)-1]
			continue
		}
		if p.atReshape() { // it applies to all that is joined so far
			first = p.reshape(start, joined())
			open = nil
			continue
		}
		join, conditional, ok := p.join()
		if !ok {
			break
		}
		if conditional && join.On == nil && join.Using == nil {
			open = append(open, p.arena.joins.mark())
		}
		p.arena.joins.push(join)
		p.link()
	}
	return joined()
}

func (p *parser) atJoinCondition() bool {
	upsert := (p.peek(1) == "conflict" && among(p.peek(2), "( on do")) || (p.peek(1) == "duplicate" && p.peek(2) == "key")
	return (p.key == "on" && !upsert) || (p.key == "using" && p.peek(1) == "(")
}

// nestJoin gives a late condition to the join at index i, as in a JOIN b JOIN c ON x ON y.
func (p *parser) nestJoin(i int) {
	inner := p.arena.joins.take(i + 1)
	join := p.arena.joins.stack[i]
	if inner != nil {
		p.wrap()
		join.Table = &Joined{Span: p.from(join.Table.Pos().Start), First: join.Table, Joins: inner}
	}
	p.joinCondition(&join)
	join.Span = p.from(join.Start)
	p.arena.joins.stack[i] = join
}

// join reads one join, and says whether its kind takes a condition.
func (p *parser) join() (join Join, conditional, ok bool) {
	start := p.at.Start
	if p.key == "lateral" && p.peek(1) == "view" {
		p.advance(2)
		join.Table = p.lateralView()
		join.Span = p.from(start)
		return join, false, true
	}
	n, conditional := p.joinWords(&join)
	if p.key == "lateral" && p.has[stages] && p.peek(2) == "(" { // the comma before it may be left out
		join.Table = p.tableFactor()
		join.Span = p.from(start)
		return join, false, true
	}
	if n == 0 {
		return join, false, false
	}
	apply := p.peek(n-1) == "apply"
	p.advance(n)
	join.Table = p.tableFactor()
	if derived, ok := join.Table.(*Derived); ok && apply {
		derived.Lateral = true
	}
	if p.accept("match_condition") {
		join.Match = p.expr()
	} else if p.has[nearestJoins] && p.noise("[approx|exact] nearest [<const>] by distance|similarity") {
		join.Match = p.expr()
		conditional = false
	}
	if !apply && !join.Natural && (conditional || p.has[crossConditions]) && p.atJoinCondition() {
		p.joinCondition(&join)
	}
	join.Span = p.from(start)
	return join, conditional && !apply, true
}

// joinWords counts the words up to and including JOIN, or gives 0.
func (p *parser) joinWords(join *Join) (n int, conditional bool) {
	conditional = true
	for ; n < 6; n++ {
		switch p.peek(n) {
		case "join", "straight_join":
			return n + 1, conditional
		case "apply":
			if n == 0 {
				return 0, false
			}
			return n + 1, false
		case "natural":
			join.Natural = true
			conditional = false
		case "cross", "positional":
			conditional = false
		case "left":
			join.Kind = LeftJoin
		case "right":
			join.Kind = RightJoin
		case "full":
			join.Kind = FullJoin
		case "semi", "anti":
			if join.Kind == RightJoin {
				join.Kind = RightSemiJoin
			} else {
				join.Kind = SemiJoin
			}
		case "inner", "outer", "asof":
		case "directed", "hash", "loop", "merge", "remote", "local", "lookup", "reduce", "replicate", "redistribute":
			if n == 0 && p.key != "merge" && p.key != "directed" {
				return 0, false
			}
		default:
			return 0, false
		}
	}
	return 0, false
}

func (p *parser) joinCondition(join *Join) {
	join.On = p.clause("on")
	if join.On != nil {
		return
	}
	p.expect("using")
	if p.has[qualifiedUsing] && p.key == "(" {
		p.oneOrList(func() { join.Using = append(join.Using, p.name().Last()) })
		return
	}
	join.Using = p.identList()
	if p.key == "as" && p.has[emptySelect] {
		p.next()
		join.UsingAlias = p.ident()
	}
}

func (p *parser) lateralView() Table {
	p.accept("outer")
	start := p.at.Start
	f := &TableFunc{Calls: []*Call{p.call(start, p.name(), nil)}}
	if p.key != "as" && p.atBareAlias() {
		f.Alias.Name = p.ident()
	}
	if p.accept("as") || p.atBareAlias() {
		for ok := true; ok; ok = p.accept(",") {
			f.Alias.Columns = append(f.Alias.Columns, p.aliasName())
		}
	}
	f.Span = p.from(start)
	return f
}
