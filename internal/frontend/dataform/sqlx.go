package dataform

import (
	"regexp"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
)

// A sqlx is a .sqlx file, cut into its blocks.
type sqlx struct {
	// config is the object after the word config, with its braces. It is empty if there is none.
	config source.Span
	// scripts are the insides of the js blocks.
	scripts                    []source.Span
	body, where, before, after []piece
	// placeholders are the expressions between "${" and "}", in all blocks.
	placeholders []source.Span
	// unclosed is where a block opens that never closes, or nil.
	unclosed *source.Span
}

type pieceKind uint8

const (
	literal     pieceKind = iota
	placeholder           // "${...}"
	separator             // a line of "---", between statements
)

// A piece is a stretch of a block of SQL.
type piece struct {
	kind pieceKind
	span source.Span
	// index is a placeholder's position in sqlx.placeholders.
	index int
}

// A scanner cuts a file as Dataform's lexer does, quirks included: a block opens only at
// its word, one space and a brace, and neither "#" nor a backtick hides a quote.
type scanner struct {
	text string
	at   int
	file *sqlx
}

var inputBlock = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^input "[\w-]+"(?:,\s*"[\w-]+")* \{`) })

func parseSQLX(text string) *sqlx {
	s := &scanner{text: text, file: &sqlx{}}
	s.file.body = s.sql(true)
	return s.file
}

func (s *scanner) has(prefix string) bool { return strings.HasPrefix(s.text[s.at:], prefix) }

// sql reads to the end of the file or, inside a block, to its closing brace.
func (s *scanner) sql(top bool) (pieces []piece) {
	opening := source.Span{Start: max(s.at-1, 0), End: s.at}
	start := s.at
	cut := func(end int, others ...piece) {
		pieces = append(pieces, piece{span: source.Span{Start: start, End: end}})
		pieces = append(pieces, others...)
		start = s.at
	}
	quote := ""
	for s.at < len(s.text) {
		here := s.at
		switch {
		case s.has("${"):
			cut(here, s.placeholder())
		case quote != "":
			quote = s.inString(quote)
		case s.has("--"):
			s.at = lineEnd(s.text, here)
			if strings.TrimSpace(s.text[here:s.at]) == "---" {
				cut(here, piece{kind: separator, span: source.Span{Start: here, End: s.at}})
			}
		case s.has("/*"):
			s.at = commentEnd(s.text, here)
		case s.has(`'''`) || s.has(`"""`):
			s.at += 3
			quote = s.text[here:s.at]
		case s.has("'") || s.has(`"`):
			s.at++
			quote = s.text[here:s.at]
		case !top && s.has("}"):
			s.at++
			cut(here)
			return pieces
		case top && s.block():
			cut(here)
		default:
			s.at++
		}
	}
	if !top {
		s.noteUnclosed(opening)
	}
	cut(len(s.text))
	return pieces
}

// inString takes one step in a string, and returns its quote, or "" once it has ended.
func (s *scanner) inString(quote string) string {
	switch {
	case s.has(`\\`) || len(quote) == 1 && s.has(`\`+quote):
		s.at += 2
	case s.has(quote):
		s.at += len(quote)
		return ""
	default:
		s.at++
	}
	return quote
}

// block reads the block that opens here, and reports whether there is one.
func (s *scanner) block() bool {
	opens := func(word string) bool {
		if !s.has(word) || !strings.HasPrefix(s.text[s.at+len(word):], " {") {
			return false
		}
		s.at += len(word) + len(" {")
		return true
	}
	switch {
	case opens("config"):
		inside := s.script()
		s.file.config = source.Span{Start: inside.Start - 1, End: s.at}
	case opens("js"):
		s.file.scripts = append(s.file.scripts, s.script())
	case opens("incremental_where"):
		s.file.where = s.sql(false)
	case opens("pre_operations"):
		s.file.before = s.sql(false)
	case opens("post_operations"):
		s.file.after = s.sql(false)
	case s.has(`input "`) && inputBlock().MatchString(s.text[s.at:]):
		s.at += len(inputBlock().FindString(s.text[s.at:]))
		s.sql(false) // the made-up rows of a unit test
	default:
		return false
	}
	return true
}

func (s *scanner) placeholder() piece {
	start := s.at
	s.at += len("${")
	s.file.placeholders = append(s.file.placeholders, s.script())
	return piece{kind: placeholder, span: source.Span{Start: start, End: s.at}, index: len(s.file.placeholders) - 1}
}

// script reads JavaScript up to the brace that closes the one before it, and returns the inside.
func (s *scanner) script() source.Span {
	start := s.at
	end := scanScript(s.text, start, nil)
	if end == len(s.text) {
		s.noteUnclosed(source.Span{Start: start - 1, End: start})
	}
	s.at = min(end+1, len(s.text))
	return source.Span{Start: start, End: end}
}

func (s *scanner) noteUnclosed(opening source.Span) {
	if s.file.unclosed == nil {
		s.file.unclosed = &opening
	}
}

// scanScript returns the offset of the first brace from start that closes nothing, or else the text's
// length. It gives found, unless that is nil, each stretch of a string that holds no escape or placeholder.
func scanScript(text string, start int, found func(source.Span)) int {
	var open []byte // braces and backticks
	for i := start; i < len(text); i++ {
		if last := len(open) - 1; last >= 0 && open[last] == '`' {
			end := i + strings.IndexAny(text[i:], "`\\$\r")
			if end < i {
				break
			}
			if found != nil {
				found(source.Span{Start: i, End: end})
			}
			i = end
			switch {
			case text[i] == '`':
				open = open[:last]
			case text[i] == '\\':
				i++
			case strings.HasPrefix(text[i:], "${"):
				open = append(open, '{')
				i++
			}
			continue
		}
		switch c := text[i]; {
		case c == '}' && len(open) == 0:
			return i
		case c == '}':
			open = open[:len(open)-1]
		case c == '{' || c == '`':
			open = append(open, c)
		case strings.HasPrefix(text[i:], "//"):
			i = lineEnd(text, i)
		case strings.HasPrefix(text[i:], "/*"):
			i = commentEnd(text, i) - 1
		case c == '\'' || c == '"':
			end := closingQuote(text, i)
			if found != nil && end > i {
				found(source.Span{Start: i + 1, End: end})
			}
			i = end
		}
	}
	return len(text)
}

// closingQuote returns the offset of the quote that closes the one at i on its line, or else i.
func closingQuote(text string, i int) int {
	for j := i + 1; j < len(text) && text[j] != '\n'; j++ {
		switch text[j] {
		case '\\':
			j++
		case text[i]:
			return j
		}
	}
	return i
}

func lineEnd(text string, i int) int {
	if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(text)
}

// commentEnd returns the offset after the comment that opens at i, or else the text's length.
func commentEnd(text string, i int) int {
	if n := strings.Index(text[i+2:], "*/"); n >= 0 {
		return i + n + len("/**/")
	}
	return len(text)
}
