package syntax

import (
	"strings"
	"unicode/utf8"
)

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
		afterName = last.kind == tQuoted || (last.kind == tWord && last.class&reservedWord == 0 && last.prec == precNone)
	}
	next := l.byteAt(l.pos + 1)
	switch {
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
	if next := l.byteAt(l.pos + 1); next == '=' || next == ':' {
		l.symbol(2, precNone)
	} else {
		l.symbol(1, precNone)
	}
}

func (l *lexer) dollar() {
	next := l.byteAt(l.pos + 1)
	if l.dollarString() || l.template('$') {
		return
	}
	switch {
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
		if l.has[dollarVariables] {
			l.emit(tVariable, end)
		} else {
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
	case c == '&' || c == '<':
		return l.template(c)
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
		if c == '\n' || (!quoted && (isSpace(c) || strings.IndexByte(";,()'", c) >= 0)) {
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
	if len(rest) > 2 && among(rest[:3], "<=> ->> >>> ||=") {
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
	if size > 1 && op[0] == '?' && among(op[1:], "+ * / = < > <= >= <> != ||") && op != "?||" { // a client's placeholder
		return 1
	}
	if among(op, "=? <? >? <=? >=? <>? !=? +? -? *? /? ||? =% >% <=% >=% <>% !=%") {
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
	case "!": // the first half of "! ="
		if l.has[equalsAliases] {
			return precCompare
		}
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
