package jinja

import (
	"encoding/json"
	"strconv"
	"strings"
)

// ToJSON writes v as Python's json.dumps does.
func (s *State) ToJSON(v Value, sortKeys bool) string {
	s.enter()
	defer s.leave()
	var parts []Value
	switch v := v.(type) {
	case nil, Undefined:
		return "null"
	case bool:
		return strconv.FormatBool(v)
	case int, float64:
		return Str(v)
	case *List:
		for _, item := range v.Items {
			parts = append(parts, s.ToJSON(item, sortKeys))
		}
		return "[" + s.join(parts, ", ") + "]"
	case *Dict:
		keys := v.keys
		if sortKeys {
			keys = s.sorted(keys, false, func(k Value) Value { return Str(k) })
		}
		for _, key := range keys {
			parts = append(parts, s.ToJSON(Str(key), false)+": "+s.ToJSON(v.Get(key), sortKeys))
		}
		return "{" + s.join(parts, ", ") + "}"
	}
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(s.Text(v)); err != nil {
		s.Fail("cannot write JSON: %v", err)
	}
	return strings.TrimSuffix(b.String(), "\n")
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

// toNumber reads an int or a float64, and gives nil for other text.
func toNumber(text string) Value {
	text = strings.TrimSpace(text)
	if text == "" || !isDigit(text[len(text)-1]) && text[len(text)-1] != '.' {
		return nil
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return f
	}
	return nil
}
