package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// check tests what the schema asks and Go's types do not ensure. It reads values
// in place, since decoding each answer again would cost more than making it.
// Its errors name the field and never the value.
func (n *node) check(v reflect.Value) error {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return n.checkText(v.String())
	case n.typ == rawType:
		if jsontext.Value(v.Bytes()).Kind() != '{' {
			return errors.New("not an object")
		}
	case n.typ == scalarType:
		if kind := jsontext.Value(v.Bytes()).Kind(); kind == '{' || kind == '[' {
			return errors.New("not a scalar")
		}
	case kind == reflect.Pointer && !v.IsNil():
		return n.elem.check(v.Elem())
	case kind == reflect.Slice:
		for i := range v.Len() {
			if err := n.elem.check(v.Index(i)); err != nil {
				return fmt.Errorf("item %d: %w", i, err)
			}
		}
		return n.count.check("length", float64(v.Len()))
	case kind == reflect.Map:
		for entries := v.MapRange(); entries.Next(); {
			if err := n.elem.check(entries.Value()); err != nil {
				return err
			}
		}
	case v.CanInt():
		return n.number.check("value", float64(v.Int()))
	case v.CanFloat():
		return n.number.check("value", v.Float())
	case n.variants != nil:
		return checkVariant(n.variants, v.Field(0).Elem())
	case kind == reflect.Struct:
		return n.checkFields(v)
	}
	return nil
}

func (n *node) checkFields(v reflect.Value) error {
	for i := range n.fields {
		f := &n.fields[i]
		value := v.FieldByIndex(f.index)
		if f.optional && value.IsZero() {
			continue
		}
		if err := f.check(value); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

func checkVariant(variants []*node, v reflect.Value) error {
	v = reflect.Indirect(v)
	if v.IsValid() {
		for _, variant := range variants {
			if variant.typ == v.Type() {
				return variant.check(v)
			}
		}
	}
	return errors.New("none of the declared shapes")
}

func (n *node) checkText(text string) error {
	switch {
	case n.enum != nil && !slices.Contains(n.enum, text):
		return fmt.Errorf("not one of %s", strings.Join(n.enum, ", "))
	case n.pattern != nil && !n.pattern.MatchString(text):
		return fmt.Errorf("does not match %s", n.pattern)
	case n.format == "uuid" && (len(text) != 36 || uuid.Validate(text) != nil):
		return errors.New("not a UUID")
	case n.format == "date-time":
		if _, err := ParseTime(text); err != nil {
			return errors.New("not an RFC 3339 time")
		}
	}
	if n.length == (bounds{}) {
		return nil
	}
	return n.length.check("length", float64(utf8.RuneCountInString(text)))
}

func (b bounds) check(what string, n float64) error {
	if b.low != nil && n < float64(*b.low) {
		return fmt.Errorf("its %s is below %d", what, *b.low)
	}
	if b.high != nil && n > float64(*b.high) {
		return fmt.Errorf("its %s is above %d", what, *b.high)
	}
	return nil
}

// ParseTime reads the format date-time, which allows a small t and z.
func ParseTime(text string) (time.Time, error) {
	return time.Parse(time.RFC3339, strings.ToUpper(text))
}
