package evaluator_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

const clubDDL = `
CREATE TABLE members (id int, club int, email text, tax text, agreed boolean, agreed_at timestamptz, state text, coach text);
CREATE TABLE members_1 PARTITION OF members FOR VALUES FROM (1) TO (9);
CREATE TABLE staff (club int, login text);
CREATE TABLE notes (id int, body text);
CREATE VIEW everyone AS SELECT m.id, m.email AS reach, m.agreed AS yes, n.body FROM members m LEFT JOIN notes n USING (id);
CREATE VIEW willing AS SELECT id, email FROM members WHERE agreed AND club = 3;
CREATE VIEW willing_too AS SELECT reach FROM everyone WHERE yes;
CREATE VIEW pairs AS SELECT a.email, b.agreed FROM members a, members b;
CREATE VIEW shifted AS SELECT lag(email) OVER (ORDER BY id) AS email, agreed FROM members;
CREATE VIEW tallies AS SELECT club, count(tax) AS taxed, max(tax) AS sample FROM members WHERE club = 3 GROUP BY club;
`

const clubCatalog = `
database: db
schema: s
customTypes: [{id: custom.badge, isPii: true, sensitivity: restricted}]
tables:
  - name: members
    columns:
      - {name: email, classification: {dataTypeId: pii.contact.email}}
      - {name: tax, classification: {dataTypeId: pii.government_id.tax_id}}
      - {name: coach, classification: {dataTypeId: custom.badge}}
`

func club(t *testing.T, specs ...string) *project.Project {
	t.Helper()
	files := fstest.MapFS{
		"govlint.yaml":       {Data: []byte("catalog: [catalog.yaml, schema.sql]")},
		"catalog.yaml":       {Data: []byte(clubCatalog)},
		"schema.sql":         {Data: []byte(clubDDL)},
		"policies/base.yaml": {Data: []byte(native("base", "selector: {schemas: [s]}, "+described))},
	}
	for i, spec := range specs {
		files[fmt.Sprintf("policies/%d.yaml", i)] = &fstest.MapFile{Data: []byte(native(fmt.Sprint("p", i), spec))}
	}
	p, err := project.Load(files, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// verdicts checks lines of a verdict and a statement. It does so on the project as the server stores it too.
func verdicts(t *testing.T, p *project.Project, asks ctx, lines string) {
	t.Helper()
	data, err := p.Snapshot().Encode()
	if err != nil {
		t.Fatal(err)
	}
	snapshot, _ := project.DecodeSnapshot(data)
	stored, err := snapshot.Compile("")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
		want, sql, _ := strings.Cut(strings.TrimSpace(line), " ")
		for _, p := range []*project.Project{p, stored} {
			if r := check(t, p, sql, asks); r.Verdict.String() != want {
				t.Errorf("%s as %q: got %s, want %s", sql, asks.Role, summary(r), want)
			} else if r.Verdict != evaluator.Pass && r.Violations()[0].Help == "" {
				t.Errorf("%s: no help", sql)
			}
		}
	}
}

const (
	members   = "selector: {tables: [members]}, "
	clubThree = "rowFilter: {rules: [{roles: [coach], expression: club = 3}]}"
)

func TestRowFiltersAreProvedForEachMention(t *testing.T) {
	p := club(t, members+"rowFilter: {rules: [{roles: [coach, guest], expression: club = 3}, {roles: [guest], expression: agreed}]}")
	verdicts(t, p, ctx{Role: "Coach"}, `
		pass SELECT id FROM members WHERE club = 3
		pass SELECT id FROM members_1 WHERE club = 3
		fail SELECT id FROM members_1
		fail SELECT count(*) FROM members
		fail SELECT id FROM members WHERE club = 3; SELECT id FROM members
		pass INSERT INTO members (id) VALUES (1)
		fail TRUNCATE members
		pass CREATE TEMP TABLE mine AS SELECT id FROM members WHERE club = 3; SELECT id FROM mine`)
	verdicts(t, p, ctx{Role: "owner", Scenario: "access.row_filter"}, "pass SELECT id FROM members")
	for _, role := range []string{"guest", ""} {
		verdicts(t, p, ctx{Role: role}, "fail SELECT id FROM members WHERE club = 3\npass SELECT id FROM members WHERE club = 3 AND agreed")
	}
	const sql = "SELECT 1 FROM members a, members b WHERE a.club = 3"
	v := check(t, p, sql, ctx{Role: "coach"}).Violations()
	equal(t, "the mention at fault", sql[v[0].Span.Start:], "members b WHERE a.club = 3")
	equal(t, "the filter at fault", strings.Contains(check(t, p, "SELECT 1 FROM members WHERE club = 3", ctx{Role: "guest"}).Violations()[0].Help, ": agreed;"), true)
}

func TestAViewThatAFilterSelectsMayHoldItItself(t *testing.T) {
	verdicts(t, club(t, "selector: {tables: [members, willing, everyone]}, "+clubThree), ctx{Role: "coach"}, `
		pass SELECT id FROM willing
		fail SELECT id FROM everyone`)
}

func TestTheWarehouseMeetsWhatItApplies(t *testing.T) {
	const mask = "selector: {columns: [members.email]}, accessControl: {masking: {type: hash, appliedBy: warehouse}}"
	p := club(t, mask, members+"rowFilter: {appliedBy: warehouse, rules: [{roles: [coach], expression: in_team(club)}, {roles: [guest], expression: agreed, appliedBy: query}]}")
	verdicts(t, p, ctx{Role: "coach"}, "pass SELECT email FROM members\npass SELECT reach FROM everyone")
	verdicts(t, p, ctx{Role: "guest"}, "fail SELECT email FROM members")
	equal(t, "the use", authorize(t, p, "members.email", ctx{Role: "coach", Scenario: "masking.display"}).CanProceed, true)
}

func TestAFilterMayReadWhatTheCallerMayNot(t *testing.T) {
	const mine = "email = current_user AND club IN (SELECT club FROM staff WHERE login = current_user)"
	p := club(t, members+"rowFilter: {rules: [{roles: [coach], expression: "+mine+"}]}",
		"selector: {columns: [members.email]}, accessControl: {masking: {type: hash}}",
		"selector: {tables: [staff]}, accessControl: {allowedRoles: [hr]}")
	verdicts(t, p, ctx{Role: "coach"}, strings.ReplaceAll(`
		pass SELECT id FROM members WHERE MINE
		pass SELECT id FROM (SELECT id, club FROM s.members WHERE (MINE) OFFSET 0) AS members WHERE id = 1 OR club = 2
		fail SELECT email FROM members WHERE MINE
		fail SELECT id FROM members WHERE MINE AND email = 'guess'
		fail SELECT id FROM members WHERE email LIKE 'a%' AND MINE
		fail SELECT id FROM members WHERE MINE AND (email = current_user OR email::int = 1)
		fail SELECT id FROM members WHERE MINE AND EXISTS (SELECT FROM staff)
		fail SELECT id FROM (SELECT * FROM members WHERE MINE) m WHERE email = 'guess'
		fail SELECT m.id FROM (SELECT * FROM members WHERE MINE) m NATURAL JOIN (SELECT 'guess' AS email) g
		fail SELECT id FROM (SELECT * FROM members) m (id, club, email) WHERE MINE AND m::text LIKE '%guess%'`, "MINE", mine))
	verdicts(t, p, ctx{Role: "other"}, "fail SELECT id FROM members WHERE "+mine)
}

func TestConsentIsProvedThroughViews(t *testing.T) {
	ads := ctx{Purpose: "marketing.advertising"}
	consent := func(rule string) string {
		return "consentRequirements: {rules: [{purposeKey: marketing.advertising, " + rule + "}]}"
	}
	for _, selector := range []string{members, "selector: {columns: [members.email]}, "} {
		verdicts(t, club(t, selector+consent("basisColumn: agreed")), ads, `
			pass SELECT email FROM members WHERE agreed
			pass SELECT email FROM members m WHERE m.agreed = true AND id > 1
			pass SELECT email FROM members WHERE agreed = 1
			pass SELECT email FROM members WHERE agreed = 't'
			fail SELECT email FROM members WHERE agreed IS NOT NULL
			fail SELECT email FROM members WHERE agreed OR club = 3
			fail SELECT b.email FROM members a, members b WHERE a.agreed
			pass CREATE TEMP TABLE list AS SELECT email FROM members WHERE agreed; SELECT email FROM list
			fail CREATE TEMP TABLE list AS SELECT email FROM members; SELECT email FROM list
			pass SELECT email FROM willing
			pass SELECT reach FROM willing_too
			pass SELECT reach FROM everyone WHERE yes
			fail SELECT reach FROM everyone
			fail SELECT reach FROM everyone WHERE NOT yes
			fail SELECT email FROM pairs WHERE agreed
			fail SELECT email FROM shifted WHERE agreed`)
	}
	verdicts(t, club(t, "selector: {columns: [members.email]}, "+consent("basisColumn: agreed")), ads, "pass SELECT count(*) FROM members; SELECT email FROM members WHERE agreed")
	verdicts(t, club(t, "selector: {taxonomyTypes: [pii]}, "+consent("basisColumn: agreed")), ads,
		"pass SELECT home_phone FROM unlisted WHERE agreed\nfail SELECT home_phone FROM unlisted")
	verdicts(t, club(t, members+consent("basisColumn: agreed"), "selector: {columns: [members.agreed]}, accessControl: {masking: {type: full}}"), ads,
		"pass SELECT id FROM members WHERE agreed\nfail SELECT agreed FROM members WHERE agreed")
	verdicts(t, club(t, members+consent("basisColumn: agreed_at")), ads, "pass SELECT id FROM members WHERE agreed_at IS NOT NULL\nfail SELECT id FROM members WHERE agreed_at IS NULL")
	verdicts(t, club(t, members+consent("basisColumn: state, expression: state = 'given'")), ads, "pass SELECT id FROM members WHERE state = 'given'\nfail SELECT id FROM members WHERE state = 'Y'")
}

func TestFilterWarnings(t *testing.T) {
	warnings := func(specs ...string) (names []string) {
		for _, w := range club(t, specs...).Publication.FilterWarnings(now) {
			names = append(names, strings.Join(strings.Fields(strings.ReplaceAll(w.Message, "db.s.", ""))[:2], " "))
		}
		return names
	}
	equal(t, "views", fmt.Sprint(warnings(members+clubThree)), "[view everyone view pairs view shifted view willing_too]")
	equal(t, "views that the role cannot read", fmt.Sprint(warnings(members+clubThree,
		"selector: {tables: [everyone, willing_too]}, accessControl: {allowedRoles: [owner]}", "selector: {tables: [pairs]}, accessControl: {deniedRoles: [coach]}")), "[view shifted]")
	equal(t, "the warehouse's filter", len(warnings(members+"rowFilter: {appliedBy: warehouse, rules: [{roles: [coach], expression: anything goes}]}")), 0)
	equal(t, "a misspelt column", fmt.Sprint(warnings("selector: {tables: [staff]}, rowFilter: {rules: [{roles: [coach], expression: clbu = 3}]}")), "[no query]")
}

func TestRoutinesAreJudgedAsTheirCaller(t *testing.T) {
	p := club(t, "selector: {columns: [members.tax]}, accessControl: {masking: {type: hash, exemptRoles: [clerk], satisfiedBy: [md5, veil, sealed]}, readOnlyFunctions: [rounded, tax_of]}",
		"selector: {tables: [staff]}, accessControl: {allowedRoles: [clerk]}", members+clubThree)
	p.Publication.Catalog().AddRoutines(resolver.RoutinesIn(parser.Parse(parser.Postgres, `
		CREATE FUNCTION tax_of(n int) RETURNS text RETURN (SELECT tax FROM members WHERE id = n);
		CREATE FUNCTION login_of(n int) RETURNS text RETURN (SELECT login FROM staff);
		CREATE FUNCTION hashed(x text) RETURNS text RETURN md5(lower(x));
		CREATE FUNCTION plain(x text) RETURNS text RETURN x;
		CREATE FUNCTION veil(x text) RETURNS text RETURN (SELECT left(x, 1) || max(login) FROM staff);
		CREATE FUNCTION veiled(x text) RETURNS text RETURN veil(x);
		CREATE FUNCTION sealed(x text) RETURNS text LANGUAGE c AS 'seal';
		CREATE FUNCTION rounded(x int) RETURNS int LANGUAGE c AS 'round';
		CREATE FUNCTION secretive(x int) RETURNS int LANGUAGE c AS 'secret';
		CREATE FUNCTION ours() RETURNS TABLE (id int) LANGUAGE sql AS 'SELECT id FROM members WHERE club = 3';
		CREATE FUNCTION theirs(n int) RETURNS TABLE (id int) LANGUAGE sql AS 'SELECT id FROM members WHERE club = n';`),
		resolver.Options{Database: "db", Schema: "s"})...)
	verdicts(t, p, evaluator.Context{Role: "clerk"}, "pass SELECT tax_of(1)")
	verdicts(t, p, evaluator.Context{Role: "guest"}, `
		fail SELECT tax_of(1)
		pass SELECT md5(tax_of(1))
		pass SELECT hashed(tax) FROM members
		fail SELECT plain(tax) FROM members
		pass SELECT veil(tax), veiled(tax), veil(plain(tax)), sealed(tax) FROM members
		fail SELECT veil(left(tax, 3)) FROM members
		fail SELECT veil(tax_of(1)), tax_of(1)
		pass SELECT rounded(id) FROM members
		fail SELECT secretive(id) FROM members`)
	verdicts(t, p, evaluator.Context{Role: "guest"}, "fail SELECT veil(login_of(1))\npass SELECT md5(veil('a'))")
	verdicts(t, p, evaluator.Context{Role: "coach"}, "pass SELECT id FROM ours()\nfail SELECT id FROM theirs(4)")
}

func TestOnlyReadingPasses(t *testing.T) {
	p := club(t, "selector: {tables: [notes, members]}, accessControl: {writeRoles: [clerk], readOnlyFunctions: [Fiscal.Quarter, set_config]}",
		"selector: {tables: [staff]}, enforcementMode: monitor, accessControl: {writeRoles: [clerk]}",
		"selector: {columns: [members.tax]}, accessControl: {masking: {type: hash, satisfiedBy: [veil], rewrite: 'tidy(veil({}))'}}")
	for _, c := range []struct{ role, sql, want string }{
		{"clerk", "UPDATE notes SET body = 'x'", "pass"},
		{"clerk", "WITH gone AS (DELETE FROM notes RETURNING id) INSERT INTO members_1 (id) SELECT id FROM gone", "pass"},
		{"clerk", "DELETE FROM notes WHERE id IN (SELECT id FROM notes FOR UPDATE SKIP LOCKED)", "pass"},
		{"guest", "SELECT fiscal.quarter(id), tidy(veil(tax)) FROM members", "pass"},
		{"guest", "SELECT quarter_end(id) FROM members", "fail (statement) require_review"},
		{"guest", "UPDATE notes SET body = 'x'", "fail notes deny"},
		{"", "UPDATE notes SET body = 'x'", "fail notes deny"},
		{"clerk", "DELETE FROM staff", "fail staff deny"},
		{"clerk", "UPDATE willing SET id = 1", "fail willing deny"},
		{"clerk", "WITH gone AS (DELETE FROM staff) DELETE FROM notes", "fail staff deny"},
		{"clerk", "DELETE FROM notes WHERE id IN (SELECT club FROM staff FOR UPDATE)", "fail (statement) deny"},
		{"clerk", "SELECT id FROM notes FOR UPDATE", "fail (statement) deny"},
		{"clerk", "DROP TABLE notes", "fail (statement) deny"},
		{"clerk", "UPDATE notes SET body = set_config('role', 'x', false)", "fail (statement) deny"},
	} {
		r, err := p.Engine().ForAgent().Judge(c.sql, ctx{Role: c.role, Now: now})
		if err != nil {
			t.Fatal(err)
		}
		got := r.Verdict.String()
		findings, _ := r.Findings()
		for _, f := range findings {
			if f.Decision != 0 && f.Decision < evaluator.LogOnly {
				got += fmt.Sprint(" ", f.Ref.Table, " ", f.Decision)
			}
		}
		equal(t, c.role+": "+c.sql, got, c.want)
		equal(t, "violations of "+c.sql, len(r.Violations()) == 0, c.want == "pass")
	}
}

func TestFactsComeFromClassesToo(t *testing.T) {
	p := club(t, "selector: {columns: [members.email]}, compliance: {regulations: [GDPR]}", "selector: {columns: [notes.body]}, classification: {sensitivity: restricted, category: pii}")
	for name, want := range map[string]string{
		"members.tax":       "true restricted pii government_id.tax_id",
		"members.coach":     "true restricted custom badge",
		"members.id":        "false internal ops ",
		"members":           "true internal ops ",
		"willing_too.reach": "true confidential pii contact.email",
		"everyone.body":     "true restricted pii ",
		"tallies.sample":    "true restricted pii government_id.tax_id",
		"tallies.taxed":     "false internal ops ",
	} {
		in, err := p.Publication.Inspect(asset(name), ctx{Now: now})
		if err != nil {
			t.Fatal(err)
		}
		c := in.Facts.Classification
		equal(t, name, fmt.Sprint(in.Facts.PII, " ", c.Sensitivity, " ", c.Category, " ", c.Subcategory), want)
	}
	columns := func(filter evaluator.Filter) (names []string) {
		for a := range p.Publication.Assets(filter) {
			if a.Ref.Column != "" && a.Ref.Table != "members_1" {
				names = append(names, resolver.Ref{Table: a.Ref.Table, Column: a.Ref.Column}.String())
			}
		}
		return names
	}
	equal(t, "restricted", fmt.Sprint(columns(evaluator.Filter{Sensitivity: "restricted", PII: new(true)})), "[everyone.body members.coach members.tax notes.body tallies.sample]")
	equal(t, "GDPR", fmt.Sprint(columns(evaluator.Filter{ComplianceTag: "gdpr"})), "[everyone.reach members.email pairs.email shifted.email willing.email willing_too.reach]")
}
