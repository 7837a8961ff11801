// Command govlint checks SQL against data-governance policies.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/govlint/govlint/internal/base/collector"
)

func main() {
	// A reader that leaves early, as "| head" does, must not replace the exit code with a signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	runtime.MemProfileRate = 0 // a dependency links the profiler, which would sample allocations for nobody
	collector.Pace()
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
