package evaluator

import "slices"

// NeedsConditions reports whether a verdict can depend on resolve.Access.Where.
func (p *Publication) NeedsConditions() bool { return p.needsConditions }

func hasProvableRule(policies []*Policy) bool {
	return slices.ContainsFunc(policies, func(p *Policy) bool {
		return p.Native() && (p.Spec.RowFilter != nil || p.Spec.ConsentRequirements != nil)
	})
}
