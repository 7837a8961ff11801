// Package engine takes SQL text through the parser, the cross-check, the resolver and the evaluator.
package engine

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/crosscheck"
	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// Options says how SQL is read.
type Options struct {
	Dialect parser.Dialect
	// Database and Schema complete table names that lack them.
	Database, Schema string
	// SkipCrossCheck leaves out the comparison with the engine's own grammar.
	SkipCrossCheck bool
	// Sources asks for the sources of each output, as resolver.Options does.
	Sources bool
	// OnlyReading judges SQL as an agent's: whatever it does besides reading must be allowed too.
	OnlyReading bool

	// judge, if set, says which tables' conditions are worth working out.
	judge *evaluator.Publication
}

// Facts is what a text does, before any policy is applied.
type Facts struct {
	Statements []resolver.Statement
	// Disagreements are the "parser-disagreement" violations. Each fails.
	Disagreements []evaluator.Violation
	// EngineRefusals counts the statements that govlint accepts and the engine's grammar does not.
	EngineRefusals int
	// FirstRefusal is the first of them.
	FirstRefusal parser.Span
}

// A Result is the judgement of a text. Its Verdict counts the disagreements.
type Result struct {
	Facts
	*evaluator.Result
}

// Resolve parses, cross-checks and resolves sql.
func Resolve(sql string, catalog *resolver.Catalog, opts Options) (facts Facts) {
	syntax.Lend(syntax.Dialects[opts.Dialect], sql, func(units []syntax.Unit) {
		parsed := make([]parser.Statement, len(units))
		for i, u := range units {
			parsed[i] = parser.Statement(u)
		}
		facts = factsOf(parsed, catalog, opts)
	})
	for i := range facts.Statements {
		for j := range facts.Statements[i].Problems {
			p := &facts.Statements[i].Problems[j]
			p.Message = redact.Message(p.Message, sql, int(p.Span.Start), int(p.Span.End))
		}
	}
	return facts
}

// factsOf keeps nothing of the trees but their strings.
func factsOf(parsed []parser.Statement, catalog *resolver.Catalog, opts Options) Facts {
	with := resolver.Options{Catalog: catalog, Database: opts.Database, Schema: opts.Schema, Sources: opts.Sources, SideEffects: opts.OnlyReading}
	if opts.judge != nil {
		with.Filtered = opts.judge
	}
	facts := Facts{Statements: resolver.Statements(parsed, with)}
	if !opts.SkipCrossCheck {
		facts.add(crosscheck.Check(opts.Dialect, parsed))
	}
	return facts
}

func (f *Facts) add(report crosscheck.Report) {
	f.EngineRefusals, f.FirstRefusal = report.Refusals, report.FirstRefusal
	for _, d := range report.Disagreements {
		f.Disagreements = append(f.Disagreements, evaluator.Violation{
			Rule: "parser-disagreement", Verdict: evaluator.Fail, Statement: d.Statement, Span: d.Span, Message: d.Message, Help: d.Help,
		})
	}
	for _, r := range report.Rewordings {
		p := &f.Statements[r.Statement].Problems[0] // a refused statement has just this one
		p.Span, p.Message, p.Help = r.Span, r.Message, cmp.Or(r.Help, p.Help)
	}
}

// SQL judges sql. It returns an error only for an invalid context.
func SQL(sql string, pub *evaluator.Publication, ctx evaluator.Context, opts Options) (*Result, error) {
	opts.judge = pub
	facts := Resolve(sql, pub.Catalog(), opts)
	judged, err := pub.Check(facts.Statements, ctx)
	if err != nil {
		return nil, err
	}
	if len(facts.Disagreements) > 0 {
		judged.Verdict = evaluator.Fail
	}
	return &Result{facts, judged}, nil
}

// Violations lists the evaluator's violations and the disagreements, in order of position.
func (r *Result) Violations() []evaluator.Violation {
	all := append(r.Result.Violations(), r.Disagreements...)
	if len(r.Disagreements) > 0 {
		slices.SortStableFunc(all, func(a, b evaluator.Violation) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	}
	return all
}
