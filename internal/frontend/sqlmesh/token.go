package sqlmesh

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

type kind uint8

const (
	space      kind = iota // also a comment
	word                   // a keyword, a number or a name, which may hold macro variables
	quotedName             // in double quotes, backticks or brackets
	quotedText
	symbol
	jinjaQuery     // all that is between JINJA_QUERY_BEGIN and JINJA_END
	jinjaStatement // likewise for JINJA_STATEMENT_BEGIN
	nothing        // what a macro that gives no SQL leaves behind
)

// A token is a piece of SQL, and the place in the file that it comes from.
type token struct {
	kind kind
	text string
	span source.Span
	// certainty says whether a condition can rest on it.
	certainty certainty
}

type certainty uint8

const (
	constant   certainty = iota
	configured           // the value of a variable, which a run can override
	varying              // it only stands in for a value that differs from run to run
)

// tokens are an expression, a statement or a file.
type tokens []token

// A lexicon says how a dialect quotes and comments. The parser has the last word: this need only find macros and the ends of statements.
type lexicon struct {
	backslashes, hashComments, slashComments, doubleQuotedText, bracketNames bool
}

func lexiconOf(dialect string) lexicon {
	in := func(names string) bool { return slices.Contains(strings.Fields(names), dialect) }
	return lexicon{
		backslashes:      in("bigquery mysql snowflake databricks redshift"),
		hashComments:     in("bigquery mysql"),
		slashComments:    in("snowflake"),
		doubleQuotedText: in("bigquery mysql databricks"),
		bracketNames:     in("tsql"),
	}
}

// lex cuts a text into tokens, whose spans are in that text.
func (l lexicon) lex(text string) (all tokens) {
	for at := 0; at < len(text); {
		kind, length := l.next(text[at:])
		t := token{kind: kind, text: text[at : at+length], span: source.Span{Start: at, End: at + length}}
		at += length
		if t.is("jinja_query_begin") || t.is("jinja_statement_begin") {
			t, at = jinjaBlock(text, t)
		}
		all = append(all, t)
	}
	return all
}

// jinjaBlock returns the template after an opening word, and the offset after the word that closes it.
func jinjaBlock(text string, opening token) (block token, end int) {
	const closing = "JINJA_END"
	block.kind = jinjaStatement
	if opening.is("jinja_query_begin") {
		block.kind = jinjaQuery
	}
	start := len(text) - len(strings.TrimPrefix(strings.TrimLeft(text[opening.span.End:], " \t\r\n"), ";"))
	end = start
	for end < len(text) && !strings.EqualFold(text[end:min(end+len(closing), len(text))], closing) {
		end++
	}
	block.text = text[start:end]
	block.span = source.Span{Start: start, End: end}
	return block, min(end+len(closing), len(text))
}

// next returns the kind and the length of the token that text starts with.
func (l lexicon) next(text string) (kind, int) {
	has := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	switch c := text[0]; {
	case c <= ' ':
		return space, max(1, len(text)-len(strings.TrimLeft(text, " \t\r\n")))
	case has("--") || l.hashComments && c == '#' || l.slashComments && has("//"):
		return space, through(text, 1, "\n", false)
	case has("/*"):
		return space, through(text, 2, "*/", false)
	case has("{#"): // SQLMesh takes Jinja's comments in any SQL
		return space, through(text, 2, "#}", false)
	case has("$$"):
		return quotedText, through(text, 2, "$$", false)
	case l.doubleQuotedText && (has(`'''`) || has(`"""`)):
		return quotedText, through(text, 3, text[:3], true)
	case c == '\'' || c == '"' && l.doubleQuotedText:
		return quotedText, quotedLength(text, l.backslashes)
	case c == '"' || c == '`':
		return quotedName, quotedLength(text, false)
	case c == '[' && l.bracketNames && !strings.ContainsAny(text[:through(text, 1, "]", false)], ",'@("):
		return quotedName, through(text, 1, "]", false)
	case wordLength(text) > 0:
		return word, wordLength(text)
	}
	for _, operator := range []string{"->>", "->", ":=", "::", "<=", ">=", "<>", "!=", "==", "@@"} {
		if has(operator) {
			return symbol, len(operator)
		}
	}
	return symbol, 1
}

// through returns the offset after the first closer from an offset, or else the text's length.
func through(text string, from int, closer string, backslashes bool) int {
	for i := from; i < len(text); i++ {
		if backslashes && text[i] == '\\' {
			i++
		} else if strings.HasPrefix(text[i:], closer) {
			return i + len(closer)
		}
	}
	return len(text)
}

// quotedLength steps over a quoted text, in which the quote may be doubled.
func quotedLength(text string, backslashes bool) int {
	end := through(text, 1, text[:1], backslashes)
	for end < len(text) && text[end] == text[0] {
		end = through(text, end+1, text[:1], backslashes)
	}
	return end
}

func wordLength(text string) int {
	i := 0
	for i < len(text) {
		if source.IsWordByte(text[i]) {
			i++
		} else if _, length := variableAt(text[i:]); length > 0 {
			i += length
		} else {
			break
		}
	}
	return i
}

// variableAt reads the "@name" or "@{name}" that text starts with. The length is 0 if there is none.
func variableAt(text string) (name string, length int) {
	if !strings.HasPrefix(text, "@") {
		return "", 0
	}
	rest, braced := strings.CutPrefix(text[1:], "{")
	end := 0
	for end < len(rest) && source.IsWordByte(rest[end]) {
		end++
	}
	switch {
	case end == 0 || braced && !strings.HasPrefix(rest[end:], "}"):
		return "", 0
	case braced:
		return strings.ToLower(rest[:end]), end + len("@{}")
	}
	return strings.ToLower(rest[:end]), end + len("@")
}

// is reports whether the token is a symbol, or a word in any letter case.
func (t token) is(texts ...string) bool {
	return (t.kind == word || t.kind == symbol) && slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(t.text, text) })
}

// macro returns the name of the token if it is just "@name", in lower case, and otherwise "".
func (t token) macro() string {
	if name, length := variableAt(t.text); t.kind == word && length == len(t.text) && t.text[1] != '{' {
		return name
	}
	return ""
}

// bare returns the token's text without its quotes.
func (t token) bare() string {
	if t.kind != quotedName && t.kind != quotedText || len(t.text) < 2 {
		return t.text
	}
	quote := t.text[len(t.text)-1:]
	inside := t.text[1 : len(t.text)-1]
	if quote == "$" || strings.HasPrefix(t.text, quote+quote+quote) && len(t.text) >= 6 && strings.HasSuffix(t.text, quote+quote+quote) {
		return strings.Trim(t.text, quote)
	}
	return strings.NewReplacer(quote+quote, quote, `\`+quote, quote).Replace(inside)
}

// trim drops the spaces and comments at both ends.
func (ts tokens) trim() tokens {
	for len(ts) > 0 && ts[0].kind == space {
		ts = ts[1:]
	}
	for len(ts) > 0 && ts[len(ts)-1].kind == space {
		ts = ts[:len(ts)-1]
	}
	return ts
}

// solid returns the tokens without spaces, comments and what macros left behind.
func (ts tokens) solid() tokens {
	return slices.DeleteFunc(slices.Clone(ts), func(t token) bool { return t.kind == space || t.kind == nothing })
}

// at returns the token at an index, or an empty one.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// skip returns the index of the nearest token from i, in a direction, that is no space.
func (ts tokens) skip(i, step int) int {
	for i >= 0 && i < len(ts) && ts[i].kind == space {
		i += step
	}
	return i
}

func (t token) nesting() int {
	switch {
	case t.kind != symbol:
		return 0
	case t.is("(", "[", "{"):
		return 1
	case t.is(")", "]", "}"):
		return -1
	}
	return 0
}

// closer returns the index of the bracket that closes the one at i, or -1.
func (ts tokens) closer(i int) int {
	depth := 0
	for j := i; j < len(ts); j++ {
		depth += ts[j].nesting()
		if depth == 0 {
			return j
		}
	}
	return -1
}

// cut splits the tokens at the first of some separators that is outside all brackets.
func (ts tokens) cut(separators ...string) (before, after tokens, found bool) {
	depth := 0
	for i, t := range ts {
		if depth == 0 && t.is(separators...) {
			return ts[:i].trim(), ts[i+1:].trim(), true
		}
		depth += t.nesting()
	}
	return ts.trim(), nil, false
}

// split returns the parts between separators that are not empty.
func (ts tokens) split(separator string) (parts []tokens) {
	for more := true; more; {
		var part tokens
		part, ts, more = ts.cut(separator)
		if len(part) > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// inside returns what is between the brackets that enclose all the tokens, or follow their first word.
func (ts tokens) inside() (tokens, bool) {
	ts = ts.trim()
	open := 0
	if ts.at(0).kind == word {
		open = ts.skip(1, 1)
	}
	if ts.at(open).nesting() != 1 || ts.closer(open) != len(ts)-1 {
		return ts, false
	}
	return ts[open+1 : len(ts)-1], true
}

// items reads an array, a tuple, a list with commas or one value.
func (ts tokens) items() []tokens {
	ts = ts.trim()
	first := ts.at(0)
	if len(ts) == 1 && first.kind == quotedName && first.text[0] == '[' { // T-SQL reads an array of one name as a name
		first.text = first.bare()
		first.kind = word
		return []tokens{{first}}
	}
	if first.kind != word || first.is("array") {
		ts, _ = ts.inside()
	}
	return slices.DeleteFunc(ts.split(","), func(item tokens) bool { return len(item.solid()) == 0 })
}

// String returns the tokens as they are written, with one space for each run of spaces and comments.
func (ts tokens) String() string {
	var b strings.Builder
	for i, t := range ts {
		if t.kind != space {
			b.WriteString(t.text)
		} else if i == 0 || ts[i-1].kind != space {
			b.WriteByte(' ')
		}
	}
	return b.String()
}

// bare returns what the tokens spell, without quotes or spaces.
func (ts tokens) bare() string {
	var b strings.Builder
	for _, t := range ts.solid() {
		b.WriteString(t.bare())
	}
	return b.String()
}

// span covers all the tokens, which must be of one stretch of the file.
func (ts tokens) span() source.Span {
	return source.Span{Start: ts.at(0).span.Start, End: ts.at(len(ts) - 1).span.End}
}
