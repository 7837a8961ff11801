package template

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/lazy"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

const longestPlaceholder = 256

// An edit replaces a span of a unit's SQL.
type edit struct {
	span source.Span
	text string
}

// apply makes edits, which are in order.
func apply(unit frontend.Unit, edits []edit) frontend.Unit {
	if len(edits) == 0 {
		return unit
	}
	var text source.Builder
	done := 0
	for _, e := range edits {
		text.Append(unit.SQL, unit.Map, source.Span{Start: done, End: e.span.Start})
		text.Write(e.text, unit.Map.Source(e.span))
		done = e.span.End
	}
	text.Append(unit.SQL, unit.Map, source.Span{Start: done, End: len(unit.SQL)})
	unit.SQL = text.String()
	unit.Map = text.Map()
	return unit
}

var (
	dollarBraces = lazy.Regexp(`^\$\{[^{}\n]+\}`)
	sqlcmd       = lazy.Regexp(`^\$\([\w.]+\)`)
	dollarName   = lazy.Regexp(`^\$[A-Za-z_]\w*`)
	snowSQL      = lazy.Regexp(`^(&\{\s*[\w.]+\s*\}|<%\s*[\w.]+\s*%>|&[A-Za-z_]\w*)`)
	braces       = lazy.Regexp(`^\{([A-Za-z_]\w*(\.\w+|\[[^\]\n]+\])*|\d*)(![rsa])?(:[^{}\s]*)?\}`)
	myBatis      = lazy.Regexp(`^#\{[\w.,= ]+\}`)
	percent      = lazy.Regexp(`^%(\(\w+\))?[sd]\b`)
	atName       = lazy.Regexp(`^@[A-Za-z_]\w*`)
	colonName    = lazy.Regexp(`^:\w+`)
	sqlcCall     = lazy.Regexp(`^(?i)sqlc\.(arg|narg|slice|embed)\s*\(\s*['"]?([\w."]+?)['"]?\s*\)`)
	sqlcQuery    = lazy.Regexp(`(?m)^(--|/\*|#)\s*name:\s*\w+\s+:\w+`)
)

// MarkPlaceholders marks the placeholders in the SQL of a file, for hole.Fill.
func MarkPlaceholders(unit frontend.Unit) frontend.Unit {
	if !hasAny(unit.SQL, commonSigns) && !hasAny(unit.SQL, dialectSigns[unit.Dialect]) {
		return unit
	}
	s := newScanner(unit)
	s.isSqlc = sqlcQuery().MatchString(unit.SQL)
	s.parses = sync.OnceValue(func() bool { return frontend.Parses(unit) })
	edits := s.scan(s.filePlaceholder)
	if s.usesBraces { // so those in its strings are placeholders too
		edits = s.scan(s.filePlaceholder)
	}
	return apply(unit, edits)
}

// A sign is a text that most plain SQL lacks, with the rarest of its bytes, which is quicker to search for.
type sign struct {
	text string
	rare byte
}

// SQL with none of these signs has no placeholders.
var (
	commonSigns  = []sign{{"{", '{'}, {"%(", '%'}, {"sqlc.", 'q'}, {"name:", ':'}}
	dollarSigns  = []sign{{" $", '$'}, {".$", '$'}, {"`$", '$'}}
	dialectSigns = map[parser.Dialect][]sign{
		parser.TSQL:       {{"$(", '$'}},
		parser.Snowflake:  {{"&", '&'}, {"<%", '%'}},
		parser.Databricks: dollarSigns,
		parser.BigQuery:   dollarSigns,
		parser.Postgres:   dollarSigns,
		parser.Redshift:   dollarSigns,
	}
	anySigns = sync.OnceValue(func() []sign {
		all := slices.Clone(commonSigns)
		for _, signs := range dialectSigns {
			all = append(all, slices.DeleteFunc(slices.Clone(signs), func(s sign) bool { return slices.Contains(all, s) })...)
		}
		return all
	})
)

func hasAny(sql string, signs []sign) bool {
	return slices.ContainsFunc(signs, func(s sign) bool {
		first := strings.IndexByte(sql, s.rare)
		return first >= 0 && strings.Contains(sql[max(0, first-len(s.text)):], s.text)
	})
}

// mayHavePlaceholders reports whether a text may have a placeholder in any dialect.
func mayHavePlaceholders(sql string) bool {
	return hasAny(sql, anySigns())
}

// MarkParameters marks the parameters in SQL that a program gives to a driver: %s, %(name)s, :name and ?.
// Drivers take a doubled percent sign for one.
func MarkParameters(unit frontend.Unit) frontend.Unit {
	if !strings.ContainsAny(unit.SQL, "%:?") {
		return unit
	}
	s := newScanner(unit)
	return apply(unit, s.scan(s.driverParameter))
}

// A place is the kind of token that an offset is in.
type place uint8

const (
	inCode place = iota
	inQuotedName
	inString
)

type scanner struct {
	sql     string
	dialect parser.Dialect
	tokens  iter.Seq[syntax.Token]
	// previous is the token before the one at hand.
	previous syntax.Token

	isSqlc, usesBraces bool
	parses             func() bool
}

func newScanner(unit frontend.Unit) *scanner {
	return &scanner{sql: unit.SQL, dialect: unit.Dialect, tokens: syntax.EachToken(syntax.Dialects[unit.Dialect], unit.SQL)}
}

// scan asks match about each offset outside comments. It returns the length of a placeholder there, or 0, and what to write.
func (s *scanner) scan(match func(at int, where place) (int, string)) []edit {
	var edits []edit
	at := 0
	s.previous = syntax.Token{}
	for token := range s.tokens {
		where := inCode
		switch {
		case token.IsString:
			where = inString
		case len(token.Text) > 1 && strings.ContainsRune("\"`[", rune(token.Text[0])):
			where = inQuotedName
		}
		for at = max(at, int(token.Start)); at < int(token.End); at++ {
			if size, text := match(at, where); size > 0 {
				edits = append(edits, edit{source.Span{Start: at, End: at + size}, text})
				at += size - 1
			}
		}
		s.previous = token
	}
	return edits
}

// match returns the length of a pattern's match at an offset.
func (s *scanner) match(pattern func() *regexp.Regexp, at int) int {
	return len(pattern().FindString(s.sql[at:min(len(s.sql), at+longestPlaceholder)]))
}

func (s *scanner) byteAt(i int) byte {
	if i < 0 || i >= len(s.sql) {
		return 0
	}
	return s.sql[i]
}

func (s *scanner) filePlaceholder(at int, where place) (int, string) {
	c := s.sql[at]
	switch {
	case c == '$':
		return s.dollar(at, where), hole.Unknown
	case c == '{':
		return s.brace(at, where), hole.Unknown
	case where == inString:
	case c == '%' && s.byteAt(at+1) == '(':
		return s.match(percent, at), hole.Value
	case (c == '&' || c == '<') && s.dialect == parser.Snowflake && s.byteAt(at-1) != '&' && where == inCode:
		return s.match(snowSQL, at), hole.Unknown
	case where == inQuotedName:
	case c == '#':
		return s.match(myBatis, at), hole.Value
	case c == '@' && s.isSqlc && s.dialect != parser.MySQL && s.byteAt(at-1) != '@' && s.byteAt(at-1) != '<':
		return s.match(atName, at), hole.Value
	case c|0x20 == 's' && !source.IsWordByte(s.byteAt(at-1)) && s.byteAt(at+len("sqlc")) == '.':
		call := sqlcCall().FindStringSubmatch(s.sql[at:min(len(s.sql), at+longestPlaceholder)])
		if call == nil {
			break
		}
		if strings.EqualFold(call[1], "embed") {
			return len(call[0]), strings.TrimSpace(call[0][strings.IndexByte(call[0], '(')+1:len(call[0])-1]) + ".*"
		}
		return len(call[0]), hole.Value
	}
	return 0, ""
}

// dollar finds ${x}, sqlcmd's $(x), and $x where it is no parameter or variable of the dialect's own.
func (s *scanner) dollar(at int, where place) int {
	switch next := s.byteAt(at + 1); {
	case next == '{' && (where != inString || s.byteAt(at-1) != '$'): // $${ opens a string
		return s.match(dollarBraces, at)
	case next == '(' && s.dialect == parser.TSQL:
		return s.match(sqlcmd, at)
	case where == inString || source.IsWordByte(s.byteAt(at-1)) || s.dialect == parser.Snowflake || s.dialect == parser.TSQL || s.dialect == parser.MySQL:
		return 0
	}
	size := s.match(dollarName, at)
	isTable := s.previous.Text == "from" || s.previous.Text == "join" || s.byteAt(at-1) == '.'
	if s.byteAt(at+size) == '.' || where == inCode && (isTable || s.dialect == parser.Databricks) {
		return size
	}
	return 0
}

// brace finds the fields of Python's format. Some dialects write structs and patterns in the same way.
func (s *scanner) brace(at int, where place) int {
	size := s.match(braces, at)
	switch {
	case size == 0:
		return 0
	case where == inString:
		if !s.usesBraces || size == len("{}") || s.sql[at+1] <= '9' {
			return 0
		}
	case where == inQuotedName || !s.parses():
		s.usesBraces = true
	default:
		return 0
	}
	return size
}

func (s *scanner) driverParameter(at int, where place) (int, string) {
	if where != inCode {
		return 0, ""
	}
	switch s.sql[at] {
	case '%':
		if s.byteAt(at+1) == '%' {
			return len("%%"), "%"
		}
		if s.byteAt(at+1) == '(' || !s.followsOperand(at) || s.byteAt(at-1) <= ' ' {
			return s.match(percent, at), hole.Value
		}
	case ':':
		if s.byteAt(at-1) != ':' && !s.followsOperand(at) && s.byteAt(at-1) != '[' {
			return s.match(colonName, at), hole.Value
		}
	case '?':
		if s.previous.Text == "in" || s.dialect == parser.Postgres && slices.Contains([]string{"=", "<", ">", "<=", ">=", "<>", "!=", ",", "("}, s.previous.Text) {
			return 1, hole.Value
		}
	}
	return 0, ""
}

// followsOperand reports whether an offset comes straight after a name, a constant or a bracket.
func (s *scanner) followsOperand(at int) bool {
	c := s.byteAt(at - 1)
	return source.IsWordByte(c) || strings.IndexByte(")]'\"`", c) >= 0
}
