package rpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
)

// TooLarge answers a message past MaxMessage.
func TooLarge() Reply {
	return InvalidRequest(http.StatusRequestEntityTooLarge, "the message is larger than 1 MiB")
}

// ServeLines answers one message a line, in order, until the input or ctx ends.
// answer returns a reply without line breaks, or nil.
func ServeLines(ctx context.Context, in io.Reader, out io.Writer, answer func(message []byte) []byte) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	lines := make(chan line)
	go readLines(ctx, in, lines)
	for {
		var next line
		select {
		case <-ctx.Done():
			return nil
		case next = <-lines:
		}
		var body []byte
		if next.tooLong {
			body = TooLarge().Body
		} else if len(next.text) > 0 {
			body = answer(next.text)
		}
		if body != nil {
			if _, err := out.Write(append(body, '\n')); err != nil {
				return err
			}
		}
		if errors.Is(next.err, io.EOF) {
			return nil
		} else if next.err != nil {
			return next.err
		}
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
