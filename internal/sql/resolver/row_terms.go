package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A term is a part of a WHERE or ON clause: all or any of some parts, or one test. The zero term says nothing that is understood.
type term struct {
	all, any []term
	test     Condition
	span     parser.Span
	// owner is the rows whose columns the test names, or nil if it names none.
	owner *rowSet
	// rejectsNulls is set when the test fails if all of the owner's columns are NULL.
	rejectsNulls bool
}

// about returns what the term demands of some rows.
func (t *term) about(rows *rowSet) (known Condition, rejectsNulls bool) {
	if t.test.Test != "" && (t.owner == rows || t.owner == nil) {
		return t.test, t.rejectsNulls
	}
	var parts []Condition
	rejecting := 0
	for _, list := range [...][]term{t.all, t.any} {
		for i := range list {
			part, rejects := list[i].about(rows)
			if rejects {
				rejecting++
			}
			if !part.IsZero() {
				parts = append(parts, part)
			}
		}
	}
	switch {
	case len(t.any) == 0:
		return allOf(parts), rejecting > 0
	case len(parts) < len(t.any):
		return Condition{}, false
	}
	return anyOf(parts, t.span), rejecting == len(t.any)
}

// A clauseMark is how far resolving had come when a clause began.
type clauseMark struct{ node, access int }

func (r *resolver) markClause() clauseMark { return clauseMark{len(r.nodes), len(r.out.Tables)} }

// A termReader reads a clause that has just been resolved.
type termReader struct {
	*resolver
	sc   *scope
	mark clauseMark
	// tests counts the tests that were understood.
	tests int
	// mentions maps the names in the clause to their values, once a subquery needs that.
	mentions map[syntax.Span]value
}

// term reads e or, with negated, NOT e.
func (t *termReader) term(e syntax.Expr, negated bool) term {
	op, ok := e.(*syntax.Op)
	if !ok || len(op.Args) == 0 {
		return t.truth(e, e.Pos(), !negated)
	}
	first := op.Args[0].Pos()
	last := op.Args[len(op.Args)-1].Pos()
	before := t.gap(op.Start, first.Start)
	after := t.gap(last.End, op.End)
	switch {
	case len(op.Args) == 1 && before == "not" && after == "":
		return t.term(op.Args[0], !negated)
	case before != "":
	case len(op.Args) == 1:
		return t.postfix(op, after, negated)
	case after != "":
	case op.Op == syntax.OpAnd || op.Op == syntax.OpOr:
		return t.junction(op, negated)
	case op.Op == syntax.OpIn || op.Op == syntax.OpNotIn:
		return t.membership(op, negated)
	case len(op.Args) == 2:
		return t.comparison(op, t.gap(first.End, last.Start), negated)
	}
	return t.verbatim(op, negated, op.Op == syntax.OpBetween)
}

func (t *termReader) junction(op *syntax.Op, negated bool) term {
	parts := make([]term, len(op.Args))
	for i, arg := range op.Args {
		// XOR is parsed as OR is, and what || means depends on a setting.
		if i > 0 && !isAmong(t.gap(op.Args[i-1].Pos().End, arg.Pos().Start), "and or &&") {
			return t.verbatim(op, negated, false)
		}
		parts[i] = t.term(arg, negated)
	}
	return junctionOf(parts, op.Span, (op.Op == syntax.OpAnd) != negated)
}

func junctionOf(parts []term, at syntax.Span, needsAll bool) term {
	if needsAll {
		return term{all: parts}
	}
	return term{any: parts, span: parser.Span(at)}
}

// maxListed bounds the constants of an IN list that are taken one by one.
const maxListed = 1000

// membership reads x IN (1, 2) as x = 1 OR x = 2, so that a shorter list implies a longer one.
func (t *termReader) membership(op *syntax.Op, negated bool) term {
	subject, list := op.Args[0], op.Args[1:]
	if len(list) == 0 || t.operand(subject).unclear {
		return term{}
	}
	words := t.gap(subject.Pos().End, list[0].Pos().Start)
	if len(list) > maxListed || words != "in" && words != "not in" || slices.ContainsFunc(list, isComputed) {
		return t.verbatim(op, negated, op.Op == syntax.OpIn)
	}
	excludes := (words == "not in") != negated
	operator := "="
	if excludes {
		operator = "<>"
	}
	parts := make([]term, len(list))
	for i, item := range list {
		parts[i] = t.compare(subject, operator, item, op.Span)
	}
	return junctionOf(parts, op.Span, excludes)
}

func (t *termReader) postfix(op *syntax.Op, words string, negated bool) term {
	subject := op.Args[0]
	isNull := words == "is null" || words == "isnull"
	switch {
	case isNull || words == "is not null" || words == "notnull" || words == "not null":
		if isNull != negated {
			return t.test(op.Span, t.operand(subject), "is null", phrase{}, false)
		}
		return t.test(op.Span, t.operand(subject), "is not null", phrase{}, true)
	case !negated && (words == "is true" || words == "is false"):
		return t.truth(subject, op.Span, words == "is true")
	}
	return t.verbatim(op, negated, false)
}

func (t *termReader) comparison(op *syntax.Op, operator string, negated bool) term {
	left, right := op.Args[0], op.Args[1]
	switch operator {
	case "=", "==", "<>", "!=":
		if (operator == "=" || operator == "==") != negated {
			return t.compare(left, "=", right, op.Span)
		}
		return t.compare(left, "<>", right, op.Span)
	case "<", "<=":
		if !negated {
			return t.compare(left, operator, right, op.Span)
		}
	case ">", ">=":
		if !negated {
			return t.compare(right, strings.Replace(operator, ">", "<", 1), left, op.Span)
		}
	}
	return t.verbatim(op, negated, operator == "like" || operator == "ilike" || operator == "= any")
}

func (t *termReader) compare(left syntax.Expr, operator string, right syntax.Expr, at syntax.Span) term {
	symmetric := operator == "=" || operator == "<>"
	if _, ok := truthValue(left); ok && symmetric {
		left, right = right, left
	}
	if value, ok := truthValue(right); ok && symmetric {
		return t.truth(left, at, value == (operator == "="))
	}
	a := t.operand(left)
	if a.unclear {
		return term{}
	}
	b := t.operand(right)
	if symmetric && a.follows(&b) {
		a, b = b, a
	}
	return t.test(at, a, operator, b, true)
}

func truthValue(e syntax.Expr) (value, ok bool) {
	word, ok := e.(*syntax.Literal)
	if !ok || word.Kind != syntax.Word {
		return false, false
	}
	return word.Value == "true", word.Value == "true" || word.Value == "false"
}

// truth reads the test that e is true, or is false.
func (t *termReader) truth(e syntax.Expr, at syntax.Span, want bool) term {
	if !want {
		return t.test(at, t.operand(e), "is false", phrase{}, true)
	}
	// A NULL is not true, with or without coalesce(x, false).
	if call, ok := e.(*syntax.Call); ok && len(call.Name) == 1 && len(call.Args) == 2 && isAmong(call.Name[0].Key, "coalesce ifnull nvl") && !t.functions[call.Name[0].Key] {
		if value, ok := truthValue(call.Args[1]); ok && !value {
			e = call.Args[0]
		}
	}
	return t.test(at, t.operand(e), "is true", phrase{}, true)
}

// verbatim reads a test that equals only one of the same words. needsSubject says that it fails if its first operand is NULL.
func (t *termReader) verbatim(op *syntax.Op, negated, needsSubject bool) term {
	subject := t.operand(op.Args[0])
	if subject.unclear {
		return term{}
	}
	whole := t.operand(op)
	if negated {
		return t.test(op.Span, whole, "is false", phrase{}, false)
	}
	whole.isColumn = needsSubject && subject.isColumn
	return t.test(op.Span, whole, "is true", phrase{}, true)
}

// test joins two operands, of which the second may be absent. strict says that the operator fails on a NULL.
func (t *termReader) test(at syntax.Span, a phrase, operator string, b phrase, strict bool) term {
	if a.unclear || b.unclear || a.owner != nil && b.owner != nil && a.owner != b.owner {
		return term{}
	}
	found := term{owner: a.owner, rejectsNulls: strict && (a.isColumn || b.isColumn)}
	if a.owner == nil {
		found.owner = b.owner
	}
	found.test = Condition{Test: a.grouped() + " " + operator, Columns: slices.Concat(a.columns, b.columns), span: parser.Span(at)}
	if b.text != "" {
		found.test.Test += " " + b.grouped()
	}
	t.tests++
	return found
}

// gap returns the words between two parts of an expression, less parentheses.
func (t *termReader) gap(start, end int32) string {
	if start >= end {
		return ""
	}
	const filler = "() \t\r\n"
	switch bare := strings.Trim(t.text[start:end], filler); bare {
	case "", "=", "<>", "<", "<=", ">", ">=", "and", "or":
		return bare
	case "AND", "OR", "IN", "in":
		return strings.ToLower(bare)
	}
	return strings.Trim(t.wordsAt(syntax.Span{Start: start, End: end}), filler)
}

// wordsAt returns the tokens of some text in lower case, with a space between them and no comments.
func (r *resolver) wordsAt(at syntax.Span) string {
	var all []string
	for _, token := range syntax.Tokens(r.dialect, r.text[at.Start:at.End]) {
		all = append(all, token.Text)
	}
	return strings.Join(all, " ")
}
