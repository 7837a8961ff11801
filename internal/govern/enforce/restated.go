package enforce

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// withoutRestatedLimits takes out the tests that only repeat a row filter, as repaired SQL does. The stand-in
// applies the filter anyway, and outside it such a test could read what the caller may not.
func (q *Query) withoutRestatedLimits() string {
	if q.tree == nil {
		return q.sql
	}
	var edits []fix.Edit
	syntax.Walk(q.tree, func(n syntax.Node) bool {
		if len(edits) > 0 && contains(edits[len(edits)-1].Span, n.Pos()) {
			return false
		}
		if block, ok := n.(*syntax.Select); ok && block.Where != nil && len(block.From) == 1 {
			edits = append(edits, q.restatedIn(block)...)
		}
		return true
	})
	edits, _ = fix.Merge(edits) // with an overlap there are none
	return fix.Apply(q.sql, edits)
}

func contains(outer parser.Span, inner syntax.Span) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End
}

func (q *Query) restatedIn(block *syntax.Select) []fix.Edit {
	node, _ := block.From[0].(*syntax.TableName)
	m := q.byNode[node]
	if m == nil || len(node.Alias.Columns) > 0 || !q.provesLimits(m) {
		return nil
	}
	var tests []string
	for _, limit := range q.rowLimits(m.table) {
		tests = append(tests, q.testsOf(limit.SQL, strings.ToLower(m.table.Name))...)
	}
	var edits []fix.Edit
	for _, term := range conjuncts(block.Where) {
		if slices.Contains(tests, spell(q.tokensIn(term.Pos()), m.alias().Key)) {
			edits = append(edits, fix.Edit{Span: parser.Span(term.Pos()), Text: " TRUE "})
		}
	}
	return edits
}

// provesLimits reports whether the query keeps to a table's limits by itself. Words that are spelt like a filter then mean it.
func (q *Query) provesLimits(m *mention) bool {
	result := q.resultOf(m.table)
	return result != nil && !slices.ContainsFunc(result.Citations, func(c evaluator.Citation) bool { return c.Limits() && c.Decision != evaluator.Allow })
}

// testsOf spells the top-level AND terms of a predicate on a table.
func (q *Query) testsOf(predicate, table string) []string {
	sql := "SELECT 1 FROM t WHERE " + predicate
	query, ok := syntax.Parse(q.dialect, sql)[0].Stmt().(*syntax.Query)
	if !ok {
		return nil
	}
	var tests []string
	for _, term := range conjuncts(query.Body.(*syntax.Select).Where) {
		tests = append(tests, spell(syntax.Tokens(q.dialect, sql[term.Pos().Start:term.Pos().End]), table))
	}
	return tests
}

// spell joins tokens, less the qualifier of a table's columns.
func spell(tokens []syntax.Token, qualifier string) string {
	var words []string
	for _, token := range tokens {
		if last := len(words) - 1; token.Text == "." && last >= 0 && words[last] == qualifier {
			words = words[:last]
			continue
		}
		words = append(words, token.Text)
	}
	return strings.Join(words, " ")
}
