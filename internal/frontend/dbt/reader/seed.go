package reader

import (
	"cmp"
	"encoding/csv"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// readHeader returns a seed's header. Its rows are data, which govlint has no business keeping.
func readHeader(fsys fs.FS, name string) (string, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	const longest = 64 << 10
	text, err := source.Read(io.LimitReader(f, longest), longest)
	text = strings.TrimLeft(text, "\r\n")
	quoted := false
	for i := range len(text) {
		if text[i] == '"' {
			quoted = !quoted
		}
		if !quoted && (text[i] == '\n' || text[i] == '\r') {
			return strings.Clone(text[:i]), err
		}
	}
	return text, err
}

// Header returns a seed's columns.
func (n *Node) Header(delimiter string) []Column {
	if n.Definition != nil {
		return n.Listed
	}
	return headerColumns(n.At.File.Text, delimiter)
}

// SeedColumns returns the columns of a CSV file, or nil if they cannot be told.
func SeedColumns(fsys fs.FS, name, delimiter string) []Column {
	header, err := readHeader(fsys, name)
	if err != nil {
		return nil
	}
	return headerColumns(header, delimiter)
}

func headerColumns(header, delimiter string) []Column {
	r := csv.NewReader(strings.NewReader(header))
	r.Comma = []rune(cmp.Or(delimiter, ","))[0]
	r.LazyQuotes = true
	names, _ := r.Read() // without a header, the seed's columns are open
	// A title line or another delimiter leaves them unknown too. Wrong names would be worse than none:
	// a column that is not found has no lineage.
	if slices.Contains(names, "") || (len(names) == 1 && strings.ContainsAny(strings.TrimSpace(names[0]), " \t;|=:`#")) {
		return nil
	}
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = strings.TrimSpace(name)
	}
	return columns
}
