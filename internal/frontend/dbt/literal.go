package dbt

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// Select returns the rendered SQL if it is a model's own query, and not a hook or what a macro ran.
func (q *Query) Select() (string, bool) {
	return q.sql, !q.aside && q.start == 0 && !slices.ContainsFunc(q.statements, func(s resolver.Statement) bool { return s.Kind != "select" })
}

// Literal finds a span of the SQL in the file at path, if it is written there just so, with no Jinja.
func (q *Query) Literal(span parser.Span, path string) (parser.Span, bool) {
	at, macro := q.place(span)
	if macro != "" || at.File == nil || at.File.Path != path || span.Start == span.End {
		return parser.Span{}, false
	}
	if strings.HasSuffix(at.File.Text[:at.Start], "\r") && strings.HasPrefix(q.text(span), "\n") {
		at.Start--
	}
	written := strings.ReplaceAll(at.File.Text[at.Start:at.End], "\r\n", "\n") // as Jinja prints it
	return parser.Span{Start: int32(at.Start), End: int32(at.End)}, written == q.text(span)
}

// Escape accepts text that renders as itself, and has no name that only stood in for unknown ones.
func (q *Query) Escape(sql string) (string, bool) {
	// An edit may fall in a JavaScript string, or where SQLMesh looks for macros.
	if q.tool == reader.Dataform && strings.ContainsAny(sql, "`\\$") || q.tool == reader.SQLMesh && strings.Contains(strings.ReplaceAll(sql, "'@'", ""), "@") {
		return sql, false
	}
	return sql, !slices.ContainsFunc([]string{"{{", "{%", "{#", jinja.Others}, func(mark string) bool { return strings.Contains(sql, mark) })
}
