package jinja

import (
	"iter"
	"slices"
)

// A Dict is a mapping that keeps the order of its keys. The zero Dict is empty, and a nil one can be read.
type Dict struct {
	keys, values []Value
	index        map[Value]int // only past smallDict keys
	frozen       bool
}

const smallDict = 48

// NewDict returns a dict of alternating keys and values.
func NewDict(pairs ...Value) *Dict {
	n := len(pairs) / 2
	room := make([]Value, 2*n)
	d := &Dict{keys: room[:0:n], values: room[n:n]}
	for i := 0; i+1 < len(pairs); i += 2 {
		d.Set(pairs[i], pairs[i+1])
	}
	return d
}

// printedKey stands for a key that Go cannot compare by value.
type printedKey string

func hashKey(key Value) Value {
	switch key.(type) {
	case nil, bool, int, float64, string:
		return key
	}
	return printedKey(Str(key))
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
		if k, ok := k.(string); ok && k == name {
			return i
		}
	}
	return -1
}

func (d *Dict) find(key Value) int {
	if name, ok := key.(string); ok || d == nil { // nearly every look-up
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
	d.keys, d.values = append(d.keys, key), append(d.values, value)
	if d.index != nil {
		d.index[hashKey(key)] = len(d.keys) - 1
	} else {
		d.reindex()
	}
}

// Update copies every entry of other into d.
func (d *Dict) Update(other *Dict) {
	for key, value := range other.All() {
		d.Set(key, value)
	}
}

// Clone returns a shallow copy.
func (d *Dict) Clone() *Dict {
	if d == nil {
		return &Dict{}
	}
	c := &Dict{keys: slices.Clone(d.keys), values: slices.Clone(d.values)}
	c.reindex()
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
	d.keys, d.values = slices.Delete(d.keys, i, i+1), slices.Delete(d.values, i, i+1)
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

func (d *Dict) pairs() []Value {
	pairs := make([]Value, len(d.keys))
	for i, key := range d.keys {
		pairs[i] = newTuple(key, d.values[i])
	}
	return pairs
}
