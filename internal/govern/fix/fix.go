// Package fix rewrites SQL so that it complies. It is pure, and safe for concurrent use.
//
// Planning only proposes. Each proposal is then applied to a copy, which is parsed, resolved
// and judged again: it becomes a fix only if its finding is gone and no other has come.
// It is applied only if a review can follow the changed columns to all that consumes them.
package fix

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Options says what is done to the SQL.
type Options struct {
	// Drop takes a column out of the result, where the default is to wrap it in its policy's rewrite.
	Drop bool
	// Only, if set, chooses the violations to fix.
	Only func(*evaluator.Violation) bool
	// Project, if set, has the other SQL that may use what the text makes. Path is the text's own name there.
	Project *Project
	Path    string
	// Caution, if set, may give a reason from outside the text why a change to a result needs a person.
	Caution func(Change) string
	// Rewrite, if set, may put other SQL in the place of a policy's rewrite.
	Rewrite func(mask *policy.Masking, rewrite string) string
	// Quick gives up early on a text whose fixes are slow to prove, and reads other files only if the text makes a table.
	Quick bool
	// ResultOnly judges only what reaches the result, as for a dbt model, whose audience sees nothing else.
	ResultOnly bool
}

// A Fix clears one violation.
type Fix struct {
	Violation evaluator.Violation
	// Edits are in order, do not overlap, and refer to the original text.
	// Fixes that meet in one place, such as a star, have the same edits.
	Edits []Edit
	// Summary says what is done, as in "mask customers.email".
	Summary string
	// Caution, if set, says why a person must decide. Such a fix is never in Result.SQL.
	Caution string
}

// An Unfixed is a violation that has no fix.
type Unfixed struct {
	evaluator.Violation
	// Reason is set if the usual fix would clear the violation, and says why it is wrong.
	Reason string
}

// A Result holds the fixes for a text.
type Result struct {
	// SQL is the text after Edits, which are those of every fix without a caution.
	SQL   string
	Edits []Edit
	// Fixes and Unfixed are in order of position. Between them they have every chosen violation.
	Fixes   []Fix
	Unfixed []Unfixed
}

// SQL finds the fixes for a text. It returns an error only for an invalid context.
func SQL(e engine.Engine, sql string, ctx evaluator.Context, opts Options) (*Result, error) {
	judged, err := e.Judge(sql, ctx)
	if err != nil {
		return nil, err
	}
	f := newFile(e, sql, ctx, opts, judged.Statements)
	violations := f.violations(judged)
	var goals []*goal
	for i := range violations {
		v := &violations[i]
		f.known[faultOf(v, v.Statement)] = true
		if v.Rule == rule.MaskRequired {
			f.unmasked[v.Ref.Fold()] = true
		}
		if opts.Only == nil || opts.Only(v) {
			goals = append(goals, f.newGoal(v))
		}
	}
	r := &Result{}
	r.Edits = f.solve(goals)
	r.SQL = Apply(sql, r.Edits)
	if len(r.Edits) > 0 && !f.confirm(r.SQL, judged, goals) {
		// A statement read differently in its file than alone, so nothing that was tried counts.
		r.SQL = sql
		r.Edits = nil
		for _, g := range goals {
			g.edits = nil
		}
	}
	for _, g := range goals {
		if g.edits == nil {
			r.Unfixed = append(r.Unfixed, Unfixed{*g.violation, g.refusal})
		} else {
			r.Fixes = append(r.Fixes, Fix{Violation: *g.violation, Edits: g.edits, Summary: g.summary(), Caution: g.caution})
		}
	}
	return r, nil
}

func (f *file) violations(judged *engine.Result) []evaluator.Violation {
	if f.opts.ResultOnly {
		return append(f.judge(judged.Statements), judged.Disagreements...)
	}
	return judged.Violations()
}

func (f *file) judge(statements []resolver.Statement) []evaluator.Violation {
	if f.opts.ResultOnly {
		statements = resultsOf(statements)
	}
	result, _ := f.engine.JudgeFacts(engine.Facts{Statements: statements}, f.who) // the context has proved valid
	return result.Violations()
}

// resultsOf leaves out the reads that only choose rows.
func resultsOf(statements []resolver.Statement) []resolver.Statement {
	statements = slices.Clone(statements)
	for i := range statements {
		statements[i].Reads = slices.DeleteFunc(slices.Clone(statements[i].Reads), func(read resolver.Read) bool { return read.Use != resolver.UseOutput })
	}
	return statements
}

// confirm checks the whole fixed text, as its author will.
func (f *file) confirm(sql string, before *engine.Result, goals []*goal) bool {
	after, err := f.engine.Judge(sql, f.who)
	if err != nil || len(after.Statements) != len(before.Statements) || after.EngineRefusals > before.EngineRefusals {
		return false
	}
	left := map[fault]bool{}
	for _, v := range f.violations(after) {
		left[faultOf(&v, v.Statement)] = true
		if v.Rule != rule.UngovernedTable && !f.known[faultOf(&v, v.Statement)] {
			return false
		}
	}
	return !slices.ContainsFunc(goals, func(g *goal) bool { return g.applied() && left[g.fault] })
}

// Fixable reports whether a finding of a rule can have a fix at all.
func Fixable(name rule.ID, drop bool) bool {
	return name == rule.MaskRequired || drop && (name == rule.AccessDenied || name == rule.UseProhibited)
}
