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
)

// judgeHoles reports each statement with a hole that governed data could be behind.
// What else was not understood in such a statement is put down to the hole.
func (c *checker) judgeHoles(s script, statements []resolver.Statement, violations []evaluator.Violation) []evaluator.Violation {
	holes := map[int][]frontend.Hole{}
	for _, hole := range s.Holes {
		i := statementAt(statements, hole.Span.Start)
		holes[i] = append(holes[i], hole)
	}
	violations = slices.DeleteFunc(violations, func(v evaluator.Violation) bool {
		own := holes[v.Statement]
		switch v.Rule {
		case rule.UnresolvedName:
			return own != nil
		case rule.UnparsedSQL:
			return slices.ContainsFunc(own, func(h frontend.Hole) bool { return h.AnyTable && h.Like == "" })
		case rule.UngovernedTable: // a part of a name, as of a table for each day, is worth reporting
			isUnnamed := resolver.MayBe(v.Ref.Table, "")
			return resolver.HasAnyName(v.Ref.Table) && (isUnnamed || c.project.Publication.RestrictsAny(v.Ref.Table))
		}
		return false
	})
	earlier := copiedTables{checker: c, statements: statements}
	for _, i := range slices.Sorted(maps.Keys(holes)) {
		if hole, behind := c.behindHoles(holes[i], i, &earlier); behind != "" {
			violations = append(violations, c.holeViolation(hole, i, behind))
		}
	}
	slices.SortStableFunc(violations, func(a, b evaluator.Violation) int { return cmp.Compare(a.Statement, b.Statement) })
	return violations
}

// statementAt returns the statement that holds an offset or else the one before it, or the first.
func statementAt(statements []resolver.Statement, offset int) int {
	after := sort.Search(len(statements), func(i int) bool { return int(statements[i].Span.Start) > offset })
	return max(0, after-1)
}

// behindHoles returns the first hole of a statement that governed data could be behind, and words for that data, or "".
func (c *checker) behindHoles(holes []frontend.Hole, statement int, earlier *copiedTables) (frontend.Hole, string) {
	for _, hole := range holes {
		if hole.AnyTable && c.project.Publication.RestrictsAny(hole.Like) {
			return hole, "any table"
		}
	}
	i := slices.IndexFunc(holes, func(h frontend.Hole) bool { return h.Like == "" })
	if i < 0 || statement >= len(earlier.statements) {
		return frontend.Hole{}, ""
	}
	s := &earlier.statements[statement]
	names := c.governedTablesIn(s)
	for _, name := range holes[i].Tables {
		if slices.ContainsFunc(s.Tables, func(a resolver.Access) bool { return strings.EqualFold(a.Table.Name, name) }) {
			continue
		}
		// It is a table that the script has made, or one whose name is ambiguous.
		names = append(names, earlier.before(statement)...)
		if slices.ContainsFunc(c.project.Publication.Catalog().Find(resolver.Ref{Table: name}), c.project.Publication.Restricts) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return holes[i], strings.Join(slices.Compact(names), ", ")
}

// governedTablesIn names the tables of a statement that have governed data, or may have.
func (c *checker) governedTablesIn(s *resolver.Statement) []string {
	var names []string
	for _, access := range s.Tables {
		if !resolver.MayBe(access.Table.Name, "") && c.project.Publication.Restricts(access.Table) {
			names = append(names, strings.ToLower(access.Table.Name))
		}
	}
	return names
}

// copiedTables finds the governed tables whose rows a script may have put in tables of its own.
type copiedTables struct {
	checker    *checker
	statements []resolver.Statement
	done       int
	names      []string
}

// before must be asked about statements in order.
func (t *copiedTables) before(statement int) []string {
	for ; t.done < statement; t.done++ {
		for _, name := range t.checker.governedTablesIn(&t.statements[t.done]) {
			if !slices.Contains(t.names, name) {
				t.names = append(t.names, name)
			}
		}
	}
	return t.names
}

func (c *checker) holeViolation(hole frontend.Hole, statement int, behind string) evaluator.Violation {
	v := evaluator.Violation{
		Rule:      rule.OpaqueSQL,
		Verdict:   evaluator.Fail,
		Statement: statement,
		Span:      sqlSpan(hole.Span),
		Message:   cmp.Or(hole.Message, "the SQL here depends on a value that only a real run has"),
		Label:     "it could read " + behind,
		Help:      cmp.Or(hole.Help, "write the names out, or pass the value as a bound parameter"),
	}
	if c.project.DefaultPolicy {
		v.Verdict = evaluator.Warn
	}
	return v
}
