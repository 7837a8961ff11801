// Package detect works out which dialect SQL is written in.
package detect

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/parser"
)

const (
	// maxSample is how many bytes of SQL are tried in each dialect.
	maxSample = 2 << 20
	// clue is the weight of one refused statement, and of one telltale word.
	clue = 1000
)

// telltales are types and functions that hardly anyone writes in another dialect. The parser takes
// any such name anywhere, so by refusals alone one typo would choose the most lenient dialect.
var telltales = map[parser.Dialect]string{
	parser.Postgres:   "bigserial jsonb tsvector citext regclass jsonb_build_object jsonb_agg jsonb_array_elements jsonb_each_text",
	parser.MySQL:      "auto_increment innodb longtext mediumtext utf8mb4 str_to_date",
	parser.Snowflake:  "timestamp_tz object_construct div0 to_varchar try_to_number seq4",
	parser.BigQuery:   "int64 float64 bignumeric safe_divide safe_cast format_date generate_date_array _table_suffix",
	parser.Databricks: "zorder collect_list collect_set named_struct",
	parser.Redshift:   "distkey sortkey diststyle",
	parser.DuckDB:     "hugeint read_parquet read_csv_auto",
	parser.Trino:      "approx_distinct date_parse from_iso8601_timestamp",
	parser.TSQL:       "datetime2 uniqueidentifier nolock nocount",
}

// wordsAndText matches words, and the comments and strings whose words are no evidence.
var wordsAndText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`--.*|(?s:/\*.*?\*/)|'[^']*'|\w+`) })

// Dialect returns the dialect with the fewest refused statements and the most telltale words: of several, the first.
func Dialect(texts iter.Seq[string]) parser.Dialect {
	dialects := parser.Dialects()
	doubt := make([]int, len(dialects))
	words := map[string]bool{}
	size := 0
	for text := range texts {
		text = text[:min(len(text), maxSample)]
		for i, dialect := range dialects {
			for _, s := range parser.Parse(dialect, text) {
				if s.Err() != nil {
					// A statement that is cut wrongly may swallow the rest, so size counts too.
					doubt[i] += clue + int(s.Span().End-s.Span().Start)
				}
			}
		}
		for _, word := range wordsAndText().FindAllString(strings.ToLower(text), -1) {
			words[word] = true
		}
		size += len(text)
		if size >= maxSample {
			break
		}
	}
	for i, dialect := range dialects {
		for word := range strings.FieldsSeq(telltales[dialect]) {
			if words[word] {
				doubt[i] -= clue
			}
		}
	}
	return dialects[slices.Index(doubt, slices.Min(doubt))]
}
