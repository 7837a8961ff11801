package yamlfile

import (
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// A field is a struct field and what its tags say.
type field struct {
	key, doc, scalar string
	index            []int
	typ              reflect.Type
	required, open   bool
	enum             []string
	min, max         *int
}

var fieldCache sync.Map // reflect.Type to []*field

func fieldsOf(t reflect.Type) []*field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]*field)
	}
	var fields []*field
	for _, f := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if key == "" || key == "-" {
			continue
		}
		fields = append(fields, &field{
			key:      key,
			doc:      f.Tag.Get("doc"),
			scalar:   f.Tag.Get("scalar"),
			index:    f.Index,
			typ:      f.Type,
			required: f.Tag.Get("required") != "",
			open:     f.Tag.Get("open") != "",
			enum:     strings.FieldsFunc(f.Tag.Get("enum"), func(r rune) bool { return r == ',' }),
			min:      number(f.Tag.Get("min")),
			max:      number(f.Tag.Get("max")),
		})
	}
	fieldCache.Store(t, fields)
	return fields
}

func number(tag string) *int {
	if n, err := strconv.Atoi(tag); err == nil {
		return &n
	}
	return nil
}

func keysOf(fields []*field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	return keys
}
