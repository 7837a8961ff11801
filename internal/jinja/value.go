// Package jinja renders Jinja templates for analysis. Beyond the language as dbt uses it,
// it maps output back to the source, computes with values that are not known, takes both
// sides of a branch on such a value, and bounds its own work. It reads no file and no
// environment: all that a template can see comes through Globals.
package jinja

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Value is nil (None), a bool, int, float64 or string, or one of *List, *Dict,
// Func, *Object, *Macro, *Unknown and Undefined.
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

// A List is a list or a tuple.
type List struct {
	Items         []Value
	tuple, frozen bool
}

// NewList returns a list of items.
func NewList(items ...Value) *List { return &List{Items: items} }

func newTuple(items ...Value) *List { return &List{Items: items, tuple: true} }

// Strings returns a list of the given strings.
func Strings(items []string) *List {
	l := &List{Items: make([]Value, len(items))}
	for i, item := range items {
		l.Items[i] = item
	}
	return l
}

// A Func is a function written in Go. It reports errors with State.Fail.
type Func func(*State, Args) Value

// An Object is a value whose attributes come from Go. Objects with the same Text are equal.
type Object struct {
	Text string
	// Attr returns Undefined for an attribute that the object lacks.
	Attr func(s *State, name string) Value
	Call Func // nil unless the object can be called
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
		c := &List{Items: make([]Value, len(v.Items)), tuple: v.tuple}
		for i, item := range v.Items {
			c.Items[i] = s.Map(item, leaf)
		}
		return c
	case *Dict:
		c := &Dict{}
		for key, item := range v.All() {
			c.Set(key, s.Map(item, leaf))
		}
		return c
	}
	return leaf(v)
}

// Str returns the text that printing v gives, as Python's str does.
func Str(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int:
		return strconv.Itoa(v)
	case float64:
		return formatFloat(v)
	case Undefined:
		if v.global {
			return UnknownText // it may be something that dbt defines and we do not
		}
		return ""
	case *Unknown:
		return v.text()
	case *Object:
		return v.Text
	case *List, *Dict:
		return repr(v)
	}
	return UnknownText
}

func formatFloat(f float64) string {
	if a := math.Abs(f); a != 0 && (a < 1e-4 || a >= 1e16) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func repr(v Value) string {
	var b strings.Builder
	writeRepr(&b, v, nil)
	return b.String()
}

// writeRepr prints v inside the containers open. It stops at the output limit, which its callers then report.
func writeRepr(b *strings.Builder, v Value, open []Value) {
	if b.Len() > MaxOutput {
		return
	}
	switch v := v.(type) {
	case string:
		b.WriteString(quote(v))
	case *List:
		if len(open) > MaxDepth || slices.Contains(open, Value(v)) {
			b.WriteString("[...]")
			return
		}
		start, end := "[", "]"
		if v.tuple {
			start, end = "(", ")"
			if len(v.Items) == 1 {
				end = ",)"
			}
		}
		b.WriteString(start)
		open = append(open, v)
		for i, item := range v.Items {
			if i > 0 {
				b.WriteString(", ")
			}
			writeRepr(b, item, open)
		}
		b.WriteString(end)
	case *Dict:
		if len(open) > MaxDepth || slices.Contains(open, Value(v)) {
			b.WriteString("{...}")
			return
		}
		b.WriteByte('{')
		open = append(open, v)
		for i, key := range v.keys {
			if i > 0 {
				b.WriteString(", ")
			}
			writeRepr(b, key, open)
			b.WriteString(": ")
			writeRepr(b, v.values[i], open)
		}
		b.WriteByte('}')
	default:
		b.WriteString(Str(v))
	}
}

func quote(text string) string {
	mark := "'"
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = `"`
	}
	if strings.ContainsAny(text, "\\\n\r\t"+mark) {
		text = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`, mark, `\`+mark).Replace(text)
	}
	return mark + text + mark
}

// describe names v's type for a message. It never shows a value, which could be a secret.
func describe(v Value) string {
	switch v := v.(type) {
	case nil:
		return "none"
	case bool:
		return "a boolean"
	case int, float64:
		return "a number"
	case string:
		return "a string"
	case *List:
		return "a list"
	case *Dict:
		return "a dict"
	case Undefined:
		return "the undefined " + strconv.Quote(v.Name)
	case Func, *Macro:
		return "a macro"
	}
	return "an object"
}
