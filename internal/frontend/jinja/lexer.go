package jinja

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/base/source"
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
	source.Span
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

func (l *lexer) fail(at source.Span, format string, args ...any) {
	panic(&Error{Span: at, Message: fmt.Sprintf(format, args...)})
}

// isSpaceRune is Python's isspace, which takes four separators of ASCII for spaces too.
func isSpaceRune(r rune) bool { return unicode.IsSpace(r) || (r >= 0x1c && r <= 0x1f) }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') }

func isWord(c byte) bool { return c == '_' || isLetter(c) || isDigit(c) || c >= utf8.RuneSelf }

func (l *lexer) skip(class func(byte) bool) {
	for l.pos < len(l.src) && class(l.src[l.pos]) {
		l.pos++
	}
}

func (l *lexer) skipSpace() {
	l.pos = len(l.src) - len(strings.TrimLeftFunc(l.src[l.pos:], isSpaceRune))
}

func (l *lexer) next() {
	l.skipSpace()
	start := l.pos
	if start == len(l.src) {
		l.fail(source.Span{Start: l.tag, End: l.tag + 2}, "this tag is never closed with %s", l.closer)
	}
	kind := tokOperator
	c := l.src[start]
	switch {
	case l.brackets == 0 && l.closes():
		kind = tokEnd
	case c == '\'' || c == '"':
		text := l.quoted()
		l.tok = token{kind: tokString, text: text, Span: source.Span{Start: start, End: l.pos}}
		return
	case isDigit(c):
		kind = tokNumber
		l.number()
	case isWord(c):
		kind = tokName
		l.word()
	default:
		l.operator()
	}
	l.tok = token{kind: kind, text: l.src[start:l.pos], Span: source.Span{Start: start, End: l.pos}}
}

func (l *lexer) word() {
	for l.pos < len(l.src) && isWord(l.src[l.pos]) {
		r, size := utf8.DecodeRuneInString(l.src[l.pos:])
		if isSpaceRune(r) {
			return
		}
		l.pos += size
	}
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
	l.pos += sign + 2
	l.trim = rest[0] == '-'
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
	if !index && startsExponent(l.src[l.pos:]) {
		l.pos += 2
		l.skip(digits)
	}
}

func startsExponent(text string) bool {
	if len(text) < 3 || (text[0] != 'e' && text[0] != 'E') {
		return false
	}
	signed := text[1] == '-' || text[1] == '+'
	return isDigit(text[1]) || (signed && isDigit(text[2]))
}

func (l *lexer) quoted() string {
	start, end := l.pos, closingQuote(l.src, l.pos)
	if end == len(l.src) {
		l.fail(source.Span{Start: start, End: start + 1}, "this string is never closed")
	}
	l.pos = end + 1
	return l.unescape(withUnixLines(l.src[start+1:end]), source.Span{Start: start, End: l.pos})
}

func withUnixLines(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// unescape follows Python: a backslash that begins no escape stays.
func (l *lexer) unescape(text string, at source.Span) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	rest := escapeNonASCII(text) // Jinja does this first, which makes a difference after a stray backslash
	for {
		before, after, found := strings.Cut(rest, `\`)
		b.WriteString(before)
		if !found || after == "" {
			return b.String()
		}
		value, size, ok := readEscape(after)
		if !ok {
			l.fail(at, "this string has an escape that is broken or not supported")
		}
		b.WriteString(value)
		rest = after[size:]
	}
}

// readEscape reads what follows a backslash.
func readEscape(text string) (value string, size int, ok bool) {
	if i := strings.IndexByte(`\'"abfnrtv`, text[0]); i >= 0 {
		return "\\'\"\a\b\f\n\r\t\v"[i : i+1], 1, true
	}
	switch text[0] {
	case '\n':
		return "", 1, true
	case 'N':
		return "", 0, false
	case 'x', 'u', 'U':
		hexDigits := map[byte]int{'x': 2, 'u': 4, 'U': 8}
		size = 1 + hexDigits[text[0]]
		if len(text) < size {
			return "", 0, false
		}
		code, err := strconv.ParseUint(text[1:size], 16, 31)
		return string(rune(code)), size, err == nil && utf8.ValidRune(rune(code))
	}
	size = min(3, len(text)-len(strings.TrimLeft(text, "01234567")))
	if size == 0 {
		return `\`, 0, true
	}
	code, _ := strconv.ParseUint(text[:size], 8, 16) // three octal digits fit
	return string(rune(code)), size, true
}

// NextTag returns the offset of the first {{, {% or {# at or after from, or len(src).
func NextTag(src string, from int) int {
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
	l.skipSpace()
	start := l.pos
	l.word()
	return src[start:l.pos], l.pos
}

// findEndOfRaw returns the offset of the next {% endraw %}, or -1.
func findEndOfRaw(src string, from int) int {
	for {
		i := strings.Index(src[from:], "{%")
		if i < 0 {
			return -1
		}
		from += i + 2
		word, end := wordAfter(src, from)
		rest := strings.TrimLeft(strings.TrimLeftFunc(src[end:], isSpaceRune), "-+")
		if word == "endraw" && strings.HasPrefix(rest, "%}") {
			return from - 2
		}
	}
}
