// Package collector sets how often Go's garbage collector runs.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

var shortLived, building atomic.Bool

// Pace lets 24 MB of garbage gather between collections, or Go's usual share if that is more. GOGC overrides it.
// A check keeps little and discards much, so it would otherwise collect every 4 MB, even for one file.
func Pace() {
	const smallestHeap = 4 << 20
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), smallestHeap)
	debug.SetGCPercent(int(100 * headroom(live, shortLived.Load() && building.Load()) / live))
	// Nothing refers to this object, so its cleanup runs after the next collection.
	runtime.AddCleanup(new([64]byte), func(struct{}) { Pace() }, struct{}{})
}

// ShortLived says that the process ends with its command, so that memory is worth less than time.
func ShortLived() { shortLived.Store(true) }

// Building says that much of what is allocated from now on stays in use, as a graph of models does.
// Each collection would go over all of it again, so a short-lived process has fewer of them.
func Building() { building.Store(true) }

// headroom returns how many bytes may be allocated before the next collection.
func headroom(live int64, generous bool) int64 {
	const least, generousHeap, growth = 24 << 20, 384 << 20, 8
	if generous {
		return max(least, live, min(growth*live, generousHeap-live))
	}
	return max(least, live)
}
