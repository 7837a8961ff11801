package mcp_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/mcp"
)

func TestAHandlerIsMountedInAnotherServer(t *testing.T) {
	opts := mcp.Options{Project: testenv.Root("examples", "shop"), Database: mcptest.SQLite(t)}
	if _, err := mcp.NewHandler(t.Context(), mcp.HTTPOptions{}, opts); err == nil {
		t.Error("a handler without a public URL was made")
	}
	mux := http.NewServeMux()
	own := httptest.NewServer(mux)
	defer own.Close()
	setUp, cancel := context.WithCancel(t.Context())
	handler, err := mcp.NewHandler(setUp, mcp.HTTPOptions{PublicURL: own.URL}, opts)
	cancel()
	mcptest.Check(t, err)
	mux.Handle("/", handler)

	// A second replica on the same database makes the token.
	agent := mcptest.Start(t, opts.Project, opts.Database).Agent(store.Credential{Role: "analyst"})
	agent.URL = own.URL
	answer := agent.Call("validate_query_context", `{"sql": "SELECT email FROM customers"}`)
	if !strings.Contains(string(answer), `"fail"`) {
		t.Errorf("got %s", answer)
	}
	agent.Token = "none"
	if got := agent.Post(mcptest.Message("discover_context", `{}`)); got.Status != http.StatusUnauthorized {
		t.Errorf("a call without a token got %d", got.Status)
	}

	mcptest.Check(t, errors.Join(handler.Close(), handler.Close()))
	for name, h := range map[string]*mcp.Handler{"closed": handler, "zero": {}, "nil": nil} {
		got := httptest.NewRecorder()
		h.ServeHTTP(got, httptest.NewRequestWithContext(t.Context(), http.MethodGet, own.URL+"/readyz", nil))
		if got.Code != http.StatusServiceUnavailable {
			t.Errorf("a %s handler answered %d", name, got.Code)
		}
	}
}
