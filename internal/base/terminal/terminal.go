// Package terminal writes to a person's screen, where text from users must stay text.
package terminal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Is reports whether w is a terminal that understands escape sequences.
func Is(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// Color reports whether output to w should be coloured.
func Color(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && Is(w) }

// Safe spells out what would move the cursor, start a line or reorder text, as in "\x1b".
func Safe(text string) string {
	if !strings.ContainsFunc(text, unsafe) && utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if unsafe(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// SafeLines is Safe for a message of several lines, whose line breaks and tabs it keeps.
func SafeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = Safe(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}

func unsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// JSON returns an encoder that also escapes the control characters that encoding/json lets through.
func JSON(w io.Writer) *json.Encoder { return json.NewEncoder(jsonWriter{w}) }

// A jsonWriter is given whole values, in which such characters can stand only inside strings.
type jsonWriter struct{ w io.Writer }

func (j jsonWriter) Write(value []byte) (int, error) {
	for rest := value; ; {
		i := bytes.IndexFunc(rest, func(r rune) bool { return r > '~' && unsafe(r) })
		if i < 0 {
			_, err := j.w.Write(rest)
			return len(value), err
		}
		r, size := utf8.DecodeRune(rest[i:])
		if _, err := fmt.Fprintf(j.w, `%s\u%04x`, rest[:i], r); err != nil {
			return 0, err
		}
		rest = rest[i+size:]
	}
}

// An Output drops what is written once its reader has gone, and remembers any other failure.
type Output struct {
	To     io.Writer
	failed atomic.Pointer[error]
}

func (o *Output) Write(b []byte) (int, error) {
	const windowsPipeClosing = syscall.Errno(232)
	n, err := o.To.Write(b)
	if errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && errors.Is(err, windowsPipeClosing) {
		return len(b), nil
	} else if err != nil {
		o.failed.CompareAndSwap(nil, new(err))
	}
	return n, err
}

// Err returns the first failure, or nil.
func (o *Output) Err() error {
	if err := o.failed.Load(); err != nil {
		return *err
	}
	return nil
}
