// Command govlint checks SQL against data-governance policies.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

func main() {
	// A reader that leaves early, as "| head" does, must not replace the exit code with a signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// A check keeps little and discards much, so the collector would run every few megabytes. It counts
	// this slice as live and waits that much longer; the slice's own pages are never touched, and cost nothing.
	headroom := make([]byte, 16<<20)
	status := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(headroom)
	os.Exit(status)
}
