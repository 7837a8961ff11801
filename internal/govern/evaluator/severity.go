package evaluator

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/policy"
)

// Verdict returns what the row alone makes of a query.
func (c Citation) Verdict() Verdict {
	satisfied := c.Decision == Allow || c.Decision == LogOnly
	switch {
	case satisfied && c.Conflict == nil:
		return Pass
	case c.Decision == Deny && enforced(c.Policy):
		return Fail
	case (satisfied || c.ground == contested) && slices.ContainsFunc(c.Conflict.Rows, onTrial):
		return Warn // a policy that is not enforced must not fail a query by contradicting one that is
	}
	return c.call.pub.unmet(c.Policy)
}

// unmet returns the verdict on SQL that does not satisfy a policy, short of a deny.
// A metatate.io/v1 policy only warns then, as that format's own service does.
func (p *Publication) unmet(pol *Policy) Verdict {
	if pol.Native() && enforced(pol) && !p.BuiltIn(pol) {
		return Fail
	}
	return Warn
}

func enforced(pol *Policy) bool { return pol.Mode() == policy.Enforce }

func onTrial(row *Row) bool { return !enforced(row.Policy) }
