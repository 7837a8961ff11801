package jinja

import (
	"math/big"
	"slices"
	"strings"
)

// Attr returns v.name: an attribute or else an item.
func (s *State) Attr(v Value, name string) Value {
	s.Charge(1)
	found, ok := s.attribute(v, name)
	if d, isDict := v.(*Dict); isDict && !ok {
		found, ok = s.dictField(d, name)
	}
	if !ok {
		return Undefined{Name: name}
	}
	return found
}

// dictField is dictItem for a name in the template, which it need not copy to the heap.
func (s *State) dictField(d *Dict, name string) (Value, bool) {
	if i := d.findName(name); i >= 0 {
		return d.values[i], true
	}
	if d == nil || !d.hasUnknownKey {
		return nil, false
	}
	return s.dictItem(d, name)
}

// attribute is Python's getattr.
func (s *State) attribute(v Value, name string) (Value, bool) {
	var method Func
	switch v := v.(type) {
	case *Dict:
		method = dictMethod(v, name)
	case *List:
		if i := slices.Index([]string{"grouper", "list"}, name); v.group && i >= 0 {
			return v.Items[i], true
		}
		method = listMethod(v, name)
	case string, taggedString:
		method = s.stringMethod(v, name)
	case *Set:
		method = setMethod(v, name)
	case *Object:
		if v.Attr != nil {
			return v.Attr(s, name), true
		}
	case *loopVariable:
		return v.attr(s, name), true
	case *namespace:
		found, ok := s.dictField(v.fields, name)
		return found, ok && !strings.HasPrefix(name, "_") // the sandbox hides those
	case *Unknown:
		return v.deriveWithGuess(s, "."+name, func(guess Value) Value { return s.Attr(guess, name) }), true
	case Undefined:
		if v.global {
			v.Name += "." + name
		}
		return s.useUndefined(v), true
	default:
		found := s.rareAttribute(v, name)
		return found, found != nil
	}
	return method, method != nil
}

// rareAttribute returns nil for an attribute that v lacks.
func (s *State) rareAttribute(v Value, name string) Value {
	switch v := v.(type) {
	case bool, int, *big.Int, float64:
		return s.numberAttr(v, name)
	case *Macro:
		return v.attr(s, name)
	case intRange:
		if i := slices.Index([]string{"start", "stop", "step"}, name); i >= 0 {
			return []int{v.start, v.stop, v.step}[i]
		}
		if method := listMethod(NewTuple(s.Items(v)...), name); method != nil {
			return method
		}
	case *view:
		if name == "isdisjoint" && isSetLike(v) {
			return Func(func(s *State, a Args) Value { return s.disjoint(v, a.Get(0, "")) })
		}
		s.refuseAttr(name, "mapping")
	case *Iterator:
		s.refuseAttr(name, "send throw close gi_running gi_yieldfrom")
	case byteString:
		if name != "decode" {
			s.unsupported("the attribute " + name + " of bytes")
		}
		return Func(func(s *State, a Args) Value { return s.recode(string(v), a) })
	}
	return nil
}

// refuseAttr stops at an attribute that Python has and this package does not.
func (s *State) refuseAttr(name, names string) {
	if slices.Contains(strings.Fields(names), name) {
		s.unsupported("the attribute " + name)
	}
}

// item returns v[key]: an item or else an attribute.
func (s *State) item(v, key Value) Value {
	s.Charge(1)
	if found, ok := s.lookupItem(v, key); ok {
		return found
	}
	name, isName := AsString(key)
	if !isName {
		return Undefined{Name: "item"}
	}
	if found, ok := s.attribute(v, name); ok {
		return found
	}
	return Undefined{Name: name}
}

// lookupItem is Python's getitem.
func (s *State) lookupItem(v, key Value) (Value, bool) {
	switch v := v.(type) {
	case *Dict:
		return s.dictItem(v, key)
	case *Unknown:
		return v.deriveWithGuess(s, "["+s.Text(label(key))+"]", func(guess Value) Value { return s.item(guess, key) }), true
	case Undefined:
		return s.useUndefined(v), true
	}
	if u, ok := key.(*Unknown); ok {
		return s.Opaque("["+u.derive("]").Name, v), true
	}
	if o, ok := v.(*Object); ok && o.Item != nil {
		found := o.Item(s, key)
		return found, Defined(found)
	}
	i, isIndex := asInt(key)
	if !isIndex || !isSequence(v) {
		return nil, false
	}
	if text, _ := v.(string); placeholderIn(text) != "" {
		return Veiled(text).derive("[" + Str(i) + "]"), true
	}
	if text, _ := v.(string); s.IsApproximate(text) {
		return Approximately(text, Str(i), nil), true
	}
	items := s.indexable(v)
	if i < 0 {
		i += len(items)
	}
	if i < 0 || i >= len(items) {
		return nil, false
	}
	if isMarkup(v) {
		return markup(Str(items[i])), true
	}
	return items[i], true
}

func isSequence(v Value) bool {
	switch v.(type) {
	case *List, string, taggedString, byteString, intRange:
		return true
	}
	return false
}

func (s *State) indexable(v Value) []Value {
	if l, ok := v.(*List); ok {
		return l.Items
	}
	return s.Items(v)
}

func (s *State) slice(v, from, to, by Value) Value {
	if _, isText := v.(string); isText { // a position that find gave is right for this text
		from, to = knownLength(from), knownLength(to)
	}
	if firstUnknown(from, to, by) != nil {
		return v // all of it is the cautious answer
	}
	if u, ok := v.(*Unknown); ok {
		return u.deriveWithGuess(s, "["+label(from)+":"+label(to)+"]", func(guess Value) Value {
			return s.slice(guess, from, to, by)
		})
	}
	isBound := func(bound Value) bool { return bound == nil || asBigInt(bound) != nil }
	if !isSequence(v) || !all([]Value{from, to, by}, isBound) {
		return Undefined{Name: "a slice of " + typeName(v)}
	}
	if text, ok := AsString(v); ok {
		part := s.sliceText(text, from, to, by)
		if s.cutsApproximation(text, part) {
			return Approximately(text, part, nil)
		}
		return keepMarkup(v, part)
	}
	items := s.Items(v)
	r := s.sliceRange(len(items), from, to, by)
	switch v := v.(type) {
	case intRange:
		return intRange{start: v.start + r.start*v.step, stop: v.start + r.stop*v.step, step: v.step * r.step}
	case byteString:
		return byteString(pick([]byte(v), r))
	case *List:
		if r.size() < len(items) && s.hasNoOrder(v) {
			if r.start == 0 {
				return v
			}
			return &List{Items: []Value{anyColumn()}, tuple: v.tuple}
		}
		return &List{Items: pick(items, r), tuple: v.tuple, unordered: v.unordered}
	}
	return nil
}

func (s *State) sliceText(text string, from, to, by Value) string {
	s.Charge(len(text) / 4)
	runes := []rune(text)
	r := s.sliceRange(len(runes), from, to, by)
	if holdsUnknown(text) && placeholderIn(text) == "" {
		if r.step != 1 || splitsPlaceholder(runes, r.start) || splitsPlaceholder(runes, r.stop) {
			return Placeholder(text)
		}
	}
	return Uncut(text, string(pick(runes, r)))
}

func pick[T any](items []T, r intRange) []T {
	picked := make([]T, r.size())
	for i := range picked {
		picked[i] = items[r.start+i*r.step]
	}
	return picked
}

// sliceRange returns the positions that a slice takes from a sequence.
func (s *State) sliceRange(size int, from, to, by Value) intRange {
	r := intRange{start: 0, stop: size, step: 1}
	if by != nil {
		r.step = min(max(s.Int(by), -MaxOutput), MaxOutput)
	}
	lowest := 0
	highest := size
	switch {
	case r.step == 0:
		s.Fail("the step of a slice cannot be zero")
	case r.step < 0:
		lowest = -1
		highest = size - 1
		r.start = highest
		r.stop = lowest
	}
	bound := func(given Value, fallback int) int {
		if given == nil {
			return fallback
		}
		i := s.Int(given)
		if i < 0 {
			i += size
		}
		return min(max(i, lowest), highest)
	}
	return intRange{start: bound(from, r.start), stop: bound(to, r.stop), step: r.step}
}

// getter returns what reads an attribute that is written with dots, as filters take them.
// Unless fallback is nil, it stands for any part that is undefined.
func (s *State) getter(path, fallback Value) func(Value) Value {
	var keys []Value
	if text, ok := AsString(path); ok {
		for key := range strings.SplitSeq(text, ".") {
			keys = append(keys, indexOrName(key))
		}
	} else if path != nil {
		keys = []Value{path}
	}
	return func(v Value) Value {
		for _, key := range keys {
			v = s.item(v, key)
			if fallback != nil && !Defined(v) {
				v = fallback
			}
		}
		return v
	}
}

func indexOrName(key string) Value {
	if key != "" && strings.Trim(key, "0123456789") == "" {
		n, _ := ParseInt(key, 10)
		return n
	}
	return key
}
