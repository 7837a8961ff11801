package jinja

import (
	"cmp"
	"slices"
)

// A Set is Python's set.
type Set struct{ members Dict }

// NewSet returns a set of what a loop over v visits.
func (s *State) NewSet(v Value) *Set {
	set := &Set{}
	set.add(s, v)
	return set
}

// TrySet is NewSet, but returns false where Python would raise a TypeError.
func (s *State) TrySet(v Value) (*Set, bool) {
	if !Iterable(v) {
		return nil, false
	}
	set := &Set{}
	unhashable := s.findItem(v, func(item Value) bool {
		if hashable(item) {
			s.setItem(&set.members, item, nil)
		}
		return !hashable(item)
	})
	return set, unhashable < 0
}

func all(items []Value, test func(Value) bool) bool {
	return !slices.ContainsFunc(items, func(v Value) bool { return !test(v) })
}

func (set *Set) add(s *State, values ...Value) {
	for _, v := range values {
		for _, item := range s.members(v) {
			s.setItem(&set.members, item, nil)
		}
	}
}

// filtered returns the members that other has or, if keep is false, lacks.
func (set *Set) filtered(s *State, other Value, keep bool) *Set {
	result := &Set{}
	if _, unknown := other.(*Unknown); !unknown {
		other = s.NewSet(other)
	}
	for _, item := range s.members(set) {
		if s.contains(other, item) == keep {
			result.members.Set(item, nil)
		}
	}
	return result
}

// intersection leaves an iterator unusable if it held every member, since some versions of Python
// stop reading at the last of them and others read on.
func (set *Set) intersection(s *State, other Value) *Set {
	result := set.filtered(s, other, true)
	if it, lazy := other.(*Iterator); lazy && result.members.Len() == set.members.Len() {
		it.next = func(s *State) (Value, bool) {
			s.unsupported("reading on in an iterator after an intersection")
			return nil, false
		}
	}
	return result
}

func (set *Set) without(s *State, other Value) *Set { return set.filtered(s, other, false) }

// ordered returns the members in an order that Python could give them. Strings have another in
// each run, so any will do. That of numbers is fixed, and is known here only where no two collide.
func (set *Set) ordered() (items []Value, known bool) {
	items = slices.Clone(set.members.keys)
	if len(items) < 2 || set.hasRandomOrder() {
		return items, true
	}
	const slots = 8 // in the smallest table
	first, _ := asInt(items[0])
	known = all(items, func(v Value) bool {
		n, ok := asInt(v)
		return ok && n >= 0 && n/slots == first/slots
	})
	slices.SortFunc(items, func(a, b Value) int {
		x, _ := asInt(a)
		y, _ := asInt(b)
		return cmp.Compare(x, y)
	})
	return items, known
}

// hasRandomOrder reports whether the order of the members differs from run to run.
func (set *Set) hasRandomOrder() bool {
	return set.members.Len() > 1 && !all(set.members.keys, hasFixedHash)
}

func hasFixedHash(v Value) bool {
	if l, ok := v.(*List); ok {
		return all(l.Items, hasFixedHash)
	}
	return isNumber(v) || v == nil || v == ""
}

func (s *State) setItems(set *Set) []Value {
	items, known := set.ordered()
	if !known {
		s.unsupported("the order of an unsorted set of numbers")
	}
	return items
}

func isSetLike(v Value) bool {
	switch v := v.(type) {
	case *Set:
		return true
	case *view:
		return v.part != valuesPart
	}
	return false
}

// compareSets applies one of <, <=, > and >=, which on sets mean "is part of".
func (s *State) compareSets(op string, a, b Value) bool {
	if op[0] == '>' {
		a, b = b, a
	}
	part := s.members(a)
	inside := all(part, func(item Value) bool { return s.contains(b, item) })
	size, _ := s.size(b)
	return inside && (len(op) == 2 || len(part) < size)
}

func setMethod(set *Set, name string) Func {
	switch name {
	case "copy", "union", "difference", "intersection", "symmetric_difference":
		return func(s *State, a Args) Value { return set.combined(s, name, a.Positional) }
	case "update", "difference_update", "intersection_update", "symmetric_difference_update":
		return func(s *State, a Args) Value {
			*set = *set.combined(s, name, a.Positional)
			return nil
		}
	case "issubset":
		return func(s *State, a Args) Value { return s.compareSets("<=", set, s.NewSet(a.Get(0, ""))) }
	case "issuperset":
		return func(s *State, a Args) Value {
			return s.findItem(a.Get(0, ""), func(item Value) bool { return !s.contains(set, item) }) < 0
		}
	case "isdisjoint":
		return func(s *State, a Args) Value { return s.disjoint(set, a.Get(0, "")) }
	case "add", "discard", "remove", "clear", "pop":
		return func(s *State, a Args) Value { return set.change(s, name, a.Get(0, "")) }
	}
	return nil
}

func (s *State) disjoint(a, b Value) bool {
	return s.findItem(b, func(item Value) bool { return s.contains(a, item) }) < 0
}

// findItem returns the position of the first item that passes a test, or -1. It uses an iterator up only that far.
func (s *State) findItem(v Value, test func(Value) bool) int {
	it, lazy := v.(*Iterator)
	if !lazy {
		return slices.IndexFunc(s.members(v), test)
	}
	for i := 0; ; i++ {
		item, ok := it.step(s)
		if !ok {
			return -1
		}
		if test(item) {
			return i
		}
	}
}

func (set *Set) combined(s *State, method string, others []Value) *Set {
	result := s.NewSet(set)
	for _, other := range others {
		switch method {
		case "union", "update":
			result.add(s, other)
		case "difference", "difference_update":
			result = result.without(s, other)
		case "intersection", "intersection_update":
			result = result.intersection(s, other)
		default:
			theirs := s.NewSet(other)
			added := theirs.without(s, result)
			result = result.without(s, theirs)
			result.add(s, added)
		}
	}
	return result
}

func (set *Set) change(s *State, method string, item Value) Value {
	switch method {
	case "add":
		s.setItem(&set.members, item, nil)
	case "clear":
		*set = Set{}
	case "pop":
		if set.members.Len() != 1 {
			s.unsupported("taking any one member of a set")
		}
		item = set.members.keys[0]
		*set = Set{}
		return item
	default:
		if i := s.findKey(&set.members, item); i >= 0 {
			s.Charge(set.members.Len())
			set.members.remove(i)
		}
	}
	return nil
}
