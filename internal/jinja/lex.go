package jinja

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokEnd tokenKind = iota // }} or %}
	tokName
	tokNumber
	tokString
	tokOperator
)

type token struct {
	kind tokenKind
	text string // a string's value, without quotes or escapes
	Span
}

// A lexer reads the tokens inside tags.
type lexer struct {
	src      string
	pos      int
	tok      token
	closer   string // of the open tag
	brackets int    // }} closes nothing while a dict is open
	trim     bool   // the last tag ended in -
	tag      int    // where the open tag starts
}

func (l *lexer) fail(at Span, format string, args ...any) {
	panic(&Error{Span: at, Message: fmt.Sprintf(format, args...)})
}

func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWord(c byte) bool {
	return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c >= utf8.RuneSelf
}

func (l *lexer) skip(class func(byte) bool) {
	for l.pos < len(l.src) && class(l.src[l.pos]) {
		l.pos++
	}
}

func (l *lexer) skipSpace() {
	l.pos = len(l.src) - len(strings.TrimLeftFunc(l.src[l.pos:], unicode.IsSpace))
}

func (l *lexer) next() {
	l.skipSpace()
	start := l.pos
	if start == len(l.src) {
		l.fail(Span{l.tag, l.tag + 2}, "this tag is never closed with %s", l.closer)
	}
	kind, c := tokOperator, l.src[start]
	switch {
	case l.brackets == 0 && l.closes():
		kind = tokEnd
	case c == '\'' || c == '"':
		text := l.quoted()
		l.tok = token{tokString, text, Span{start, l.pos}}
		return
	case isDigit(c):
		kind = tokNumber
		l.number()
	case isWord(c):
		kind = tokName
		l.skip(isWord)
	default:
		l.operator()
	}
	l.tok = token{kind, l.src[start:l.pos], Span{start, l.pos}}
}

func (l *lexer) closes() bool {
	rest := l.src[l.pos:]
	sign := 0
	if rest[0] == '-' || rest[0] == '+' {
		sign = 1
	}
	if !strings.HasPrefix(rest[sign:], l.closer) {
		return false
	}
	l.pos, l.trim = l.pos+sign+2, rest[0] == '-'
	return true
}

func (l *lexer) operator() {
	switch rest := l.src[l.pos:]; rest[:min(2, len(rest))] {
	case "==", "!=", "<=", ">=", "//", "**":
		l.pos += 2
		return
	}
	switch l.src[l.pos] {
	case '(', '[', '{':
		l.brackets++
	case ')', ']', '}':
		l.brackets = max(0, l.brackets-1)
	}
	l.pos++
}

var radixNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:0x(_?[0-9a-f])+|0o(_?[0-7])+|0b(_?[01])+)`)
})

func (l *lexer) number() {
	if l.src[l.pos] == '0' {
		if text := radixNumber().FindString(l.src[l.pos:]); text != "" {
			l.pos += len(text)
			return
		}
	}
	digits := func(c byte) bool { return isDigit(c) || c == '_' }
	index := l.pos > 0 && l.src[l.pos-1] == '.' // as in rows.0.1
	l.skip(digits)
	if rest := l.src[l.pos:]; !index && len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		l.pos++
		l.skip(digits)
	}
	if rest := l.src[l.pos:]; len(rest) > 2 && rest[0]|0x20 == 'e' &&
		(isDigit(rest[1]) || (rest[1] == '-' || rest[1] == '+') && isDigit(rest[2])) {
		l.pos += 2
		l.skip(digits)
	}
}

func (l *lexer) quoted() string {
	start := l.pos
	for l.pos++; l.pos < len(l.src); l.pos++ {
		switch l.src[l.pos] {
		case '\\':
			l.pos++
		case l.src[start]:
			l.pos++
			return unescape(l.src[start+1 : l.pos-1])
		}
	}
	l.fail(Span{start, start + 1}, "this string is never closed")
	return ""
}

// unescape follows Python: a backslash that begins no escape stays.
func unescape(text string) string {
	var b strings.Builder
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 || i == len(text)-1 {
			if b.Len() == 0 {
				return text
			}
			return b.String() + text
		}
		b.WriteString(text[:i])
		text = text[i:]
		if text[1] == '\n' {
			text = text[2:]
		} else if r, _, rest, err := strconv.UnquoteChar(text, quoteIn(text)); err == nil {
			b.WriteRune(r)
			text = rest
		} else {
			b.WriteByte('\\')
			text = text[1:]
		}
	}
}

func quoteIn(escape string) byte {
	if escape[1] == '\'' {
		return '\''
	}
	return '"'
}

// nextTag returns the offset of the first {{, {% or {# at or after from, or len(src).
func nextTag(src string, from int) int {
	for {
		i := strings.IndexByte(src[from:], '{')
		if i < 0 || from+i+1 == len(src) {
			return len(src)
		}
		from += i + 1
		if c := src[from]; c == '{' || c == '%' || c == '#' {
			return from - 1
		}
	}
}

// wordAfter returns the word that follows offset, past a whitespace sign and spaces, and where it ends.
func wordAfter(src string, offset int) (string, int) {
	l := lexer{src: src, pos: offset}
	if offset < len(src) && (src[offset] == '-' || src[offset] == '+') {
		l.pos++
	}
	l.skip(isSpace)
	start := l.pos
	l.skip(isWord)
	return src[start:l.pos], l.pos
}

// findTag returns the offset of the next {% tag that begins with word, or -1.
func findTag(src string, from int, word string) int {
	for {
		i := strings.Index(src[from:], "{%")
		if i < 0 {
			return -1
		}
		from += i + 2
		if found, _ := wordAfter(src, from); found == word {
			return from - 2
		}
	}
}
