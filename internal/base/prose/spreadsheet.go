package prose

import (
	"strings"
	"unicode"
)

const (
	formulaStarts = "=+-@＝＋－＠"
	// cellSeparators are where a spreadsheet in some locale splits a cell, in spite of its quotes.
	cellSeparators = ";\t\r\n"
)

// EscapeFormulas puts an apostrophe before each character that would start a formula.
func EscapeFormulas(cell string) string {
	var out strings.Builder
	atCellStart := true
	for _, r := range cell {
		if atCellStart && strings.ContainsRune(formulaStarts, r) {
			out.WriteByte('\'')
		}
		out.WriteRune(r)
		switch {
		case strings.ContainsRune(cellSeparators, r):
			atCellStart = true
		case unicode.IsSpace(r) || r == '"':
			// A spreadsheet skips these at the start of a cell.
		default:
			atCellStart = false
		}
	}
	return out.String()
}
