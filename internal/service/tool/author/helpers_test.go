package author_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

const (
	password   = "a long enough password"
	aboutDraft = `{"draft_id":%q}`
	retire     = `{"draft_id":%q,"expected_revision":%d,"section":"retention","body":{"period":"7 years"}}`
	allScopes  = "read,request,agent.read,agent.test,agent.draft,agent.request_publish"
)

// A world is a server for examples/shop, with an agent that has every scope.
type world struct {
	*mcptest.Server
	t         *testing.T
	agent     *mcptest.Client
	approvals approval.Service
}

func shop(t *testing.T) string { return mcptest.Copy(t, testenv.Root("examples", "shop")) }

func newWorld(t *testing.T, database string) *world {
	server := mcptest.Start(t, shop(t), database)
	return &world{server, t, server.Author(store.Credential{Role: "analyst"}), approval.Service{Store: server.Store, Publications: release.NewCache(server.Store)}}
}

func start(t *testing.T) *world { return newWorld(t, mcptest.SQLite(t)) }

func eachWorld(t *testing.T, test func(t *testing.T, w *world)) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) { test(t, newWorld(t, database)) })
}

func (w *world) steward(name string) store.Steward {
	return must(w.Store.AddSteward(w.t.Context(), store.DefaultWorkspace, name, password, "operator"))
}

func (w *world) serving() string {
	return must(w.Store.Environment(w.t.Context(), mcptest.Production)).Publication
}

// recorded counts the ledger's records with an outcome, or all of them.
func (w *world) recorded(outcome string) int {
	return len(must(w.Store.Records(w.t.Context(), ledger.Filter{Workspace: store.DefaultWorkspace, Outcome: outcome}, 10_000)))
}

func (w *world) handoff(draft string) mcptest.JSON {
	w.t.Helper()
	return w.agent.Data(w.agent.Call("get_approval_handoff", aboutDraft, draft))
}

// together runs n calls at once.
func together[T any](n int, call func(i int) T) []T {
	results := make([]T, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { results[i] = call(i) })
	}
	group.Wait()
	return results
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains[T ~string](t *testing.T, text T, part string) {
	t.Helper()
	if !strings.Contains(string(text), part) {
		t.Errorf("%q is not in %s", part, text)
	}
}
