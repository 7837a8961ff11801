package jinja

func (s *State) exec(body []statement) {
	for i := 0; i < len(body) && s.flow == flowing; i++ {
		if s.depth == 0 {
			s.at, s.called = body[i].Span, ""
		}
		s.Charge(2)
		body[i].run(s)
	}
}

func printValue(e expr, tag Span) func(*State) {
	return func(s *State) {
		if v := e(s); s.flow == flowing {
			if u, ok := v.(*Unknown); ok {
				s.printed = u
			}
			s.write(Str(v), piece{source: tag, macro: s.called})
		}
	}
}

// A branch is one arm of an if. The else arm has no test.
type branch struct {
	test expr
	body []statement
	// drops is set where a test on the loop's position leads to leaving the item out.
	drops bool
}

func (s *State) branch(branches []branch) {
	for _, b := range branches {
		if b.test == nil || s.Truth(b.test(s)) {
			if b.drops {
				s.dropByPosition()
			}
			s.exec(b.body)
			return
		}
	}
}

// A target is a variable, an attribute of a namespace, or several targets to unpack into.
type target struct {
	name, attr string
	parts      []target
}

func (s *State) assign(t target, v Value) {
	switch {
	case t.attr != "":
		var fields *Dict
		if o, ok := s.lookup(t.name).(*Object); ok {
			fields, _ = o.Data.(*Dict)
		}
		if fields == nil {
			s.Fail("%q is not a namespace, so its attributes cannot be set", t.name)
		}
		fields.Set(t.attr, v)
	case t.parts == nil:
		s.scope.set(t.name, v)
	default:
		if u, ok := v.(*Unknown); ok {
			for i, part := range t.parts {
				s.assign(part, u.derive("["+Str(i)+"]"))
			}
			return
		}
		items := s.Items(v)
		if len(items) != len(t.parts) {
			s.Fail("cannot unpack %d values into %d names", len(items), len(t.parts))
		}
		for i, part := range t.parts {
			s.assign(part, items[i])
		}
	}
}

type loop struct {
	target          target
	items, filter   expr
	body, otherwise []statement
	recursive       bool
}

func (l *loop) run(s *State, over Value, depth int) {
	outer := s.scope
	inner := &scope{parent: outer, vars: make([]variable, 0, 4)}
	s.scope = inner
	c := &cursor{loop: l, items: l.passes(s, over), depth: depth, vague: isVague(over)}
	var info Value = &Object{Text: "<loop>", Attr: c.attr, Call: c.recurse, Data: c}
	for ; c.index < len(c.items) && s.flow == flowing; c.index++ {
		s.Charge(2)
		inner.vars = append(inner.vars[:0], variable{"loop", info}) // what one pass sets, the next does not see
		s.assign(l.target, c.items[c.index])
		if s.exec(l.body); s.flow == continuing {
			s.flow = flowing
		}
	}
	if s.flow == breaking {
		s.flow = flowing
	}
	if len(c.items) == 0 {
		s.exec(l.otherwise)
	} else if u, ok := over.(*Unknown); ok && l.otherwise != nil && !s.Truth(u) {
		s.exec(l.otherwise)
	}
	s.scope = outer
}

// passes returns the items that get through the loop's filter.
func (l *loop) passes(s *State, over Value) []Value {
	items := s.Items(over)
	if l.filter == nil {
		return items
	}
	var kept []Value
	for _, item := range items {
		s.assign(l.target, item)
		if s.Truth(l.filter(s)) {
			kept = append(kept, item)
		}
	}
	return kept
}

// A cursor is the loop variable.
type cursor struct {
	loop         *loop
	items        []Value
	index, depth int
	last         Value // the arguments of the last call of changed
	vague        bool  // the items' order and number are not known
}

func (c *cursor) attr(_ *State, name string) Value {
	switch name {
	case "last":
		return c.index == len(c.items)-1
	case "first":
		return c.index == 0
	case "index":
		return c.index + 1
	case "index0":
		return c.index
	case "revindex":
		return len(c.items) - c.index
	case "revindex0":
		return len(c.items) - c.index - 1
	case "length":
		return len(c.items)
	case "depth":
		return c.depth + 1
	case "depth0":
		return c.depth
	case "previtem":
		return itemAt(c.items, c.index-1)
	case "nextitem":
		return itemAt(c.items, c.index+1)
	case "cycle":
		return Func(func(_ *State, a Args) Value { return itemAt(a.Positional, c.index%max(1, len(a.Positional))) })
	case "changed":
		return Func(func(s *State, a Args) Value {
			before := c.last
			c.last = NewList(a.Positional...)
			return !s.Equal(before, c.last)
		})
	}
	return Undefined{Name: "loop." + name}
}

func (c *cursor) recurse(s *State, a Args) Value {
	if !c.loop.recursive {
		s.Fail("only a loop marked recursive can be called")
	}
	s.enter()
	defer s.leave()
	return s.capture([]statement{{run: func(s *State) { c.loop.run(s, a.Get(0, ""), c.depth+1) }}})
}

func itemAt(items []Value, i int) Value {
	if i < 0 || i >= len(items) {
		return Undefined{Name: "item " + Str(i)}
	}
	return items[i]
}
