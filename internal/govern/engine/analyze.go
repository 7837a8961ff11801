package engine

import (
	"cmp"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/crosscheck"
	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Detail says how much is worked out about each statement. Each level includes those before it.
type Detail uint8

// The levels of detail.
const (
	// Reads is all that a verdict needs.
	Reads Detail = iota
	// Sources adds the columns that each output and each write is computed from.
	Sources
	// Mentions adds what each name and star stands for, which a fix must know.
	Mentions
)

// Facts is what a text does, before any policy is applied.
type Facts struct {
	Statements []resolver.Statement
	// Disagreements are the violations of rule.ParserDisagreement. Each fails.
	Disagreements []evaluator.Violation
	// EngineRefusals counts the statements that govlint accepts and the database's own grammar does not.
	EngineRefusals int
	// FirstRefusal is the first of them.
	FirstRefusal parser.Span
}

// Analyze parses, cross-checks and resolves a text.
func (e Engine) Analyze(sql string, detail Detail) Facts {
	var facts Facts
	e.parse(sql, func(parsed []parser.Statement) { facts = e.AnalyzeParsed(parsed, detail) })
	facts.redactProblems(sql)
	return facts
}

func (f *Facts) redactProblems(sql string) {
	for i := range f.Statements {
		problems := f.Statements[i].Problems
		for j, problem := range problems {
			problems[j].Message = redact.Message(problem.Message, sql, int(problem.Span.Start), int(problem.Span.End))
		}
	}
}

// AnalyzeParsed is Analyze for the statements of a text that has been parsed.
func (e Engine) AnalyzeParsed(parsed []parser.Statement, detail Detail) Facts {
	facts := Facts{Statements: resolver.Statements(parsed, e.verdictOptions(detail))}
	facts.addCrossCheck(e.CrossCheck(parsed))
	return facts
}

// verdictOptions asks the resolver for all that a verdict rests on.
func (e Engine) verdictOptions(detail Detail) resolver.Options {
	opts := e.resolverOptions(detail)
	opts.SideEffects = e.readOnly
	opts.Evaluated = e.running
	if e.publication != nil {
		opts.Filtered = e.publication
	}
	return opts
}

// Resolve only resolves parsed statements. It is for trying many versions of a statement quickly.
func (e Engine) Resolve(parsed []parser.Statement, detail Detail) []resolver.Statement {
	return resolver.Statements(parsed, e.resolverOptions(detail))
}

// CrossCheck compares parsed statements with what the database's own grammar makes of them.
func (e Engine) CrossCheck(parsed []parser.Statement) crosscheck.Report {
	if e.settings.SkipCrossCheck {
		return crosscheck.Report{}
	}
	return crosscheck.Check(e.settings.Dialect, parsed)
}

func (e Engine) resolverOptions(detail Detail) resolver.Options {
	return resolver.Options{
		Catalog:    e.catalog,
		Database:   e.settings.Database,
		Schema:     e.settings.Schema,
		Sources:    detail >= Sources,
		Mentions:   detail >= Mentions,
		Connection: e.connection,
	}
}

func (f *Facts) addCrossCheck(report crosscheck.Report) {
	f.EngineRefusals = report.Refusals
	f.FirstRefusal = report.FirstRefusal
	for _, d := range report.Disagreements {
		f.Disagreements = append(f.Disagreements, evaluator.Violation{
			Rule: rule.ParserDisagreement, Verdict: evaluator.Fail, Statement: d.Statement, Span: d.Span, Message: d.Message, Help: d.Help,
		})
	}
	for _, reworded := range report.Rewordings {
		problem := &f.Statements[reworded.Statement].Problems[0] // a refused statement has just this one
		problem.Span = reworded.Span
		problem.Message = reworded.Message
		problem.Help = cmp.Or(reworded.Help, problem.Help)
	}
}
