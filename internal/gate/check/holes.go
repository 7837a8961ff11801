package check

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// judgeHoles gives each statement with a hole one violation, in place of what else was not understood in it.
func (c *checker) judgeHoles(s script, statements []resolver.Statement, violations []evaluator.Violation) []evaluator.Violation {
	holes := map[int][]frontend.Hole{}
	for _, hole := range s.Holes {
		i := statementAt(statements, hole.Span.Start)
		holes[i] = append(holes[i], hole)
	}
	misread := map[int]bool{}
	violations = slices.DeleteFunc(violations, func(v evaluator.Violation) bool {
		if holes[v.Statement] == nil {
			return false
		}
		if v.Rule.Unchecked() && v.Rule != rule.UnresolvedName {
			misread[v.Statement] = true
		}
		return v.Rule.Unchecked() || v.Rule == rule.UngovernedTable && overlapsHole(v.Span, holes[v.Statement])
	})
	for _, i := range slices.Sorted(maps.Keys(holes)) {
		// The tables of a statement that was not understood are not known.
		anyTable := misread[i] || i >= len(statements) || slices.ContainsFunc(holes[i], func(h frontend.Hole) bool { return h.AnyTable })
		var behind []string
		if i < len(statements) {
			behind = c.governedTablesIn(&statements[i])
		}
		if len(behind) == 0 && anyTable {
			behind = []string{"any table"}
		}
		violations = append(violations, c.holeViolation(holes[i][0], i, behind, misread[i]))
	}
	slices.SortStableFunc(violations, func(a, b evaluator.Violation) int { return cmp.Compare(a.Statement, b.Statement) })
	return violations
}

// statementAt returns the statement that holds an offset or else the one before it, or the first.
func statementAt(statements []resolver.Statement, offset int) int {
	after := sort.Search(len(statements), func(i int) bool { return int(statements[i].Span.Start) > offset })
	return max(0, after-1)
}

func overlapsHole(span parser.Span, holes []frontend.Hole) bool {
	return slices.ContainsFunc(holes, func(h frontend.Hole) bool { return h.Span.Start < int(span.End) && int(span.Start) < h.Span.End })
}

// governedTablesIn names the tables of a statement that have governed columns, or may have.
func (c *checker) governedTablesIn(s *resolver.Statement) []string {
	var names []string
	for _, access := range s.Tables {
		unknown := access.Table.Open() && !access.Table.System
		if unknown || len(c.governedColumns(access.Table)) > 0 {
			names = append(names, strings.ToLower(access.Table.Name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *checker) holeViolation(hole frontend.Hole, statement int, behind []string, misread bool) evaluator.Violation {
	v := evaluator.Violation{
		Rule:      rule.OpaqueSQL,
		Verdict:   evaluator.Pass,
		Statement: statement,
		Span:      sqlSpan(hole.Span),
		Message:   cmp.Or(hole.Message, "the SQL here depends on a value that only a real run has"),
		Help:      cmp.Or(hole.Help, "write the names out, or pass the value as a bound parameter"),
	}
	if len(behind) == 0 {
		return v
	}
	v.Label = "it could read " + strings.Join(behind, ", ")
	v.Verdict = evaluator.Fail
	if c.project.DefaultPolicy && !misread {
		v.Verdict = evaluator.Warn
	}
	return v
}
