package evaluator

import (
	"slices"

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
		if !c.vouchesFor(unread.Within) {
			unread.Help += " If it reads only its arguments, list it under readOnlyFunctions in a policy."
			problems = append(problems, unread)
		}
	}
	return problems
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
