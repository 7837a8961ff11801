// Package terminal writes to a person's screen, where text from users must stay text.
package terminal

import (
	"errors"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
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

// IgnoreClosedPipe returns a writer that drops its output once w's reader has gone.
func IgnoreClosedPipe(w io.Writer) io.Writer { return pipe{w} }

type pipe struct{ w io.Writer }

func (p pipe) Write(b []byte) (int, error) {
	const windowsPipeClosing = syscall.Errno(232)
	n, err := p.w.Write(b)
	if errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && errors.Is(err, windowsPipeClosing) {
		return len(b), nil
	}
	return n, err
}
