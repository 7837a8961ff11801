package audit_test

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/audit"
	"github.com/govlint/govlint/internal/warehouse/history"
)

const schema = `CREATE TABLE owners (id int, town text, email text);
CREATE TABLE bills (id int, amount int);
CREATE TABLE visits (id int, clinic int);
CREATE TABLE notices (id int, body text);
CREATE VIEW reminders AS SELECT id, email AS addressee FROM owners;
`

const policies = `apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: addresses}
spec:
  validity: {effectiveFrom: 2026-01-01}
  selector: {columns: [owners.email]}
  accessControl:
    masking: {type: hash, satisfiedBy: [md5], allowIn: [count], exemptRoles: [desk, privacy]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: bills}
spec:
  selector: {tables: [bills]}
  accessControl: {allowedRoles: [finance]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: clinics}
spec:
  selector: {tables: [visits]}
  rowFilter: {rules: [{roles: [vet], expression: clinic = 3}]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: internal}
spec:
  selector: {tables: [owners, notices, reminders]}
  classification: {sensitivity: internal, category: operations}
`

func load(t testing.TB, config string) *project.Project {
	t.Helper()
	p, err := project.Load(fstest.MapFS{
		"govlint.yaml":        {Data: []byte("catalog: [schema.sql, archive.sql]\ndefault_schema: public\n" + config)},
		"schema.sql":          {Data: []byte(schema)},
		"archive.sql":         {Data: []byte("CREATE TABLE archive.bills_old (id int); CREATE TABLE archive.notices (id int, body text, email text);")},
		"policies/rules.yaml": {Data: []byte(strings.Replace(policies, "[owners.email]", "[owners.email, archive.notices.email]", 1))},
	}, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func runOn(t testing.TB, p *project.Project, opts audit.Options, in io.Reader) *audit.Report {
	t.Helper()
	opts.History.Now = time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)
	r, err := audit.Run(t.Context(), p, []history.Input{{Name: "log", Reader: in}}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// logOf makes a log of PostgreSQL's from lines such as "ana: SELECT 1", a day apart. A "!" after the user
// makes the statement fail, and " <- " gives its parameters. Each user has one connection.
func logOf(script string) string {
	var log strings.Builder
	var users []string
	for day, line := range strings.Split(strings.TrimSpace(script), "\n") {
		user, sql, _ := strings.Cut(strings.TrimSpace(line), ": ")
		user, failed := strings.CutSuffix(user, "!")
		if !slices.Contains(users, user) {
			users = append(users, user)
		}
		prefix := fmt.Sprintf("2026-03-%02d 10:00:00.000 UTC [%d] %s@vets ", day+1, slices.Index(users, user)+1, user)
		if sql, values, ok := strings.Cut(sql, " <- "); ok {
			fmt.Fprintf(&log, "%sLOG:  execute s: %s\n%[1]sDETAIL:  parameters: %[3]s\n", prefix, sql, values)
			continue
		}
		fmt.Fprintf(&log, "%sLOG:  statement: %s\n", prefix, sql)
		if failed {
			fmt.Fprintf(&log, "%sERROR:  no\n%[1]sSTATEMENT:  %s\n", prefix, sql)
		}
	}
	return log.String()
}

func name(ref resolver.Ref) string { return strings.TrimSuffix(ref.Table+"."+ref.Column, ".") }

func access(a audit.Access) string {
	text := a.User
	if a.Role != a.User {
		text += "/" + a.Role
	}
	text += " " + name(a.Ref)
	if name(a.Origin) != name(a.Ref) {
		text += "<" + name(a.Origin)
	}
	return text
}

// lines gives what a report found, one thing a line.
func lines(r *audit.Report) (all []string) {
	for _, x := range r.Reads {
		all = append(all, fmt.Sprintf("read %s %s x%d", access(x.Access), x.Uses, x.Count))
	}
	for _, x := range r.Violations {
		all = append(all, fmt.Sprintf("%s %s x%d", x.Rule, access(x.Access), x.Count))
	}
	for _, x := range r.Attempts {
		all = append(all, strings.TrimSpace(fmt.Sprintf("failed %s %s", access(x.Access), x.Rule)))
	}
	for _, x := range r.Copies {
		all = append(all, "copy "+access(x.Access)+map[bool]string{true: " masked"}[x.Masked]+map[bool]string{true: " dropped"}[x.Dropped])
	}
	for _, x := range r.Unchecked {
		all = append(all, fmt.Sprintf("unchecked %s %s x%d", x.Severity, x.Rule, x.Count))
	}
	slices.Sort(all)
	return all
}

func wantLines(t *testing.T, got []string, want string) {
	t.Helper()
	var wanted []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		wanted = append(wanted, strings.TrimSpace(line))
	}
	slices.Sort(wanted)
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestReplay(t *testing.T) {
	p := load(t, "audit: {logins: [{names: ['bi_*'], role: finance}]}")
	for _, c := range []struct{ name, script, want string }{
		{"views, masks and counts", `
			ana: SELECT addressee FROM reminders
			ana: SELECT addressee FROM reminders
			ana: SELECT md5(email) FROM owners
			ana: SELECT count(email), min(town) FROM owners
			ana: SELECT count(*) FROM bills
			bi_tool: SELECT amount FROM bills`, `
			read ana reminders.addressee<owners.email output x2
			mask-required ana reminders.addressee<owners.email x2
			read ana owners.email count, masked x2
			read ana bills count x1
			access-denied ana bills x1
			read bi_tool/finance bills.amount output x1`},
		{"failures are not reads, and change nothing", `
			ana!: SELECT amount FROM bills
			ana!: SET ROLE desk
			ana!: SELEC oops
			ana!: CREATE TEMP TABLE owners (email text)
			ana: SELECT email FROM owners`, `
			failed ana bills.amount access-denied
			unchecked note  x1
			read ana owners.email output x1
			mask-required ana owners.email x1`},
		{"the results before a failure were sent", `ana!: SET ROLE finance; SELECT amount FROM bills; SELECT 1/0
			ana: SELECT id FROM bills`, `
			read ana/finance bills.amount output x1
			read ana bills.id output x1
			access-denied ana bills.id x1`},
		{"roles", `
			ana: SET /* why */ ROLE "desk"
			bo: SELECT email FROM owners
			ana: SELECT email FROM owners
			ana: RESET ROLE
			ana: SELECT email FROM owners
			ana: SET SESSION AUTHORIZATION 'finance'
			ana: SELECT amount FROM bills
			ana: DISCARD ALL
			ana: SELECT email FROM owners`, `
			read bo owners.email output x1
			mask-required bo owners.email x1
			read ana/desk owners.email output x1
			read ana owners.email output x2
			mask-required ana owners.email x2
			read ana/finance bills.amount output x1`},
		{"roles in transactions", `
			ana: BEGIN
			ana: SET LOCAL ROLE desk
			ana: SELECT email FROM owners
			ana: COMMIT
			ana: SELECT email FROM owners
			ana: BEGIN
			ana: SET ROLE desk
			ana!: SELECT 1/0
			ana: COMMIT
			ana: SELECT email FROM owners
			ana: BEGIN
			ana: SELECT set_config('role', $1, true) <- $1 = 'desk'
			ana: SELECT email FROM owners
			ana: END
			ana: SET LOCAL ROLE desk
			ana: SELECT email FROM owners
			ana: SELECT set_config('role', lower(town), false) FROM owners`, `
			read ana/desk owners.email output x2
			read ana owners.email output x3
			mask-required ana owners.email x3
			unchecked fail opaque-sql x1`},
		{"the search path", `
			ana: SELECT * FROM notices
			ana: SET search_path = archive, public
			ana: SELECT * FROM notices
			bo: SELECT * FROM notices
			ana: RESET ALL
			ana: BEGIN; SET LOCAL search_path = archive; COMMIT
			ana: SELECT * FROM notices`, `
			read ana notices.email output x1
			mask-required ana notices.email x1`},
		{"temporary tables are a connection's own", `
			desk: CREATE TEMP TABLE t (e text)
			desk: INSERT INTO t SELECT email FROM owners
			ana: CREATE TEMP TABLE t AS SELECT town AS e FROM owners
			ana: SELECT e FROM t
			desk: SET ROLE ana
			desk: SELECT e FROM t`, `
			read desk owners.email output x1
			read desk/ana owners.email output x1
			mask-required desk/ana owners.email x1`},
		{"prepared statements count when they run", `
			ana: SET ROLE desk
			ana: PREPARE p AS SELECT email FROM owners WHERE id = $1
			ana: RESET ROLE
			ana: EXECUTE p(1)
			ana: EXECUTE p(2)
			bo: EXECUTE p(3)
			vet: PREPARE v AS SELECT id FROM visits WHERE clinic = $1
			vet: EXECUTE v(3)`, `
			read ana owners.email output x2
			mask-required ana owners.email x2
			unchecked fail opaque-sql x1
			read vet visits.id output x1
			read vet visits.clinic filter x1`},
		{"literals and parameters decide", `
			vet: SELECT count(*) FROM visits WHERE clinic = 3
			vet: SELECT count(*) FROM visits WHERE clinic = 4
			vet: SELECT count(*) FROM visits WHERE clinic = $1 <- $1 = '3'
			vet: SELECT count(*) FROM visits WHERE clinic = $1 <- $1 = '4'`, `
			read vet visits.clinic filter x4
			condition-unmet vet visits.clinic x2`},
		{"a copy of a copy outlives the first", `
			ana: SELECT b FROM second
			desk: CREATE TABLE first AS SELECT id, email AS a, md5(email) AS h FROM owners
			desk: CREATE TABLE second (b text, g text)
			desk: INSERT INTO second SELECT a, h FROM first
			desk: DROP TABLE first
			desk: CREATE TABLE first AS SELECT town AS a FROM owners
			ana: SELECT a FROM first
			desk: ALTER TABLE second RENAME TO third
			ana: SELECT b, g FROM third`, `
			read desk owners.email output, masked x1
			read desk first.a<owners.email output x1
			read desk first.h<owners.email masked x1
			copy desk first.a<owners.email dropped
			copy desk first.h<owners.email masked dropped
			copy desk second.b<owners.email dropped
			copy desk second.g<owners.email masked dropped
			copy desk third.b<owners.email
			copy desk third.g<owners.email masked
			read ana third.b<owners.email output x1
			read ana third.g<owners.email masked x1
			mask-required ana third.b<owners.email x1`},
		{"a rollback brings a copy back", `
			desk: SELECT email AS a INTO kept FROM owners
			desk: BEGIN; DROP TABLE kept; CREATE TABLE kept AS SELECT 'x' AS a; ROLLBACK
			ana: SELECT a FROM kept`, `
			read desk owners.email output x1
			copy desk kept.a<owners.email
			read ana kept.a<owners.email output x1
			mask-required ana kept.a<owners.email x1`},
		{"a copy into a known table, through a temporary one", `
			desk: CREATE TEMP TABLE t AS SELECT id, email FROM owners
			desk: UPDATE public.notices n SET body = t.email FROM t WHERE t.id = n.id
			ana: SELECT body FROM public.notices`, `
			read desk owners.email output x2
			copy desk notices.body<owners.email
			read ana notices.body<owners.email output x1
			mask-required ana notices.body<owners.email x1`},
		{"later statements leave a copy as it is", `
			desk: INSERT INTO public.notices SELECT id, email FROM owners
			desk: INSERT INTO public.notices SELECT id, email FROM owners
			desk: ALTER TABLE public.notices ADD COLUMN seen date
			ana: SELECT body, seen FROM public.notices`, `
			read desk owners.email output x2
			copy desk notices.body<owners.email
			read ana notices.body<owners.email output x1
			mask-required ana notices.body<owners.email x1`},
		{"views and functions are read when they are used", `
			admin: CREATE VIEW v AS SELECT email AS e FROM owners
			admin: CREATE FUNCTION f() RETURNS text AS 'SELECT max(email) FROM owners' LANGUAGE sql
			ana: SELECT e FROM v
			bo: SELECT f()`, `
			copy admin v.e<owners.email
			read ana v.e<owners.email output x1
			mask-required ana v.e<owners.email x1
			read bo owners.email output x1
			mask-required bo owners.email x1`},
		{"what is not understood", `
			ana: SELECT nothing FROM owners
			ana: CALL refresh()
			ana: SELECT FROM WHERE`, `
			unchecked fail unresolved-name x1
			unchecked fail opaque-sql x1
			unchecked fail unparsed-sql x1`},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantLines(t, lines(runOn(t, p, audit.Options{}, strings.NewReader(logOf(c.script)))), c.want)
		})
	}
}

func TestExports(t *testing.T) {
	p := load(t, "")
	for _, c := range []struct{ name, export, want string }{
		{"Snowflake, newest first", `query_text,user_name,role_name,schema_name,session_id,execution_status,start_time
SELECT a FROM c,ANA,ANALYST,PUBLIC,2,SUCCESS,2026-03-05
CREATE OR REPLACE TABLE c AS SELECT md5(email) AS a FROM owners,BO,DESK,PUBLIC,1,SUCCESS,2026-03-04
SELECT a FROM c,ANA,ANALYST,PUBLIC,2,SUCCESS,2026-03-03
CREATE OR REPLACE TABLE c AS SELECT email AS a FROM owners,BO,DESK,PUBLIC,1,SUCCESS,2026-03-02
SELECT email FROM owners,ANA,ANALYST,PUBLIC,2,SUCCESS,2025-12-01`, `
			read BO/DESK owners.email output, masked x2
			copy BO/DESK c.a<owners.email
			read ANA/ANALYST c.a<owners.email output, masked x2
			mask-required ANA/ANALYST c.a<owners.email x1
			read ANA/ANALYST owners.email output x1`},
		{"BigQuery's destinations and scripts", `{"job_id":"1","user_email":"desk","query":"SELECT email AS e FROM owners","destination_table":{"project_id":"p","dataset_id":"d","table_id":"t"},"creation_time":"2026-03-01"}
{"job_id":"2","user_email":"ana","statement_type":"SCRIPT","query":"DECLARE n INT64 DEFAULT 1; SELECT e FROM d.t WHERE n = 1","creation_time":"2026-03-02"}
{"job_id":"3","parent_job_id":"2","user_email":"ana","query":"SELECT e FROM d.t WHERE n = 1","creation_time":"2026-03-03"}`, `
			read desk owners.email output x1
			copy desk t.e<owners.email
			read ana t.e<owners.email output x1
			mask-required ana t.e<owners.email x1`},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantLines(t, lines(runOn(t, p, audit.Options{}, strings.NewReader(c.export))), c.want)
		})
	}
}

func TestNarrowing(t *testing.T) {
	p := load(t, "")
	log := logOf(`
		desk: CREATE TABLE c AS SELECT email AS e FROM owners
		ana: SELECT e FROM c
		ana: SELECT amount FROM bills
		bo: SELECT e FROM c`)
	day := func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	r := runOn(t, p, audit.Options{Asset: "OWNERS.Email", Since: day(2), Until: day(4)}, strings.NewReader(log))
	wantLines(t, lines(r), "read ana c.e<owners.email output x1\nmask-required ana c.e<owners.email x1")
	var unused []string
	for _, permission := range r.Unused {
		unused = append(unused, permission.Role)
	}
	if r.Coverage.Total != 2 || !slices.Equal(unused, []string{"desk", "privacy"}) || r.Reads[0].First.Day() != 2 {
		t.Errorf("%+v, %v, %+v", r.Coverage, unused, r.Reads)
	}
	_, err := audit.Run(t.Context(), p, []history.Input{{Reader: strings.NewReader(log)}}, audit.Options{Asset: "owners.emial", History: history.Options{Now: day(9)}})
	if err == nil || !strings.Contains(err.Error(), "did you mean owners.email") {
		t.Errorf("a misspelt asset: %v", err)
	}
}

func TestNoValueOfTheHistoryIsReported(t *testing.T) {
	r := runOn(t, load(t, ""), audit.Options{ListUnchecked: true}, strings.NewReader("canary\n"+logOf(`
		ana: SELECT email FROM owners WHERE town = 'canary' -- canary
		ana: SELECT id FROM owners WHERE email = $1 <- $1 = 'canary'
		ana: SELECT id FROM owners WHERE town = "canary"
		ana!: SELECT id FROM other.bills WHERE town = "canary"
		ana: SELECT * FROM "/home/canary.csv"
		ana: SELECT 'canary
		ana: CREATE TABLE c AS SELECT email AS "canary@example.com" FROM owners
		ana: SELECT * FROM c
		ana: ALTER ROLE bo PASSWORD 'canary'
		ana: COPY owners TO '/tmp/canary'`)))
	text, _ := json.Marshal(r)
	if strings.Contains(string(text), "canary") || len(r.Violations) < 2 || len(r.Unchecked) < 2 || len(r.Damaged) != 1 {
		t.Errorf("%s", text)
	}
}

// An endlessLog writes n distinct statements, from a new connection every few, and notes the heap now and then.
type endlessLog struct {
	n, written int
	rest       string
	peak       uint64
}

func (l *endlessLog) Read(p []byte) (int, error) {
	for l.rest == "" {
		if l.written == l.n {
			return 0, io.EOF
		}
		l.written++
		sql := []string{"SELECT email FROM owners WHERE id = %d", "INSERT INTO c SELECT email FROM owners WHERE id = %d", "SELECT nothing FROM owners WHERE id = %d"}[l.written%3]
		l.rest = fmt.Sprintf("2026-03-01 10:00:00 UTC [%d] u%d@d LOG:  duration: 1 ms  statement: "+sql+"\n", l.written/5, l.written/5%7, l.written)
		if l.written%(l.n/4) == 0 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			l.peak = max(l.peak, stats.HeapAlloc)
		}
	}
	n := copy(p, l.rest)
	l.rest = l.rest[n:]
	return n, nil
}

func TestMemoryDoesNotFollowTheLength(t *testing.T) {
	p := load(t, "")
	short, long := &endlessLog{n: 6000}, &endlessLog{n: 24_000}
	runOn(t, p, audit.Options{SkipCrossCheck: true}, short)
	if r := runOn(t, p, audit.Options{SkipCrossCheck: true}, long); r.Coverage.Total != long.n {
		t.Errorf("%+v", r.Coverage)
	}
	if long.peak > short.peak+2<<20 {
		t.Errorf("the heap grew from %d to %d bytes", short.peak, long.peak)
	}
}
