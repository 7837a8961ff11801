// Package source turns the bytes of a file into text, and offsets in it into lines and columns.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The largest files that are read, in bytes.
const (
	MaxSQL  = 256 << 20
	MaxYAML = 64 << 20
)

// ErrTooLarge is wrapped by the error for input past its limit.
var ErrTooLarge = errors.New("too large")

// A File is a named text.
type File struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Decode returns data as text without its byte order mark. It reads UTF-16 that has one, and otherwise UTF-8.
func Decode(data []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return text, err
}

// Read decodes all of r, and refuses more than limit bytes.
func Read(r io.Reader, limit int64) (string, error) {
	return read(r, 0, limit)
}

// ReadFile decodes a file, and refuses one of more than limit bytes without reading it.
func ReadFile(fsys fs.FS, name string, limit int64) (string, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	text, err := read(f, info.Size(), limit)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text, nil
}

// buffers hold the bytes of files until they are decoded.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func recycle(buf *bytes.Buffer) {
	if buf.Cap() <= 1<<20 { // one huge file must not pin its memory
		buf.Reset()
		buffers.Put(buf)
	}
}

func read(r io.Reader, size, limit int64) (string, error) {
	buf := buffers.Get().(*bytes.Buffer)
	defer recycle(buf)
	if size <= limit {
		buf.Grow(int(size) + bytes.MinRead)
		var err error
		size, err = buf.ReadFrom(io.LimitReader(r, limit+1))
		if err != nil {
			return "", err
		}
	}
	if size > limit {
		return "", fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, limit>>20)
	}
	return Decode(buf.Bytes())
}
