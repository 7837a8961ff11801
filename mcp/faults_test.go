package mcp_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

var kills = flag.Int("kills", 10, "how often each store's server is killed")

// A crowd keeps calling, and remembers what it was told.
type crowd struct {
	running sync.WaitGroup
	stopped atomic.Bool

	mu sync.Mutex
	// received holds the arguments that explain each answer, and failures counts errors by code.
	received []string
	failures map[string]int
}

func gather(agents ...*mcptest.Client) *crowd {
	c := &crowd{failures: map[string]int{}}
	for i := range 16 {
		agent, kind, message := *agents[i%len(agents)], "validation", mcptest.Message("validate_query_context", maskedQuery)
		if i%4 >= 2 {
			kind, message = "authorization", mcptest.Message("authorize_use", needsConsent)
		}
		c.running.Go(func() {
			for !c.stopped.Load() {
				response, err := agent.Send(message)
				if err != nil { // the server is gone
					return
				}
				c.note(kind, cmp.Or(mcptest.Payload(response.Body.At("result")), response.Body))
			}
		})
	}
	return c
}

func (c *crowd) note(kind string, answer mcptest.JSON) {
	id := answer.Get(kind + "_id")
	c.mu.Lock()
	defer c.mu.Unlock()
	if id != "" {
		c.received = append(c.received, fmt.Sprintf(`{"kind":%q,"%s_id":%q}`, kind, kind, id))
	} else {
		c.failures[answer.Get("error.code")]++
	}
}

// await waits for a condition on the crowd.
func (c *crowd) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		c.mu.Lock()
		ok := done()
		c.mu.Unlock()
		if ok {
			return
		} else if time.Now().After(deadline) {
			c.stop()
			t.Fatalf("no %s: %d answers, failures %v", what, len(c.received), c.failures)
		}
	}
}

// awaitAnswers waits for n more answers.
func (c *crowd) awaitAnswers(t *testing.T, n int) {
	t.Helper()
	c.mu.Lock()
	n += len(c.received)
	c.mu.Unlock()
	c.await(t, "answers", func() bool { return len(c.received) >= n })
}

func (c *crowd) stop() {
	c.stopped.Store(true)
	c.running.Wait()
}

// explainAll requires that nothing that the crowd was told is lost.
func (c *crowd) explainAll(t *testing.T, server *mcptest.Server, agent *mcptest.Client) {
	t.Helper()
	var all sync.WaitGroup
	for first := range 16 {
		all.Go(func() {
			for i := first; i < len(c.received); i += 16 {
				agent.Call("explain_why", c.received[i]).Want(t, "answer_state", "answered")
			}
		})
	}
	all.Wait()
	mcptest.Run(t, "ledger", "verify", "--database", server.Database)

	// A call and its record are one commit, so neither is ever without the other.
	var balance int64
	for _, u := range must(server.Store.Usage(t.Context(), store.DefaultWorkspace, store.Month(server.Now()))) {
		if u.Tool == "authorize_use" || u.Tool == "validate_query_context" {
			balance += u.Calls
		}
	}
	for record, err := range server.Store.ScanRecords(t.Context(), ledger.Filter{Workspace: store.DefaultWorkspace}) {
		if mcptest.Check(t, err); record.Kind != ledger.KindAction {
			balance--
		}
	}
	equal(t, "calls metered less calls recorded", balance, 0)
}

func TestKilledServerLosesNoAnswer(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		server := mcptest.Spawn(t, estate(t), database)
		agent, random, answers := server.Agent(analyst), rand.New(rand.NewPCG(1, 2)), 0
		for range *kills {
			server.CloseStore() // so that the next start has to recover the database itself
			c := gather(agent)
			c.awaitAnswers(t, 1+random.IntN(100))
			_ = server.Stop(os.Kill) // it reports the signal
			c.stop()
			server.Restart()
			agent.URL, answers = server.URL, answers+len(c.received)
			server.OpenStore()
			c.explainAll(t, server.Server, agent)
			equal(t, "failures", fmt.Sprint(c.failures), "map[]")
		}
		t.Logf("%d kills, %d answers explained", *kills, answers)
	})
}

func TestDatabaseCrashFailsCallsAndLosesNoAnswer(t *testing.T) {
	postgres := mcptest.OwnPostgres(t)
	server := mcptest.Spawn(t, estate(t), postgres.URL)
	agent := server.Agent(analyst)
	probe := func(path string) int {
		status, _, err := server.Get(path)
		mcptest.Check(t, err)
		return status
	}
	c := gather(agent)
	for range 3 {
		c.awaitAnswers(t, 50)
		postgres.Crash()
		response := agent.Post(ping)
		equal(t, "status", response.Status, 503)
		response.Body.Want(t, "error.code", "auth_unavailable")
		equal(t, "ready", probe("/readyz"), 503)
		equal(t, "alive", probe("/healthz"), 200)
		postgres.Start()
	}
	c.awaitAnswers(t, 200)
	c.stop()
	equal(t, "ready", probe("/readyz"), 200)
	t.Log(len(c.received), "answers, failures", c.failures)
	delete(c.failures, "auth_unavailable")
	delete(c.failures, "read_failed")
	equal(t, "other failures", fmt.Sprint(c.failures), "map[]")
	server.CloseStore()
	server.OpenStore()
	c.explainAll(t, server.Server, agent)
}

func TestShutdownLetsCallsFinish(t *testing.T) {
	server := mcptest.Spawn(t, estate(t), mcptest.SQLite(t))
	agent := server.Agent(analyst)
	c := gather(agent)
	c.awaitAnswers(t, 100)
	mcptest.Check(t, server.Stop(os.Interrupt))
	c.stop()
	equal(t, "answers received", int64(len(c.received)), metered(t, server.Server))
	equal(t, "failures", fmt.Sprint(c.failures), "map[]")
}

func TestKilledPublishIsAllOrNothing(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		server := mcptest.Start(t, estate(t), database)
		agent := server.Agent(analyst)
		publish := []string{"publish", "--project", server.Project, "--database", database}
		testenv.Binary(t)
		began := time.Now()
		mcptest.Run(t, publish...)
		whole, served := time.Since(began), "2"
		for i := range *kills {
			next := fmt.Sprint(i + 3)
			edit(t, server.Project, fmt.Sprintf("keep: %d}", i+2), "keep: "+next+"}")
			cmd := exec.Command(testenv.Binary(t), publish...)
			mcptest.Check(t, cmd.Start())
			time.Sleep(whole/2 + whole*time.Duration(i)/time.Duration(*kills))
			_, _ = cmd.Process.Kill(), cmd.Wait() // it may have finished
			rules := agent.Call("inspect_governance_rules", `{"asset":%s,"scenario_key":"masking.display"}`, email)
			if rules.Get("rules.0.parameters.config.keep") == next {
				served = next
			}
			releases := must(server.Store.Releases(t.Context(), mcptest.Production))
			rules.Want(t, "rules.0.parameters.config.keep", served, "publication.publication_id", releases[0].Publication)
			logged := must(server.Store.Records(t.Context(), ledger.Filter{Workspace: store.DefaultWorkspace, Outcome: "published"}, 1000))
			equal(t, "releases in the ledger", len(logged), len(releases))
		}
		mcptest.Run(t, publish...)
		mcptest.Run(t, "ledger", "verify", "--database", database)
	})
}

func TestReplicasAgree(t *testing.T) {
	dir, database := estate(t), testenv.Postgres(t)
	a, b := mcptest.Spawn(t, dir, database), mcptest.Spawn(t, dir, database)
	operate := func(args ...string) { mcptest.Run(t, append(args, "--project", dir, "--database", database)...) }
	atA := a.Agent(analyst)
	atB := &mcptest.Client{T: t, URL: b.URL, Token: atA.Token}
	both := func(tool, arguments string, want ...string) {
		t.Helper()
		atA.Call(tool, arguments).Want(t, want...)
		atB.Call(tool, arguments).Want(t, want...)
	}
	both("validate_query_context", maskedQuery, "verdict", "fail")
	edit(t, dir, "[support]", "[analyst]")
	operate("publish")
	both("validate_query_context", maskedQuery, "verdict", "pass")
	operate("publication", "rollback")
	both("validate_query_context", maskedQuery, "verdict", "fail")

	blocked := atA.Call("authorize_use", `{%s}`, exportOrders).Get("authorization_id")
	request := atB.Call("request_access", fromAuthorization, blocked).Get("request_id")
	both("request_access", fmt.Sprintf(fromAuthorization, blocked), "request_id", request, "resubmitted", "true")
	operate("request", "grant", request)
	again := fmt.Sprintf(withException, exportOrders, atA.Call("check_request", `{"request_id":%q}`, request).Get("exception.exception_id"))
	both("authorize_use", again, "can_proceed_now", "true")
	operate("request", "revoke", request)
	both("authorize_use", again, "can_proceed_now", "false")

	operate("workspace", "set", "default", "--quota", fmt.Sprint(metered(t, a.Server)+200))
	c := gather(atA, atB)
	c.await(t, "end of the quota", func() bool { return c.failures["quota_exceeded"] > 50 })
	c.stop()
	equal(t, "answers within the quota", len(c.received), 200)
	operate("workspace", "set", "default", "--quota", "0")
	operate("ledger", "verify")

	operate("token", "revoke", "agent")
	both("discover_context", `{}`, "error.code", "unauthorized")
}

func TestBackupUnderLoadRestoresWhole(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		server := mcptest.Start(t, estate(t), database)
		agent := server.Agent(analyst)
		earlier := gather(agent)
		earlier.awaitAnswers(t, 50)
		earlier.stop()
		checkpoint := filepath.Join(t.TempDir(), "checkpoint")
		mcptest.Check(t, os.WriteFile(checkpoint, []byte(mcptest.Run(t, "ledger", "checkpoint", "--database", database)), 0o600))

		during, restored := gather(agent), filepath.Join(t.TempDir(), "backup")
		if isPostgres(database) {
			dump := restored
			restored = testenv.Postgres(t)
			must(exec.Command(mcptest.PostgresProgram(t, "pg_dump"), "--format=custom", "--file", dump, database).Output())
			must(exec.Command(mcptest.PostgresProgram(t, "pg_restore"), "--no-owner", "--single-transaction", "--dbname", restored, dump).Output())
		} else {
			mcptest.Run(t, "backup", restored, "--database", database)
		}
		during.stop()

		second := mcptest.Start(t, t.TempDir(), restored)
		agent.URL = second.URL
		agent.Call("validate_query_context", maskedQuery).Want(t, "verdict", "fail")
		earlier.explainAll(t, second, agent)
		mcptest.Run(t, "ledger", "verify", "--database", restored, "--checkpoint", checkpoint)
	})
}
