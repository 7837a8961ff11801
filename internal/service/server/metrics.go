package server

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/tool"
)

// metrics starts counting calls. No label names a workspace or a caller, so the route needs no token.
func (s *Server) metrics() http.Handler {
	calls := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "govlint_tool_calls_total", Help: "Tool calls, by outcome: ok, or an error's code.",
	}, []string{"tool", "outcome"})
	seconds := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "govlint_tool_call_seconds", Help: "Time to answer a tool call, its commit included.", Buckets: prometheus.ExponentialBuckets(0.0005, 2, 14),
	}, []string{"tool"})
	commits := prometheus.NewCounterFunc(prometheus.CounterOpts{
		Name: "govlint_store_commits_total", Help: "Durable transactions, each one flush to disk.",
	}, func() float64 { return float64(s.store.Commits()) })
	decisions := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "govlint_decisions_total", Help: "Recorded answers, by result: allowed, allowed_by_exception, warned or refused.",
	}, []string{"tool", "result"})
	// A series that began at its first refusal would show no increase, and so raise no alert.
	for _, t := range s.rpc.Tools.List(&tool.Caller{Scopes: tool.Scopes()}) {
		if t.Recorded {
			for _, result := range ledger.Results() {
				decisions.WithLabelValues(t.Name, string(result))
			}
		}
	}
	s.rpc.Tools.Observe = func(tool, outcome string, record *ledger.Record, took time.Duration) {
		if record != nil {
			decisions.WithLabelValues(tool, string(record.Result)).Inc()
		}
		calls.WithLabelValues(tool, outcome).Inc()
		seconds.WithLabelValues(tool).Observe(took.Seconds())
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(calls, decisions, seconds, commits, s.refusals, s.deliveries, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func newRefusals() *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "govlint_auth_failures_total", Help: "Requests whose token was refused or could not be checked.",
	}, []string{"code"})
}

func newDeliveries() *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "govlint_webhook_attempts_total", Help: "Attempts to tell the webhook of a request, by outcome: delivered or failed.",
	}, []string{"outcome"})
}
