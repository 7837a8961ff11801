// Package collector sets how often Go's garbage collector runs.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Pace lets 24 MB of garbage gather between collections, or Go's usual share if that is more. GOGC overrides it.
// A check keeps little and discards much, so it would otherwise collect every 4 MB, even for one file.
func Pace() {
	const headroom, smallestHeap = 24 << 20, 4 << 20
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100, 100*headroom/max(live[0].Value.Uint64(), smallestHeap))))
	// Nothing refers to this object, so its cleanup runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(struct{}) { Pace() }, struct{}{})
}
