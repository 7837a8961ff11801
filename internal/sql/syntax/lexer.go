package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

// The kinds up to tSemicolon end a statement. Those from tWord on are matched by their text.
const (
	tEOF   tokenKind = iota
	tBreak           // GO, a custom delimiter or a notebook's cell mark
	tMeta            // a psql command
	tSemicolon
	tBad // match indexes lexProblems
	tQuoted
	tString
	tNumber
	tParameter
	tVariable
	tStage
	tTemplate // ${name}
	tWord
	tSymbol
)

// A token holds no pointer, so that the collector never scans a buffer of them,
// and has four fields, so that the compiler keeps one in registers.
type token struct {
	traits
	start, end int32
	// match is the index of the ")" that closes a "(", or 0.
	match int32
}

type traits struct {
	kind  tokenKind
	prec  uint8
	class class
	// odd marks a word that is not ASCII, a quotation that may need decoding, or a "(" that opens a query.
	odd bool
}

// Files that are joined together keep these marks between their statements.
const (
	ByteOrderMark = "\uFEFF"
	EndOfFileMark = '\x1a' // Ctrl-Z
)

const (
	badNUL = iota
	badString
	badName
	badComment
	badCharacter
	badExecutedComment
	badTemplate
	badSize
)

var lexProblems = [...]string{
	badNUL:             "SQL cannot hold a NUL byte; is this a text file?",
	badString:          "this string is never closed",
	badName:            "this quoted name is never closed",
	badComment:         "this comment is never closed",
	badCharacter:       "this character has no meaning in SQL",
	badExecutedComment: "servers of different versions end this /*! comment in different places",
	badTemplate:        "this variable is never closed",
	badSize:            "the statement is larger than the limit of 16 MiB",
}

// A lexer reads up to one terminator at a time, because a statement can change
// how the text after it is read (DELIMITER, COPY FROM stdin).
type lexer struct {
	has      *features
	words    *vocabulary
	src, low string // the text, and the same in lower case
	pos      int
	toks     []token
	open     []int32 // the "(" not yet closed

	delimiter   string // set by DELIMITER, unless it is ";"
	executedEnd int    // where the "*/" of the open /*! comment is, or 0
	conditional Span   // a /*! comment that only some servers run

	dataEnd      int32 // where the last rows of COPY FROM stdin end
	noMoreData   bool  // no line "\." follows
	hasTemplates bool  // some name so far holds text that the client substitutes

	keepComments bool
	comments     []Span
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' < 5 }

// wordBytes has a 1 for each ASCII byte that continues a lower-case word.
const wordBytes = "" +
	"00000000000000000000000000000000" + "00001000000000001111111111000000" +
	"00000000000000000000000000000001" + "01111111111111111111111111100000" +
	"00000000000000000000000000000000" + "00000000000000000000000000000000" +
	"00000000000000000000000000000000" + "00000000000000000000000000000000"

func isWordByte(c byte) bool { return wordBytes[c] == '1' }

// byteAt is 0 past the end.
func (l *lexer) byteAt(i int) byte {
	if i < len(l.low) {
		return l.low[i]
	}
	return 0
}

func (l *lexer) text(t token) string {
	if t.kind < tWord {
		return ""
	}
	return l.low[t.start:t.end]
}

// emit adds the token that runs from the current position to end.
func (l *lexer) emit(kind tokenKind, end int) *token {
	l.toks = append(l.toks, token{traits: traits{kind: kind}, start: int32(l.pos), end: int32(end)})
	l.pos = end
	return &l.toks[len(l.toks)-1]
}

func (l *lexer) symbol(size int, prec uint8) { l.emit(tSymbol, l.pos+size).prec = prec }

func (l *lexer) bad(problem int32, end int) { l.emit(tBad, end).match = problem }

// fill appends tokens up to and including the next terminator.
func (l *lexer) fill() {
	first := len(l.toks)
	from := l.pos
	l.open = l.open[:0]
	for len(l.toks) == first || l.toks[len(l.toks)-1].kind > tSemicolon {
		if l.pos-from > MaxStatementBytes && len(l.toks) > first && l.pos-int(l.toks[first].start) > MaxStatementBytes {
			l.dropOversized(first)
			return
		}
		if l.scansCommon(first) {
			l.scanCommon()
		}
		l.scan(first)
	}
	if i := strings.IndexByte(l.low[from:l.pos], 0); i >= 0 {
		l.refuseAll(first, badNUL, int32(from+i))
	}
}

// dropOversized finds the end of a statement past the limit, without keeping its tokens.
func (l *lexer) dropOversized(first int) {
	for l.toks[len(l.toks)-1].kind > tSemicolon {
		l.toks = l.toks[:first+1]
		l.open = l.open[:0]
		l.scan(first)
	}
	l.refuseAll(first, badSize, l.toks[first].start)
}

// refuseAll replaces a statement's tokens with one that reports the problem.
func (l *lexer) refuseAll(first int, problem, at int32) {
	last := l.toks[len(l.toks)-1]
	if last.start <= at && at < last.end { // the problem is in a client's command, which goes too
		last.kind = tBreak
		last.start = at + 1
	}
	l.toks = append(l.toks[:first], token{traits: traits{kind: tBad}, start: at, end: at + 1, match: problem}, last)
}

// scan reads at most one token or comment.
func (l *lexer) scan(first int) {
	low := l.low
	i := l.pos
	for i < len(low) && isSpace(low[i]) {
		i++
	}
	l.pos = i
	if i >= len(low) {
		l.emit(tEOF, i)
		return
	}
	if l.delimiter != "" && strings.HasPrefix(l.src[i:], l.delimiter) {
		l.emit(tBreak, i+len(l.delimiter))
		return
	}
	c := low[i]
	switch {
	case isLetter(c):
		l.word(len(l.toks) == first)
	case c == ',':
		l.symbol(1, precNone)
	case c == '(':
		l.open = append(l.open, int32(len(l.toks)))
		l.symbol(1, precNone)
	case c == ')':
		l.symbol(1, precNone)
		l.closeParenthesis()
	case isDigit(c):
		l.number()
	case c >= utf8.RuneSelf:
		if size := l.spaceAt(i); size > 0 {
			l.pos += size
		} else if len(l.toks) == first && strings.HasPrefix(low[i:], ByteOrderMark) {
			l.pos += len(ByteOrderMark)
		} else {
			l.word(false)
		}
	case c == EndOfFileMark && len(l.toks) == first, c == EndOfFileMark && strings.TrimSpace(low[i+1:]) == "":
		l.pos++
	case l.has[lineCommands] && l.lineCommand(c, len(l.toks) == first):
	default:
		l.punctuation(c)
	}
}

// spaceAt gives the size of a non-ASCII space at i, or 0.
func (l *lexer) spaceAt(i int) int {
	r, size := utf8.DecodeRuneInString(l.low[i:])
	if (r == '\uFEFF' && (i == 0 || l.has[unicodeSpaces])) || (l.has[unicodeSpaces] && (unicode.IsSpace(r) || r == '\u200B' || r == '\u2060')) {
		return size
	}
	return 0
}

// wordEnd finds the end of the word that continues at i, and whether it is not ASCII.
func (l *lexer) wordEnd(i int) (end int, odd bool) {
	low := l.low
	start := i
	for {
		for i < len(low) && isWordByte(low[i]) {
			i++
		}
		c := l.byteAt(i)
		if c >= utf8.RuneSelf && l.spaceAt(i) == 0 {
			odd = true
		} else if (c != '#' && c != '@') || !l.has[bracketNames] {
			break
		}
		i++
	}
	if l.delimiter != "" {
		if cut := strings.Index(l.src[start:min(i+len(l.delimiter)-1, len(low))], l.delimiter); cut >= 0 {
			i = start + cut
		}
	}
	return i, odd
}

func (l *lexer) word(first bool) {
	start := l.pos
	end, odd := l.wordEnd(start + 1)
	if l.low[end-1] == '$' && end > start+1 && l.has[substitutions] && (l.byteAt(end) == '{' || l.byteAt(end) == '(') {
		end--
	}
	word := l.low[start:end]
	if c := l.byteAt(end); len(word) <= 2 && (c == '\'' || c == '"' || c == '&') && l.prefixedString(word, end) {
		return
	}
	switch {
	case word == "go" && l.has[goBatches] && l.batchEnd(end):
		return
	case first && word == "delimiter" && l.has[delimiterCommand] && l.changeDelimiter(end):
		return
	case word == "file" && l.has[stages] && strings.HasPrefix(l.low[end:], "://"):
		l.stage()
		return
	}
	k := l.words.find(word)
	t := l.emit(tWord, end)
	t.prec = k.prec
	t.class = k.class
	t.odd = odd || l.low[start] >= utf8.RuneSelf
}
