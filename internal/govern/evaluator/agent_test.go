package evaluator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
)

const plainQuery = "SELECT city FROM people"

func TestNoScenarioHidesAPurpose(t *testing.T) {
	for spec, purpose := range map[string]string{
		"usage: {permittedUses: [fraud]}":  "analytics.reporting",
		"usage: {permittedUses: [ai]}":     "",
		"usage: {prohibitedUses: [fraud]}": "fraud.detection",
		"consentRequirements: {rules: [{purposeKey: research.general, basisColumn: id}]}": "research.general",
		"aiGovernance: {allowInference: true, restrictions: [Only our own models.]}":      "ai.inference",
	} {
		p := load(t, native("a", people+"accessControl: {allowedRoles: [ops]}, "+spec))
		for _, scenario := range append(policy.Scenarios(), "") {
			asks := ctx{Role: "ops", Purpose: purpose, Scenario: scenario}
			equal(t, spec+" under "+scenario, check(t, p, plainQuery, asks).Verdict, evaluator.Fail)
			equal(t, spec+" under "+scenario, authorize(t, p, "people.city", asks).CanProceed, false)
		}
	}
}

func TestAMigrationThatFillsATableNeedsNoRoleOrPurpose(t *testing.T) {
	run(t, "fill", all(native("a", people+"accessControl: {allowedRoles: [ops], deniedRoles: [temp]}, usage: {permittedUses: [fraud]}")),
		query{sql: "INSERT INTO people (id) VALUES (1)", want: "pass"},
		query{sql: "INSERT INTO people (id) VALUES (1)", ctx: ctx{Role: "temp"}, want: denied},
		query{sql: "INSERT INTO people (id) SELECT id FROM people", ctx: ctx{Role: "ops"}, want: "fail; review-required people"},
		query{sql: "DELETE FROM people RETURNING id", ctx: ctx{Purpose: "fraud.detection"}, want: denied})
}

func TestAuthorizationKeepsTheMaskUnderAnyScenario(t *testing.T) {
	p := load(t, native("a", email+"accessControl: {allowedRoles: [ops], masking: {type: hash}}, aiGovernance: {allowInference: true}"))
	for _, scenario := range policy.Scenarios() {
		for _, name := range []string{"people.email", "people", "directory.contact"} {
			a := authorize(t, p, name, ctx{Role: "ops", Scenario: scenario})
			masked := slices.ContainsFunc(a.Obligations, func(r evaluator.Requirement) bool { return r.Kind == "mask" })
			equal(t, name+" under "+scenario, masked && !a.CanProceed, true)
		}
	}
}

func TestAsOfOnlyTightens(t *testing.T) {
	rules := []string{
		described, "accessControl: {allowedRoles: [ops]}", "accessControl: {allowedRoles: [hr]}", "accessControl: {deniedRoles: [PUBLIC]}",
		"accessControl: {masking: {type: full}}", "usage: {permittedUses: [fraud]}", "usage: {permittedUses: [ai]}", "aiGovernance: {allowTraining: true}",
		"rowFilter: {rules: [{roles: [ops], expression: id = 1}]}",
	}
	var specs []string
	for _, rule := range rules {
		for _, validity := range []string{"", expired, ", validity: {effectiveFrom: 2026-01-01}", ", validity: {effectiveFrom: 2030-01-01}"} {
			specs = append(specs, people+rule+validity)
		}
	}
	for i, first := range specs {
		for j, second := range specs[i:] {
			format := []func(name, spec string) string{native, vendor}[(i+j)%2]
			p := load(t, format("a", first), format("b", second))
			for _, scenario := range []string{"", "access.read", "ai.training"} {
				today := ctx{Role: "ops", Purpose: "fraud.detection", Scenario: scenario}
				verdict, proceeds := check(t, p, plainQuery, today).Verdict, authorize(t, p, "people.city", today).CanProceed
				for _, asOf := range []time.Time{year(2020), year(2031)} {
					then := today
					then.AsOf = asOf
					if check(t, p, plainQuery, then).Verdict < verdict || authorize(t, p, "people.city", then).CanProceed && !proceeds {
						t.Fatalf("%+v is looser than today under\n%s\n%s", then, format("a", first), format("b", second))
					}
				}
			}
		}
	}
}

func TestAFindingCarriesItsStrictestDecision(t *testing.T) {
	const mask = email + "accessControl: {masking: {type: hash, exemptRoles: [dpo]}}"
	const shut = people + "accessControl: {deniedRoles: [dpo, temp]}"
	for _, c := range []struct {
		policies   []string
		role, want string
	}{
		{all(native("a", mask), native("b", shut)), "dpo", "deny allow"},
		{all(native("a", mask), native("b", shut)), "temp", "deny mask_full"},
		{all(vendor("a", mask), native("b", shut)), "temp", "deny mask_full"},
		{all(vendor("a", mask), vendor("b", shut)), "dpo", "deny allow"},
	} {
		findings, _ := check(t, load(t, c.policies...), "SELECT email FROM people", ctx{Role: c.role}).Findings()
		equal(t, "decisions", fmt.Sprint(findings[0].Decision, findings[1].Decision), c.want)
		equal(t, findings[0].Reason, strings.Contains(findings[0].Reason, "role "+c.role+" is denied"), true)
	}
}

func TestAPolicyOnTrialChangesNoFailure(t *testing.T) {
	const trial = people + "enforcementMode: monitor, "
	run(t, "it grants nothing", all(native("a", people+"accessControl: {allowedRoles: [hr]}"), native("b", trial+"accessControl: {allowedRoles: [temp]}")),
		query{ctx: ctx{Role: "temp"}, want: denied})
	run(t, "its contradiction only warns", all(native("a", people+"accessControl: {allowedRoles: [hr]}"), native("b", trial+"accessControl: {deniedRoles: [hr]}")),
		query{ctx: ctx{Role: "hr"}, want: "warn; policy-conflict people"})
	for spec, rule := range map[string]string{
		"accessControl: {masking: {type: full}}":                   "mask-required people.city",
		"accessControl: {allowedRoles: [hr]}":                      "review-required people",
		"usage: {permittedUses: [fraud]}":                          "review-required people",
		"rowFilter: {rules: [{roles: [ops], expression: id = 1}]}": "condition-unmet people",
	} {
		run(t, spec, all(native("a", trial+spec)), query{want: "warn; " + rule})
		run(t, spec, all(native("a", people+spec)), query{want: "fail; " + rule})
	}
}

func TestAWindowHoldsWithoutARole(t *testing.T) {
	const rules = "timeColumn: at, rules: [{purposeKey: research.general, type: rolling, lookbackDays: 30}]}"
	research := ctx{Purpose: "research.general"}
	run(t, "for everyone", all(native("a", people+"accessWindows: {"+rules)),
		query{want: "fail; review-required people"},
		query{ctx: research, want: denied},
		query{plainQuery + " WHERE at BETWEEN now() - INTERVAL '1 day' AND now()", research, "pass"})
	run(t, "for some roles", all(native("a", people+"accessWindows: {actorRoles: [agent], "+rules)),
		query{ctx: research, want: "fail; review-required people"},
		query{ctx: ctx{Role: "hr"}, want: "pass"})
}

func TestWriteRolesLimitWritesAlone(t *testing.T) {
	const update = "UPDATE people SET city = 'York'"
	policies := all(native("a", people+"accessControl: {writeRoles: [clerk, hr]}"), native("b", people+"accessControl: {writeRoles: [ops]}"))
	run(t, "check", policies,
		query{ctx: ctx{Role: "temp"}, want: "pass"},
		query{update, ctx{Role: "Clerk"}, "pass"},
		query{update, ctx{Role: "ops"}, "pass"},
		query{update, ctx{}, "pass"},
		query{update, ctx{Role: "temp", Scenario: "ai.inference"}, denied})
	p := load(t, policies...)
	equal(t, "a writer", authorize(t, p, "people", ctx{Role: "hr", Scenario: "access.write"}).Decision, evaluator.Allow)
	equal(t, "another role", authorize(t, p, "people", ctx{Role: "temp", Scenario: "access.write"}).Decision, evaluator.Deny)
}

func TestKeysThatMustBeRefused(t *testing.T) {
	for text, want := range map[string]string{
		native("a", email+"accessControl: {writeRoles: [ops]}"):                            "selects only columns",
		vendor("a", people+"accessControl: {writeRoles: [ops]}"):                           "writeRoles needs apiVersion",
		vendor("a", email+"accessControl: {masking: {type: full, appliedBy: warehouse}}"):  "appliedBy needs apiVersion",
		native("a", email+"accessControl: {masking: {type: full, appliedBy: wharehouse}}"): "warehouse",
	} {
		if _, err := tryLoad(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
