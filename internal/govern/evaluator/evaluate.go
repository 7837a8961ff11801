package evaluator

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Citation is a row as it applies to one call.
type Citation struct {
	*Row
	// Decision is the evaluated decision. Row.Decision is the compiled one.
	Decision Decision
	// Causes are the reads that bring the row into a query. A table's own rows have none.
	Causes []Cause

	// The reason is worded only if someone asks for it, from these.
	call   *call
	ground ground
	rule   int // the transfer, consent or window rule that matched, or -1
	table  *binding.Table
	// unproved are the mentions that are not shown to keep to a row filter or a consent rule.
	unproved []mention
	// guard is set when the row takes part although its scenario was not asked about, or it is not in force today.
	guard bool
}

// A ground is why evaluation came to its decision.
type ground uint8

const (
	asCompiled ground = iota
	exempt
	maskMet
	inWarehouse
	noRole
	otherRole
	listed // the role or purpose is the one that the row names
	noPurpose
	otherPurpose
	noAsOf
	incomplete // the transfer is not fully described
	proved
	unproved
	contested // a conflicted row that would otherwise be dropped
)

// restricts reports whether the row asks anything of the call.
func (c *Citation) restricts() bool { return c.Decision < LogOnly || c.Conflict != nil }

// evaluate gives a row's decision for the call. The zero decision drops the row.
func (c *call) evaluate(k *candidate) Citation {
	row := k.row
	cite := Citation{Row: row, Decision: row.Decision, Causes: k.causes, call: c, rule: -1, table: k.table}
	switch row.Kind {
	case policy.KindMask:
		cite.Decision, cite.ground = c.mask(k)
	case policy.KindAllowedRole:
		cite.Decision, cite.ground = c.allowedRole(k)
	case policy.KindDeniedRole:
		cite.Decision, cite.ground = c.deniedRole(k)
	case policy.KindWriteRole:
		cite.Decision, cite.ground = c.writeRole(k)
	case policy.KindPermitted:
		cite.Decision, cite.ground = c.permitted(row)
	case policy.KindProhibited:
		cite.Decision, cite.ground = c.prohibited(row)
	case policy.KindRowFilter:
		cite.Decision, cite.ground = c.rowFilter(k, &cite)
	case policy.KindConsent:
		cite.Decision, cite.ground, cite.rule = c.consent(row)
		if cite.Decision == Conditional && c.query && row.Policy.Native() {
			cite.Decision, cite.ground = c.proveReads(k, &cite)
		}
	case policy.KindWindow:
		cite.Decision, cite.ground, cite.rule = c.window(k)
	case policy.KindTransfer:
		cite.Decision, cite.ground, cite.rule = c.transfer(row)
	}
	// Who reads and why need not be known for a migration that only fills a table.
	if (cite.ground == noRole || cite.ground == noPurpose) && row.Policy.Native() && k.onlyFilled() {
		cite.Decision = 0
		return cite
	}
	if cite.Decision == 0 && row.Conflict != nil {
		cite.Decision = RequireReview
		cite.ground = contested
	}
	return cite
}

func (c *call) allowedRole(k *candidate) (Decision, ground) {
	switch {
	case c.Role == "":
		return RequireReview, noRole
	case strings.EqualFold(k.row.Value, c.Role):
		return Allow, listed
	case c.holdsGrant(k, policy.KindAllowedRole):
		return 0, otherRole
	case k.row.Policy.Native():
		return Deny, otherRole
	}
	return RequireReview, otherRole
}

func (c *call) deniedRole(k *candidate) (Decision, ground) {
	switch {
	case c.Role == "":
		return Deny, noRole
	case strings.EqualFold(k.row.Value, c.Role):
		return Deny, listed
	case strings.EqualFold(k.row.Value, "public") && !c.holdsGrant(k, policy.KindAllowedRole):
		return Deny, otherRole
	}
	return 0, otherRole
}

// writeRole judges a query's writes. With no role it is taken for a migration, which an agent never runs.
func (c *call) writeRole(k *candidate) (Decision, ground) {
	written := slices.ContainsFunc(k.mentions, func(m mention) bool { return m.access.Written })
	switch {
	case k.row.Scope.Column != "", c.query && (!written || c.Role == ""):
		return 0, otherRole
	case c.Role == "":
		return RequireReview, noRole
	case strings.EqualFold(k.row.Value, c.Role):
		return Allow, listed
	case c.holdsGrant(k, policy.KindWriteRole):
		return 0, otherRole
	}
	return Deny, otherRole
}

// holdsGrant reports whether a row of a kind names the caller's role on the candidate's own scope: a grant
// on a table does not open a column that names other roles, and a policy on trial does not open an enforced one.
func (c *call) holdsGrant(k *candidate, kind policy.Kind) bool {
	peers := k.table.Own
	if k.row.Scope.Column != "" {
		peers = k.table.Peers(k.row)
	}
	at := c.instant()
	if k.row.Policy.InForce(c.Now) {
		at = c.Now // or an as-of time could revive a grant that has ended
	}
	return slices.ContainsFunc(peers, func(row *Row) bool {
		counts := enforced(row.Policy) || !enforced(k.row.Policy) || !k.row.Policy.Native()
		return row.Kind == kind && strings.EqualFold(row.Value, c.Role) && row.Policy.InForce(at) && counts
	})
}

func (c *call) covers(entry string) bool { return policy.Covers(entry, c.Purpose) }

func (c *call) permitted(row *Row) (Decision, ground) {
	switch {
	case c.Purpose == "":
		return RequireReview, noPurpose
	case slices.ContainsFunc(row.Uses(), c.covers):
		return Allow, listed
	}
	return RequireReview, otherPurpose
}

func (c *call) prohibited(row *Row) (Decision, ground) {
	freeText := func(entry string) bool { return policy.FreeText(entry, c.pub.purposes) }
	switch {
	case slices.ContainsFunc(row.Uses(), c.covers):
		return Deny, listed
	case policy.Family(row.Scenario) != "purpose":
		return Deny, asCompiled // the scenario itself is what is banned
	case c.Purpose == "":
		return Deny, noPurpose
	case c.asked(row.Instruction) && slices.ContainsFunc(row.Uses(), freeText):
		return RequireReview, otherPurpose
	}
	return 0, otherPurpose
}

func filterFor(row *Row, role string) *policy.FilterRule {
	rules := row.Policy.Spec.RowFilter.Rules
	if i := slices.IndexFunc(rules, func(r policy.FilterRule) bool { return resolver.ContainsName(r.Roles, role) }); i >= 0 {
		return &rules[i]
	}
	return nil
}

func (c *call) consent(row *Row) (Decision, ground, int) {
	i := slices.IndexFunc(row.Policy.Spec.ConsentRequirements.Rules, func(r policy.ConsentRule) bool { return r.PurposeKey == c.Purpose })
	switch {
	case i >= 0:
		return Conditional, listed, i
	case !c.asked(row.Instruction):
		return 0, otherPurpose, -1
	case c.Purpose == "":
		return RequireReview, noPurpose, -1
	}
	return RequireReview, otherPurpose, -1
}

// transfer takes the first rule that matches. An allow that the caller could have got by keeping quiet needs review.
func (c *call) transfer(row *Row) (Decision, ground, int) {
	rules := row.Policy.Spec.TransferGovernance.Rules
	decision := row.Decision
	matched := -1
	evaded := false
	for i := range rules {
		differs, missing := c.compareTransfer(&rules[i])
		if !differs && !missing {
			decision = policy.Effect(rules[i].Effect)
			matched = i
			break
		}
		evaded = evaded || !differs && policy.Effect(rules[i].Effect) != Allow
	}
	if decision == Allow && evaded {
		return RequireReview, incomplete, -1
	}
	return decision, listed, matched
}

func (c *call) compareTransfer(rule *policy.TransferRule) (differs, missing bool) {
	compare := func(list []string, value string) {
		if len(list) > 0 {
			missing = missing || value == ""
			differs = differs || value != "" && !resolver.ContainsName(list, value)
		}
	}
	compare(rule.Operations, c.Operation)
	compare(rule.DestinationSystems, c.DestinationSystem)
	compare(rule.DestinationJurisdictions, c.DestinationJurisdiction)
	compare(rule.ConsumerJurisdictions, c.ConsumerJurisdiction)
	return differs, missing
}

// conflictOf returns the first conflict among ranked citations, with its rows evaluated as they are.
func conflictOf(cited []Citation) []Citation {
	i := slices.IndexFunc(cited, func(c Citation) bool { return c.Conflict != nil })
	if i < 0 {
		return nil
	}
	first := cited[i]
	group := compiled(first.Conflict.Rows...)
	if first.call != nil {
		for j := range group {
			group[j] = first.call.evaluate(&candidate{row: group[j].Row, table: first.table})
		}
		rank(group)
	}
	return group
}

// compiled cites rows without evaluating them, in rank order.
func compiled(all ...*Row) []Citation {
	cited := make([]Citation, len(all))
	for i, row := range all {
		cited[i] = Citation{Row: row, Decision: row.Decision, rule: -1}
	}
	rank(cited)
	return cited
}
