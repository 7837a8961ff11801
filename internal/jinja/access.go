package jinja

import (
	"slices"
	"strings"
)

// Items returns what a loop over v visits. The caller must not change the result.
func (s *State) Items(v Value) []Value {
	var items []Value
	switch v := v.(type) {
	case *List:
		items = v.Items
	case *Dict:
		items = slices.Clone(v.keys)
	case string:
		s.Charge(len(v))
		for _, r := range v {
			items = append(items, string(r))
		}
	case *Unknown:
		switch v.Guess.(type) {
		case *List, *Dict:
			return s.Items(v.Guess)
		}
		items = v.items()
	case Undefined:
		if v.global {
			s.failUndefined(v)
		}
	default:
		s.Fail("cannot loop over %s", describe(v))
	}
	s.Charge(len(items))
	return items
}

// Attr returns v.name: an attribute or else an item.
func (s *State) Attr(v Value, name string) Value {
	s.Charge(1)
	var method Func
	switch v := v.(type) {
	case *Object:
		if v.Attr != nil {
			return v.Attr(s, name)
		}
	case *Dict:
		if method = dictMethod(v, name); method == nil {
			return s.item(v, name)
		}
	case *List:
		if v.tuple && len(v.Items) == 2 && (name == "grouper" || name == "list") { // a pair from groupby
			return v.Items[slices.Index([]string{"grouper", "list"}, name)]
		}
		method = listMethod(v, name)
	case string:
		method = stringMethod(v, name)
	case *Unknown:
		return v.guessing(s, "."+name, func(guess Value) Value { return s.Attr(guess, name) })
	case Undefined:
		if v.global {
			v.Name += "." + name
		}
		s.failUndefined(v)
	}
	if method != nil {
		return method
	}
	return Undefined{Name: name}
}

// item returns v[key]: an item or else an attribute.
func (s *State) item(v, key Value) Value {
	s.Charge(1)
	if u, ok := v.(*Unknown); ok {
		return u.guessing(s, "["+s.Text(label(key))+"]", func(guess Value) Value { return s.item(guess, key) })
	}
	if d, ok := v.(*Dict); ok {
		if found, ok := s.dictItem(d, key); ok {
			return found
		}
		return Undefined{Name: Str(key)}
	}
	if u, ok := key.(*Unknown); ok {
		return &Unknown{Name: "[" + u.derive("]").Name}
	}
	i, isIndex := whole(key)
	switch v.(type) {
	case *List, string:
		if isIndex {
			if text, _ := v.(string); placeholderIn(text) != "" {
				return Veiled(text).derive("[" + Str(i) + "]")
			}
			items := s.indexable(v)
			if i < 0 {
				i += len(items)
			}
			return itemAt(items, i)
		}
	}
	return s.Attr(v, Str(key))
}

func (s *State) indexable(v Value) []Value {
	if l, ok := v.(*List); ok {
		return l.Items
	}
	return s.Items(v)
}

// dictItem looks a key up. An unknown key may be any of the dict's keys, or none.
func (s *State) dictItem(d *Dict, key Value) (Value, bool) {
	if text, _ := key.(string); firstUnknown(key) == nil && !strings.EqualFold(text, Others) {
		return d.Lookup(key)
	}
	for k, v := range d.All() {
		if s.Equal(key, k) {
			return v, true
		}
	}
	return nil, false
}

func (s *State) slice(v, from, to, by Value) Value {
	if u := firstUnknown(from, to, by); u != nil {
		return v // all of it is the cautious answer
	}
	if u, ok := v.(*Unknown); ok {
		return u.guessing(s, "[:]", func(guess Value) Value { return s.slice(guess, from, to, by) })
	}
	items, step := s.Items(v), 1
	if by != nil {
		step = min(max(s.integer(by), -MaxOutput), MaxOutput)
	}
	if step == 0 {
		s.Fail("the step of a slice cannot be zero")
	}
	lowest, highest := 0, len(items)
	start, stop := lowest, highest
	if step < 0 {
		lowest, highest = -1, len(items)-1
		start, stop = highest, lowest
	}
	bound := func(given Value, fallback int) int {
		if given == nil {
			return fallback
		}
		i := s.integer(given)
		if i < 0 {
			i += len(items)
		}
		return min(max(i, lowest), highest)
	}
	var picked []Value
	start = bound(from, start)
	for i, end := start, bound(to, stop); step > 0 && i < end || step < 0 && i > end; i += step {
		picked = append(picked, items[i])
	}
	if l, ok := v.(*List); ok {
		if len(picked) < len(items) && endsInOthers(items) { // the real order is not known
			if start == 0 {
				return v
			}
			picked = []Value{anyColumn()}
		}
		return &List{Items: picked, tuple: l.tuple}
	}
	return Uncut(Str(v), s.join(picked, ""))
}

func (s *State) join(items []Value, separator string) string {
	var b strings.Builder
	for i, item := range items {
		if i > 0 {
			b.WriteString(separator)
		}
		if b.WriteString(Str(item)); b.Len() > MaxOutput {
			break
		}
	}
	s.reserve(b.Len())
	return b.String()
}

// attrPath follows an attribute written with dots, as filters take them.
func (s *State) attrPath(v, path Value) Value {
	text, ok := path.(string)
	if !ok {
		return s.item(v, path)
	}
	for part := range strings.SplitSeq(text, ".") {
		if n, ok := toNumber(part).(int); ok {
			v = s.item(v, n)
		} else {
			v = s.item(v, part)
		}
	}
	return v
}
