package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/base/source"
)

const head = "apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: a}\nspec:\n  selector: {tables: [t]}\n"

func parse(text string) ([]*Policy, error) { return Parse(source.File{Path: "p.yaml", Text: text}) }

func mustParse(t *testing.T, text string) *Policy {
	t.Helper()
	policies, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return policies[0]
}

func TestMistakes(t *testing.T) {
	vendor := strings.Replace(head, Native, Vendor, 1)
	bomb := head + "  accessControl:\n    masking:\n      type: full\n      config:\n        a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("        a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{head + "  acessControl: {}", `p.yaml:6:3: unknown key "acessControl" in spec; did you mean "accessControl"?`},
		{head + "  usage: {prohibited_uses: [a]}", `did you mean "prohibitedUses"?`},
		{head + "  enforcementMode: enforced", `p.yaml:6:20: enforcementMode cannot be "enforced"; did you mean "enforce"?`},
		{head + "  priority: 1001", "priority must be a whole number from 0 to 1000"},
		{head + "  accessControl: {deniedRoles: temp}", `deniedRoles must be a list, as in [a, b], not "temp"`},
		{head + "  accessControl: {deniedRoles: ['']}", "an entry of deniedRoles must not be empty"},
		{head + "  aiGovernance: {allowTraining: never}", "allowTraining must be true or false"},
		{head + "  usage: {}\n  usage: {}", `p.yaml:7:3: key "usage" appears twice`},
		{head + "  accessControl: {masking: {exemptRoles: [a]}}", `masking needs the key "type"`},
		{head + "  accessControl: {masking: {type: hash, allowIn: [output]}}", "use one of join, filter"},
		{head + "  accessControl: {masking: {type: hash, rewrite: md5(x)}}", "a rewrite needs {}"},
		{head + "  accessControl: {masking: {type: hash, rewrite: {oracle: '{}'}}}", `unknown dialect "oracle"`},
		{head + "  rowFilter: {rules: []}", "rules must not be empty"},
		{head + "  validity: {effectiveFrom: 01/02/2026}", "write the year first"},
		{head + "  validity: {effectiveFrom: 2026-02-01, effectiveUntil: 2026-01-01}", "never in force"},
		{head + "  consentRequirements: {rules: [{purposeKey: marketing, basisColumn: c}]}", "not a purpose key"},
		{head + "extensions: {scenarioMap: {masking: {scenarioKey: a.b}}}", `this policy has no instruction "masking"`},
		{head + "extensions: {scenario_map: {}}", `did you mean "scenarioMap"?`},
		{head + "\tusage: {}", "invalid YAML"},
		{vendor + "  accessControl: {masking: {type: hash, satisfiedBy: [md5]}}", "need apiVersion: govlint/v1"},
		{vendor + "tests: [{name: a, sql: b, expect: pass}]", "need apiVersion: govlint/v1"},
		{strings.Replace(head, "{tables: [t]}", "{}", 1), "the selector is empty"},
		{strings.Replace(head, "tables: [t]", "columns: [email]", 1), `"email" is not a column name`},
		{strings.Replace(head, "[t]", "[s.*]", 1), "without wildcards"},
		{strings.Replace(head, "name: a", "name: "+strings.Repeat("n", 65), 1), "longer than 64 characters"},
		{head + "---\nkind: DataPolicy\n", `p.yaml:7:1: the file needs the key "apiVersion"`},
		{"- a", "the file must be keys and values, not a list"},
		{bomb, "aliases expand past the limit"},
		{head + "  usage: &u {<<: *u}", "aliases nest past the limit"},
	} {
		if _, err := parse(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s\n got %v\nwant %s", c[0], err, c[1])
		}
	}
}

func TestSpellingsGiveOnePolicy(t *testing.T) {
	const clean = head + "  enforcementMode: monitor\n  aiGovernance: {allowTraining: false}\n  validity: {effectiveFrom: '2026-01-02T00:00:00Z'}\n"
	want := mustParse(t, clean).VersionID()
	for _, text := range []string{
		strings.ReplaceAll(clean, "\n", "\r\n"),
		"# A title\n---\n" + clean + "---\n",
		clean + "  usage:\nextensions: {ticket: 12}\n",
		strings.NewReplacer("monitor", "Monitor", "false", "No", "'2026-01-02T00:00:00Z'", "2 Jan 2026").Replace(clean),
		"extensions: {shared: &ai {allowTraining: false}}\n" + strings.Replace(clean, "{allowTraining: false}", "{<<: *ai}", 1),
	} {
		if mustParse(t, text).VersionID() != want {
			t.Errorf("this is another policy:\n%s", text)
		}
	}
	if mustParse(t, strings.Replace(clean, "false", "true", 1)).VersionID() == want {
		t.Error("a changed rule kept the version id")
	}
}

func TestBands(t *testing.T) {
	for spec, want := range map[string]string{
		"":                "2 1",
		"  priority: 249": "1 0.55",
		"  priority: 249\n  enforcementMode: monitor":                                     "0 0.55",
		"  priority: 250\n  enforcementMode: monitor":                                     "1 1",
		"  priority: 0\n  enforcementMode: advisory\n  compliance: {regulations: [GDPR]}": "2 0.55",
		"  priority: 799": "2 1",
		"  priority: 800": "3 1",
	} {
		if p := mustParse(t, head+spec); fmt.Sprint(p.Band(), p.Weight()) != want {
			t.Errorf("%q: got %d %v, want %s", spec, p.Band(), p.Weight(), want)
		}
	}
}

func TestInstructions(t *testing.T) {
	p := mustParse(t, head+`  accessControl:
    deniedRoles: [Temp, TEMP]
    masking: {type: Hash, config: {keep: 4, salt: ~, list: [true, "1"]}}
  rowFilter: {rules: [{roles: [a], expression: x, description: d}]}
  aiGovernance: {restrictions: [r]}
  transferGovernance: {}
`)
	var got []string
	for _, in := range p.Instructions() {
		got = append(got, fmt.Sprint(in.Position(), " ", in.Key, " ", in.Scenario, " ", Lane(in.Scenario), " ", in.Decision, " ", string(in.Parameters())))
	}
	want := `p.yaml:8:21 masking:spec.accessControl.masking masking.display platform mask_full {"type":"Hash","config":{"keep":4,"salt":null,"list":[true,"1"]}}
p.yaml:7:5 role_grant:spec.accessControl.deniedRoles:temp:deny access.read platform deny {"action":"deny","role":"Temp"}
p.yaml:9:15 row_access:spec.rowFilter.rules access.row_filter platform conditional {"rules":[{"roles":["a"],"expression":"x"}]}
p.yaml:10:18 ai_governance:spec.aiGovernance:restrictions ai.inference agent conditional {"allowTraining":null,"allowInference":null,"requiresAnonymization":null,"restrictions":["r"]}
p.yaml:11:3 transfer_governance:spec.transferGovernance residency.cross_border_transfer platform conditional {}`
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
