package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// withValues returns SQL with the logged values in place of $1, $2 and so on.
func withValues(dialect parser.Dialect, sql string, values []string) string {
	var places []syntax.Span
	for _, statement := range parser.Parse(dialect, sql) {
		if statement.Err() != nil {
			return sql
		}
		syntax.Walk(syntax.Unit(statement).Stmt(), func(node syntax.Node) bool {
			if literal, ok := node.(*syntax.Literal); ok && literal.Kind == syntax.Parameter {
				places = append(places, literal.Span)
			}
			return true
		})
	}
	slices.SortFunc(places, func(a, b syntax.Span) int { return cmp.Compare(a.Start, b.Start) })
	var out strings.Builder
	var copied int32
	for _, at := range places {
		number, err := strconv.Atoi(strings.TrimPrefix(sql[at.Start:at.End], "$"))
		if err == nil && number >= 1 && number <= len(values) && at.Start >= copied {
			out.WriteString(sql[copied:at.Start] + " " + values[number-1])
			copied = at.End
		}
	}
	return out.String() + sql[copied:]
}

// asNumbers takes the quotes off the values that are whole numbers. The log quotes every value, whatever its type.
func asNumbers(values []string) []string {
	bare := slices.Clone(values)
	for i, value := range values {
		digits := strings.Trim(value, "'")
		if _, err := strconv.ParseUint(digits, 10, 64); err == nil {
			bare[i] = digits
		}
	}
	return bare
}
