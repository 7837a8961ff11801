package web_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

func TestWhatExpiresByTheClock(t *testing.T) {
	const day = 24 * time.Hour
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		o := newOffice(t, database)
		temporary := o.Agent(store.Credential{Name: "temporary", Role: "analyst", ExpiresAt: o.Now().Add(2 * day)})
		ofTemporary := "/requests/" + o.askAs(temporary, "US", "please")
		unanswered := o.ask("UK", "please")
		granted := o.ask("US", "please")
		ana := o.signIn("ana")
		ana.post("/requests/"+granted, "action", "grant", "until", o.Now().UTC().Add(5*day).Format(time.DateOnly)).want(http.StatusOK)
		exception := o.agent.Call("check_request", `{"request_id":%q}`, granted).Get("exception.exception_id")

		o.Wait(3 * day)
		ana.get("/").want(http.StatusOK, "Sign in")
		ana = o.signIn("ana")
		temporary.Call("discover_context", `{}`).Want(t, "error.code", "unauthorized")
		ana.post(ofTemporary, "action", "grant", "until", "2999-01-01").want(http.StatusUnprocessableEntity, "the credential that asked is expired")
		export(o.agent, exception).Want(t, "can_proceed_now", "true")

		o.Wait(4 * day)
		ana = o.signIn("ana")
		export(o.agent, exception).Want(t, "can_proceed_now", "false")
		o.agent.Call("check_request", `{"request_id":%q}`, granted).Want(t, "exception.state", "expired")
		ana.get("/?show=exceptions").want(http.StatusOK, "No exception is in force")
		ana.post("/requests/"+granted, "action", "revoke").want(http.StatusConflict, "the exception ran out")

		o.Wait(8 * day)
		ana = o.signIn("ana")
		o.agent.Call("check_request", `{"request_id":%q}`, unanswered).Want(t, "status", "expired")
		ana.get("/").want(http.StatusOK, "Nothing is waiting")
		ana.post("/requests/"+unanswered, "action", "grant", "until", "2999-01-01").want(http.StatusConflict, "expired unanswered")
	})
}

func TestTwoReplicasAnswerARequestOnce(t *testing.T) {
	first := newOffice(t, testenv.Postgres(t))
	second := &office{Server: mcptest.Start(t, first.Project, first.Database), t: t}
	agentAtSecond := &mcptest.Client{T: t, URL: second.URL, Token: first.agent.Token}
	ana := first.signIn("ana")
	ben := second.signIn("ben")
	atOnce := func(one, other func() screen) {
		t.Helper()
		statuses := make([]int, 2)
		var both sync.WaitGroup
		both.Go(func() { statuses[0] = one().status })
		both.Go(func() { statuses[1] = other().status })
		both.Wait()
		if slices.Sort(statuses); !slices.Equal(statuses, []int{http.StatusOK, http.StatusConflict}) {
			t.Errorf("the two answers have statuses %v", statuses)
		}
	}

	const rounds = 5
	for range rounds {
		path := "/requests/" + first.ask("UK", "please")
		atOnce(func() screen { return ana.post(path, "action", "grant", "until", "2999-01-01") }, func() screen { return ben.post(path, "action", "deny") })
	}
	if answers := len(first.records(ledger.Filter{Outcome: "exception_granted"})) + len(first.records(ledger.Filter{Outcome: "request_denied"})); answers != rounds {
		t.Errorf("%d requests have %d answers", rounds, answers)
	}

	request := first.ask("US", "please")
	ana.post("/requests/"+request, "action", "grant", "until", "2999-01-01").want(http.StatusOK)
	exception := agentAtSecond.Call("check_request", `{"request_id":%q}`, request).Get("exception.exception_id")
	export(agentAtSecond, exception).Want(t, "can_proceed_now", "true")
	ben.post("/requests/"+request, "action", "revoke").want(http.StatusOK)
	export(first.agent, exception).Want(t, "can_proceed_now", "false")

	draft := ana.get("/drafts/" + first.propose("let analysts in"))
	atOnce(func() screen { return ana.answer(draft, "approve") }, func() screen { return ben.answer(draft, "approve") })
	for _, agent := range []*mcptest.Client{first.agent, agentAtSecond} {
		agent.Call("validate_query_context", `{"sql":"select email from customers"}`).Want(t, "verdict", "pass")
	}
	_, err := first.Store.VerifyLedger(t.Context(), store.DefaultWorkspace)
	mcptest.Check(t, err)
}
