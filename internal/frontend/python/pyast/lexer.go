package pyast

import (
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

type tokenKind uint8

const (
	tokEOF tokenKind = iota
	tokNewline
	tokName
	tokNumber
	tokString
	tokOperator
	tokMagic
)

type token struct {
	source.Span
	kind tokenKind
	// text is set for a name, a number and an operator.
	text  string
	parts []Part
}

// A lexer gives one token at a time. It is small, so that the parser can go back by copying it.
type lexer struct {
	src string
	pos int
	tok token
	// previousEnd is where the token before tok ends.
	previousEnd int
	// brackets counts those that are open. Inside them a line break is a space.
	brackets int
	// indent is the width of the space before the line that tok is on.
	indent int
}

func (p *parser) byteAt(i int) byte {
	if i < len(p.src) {
		return p.src[i]
	}
	return 0
}

func (p *parser) lineEnd(from int) int {
	if i := strings.IndexAny(p.src[from:], "\r\n"); i >= 0 {
		return from + i
	}
	return len(p.src)
}

// breakSize returns the length of the line break at an offset, or 0.
func (p *parser) breakSize(i int) int {
	switch {
	case p.byteAt(i) == '\r' && p.byteAt(i+1) == '\n':
		return 2
	case p.byteAt(i) == '\r' || p.byteAt(i) == '\n':
		return 1
	}
	return 0
}

// skipSpace stops at a token, or at a line break that ends a statement.
func (p *parser) skipSpace() {
	for p.pos < len(p.src) {
		switch c := p.src[p.pos]; {
		case c == ' ' || c == '\t' || c == '\f':
			p.pos++
		case c == '#':
			p.comment()
		case c == '\\' && p.breakSize(p.pos+1) > 0:
			p.pos += 1 + p.breakSize(p.pos+1)
		case (c == '\n' || c == '\r') && p.brackets > 0:
			p.pos++
		default:
			return
		}
	}
}

func (p *parser) comment() {
	span := source.Span{Start: p.pos, End: p.lineEnd(p.pos)}
	comments := p.module.Comments
	if len(comments) == 0 || comments[len(comments)-1].Start < span.Start { // the parser may come here twice
		p.module.Comments = append(p.module.Comments, span)
	}
	p.pos = span.End
}

// startLine passes over blank lines, and measures the next one's indentation.
func (p *parser) startLine() {
	const tabWidth = 8
	for {
		p.indent = 0
		for ; p.byteAt(p.pos) == ' ' || p.byteAt(p.pos) == '\t'; p.pos++ {
			p.indent++
			if p.src[p.pos] == '\t' {
				p.indent = (p.indent + tabWidth - 1) / tabWidth * tabWidth
			}
		}
		p.skipSpace()
		size := p.breakSize(p.pos)
		if size == 0 {
			return
		}
		p.pos += size
	}
}

func (p *parser) next() {
	previous := p.tok
	p.previousEnd = previous.End
	if previous.kind == tokNewline {
		p.startLine()
	} else {
		p.skipSpace()
	}
	start := p.pos
	p.tok = token{Span: source.Span{Start: start, End: start}}
	switch c := p.byteAt(start); {
	case start >= len(p.src):
		if previous.kind != tokNewline && previous.kind != tokEOF && p.brackets == 0 {
			p.tok.kind = tokNewline
		}
	case c == '\n' || c == '\r':
		p.tok.kind = tokNewline
		p.pos += p.breakSize(start)
	case isDigit(c) || c == '.' && isDigit(p.byteAt(start+1)):
		p.number()
	case source.IsWordByte(c):
		p.word()
	case c == '"' || c == '\'':
		p.string("")
	case (c == '%' || c == '!') && p.brackets == 0 && (previous.kind == tokNewline || previous.text == "="):
		p.magic()
	default:
		p.operator()
	}
	p.tok.End = p.pos
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (p *parser) number() {
	for {
		c := p.byteAt(p.pos)
		inExponent := (c == '+' || c == '-') && p.src[p.pos-1]|0x20 == 'e' && !strings.ContainsAny(p.src[p.tok.Start:p.pos], "xX")
		if !source.IsWordByte(c) && c != '.' && !inExponent {
			break
		}
		p.pos++
	}
	p.tok.kind = tokNumber
	p.tok.text = p.src[p.tok.Start:p.pos]
}

func (p *parser) word() {
	for source.IsWordByte(p.byteAt(p.pos)) {
		p.pos++
	}
	word := p.src[p.tok.Start:p.pos]
	if c := p.byteAt(p.pos); (c == '"' || c == '\'') && len(word) <= 2 && strings.Trim(word, "rRbBuUfFtT") == "" {
		p.string(strings.ToLower(word))
		return
	}
	p.tok.kind = tokName
	p.tok.text = word
}

// magic takes the rest of the line, and the lines that a backslash joins to it.
func (p *parser) magic() {
	p.tok.kind = tokMagic
	p.pos = p.lineEnd(p.pos)
	for p.src[p.pos-1] == '\\' && p.pos < len(p.src) {
		p.pos = p.lineEnd(p.pos + p.breakSize(p.pos))
	}
}

func (p *parser) operator() {
	rest := p.src[p.pos:]
	size := 1
	switch c := rest[0]; {
	case c == '(' || c == '[' || c == '{':
		p.brackets++
	case c == ')' || c == ']' || c == '}':
		p.brackets = max(0, p.brackets-1)
	case strings.HasPrefix(rest, "..."):
		size = 3
	case strings.HasPrefix(rest, "->"):
		size = 2
	case strings.IndexByte("*/<>+-%&|^@=!:", c) >= 0:
		if strings.IndexByte("*/<>", c) >= 0 && p.byteAt(p.pos+1) == c {
			size++
		}
		if p.byteAt(p.pos+size) == '=' {
			size++
		}
	}
	p.pos += size
	p.tok.kind = tokOperator
	p.tok.text = rest[:size]
}
