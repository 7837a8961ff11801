package evaluator

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
)

// The scenarios that the evaluator itself brings in or treats apart.
const (
	scenarioRead          = "access.read"
	scenarioRowFilter     = "access.row_filter"
	scenarioAllowedUse    = "purpose.allowed_use"
	scenarioConsent       = "consent.required"
	scenarioAnonymization = "protection.anonymization"
	scenarioTransfer      = "residency.cross_border_transfer"
)

// A call is one question: it selects the rows that take part, and evaluates them.
type call struct {
	Context
	pub *Publication
	// scenario is Context.Scenario, or else the one that Context.Use stands for.
	scenario string
	// unresolved says why there is no scenario though one was wanted.
	unresolved string
	query      bool
	provers    map[proverKey]*prover
}

// Validate reports an unknown purpose or scenario, with the nearest known one. The other
// calls answer NotEnough to an unknown scenario that is well formed.
func (p *Publication) Validate(ctx Context) error {
	if ctx.Purpose != "" && !slices.Contains(p.purposes, ctx.Purpose) {
		return invalid("unknown purpose %q%s", ctx.Purpose, yamlfile.Suggest(ctx.Purpose, p.purposes))
	}
	if ctx.Scenario != "" && !slices.Contains(p.scenarios, ctx.Scenario) {
		return invalid("unknown scenario %q%s", ctx.Scenario, yamlfile.Suggest(ctx.Scenario, p.scenarios))
	}
	return nil
}

// A contextError is an ErrInvalidContext that speaks only of the name at fault.
type contextError string

func (e contextError) Error() string { return string(e) }
func (e contextError) Unwrap() error { return ErrInvalidContext }

func invalid(format string, args ...any) error { return contextError(fmt.Sprintf(format, args...)) }

func (p *Publication) newCall(ctx Context) (call, error) {
	c := call{Context: ctx, pub: p, scenario: ctx.Scenario}
	if ctx.Now.IsZero() {
		return c, invalid("Context.Now is not set")
	}
	if policy.ScenarioKey(ctx.Scenario) && !slices.Contains(p.scenarios, ctx.Scenario) {
		c.scenario = ""
		c.unresolved = "The scenario is not a known one" + policy.Hint(ctx.Scenario, p.scenarios)
		ctx.Scenario = ""
	}
	if len(p.policies) == 0 && policy.PurposeKey(ctx.Purpose) {
		ctx.Purpose = "" // no policy can have named it, and the answer is that there are none
	}
	return c, p.Validate(ctx)
}

// inferScenario settles the scenario of a call that names none.
func (c *call) inferScenario() {
	if c.Scenario != "" {
		return
	}
	switch found := policy.ScenariosIn(c.Use, c.pub.scenarios); {
	case len(found) == 1:
		c.scenario = found[0]
	case len(found) > 1:
		c.unresolved = "The use could mean " + strings.Join(found[:2], " or ") + "."
	case c.transfers():
		c.scenario = scenarioTransfer
	case c.Purpose != "":
		c.scenario = scenarioAllowedUse
	default:
		c.unresolved = "The use does not say which scenario it is."
	}
}

// refusal returns the status of a call that no row can answer.
func (c *call) refusal() (Status, bool) {
	switch {
	case len(c.pub.policies) == 0:
		return notEnough(codeNoPublication, "No policies are published.", "Add a policy to the project's policies folder; govlint init writes a first one."), true
	case c.unresolved != "":
		return notEnough(codeNoScenario, c.unresolved, "Ask again with a scenario_key, such as access.read, purpose.allowed_use or ai.training."), true
	}
	return Status{}, false
}

func (c *call) transfers() bool {
	return c.Operation != "" || c.DestinationSystem != "" || c.DestinationJurisdiction != "" || c.ConsumerJurisdiction != ""
}

// instant is the time that the caller asks about.
func (c *call) instant() time.Time {
	if c.AsOf.IsZero() {
		return c.Now
	}
	return c.AsOf
}

func (c *call) asked(in *policy.Instruction) bool { return in.Scenario == c.scenario }

// selects reports whether a row belongs to the call's own question.
func (c *call) selects(row *Row) bool {
	switch {
	case c.asked(row.Instruction), c.query && row.Kind == policy.KindMask:
		return true
	case !c.query || c.Scenario != "":
		return false
	}
	return row.Scenario == scenarioRead || row.Scenario == scenarioRowFilter || c.purposeBrings(row)
}

// purposeBrings reports whether a row is filed under a scenario that the declared purpose asks about.
func (c *call) purposeBrings(row *Row) bool {
	switch row.Scenario {
	case scenarioAllowedUse, scenarioConsent:
		return c.Purpose != ""
	case scenarioAnonymization, c.Purpose:
		return policy.Family(c.Purpose) == "ai"
	}
	return false
}

// guards reports whether a row takes part whatever the scenario, so that the caller cannot choose its rules.
func (c *call) guards(row *Row) bool {
	if row.Kind == policy.KindTransfer {
		return c.transfers()
	}
	if !row.Policy.Native() {
		return row.Kind == policy.KindDeniedRole && strings.EqualFold(row.Value, c.Role)
	}
	switch row.Kind {
	case policy.KindMask, policy.KindAllowedRole, policy.KindDeniedRole, policy.KindRowFilter, policy.KindWindow, policy.KindPermitted:
		return true
	case policy.KindWriteRole:
		return c.query
	case policy.KindConsent:
		return c.Purpose != ""
	case policy.KindAnonymization:
		return policy.Family(c.scenario) == "ai" || policy.Family(c.Purpose) == "ai"
	}
	return !row.Kind.Describes() && c.purposeBrings(row)
}

// bans reports whether a row forbids the declared purpose, whatever the scenario.
func (c *call) bans(row *Row) bool {
	if c.Purpose == "" || row.Decision != Deny {
		return false
	}
	switch row.Kind {
	case policy.KindProhibited:
		// A family that is moved to another scenario bans that one activity, not all of the family.
		return slices.Contains(row.Uses(), c.Purpose) ||
			policy.Family(row.Scenario) == "purpose" && slices.Contains(row.Uses(), policy.Family(c.Purpose))
	case policy.KindTraining:
		return c.Purpose == "ai.training"
	case policy.KindInference:
		return c.Purpose == "ai.inference"
	}
	return false
}

// skipsBan reports whether a ban is only named, as the vendor's service would leave it out. That is
// so only where a row of the same table already keeps the answer from being a clean one.
func (c *call) skipsBan(ban *Row, table *binding.Table) bool {
	if ban.Policy.Native() || c.Scenario != scenarioAllowedUse && c.Scenario != scenarioConsent {
		return false
	}
	return slices.ContainsFunc(table.Own, func(row *Row) bool {
		if !row.Kind.OnUse() || !c.asked(row.Instruction) || !row.Policy.InForce(c.instant()) {
			return false
		}
		decision := c.evaluate(&candidate{row: row, table: table}).Decision
		if c.Scenario == scenarioConsent {
			return decision != 0 && decision != Allow
		}
		return decision == RequireReview && (row.Kind == policy.KindPermitted || row.Kind == policy.KindProhibited)
	})
}

// A candidate is a row of an asset, and what a query does with that asset.
type candidate struct {
	row *Row
	// table holds the row, and the grants that bear on it.
	table    *binding.Table
	causes   []Cause
	mentions []mention
	// read is set when the query reads some column of the table.
	read bool
}

// onlyFilled reports whether a query reads none of the table's rows, as when it only adds some, or gives it a trigger.
func (k *candidate) onlyFilled() bool {
	return len(k.mentions) > 0 && len(k.causes) == 0 &&
		!slices.ContainsFunc(k.mentions, func(m mention) bool { return m.access.Scanned || !m.access.Written && k.read })
}

// An outcome collects what becomes of an asset's rows.
type outcome struct {
	cited []Citation
	// skipped are the bans that are named and not cited.
	skipped   []*Row
	unchecked Unchecked
}

// consider cites a row if it takes part in the call and its evaluation does not drop it.
func (c *call) consider(k *candidate, out *outcome) {
	row := k.row
	then := row.Policy.InForce(c.instant())
	now := row.Policy.InForce(c.Now)
	if !then && !now || row.Declassified.HoldsAt(c.Now) {
		return
	}
	selected, banned := c.selects(row), c.bans(row)
	takesPart := selected || c.guards(row)
	if banned && !takesPart && c.skipsBan(row, k.table) {
		out.skipped = append(out.skipped, row)
		return
	}
	if !takesPart && !banned {
		c.passOver(row, &out.unchecked)
		return
	}
	cite := c.evaluate(k)
	if cite.Decision == 0 {
		out.unchecked.Role = out.unchecked.Role || row.Kind == policy.KindWindow && c.Role == ""
		return
	}
	// An as-of time only tightens: it hides no restriction of today, and revives no permission.
	if then || cite.restricts() {
		cite.guard = !selected || !now
		out.cited = append(out.cited, cite)
	}
}

func (c *call) passOver(row *Row, unchecked *Unchecked) {
	if c.scenario != "" || c.Purpose != "" || !row.Kind.OnUse() {
		return
	}
	if row.Kind == policy.KindTransfer {
		unchecked.Transfer = true
	} else {
		unchecked.Purpose = true
	}
}

func rank(cited []Citation) {
	slices.SortStableFunc(cited, func(a, b Citation) int { return binding.Compare(a.Row, b.Row, a.Decision, b.Decision) })
}
