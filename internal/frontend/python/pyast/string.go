package pyast

import (
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// A literal is a string that is being read.
type literal struct {
	closer                      string
	isRaw, isBytes, isFormatted bool
	parts                       []Part
	// from is where the text begins that is not in parts yet.
	from int
}

// string reads the literal whose opening quote is at the present offset.
func (p *parser) string(prefix string) {
	start := p.tok.Start
	l := literal{
		closer:      p.src[p.pos : p.pos+1],
		isRaw:       strings.Contains(prefix, "r"),
		isBytes:     strings.Contains(prefix, "b"),
		isFormatted: strings.ContainsAny(prefix, "ft"),
	}
	if p.byteAt(p.pos+1) == l.closer[0] && p.byteAt(p.pos+2) == l.closer[0] {
		l.closer = p.src[p.pos : p.pos+3]
	}
	p.pos += len(l.closer)
	l.from = p.pos
	for p.byteAt(p.pos) != l.closer[0] || !strings.HasPrefix(p.src[p.pos:], l.closer) {
		switch c := p.byteAt(p.pos); {
		case p.pos >= len(p.src), len(l.closer) == 1 && (c == '\n' || c == '\r'):
			p.fail(source.Span{Start: start, End: start + len(prefix) + len(l.closer)}, "this string is never closed")
		case c == '\r':
			p.replace(&l, p.breakSize(p.pos), "\n")
		case c == '\\':
			p.backslash(&l)
		case (c == '{' || c == '}') && l.isFormatted && p.byteAt(p.pos+1) == c:
			p.replace(&l, 2, string(c))
		case c == '{' && l.isFormatted:
			p.flush(&l)
			l.parts = append(l.parts, p.field()...)
			l.from = p.pos
		default:
			p.pos++
		}
	}
	p.flush(&l)
	p.pos += len(l.closer)
	p.tok = token{Span: source.Span{Start: start}, kind: tokString, parts: l.parts}
}

func (p *parser) flush(l *literal) {
	if l.from < p.pos {
		l.parts = append(l.parts, Part{Span: source.Span{Start: l.from, End: p.pos}, Text: p.src[l.from:p.pos], Verbatim: true})
	}
	l.from = p.pos
}

// replace takes the next bytes to stand for a text.
func (p *parser) replace(l *literal, size int, text string) {
	p.flush(l)
	l.parts = append(l.parts, Part{Span: source.Span{Start: p.pos, End: p.pos + size}, Text: text})
	p.pos += size
	l.from = p.pos
}

const (
	escapeLetters = "\\'\"abfnrtv"
	escapeValues  = "\\'\"\a\b\f\n\r\t\v"
)

func (p *parser) backslash(l *literal) {
	c := p.byteAt(p.pos + 1)
	switch {
	case l.isFormatted && (c == '{' || c == '}'), p.pos+1 == len(p.src):
		p.pos++
	case l.isRaw && c == '\r':
		p.pos++
		p.replace(l, p.breakSize(p.pos), "\n")
	case l.isRaw:
		p.pos += 2
	case c == '\n' || c == '\r':
		p.replace(l, 1+p.breakSize(p.pos+1), "")
	case strings.IndexByte(escapeLetters, c) >= 0:
		i := strings.IndexByte(escapeLetters, c)
		p.replace(l, 2, escapeValues[i:i+1])
	case '0' <= c && c <= '7':
		digits := p.src[p.pos+1 : min(p.pos+4, len(p.src))]
		p.numberedEscape(l, 1, len(digits)-len(strings.TrimLeft(digits, "01234567")), 8)
	case c == 'x':
		p.numberedEscape(l, 2, 2, 16)
	case c == 'u' && !l.isBytes:
		p.numberedEscape(l, 2, 4, 16)
	case c == 'U' && !l.isBytes:
		p.numberedEscape(l, 2, 8, 16)
	case c == 'N' && !l.isBytes:
		const longestName = 100
		size := strings.IndexByte(p.src[p.pos:min(p.pos+longestName, len(p.src))], '}')
		p.replace(l, max(size+1, 2), "")
		l.parts[len(l.parts)-1].Named = true
	default:
		p.pos++
	}
}

// numberedEscape reads an escape whose digits come after a lead of some bytes. One that is cut short stays as it is.
func (p *parser) numberedEscape(l *literal, lead, digits, base int) {
	end := min(p.pos+lead+digits, len(p.src))
	code, err := strconv.ParseUint(p.src[p.pos+lead:end], base, 31)
	switch {
	case err != nil:
		p.pos++
	case l.isBytes:
		p.replace(l, end-p.pos, string([]byte{byte(code)}))
	default:
		p.replace(l, end-p.pos, string(rune(code)))
	}
}

// field reads {expression=!conversion:spec}. The expression may hold any quotes, as in Python 3.12.
func (p *parser) field() []Part {
	p.nest()
	outer := p.lexer
	start := p.pos
	p.pos++
	p.brackets = 1
	p.tok = token{kind: tokOperator}
	p.next()
	part := Part{Field: p.expressionList()}
	p.pos = p.tok.Start
	var parts []Part
	if p.byteAt(p.pos) == '=' {
		p.pos++
		p.skipSpace()
		shown := source.Span{Start: start + 1, End: p.pos}
		parts = append(parts, Part{Span: shown, Text: p.src[shown.Start:shown.End], Verbatim: true})
		if p.byteAt(p.pos) == '}' {
			part.Conversion = 'r'
		}
	}
	if p.byteAt(p.pos) == '!' {
		part.Conversion = p.byteAt(p.pos + 1)
		p.pos = min(p.pos+2, len(p.src))
	}
	if p.byteAt(p.pos) == ':' {
		part.Spec = p.spec()
	}
	if p.byteAt(p.pos) != '}' {
		p.fail(source.Span{Start: start, End: start + 1}, "this field of an f-string is never closed")
	}
	outer.pos = p.pos + 1
	p.lexer = outer
	p.depth--
	part.Span = source.Span{Start: start, End: p.pos}
	return append(parts, part)
}

// spec reads a field's format, from its colon.
func (p *parser) spec() string {
	p.pos++
	start := p.pos
	for p.pos < len(p.src) && strings.IndexByte("}\n", p.src[p.pos]) < 0 {
		if p.src[p.pos] == '{' {
			p.field()
		} else {
			p.pos++
		}
	}
	return p.src[start:p.pos]
}
