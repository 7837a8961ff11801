package introspect

import (
	"cmp"
	"encoding/csv"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A header gives the place of each field that is read, or -1.
type header struct {
	database, schema, table, column, position, dataType, comment, tableType, definition int
	// generated is a generated column's expression. The base table is what a partition or a clone is made from.
	generated, baseDatabase, baseSchema, baseTable int
	// cells are the header's own, without the empty ones at its end.
	cells []string
}

func readHeader(cells []string) (header, bool) {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = strings.Join(strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	find := func(spellings ...string) int {
		for _, spelling := range spellings {
			if i := slices.Index(names, spelling); i >= 0 {
				return i
			}
		}
		return -1
	}
	h := header{
		database: find("tablecatalog", "databasename", "catalogname"), schema: find("tableschema", "schemaname"),
		table: find("tablename"), column: find("columnname"), position: find("ordinalposition"),
		dataType: find("fulldatatype", "columntype", "datatype"), comment: find("comment", "columncomment", "remarks", "description"),
		tableType: find("tabletype"), definition: find("viewdefinition"), generated: find("generationexpression"),
		baseDatabase: find("basetablecatalog"), baseSchema: find("basetableschema"), baseTable: find("basetablename"),
		cells: filled(cells),
	}
	return h, h.table >= 0 && h.column >= 0
}

// filled trims each cell, and drops the empty ones at the end.
func filled(cells []string) []string {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// maxTitleLines is how far down the header is looked for.
const maxTitleLines = 50

// A sheet reads the rows below a header.
type sheet struct {
	*csv.Reader
	header
	path  string
	above int // the number of lines above the header
}

// openSheet finds the header, and with it the separator.
func openSheet(file source.File) (*sheet, error) {
	text := strings.ReplaceAll(file.Text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n") // Excel for the Mac ends lines with CR alone
	for above := 0; above < maxTitleLines && text != ""; above++ {
		line, rest, _ := strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			cells, _ := source.NewCSVReader(strings.NewReader(line), separator).Read() // a title need not be CSV
			if h, ok := readHeader(cells); ok {
				return &sheet{source.NewCSVReader(strings.NewReader(rest), separator), h, file.Path, above}, nil
			}
		}
		text = rest
	}
	return nil, source.Errorf(source.Position{Path: file.Path}, "no header names table_name and column_name; export information_schema.columns with its header, as docs/catalog.md shows")
}

func (s *sheet) errorAt(line int, format string, args ...any) error {
	return source.Errorf(source.Position{Path: s.path, Line: s.above + 1 + line}, format, args...)
}

// next returns the cells of the next row that has data, or io.EOF.
func (s *sheet) next() ([]string, error) {
	for {
		record, err := s.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, s.errorAt(bad.StartLine, "%v; a quote inside a field is written twice, and the field put in quotes", bad.Err)
		} else if err != nil {
			return nil, err
		}
		line, _ := s.FieldPos(0)
		cells := filled(record)
		switch joined := strings.Join(cells, ""); {
		case !utf8.ValidString(joined):
			return nil, s.errorAt(line, "this is not UTF-8; save the file as CSV UTF-8")
		case slices.Equal(cells, s.cells), (len(cells) < 2 || strings.Trim(joined, "-") == "") && source.IsRowDecoration(joined):
		case len(cells) > len(s.cells):
			return nil, s.errorAt(line, "the row has %d fields and the header %d; put quotes around a field that holds %q", len(cells), len(s.cells), s.Comma)
		case max(s.table, s.column) >= len(cells) || cells[s.table] == "" || cells[s.column] == "":
			return nil, s.errorAt(line, "the row has no table_name or no column_name; fill it in, or remove the row")
		default:
			if _, err := position(cell(cells, s.position)); err != nil {
				return nil, s.errorAt(line, "ordinal_position is %.40q, not a whole number", cells[s.position])
			}
			return cells, nil
		}
	}
}

// cell returns a field, or "" for any spelling of NULL.
func cell(cells []string, i int) string {
	if i < 0 || i >= len(cells) || resolver.ContainsName([]string{"null", `\N`}, cells[i]) {
		return ""
	}
	return cells[i]
}

// position reads a whole number, which a spreadsheet may have written as 2.0.
func position(text string) (int, error) {
	n, err := strconv.ParseFloat(cmp.Or(text, "0"), 64)
	if err != nil || n != float64(int(n)) {
		return 0, strconv.ErrSyntax
	}
	return int(n), nil
}
