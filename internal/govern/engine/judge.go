package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/govlint/govlint/internal/govern/evaluator"
)

var errNoPolicies = errors.New("the project was loaded without its policies, so nothing can be judged")

// A Result is the judgement of a text. Its Verdict counts the disagreements.
type Result struct {
	Facts
	*evaluator.Result
}

// Judge says whether a text may run for someone. What is wrong with the SQL is in the result;
// an error means that who is not valid.
func (e Engine) Judge(sql string, who evaluator.Context) (*Result, error) {
	return e.JudgeFacts(e.Analyze(sql, Reads), who)
}

// JudgeFacts is Judge for SQL that has been analysed, as a dbt model's is when its project is loaded.
func (e Engine) JudgeFacts(facts Facts, who evaluator.Context) (*Result, error) {
	if e.publication == nil {
		return nil, errNoPolicies
	}
	judged, err := e.publication.Check(facts.Statements, who)
	if err != nil {
		return nil, err
	}
	if len(facts.Disagreements) > 0 {
		judged.Verdict = evaluator.Fail
	}
	return &Result{Facts: facts, Result: judged}, nil
}

// JudgeColumns says whether someone may be shown some columns of a table. No SQL is involved.
func (e Engine) JudgeColumns(shown evaluator.Columns, who evaluator.Context) (*evaluator.Result, error) {
	if e.publication == nil {
		return nil, errNoPolicies
	}
	return e.publication.CheckColumns(shown, who)
}

// Violations lists the evaluator's violations and the disagreements, in order of position.
func (r *Result) Violations() []evaluator.Violation {
	all := append(r.Result.Violations(), r.Disagreements...)
	if len(r.Disagreements) > 0 {
		slices.SortStableFunc(all, func(a, b evaluator.Violation) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	}
	return all
}
