package dbt

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/crosscheck"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// crossCheck gives rendered SQL to the engine's own grammar. A disagreement is a fault of the node.
func (a *analysis) crossCheck(q *Query, parsed []parser.Statement) {
	if a.SkipCrossCheck || a.node.copy { // a copy repeats SQL that has been checked
		return
	}
	report := crosscheck.Check(a.dialect, parsed)
	if len(report.Disagreements) > 0 {
		first := report.Disagreements[0]
		fault := q.fault(resolver.Problem{Span: first.Span, Message: first.Message, Help: first.Help})
		fault.Rule = rule.ParserDisagreement
		a.fault = cmp.Or(a.fault, fault)
	}
	// What stands in for an unknown value need not be valid where it stands.
	if report.Refusals == 0 || patternOf(q.variant.Text) != q.variant.Text || patternOf(q.sql) != q.sql {
		return
	}
	if at := q.Place(report.FirstRefusal); !slices.Contains(a.node.EngineRefusals, at) {
		a.node.EngineRefusals = append(a.node.EngineRefusals, at)
	}
}
