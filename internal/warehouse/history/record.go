package history

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/base/source"
)

// A record is a row of CSV or a JSON object. Its keys are made by fieldKey, and those of nested objects are joined.
type record map[string]string

// fieldKey keeps a name's letters and digits, in lower case: "Query Text" and QUERY_TEXT are one field.
func fieldKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func (r record) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, ok := r[key]
		return ok
	})
}

// get returns the first of some fields that has a value, without the blanks around it.
func (r record) get(keys ...string) string {
	for _, key := range keys {
		value := strings.TrimSpace(r[key])
		if value != "" && value != `\N` && value != "NULL" && value != "null" {
			return value
		}
	}
	return ""
}

// nestedFields are the objects and arrays that hold something of use. Others are skipped unread.
var nestedFields = []string{
	"metadata", "context", "contextenabledroles", "record", "errorresult", "destinationtable", "sessioninfo", "defaultdataset",
}

// addJSON adds the decoder's next value to the record, under a key. An array's items are joined by commas.
func (r record) addJSON(decoder *jsontext.Decoder, key string) error {
	kind := decoder.PeekKind()
	nested := kind == '{' || kind == '['
	if nested && key != "" && !slices.Contains(nestedFields, key) {
		return decoder.SkipValue()
	}
	token, err := decoder.ReadToken()
	switch {
	case err != nil:
		return err
	case kind == 'n':
		r[key] += ""
		return nil
	case !nested && r[key] != "":
		r[key] += "," + token.String()
		return nil
	case !nested:
		r[key] = token.String()
		return nil
	}
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		inner := key
		if kind == '{' {
			name, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			inner += fieldKey(name.String())
		}
		if err := r.addJSON(decoder, inner); err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}

func newJSONDecoder(in io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(in, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// eachJSON reads objects, each of which starts on a new line.
func (f *file) eachJSON(use func(record, int)) {
	feed := &lineFeed{lines: f.lines}
	decoder := newJSONDecoder(feed)
	for !f.stopped() {
		feed.startRecord()
		r := record{}
		err := r.addJSON(decoder, "")
		switch {
		case errors.Is(err, io.EOF) && len(r) == 0:
			return
		case err == nil && !r.has(""):
			use(r, feed.firstLine())
			continue
		case errors.Is(err, errTooLong):
			f.damaged(feed.firstLine(), tooLong)
		default:
			f.damaged(feed.firstLine(), "it is not a whole JSON object")
		}
		feed.skipLine()
		decoder = newJSONDecoder(feed)
	}
}

// eachJSONItem reads the objects of one array. Nothing after damage in it can be found.
func (f *file) eachJSONItem(use func(record, int)) {
	feed := &lineFeed{lines: f.lines}
	decoder := newJSONDecoder(feed)
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' && !f.stopped() {
		feed.startRecord()
		first := f.lines.count - len(f.lines.returned)
		r := record{}
		err = r.addJSON(decoder, "")
		if err == nil {
			use(r, first)
		}
	}
	if err != nil {
		f.damaged(f.lines.count-len(f.lines.returned), "the JSON array breaks off here, or is on one line of over 32 MiB, so the rest is not read; export JSON lines")
	}
}

// eachCSV reads rows. use reports whether it was given a whole one.
func (f *file) eachCSV(separator rune, use func(cells []string, line int) bool) {
	feed := &lineFeed{lines: f.lines}
	rows := source.NewCSVReader(feed, separator)
	for !f.stopped() {
		feed.startRecord()
		cells, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF):
			return
		case err == nil && (isBlank(cells) || use(cells, feed.firstLine())):
			continue
		case err == nil:
			f.damaged(feed.firstLine(), "it does not have the fields of the other rows")
		case errors.Is(err, errTooLong):
			f.damaged(feed.firstLine(), tooLong)
		default:
			f.damaged(feed.firstLine(), "its quotes do not match")
		}
		feed.skipLine()
		rows = source.NewCSVReader(feed, separator)
	}
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// A header names the fields of a CSV export.
type header struct {
	separator rune
	keys      []string
}

// findHeader reads a line as the header of an export. It returns nil if it is none.
func findHeader(text string) *header {
	for _, separator := range ",;\t|" {
		cells, _ := source.NewCSVReader(strings.NewReader(text), separator).Read() // a title need not be CSV
		h := &header{separator: separator}
		for _, cell := range cells {
			h.keys = append(h.keys, fieldKey(cell))
		}
		for len(h.keys) > 0 && h.keys[len(h.keys)-1] == "" {
			h.keys = h.keys[:len(h.keys)-1]
		}
		if h.record(h.keys).has(textFields...) && len(h.keys) > 1 {
			return h
		}
	}
	return nil
}

// record names the cells of a row. A cell may hold a nested field as JSON.
func (h *header) record(cells []string) record {
	r := make(record, len(h.keys))
	for i, key := range h.keys {
		r[key] = cells[i]
		if strings.HasPrefix(cells[i], "{") && slices.Contains(nestedFields, key) {
			delete(r, key)
			_ = r.addJSON(newJSONDecoder(strings.NewReader(cells[i])), key) // what it has before any damage is kept
		}
	}
	return r
}

// eachRow reads the rows under a header.
func (f *file) eachRow(h *header, use func(record, int)) {
	f.eachCSV(h.separator, func(cells []string, line int) bool {
		if isBlank(cells[1:]) && source.IsRowDecoration(cells[0]) {
			return true
		}
		if len(cells) < len(h.keys) || !isBlank(cells[len(h.keys):]) {
			return false
		}
		repeatsHeader := slices.EqualFunc(cells[:len(h.keys)], h.keys, func(cell, key string) bool { return len(cell) < 64 && fieldKey(cell) == key })
		if !repeatsHeader {
			use(h.record(cells), line)
		}
		return true
	})
}
