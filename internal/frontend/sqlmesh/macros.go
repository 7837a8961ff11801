package sqlmesh

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A call is a use of a macro function, whose arguments are not expanded yet.
type call struct {
	name   string
	at     source.Span
	inside tokens
	scope  scope
}

// arguments are those of a call, expanded.
type arguments struct {
	positional []tokens
	named      map[string]tokens
}

// get returns an argument by its name or its position, or nil.
func (a arguments) get(position int, name string) tokens {
	if v, ok := a.named[name]; ok || position < 0 || position >= len(a.positional) {
		return v
	}
	return a.positional[position]
}

func (e *expander) argumentsOf(c call) arguments {
	a := arguments{named: map[string]tokens{}}
	for _, written := range c.inside.split(",") {
		if name, value, named := written.cut(":="); named {
			a.named[strings.ToLower(name.bare())] = e.expand(value, c.scope)
		} else {
			a.positional = append(a.positional, e.expand(written, c.scope))
		}
	}
	return a
}

// call returns the SQL of a macro function. That of SQLMesh's own need not be the same text, but reads and shows the same columns.
func (e *expander) call(c call) tokens {
	if f, ok := e.functions[c.name]; ok {
		return e.apply(f, c.scope, e.argumentsOf(c).positional...)
	}
	if macro := e.project.pythonMacros[c.name]; macro != nil {
		return e.callPython(c, macro)
	}
	written := c.inside.split(",")
	switch c.name {
	case "def":
		return e.define(c)
	case "if":
		if len(written) < 2 {
			return unknown(c.at)
		}
		if e.holds(written[0], c.scope) {
			return e.expand(written[1], c.scope)
		}
		return e.expand(e.join(c.at, ", ", written[2:]), c.scope)
	case "each", "filter", "reduce":
		return e.loop(c, written)
	case "where", "having":
		if e.holds(c.inside, c.scope) {
			return e.sql(c.name, c.at)
		}
		return e.sql(c.name+" 1 = 1 OR", c.at) // the clause then filters nothing
	case "with", "join", "group_by", "order_by", "limit": // leaving one out reads no more
		return e.sql(strings.ReplaceAll(c.name, "_", " "), c.at)
	}
	return e.callBuiltin(c, e.argumentsOf(c))
}

func (e *expander) define(c call) tokens {
	head, value, _ := c.inside.cut(",")
	name := strings.ToLower(head.bare())
	if f, ok := parseLambda(value); ok {
		e.functions[name] = f
	} else {
		e.defined[name] = e.expand(value, c.scope)
	}
	return tokens{{kind: nothing, span: c.at}}
}

// loop is @EACH, @FILTER or @REDUCE. The last argument is a function, and the others are its items, or one array of them.
func (e *expander) loop(c call, written []tokens) tokens {
	if len(written) < 2 {
		return unknown(c.at)
	}
	f, ok := parseLambda(written[len(written)-1])
	if !ok {
		return unknown(c.at)
	}
	var results []tokens
	for _, item := range e.expand(e.join(c.at, ", ", written[:len(written)-1]), c.scope).items() {
		switch {
		case c.name == "each":
			results = append(results, e.apply(f, c.scope, item))
		case c.name == "filter":
			// An item is kept unless it surely fails.
			if result, known := evaluate(e.apply(f, c.scope, item).solid(), 0); result || !known {
				results = append(results, item)
			}
		case len(results) == 0:
			results = append(results, item)
		default:
			results[0] = e.apply(f, c.scope, results[0], item)
		}
	}
	return e.join(c.at, ", ", results)
}

func (e *expander) callBuiltin(c call, a arguments) tokens {
	each := func(text, separator string) tokens {
		var parts []tokens
		for _, argument := range a.positional {
			if len(argument.solid()) > 0 {
				parts = append(parts, e.build(c.at, text, argument))
			}
		}
		return e.join(c.at, separator, parts)
	}
	switch c.name {
	case "var", "blueprint_var":
		if value, ok := e.lookup(strings.ToLower(a.get(0, "var_name").bare()), c.at, nil, false); ok {
			return value
		}
		fallback := slices.Clone(a.get(1, "default"))
		if fallback == nil {
			fallback = e.sql("NULL", c.at)
		}
		if c.name == "var" {
			markAs(fallback, configured)
		}
		return fallback
	case "eval":
		return each("(?)", ", ")
	case "sql":
		return e.parseText(a.get(0, ""), c)
	case "and", "or":
		return e.build(c.at, "(?)", nonEmpty(each("(?)", " "+c.name+" "), e.sql("1 = 1", c.at)))
	case "generate_surrogate_key":
		hash := e.sql(cmp.Or(a.get(-1, "hash_function").bare(), "MD5"), c.at)
		return e.build(c.at, "?(CONCAT(?))", hash, each("COALESCE(CAST(? AS CHAR), '_')", ", '|', "))
	case "safe_add", "haversine_distance":
		return e.build(c.at, "(?)", each("COALESCE(?, 0)", " + "))
	case "safe_sub":
		return e.build(c.at, "(?)", each("COALESCE(?, 0)", " - "))
	case "safe_div":
		return e.build(c.at, "(?) / NULLIF(?, 0)", a.get(0, "numerator"), a.get(1, "denominator"))
	case "pivot":
		return e.pivot(c, a)
	case "star":
		return e.star(c, a)
	case "union":
		return e.union(c, a)
	case "deduplicate":
		keys := a.get(1, "partition_by").items()
		for _, order := range a.get(2, "order_by").items() {
			keys = append(keys, e.parseText(order, c))
		}
		return e.build(c.at, "SELECT * FROM ? ORDER BY ?", a.get(0, "relation"), e.join(c.at, ", ", keys))
	case "date_spine":
		return e.sql("SELECT CAST('2000-01-01' AS DATE) AS date_"+a.get(0, "datepart").bare(), c.at)
	case "resolve_template":
		if strings.EqualFold(a.get(1, "mode").bare(), "table") {
			return e.sql(e.thisModel, c.at)
		}
		return e.sql("'"+jinja.Harmless+"'", c.at)
	}
	return unknown(c.at)
}

// nonEmpty returns the first expression if it holds any SQL, and otherwise the second.
func nonEmpty(first, second tokens) tokens {
	if len(first.solid()) > 0 {
		return first
	}
	return second
}

// parseText returns the SQL in a string, and any other expression as it is.
func (e *expander) parseText(value tokens, c call) tokens {
	if solid := value.solid(); len(solid) == 1 && solid[0].kind == quotedText {
		return e.expand(e.sql(solid[0].bare(), c.at), c.scope)
	}
	return value
}

// name spells a column's name, in quotes if it needs them.
func (m *model) name(text string, at source.Span) tokens {
	if compile.PlainName(text) {
		return tokens{{kind: word, text: text, span: at}}
	}
	quote := `"`
	if m.lexicon.doubleQuotedText {
		quote = "`"
	}
	return tokens{{kind: quotedName, text: quote + strings.ReplaceAll(text, quote, quote+quote) + quote, span: at}}
}

func (e *expander) pivot(c call, a arguments) tokens {
	setting := func(position int, name, fallback string) tokens {
		return nonEmpty(e.parseText(a.get(position, name), c), e.sql(fallback, c.at))
	}
	var columns []tokens
	for _, value := range a.get(1, "values").items() {
		alias := e.name(a.get(5, "prefix").bare()+value.bare()+a.get(6, "suffix").bare(), c.at)
		columns = append(columns, e.build(c.at, "?(CASE WHEN ? ? ? THEN ? ELSE ? END) AS ?", setting(3, "agg", "SUM"),
			setting(0, "column", "NULL"), setting(4, "cmp", "="), value, setting(7, "then_value", "1"), setting(8, "else_value", "0"), alias))
	}
	return e.join(c.at, ", ", columns)
}

// columnsOf lists a relation's columns. The last is jinja.Others if there may be more.
func (e *expander) columnsOf(relation tokens, at source.Span) (names []string) {
	listed := []reader.Column{{Name: jinja.Others}}
	if e.columns != nil {
		database, schema, table := splitName(relation.bare())
		var ok bool
		listed, ok = e.columns(database, schema, table)
		if !ok {
			e.fail(at, "the columns of "+table+" are not known", "correct the name")
		}
	}
	for _, column := range listed {
		names = append(names, column.Name)
	}
	return names
}

func (e *expander) star(c call, a arguments) tokens {
	relation := a.get(0, "relation")
	_, _, table := splitName(relation.bare())
	qualifier := e.name(cmp.Or(a.get(1, "alias").bare(), table), c.at)
	var excluded []string
	for _, item := range slices.Concat(a.get(2, "exclude").items(), a.get(6, "except_").items()) {
		excluded = append(excluded, strings.ToLower(item.bare()))
	}
	var columns []tokens
	for _, name := range e.columnsOf(relation, c.at) {
		if name == jinja.Others {
			e.omitted = append(e.omitted, excluded...)
		}
		if !slices.Contains(excluded, strings.ToLower(name)) {
			alias := e.name(a.get(3, "prefix").bare()+name+a.get(4, "suffix").bare(), c.at)
			columns = append(columns, e.build(c.at, "?.? AS ?", qualifier, e.name(name, c.at), alias))
		}
	}
	return e.join(c.at, ", ", columns)
}

// union selects the columns that all of some tables have. A condition and the kind of union may come before them.
func (e *expander) union(c call, a arguments) tokens {
	isKind := func(ts tokens) bool { return len(ts) == 1 && ts[0].kind == quotedText }
	tables := a.positional[slices.IndexFunc(a.positional, isKind)+1:]
	var closed [][]string
	for _, table := range tables {
		if names := e.columnsOf(table, c.at); !slices.Contains(names, jinja.Others) {
			closed = append(closed, names)
		}
	}
	columns := []tokens{e.sql("*", c.at)}
	if len(closed) > 0 {
		columns = nil
		for _, name := range closed[0] {
			lacks := func(names []string) bool {
				return !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
			}
			if !slices.ContainsFunc(closed, lacks) {
				columns = append(columns, e.name(name, c.at))
			}
		}
	}
	arms := make([]tokens, len(tables))
	for i, table := range tables {
		arms[i] = e.build(c.at, "SELECT ? FROM ?", e.join(c.at, ", ", columns), table)
	}
	return e.join(c.at, " UNION ALL ", arms)
}

// splitName cuts a dotted name. The parts that it lacks are empty.
func splitName(name string) (database, schema, table string) {
	parts := append([]string{"", ""}, strings.Split(name, ".")...)
	parts = parts[len(parts)-3:]
	return parts[0], parts[1], parts[2]
}
