package evaluator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

func TestTargets(t *testing.T) {
	const mask = "accessControl: {masking: {type: full}}"
	selects := func(selector, rules string) string { return "selector: {" + selector + "}, " + rules }
	for _, c := range []struct{ policy, want string }{
		{vendor("a", selects("tables: [PEOPLE]", described)), "archive.people s.people"},
		{vendor("a", selects("schemas: [S], tables: [people, db.s.leads]", described)), "s.leads s.people"},
		{vendor("a", selects("schemas: [archive]", described)), "archive.people"},
		{vendor("a", selects("tags: [Sales]", "")), "s.leads"},
		{vendor("a", selects("tags: [secret]", mask)), "s.people s.people.ssn"},
		{vendor("a", selects("tags: [secret], tables: [leads]", "")), "s.leads"},
		{vendor("a", selects("tables: [leads]", mask)), "s.leads.id s.leads.email s.leads.note"},
		{vendor("a", selects("taxonomyTypes: [pii.contact]", mask)), ""},
		{native("a", selects("taxonomyTypes: [pii.contact]", described)), "s.leads.email[taxonomy] s.people.email[taxonomy]"},
		{native("a", selects("taxonomyTypes: [pii.con]", described)), ""},
		{native("a", selects(`columns: ['"s".[people].email']`, "rowFilter: {rules: [{roles: [a], expression: x}]}")), "s.people"},
		{vendor("a", selects("schemas: [s], taxonomyTypes: [pii.contact.email], collections: [crm], tables: [leads]", described)),
			"s.leads[selector collection taxonomy] s.people[collection taxonomy]"},
	} {
		var got []string
		for row := range load(t, c.policy).Publication.Rows() {
			var sources []string
			for _, path := range row.Paths {
				sources = append(sources, path.Source.String())
			}
			got = append(got, strings.TrimSuffix(strings.TrimPrefix(row.Scope.String(), "db.")+fmt.Sprint(sources), "[selector]"))
		}
		equal(t, c.policy, strings.Join(got, " "), c.want)
	}
}

func TestLoadMessages(t *testing.T) {
	selects := func(selector string) string { return "selector: {" + selector + "}, " + described }
	for _, c := range []struct{ policy, want string }{
		{vendor("a", selects("tables: [peeple]")), `warning: policies/00.yaml:4:28: "peeple" selects nothing (no_match): the catalog has no such table; did you mean "people"?`},
		{vendor("a", selects("collections: [empty]")), "(empty_collection)"},
		{vendor("a", selects("collections: [stale]")), `"gone" selects nothing (stale_member)`},
		{vendor("a", selects("collections: [crn]")), `did you mean "crm"?`},
		{vendor("a", selects("taxonomyTypes: [custom.knwon]")), "(unknown_type)"},
		{vendor("a", selects("taxonomyTypes: [custom.known]")), "(no_match)"},
		{native("a", selects("tags: [secrte]")), `did you mean "secret"?`},
		{native("a", selects("schemas: [nowhere]")), "the catalog has no table there"},
		{native("a", selects("tables: [peeple]")), `error: policies/00.yaml:4:28: "peeple" selects nothing`},
		{native("a", selects("columns: [db.s.people.emial]")), `error: policies/00.yaml:4:29: "db.s.people.emial" selects nothing (no_match): db.s.people has no such column; did you mean "email"?`},
		{native("a", selects("schemas: [archive], tables: [leads]")), "outside the selector's databases and schemas"},
		{native("a", selects("tables: [db.s.peeple]")), `error: policies/00.yaml:4:28: "db.s.peeple" names a table that the catalog lacks; did you mean "db.s.people"?`},
		{native("a", selects("tables: [db.prod.people]")), `warning: policies/00.yaml:4:28: "db.prod.people" declares a table that the catalog lacks`},
		{native("a", email+"accessControl: {masking: {type: hsah}}"), `did you mean "hash"?`},
		{native("a", people+"usage: {prohibitedUses: [marketng]}"), `did you mean "marketing"?`},
		{native("a", people+"usage: {prohibitedUses: [ai]}"+moved("ai.trainin")), `known only to this project; did you mean "ai.training"?`},
		{native("a", people+described) + "---\n" + native("a", people+described), `error: policies/00.yaml:9:18: the policy name "a" is already used at policies/00.yaml:3:18`},
	} {
		p, err := tryLoad(c.policy)
		got := fmt.Sprint("error: ", err)
		if err == nil {
			got = ""
			for _, w := range p.Warnings {
				got += "warning: " + w.Error()
			}
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s\n got %s\nwant %s", c.policy, got, c.want)
		}
	}
}

func inspect(t *testing.T, p *project.Project, name string, c ctx) *evaluator.Inspection {
	t.Helper()
	c.Now = now
	in, err := p.Publication.Inspect(asset(name), c)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestRank(t *testing.T) {
	p := load(t,
		vendor("z-column", email+"priority: 0, accessControl: {masking: {type: partial}}"),
		vendor("collection", "selector: {collections: [crm]}, priority: 900, "+described),
		vendor("high", people+"priority: 800, "+described),
		vendor("b", people+"priority: 799, retention: {action: archive}, usage: {permittedUses: [ai]}"),
		vendor("a", people+"retention: {action: archive}, aiGovernance: {allowTraining: false, requiresAnonymization: true}"),
		vendor("ended", people+described+expired))
	in := inspect(t, p, "people", ctx{})
	var got []string
	for _, c := range in.Citations {
		got = append(got, c.Policy.Name()+":"+c.Decision.String())
	}
	equal(t, "order", strings.Join(got, " "), "z-column:mask_partial high:log_only a:deny a:conditional a:retain b:retain b:allow collection:log_only")
	equal(t, "narrowed by use", len(inspect(t, p, "people", ctx{Use: "retain it"}).Citations), 2)
	equal(t, "no rows", inspect(t, p, "events", ctx{}).Code, "no_published_instruction_state")
}

func TestFactsAndAssets(t *testing.T) {
	p := load(t,
		vendor("low", people+"priority: 500, classification: {sensitivity: internal, category: pii.basic}, compliance: {regulations: [GDPR]}"),
		strings.Replace(vendor("ssn", "selector: {columns: [people.ssn]}, priority: 501, classification: {sensitivity: restricted, category: pci}, accessControl: {masking: {type: custom.x}}"),
			"{name: ssn}", "{name: ssn, businessContext: {domain: People}}", 1),
		vendor("old", "selector: {tables: [leads]}, "+described+expired))
	mail, ssn := inspect(t, p, "people.EMAIL", ctx{Scenario: "classification.sensitivity"}), inspect(t, p, "people.ssn", ctx{})
	equal(t, "meaning", mail.Asset.Column+" "+mail.Type+" "+mail.Description, "email text Where we write.")
	equal(t, "another column's policy is left out", mail.Facts.Classification.Sensitivity, "internal")
	equal(t, "context whatever the scenario", mail.BusinessContext.Domain, "People")
	equal(t, "pii", mail.Facts.PII && !ssn.Facts.PII, true)
	equal(t, "a review ranks first", ssn.State, evaluator.ReviewRequired)
	equal(t, "ungoverned", inspect(t, p, "events", ctx{}).Facts, evaluator.Facts{})

	no := false
	for _, c := range []struct {
		filter evaluator.Filter
		want   string
	}{
		{evaluator.Filter{}, "leads people people.ssn people_2026 people_2026.ssn"},
		{evaluator.Filter{After: asset("people")}, "people.ssn people_2026 people_2026.ssn"},
		{evaluator.Filter{Sensitivity: "internal", PII: &no}, ""}, // leads has a column of a personal class
		{evaluator.Filter{Sensitivity: "internal", Schema: "s", After: asset("directory")}, "leads"},
		{evaluator.Filter{Domain: "people", ComplianceTag: "gdpr", After: asset("people_2026")}, "people_2026.ssn"},
		{evaluator.Filter{Schema: "archive"}, ""},
	} {
		var got []string
		for a := range p.Publication.Assets(c.filter) {
			got = append(got, resolver.Ref{Table: a.Ref.Table, Column: a.Ref.Column}.String())
		}
		equal(t, fmt.Sprintf("%+v", c.filter), strings.Join(got, " "), c.want)
	}
}

func TestIDs(t *testing.T) {
	publish := func(policies ...string) *evaluator.Publication {
		snapshot := load(t, policies...).Snapshot()
		data, err := snapshot.Encode()
		if err != nil {
			t.Fatal(err)
		}
		p, err := snapshot.Compile(project.SnapshotID(data))
		if err != nil {
			t.Fatal(err)
		}
		return p.Publication
	}
	allow, deny := vendor("a", people+"aiGovernance: {allowTraining: true}"), vendor("b", people+"aiGovernance: {allowTraining: false}")
	first, restarted, other := publish(allow, deny), publish(allow, deny), publish(allow)
	rows := slices.Collect(first.Rows())
	id := first.RowID(rows[0])
	cited, status := restarted.Explain(id)
	equal(t, "the id survives a restart", cited.Reason(), "Policy a on db.s.people: training models on it is allowed.")
	equal(t, "state", status.Code, "conflicted_published_state")
	equal(t, "prefix", id[:8], first.ID()[:8])
	equal(t, "distinct", id == first.RowID(rows[1]), false)
	equal(t, "one group", first.ConflictID(rows[0]), restarted.ConflictID(rows[1]))
	equal(t, "opponent", rows[0].Opponents()[0], rows[1])
	cited, _ = other.Explain(id)
	equal(t, "another publication", cited.Row, nil)
}
