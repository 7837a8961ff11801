package jinja

// A scope holds the variables of a template, a macro call, a loop pass or a block. Most have a handful.
type scope struct {
	parent *scope
	vars   []variable
	ended  bool
}

type variable struct {
	name  string
	value Value
}

func (c *scope) set(name string, value Value) {
	for i := range c.vars {
		if c.vars[i].name == name {
			c.vars[i].value = value
			return
		}
	}
	c.vars = append(c.vars, variable{name, value})
}

// hasEnded reports whether the scope is inside a block whose variables Jinja has since cleared.
func (c *scope) hasEnded() bool {
	for ; c != nil; c = c.parent {
		if c.ended {
			return true
		}
	}
	return false
}

// local returns a variable of the template's own.
func (s *State) local(name string) (Value, bool) {
	for c := s.scope; c != nil; c = c.parent {
		for i := range c.vars {
			if c.vars[i].name == name {
				return c.vars[i].value, true
			}
		}
	}
	return nil, false
}

// lookup returns a variable. If no template or caller defines the name, it is own, unless that is nil.
func (s *State) lookup(name string, own Value) Value {
	if v, ok := s.local(name); ok {
		return v
	}
	if s.globals != nil {
		if v := s.globals(s, name); Defined(v) {
			return v
		}
	}
	if own != nil {
		return own
	}
	return Undefined{Name: name, global: true}
}

// inFrame runs f in a new scope.
func (s *State) inFrame(own *frame, f func()) {
	inner := own.open(s.scope, 0)
	s.scope = inner
	f()
	inner.ended = true
	s.scope = inner.parent
}
