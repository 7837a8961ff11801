package web_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/mcp"
)

func (o *office) wantMetrics(lines ...string) {
	o.t.Helper()
	_, metrics, err := o.Get("/metrics")
	mcptest.Check(o.t, err)
	for _, line := range lines {
		if !strings.Contains(metrics, line+"\n") {
			o.t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestMetricsAndLogsTellVerdictsApart(t *testing.T) {
	o := newOffice(t, mcptest.SQLite(t))
	o.wantMetrics(`govlint_decisions_total{result="refused",tool="validate_query_context"} 0`)
	o.agent.Call("validate_query_context", `{"sql":"select amount from payments"}`)
	o.agent.Call("validate_query_context", `{"sql":"select id from customers"}`)
	export(o.agent, o.grant(o.ask("US", "please")))
	o.wantMetrics(
		`govlint_decisions_total{result="refused",tool="validate_query_context"} 1`,
		`govlint_decisions_total{result="allowed",tool="validate_query_context"} 1`,
		`govlint_decisions_total{result="refused",tool="authorize_use"} 1`,
		`govlint_decisions_total{result="allowed_by_exception",tool="authorize_use"} 1`,
	)
	for _, want := range []string{`"verdict":"fail","result":"refused"`, `"verdict":"pass","result":"allowed"`} {
		if !strings.Contains(o.Log.String(), want) {
			t.Errorf("the log lacks %s:\n%s", want, o.Log)
		}
	}
}

// A hook is a webhook's receiver, which checks each signature.
type hook struct {
	t       *testing.T
	options mcp.HTTPOptions
	failing atomic.Bool
	bodies  chan mcptest.JSON
}

func newHook(t *testing.T) *hook {
	h := &hook{t: t, bodies: make(chan mcptest.JSON, 100)}
	receiver := httptest.NewServer(h)
	t.Cleanup(receiver.Close)
	h.options = mcp.HTTPOptions{Webhook: receiver.URL + "/SESAME", WebhookSecret: "shared"}
	return h
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	mac := hmac.New(sha256.New, []byte("shared"))
	mac.Write(body)
	if err != nil || r.Header.Get("X-Govlint-Signature") != "sha256="+hex.EncodeToString(mac.Sum(nil)) {
		h.t.Errorf("the signature of %s is wrong", body)
	}
	fails := h.failing.Load()
	h.bodies <- mcptest.JSON(body)
	if fails {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(http.StatusNoContent)
}

func (h *hook) configure(string) mcp.HTTPOptions { return h.options }

func (h *hook) next() mcptest.JSON {
	h.t.Helper()
	select {
	case body := <-h.bodies:
		return body
	case <-time.After(time.Minute):
		h.t.Fatal("the webhook was not called")
		return ""
	}
}

func TestTheWebhookHearsOfEachRequestOnceFromTwoReplicas(t *testing.T) {
	mcptest.EachDatabase(t, func(t *testing.T, database string) {
		h := newHook(t)
		o := officeAt(t, mcptest.StartWith(t, shop(t), database, h.configure))
		other := mcptest.StartWith(t, o.Project, database, h.configure)

		h.failing.Store(true)
		request := o.askAs(o.Agent(store.Credential{Name: "<!channel>", Role: "analyst"}), "US", "a private note")
		h.next().Want(t, "id", request)
		h.failing.Store(false)
		o.Wait(time.Minute)
		other.Wait(time.Minute)
		told := h.next().Want(t, "event", "access_requested", "id", request, "asset", "shop.public.orders", "role", "analyst")
		if strings.Contains(told.Get("text"), "<") || strings.Contains(string(told), "private") || !strings.HasSuffix(told.Get("url"), "/requests/"+request) {
			t.Errorf("the webhook got %s", told)
		}

		o.propose("let analysts in")
		h.next().Want(t, "event", "publish_requested", "policy", "contact-details")
		second := o.ask("UK", "please")
		o.ask("UK", "a repeat")
		h.next().Want(t, "id", second)
		logs := o.Log.String() + other.Log.String()
		if len(h.bodies) > 0 || strings.Contains(logs, "SESAME") || !strings.Contains(logs, "the webhook failed") {
			t.Errorf("%d more deliveries, and the log:\n%s", len(h.bodies), logs)
		}
	})
}
