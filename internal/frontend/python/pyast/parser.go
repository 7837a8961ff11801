package pyast

import (
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// MaxDepth is how deep expressions and blocks may nest.
const MaxDepth = 400

type parser struct {
	lexer
	module *Module
	depth  int
	// class and function are the innermost definitions around the present statement, or nil.
	class    *Class
	function *Function
}

// Parse parses a span of src. Positions count from the start of src.
func Parse(src string, span source.Span) *Module {
	p := &parser{lexer: lexer{src: src[:span.End], pos: span.Start}, module: &Module{}}
	p.tok.kind = tokNewline
	for p.tok.kind != tokEOF {
		p.module.Body = append(p.module.Body, p.statements(0)...)
	}
	return p.module
}

func (p *parser) fail(at source.Span, message string) { panic(&Error{At: at, Message: message}) }

func (p *parser) nest() {
	p.depth++
	if p.depth > MaxDepth {
		p.fail(p.tok.Span, fmt.Sprintf("the code nests more than %d deep", MaxDepth))
	}
}

func (p *parser) is(text string) bool { return p.tok.text == text }

func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(p.tok.Span, fmt.Sprintf("expected %q", text))
	}
}

func (p *parser) name() string {
	name := p.tok.text
	if p.tok.kind != tokName {
		p.fail(p.tok.Span, "expected a name")
	}
	p.next()
	return name
}

func (p *parser) from(start int) Node { return Node{source.Span{Start: start, End: p.previousEnd}} }

// attempt runs parse, and returns the error with which it stopped, if any.
func (p *parser) attempt(parse func()) (failure *Error) {
	depth := p.depth
	class := p.class
	function := p.function
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			if failure, ok = cause.(*Error); !ok {
				panic(cause)
			}
			p.depth = depth
			p.class = class
			p.function = function
		}
	}()
	parse()
	return nil
}

// succeeds runs parse and, if that fails, goes back to where it began.
func (p *parser) succeeds(parse func()) bool {
	before := p.lexer
	if p.attempt(parse) == nil {
		return true
	}
	p.lexer = before
	return false
}

// atLine reports whether another line follows the present line break, and returns its indentation.
// Each statement stops at its own line break, so that a fault in the next line's first token is not put down to it.
func (p *parser) atLine() (int, bool) {
	ahead := *p
	ahead.startLine()
	return ahead.indent, p.tok.kind == tokNewline && ahead.pos < len(p.src)
}

// statements parses the lines that follow, for as long as they are indented at least so far.
func (p *parser) statements(least int) []Stmt {
	var body []Stmt
	for {
		indent, more := p.atLine()
		if !more && least == 0 {
			p.startLine() // for the comments at the end
			p.tok.kind = tokEOF
		}
		if !more || indent < least {
			return body
		}
		before := p.lexer
		failure := p.attempt(func() {
			p.next()
			body = append(body, p.statement()...)
		})
		if failure != nil {
			body = append(body, p.recoverFrom(before, failure))
		}
	}
}

// recoverFrom passes over a line that failed, up to the line of its fault and any that look like its continuation.
func (p *parser) recoverFrom(before lexer, failure *Error) *Bad {
	p.lexer = before
	p.startLine()
	start := p.pos
	indent := p.indent
	end := p.lineEnd(max(start, min(failure.At.Start, len(p.src))))
	opensBlock := false
	for {
		opensBlock = strings.HasSuffix(strings.TrimSpace(p.src[start:end]), ":")
		p.pos = end + p.breakSize(end)
		p.startLine()
		if opensBlock || p.pos >= len(p.src) || p.indent <= indent && strings.IndexByte(")]}", p.src[p.pos]) < 0 {
			break
		}
		end = p.lineEnd(p.pos)
	}
	failure.Skipped = source.Span{Start: start, End: end}
	p.module.Errors = append(p.module.Errors, *failure)
	p.pos = end + p.breakSize(end)
	p.tok = token{Span: source.Span{Start: end, End: p.pos}, kind: tokNewline}

	bad := &Bad{}
	if target, _, assigns := strings.Cut(p.src[start:end], "="); assigns {
		bad.Names = strings.FieldsFunc(target, func(r rune) bool { return r < 0x80 && !source.IsWordByte(byte(r)) })
	}
	if opensBlock && p.depth < MaxDepth {
		p.depth++
		bad.Body = p.statements(indent + 1)
		p.depth--
	}
	return bad
}

// block parses the colon and the body of a statement that is indented so far.
func (p *parser) block(indent int) []Stmt {
	p.expect(":")
	if p.tok.kind != tokNewline {
		return p.simpleStatements()
	}
	p.nest()
	body := p.statements(indent + 1)
	p.depth--
	return body
}

// acceptClause moves past a keyword that starts the next line, if that is indented so far.
func (p *parser) acceptClause(indent int, keyword string) bool {
	ahead := *p
	ahead.startLine()
	rest, found := strings.CutPrefix(p.src[min(ahead.pos, len(p.src)):], keyword)
	if p.tok.kind != tokNewline || ahead.indent != indent || !found || rest != "" && source.IsWordByte(rest[0]) {
		return false
	}
	p.next()
	p.next()
	return true
}
