package evaluator

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// vouchesFor reports whether a policy in force names one of some functions, which then need not be understood.
func (c *call) vouchesFor(functions resolver.RoutineNames) bool {
	for name := range functions.All() {
		if c.pub.namesFunction(name, c.Context) {
			return true
		}
	}
	return false
}

// prescribes reports whether a policy in force has queries call one of some functions, as a mask or in a filter.
// What that function reads is then the policy's doing.
func (c *call) prescribes(functions resolver.RoutineNames) bool {
	for name := range functions.All() {
		for _, pol := range c.pub.functions()[name] {
			onlyListed := pol.Spec.AccessControl != nil && resolver.ContainsName(pol.Spec.AccessControl.ReadOnlyFunctions, name)
			if pol.InForce(c.Now) && (!onlyListed || acceptsAny(pol, resolver.RoutineNames(name))) {
				return true
			}
		}
	}
	return false
}

// acceptsAny reports whether a policy takes one of some functions for its mask.
func acceptsAny(pol *Policy, functions resolver.RoutineNames) bool {
	for name := range functions.All() {
		if mask := pol.Masking(); mask != nil && acceptsName(mask, name) {
			return true
		}
	}
	return false
}

// callAt returns the call that a statement was followed into at a place, or nil.
func callAt(s *resolver.Statement, at parser.Span) *resolver.Call {
	i := slices.IndexFunc(s.Calls, func(call resolver.Call) bool { return call.Span == at })
	if i < 0 {
		return nil
	}
	return &s.Calls[i]
}

// problemsOf returns what keeps a statement from being understood.
func (c *call) problemsOf(s *resolver.Statement) []resolver.Problem {
	problems := slices.Clip(s.Problems)
	for _, unread := range s.UnreadBodies {
		if problem, counts := c.unreadBody(unread); counts {
			problems = append(problems, problem)
		}
	}
	return problems
}

// unreadBody words the problem of a function whose body is not known, and reports whether it counts.
func (c *call) unreadBody(p resolver.Problem) (resolver.Problem, bool) {
	p.Help += " If it reads only its arguments, list it under readOnlyFunctions in a policy."
	if rule.ForProblem(p.Kind) != rule.UnknownFunction {
		return p, !c.vouchesFor(p.Within)
	}
	for name := range p.Within.All() { // the schema may depend on where the SQL runs
		if c.pub.namesFunction(name[strings.LastIndexByte(name, '.')+1:], c.Context) {
			return p, false
		}
	}
	return p, !c.pub.fallback && !c.vouchesFor(p.Within) && c.pub.RestrictsAny(resolver.AnyName)
}

// CheckUnreadBody judges a model's call of a function whose body is not known. It returns false if there is nothing to say.
func (p *Publication) CheckUnreadBody(problem resolver.Problem, ctx Context) (Violation, bool) {
	c := call{Context: ctx, pub: p}
	problem, counts := c.unreadBody(problem)
	return p.problemViolation(problem), counts
}

func (p *Publication) problemViolation(problem resolver.Problem) Violation {
	v := Violation{Rule: rule.ForProblem(problem.Kind), Verdict: p.problemVerdict(problem), Span: problem.Span, Message: problem.Message, Help: problem.Help}
	if v.Rule == rule.UnknownFunction {
		v.Function = problem.Within.First()
		v.Label = "may read any table"
	}
	return v
}

// nameCall says that a violation arises in SQL that stands elsewhere.
func (r *Result) nameCall(v *Violation) {
	if v.Statement >= len(r.statements) {
		return
	}
	if call := callAt(&r.statements[v.Statement], v.Span); call != nil {
		v.Label += ", in " + call.Name
	}
}
