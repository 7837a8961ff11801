package jinja

// A view is what a dict's keys, values or items returns. It sees the dict change.
type view struct {
	dict *Dict
	part part
}

type part string

const (
	keysPart   part = "keys"
	valuesPart part = "values"
	itemsPart  part = "items"
)

func (v *view) at(i int) (Value, bool) {
	switch {
	case i < 0 || i >= v.dict.Len():
		return nil, false
	case v.part == keysPart:
		return v.dict.keys[i], true
	case v.part == valuesPart:
		return v.dict.values[i], true
	}
	return NewTuple(v.dict.keys[i], v.dict.values[i]), true
}

func (v *view) items() []Value {
	items := make([]Value, v.dict.Len())
	for i := range items {
		items[i], _ = v.at(i)
	}
	return items
}

func (v *view) walk() Next {
	i := -1
	size := v.dict.Len()
	return func(s *State) (Value, bool) {
		s.Charge(1)
		if v.dict.Len() != size && i < size {
			s.Fail("a dict changes its size during a loop over it")
		}
		i++
		if i >= size {
			return nil, false
		}
		return v.at(i)
	}
}
