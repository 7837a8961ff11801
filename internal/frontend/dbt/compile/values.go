package compile

import (
	"github.com/govlint/govlint/internal/frontend/jinja"
)

type (
	state = jinja.State
	args  = jinja.Args
	value = jinja.Value
)

func function(f jinja.Func) value { return f }

func returning(v value) value { return function(func(*state, args) value { return v }) }

func undefined(name string) value { return jinja.Undefined{Name: name} }

// object returns an object with the given alternating names and attributes.
func object(name string, attributes ...value) *jinja.Object {
	d := jinja.NewDict(attributes...)
	return &jinja.Object{Attr: func(_ *state, attr string) value {
		if v, ok := d.Lookup(attr); ok {
			return v
		}
		return undefined(name + "." + attr)
	}}
}

// harmless returns an unknown value that cannot name a table or a column.
func harmless(name string) *jinja.Unknown {
	return &jinja.Unknown{Name: name, Text: jinja.Harmless}
}

// mapping returns what dbt hands over as a dict, and this package makes on demand.
func mapping(lookup func(*state, string) value) *jinja.Object {
	return &jinja.Object{Mapping: true, Attr: func(s *state, attr string) value {
		if attr == "keys" || attr == "values" || attr == "items" {
			s.Fail("listing all that is in one of dbt's own mappings is not supported")
		}
		return withGet(s, attr, lookup)
	}}
}

// withGet looks up an attribute of something that also has a mapping's get.
func withGet(s *state, attr string, lookup func(*state, string) value) value {
	if attr != "get" {
		return lookup(s, attr)
	}
	return function(func(s *state, a args) value {
		if v := lookup(s, text(a.Get(0, "name"))); jinja.Defined(v) {
			return v
		}
		return a.Or(1, "default", nil)
	})
}

// text is jinja.Str, but "" for what is absent.
func text(v jinja.Value) string {
	if v == nil || !jinja.Defined(v) {
		return ""
	}
	return jinja.Str(v)
}
