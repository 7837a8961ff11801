package jinja

import "strings"

// predicate applies the test that follows "is".
func (s *State) predicate(name string, v Value, a Args) bool {
	s.Charge(1)
	other := a.Get(0, "")
	if op := comparisonNamed(name); op != "" {
		return s.compare(op, v, other)
	}
	if name == "defined" || name == "undefined" {
		return Defined(v) == (name == "defined")
	}
	if u, ok := v.(*Unknown); ok {
		if u.Guess != nil {
			return s.predicate(name, u.Guess, a)
		}
		return s.Decide(u.Name+" is "+name, name != "none")
	}
	switch name {
	case "sameas":
		return describe(v) == describe(other) && s.Equal(v, other)
	case "odd":
		return s.integer(v)%2 != 0
	case "even":
		return s.integer(v)%2 == 0
	case "divisibleby":
		return s.Equal(s.calculate("%", v, other), 0)
	case "lower":
		return isCased(s.Text(v), strings.ToLower, strings.ToUpper)
	case "upper":
		return isCased(s.Text(v), strings.ToUpper, strings.ToLower)
	case "true", "false":
		b, ok := v.(bool)
		return ok && b == (name == "true")
	case "none", "boolean", "integer", "float", "number", "string", "mapping", "sequence", "iterable", "callable":
		return strings.Contains(typeTests(v), name)
	}
	s.Fail("there is no test %q", name)
	return false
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

// typeTests lists the tests of type that v passes.
func typeTests(v Value) string {
	switch v := v.(type) {
	case nil:
		return "none"
	case bool:
		return "boolean number"
	case int:
		return "integer number"
	case float64:
		return "float number"
	case string:
		return "string sequence iterable"
	case *List, Undefined:
		return "sequence iterable"
	case *Dict:
		return "mapping sequence iterable"
	case *Object:
		if v.Call == nil {
			return "mapping" // dbt's relations are, and dbt_utils checks for it
		}
	}
	return "callable"
}
