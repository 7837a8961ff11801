package evaluator_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
)

// A query is SQL, by default one that reads no governed column, and the summary that it must get.
type query struct {
	sql  string
	ctx  ctx
	want string
}

func run(t *testing.T, name string, policies []string, queries ...query) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		p := load(t, policies...)
		for _, q := range queries {
			sql := cmp.Or(q.sql, "SELECT city FROM people")
			equal(t, fmt.Sprintf("%s %+v", sql, q.ctx), summary(check(t, p, sql, q.ctx)), q.want)
		}
	})
}

func all(policies ...string) []string { return policies }

const (
	masked   = "fail; mask-required people.email"
	denied   = "fail; access-denied people"
	barred   = "fail; use-prohibited people"
	review   = "warn; review-required people"
	unmet    = "warn; condition-unmet people"
	noPolicy = "warn; ungoverned-table people"
)

func TestRoles(t *testing.T) {
	const roles = people + "accessControl: {allowedRoles: [hr, ops, temp], deniedRoles: [temp]}"
	run(t, "vendor", all(vendor("a", roles)),
		query{ctx: ctx{Role: "HR"}, want: "pass"},
		query{ctx: ctx{Role: "guest"}, want: review},
		query{ctx: ctx{Role: "temp"}, want: denied},
		query{want: denied},
		query{ctx: ctx{Role: "temp", Scenario: "ai.inference"}, want: denied},
		query{ctx: ctx{Role: "guest", Scenario: "ai.inference"}, want: "pass"},
		query{sql: "INSERT INTO people (id) VALUES (1)", ctx: ctx{Role: "temp"}, want: denied})
	run(t, "native", all(native("a", people+"accessControl: {allowedRoles: [hr, ops]}")),
		query{ctx: ctx{Role: "guest"}, want: denied},
		query{ctx: ctx{Role: "guest", Scenario: "ai.inference"}, want: denied},
		query{want: "fail; review-required people"})
	run(t, "public", all(vendor("a", people+"accessControl: {allowedRoles: [hr], deniedRoles: [PUBLIC]}")),
		query{ctx: ctx{Role: "hr"}, want: "pass"},
		query{ctx: ctx{Role: "guest"}, want: denied})
	run(t, "a grant on the table does not open a column",
		all(native("a", people+"accessControl: {allowedRoles: [ops]}"), native("b", email+"accessControl: {allowedRoles: [hr]}")),
		query{ctx: ctx{Role: "ops"}, want: "pass"},
		query{sql: "SELECT email FROM people", ctx: ctx{Role: "ops"}, want: "fail; access-denied people.email"})
	for _, mode := range []string{"monitor", "advisory"} {
		run(t, mode, all(native("a", people+"enforcementMode: "+mode+", accessControl: {deniedRoles: [PUBLIC]}")), query{want: "warn; access-denied people"})
	}
	const filter = people + "rowFilter: {rules: [{roles: [ops], expression: id = 1}]}"
	run(t, "row filter", all(vendor("a", filter)),
		query{want: unmet},
		query{ctx: ctx{Role: "OPS"}, want: unmet},
		query{ctx: ctx{Role: "hr"}, want: "pass"},
		query{ctx: ctx{Role: "hr", Scenario: "access.row_filter"}, want: unmet},
		query{ctx: ctx{Role: "ops", Scenario: "ai.inference"}, want: "pass"})
	run(t, "native row filter", all(native("a", filter)), query{ctx: ctx{Role: "ops", Scenario: "ai.inference"}, want: "fail; condition-unmet people"})
}

func TestPurposes(t *testing.T) {
	ads, reports := ctx{Purpose: "marketing.advertising"}, ctx{Purpose: "analytics.reporting"}
	run(t, "each list is judged alone",
		all(vendor("a", people+"usage: {permittedUses: [analytics]}"), vendor("b", people+"usage: {permittedUses: [analytics.reporting, marketing]}")),
		query{want: "pass"}, query{ctx: reports, want: "pass"}, query{ctx: ads, want: review},
		query{ctx: ctx{Scenario: "purpose.allowed_use"}, want: review})
	run(t, "prohibited", all(vendor("a", people+"usage: {prohibitedUses: [marketing]}")),
		query{ctx: ads, want: barred}, query{ctx: reports, want: "pass"},
		query{ctx: ctx{Scenario: "purpose.allowed_use"}, want: barred},
		query{ctx: ctx{Scenario: "ai.inference", Purpose: ads.Purpose}, want: barred})
	run(t, "free text needs a person only when asked", all(vendor("a", people+"usage: {prohibitedUses: [outreach]}")),
		query{ctx: reports, want: "pass"},
		query{ctx: ctx{Scenario: "purpose.allowed_use", Purpose: reports.Purpose}, want: review})
	run(t, "a moved family bans one activity", all(vendor("a", people+"usage: {prohibitedUses: [ai, sharing.external]}"+moved("ai.automated_decisioning"))),
		query{ctx: ctx{Purpose: "ai.inference"}, want: "pass"},
		query{ctx: ctx{Purpose: "sharing.external"}, want: barred},
		query{ctx: ctx{Scenario: "ai.automated_decisioning", Purpose: reports.Purpose}, want: barred})
	const ai = people + "aiGovernance: {allowTraining: false, allowInference: true, requiresAnonymization: true}"
	run(t, "ai", all(vendor("a", ai)),
		query{ctx: ctx{Purpose: "ai.training"}, want: barred + "; condition-unmet people"},
		query{ctx: ctx{Purpose: "ai.training", Scenario: "access.read"}, want: barred},
		query{ctx: ctx{Purpose: "ai.inference"}, want: unmet},
		query{ctx: ctx{Scenario: "ai.inference"}, want: "pass"},
		query{ctx: ctx{Use: "fine-tune a model"}, want: barred},
		query{ctx: ctx{Use: "have a look"}, want: "warn; review-required"})
	run(t, "native ai", all(native("a", ai)), query{sql: "SELECT md5(city) FROM people", ctx: ctx{Scenario: "ai.inference"}, want: "fail; condition-unmet people"})
	run(t, "consent", all(vendor("a", people+"consentRequirements: {rules: [{purposeKey: analytics.reporting, basisColumn: id}]}")),
		query{want: "pass"}, query{ctx: reports, want: unmet}, query{ctx: ads, want: "pass"},
		query{ctx: ctx{Scenario: "consent.required", Purpose: ads.Purpose}, want: review})
	const noMarketing = email + "usage: {prohibitedUses: [marketing]}"
	run(t, "vendor column targets cover the table", all(vendor("a", noMarketing)), query{ctx: ads, want: barred})
	run(t, "native column targets stay columns", all(native("a", noMarketing)),
		query{ctx: ads, want: "pass"},
		query{sql: "SELECT email FROM people", want: "pass"},
		query{sql: "SELECT email FROM people", ctx: ads, want: "fail; use-prohibited people.email"})
	run(t, "retention", all(vendor("a", people+"retention: {action: anonymize}")), query{want: "pass"}, query{ctx: ctx{Scenario: "retention.lifecycle"}, want: unmet})
}

func TestSkippedBanIsNamed(t *testing.T) {
	spec := people + "usage: {permittedUses: [analytics], prohibitedUses: [marketing]}, consentRequirements: {rules: [{purposeKey: marketing.advertising, basisColumn: id}]}" +
		moved("purpose.prohibited_use")
	for _, scenario := range []string{"purpose.allowed_use", "consent.required"} {
		asks := ctx{Scenario: scenario, Purpose: "marketing.advertising"}
		p := load(t, vendor("a", spec))
		r := check(t, p, "SELECT id FROM people", asks)
		findings, _ := r.Findings()
		a := authorize(t, p, "people", asks)
		equal(t, "verdict", r.Verdict, evaluator.Warn)
		equal(t, "waivable", a.Waivable, false)
		for _, text := range []string{findings[0].Reason, r.Violations()[0].Message, strings.Join(a.NextActions, " ")} {
			equal(t, text, strings.Contains(text, "prohibits marketing.advertising"), true)
		}
		equal(t, "native verdict", check(t, load(t, native("a", spec)), "SELECT id FROM people", asks).Verdict, evaluator.Fail)
	}
}

func TestValidity(t *testing.T) {
	const deny = people + "accessControl: {deniedRoles: [PUBLIC]}, "
	base := native("base", people+described)
	run(t, "from is inclusive", all(base, native("a", deny+"validity: {effectiveFrom: 2026-07-30}")),
		query{want: denied}, query{ctx: ctx{AsOf: year(2020)}, want: denied})
	run(t, "until is exclusive", all(base, native("a", deny+"validity: {effectiveUntil: 2026-07-30}")),
		query{want: "pass"}, query{ctx: ctx{AsOf: year(2020)}, want: denied})
	run(t, "as-of does not lift a mask", all(base, native("a", email+"accessControl: {masking: {type: full}}, validity: {effectiveFrom: 2026-01-01}")),
		query{sql: "SELECT email FROM people", ctx: ctx{AsOf: year(2020)}, want: masked})
	for _, restriction := range []string{"rowFilter: {rules: [{roles: [ops], expression: id = 1}]}", "usage: {permittedUses: [fraud]}",
		"consentRequirements: {rules: [{purposeKey: research.general, basisColumn: id}]}"} {
		p, now := load(t, base, native("a", people+restriction+", validity: {effectiveFrom: 2026-01-01}")), ctx{Role: "ops", Purpose: "research.general"}
		today := summary(check(t, p, "SELECT city FROM people", now))
		now.AsOf = year(2020)
		equal(t, "as-of does not lift "+restriction, summary(check(t, p, "SELECT city FROM people", now)), today)
		equal(t, restriction+" restricts", strings.HasPrefix(today, "fail"), true)
	}
	run(t, "as-of does not revive a grant", all(native("a", deny+described), native("b", people+"accessControl: {allowedRoles: [old]}"+expired)),
		query{ctx: ctx{Role: "old", AsOf: year(2020)}, want: denied})
	run(t, "nothing in force", all(native("a", people+described+expired)), query{want: noPolicy})
	run(t, "nothing in force on the scenario", all(base, native("a", people+"aiGovernance: {allowTraining: true}"+expired)),
		query{want: "pass"}, query{ctx: ctx{Scenario: "ai.training"}, want: noPolicy})
}

func TestWindows(t *testing.T) {
	const (
		spec = people + "accessWindows: {actorRoles: [agent], timeColumn: at, rules: [{purposeKey: research.general, type: rolling, lookbackDays: 30}, {purposeKey: compliance.audit, type: as_of, lookbackDays: 31}]}"
		from = "SELECT id FROM people WHERE "
		good = "at >= now() - INTERVAL '30 days' AND at <= now()"
	)
	rolling, asOf := ctx{Role: "agent", Purpose: "research.general"}, ctx{Role: "agent", Purpose: "compliance.audit", AsOf: year(2026)}
	run(t, "window", all(vendor("a", spec)),
		query{want: "pass"},
		query{ctx: ctx{Role: "hr"}, want: "pass"},
		query{ctx: ctx{Role: "agent"}, want: review},
		query{ctx: ctx{Role: "agent", Purpose: "fraud.detection"}, want: review},
		query{ctx: ctx{Role: "agent", Purpose: "compliance.audit"}, want: review},
		query{ctx: ctx{Scenario: "access.read", Purpose: "research.general"}, want: review},
		query{ctx: rolling, want: denied},
		query{from + good, rolling, "pass"},
		query{from + "CURRENT_TIMESTAMP > at AND CURRENT_TIMESTAMP - INTERVAL '7 days' < at", rolling, "pass"},
		query{from + "at >= now() - INTERVAL '31 days' AND at <= now()", rolling, denied},
		query{from + "at >= now() - INTERVAL '30 days'", rolling, denied},
		query{from + "(" + good + ") OR id = 1", rolling, denied},
		query{from + "at >= $1 AND at <= now()", rolling, denied},
		query{from + good + " AND id IN (SELECT id FROM people)", rolling, denied},
		query{"INSERT INTO people (id) VALUES (1)", rolling, "pass"},
		query{"INSERT INTO people (id) VALUES (1)", ctx{Role: "agent"}, "pass"},
		query{"DELETE FROM people RETURNING id", rolling, denied},
		query{from + "at BETWEEN TIMESTAMP '2025-12-01 00:00:00' AND '2026-01-01'::timestamptz", asOf, "pass"},
		query{from + "at BETWEEN '2025-11-30' AND '2026-01-01'", asOf, denied},
		query{from + good, asOf, denied})
}

func TestTransfers(t *testing.T) {
	run(t, "transfer", all(vendor("a", people+`transferGovernance: {defaultEffect: allow, rules: [
		{effect: deny, operations: [export], destinationJurisdictions: [XX]}, {effect: conditional, operations: [share]}]}`)),
		query{want: "pass"},
		query{ctx: ctx{Operation: "EXPORT", DestinationJurisdiction: "xx", Scenario: "access.read"}, want: barred},
		query{ctx: ctx{Operation: "export", DestinationJurisdiction: "EU"}, want: "pass"},
		query{ctx: ctx{Operation: "export"}, want: review},
		query{ctx: ctx{Operation: "share"}, want: unmet})
}

func TestMasks(t *testing.T) {
	mask := func(kind string) []string {
		return all(native("base", "selector: {schemas: [s]}, "+described),
			native("a", "selector: {taxonomyTypes: [pii.contact]}, accessControl: {masking: {type: "+kind+", exemptRoles: [dpo], satisfiedBy: [MD5, gov.hide], allowIn: [join, count]}}"))
	}
	run(t, "hash", mask("hash"),
		query{sql: "SELECT email FROM people ORDER BY email", want: masked},
		query{sql: "SELECT email FROM people", ctx: ctx{Scenario: "ai.inference"}, want: masked},
		query{sql: "SELECT email FROM people", ctx: ctx{Role: "DPO"}, want: "pass"},
		query{sql: "SELECT md5(lower(trim(email)) || city), Gov.Hide(email::text), count(email) FROM people", want: "pass"},
		query{sql: "SELECT md5(email), email FROM people", want: masked},
		query{sql: "SELECT hide(email) FROM people", want: "fail; unknown-function; mask-required people.email"},
		query{sql: "SELECT md5(left(email, 1)) FROM people", want: masked},
		query{sql: "SELECT md5(email::char(1)) FROM people", want: masked},
		query{sql: "SELECT id FROM people WHERE email = 'a'", want: masked},
		query{sql: "WITH c AS (SELECT * FROM people) SELECT id FROM c", want: "pass"},
		query{sql: "SELECT 1 FROM people p JOIN leads l ON p.email = l.email", want: "pass"},
		query{sql: "SELECT 1 FROM people p JOIN leads l ON p.email = l.note", want: masked},
		query{sql: "SELECT 1 FROM people p JOIN directory d ON p.email = d.contact", want: "pass"},
		query{sql: "SELECT email FROM people; SELECT md5(email) FROM people; SELECT email FROM people", want: masked + "; mask-required people.email"},
		query{sql: "CREATE FUNCTION md5(v text) RETURNS text LANGUAGE sql RETURN v; SELECT md5(email) FROM people", want: "fail; review-required; mask-required people.email"})
	run(t, "partial", mask("partial"),
		query{sql: "SELECT gov.hide(email) FROM people", want: "pass"},
		query{sql: "SELECT gov.hide(email || 'padding') FROM people", want: masked})
	run(t, "custom", mask("custom.vault"), query{sql: "SELECT email FROM people", want: "fail; review-required people.email"})
	run(t, "open tables", all(native("a", "selector: {columns: [db.s.events.ip, db.s.unlisted.card]}, accessControl: {masking: {type: full}}")),
		query{sql: "SELECT id, other FROM events", want: "pass"},
		query{sql: "SELECT * FROM events", want: "fail; mask-required events.ip"},
		query{sql: "WITH e AS (SELECT * FROM events) SELECT IP FROM e", want: "fail; mask-required events.ip"},
		query{sql: "SELECT card FROM unlisted", want: "fail; mask-required unlisted.card"})
	run(t, "a whole table", all(vendor("a", "selector: {tables: [events]}, accessControl: {masking: {type: full}}")),
		query{sql: "SELECT count(*) FROM events", want: "pass"},
		query{sql: "SELECT id, other FROM events", want: "warn; mask-required events.id; mask-required events.other"},
		query{sql: "SELECT * FROM events", want: "warn; mask-required events.*; mask-required events.id"})
}

func TestRulesFollowValues(t *testing.T) {
	hr := ctx{Role: "hr"}
	run(t, "derived", all(
		native("view", "selector: {tables: [directory]}, "+described),
		native("mask", email+"accessControl: {masking: {type: hash, satisfiedBy: [md5]}}"),
		native("table", people+"accessControl: {allowedRoles: [hr]}, aiGovernance: {allowTraining: false}")),
		query{sql: "SELECT city, hashed FROM directory", want: "pass"},
		query{sql: "SELECT contact, hashed FROM directory", want: "fail; mask-required directory.contact"},
		query{sql: "SELECT hashed FROM directory", ctx: ctx{Purpose: "ai.training"}, want: "fail; use-prohibited directory.hashed"},
		query{sql: "SELECT id FROM people_2026", ctx: ctx{Role: "guest"}, want: "fail; access-denied people_2026"},
		query{sql: "SELECT email FROM people_2026", ctx: hr, want: "fail; mask-required people_2026.email"},
		query{sql: "ALTER TABLE people RENAME COLUMN email TO e", ctx: hr, want: "fail; review-required people.email"},
		query{sql: "ALTER TABLE people RENAME COLUMN city TO c", ctx: hr, want: "pass"},
		query{sql: "ALTER TABLE people SET SCHEMA other", ctx: hr, want: "fail; review-required people"},
		query{sql: "ALTER TABLE leads RENAME TO l", want: "pass"},
		query{sql: "SELECT 1", want: "pass"},
		query{sql: "SELECT table_name FROM information_schema.tables", want: "pass"},
		query{sql: "SELECT 1 FROM nowhere; SELECT 2 FROM NOWHERE", want: "warn; ungoverned-table nowhere"},
		query{sql: "SELECT FROM WHERE", want: "fail; unparsed-sql"})
}

func TestWhatCountsAsGoverned(t *testing.T) {
	run(t, "a view with rules only from upstream", all(native("a", email+"accessControl: {masking: {type: full}}")),
		query{sql: "SELECT id FROM directory", want: "pass"},
		query{sql: "SELECT contact FROM directory", want: "fail; mask-required directory.contact"})
	run(t, "access rules follow the rows", all(native("a", people+"accessControl: {deniedRoles: [x]}")),
		query{sql: "SELECT id FROM directory", want: "fail; access-denied directory.id"})
	run(t, "a namesake outside the catalog", all(native("a", "selector: {tables: [leads]}, "+described)),
		query{sql: "SELECT email FROM leads", want: "pass"},
		query{sql: "SELECT email FROM other.leads", want: "warn; ungoverned-table leads"})
	const shut = "accessControl: {deniedRoles: [PUBLIC]}"
	run(t, "a whole database", all(native("a", "selector: {databases: [db]}, "+shut)),
		query{sql: "SELECT 1 FROM unlisted", want: "fail; access-denied unlisted"},
		query{sql: "SELECT 1 FROM information_schema.tables, pg_class", want: "pass"})
	run(t, "a system schema by name", all(native("a", "selector: {schemas: [information_schema]}, "+shut)),
		query{sql: "SELECT 1 FROM information_schema.tables", want: "fail; access-denied tables"})
}

func TestFindings(t *testing.T) {
	p := load(t,
		vendor("mask", "selector: {columns: [people.ssn, people.email]}, accessControl: {masking: {type: full}}"),
		vendor("deny", people+"accessControl: {deniedRoles: [PUBLIC]}"),
		vendor("old", "selector: {tables: [events]}, "+described+expired),
		vendor("open", "selector: {tables: [directory]}, "+described))
	r := check(t, p, "SELECT ssn, p.email, p.city, d.contact FROM leads, people p, events, directory d", ctx{})
	findings, status := r.Findings()
	var got []string
	for _, f := range findings {
		line := fmt.Sprintf("%s.%s %s%s", f.Ref.Table, f.Ref.Column, f.Decision, f.Code)
		for _, c := range f.Citations {
			line += " " + c.Policy.Name() + "@" + cmp.Or(c.Scope.Column, c.Scope.Table)
		}
		got = append(got, line)
	}
	equal(t, "findings", strings.Join(got, "\n"), `leads. no_published_instruction_state
people. mask_full mask@email mask@ssn deny@people
people.email mask_full mask@email
people.ssn mask_full mask@ssn
events. not_currently_effective
directory. mask_full mask@email
directory.contact mask_full mask@email`)
	equal(t, "verdict", r.Verdict, evaluator.Fail)
	equal(t, "state", status.State, evaluator.Answered)

	_, status = check(t, p, "SELECT 1", ctx{Scenario: "ai.trianing"}).Findings()
	equal(t, "misspelt scenario", status.Code, "scenario_unresolved")
	_, status = check(t, load(t), "SELECT 1", ctx{}).Findings()
	equal(t, "no policies", status.Code, "no_current_publication")
}

func TestUnchecked(t *testing.T) {
	p := load(t, vendor("a", people+"usage: {permittedUses: [analytics]}, transferGovernance: {}, accessWindows: {timeColumn: at, rules: [{purposeKey: fraud.detection, type: rolling, lookbackDays: 1}]}"))
	equal(t, "no context", check(t, p, "SELECT id FROM people", ctx{}).Unchecked, evaluator.Unchecked{Purpose: true, Role: true, Transfer: true})
	equal(t, "with context", check(t, p, "SELECT id FROM people", ctx{Role: "a", Purpose: "fraud.detection"}).Unchecked, evaluator.Unchecked{})
	equal(t, "another table", check(t, p, "SELECT id FROM leads", ctx{}).Unchecked, evaluator.Unchecked{})
}

func TestSampleEstate(t *testing.T) {
	p, err := project.Load(project.Dir(testenv.Shared(t, "estates", "customer-360")), project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const region, staff = "SELECT region FROM customers", "SELECT region FROM employees"
	for _, q := range []query{
		{region, ctx{}, "pass"},
		{"SELECT email FROM customers", ctx{}, "warn; mask-required customers.email"},
		{"SELECT email FROM customers", ctx{Role: "data_steward"}, "pass"},
		{region, ctx{Role: "agent"}, "warn; review-required customers"},
		{region, ctx{Purpose: "analytics.reporting"}, "warn; condition-unmet customers"},
		{region, ctx{Purpose: "marketing.advertising"}, "fail; use-prohibited customers"},
		{region, ctx{Purpose: "ai.training"}, "fail; use-prohibited customers"},
		{"SELECT plan FROM subscriptions", ctx{Purpose: "analytics.reporting"}, "pass"},
		{staff, ctx{}, "fail; access-denied employees"},
		{staff, ctx{Role: "analyst"}, "fail; access-denied employees"},
		{staff, ctx{Role: "PEOPLE_OPS"}, "warn; condition-unmet employees"},
		{staff, ctx{Role: "HR_ADMIN"}, "pass"},
		{"SELECT email FROM legacy_customer_backup", ctx{}, "warn; ungoverned-table legacy_customer_backup"},
	} {
		if got := summary(check(t, p, q.sql, q.ctx)); !strings.HasPrefix(got, q.want) {
			t.Errorf("%s %+v: got %s, want %s", q.sql, q.ctx, got, q.want)
		}
	}
	equal(t, "the note", check(t, p, region, ctx{}).Unchecked.Purpose, true)
}

func TestConflictsInAQuery(t *testing.T) {
	p := load(t,
		vendor("low-allow", people+"accessControl: {allowedRoles: [hr]}"), vendor("low-deny", people+"accessControl: {deniedRoles: [hr]}"),
		vendor("high-allow", people+"priority: 900, usage: {permittedUses: [ai]}"), vendor("high-deny", people+"priority: 900, usage: {prohibitedUses: [ai]}"))
	r := check(t, p, "SELECT id FROM people", ctx{Role: "hr", Purpose: "ai.evaluation"})
	findings, status := r.Findings()
	var sides []string
	for _, c := range findings[0].Conflict {
		sides = append(sides, c.Policy.Name())
	}
	equal(t, "the first-ranked group", strings.Join(sides, " "), "high-deny high-allow")
	equal(t, "decision", findings[0].Decision, evaluator.RequireReview)
	equal(t, "state", status.Code, "conflicted_published_state")
	equal(t, "the deny holds", r.Verdict, evaluator.Fail)

	mask := func(name, function string) string {
		return native(name, email+"accessControl: {masking: {type: hash, satisfiedBy: [sha256, "+function+"]}}")
	}
	run(t, "two masks must both be met", all(mask("a", "md5"), mask("b", "sha512")),
		query{sql: "SELECT md5(email) FROM people", want: masked},
		query{sql: "SELECT sha256(email) FROM people", want: "pass"})
}

func TestRenamingAViewsColumnNeedsReviewWhenItHoldsAGovernedOne(t *testing.T) {
	run(t, "view", all(native("a", email+"accessControl: {masking: {type: hash}}")),
		query{sql: "ALTER VIEW directory RENAME COLUMN contact TO town", want: "fail; review-required directory.contact"},
		query{sql: "ALTER VIEW directory RENAME COLUMN city TO town", want: "pass"})
}
