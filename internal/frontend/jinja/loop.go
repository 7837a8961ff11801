package jinja

type loop struct {
	target                target
	items, filter         expr
	body, otherwise       []statement
	frame, otherwiseFrame *frame
	recursive             bool
}

// run goes over a value, in the scope that holds the loop.
func (l *loop) run(s *State, outer *scope, over Value, depth int) {
	c := &loopVariable{loop: l, outer: outer, over: over, next: s.Iter(over), index: -1, size: -1, depth: depth}
	if l.filter != nil {
		c.next = l.filtered(outer, c.next)
	}
	before := s.scope
	inner := l.frame.open(outer, 2)
	s.scope = inner
	finished := false // Jinja runs the else unless some pass got to the end of the body
	for s.flow == running && c.advance(s) {
		s.Charge(2)
		l.frame.reset(inner) // what one pass sets, the next does not see
		inner.vars = append(inner.vars, variable{"loop", c})
		s.assign(l.target, c.current)
		s.exec(l.body)
		finished = finished || s.flow == running
		if s.flow == continuing {
			s.flow = running
		}
	}
	if s.flow == breaking {
		s.flow = running
	}
	inner.ended = true
	s.scope = outer
	if l.otherwise != nil && (!finished || (firstUnknown(over) != nil && !s.Truth(over))) {
		s.inFrame(l.otherwiseFrame, func() { s.exec(l.otherwise) })
	}
	s.scope = before
}

// filtered tests each item only when it is wanted, so the test sees what the body has changed.
func (l *loop) filtered(outer *scope, next Next) Next {
	own := &scope{parent: outer}
	it := &Iterator{next: func(s *State) (Value, bool) {
		before := s.scope
		defer func() { s.scope = before }()
		for item, ok := next(s); ok; item, ok = next(s) {
			s.scope = own
			s.assign(l.target, item)
			item = l.target.valueIn(s)
			if s.Truth(l.filter(s)) {
				return item, true
			}
		}
		return nil, false
	}}
	return it.step
}

// valueIn packs up again what was assigned to the target.
func (t target) valueIn(s *State) Value {
	if t.parts == nil {
		return s.lookup(t.name, nil)
	}
	packed := NewTuple()
	for _, part := range t.parts {
		packed.Items = append(packed.Items, part.valueIn(s))
	}
	return packed
}

// A loopVariable is the loop variable. It reads ahead only as far as the template makes it, as Jinja's does.
type loopVariable struct {
	loop               *loop
	outer              *scope
	over               Value
	next               Next
	previous, current  Value
	ahead              Value
	hasAhead           bool
	index, size, depth int   // size is negative until it is asked for
	changed            Value // the arguments of the last call of changed
}

func (c *loopVariable) advance(s *State) bool {
	if !c.peek(s) {
		return false
	}
	c.previous = c.current
	c.current = c.ahead
	c.hasAhead = false
	c.index++
	return true
}

func (c *loopVariable) peek(s *State) bool {
	if !c.hasAhead {
		c.ahead, c.hasAhead = c.next(s)
	}
	return c.hasAhead
}

func (c *loopVariable) length(s *State) int {
	if c.size >= 0 {
		return c.size
	}
	if size, ok := s.size(c.over); ok && c.loop.filter == nil {
		c.size = size
		return size
	}
	rest := s.list(&Iterator{next: c.next})
	c.next = walkList(rest)
	c.size = c.index + 1 + len(rest.Items)
	if c.hasAhead {
		c.size++
	}
	return c.size
}

func (c *loopVariable) attr(s *State, name string) Value {
	switch name {
	case "last":
		return !c.peek(s)
	case "first":
		return c.index == 0
	case "index":
		return c.index + 1
	case "index0":
		return c.index
	case "revindex":
		return c.length(s) - c.index
	case "revindex0":
		return c.length(s) - c.index - 1
	case "length":
		return c.length(s)
	case "depth":
		return c.depth + 1
	case "depth0":
		return c.depth
	case "previtem":
		if c.index > 0 {
			return c.previous
		}
	case "nextitem":
		if c.peek(s) {
			return c.ahead
		}
	case "cycle":
		return Func(func(s *State, a Args) Value {
			if len(a.Positional) == 0 {
				s.Fail("loop.cycle needs at least one item")
			}
			return a.Positional[c.index%len(a.Positional)]
		})
	case "changed":
		return Func(func(s *State, a Args) Value {
			now := NewTuple(a.Positional...)
			if s.Equal(c.changed, now) {
				return false
			}
			c.changed = now
			return true
		})
	}
	return Undefined{Name: "loop." + name}
}

func (c *loopVariable) recurse(s *State, a Args) Value {
	if !c.loop.recursive {
		s.Fail("only a loop marked recursive can be called")
	}
	s.enter()
	defer s.leave()
	deeper := func(s *State) { c.loop.run(s, c.outer, a.Get(0, "iterable"), c.depth+1) }
	return s.capture([]statement{{run: deeper}})
}
