package access_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/access"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

const (
	day    = 24 * time.Hour
	schema = `CREATE TABLE fees (id int, member int, amount numeric, card text);
CREATE TABLE fees_old PARTITION OF fees FOR VALUES IN (1);
CREATE TABLE fees_new PARTITION OF fees FOR VALUES IN (2);
CREATE VIEW income AS SELECT amount AS paid FROM fees WHERE member > 0;
CREATE TABLE plans (id int, title text);`
	policies = `{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: fees}, spec: {selector: {tables: [fees]}, accessControl: {allowedRoles: [%s]},
  transferGovernance: {defaultEffect: conditional, rules: [{effect: conditional, operations: [export], requiresApproval: true}]}}}
---
{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: cards}, spec: {selector: {columns: [fees.card]}, validity: {effectiveUntil: %q},
  accessControl: {masking: {type: hash, satisfiedBy: [md5]}}}}
---
{apiVersion: govlint/v1, kind: DataPolicy, metadata: {name: income}, spec: {selector: {tables: [income]},
  classification: {sensitivity: internal, category: operations}}}`
)

// A club is a server whose fees are for finance, and whose card numbers are masked for ten more days.
type club struct {
	*mcptest.Server
	t                *testing.T
	finance, analyst *mcptest.Client
	maskEnds         string
}

func newClub(t *testing.T, database string) *club {
	dir := t.TempDir()
	c := &club{t: t, maskEnds: time.Now().UTC().Add(10 * day).Format(time.RFC3339)}
	mcptest.Check(t, os.CopyFS(dir, fstest.MapFS{
		"govlint.yaml":       {Data: []byte("{dialect: postgres, catalog: [schema.sql], default_database: club, default_schema: public}")},
		"schema.sql":         {Data: []byte(schema)},
		"policies/fees.yaml": {Data: fmt.Appendf(nil, policies, "finance", c.maskEnds)},
	}))
	c.Server = mcptest.Start(t, dir, database)
	c.finance = c.Agent(store.Credential{Name: "books", Role: "finance"})
	c.analyst = c.Agent(store.Credential{Name: "charts", Role: "analyst"})
	return c
}

func validate(agent *mcptest.Client, sql string) string {
	return agent.Call("validate_query_context", `{"sql":%q}`, sql).Get("validation_id")
}

func (c *club) ask(name string, since, until time.Time) *access.Report {
	c.t.Helper()
	question := access.Question{Workspace: store.DefaultWorkspace, Name: name, Since: since, Until: until}
	report, err := access.Ask(c.t.Context(), c.Store, release.NewCache(c.Store), question)
	mcptest.Check(c.t, err)
	return report
}

func (c *club) want(what string, got []string, want ...string) {
	c.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Errorf("%s:\n%s", what, diff)
	}
}

func TestARecordHoldsEachBaseColumnAndNoSQL(t *testing.T) {
	c := newClub(t, mcptest.SQLite(t))
	for sql, want := range map[string][]string{
		"SELECT paid AS sesame FROM income WHERE paid <> 'sesame'": {"fees.amount output,filter pass"},
		"SELECT amount FROM fees_new":                              {"fees_new.amount output pass", "fees.amount output pass"},
		"SELECT * FROM plans":                                      {"plans.id output warn", "plans.title output warn"},
		"SELECT id FROM (SELECT * FROM fees) AS sesame":            {"fees.id output pass"},
		"SELECT count(*) FROM fees":                                {"fees.  pass"},
		"SELECT md5(card), id FROM fees":                           {"fees.card output pass", "fees.id output pass"},
		"SELECT sesame(card), id FROM fees GROUP BY id":            {"fees.card output fail", "fees.id output,group pass"},
	} {
		record, err := c.Store.Record(t.Context(), store.DefaultWorkspace, validate(c.finance, sql))
		mcptest.Check(t, err)
		var got []string
		for _, read := range record.Reads {
			got = append(got, fmt.Sprintf("%s.%s %s %s", read.Table, read.Column, strings.Join(read.Uses, ","), read.Verdict))
			if read.Reason == "" {
				t.Errorf("%s: the read of %s has no reason", sql, read.Asset)
			}
		}
		c.want(sql, got, want...)
		if strings.Contains(string(record.Body), "sesame") {
			t.Errorf("the record quotes its SQL: %s", record.Body)
		}
	}
}

func callers(report *access.Report) (lines []string) {
	for _, c := range report.Callers {
		lines = append(lines, fmt.Sprintf("%s %s %s %d", c.Result, c.Actor, strings.Split(c.Tool, "_")[0], c.Count))
	}
	return lines
}

// passing lists, for each period, the roles and credentials that passed.
func passing(report *access.Report) (lines []string) {
	for _, period := range report.Periods {
		line := "nobody"
		for _, readers := range period.Readers {
			if readers.Verdict == "pass" {
				line = fmt.Sprint(readers.For, readers.Credentials)
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestWhoCouldReadAColumnAndWhoAsked(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		var never time.Time
		c := newClub(t, database)
		validate(c.finance, "SELECT amount FROM fees")
		validate(c.finance, "SELECT sum(amount) FROM fees_old")
		validate(c.finance, "SELECT id FROM fees")
		validate(c.finance, "SELECT count(*) FROM fees")
		validate(c.analyst, "SELECT * FROM fees")
		validate(c.analyst, "SELECT paid FROM income")

		c.Wait(5 * day)
		opened := c.Now()
		mcptest.Check(t, os.WriteFile(filepath.Join(c.Project, "policies", "fees.yaml"), fmt.Appendf(nil, policies, "finance, analyst", c.maskEnds), 0o600))
		c.Wait(-time.Hour)
		c.Publish(mcptest.Production)
		c.Wait(2 * time.Hour)
		const export = `{"asset":{"database":"club","schema":"public","table":"income","column":"paid"},"use":"x","scenario_key":"residency.cross_border_transfer","operation":"export"%s}`
		blocked := c.finance.Call("authorize_use", export, "").Get("authorization_id")
		request := c.finance.Call("request_access", `{"source":{"kind":"authorization","id":%q}}`, blocked).Get("request_id")
		granted, err := c.Store.Reviewer(store.DefaultWorkspace, "ana").Grant(t.Context(), request, c.Now().Add(day))
		mcptest.Check(t, err)
		c.finance.Call("authorize_use", export, `,"satisfied_conditions":[{"kind":"approval","exception_id":"`+granted.Exception.ID+`"}]`)
		c.Wait(10 * day)

		all := c.ask("fees.amount", never, never)
		c.want("callers", callers(all), "allowed books validate 2", "allowed charts validate 1",
			"allowed_by_exception books authorize 1", "refused books authorize 1", "refused charts validate 1")
		c.want("periods", passing(all), "[finance] [books]", "[analyst finance] [books charts]")
		c.want("detours", all.Periods[0].Detours[0].Roles, "(any other)", "(no role)")
		if len(all.Exceptions) != 1 || all.Exceptions[0].GrantedBy != "ana" {
			t.Errorf("the exceptions are %+v", all.Exceptions)
		}

		later := c.ask("fees.amount", opened.Add(2*day), never)
		c.want("a later period", append(passing(later), callers(later)...), "[analyst finance] [books charts]")
		if earlier := c.ask("fees.amount", never, opened.Add(-day)); len(earlier.Exceptions)+len(later.Exceptions) > 0 {
			t.Error("an exception is listed outside its time")
		}
		c.want("a mask that ends", passing(c.ask("fees.card", opened, never)), "nobody", "[analyst finance] [books charts]")
		c.want("a partition", callers(c.ask("fees_new.amount", never, opened)), "allowed books validate 1", "allowed charts validate 1", "refused charts validate 1")
		c.want("its sibling", callers(c.ask("fees_old.amount", never, opened))[:1], "allowed books validate 2")
	})
}

func TestARecordOfAnEarlierReleaseIsNotPassedOver(t *testing.T) {
	c := newClub(t, mcptest.SQLite(t))
	brief := &ledger.Record{
		Environment: store.DefaultEnvironment, ID: store.NewID(), At: c.Now(), Kind: ledger.KindValidation, Actor: "old", Outcome: "fail",
		Assets: []ledger.Asset{{Database: "club", Schema: "public", Table: "fees"}, {Database: "club", Schema: "public", Table: "fees", Column: "card"}},
	}
	mcptest.Check(t, c.Store.RecordCall(t.Context(), store.DefaultWorkspace, store.ToolCall{}, brief))
	c.want("a governed column", callers(c.ask("fees.card", time.Time{}, time.Time{})), "refused old validate 1")
	if n := c.ask("fees.amount", time.Time{}, time.Time{}).Brief; n != 1 {
		t.Errorf("%d records may have read another column, want 1", n)
	}
}
