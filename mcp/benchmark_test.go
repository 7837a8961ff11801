package mcp_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
)

// BenchmarkValidate is for profiling: the server runs in this process, under about 32 clients.
func BenchmarkValidate(b *testing.B) {
	agent := mcptest.Start(b, testenv.Root("examples", "shop"), mcptest.SQLite(b)).Agent(analyst)
	message := mcptest.Message("validate_query_context", `{"sql":"SELECT c.email, count(*) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.email"}`)
	b.SetParallelism(max(32/runtime.GOMAXPROCS(0), 1))
	b.ReportAllocs()
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if response, err := agent.Send(message); err != nil || !strings.Contains(string(response.Body), `"validation_id"`) {
				b.Error(err, response.Body)
			}
		}
	})
}
