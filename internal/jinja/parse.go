package jinja

import (
	"slices"
	"strings"
	"unicode"
)

// A Template is parsed Jinja. It is safe for concurrent use.
type Template struct {
	body []statement
	only expr // set when the template is one {{ expression }}
}

// The parser compiles straight to closures: nothing else needs a tree.
type (
	expr      func(*State) Value
	statement struct {
		Span
		run func(*State)
	}
)

type parser struct {
	lexer
	depth   int
	printed expr   // of the last {{ }}
	macro   *Macro // whose body is being parsed
	defined *Macro // the last one finished
	// assigned has the names that a set or a for has given a value so far.
	assigned map[string]bool
	loops    []openLoop
}

// Parse parses a template. An error is always an *Error.
func Parse(src string) (*Template, error) { return ParseSpan(src, Span{0, len(src)}) }

// ParseSpan parses a part of src. Spans still count from the start of src.
func ParseSpan(src string, part Span) (t *Template, err error) {
	defer catch(&err)
	p := &parser{lexer: lexer{src: src[:part.End], pos: part.Start}}
	body, _ := p.body()
	t = &Template{body: body}
	if len(body) == 1 && strings.HasPrefix(src[body[0].Start:], "{{") {
		t.only = p.printed
	}
	return t, nil
}

// ParseMacro parses the text of one macro definition.
func ParseMacro(src string) (m *Macro, err error) {
	defer catch(&err)
	p := &parser{lexer: lexer{src: src}}
	if p.body(); p.defined == nil {
		p.fail(Span{}, "expected a macro")
	}
	return p.defined, nil
}

func (p *parser) nest() {
	if p.depth++; p.depth > MaxDepth {
		p.fail(p.tok.Span, "the template nests more than %d deep", MaxDepth)
	}
}

// body parses up to a tag that begins with one of ends, and returns that word with the tag still open.
func (p *parser) body(ends ...string) ([]statement, string) {
	p.nest()
	defer func() { p.depth-- }()
	var body []statement
	opener := p.tag
	for {
		at := nextTag(p.src, p.pos)
		body = p.text(body, at)
		if at == len(p.src) {
			if len(ends) > 0 {
				p.fail(Span{opener, opener + 2}, "this block is never closed with {%% %s %%}", ends[len(ends)-1])
			}
			return body, ""
		}
		switch p.src[at+1] {
		case '#':
			p.comment(at)
		case '{':
			p.open(at, "}}")
			p.printed = p.tuple(p.expr)
			tag := p.close()
			body = append(body, statement{tag, printValue(p.printed, tag)})
		default:
			p.open(at, "%}")
			word := p.name()
			if slices.Contains(ends, word) {
				return body, word
			}
			tag := Span{at, after(p.src, at, "%}")}
			body = append(body, statement{tag, p.statement(word, tag)})
		}
	}
}

// text adds the literal text before the tag at end, less the whitespace that its neighbours trim.
func (p *parser) text(body []statement, end int) []statement {
	if p.trim {
		p.skipSpace()
	}
	text := p.src[p.pos:end]
	if end+2 < len(p.src) && p.src[end+2] == '-' {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	if text == "" {
		return body
	}
	from := piece{source: Span{p.pos, p.pos + len(text)}, literal: true}
	return append(body, statement{from.source, func(s *State) { s.write(text, from) }})
}

func (p *parser) comment(at int) {
	i := strings.Index(p.src[at+2:], "#}")
	if i < 0 {
		p.fail(Span{at, at + 2}, "this comment is never closed with #}")
	}
	p.pos, p.trim = at+i+4, i > 0 && p.src[at+i+1] == '-'
}

func (p *parser) open(at int, closer string) {
	p.tag, p.pos, p.closer, p.brackets = at, at+2, closer, 0
	if p.pos < len(p.src) && (p.src[p.pos] == '-' || p.src[p.pos] == '+') {
		p.pos++
	}
	p.next()
}

// close expects the end of the open tag, and returns the whole tag.
func (p *parser) close() Span {
	if p.is(":") { // Jinja allows Python's colon
		p.next()
	}
	if p.tok.kind != tokEnd {
		p.unexpected(p.closer)
	}
	return Span{p.tag, p.pos}
}

// block closes the open tag and parses a body and its end tag.
func (p *parser) block(end string) []statement {
	p.close()
	body, _ := p.body(end)
	p.close()
	return body
}

func (p *parser) unexpected(want string) {
	p.fail(p.tok.Span, "expected %s, found %q", want, p.src[p.tok.Start:p.tok.End])
}

func (p *parser) is(text string) bool { return p.tok.text == text && p.tok.kind != tokString }

func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(`"` + text + `"`)
	}
}

func (p *parser) name() string {
	name := p.tok.text
	if p.tok.kind != tokName {
		p.unexpected("a name")
	}
	p.next()
	return name
}

func (p *parser) statement(word string, tag Span) func(*State) {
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
	case "macro":
		m := p.macroBody(p.name(), "endmacro", nil)
		p.defined = m
		return func(s *State) { s.scope.set(m.Name, m.closure(s.scope)) }
	case "test": // dbt's own tag
		p.defined = p.macroBody("test_"+p.name(), "endtest", nil)
		return func(*State) {}
	case "call":
		return p.callStatement(tag)
	case "filter":
		apply := p.filterChain(p.filter())
		body := p.block("endfilter")
		return printValue(func(s *State) Value { return apply(s, s.capture(body)) }, tag)
	case "with":
		return p.withStatement()
	case "raw":
		return p.rawStatement(tag)
	case "break", "continue":
		if p.close(); len(p.loops) > 0 {
			p.loops[len(p.loops)-1].jump++
		}
		to := breaking
		if word == "continue" {
			to = continuing
		}
		return func(s *State) { s.flow = to }
	}
	p.fail(tag, "unexpected tag %q", word)
	return nil
}

func (p *parser) ifStatement() func(*State) {
	var branches []branch
	var arms []mentions
	positional := false
	for word := "elif"; word != "endif"; {
		var b branch
		if word == "elif" && p.watch(func() { b.test = p.tuple(p.expr) }).position > 0 {
			positional = true
		}
		p.close()
		arms = append(arms, p.watch(func() { b.body, word = p.body("elif", "else", "endif") }))
		branches = append(branches, b)
	}
	if p.close(); positional {
		branches, arms = append(branches, branch{}), append(arms, mentions{}) // in case there is no else
		for i, arm := range arms {
			branches[i].drops = dropsItem(arm, arms...)
		}
	}
	return func(s *State) { s.branch(branches) }
}

func (p *parser) forStatement() func(*State) {
	l := &loop{target: p.targets()}
	p.expect("in")
	l.items = p.tuple(p.or)
	if p.accept("if") {
		l.filter = p.expr()
	}
	l.recursive = p.accept("recursive")
	p.loops = append(p.loops, openLoop{own: map[string]bool{}})
	p.declare(l.target)
	p.close()
	var word string
	l.body, word = p.body("else", "endfor")
	if p.loops = p.loops[:len(p.loops)-1]; word == "else" {
		l.otherwise = p.block("endfor")
	} else {
		p.close()
	}
	return func(s *State) { l.run(s, l.items(s), 0) }
}

// targets parses the left side of an assignment or a loop.
func (p *parser) targets() target {
	p.nest()
	defer func() { p.depth-- }()
	var parts []target
	for {
		var t target
		if p.accept("(") {
			t = p.targets()
			p.expect(")")
		} else if t.name = p.name(); p.accept(".") {
			t.attr = p.name()
		}
		parts = append(parts, t)
		if !p.accept(",") {
			if len(parts) == 1 {
				return t
			}
			return target{parts: parts}
		}
		if p.is("in") || p.is("=") || p.is(")") {
			return target{parts: parts}
		}
	}
}

func (p *parser) declare(t target) {
	if p.assigned == nil {
		p.assigned = map[string]bool{}
	}
	if t.name != "" && t.attr == "" {
		if p.assigned[t.name] = true; len(p.loops) > 0 {
			p.loops[len(p.loops)-1].own[t.name] = true
		}
	}
	for _, part := range t.parts {
		p.declare(part)
	}
}

func (p *parser) setStatement() func(*State) {
	t := p.targets()
	defer p.declare(t) // not before its value, which may read a global of the same name
	if p.accept("=") {
		e := p.tuple(p.expr)
		p.close()
		return func(s *State) { s.assign(t, e(s)) }
	}
	apply := p.filterChain(func(_ *State, v Value) Value { return v })
	body := p.block("endset")
	return func(s *State) { s.assign(t, apply(s, s.captureValue(body))) }
}

func (p *parser) withStatement() func(*State) {
	var names []string
	var values []expr
	for p.tok.kind == tokName {
		names = append(names, p.name())
		p.expect("=")
		values = append(values, p.expr())
		p.accept(",")
	}
	body := p.block("endwith")
	return func(s *State) {
		inner := &scope{parent: s.scope}
		for i, name := range names {
			inner.set(name, values[i](s))
		}
		s.scope = inner
		s.exec(body)
		s.scope = inner.parent
	}
}

func (p *parser) rawStatement(tag Span) func(*State) {
	p.close()
	end := findTag(p.src, p.pos, "endraw")
	if end < 0 {
		p.fail(tag, "this block is never closed with {%% endraw %%}")
	}
	body := p.text(nil, end)
	p.open(end, "%}")
	p.next()
	p.close()
	return func(s *State) { s.exec(body) }
}

// macroBody parses the parameters and the body of a macro. Between the two, it calls header.
func (p *parser) macroBody(name, end string, header func()) *Macro {
	m := &Macro{Name: name}
	if p.accept("(") {
		p.list(")", func() {
			param := parameter{name: p.name()}
			if p.accept("=") {
				param.fallback = p.expr()
			}
			m.params = append(m.params, param)
		})
	}
	if header != nil {
		header()
	}
	outer := p.macro
	p.macro = m
	m.body = p.block(end)
	p.macro = outer
	return m
}

func (p *parser) callStatement(tag Span) func(*State) {
	var callee expr
	var args arguments
	caller := p.macroBody("caller", "endcall", func() {
		callee = p.variable(p.name())
		for p.accept(".") {
			callee = attrExpr(callee, p.name())
		}
		p.expect("(")
		args = p.arguments()
	})
	return printValue(func(s *State) Value {
		f, a := callee(s), args.eval(s)
		a.Caller = caller.closure(s.scope)
		return s.Call(f, a)
	}, tag)
}
