package source

import (
	"encoding/csv"
	"io"
	"regexp"
	"sync"
)

var rowDecoration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\(?\d+ rows?( affected| selected| in set.*)?\)?\.?|[-+= ]*|#.*)$`)
})

// IsRowDecoration reports whether a line is one that SQL clients print around rows, such as "(3 rows)".
func IsRowDecoration(line string) bool { return rowDecoration().MatchString(line) }

// NewCSVReader reads rows as people export them: of any length, and with spaces after a separator that is not a tab.
func NewCSVReader(in io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma = separator
	rows.FieldsPerRecord = -1
	rows.TrimLeadingSpace = separator != '\t'
	return rows
}
