package enforce

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

func refusal(id rule.ID, at syntax.Span, message, help string) evaluator.Violation {
	return evaluator.Violation{Rule: id, Verdict: evaluator.Fail, Span: parser.Span(at), Message: message, Help: help}
}

func inOrder(all []evaluator.Violation) []evaluator.Violation {
	slices.SortStableFunc(all, func(a, b evaluator.Violation) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return all
}

// Violations lists what is wrong with the SQL as it is written. A table that the catalog lacks fails.
func (q *Query) Violations() []evaluator.Violation {
	if len(q.Judged.Statements) == 0 {
		return []evaluator.Violation{refusal(rule.UnparsedSQL, syntax.Span{}, "there is no statement", "send one query")}
	}
	all := q.Judged.Violations()
	for i := range q.Judged.Statements {
		s := &q.Judged.Statements[i]
		for _, access := range s.Tables {
			created := access.Table.Derived || s.Kind == "create" && !access.Scanned
			if !access.Table.Unlisted || access.Table.System || created {
				continue
			}
			all = slices.DeleteFunc(all, func(v evaluator.Violation) bool { return v.Rule == rule.UngovernedTable && v.Span == access.Span })
			all = append(all, q.unknownTable(access, len(all) < maxSuggestions))
		}
	}
	return inOrder(all)
}

const unknownTableMessage = "the catalog has no table"

// maxSuggestions bounds the searches of the catalog for one text.
const maxSuggestions = 20

func (q *Query) unknownTable(access resolver.Access, suggest bool) evaluator.Violation {
	message := fmt.Sprintf("%s %q", unknownTableMessage, q.text(syntax.Span(access.Span)))
	if suggest {
		if meant := q.nearestTable(access.Table); meant != "" {
			message += fmt.Sprintf("; did you mean %q?", meant)
		}
	}
	return refusal(rule.UnresolvedName, syntax.Span(access.Span), message, "describe_tables lists the tables")
}

func (q *Query) nearestTable(unknown *resolver.Table) string {
	refs := q.engine.Catalog().Names()
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.Table
	}
	i := slices.Index(names, prose.Nearest(unknown.Name, names))
	if i < 0 {
		return ""
	}
	return TableName(q.engine, refs[i])
}

// Obstacles lists what keeps the SQL from running, even with the caller's masks and row filters applied.
func (q *Query) Obstacles() []evaluator.Violation {
	all := slices.DeleteFunc(q.Violations(), func(v evaluator.Violation) bool {
		return v.Rule == rule.MaskRequired || v.Citation != nil && v.Citation.Limits()
	})
	understood := !slices.ContainsFunc(all, func(v evaluator.Violation) bool { return v.Rule == rule.UnparsedSQL || v.Rule == rule.OpaqueSQL })
	switch {
	case !understood:
	case q.tree == nil:
		last := q.Judged.Statements[len(q.Judged.Statements)-1]
		all = append(all, refusal(rule.AccessDenied, syntax.Span(last.Span), "only one query can run in a call", "send one SELECT"))
	default:
		all = slices.Concat(all, q.unsupportedSyntax(), q.unsupportedTables(), q.forbiddenUses())
		if len(all) == 0 && slices.ContainsFunc(q.statement().SideEffects, func(e resolver.SideEffect) bool { return e.Kind != resolver.UnknownFunction }) {
			all = append(all, refusal(rule.AccessDenied, q.tree.Span, "the statement writes or locks rows", "only reading can run"))
		}
	}
	return inOrder(all)
}

// unsupportedSyntax finds what is harmless to judge, but cannot be run on a table's stand-in, or tells of the server.
func (q *Query) unsupportedSyntax() []evaluator.Violation {
	var all []evaluator.Violation
	syntax.Walk(q.tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Literal:
			if n.Kind == syntax.Parameter {
				all = append(all, refusal(rule.OpaqueSQL, n.Span, "a parameter has no value here", "write the value in the SQL"))
			}
		case *syntax.Variable:
			all = append(all, refusal(rule.AccessDenied, n.Span, "a variable tells of the session or the server, not of the data", "leave it out"))
		case *syntax.Call:
			all = slices.Concat(all, q.serverFunction(n.Name.Last()), q.foreignFunction(n))
		case *syntax.Field:
			all = append(all, q.serverFunction(n.Name)...)
		case *syntax.ColumnRef:
			if name := n.Name.Last(); slices.Contains(q.dialect.PseudoColumns, name.Key) && !q.hasColumn(name.Key) && !q.defines(name.Key) {
				all = append(all, refusal(rule.UnresolvedName, n.Span, name.Name+" is not a column of the catalog", "use the table's key"))
			}
		}
		return true
	})
	if at, found := q.executedComment(); found {
		all = append(all, refusal(rule.OpaqueSQL, at, "whether the server runs a /*! comment depends on its version", "write its SQL outside a comment"))
	}
	return all
}

func (q *Query) hasColumn(name string) bool {
	return slices.ContainsFunc(q.mentions, func(m *mention) bool { return m.table.Column(name) != nil })
}

// defines reports whether the query gives something a name with AS.
func (q *Query) defines(name string) bool {
	for i := range q.tokens {
		if q.word(i) == name && q.word(i-1) == "as" {
			return true
		}
	}
	return false
}

// executedComment finds the marks of a MySQL comment that holds SQL. They are in no token, and in no other comment.
func (q *Query) executedComment() (syntax.Span, bool) {
	plain := withoutComments(q.dialect, q.sql)
	start := int32(0)
	for i := range len(q.tokens) + 1 {
		end := int32(len(plain))
		if i < len(q.tokens) {
			end = q.tokens[i].Start
		}
		if at := strings.Index(plain[start:max(start, end)], "/*"); at >= 0 {
			return syntax.Span{Start: start + int32(at), End: end}, true
		}
		if i < len(q.tokens) {
			start = q.tokens[i].End
		}
	}
	return syntax.Span{}, false
}

func (q *Query) unsupportedTables() []evaluator.Violation {
	var all []evaluator.Violation
	seen := map[*resolver.Table]bool{}
	for _, m := range q.mentions {
		if option := q.tableOption(m); option != nil {
			all = append(all, refusal(rule.OpaqueSQL, option.Span, strings.ToUpper(option.Text)+" cannot follow a table here", "leave the clause out, and choose rows with WHERE and LIMIT"))
		}
		if !seen[m.table] {
			all = append(all, q.tableObstacles(m.table, m.node.Span)...)
		}
		seen[m.table] = true
	}
	for _, at := range q.unaccountedTables() {
		all = append(all, refusal(rule.UnresolvedName, at, fmt.Sprintf("%q is not surely a table of the catalog or a CTE", q.text(at)), "spell it exactly as it is defined"))
	}
	return all
}

// tableOption returns the keyword of a clause that only a stored table can have, or nil.
func (q *Query) tableOption(m *mention) *syntax.Token {
	ends := []int32{m.node.End, m.alias().End}
	if columns := m.node.Alias.Columns; len(columns) > 0 {
		ends = append(ends, q.tokens[min(q.tokenFrom(columns[len(columns)-1].End), len(q.tokens)-1)].End)
	}
	for _, end := range ends {
		i := q.tokenFrom(end)
		hint := among(q.word(i), "use force ignore") && among(q.word(i+1), "index key")
		if hint || q.word(i) == "tablesample" || q.word(i) == "partition" && q.word(i+1) == "(" {
			return &q.tokens[i]
		}
	}
	return nil
}

func (q *Query) tableObstacles(table *resolver.Table, at syntax.Span) []evaluator.Violation {
	switch {
	case table.System:
		return []evaluator.Violation{refusal(rule.AccessDenied, at, table.Name+" tells of the server, not of the data", "describe_tables describes the tables")}
	case table.Unlisted:
		return nil // it is a violation already
	case len(table.Columns) == 0:
		return []evaluator.Violation{refusal(rule.UnresolvedName, at, "the catalog lists no columns of table "+table.Name, refreshCatalog)}
	}
	var all []evaluator.Violation
	for _, limit := range q.rowLimits(table) {
		if limit.Fault != "" {
			message := fmt.Sprintf("the rows of table %s cannot be limited as policy %s asks: %s", table.Name, limit.Row.Policy.Name(), limit.Fault)
			all = append(all, refusal(rule.ConditionUnmet, at, message, "ask "+Steward(limit.Row.Policy)))
		}
	}
	for _, filter := range q.Judged.ViewFilters(table, q.engine.Settings().Dialect) {
		if filter.Bypassed {
			message := fmt.Sprintf("%s shows the rows of %s without the row filter of policy %s", table.Name, filter.Table.Name, filter.Policy.Name())
			help := fmt.Sprintf("read %s itself, or ask %s to give %s a filter", filter.Table.Name, Steward(filter.Policy), table.Name)
			all = append(all, refusal(rule.ConditionUnmet, at, message, help))
		}
	}
	return all
}

const refreshCatalog = "ask the operator to refresh the catalog with govlint catalog import"

// Steward names whom to ask about a policy.
func Steward(p *evaluator.Policy) string {
	return cmp.Or(p.Steward(), "the steward of policy "+p.Name())
}
