package jinja

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// A Dict is a mapping that keeps the order of its keys. The zero Dict is empty, and a nil one can be read.
type Dict struct {
	keys, values []Value
	index        map[Value]int // only past smallDict keys
	frozen       bool
	// hasUnknownKey is set when a key is not wholly known, and so may equal a name that is not among the keys.
	hasUnknownKey bool
	rows          *indexedRows // the values, if they are many and frozen
}

const smallDict = 48

// NewDict returns a dict of alternating keys and values.
func NewDict(pairs ...Value) *Dict {
	d := &Dict{}
	d.Grow(len(pairs) / 2)
	for i := 0; i+1 < len(pairs); i += 2 {
		d.Set(pairs[i], pairs[i+1])
	}
	return d
}

// Grow makes room for n more keys.
func (d *Dict) Grow(n int) {
	size := len(d.keys) + n
	if size <= cap(d.keys) {
		return
	}
	storage := make([]Value, 2*size)
	d.keys = append(storage[:0:size], d.keys...)
	d.values = append(storage[size:size], d.values...)
}

// printedKey stands for a key that Go cannot compare by value.
type printedKey string

// hashKey returns one comparable value for all the keys that Python takes as equal.
func hashKey(key Value) Value {
	switch key := key.(type) {
	case nil, int, string, byteString, *Iterator, *Macro, *namespace, *loopVariable, *view:
		return key
	case taggedString:
		return key.text
	case bool:
		n, _ := asInt(key)
		return n
	case float64:
		if isFinite(key) && key == math.Trunc(key) {
			return hashKey(truncated(key))
		}
		return key
	case intRange:
		return key.normal()
	case *List:
		var b strings.Builder
		for _, item := range key.Items {
			part := hashKey(item)
			fmt.Fprintf(&b, "%T %q,", part, fmt.Sprint(part))
		}
		return printedKey(b.String())
	case *Object:
		if !key.ByText {
			return key
		}
	}
	return printedKey(Str(key))
}

// hashable reports whether v can be a key.
func hashable(v Value) bool { return hashableWithin(v, new(maxKeyParts)) }

// maxKeyParts bounds a tuple that is a key. One that holds another twice over could have any size.
const maxKeyParts = 100

func hashableWithin(v Value, room *int) bool {
	*room--
	switch v := v.(type) {
	case *List:
		return v.tuple && *room > 0 && all(v.Items, func(item Value) bool { return hashableWithin(item, room) })
	case *Dict, *Set:
		return false
	case *view:
		return v.part == valuesPart
	}
	return true
}

// setItem is Set for a key that a template gives.
func (s *State) setItem(d *Dict, key, value Value) {
	s.checkKey(key)
	d.Set(key, value)
}

func (s *State) checkKey(key Value) {
	switch key := key.(type) {
	case string, int:
		return
	case Func:
		s.unsupported("a function as a key")
	case float64:
		if math.IsNaN(key) {
			s.unsupported("NaN as a key")
		}
	}
	s.Charge(10)
	if !hashable(key) {
		s.Fail("%s cannot be a key", typeName(key))
	}
}

// findKey returns the position of a key, or -1. A key that is not wholly known may be any of the dict's, or none.
func (s *State) findKey(d *Dict, key Value) int {
	text, _ := key.(string)
	if firstUnknown(key) != nil || placeholderIn(text) != "" {
		if i := d.find(key); i >= 0 {
			return i
		}
		return s.indexOf(s.Items(d), key)
	}
	if !hashable(key) {
		return -1
	}
	i := d.find(key)
	if i < 0 && text != "" && d != nil && d.hasUnknownKey {
		return s.indexOf(d.keys, key)
	}
	return i
}

func (s *State) dictItem(d *Dict, key Value) (Value, bool) {
	if i := s.findKey(d, key); i >= 0 {
		return d.values[i], true
	}
	return nil, false
}

func (d *Dict) findName(name string) int {
	if d == nil {
		return -1
	}
	if d.index != nil {
		if i, ok := d.index[name]; ok {
			return i
		}
		return -1
	}
	for i, k := range d.keys {
		if text, ok := k.(string); ok {
			if text == name {
				return i
			}
		} else if t, ok := k.(taggedString); ok && t.text == name {
			return i
		}
	}
	return -1
}

func (d *Dict) find(key Value) int {
	if name, ok := AsString(key); ok || d == nil { // nearly every look-up
		return d.findName(name)
	}
	key = hashKey(key)
	if d.index == nil {
		return slices.IndexFunc(d.keys, func(k Value) bool { return hashKey(k) == key })
	}
	if i, ok := d.index[key]; ok {
		return i
	}
	return -1
}

// Len returns the number of keys.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.keys)
}

// Lookup returns the value of key, and whether there is one.
func (d *Dict) Lookup(key Value) (Value, bool) {
	if i := d.find(key); i >= 0 {
		return d.values[i], true
	}
	return nil, false
}

// Get returns the value of key, or nil.
func (d *Dict) Get(key Value) Value {
	v, _ := d.Lookup(key)
	return v
}

// Field is Get for a name, which it need not copy to the heap.
func (d *Dict) Field(name string) Value {
	if i := d.findName(name); i >= 0 {
		return d.values[i]
	}
	return nil
}

// Set gives key a value.
func (d *Dict) Set(key, value Value) {
	if i := d.find(key); i >= 0 {
		d.values[i] = value
		return
	}
	if len(d.keys) == cap(d.keys) {
		d.Grow(max(len(d.keys), 2))
	}
	d.keys = append(d.keys, key)
	d.values = append(d.values, value)
	if text, _ := key.(string); isOthers(text) || firstUnknown(key) != nil {
		d.hasUnknownKey = true
	}
	if d.index != nil {
		d.index[hashKey(key)] = len(d.keys) - 1
	} else {
		d.reindex()
	}
}

// Update copies every entry of other into d.
func (d *Dict) Update(other *Dict) {
	if d.Len() == 0 && other.Len() > 0 {
		d.Grow(other.Len())
		d.keys = append(d.keys, other.keys...)
		d.values = append(d.values, other.values...)
		d.hasUnknownKey = d.hasUnknownKey || other.hasUnknownKey
		d.reindex()
		return
	}
	for key, value := range other.All() {
		d.Set(key, value)
	}
}

// Clone returns a shallow copy.
func (d *Dict) Clone() *Dict {
	c := &Dict{hasUnknownKey: d != nil && d.hasUnknownKey}
	c.Update(d)
	return c
}

// All yields the entries in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; i < d.Len(); i++ { //nolint:intrange // the loop's body may remove keys
			if !yield(d.keys[i], d.values[i]) {
				return
			}
		}
	}
}

func (d *Dict) remove(i int) {
	d.keys = slices.Delete(d.keys, i, i+1)
	d.values = slices.Delete(d.values, i, i+1)
	d.reindex()
}

func (d *Dict) reindex() {
	d.index = nil
	if len(d.keys) > smallDict {
		d.index = make(map[Value]int, 2*len(d.keys))
		for i, key := range d.keys {
			d.index[hashKey(key)] = i
		}
	}
}
