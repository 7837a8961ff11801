package fix

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/parser"
)

// An Edit replaces a range of bytes. One with an empty span inserts.
type Edit struct {
	Span parser.Span
	Text string
}

// Apply returns text after edits that are in order and do not overlap.
func Apply(text string, edits []Edit) string {
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.Span.Start])
		out.WriteString(e.Text)
		done = int(e.Span.End)
	}
	return out.String() + text[done:]
}

// shifted returns edits as they apply to the part of their text that starts at an offset.
func shifted(edits []Edit, offset int32) []Edit {
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Span.Start -= offset
		edits[i].Span.End -= offset
	}
	return edits
}

// Merge orders edits, keeps one of those that are the same, and joins those that touch.
// It reports false if two overlap.
func Merge(edits []Edit) ([]Edit, bool) {
	edits = slices.Clone(edits)
	slices.SortFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End), cmp.Compare(a.Text, b.Text))
	})
	var merged []Edit
	for _, e := range slices.Compact(edits) {
		switch last := len(merged) - 1; {
		case last < 0 || merged[last].Span.End < e.Span.Start:
			merged = append(merged, e)
		case merged[last].Span.End == e.Span.Start:
			merged[last].Span.End, merged[last].Text = e.Span.End, merged[last].Text+e.Text
		default:
			return nil, false
		}
	}
	return merged, true
}

// Encode returns text in the encoding of the file that it was made from, byte order mark included.
func Encode(text string, original []byte) ([]byte, error) {
	encode := func(text string) ([]byte, error) {
		switch {
		case bytes.HasPrefix(original, []byte("\xff\xfe")):
			return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
		case bytes.HasPrefix(original, []byte("\xfe\xff")):
			return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
		case bytes.HasPrefix(original, []byte("\xef\xbb\xbf")):
			return []byte("\xef\xbb\xbf" + text), nil
		}
		return []byte(text), nil
	}
	decoded, err := source.Decode(original)
	if err != nil {
		return nil, err
	}
	if again, err := encode(decoded); err != nil || !bytes.Equal(again, original) {
		return nil, errors.New("it has bytes that are not valid in its encoding, and writing it would lose them")
	}
	return encode(text)
}
