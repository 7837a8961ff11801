package evaluator

import (
	"cmp"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An Authorization says whether an asset may be used.
type Authorization struct {
	Status
	// Asset has the catalog's spelling. Scenario is empty if none could be worked out.
	Asset    resolver.Ref
	Scenario string
	Decision Decision
	Reason   string
	// Winner is the row that decides. It is nil when the state is NotEnough.
	Winner       *Row
	Citations    []Citation
	Conflict     []Citation
	Facts        Facts
	Obligations  []Requirement
	Conditions   []Requirement
	Prohibitions []Requirement
	CanProceed   bool
	// Blocked is set when there is something to request access for, and Waivable when an exception can give it.
	Blocked, Waivable bool
}

// A Requirement is an obligation, a condition or a prohibition. The section of
// Row.Policy that Row.Kind names holds its details.
type Requirement struct {
	// Kind is "mask" or "retain" for an obligation; "approval_required", "anonymize_first", "role_restricted",
	// "ai_restriction", "consent_required" or "data_window_required" for a condition; and
	// "prohibited_use", "ai_governance" or "deny_decision" for a prohibition.
	Kind string
	Row  *Row
	// Text states it, and SatisfiedBy says how a condition is met, in at most 512 characters each.
	Text, SatisfiedBy string
	// Role is the role that a condition names, if any.
	Role string
	// Satisfied is set by Authorization.Waive.
	Satisfied bool
	// Consent and Window are the rule that matched the purpose. From and Until are the window's edges.
	Consent     *policy.ConsentRule
	Window      *policy.WindowRule
	From, Until time.Time
}

const (
	needsApproval      = "approval_required"
	needsAnonymization = "anonymize_first"
)

// Authorize says whether a table or column may be used in a scenario.
func (p *Publication) Authorize(asset resolver.Ref, ctx Context) (*Authorization, error) {
	c, err := p.newCall(ctx)
	if err != nil {
		return nil, err
	}
	c.inferScenario()
	found, err := p.findAsset(asset, ctx.Now)
	if err != nil {
		return nil, err
	}
	a := &Authorization{Asset: found.ref, Scenario: c.scenario, Blocked: true}
	var refused bool
	a.Status, refused = c.refusal()
	if refused {
		return a, nil
	}
	var out outcome
	for _, row := range found.rows {
		c.consider(&candidate{row: row, table: cmp.Or(found.holders[row], found.table)}, &out)
	}
	// Rows from other scenarios only tighten: on their own they are no permission.
	if !slices.ContainsFunc(out.cited, func(c Citation) bool { return !c.guard || c.Verdict() != Pass }) {
		a.Status = c.nothingPublished(found)
		return a, nil
	}
	rank(out.cited)
	a.Facts = p.factsOf(found, c.inForce)
	a.decide(out.cited)
	for _, ban := range out.skipped {
		a.NextActions = append(a.NextActions, action(c.skippedBan(ban)))
		a.Waivable = false
	}
	return a, nil
}

func (a *Authorization) decide(cited []Citation) {
	winner := slices.MinFunc(cited, func(x, y Citation) int { return cmp.Compare(x.Decision, y.Decision) })
	a.Citations = cited
	a.Conflict = conflictOf(cited)
	a.Status = statusOf(cited, &winner)
	a.Winner = winner.Row
	a.Decision = winner.Decision
	a.Reason = winner.Reason()
	if a.Conflict != nil {
		a.Decision = RequireReview
		a.Reason = conflictReason(a.Conflict[0].Row)
	}
	if a.State == ReviewRequired {
		a.Waivable = a.Code == codeReview
		return
	}
	for i := range cited {
		a.require(&cited[i])
	}
	if a.Decision == Deny {
		a.Conditions = nil
	}
	a.NextActions = []string{action(winner.help())}
	a.CanProceed = a.Decision == Allow
	// A mask outranks a condition, and must not hide the approval that is still to be asked for.
	a.Waivable = slices.ContainsFunc(a.Conditions, func(r Requirement) bool { return r.Kind == needsApproval })
	a.Blocked = a.Decision == Deny || a.Decision == Conditional || a.Waivable
}

// require lists what one cited row asks of the caller.
func (a *Authorization) require(c *Citation) {
	r := Requirement{Row: c.Row, Text: prose.Clip(c.Reason(), maxRequirement)}
	switch c.Decision {
	case MaskFull, MaskPartial:
		r.Kind = "mask"
		a.Obligations = append(a.Obligations, r)
	case Retain:
		r.Kind = "retain"
		a.Obligations = append(a.Obligations, r)
	case Deny:
		switch c.Kind {
		case policy.KindProhibited:
			r.Kind = "prohibited_use"
		case policy.KindTraining, policy.KindInference:
			r.Kind = "ai_governance"
		default:
			r.Kind = "deny_decision"
		}
		a.Prohibitions = append(a.Prohibitions, r)
	case Conditional:
		r.SatisfiedBy = prose.Clip(prose.Sentence(c.help()), maxRequirement)
		a.Conditions = append(a.Conditions, c.conditions(r)...)
	}
}

// conditions fills in r for each condition that a conditional row sets.
func (c *Citation) conditions(r Requirement) []Requirement {
	spec := &c.Policy.Spec
	switch c.Kind {
	case policy.KindRowFilter:
		r.Kind = "role_restricted"
		r.Role = spec.RowFilter.Rules[0].Roles[0]
	case policy.KindAnonymization:
		r.Kind = needsAnonymization
	case policy.KindRestrictions:
		all := make([]Requirement, len(spec.AIGovernance.Restrictions))
		for i, text := range spec.AIGovernance.Restrictions {
			r.Kind = "ai_restriction"
			r.Text = text
			all[i] = r
		}
		return all
	case policy.KindConsent:
		r.Kind = "consent_required"
		r.Consent = &spec.ConsentRequirements.Rules[c.rule]
		r.Text = cmp.Or(r.Consent.Requirement, r.Text)
	case policy.KindWindow:
		r.Kind = "data_window_required"
		r.Role = c.call.Role
		r.Window = &spec.AccessWindows.Rules[c.rule]
		r.From, r.Until = c.call.edges(r.Window)
	case policy.KindTransfer:
		return c.transferConditions(r)
	}
	return []Requirement{r}
}

func (c *Citation) transferConditions(r Requirement) []Requirement {
	anonymize, approve, approver := c.transferNeeds()
	var all []Requirement
	if anonymize {
		r.Kind = needsAnonymization
		r.SatisfiedBy = "Anonymize the data before it leaves."
		all = append(all, r)
	}
	if approve {
		r.Kind = needsApproval
		r.Role = approver
		r.SatisfiedBy = "Request access, then ask again with the exception that is granted."
		all = append(all, r)
	}
	return all
}

// transferNeeds says what a conditional transfer needs. One that asks for nothing needs approval.
func (c *Citation) transferNeeds() (anonymize, approve bool, approver string) {
	if c.rule < 0 {
		return false, true, ""
	}
	rule := &c.Policy.Spec.TransferGovernance.Rules[c.rule]
	anonymize = policy.True(rule.RequiresAnonymization)
	return anonymize, policy.True(rule.RequiresApproval) || !anonymize, rule.RequiredRole
}

func (c *Citation) needsOnlyApproval() bool {
	if c.Kind != policy.KindTransfer {
		return false
	}
	anonymize, _, _ := c.transferNeeds()
	return !anonymize
}

// Waive applies an approved exception. It does nothing unless the answer is Waivable.
func (a *Authorization) Waive() {
	if !a.Waivable {
		return
	}
	review := a.State == ReviewRequired
	if review {
		a.Conditions = []Requirement{{Kind: needsApproval, Row: a.Winner, Text: prose.Clip(a.Reason, maxRequirement), SatisfiedBy: "A steward granted an exception."}}
	}
	a.CanProceed = !slices.ContainsFunc(a.Citations, func(c Citation) bool {
		// A review answer lists no conditions, but its other rows still set them.
		return c.Decision == MaskFull || c.Decision == MaskPartial || review && c.Decision == Conditional && !c.needsOnlyApproval() ||
			c.Decision == RequireReview && (c.Kind == policy.KindConsent || c.Kind == policy.KindWindow)
	})
	for i := range a.Conditions {
		a.Conditions[i].Satisfied = a.Conditions[i].Kind == needsApproval
		a.CanProceed = a.CanProceed && a.Conditions[i].Satisfied
	}
	if a.CanProceed {
		a.NextActions = []string{"Go ahead while the exception lasts."}
	}
}
