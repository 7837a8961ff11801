package sqlmesh

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// holds decides the condition of a macro. One that a run could decide otherwise is taken both ways, on different paths.
func (e *expander) holds(written tokens, in scope) bool {
	condition := e.expand(written, in)
	result, known := evaluate(condition.solid(), 0)
	most := constant
	for _, t := range condition {
		most = max(most, t.certainty)
	}
	// Inside a loop the same text is another test for each item.
	test := written.trim().String()
	if in != nil {
		test = condition.trim().String()
	}
	switch {
	case !known || most == varying:
		return e.state.Decide(test, true)
	case most == configured && in == nil:
		e.overridable = append(e.overridable, test)
		return e.state.Decide(test, result)
	}
	return result
}

// evaluate works out a condition on constants, and reports whether it could. The tokens hold no spaces.
func evaluate(ts tokens, depth int) (result, known bool) {
	if depth > maxDepth || len(ts) == 0 {
		return false, false
	}
	for _, connective := range []string{"or", "and"} {
		parts := ts.split(connective)
		if len(parts) < 2 {
			continue
		}
		decisive := connective == "or"
		known = true
		for _, part := range parts {
			value, ok := evaluate(part, depth+1)
			if ok && value == decisive {
				return decisive, true
			}
			known = known && ok
		}
		return !decisive, known
	}
	if ts[0].is("not") {
		result, known = evaluate(ts[1:], depth+1)
		return !result, known
	}
	if inner, ok := ts.inside(); ok && ts[0].is("(") {
		return evaluate(inner, depth+1)
	}
	if left, list, ok := ts.cut("in"); ok {
		return isAmong(left, list)
	}
	for _, operator := range []string{"=", "==", "!=", "<>", "<", "<=", ">", ">="} {
		if left, right, ok := ts.cut(operator); ok {
			order, known := compare(left, right)
			return satisfies(operator, order), known
		}
	}
	value, known := scalarOf(ts)
	return value != scalar{} && value != scalar{isText: true}, known
}

func isAmong(left, list tokens) (result, known bool) {
	negated := left.at(len(left) - 1).is("not")
	if negated {
		left = left[:len(left)-1]
	}
	known = list.at(0).nesting() == 1
	for _, item := range list.items() {
		order, ok := compare(left, item)
		result = result || ok && order == 0
		known = known && ok
	}
	return result != negated, known
}

func satisfies(operator string, order int) bool {
	switch {
	case operator == "!=" || operator == "<>":
		return order != 0
	case order == 0:
		return strings.Contains(operator, "=")
	case order < 0:
		return operator[0] == '<'
	}
	return operator[0] == '>'
}

// A scalar is a string or a number. As in Python, true is 1.
type scalar struct {
	isText bool
	text   string
	number float64
}

func scalarOf(ts tokens) (scalar, bool) {
	if len(ts) == 1 && ts[0].kind == quotedText {
		return scalar{isText: true, text: ts[0].bare()}, true
	}
	if i := slices.Index([]string{"false", "true"}, strings.ToLower(ts.String())); i >= 0 {
		return scalar{number: float64(i)}, true
	}
	number, err := strconv.ParseFloat(ts.String(), 64)
	return scalar{number: number}, err == nil && strings.ContainsAny(ts.String(), "0123456789")
}

func compare(left, right tokens) (order int, known bool) {
	a, leftKnown := scalarOf(left)
	b, rightKnown := scalarOf(right)
	return cmp.Or(cmp.Compare(a.text, b.text), cmp.Compare(a.number, b.number)), leftKnown && rightKnown && a.isText == b.isText
}
