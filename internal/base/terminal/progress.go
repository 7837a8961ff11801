package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	progressDelay = 500 * time.Millisecond // a short run shows nothing
	progressEvery = 100 * time.Millisecond
	clearLine     = "\r\x1b[K"
)

// A Progress keeps one line of a terminal up to date. It is safe for concurrent use.
type Progress struct {
	done, total atomic.Int64
	stop        chan struct{}
	drawing     sync.WaitGroup
}

// NewProgress starts a line that reads like "checked 10 of 200, 3 s". It runs by the clock, so
// work that cannot be counted, such as loading a project, shows too. Unless visible, it writes nothing.
func NewProgress(w io.Writer, visible bool, verb string) *Progress {
	return startProgress(w, visible, func(done, total int64) string { return fmt.Sprintf("%s %d of %d", verb, done, total) })
}

// NewProgressBar is NewProgress for work whose units mean nothing to the reader. It reads like "read [####......] 40%, 3 s".
func NewProgressBar(w io.Writer, visible bool, verb string) *Progress {
	const width = 20
	return startProgress(w, visible, func(done, total int64) string {
		filled := int(width * done / total)
		return fmt.Sprintf("%s [%s%s] %d%%", verb, strings.Repeat("#", filled), strings.Repeat(".", width-filled), 100*done/total)
	})
}

func startProgress(w io.Writer, visible bool, describe func(done, total int64) string) *Progress {
	p := &Progress{stop: make(chan struct{})}
	if visible {
		p.drawing.Go(func() { p.draw(w, describe) })
	}
	return p
}

func (p *Progress) draw(w io.Writer, describe func(done, total int64) string) {
	start := time.Now()
	for wait := progressDelay; ; wait = progressEvery {
		select {
		case <-p.stop:
			if wait != progressDelay {
				fmt.Fprint(w, clearLine)
			}
			return
		case <-time.After(wait):
		}
		state := "working"
		done := p.done.Load()
		total := p.total.Load()
		if done < total {
			state = describe(done, total)
		}
		fmt.Fprintf(w, "%s%s, %d s", clearLine, state, time.Since(start)/time.Second)
	}
}

// Update sets the count.
func (p *Progress) Update(done, total int) {
	p.done.Store(int64(done))
	p.total.Store(int64(total))
}

// Clear removes the line. It must be called once.
func (p *Progress) Clear() {
	close(p.stop)
	p.drawing.Wait()
}
