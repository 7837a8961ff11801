package schema

import (
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
)

// A Validator is an input with rules that span fields. It may also tidy itself.
type Validator interface{ Validate() error }

// An Input reads JSON into a struct, strictly.
type Input[T any] struct {
	// Schema has no references and no union at its root, which some hosts refuse.
	Schema   *jsonschema.Schema
	root     *node
	resolved *jsonschema.Resolved
}

// NewInput derives T's schema. It panics on a type or tag that has none.
func NewInput[T any]() *Input[T] {
	in := &Input[T]{root: nodeOf(reflect.TypeFor[T](), "")}
	in.Schema = new(writer).object(in.root)
	var err error
	in.resolved, err = in.Schema.Resolve(nil)
	if err != nil {
		panic(err)
	}
	return in
}

// Decode refuses unknown, miscased and repeated keys, and all else that the
// schema does. Its error may quote the input.
func (in *Input[T]) Decode(data jsontext.Value) (*T, error) {
	var loose any
	if err := json.Unmarshal(data, &loose); err != nil {
		return nil, err
	}
	if err := in.resolved.Validate(loose); err != nil {
		return nil, err
	}
	// JSON Schema takes 5.0 for an integer, and Go does not.
	if err := data.Format(jsontext.CanonicalizeRawFloats(true)); err != nil {
		return nil, err
	}
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		return nil, err
	}
	// The library leaves formats unchecked.
	if err := in.root.check(reflect.ValueOf(value).Elem()); err != nil {
		return nil, err
	}
	if validator, ok := any(value).(Validator); ok {
		return value, validator.Validate()
	}
	return value, nil
}

// An Output writes structs of a few types as JSON.
type Output struct {
	Schema   *jsonschema.Schema
	variants []*node
}

// NewOutput derives the schema of the shapes' types, no two of which may admit the same JSON.
func NewOutput(shapes ...any) *Output {
	out := &Output{variants: nodesOf(shapes)}
	root := &node{variants: out.variants}
	if len(shapes) == 1 {
		root = out.variants[0]
	}
	w := writer{defs: map[string]*jsonschema.Schema{}, names: map[reflect.Type]string{}}
	out.Schema = w.object(root)
	out.Schema.Defs = w.defs
	return out
}

// Encode returns value's JSON, or an error if it breaks the schema.
func (out *Output) Encode(value any) (jsontext.Value, error) {
	if err := checkVariant(out.variants, reflect.ValueOf(value)); err != nil {
		return nil, err
	}
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}
