package jinja

import (
	"slices"
	"strings"
)

func listFilter(name string) filterFunc {
	switch name {
	case "list":
		return func(s *State, v Value, _ Args) Value { return s.list(v) }
	case "join":
		return joinFilter
	case "first":
		return func(s *State, v Value, _ Args) Value { return s.pickedItem(v, s.firstOf(s.Iter(v))) }
	case "last":
		return last
	case "reverse":
		return reverse
	case "map":
		return mapFilter
	case "select", "reject", "selectattr", "rejectattr":
		return selector(strings.HasPrefix(name, "select"), strings.HasSuffix(name, "attr"))
	case "sort":
		return sortFilter
	case "min":
		return extreme("<")
	case "max":
		return extreme(">")
	case "unique":
		return unique
	case "sum":
		return sum
	case "items":
		return itemsFilter
	case "dictsort":
		return dictsort
	case "groupby":
		return groupby
	case "batch":
		return batch
	case "slice":
		return sliceFilter
	}
	return nil
}

func joinFilter(s *State, v Value, a Args) Value {
	separator := a.Or(0, "d", "")
	attribute := a.Or(1, "attribute", nil)
	_, lazy := v.(*Iterator)
	if !lazy && attribute == nil {
		return s.join(s.Items(v), Str(separator))
	}
	var texts []Value
	get := s.getter(attribute, nil)
	next := s.Iter(v)
	for item, ok := next(s); ok; item, ok = next(s) {
		texts = append(texts, s.Text(get(item)))
	}
	return s.join(texts, Str(separator))
}

func (s *State) firstOf(next Next) Value {
	if item, ok := next(s); ok {
		return item
	}
	return Undefined{Name: "an item of an empty list"}
}

func last(s *State, v Value, _ Args) Value {
	next := s.reversed(v)
	if next == nil {
		s.Fail("%s has no last item", typeName(v))
	}
	item := s.firstOf(next)
	if isMarkup(v) && Defined(item) {
		return markup(Str(item))
	}
	return s.pickedItem(v, item)
}

func reverse(s *State, v Value, _ Args) Value {
	if _, ok := AsString(v); ok {
		return s.slice(v, nil, nil, -1)
	}
	if next := s.reversed(v); next != nil {
		return s.Derive(next, v)
	}
	l := s.list(v)
	slices.Reverse(l.Items)
	return l
}

// iterIfTrue starts a pass over v, which is empty if v is false: none and 0 will do for a list.
func (s *State) iterIfTrue(v Value) Next {
	if !s.Truth(v) {
		return walkList(NewList())
	}
	return s.Iter(v)
}

func mapFilter(s *State, v Value, a Args) Value {
	var apply func(Value) Value
	if len(a.Positional) == 0 {
		apply = s.getter(a.Or(-1, "attribute", nil), a.Or(-1, "default", nil))
	} else {
		name := Str(a.Positional[0])
		f := filterNamed(name)
		apply = func(item Value) Value { return s.filter(name, f, item, a.From(1)) }
	}
	next := Later(func(s *State) Next { return s.iterIfTrue(v) })
	return s.Derive(func(s *State) (Value, bool) {
		item, ok := next(s)
		if !ok {
			return nil, false
		}
		return apply(item), true
	}, v)
}

func selector(keep, byAttribute bool) filterFunc {
	return func(s *State, v Value, a Args) Value {
		var attribute Value
		if byAttribute {
			if it := selectIndexed(v, a); it != nil && keep {
				return it
			}
			attribute = a.Get(0, "")
			a = a.From(1)
		}
		get := s.getter(attribute, nil)
		test := s.Truth
		if len(a.Positional) > 0 {
			name := Str(a.Positional[0])
			rest := a.From(1)
			test = func(v Value) bool { return s.predicate(name, v, rest) }
		}
		next := Later(func(s *State) Next { return s.iterIfTrue(v) })
		return s.Derive(keeping(next, func(item Value) bool { return test(get(item)) == keep }), v)
	}
}

func keeping(next Next, wanted func(Value) bool) Next {
	return func(s *State) (Value, bool) {
		for item, ok := next(s); ok; item, ok = next(s) {
			if wanted(item) {
				return item, true
			}
		}
		return nil, false
	}
}

// sortKey returns what reads the attribute by which an item is compared.
func (s *State) sortKey(attribute, fallback, caseSensitive Value) func(Value) Value {
	get := s.getter(attribute, fallback)
	if s.Truth(caseSensitive) {
		return get
	}
	return func(item Value) Value {
		v := get(item)
		if text, ok := AsString(v); ok {
			return lower(s.Text(text))
		}
		return v
	}
}

func sortFilter(s *State, v Value, a Args) Value {
	attribute := a.Or(2, "attribute", nil)
	caseSensitive := a.Get(1, "case_sensitive")
	key := s.sortKey(attribute, nil, caseSensitive)
	if names, _ := AsString(attribute); strings.Contains(names, ",") {
		var keys []func(Value) Value
		for name := range strings.SplitSeq(names, ",") {
			keys = append(keys, s.sortKey(name, nil, caseSensitive))
		}
		key = func(item Value) Value {
			row := NewList()
			for _, get := range keys {
				row.Items = append(row.Items, get(item))
			}
			return row
		}
	}
	items := s.itemsToCompare(v, attribute)
	reverse := s.Truth(a.Get(0, "reverse"))
	return NewList(s.sorted(items, reverse, key)...)
}

// itemsToCompare returns items to sort. The order of a set matters only if they are compared by a part.
func (s *State) itemsToCompare(v, attribute Value) []Value {
	if attribute == nil {
		return s.members(v)
	}
	return s.Items(v)
}

func extreme(op string) filterFunc {
	return func(s *State, v Value, a Args) Value {
		attribute := a.Or(1, "attribute", nil)
		key := s.sortKey(attribute, nil, a.Get(0, "case_sensitive"))
		items := s.itemsToCompare(v, attribute)
		if len(items) == 0 {
			return Undefined{Name: "an item of an empty list"}
		}
		if u := firstUnknown(items...); u != nil {
			return u.derive(" " + op + " others")
		}
		if s.isPartlyKnown(v) {
			return anyColumn()
		}
		best := items[0]
		for _, item := range items[1:] {
			if s.compare(op, key(item), key(best)) {
				best = item
			}
		}
		return best
	}
}

func unique(s *State, v Value, a Args) Value {
	key := s.sortKey(a.Or(1, "attribute", nil), nil, a.Get(0, "case_sensitive"))
	seen := &Dict{}
	next := Later(func(s *State) Next { return s.Iter(v) })
	return s.Derive(keeping(next, func(item Value) bool {
		before := seen.Len()
		s.setItem(seen, key(item), nil)
		return seen.Len() > before
	}), v)
}

func sum(s *State, v Value, a Args) Value {
	attribute := a.Or(0, "attribute", nil)
	get := s.getter(attribute, nil)
	total := a.Or(1, "start", 0)
	for _, item := range s.itemsToCompare(v, attribute) {
		total = s.Add(total, get(item))
	}
	return total
}

func itemsFilter(s *State, v Value, _ Args) Value {
	return s.Derive(Later(func(s *State) Next {
		d, ok := v.(*Dict)
		if !ok && Defined(v) {
			s.Fail("%s has no pairs of keys and values", typeName(v))
		}
		return (&view{d, itemsPart}).walk()
	}), v)
}

func dictsort(s *State, v Value, a Args) Value {
	by := 0
	if Str(a.Get(1, "by")) == "value" {
		by = 1
	}
	pairs := (&view{s.dict(v), itemsPart}).items()
	reverse := s.Truth(a.Get(2, "reverse"))
	key := s.sortKey(by, nil, a.Get(0, "case_sensitive"))
	return NewList(s.sorted(pairs, reverse, key)...)
}

func groupby(s *State, v Value, a Args) Value {
	attribute := a.Get(0, "attribute")
	fallback := a.Or(1, "default", nil)
	key := s.sortKey(attribute, fallback, a.Get(2, "case_sensitive"))
	shown := s.getter(attribute, fallback)
	groups := NewList()
	var members *List
	for _, item := range s.sorted(s.Items(v), false, key) {
		if members == nil || !s.equalItems(key(members.Items[0]), key(item)) {
			members = NewList()
			groups.Items = append(groups.Items, &List{Items: []Value{shown(item), members}, tuple: true, group: true})
		}
		members.Items = append(members.Items, item)
	}
	return groups
}

func batch(s *State, v Value, a Args) Value {
	size := s.Int(a.Get(0, "linecount"))
	filler := a.Or(1, "fill_with", nil)
	if size < 1 {
		s.unsupported("a batch of no items")
	}
	next := Later(func(s *State) Next { return s.Iter(v) })
	var open []Value
	return s.Derive(func(s *State) (Value, bool) {
		for item, ok := next(s); ok; item, ok = next(s) {
			if len(open) == size { // like Jinja's, it has read one item ahead
				full := NewList(open...)
				open = []Value{item}
				return full, true
			}
			open = append(open, item)
		}
		rest := NewList(open...)
		open = nil
		for filler != nil && len(rest.Items) > 0 && len(rest.Items) < size {
			s.Charge(1)
			rest.Items = append(rest.Items, filler)
		}
		return rest, len(rest.Items) > 0
	}, v)
}

func sliceFilter(s *State, v Value, a Args) Value {
	count := s.Int(a.Get(0, "slices"))
	filler := a.Or(1, "fill_with", nil)
	return s.Derive(Later(func(s *State) Next {
		items := s.Items(v)
		parts := NewList()
		if count == 0 {
			s.Fail("division by zero")
		}
		size := len(items) / count
		longer := len(items) % count
		for i := range count {
			s.Charge(4)
			taken := size
			if i < longer {
				taken++
			}
			part := NewList(slices.Clone(items[:taken])...)
			items = items[taken:]
			if filler != nil && i >= longer {
				part.Items = append(part.Items, filler)
			}
			parts.Items = append(parts.Items, part)
		}
		return walkList(parts)
	}), v)
}
