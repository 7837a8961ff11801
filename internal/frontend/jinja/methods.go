package jinja

import "slices"

// checkNotFrozen stops a render that is about to change a frozen value.
func (s *State) checkNotFrozen(frozen bool) {
	if frozen {
		e := s.newError("cannot change a value that all models share")
		e.Frozen = true
		panic(e)
	}
}

func dictMethod(d *Dict, name string) Func {
	switch name {
	case "get":
		return func(s *State, a Args) Value { return s.dictGet(d, a) }
	case "items", "keys", "values":
		return func(*State, Args) Value { return &view{d, part(name)} }
	case "copy":
		return func(s *State, _ Args) Value { return s.dict(d).Clone() }
	case "fromkeys":
		return fromKeys
	case "update", "setdefault", "pop", "popitem", "clear":
		return func(s *State, a Args) Value {
			s.checkNotFrozen(d.frozen)
			return s.changeDict(d, name, a)
		}
	}
	return nil
}

func (s *State) dictGet(d *Dict, a Args) Value {
	if v, ok := s.dictItem(d, a.Get(0, "key")); ok {
		return v
	}
	return a.Or(1, "default", nil)
}

func fromKeys(s *State, a Args) Value {
	d := &Dict{}
	for _, key := range s.Items(a.Get(0, "")) {
		s.setItem(d, key, a.Or(1, "", nil))
	}
	return d
}

func (s *State) changeDict(d *Dict, method string, a Args) Value {
	key := a.Get(0, "key")
	value := a.Or(1, "default", nil)
	switch method {
	case "update":
		s.update(d, a)
	case "clear":
		*d = Dict{}
	case "setdefault":
		s.checkKey(key)
		if d.find(key) < 0 {
			d.Set(key, value)
		}
		return d.Get(key)
	case "pop":
		if i := s.findKey(d, key); i >= 0 {
			s.Charge(d.Len())
			value = d.values[i]
			d.remove(i)
		}
		return value
	case "popitem":
		last, ok := (&view{d, itemsPart}).at(d.Len() - 1)
		if !ok {
			s.Fail("there is no item to pop")
		}
		s.Charge(d.Len())
		d.remove(d.Len() - 1)
		return last
	}
	return nil
}

// update takes arguments as Python's dict does.
func (s *State) update(d *Dict, a Args) {
	if len(a.Positional) > 0 {
		d.Update(s.dict(a.Positional[0]))
	}
	d.Update(a.Named)
	if a.Caller != nil {
		d.Set("caller", a.Caller)
	}
}

// dict reads v as a dict or as a list of pairs.
func (s *State) dict(v Value) *Dict {
	if d, ok := v.(*Dict); ok {
		s.Charge(d.Len())
		return d
	}
	d := &Dict{}
	for _, item := range s.Items(v) {
		pair := s.unpack(item, 2)
		s.setItem(d, pair[0], pair[1])
	}
	return d
}

// unpack returns the n items of v.
func (s *State) unpack(v Value, n int) []Value {
	if u, ok := v.(*Unknown); ok {
		parts := make([]Value, n)
		for i := range parts {
			parts[i] = s.item(u, i)
		}
		return parts
	}
	items := s.Items(v)
	if len(items) != n {
		s.Fail("cannot unpack %d values into %d names", len(items), n)
	}
	return items
}

func listMethod(l *List, name string) Func {
	switch name {
	case "index":
		return func(s *State, a Args) Value { return s.listIndex(l, a) }
	case "count":
		return func(s *State, a Args) Value {
			n := 0
			for _, item := range l.Items {
				if s.equalItems(item, a.Get(0, "")) {
					n++
				}
			}
			return n
		}
	}
	if l.tuple {
		return nil
	}
	switch name {
	case "append", "extend", "insert", "pop", "remove", "reverse", "sort", "clear":
		return func(s *State, a Args) Value { return s.changeList(l, name, a) }
	case "copy":
		return func(s *State, _ Args) Value { return s.list(l) }
	}
	return nil
}

func (s *State) listIndex(l *List, a Args) Value {
	start := clampIndex(s.Int(a.Or(1, "", 0)), len(l.Items))
	end := clampIndex(s.Int(a.Or(2, "", len(l.Items))), len(l.Items))
	i := s.indexOf(l.Items[start:max(start, end)], a.Get(0, ""))
	if s.hasNoOrder(l) {
		return &Unknown{Name: "a position in a list whose order is not known"}
	}
	if i < 0 {
		s.Fail("the item is not in the list")
	}
	return start + i
}

// clampIndex brings an index, which counts from the end if it is negative, within a sequence.
func clampIndex(i, size int) int {
	if i < 0 {
		i += size
	}
	return min(max(i, 0), size)
}

func (s *State) changeList(l *List, method string, a Args) Value {
	s.checkNotFrozen(l.frozen)
	first := a.Get(0, "")
	switch method {
	case "append":
		l.Items = append(l.Items, first)
	case "extend":
		s.extend(l, first)
	case "insert":
		s.Charge(len(l.Items) / 8)
		l.Items = slices.Insert(l.Items, clampIndex(s.Int(first), len(l.Items)), a.Get(1, ""))
	case "pop":
		return s.pop(l, s.Int(a.Or(0, "", -1)))
	case "remove":
		if i := s.indexOf(l.Items, first); i >= 0 {
			l.Items = slices.Delete(l.Items, i, i+1)
		}
	case "reverse":
		s.Charge(len(l.Items))
		slices.Reverse(l.Items)
	case "sort":
		key := a.Or(-1, "key", nil)
		l.Items = s.sorted(l.Items, s.Truth(a.Get(-1, "reverse")), func(v Value) Value {
			if key == nil {
				return v
			}
			return s.Call(key, Args{Positional: []Value{v}})
		})
		l.unordered = false
	case "clear":
		l.Items = nil
	}
	return nil
}

func (s *State) extend(l *List, more Value) {
	l.unordered = l.unordered || hasRandomOrder(more)
	it, lazy := more.(*Iterator)
	if !lazy {
		l.Items = append(l.Items, s.Items(more)...)
		return
	}
	for item, ok := it.step(s); ok; item, ok = it.step(s) { // it may be reading l
		l.Items = append(l.Items, item)
	}
}

func (s *State) pop(l *List, i int) Value {
	s.NeedOrder(l)
	if i < 0 {
		i += len(l.Items)
	}
	if i < 0 || i >= len(l.Items) {
		s.Fail("there is no such item to pop")
	}
	s.Charge((len(l.Items) - i) / 8)
	v := l.Items[i]
	l.Items = slices.Delete(l.Items, i, i+1)
	return v
}

func (s *State) sorted(items []Value, reverse bool, key func(Value) Value) []Value {
	type keyed struct{ key, item Value }
	rows := make([]keyed, len(items))
	for i, item := range slices.Clone(items) { // key may change the list
		rows[i] = keyed{key(item), item}
	}
	slices.SortStableFunc(rows, func(a, b keyed) int {
		if reverse {
			return s.orderItems(b.key, a.key)
		}
		return s.orderItems(a.key, b.key)
	})
	result := make([]Value, len(rows))
	for i, row := range rows {
		result[i] = row.item
	}
	return result
}
