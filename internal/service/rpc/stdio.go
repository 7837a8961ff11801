package rpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"

	"golang.org/x/sync/errgroup"
)

// TooLarge answers a message past MaxMessage.
func TooLarge() Reply {
	return InvalidRequest(http.StatusRequestEntityTooLarge, "the message is larger than 1 MiB")
}

// maxRunning bounds the queries that one stream has under way. Past it, a query is answered in its turn.
const maxRunning = 64

// ServeLines answers one message a line, until the input or ctx ends. answer returns a reply without line breaks, or nil.
// Messages are answered in order, except that a query runs beside those that follow it, so that one of them can cancel it.
func ServeLines(ctx context.Context, in io.Reader, out io.Writer, answer func(ctx context.Context, message []byte) []byte) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &stream{out: out, answer: answer, stop: stop}
	s.running.SetLimit(maxRunning)
	lines := make(chan line)
	go readLines(ctx, in, lines)
	var next line
	for next.err == nil && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case next = <-lines:
			s.serve(ctx, next)
		}
	}
	if errors.Is(next.err, io.EOF) { // the client may still be reading
		next.err = nil
	} else {
		stop()
	}
	_ = s.running.Wait() // none gives an error
	return errors.Join(next.err, s.writeErr)
}

// A stream is the state of one ServeLines.
type stream struct {
	answer  func(context.Context, []byte) []byte
	stop    func()
	queries inFlight
	running errgroup.Group

	mu       sync.Mutex
	out      io.Writer
	writeErr error
}

func (s *stream) serve(ctx context.Context, next line) {
	if next.tooLong {
		s.write(TooLarge().Body)
		return
	}
	if len(next.text) == 0 {
		return
	}
	r, _ := parse(next.text) // answer reports what is wrong with it
	if r.Method == methodCancelled && s.queries.cancel(requestKey(nil, r.Params.RequestID)) {
		return
	}
	if !runsQuery(r) {
		s.write(s.answer(ctx, next.text))
		return
	}
	ctx, done := s.queries.start(ctx, requestKey(nil, r.ID))
	run := func() error {
		defer done()
		if body := s.answer(ctx, next.text); ctx.Err() == nil { // a cancelled request gets no answer
			s.write(body)
		}
		return nil
	}
	if !s.running.TryGo(run) {
		_ = run()
	}
}

func (s *stream) write(body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if body == nil || s.writeErr != nil {
		return
	}
	_, s.writeErr = s.out.Write(append(body, '\n'))
	if s.writeErr != nil {
		s.stop()
	}
}

type line struct {
	text    []byte
	tooLong bool
	err     error
}

func readLines(ctx context.Context, in io.Reader, lines chan<- line) {
	reader := bufio.NewReaderSize(in, MaxMessage+len("\r\n"))
	for next := (line{}); next.err == nil; {
		text, err := reader.ReadSlice('\n')
		next = line{text: bytes.Clone(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))), err: err}
		for errors.Is(next.err, bufio.ErrBufferFull) {
			next.tooLong = true
			_, next.err = reader.ReadSlice('\n')
		}
		select {
		case lines <- next:
		case <-ctx.Done():
			return
		}
	}
}
