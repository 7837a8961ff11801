package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A parser reads tokens once, from left to right. It stops at the first fault
// of a statement by panicking with an *Error.
type parser struct {
	lexer
	*arena

	i       int    // the index of tok
	tok     token  // the current token
	key     string // its text in lower case, if it is a word or a symbol
	at      Span   // its place in the file
	prevEnd int32  // where the token before it ends in the file

	// origin maps offsets to the file's, when the text is a decoded string.
	origin []int32

	depth  int // of the parser's own recursion
	height height

	script    *script
	inBlock   bool // procedural statements are allowed
	inConnect bool // PRIOR is an operator
	inPattern bool // RUNNING and FINAL are prefixes
	// beforeQuery is set in an expression that a query in parentheses may follow.
	beforeQuery bool
	// readerDepth is the depth of the call in which name = value names an argument, or 0.
	readerDepth int
	// heading is the word that the tokens being skipped belong to.
	heading string
	// results names the rows of each statement before a ->>, where they are known.
	results []Name
}

// A height measures the tallest subtree finished so far: as built, and as it
// would be if each link of a chain were a level.
type height struct{ built, chained int32 }

func (p *parser) enter() height {
	p.depth++
	if p.depth > MaxDepth {
		p.tooDeep()
	}
	outer := p.height
	p.height = height{}
	return outer
}

func (p *parser) leave(outer height) {
	p.depth--
	p.height = height{max(outer.built, p.height.built), max(outer.chained, p.height.chained+1)}
}

// wrap records a new node on top of what was just parsed.
func (p *parser) wrap() {
	p.height.chained++
	p.height.built++
	if p.height.built > MaxDepth {
		p.tooDeep()
	}
}

// link records one more link of a flat chain.
func (p *parser) link() { p.height.chained++ }

func (p *parser) tooDeep() {
	p.refuse(p.at, "the statement is nested deeper than the limit of 1,000 levels")
}

func (p *parser) next() {
	p.prevEnd = p.at.End
	p.seek(p.i + 1)
}

func (p *parser) seek(i int) {
	if i == len(p.toks) {
		p.fill()
	}
	t := p.toks[i]
	p.i = i
	p.tok = t
	p.key = p.text(t)
	p.at = Span{t.start, t.end}
	if p.origin != nil {
		p.at = p.place(t.start, t.end)
	}
}

// place turns offsets in the text being read into a span of the file.
func (p *parser) place(start, end int32) Span {
	if p.origin != nil {
		return Span{p.origin[start], p.origin[end]}
	}
	return Span{start, end}
}

// advance passes over n tokens.
func (p *parser) advance(n int) {
	for range n {
		p.next()
	}
}

// ahead gives the token n places on. It never looks past a terminator.
func (p *parser) ahead(n int) token { return p.toks[min(p.i+n, len(p.toks)-1)] }

func (p *parser) peek(n int) string { return p.text(p.ahead(n)) }

// symbolAt reports whether the token n places on is a symbol that starts with c.
func (p *parser) symbolAt(n int, c byte) bool {
	t := &p.toks[min(p.i+n, len(p.toks)-1)]
	return t.kind == tSymbol && p.low[t.start] == c
}

// touches reports whether the token n places on follows the one before it with no space.
func (p *parser) touches(n int) bool {
	return p.i+n > 0 && p.ahead(n).start == p.ahead(n-1).end && p.ahead(n).kind > tSemicolon
}

// pastGroup gives the distance to the token after the ")" that closes the "(" n places on.
func (p *parser) pastGroup(n int) int {
	if t := p.ahead(n); t.kind == tSymbol && t.match > 0 {
		return int(t.match) + 1 - p.i
	}
	return len(p.toks) - p.i
}

func (p *parser) from(start int32) Span { return Span{start, max(start, p.prevEnd)} }

func (p *parser) accept(key string) bool {
	if p.key != key {
		return false
	}
	p.next()
	return true
}

// acceptPair accepts two words or neither.
func (p *parser) acceptPair(first, second string) bool {
	if p.key != first || p.peek(1) != second {
		return false
	}
	p.advance(2)
	return true
}

// acceptAny accepts one word of a list.
func (p *parser) acceptAny(list string) bool {
	if !among(p.key, list) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(key string) {
	if p.key != key {
		p.expectedKey(key)
	}
	p.next()
}

func (p *parser) expectedKey(key string) {
	if isLetter(key[0]) {
		p.expected(strings.ToUpper(key))
	}
	p.expected(strconv.Quote(key))
}

// atEnd reports whether the statement can go no further.
func (p *parser) atEnd() bool { return p.tok.kind <= tSemicolon }

// queryAt reports whether a query starts n places on.
func (p *parser) queryAt(n int) bool {
	t := p.ahead(n)
	if t.kind == tWord {
		return t.class != 0 && p.startsQuery(p.i+n)
	}
	// A parenthesis that is never closed has not been classified.
	return t.kind == tSymbol && (t.odd || (t.match == 0 && p.peek(n) == "(" && p.peek(n+1) == "select"))
}

// expected reports a syntax error at the current token.
func (p *parser) expected(what string) {
	at := p.at
	where := "end of input"
	switch {
	case p.tok.kind == tBad:
		at.End = min(at.End, at.Start+2)
		panic(&Error{Span: at, Message: lexProblems[p.tok.match], Unsupported: p.tok.match == badSize})
	case (p.key == "{" && among(p.peek(1), "{ % #")) || (p.key == "{" && p.has[hashComments] && p.byteAt(int(p.tok.end)) == '#'):
		panic(&Error{Span: at, Message: "this looks like a template; check the rendered SQL, or the dbt project that holds it"})
	case !p.atEnd() || p.tok.kind == tSemicolon:
		where = "or near " + p.quoteToken()
	case p.prevEnd > 0 && p.tok.kind == tEOF:
		at = Span{p.prevEnd, p.prevEnd}
	}
	panic(&Error{Span: at, Message: fmt.Sprintf("syntax error at %s: expected %s", where, what), Grammar: p.origin == nil})
}

// quoteToken names the current token without repeating a string, which may be data.
func (p *parser) quoteToken() string {
	if p.tok.kind == tString {
		return "a string"
	}
	text := p.src[p.tok.start:p.tok.end]
	if utf8.RuneCountInString(text) > 40 {
		text = fmt.Sprintf("%.40s...", text)
	}
	return strconv.Quote(text)
}

// refuse reports SQL that may be valid, but that cannot be analysed.
func (*parser) refuse(at Span, message string) {
	panic(&Error{Span: at, Message: message, Unsupported: true})
}

func (p *parser) unsupported(construct string) { p.refuse(p.at, construct+" is not supported") }

func isName(t token) bool {
	return t.kind == tQuoted || (t.kind == tWord && t.class&reservedWord == 0)
}

// ident reads a name that is not a reserved word.
func (p *parser) ident() (id Ident) {
	if !isName(p.tok) {
		p.expected("a name")
	}
	p.readLabel(&id)
	return id
}

// label reads a name where even a reserved word is one: after AS or a dot.
func (p *parser) label() (id Ident) {
	p.readLabel(&id)
	return id
}

// readLabel is label for the common paths, which cannot afford to copy the result.
func (p *parser) readLabel(id *Ident) {
	t := p.tok
	switch {
	case t.kind == tWord:
		id.Span = p.at
		id.Name = p.src[t.start:t.end]
		id.Key = p.key
		if t.odd {
			id.Key = strings.ToLower(id.Name)
		}
		if t.odd || len(id.Name) > longestName {
			p.settle(id)
		}
	case t.kind != tQuoted:
		p.expected("a name")
	case t.odd:
		*id = p.stringLabel()
		p.settle(id)
		return
	default:
		id.Span = p.at
		id.Name = p.src[t.start+1 : t.end-1]
		id.Key = p.low[t.start+1 : t.end-1]
		id.Quoted = true
		p.settle(id)
	}
	p.next()
}

// longestName is the most bytes of a name that count, where names are cut.
const longestName = 63

// settle gives a name the spelling under which the engine looks it up.
func (p *parser) settle(id *Ident) {
	name := id.Name
	switch {
	case p.has[cutNames] && len(name) > longestName:
		name = strings.ToValidUTF8(name[:longestName], "")
	case p.has[bracketNames]: // the default collations ignore width and trailing spaces
		name = strings.Map(narrow, strings.TrimRight(name, " "))
	}
	if name != id.Name && name != "" {
		id.Name = name
		id.Key = strings.ToLower(name)
	}
}

// narrow turns a full-width form into its ASCII character.
func narrow(c rune) rune {
	if c >= '！' && c <= '～' {
		return c - '！' + '!'
	}
	return c
}

// stringLabel reads a string or a quoted name as a name.
func (p *parser) stringLabel() Ident {
	start := p.at.Start
	name := p.quotedText(nil)
	return Ident{Span: p.from(start), Name: name, Key: strings.ToLower(name), Quoted: true}
}

// quotedText reads one string or quoted name, with its UESCAPE clause.
func (p *parser) quotedText(origin *[]int32) string {
	if t := p.tok; !t.odd && origin == nil {
		p.next()
		return p.src[t.start+1 : t.end-1]
	}
	q := p.quotation(p.tok)
	p.next()
	if q.unicode != 0 && p.key == "uescape" && p.ahead(1).kind == tString {
		p.next()
		escape := p.decode(p.quotation(p.tok), nil)
		if len(escape) != 1 {
			p.expected("one escape character")
		}
		q.unicode = escape[0]
		p.next()
	}
	return p.decode(q, origin)
}

// stringValue reads a string and those that continue it.
func (p *parser) stringValue() string {
	if p.tok.kind != tString {
		p.expected("a string")
	}
	value := p.quotedText(nil)
	if p.tok.kind != tString || p.has[equalsAliases] {
		return value
	}
	joined := []byte(value)
	for p.tok.kind == tString {
		joined = append(joined, p.quotedText(nil)...)
	}
	return string(joined)
}

// variableName reads a variable as a name without its sigil.
func (p *parser) variableName() Ident {
	if p.key == ":" && p.touches(1) {
		p.next()
	}
	if p.tok.kind != tVariable {
		return p.label()
	}
	name := p.src[p.tok.start+1 : p.tok.end]
	if name != "" && strings.IndexByte("`'\"", name[0]) >= 0 {
		name = p.decode(p.quotation(p.tok), nil)
	}
	id := Ident{Span: p.at, Name: name, Key: strings.ToLower(name)}
	p.next()
	return id
}

// name reads a dotted name.
func (p *parser) name() Name {
	if isName(p.tok) && !p.symbolAt(1, '.') {
		name := p.idents.list(1)
		p.readLabel(&name[0])
		return name
	}
	mark := p.idents.mark()
	p.idents.push(p.ident())
	for p.key == "." && p.peek(1) != "*" {
		p.next()
		if p.key == "." {
			p.idents.push(Ident{})
		} else {
			p.idents.push(p.label())
		}
	}
	return p.idents.take(mark)
}

// more accepts the comma before another element of a list.
func (p *parser) more() bool {
	if p.key != "," {
		return false
	}
	p.next()
	return !p.has[trailingCommas] || !p.endsList()
}

func (p *parser) endsList() bool {
	switch p.key {
	case ")", "]", "}", "|>":
		return true
	case "limit", "qualify", "window", "except":
		return p.tok.class&reservedWord != 0
	case "from", "where", "group", "having", "order", "union", "intersect", "into":
		return true
	}
	return p.atEnd()
}

// identList reads (a, b).
func (p *parser) identList() []Ident {
	p.expect("(")
	mark := p.idents.mark()
	for ok := true; ok; ok = p.more() {
		if p.tok.kind == tString && p.has[stringAliases] {
			p.idents.push(p.stringLabel())
		} else {
			p.idents.push(p.label())
		}
	}
	p.expect(")")
	return p.idents.take(mark)
}

// oneOrList calls each for one element, or for each of a list in parentheses.
func (p *parser) oneOrList(each func()) {
	if !p.accept("(") {
		each()
		return
	}
	for ok := true; ok; ok = p.more() {
		each()
	}
	p.expect(")")
}

func syntheticName(at Span, word string) Name { return Name{{Span: at, Name: word, Key: word}} }
