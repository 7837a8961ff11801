package jinja

import (
	"slices"
	"strings"
)

func listFilter(name string) filterFunc {
	switch name {
	case "list":
		return func(s *State, v Value, _ Args) Value { return NewList(slices.Clone(s.Items(v))...) }
	case "join":
		return func(s *State, v Value, a Args) Value {
			return s.join(s.pluck(v, a.Or(1, "attribute", nil)), Str(a.Or(0, "d", "")))
		}
	case "first":
		return func(s *State, v Value, _ Args) Value { return pickedItem(v, itemAt(s.indexable(v), 0)) }
	case "last":
		return func(s *State, v Value, _ Args) Value {
			items := s.indexable(v)
			return pickedItem(v, itemAt(items, len(items)-1))
		}
	case "reverse":
		return func(s *State, v Value, _ Args) Value { return s.slice(v, nil, nil, -1) }
	case "map":
		return mapFilter
	case "select", "reject", "selectattr", "rejectattr":
		return selector(name[0] == 's', strings.HasSuffix(name, "attr"))
	case "sort":
		return func(s *State, v Value, a Args) Value {
			return NewList(s.sorted(s.Items(v), s.Truth(a.Get(0, "reverse")), s.sortKey(a.from(1)))...)
		}
	case "min", "max":
		return func(s *State, v Value, a Args) Value {
			return itemAt(s.sorted(s.Items(v), name == "max", s.sortKey(a)), 0)
		}
	case "unique":
		return unique
	case "sum":
		return func(s *State, v Value, a Args) Value {
			total := a.Or(1, "start", 0)
			for _, item := range s.pluck(v, a.Or(0, "attribute", nil)) {
				total = s.arithmetic("+", total, item)
			}
			return total
		}
	case "items":
		return func(s *State, v Value, _ Args) Value { return NewList(s.dict(v).pairs()...) }
	case "dictsort":
		return dictsort
	case "groupby":
		return groupby
	case "batch":
		return func(s *State, v Value, a Args) Value {
			batches := &List{}
			for batch := range slices.Chunk(s.Items(v), max(1, s.integer(a.Get(0, "linecount")))) {
				batches.Items = append(batches.Items, NewList(batch...))
			}
			return batches
		}
	}
	return nil
}

// pluck returns an attribute of each item, or the items themselves if attribute is nil.
func (s *State) pluck(v, attribute Value) []Value {
	items := s.Items(v)
	if attribute == nil {
		return items
	}
	plucked := make([]Value, len(items))
	for i, item := range items {
		plucked[i] = s.attrPath(item, attribute)
	}
	return plucked
}

func mapFilter(s *State, v Value, a Args) Value {
	mapped := slices.Clone(s.pluck(v, a.Or(-1, "attribute", nil)))
	for i, item := range mapped {
		if len(a.Positional) > 0 {
			mapped[i] = s.filter(Str(a.Positional[0]), item, a.from(1))
		} else if !Defined(item) {
			mapped[i] = a.Or(-1, "default", item)
		}
	}
	return NewList(mapped...)
}

func selector(keep, byAttribute bool) filterFunc {
	return func(s *State, v Value, a Args) Value {
		var attribute Value
		if byAttribute {
			attribute, a = a.Get(0, ""), a.from(1)
		}
		items, kept := s.Items(v), &List{}
		for i, tested := range s.pluck(v, attribute) {
			var holds bool
			if len(a.Positional) == 0 {
				holds = s.Truth(tested)
			} else {
				holds = s.predicate(Str(a.Positional[0]), tested, a.from(1))
			}
			if holds == keep {
				kept.Items = append(kept.Items, items[i])
			}
		}
		return kept
	}
}

// sortKey reads the arguments case_sensitive and attribute.
func (s *State) sortKey(a Args) func(Value) Value {
	exact, attribute := s.Truth(a.Get(0, "case_sensitive")), a.Or(1, "attribute", nil)
	one := func(v, attribute Value) Value {
		if attribute != nil {
			v = s.attrPath(v, attribute)
		}
		if text, ok := v.(string); ok && !exact {
			return strings.ToLower(s.Text(text))
		}
		return v
	}
	return func(v Value) Value {
		names, ok := attribute.(string)
		if !ok || !strings.Contains(names, ",") {
			return one(v, attribute)
		}
		key := &List{}
		for name := range strings.SplitSeq(names, ",") {
			key.Items = append(key.Items, one(v, name))
		}
		return key
	}
}

func unique(s *State, v Value, a Args) Value {
	key, seen := s.sortKey(a), &Dict{}
	for _, item := range s.Items(v) {
		if k := key(item); seen.find(k) < 0 {
			seen.Set(k, item)
		}
	}
	return NewList(seen.values...)
}

func dictsort(s *State, v Value, a Args) Value {
	by := 0
	if Str(a.Get(1, "by")) == "value" {
		by = 1
	}
	key := s.sortKey(Args{Positional: []Value{a.Get(0, "case_sensitive"), by}})
	return NewList(s.sorted(s.dict(v).pairs(), s.Truth(a.Get(2, "reverse")), key)...)
}

func groupby(s *State, v Value, a Args) Value {
	key := func(item Value) Value { return s.attrPath(item, a.Get(0, "attribute")) }
	groups := &Dict{}
	for _, item := range s.sorted(s.Items(v), false, key) {
		group, ok := groups.Get(key(item)).(*List)
		if !ok {
			group = &List{}
			groups.Set(key(item), group)
		}
		group.Items = append(group.Items, item)
	}
	return NewList(groups.pairs()...)
}
