// Package source turns the bytes of a file into text, and offsets in it into lines and columns.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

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
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text), err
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

func read(r io.Reader, size, limit int64) (string, error) {
	var buf bytes.Buffer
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
