package dataform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// A script's result has no positions. It is led back to the file by finding the file's strings in it.

// A stringIndex lists the stretches of a file's JavaScript strings, the longest first.
type stringIndex []source.Span

// indexStrings finds the strings in some spans of a text.
func indexStrings(text string, scripts ...source.Span) (index stringIndex) {
	found := func(span source.Span) {
		if strings.TrimSpace(text[span.Start:span.End]) != "" {
			index = append(index, span)
		}
	}
	for _, script := range scripts {
		for at := script.Start; at < script.End; at++ { // a brace in a regular expression ends a scan early
			at = scanScript(text[:script.End], at, found)
		}
	}
	slices.SortStableFunc(index, func(a, b source.Span) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	return index
}

// An origin is the code that gave some text.
type origin struct {
	// code is where its strings are likely to be, and label what stands for the text that is in none.
	code, label source.Span
}

// write adds a script's result to some SQL.
func (index stringIndex) write(sql *source.Builder, result, text string, from origin) {
	const (
		// A string elsewhere in the file must be this long to be more than chance.
		telling   = 24
		mostTries = 256
	)
	var near, far []source.Span
	for _, span := range index {
		switch {
		case from.code.Start <= span.Start && span.End <= from.code.End:
			near = append(near, span)
		case span.End-span.Start >= telling:
			far = append(far, span)
		}
	}
	candidates := append(near, far...) //nolint:gocritic // near is not used again
	align(sql, result, text, candidates[:min(len(candidates), mostTries)], from.label)
}

// align places the first candidate that the result holds, and then those on either side of it.
func align(sql *source.Builder, result, text string, candidates []source.Span, label source.Span) {
	for i, span := range candidates {
		wanted := text[span.Start:span.End]
		for {
			before, after, found := strings.Cut(result, wanted)
			if !found {
				break
			}
			align(sql, before, text, candidates[i+1:], label)
			if quote := text[span.End]; quote == '"' || quote == '\'' {
				// It is not taken for the file's own text, since a fix could not put a quote in it.
				sql.Write(wanted, source.Span{Start: span.Start - 1, End: span.End + 1})
			} else {
				sql.Copy(wanted, span.Start)
			}
			result = after
		}
	}
	sql.Write(result, label)
}
