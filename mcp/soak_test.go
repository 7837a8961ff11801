package mcp_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
)

var soak = flag.Duration("soak", 20*time.Second, "how long BenchmarkSoak runs")

// BenchmarkSoak keeps a server under a light, ever-changing load: new SQL, tokens, publications and
// requests. It fails if memory or goroutines grow from the second quarter of the run to the last.
//
//	go test ./mcp -run '^$' -bench Soak -soak 1h -timeout 0
func BenchmarkSoak(b *testing.B) {
	server := mcptest.Spawn(b, estate(b), mcptest.SQLite(b))
	const samples = 60
	gauges := map[string][]float64{"process_resident_memory_bytes": nil, "go_goroutines": nil, "process_open_fds": nil}
	start, rounds := time.Now(), 0
	for sample := 1; sample <= samples; sample++ {
		for ; time.Since(start) < *soak*time.Duration(sample)/samples; rounds++ {
			soakRound(b, server.Server, rounds)
			time.Sleep(min(*soak/3600, time.Second))
		}
		_, metrics, err := server.Get("/metrics")
		mcptest.Check(b, err)
		for name, values := range gauges {
			gauges[name] = append(values, must(strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(metrics)[1], 64)))
		}
		fmt.Printf("%s: %d calls, %.1f MB, %.0f goroutines, %.0f files\n", time.Since(start).Round(time.Second), metered(b, server.Server),
			gauges["process_resident_memory_bytes"][sample-1]/(1<<20), gauges["go_goroutines"][sample-1], gauges["process_open_fds"][sample-1])
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	for name, values := range gauges {
		if early, late := median(values[samples/4:samples/2]), median(values[samples*3/4:]); late > early*1.15+2 {
			b.Errorf("%s grew from %.0f to %.0f", name, early, late)
		}
	}
	mcptest.Check(b, server.Stop(os.Interrupt))
	b.ReportMetric(float64(must(server.Store.VerifyLedger(b.Context(), store.DefaultWorkspace)).Size), "records")
}

func soakRound(b *testing.B, server *mcptest.Server, n int) {
	edit(b, server.Project, fmt.Sprintf("keep: %d}", n+2), fmt.Sprintf("keep: %d}", n+3))
	server.Publish(mcptest.Production)
	agent := server.Agent(store.Credential{Role: "analyst", Rate: 1000})
	for i := range 10 {
		agent.Call("validate_query_context", `{"sql":"select email as e%d from customers where id = %d"}`, n, i).Want(b, "verdict", "fail")
	}
	agent.Call("validate_query_context", `{"sql":"select * from missing_%d"}`, n).Want(b, "error.code", "query_unresolved_identifier")
	agent.Call("discover_context", `{}`).Want(b, "state", "answered")
	blocked := agent.Call("authorize_use", `{%s}`, exportOrders)
	agent.Call("explain_why", `{"kind":"decision","decision_id":%q}`, blocked.Get("decision_id")).Want(b, "current", "true")
	request := agent.Call("request_access", fromAuthorization, blocked.Get("authorization_id")).Get("request_id")
	agent.Call("check_request", `{"request_id":%q}`, request).Want(b, "status", "open")
	if b.Failed() {
		b.FailNow()
	}
}
