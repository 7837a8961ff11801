// Package attribute puts the attributes of a caller's credential into a policy's SQL, as constants.
package attribute

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// ErrMissing means that the SQL names an attribute that the caller lacks. It comes wrapped, with the name.
var ErrMissing = errors.New("the caller has no attribute")

// A Lookup returns the attribute with a name in lower case, or "". A nil Lookup has none.
type Lookup func(name string) string

// Any is a caller who has every attribute. It serves to find the faults of the SQL itself.
func Any(name string) string { return name }

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)'\{\s*caller\.(\w+)\s*\}'|\{\s*caller\.(\w+)\s*\}`)
})

// Bind replaces each {caller.NAME}, or '{caller.NAME}', by a string constant.
// Whatever the value holds, it stays one constant.
func Bind(dialect parser.Dialect, sql string, lookup Lookup) (string, error) {
	if !strings.Contains(sql, "{") {
		return sql, nil
	}
	var out strings.Builder
	var constants []syntax.Span
	done := 0
	for _, match := range placeholder().FindAllStringSubmatchIndex(sql, -1) {
		name := strings.ToLower(sql[max(match[2], match[4]):max(match[3], match[5])])
		if lookup == nil || lookup(name) == "" {
			return "", fmt.Errorf("%w %s", ErrMissing, name)
		}
		constant, ok := quote(dialect, lookup(name))
		if !ok {
			return "", fmt.Errorf("the caller's attribute %s cannot be written as a constant", name)
		}
		out.WriteString(sql[done:match[0]])
		constants = append(constants, syntax.Span{Start: int32(out.Len()), End: int32(out.Len() + len(constant))})
		out.WriteString(constant)
		done = match[1]
	}
	bound := out.String() + sql[done:]
	tokens := syntax.Tokens(syntax.Dialects[dialect], bound)
	for _, at := range constants {
		if !slices.ContainsFunc(tokens, func(t syntax.Token) bool { return t.IsString && t.Span == at }) {
			return "", errors.New("{caller.NAME} must stand alone, not inside a longer string, a name or a comment")
		}
	}
	return bound, nil
}

// quote tries each way in which dialects escape a string, and keeps the one that reads back as the value.
func quote(dialect parser.Dialect, value string) (string, bool) {
	for _, escapes := range [][]string{{`'`, `''`}, {`'`, `''`, `\`, `\\`}, {`'`, `\'`, `\`, `\\`}} {
		constant := "'" + strings.NewReplacer(escapes...).Replace(value) + "'"
		if readsAs(dialect, constant, value) {
			return constant, true
		}
	}
	return "", false
}

func readsAs(dialect parser.Dialect, constant, value string) bool {
	const prefix = "SELECT "
	whole := syntax.Span{Start: int32(len(prefix)), End: int32(len(prefix) + len(constant))}
	units := syntax.Parse(syntax.Dialects[dialect], prefix+constant)
	if len(units) != 1 || units[0].Err() != nil {
		return false
	}
	same := false
	syntax.Walk(units[0].Stmt(), func(n syntax.Node) bool {
		if literal, ok := n.(*syntax.Literal); ok && literal.Span == whole && literal.Value == value {
			same = true
		}
		return true
	})
	return same
}
