package redact

import (
	"cmp"
	"strings"
)

// literalStart returns where the quotes of a string at i begin, after any prefix such as N or _utf8, or -1.
func (s *scanner) literalStart(i int) int {
	prefix := s.text[min(i, len(s.text)):min(s.wordEnd(i), len(s.text))]
	if len(prefix) > 0 && (prefix[0] == '_' || (len(prefix) <= 2 && strings.Trim(prefix, "BENRUXbenrux") == "")) {
		i += len(prefix)
	}
	if s.at(i) == '&' && len(prefix) == 1 {
		i++
	}
	quote := i
	for s.at(quote) == '\\' {
		quote++
	}
	if isQuote(s.at(quote)) || (s.at(i) == '`' && prefix == "") || s.dollarTag(i) != "" || s.isCurlyQuote(i) {
		return i
	}
	return -1
}

// isCurlyQuote is for SQL that was pasted from a page.
func (s *scanner) isCurlyQuote(i int) bool {
	return s.has(i, "\u2018") || s.has(i, "\u2019") || s.has(i, "\u201c") || s.has(i, "\u201d")
}

func (s *scanner) dollarTag(i int) string {
	if s.at(i) != '$' || isDigit(s.at(i+1)) {
		return ""
	}
	end := i + 1
	for isWord(s.at(end)) {
		end++
	}
	if s.at(end) != '$' {
		return ""
	}
	return s.text[i : end+1]
}

// hideLiterals hides a string, those that are joined to it, and the old password after REPLACE.
func (s *scanner) hideLiterals(i int) {
	for i >= s.done {
		start := s.literalStart(i)
		if start < 0 {
			return
		}
		end := s.hideLiteral(start)
		if s.at(start) == '\\' || s.at(start+1) == s.at(start) || isQuote(s.at(end)) {
			return // in a string within a string, the next quote may end the outer one
		}
		i = s.skipSpace(end)
		for _, joiner := range []string{"||", "+", "~", "replace"} {
			if s.has(i, joiner) {
				i = s.skipSpace(i + len(joiner))
			}
		}
	}
}

// A literal is a string of the text: its opening quotes, the range between its quotes, and its end.
type literal struct {
	opener        string
	from, to, end int
}

// hideLiteral hides the inside of the string whose quotes begin at start, and returns its end.
func (s *scanner) hideLiteral(start int) int {
	if start >= s.last.from && start+1 < s.last.to && s.opener(start) == s.last.opener {
		return s.last.end // it ends where that one does
	}
	l := s.literalAt(start)
	// In 'password=' || 'x', what was taken for the value is only the operator before it.
	if inside := strings.TrimSpace(s.text[l.from:l.to]); (inside == "||" || inside == "+") && l.end < len(s.text) {
		l = s.literalAt(l.to)
	}
	s.hide(l.from, l.to)
	s.last = l
	if !isQuote(s.at(start)) || l.end == len(s.text) { // nothing in it can be a keyword that was swallowed by mistake
		s.done = max(s.done, l.end)
	}
	return l.end
}

// literalAt reads a string. One that is not closed runs to the end of the text.
func (s *scanner) literalAt(start int) literal {
	if s.isCurlyQuote(start) {
		end := s.find(start, "\n")
		return literal{from: start + len("\u2018"), to: end, end: end}
	}
	opener := cmp.Or(s.dollarTag(start), s.opener(start))
	l := literal{opener: opener, from: min(start+len(opener), len(s.text))}
	if len(opener) == 2 && isQuote(opener[0]) && s.quote != opener[0] && !isWord(s.at(l.from)) {
		return literal{opener: opener, from: l.from, to: l.from, end: l.from} // an empty string
	}
	l.end = l.from
	for l.end < len(s.text) {
		l.to = s.find(l.end, opener)
		l.end = min(l.to+len(opener), len(s.text))
		escaped := s.at(l.to-1) == '\\'
		switch {
		case !isQuote(opener[0]):
			return l
		case escaped && s.at(l.end) == ';' && s.at(l.end+1) <= ' ': // the backslash was the value's last character
			return l
		case escaped, isWord(s.at(l.end)): // the quote is a part of the value
		case s.has(l.end, opener):
			l.end += len(opener)
		default:
			return l
		}
	}
	return literal{opener: opener, from: l.from, to: len(s.text), end: len(s.text)}
}

// opener returns the quotes that begin a string. In a string within a string, they are doubled or escaped.
func (s *scanner) opener(start int) string {
	end := start
	for s.at(end) == '\\' {
		end++
	}
	if end > start || !isQuote(s.at(start)) {
		return s.text[start:min(end+1, len(s.text))]
	}
	const most = 4
	for s.at(end) == s.at(start) && end-start < most {
		end++
	}
	// Three quotes are BigQuery's, or else begin a value with a quote.
	if end-start == 3 && !strings.Contains(s.text[end:min(end+4096, len(s.text))], s.text[start:end]) {
		return s.text[start : start+1]
	}
	return s.text[start:end]
}

// hideArguments hides the strings and hexadecimal constants of a list in parentheses.
// An open list, as of a procedure or of VALUES, runs to the end of its statement or to an empty line.
func (s *scanner) hideArguments(i int, open bool) {
	if i < s.done {
		return
	}
	depth := 0
	for i < len(s.text) {
		c := s.text[i]
		start := s.literalStart(i)
		switch {
		case (start >= 0 && s.at(start) != '`' && s.dollarTag(start) == "") || (start >= 0 && depth > 0 && s.at(start) == '$'):
			i = s.hideLiteral(start)
			continue
		case s.has(i, "0x"):
			s.hide(i, s.wordEnd(i))
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
		ended := c == ';' || depth < 0 || (depth == 0 && ((c == ')' && !open) || s.has(i, "\n\n") || s.has(i, "\n\r\n") || s.isStatement(i)))
		i = max(i+1, s.wordEnd(i))
		if ended {
			break
		}
	}
	s.done = max(s.done, i)
}

// isStatement reports whether the word at i begins another statement, in a dialect that needs no semicolon.
func (s *scanner) isStatement(i int) bool {
	word := s.text[i:min(s.wordEnd(i), i+8)]
	return strings.EqualFold(word, "select") ||
		strings.EqualFold(word, "go") ||
		strings.EqualFold(word, "insert") ||
		strings.EqualFold(word, "exec")
}

// hideLogin hides the password in OPENROWSET('provider', 'server';'user';'password', ...).
func (s *scanner) hideLogin(i int) {
	semicolons := 0
	limit := min(i+1024, len(s.text))
	for i < limit && s.text[i] != ')' {
		start := s.literalStart(i)
		switch {
		case start >= 0 && semicolons == 2:
			s.hideLiteral(start)
			return
		case start >= 0:
			nearby := scanner{text: s.text[:max(limit, start+1)], quote: s.quote}
			i = max(nearby.literalAt(start).end, i+1)
		case s.text[i] == ';':
			semicolons++
			i++
		default:
			i++
		}
	}
}
