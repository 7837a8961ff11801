// Package schema derives JSON Schemas from Go types, and holds values to them.
//
// A struct is a closed object. A field is required unless its json tag has
// omitzero, and a required pointer may be null. These tags narrow a field, or
// the strings in it:
//
//	len:"1,255"      characters
//	range:"1,200"    a number's bounds; the second may be left out
//	items:"1,8"      a list's length; the second may be left out
//	enum:"a,b"
//	format:"uuid"    or date-time
//	pattern:"^a+$"
//	doc:"..."
//	required:"true"  in spite of omitzero
//
// A jsontext.Value is any object, and a Scalar any value but an object or an array.
package schema

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Union is a struct whose first field, an interface, holds one of Variants.
type Union interface{ Variants() []any }

// A node is what a Go type and its tags allow.
type node struct {
	typ           reflect.Type
	doc           string
	length, count bounds
	number        bounds
	enum          []string
	format        string
	pattern       *regexp.Regexp
	elem          *node // of a pointer, slice or map
	fields        []field
	variants      []*node
}

type field struct {
	*node
	name     string
	index    []int
	optional bool
}

// bounds are inclusive, and nil where there is none.
type bounds struct{ low, high *int }

func parseBounds(tag string) (b bounds) {
	low, high, _ := strings.Cut(tag, ",")
	if n, err := strconv.Atoi(low); err == nil {
		b.low = &n
	}
	if n, err := strconv.Atoi(high); err == nil {
		b.high = &n
	}
	return b
}

// A Scalar is the JSON of a string, a number, a boolean or null.
type Scalar []byte

// MarshalJSON returns the JSON as it is.
func (s Scalar) MarshalJSON() ([]byte, error) { return s, nil }

var (
	rawType    = reflect.TypeFor[jsontext.Value]()
	scalarType = reflect.TypeFor[Scalar]()
)

func nodeOf(t reflect.Type, tag reflect.StructTag) *node {
	n := &node{typ: t}
	switch kind := t.Kind(); {
	case t == rawType, t == scalarType, kind == reflect.Bool:
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		n.elem = nodeOf(t.Elem(), tag)
		n.count = parseBounds(tag.Get("items"))
	case kind == reflect.String:
		n.length = parseBounds(tag.Get("len"))
		n.format = tag.Get("format")
		if enum := tag.Get("enum"); enum != "" {
			n.enum = strings.Split(enum, ",")
		}
		if pattern := tag.Get("pattern"); pattern != "" {
			n.pattern = regexp.MustCompile(pattern)
		}
	case kind == reflect.Int, kind == reflect.Int64, kind == reflect.Float64:
		n.number = parseBounds(tag.Get("range"))
	case t.Implements(reflect.TypeFor[Union]()):
		n.variants = nodesOf(reflect.Zero(t).Interface().(Union).Variants())
	case kind == reflect.Struct && t.PkgPath() != "time":
		n.fields = fieldsOf(t, nil)
	default:
		panic("schema: no JSON Schema for " + t.String())
	}
	return n
}

func nodesOf(values []any) []*node {
	nodes := make([]*node, len(values))
	for i, value := range values {
		nodes[i] = nodeOf(reflect.Indirect(reflect.ValueOf(value)).Type(), "")
	}
	return nodes
}

func fieldsOf(t reflect.Type, parent []int) []field {
	var fields []field
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		index := slices.Concat(parent, f.Index)
		switch {
		case f.Anonymous && name == "":
			fields = append(fields, fieldsOf(f.Type, index)...)
		case f.IsExported() && name != "-":
			n := nodeOf(f.Type, f.Tag)
			n.doc = f.Tag.Get("doc")
			fields = append(fields, field{n, name, index, strings.Contains(options, "omit") && f.Tag.Get("required") == ""})
		}
	}
	return fields
}
