package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	progressDelay = 500 * time.Millisecond // a short run shows nothing
	progressEvery = 100 * time.Millisecond
	clearLine     = "\r\x1b[K"
)

// A Progress keeps a count up to date on one line of a terminal. It is safe for concurrent use.
type Progress struct {
	w       io.Writer
	verb    string
	visible bool

	mu    sync.Mutex
	next  time.Time
	shown bool
}

// NewProgress returns a counter that reads like "checked 10 of 200". Unless visible, it writes nothing.
func NewProgress(w io.Writer, visible bool, verb string) *Progress {
	return &Progress{w: w, verb: verb, visible: visible, next: time.Now().Add(progressDelay)}
}

// Update shows a count, if one is due.
func (p *Progress) Update(done, total int) {
	if !p.visible {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); !now.Before(p.next) {
		p.next, p.shown = now.Add(progressEvery), true
		fmt.Fprintf(p.w, "%s%s %d of %d", clearLine, p.verb, done, total)
	}
}

// Clear removes the line.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprint(p.w, clearLine)
	}
}
