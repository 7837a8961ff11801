package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/service/ledger"
)

var call = ToolCall{Subject: "s", Actor: "bot", Tool: "authorize_use"}

func (f *fixture) record(outcome string) *ledger.Record {
	return &ledger.Record{ID: NewID(), At: f.Now(), Kind: ledger.KindValidation, Environment: DefaultEnvironment, Subject: "s", Actor: "bot", Outcome: outcome,
		Assets: []ledger.Asset{{Database: "shop", Schema: "public", Table: "orders"}}}
}

func (f *fixture) append(records ...*ledger.Record) {
	f.t.Helper()
	check(f.t, f.Update(f.ctx, DefaultWorkspace, func(tx *Tx) error { return tx.appendRecords(f.ctx, records...) }))
}

func TestReplicasShareOneLedgerAndOneQuota(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		check(t, f.SetWorkspace(f.ctx, DefaultWorkspace, new(int64(150)), nil, "ana"))
		replicas := []*Store{f.replica(), f.replica()}
		var accepted atomic.Int64
		var callers sync.WaitGroup
		for i := range 200 {
			callers.Go(func() {
				record := f.record("pass")
				err := replicas[i%2].RecordCall(f.ctx, DefaultWorkspace, call, record)
				if err == nil {
					accepted.Add(1)
				} else {
					fails(t, "commit", err, ErrQuota)
				}
				equal(t, "stored if accepted", errOf(f.Record(f.ctx, DefaultWorkspace, record.ID)) == nil, err == nil)
			})
		}
		callers.Wait()
		equal(t, "accepted", accepted.Load(), 150)
		equal(t, "metered", must(f.Usage(f.ctx, DefaultWorkspace, "2026-07"))[0].Calls, 150)
		equal(t, "records", must(f.VerifyLedger(f.ctx, DefaultWorkspace)).Size, 151)
		equal(t, "commits were shared", replicas[0].Commits()+replicas[1].Commits() < 200, true)

		f.wait(48 * time.Hour)
		check(t, f.RecordCall(f.ctx, DefaultWorkspace, call, nil))
	})
}

func TestVerifyFindsTampering(t *testing.T) {
	const swap = "UPDATE ledger SET seq = %d WHERE seq = %d"
	wipe := []string{"DELETE FROM ledger", "DELETE FROM ledger_assets", "DELETE FROM ledger_hours", "UPDATE workspaces SET ledger_size = 0, ledger_tree = NULL"}
	eachStore(t, func(t *testing.T, f *fixture) {
		fill := func(n int) {
			f.sql(wipe...)
			for range n {
				f.append(f.record("fail"))
			}
		}
		for want, statements := range map[string][]string{
			"record 2 was edited":           {"UPDATE ledger SET body = replace(body, 'fail', 'pass') WHERE seq = 2"},
			"search columns of record 2":    {"UPDATE ledger SET outcome = 'pass' WHERE seq = 2"},
			"record 3 is missing":           {"DELETE FROM ledger WHERE seq = 3"},
			"records 4 to 5 are missing":    {"DELETE FROM ledger WHERE seq > 3"},
			"record 3 was moved":            {fmt.Sprintf(swap, 9, 2), fmt.Sprintf(swap, 2, 3), fmt.Sprintf(swap, 3, 9)},
			"its head covers only 3":        {"UPDATE workspaces SET ledger_size = 3"},
			"head is damaged":               {"UPDATE workspaces SET ledger_size = 4"},
			"do not add up":                 {"UPDATE workspaces SET ledger_size = 3", "DELETE FROM ledger WHERE seq > 3"},
			"index of times does not match": {"UPDATE ledger_hours SET first_seq = 2"},
			"its index of times":            {"DELETE FROM ledger_hours"},
			"index of assets does not mat":  {"DELETE FROM ledger_assets WHERE seq = 2"},
		} {
			fill(5)
			f.sql(statements...)
			if _, err := f.VerifyLedger(f.ctx, DefaultWorkspace); !errors.Is(err, ledger.ErrTampered) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}

		// A ledger rewritten with all its hashes is exposed by a checkpoint alone.
		fill(5)
		text := strings.ReplaceAll(must(f.Checkpoint(f.ctx, DefaultWorkspace)).String(), "\n", "\r\n")
		kept := must(ledger.ParseCheckpoints(text + text))
		f.append(f.record("pass"))
		check(t, errOf(f.VerifyLedger(f.ctx, DefaultWorkspace, kept...)))
		for _, n := range []int{4, 6} {
			fill(n)
			check(t, errOf(f.VerifyLedger(f.ctx, DefaultWorkspace)))
			fails(t, "rewritten", errOf(f.VerifyLedger(f.ctx, DefaultWorkspace, kept...)), ledger.ErrTampered)
		}
	})
}

func TestSearch(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		email, archived, late, early := f.record("warn"), f.record("fail"), f.record("pass"), f.record("pass")
		email.Role, email.Assets = "Analyst", []ledger.Asset{{Database: "shop", Schema: "public", Table: "Customers"}, {Database: "shop", Schema: "public", Table: "Customers", Column: "email"}}
		archived.Purpose, archived.Assets = "ai.training", []ledger.Asset{{Database: "shop", Schema: "archive", Table: "customers", Column: "phone"}}
		late.At, early.At = epoch.Add(5*time.Hour), epoch.Add(-5*time.Hour) // the clock went back
		late.Result, late.OnBehalfOf = ledger.AllowedByException, "Émile"
		early.OnBehalfOf = "émile" // brief, like the first two
		late.Assets = []ledger.Asset{{Database: "shop", Schema: "raw", Table: "events", Column: "*"}}
		f.append(email, archived, late, early)
		for _, c := range []struct {
			filter ledger.Filter
			want   string
		}{
			{ledger.Filter{}, "4321"},
			{ledger.Filter{OldestFirst: true, After: 1}, "234"},
			{ledger.Filter{Before: 3}, "21"},
			{ledger.Filter{Outcome: "pass", Kind: ledger.KindValidation, Actor: "bot", Subject: "s", Environment: DefaultEnvironment}, "43"},
			{ledger.Filter{Role: "ANALYST"}, "1"},
			{ledger.Filter{Purpose: "ai.training"}, "2"},
			{ledger.Filter{Asset: "CUSTOMERS"}, "21"},
			{ledger.Filter{Asset: "customers.email"}, "1"},
			{ledger.Filter{Asset: "archive.customers"}, "2"},
			{ledger.Filter{Asset: "shop.public.customers.email"}, "1"},
			{ledger.Filter{Asset: "customers.fax"}, ""},
			{ledger.Filter{Asset: "%"}, ""},
			{ledger.Filter{Asset: "EMAIL"}, "1"},
			{ledger.Filter{Asset: "raw.events.payload"}, "3"},
			{ledger.Filter{Asset: "public.events.payload"}, ""},
			{ledger.Filter{Actor: "BOT"}, "4321"},
			{ledger.Filter{Actor: "ÉMILE", OldestFirst: true}, "34"},
			{ledger.Filter{Actor: "émile", Asset: "events"}, "3"},
			{ledger.Filter{Result: ledger.Refused}, "2"},
			{ledger.Filter{Result: ledger.Allowed}, "4"},
			{ledger.Filter{Result: ledger.AllowedByException}, "3"},
			{ledger.Filter{Result: ledger.Warned, Asset: "customers"}, "1"},
			{ledger.Filter{Since: epoch}, "321"},
			{ledger.Filter{Until: epoch}, "4"},
			{ledger.Filter{Since: epoch.Add(9 * time.Hour)}, ""},
		} {
			c.filter.Workspace = DefaultWorkspace
			got := ""
			for record, err := range f.ScanRecords(f.ctx, c.filter) {
				check(t, err)
				got += fmt.Sprint(record.Seq)
			}
			equal(t, fmt.Sprintf("%+v", c.filter), got, c.want)
		}
		check(t, errOf(f.VerifyLedger(f.ctx, DefaultWorkspace)))
		fails(t, "other workspace", errOf(f.Record(f.ctx, "emea", email.ID)), ErrNotFound)
	})
}

func TestLongLedgersAreReadInPages(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		f.grow(scanPage + 50)
		for _, oldest := range []bool{false, true} {
			seen := map[int64]bool{}
			for record, err := range f.ScanRecords(f.ctx, ledger.Filter{Workspace: DefaultWorkspace, OldestFirst: oldest}) {
				check(t, err)
				seen[record.Seq] = true
			}
			equal(t, "records", len(seen), scanPage+50)
		}
		check(t, errOf(f.VerifyLedger(f.ctx, DefaultWorkspace)))
	})
}

// grow appends n records, ten seconds apart, of which the first 50 are unlike the rest.
func (f *fixture) grow(n int) {
	var batch []*ledger.Record
	for i := range n {
		f.wait(10 * time.Second)
		r := f.record("pass")
		if i < 50 {
			r.Outcome, r.Actor, r.Role, r.Assets[0].Table = "fail", "rare", "rare", "rare"
		}
		r.Result = ledger.ResultOf(r.Outcome, 0)
		if batch = append(batch, r); len(batch) == 5000 || i == n-1 {
			f.append(batch...)
			batch = nil
		}
	}
}

func TestFullDiskFailsTheCommitAndLosesNothing(t *testing.T) {
	f := newFixture(t, filepath.Join(t.TempDir(), "state.db"))
	f.sql("PRAGMA max_page_count = 1") // no growth: SQLite's answer is that of a full disk
	accepted := int64(0)
	var err error
	for ; accepted < 1000; accepted++ {
		if err = f.RecordCall(f.ctx, DefaultWorkspace, call, f.record("pass")); err != nil {
			break
		}
	}
	if err == nil || !strings.Contains(err.Error(), "disk is full") {
		t.Fatalf("got %v, want a full disk", err)
	}
	f.sql("PRAGMA max_page_count = 100000")
	check(t, f.RecordCall(f.ctx, DefaultWorkspace, call, f.record("pass")))
	equal(t, "records", must(f.VerifyLedger(f.ctx, DefaultWorkspace)).Size, accepted+1)
	equal(t, "metered", must(f.Usage(f.ctx, DefaultWorkspace, "2026-07"))[0].Calls, accepted+1)
}

// BenchmarkPage reads 50 records from a small and a large ledger.
func BenchmarkPage(b *testing.B) {
	for _, size := range []int{10_000, 1_000_000} {
		f := newFixture(b, filepath.Join(b.TempDir(), "state.db"))
		f.grow(size)
		for _, c := range []struct {
			name   string
			filter ledger.Filter
		}{
			{"newest", ledger.Filter{}},
			{"oldest", ledger.Filter{Before: 60}},
			{"outcome", ledger.Filter{Outcome: "fail"}},
			{"role", ledger.Filter{Role: "rare"}},
			{"asset", ledger.Filter{Asset: "public.rare"}},
			{"actor", ledger.Filter{Actor: "RARE"}},
			{"result", ledger.Filter{Result: ledger.Refused}},
			{"time", ledger.Filter{Until: epoch.Add(30 * time.Minute)}},
			{"outcome+environment", ledger.Filter{Outcome: "fail", Environment: DefaultEnvironment, Kind: ledger.KindValidation}},
		} {
			c.filter.Workspace = DefaultWorkspace
			b.Run(fmt.Sprintf("%s/%d", c.name, size), func(b *testing.B) {
				for b.Loop() {
					equal(b, "records", len(must(f.Records(f.ctx, c.filter, 50))), 50)
				}
			})
		}
	}
}

// SQL can name a column of any length, and one record that the database refused would fail all in its commit.
func TestANameTooLongForAnIndexIsRecordedAndFound(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		var stem string
		for range 200 { // random, since PostgreSQL compresses a key
			stem += "é" + NewID()[19:]
		}
		records := []*ledger.Record{f.record("pass"), f.record("pass")}
		for i, record := range records {
			record.Assets[0].Column = fmt.Sprint(stem, i)
			check(t, f.RecordCall(f.ctx, DefaultWorkspace, call, record))
		}
		found := must(f.Records(f.ctx, ledger.Filter{Workspace: DefaultWorkspace, Asset: "orders." + stem + "1"}, 10))
		equal(t, "only that record is found", len(found) == 1 && found[0].ID == records[1].ID, true)
		check(t, errOf(f.VerifyLedger(f.ctx, DefaultWorkspace)))
	})
}
