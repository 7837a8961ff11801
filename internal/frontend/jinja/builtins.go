package jinja

// A namespace holds attributes that a loop can set for the code after it.
type namespace struct{ fields *Dict }

// builtin returns one of the language's own functions, or nil.
func builtin(name string) Value {
	switch name {
	case "return":
		return Func(returnValue)
	case "range":
		return Func(rangeOf)
	case "dict":
		return class("dict", "dict", newDict, func(s *State, attr string) Value {
			if attr != "fromkeys" {
				s.unsupported("dict." + attr)
			}
			return Func(fromKeys)
		})
	case "namespace":
		return class(name, "jinja2.utils.Namespace", newNamespace, nil)
	case "joiner":
		return class(name, "jinja2.utils.Joiner", newJoiner, nil)
	case "cycler":
		return class(name, "jinja2.utils.Cycler", newCycler, nil)
	case "lipsum", "self":
		return &Unknown{Name: name}
	}
	return nil
}

func class(name, path string, construct Func, attr func(*State, string) Value) *Object {
	text := "<class '" + path + "'>"
	if attr == nil {
		attr = func(s *State, attr string) Value {
			s.unsupported(name + "." + attr)
			return nil
		}
	}
	return &Object{Text: text, Repr: text, ByText: true, Call: construct, Attr: attr}
}

func returnValue(s *State, a Args) Value {
	s.flow = returning
	s.returned = a.Or(0, "data", nil)
	return ""
}

func newDict(s *State, a Args) Value {
	d := &Dict{}
	s.update(d, a)
	return d
}

func newNamespace(s *State, a Args) Value {
	fields := &Dict{}
	s.update(fields, a)
	return &namespace{fields}
}

func newJoiner(_ *State, a Args) Value {
	separator := a.Or(0, "sep", ", ")
	used := false
	return &Object{
		Call: func(*State, Args) Value {
			if used {
				return separator
			}
			used = true
			return ""
		},
		Attr: func(_ *State, name string) Value {
			switch name {
			case "sep":
				return separator
			case "used":
				return used
			}
			return Undefined{Name: name}
		},
	}
}

func newCycler(s *State, a Args) Value {
	items := a.Positional
	position := 0
	if len(items) == 0 {
		s.Fail("a cycler needs at least one item")
	}
	return &Object{Attr: func(_ *State, name string) Value {
		switch name {
		case "current":
			return items[position]
		case "items":
			return NewTuple(items...)
		case "pos":
			return position
		case "next":
			return Func(func(*State, Args) Value {
				item := items[position]
				position = (position + 1) % len(items)
				return item
			})
		case "reset":
			return Func(func(*State, Args) Value {
				position = 0
				return nil
			})
		}
		return Undefined{Name: name}
	}}
}
