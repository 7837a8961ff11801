package fix

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A role is what becomes of a value in its own block.
type role uint8

const (
	computed role = iota // goes into something that a masked value would make nonsense of
	returned             // is a column of the statement's result
	handedOn             // is a column of a CTE or a subquery
	keyed                // groups or orders rows
	counted              // is counted
	tested               // is tested for NULL
	compared             // is tested for equality
)

// A site says where a mask would go around a column reference, and what would then take its value.
type site struct {
	role role
	// inner is the reference with what normalises it, since the mask of lower(x) is not the lower of its mask.
	inner syntax.Expr
	// outer is the whole item, key or operand.
	outer syntax.Expr
	// changed is set when an aggregate or a CASE lies between them, so that a mask further on would not count.
	changed bool
	// aggregated is set when that is an aggregate of the group's rows.
	aggregated bool
	caution    string
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// aggregates are the carriers that take many rows.
const aggregates = "string_agg listagg group_concat array_agg list collect_list any_value json_agg jsonb_agg json_arrayagg"

// carriers hand values on whatever their type.
const carriers = aggregates + " first_value last_value lag lead json_build_object jsonb_build_object json_build_array jsonb_build_array json_object json_array " +
	"object_construct named_struct to_json to_jsonb"

// siteOf follows a value up the tree. If the column is not text, the mask changes its type, and fewer places will take it.
func (t *tree) siteOf(e syntax.Expr, text bool) site {
	for t.normalises(t.parent[e], e, text) {
		e = t.parent[e].(syntax.Expr)
	}
	s := site{inner: e}
	for s.outer = e; ; s.outer = e {
		var next syntax.Expr
		if t.items[e] != nil {
			next = t.fromItem(&s, e)
		} else {
			next = t.fromOperand(&s, e, text)
		}
		if next == nil {
			return s
		}
		e = next
	}
}

func (t *tree) normalises(parent syntax.Node, e syntax.Expr, text bool) bool {
	switch parent := parent.(type) {
	case *syntax.Cast:
		return parent.X == e && !parent.Type.Array && IsText(parent.Type.Key)
	case *syntax.Call:
		name := parent.Name.Last().Key
		// The other arguments of coalesce have the column's type, so they must go under the mask with it.
		return len(parent.Args) == 1 && among(name, "lower upper trim btrim") || !text && among(name, "coalesce ifnull nvl")
	}
	return false
}

// fromItem settles the role of a select item, or returns the expression that its value goes on as.
func (t *tree) fromItem(s *site, e syntax.Expr) syntax.Expr {
	block := t.parent[e]
	if star, ok := block.(*syntax.Star); ok {
		block = t.parent[star]
	}
	switch consumer := t.consumer(block).(type) {
	case nil:
		s.role = returned
	case *syntax.Subquery:
		if !consumer.Exists {
			return consumer
		}
		s.role = handedOn
	default:
		s.role = handedOn
	}
	return nil
}

// fromOperand is fromItem for any other expression.
func (t *tree) fromOperand(s *site, e syntax.Expr, text bool) syntax.Expr {
	switch parent := t.parent[e].(type) {
	case *syntax.Select:
		if parent.Where != e && parent.Having != e && parent.Qualify != e {
			s.role = keyed
			if !slices.Contains(parent.GroupBy, e) && !slices.Contains(parent.DistinctOn, e) {
				s.caution = windowCaution
			}
		}
	case *syntax.Query:
		if slices.Contains(parent.OrderBy, e) {
			s.role = keyed
		}
	case *syntax.Op:
		return t.fromOperator(s, parent, e, text)
	case *syntax.Named:
		return parent
	case *syntax.Case:
		if text && (parent.Else == e || slices.ContainsFunc(parent.Whens, func(w syntax.When) bool { return w.Then == e })) {
			s.changed = true
			return parent
		}
	case *syntax.Call:
		return fromCall(s, parent, e, text)
	}
	return nil
}

const windowCaution = "it could change the result, since it changes how a window or an aggregate orders its rows"

func (t *tree) fromOperator(s *site, op *syntax.Op, e syntax.Expr, text bool) syntax.Expr {
	switch {
	case op.Op == syntax.OpConcat, op.Op == syntax.OpAdd && t.dialect.PlusConcatenates && slices.ContainsFunc(op.Args, isString):
		return op
	case op.Op == syntax.OpTuple || op.Op == syntax.OpList && (text || len(op.Args) == 1 || op.Sets): // an array's elements have one type
		s.changed = true
		return op
	case op.Op == syntax.OpIsNull:
		s.role = tested
	case s.inner != e || slices.ContainsFunc(op.Args, func(arg syntax.Expr) bool { _, ok := arg.(*syntax.Subquery); return ok }):
	case op.Op == syntax.OpEq || op.Op == syntax.OpIn || op.Op == syntax.OpNotIn:
		s.role = compared
	case len(op.Args) == 2 && among(strings.TrimSpace(t.text[op.Args[0].Pos().End:max(op.Args[0].Pos().End, op.Args[1].Pos().Start)]), "<> !="):
		s.role = compared
	}
	return nil
}

func isString(e syntax.Expr) bool {
	literal, ok := e.(*syntax.Literal)
	return ok && literal.Kind == syntax.String
}

func fromCall(s *site, call *syntax.Call, e syntax.Expr, text bool) syntax.Expr {
	switch name := call.Name.Last().Key; {
	case call.Filter == e:
	case !slices.Contains(call.Args, e):
		s.role = keyed
		s.caution = windowCaution
	case name == "count":
		s.role = counted
	case name == "grouping":
		s.role = keyed
	case among(name, "concat concat_ws"), text && among(name, "coalesce ifnull nvl isnull lower upper trim"):
		return call
	case among(name, "min max"):
		s.changed = true
		s.aggregated = call.Over == nil
		s.caution = "it changes the result, since " + name + " would pick among the masked values"
		return call
	case among(name, carriers) && (text || len(call.Args) < 3 || !among(name, "lag lead")):
		s.changed = true
		s.aggregated = s.aggregated || call.Over == nil && among(name, aggregates)
		return call
	}
	return nil
}

// grouped reports whether e is evaluated after its block's GROUP BY, where it must match a key.
func (t *tree) grouped(e syntax.Node) bool {
	for ; e != nil; e = t.parent[e] {
		switch parent := t.parent[e].(type) {
		case *syntax.Select:
			_, isTable := e.(syntax.Table)
			return len(parent.GroupBy) > 0 && !isTable && parent.Where != e
		case *syntax.Query:
			block, ok := parent.Body.(*syntax.Select)
			return ok && len(block.GroupBy) > 0
		}
	}
	return false
}
