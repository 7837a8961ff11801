package python

import "github.com/govlint/govlint/internal/frontend/python/pyast"

// narrow notes what a test says of a variable that is not known, on the side where the test has the given result.
// Checking a name against a list is the usual way to make it safe for SQL.
func (e *evaluator) narrow(test pyast.Expr, holds bool) {
	switch x := test.(type) {
	case *pyast.Unary:
		if x.Op == "not" {
			e.narrow(x.X, !holds)
		}
	case *pyast.List: // assert test, message
		if len(x.Items) > 0 {
			e.narrow(x.Items[0], holds)
		}
	case *pyast.Binary:
		switch {
		case x.Op == "and" && holds, x.Op == "or" && !holds:
			e.narrow(x.X, holds)
			e.narrow(x.Y, holds)
		case x.Op == "in" && holds, x.Op == "not in" && !holds:
			e.limit(x.X, x.Y, itemsOf)
		case x.Op == "==" && holds, x.Op == "!=" && !holds:
			e.limit(x.X, x.Y, func(v value) *list { return newList(v) })
		}
	}
}

// limit gives an unknown variable the strings that another expression allows.
func (e *evaluator) limit(variable, allowed pyast.Expr, items func(value) *list) {
	name, isName := variable.(*pyast.Name)
	if _, isCall := allowed.(*pyast.Call); !isName || isCall { // a call is followed only once
		return
	}
	if _, isUnknown := e.frame.scope.vars[name.ID].(*unknown); !isUnknown {
		return
	}
	values := items(e.eval(allowed)).values()
	for _, v := range values {
		if _, known := knownText(v); !known {
			return
		}
	}
	if len(values) > 0 {
		e.set(name.ID, anyOf(values...))
	}
}
