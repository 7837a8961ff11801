package jinja

import "slices"

// A Macro is a function written in Jinja. It is safe for concurrent use.
type Macro struct {
	Name string
	// Package is for the code that loads macros to set, before the macro is in use.
	Package string
	// Approximate, which that code also sets, marks a macro that stands in for one whose text differs.
	Approximate bool
	params      []parameter
	body        []statement
	frame       *frame
	// These are set when the body reads the variable of that name.
	varargs, kwargs, caller bool
	// isBlock is set on the body of a call block.
	isBlock bool
	scope   *scope // where it was defined, if inside a template
}

type parameter struct {
	name     string
	fallback expr
}

func (m *Macro) closure(c *scope) *Macro {
	bound := *m
	bound.scope = c
	return &bound
}

func (m *Macro) repr() string {
	if m.isBlock {
		return "<Macro anonymous>"
	}
	return UnknownText // dbt renames a macro, or wraps it in an object that prints its address
}

// attr returns nil for an attribute that a macro lacks.
func (m *Macro) attr(s *State, name string) Value {
	if m.Package != "" { // dbt wraps the macros of a package in an object of its own
		if slices.Contains([]string{"macro", "context", "node", "stack", "get_name", "get_macro", "get_template", "call_macro"}, name) {
			return &Unknown{Name: m.Name + "." + name}
		}
		return nil
	}
	switch name {
	case "name":
		if m.isBlock {
			return &Unknown{Name: "the name of a call block"}
		}
		if s.path.Environment == nil { // some versions of dbt put a prefix before it
			return &Unknown{Name: m.Name + ".name"}
		}
		return m.Name
	case "arguments":
		names := NewTuple()
		for _, p := range m.params {
			names.Items = append(names.Items, p.name)
		}
		return names
	case "catch_varargs":
		return m.varargs
	case "catch_kwargs":
		return m.kwargs
	case "caller":
		return m.caller
	}
	return nil
}

func (m *Macro) call(s *State, a Args) Value {
	if m.scope.hasEnded() {
		s.unsupported("calling a macro after the end of the block that defines it")
	}
	outerScope := s.scope
	outerMacro := s.macro
	s.scope = m.frame.open(m.scope, len(m.params))
	s.macro = m
	s.enter()
	m.bind(s, a)
	result := s.captureValue(m.body)
	s.leave()
	s.scope = outerScope
	s.macro = outerMacro
	if s.flow == returning {
		if m.isBlock { // it ends the macro that called the block
			return ""
		}
		result = s.returned
	}
	if m.Approximate {
		result = s.approximated(m, result, s.flow == returning)
	}
	s.flow = running
	if s.depth == 0 {
		s.called = m.Name
	}
	if text, ok := result.(string); ok && text != "" {
		s.reserve(len(text))
		s.result.Calls = append(s.result.Calls, Call{Macro: m, Args: a, Text: text})
	}
	return result
}

// Forward returns a function that takes m's arguments and passes all of them on to target, in order and with m's defaults.
func (m *Macro) Forward(target Value) Func {
	return func(s *State, a Args) Value {
		outer := s.scope
		s.scope = &scope{parent: m.scope}
		m.bind(s, a)
		all := Args{Named: m.spareNamed(a), Caller: a.Caller}
		for _, v := range s.scope.vars[:len(m.params)] {
			all.Positional = append(all.Positional, v.value)
		}
		all.Positional = append(all.Positional, a.From(len(m.params)).Positional...)
		s.scope = outer
		return s.Call(target, all)
	}
}

// bind sets the parameters. Spare arguments are let through: a built-in macro may know fewer than dbt's own.
func (m *Macro) bind(s *State, a Args) {
	own := s.scope
	first := len(own.vars)
	for i, p := range m.params {
		own.vars = append(own.vars, variable{p.name, a.Get(i, p.name)})
	}
	if m.caller {
		m.bindCaller(own, a)
	}
	if m.varargs {
		own.set("varargs", NewTuple(slices.Clone(a.From(len(m.params)).Positional)...))
	}
	if m.kwargs {
		own.set("kwargs", m.spareNamed(a))
	}
	for i, p := range m.params {
		// An argument that is given stays as it is, even if it is undefined.
		_, given := a.Lookup(i, p.name)
		given = given || (p.name == "caller" && a.Caller != nil)
		if !given && p.fallback != nil {
			value := p.fallback(s)
			own.vars[first+i].value = value
		}
	}
}

func (m *Macro) bindCaller(own *scope, a Args) {
	switch {
	case a.Caller != nil:
		own.set("caller", a.Caller)
	case m.position("caller") < 0:
		caller := a.Or(-1, "caller", nil)
		if caller == nil {
			caller = Undefined{Name: "caller"}
		}
		own.set("caller", caller)
	}
}

func (m *Macro) position(name string) int {
	return slices.IndexFunc(m.params, func(p parameter) bool { return p.name == name })
}

// spareNamed returns the named arguments that no parameter takes.
func (m *Macro) spareNamed(a Args) *Dict {
	spare := &Dict{}
	for name, v := range a.Named.All() {
		if m.position(Str(name)) < len(a.Positional) && (name != "caller" || !m.caller) {
			spare.Set(name, v)
		}
	}
	if a.Caller != nil && !m.caller && m.kwargs {
		spare.Set("caller", a.Caller)
	}
	return spare
}
