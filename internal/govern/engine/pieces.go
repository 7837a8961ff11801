package engine

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/crosscheck"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// IsLarge reports whether a text is better read in pieces. All its trees and facts would take some fifty times its size.
func IsLarge(sql string) bool { return len(sql) > 1<<20 }

// JudgeInPieces gives the verdict and the violations that Judge does, in far less memory if the text is a dump.
// Its Statements lack the INSERTs of constants that repeat earlier ones and break no rule.
// For each of the offsets, they do have the first statement that ends there or later.
func (e Engine) JudgeInPieces(sql string, who evaluator.Context, offsets []int32) (*Result, error) {
	if e.connection != nil { // a second reading would find it changed
		return e.Judge(sql, who)
	}
	stream := e.stream(sql)
	offsets = slices.Sorted(slices.Values(offsets))
	var repeats resolver.Repeats
	dropped := false
	facts := e.analyzeStream(stream, func(s *resolver.Statement) bool {
		wanted := !repeats.Add(s)
		for len(offsets) > 0 && offsets[0] <= s.Span.End {
			offsets = offsets[1:]
			wanted = true
		}
		dropped = dropped || !wanted
		return wanted
	})
	facts.redactProblems(sql)
	result, err := e.JudgeFacts(facts, who)
	if err != nil || !dropped || !result.faultsInserts() {
		return result, err
	}
	facts = e.analyzeStream(stream, func(*resolver.Statement) bool { return true })
	facts.redactProblems(sql)
	return e.JudgeFacts(facts, who)
}

// faultsInserts reports whether an INSERT of constants has a violation that those which repeat it would have too.
func (r *Result) faultsInserts() bool {
	return slices.ContainsFunc(r.Result.Violations(), func(v evaluator.Violation) bool {
		return v.Rule != rule.UngovernedTable && r.Statements[v.Statement].InsertsConstants()
	})
}

func (e Engine) stream(sql string) *syntax.Stream {
	return syntax.NewStream(syntax.Dialects[e.settings.Dialect], sql)
}

// analyzeStream keeps the facts of the statements that are wanted, and of those on which the cross-check has a finding.
func (e Engine) analyzeStream(stream *syntax.Stream, wanted func(*resolver.Statement) bool) Facts {
	facts := Facts{Statements: make([]resolver.Statement, 0, len(stream.Held()))}
	var all crosscheck.Report
	resolver.EachStatement(stream, e.verdictOptions(Reads), func(parsed parser.Statement, s *resolver.Statement) {
		own := e.CrossCheck([]parser.Statement{parsed})
		if all.Refusals == 0 {
			all.FirstRefusal = own.FirstRefusal
		}
		all.Refusals += own.Refusals
		all.Disagreements = appendAt(all.Disagreements, own.Disagreements, len(facts.Statements))
		all.Rewordings = appendAt(all.Rewordings, own.Rewordings, len(facts.Statements))
		if wanted(s) || len(own.Disagreements)+len(own.Rewordings) > 0 {
			facts.Statements = append(facts.Statements, *s)
		}
	})
	facts.addCrossCheck(all)
	return facts
}

func appendAt(all, findings []crosscheck.Finding, statement int) []crosscheck.Finding {
	for _, f := range findings {
		f.Statement = statement
		all = append(all, f)
	}
	return all
}
