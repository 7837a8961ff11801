package history

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

func readAll(t *testing.T, opts Options, texts ...string) (entries []Entry, notes []string, err error) {
	t.Helper()
	var inputs []Input
	for i, text := range texts {
		inputs = append(inputs, Input{Name: fmt.Sprint("file", i), Reader: strings.NewReader(text)})
	}
	opts.Now = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	notes, err = Read(t.Context(), inputs, opts, func(e Entry) error {
		entries = append(entries, e)
		return nil
	})
	return entries, notes, err
}

// describe gives an entry as "line time connection user/role database.schema: what".
func describe(e Entry) string {
	if e.Kind == Damaged {
		return fmt.Sprintf("%d damaged", e.Line)
	}
	what := []string{"", "setup ", "script ", "reset"}[e.Kind] + strings.TrimSpace(e.SQL)
	if e.Fault != "" {
		what = "unchecked"
	}
	if e.Failed {
		what = "failed " + what
	}
	for _, more := range append(e.Parameters, e.Prepared, e.Destination) {
		if more != "" {
			what += " | " + more
		}
	}
	return fmt.Sprintf("%d %s %s %s/%s %s.%s: %s", e.Line, e.Time.Format("01-02T15:04:05"), e.Connection, e.User, e.Role, e.Database, e.Schema, what)
}

func described(t *testing.T, opts Options, texts ...string) (lines []string) {
	t.Helper()
	entries, _, err := readAll(t, opts, texts...)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		lines = append(lines, describe(e))
	}
	return lines
}

var formats = []struct {
	name, text string
	opts       Options
	want       []string
}{
	{name: "PostgreSQL's text", text: `2026-01-05 10:00:00.100 CET [7] LOG:  database system is ready to accept connections
2026-01-05 10:00:01.000 CET [11] ana@shop LOG:  statement: SELECT a -- note
	FROM t
2026-01-05 10:00:02.000 CET [12] bo@shop LOG:  statement: SELECT b FROM t
2026-01-05 10:00:03.000 CET [11] ana@shop ERROR:  permission denied for table t
2026-01-05 10:00:03.000 CET [11] ana@shop STATEMENT:  SELECT a -- note
	FROM t
not a log line
and another
2026-01-05 10:00:04.000 CET [12] bo@shop LOG:  duration: 0.1 ms  bind s1: SELECT $1, $2
2026-01-05 10:00:04.000 CET [12] bo@shop LOG:  duration: 0.1 ms  execute s1: SELECT $1, $2
2026-01-05 10:00:04.000 CET [12] bo@shop DETAIL:  Parameters: $1 = 'it''s, $2 = 1', $2 = NULL
2026-01-05 10:00:04.000 CET [12] bo@shop LOG:  execute fetch from s1/c: SELECT $1, $2
2026-01-05 10:00:05.000 CET [12] bo@shop ERROR:  syntax error
2026-01-05 10:00:05.000 CET [12] bo@shop STATEMENT:  SELEC
2026-01-05 10:00:06.000 CET [12] bo@shop LOG:  00000: statement: EXECUTE p
2026-01-05 10:00:06.000 CET [12] bo@shop DETAIL:  prepare: PREPARE p AS SELECT 1
`, want: []string{
		"8 damaged",
		"2 01-05T09:00:01 11 ana/ shop.: failed SELECT a -- note\nFROM t",
		"4 01-05T09:00:02 12 bo/ shop.: SELECT b FROM t",
		"11 01-05T09:00:04 12 bo/ shop.: SELECT $1, $2 | 'it''s, $2 = 1' | NULL",
		"14 01-05T09:00:05 12 bo/ shop.: failed SELEC",
		"16 01-05T09:00:06 12 bo/ shop.: EXECUTE p | PREPARE p AS SELECT 1",
	}},
	{name: "a later run that fails does not hide an earlier one", text: `2026-01-05 10:00:01 UTC [1] a@d LOG:  execute s: SELECT a FROM t
2026-01-05 10:00:02 UTC [1] a@d ERROR:  permission denied for table t
2026-01-05 10:00:02 UTC [1] a@d STATEMENT:  SELECT a FROM t
`, want: []string{"1 01-05T10:00:01 1 a/ d.: SELECT a FROM t", "2 01-05T10:00:02 1 a/ d.: failed SELECT a FROM t"}},
	{name: "the user from the connection's line", text: `2026-01-05 10:00:01.000 UTC [5] LOG:  connection authorized: user=ana database=shop application_name=psql
2026-01-05 10:00:02.000 UTC [5] LOG:  disconnection: session time: 0:00:01.000 user=ana database=shop host=[local]
`, want: []string{"1 01-05T10:00:01 5 ana/ shop.: reset", "2 01-05T10:00:02 5 / .: reset"}},
	{name: "hosts' prefixes", text: `2026-01-05 10:00:01 UTC:10.0.0.1(5000):ana@example.com@shop:[9]:LOG:  statement: SELECT 1
2026-01-05 10:00:02 +02 [8]: [1-1] user=bo,db=crm,app=x@y,client=::1 LOG:  statement: SELECT 2
`, want: []string{"1 01-05T10:00:01 9 ana@example.com/ shop.: SELECT 1", "2 01-05T08:00:02 8 bo/ crm.: SELECT 2"}},
	{name: "a prefix that is given", opts: Options{LinePrefix: "%m %p %q%u %-8d "}, text: "2026-01-05 10:00:01.000 UTC 44 ana shop     LOG:  statement: SELECT 1\n",
		want: []string{"1 01-05T10:00:01 44 ana/ shop.: SELECT 1"}},
	{name: "an application's name that imitates a message", text: "2026-01-05 10:00:01 UTC [1] user=a,app=x LOG:  hello LOG:  statement: SELECT a FROM t\n",
		want: []string{"1 damaged"}},
	{name: "syslog", text: `Dec 30 10:00:01 db postgres[3]: [4-1] db=shop,user=ana LOG:  statement: SELECT a,
Dec 30 10:00:01 db postgres[3]: [4-2] #011b
Dec 30 10:00:01 db postgres[3]: [4-3]  FROM t
`, want: []string{"1 12-30T10:00:01 3 ana/ shop.: SELECT a,\nb FROM t"}},
	{name: "Cloud SQL", text: `{"textPayload":"[4]: [1-1] db=shop,user=ana LOG:  statement: SELECT a,","timestamp":"2026-01-05T10:00:01Z"}
{"textPayload":"\tb FROM t","timestamp":"2026-01-05T10:00:01Z"}
`, want: []string{"1 01-05T10:00:01 4 ana/ shop.: SELECT a,\nb FROM t"}},
	{name: "pgaudit", text: `2026-01-05 10:00:01 UTC [1] a@d LOG:  AUDIT: SESSION,1,1,READ,SELECT,TABLE,public.t,"SELECT a, b FROM t, u",<not logged>
2026-01-05 10:00:01 UTC [1] a@d LOG:  AUDIT: SESSION,1,1,READ,SELECT,TABLE,public.u,"SELECT a, b FROM t, u",<not logged>
`, want: []string{"1 01-05T10:00:01 1 a/ d.: SELECT a, b FROM t, u"}},
	{name: "csvlog with a row that is cut", text: `2026-01-05 10:00:01.000 UTC,"ana","shop",1,"[local]",6a.1,1,"idle",2026-01-05 10:00:00 UTC,3/2,0,LOG,00000,"statement: SELECT ""a
2026-01-05 10:00:02.000 UTC,"ana","shop",1,"[local]",6a.1,2,"idle",2026-01-05 10:00:00 UTC,3/2,0,LOG,00000,"statement: SELECT ""b""
FROM t",,,,,,,,,"psql","client backend",,0
`, want: []string{"1 damaged", "2 01-05T10:00:02 6a.1 ana/ shop.: SELECT \"b\"\nFROM t"}},
	{name: "jsonlog with a line that is cut", text: `{"timestamp":"2026-01-05 10:00:01.000 UTC","user":"ana","dbname":"shop","session_id":"6a.1","error_severity":"LOG","message":"statement: SELECT 1"}
{"timestamp":"2026-01-05 10:00:02.000 UTC","user":
{"timestamp":"2026-01-05 10:00:03.000 UTC","user":"ana","dbname":"shop","session_id":"6a.1","ps":"SELECT","error_severity":"ERROR","message":"no","statement":"SELECT 1"}
`, want: []string{"2 damaged", "1 01-05T10:00:01 6a.1 ana/ shop.: failed SELECT 1"}},
	{name: "MySQL's general log", text: "mysqld, Version: 9.6.0 (source). started with:\nTcp port: 0  Unix socket: /s\nTime                 Id Command    Argument\n" +
		"2026-01-05T10:00:01.000000Z\t    8 Connect\tana@localhost on shop using Socket\n" +
		"2026-01-05T10:00:02.000000Z\t    8 Query\tSELECT a\n  1 Query FROM t\n" +
		"2026-01-05T10:00:03.000000Z\t    8 Init DB\tcrm\n" +
		"2026-01-05T10:00:04.000000Z\t    8 Prepare\tSELECT ?\n" +
		"2026-01-05T10:00:05.000000Z\t    8 Query\tEXECUTE s\n" +
		"\t\t    8 Execute\tSELECT 1\n" +
		"260105  9:00:06\t    8 Quit\t\n",
		want: []string{
			"4 01-05T10:00:01 8 ana/ .: reset", "4 01-05T10:00:01 8 ana/ .: setup USE `shop`", "5 01-05T10:00:02 8 / .: SELECT a\n  1 Query FROM t",
			"7 01-05T10:00:03 8 / .: setup USE `crm`", "10 01-05T10:00:05 8 / .: SELECT 1", "11 01-05T09:00:06 8 / .: reset",
		}},
	{name: "MySQL's slow log", text: `# Time: 2026-01-05T10:00:01.000000Z
# User@Host: ana[ana] @ localhost []  Id:     8
# Query_time: 0.1  Lock_time: 0.0 Rows_sent: 1  Rows_examined: 1
use shop;
SET timestamp=1767607201;
SELECT a
FROM t;
# User@Host: bo[bo] @ localhost []  Id:     9
# Query_time: 0.1  Lock_time: 0.0 Rows_sent: 0  Rows_examined: 0 Thread_id: 9 Errno: 1142 Killed: 0
SET timestamp=1767607202;
SELECT b FROM t;
# User@Host: bo[bo] @ localhost []  Id:     9
# Query_time: 0.1  Lock_time: 0.0
SELECT c FRO`, want: []string{
		"6 01-05T10:00:01 8 ana/ .shop: SELECT a\nFROM t;", "11 01-05T10:00:02 9 bo/ .shop: failed SELECT b FROM t;", "14 01-05T10:00:02 9 bo/ .shop: unchecked",
	}},
	{name: "Snowflake, newest first and with a repeat", text: `Query history

Query ID;Query Text;User Name;Role Name;Database Name;Schema Name;Session ID;Execution Status;Start Time
q2;SELECT 2;ANA;ANALYST;SHOP;PUBLIC;5;FAIL;2026-01-05 02:00:02.000 -0800
q1;"SELECT
1";ANA;ANALYST;SHOP;PUBLIC;5;SUCCESS;2026-01-05 02:00:01.000 -0800
;;;;;;;;
q1;"SELECT
1";ANA;ANALYST;SHOP;PUBLIC;5;SUCCESS;2026-01-05 02:00:01.000 -0800
q3;SELECT 3;ANA
q4;SELECT 4;ANA;ANALYST;;;5;SUCCESS;01/05/2026
q5;SELECT 5` + strings.Repeat(" ", 99_992) + `;ANA;ANALYST;;;5;SUCCESS;2026-01-05T10:00:05Z
(5 rows)
`, want: []string{
		"10 damaged", "5 01-05T10:00:01 5 ANA/ANALYST SHOP.PUBLIC: SELECT\n1", "4 01-05T10:00:02 5 ANA/ANALYST SHOP.PUBLIC: failed SELECT 2",
		"12 01-05T10:00:05 5 ANA/ANALYST .: unchecked",
	}},
	{name: "BigQuery", text: `{"job_id":"s","user_email":"a@x","project_id":"p","job_type":"QUERY","statement_type":"SCRIPT","query":"SELECT 1; SELECT 2","creation_time":"2026-01-05 10:00:01 UTC"}
{"job_id":"s1","parent_job_id":"s","user_email":"a@x","project_id":"p","job_type":"QUERY","query":"SELECT 1","creation_time":1767607202000,"destination_table":{"project_id":"p","dataset_id":"_cache","table_id":"t"},"error_result":null}
{"job_id":"alone","user_email":"a@x","project_id":"p","job_type":"QUERY","statement_type":"SCRIPT","query":"SELECT 3; SELECT 4","creation_time":"2026-01-05 10:00:03 UTC"}
{"job_id":"d","user_email":"a@x","project_id":"p","job_type":"QUERY","query":"SELECT 5","creation_time":"1.767607204E9","destination_table":{"project_id":"p","dataset_id":"d","table_id":"t$2026"},"session_info":{"session_id":"x"}}
{"job_id":"e","user_email":"a@x","project_id":"p","job_type":"QUERY","query":"SELECT 6","creation_time":"2026-01-05T10:00:05Z","error_result":{"reason":"accessDenied"}}
{"job_id":"l","user_email":"a@x","project_id":"p","job_type":"LOAD","creation_time":"2026-01-05T10:00:06Z"}
{"job_id":"x","user_email":"a@x","project_id":"p","job_type":"EXTRACT","query":null,"creation_time":"2026-01-05T10:00:07Z"}
`, want: []string{
		"1 01-05T10:00:01 s a@x/ p.: script SELECT 1; SELECT 2", "2 01-05T10:00:02 s a@x/ p.: SELECT 1", "3 01-05T10:00:03 alone a@x/ p.: script SELECT 3; SELECT 4",
		"4 01-05T10:00:04 x a@x/ p.: SELECT 5 | `p.d.t`", "5 01-05T10:00:05  a@x/ p.: failed SELECT 6", "7 01-05T10:00:07  a@x/ p.: unchecked",
		"3 01-05T10:00:03 alone a@x/ p.: SELECT 3; SELECT 4",
	}},
	{name: "Databricks, as an array", text: `[
 {"statement_id": "1", "executed_by": "a@x", "session_id": "s", "statement_text": "SELECT 1", "execution_status": "CANCELED", "start_time": "2026-01-05T10:00:01.000+00:00"},
 {"statement_id": "2", "executed_by": "a@x", "session_id": "s", "statement_text": "", "execution_status": "FINISHED", "start_time": "2026-01-05T10:00:02.000+00:00"}
]`, want: []string{"2 01-05T10:00:01 s a@x/ .: failed SELECT 1", "3 01-05T10:00:02 s a@x/ .: unchecked"}},
	{name: "Trino, indented", text: `{
  "metadata": {"queryId": "q", "query": "EXECUTE p", "preparedQuery": "SELECT 1", "queryState": "FINISHED", "tables": [{"table": "t"}]},
  "context": {"user": "ana", "enabledRoles": ["public", "finance"], "catalog": "hive", "schema": "shop"},
  "createTime": "2026-01-05T10:00:01.000Z"
}
{"metadata": {"queryId": "r", "query": "SELECT 2", "queryState": "QUEUED"}, "context": {"user": "ana"}}
`, want: []string{"1 01-05T10:00:01  ana/finance hive.shop: EXECUTE p | SELECT 1"}},
}

func TestFormats(t *testing.T) {
	zip := func(text string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		fmt.Fprint(w, text)
		w.Close()
		return out.String()
	}
	wide := func(text string) string {
		out := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(text)) {
			out = append(out, byte(unit), byte(unit>>8))
		}
		return string(out)
	}
	for _, f := range formats {
		for saved, text := range map[string]string{
			"plain": f.text, "gzip": zip(f.text), "UTF-16": wide(f.text), "BOM and CRLF": "\uFEFF" + strings.ReplaceAll(f.text, "\n", "\r\n"),
		} {
			t.Run(f.name+", "+saved, func(t *testing.T) {
				if diff := cmp.Diff(f.want, described(t, f.opts, text)); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestRedshiftPiecesAreJoined(t *testing.T) {
	filler := func(n int) string { return "/*" + strings.Repeat("x", n-4) + "*/" }
	for name, c := range map[string]struct {
		pieces map[int]string
		want   string
	}{
		"inside a word":      {map[int]string{0: filler(3991) + "SELECT em", 1: "ail FROM t"}, "SELECT email FROM t"},
		"a trimmed blank":    {map[int]string{0: filler(3987) + "SELECT email", 1: "FROM t"}, "SELECT email FROM t"},
		"before a wide rune": {map[int]string{0: filler(3989) + "SELECT ann", 1: "ée FROM t"}, "SELECT année FROM t"},
		"narrow pieces":      {map[int]string{0: filler(191) + "SELECT em", 1: "ail FROM t"}, "SELECT email FROM t"},
		"an escaped break":   {map[int]string{0: filler(3995) + `-- a\`, 1: "nSELECT 1"}, "-- a\nSELECT 1"},
		"a missing piece":    {map[int]string{0: filler(4000), 2: "SELECT 1"}, ""},
		"a full last piece":  {map[int]string{0: filler(3992) + "SELECT 1"}, ""},
	} {
		text := "username,query_id,session_id,start_time,sequence,text\n"
		for sequence, piece := range c.pieces {
			text += strings.Repeat(fmt.Sprintf("ana,1,2,2026-01-05 10:00:00,%d,\"%s\"\n", sequence, piece), 2)
		}
		entries, _, err := readAll(t, Options{}, text)
		if err != nil || len(entries) != 1 {
			t.Fatalf("%s: %d entries, %v", name, len(entries), err)
		}
		_, got, _ := strings.Cut(entries[0].SQL, "*/")
		if entries[0].Fault != "" {
			got = ""
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRotatedLogsAreReadOldestFirst(t *testing.T) {
	got := described(t, Options{},
		"2026-01-06 10:00:00 UTC [1] a@d ERROR:  no\n2026-01-06 10:00:00 UTC [1] a@d STATEMENT:  SELECT 2\n", "",
		"2026-01-05 10:00:00 UTC [1] a@d LOG:  statement: SELECT 1\n2026-01-05 23:59:59 UTC [1] a@d LOG:  statement: SELECT 2\n")
	if diff := cmp.Diff([]string{"1 01-05T10:00:00 1 a/ d.: SELECT 1", "2 01-05T23:59:59 1 a/ d.: failed SELECT 2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestABrokenArchiveKeepsWhatCameFirst(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	for i := range 5000 {
		fmt.Fprintf(w, "2026-01-05 10:00:00 UTC [1] a@d LOG:  statement: SELECT %d\n", i)
	}
	w.Close()
	entries, _, err := readAll(t, Options{}, zipped.String()[:zipped.Len()/2])
	damaged := slices.IndexFunc(entries, func(e Entry) bool { return e.Kind == Damaged })
	if err != nil || len(entries) < 1000 || damaged < 0 || entries[damaged].Line != len(entries) {
		t.Errorf("%d entries, damage at %d, %v", len(entries), damaged, err)
	}
}

func TestALineOverTheLimitIsSkipped(t *testing.T) {
	good := `{"query_text":"SELECT 1","role_name":"r"}` + "\n"
	got := described(t, Options{}, good+`{"query_text":"`+strings.Repeat("x", maxRecord)+"\"}\n"+good)
	if len(got) != 3 || got[0] != "2 damaged" {
		t.Errorf("%q", got)
	}
}

func TestWhatIsNoHistoryIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 1;\n":                      "not a query history",
		`{"name": "x"}`:                    "not a query history",
		"query,who\nSELECT 1,a\n":          "give --source",
		"query_text,user_name\rSELECT,a\r": "CR alone",
	} {
		if _, _, err := readAll(t, Options{}, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, _, err := readAll(t, Options{Source: MySQL}, formats[0].text); err == nil || !strings.Contains(err.Error(), "from postgres, not mysql") {
		t.Errorf("the wrong source: %v", err)
	}
}

func TestAnAmbiguousZoneIsNamed(t *testing.T) {
	const text = "2026-01-05 10:00:00 IST [1] a@d LOG:  statement: SELECT 1\n"
	if _, notes, _ := readAll(t, Options{}, text); len(notes) != 1 || !strings.Contains(notes[0], "IST") {
		t.Errorf("notes: %q", notes)
	}
	entries, notes, _ := readAll(t, Options{Zone: time.FixedZone("", 5*3600+1800)}, text)
	if len(notes) != 0 || entries[0].Time.Format(time.TimeOnly) != "04:30:00" {
		t.Errorf("%v, %q", entries[0].Time, notes)
	}
}

func TestSortingOnDiskIsStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s := &sorter{budget: 10_000}
	defer s.close()
	var want, got []row
	for i := range 1000 {
		r := row{Entry: Entry{Line: i, Time: time.Unix(random.Int64N(50), 0).UTC(), Failed: i%3 == 0}, Sequence: random.IntN(3) - 1}
		want = append(want, r)
		if err := s.add(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.each(func(r row) error { got = append(got, r); return nil }); err != nil || len(s.ends) < 10 {
		t.Fatal(len(s.ends), err)
	}
	slices.SortStableFunc(want, func(a, b row) int { return a.Time.Compare(b.Time) })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// FuzzRead holds that no input panics or loops.
func FuzzRead(f *testing.F) {
	for _, format := range formats {
		f.Add(format.text[:min(len(format.text), 2000)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		entries, _, _ := readAll(t, Options{}, text)
		for _, e := range entries {
			if e.Line < 1 {
				t.Errorf("an entry without a line: %+v", e)
			}
		}
	})
}
