package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// prefixedString reads E'..', r'..', U&'..' and the like. The prefix ends at quote.
func (l *lexer) prefixedString(prefix string, quote int) bool {
	c := l.low[quote]
	switch {
	case c == '&':
		next := l.byteAt(quote + 1)
		if prefix != "u" || !l.has[unicodeEscapes] || (next != '\'' && next != '"') {
			return false
		}
		if next == '"' {
			l.quoted(tQuoted, quote+1, false)
		} else {
			l.quoted(tString, quote+1, false)
		}
	case c == '"' && !l.has[rawStrings]:
		return false
	case prefix == "e" && l.has[escapeStrings]:
		l.quoted(tString, quote, true)
	case l.has[rawStrings] && (prefix == "r" || (l.has[rawQuoteEscapes] && among(prefix, "rb br"))):
		l.quoted(tString, quote, l.has[rawQuoteEscapes])
	case prefix == "n" || ((prefix == "x" || prefix == "b") && (l.has[typedLiterals] || !l.has[stringAliases])):
		l.quoted(tString, quote, l.has[backslashEscapes])
	default:
		return false
	}
	return true
}

// quoted reads a string or a name whose opening quote is at i.
func (l *lexer) quoted(kind tokenKind, i int, backslashes bool) {
	low := l.low
	closer := low[i : i+1]
	if closer == "[" {
		closer = "]"
	} else if kind == tString && l.has[tripleQuotes] && l.byteAt(i+1) == low[i] && l.byteAt(i+2) == low[i] {
		closer = low[i : i+3]
	}
	// Where two strings may touch, a doubled quote is not an escape.
	doubles := !l.has[tripleQuotes] && (kind != tString || !l.has[rawStrings])
	for i += len(closer); i < len(low); i++ {
		c := low[i]
		switch {
		case c == '\\' && backslashes:
			i++
		case c != closer[0] || !strings.HasPrefix(low[i:], closer):
		case doubles && l.byteAt(i+1) == c:
			i++
		default:
			if next := l.continuation(i + 1); next > 0 && kind == tString && l.has[escapeStrings] {
				i = next
				continue
			}
			l.hasTemplates = l.hasTemplates || (kind == tQuoted && l.has[substitutions] && strings.Contains(low[l.pos:i], "$"))
			l.emit(kind, i+len(closer)).odd = true
			return
		}
	}
	if kind == tString {
		l.bad(badString, len(low))
	} else {
		l.bad(badName, len(low))
	}
}

// continuation finds the quote that continues a string on a later line,
// with the same escapes. It gives 0 if there is none.
func (l *lexer) continuation(i int) int {
	for newline := false; ; i++ {
		c := l.byteAt(i)
		switch {
		case c == '\n' || c == '\r':
			newline = true
		case c == '-' && l.byteAt(i+1) == '-':
			i = l.lineEnd(i) - 1
		case c == '\'' && newline:
			return i
		case !isSpace(c):
			return 0
		}
	}
}

func (l *lexer) dollarString() bool {
	if !l.has[dollarQuotes] {
		return false
	}
	i := l.pos + 1
	if l.has[dollarTags] && !isDigit(l.byteAt(i)) {
		for c := l.byteAt(i); isLetter(c) || isDigit(c) || c >= utf8.RuneSelf; c = l.byteAt(i) {
			i++
		}
	}
	if l.byteAt(i) != '$' {
		return false
	}
	tag := l.src[l.pos : i+1]
	if size := strings.Index(l.src[i+1:], tag); size >= 0 {
		l.emit(tString, i+1+size+len(tag)).odd = true
	} else {
		l.bad(badString, len(l.src))
	}
	return true
}

// A quotation is the inside of a string or quoted name, and how to decode it.
type quotation struct {
	start, end  int
	quote       byte // stands doubled for itself, unless it is 0
	backslashes bool
	numeric     bool // \x73 and the like
	unicode     byte // the escape character of U&'..'
}

func (l *lexer) quotation(t token) quotation {
	start, end := int(t.start), int(t.end)
	if l.low[start] == '$' {
		tag := strings.IndexByte(l.low[start+1:], '$') + 2
		return quotation{start: start + tag, end: end - tag}
	}
	open := start
	for isLetter(l.low[open]) || l.low[open] == '&' || l.low[open] == '@' {
		open++
	}
	q := quotation{start: open + 1, end: end - 1, quote: l.low[end-1], numeric: l.has[numericEscapes]}
	if l.has[tripleQuotes] {
		if end-open >= 6 && l.low[open+1] == q.quote && l.low[open+2] == q.quote {
			q.start += 2
			q.end -= 2
		}
		q.quote = 0
	}
	switch l.low[start:open] {
	case "u&":
		q.unicode = '\\'
	case "e":
		q.backslashes = true
		q.numeric = true
	case "r", "rb", "br":
	default:
		q.backslashes = (t.kind == tString && l.has[backslashEscapes]) || l.has[dottedQuotes]
	}
	return q
}

// decode gives the value of a quotation. If origin is not nil, it receives
// the offset in the source of each byte of the value.
func (l *lexer) decode(q quotation, origin *[]int32) string {
	raw := l.src[q.start:q.end]
	if origin == nil && q.unicode == 0 && strings.IndexByte(raw, q.quote) < 0 && (!q.backslashes || strings.IndexByte(raw, '\\') < 0) {
		return raw
	}
	out := make([]byte, 0, len(raw))
	i := 0
	for i < len(raw) {
		size := 1
		c := raw[i]
		switch {
		case c == q.quote && l.byteAt(q.start+i+1) == c:
			out = append(out, c)
			size = 2
		case c == q.quote:
			size = max(l.continuation(q.start+i+1)+1-q.start-i, 1)
		case c == '\\' && q.backslashes && i+1 < len(raw):
			out, size = appendEscape(out, raw[i:], q.numeric)
		case c == q.unicode && i+1 < len(raw):
			out, size = appendUnicode(out, raw[i:])
		default:
			out = append(out, c)
		}
		for origin != nil && len(*origin) < len(out) {
			*origin = append(*origin, int32(q.start+i))
		}
		i += size
	}
	return string(out)
}

// appendEscape decodes the backslash escape at the start of s, and gives its size.
func appendEscape(out []byte, s string, numeric bool) ([]byte, int) {
	if i := strings.IndexByte("nrtbf", s[1]); i >= 0 && (numeric || s[1] != 'f') {
		return append(out, "\n\r\t\b\f"[i]), 2
	}
	if numeric {
		if r, multibyte, tail, err := strconv.UnquoteChar(s, 0); err == nil && multibyte {
			return utf8.AppendRune(out, r), len(s) - len(tail)
		} else if err == nil && s[1] != 'a' && s[1] != 'v' {
			return append(out, byte(r)), len(s) - len(tail)
		}
		if digits := len(s[1:]) - len(strings.TrimLeft(s[1:], "01234567")); digits == 1 || digits == 2 {
			n, _ := strconv.ParseUint(s[1:1+digits], 8, 8)
			return append(out, byte(n)), 1 + digits
		}
	}
	return append(out, s[1]), 2
}

// appendUnicode decodes \0073 or \+000073, with any escape character.
func appendUnicode(out []byte, s string) ([]byte, int) {
	from, to := 1, 5
	if s[1] == '+' {
		from = 2
		to = 8
	}
	if to <= len(s) {
		if n, err := strconv.ParseUint(s[from:to], 16, 32); err == nil {
			return utf8.AppendRune(out, rune(n)), to
		}
	}
	return append(out, s[1]), 2
}
