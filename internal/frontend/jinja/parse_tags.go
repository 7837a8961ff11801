package jinja

import "github.com/govlint/govlint/internal/base/source"

func (p *parser) statement(word string, tag source.Span) func(*State) {
	switch word {
	case "if":
		return p.ifStatement()
	case "for":
		return p.forStatement()
	case "set":
		return p.setStatement()
	case "do":
		e := p.tuple(p.expr)
		p.close()
		return func(s *State) { e(s) }
	case "print":
		return p.printStatement(tag)
	case "macro":
		m := p.macro(p.name(), "endmacro")
		p.store(m.Name)
		return func(s *State) { s.define(m) }
	case "test": // this tag and the next are dbt's own
		p.macro("test_"+p.name(), "endtest")
		return func(*State) {}
	case "materialization":
		return p.materialization()
	case "call":
		return p.callStatement(tag)
	case "filter":
		return printValue(p.filteredBlock(true, "endfilter"), tag)
	case "with":
		return p.withStatement()
	case "block":
		return p.blockStatement()
	case "include":
		return p.includeStatement(tag)
	case "extends":
		return p.extendsStatement(tag)
	case "import":
		return p.importStatement()
	case "from":
		return p.fromStatement()
	case "raw":
		return p.rawStatement(tag)
	case "break":
		return p.jump(breaking)
	case "continue":
		return p.jump(continuing)
	}
	p.fail(tag, "unexpected tag %q", word)
	return nil
}

func (p *parser) jump(to controlFlow) func(*State) {
	p.close()
	if len(p.loops) > 0 {
		p.loops[len(p.loops)-1].jump++
	}
	return func(s *State) { s.flow = to }
}

func (p *parser) printStatement(tag source.Span) func(*State) {
	var body []statement
	for p.tok.kind != tokEnd {
		body = append(body, statement{tag, printValue(p.expr(), tag)})
		p.accept(",")
	}
	p.close()
	return func(s *State) { s.exec(body) }
}

func (p *parser) ifStatement() func(*State) {
	var branches []branch
	var arms []arm
	positional := false
	word := "elif"
	for word != "endif" {
		var b branch
		if word == "elif" {
			before := p.usageSoFar()
			b.test = p.tuple(p.expr)
			positional = positional || p.usageSince(before).position > 0
		}
		p.close()
		before := p.usageSoFar()
		start := p.pos
		p.frame.branches++
		b.body, word = p.body("elif", "else", "endif")
		p.frame.branches--
		arms = append(arms, arm{p.usageSince(before), p.src[start:p.tag]})
		branches = append(branches, b)
	}
	p.close()
	if positional {
		branches = append(branches, branch{}) // in case there is no else
		arms = append(arms, arm{})
		for i, a := range arms {
			branches[i].positionUse = a.positionUse(arms...)
		}
	}
	return func(s *State) { s.branch(branches) }
}

func (p *parser) forStatement() func(*State) {
	l := &loop{target: p.targets()}
	p.expect("in")
	l.items = p.tuple(p.or)
	if p.accept("if") {
		p.inFrame(func() {
			p.declare(l.target)
			l.filter = p.expr()
		})
	}
	l.recursive = p.accept("recursive")
	p.close()
	var word string
	p.loops = append(p.loops, openLoop{own: map[string]bool{}})
	l.frame = p.inFrame(func() {
		p.declare(l.target)
		l.body, word = p.body("else", "endfor")
	})
	p.loops = p.loops[:len(p.loops)-1]
	if word == "else" {
		l.otherwiseFrame = p.inFrame(func() { l.otherwise = p.block("endfor") })
	} else {
		p.close()
	}
	return func(s *State) { l.run(s, s.scope, l.items(s), 0) }
}

// targets parses the left side of an assignment or a loop.
func (p *parser) targets() target {
	p.nest()
	defer func() { p.depth-- }()
	first := p.target()
	if !p.is(",") {
		return first
	}
	parts := []target{first}
	for p.accept(",") && !p.is("in") && !p.is("=") && !p.is(")") {
		parts = append(parts, p.target())
	}
	return target{parts: parts}
}

func (p *parser) target() target {
	if p.accept("(") {
		t := p.targets()
		p.expect(")")
		return t
	}
	t := target{name: p.name()}
	if p.accept(".") {
		t.attr = p.name()
	}
	return t
}

// declare notes the names that a target sets.
func (p *parser) declare(t target) {
	switch {
	case t.attr != "":
		p.frame.note(t.name)
	case t.name != "":
		p.store(t.name)
		if len(p.loops) > 0 {
			p.loops[len(p.loops)-1].own[t.name] = true
		}
	}
	for _, part := range t.parts {
		p.declare(part)
	}
}

func (p *parser) setStatement() func(*State) {
	t := p.targets()
	var value expr
	if p.accept("=") {
		value = p.tuple(p.expr)
		p.close()
	} else {
		value = p.filteredBlock(p.accept("|"), "endset")
	}
	p.declare(t)
	return func(s *State) {
		v := value(s)
		if s.flow == running {
			s.assign(t, v)
		}
	}
}

// filteredBlock parses the filters, if any, and the body of a block whose text is a value.
func (p *parser) filteredBlock(filtered bool, end string) expr {
	var filters []operation
	for filtered {
		filters = append(filters, p.filter())
		filtered = p.accept("|")
	}
	var body []statement
	own := p.inFrame(func() { body = p.block(end) })
	return func(s *State) (v Value) {
		s.inFrame(own, func() {
			v = s.captureValue(body)
			for i := 0; i < len(filters) && s.flow == running; i++ {
				v = filters[i](s, v)
			}
		})
		return v
	}
}

func (p *parser) withStatement() func(*State) {
	var targets []target
	var values []expr
	for p.tok.kind != tokEnd {
		targets = append(targets, p.targets())
		p.expect("=")
		values = append(values, p.expr())
		p.accept(",")
	}
	var body []statement
	own := p.inFrame(func() {
		p.declare(target{parts: targets})
		body = p.block("endwith")
	})
	return func(s *State) {
		given := s.evalAll(values)
		s.inFrame(own, func() {
			for i, t := range targets {
				s.assign(t, given[i])
			}
			s.exec(body)
		})
	}
}

// blockStatement takes, for dbt, only a block that reads no variable. Which ones it would see depends on where they were set.
func (p *parser) blockStatement() func(*State) {
	name := p.name()
	before := p.reads
	p.accept("scoped")
	p.close()
	var body []statement
	own := p.inFrame(func() { body, _ = p.body("endblock") })
	p.accept(name)
	p.close()
	readsVariables := p.reads > before
	return func(s *State) {
		if readsVariables && s.path.Environment == nil {
			s.unsupported("a block that reads variables")
		}
		s.inFrame(own, func() { s.exec(body) })
	}
}

func (p *parser) rawStatement(tag source.Span) func(*State) {
	p.close()
	end := findEndOfRaw(p.src, p.pos)
	if end < 0 {
		p.fail(tag, "this block is never closed with {%% endraw %%}")
	}
	body := p.text(nil, end)
	p.open(end, "%}")
	p.next()
	p.close()
	return func(s *State) { s.exec(body) }
}

func (p *parser) macro(name, end string) *Macro {
	m := &Macro{Name: name}
	p.inMacro(m, func() {
		p.parameters(m)
		m.body = p.block(end)
	})
	p.defined = m
	return m
}

func (p *parser) materialization() func(*State) {
	name := p.name()
	for p.tok.kind != tokEnd { // the adapter and the languages, which are constants
		p.next()
	}
	p.macro("materialization_"+name, "endmaterialization")
	return func(*State) {}
}

func (p *parser) inMacro(m *Macro, parse func()) {
	p.macros = append(p.macros, m)
	m.frame = p.inFrame(parse)
	p.macros = p.macros[:len(p.macros)-1]
	m.varargs = m.varargs && m.position("varargs") < 0
	m.kwargs = m.kwargs && m.position("kwargs") < 0
}

func (p *parser) parameters(m *Macro) {
	if !p.accept("(") {
		return
	}
	p.list(")", func() {
		param := parameter{name: p.name()}
		p.frame.note(param.name)
		if p.accept(":") {
			p.skipType()
		}
		if p.accept("=") {
			param.fallback = p.expr()
		}
		m.params = append(m.params, param)
	})
}

// skipType steps over a parameter's type, such as Dict[str, int]. dbt allows one, and does nothing with it.
func (p *parser) skipType() {
	p.nest()
	p.name()
	if p.accept("[") {
		p.list("]", p.skipType)
	}
	p.depth--
}

func (p *parser) callStatement(tag source.Span) func(*State) {
	caller := &Macro{Name: "caller", isBlock: true}
	var call *callExpr
	p.inMacro(caller, func() {
		p.parameters(caller)
		// The call itself belongs to the code around the block.
		own := p.frame
		macros := p.macros
		p.frame = own.parent
		p.macros = macros[: len(macros)-1 : len(macros)-1]
		_, call = p.postfixes(p.primary())
		p.frame = own
		p.macros = macros
		if call == nil {
			p.unexpected("a call")
		}
		caller.body = p.block("endcall")
	})
	return printValue(func(s *State) Value {
		f := call.callee(s)
		a := call.args.eval(s)
		a.Caller = caller.closure(s.scope)
		return s.Call(f, a)
	}, tag)
}
