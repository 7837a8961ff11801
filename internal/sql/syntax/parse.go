package syntax

import (
	"slices"
	"strings"
	"sync"
)

// A script is what the statements of one file share.
type script struct {
	dialect           *Dialect
	variables         map[string]string // set by psql's \set
	computesVariables bool              // \gset has run, so any variable may hold anything
	cursors           map[string]*Query
	// aside holds what the current statement does besides its main work, such as a query in an option.
	aside []Stmt
	// exposures are those of the current top-level statement, and subject the table that it last created or altered.
	exposures []Exposure
	subject   Name
	copyData  bool // rows of data follow the statement
	embedded  int  // how many strings deep the parser is
}

// maxEmbedded bounds SQL in strings in strings, each of which is read again.
const maxEmbedded = 8

var parsers = sync.Pool{New: func() any { return &parser{arena: &arena{}} }}

// Parse splits src into statements and parses each.
func Parse(d *Dialect, src string) []Unit {
	if len(src) > MaxFileBytes {
		return []Unit{{
			dialect: d,
			source:  src,
			err:     &Error{Message: "the file is larger than the limit of 256 MiB", Unsupported: true},
		}}
	}
	p := newParser(d, src)
	units := p.units(d)
	p.release()
	return units
}

// lentArenas never serve Parse, whose trees must last.
var lentArenas = sync.Pool{New: func() any { return &arena{} }}

// Lend is Parse for a caller that is done with the trees when use returns. Their memory then
// serves another call, which halves the cost. The strings in them stay valid.
func Lend(d *Dialect, src string, use func([]Unit)) {
	const keptBytes = 128 << 10 // the memory of a bigger tree is better given back
	if len(src) > keptBytes {
		use(Parse(d, src))
		return
	}
	p := newParser(d, src)
	lent := lentArenas.Get().(*arena)
	own := p.arena
	p.arena = lent
	units := p.units(d)
	p.arena = own
	p.release()
	use(units)
	lent.reuse()
	lentArenas.Put(lent)
}

// Comments lists the comments of src, in order, as the dialect reads them.
// Those in the body of a routine are included.
func Comments(d *Dialect, src string) []Span {
	if len(src) > MaxFileBytes {
		return nil
	}
	p := newParser(d, src)
	p.keepComments = true
	p.eachUnit(d, true, func(Unit) bool { return true })
	comments := p.comments
	p.release()
	slices.SortFunc(comments, func(a, b Span) int { return int(a.Start - b.Start) })
	return comments
}

func newParser(d *Dialect, src string) *parser { return newLoweredParser(d, src, lowerASCII(src)) }

func newLoweredParser(d *Dialect, src, low string) *parser {
	p := parsers.Get().(*parser)
	p.has = &d.features
	p.words = d.vocabulary()
	p.src = src
	p.low = low
	p.script = &script{dialect: d}
	return p
}

func (p *parser) release() {
	const keptTokens = 1 << 16
	p.served += len(p.src)
	if p.served > arenaBytes {
		*p.arena = arena{}
	}
	if cap(p.toks) <= keptTokens {
		*p = parser{lexer: lexer{toks: p.toks[:0], open: p.open[:0]}, arena: p.arena}
		parsers.Put(p)
	}
}

func (p *parser) units(d *Dialect) (units []Unit) {
	p.eachUnit(d, false, func(u Unit) bool {
		units = append(units, u)
		return true
	})
	return units
}

// eachUnit yields the statements in order. With inPieces, a tree that is kept holds on to few others.
func (p *parser) eachUnit(d *Dialect, inPieces bool, yield func(Unit) bool) {
	var unsent int32 // where the text starts that no statement has taken
	var last Unit    // it waits, since what follows the last statement is sent with it
	var current piece
	p.seek(0)
	for p.tok.kind != tEOF {
		if p.tok.kind == tSemicolon || p.tok.kind == tBreak {
			if p.tok.kind == tBreak {
				unsent = p.at.End
			}
			p.nextStatement()
			continue
		}
		if last.dialect != nil && !yield(last) {
			return
		}
		if inPieces {
			current = p.pieceAfter(current)
		}
		client := p.tok.kind == tMeta
		u := p.unit()
		u.dialect = d
		u.source = p.src
		switch {
		case client:
			unsent = u.span.End
		case p.tok.kind == tSemicolon:
			u.sent = Sent{Span{unsent, p.at.End}, p.at.Start}
			unsent = p.at.End
		default:
			u.sent.Span = Span{unsent, p.at.Start}
			unsent = p.at.Start
		}
		unsent = max(unsent, p.dataEnd)
		last = u
	}
	if last.sent.End == unsent {
		last.sent.End = p.at.End
	}
	if last.dialect != nil {
		yield(last)
	}
}

// nextStatement passes over a terminator, and forgets the tokens before it.
func (p *parser) nextStatement() {
	p.prevEnd = p.at.End
	if p.i+1 == len(p.toks) {
		p.toks = p.toks[:0]
		p.i = -1
	}
	p.seek(p.i + 1)
}

// unit parses one top-level statement.
func (p *parser) unit() (u Unit) {
	start := p.at.Start
	first := p.i
	p.depth = 0
	p.readerDepth = 0
	p.height = height{}
	p.inBlock = false
	p.inConnect = false
	p.inPattern = false
	p.beforeQuery = false
	p.script.exposures = nil
	p.script.subject = nil
	defer func() {
		if r := recover(); r != nil {
			err, ok := r.(*Error)
			if !ok {
				panic(r)
			}
			p.recoverFrom(first)
			u = Unit{span: p.from(start), err: err}
		}
	}()
	if p.tok.kind == tMeta {
		s := p.metaCommand()
		return Unit{span: s.Pos(), stmt: s, depth: p.height.chained}
	}
	s := p.statement()
	p.endStatement()
	u = Unit{span: p.from(start), stmt: s, depth: p.height.chained}
	if p.script.exposures != nil {
		exposures := p.script.exposures
		u.exposures = &exposures
	}
	p.checkUnit(u)
	return u
}

// checkUnit applies the rules that hold for a statement as a whole.
func (p *parser) checkUnit(u Unit) {
	if u.span.End-u.span.Start > MaxStatementBytes {
		p.refuse(Span{u.span.Start, u.span.Start + 1}, lexProblems[badSize])
	}
	// Part of a query that only some servers run could change the meaning of the rest.
	if c := p.conditional; c.Start > u.span.Start && c.Start < u.span.End {
		Walk(u.stmt, func(n Node) bool {
			if _, ok := n.(Body); ok && n.Pos().Start < c.Start && c.Start < n.Pos().End {
				p.refuse(c, "a comment that only some server versions run is not supported inside a query")
			}
			return true
		})
	}
	if p.script.copyData {
		p.script.copyData = false
		p.passCopyData()
	}
}

// endStatement checks that nothing is left of the statement.
func (p *parser) endStatement() {
	if !p.atEnd() && (!p.has[optionalSemicolons] || !p.atBatchStatement()) {
		p.expected("the end of the statement")
	}
}

// atBatchStatement reports whether a statement starts here, where none needs a semicolon.
func (p *parser) atBatchStatement() bool {
	return p.tok.class&starterWord != 0 || among(p.key, "with throw end else enable disable") || p.queryAt(0) || (p.tok.kind == tWord && p.atLabel()) ||
		(p.key == "copy" && p.peek(1) == "into")
}

// recoverFrom finds the start of the next statement after an error.
func (p *parser) recoverFrom(first int) {
	*p.arena = arena{} // its lists are half built
	p.script.copyData = false
	p.script.embedded = 0
	p.script.aside = nil
	if p.i == first && p.tok.kind == tMeta {
		p.nextStatement()
		return
	}
	for !p.atEnd() {
		if p.i > first && p.tok.class&starterWord != 0 && p.key != "set" && (p.tok.start == 0 || p.low[p.tok.start-1] == '\n') {
			return
		}
		if p.key == "(" && p.tok.match > 0 {
			p.seek(int(p.tok.match))
		}
		p.next()
	}
}

// inside reads the current string, and those that continue it, as SQL.
func (p *parser) inside(read func(inner *parser)) {
	if p.tok.kind != tString {
		p.expected("a string")
	}
	var text strings.Builder
	var origin []int32
	end := 0
	for p.tok.kind == tString {
		var part []int32
		end = p.quotation(p.tok).end
		text.WriteString(p.quotedText(&part))
		origin = append(origin, part...)
		if p.ahead(1).kind == tString && ((p.key == "||" && !p.has[logicalSymbols]) || (p.key == "+" && p.has[equalsAliases])) {
			p.next()
		}
	}
	origin = append(origin, int32(end))
	for i, offset := range origin {
		origin[i] = p.place(offset, offset).Start
	}
	p.embed(text.String(), origin, read)
}

// embed reads text, whose bytes come from the given offsets of the file.
func (p *parser) embed(text string, origin []int32, read func(inner *parser)) {
	p.script.embedded++
	if p.script.embedded > maxEmbedded {
		p.refuse(Span{origin[0], origin[0] + 1}, "SQL inside strings is nested deeper than the limit of 8 levels")
	}
	has := *p.has // the server reads this text, so no client's commands apply
	has[metaCommands] = false
	has[lineCommands] = false
	has[goBatches] = false
	has[notebookCells] = false
	inner := &parser{
		lexer: lexer{has: &has, words: p.words, src: text, low: lowerASCII(text), keepComments: p.keepComments},
		arena: p.arena, origin: origin, script: p.script, depth: p.depth, height: p.height,
	}
	inner.seek(0)
	read(inner)
	for _, c := range inner.comments {
		p.comments = append(p.comments, inner.place(c.Start, c.End))
	}
	p.height = inner.height
	p.script.embedded--
}
