package evaluator_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
)

// A trial is a random set of policies, and random calls to put to it.
type trial struct{ *rand.Rand }

func (r trial) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r trial) policy(name string) string {
	role, use := r.pick("a", "b", "PUBLIC"), r.pick("marketing", "marketing.advertising", "ai", "analytics", "outreach")
	spec := fmt.Sprintf("selector: {%s}, priority: %s, enforcementMode: %s, validity: {%s}, %s",
		r.pick("tables: [s.people]", "tables: [s.people, directory]", "columns: [people.email]", "columns: [people.ssn, leads.note]", "taxonomyTypes: [pii.contact.email]", "collections: [crm]", "tags: [secret]"),
		r.pick("100", "500", "500", "900"), r.pick("enforce", "enforce", "monitor"),
		r.pick("", "", "", "effectiveUntil: 2025-01-01", "effectiveFrom: 2026-01-01", "effectiveFrom: 2027-01-01"),
		r.pick(described,
			"accessControl: {allowedRoles: ["+role+"]}", "accessControl: {deniedRoles: ["+role+"]}",
			"accessControl: {masking: {type: "+r.pick("partial", "hash", "custom.x")+", exemptRoles: ["+role+"]}}",
			"rowFilter: {rules: [{roles: ["+role+"], expression: x}]}",
			"usage: {permittedUses: ["+use+"]}", "usage: {prohibitedUses: ["+use+"]}",
			"usage: {prohibitedUses: ["+use+"]}"+moved(r.pick("purpose.prohibited_use", "ai.training")),
			"aiGovernance: {allowTraining: "+r.pick("true", "false")+", requiresAnonymization: "+r.pick("true", "false")+"}",
			"transferGovernance: {defaultEffect: "+r.pick("allow", "deny", "conditional")+"}",
			"consentRequirements: {rules: [{purposeKey: marketing.advertising, basisColumn: id}]}",
			"accessWindows: {timeColumn: at, rules: [{purposeKey: ai.training, type: "+r.pick("rolling", "as_of")+", lookbackDays: 9}]}"))
	return policyText(r.pick(policy.Native, policy.Vendor), name, spec)
}

func (r trial) context() ctx {
	c := ctx{
		Role: r.pick("", "a", "b", "c"), Purpose: r.pick("", "marketing.advertising", "ai.training", "analytics.reporting"),
		Scenario:  r.pick("", "", "access.read", "purpose.allowed_use", "consent.required", "ai.training", "masking.display"),
		Operation: r.pick("", "", "export"),
	}
	c.AsOf = []time.Time{{}, {}, year(2020), year(2030)}[r.IntN(4)]
	return c
}

// query returns a query, and the same query with one more column.
func (r trial) query() (sql, wider string) {
	table, columns := "people", []string{"id", "email", "ssn", "city"}
	if r.IntN(3) == 0 {
		table, columns = "directory", []string{"id", "contact", "hashed"}
	}
	list := r.pick("1", r.pick(columns...))
	return "SELECT " + list + " FROM " + table, "SELECT " + list + ", " + r.pick(columns...) + " FROM " + table
}

func forEstates(t *testing.T, property func(t *testing.T, r trial, policies []string, p *project.Project)) {
	for seed := range uint64(250) {
		r := trial{rand.New(rand.NewPCG(seed, 1))}
		policies := make([]string, 1+r.IntN(8))
		for i := range policies {
			policies[i] = r.policy(fmt.Sprint("p", i))
		}
		if property(t, r, policies, load(t, policies...)); t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, strings.Join(policies, "---\n"))
		}
	}
}

// transcript is all that a query and an authorization say.
func transcript(t *testing.T, p *project.Project, sql string, c ctx) string {
	r := check(t, p, sql, c)
	findings, status := r.Findings()
	a := authorize(t, p, "people", c)
	text := fmt.Sprint(summary(r), status.Code, answer(a), a.Reason, a.NextActions)
	for _, f := range findings {
		text += fmt.Sprint(f.Ref, f.Decision, f.Reason)
		for _, cited := range slices.Concat(f.Citations, f.Conflict) {
			text += p.Publication.RowID(cited.Row) + p.Publication.ConflictID(cited.Row) + cited.Reason()
		}
	}
	return text
}

func TestPolicyOrderNeverMatters(t *testing.T) {
	forEstates(t, func(t *testing.T, r trial, policies []string, p *project.Project) {
		r.Shuffle(len(policies), func(i, j int) { policies[i], policies[j] = policies[j], policies[i] })
		shuffled := load(t, strings.Join(policies, "---\n"))
		for range 10 {
			_, sql := r.query()
			c := r.context()
			equal(t, sql, transcript(t, shuffled, sql, c), transcript(t, p, sql, c))
		}
	})
}

func TestOneMoreColumnNeverImprovesAVerdict(t *testing.T) {
	forEstates(t, func(t *testing.T, r trial, _ []string, p *project.Project) {
		for range 40 {
			sql, wider := r.query()
			c := r.context()
			if before, after := check(t, p, sql, c), check(t, p, wider, c); after.Verdict < before.Verdict {
				t.Errorf("%+v\n%s: %s\n%s: %s", c, sql, summary(before), wider, summary(after))
			}
		}
	})
}

func TestViolationsExplainTheVerdict(t *testing.T) {
	forEstates(t, func(t *testing.T, r trial, _ []string, p *project.Project) {
		for range 40 {
			_, sql := r.query()
			c := r.context()
			result, worst := check(t, p, sql, c), evaluator.Pass
			for _, v := range result.Violations() {
				if worst = max(worst, v.Verdict); v.Message == "" || v.Help == "" || v.Span.End == 0 {
					t.Errorf("incomplete: %+v", v)
				}
			}
			equal(t, fmt.Sprintf("%s %+v", sql, c), worst, result.Verdict)
		}
	})
}

// Whatever else is published, and whichever scenario or time is asked about, a matching deny holds.
func TestADenyIsNeverLost(t *testing.T) {
	forEstates(t, func(t *testing.T, r trial, policies []string, _ *project.Project) {
		version := r.pick(policy.Native, policy.Vendor)
		p := load(t, append(policies, policyText(version, "deny", people+"priority: "+r.pick("0", "500")+
			", validity: {effectiveFrom: 2026-01-01}, accessControl: {deniedRoles: [b]}, usage: {prohibitedUses: [marketing]}"+moved("purpose.prohibited_use")))...)
		for range 40 {
			c := r.context()
			if c.Role != "b" && c.Purpose != "marketing.advertising" {
				continue
			}
			least := evaluator.Fail
			if version == policy.Vendor && c.Role != "b" && (c.Scenario == "purpose.allowed_use" || c.Scenario == "consent.required") {
				least = evaluator.Warn // the ban may be only named
			}
			a := authorize(t, p, "people", c)
			a.Waive()
			if got := check(t, p, "SELECT email, ssn FROM people", c); got.Verdict < least || a.CanProceed {
				t.Errorf("%+v: the query got %s, and the authorization %s", c, summary(got), answer(a))
			}
		}
	})
}
