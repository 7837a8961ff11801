package detect

import (
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/parser"
)

// These signs are no words.
const (
	backticks     = "`name`"
	dottedName    = "`dataset.table`"
	bracketedName = "[schema].[table]"
	doubleQuotes  = `"name"`
	// quotedText is something in double quotes that hardly anyone would call a column.
	quotedText = `"%text%"`
	fromClause = "from"
	colonCast  = "::"
	// setting is a variable of the server in a select list.
	setting = "@@name"
)

// telltales are types and functions that hardly anyone writes in another dialect. The parser takes
// any such name anywhere, so by refusals alone one typo would choose the most lenient dialect.
var telltales = map[parser.Dialect]string{
	parser.Postgres:   "bigserial jsonb tsvector citext regclass jsonb_build_object jsonb_agg jsonb_array_elements jsonb_each_text",
	parser.MySQL:      "auto_increment innodb longtext mediumtext utf8mb4 str_to_date " + setting,
	parser.Snowflake:  "timestamp_tz object_construct div0 to_varchar try_to_number seq4",
	parser.BigQuery:   "int64 float64 bignumeric safe_divide safe_cast format_date generate_date_array _table_suffix _partitiontime " + dottedName,
	parser.Databricks: "zorder collect_list collect_set named_struct",
	parser.Redshift:   "distkey sortkey diststyle",
	parser.DuckDB:     "hugeint read_parquet read_csv_auto",
	parser.Trino:      "approx_distinct date_parse from_iso8601_timestamp",
	parser.TSQL:       "datetime2 uniqueidentifier nolock nocount getutcdate sp_executesql " + bracketedName + " " + setting,
}

var isTelltale = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for _, words := range telltales {
		for word := range strings.FieldsSeq(words) {
			all[word] = true
		}
	}
	return all
})

// signs are the telltales that some SQL has, outside its comments and strings.
type signs map[string]bool

func (found signs) add(text string) {
	text = strings.ToLower(text)
	for text != "" {
		var inside string
		switch c := text[0]; {
		case strings.HasPrefix(text, "--"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text, "*/")
		case c == '\'' || c == '"' || c == '`':
			inside, text, _ = strings.Cut(text[1:], text[:1])
			found.addQuoted(c, inside)
		case strings.HasPrefix(text, "].["):
			found[bracketedName] = true
			text = text[1:]
		case strings.HasPrefix(text, colonCast):
			found[colonCast] = true
			text = text[2:]
		case strings.HasPrefix(text, ", @@"), strings.HasPrefix(text, "select @@"):
			found[setting] = true
			_, text, _ = strings.Cut(text, "@@")
		case source.IsWordByte(c):
			end := 1
			for end < len(text) && source.IsWordByte(text[end]) {
				end++
			}
			if isTelltale()[text[:end]] || text[:end] == fromClause {
				found[text[:end]] = true
			}
			text = text[end:]
		default:
			text = text[1:]
		}
	}
}

func (found signs) addQuoted(quote byte, inside string) {
	switch quote {
	case '"':
		found[doubleQuotes] = true
		if inside == "" || strings.ContainsAny(inside, `^\{*=`) || strings.HasPrefix(inside, "%") && !strings.Contains(inside, " ") {
			found[quotedText] = true
		}
	case '`':
		found[backticks] = true
		if strings.Contains(inside, ".") && !strings.ContainsAny(inside, " (\n") {
			found[dottedName] = true
		}
	}
}

// contradicts reports whether a text that MySQL or BigQuery may accept, with its names taken for strings, is in neither.
func (found signs) contradicts(d parser.Dialect) bool {
	return (d == parser.MySQL || d == parser.BigQuery) && found[colonCast] && found[doubleQuotes] && !found[backticks]
}

// doubt weighs the signs against a dialect. It is below zero if they speak for it.
func (found signs) doubt(d, preferred parser.Dialect) int {
	doubt := 0
	for word := range strings.FieldsSeq(telltales[d]) {
		if found[word] {
			doubt -= clue
		}
	}
	// These take "email" for a string. To choose one of them only because it is lenient would hide that column.
	quotesText := d == parser.MySQL || d == parser.BigQuery || d == parser.Databricks
	if !quotesText || doubt < 0 || !found[doubleQuotes] || found[backticks] {
		return doubt
	}
	switch {
	case d != preferred:
		return ruledOut
	case found[quotedText] || !found[fromClause]:
		return 0
	}
	return 1 // the files around are in it, so it wins if the others refuse something
}

const ruledOut = 1 << 30
