package jinja

import "github.com/govlint/govlint/internal/base/source"

// An Environment is what a program other than dbt gives its templates. Without one,
// a template cannot name another, and a filter that Jinja lacks is an error.
type Environment struct {
	// Load returns the template of a name, or nil. What a missing one would give is unknown.
	Load func(name string) *Template
	// Filter returns the result of a filter on a value that is not known, or of one that Jinja lacks.
	// It returns nil to leave the result unknown.
	Filter func(name string, v Value) Value
}

// IsBuiltin reports whether the language itself defines a name.
func IsBuiltin(name string) bool { return builtin(name) != nil }

// load returns the template that a tag names, or nil.
func (s *State) load(tag string, name Value) *Template {
	env := s.path.Environment
	if env == nil {
		s.Fail("unexpected tag %q", tag)
	}
	text, known := AsString(name)
	if !known || env.Load == nil {
		return nil
	}
	return env.Load(text)
}

// hostFilter returns nil where Jinja's own filter is to be applied.
func (s *State) hostFilter(name string, isBuiltin bool, v Value, a Args) Value {
	env := s.path.Environment
	u, unknown := v.(*Unknown)
	if env == nil || isBuiltin && !unknown {
		return nil
	}
	if result := env.Filter(name, v); result != nil || isBuiltin {
		return result
	}
	if unknown {
		return u.derive(" | " + name + a.String())
	}
	return &Unknown{Name: shortened(label(v) + " | " + name + a.String())}
}

// runInside runs another template, which sees the present variables. It returns its text and its own variables.
func (s *State) runInside(t *Template) (string, *scope) {
	s.enter()
	outer := s.scope
	inner := t.frame.open(outer, 0)
	s.scope = inner
	text := s.capture(t.body)
	s.scope = outer
	s.leave()
	return text, inner
}

// skipOptions passes over the words that may end an include or an import, and closes the tag.
func (p *parser) skipOptions() {
	for p.is("ignore") || p.is("missing") || p.is("with") || p.is("without") || p.is("context") {
		p.next()
	}
	p.close()
}

func (p *parser) includeStatement(tag source.Span) func(*State) {
	name := p.expr()
	p.skipOptions()
	return printValue(func(s *State) Value {
		t := s.load("include", name(s))
		if t == nil {
			return UnknownText
		}
		text, _ := s.runInside(t)
		return text
	}, tag)
}

// extendsStatement leaves the parent's text unknown, around blocks that are rendered where they stand.
func (p *parser) extendsStatement(tag source.Span) func(*State) {
	p.expr()
	p.close()
	return printValue(func(s *State) Value {
		s.load("extends", nil)
		return UnknownText
	}, tag)
}

// module returns the macros and variables of the template that an import names.
func (s *State) module(tag string, name Value) Value {
	t := s.load(tag, name)
	if t == nil {
		return &Unknown{Name: label(name)}
	}
	_, own := s.runInside(t)
	return &Object{Attr: func(_ *State, attr string) Value {
		for _, v := range own.vars {
			if v.name == attr {
				return v.value
			}
		}
		return &Unknown{Name: attr}
	}}
}

func (p *parser) importStatement() func(*State) {
	name := p.expr()
	p.expect("as")
	alias := p.name()
	p.store(alias)
	p.skipOptions()
	return func(s *State) { s.scope.set(alias, s.module("import", name(s))) }
}

func (p *parser) fromStatement() func(*State) {
	type imported struct{ name, alias string }
	name := p.expr()
	p.expect("import")
	var all []imported
	for more := true; more && !p.is("with") && !p.is("without"); more = p.accept(",") {
		one := imported{name: p.name()}
		one.alias = one.name
		if p.accept("as") {
			one.alias = p.name()
		}
		p.store(one.alias)
		all = append(all, one)
	}
	p.skipOptions()
	return func(s *State) {
		module := s.module("from", name(s))
		for _, one := range all {
			s.scope.set(one.alias, s.Attr(module, one.name))
		}
	}
}
