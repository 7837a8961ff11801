package web_test

import (
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
)

// leaks are the columns in which govlint check finds a leak, and the count of those that it says are affected too.
type leaks struct {
	columns  []string
	affected int
}

// leaksIn returns a project's leaks by the governed column that they come from.
func leaksIn(t *testing.T, dir string) map[string]leaks {
	t.Helper()
	out, err := exec.Command(testenv.Binary(t), "check", "--project", dir, "--format", "json").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Fatalf("check found no leak: %v\n%s", err, out)
	}
	found := map[string]leaks{}
	for _, file := range mcptest.JSON(out).At("files").List() {
		for _, f := range file.At("findings").List() {
			if f.Get("rule") == "mask-required" {
				origin := f.Get("origin.table") + "." + f.Get("origin.column")
				affected, _ := strconv.Atoi(f.Get("affected")) // it is left out when 0
				found[origin] = leaks{append(found[origin].columns, f.Get("ref.table")+"."+f.Get("ref.column")), found[origin].affected + affected}
			}
		}
	}
	return found
}

func TestTheCatalogShowsTheLeaksThatCheckFinds(t *testing.T) {
	b := newTab(t)
	o := officeFor(t, mcptest.Copy(t, testenv.Root("examples", "dbt")), mcptest.SQLite(t))
	found := leaksIn(t, o.Project)
	if len(found["owners.email"].columns) == 0 {
		t.Fatalf("the example's leaks are %v", found)
	}
	for _, column := range []string{"phone", "email"} {
		b.visit(o, "/catalog/asset?table=owners&column="+column)
		red := strings.Fields(strings.ReplaceAll(b.eval(texts("g.fail title")), ",", ""))
		want := found["owners."+column]
		if len(red) != len(want.columns)+want.affected || slices.ContainsFunc(want.columns, func(c string) bool { return !slices.Contains(red, c) }) {
			t.Errorf("of owners.%s, %v are red, and check found %+v", column, red, want)
		}
	}
	b.see("read by someone who may not", "hash mask")
	b.miss("full mask")
	b.inspect("catalog-leak")
	inCatalog := b.eval(texts("g.fail title") + `+ "; " +` + texts("g.pass title"))

	b.open(o.URL + "/catalog")
	listed := b.eval(`[...document.querySelectorAll("tbody a")].map(a => new URLSearchParams(a.search)).map(q => q.get("table") + "." + q.get("column"))`)
	for _, holder := range append(found["owners.email"].columns, "stg_owners.email_address") {
		if !slices.Contains(strings.Split(listed, ","), holder) {
			t.Errorf("the list lacks %s: %s", holder, listed)
		}
	}
	if strings.Contains(listed, "household_key") {
		t.Errorf("the list has a masked column: %s", listed)
	}
	b.inspect("catalog-models")

	b.openReport(o.Project)
	const flow = `[data-item*='owners.email'] `
	b.want(texts(flow+"g.fail title")+`+ "; " +`+texts(flow+"g.pass title"), inCatalog)

	b.visit(newOffice(t, mcptest.SQLite(t)), "/catalog/asset?table=customers&column=email")
	b.see("A purpose lets nobody in")
	b.want(texts("#purposes .badge.pass"), "")
}

func TestTheReportLeadsWithTheGravestAndHidesNoWaiver(t *testing.T) {
	const long = "customer_contact_details_for_the_quarterly_newsletter_"
	b := newTab(t)
	dir := t.TempDir()
	for name, text := range map[string]string{
		"govlint.yaml": "{dialect: postgres, catalog: [schema.sql], suppressible: [mask-required], contexts: [{paths: [q], role: analyst}]}",
		"schema.sql": "CREATE TABLE people (email text); CREATE TABLE wages (amount int);" +
			"CREATE VIEW " + long + "north AS SELECT email FROM people; CREATE VIEW " + long + "south AS SELECT email FROM people;",
		"policies/p.yaml": "{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: a}, spec: {selector: {columns: [people.email]}, accessControl: {masking: {type: hash}}}}\n---\n" +
			"{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: b}, spec: {selector: {tables: [wages]}, accessControl: {allowedRoles: [payroll]}}}",
		"q/old.sql": "SELECT email FROM people",
	} {
		write(t, dir, name, text)
	}
	mcptest.Run(t, "baseline", "--project", dir, "--reason", "until the export is rebuilt", "--owner", "crm", "--until", "2999-01-31")
	write(t, dir, "q/a_typo.sql", "SELECT emial FROM people")
	write(t, dir, "q/m_leak.sql", "SELECT email FROM people")
	write(t, dir, "q/z_denied.sql", "SELECT amount FROM wages")
	write(t, dir, "q/excused.sql", "-- govlint: ignore mask-required -- a one-off for legal\nSELECT email FROM people")

	b.openReport(dir)
	b.want(texts("#findings summary code"), "q/z_denied.sql, q/m_leak.sql, q/a_typo.sql")
	b.want(texts("#verdicts td:first-child"), "fail, fail, fail, waived, waived")
	b.see("until the export is rebuilt", "31 Jan 2999", "a one-off for legal", "no end")
	b.want(`new Set([...document.querySelectorAll("svg g")].map(g => [...g.querySelectorAll("text")].map(e => e.textContent).join(""))
		.filter(text => text.startsWith("`+long+`"))).size`, "2")
	b.inspect("report-waived")
	b.unfold("See its graph")
	b.want(`document.querySelector(":target").open && document.querySelector(":target b").textContent`, "people.email")
}
