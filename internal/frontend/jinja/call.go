package jinja

// Args are the arguments of a call.
type Args struct {
	Positional []Value
	Named      *Dict  // nil when there are none
	Caller     *Macro // the body of a call block
}

// Lookup returns the argument at position i or, failing that, with the given name. A negative i allows only the name.
func (a Args) Lookup(i int, name string) (Value, bool) {
	if i >= 0 && i < len(a.Positional) {
		return a.Positional[i], true
	}
	if at := a.Named.findName(name); at >= 0 {
		return a.Named.values[at], true
	}
	return nil, false
}

// Get is Lookup, but returns Undefined for an argument that is not given.
func (a Args) Get(i int, name string) Value {
	if v, ok := a.Lookup(i, name); ok {
		return v
	}
	return Undefined{Name: name}
}

// Or is Lookup with a default.
func (a Args) Or(i int, name string, fallback Value) Value {
	if v, ok := a.Lookup(i, name); ok {
		return v
	}
	return fallback
}

// From drops the first n positional arguments.
func (a Args) From(n int) Args {
	a.Positional = a.Positional[min(n, len(a.Positional)):]
	return a
}

// Unknown returns the first argument that is not known, or nil.
func (a Args) Unknown() *Unknown {
	if u := firstUnknown(a.Positional...); u != nil || a.Named == nil {
		return u
	}
	return firstUnknown(a.Named.values...)
}

// String writes the arguments into the name of an unknown.
func (a Args) String() string {
	text := "("
	for i, v := range a.Positional {
		if i > 0 {
			text += ", "
		}
		text = shortened(text + label(v))
	}
	for name, v := range a.Named.All() {
		text = shortened(text + ", " + Str(name) + "=" + label(v))
	}
	return text + ")"
}

type (
	// An argument's name is empty if it is positional, and * or ** if it is spread.
	argument struct {
		name  string
		value expr
	}
	arguments []argument
)

func (args arguments) eval(s *State) Args {
	var a Args
	if len(args) > 0 && args[0].name == "" {
		a.Positional = make([]Value, 0, len(args))
	}
	for i, arg := range args {
		v := arg.value(s)
		if arg.name != "" && arg.name != "*" && a.Named == nil {
			a.Named = &Dict{}
			a.Named.Grow(len(args) - i)
		}
		switch arg.name {
		case "":
			a.Positional = append(a.Positional, v)
		case "*":
			a.Positional = append(a.Positional, s.Items(v)...)
		case "**":
			a.Named.Update(s.dict(v))
		default:
			a.Named.Set(arg.name, v)
		}
	}
	return a
}

// Call calls a macro or a function.
func (s *State) Call(f Value, a Args) Value {
	if s.flow == returning {
		return ""
	}
	s.Charge(2)
	switch f := f.(type) {
	case Func:
		return f(s, a)
	case *Macro:
		return f.call(s, a)
	case *Object:
		if f.Call != nil {
			return f.Call(s, a)
		}
	case *loopVariable:
		return f.recurse(s, a)
	case *Unknown:
		result := f.deriveWithGuess(s, s.Text(a.String()), func(guess Value) Value { return s.Call(guess, a) })
		result.inheritPlaceholder(s, a)
		return result
	case Undefined:
		return s.useUndefined(f)
	}
	s.Fail("cannot call %s", typeName(f))
	return nil
}

// callMethod calls the attribute name of v. The two commonest methods are called directly, to avoid making a closure.
func (s *State) callMethod(v Value, name string, args arguments) Value {
	switch v := v.(type) {
	case *Dict:
		if name == "get" {
			s.Charge(2)
			return s.dictGet(v, args.eval(s))
		}
	case *List:
		onePositional := len(args) == 1 && args[0].name == ""
		if name == "append" && !v.tuple && onePositional {
			item := args[0].value(s)
			s.Charge(2)
			s.checkNotFrozen(v.frozen)
			if s.flow != returning {
				v.Items = append(v.Items, item)
			}
			return nil
		}
	}
	return s.Call(s.Attr(v, name), args.eval(s))
}
