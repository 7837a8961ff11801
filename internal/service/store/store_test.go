package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/ledger"
)

var (
	production = EnvironmentRef{DefaultWorkspace, DefaultEnvironment}
	epoch      = time.Date(2026, 7, 30, 12, 0, 0, 0, time.UTC)
)

// A fixture is an open store with a clock that the test moves.
type fixture struct {
	*Store
	t       testing.TB
	ctx     context.Context
	config  Config
	elapsed atomic.Int64
}

// eachDatabase runs a test on an empty database of each engine.
func eachDatabase(t *testing.T, test func(t *testing.T, database string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "odd #1?%.db")) })
	t.Run("postgres", func(t *testing.T) { test(t, testenv.Postgres(t)) })
}

func eachStore(t *testing.T, test func(t *testing.T, f *fixture)) {
	eachDatabase(t, func(t *testing.T, database string) { test(t, newFixture(t, database)) })
}

func newFixture(t testing.TB, database string) *fixture {
	f := &fixture{t: t, ctx: t.Context()}
	f.config = Config{Database: database, Now: func() time.Time { return epoch.Add(time.Duration(f.elapsed.Load())) }}
	f.Store = f.replica()
	return f
}

// replica opens the same database again, as another process would.
func (f *fixture) replica() *Store {
	s := must(Open(f.ctx, f.config))
	f.t.Cleanup(func() { check(f.t, s.Close()) })
	return s
}

func (f *fixture) wait(d time.Duration) { f.elapsed.Add(int64(d)) }

func (f *fixture) sql(statements ...string) {
	f.t.Helper()
	for _, statement := range statements {
		_, err := f.writers.ExecContext(f.ctx, statement)
		check(f.t, err)
	}
}

func (f *fixture) publish(id string, policies map[string]string) (changed bool) {
	f.t.Helper()
	check(f.t, f.Update(f.ctx, DefaultWorkspace, func(tx *Tx) (err error) {
		changed, err = tx.Publish(f.ctx, DefaultEnvironment, Publication{id, []byte("files of " + id), policies}, OriginFiles, "ana")
		return err
	}))
	return changed
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func fails(t testing.TB, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got error %v, want %v", what, err, want)
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestProcessesMayStartTogether(t *testing.T) {
	eachDatabase(t, func(t *testing.T, database string) {
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() {
				s, err := Open(t.Context(), Config{Database: database})
				if err == nil {
					err = errors.Join(errOf(s.Environment(t.Context(), production)), s.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	})
}

func TestNewerDatabaseIsRefusedUntouched(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		f.sql("INSERT INTO govlint_schema (version_id, is_applied) VALUES (9999, TRUE)", "DELETE FROM environments", "DELETE FROM workspaces")
		fails(t, "ping", f.Ping(f.ctx), ErrNewerFormat)
		before, _ := os.ReadFile(f.config.Database)
		fails(t, "open", errOf(Open(f.ctx, f.config)), ErrNewerFormat)
		after, _ := os.ReadFile(f.config.Database)
		equal(t, "file unchanged", string(after) == string(before), true)
		equal(t, "workspaces", len(must(f.Workspaces(f.ctx))), 0)
	})
}

func TestTheFirstFormatIsUpgraded(t *testing.T) {
	eachDatabase(t, func(t *testing.T, database string) {
		old := &Store{Reader: Reader{postgres: strings.HasPrefix(database, "postgres")}}
		if old.postgres {
			old.writers = must(sql.Open("pgx", database))
		} else {
			old.writers = must(sql.Open("sqlite", (&url.URL{Scheme: "file", Path: database}).String()))
		}
		const first = "0001_initial.sql"
		check(t, old.migrate(t.Context(), fstest.MapFS{first: {Data: must(fs.ReadFile(migrations(), first))}}))
		must(old.writers.ExecContext(t.Context(), `INSERT INTO workspaces (name, quota, created_at) VALUES ('emea', 7, 1);
			INSERT INTO environments (workspace, name, created_at) VALUES ('emea', 'staging', 1)`))
		check(t, old.Close())

		f := newFixture(t, database)
		check(t, f.Ping(f.ctx))
		equal(t, "quota", must(f.FindWorkspace(f.ctx, "emea")).Quota, 7)
		equal(t, "approvers", must(f.Environment(f.ctx, EnvironmentRef{"emea", "staging"})).Approvers, 1)
		must(f.CreateClient(f.ctx, &Credential{EnvironmentRef: EnvironmentRef{"emea", "staging"}, Name: "author", Scopes: []string{"read"}}, "ana"))
		must(f.VerifyLedger(f.ctx, "emea"))
	})
}

func TestInterruptedMigrationLeavesTheOldFormatWhole(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		files := fstest.MapFS{}
		for _, name := range must(fs.Glob(migrations(), "*.sql")) {
			files[name] = &fstest.MapFile{Data: must(fs.ReadFile(migrations(), name))}
		}
		const upgrade = "-- +goose Up\nALTER TABLE workspaces ADD COLUMN extra TEXT;\nUPDATE workspaces SET quota = 7;\n"
		files["9000_next.sql"] = &fstest.MapFile{Data: []byte(upgrade +
			"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000000) SELECT count(*) FROM n;\n")}
		ctx, cancel := context.WithTimeout(f.ctx, 150*time.Millisecond)
		defer cancel()
		if f.migrate(ctx, files) == nil {
			t.Fatal("the migration was not interrupted")
		}
		equal(t, "quota", must(f.replica().FindWorkspace(f.ctx, DefaultWorkspace)).Quota, 0)

		files["9000_next.sql"].Data = []byte(upgrade)
		check(t, f.migrate(f.ctx, files))
		equal(t, "quota after the retry", must(f.FindWorkspace(f.ctx, DefaultWorkspace)).Quota, 7)
	})
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	text := filepath.Join(t.TempDir(), "notes.txt")
	check(t, os.WriteFile(text, []byte(strings.Repeat("not a database\n", 20)), 0o600))
	foreign := filepath.Join(t.TempDir(), "app.db")
	app := must(sql.Open("sqlite", foreign))
	must(app.ExecContext(t.Context(), "CREATE TABLE mine (a)"))
	check(t, app.Close())
	before := string(must(os.ReadFile(foreign)))
	defer func() {
		equal(t, "the other program's file is unchanged", string(must(os.ReadFile(foreign))) == before, true)
	}()
	for database, want := range map[string]string{
		foreign:                                  "another program's tables",
		"mysql://u:hunter2@localhost/db":         "postgres:// URL",
		"dbname=x password=hunter2":              "postgres:// URL",
		"postgres://u:hunter2@localhost:nope/db": "cannot parse",
		text:                                     "not a database",
	} {
		_, err := Open(t.Context(), Config{Database: database})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q and no password", database, err, want)
		}
	}
}

func TestWorkspacesAndEnvironments(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		check(t, f.CreateWorkspace(f.ctx, Workspace{Name: "emea", Quota: 5}, "ana"))
		fails(t, "same name", f.CreateWorkspace(f.ctx, Workspace{Name: "emea"}, "ana"), ErrExists)
		fails(t, "bad name", f.CreateWorkspace(f.ctx, Workspace{Name: "a b"}, "ana"), ErrInvalid)
		check(t, f.SetWorkspace(f.ctx, "emea", nil, new(true), "ana"))
		equal(t, "workspace", must(f.FindWorkspace(f.ctx, "emea")), Workspace{"emea", 5, true, epoch, 2})

		check(t, f.CreateEnvironment(f.ctx, EnvironmentRef{"emea", "staging"}, "ana"))
		fails(t, "reserved", f.CreateEnvironment(f.ctx, EnvironmentRef{"emea", LocalEnvironment}, "ana"), ErrExists)
		fails(t, "no workspace", f.CreateEnvironment(f.ctx, EnvironmentRef{"apac", "staging"}, "ana"), ErrNotFound)
		fails(t, "other workspace", errOf(f.Environment(f.ctx, EnvironmentRef{DefaultWorkspace, "staging"})), ErrNotFound)
	})
}

func TestPublishAndRollback(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		fails(t, "nothing published", errOf(f.Rollback(f.ctx, production, "", "ana")), ErrNotFound)
		f.publish("aa1", map[string]string{"p": "p1", "q": "q1"})
		f.wait(time.Hour)
		f.publish("ab2", map[string]string{"p": "p2", "q": "q1"})
		equal(t, "changed", f.publish("cc3", nil), true)
		equal(t, "changed again", f.publish("cc3", nil), false)

		equal(t, "one back", must(f.Rollback(f.ctx, production, "", "bo")), "ab2")
		equal(t, "two back", must(f.Rollback(f.ctx, production, "", "bo")), "aa1")
		fails(t, "three back", errOf(f.Rollback(f.ctx, production, "", "bo")), ErrNotFound)
		fails(t, "ambiguous", errOf(f.Rollback(f.ctx, production, "a", "bo")), ErrInvalid)
		equal(t, "by prefix", must(f.Rollback(f.ctx, production, "C", "bo")), "cc3")
		equal(t, "history", len(must(f.Releases(f.ctx, production))), 6)

		first := must(f.Publication(f.ctx, DefaultWorkspace, "aa1"))
		equal(t, "snapshot", string(first.Snapshot), "files of aa1")
		equal(t, "first served", first.At, epoch)
		equal(t, "versions", [3]int{first.Versions["p1"], first.Versions["p2"], first.Versions["q1"]}, [3]int{1, 2, 1})
		equal(t, "served here", strings.Join(must(f.ServedPublications(f.ctx, production, "a")), " "), "aa1 ab2")
		equal(t, "served elsewhere", len(must(f.ServedPublications(f.ctx, EnvironmentRef{DefaultWorkspace, LocalEnvironment}, "a"))), 0)
	})
}

func TestInterruptedPublishChangesNothing(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		f.publish("aa1", nil)
		ctx, interrupt := context.WithCancel(f.ctx)
		err := f.Update(ctx, DefaultWorkspace, func(tx *Tx) error {
			defer interrupt()
			return errOf(tx.Publish(ctx, DefaultEnvironment, Publication{ID: "bb2"}, OriginFiles, "ana"))
		})
		equal(t, "failed", err != nil, true)
		equal(t, "current", must(f.Environment(f.ctx, production)).Publication, "aa1")
		fails(t, "snapshot", errOf(f.Publication(f.ctx, DefaultWorkspace, "bb2")), ErrNotFound)
		equal(t, "records", must(f.VerifyLedger(f.ctx, DefaultWorkspace)).Size, 1)
		equal(t, "retry", f.publish("bb2", nil), true)
	})
}

func TestTokens(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		brief := Credential{EnvironmentRef: production, Name: "bot", Role: "analyst", Scopes: []string{"read"}, ExpiresAt: epoch.Add(time.Hour)}
		lasting := Credential{EnvironmentRef: production, Name: "bot", Scopes: []string{"read", "request"}}
		briefSecret, lastingSecret := must(f.CreateToken(f.ctx, &brief, "ana")), must(f.CreateToken(f.ctx, &lasting, "ana"))
		equal(t, "role", must(f.Authenticate(f.ctx, briefSecret)).Role, "analyst")
		fails(t, "the hash as a secret", errOf(f.Authenticate(f.ctx, hashSecret(briefSecret))), ErrNotFound)
		fails(t, "ambiguous name", errOf(f.RevokeToken(f.ctx, DefaultWorkspace, "bot", "ana")), ErrInvalid)

		f.wait(time.Hour)
		fails(t, "expired", errOf(f.Authenticate(f.ctx, briefSecret)), ErrNotFound)
		equal(t, "revoked", must(f.RevokeToken(f.ctx, DefaultWorkspace, "bot", "ana")).ID, lasting.ID)
		fails(t, "revoked", errOf(f.replica().Authenticate(f.ctx, lastingSecret)), ErrNotFound)
		fails(t, "twice", errOf(f.RevokeToken(f.ctx, DefaultWorkspace, lasting.ID, "ana")), ErrConflict)

		for _, bad := range []Credential{
			{EnvironmentRef: production, Name: "a\nb", Scopes: []string{"read"}},
			{EnvironmentRef: production, Name: "no scopes"},
			{EnvironmentRef: EnvironmentRef{DefaultWorkspace, LocalEnvironment}, Name: "local", Scopes: []string{"read"}},
			brief,
		} {
			fails(t, bad.Name, errOf(f.CreateToken(f.ctx, &bad, "ana")), ErrInvalid)
		}
	})
}

func TestASharedLookupIsNeverOlderThanItsCaller(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		begun, finish := make(chan struct{}), make(chan struct{})
		var group sync.WaitGroup
		defer group.Wait()
		defer close(finish)
		group.Go(func() {
			must(f.shareLookup(f.ctx, "secret", func(context.Context) (Credential, error) {
				close(begun)
				<-finish
				return Credential{Name: "before the revocation"}, nil
			}))
		})
		<-begun
		ctx, cancel := context.WithTimeout(f.ctx, 10*time.Second)
		defer cancel()
		fails(t, "a later caller", errOf(f.shareLookup(ctx, "secret", func(context.Context) (Credential, error) { return Credential{}, ErrNotFound })), ErrNotFound)
	})
}

func TestCallersWhoLeaveOrHoldOtherTokensDisturbNoLookup(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		gone, leave := context.WithCancel(f.ctx)
		leave()
		var group sync.WaitGroup
		for _, name := range []string{"a", "b"} {
			secret := must(f.CreateToken(f.ctx, &Credential{EnvironmentRef: production, Name: name, Scopes: []string{"read"}}, "ana"))
			for range 50 {
				group.Go(func() { _, _ = f.Authenticate(gone, secret) })
				group.Go(func() {
					token, err := f.Authenticate(f.ctx, secret)
					equal(t, "the error", err, nil)
					equal(t, "the token", token.Name, name)
				})
			}
		}
		group.Wait()
	})
}

func TestRequestLife(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		submit := func(table string, grantable bool) (Request, bool, error) {
			return f.SubmitRequest(f.ctx, Request{EnvironmentRef: production, Subject: "s", Actor: "bot", Grantable: grantable, Note: "please\x00",
				Scope: RequestScope{Asset: ledger.Asset{Database: "d", Schema: "s", Table: table}}})
		}
		reviewer := f.Reviewer(DefaultWorkspace, "ana")
		first, _, _ := submit("t", true)
		equal(t, "note without the switch", must(f.Request(f.ctx, DefaultWorkspace, first.ID)).Note, "")
		second, again, _ := submit("T", true)
		equal(t, "resubmitted", again && second.ID == first.ID, true)

		var won atomic.Int64
		var stewards sync.WaitGroup
		for _, s := range []*Store{f.Store, f.replica(), f.replica()} {
			stewards.Go(func() {
				if _, err := s.Reviewer(DefaultWorkspace, "bo").Grant(f.ctx, first.ID, time.Time{}); err == nil {
					won.Add(1)
				} else {
					fails(t, "second steward", err, ErrConflict)
				}
			})
		}
		stewards.Wait()
		equal(t, "grants", won.Load(), 1)
		exception := must(f.Request(f.ctx, DefaultWorkspace, first.ID)).Exception
		equal(t, "expiry", exception.ExpiresAt, epoch.Add(DefaultExceptionLifetime))
		equal(t, "state", must(reviewer.Revoke(f.ctx, exception.ID)).Exception.State, Revoked)
		fails(t, "revoke twice", errOf(reviewer.Revoke(f.ctx, first.ID)), ErrConflict)

		check(t, f.SetWorkspace(f.ctx, DefaultWorkspace, nil, new(true), "ana"))
		banned, _, _ := submit("banned", false)
		equal(t, "note", banned.Note, "please\uFFFD")
		equal(t, "resolution", must(reviewer.NeedPolicyChange(f.ctx, banned.ID)).Resolution, PolicyChangeRequired)

		for i := range MaxOpenRequests {
			second, _, _ = submit(strings.Repeat("x", i+1), true)
		}
		_, _, err := submit("one too many", true)
		fails(t, "limit", err, ErrRequestLimit)
		f.wait(RequestLifetime)
		fails(t, "expired", errOf(reviewer.Deny(f.ctx, second.ID)), ErrConflict)
		equal(t, "expired", len(must(f.Requests(f.ctx, RequestFilter{Workspace: DefaultWorkspace, Status: StatusExpired}))), MaxOpenRequests)
		fresh, again, err := submit("x", true)
		check(t, err)
		equal(t, "resubmitted after expiry", again, false)
		equal(t, "status", must(reviewer.Withdraw(f.ctx, fresh.ID)).Status, StatusWithdrawn)
	})
}

func TestOldReceiptsAndUnsentActionsAreForgotten(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		write := func(key string) {
			check(t, f.Update(f.ctx, DefaultWorkspace, func(tx *Tx) error {
				return tx.AddIdempotentResult(f.ctx, "agent", key, IdempotentResult{Tool: "put_sample"})
			}))
		}
		rows := func(table string) (n int) {
			check(t, f.row(f.ctx, "SELECT count(*) FROM "+table).Scan(&n))
			return n
		}
		check(t, f.Update(f.ctx, DefaultWorkspace, func(tx *Tx) error {
			return errors.Join(tx.SaveDraft(f.ctx, &Draft{ID: "d", EnvironmentRef: production}),
				tx.SaveProposal(f.ctx, &Proposal{ID: "unsent", Draft: "d", PreparedAt: epoch}),
				tx.SaveProposal(f.ctx, &Proposal{ID: "sent", Draft: "d", PreparedAt: epoch, RequestedAt: epoch}))
		}))
		write("old")
		write("used again")
		f.wait(resultLifetime - time.Millisecond)
		write("new")
		equal(t, "receipts just in time", len(must(f.IdempotentResults(f.ctx, DefaultWorkspace, "agent", "old"))), 1)
		equal(t, "proposals just in time", rows("proposals"), 2)

		f.wait(time.Millisecond)
		equal(t, "receipts too late", len(must(f.IdempotentResults(f.ctx, DefaultWorkspace, "agent", "old"))), 0)
		write("used again")
		equal(t, "stored receipts", rows("idempotency_keys"), 2)
		fails(t, "the unsent action", errOf(f.Proposal(f.ctx, "d", "unsent")), ErrNotFound)
		must(f.Proposal(f.ctx, "d", "sent"))
	})
}

func TestAClientHoldsOnlySoManyAccessTokens(t *testing.T) {
	eachStore(t, func(t *testing.T, f *fixture) {
		client := Credential{EnvironmentRef: production, Name: "author", Scopes: []string{"read"}}
		must(f.CreateClient(f.ctx, &client, "ana"))
		issue := func() error {
			_, _, err := f.IssueAccessToken(f.ctx, client, "https://example.com/mcp", client.Scopes)
			return err
		}
		check(t, issue())
		must(f.writers.ExecContext(f.ctx, `WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
			INSERT INTO access_tokens SELECT CAST(i AS TEXT), client, resource, scopes, expires_at FROM n, access_tokens`, MaxAccessTokens))
		check(t, issue())
		fails(t, "one too many", issue(), ErrTooManyTokens)
		f.wait(accessTokenLifetime)
		check(t, issue())
	})
}
