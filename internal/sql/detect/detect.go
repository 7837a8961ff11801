// Package detect works out which dialect SQL is written in.
package detect

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

const (
	// maxSample is how many bytes of SQL are tried in each dialect.
	maxSample = 2 << 20
	// clue is the weight of one refused statement, and of one telltale.
	clue = 1000
)

// A Guess is the dialect that fits some SQL best.
type Guess struct {
	Dialect parser.Dialect
	// Refused counts the texts of which the dialect refuses a statement.
	Refused int
	// Telling is set when the SQL has something that is particular to the dialect.
	Telling bool
	// Mixed is set when some of the texts seem to be in another dialect, even if this one accepts them.
	Mixed bool
}

// Dialect returns the dialect of some texts, or PostgreSQL if nothing points to another.
func Dialect(texts iter.Seq[string]) parser.Dialect {
	var sample []string
	size := 0
	for text := range texts {
		sample = append(sample, text[:min(len(text), maxSample)])
		size += len(text)
		if size >= maxSample {
			break
		}
	}
	return Choose(sample, parser.Postgres).Dialect
}

// Choose returns the dialect with the fewest refused statements and the most telltales. Of several, it takes the preferred one, or else the first.
func Choose(texts []string, preferred parser.Dialect) Guess {
	found := signs{}
	each := make([]signs, len(texts))
	plain := make([]string, len(texts))
	for i, text := range texts {
		plain[i] = withoutTemplates(text)
		each[i] = signs{}
		each[i].add(plain[i])
		maps.Copy(found, each[i])
	}
	best := found.choose(plain, preferred)
	if len(texts) < 2 {
		return best
	}
	best.Mixed = slices.ContainsFunc(each, func(own signs) bool { return own.contradicts(best.Dialect) })
	if best.Telling || best.Dialect == preferred {
		return best
	}
	// A lenient dialect can take a mixture of two others, and be that of no text in it.
	votes := map[parser.Dialect]int{}
	for i := range plain {
		own := each[i].choose(plain[i:i+1], preferred).Dialect
		if own == best.Dialect {
			return best
		}
		votes[own]++
	}
	commonest := slices.MaxFunc(parser.Dialects(), func(a, b parser.Dialect) int { return votes[a] - votes[b] })
	return Guess{Dialect: commonest, Refused: len(texts) - votes[commonest], Mixed: true}
}

// choose returns the best dialect for all of some texts, whose signs these are.
func (found signs) choose(plain []string, preferred parser.Dialect) Guess {
	// Parsing only adds doubt, so most dialects are ruled out without it.
	candidates := append([]parser.Dialect{preferred}, slices.DeleteFunc(parser.Dialects(), func(d parser.Dialect) bool { return d == preferred })...)
	slices.SortStableFunc(candidates, func(a, b parser.Dialect) int {
		return cmp.Compare(found.doubt(a, preferred), found.doubt(b, preferred))
	})
	var best Guess
	least := 0
	for i, d := range candidates {
		doubt := found.doubt(d, preferred)
		if i > 0 && doubt >= least {
			break
		}
		guess := Guess{Dialect: d, Telling: doubt < 0}
		for _, text := range plain {
			if refused := refusals(d, text); refused > 0 {
				doubt += refused
				guess.Refused++
			}
		}
		if i == 0 || doubt < least {
			best = guess
			least = doubt
		}
	}
	return best
}

// Suggested returns the dialect whose own types and functions some texts use most, if they use any. It parses nothing.
func Suggested(texts []string) (best parser.Dialect, ok bool) {
	found := signs{}
	for _, text := range texts {
		found.add(text)
	}
	best = slices.MinFunc(parser.Dialects(), func(a, b parser.Dialect) int { return cmp.Compare(found.doubt(a, a), found.doubt(b, b)) })
	return best, found.doubt(best, best) < 0
}

// refusals weighs the statements of a text that a dialect refuses. One that is cut wrongly may swallow the rest, so size counts too.
func refusals(d parser.Dialect, text string) (weight int) {
	syntax.Lend(syntax.Dialects[d], text, func(statements []syntax.Unit) {
		for _, s := range statements {
			if s.Err() != nil {
				weight += clue + int(s.Span().End-s.Span().Start)
			}
		}
	})
	return weight
}

// withoutTemplates puts a name in the place of each template's value, and leaves out its statements and comments.
func withoutTemplates(text string) string {
	tags := [...]struct{ open, close, standIn string }{{"{{", "}}", "x"}, {"{%", "%}", " "}, {"{#", "#}", " "}, {"${", "}", "x"}, {"%(", ")s", "x"}}
	for _, tag := range tags {
		var b strings.Builder
		for {
			before, inside, opens := strings.Cut(text, tag.open)
			_, after, closes := strings.Cut(inside, tag.close)
			if !opens || !closes {
				break
			}
			b.WriteString(before)
			b.WriteString(tag.standIn)
			text = after
		}
		if b.Len() > 0 {
			text = b.String() + text
		}
	}
	return text
}

// Named returns the dialect that a word of a path names, as in "migrations/mysql" or "load.bq.sql". The last such word decides.
func Named(path string) (parser.Dialect, bool) {
	short := map[string]parser.Dialect{
		"pg": parser.Postgres, "psql": parser.Postgres, "pgsql": parser.Postgres, "plpgsql": parser.Postgres, "bq": parser.BigQuery, "bqsql": parser.BigQuery,
		"hql": parser.Databricks, "hive": parser.Databricks, "sparksql": parser.Databricks, "snowsql": parser.Snowflake,
	}
	words := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r < 'a' || r > 'z' })
	for _, word := range slices.Backward(words) {
		if d, ok := short[word]; ok {
			return d, true
		}
		for i, d := range syntax.Dialects {
			if d.Name == word || slices.Contains(d.Aliases, word) {
				return parser.Dialect(i), true
			}
		}
	}
	return 0, false
}
