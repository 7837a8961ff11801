package jinja

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// A Template is parsed Jinja. It is safe for concurrent use.
type Template struct {
	body  []statement
	frame *frame
}

// The parser compiles straight to closures: nothing else needs a tree.
type (
	expr      func(*State) Value
	statement struct {
		source.Span
		run func(*State)
	}
)

type parser struct {
	lexer
	depth           int
	macros          []*Macro // whose bodies are being parsed
	defined         *Macro   // the last one finished
	frame           *frame
	framesWithUnset []*frame // those that have unset names
	loops           []openLoop
	// reads counts the variables that have been read.
	reads int
}

// Parse parses a template. An error is always an *Error.
func Parse(src string) (*Template, error) {
	return ParseSpan(src, source.Span{Start: 0, End: len(src)})
}

// ParseSpan parses a part of src. Spans still count from the start of src.
func ParseSpan(src string, part source.Span) (t *Template, err error) {
	defer catch(&err)
	text := strings.TrimSuffix(src[part.Start:part.End], "\n") // Jinja drops the last line break
	text = strings.TrimSuffix(text, "\r")
	p := &parser{lexer: lexer{src: src[:part.Start+len(text)], pos: part.Start}, frame: &frame{}}
	body, _ := p.body()
	p.finishFrames()
	return &Template{body, p.frame}, nil
}

// ParseMacro parses the text of one macro, generic test or materialization.
func ParseMacro(src string) (m *Macro, err error) {
	defer catch(&err)
	p := &parser{lexer: lexer{src: src}, frame: &frame{}}
	p.body()
	if p.defined == nil {
		p.fail(source.Span{}, "expected a macro")
	}
	p.frame.named = nil // in dbt, a macro's own name is one of the globals
	p.finishFrames()
	return p.defined, nil
}

func (p *parser) nest() {
	p.depth++
	if p.depth > MaxDepth {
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
		at := NextTag(p.src, p.pos)
		body = p.text(body, at)
		if at == len(p.src) {
			if len(ends) > 0 {
				p.fail(source.Span{Start: opener, End: opener + 2}, "this block is never closed with {%% %s %%}", ends[len(ends)-1])
			}
			return body, ""
		}
		switch p.src[at+1] {
		case '#':
			p.comment(at)
		case '{':
			p.open(at, "}}")
			printed := p.tuple(p.expr)
			tag := p.close()
			body = append(body, statement{tag, printValue(printed, tag)})
		default:
			p.open(at, "%}")
			word := p.name()
			if slices.Contains(ends, word) {
				return body, word
			}
			tag := source.Span{Start: at, End: afterTag(p.src, at, "%}")}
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
		text = strings.TrimRightFunc(text, isSpaceRune)
	}
	// Jinja writes every line break as \n. Each run between two \r maps to the source byte for byte.
	start := p.pos
	for part := range strings.SplitSeq(text, "\r") {
		if start > p.pos && !strings.HasPrefix(part, "\n") {
			body = append(body, literal("\n", start-1))
		}
		if part != "" {
			body = append(body, literal(part, start))
		}
		start += len(part) + 1
	}
	return body
}

func literal(text string, start int) statement {
	from := source.Segment{Source: source.Span{Start: start, End: start + len(text)}, Literal: true}
	return statement{from.Source, func(s *State) { s.write(text, from) }}
}

func (p *parser) comment(at int) {
	i := strings.Index(p.src[at+2:], "#}")
	if i < 0 {
		p.fail(source.Span{Start: at, End: at + 2}, "this comment is never closed with #}")
	}
	inside := p.src[at+2 : at+2+i]
	p.pos = at + len("{#") + len(inside) + len("#}")
	p.trim = strings.HasSuffix(strings.TrimPrefix(inside, "-"), "-")
}

func (p *parser) open(at int, closer string) {
	p.tag = at
	p.pos = at + 2
	p.closer = closer
	p.brackets = 0
	if p.pos < len(p.src) && (p.src[p.pos] == '-' || p.src[p.pos] == '+') {
		p.pos++
	}
	p.next()
}

// close expects the end of the open tag, and returns the whole tag.
func (p *parser) close() source.Span {
	if p.is(":") { // Jinja allows Python's colon
		p.next()
	}
	if p.tok.kind != tokEnd {
		p.unexpected(p.closer)
	}
	return source.Span{Start: p.tag, End: p.pos}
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
