package web_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/querygen"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/store"
)

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// policies returns random rules, in both formats, on the tables that querygen reads.
func (d dice) policies() string {
	var documents []string
	for i := range 1 + d.IntN(5) {
		table := querygen.Tables()[d.IntN(len(querygen.Tables()))]
		version, role, use := d.pick(policy.Native, policy.Native, policy.Vendor), d.pick("a", "b"), d.pick("marketing", "analytics", "ai.training")
		mask := "type: " + d.pick("partial", "hash") + ", exemptRoles: [" + role + "]"
		if version == policy.Native {
			mask += d.pick("", ", allowIn: [join, count, filter, group, order]", ", satisfiedBy: [max, abs]")
		}
		documents = append(documents, fmt.Sprintf("{apiVersion: %s, kind: DataPolicy, metadata: {name: p%d}, spec: {selector: {%s}, enforcementMode: %s, %s}}", version, i,
			d.pick("tables: ["+table.Name+"]", "columns: [db.s."+table.Name+"."+d.pick(table.Columns...)+"]"), d.pick("enforce", "enforce", "monitor"),
			d.pick("accessControl: {masking: {"+mask+"}}", "accessControl: {masking: {"+mask+"}}", "accessControl: {allowedRoles: ["+role+"]}",
				"accessControl: {deniedRoles: ["+role+"]}", "usage: {prohibitedUses: ["+use+"]}", "usage: {permittedUses: ["+use+"]}",
				"rowFilter: {rules: [{roles: ["+role+"], expression: x}]}", "aiGovernance: {allowTraining: false}")))
	}
	if d.IntN(4) > 0 { // without it, most queries read an ungoverned table
		documents = append(documents, "{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: all}, spec: {selector: {schemas: [s]}, classification: {sensitivity: internal, category: x}}}")
	}
	return strings.Join(documents, "\n---\n")
}

// ofTheCall matches what no two calls share: the ledger's ids and the time.
var ofTheCall = regexp.MustCompile(`"(finding_id|validation_id|evaluated_at)":"[^"]*",`)

func canonical(t *testing.T, text string) string {
	value := jsontext.Value(text)
	mcptest.Check(t, value.Compact())
	value = ofTheCall.ReplaceAll(value, nil)
	mcptest.Check(t, value.Canonicalize())
	return string(value)
}

func TestTheCommandTheWorkbenchAndTheToolAgree(t *testing.T) {
	const estates, queries = 30, 12
	dir := t.TempDir()
	write(t, dir, "govlint.yaml", "catalog: [schema.sql]\ndefault_database: db\ndefault_schema: s\n")
	write(t, dir, "schema.sql", strings.Join(querygen.DDL(), ";\n"))
	o := officeFor(t, dir, mcptest.SQLite(t))
	ana, verdicts := o.signIn("ana"), map[string]int{}
	for seed := range uint64(estates) {
		d := dice{rand.New(rand.NewPCG(seed, 9))}
		policies, role, purpose := d.policies(), d.pick("", "a", "b", "c"), d.pick("", "marketing.advertising", "analytics.reporting", "ai.training")
		write(t, dir, "policies/all.yaml", policies)
		texts := make([]string, queries)
		for i := range texts {
			if texts[i] = querygen.Query(d.Uint64(), querygen.Options{Postgres: true}); i == 0 {
				texts[i] = d.pick("SELECT nothing FROM people", "SELECT FROM WHERE", "CALL work()")
			}
			write(t, dir, fmt.Sprintf("q%02d.sql", i), texts[i])
		}
		o.Publish(mcptest.Production)
		agent := o.Agent(store.Credential{Name: fmt.Sprint("agent", seed), Role: role})
		files := check(t, "--unfold", "--project", dir, "--role", role, "--purpose", purpose).At("files").List()
		for i, sql := range texts {
			arguments := fmt.Sprintf(`{"sql":%q,"purpose_key":%q}`, sql, purpose)
			tool := agent.Call("validate_query_context", "%s", strings.Replace(arguments, `,"purpose_key":""`, "", 1))
			page := ana.post("/workbench", "sql", sql, "role", role, "purpose", purpose).want(http.StatusOK)
			failf := func(what string, a, b any) {
				t.Fatalf("seed %d, role %q, purpose %q: %s differ\n%v\n%v\n%s\n%s", seed, role, purpose, what, a, b, sql, policies)
			}
			if a, b := canonical(t, page.first(`(?s)id="answer"[^>]*>([^<]*)`)), canonical(t, string(tool)); a != b {
				failf("the workbench's and the tool's answers", a, b)
			}
			// What the tool refuses, the command fails.
			verdict := cmp.Or(tool.Get("verdict"), "fail")
			if files[i].Get("verdict") != verdict || page.first(`id="verdict"[^>]*>([^<]*)`) != tool.Get("verdict") {
				failf("the command's and the tool's verdicts", files[i], tool)
			}
			verdicts[verdict]++
			var printed []string
			for _, f := range files[i].At("findings").List() {
				printed = append(printed, f.Get("rule"))
			}
			if a, b := rules(printed), rules(page.all(`data-rule="([^"]*)"`)); !slices.Equal(a, b) {
				failf("the command's and the workbench's findings", a, b)
			}
		}
	}
	if t.Log(verdicts); min(verdicts["pass"], verdicts["warn"], verdicts["fail"]) < estates {
		t.Errorf("the estates are too alike: %v", verdicts)
	}
}

// rules leaves out what the command reports once a run.
func rules(found []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(found))), func(rule string) bool { return rule == "ungoverned-table" })
}

func check(t *testing.T, args ...string) mcptest.JSON {
	out, err := exec.Command(testenv.Binary(t), append([]string{"check", "--format", "json"}, args...)...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.ExitCode() != 1 {
		t.Fatalf("%v: %s", err, exit.Stderr)
	}
	return mcptest.JSON(out)
}
