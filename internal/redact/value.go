package redact

import "strings"

// connectors are the words that may stand between a name and its secret.
var connectors = []string{"by", "as", "to", "with", "using", "via", "is", "default", "like", "in", "replace", "password", "not"}

// hideValue hides what the name in text[start:end] is given, if it is given anything.
func (s *scanner) hideValue(name string, start, end int) {
	i, quoted := s.skipClosingQuote(start, end)
	bare := name == "bearer" || name == "password" && s.inAccount && !s.inQuery || s.isClientVariable(start)
	const most = 8 // as in IDENTIFIED WITH plugin BY 'x', or @password nvarchar(50) = 'x'
	for range most {
		i = s.skipSpace(i)
		c := s.at(i)
		switch {
		case i >= len(s.text):
			return
		case s.literalStart(i) >= 0:
			s.hideLiterals(i)
			return
		case c == ':' && s.at(i+1) == ':':
			return
		case c == '=' || c == ':' || c == '<' && s.at(i+1) == '>' || c == '!':
			tight := i == end && !isSpace(s.at(i+1))
			setting := !s.inQuery || strings.Count(name, ".") >= 3
			bare = !s.inCode(start) || setting && c == '=' || tight && s.quoteOnLine
			i += len(s.text[i:]) - len(strings.TrimLeft(s.text[i:], "=:<>!"))
		case c == ',' && quoted && (s.at(start-1) != '"' || s.isArgument(start-1)):
			quoted = false
			i++
		case c == ',' || c == ')':
			s.listsSecret = s.listsSecret || i <= end+2
			return
		case c == '(':
			i = s.hideGroup(name, i)
		case s.has(i, "0x"):
			s.hide(i, s.wordEnd(i))
			return
		case s.has(i, "for") && isSpace(s.at(i+3)): // SET PASSWORD FOR 'user'@'host' = 'x'
			rest := s.text[i:min(i+256, len(s.text))]
			i += max(strings.IndexByte(rest, '='), 3)
		case s.has(i, "as ") && s.inQuery && name != "credentials" && name != "identified": // an alias follows
			return
		case s.isConnector(i) && s.at(i-1) != '=':
			bare = name == "identified" && s.has(i, "by")
			i = s.skipPlugin(name, i)
		case isWord(c) && s.at(s.wordEnd(i)) == '(' && s.inCode(start):
			i = s.wordEnd(i)
		case bare:
			s.hideBare(i)
			return
		case isWord(c) && s.isDeclaration(start, i):
			i = s.wordEnd(i)
		default:
			return
		}
	}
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
	for _, prefix := range []string{"text", "string", "varchar", "nvarchar", "char", "nchar", "sysname", "constant", "bytes", "varbinary", "varying"} {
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
	for limit := i + farthest; i < limit; {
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
	if rest := s.text[end:min(end+256, len(s.text))]; s.quote != 0 && strings.Contains(s.text[max(0, start-64):start], ";") {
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
