package evaluator_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/govern/evaluator"
)

// answer is a decision or a reason code, followed by what is required.
func answer(a *evaluator.Authorization) string {
	text := strings.TrimSpace(a.Decision.String() + " " + a.Code)
	for _, r := range slices.Concat(a.Obligations, a.Conditions, a.Prohibitions) {
		text += "; " + strings.TrimSpace(r.Kind+" "+r.Role)
	}
	return text
}

func TestAuthorize(t *testing.T) {
	const (
		nothing = "no_published_instruction_state"
		permit  = people + "usage: {permittedUses: [marketing]}"
		ban     = people + "usage: {prohibitedUses: [marketing.advertising]}"
		share   = people + `transferGovernance: {rules: [
			{effect: conditional, operations: [both], requiresApproval: true, requiresAnonymization: true, requiredRole: dpo},
			{effect: conditional, operations: [anonymous], requiresAnonymization: true},
			{effect: conditional, operations: [bare]}]}`
		conflict = "require_review conflicted_published_state"
	)
	ads, inference := ctx{Purpose: "marketing.advertising"}, ctx{Scenario: "ai.inference"}
	for _, c := range []struct {
		name     string
		policies []string
		ctx      ctx
		want     string
	}{
		{"a higher allow does not cancel a deny", all(vendor("a", permit+", priority: 900"), vendor("b", ban)), ads, "deny; prohibited_use"},
		{"equal rank conflicts", all(vendor("a", permit), vendor("b", ban)), ads, conflict},
		{"a conflicted row is never dropped", all(vendor("a", permit), vendor("b", ban)), ctx{Purpose: "marketing.personalization"}, conflict},
		{"other uses do not conflict", all(vendor("a", people+"usage: {permittedUses: [analytics]}"), vendor("b", ban)), ctx{Purpose: "analytics.reporting"}, "allow"},
		{"other times do not conflict", all(vendor("a", permit+expired), vendor("b", ban+", validity: {effectiveFrom: 2025-01-01}")), ads, "deny; prohibited_use"},
		{"one role conflicts", all(vendor("a", people+"accessControl: {allowedRoles: [HR]}"), vendor("b", people+"accessControl: {deniedRoles: [hr]}")), ctx{Scenario: "access.read", Role: "hr"}, conflict},
		{"two roles do not", all(vendor("a", people+"accessControl: {allowedRoles: [hr]}"), vendor("b", people+"accessControl: {deniedRoles: [ops]}")), ctx{Scenario: "access.read", Role: "hr"}, "allow"},
		{"two masks do not", all(vendor("a", email+"accessControl: {masking: {type: partial}}"), vendor("b", email+"accessControl: {masking: {type: hash}}")), ctx{Scenario: "masking.display"}, "mask_full; mask; mask"},
		{"a deny has no conditions", all(vendor("a", people+"aiGovernance: {allowInference: false, restrictions: [x]}")), inference, "deny; ai_governance"},
		{"one condition for each text", all(vendor("a", people+"aiGovernance: {allowInference: true, restrictions: [x, y]}")), inference, "conditional; ai_restriction; ai_restriction"},
		{"the first role of a filter", all(vendor("a", people+"rowFilter: {rules: [{roles: [a, b], expression: x}, {roles: [c], expression: y}]}")), ctx{Scenario: "access.row_filter"}, "conditional; role_restricted a"},
		{"a transfer needs both", all(vendor("a", share)), ctx{Operation: "both"}, "conditional; anonymize_first; approval_required dpo"},
		{"a transfer needs one", all(vendor("a", share)), ctx{Operation: "anonymous"}, "conditional; anonymize_first"},
		{"a transfer names no need", all(vendor("a", share)), ctx{Operation: "bare"}, "conditional; approval_required"},
		{"retain", all(vendor("a", people+"retention: {action: keep}")), ctx{Use: "retention"}, "retain; retain"},
		{"a grant is no permission for another scenario", all(native("a", people+"accessControl: {allowedRoles: [hr]}")), ctx{Scenario: "ai.training", Role: "hr"}, nothing},
		{"nor is an allowed transfer", all(vendor("a", people+"transferGovernance: {defaultEffect: allow}")), ctx{Scenario: "ai.training", Operation: "x"}, nothing},
		{"but a native deny holds there", all(native("a", people+"accessControl: {allowedRoles: [hr]}")), ctx{Scenario: "ai.training", Role: "ops"}, "deny; deny_decision"},
		{"lapsed", all(vendor("a", permit+expired)), ads, "not_currently_effective"},
		{"a dead entry names the table", all(vendor("a", "selector: {columns: [db.s.people.emial]}, "+described)), ads, "unresolved_published_target"},
		{"a scenario of the project's own", all(vendor("a", ban+moved("sharing.press"))), ctx{Scenario: "sharing.press"}, "deny; prohibited_use"},
		{"a purpose of the project's own", all(vendor("a", people+"usage: {permittedUses: [care.treatment]}")), ctx{Purpose: "care.treatment"}, "allow"},
		{"an unknown scenario", all(vendor("a", permit)), ctx{Scenario: "sharing.press"}, "scenario_unresolved"},
		{"no policies", nil, ads, "no_current_publication"},
	} {
		a := authorize(t, load(t, c.policies...), "people", c.ctx)
		equal(t, c.name, answer(a), c.want)
		equal(t, c.name+": may proceed", a.CanProceed, c.want == "allow")
	}
}

func TestScenarioOfUse(t *testing.T) {
	p := load(t, native("a", people+described))
	for _, c := range []struct {
		ctx  ctx
		want string
	}{
		{ctx{Use: "a report under sharing.public."}, "sharing.public"},
		{ctx{Use: "Fine-Tuning!"}, "ai.training"},
		{ctx{Use: "train and summarise", Purpose: "ai.training"}, ""},
		{ctx{Use: "a constraint on storage"}, ""},
		{ctx{Use: "send it", Operation: "copy", Purpose: "ai.training"}, "residency.cross_border_transfer"},
		{ctx{Use: "use it", Purpose: "ai.training"}, "purpose.allowed_use"},
		{ctx{Use: "train", Scenario: "access.read"}, "access.read"},
	} {
		equal(t, c.ctx.Use, authorize(t, p, "people", c.ctx).Scenario, c.want)
	}
}

func TestInvalidCalls(t *testing.T) {
	pub := load(t, native("a", people+described)).Publication
	for _, c := range []struct {
		asset string
		ctx   ctx
		is    error
		says  string
	}{
		{"people", ctx{Now: now, Purpose: "ai.trainng"}, evaluator.ErrInvalidContext, `"ai.training"`},
		{"people", ctx{Now: now, Scenario: "AI.training"}, evaluator.ErrInvalidContext, `"ai.training"`},
		{"people", ctx{}, evaluator.ErrInvalidContext, "Now"},
		{"peeple", ctx{Now: now}, evaluator.ErrAssetNotFound, `"people"`},
		{"people.emial", ctx{Now: now}, evaluator.ErrAssetNotFound, `"email"`},
	} {
		if _, err := pub.Authorize(asset(c.asset), c.ctx); !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s %+v: got %v, want %v that says %s", c.asset, c.ctx, err, c.is, c.says)
		}
	}
}

func TestWaive(t *testing.T) {
	const approval = people + "transferGovernance: {}"
	for _, c := range []struct {
		name, spec string
		ctx        ctx
		want       string
	}{
		{"approval", approval, ctx{Operation: "x"}, "blocked true, waivable true, then proceeds true"},
		{"approval and a filter", approval + ", rowFilter: {rules: [{roles: [a], expression: x}]}", ctx{Operation: "x"}, "blocked true, waivable true, then proceeds false"},
		{"review", people + "usage: {permittedUses: [analytics]}", ctx{Purpose: "fraud.detection"}, "blocked true, waivable true, then proceeds true"},
		{"review and a filter", people + "usage: {permittedUses: [analytics]}, rowFilter: {rules: [{roles: [a], expression: x}]}", ctx{Purpose: "fraud.detection"}, "blocked true, waivable true, then proceeds false"},
		{"deny", people + "usage: {prohibitedUses: [fraud]}", ctx{Purpose: "fraud.detection"}, "blocked true, waivable false, then proceeds false"},
		{"consent", people + "consentRequirements: {rules: [{purposeKey: a.b, basisColumn: id}]}", ctx{Scenario: "consent.required"}, "blocked true, waivable false, then proceeds false"},
		{"mask", email + "accessControl: {masking: {type: full}}", ctx{Scenario: "masking.display"}, "blocked false, waivable false, then proceeds false"},
		{"nothing published", people + described, ctx{Scenario: "ai.training"}, "blocked true, waivable false, then proceeds false"},
	} {
		a := authorize(t, load(t, native("a", c.spec)), "people", c.ctx)
		a.Waive()
		equal(t, c.name, fmt.Sprintf("blocked %t, waivable %t, then proceeds %t", a.Blocked, a.Waivable, a.CanProceed), c.want)
	}
}

func TestAuthorizeFollowsValues(t *testing.T) {
	p := load(t, native("a", email+"accessControl: {masking: {type: hash, satisfiedBy: [md5]}}"), native("b", people+"aiGovernance: {allowTraining: false}"))
	display := ctx{Scenario: "masking.display"}
	equal(t, "a copy", answer(authorize(t, p, "directory.contact", display)), "mask_full; mask")
	equal(t, "a hash", answer(authorize(t, p, "directory.hashed", display)), "no_published_instruction_state")
	equal(t, "the view", answer(authorize(t, p, "directory", ctx{Scenario: "ai.training"})), "deny; mask; ai_governance")
}
