package syntax

import "strings"

// atSubstitution reports whether a client replaces any part of the name that starts here.
func (p *parser) atSubstitution() bool { return p.hasTemplates && p.substitutionSize() > 0 }

// substitutionSize counts the tokens of a name such as ${catalog}.sales_${env}, or gives 0.
func (p *parser) substitutionSize() (n int) {
	found := false
	for ; n == 0 || p.touches(n); n++ {
		t := p.ahead(n)
		if t.kind != tTemplate && t.kind != tWord && t.kind != tQuoted && (n == 0 || (t.kind != tNumber && p.peek(n) != ".")) {
			break
		}
		text := p.low[t.start:t.end]
		found = found || t.kind == tTemplate || (t.kind == tQuoted && (strings.Contains(text, "${") || strings.Contains(text, "$(")))
	}
	if !found {
		return 0
	}
	return n
}

func (p *parser) substitution() *Dynamic {
	start := p.at.Start
	p.advance(p.substitutionSize())
	return &Dynamic{Span: p.from(start), What: "text that the client substitutes"}
}

// unknownName stands for a name that is made at run time, where the tree has no place
// for a Dynamic. The statement becomes opaque, and the rest of it is still read.
func (p *parser) unknownName(x *Dynamic) Name {
	p.also(&Opaque{Span: x.Span, What: x.What, Args: x.Args})
	return syntheticName(x.Span, "?")
}

// template reads ${name}, $(name), &name, &{name} or <% name %>, if one is there.
func (l *lexer) template(c byte) bool {
	next := l.byteAt(l.pos + 1)
	closer := "}"
	switch {
	case c == '$' && l.has[substitutions] && next == '{', c == '&' && l.has[ampersandVariables] && next == '{':
	case c == '$' && l.has[substitutions] && next == '(':
		closer = ")"
	case c == '<' && l.has[ampersandVariables] && next == '%':
		closer = ">"
	case c == '&' && l.has[ampersandVariables] && isLetter(next),
		c == '$' && l.has[substitutions] && !l.has[dollarWords] && isLetter(next):
		closer = ""
	default:
		return false
	}
	end, _ := l.wordEnd(l.pos + 1)
	if closer != "" {
		size := strings.IndexAny(l.low[l.pos:], closer+"\n;")
		if size < 0 || l.low[l.pos+size] != closer[0] {
			if size < 0 {
				size = len(l.low) - l.pos
			}
			l.bad(badTemplate, l.pos+size)
			return true
		}
		end = l.pos + size + 1
	}
	l.hasTemplates = true
	l.emit(tTemplate, end)
	return true
}
