package jinja

import "math/big"

// predicate applies the test that follows "is".
func (s *State) predicate(name string, v Value, a Args) bool {
	s.Charge(1)
	if op := comparisonNamed(name); op != "" {
		return s.compare(op, v, a.Get(0, "seq"))
	}
	if name == "defined" || name == "undefined" {
		return s.isDefined(v) == (name == "defined")
	}
	u, unknown := v.(*Unknown)
	if holds, ok := hasType(name, guessOf(v)); ok {
		if unknown && u.Guess == nil {
			return s.Decide(u.Name+" is "+name, name != "none")
		}
		return holds
	}
	test := valueTest(name)
	switch {
	case test == nil:
		s.Fail("there is no test %q", name)
	case unknown:
		guess := u.deriveWithGuess(s, "", func(guess Value) Value { return test(s, guess, a) }).Guess
		return s.Decide(u.Name+" is "+name+a.String(), guess != false)
	}
	return test(s, v, a)
}

func (s *State) isDefined(v Value) bool {
	if u, ok := v.(*Unknown); ok && u.Optional {
		return s.Decide(u.Name+" is defined", true)
	}
	if o, ok := v.(*Object); ok && o.Optional != "" {
		return s.Decide(o.Optional+" is defined", true)
	}
	return Defined(v)
}

func comparisonNamed(name string) string {
	switch name {
	case "==", "!=", "<", "<=", ">", ">=", "in":
		return name
	case "eq", "equalto":
		return "=="
	case "ne":
		return "!="
	case "lt", "lessthan":
		return "<"
	case "le":
		return "<="
	case "gt", "greaterthan":
		return ">"
	case "ge":
		return ">="
	}
	return ""
}

// hasType applies a test of type. Its second result is false for any other name.
func hasType(name string, v Value) (holds, ok bool) {
	object, _ := v.(*Object)
	_, isDict := v.(*Dict)
	switch name {
	case "none":
		holds = v == nil
	case "string":
		_, holds = AsString(v)
	case "mapping":
		holds = isDict || (object != nil && object.Mapping)
	case "iterable":
		holds = Iterable(v)
	case "sequence":
		holds = isSequence(v) || isDict || !Defined(v) || (object != nil && object.Mapping)
	case "number":
		holds = isNumber(v)
	case "boolean":
		_, holds = v.(bool)
	case "integer":
		switch v.(type) {
		case int, *big.Int:
			holds = true
		}
	case "float":
		_, holds = v.(float64)
	case "escaped":
		holds = isMarkup(v)
	case "callable":
		switch v.(type) {
		case Func, *Macro, *loopVariable, Undefined:
			holds = true
		default:
			holds = object != nil && object.Call != nil
		}
	default:
		return false, false
	}
	return holds, true
}

// valueTest returns nil if there is no such test.
func valueTest(name string) func(*State, Value, Args) bool {
	switch name {
	case "true", "false":
		return func(s *State, v Value, _ Args) bool { return s.same(name == "true", v) }
	case "sameas":
		return func(s *State, v Value, a Args) bool { return s.same(v, a.Get(0, "other")) }
	case "odd":
		return func(s *State, v Value, _ Args) bool { return s.Equal(s.arithmetic("%", v, 2), 1) }
	case "even":
		return func(s *State, v Value, _ Args) bool { return s.Equal(s.arithmetic("%", v, 2), 0) }
	case "divisibleby":
		return func(s *State, v Value, a Args) bool { return s.Equal(s.arithmetic("%", v, a.Get(0, "num")), 0) }
	case "lower", "upper":
		return func(s *State, v Value, _ Args) bool {
			if _, isFunction := v.(Func); isFunction {
				s.unsupported("the text of a function")
			}
			return s.Truth(textTest("is"+name)(s, s.Text(v), Args{}))
		}
	case "filter":
		return func(_ *State, v Value, _ Args) bool { return filterNamed(Str(v)) != nil }
	case "test":
		return func(_ *State, v Value, _ Args) bool {
			name := Str(v)
			_, ofType := hasType(name, nil)
			return ofType || comparisonNamed(name) != "" || valueTest(name) != nil || name == "defined" || name == "undefined"
		}
	}
	return nil
}
