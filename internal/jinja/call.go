package jinja

import "slices"

// Args are the arguments of a call.
type Args struct {
	Positional []Value
	Named      *Dict  // nil when there are none
	Caller     *Macro // the body of a call block
}

// Get returns the argument at position i or, failing that, with the given name; else Undefined.
// A negative i allows only the name.
func (a Args) Get(i int, name string) Value {
	if i >= 0 && i < len(a.Positional) {
		return a.Positional[i]
	}
	return a.Or(i, name, Undefined{Name: name})
}

// Or is Get with a default.
func (a Args) Or(i int, name string, fallback Value) Value {
	if i >= 0 && i < len(a.Positional) {
		return a.Positional[i]
	}
	if at := a.Named.findName(name); at >= 0 {
		return a.Named.values[at]
	}
	return fallback
}

// from drops the first n positional arguments.
func (a Args) from(n int) Args {
	a.Positional = a.Positional[min(n, len(a.Positional)):]
	return a
}

func (a Args) String() string {
	if len(a.Positional) == 0 {
		return "()"
	}
	text := repr(NewList(a.Positional...))
	return "(" + text[1:len(text)-1] + ")"
}

type (
	// An argument's name is empty if it is positional, and * or ** if it is spread.
	argument struct {
		name  string
		value expr
	}
	arguments []argument
)

func (args arguments) eval(s *State) Args {
	var a Args
	if len(args) > 0 && args[0].name == "" {
		a.Positional = make([]Value, 0, len(args))
	}
	for _, arg := range args {
		v := arg.value(s)
		if arg.name != "" && arg.name != "*" && a.Named == nil {
			a.Named = &Dict{}
		}
		switch arg.name {
		case "":
			a.Positional = append(a.Positional, v)
		case "*":
			a.Positional = append(a.Positional, s.Items(v)...)
		case "**":
			a.Named.Update(s.dict(v))
		default:
			a.Named.Set(arg.name, v)
		}
	}
	return a
}

// A Macro is a function written in Jinja. It is safe for concurrent use.
type Macro struct {
	Name string
	// Package is for the code that loads macros to set, before the macro is in use.
	Package  string
	params   []parameter
	body     []statement
	variadic bool   // the body uses varargs or kwargs
	scope    *scope // where it was defined, if inside a template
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

// Call calls a macro or a function.
func (s *State) Call(f Value, a Args) Value {
	if s.flow == returning {
		return ""
	}
	s.Charge(2)
	switch f := f.(type) {
	case Func:
		return f(s, a)
	case *Macro:
		return f.call(s, a)
	case *Object:
		if f.Call != nil {
			return f.Call(s, a)
		}
	case *Unknown:
		return f.guessing(s, s.Text(a.String()), func(guess Value) Value { return s.Call(guess, a) })
	case Undefined:
		s.failUndefined(f)
	}
	s.Fail("cannot call %s", describe(f))
	return nil
}

func (m *Macro) call(s *State, a Args) Value {
	outerScope, outerMacro := s.scope, s.macro
	s.scope, s.macro = &scope{parent: m.scope, vars: make([]variable, 0, len(m.params)+2)}, m
	s.enter()
	m.bind(s, a)
	result := s.captureValue(m.body)
	if s.flow == returning {
		result = s.returned
	}
	s.leave()
	s.scope, s.macro, s.flow = outerScope, outerMacro, flowing
	if s.depth == 0 {
		s.called = m.Name
	}
	if text, ok := result.(string); ok && text != "" {
		s.reserve(len(text))
		s.result.Calls = append(s.result.Calls, Call{m, a, text})
	}
	return result
}

// Forward returns a function that takes m's arguments and passes all of them on to target, in order and with m's defaults.
func (m *Macro) Forward(target Value) Func {
	return func(s *State, a Args) Value {
		outer := s.scope
		s.scope = &scope{parent: m.scope}
		m.bind(s, a)
		all := Args{Named: a.Named, Caller: a.Caller}
		for _, v := range s.scope.vars[:len(m.params)] {
			all.Positional = append(all.Positional, v.value)
		}
		all.Positional, s.scope = append(all.Positional, a.from(len(m.params)).Positional...), outer
		return s.Call(target, all)
	}
}

func (m *Macro) bind(s *State, a Args) {
	for i, p := range m.params {
		v := a.Get(i, p.name)
		if !Defined(v) && p.fallback != nil {
			v = p.fallback(s)
		}
		s.scope.vars = append(s.scope.vars, variable{p.name, v})
	}
	if a.Caller != nil {
		s.scope.set("caller", a.Caller)
	}
	if !m.variadic {
		return // spare arguments are let through: a built-in macro may know fewer than dbt's own
	}
	kwargs := &Dict{}
	for name, v := range a.Named.All() {
		if !slices.ContainsFunc(m.params, func(p parameter) bool { return p.name == name }) {
			kwargs.Set(name, v)
		}
	}
	for _, extra := range []variable{{"varargs", newTuple(a.from(len(m.params)).Positional...)}, {"kwargs", kwargs}} {
		if !slices.ContainsFunc(m.params, func(p parameter) bool { return p.name == extra.name }) {
			s.scope.vars = append(s.scope.vars, extra)
		}
	}
}

// builtin returns one of the language's own functions, or nil.
func builtin(name string) Func {
	switch name {
	case "return":
		return func(s *State, a Args) Value {
			s.flow, s.returned = returning, a.Or(0, "value", nil)
			return ""
		}
	case "range":
		return rangeOf
	case "dict":
		return func(s *State, a Args) Value { return s.merged(a) }
	case "namespace":
		return func(s *State, a Args) Value {
			fields := s.merged(a)
			return &Object{Text: "<namespace>", Data: fields, Attr: func(s *State, name string) Value { return s.item(fields, name) }}
		}
	case "joiner":
		return func(_ *State, a Args) Value {
			next := Value("")
			return Func(func(*State, Args) Value {
				v := next
				next = a.Or(0, "sep", ", ")
				return v
			})
		}
	case "zip", "zip_strict":
		return zip
	}
	return nil
}

// merged builds a dict as Python's dict() does.
func (s *State) merged(a Args) *Dict {
	d := &Dict{}
	if len(a.Positional) > 0 {
		d.Update(s.dict(a.Positional[0]))
	}
	d.Update(a.Named)
	return d
}

// dict reads v as a dict or as a list of pairs.
func (s *State) dict(v Value) *Dict {
	if d, ok := v.(*Dict); ok {
		s.Charge(d.Len())
		return d
	}
	d := &Dict{}
	for _, pair := range s.Items(v) {
		d.Set(s.item(pair, 0), s.item(pair, 1))
	}
	return d
}

func rangeOf(s *State, a Args) Value {
	for i, v := range a.Positional {
		a.Positional[i] = guessOf(v)
	}
	if u := firstUnknown(a.Positional...); u != nil {
		return u.derive(" range")
	}
	start, stop, step := 0, s.integer(a.Get(0, "")), s.integer(a.Or(2, "", 1))
	if len(a.Positional) > 1 {
		start, stop = stop, s.integer(a.Positional[1])
	}
	if step == 0 {
		s.Fail("the step of a range cannot be zero")
	}
	const longest = 100_000 // as in Jinja's sandbox
	l := &List{}
	for i := start; step > 0 && i < stop || step < 0 && i > stop; i += step {
		if l.Items = append(l.Items, i); len(l.Items) > longest {
			s.Fail("a range has more than %d items", longest)
		}
	}
	s.Charge(len(l.Items))
	return l
}

func zip(s *State, a Args) Value {
	var lists [][]Value
	for _, v := range a.Positional {
		lists = append(lists, s.Items(v))
	}
	zipped := &List{}
	for i := 0; len(lists) > 0; i++ {
		row := newTuple()
		for j, items := range lists {
			if _, endless := a.Positional[j].(*Unknown); endless && (i == 0 || !allUnknown(a.Positional)) {
				row.Items = append(row.Items, items[0])
			} else if i < len(items) {
				row.Items = append(row.Items, items[i])
			} else {
				return zipped
			}
		}
		zipped.Items = append(zipped.Items, row)
	}
	return zipped
}

func allUnknown(values []Value) bool {
	return !slices.ContainsFunc(values, func(v Value) bool { return firstUnknown(v) == nil })
}
