package mcp_test

import (
	"fmt"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/govlint/govlint/internal/dev/mcptest"
)

// A limit on the size of its files does to the server what a full disk would: writes fail part-way.
func TestFullDiskFailsCallsUntilThereIsRoom(t *testing.T) {
	server := mcptest.Spawn(t, estate(t), mcptest.SQLite(t))
	agent := server.Agent(analyst)
	limit := func(bytes uint64) {
		mcptest.Check(t, unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(2 << 20)
	c := gather(agent)
	c.await(t, "failed write", func() bool { return c.failures["read_failed"] > 50 })
	limit(unix.RLIM_INFINITY)
	c.awaitAnswers(t, 100)
	c.stop()
	delete(c.failures, "read_failed")
	equal(t, "other failures", fmt.Sprint(c.failures), "map[]")
	c.explainAll(t, server.Server, agent)
}
