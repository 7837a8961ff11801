package resolver

import (
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// selectBlock resolves one SELECT, and returns its result and its scope.
func (r *resolver) selectBlock(outer *scope, s *syntax.Select) (*relation, *scope) {
	sc := r.arena.scopes.one()
	sc.parent = outer
	around := r.items
	r.items = s.Items
	r.from(sc, s.From)
	r.items = around
	sc.block = s
	r.timeWindows(sc, s.GroupBy)
	r.defineWindows(sc, s.Windows)

	rel := r.arena.relations.one()
	rel.columns = r.arena.columns.list(len(s.Items))
	if r.naming.LateralAliases {
		sc.aliases = rel
	}
	r.selectItems(sc, rel, s)
	if s.GroupByAll {
		v, _ := r.columnBehind(sc, "all", s.Span)
		r.use(v, UseGroup)
	}
	r.fillWindows(sc, s.Windows)
	if len(s.Connect) == 0 {
		r.where(sc, s.Where)
	} else {
		r.condition(sc, s.Where, true) // it proves nothing, since the rows that it drops still show as ancestors
	}
	for _, e := range s.Connect {
		r.condition(sc, e, true)
	}

	r.groupBy(sc, rel, s)
	sc.aliasesFirst = r.naming.AliasesFirst
	if s.Having != nil && r.naming.AliasesWinHaving {
		sc.aliasesFirst = r.seesResultOnly(s.Having) && !groupsByAliasedName(s)
	}
	r.condition(sc, s.Having, false)
	sc.aliasesFirst = r.naming.AliasesFirst
	r.condition(sc, s.Qualify, false)
	r.distinct(sc, rel, s)

	if s.Into != nil {
		r.into = append(r.into, s.Into)
	}
	if s.AsStruct && len(rel.columns) == 1 {
		rel.columns = append(rel.columns, r.spareFieldsOf(rel.columns[0].value, s.Span))
	}
	return rel, sc
}

// groupBy records the keys of GROUP BY, and lets the later clauses see the aliases of rel.
// Where an alias beats a column, it does so only as a whole key: lower(x) reads the column x.
func (r *resolver) groupBy(sc *scope, rel *relation, s *syntax.Select) {
	if s.GroupsInput {
		sc.aliases = nil
		r.useAll(sc, UseGroup, s.GroupBy...)
		return
	}
	sc.aliases = rel
	sc.alsoAliases = r.naming.AliasesUnsure
	for _, key := range s.GroupBy {
		r.key(sc, rel, key, UseGroup)
		if tuple, ok := key.(*syntax.Op); ok && tuple.Op == syntax.OpTuple && r.naming.AliasesFirst {
			r.useAll(sc, UseGroup, key) // a struct, not a list of keys
		}
	}
}

func (r *resolver) distinct(sc *scope, rel *relation, s *syntax.Select) {
	if s.Distinct && len(s.DistinctOn) == 0 {
		r.useColumns(rel.columns, UseGroup)
	}
	for _, key := range s.DistinctOn {
		// As in ORDER BY, a bare name means the result's column first.
		if ref, ok := key.(*syntax.ColumnRef); ok {
			if v, ok := r.resultNamed(sc, rel, ref.Name, UseOrder); ok {
				r.use(v, UseGroup)
				continue
			}
		}
		r.key(sc, rel, key, UseGroup)
	}
}

// selectItem adds the columns of one select item to rel.
func (r *resolver) selectItem(sc *scope, rel *relation, item *syntax.SelectItem) {
	if star, ok := item.Expr.(*syntax.Star); ok && (item.Alias.Key == "" || star.Each) {
		columns := r.aliasEach(r.star(sc, star), item)
		if len(item.Aliases) > 0 {
			columns = r.renamed(&relation{columns: columns}, item.Aliases).columns
		}
		rel.columns = r.arena.columns.extend(rel.columns, columns)
		return
	}
	if columns := r.unnestedStruct(sc, item); columns != nil {
		rel.columns = append(rel.columns, columns...)
		return
	}
	around := r.each
	r.each = repetition{allowed: true}
	v := r.expr(sc, item.Expr)
	if isNull(item.Expr) {
		v = r.add(node{effect: changes, name: nullName})
	}
	switch {
	case r.each.columns != nil:
		rel.columns = append(rel.columns, r.aliasEach(r.repeat(sc, item.Expr, v), item)...)
	case len(item.Aliases) > 0:
		for _, name := range item.Aliases {
			rel.columns = append(rel.columns, column{name: name, item: item.Span, value: r.wrap(v, aliasNode(name))})
		}
	case item.Alias.Key != "":
		rel.columns = append(rel.columns, column{name: item.Alias, item: item.Span, value: r.wrap(v, aliasNode(item.Alias))})
	default:
		rel.columns = r.appendUnaliased(rel.columns, item, v)
	}
	r.each = around
	if item.Assign != nil {
		r.assign(item.Assign.Key, item.Assign.Span, v)
		r.assignsItems = r.naming.LocalVariables
	}
}

// nameOf returns the name that the engine gives to an expression without an alias.
func (r *resolver) nameOf(e syntax.Expr) syntax.Ident {
	switch e := e.(type) {
	case *syntax.ColumnRef:
		return e.Name.Last()
	case *syntax.Field:
		return e.Name
	case *syntax.Dynamic:
		if name := r.nameHeldBy(e); name != nil {
			return name.Last()
		}
	case *syntax.Position:
		if r.pipe != nil && e.N >= 1 && e.N <= placed(r.pipe.rel.columns) { // a key of AGGREGATE
			return r.pipe.rel.columns[e.N-1].name
		}
		return identOf(r.text[e.Start:e.End])
	case *syntax.Op:
		if e.Op == syntax.OpCollate {
			return r.nameOf(e.Args[0])
		}
		if name := r.operatorName(e); name.Key != "" {
			return name
		}
	case *syntax.Cast:
		if !r.naming.NamesCasts {
			break
		}
		if name := r.nameOf(e.X); name != unnamed {
			return name
		}
		return identOf(e.Type.Key)
	}
	if !r.naming.NamesCalls {
		return syntax.Ident{}
	}
	switch e := e.(type) {
	case *syntax.Call:
		if e.Name[0].Key == "trim" {
			return identOf("btrim")
		}
		return e.Name.Last()
	case *syntax.Case:
		if name := r.nameOf(e.Else); name.Key != unnamed.Key {
			return name
		}
		return identOf("case")
	case *syntax.Subquery:
		if e.Exists {
			return identOf("exists")
		}
		if s := loneSelect(e.Query); s != nil && len(s.Items) == 1 {
			if s.Items[0].Alias.Key != "" {
				return s.Items[0].Alias
			}
			return r.nameOf(s.Items[0].Expr)
		}
	case *syntax.Literal:
		if e.Kind == syntax.Word {
			return identOf(e.Value)
		}
	}
	return unnamed
}

// operatorName names a path, a subscript or a constructor, where the engine does.
func (r *resolver) operatorName(e *syntax.Op) syntax.Ident {
	switch {
	case r.naming.NamesCalls && e.Op == syntax.OpList:
		return identOf("array")
	case r.naming.NamesCalls && e.Op == syntax.OpTuple:
		return identOf("row")
	case e.Op != syntax.OpOther || len(e.Args) == 0 || e.Args[0].Pos().End >= e.End:
		return syntax.Ident{}
	}
	rest := r.text[e.Args[0].Pos().End:e.End]
	if r.naming.NamesCalls && rest[0] == '[' {
		return r.nameOf(e.Args[0])
	}
	if r.naming.NamesPaths && rest[0] == ':' && plainName().MatchString(rest[1:]) {
		return identOf(rest[strings.LastIndexAny(rest, ":.")+1:])
	}
	return syntax.Ident{}
}

// nullName names the node of a select item that is NULL.
const nullName = "null"

func isNull(e syntax.Expr) bool {
	if cast, ok := e.(*syntax.Cast); ok && len(cast.With) == 0 {
		e = cast.X
	}
	literal, ok := e.(*syntax.Literal)
	return ok && literal.Kind == syntax.Null
}

var unnamed = syntax.Ident{Name: "?column?", Key: "?column?"}

// appendUnaliased adds the columns of an item that has no alias. A call such
// as explode(x) or inline(x) gives columns under names of its own.
func (r *resolver) appendUnaliased(columns []column, item *syntax.SelectItem, v value) []column {
	own := column{name: r.nameOf(item.Expr), item: item.Span, value: v}
	if _, named := item.Expr.(*syntax.ColumnRef); !named {
		own.nameless = true
		r.anyNameless = true
	}
	call, ok := item.Expr.(*syntax.Call)
	if !ok || r.naming.NamesCalls || !functionNamed(call.Name.Last().Key).manyRows {
		return append(columns, own)
	}
	// inline takes apart an array of structs, and unnest a struct alone.
	if name := call.Name.Last().Key; strings.HasPrefix(name, "inline") || name == "unnest" && r.typeOf(v) == r.typeOf(r.edges[r.nodes[v].edges].from) {
		if fields := r.knownFields(v, item.Span); fields != nil {
			return append(columns, fields...)
		}
	}
	var names []string
	if key := call.Name.Last().Key; strings.Contains(key, "explode") {
		names = tableFunctions()[key].columns
	}
	for _, name := range names {
		own.name = identOf(name)
		columns = append(columns, own)
	}
	if names == nil {
		columns = append(columns, own)
	}
	return append(columns, r.spareFieldsOf(v, call.Span))
}

// timeWindows makes a column of the struct that GROUP BY window(...) adds.
func (r *resolver) timeWindows(sc *scope, keys []syntax.Expr) {
	for _, key := range keys {
		if call, ok := key.(*syntax.Call); ok && (call.Name[0].Key == "window" || call.Name[0].Key == "session_window") {
			sc.sources = append(sc.sources, source{rel: &relation{columns: r.declared(call.Name[:1], r.expr(sc, call))}})
		}
	}
}

// unnestedStruct expands unnest(x, recursive := true), which gives a column for each field.
func (r *resolver) unnestedStruct(sc *scope, item *syntax.SelectItem) []column {
	call, ok := item.Expr.(*syntax.Call)
	if !ok || call.Name.Last().Key != "unnest" || len(call.Args) < 2 {
		return nil
	}
	v := r.expr(sc, call)
	return []column{{name: item.Alias, item: item.Span, value: v}, r.spareFieldsOf(v, call.Span)}
}
