package yamlfile

import (
	"encoding/json"
	"reflect"
	"time"
)

type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Maximum     *int               `json:"maximum,omitempty"`
	MaxLength   *int               `json:"maxLength,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Values      map[string]*schema `json:"patternProperties,omitempty"`
	Others      *bool              `json:"additionalProperties,omitempty"`
}

// Schema returns the JSON Schema, for editors, of the files that decode into T.
func Schema[T any](title string) ([]byte, error) {
	s := schemaOf(reflect.TypeFor[T](), &field{})
	s.Dialect = "http://json-schema.org/draft-07/schema#"
	s.Title = title
	data, err := json.MarshalIndent(s, "", "  ")
	return append(data, '\n'), err
}

func schemaOf(t reflect.Type, f *field) *schema {
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return &schema{Type: "object"}
	case t == reflect.TypeFor[time.Time]():
		return &schema{Type: "string"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), f)
	case reflect.Struct:
		return objectSchema(t, f.open)
	case reflect.Map:
		element := schemaOf(t.Elem(), f)
		return orScalar(&schema{Type: "object", Values: map[string]*schema{".": element}}, element, f)
	case reflect.Slice:
		element := schemaOf(t.Elem(), f)
		return orScalar(&schema{Type: "array", Items: element}, element, f)
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int:
		return &schema{Type: "integer", Minimum: f.min, Maximum: f.max}
	}
	return &schema{Type: "string", Enum: f.enum, MaxLength: f.max}
}

func objectSchema(t reflect.Type, open bool) *schema {
	s := &schema{Type: "object", Properties: map[string]*schema{}, Others: &open}
	for _, f := range fieldsOf(t) {
		s.Properties[f.key] = schemaOf(f.typ, f)
		s.Properties[f.key].Description = f.doc
		if f.required {
			s.Required = append(s.Required, f.key)
		}
	}
	return s
}

func orScalar(many, one *schema, f *field) *schema {
	if f.scalar == "" {
		return many
	}
	return &schema{AnyOf: []*schema{many, one}}
}
