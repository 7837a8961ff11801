package syntax

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
)

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(s string) string {
	b := []byte(s)
	rest := b
	for ; len(rest) > 8; rest = rest[8:] {
		x := binary.LittleEndian.Uint64(rest)
		binary.LittleEndian.PutUint64(rest, x|between(x, 'A', 'Z')>>2)
	}
	for i, c := range rest {
		if c-'A' < 26 {
			rest[i] |= 0x20
		}
	}
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// between sets the high bit of each byte of x that is in a range of ASCII.
func between(x uint64, first, last byte) uint64 {
	seven := x &^ highs
	return (seven + uint64(0x80-first)*ones) &^ (seven + uint64(0x7f-last)*ones) &^ x & highs
}

// eight gives the eight bytes at i, the first one lowest.
func eight(s string, i int) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(s), len(s))[i:])
}

// plainEnd finds the end of the lower-case letters, digits and underscores at i, if it is before limit.
// Eight bytes at a time cost one mispredicted branch less than a loop over each.
func plainEnd(low string, i, limit int) int {
	for ; i < limit; i += 8 {
		x := eight(low, i)
		if other := highs &^ (between(x, 'a', 'z') | between(x, '0', '9') | between(x, '_', '_')); other != 0 {
			return i + bits.TrailingZeros64(other)/8
		}
	}
	return i
}

func digitsEnd(low string, i, limit int) int {
	for i < limit && isDigit(low[i]) {
		i++
	}
	return i
}

// endsPlainly marks the bytes before which a word or a number needs no second look.
var endsPlainly = [256]bool{' ': true, '\n': true, '\r': true, '\t': true, ',': true, '(': true, ')': true, '=': true, ';': true}

// scansCommon reports whether scanCommon may run: a statement's first word and a custom delimiter need a closer look.
func (l *lexer) scansCommon(first int) bool { return l.delimiter == "" && len(l.toks) > first }

// scanCommon reads the tokens that most SQL is made of, in their plainest forms, and stops
// before any other. It only saves time: scan would read them the same.
func (l *lexer) scanCommon() {
	const stride = 1 << 16 // so that the size of the statement is checked now and then
	low := l.low
	i := l.pos
	limit := min(len(low)-16, i+stride)
	for i < limit {
		c := low[i]
		if c == ' ' || c == '\n' {
			i += 1 + bits.TrailingZeros64(eight(low, i+1)^' '*ones)/8
			continue
		}
		l.pos = i
		switch {
		case c-'a' < 26:
			i = plainEnd(low, i+1, limit)
			if i >= limit || (!endsPlainly[low[i]] && low[i] != '.') || (c == 'g' && i == l.pos+len("go")) {
				return
			}
			k := l.words.find(low[l.pos:i])
			t := l.emit(tWord, i)
			t.prec = k.prec
			t.class = k.class
		case c == ',', c == '.' && !isDigit(low[i+1]):
			l.emit(tSymbol, i+1)
		case c == '"' && !l.has[doubleQuotedText]:
			i = plainEnd(low, i+1, limit)
			if i >= limit || low[i] != '"' || low[i+1] == '"' {
				return
			}
			l.emit(tQuoted, i+1)
		case c == '(':
			l.open = append(l.open, int32(len(l.toks)))
			l.emit(tSymbol, i+1)
		case c == ')':
			l.emit(tSymbol, i+1)
			l.closeParenthesis()
		case c == '=' && low[i+1] == ' ':
			l.symbol(1, precCompare)
		case c == '\'':
			i = plainEnd(low, i+1, limit)
			if i >= limit || low[i] != '\'' || (low[i+1] != ',' && low[i+1] != ')') {
				return
			}
			l.emit(tString, i+1)
		case isDigit(c):
			i = digitsEnd(low, i+1, limit)
			if !endsPlainly[low[i]] {
				return
			}
			l.emit(tNumber, i)
		default:
			return
		}
		i = l.pos
		if low[i] == ' ' {
			i++
		}
	}
}
