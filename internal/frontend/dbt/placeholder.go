package dbt

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// An unknown value that stands as an expression becomes a subquery on this table, so that the
// resolver tells which outputs it reaches. The subquery is no longer than the placeholder, and spans stay true.
const (
	placeholderName    = "_u_"
	placeholderValue   = "_v" // any SQL at all
	placeholderLiteral = "_q" // a string that holds a query's result
)

func placeholderTable(opts resolver.Options) *resolver.Table {
	return &resolver.Table{
		Database: opts.Database, Schema: opts.Schema, Name: placeholderName,
		Columns: []resolver.Column{{Name: placeholderValue}, {Name: placeholderLiteral}},
	}
}

func subquery(column string) string { return "(select " + column + " from " + placeholderName + ")" }

func (q *Query) isPlaceholder(span parser.Span) bool {
	return q.text(span) == subquery(placeholderValue)
}

// A site is a placeholder in SQL, and what to put there, most cautious first.
type site struct {
	start, end int
	options    []string
}

// lend parses SQL for a caller that is done with the trees when use returns.
func lend(d parser.Dialect, sql string, use func([]parser.Statement)) {
	syntax.Lend(syntax.Dialects[d], sql, func(units []syntax.Unit) {
		parsed := make([]parser.Statement, len(units))
		for i, u := range units {
			parsed[i] = parser.Statement(u)
		}
		use(parsed)
	})
}

// parseWithPlaceholders lends use the SQL as it was parsed, and its trees. Where the
// grammar allows no subquery, a placeholder is tried as a number and then as a word.
func parseWithPlaceholders(d parser.Dialect, sql string, use func(string, []parser.Statement)) {
	var sites []site
	if strings.Contains(sql, jinja.UnknownPrefix) || strings.Contains(sql, strings.ToUpper(jinja.UnknownPrefix)) {
		sites = findSites(sql, d == parser.BigQuery || d == parser.Databricks || d == parser.MySQL)
	}
	if len(sites) == 0 {
		lend(d, sql, func(parsed []parser.Statement) { use(sql, parsed) })
		return
	}
	const mostTries = 200
	for try, done := 0, false; !done; try++ {
		text := []byte(sql)
		for _, s := range sites {
			copy(text[s.start:s.end], s.options[0]+strings.Repeat(" ", s.end-s.start))
		}
		tried := string(text)
		lend(d, tried, func(parsed []parser.Statement) {
			blamed := -1
			for _, statement := range slices.Backward(parsed) {
				if err, ok := errors.AsType[*parser.Error](statement.Err()); ok {
					blamed = sort.Search(len(sites), func(i int) bool { return sites[i].start > int(err.Span.End) }) - 1
				}
			}
			done = blamed < 0 || len(sites[blamed].options) == 1 || try == mostTries
			if done {
				use(tried, parsed)
			} else {
				sites[blamed].options = sites[blamed].options[1:]
			}
		})
	}
}

// findSites finds the placeholders that stand alone, and the strings that hold a query's result.
func findSites(sql string, doubleQuotedStrings bool) (sites []site) {
	previous := ""
	for i := 0; i < len(sql); {
		if sql[i] <= ' ' {
			i++
			continue
		}
		end, long := longStringEnd(sql, i, doubleQuotedStrings)
		if !long {
			end = tokenEnd(sql, i)
		}
		token := sql[i:end]
		isComment := strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*")
		if !isComment && len(token) >= len(jinja.UnknownText) {
			isString := long || token[0] == '\'' || token[0] == '"' && doubleQuotedStrings
			isName := isOneOf(previous, ".", "as", "from", "join") || strings.HasPrefix(sql[end:], ".")
			if options := standIns(token, isString, isName); options != nil {
				sites = append(sites, site{i, end, options})
			}
		}
		if !isComment {
			previous = token
		}
		i = end
	}
	return sites
}

// standIns returns what to try in the place of a token, or nil if it is no placeholder that stands alone.
func standIns(token string, isString, isName bool) []string {
	if !isString && !isOneOf(token[:1], "g") && (token[0] < '0' || token[0] > '9') { // a long name, which many are
		return nil
	}
	switch lower := strings.ToLower(token); {
	case isString:
		if strings.Contains(lower, compile.Queried) {
			return []string{subquery(placeholderLiteral), token}
		}
	case isName:
	case strings.Trim(strings.ReplaceAll(lower, jinja.Harmless, "1"), "0123456789") == "":
		return []string{"1", token}
	case lower == jinja.UnknownText || lower == compile.Queried:
		return []string{subquery(placeholderValue), "1", token}
	}
	return nil
}

// longStringEnd steps over a string between dollars or tripled quotes, if it holds a query's result.
func longStringEnd(sql string, i int, tripled bool) (end int, ok bool) {
	rest, mark := sql[i:], ""
	if rest[0] == '$' && len(rest) > 1 {
		if tagEnd := tokenEnd(rest, 1); rest[1] == '$' {
			mark = "$$"
		} else if strings.HasPrefix(rest[tagEnd:], "$") {
			mark = rest[:tagEnd+1]
		}
	} else if tripled && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''")) {
		mark = rest[:3]
	}
	if mark == "" {
		return 0, false
	}
	body, _, closed := strings.Cut(rest[len(mark):], mark)
	return i + len(body) + 2*len(mark), closed && strings.Contains(strings.ToLower(body), compile.Queried)
}

// tokenEnd steps over a word, a comment, a quoted text or one other byte. It need not be exact: the parser has the last word.
func tokenEnd(sql string, i int) int {
	through := func(closer string) int {
		if n := strings.Index(sql[i+1:], closer); n >= 0 {
			return i + 1 + n + len(closer)
		}
		return len(sql)
	}
	switch c := sql[i]; {
	case source.IsWordByte(c):
		for i < len(sql) && source.IsWordByte(sql[i]) {
			i++
		}
		return i
	case strings.HasPrefix(sql[i:], "--"):
		return through("\n")
	case strings.HasPrefix(sql[i:], "/*"):
		return through("*/")
	case c == '\'' || c == '"' || c == '`':
		return through(string(c))
	}
	return i + 1
}

// tokens yields the words, strings and signs of SQL, without spaces and comments.
func tokens(sql string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(sql); {
			if sql[i] <= ' ' {
				i++
				continue
			}
			token := sql[i:tokenEnd(sql, i)]
			i += len(token)
			if !strings.HasPrefix(token, "--") && !strings.HasPrefix(token, "/*") && !yield(token) {
				return
			}
		}
	}
}

// isPartOf reports whether the query is another with some tokens left out.
func (q *Query) isPartOf(whole *Query) bool {
	rest := slices.Collect(tokens(q.variant.Text))
	for token := range tokens(whole.variant.Text) {
		if len(rest) > 0 && rest[0] == token {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

// valuesNamed returns the values that would make columns named after a query's result, as
// by a pivot, have the names that the SQL reads and nothing owns.
func (q *Query) valuesNamed() (values []string) {
	var missing []string
	for _, s := range q.statements {
		for _, p := range s.Problems {
			if name := strings.ToLower(q.bareName(p.Span)); p.Kind == resolver.Unresolved && patternOf(name) == name {
				missing = append(missing, name)
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	shortest := map[string]string{} // the closest fit
	previous := ""
	for token := range tokens(strings.ToLower(q.variant.Text)) {
		prefix, suffix, ok := strings.Cut(strings.Trim(token, "\"`"), compile.Queried)
		for _, name := range missing {
			if ok && previous == "as" && len(name) > len(prefix)+len(suffix) && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
				if value := name[len(prefix) : len(name)-len(suffix)]; shortest[name] == "" || len(value) < len(shortest[name]) {
					shortest[name] = value
				}
			}
		}
		previous = token
	}
	return slices.Sorted(maps.Values(shortest))
}
