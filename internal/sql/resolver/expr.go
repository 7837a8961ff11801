package resolver

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// expr returns the value of e, which may be nil.
func (r *resolver) expr(sc *scope, e syntax.Expr) value {
	v := r.valueOf(sc, e)
	if r.evaluated && v != constant {
		switch e.(type) {
		case *syntax.Op, *syntax.Call, *syntax.Cast, *syntax.Case, *syntax.Interval:
			r.effectful = append(r.effectful, v)
		}
	}
	return v
}

func (r *resolver) valueOf(sc *scope, e syntax.Expr) value {
	switch e := e.(type) {
	case nil:
		return constant
	case *syntax.Literal:
		if e.Kind == syntax.Parameter && r.frame != nil {
			return r.numberedParameter(e)
		}
		if e.Kind != syntax.Word {
			return constant
		}
		v, _ := r.columnBehind(sc, e.Value, e.Span)
		return v
	case *syntax.ColumnRef:
		if len(r.parameters) > 0 && r.isParameter(e.Name) {
			return r.columnRef(nil, e.Name, e.Span)
		}
		return r.columnRef(sc, e.Name, e.Span)
	case *syntax.Op:
		return r.operator(sc, e)
	case *syntax.Call:
		if r.naming.RowFunctions {
			if name := r.fieldCall(sc, e); name != nil {
				return r.columnRef(sc, name, e.Span)
			}
		}
		return r.call(sc, r.callee(sc, e), e)
	case *syntax.Cast:
		return r.cast(sc, e)
	case *syntax.Case:
		return r.choice(sc, e)
	case *syntax.Subquery:
		return r.subquery(sc, e)
	case *syntax.Named:
		return r.expr(sc, e.Value)
	case *syntax.Interval:
		return r.apply(sc, function("interval", changes, e.Span), e.Value)
	case *syntax.Field:
		return r.field(sc, e)
	case *syntax.Star:
		return r.starValue(sc, e)
	case *syntax.Position:
		return r.position(sc, e)
	case *syntax.Lambda:
		return r.lambda(sc, e, constant)
	case *syntax.Variable:
		var m match
		r.matchVariable(&m, e.Key)
		if !m.found {
			return constant // set by the client, or by the session before this file
		}
		return r.mention(m.value, e.Span)
	case *syntax.Dynamic:
		if name := r.nameHeldBy(e); name != nil {
			return r.columnRef(sc, name, e.Span)
		}
		r.opaque(sc, e.Span, e.What, e.Args)
		return constant
	default:
		// Returning a constant alone would mean "reads nothing", and the query would pass.
		r.unsupported(e.Pos(), "this expression")
		return constant
	}
}

// apply returns the function n of args.
func (r *resolver) apply(sc *scope, n node, args ...syntax.Expr) value {
	v := constant
	for _, arg := range args {
		if in := r.expr(sc, arg); in != constant {
			if v == constant {
				v = r.add(n)
			}
			r.feed(v, in, UseOutput)
		}
	}
	return v
}

// steer makes args inputs of v, with a use.
func (r *resolver) steer(sc *scope, v value, use Use, args ...syntax.Expr) {
	for _, arg := range args {
		if in := r.expr(sc, arg); in != constant {
			r.feed(v, in, use)
		}
	}
}

// useAll records a use of each expression.
func (r *resolver) useAll(sc *scope, use Use, args ...syntax.Expr) {
	for _, arg := range args {
		r.use(r.expr(sc, arg), use)
	}
}

func (r *resolver) operator(sc *scope, e *syntax.Op) value {
	switch {
	case e.Op == syntax.OpIsNull:
		v := r.add(function("operator", changes, e.Span))
		r.steer(sc, v, UseCount, e.Args...)
		return v
	case e.Op == syntax.OpList && isRecord(e.Args):
		return r.record(sc, "operator", e.Span, e.Args)
	case e.Op == syntax.OpList && !e.Sets:
		return r.listValue(sc, e)
	case e.Op == syntax.OpAssign:
		v := r.expr(sc, e.Args[1])
		if variable, ok := e.Args[0].(*syntax.Variable); ok {
			r.assign(variable.Key, variable.Span, v)
		}
		return v
	case e.Op == syntax.OpOther:
		if v, ok := r.access(sc, e); ok {
			return v
		}
	case e.Op == syntax.OpCollate:
		return r.apply(sc, node{effect: normalises}, e.Args...)
	case e.Op == syntax.OpConcat, e.Op == syntax.OpAdd && r.naming.PlusConcatenates:
		return r.apply(sc, function("concat", concatenates, e.Span), e.Args...)
	}
	n := function("operator", changes, e.Span)
	n.compares = r.singlesOut(e)
	return r.apply(sc, n, e.Args...)
}

func (r *resolver) cast(sc *scope, e *syntax.Cast) value {
	if len(e.With) > 0 {
		return r.apply(sc, function("cast", changes, e.Span), append([]syntax.Expr{e.X}, e.With...)...)
	}
	in := r.expr(sc, e.X)
	if in == constant {
		return constant
	}
	switch {
	case r.holdsAnyText(e, in):
		n := function("cast", normalises, e.Span)
		n.form = sameFields // as JSON text
		return r.wrap(in, n)
	case keepsFieldsAs(e.Type) && !r.functions[e.Type.Key]:
		return r.wrap(in, r.repacking("cast", sameFields, "", e.Span))
	}
	return r.wrap(in, function("cast", changes, e.Span))
}

// holdsAnyText reports whether a cast is to text or binary and cannot shorten its value.
func (r *resolver) holdsAnyText(e *syntax.Cast, in value) bool {
	if e.Type.Array || e.Type.Own && e.Type.Key != "citext" || r.functions[e.Type.Key] {
		return false
	}
	switch strings.TrimPrefix(e.Type.Key, "pg_catalog.") {
	case "text", "string", "bytea", "bytes", "blob", "citext", "ntext", "longtext", "varbyte",
		"varchar", "nvarchar", "character varying", "char varying", "varbinary", "binary", "varchar2":
	case "char", "character", "nchar":
		if e.Type.Size == 0 && !r.naming.WholeChar {
			return false
		}
	default:
		return false
	}
	if e.Type.Size == 0 {
		return !r.naming.ShortCasts
	}
	if e.Type.Size < 0 || e.Type.Size >= longText {
		return true
	}
	length, err := strconv.Atoi(typeArguments(r.typeOf(in), "varchar", "nvarchar", "character varying", "char", "nchar", "character", "string"))
	return err == nil && length <= e.Type.Size
}

// longText is the length from which a cast is taken to keep the whole value.
// People write VARCHAR(255) and longer to mean "any text".
const longText = 255

func (r *resolver) choice(sc *scope, e *syntax.Case) value {
	v := r.add(function("case", changes, e.Span))
	r.steer(sc, v, UseFilter, e.Operand)
	results := append(make([]syntax.Expr, 0, 4), e.Else)
	for _, when := range e.Whens {
		results = append(results, when.Then)
		r.steer(sc, v, UseFilter, when.Cond)
		r.steer(sc, v, UseOutput, when.Then)
	}
	r.steer(sc, v, UseOutput, e.Else)
	if r.fieldsAgree(results) {
		r.nodes[v].form = sameFields
	}
	if r.wantSources {
		tests := make([]syntax.Expr, len(e.Whens))
		for i, when := range e.Whens {
			tests[i] = when.Cond
		}
		r.markChoice(v, e.Operand != nil, tests, results[1:])
	}
	return v
}

func (r *resolver) subquery(sc *scope, e *syntax.Subquery) value {
	around := r.aggregates
	rel := r.query(sc, e.Query)
	r.aggregates = around // those of its HAVING make no summary of the query around it
	if e.Exists {
		return constant
	}
	r.aggregates |= rowValues
	columns := counted(rel.columns)
	s := loneSelect(e.Query)
	isPlainSelect := s != nil && !s.AsValue && !e.Typed && e.Query.Pipes == nil && !e.Query.Packed
	outcome := node{effect: keeps}
	switch {
	case !isPlainSelect:
	case e.Array:
		outcome.form = putsField
		outcome.path = r.word(AnyElement)
	case r.text[e.Start] == '(': // and not a table that a function is given
		outcome.form = sameFields
	}
	if len(columns) == 1 && (!isPlainSelect || !s.AsStruct) {
		return r.wrap(r.anyOf(columns), outcome)
	}
	if !isPlainSelect || !s.AsStruct {
		return r.wrap(r.anyOf(rel.columns), function("row", changes, e.Span))
	}
	row := r.add(r.repacking("row", sameFields, "", e.Span))
	r.assemble(row, columns)
	whole := r.wrap(row, outcome)
	r.noteRecord(whole, columns)
	return whole
}

func (r *resolver) field(sc *scope, e *syntax.Field) value {
	if table := r.rowNamed(sc, e.X); table != nil {
		return r.columnRef(sc, append(slices.Clip(table), e.Name), e.Span)
	}
	if r.naming.RowFunctions && functionNamed(e.Name.Key).opaque {
		r.opaque(sc, e.Span, "the function "+e.Name.Key, nil)
	}
	whole := r.expr(sc, e.X)
	v, isField := r.recordField(whole, e.Name)
	if !isField {
		v = r.namedField(whole, syntax.Name{e.Name}, e.Span)
	}
	if !isField && r.naming.RowFunctions {
		return r.followAttribute(e.Name, whole, v, func(*definition) bool { return true })
	}
	return v
}

// rowNamed returns the table's name if e is a whole row, as in (t).name and (t.*).name.
func (r *resolver) rowNamed(sc *scope, e syntax.Expr) syntax.Name {
	switch e := e.(type) {
	case *syntax.Star:
		if len(e.Table) > 0 && len(e.Replace)+len(e.Rename) == 0 {
			return e.Table
		}
	case *syntax.ColumnRef:
		if r.naming.WholeRows && len(e.Name) == 1 && r.sourceNamed(sc, e.Name) != nil && !r.lookupColumn(sc, e.Name[0]).sure {
			return e.Name
		}
	}
	return nil
}

func (r *resolver) position(sc *scope, e *syntax.Position) value {
	var columns []column
	if len(e.Table) > 0 {
		if src := r.sourceNamed(sc, e.Table); src != nil {
			columns = r.columnsOf(src)
		}
	} else {
		for s := sc; s != nil && columns == nil; s = s.parent {
			columns = r.visibleColumns(s.sources)
			if slices.ContainsFunc(s.sources, func(src source) bool { return len(src.joined) > 0 }) {
				return r.mention(r.anyOf(columns), e.Span) // engines may count both sides of USING
			}
		}
	}
	v, ok := r.nth(columns, e.N)
	if !ok {
		r.problem(Unresolved, e.Span, fmt.Sprintf("no table here has a column number %d", e.N), refreshCatalog)
	}
	return r.mention(v, e.Span)
}

// lambda returns the value of a lambda whose parameters are parts of input.
func (r *resolver) lambda(sc *scope, e *syntax.Lambda, input value) value {
	params := &relation{}
	for _, name := range e.Params {
		params.columns = append(params.columns, column{name: name, value: input})
	}
	return r.expr(&scope{parent: sc, sources: []source{{rel: params}}, parameters: true}, e.Body)
}
