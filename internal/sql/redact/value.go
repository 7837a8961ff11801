package redact

import (
	"slices"
	"strings"
)

// connectors are the words that may stand between a name and its secret.
var connectors = []string{"by", "as", "to", "with", "using", "via", "is", "default", "like", "in", "replace", "password", "not"}

// An assignment is a name that may be given a secret, and what has been read after it.
type assignment struct {
	name       string
	start, end int
	// quoted is set while a comma may still part the name from its value, as in ('password', 'x').
	quoted bool
	// bare is set when a value without quotes is a secret too.
	bare bool
}

// hideValue hides what the name in text[start:end] is given, if it is given anything.
func (s *scanner) hideValue(name string, start, end int) {
	a := &assignment{name: name, start: start, end: end}
	a.bare = name == "bearer" || (name == "password" && s.inAccount && !s.inQuery) || s.isClientVariable(start)
	var i int
	i, a.quoted = s.skipClosingQuote(start, end)
	const most = 8 // as in IDENTIFIED WITH plugin BY 'x', or @password nvarchar(50) = 'x'
	for range most {
		i = s.skipSpace(i)
		switch {
		case i >= len(s.text):
			return
		case s.literalStart(i) >= 0:
			s.hideLiterals(i)
			return
		case s.at(i-1) == '=' && !s.inCode(start): // in a connection string, a value may begin with anything
			s.hideBare(i)
			return
		case isWord(s.at(i)):
			i = s.readWord(a, i)
		default:
			i = s.readSymbol(a, i)
		}
	}
}

// readSymbol reads the symbol at i, and returns where the value may follow. That is the end of the text if it cannot.
func (s *scanner) readSymbol(a *assignment, i int) int {
	c := s.at(i)
	switch {
	case s.has(i, "::"):
	case c == '=', c == ':', s.has(i, "<>"), s.has(i, "!="):
		tight := i == a.end && !isSpace(s.at(i+1))
		setting := !s.inQuery || strings.Count(a.name, ".") >= 3
		a.bare = !s.inCode(a.start) || (setting && c == '=') || (tight && s.quoteOnLine)
		if slices.ContainsFunc([]string{"=>", ":=", "==", "<>", "!="}, func(operator string) bool { return s.has(i, operator) }) {
			return i + 2
		}
		return i + 1
	case c == ',' && a.quoted && (s.at(a.start-1) != '"' || s.isArgument(a.start-1)):
		a.quoted = false
		return i + 1
	case c == ',' || c == ')':
		s.listsSecret = s.listsSecret || i <= a.end+2
	case c == '(':
		if a.bare && i == a.end+1 && a.name == "password" {
			s.hideBare(i)
			break
		}
		return s.hideGroup(a.name, i)
	case a.bare:
		s.hideBare(i)
	}
	return len(s.text)
}

// readWord is readSymbol for a word.
func (s *scanner) readWord(a *assignment, i int) int {
	switch {
	case s.has(i, "0x"):
		s.hide(i, s.wordEnd(i))
	case s.has(i, "for") && isSpace(s.at(i+3)): // SET PASSWORD FOR 'user'@'host' = 'x'
		rest := s.text[i:min(i+256, len(s.text))]
		return i + max(strings.IndexByte(rest, '='), len("for"))
	case s.has(i, "as ") && s.inQuery && a.name != "credentials" && a.name != "identified": // an alias follows
	case s.isConnector(i) && s.at(i-1) != '=':
		a.bare = a.name == "identified" && s.has(i, "by")
		return s.skipPlugin(a.name, i)
	case s.at(s.wordEnd(i)) == '(' && s.inCode(a.start):
		return s.wordEnd(i)
	case a.bare:
		s.hideBare(i)
	case s.isDeclaration(a.start, i):
		return s.wordEnd(i)
	}
	return len(s.text)
}

// skipClosingQuote passes the quote that ends a quoted name, as in 'password' = 'x'.
func (s *scanner) skipClosingQuote(start, end int) (next int, quoted bool) {
	i := end
	for isQuote(s.at(i)) || s.at(i) == '\\' || s.at(i) == '`' || s.at(i) == ']' {
		i++
	}
	opened := isQuote(s.at(start - 1))
	if !opened && i > end && isQuote(s.at(i-1)) && isWord(s.at(i)) {
		return end, false // PASSWORD'x'
	}
	return i, opened && i > end
}

// isArgument reports whether a place is just inside the parenthesis of a call.
func (s *scanner) isArgument(i int) bool {
	return s.at(i-1) == '(' && isWord(s.at(i-2)) && !s.hasLater(i, "values")
}

// hasLater looks for a word a little further on.
func (s *scanner) hasLater(i int, word string) bool {
	return strings.Contains(strings.ToLower(s.text[i:min(i+512, len(s.text))]), word)
}

// isClientVariable reports whether a name follows psql's \set or sqlcmd's :setvar.
func (s *scanner) isClientVariable(start int) bool {
	before := strings.ToLower(strings.TrimRight(s.text[max(0, start-12):start], " \t"))
	return strings.HasSuffix(before, `\set`) || strings.HasSuffix(before, `\setenv`) || strings.HasSuffix(before, ":setvar")
}

// isDeclaration reports whether the word at i may be the type of a variable or a column.
func (s *scanner) isDeclaration(start, i int) bool {
	for _, prefix := range []string{
		"text", "string", "varchar", "nvarchar", "char", "nchar", "sysname", "constant", "bytes",
		"varbinary", "varying",
	} {
		if s.has(i, prefix) {
			return true
		}
	}
	return s.at(start-1) == '@' && s.at(s.skipSpace(s.wordEnd(i))) == '=' && s.at(s.wordEnd(i)) != '\n' && !s.inQuery
}

func (s *scanner) isConnector(i int) bool {
	word := s.text[i:min(s.wordEnd(i), i+16)]
	for _, connector := range connectors {
		if strings.EqualFold(word, connector) {
			return true
		}
	}
	return false
}

// skipPlugin passes a connector, and the plugin in IDENTIFIED WITH plugin.
func (s *scanner) skipPlugin(name string, i int) int {
	namesPlugin := name == "identified" && (s.has(i, "with") || s.has(i, "via"))
	i = s.wordEnd(i)
	if !namesPlugin {
		return i
	}
	i = s.skipSpace(i)
	if isQuote(s.at(i)) {
		return s.wordEnd(i+1) + 1
	}
	return s.wordEnd(i)
}

// skipSpace passes comments too, if they are short.
func (s *scanner) skipSpace(i int) int {
	const farthest = 1 << 10
	limit := i + farthest
	for i < limit {
		rest := s.text[min(i, len(s.text)):min(limit, len(s.text))]
		switch {
		case isSpace(s.at(i)):
			i++
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest, "*/"):
			i += strings.Index(rest, "*/") + len("*/")
		case strings.HasPrefix(rest, "-- ") && strings.Contains(rest, "\n"):
			i += strings.IndexByte(rest, '\n')
		default:
			return i
		}
	}
	return i
}

// hideGroup hides the strings between parentheses, and returns where a value may still follow: after the size of a type.
func (s *scanner) hideGroup(name string, open int) int {
	if end := s.wordEnd(open + 1); s.at(end) == ')' {
		return end + 1
	}
	if !strings.HasSuffix(name, "secret") || s.at(open-1) != ' ' { // the options of a secret name their own
		s.hideArguments(open, false)
	}
	return len(s.text)
}

// hideBare hides a value without quotes, as in a connection string, a URL or a comment.
func (s *scanner) hideBare(start int) {
	if start < s.done {
		return
	}
	for _, scheme := range []string{"basic ", "bearer ", "token "} { // as after Authorization:
		if s.has(start, scheme) {
			start += len(scheme)
		}
	}
	end := start
	if s.at(start) == '{' && s.at(start+1) != '{' { // ODBC's braces may hold a semicolon
		end += max(0, strings.IndexByte(s.text[start:min(start+256, len(s.text))], '}'))
	}
	// A value with spaces in it ends at the next semicolon, where the string parts its keys so.
	rest := s.text[end:min(end+256, len(s.text))]
	if s.quote != 0 && strings.Contains(s.text[max(0, start-64):start], ";") {
		if stop := strings.IndexAny(rest, ";'\"\n"); stop > 0 {
			end += stop
		}
	}
	for end < len(s.text) && !isSpace(s.text[end]) && s.text[end] != ';' && !s.endsString(end) {
		end++
	}
	s.hide(start, end)
	s.done = end
}

// endsString reports whether there is a quote at i that is not in the middle of a value.
func (s *scanner) endsString(i int) bool {
	if !isQuote(s.at(i)) {
		return false
	}
	for isQuote(s.at(i)) {
		i++
	}
	return !isWord(s.at(i))
}
