package schema

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Refiner is a struct that adds to its own schema what tags cannot say.
type Refiner interface{ Refine(*jsonschema.Schema) }

// A writer turns nodes into a schema. With defs, it writes each nested struct once.
type writer struct {
	defs  map[string]*jsonschema.Schema
	names map[reflect.Type]string
}

func (w *writer) write(n *node) *jsonschema.Schema {
	switch kind := n.typ.Kind(); {
	case n.typ == rawType:
		return &jsonschema.Schema{Type: "object"}
	case n.typ == scalarType:
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean", "null"}}
	case kind == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case kind == reflect.Pointer:
		return orNull(w.write(n.elem))
	case kind == reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: w.write(n.elem), MinItems: n.count.low, MaxItems: n.count.high}
	case kind == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: w.write(n.elem)}
	case kind == reflect.String:
		return text(n)
	case kind == reflect.Float64:
		return number("number", n.number)
	case kind != reflect.Struct:
		return number("integer", n.number)
	case w.defs == nil:
		return w.object(n)
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + w.define(n)}
}

func (w *writer) define(n *node) string {
	if name, ok := w.names[n.typ]; ok {
		return name
	}
	name, _, _ := strings.Cut(n.typ.Name(), "[")
	if _, taken := w.defs[name]; taken || name == "" {
		name += "Type" + strconv.Itoa(len(w.defs))
	}
	w.names[n.typ], w.defs[name] = name, nil
	w.defs[name] = w.object(n)
	return name
}

func (w *writer) object(n *node) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object"}
	if n.variants != nil {
		for _, variant := range n.variants {
			s.OneOf = append(s.OneOf, w.object(variant))
		}
		return s
	}
	s.Properties = map[string]*jsonschema.Schema{}
	s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	for _, f := range n.fields {
		value := f.node
		if !f.optional {
			s.Required = append(s.Required, f.name)
		} else if value.typ.Kind() == reflect.Pointer {
			value = value.elem // nil is left out, not null
		}
		property := w.write(value)
		property.Description = f.doc
		s.Properties[f.name], s.PropertyOrder = property, append(s.PropertyOrder, f.name)
	}
	if refiner, ok := reflect.TypeAssert[Refiner](reflect.Zero(n.typ)); ok {
		refiner.Refine(s)
	}
	return s
}

func text(n *node) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string", MinLength: n.length.low, MaxLength: n.length.high, Format: n.format}
	for _, word := range n.enum {
		s.Enum = append(s.Enum, word)
	}
	if n.pattern != nil {
		s.Pattern = n.pattern.String()
	}
	return s
}

func number(name string, b bounds) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: name}
	if b.low != nil {
		s.Minimum = new(float64(*b.low))
	}
	if b.high != nil {
		s.Maximum = new(float64(*b.high))
	}
	return s
}

func orNull(s *jsonschema.Schema) *jsonschema.Schema {
	if s.Type == "" || s.Enum != nil || s.OneOf != nil {
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
	}
	s.Type, s.Types = "", []string{s.Type, "null"}
	return s
}
