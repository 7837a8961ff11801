package resolver

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A callee is the function that a call names.
type callee struct {
	builtin
	name  string // lower case, with its qualifier
	local bool   // the file defines it
	// receiver is the column before the dot of a method call.
	receiver value
}

func (r *resolver) callee(sc *scope, e *syntax.Call) callee {
	last := e.Name.Last().Key
	c := callee{builtin: functionNamed(last), name: dottedKey(e.Name), local: r.functions[last]}
	qualifier := e.Name[:len(e.Name)-1]
	if len(qualifier) > 0 && r.naming.Methods {
		at := syntax.Span{Start: qualifier[0].Start, End: max(qualifier.Last().End, qualifier[0].End)} // the last part of a..f() is empty
		if key, ok := strings.CutPrefix(qualifier[0].Key, "@"); ok {
			c.receiver = r.expr(sc, &syntax.Variable{Span: at, Key: key})
			c.name = last
			qualifier = nil
		} else if m, _ := r.lookup(sc, qualifier); m.sure || m.found && c.known {
			c.receiver = r.columnRef(sc, qualifier, at)
			qualifier = nil
			if !slices.ContainsFunc(e.Args, isComputed) {
				c.name = last // else the qualifier may as well be a schema, with a function of its own
			}
		}
	}
	if len(qualifier) == 1 && qualifier[0].Key == r.naming.ErrorPrefix && r.naming.ErrorPrefix != "" {
		c.name = last
		qualifier = nil
	}
	if c.local || len(qualifier) > 0 && !slices.Contains(r.naming.BuiltinSchemas, qualifier.Last().Key) {
		c.builtin = builtin{effect: changes, opaque: c.opaque} // a namesake may be just one more overload
	}
	switch {
	case isLookalike(e.Name):
		c.builtin = builtin{effect: changes, opaque: c.opaque}
		c.name = strconv.QuoteToASCII(dotted(e.Name))
	case !c.known:
	case len(e.Args) == 1 && (last == "isnull" || last == "isnotnull"):
		c.effect = changes
		c.roles = nullTestsFirst
	case last == "mask" && mayKeepCharacters(e.Args):
		c.name = "mask-with-null"
	}
	return c
}

// isBare reports whether a call has only its arguments: no window, filter or order.
func isBare(e *syntax.Call) bool {
	return e.Over == nil && e.Filter == nil && len(e.OrderBy)+len(e.Within) == 0
}

func isComputed(e syntax.Expr) bool {
	literal, ok := e.(*syntax.Literal)
	return !ok || literal.Kind == syntax.Parameter
}

// mayKeepCharacters reports whether mask(text, upper, lower, digit, other) may be given NULL, which leaves
// the letters or digits as they are.
func mayKeepCharacters(args []syntax.Expr) bool {
	for i, arg := range args {
		hides := i >= 1 && i <= 3
		if named, ok := arg.(*syntax.Named); ok {
			arg = named.Value
			hides = slices.Contains([]string{"upperchar", "lowerchar", "digitchar"}, named.Name.Key)
		}
		if hides && (isComputed(arg) || isNull(arg)) {
			return true
		}
	}
	return false
}

func (r *resolver) call(sc *scope, f callee, e *syntax.Call) value {
	switch {
	case f.opaque:
		if rows := r.followRemote(sc, e); rows != nil {
			return r.wrap(r.anyOf(rows), function("row", changes, e.Span))
		}
		r.opaque(sc, e.Span, fmt.Sprintf("the function %s", f.name), e.Args)
		return constant
	case f.name == "values" && r.inserting:
		return constant // the value being inserted, already counted as written
	case f.name == "struct" || f.name == "struct_pack" || f.name == "named_struct":
		if fields := constructedFields(f, e); fields != nil {
			return r.record(sc, f.name, e.Span, fields)
		}
	case e.Name.Last().Key == "set_config":
		r.setConfig(e)
	}
	found := r.functionTargets(f, e)
	if len(found.definitions) == 0 {
		if v, ok := r.object(sc, f, e); ok {
			return v
		}
		if r.asksDeclaredType(f, e) {
			r.expr(sc, e.Args[0])
			return constant
		}
		if !f.known {
			r.noteUndefined(f, e)
		}
		return r.plainCall(sc, f, e, nil)
	}
	var arguments []argument
	plain := r.plainCall(sc, f, e, &arguments)
	found.complete = found.complete && isBare(e) && len(arguments) == len(e.Args)
	v, understood := r.followFunction(functionSite(f, e.Name, arguments), found, plain)
	if understood {
		r.markFollowed(e)
		r.effectful = slices.DeleteFunc(r.effectful, func(v value) bool { return v == plain })
	}
	return v
}

// plainCall returns the value of a call as that of a built-in or an unknown function. If passed is set, it gets the arguments.
func (r *resolver) plainCall(sc *scope, f callee, e *syntax.Call, passed *[]argument) value {
	if !f.known {
		r.stringArguments(f, e)
	}
	n := function(f.name, f.effect, e.Span)
	n.local = f.local
	n.aggregate = f.aggregate
	if arguments := len(e.Args) + min(int(f.receiver), 1); f.effect == normalises && arguments != 1 {
		n.effect = changes // trim(x, 'abc') cuts
	}
	if f.name == "nullif" && f.known && len(e.Args) == 2 && isEmptyString(e.Args[1]) {
		n.effect = keeps // the usual way to tidy blanks; any other value would single out rows
	}
	v := r.add(n)
	if !f.known || f.manyRows {
		r.effectful = append(r.effectful, v)
	}
	if f.roles == counts && (e.Distinct || f.name != "count" && f.name != "count_big") {
		r.distinctCounts = append(r.distinctCounts, v)
	}
	r.arguments(sc, v, f, e, passed)
	r.setForm(v, f, e)
	r.aggregated = r.aggregated || f.aggregate || e.Over != nil
	r.noteAggregate(f, e)
	if r.wantSources && (f.roles == testsFirst || f.roles == decodes) {
		r.markChoosingCall(v, f, e.Args)
	}

	r.steer(sc, v, UseFilter, e.Filter)
	r.steer(sc, v, UseOrder, e.OrderBy...)
	if f.lists {
		r.steer(sc, v, UseOrder, e.Within...)
	} else {
		r.steer(sc, v, UseOutput, e.Within...) // percentile_disc and mode return the key itself
	}
	if e.Over != nil {
		r.feed(v, r.window(sc, e.Over), UseOutput)
	} else if f.picksRows && !e.Distinct {
		r.carryRecord(v)
	}
	return v
}

// arguments feeds a call's arguments into v, each with the use that the function makes of it.
func (r *resolver) arguments(sc *scope, v value, f callee, e *syntax.Call, passed *[]argument) {
	if f.aggregate && e.Over == nil && sc != nil && sc.aliasesFirst && !r.naming.AliasesFirst {
		// An aggregate's argument is a column of the rows, even where an alias has its name.
		also := sc.alsoAliases
		sc.aliasesFirst = false
		sc.alsoAliases = false
		defer func() {
			sc.aliasesFirst = true
			sc.alsoAliases = also
		}()
	}
	args := e.Args
	if f.countsTuples && e.Distinct && len(args) == 1 {
		args = tupleParts(args[0])
	}
	first, count := 0, len(args)
	if f.receiver != constant {
		first = 1
		count++
		r.feed(v, f.receiver, f.useOf(0, count))
		if passed != nil {
			*passed = append(*passed, argument{value: f.receiver})
		}
	}
	var lambdas []*syntax.Lambda
	for i, arg := range args {
		switch arg := arg.(type) {
		case *syntax.Lambda:
			lambdas = append(lambdas, arg)
			continue
		case *syntax.Star:
			if f.roles == counts && isPlain(arg) && countsRows(e) {
				continue
			}
		}
		if f.roles == counts && count == 1 && !e.Distinct && r.naming.RowFunctions && r.isWholeRow(sc, arg) {
			continue // it tests only whether there is a row
		}
		in := r.expr(sc, arg)
		if in != constant {
			r.feed(v, in, f.useOf(first+i, count))
		}
		if passed != nil {
			*passed = append(*passed, argument{arg, in})
		}
	}
	if len(lambdas) == 0 {
		return
	}
	elements := r.add(function(f.name, changes, e.Span))
	r.nodes[elements].edges = r.nodes[v].edges
	for _, lambda := range lambdas {
		r.feed(v, r.lambda(sc, lambda, elements), UseOutput)
	}
}

// tupleParts returns the parts of (a, b), or else e alone.
func tupleParts(e syntax.Expr) []syntax.Expr {
	if tuple, ok := e.(*syntax.Op); ok && tuple.Op == syntax.OpTuple {
		return tuple.Args
	}
	return []syntax.Expr{e}
}

// asksDeclaredType reports whether a call gives the type of a column, and so evaluates nothing.
func (r *resolver) asksDeclaredType(f callee, e *syntax.Call) bool {
	if !f.known || len(e.Args) != 1 || f.name != "pg_typeof" && (f.name != "typeof" || r.naming.TypesOfValues) {
		return false
	}
	_, isColumn := e.Args[0].(*syntax.ColumnRef)
	return isColumn
}

// isWholeRow reports whether e surely names a table's row, and no column.
func (r *resolver) isWholeRow(sc *scope, e syntax.Expr) bool {
	table := r.rowNamed(sc, e)
	if table == nil || r.sourceNamed(sc, table) == nil {
		return false
	}
	_, star := e.(*syntax.Star)
	return star || !r.lookupColumn(sc, table[0]).found
}

// countsRows reports whether the star of a count stands for the row. Beside DISTINCT or another value, it stands for each column.
func countsRows(e *syntax.Call) bool {
	_, option := e.Args[len(e.Args)-1].(*syntax.Named)
	return !e.Distinct && (len(e.Args) == 1 || option)
}

// isPlain reports whether a star is the one of count(*).
func isPlain(s *syntax.Star) bool {
	return s.Table == nil && s.Of == nil && !s.Each && s.Like == nil && len(s.Exclude)+len(s.Replace) == 0
}

// A window is a WINDOW definition. Its keys steer its value.
type window struct {
	key   string
	value value
}

// defineWindows resolves a WINDOW clause, whose entries may name each other in any order.
func (r *resolver) defineWindows(sc *scope, windows []syntax.Window) {
	for _, w := range windows {
		sc.windows = append(sc.windows, window{w.Name.Key, r.add(node{effect: copies})})
	}
}

// fillWindows runs after the select list, whose aliases a window may use.
func (r *resolver) fillWindows(sc *scope, windows []syntax.Window) {
	for i := range windows {
		r.feed(sc.windows[i].value, r.window(sc, &windows[i]), UseOutput)
	}
}

func (r *resolver) window(sc *scope, w *syntax.Window) value {
	v := r.add(node{effect: copies})
	r.steer(sc, v, UseGroup, w.PartitionBy...)
	r.steer(sc, v, UseOrder, w.OrderBy...)
	r.steer(sc, v, UseFilter, w.Frame...)
	if w.Base.Key == "" {
		return v
	}
	for s := sc; s != nil; s = s.parent {
		r.spend(len(s.windows))
		if slices.ContainsFunc(s.windows, func(def window) bool { return def.key == w.Base.Key }) {
			for _, def := range s.windows {
				if def.key == w.Base.Key { // names that differ in case alone all count
					r.feed(v, def.value, UseOutput)
				}
			}
			return v
		}
	}
	r.problem(Unresolved, w.Base.Span, fmt.Sprintf("no window is called %q", w.Base.Name), "Define it in a WINDOW clause.")
	return v
}

func isEmptyString(e syntax.Expr) bool {
	literal, ok := e.(*syntax.Literal)
	return ok && literal.Kind == syntax.String && literal.Value == ""
}
