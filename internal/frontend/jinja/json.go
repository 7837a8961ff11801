package jinja

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
)

// ToJSON writes v as Python's json.dumps does.
func (s *State) ToJSON(v Value, sortKeys bool) string {
	return jsonWriter{State: s, sortKeys: sortKeys}.write(v)
}

func jsonFilter(s *State, v Value, a Args) Value {
	w := jsonWriter{State: s, sortKeys: true}
	if indent := a.Or(0, "indent", nil); indent != nil {
		if _, ok := AsString(indent); !ok {
			indent = s.repeat(" ", s.Int(indent))
		}
		w.indent = Str(indent)
		w.margin = "\n"
	}
	return markup(strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(w.write(v)))
}

type jsonWriter struct {
	*State
	sortKeys bool
	// margin begins each line, and is empty if all is on one.
	indent, margin string
}

func (w jsonWriter) write(v Value) string {
	w.enter()
	defer w.leave()
	inner := w
	inner.margin = w.Text(w.margin + w.indent)
	var parts []Value
	switch v := v.(type) {
	case nil, Undefined:
		return "null"
	case bool:
		return strconv.FormatBool(v)
	case int, *big.Int:
		return Str(v)
	case float64:
		return strings.NewReplacer("inf", "Infinity", "nan", "NaN").Replace(Str(v))
	case *List:
		for _, item := range v.Items {
			parts = append(parts, inner.write(item))
		}
		return w.enclose("[", parts, "]")
	case *Dict:
		keys := w.Items(v)
		if w.sortKeys {
			keys = w.Sorted(keys)
		}
		for _, key := range keys {
			parts = append(parts, inner.key(key)+": "+inner.write(v.Get(key)))
		}
		return w.enclose("{", parts, "}")
	}
	return quoteJSON(w.Text(v))
}

func (w jsonWriter) key(key Value) string {
	text := w.write(key)
	if strings.HasPrefix(text, `"`) {
		return text
	}
	return quoteJSON(text)
}

func (w jsonWriter) enclose(start string, parts []Value, end string) string {
	if w.margin == "" || len(parts) == 0 {
		return start + w.join(parts, ", ") + end
	}
	inner := w.margin + w.indent
	return start + inner + w.join(parts, ","+inner) + w.margin + end
}

func quoteJSON(text string) string {
	var b strings.Builder
	b.Grow(len(text) + 2)
	b.WriteByte('"')
	for _, r := range text {
		i := strings.IndexRune("\"\\\b\f\n\r\t", r)
		switch {
		case i >= 0:
			b.WriteByte('\\')
			b.WriteByte(`"\bfnrt`[i])
		case r >= ' ' && r <= '~':
			b.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	b.WriteByte('"')
	return b.String()
}

// FromJSON reads JSON, keeping the order of keys.
func FromJSON(text string) (Value, bool) {
	if !json.Valid([]byte(text)) { // which also bounds its depth
		return nil, false
	}
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	return decodeValid(dec), true
}

func decodeValid(dec *json.Decoder) Value {
	tok, _ := dec.Token()
	switch tok := tok.(type) {
	case json.Number:
		return toNumber(tok.String())
	case json.Delim:
		var items []Value
		for dec.More() {
			items = append(items, decodeValid(dec))
		}
		_, _ = dec.Token()
		if tok == '{' {
			return NewDict(items...)
		}
		return NewList(items...)
	}
	return tok
}
