package syntax

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"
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

// A token holds no pointer, so that the collector never scans a buffer of them.
type token struct {
	kind  tokenKind
	prec  uint8
	class class
	// odd marks a word that is not ASCII, or a "(" that opens a query.
	odd        bool
	start, end int32
	// match is the index of the ")" that closes a "(", or 0; for a word, its keyword's index.
	match int32
}

const (
	badNUL = iota
	badString
	badName
	badComment
	badCharacter
	badExecutedComment
	badSize
)

var lexProblems = [...]string{
	badNUL:             "SQL cannot hold a NUL byte; is this a text file?",
	badString:          "this string is never closed",
	badName:            "this quoted name is never closed",
	badComment:         "this comment is never closed",
	badCharacter:       "this character has no meaning in SQL",
	badExecutedComment: "servers of different versions end this /*! comment in different places",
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

	keepComments bool
	comments     []Span
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(s string) string {
	const ones = 0x0101010101010101
	b := []byte(s)
	i := 0
	for ; i+8 <= len(b); i += 8 {
		x := binary.LittleEndian.Uint64(b[i:])
		seven := x & (0x7f * ones)
		upper := (seven + (0x80-'A')*ones) &^ (seven + (0x80-'Z'-1)*ones) &^ x & (0x80 * ones)
		binary.LittleEndian.PutUint64(b[i:], x|upper>>2)
	}
	for ; i < len(b); i++ {
		if b[i]-'A' < 26 {
			b[i] |= 0x20
		}
	}
	return unsafe.String(unsafe.SliceData(b), len(b))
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
func (l *lexer) emit(kind tokenKind, end int) {
	l.toks = append(l.toks, token{kind: kind, start: int32(l.pos), end: int32(end)})
	l.pos = end
}

func (l *lexer) symbol(size int, prec uint8) {
	l.toks = append(l.toks, token{kind: tSymbol, prec: prec, start: int32(l.pos), end: int32(l.pos + size)})
	l.pos += size
}

func (l *lexer) bad(problem int32, end int) {
	l.emit(tBad, end)
	l.toks[len(l.toks)-1].match = problem
}

// fill appends tokens up to and including the next terminator.
func (l *lexer) fill() {
	first, from := len(l.toks), l.pos
	l.open = l.open[:0]
	for len(l.toks) == first || l.toks[len(l.toks)-1].kind > tSemicolon {
		if l.pos-from > MaxStatementBytes && len(l.toks) > first && l.pos-int(l.toks[first].start) > MaxStatementBytes {
			l.dropOversized(first)
			return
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
		l.toks, l.open = l.toks[:first+1], l.open[:0]
		l.scan(first)
	}
	l.refuseAll(first, badSize, l.toks[first].start)
}

// refuseAll replaces a statement's tokens with one that reports the problem.
func (l *lexer) refuseAll(first int, problem, at int32) {
	last := l.toks[len(l.toks)-1]
	l.toks = append(l.toks[:first], token{kind: tBad, start: at, end: at + 1, match: problem}, last)
}

// scan reads at most one token or comment.
func (l *lexer) scan(first int) {
	low, i := l.low, l.pos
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
	switch c := low[i]; {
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
		} else {
			l.word(false)
		}
	default:
		l.punctuation(c)
	}
}

// closeParenthesis pairs parentheses and decides whether they hold a query, so
// that the parser never has to try one reading and go back.
func (l *lexer) closeParenthesis() {
	if len(l.open) == 0 {
		return
	}
	i := l.open[len(l.open)-1]
	l.open = l.open[:len(l.open)-1]
	opening, inner := &l.toks[i], l.toks[i+1]
	opening.match = int32(len(l.toks) - 1)
	if inner.kind == tSymbol && inner.odd {
		switch l.text(l.toks[inner.match+1]) {
		case ")", "union", "intersect", "except", "minus", "order", "limit", "offset", "fetch", "for", "|>":
			opening.odd = true
		case "full", "left", "inner", "outer":
			opening.odd = among(l.text(l.toks[inner.match+2]), "union intersect except") ||
				l.text(l.toks[inner.match+2]) == "outer" && among(l.text(l.toks[inner.match+3]), "union intersect except")
		}
		return
	}
	opening.odd = inner.class != 0 && l.startsQuery(int(i)+1)
}

// startsQuery reports whether the word at index i starts a query.
func (l *lexer) startsQuery(i int) bool {
	if i+1 >= len(l.toks) {
		return false
	}
	next := l.text(l.toks[i+1])
	switch l.text(l.toks[i]) {
	case "select":
		return true
	case "with":
		return next != "("
	case "from":
		return l.has[fromFirst]
	case "table":
		return next != "(" && (l.toks[i+1].kind == tWord && l.toks[i+1].prec == precNone || l.toks[i+1].kind == tQuoted)
	case "values":
		if l.has[logicalSymbols] && next == "(" && i+3 < len(l.toks) {
			// VALUES(column) is a function here.
			return l.toks[i+2].kind != tWord && l.toks[i+2].kind != tQuoted || l.text(l.toks[i+3]) != ")"
		}
		return next == "(" || next == "-" || l.toks[i+1].kind != tSymbol && l.toks[i+1].prec == precNone
	case "pivot", "unpivot":
		return l.has[pivotStatements]
	}
	return false
}

// spaceAt gives the size of a non-ASCII space at i, or 0.
func (l *lexer) spaceAt(i int) int {
	r, size := utf8.DecodeRuneInString(l.low[i:])
	if r == '\uFEFF' && (i == 0 || l.has[unicodeSpaces]) || l.has[unicodeSpaces] && (unicode.IsSpace(r) || r == '\u200B' || r == '\u2060') {
		return size
	}
	return 0
}

// wordEnd finds the end of the word that continues at i, and whether it is not ASCII.
func (l *lexer) wordEnd(i int) (end int, odd bool) {
	low, start := l.low, i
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
	index := *l.words.slot(word)
	k := &l.words.keywords[index]
	l.toks = append(l.toks, token{tWord, k.prec, k.class, odd || l.low[start] >= utf8.RuneSelf, int32(start), int32(end), int32(index)})
	l.pos = end
}

func (l *lexer) digits(i int) int {
	for isDigit(l.byteAt(i)) || l.has[digitSeparators] && l.byteAt(i) == '_' && isDigit(l.byteAt(i+1)) {
		i++
	}
	return i
}

func (l *lexer) number() {
	start := l.pos
	if end := l.radixNumber(); end > 0 {
		l.emit(tNumber, end)
		return
	}
	i := l.digits(start)
	whole := true
	// In 1..10 and in project-1.dataset, the dot is not the number's.
	if l.byteAt(i) == '.' && l.byteAt(i+1) != '.' && !l.dashedPart(i) {
		i, whole = l.digits(i+1), false
	}
	if l.byteAt(i) == 'e' {
		j := i + 1
		if c := l.byteAt(j); c == '+' || c == '-' {
			j++
		}
		if isDigit(l.byteAt(j)) {
			i = l.digits(j)
			whole = whole && !l.has[logicalSymbols] && isDigit(l.low[j-1]+'0'-'e')
		}
	}
	if c := l.byteAt(i); isLetter(c) || c >= utf8.RuneSelf {
		end, _ := l.wordEnd(i)
		if l.has[numberSuffixes] && among(l.low[i:end], "l s y d f bd") {
			i = end
		} else if whole && end > i && l.has[digitNames] {
			l.word(false)
			return
		}
	}
	l.emit(tNumber, i)
}

func (l *lexer) dashedPart(dot int) bool {
	return l.has[dashedNames] && l.pos > 0 && l.low[l.pos-1] == '-' && (l.byteAt(dot+1) == '`' || isLetter(l.byteAt(dot+1)) &&
		(l.byteAt(dot+1) != 'e' || !isDigit(l.byteAt(dot+2))))
}

// radixNumber gives the end of 0x1F, 0b01 or 0o17, or 0.
func (l *lexer) radixNumber() int {
	if l.low[l.pos] != '0' {
		return 0
	}
	var digits string
	switch l.byteAt(l.pos + 1) {
	case 'x':
		digits = "0123456789abcdef_"
	case 'b':
		digits = "01_"
	case 'o':
		digits = "01234567_"
	default:
		return 0
	}
	end := len(l.low) - len(strings.TrimLeft(l.low[l.pos+2:], digits))
	if l.has[digitNames] && (end == l.pos+2 || isWordByte(l.byteAt(end))) {
		return 0
	}
	return end
}

func (l *lexer) punctuation(c byte) {
	switch c {
	case ';':
		l.emit(tSemicolon, l.pos+1)
	case '\'':
		l.quoted(tString, l.pos, l.has[backslashEscapes])
	case '"':
		if l.has[doubleQuotedText] {
			l.quoted(tString, l.pos, true)
		} else {
			l.quoted(tQuoted, l.pos, false)
		}
	case '`':
		if l.has[backtickNames] {
			l.quoted(tQuoted, l.pos, l.has[dottedQuotes])
		} else {
			l.bad(badCharacter, l.pos+1)
		}
	case '[':
		if l.has[bracketNames] {
			l.quoted(tQuoted, l.pos, false)
		} else {
			l.symbol(1, precNone)
		}
	case ']', '{', '}':
		l.symbol(1, precNone)
	case '.':
		l.dot()
	case ':':
		l.colon()
	case '$':
		l.dollar()
	case '\\':
		l.backslash()
	default:
		if !l.comment(c) && !l.sigil(c) {
			l.operator()
		}
	}
}

func (l *lexer) dot() {
	afterName := false
	if n := len(l.toks); n > 0 && int(l.toks[n-1].end) == l.pos {
		last := l.toks[n-1]
		afterName = last.kind == tQuoted || last.kind == tWord && last.class&reservedWord == 0 && last.prec == precNone
	}
	switch next := l.byteAt(l.pos + 1); {
	case isDigit(next) && !afterName && (l.pos == 0 || l.low[l.pos-1] != '.'):
		l.number()
	case isDigit(next) && afterName && (l.has[digitNames] || l.has[dashedNames]):
		l.symbol(1, precNone)
		l.word(false)
	default:
		l.symbol(1, precNone)
	}
}

func (l *lexer) colon() {
	switch next := l.byteAt(l.pos + 1); {
	case next == '=' && l.has[logicalSymbols]:
		l.symbol(2, precAssign)
	case next == '=' || next == ':':
		l.symbol(2, precNone)
	default:
		l.symbol(1, precNone)
	}
}

func (l *lexer) dollar() {
	next := l.byteAt(l.pos + 1)
	if l.dollarString() {
		return
	}
	switch {
	case l.has[substitutions] && (next == '{' || next == '('):
		size := strings.IndexAny(l.low[l.pos:], "})\n")
		if size < 0 {
			size = len(l.low) - l.pos - 1
		}
		l.emit(tTemplate, l.pos+size+1)
	case l.has[dollarWords] && !isLetter(next):
		l.pos++
		if isDigit(next) {
			l.number()
		} else if next != '-' && next != '+' && next != '.' {
			l.pos--
			l.bad(badCharacter, l.pos+1)
		}
	case l.has[dollarWords] || l.has[logicalSymbols]:
		l.word(false)
	case isDigit(next):
		l.emit(tParameter, l.digits(l.pos+1))
	case isLetter(next):
		end, _ := l.wordEnd(l.pos + 1)
		switch {
		case l.has[dollarVariables]:
			l.emit(tVariable, end)
		case l.has[substitutions]:
			l.emit(tTemplate, end)
		default:
			l.emit(tParameter, end)
		}
	default:
		l.bad(badCharacter, l.pos+1)
	}
}

// sigil reads a token that starts with @ or #, where those are not operators.
func (l *lexer) sigil(c byte) bool {
	next := l.byteAt(l.pos + 1)
	switch {
	case c == '#' && l.has[hashNames] && (isWordByte(next) || next == '#' || next >= utf8.RuneSelf):
		l.word(false)
	case c == '#' && l.has[hashPositions] && isDigit(next):
		l.emit(tParameter, l.digits(l.pos+1))
	case c == '@' && l.has[stages]:
		l.stage()
	case c == '@' && l.has[atVariables]:
		l.variable()
	default:
		return false
	}
	return true
}

func (l *lexer) variable() {
	i := l.pos + 1
	if l.byteAt(i) == '@' {
		i++
	}
	if c := l.byteAt(i); c == '`' || c == '\'' || c == '"' {
		l.quoted(tVariable, i, c != '`' && l.has[backslashEscapes])
		return
	}
	end, _ := l.wordEnd(i)
	for l.has[logicalSymbols] && l.byteAt(end) == '.' {
		end, _ = l.wordEnd(end + 1)
	}
	l.emit(tVariable, end)
}

func (l *lexer) stage() {
	i := l.pos + 1
	for quoted := false; i < len(l.low); i++ {
		c := l.low[i]
		if c == '"' {
			quoted = !quoted
		}
		if c == '\n' || !quoted && (isSpace(c) || strings.IndexByte(";,()'", c) >= 0) {
			break
		}
	}
	l.emit(tStage, i)
}

const operatorBytes = "+-*/<>=~!@#%^&|?"

func (l *lexer) operator() {
	rest := l.low[l.pos:]
	if strings.IndexByte(operatorBytes, rest[0]) < 0 {
		l.bad(badCharacter, l.pos+1)
		return
	}
	size := 1
	if len(rest) > 1 && strings.IndexByte(operatorBytes, rest[1]) >= 0 {
		if l.has[customOperators] {
			size = customOperatorSize(rest)
		} else {
			size = fixedOperatorSize(rest)
		}
	}
	l.symbol(size, l.precedence(rest[:size]))
}

func fixedOperatorSize(rest string) int {
	if len(rest) > 2 && among(rest[:3], "<=> ->> >>>") {
		return 3
	}
	if among(rest[:2], "<= >= <> != == || && << >> -> => |> !< !> ^= ** += -= *= /= %= &= |=") {
		return 2
	}
	return 1
}

// customOperatorSize follows PostgreSQL: a comment ends the operator, and only
// an unusual operator may end in + or -.
func customOperatorSize(rest string) int {
	const longest = 64
	size := 1
	for size < min(len(rest), longest) && strings.IndexByte(operatorBytes, rest[size]) >= 0 &&
		!strings.HasPrefix(rest[size:], "--") && !strings.HasPrefix(rest[size:], "/*") {
		size++
	}
	op := rest[:size]
	if !strings.ContainsAny(op, "~!@#%^&|?") {
		return max(len(strings.TrimRight(op, "+-")), 1)
	}
	if among(op, "=? <? >? <=? >=? <>? !=? =%") { // a client's placeholder
		return size - 1
	}
	return size
}

func (l *lexer) precedence(op string) uint8 {
	switch op {
	case "=", "<", ">", "<=", ">=", "<>", "!=", "==", "<=>", "!<", "!>":
		return precCompare
	case "+", "-":
		return precAdd
	case "*", "/", "%":
		return precMultiply
	case "^":
		return precPower
	case "||":
		if l.has[logicalSymbols] {
			return precOr
		}
		return precOther
	case "&&":
		if l.has[logicalSymbols] {
			return precAnd
		}
		return precOther
	case "=>":
		return precNone
	case "->>":
		if l.has[stages] { // chains statements
			return precNone
		}
		return precOther
	case "&", "|", "<<", ">>", ">>>", "->", "^=":
		return precOther
	}
	if l.has[customOperators] {
		return precOther
	}
	return precNone
}
