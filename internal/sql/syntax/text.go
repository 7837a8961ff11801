package syntax

import "strings"

// textStarters are the words with which SQL in a string may start to read or move data.
const textStarters = "select with from table values insert update delete merge replace create copy unload export pivot unpivot summarize " +
	"call exec execute do begin declare explain alter grant set"

// MayBeSQL is a quick test of whether a string starts as a statement does.
func MayBeSQL(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n(;")
	if strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*") {
		return true
	}
	end := strings.IndexAny(text, " \t\r\n(*/\"`[")
	return end > 0 && end <= len("summarize") && among(strings.ToLower(text[:end]), textStarters)
}

// ParseText parses SQL that a statement holds in strings. It is written in source at the given place, with
// quotes and escapes, and the spans of the result are those of source. It returns nil if text is not SQL.
func ParseText(d *Dialect, source string, at Span, text string) (s Stmt, exposures []Exposure) {
	if len(text) > MaxStatementBytes {
		return nil, nil
	}
	p := &parser{lexer: lexer{has: &d.features, words: d.vocabulary()}, arena: &arena{}, script: &script{dialect: d}}
	defer func() {
		if r := recover(); r != nil {
			if _, ok := r.(*Error); !ok {
				panic(r)
			}
			s = nil
			exposures = nil
		}
	}()
	p.embed(text, alignText(source, at, text), func(inner *parser) {
		if inner.key == "(" && isName(inner.ahead(inner.pastGroup(0))) { // a subquery with an alias, where a table's name is due
			s = inner.selectAll(at, inner.table())
			inner.endStatement()
		} else {
			s = inner.sequence(at.Start, inner.statements(""))
		}
	})
	return s, p.script.exposures
}

// alignText finds each byte of text in source, where quotes and escapes stand between them.
func alignText(source string, at Span, text string) []int32 {
	const longestGap = 16 // past that, the byte is taken to be written as an escape
	origin := make([]int32, 0, len(text)+1)
	next := at.Start
	for i := range len(text) {
		window := source[next:min(next+longestGap, at.End)]
		gap := strings.IndexByte(window, text[i])
		if gap < 0 {
			origin = append(origin, min(next, at.End-1))
			continue
		}
		next += int32(gap)
		origin = append(origin, next)
		next++
	}
	return append(origin, next)
}
