package tool

import (
	"runtime"
	"sync/atomic"
)

// A call runs through far more code than a core's caches hold, so a call that runs from start to end finds none of it there.
// Under load, each call lets the others catch up at the end of a stage. They then run the same code one after another,
// which takes about a fifth less CPU.

// callsUnderWay counts those of all dispatchers, since they share the cores.
var callsUnderWay atomic.Int64

// crowd is how many calls under way make it likely that some are waiting for a core.
var crowd = int64(4 * runtime.GOMAXPROCS(0))

// EndStage is called between two stages of a call that share little code. With few calls under way it does nothing.
func EndStage() {
	if callsUnderWay.Load() > crowd {
		runtime.Gosched()
	}
}
