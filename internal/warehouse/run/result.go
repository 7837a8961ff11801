package run

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A Result is the first rows of a query.
type Result struct {
	Columns []string
	// Each value is a JSON string, number, boolean or null.
	Rows [][]jsontext.Value
	// Truncated is set when the query has more rows.
	Truncated bool

	maxRows, bytesLeft int
}

// A kind says how a column's text is written in JSON.
type kind uint8

const (
	text kind = iota
	number
	boolean
	binary
)

// add appends a row of values in the engine's text, with nil for NULL. It reports false if there is no room for it.
func (r *Result) add(kinds []kind, values [][]byte) bool {
	if len(r.Rows) == r.maxRows {
		r.Truncated = true
		return false
	}
	row := make([]jsontext.Value, len(values))
	r.bytesLeft -= len("[]")
	for i, value := range values {
		row[i] = encode(kinds[i], value)
		r.bytesLeft -= len(row[i]) + len(",")
	}
	if r.bytesLeft < 0 {
		r.Truncated = true
		return false
	}
	r.Rows = append(r.Rows, row)
	return true
}

func encode(k kind, value []byte) jsontext.Value {
	switch {
	case value == nil:
		return jsontext.Value("null")
	case k == boolean && string(value) == "t":
		return jsontext.Value("true")
	case k == boolean:
		return jsontext.Value("false")
	case k == number && fitsJSON(string(value)):
		return jsontext.Value(string(value))
	case k == binary && (!utf8.Valid(value) || strings.ContainsFunc(string(value), isControl)):
		value = []byte("0x" + hex.EncodeToString(value))
	}
	quoted, _ := jsontext.AppendQuote(nil, strings.ToValidUTF8(string(value), "\uFFFD")) // it is UTF-8 now
	return quoted
}

func isControl(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' }

// exactDigits is how many decimal digits a double, which most JSON readers use, always keeps.
const exactDigits = 15

// fitsJSON reports whether a number can be a JSON number. One that a reader would round stays text, as do NaN and infinity.
// A long fraction, as of an average, is rounded harmlessly, so only the digits down to the hundredths count.
func fitsJSON(digits string) bool {
	value := jsontext.Value(digits)
	if !value.IsValid() || value.Kind() != '0' {
		return false
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(digits, "-"), ".")
	return len(whole)+min(len(fraction), 2) <= exactDigits
}
