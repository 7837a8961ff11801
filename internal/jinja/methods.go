package jinja

import "slices"

func (s *State) mustOwn(frozen bool) {
	if frozen {
		e := s.newError("cannot change a value that all models share")
		e.Frozen = true
		panic(e)
	}
}

func dictMethod(d *Dict, name string) Func {
	switch name {
	case "get":
		return func(s *State, a Args) Value {
			if v, ok := s.dictItem(d, a.Get(0, "key")); ok {
				return v
			}
			return a.Or(1, "default", nil)
		}
	case "items":
		return func(s *State, _ Args) Value { return NewList(s.dict(d).pairs()...) }
	case "keys":
		return func(s *State, _ Args) Value { return NewList(s.Items(d)...) }
	case "values":
		return func(s *State, _ Args) Value { return NewList(slices.Clone(s.dict(d).values)...) }
	case "copy":
		return func(s *State, _ Args) Value { return s.dict(d).Clone() }
	case "update", "setdefault", "pop", "clear", "__setitem__":
		return func(s *State, a Args) Value {
			s.mustOwn(d.frozen)
			return s.changeDict(d, name, a)
		}
	}
	return nil
}

func (s *State) changeDict(d *Dict, method string, a Args) Value {
	key, value := a.Get(0, "key"), a.Or(1, "default", nil)
	switch method {
	case "update":
		d.Update(s.merged(a))
	case "clear":
		*d = Dict{}
	case "__setitem__":
		d.Set(key, value)
	case "setdefault":
		if d.find(key) < 0 {
			d.Set(key, value)
		}
		return d.Get(key)
	case "pop":
		if i := d.find(key); i >= 0 {
			s.Charge(d.Len())
			value = d.values[i]
			d.remove(i)
		}
		return value
	}
	return nil
}

func listMethod(l *List, name string) Func {
	switch name {
	case "append", "extend", "insert", "pop", "remove", "reverse", "sort", "clear", "add", "discard":
		return func(s *State, a Args) Value {
			s.mustOwn(l.frozen)
			return s.changeList(l, name, a)
		}
	case "copy":
		return func(s *State, _ Args) Value { return NewList(slices.Clone(s.Items(l))...) }
	case "index":
		return func(s *State, a Args) Value {
			i := s.indexOf(l, a.Get(0, ""))
			if i < 0 {
				s.Fail("the item is not in the list")
			}
			return i
		}
	case "count":
		return func(s *State, a Args) Value { return len(l.Items) - len(s.difference(l, NewList(a.Get(0, ""))).Items) }
	case "difference":
		return func(s *State, a Args) Value { return s.difference(l, a.Get(0, "")) }
	case "intersection":
		return func(s *State, a Args) Value { return s.difference(l, s.difference(l, a.Get(0, ""))) }
	case "union":
		return func(s *State, a Args) Value {
			return NewList(slices.Concat(l.Items, s.difference(a.Get(0, ""), l).Items)...)
		}
	case "issubset":
		return func(s *State, a Args) Value { return len(s.difference(l, a.Get(0, "")).Items) == 0 }
	}
	return nil
}

func (s *State) indexOf(l *List, v Value) int {
	return slices.IndexFunc(l.Items, func(item Value) bool { return s.Equal(item, v) })
}

// changeList never writes over items, which a loop or another list may share.
func (s *State) changeList(l *List, method string, a Args) Value {
	first := a.Get(0, "")
	switch method {
	case "append":
		l.Items = append(l.Items, first)
	case "add":
		if s.indexOf(l, first) < 0 {
			l.Items = append(l.Items, first)
		}
	case "extend":
		l.Items = append(l.Items, s.Items(first)...)
	case "insert":
		i := s.integer(first)
		if i < 0 {
			i += len(l.Items)
		}
		l.Items = slices.Insert(slices.Clone(s.Items(l)), min(max(i, 0), len(l.Items)), a.Get(1, ""))
	case "pop":
		i := s.integer(a.Or(0, "", -1))
		if i < 0 {
			i += len(l.Items)
		}
		if i < 0 || i >= len(l.Items) {
			s.Fail("there is no such item to pop")
		}
		v := l.Items[i]
		l.Items = slices.Delete(slices.Clone(s.Items(l)), i, i+1)
		return v
	case "remove", "discard":
		if i := s.indexOf(l, first); i >= 0 {
			l.Items = slices.Delete(slices.Clone(s.Items(l)), i, i+1)
		}
	case "reverse":
		l.Items = slices.Clone(s.Items(l))
		slices.Reverse(l.Items)
	case "sort":
		l.Items = s.sorted(l.Items, s.Truth(a.Get(-1, "reverse")), func(v Value) Value { return v })
	case "clear":
		l.Items = nil
	}
	return nil
}

func (s *State) sorted(items []Value, reverse bool, key func(Value) Value) []Value {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b Value) int {
		if reverse {
			a, b = b, a
		}
		return s.order(key(a), key(b))
	})
	return items
}
