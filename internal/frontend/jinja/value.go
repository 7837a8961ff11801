// Package jinja renders Jinja templates for analysis. It gives the text that Jinja2 would, says that
// a value is not known, or fails: it never gives other text. Beyond the language as dbt uses it, it
// maps output back to the source, takes both sides of a branch on an unknown value, and bounds its
// own work. It reads no file and no environment: all that a template can see comes through Globals.
package jinja

import (
	"math/big"
	"strconv"
)

// A Value is nil (None), a bool, int, *big.Int, float64 or string, one of *List, *Dict, *Set,
// *Iterator, Func, *Object, *Macro, *Unknown and Undefined, or a type of this package's own.
// A *big.Int never holds a number that fits an int.
type Value any

// Undefined is the value of a name or attribute that does not exist.
type Undefined struct {
	Name string
	// global is set for a name that nothing defines, as opposed to a missing attribute or argument.
	global bool
}

// Defined reports whether v is anything but Undefined.
func Defined(v Value) bool {
	_, undefined := v.(Undefined)
	return !undefined
}

// A List is a list or a tuple. No two lists share their Items.
type List struct {
	Items         []Value
	tuple, frozen bool
	// group is set on a pair from groupby, whose items have names.
	group bool
	// unordered is set when the items came from a set, and so have a different order in each run of Python.
	unordered bool
}

// NewList returns a list of items.
func NewList(items ...Value) *List { return &List{Items: items} }

// NewTuple returns a tuple of items.
func NewTuple(items ...Value) *List { return &List{Items: items, tuple: true} }

// Strings returns a list of the given strings.
func Strings(items []string) *List {
	l := &List{Items: make([]Value, len(items))}
	for i, item := range items {
		l.Items[i] = item
	}
	return l
}

// A taggedString is a string with a special meaning. In Python it is an instance of a subclass of str, which some filters return.
type taggedString struct {
	text string
	tag  tag
}

type tag uint8

const (
	markupTag tag = iota // HTML, which escapes what is added to it
	nativeTag            // a literal, if it is all that a YAML value prints
)

func markup(text string) Value { return taggedString{text, markupTag} }

func isMarkup(v Value) bool {
	t, ok := v.(taggedString)
	return ok && t.tag == markupTag
}

// AsString returns the text of a string of any kind.
func AsString(v Value) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case taggedString:
		return v.text, true
	}
	return "", false
}

// A byteString is Python's bytes.
type byteString string

// A Func is a function written in Go. It reports errors with State.Fail.
type Func func(*State, Args) Value

// An Object is a value whose attributes come from Go.
type Object struct {
	// Text is what the object prints, and Repr what it prints inside a list. Each is unknown if empty.
	Text, Repr string
	// Attr returns Undefined for an attribute that the object lacks.
	Attr func(s *State, name string) Value
	// Item, unless nil, is tried before Attr for object[key].
	Item func(s *State, key Value) Value
	Call Func // nil unless the object can be called
	// Mapping is set when the object passes the test of that name.
	Mapping bool
	// ByText is set when objects with the same Text are equal.
	ByText bool
	// Optional, unless empty, is the name of an object that a real run may not have. Using it takes it to be there.
	Optional string
	// Data is for the code that made the object.
	Data Value
}

// Freeze makes v safe to share between renders: a template that changes it fails.
func Freeze(v Value) Value {
	switch v := v.(type) {
	case *List:
		if !v.frozen {
			v.frozen = true
			for _, item := range v.Items {
				Freeze(item)
			}
		}
	case *Dict:
		if !v.frozen {
			v.frozen = true
			for _, item := range v.values {
				Freeze(item)
			}
			if len(v.values) > smallDict {
				v.rows = &indexedRows{items: v.values}
			}
		}
	}
	return v
}

// Map returns a deep copy of v in which leaf has replaced all but the lists and dicts.
func (s *State) Map(v Value, leaf func(Value) Value) Value {
	s.enter()
	defer s.leave()
	switch v := v.(type) {
	case *List:
		c := &List{Items: make([]Value, len(v.Items)), tuple: v.tuple, group: v.group, unordered: v.unordered}
		for i, item := range v.Items {
			c.Items[i] = s.Map(item, leaf)
		}
		return c
	case *Dict:
		c := v.Clone()
		for i, item := range c.values {
			c.values[i] = s.Map(item, leaf)
		}
		return c
	}
	return leaf(v)
}

// Copy returns a deep copy of v that can outlive the render.
func (s *State) Copy(v Value) Value {
	return s.Map(v, func(v Value) Value {
		switch v := v.(type) {
		case *Set, *Iterator, *view:
			return s.Copy(NewList(s.members(v)...))
		case *namespace, *loopVariable, *Macro, Func:
			return &Unknown{Name: "a value of another template"}
		case *Unknown:
			v.useGuess()
			detached := *v
			detached.Shown = nil
			return &detached
		}
		return v
	})
}

// typeName names v's type for a message. It never shows a value, which could be a secret.
func typeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "none"
	case bool:
		return "a boolean"
	case int, *big.Int, float64:
		return "a number"
	case string, taggedString:
		return "a string"
	case *List:
		return "a list"
	case *Dict:
		return "a dict"
	case *Set:
		return "a set"
	case *Iterator:
		return "an iterator"
	case Undefined:
		return "the undefined " + strconv.Quote(v.Name)
	case Func, *Macro:
		return "a macro"
	}
	return "an object"
}
