package resolver

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A condition that chooses a flag or a band tells little of the value that it tests. These are the kinds that tell more.

// From this many branches, a CASE that tests for equality is a table of values, and any other has bands too narrow to hide one.
const (
	manyValues = 8
	manyBands  = 32
)

// isTelling reports whether e is a constant that could be one person's value, and not a mark for a missing one.
func isTelling(e syntax.Expr) bool {
	literal, ok := uncast(e).(*syntax.Literal)
	if !ok || literal.Kind != syntax.String && literal.Kind != syntax.Number {
		return false
	}
	text := strings.ToLower(strings.TrimSpace(literal.Value))
	isSentinelDate := len(text) >= 10 && isAmong(text[:10], "0001-01-01 1753-01-01 1899-12-30 1900-01-01 1970-01-01 9999-12-31")
	return len(strings.Trim(text, "0-. ")) > 1 && !isSentinelDate && !isAmong(text, "unknown n/a na none null missing redacted deleted")
}

// matching finds the operators that are in OpOther and can test for one value.
var matching = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<>|!=|like|distinct`) })

// comparedBy returns the operands of a test for equality, or nil if e is none.
func (r *resolver) comparedBy(e *syntax.Op) []syntax.Expr {
	switch e.Op {
	case syntax.OpEq, syntax.OpIn, syntax.OpNotIn:
		return e.Args
	case syntax.OpOther:
		if len(e.Args) != 2 {
			return nil
		}
		pattern, ok := e.Args[1].(*syntax.Literal)
		after := e.Args[0].Pos().End
		if ok && !strings.Contains(pattern.Value, "%") && after <= pattern.Start && matching().MatchString(r.text[after:pattern.Start]) {
			return e.Args
		}
	}
	return nil
}

// singlesOut reports whether an operator compares something with a constant that could be one person's value.
func (r *resolver) singlesOut(e *syntax.Op) bool {
	return r.wantSources && slices.ContainsFunc(r.comparedBy(e), isTelling)
}

var emailAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-zA-Z0-9]@[\w-]+\\?\.\w`) })

// markChoice notes how much the result of a CASE, or of a function like one, tells of what it tests.
// With hasOperand, the tests are values that one operand is compared with.
func (r *resolver) markChoice(v value, hasOperand bool, tests, results []syntax.Expr) {
	var compared []syntax.Expr
	equalities := 0
	namesAddress := false
	for _, test := range tests {
		before := len(compared)
		if hasOperand {
			compared = append(compared, test)
		}
		syntax.Walk(test, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Op:
				compared = append(compared, r.comparedBy(n)...)
			case *syntax.Literal:
				namesAddress = namesAddress || strings.Contains(n.Value, "@") && emailAddress().MatchString(n.Value)
			case *syntax.Case, *syntax.Subquery: // each has its own mark
				return false
			}
			return true
		})
		if len(compared) > before {
			equalities++
		}
	}
	n := &r.nodes[v]
	n.compares = hasOperand && slices.ContainsFunc(tests, isTelling)
	n.spells = namesAddress || equalities >= manyValues || len(tests) >= manyBands || r.returnsAny(results, compared)
}

// returnsAny reports whether one of the results is a text or a column that a test compared with.
func (r *resolver) returnsAny(results, compared []syntax.Expr) bool {
	return slices.ContainsFunc(results, func(result syntax.Expr) bool {
		r.spend(len(compared))
		return slices.ContainsFunc(compared, func(e syntax.Expr) bool { return isSameValue(uncast(e), uncast(result)) })
	})
}

// isSameValue reports whether two expressions are one column, or one text that is a letter or could be a person's value.
func isSameValue(a, b syntax.Expr) bool {
	switch a := a.(type) {
	case *syntax.Literal:
		b, ok := b.(*syntax.Literal)
		isSameText := ok && a.Kind == syntax.String && strings.EqualFold(a.Value, b.Value)
		return isSameText && (len(a.Value) == 1 && a.Value != " " || isTelling(a))
	case *syntax.ColumnRef:
		b, ok := b.(*syntax.ColumnRef)
		return ok && slices.EqualFunc(a.Name, b.Name, func(x, y syntax.Ident) bool { return x.Key == y.Key })
	}
	return false
}

// markChoosingCall is markChoice for iff and decode.
func (r *resolver) markChoosingCall(v value, f callee, args []syntax.Expr) {
	var tests, results []syntax.Expr
	for i, arg := range args {
		switch {
		case f.useOf(i, len(args)) == UseOutput:
			results = append(results, arg)
		case i > 0 || f.roles != decodes:
			tests = append(tests, arg)
		}
	}
	r.markChoice(v, f.roles == decodes, tests, results)
}
