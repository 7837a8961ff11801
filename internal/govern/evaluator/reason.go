package evaluator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/attribute"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// The lengths, in characters, that answers promise not to pass.
const (
	maxReason      = 2000
	maxRequirement = 512
	maxMessage     = 300
	maxAction      = 256
)

// Reason says why the row decides as it does, in at most 2,000 characters.
func (c Citation) Reason() string {
	return prose.Clip(fmt.Sprintf("Policy %s on %s: %s.", c.Policy.Name(), c.Scope, strings.TrimSuffix(c.why(), ".")), maxReason)
}

// why is the policy's side of the matter, as a clause.
func (c *Citation) why() string {
	spec := &c.Policy.Spec
	switch c.Kind {
	case policy.KindMask:
		return c.whyMask()
	case policy.KindAllowedRole, policy.KindDeniedRole:
		return c.whyRole()
	case policy.KindWriteRole:
		return c.whyWrite()
	case policy.KindPermitted, policy.KindProhibited:
		return c.whyUse()
	case policy.KindRowFilter:
		return c.whyFilter()
	case policy.KindWindow:
		return c.whyWindow()
	case policy.KindConsent:
		return c.whyConsent()
	case policy.KindTransfer:
		return c.whyTransfer()
	case policy.KindRetention:
		r := spec.Retention
		return fmt.Sprintf("it is kept for %s from %s, and the action then is %s", cmp.Or(r.Period, "a set time"), cmp.Or(r.Trigger, "its creation"), cmp.Or(r.Action, "not stated"))
	case policy.KindTraining:
		return "training models on it is " + permission(c.Row.Decision)
	case policy.KindInference:
		return "giving it to a model is " + permission(c.Row.Decision)
	case policy.KindAnonymization:
		return "it must be anonymized before a model uses it"
	case policy.KindRestrictions:
		return "use by models is restricted: " + strings.Join(spec.AIGovernance.Restrictions, " ")
	}
	return c.description()
}

func (c *Citation) description() string {
	switch c.Kind {
	case policy.KindContext:
		context := c.Policy.Metadata.BusinessContext
		var stated []string
		for _, fact := range [...][2]string{{"domain", context.Domain}, {"owner", context.Owner}, {"steward", context.Steward}} {
			if fact[1] != "" {
				stated = append(stated, "its "+fact[0]+" is "+fact[1])
			}
		}
		return cmp.Or(prose.List(stated, "and"), "it has a business context")
	case policy.KindLineage:
		return "it comes from " + c.Policy.Metadata.SourceType
	case policy.KindClassification:
		return fmt.Sprintf("it is %s %s data", c.Policy.Spec.Classification.Sensitivity, c.Policy.Spec.Classification.Category)
	case policy.KindTag:
		return "it is tagged " + c.Value
	}
	return "it falls under " + c.Value
}

func permission(d Decision) string {
	switch d {
	case Allow:
		return "allowed"
	case Deny:
		return "not allowed"
	}
	return "allowed only with approval"
}

func (c *Citation) whyMask() string {
	mask := c.Policy.Masking()
	needs := fmt.Sprintf("it needs the %s mask", mask.Type)
	switch {
	case c.ground == exempt:
		return fmt.Sprintf("role %s is exempt from the %s mask", c.call.Role, mask.Type)
	case mask.AppliedBy == policy.ByWarehouse && (c.call == nil || !c.call.pub.sharedLogin):
		return fmt.Sprintf("the warehouse applies the %s mask", mask.Type)
	case c.ground == maskMet:
		return fmt.Sprintf("the %s mask is met, since every use goes through an accepted function or is one that it allows", mask.Type)
	case c.Decision == RequireReview:
		return needs + ", which a steward has to confirm"
	case len(mask.ExemptRoles) == 0:
		return needs + " for every role"
	case c.call != nil && c.call.Role != "":
		return fmt.Sprintf("%s, and role %s is not exempt", needs, c.call.Role)
	}
	return fmt.Sprintf("%s unless the role is %s", needs, prose.List(mask.ExemptRoles, "or"))
}

func (c *Citation) whyRole() string {
	if c.Kind == policy.KindAllowedRole {
		only := fmt.Sprintf("only %s may read it", prose.List(c.Policy.Spec.AccessControl.AllowedRoles, "and"))
		switch c.ground {
		case noRole:
			return only + ", and no role was given"
		case otherRole:
			return only + ", not " + c.call.Role
		}
		return fmt.Sprintf("role %s may read it", c.Value)
	}
	denied := fmt.Sprintf("role %s is denied", c.Value)
	switch c.ground {
	case noRole:
		return denied + ", and no role was given"
	case otherRole:
		return fmt.Sprintf("%s, and %s is not among the allowed roles", denied, c.call.Role)
	}
	return denied
}

func (c *Citation) whyWrite() string {
	only := fmt.Sprintf("only %s may change its rows", prose.List(c.Policy.Spec.AccessControl.WriteRoles, "and"))
	switch c.ground {
	case noRole:
		return only + ", and no role was given"
	case otherRole:
		return only + ", not " + c.call.Role
	}
	return fmt.Sprintf("role %s may change its rows", c.Value)
}

func (c *Citation) whyUse() string {
	uses := prose.List(c.Uses(), "or")
	if c.Kind == policy.KindPermitted {
		switch c.ground {
		case listed:
			return "it may be used for " + c.call.Purpose
		case noPurpose:
			return fmt.Sprintf("it may be used for %s, and no purpose was given", uses)
		case otherPurpose:
			return fmt.Sprintf("it may be used for %s, which does not cover %s", uses, c.call.Purpose)
		}
		return "it may be used for " + uses
	}
	switch c.ground {
	case listed:
		return "it must not be used for " + c.call.Purpose
	case noPurpose:
		return fmt.Sprintf("it must not be used for %s, and no purpose was given", uses)
	case otherPurpose:
		return fmt.Sprintf("it must not be used for %s, and only a person can say whether that covers %s", uses, c.call.Purpose)
	}
	return "it must not be used for " + uses
}

func (c *Citation) whyFilter() string {
	rule := c.filter()
	limit := fmt.Sprintf("%s may see only the rows where %s", prose.List(rule.Roles, "and"), strings.TrimSpace(rule.Expression))
	switch {
	case c.ground == otherRole:
		return fmt.Sprintf("no row filter applies to role %s", c.call.Role)
	case c.ground == inWarehouse:
		return limit + ", and the warehouse applies that"
	case c.ground == proved:
		return limit + ", and the query keeps to that"
	case c.ground == unproved && c.call.Role == "":
		return limit + ", and no role was given"
	}
	return limit
}

// unmetDemand returns the first demand that the first mention at fault does not meet.
func (c *Citation) unmetDemand() demand {
	m := c.unproved[0]
	demands := c.call.demands(c.Instruction)
	// The call's own provers are not used, since a result may be worded from several goroutines.
	fresh := call{Context: c.call.Context, pub: c.call.pub}
	i := slices.IndexFunc(demands, func(d demand) bool { return !fresh.keepsTo(m, d, c.table) })
	return demands[max(i, 0)]
}

// proofHelp says how to prove a row filter or a consent rule.
func (c *Citation) proofHelp() string {
	m, d := c.unproved[0], c.unmetDemand()
	governed := c.table.Table
	predicate := strings.TrimSpace(d.predicates(governed)[0])
	if bound, err := attribute.Bind(m.dialect, predicate, c.call.pub.attributes); err == nil {
		predicate = bound
	}
	help := "add to the WHERE clause, for each mention of the table: " + predicate
	err := c.call.pub.filterOn(governed, d, m.dialect).err
	switch {
	case errors.Is(err, attribute.ErrMissing):
		return err.Error() + "; only an agent whose credential has it can keep to this filter"
	case m.access.Overwritten:
		return "delete only the rows where " + predicate
	case err != nil:
		help = fmt.Sprintf("no query can prove %s, since %v; ask %s to correct it", predicate, err, steward(c.Policy))
	case m.access.Table.Key() != governed.Key() && !slices.ContainsFunc(m.access.Table.Scans, func(s resolver.Scan) bool { return s.RowWise }):
		return fmt.Sprintf("keep to the rows of %s where %s, in the SQL that fills %s", governed.Name, predicate, m.access.Table.Name)
	case m.access.Table.Key() != governed.Key():
		return fmt.Sprintf("keep to the rows of %s where %s, in this query or in the SQL of %s", governed.Name, predicate, m.access.Table.Name)
	case c.Kind == policy.KindRowFilter && c.call.Role == "":
		help = "give the role that runs this, or " + help
	}
	if c.Kind == policy.KindRowFilter {
		help += "; if the warehouse applies the filter, say so in the policy with appliedBy: warehouse"
	}
	return help
}

// filter returns the row filter at fault, or that of the caller's role, or else the first.
func (c *Citation) filter() *policy.FilterRule {
	if c.ground == unproved {
		return &c.Policy.Spec.RowFilter.Rules[c.unmetDemand().rule]
	}
	if c.call != nil {
		if rule := filterFor(c.Row, c.call.Role); rule != nil {
			return rule
		}
	}
	return &c.Policy.Spec.RowFilter.Rules[0]
}

func (c *Citation) whyWindow() string {
	w := c.Policy.Spec.AccessWindows
	limited := "reads are limited to a window on " + w.TimeColumn
	switch c.ground {
	case asCompiled:
		return limited + " that depends on the purpose"
	case noPurpose:
		return limited + " that depends on the purpose, and none was given"
	case noRole:
		return limited + " that depends on the role, and none was given"
	case otherPurpose:
		return limited + ", and there is none for " + c.call.Purpose
	case noAsOf:
		return limited + " that ends at an as-of time, and none was given"
	}
	rule := &w.Rules[c.rule]
	window := fmt.Sprintf("%s may read only the last %d days of %s", rule.PurposeKey, rule.LookbackDays, w.TimeColumn)
	if rule.Type == asOfWindow {
		from, until := c.call.edges(rule)
		window = fmt.Sprintf("%s may read only %s from %s to %s", rule.PurposeKey, w.TimeColumn, source.FormatTime(from), source.FormatTime(until))
	}
	switch c.ground {
	case proved:
		return window + ", and the query keeps to that"
	case unproved:
		return window + ", and the query does not show that it keeps to that"
	}
	return window
}

func (c *Citation) whyConsent() string {
	switch c.ground {
	case listed, unproved, proved:
		rule := c.Policy.Spec.ConsentRequirements.Rules[c.rule]
		needs := fmt.Sprintf("%s needs the consent that %s records", rule.PurposeKey, rule.BasisColumn)
		if c.ground == proved {
			return needs + ", and the query keeps to the rows that have it"
		}
		return needs
	case noPurpose:
		return "the consent that is needed depends on the purpose, and none was given"
	case otherPurpose:
		return "consent is needed, and no basis is set for " + c.call.Purpose
	}
	return "the consent that is needed depends on the purpose"
}

func (c *Citation) whyTransfer() string {
	switch {
	case c.ground == asCompiled:
		return "a transfer that matches no rule is " + permission(c.Decision)
	case c.ground == incomplete:
		return "a stricter transfer rule may apply, and the transfer is not described fully enough to tell"
	case c.rule < 0:
		return "no transfer rule matches, so the transfer is " + permission(c.Decision)
	}
	outcome := permission(c.Decision)
	if anonymize, approve, _ := c.transferNeeds(); c.Decision == Conditional && anonymize && approve {
		outcome = "allowed only anonymized and with approval"
	} else if c.Decision == Conditional && anonymize {
		outcome = "allowed only anonymized"
	}
	return fmt.Sprintf("by transfer rule %d, the transfer is %s", c.rule+1, outcome)
}

// help says what to do about the row, as a clause.
func (c *Citation) help() string {
	switch {
	case c.Decision == Allow:
		return "go ahead"
	case c.Decision == LogOnly:
		return "this only describes the data; ask about the scenario that you intend"
	case c.ground == noPurpose:
		return "declare the purpose"
	case c.ground == noRole:
		return "give the role that runs this"
	case c.ground == noAsOf:
		return "give the as-of time"
	case c.ground == incomplete:
		return "give the transfer's operation, destination and consumer jurisdiction"
	case c.Decision == RequireReview:
		return "ask " + steward(c.Policy) + " to review this use"
	}
	return c.remedy()
}

func (c *Citation) remedy() string {
	if len(c.unproved) > 0 {
		return c.proofHelp()
	}
	switch c.Kind {
	case policy.KindMask:
		return maskHelp(c.Policy.Masking())
	case policy.KindWindow:
		return c.windowHelp()
	case policy.KindRowFilter:
		return "use only the rows where " + c.filter().Expression
	case policy.KindConsent:
		return "use only the rows in which " + c.Policy.Spec.ConsentRequirements.Rules[c.rule].BasisColumn + " records consent"
	case policy.KindAnonymization:
		return "anonymize the data before it reaches a model"
	case policy.KindRestrictions:
		return "keep to the stated restrictions"
	case policy.KindRetention:
		return "keep copies no longer than the source"
	case policy.KindWriteRole:
		return "use a role that may write to it; to be added to writeRoles, ask " + steward(c.Policy)
	case policy.KindAllowedRole, policy.KindDeniedRole:
		return "leave it out, or use a role that may read it; for access, ask " + steward(c.Policy)
	}
	if c.Decision == Conditional {
		return "meet the transfer's conditions first; for approval, ask " + steward(c.Policy)
	}
	return "leave it out of this use; to change the rule, ask " + steward(c.Policy)
}

func maskHelp(mask *policy.Masking) string {
	if len(mask.SatisfiedBy) == 0 {
		return "leave the column out, or have its policy say how the " + mask.Type + " mask is applied"
	}
	help := "pass the column through " + prose.List(mask.SatisfiedBy[:min(3, len(mask.SatisfiedBy))], "or") + ", or leave it out"
	if len(mask.AllowIn) > 0 {
		help += "; raw, it is accepted in a " + prose.List(mask.AllowIn, "or")
	}
	return help
}

func (c *Citation) windowHelp() string {
	w := c.Policy.Spec.AccessWindows
	rule := &w.Rules[c.rule]
	lower := fmt.Sprintf("CURRENT_TIMESTAMP - INTERVAL '%d' DAY", rule.LookbackDays)
	upper := "CURRENT_TIMESTAMP"
	if rule.Type == asOfWindow {
		from, until := c.call.edges(rule)
		lower, upper = "'"+source.FormatTime(from)+"'", "'"+source.FormatTime(until)+"'"
	}
	return fmt.Sprintf("add to the WHERE clause: %[1]s >= %[2]s AND %[1]s <= %[3]s", w.TimeColumn, lower, upper)
}

func conflictPolicies(row *Row) string {
	var names []string
	for _, member := range row.Conflict.Rows {
		names = append(names, member.Policy.Name())
	}
	return prose.List(slices.Compact(names), "and")
}

func conflictReason(row *Row) string {
	return prose.Clip(fmt.Sprintf("Policies %s contradict each other on %s in scenario %s.", conflictPolicies(row), row.Scope, row.Scenario), maxReason)
}

func conflictHelp(row *Row) string {
	return fmt.Sprintf("ask %s to reconcile %s", steward(row.Policy), conflictPolicies(row))
}

func (c *call) skippedBan(ban *Row) string {
	return fmt.Sprintf("Policy %s prohibits %s on %s, and no review or consent lifts that.", ban.Policy.Name(), c.Purpose, ban.Scope)
}

func steward(p *Policy) string { return cmp.Or(p.Steward(), "the steward of "+p.Name()) }

func action(clause string) string { return prose.Clip(prose.Sentence(clause), maxAction) }
