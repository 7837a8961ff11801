// Package terminal writes to a person's screen, where text from users must stay text.
package terminal

import (
	"errors"
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"
)

// Is reports whether w is a terminal that understands escape sequences.
func Is(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// Color reports whether output to w should be coloured.
func Color(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && Is(w) }

// An Output is a writer that ignores a closed pipe, as in `govlint check | head`, and remembers any other failure.
type Output struct {
	To     io.Writer
	failed atomic.Pointer[error]
}

func (o *Output) Write(b []byte) (int, error) {
	const windowsPipeClosing = syscall.Errno(232)
	n, err := o.To.Write(b)
	if errors.Is(err, syscall.EPIPE) || (runtime.GOOS == "windows" && errors.Is(err, windowsPipeClosing)) {
		return len(b), nil
	}
	if err != nil {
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
