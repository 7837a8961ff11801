package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe spells out what would move the cursor, start a line or reorder text, as in "\x1b".
func Safe(text string) string {
	if !strings.ContainsFunc(text, needsEscape) && utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if needsEscape(r) {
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

// needsEscape reports whether a terminal would act on r, where it should show it.
func needsEscape(r rune) bool {
	return unicode.IsControl(r) || (r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// JSON returns an encoder that also escapes the control characters that encoding/json lets through.
func JSON(w io.Writer) *json.Encoder { return json.NewEncoder(jsonWriter{w}) }

// A jsonWriter escapes control characters in encoded JSON. It need not track quotes: it is given whole values,
// and valid JSON has such characters only inside strings.
type jsonWriter struct{ w io.Writer }

func (j jsonWriter) Write(value []byte) (int, error) {
	rest := value
	for {
		i := bytes.IndexFunc(rest, func(r rune) bool { return r > '~' && needsEscape(r) })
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
