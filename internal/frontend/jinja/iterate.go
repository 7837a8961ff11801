package jinja

import (
	"math"
	"slices"
	"unicode/utf8"
)

// A Next returns one more item, or false at the end.
type Next func(*State) (Value, bool)

// An Iterator is what map, select, zip and their kind return. It makes its items on demand,
// gives each only once, and is true even when it has none.
type Iterator struct {
	next Next // nil once it is used up
	// all has the items if they had to be made at once, to tell whether they are only partly known.
	all *List
	// reader is set when the items are indexed rows.
	reader  *rowReader
	retries bool
}

// Retrying makes an iterator ask for an item again after it has ended, as Python's zip does.
func (it *Iterator) Retrying() *Iterator {
	it.retries = true
	return it
}

// Derive returns an iterator whose items are made from those of the sources.
func (s *State) Derive(next Next, sources ...Value) *Iterator {
	it := &Iterator{next: next}
	if !slices.ContainsFunc(sources, s.hasNoOrder) {
		return it
	}
	all := &List{Items: s.Items(it), unordered: slices.ContainsFunc(sources, hasRandomOrder)}
	return &Iterator{next: walkList(all), all: all}
}

// Later returns a Next that calls start when its first item is wanted, as a Python generator does.
func Later(start func(*State) Next) Next {
	var next Next
	return func(s *State) (Value, bool) {
		if next == nil {
			next = start(s)
		}
		return next(s)
	}
}

func (it *Iterator) step(s *State) (Value, bool) {
	if it.next == nil {
		return nil, false
	}
	s.enter()
	v, ok := it.next(s)
	s.leave()
	if !ok && !it.retries {
		it.next = nil
	}
	return v, ok
}

// Iterable reports whether a loop can go over v.
func Iterable(v Value) bool {
	switch v := v.(type) {
	case string, taggedString, byteString, *List, *Dict, *Set, *Iterator, *view, intRange, *loopVariable, Undefined, *Unknown:
		return true
	case *Object:
		return v.Mapping
	}
	return false
}

// Iter starts a pass over v. As in Python, a pass over a list sees the list change.
func (s *State) Iter(v Value) Next {
	switch v := v.(type) {
	case *List:
		return walkList(v)
	case *Iterator:
		return v.step
	case *Dict:
		return (&view{v, keysPart}).walk()
	case *view:
		return v.walk()
	case intRange:
		return v.walk()
	}
	return walkList(NewList(s.Items(v)...))
}

func walkList(l *List) Next {
	i := 0
	return func(s *State) (Value, bool) {
		if i >= len(l.Items) {
			i = math.MaxInt // a pass that has ended stays so
			return nil, false
		}
		s.Charge(1)
		i++
		return l.Items[i-1], true
	}
}

// Items returns what a loop over v visits. The caller must not change or keep the result.
func (s *State) Items(v Value) []Value {
	var items []Value
	switch v := v.(type) {
	case *List:
		items = v.Items
	case *Dict:
		items = (&view{v, keysPart}).items()
	case *view:
		items = v.items()
	case *Set:
		items = s.setItems(v)
	case *Iterator:
		for item, ok := v.step(s); ok; item, ok = v.step(s) {
			items = append(items, item)
		}
	case intRange:
		items = v.items()
	case string, taggedString:
		return s.characters(Str(v))
	case byteString:
		for _, c := range []byte(v) {
			items = append(items, int(c))
		}
	case *Unknown:
		switch v.Guess.(type) {
		case *List, *Dict:
			v.useGuess()
			return s.Items(v.Guess)
		}
		items = v.items()
	case Undefined:
	default:
		s.Fail("cannot loop over %s", typeName(v))
	}
	s.Charge(len(items))
	return items
}

func (s *State) characters(text string) []Value {
	if u := Veiled(text); u != nil {
		return u.items()
	}
	if s.IsApproximate(text) {
		return Approximately(text, "", nil).items()
	}
	s.Charge(2 * len(text))
	items := make([]Value, 0, len(text))
	for _, r := range text {
		items = append(items, string(r))
	}
	return items
}

// members is Items for a caller to which their order does not matter.
func (s *State) members(v Value) []Value {
	if set, ok := v.(*Set); ok {
		return s.Items(&set.members)
	}
	return s.Items(v)
}

// list is Python's list.
func (s *State) list(v Value) *List {
	return &List{Items: slices.Clone(s.Items(v)), unordered: hasRandomOrder(v)}
}

// size is Python's len. It returns false for a value that has none.
func (s *State) size(v Value) (int, bool) {
	switch v := v.(type) {
	case *List:
		return len(v.Items), true
	case string, taggedString:
		return utf8.RuneCountInString(s.Text(v)), true
	case *Dict:
		return v.Len(), true
	case *Set:
		return v.members.Len(), true
	case *view:
		return v.dict.Len(), true
	case intRange:
		return v.size(), true
	case byteString:
		return len(v), true
	case *loopVariable:
		return v.length(s), true
	case Undefined:
		return 0, true
	}
	return 0, false
}

// reversed is Python's reversed. It returns nil for a value that has no order to go back over.
func (s *State) reversed(v Value) Next {
	switch v := v.(type) {
	case *List:
		i := len(v.Items)
		return func(*State) (Value, bool) {
			i--
			if i < 0 || i >= len(v.Items) {
				return nil, false
			}
			return v.Items[i], true
		}
	case *Dict:
		return s.reversed(&view{v, keysPart})
	case *view:
		i := v.dict.Len()
		return func(*State) (Value, bool) {
			i--
			return v.at(i)
		}
	case string, taggedString, byteString, intRange, Undefined:
		return s.reversed(s.list(v))
	}
	return nil
}
