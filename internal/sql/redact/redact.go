// Package redact takes credentials out of SQL that is about to be shown.
//
// It works on text, and not on a tree: the SQL may not parse, may be a template, or may hold more SQL or a
// connection string inside a string. Where it is in doubt it hides, since that costs only a part of an excerpt.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// SQL returns text with a star for each byte of each credential. Offsets and line ends stay as they were.
func SQL(text string) string {
	s := &scanner{text: text}
	if alarms.In(text) {
		s.scan()
	}
	s.hideURLPasswords()
	s.hidePrivateKeys()
	if s.shown == nil {
		return text
	}
	return string(s.shown)
}

// quotedName matches what a message quotes.
var quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })

// Message returns a message about text[start:end] without what it quotes, if that range touches a credential.
func Message(message, text string, start, end int) string {
	const reach = 2 << 10 // a file may have very many messages
	if !strings.Contains(message, `"`) || start < 0 || start >= len(text) {
		return message
	}
	end = min(max(end, start+1), start+reach, len(text))
	from := max(0, start-reach)
	shown := SQL(text[from:min(end+reach, len(text))])
	if shown[start-from:end-from] == text[start:end] {
		return message
	}
	return quotedName().ReplaceAllString(message, `"***"`)
}

// A scanner visits every word of a text, those in strings and comments too.
// A quote that is out of step therefore cannot hide a later keyword from it.
type scanner struct {
	text string
	// shown is nil until something is hidden.
	shown []byte
	// quote is the one that the current string began with, and commentEnd where the current comment ends.
	quote      byte
	commentEnd int
	// quoteOnLine is set once the line has had a quote.
	quoteOnLine bool
	// inQuery is set where a bare word after "password =" is a column.
	inQuery bool
	// inAccount is set in a statement that creates or alters a user.
	inAccount bool
	// listsSecret is set when a statement has named a secret column, so that its VALUES may hold one.
	listsSecret bool
	// done is the end of the last list of arguments, or of the rest of a text that is all hidden.
	done int
	// last is the string that was last hidden.
	last literal
}

func (s *scanner) hide(start, end int) {
	if s.shown == nil && start < end {
		s.shown = []byte(s.text)
	}
	for i := start; i < end; i++ {
		if s.text[i] != '\n' && s.text[i] != '\r' {
			s.shown[i] = '*'
		}
	}
}

// at returns a byte of the text, or 0 outside it.
func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

func (s *scanner) has(i int, prefix string) bool {
	return i+len(prefix) <= len(s.text) && strings.EqualFold(s.text[i:i+len(prefix)], prefix)
}

// find returns where sub next starts, or the end of the text.
func (s *scanner) find(from int, sub string) int {
	if i := strings.Index(s.text[min(from, len(s.text)):], sub); i >= 0 {
		return from + i
	}
	return len(s.text)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isQuote(c byte) bool  { return c == '\'' || c == '"' }

// wordEnd takes a dotted or dashed name, such as fs.s3a.secret.key or x-api-key, as one word.
func (s *scanner) wordEnd(i int) int {
	for isWord(s.at(i)) || ((s.at(i) == '.' || s.at(i) == '-') && isWord(s.at(i+1))) {
		i++
	}
	return i
}

func (s *scanner) scan() {
	i := 0
	for i < len(s.text) {
		if !isWord(s.text[i]) {
			s.symbol(i)
			i++
			continue
		}
		end := s.wordEnd(i)
		s.word(i, end)
		i = end
	}
}

// inCode reports whether a place is outside strings and comments, as far as that can be told without a dialect.
func (s *scanner) inCode(i int) bool { return s.quote == 0 && i >= s.commentEnd }

func (s *scanner) symbol(i int) {
	c := s.text[i]
	s.quoteOnLine = c != '\n' && (s.quoteOnLine || isQuote(c))
	switch {
	case c == s.quote && s.at(i-1) != '\\':
		s.quote = 0
	case !s.inCode(i):
	case isQuote(c):
		s.quote = c
	case c == '-' && s.at(i+1) == '-', c == '#' && isSpace(s.at(i+1)):
		s.commentEnd = s.find(i, "\n")
	case c == '/' && s.at(i+1) == '*':
		s.commentEnd = s.find(i, "*/")
	case c == ';':
		s.inQuery = false
		s.inAccount = false
		s.listsSecret = false
	}
}

func (s *scanner) word(start, end int) {
	const longest = 200
	if end-start < 3 || end-start > longest {
		return
	}
	var buffer [longest]byte
	lower := buffer[:end-start]
	for i := range lower {
		lower[i] = s.text[start+i]
		if isLetter(lower[i]) {
			lower[i] |= 0x20
		}
	}
	switch string(lower) {
	case "select", "update", "where", "merge", "check":
		s.inQuery = s.inQuery || s.inCode(start)
	case "user", "role", "login":
		if s.startsStatement(start) {
			s.inQuery = false
			s.inAccount = true
		}
	case "values":
		if s.listsSecret {
			s.hideArguments(end, true)
		}
	case "openrowset", "opendatasource":
		s.hideLogin(end)
	default:
		if nameStems.In(s.text[start:end]) {
			s.name(string(lower), start, end)
		} else if isAccessKeyID(s.text[start:end]) {
			s.hide(start, end)
		}
	}
}

// startsStatement reports whether a word follows CREATE or ALTER. T-SQL needs no semicolon before those.
func (s *scanner) startsStatement(i int) bool {
	before := strings.ToLower(strings.TrimRight(s.text[max(0, i-16):i], " \t\r\n"))
	return strings.HasSuffix(before, "create") || strings.HasSuffix(before, "alter")
}

func isAccessKeyID(word string) bool {
	return len(word) == 20 && (strings.HasPrefix(word, "AKIA") || strings.HasPrefix(word, "ASIA")) && !strings.Contains(word, "_")
}

func (s *scanner) name(word string, start, end int) {
	switch meaningOf(word) {
	case namesSecret:
		s.hideValue(word, start, end)
	case takesSecret:
		if next := s.skipSpace(end); s.at(next) == '(' || strings.Contains(word, "sp_") {
			s.hideArguments(end, s.at(next) != '(')
		} else {
			s.hideValue(word, start, end)
		}
	case plain:
		if word == "key" && !s.inQuery { // as in ENCRYPTION = (KEY = 'x')
			s.hideValue(word, start, end)
		}
	}
}

// hideURLPasswords covers scheme://user:password@host. A password may have an at sign or a slash of its own.
func (s *scanner) hideURLPasswords() {
	i := s.find(0, "://")
	for i < len(s.text) {
		start := i + len("://")
		end := start
		for end < len(s.text) && !isSpace(s.text[end]) && !isQuote(s.text[end]) && !s.has(end, "://") {
			end++
		}
		colon := strings.IndexAny(s.text[start:end], ":/")
		at := strings.LastIndexByte(s.text[start:end], '@')
		if colon >= 0 && colon < at && s.text[start+colon] == ':' {
			s.hide(start+colon+1, start+at)
		}
		i = s.find(end, "://")
	}
}

func (s *scanner) hidePrivateKeys() {
	const begin = "PRIVATE KEY-----"
	i := s.find(0, begin)
	for i < len(s.text) {
		end := s.find(i, "-----END")
		s.hide(i+len(begin), max(end, i+len(begin)))
		i = s.find(s.find(end, begin)+1, begin)
	}
}
