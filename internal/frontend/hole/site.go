package hole

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A site is a mark in the SQL, and what the tokens around it say.
type site struct {
	// span is in the SQL as it was given, and filled in the SQL as it is being tried.
	span, filled source.Span
	// options are the stand-ins to try, the likeliest first.
	options []standIn
	chosen  int
	// best is the option with which the parser got furthest past the site.
	best, furthest int
	settled        bool

	isValue   bool // the mark is Value
	inString  bool
	inComment bool
	qualifies bool   // a dot follows the name that it is in
	after     string // the token before that name
	clause    string // the keyword of the clause that it is in
}

// findMarks returns the spans of the marks, in any letter case.
func findMarks(sql string) []source.Span {
	var marks []source.Span
	for i := 0; i+len(Unknown) <= len(sql); i++ {
		if sql[i]|0x20 == Unknown[0] && strings.EqualFold(sql[i:i+len(jinja.UnknownPrefix)], jinja.UnknownPrefix) {
			marks = append(marks, source.Span{Start: i, End: i + len(Unknown)})
			i += len(Unknown) - 1
		}
	}
	return marks
}

// findSites gives each mark its stand-ins.
func findSites(d parser.Dialect, sql string) []site {
	marks := findMarks(sql)
	tokens := tokensOf(syntax.Dialects[d], sql)
	sites := make([]site, 0, len(marks))
	place := newPosition(d)
	next := 0
	for _, mark := range marks {
		if len(sites) > 0 && mark.Start < sites[len(sites)-1].span.End {
			continue // in a string that is replaced whole
		}
		for next < len(tokens) && int(tokens[next].End) <= mark.Start {
			place.pass(tokens[next])
			next++
		}
		s := site{span: mark, options: []standIn{name}, isValue: strings.EqualFold(sql[mark.Start:mark.End], Value)}
		s.clause = place.clause()
		s.after = wordBeforeName(tokens, next)
		s.qualifies = dotFollows(sql[mark.End:])
		switch {
		case next == len(tokens) || int(tokens[next].Start) > mark.Start:
			s.inComment = true
		case tokens[next].IsString:
			s.inString = true
			if place.comparesValue() {
				// As a constant, it would prove things about a row that its real value may not.
				s.span = source.Span{Start: int(tokens[next].Start), End: int(tokens[next].End)}
				s.options = []standIn{{parameter(d), asValue}, emptyText}
			}
		case standsAlone(sql, mark, tokens[next]):
			s.options = place.options(s.isValue, tokenText(tokens, next+1))
		}
		sites = append(sites, s)
	}
	return sites
}

// tokensOf is syntax.Tokens, with those of a routine's body in the place of its dollar-quoted string.
func tokensOf(d *syntax.Dialect, sql string) []syntax.Token {
	var all []syntax.Token
	for _, token := range syntax.Tokens(d, sql) {
		isBody := token.IsString && token.Text[0] == '$' && slices.Contains([]string{"as", "do", "immediate", "plpgsql"}, tokenText(all, len(all)-1))
		if !isBody || !In(token.Text) {
			all = append(all, token)
			continue
		}
		tag := strings.IndexByte(token.Text[1:], '$') + len("$$")
		all = append(all, syntax.Token{Span: syntax.Span{Start: token.Start, End: token.Start}, Text: ";"})
		for _, inner := range syntax.Tokens(d, token.Text[tag:len(token.Text)-tag]) {
			inner.Start += token.Start + int32(tag)
			inner.End += token.Start + int32(tag)
			all = append(all, inner)
		}
	}
	return all
}

func tokenText(tokens []syntax.Token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].Text
}

// wordBeforeName returns the token before the dotted name that ends at or runs through tokens[i].
func wordBeforeName(tokens []syntax.Token, i int) string {
	for tokenText(tokens, i-1) == "." {
		i -= 2
	}
	return tokenText(tokens, i-1)
}

// dotFollows reports whether the name that goes on in rest qualifies another.
func dotFollows(rest string) bool {
	const longestName = 256
	for i := range min(len(rest), longestName) {
		if !source.IsWordByte(rest[i]) && rest[i] != '-' {
			return strings.HasPrefix(strings.TrimLeft(rest[i:], "\"`]"), ".")
		}
	}
	return false
}

// standsAlone reports whether a mark is a whole token, and no part of a dotted name.
func standsAlone(sql string, mark source.Span, token syntax.Token) bool {
	if int(token.Start) != mark.Start || int(token.End) != mark.End {
		return false
	}
	return !strings.HasSuffix(sql[:mark.Start], ".") && !dotFollows(sql[mark.End:])
}
