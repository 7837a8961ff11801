package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// This file knows the operators and functions that take a field out of a value, put one in, or leave the fields as they are.

// repacking returns a node for a function that does no more than that.
func (g *graph) repacking(name string, does form, path FieldPath, at syntax.Span) node {
	n := function(name, changes, at)
	n.form = does
	n.path = g.word(string(path))
	n.repacks = true
	return n
}

// fieldAt returns the part of v at a path or, if the path is not whole, some part of that.
func (g *graph) fieldAt(v value, name string, path FieldPath, whole bool, at syntax.Span) value {
	switch {
	case v == constant:
		return constant
	case whole:
		return g.wrap(v, g.repacking(name, takesField, path, at))
	case path != "":
		v = g.wrap(v, g.repacking(name, takesField, path, at))
		return g.wrap(v, node{effect: changes, name: name})
	}
	return g.wrap(v, function(name, changes, at))
}

// namedField returns the field of v that some names lead to.
func (g *graph) namedField(v value, names syntax.Name, at syntax.Span) value {
	var path FieldPath
	for _, name := range names {
		step, ok := keyStep(name.Name)
		if ok {
			path, ok = path.join(step)
		}
		if !ok {
			return g.fieldAt(v, "field", path, false, at)
		}
	}
	return g.fieldAt(v, "field", path, true, at)
}

// membersOf returns unlisted columns, each of which is the field of its name in v.
func (g *graph) membersOf(v value, at syntax.Span) column {
	return column{name: anyName, item: at, unlisted: true, value: g.wrap(v, g.repacking("field", takesColumn, "", at))}
}

// asMember returns v as the value of a key, for the function that puts a struct or an object together.
func (g *graph) asMember(v value, key string) value {
	if v == constant {
		return constant
	}
	step, ok := keyStep(key)
	if !ok || step == AnyMember {
		return g.anyPartOf(v)
	}
	return g.wrap(v, node{effect: copies, form: putsField, path: g.word(string(step))})
}

// anyPartOf returns a value that may be v, a part of it, or hold it anywhere.
func (g *graph) anyPartOf(v value) value {
	if v == constant {
		return constant
	}
	return g.wrap(v, node{effect: copies, form: otherFields})
}

// converted returns v as a column, a variable or a parameter with a type of its own holds it.
func (g *graph) converted(v value) value {
	if g.positional {
		return g.anyPartOf(v)
	}
	return v
}

// assemble feeds columns into v, which is a row of them.
func (g *graph) assemble(v value, columns []column) {
	for _, c := range columns {
		if c.unlisted || c.nameless {
			g.feed(v, g.anyPartOf(c.value), UseOutput)
		} else {
			g.feed(v, g.asMember(c.value, c.name.Name), UseOutput)
		}
	}
}

// between returns the text between two parts of an expression, without spaces and parentheses at its ends.
func (r *resolver) between(start, end int32) string {
	return strings.Trim(r.text[start:max(start, end)], "() \t\r\n")
}

// access returns the value of doc:a, doc['a'] or doc->'a', and false for any other operator.
func (r *resolver) access(sc *scope, e *syntax.Op) (value, bool) {
	if len(e.Args) == 0 || r.between(e.Start, e.Args[0].Pos().Start) != "" {
		return constant, false
	}
	operand := e.Args[0].Pos()
	if len(e.Args) == 1 {
		rest := r.between(operand.End, e.End)
		if !strings.HasPrefix(rest, ":") && rest != "[*]" {
			return constant, false
		}
		path, whole := ParseFieldPath(strings.TrimPrefix(rest, ":"))
		return r.fieldAt(r.expr(sc, e.Args[0]), "operator", path, whole, e.Span), true
	}
	operator := r.between(operand.End, e.Args[1].Pos().Start)
	if isArrow(operator) {
		return r.arrows(sc, e), true
	}
	isSubscript := strings.HasPrefix(operator, "[") && !strings.Contains(operator, ":") && r.between(e.Args[1].Pos().End, e.End) == "]"
	if len(e.Args) != 2 || !isSubscript {
		return constant, false
	}
	v := r.expr(sc, e.Args[0])
	path, whole := r.subscriptStep(v, e.Args[1])
	element := r.fieldAt(v, "operator", path, whole, e.Span)
	if isNumber(e.Args[1]) && r.naming.Fields && r.gathered(v) {
		r.carryRecord(element)
	}
	return r.chosenBy(sc, element, e.Args[1], e.Span), true
}

func isArrow(operator string) bool { return isAmong(operator, "-> ->> #> #>>") }

// arrows returns the value of a chain of operators that starts with an arrow.
func (r *resolver) arrows(sc *scope, e *syntax.Op) value {
	v := r.expr(sc, e.Args[0])
	for i, key := range e.Args[1:] {
		operator := r.between(e.Args[i].Pos().End, key.Pos().Start)
		var path FieldPath
		whole := false
		text, isText := constantText(key)
		switch {
		case !isArrow(operator):
		case operator[0] == '#' && isText:
			path, whole = keysPath(strings.Split(strings.Trim(text, "{} "), ","))
		case isText:
			path, whole = keyOrPath(text)
		case isNumber(key):
			path = AnyElement
			whole = true
		}
		v = r.chosenBy(sc, r.fieldAt(v, "operator", path, whole, e.Span), key, e.Span)
	}
	return v
}

// chosenBy returns v, which an expression picked. If that is computed, it flows into the result too.
func (r *resolver) chosenBy(sc *scope, v value, key syntax.Expr, at syntax.Span) value {
	if in := r.expr(sc, key); in != constant {
		return r.either(v, r.wrap(in, function("operator", changes, at)))
	}
	return v
}

func constantText(e syntax.Expr) (string, bool) {
	literal, ok := e.(*syntax.Literal)
	if !ok || literal.Kind != syntax.String {
		return "", false
	}
	return literal.Value, true
}

// keyOrPath reads a string that is one key or, in most engines, a whole path.
func keyOrPath(text string) (FieldPath, bool) {
	if step, ok := keyStep(text); ok {
		return step, true
	}
	for _, mode := range [...]string{"lax $", "strict $"} {
		if strings.HasPrefix(strings.ToLower(text), mode) {
			text = text[len(mode)-1:]
		}
	}
	if strings.Contains(text, ":") || strings.Contains(text, "->") {
		return "", false
	}
	return ParseFieldPath(text)
}

func keysPath(keys []string) (path FieldPath, whole bool) {
	for _, key := range keys {
		step, ok := keyStep(strings.TrimSpace(key))
		if ok {
			path, ok = path.join(step)
		}
		if !ok {
			return path, false
		}
	}
	return path, true
}

// subscriptStep returns the step that v[index] takes.
func (r *resolver) subscriptStep(v value, index syntax.Expr) (FieldPath, bool) {
	if text, ok := constantText(index); ok {
		return keyStep(text)
	}
	// Where fields have positions, a number picks one of them too.
	if isNumber(index) && (!r.positional || r.gathered(v)) || elementType(r.typeOf(v)) != "" {
		return AnyElement, true
	}
	return AnyMember, true
}

// The functions that treat fields in a known way.
const (
	// These take a value and a path, or a value and keys.
	pathFunctions = "json_extract json_extract_scalar json_extract_string json_value json_query get_json_object json_extract_array json_query_array " +
		"json_value_array json_extract_string_array variant_get try_variant_get get_path json_extract_path json_extract_path_text " +
		"jsonb_extract_path jsonb_extract_path_text jsonb_path_query_first"
	subscriptFunctions = "get get_ignore_case element_at try_element_at struct_extract list_extract"
	// These change how a value is held, and no more.
	conversionFunctions = "parse_json try_parse_json json_parse from_json to_json to_jsonb row_to_json to_json_string to_variant to_object as_object " +
		"json_unquote json_format json_serialize json_strip_nulls jsonb_strip_nulls"
	// These give one of the values of their first argument.
	choosingFunctions = "any_value arbitrary first last first_value last_value nth_value max_by min_by arg_max arg_min array_concat_agg"
	// These give one of their arguments.
	mergingFunctions   = "coalesce ifnull nvl nvl2 isnull if iff iif lag lead"
	gatheringFunctions = "array_agg arrayagg collect_list list json_agg jsonb_agg json_arrayagg"
	arrayFunctions     = "array array_construct array_construct_compact list_value json_array json_build_array jsonb_build_array"
	objectFunctions    = "json_object json_build_object jsonb_build_object object_construct object_construct_keep_null"
)

// A fieldRole is the way in which a function treats fields.
type fieldRole uint8

const (
	losesFields fieldRole = iota
	takesPath
	takesSubscript
	converts
	chooses
	mergesArguments
	gathersArray
	buildsArray
	buildsObject
)

// setForm says of the node v of a call how it treats the fields of its arguments, which are fed into it already.
func (r *resolver) setForm(v value, f callee, e *syntax.Call) {
	if f.fields == losesFields || f.receiver != constant || e.Distinct || len(e.Args) == 0 || slices.ContainsFunc(e.Args, isNamed) {
		return
	}
	n := &r.nodes[v]
	repack := func(does form, path FieldPath) {
		n.form = does
		n.path = r.word(string(path))
		n.repacks = true
	}
	switch f.fields {
	case takesPath:
		if path, whole := pathArguments(f.name, e.Args[1:]); whole {
			repack(takesField, path)
		}
	case takesSubscript:
		if len(e.Args) == 2 && !isComputed(e.Args[1]) && n.edges != 0 {
			if path, whole := r.subscriptStep(r.edges[n.edges].from, e.Args[1]); whole {
				repack(takesField, path)
			}
		}
	case converts:
		if len(e.Args) == 1 || !slices.ContainsFunc(e.Args[1:], isComputed) {
			repack(sameFields, "")
		}
	case chooses:
		n.form = sameFields
	case mergesArguments:
		if r.fieldsAgree(valueArguments(f, e.Args)) {
			n.form = sameFields
		}
	case gathersArray, buildsArray:
		if r.fieldsAgree(e.Args) && !slices.ContainsFunc(e.Args, isStar) {
			repack(putsField, AnyElement)
		}
	}
}

// pathArguments reads the arguments after the first of a function that takes a field.
func pathArguments(function string, args []syntax.Expr) (FieldPath, bool) {
	var texts []string
	for _, arg := range args {
		text, ok := constantText(arg)
		if !ok {
			return "", false
		}
		texts = append(texts, text)
	}
	switch {
	case len(texts) == 1:
		return keyOrPath(texts[0])
	case strings.Contains(function, "_extract_path"):
		return keysPath(texts)
	}
	return "", false
}

// valueArguments returns the arguments that a function may give.
func valueArguments(f callee, args []syntax.Expr) []syntax.Expr {
	var values []syntax.Expr
	for i, arg := range args {
		isOffset := i == 1 && isAmong(f.name, "lag lead")
		if f.useOf(i, len(args)) == UseOutput && !isOffset {
			values = append(values, arg)
		}
	}
	return values
}

// fieldsAgree reports whether a value that is one of some others has their fields under their names.
// Where fields have positions, all would take the names of the first.
func (r *resolver) fieldsAgree(values []syntax.Expr) bool {
	typed := 0
	for _, e := range values {
		if literal, ok := e.(*syntax.Literal); e != nil && (!ok || literal.Kind != syntax.Null) {
			typed++
		}
	}
	return typed < 2 || !r.positional
}

// object returns the value of a call that takes keys and their values, and false unless each key is a constant.
func (r *resolver) object(sc *scope, f callee, e *syntax.Call) (value, bool) {
	if f.fields != buildsObject || f.receiver != constant || !isBare(e) {
		return constant, false
	}
	pairs := pairedFields(e.Args)
	if pairs == nil {
		return constant, false
	}
	v := r.add(r.repacking(f.name, sameFields, "", e.Span))
	for _, pair := range pairs {
		if member, ok := pair.(*syntax.Named); ok {
			r.feed(v, r.asMember(r.expr(sc, member.Value), member.Name.Name), UseOutput)
		}
	}
	return v, true
}

// listValue returns the value of an array's or a struct's constructor whose parts do not all have names.
func (r *resolver) listValue(sc *scope, e *syntax.Op) value {
	opening := strings.ToLower(r.text[e.Start:min(e.Start+7, e.End)])
	switch {
	case (strings.HasPrefix(opening, "[") || strings.HasPrefix(opening, "array[")) && r.fieldsAgree(e.Args):
		return r.apply(sc, r.repacking("operator", putsField, AnyElement, e.Span), e.Args...)
	case opening != "struct(":
		return r.apply(sc, function("operator", changes, e.Span), e.Args...)
	}
	v := r.add(r.repacking("operator", sameFields, "", e.Span))
	for _, arg := range e.Args {
		name := ""
		if named, ok := arg.(*syntax.Named); ok {
			name = named.Name.Name
		}
		r.feed(v, r.asMember(r.expr(sc, arg), name), UseOutput)
	}
	return v
}

// keepsFieldsAs reports whether a cast leaves the fields of a value under their names.
func keepsFieldsAs(t syntax.Type) bool {
	return !t.Array && !t.Own && isAmong(t.Key, "json jsonb variant super object") && t.End-t.Start <= int32(len("pg_catalog.jsonb"))
}

// markElements says of a table function that goes through an array or an object which column is the element.
// It returns that column's value, or constant. The other columns may show any of it.
func (r *resolver) markElements(t *syntax.TableFunc, columns []column) value {
	if len(t.Calls) != 1 || len(t.Columns) > 0 || len(columns) == 0 {
		return constant
	}
	call, v := t.Calls[0], columns[0].value
	name, step := elementColumn(call, len(t.Alias.Columns))
	n := &r.nodes[v]
	if name == "" || n.name != dottedKey(call.Name) || n.hop != HopFunction || n.local || r.merges(n) {
		return constant
	}
	n.form = takesField
	n.path = r.word(string(step))
	n.repacks = true
	for i := range columns {
		if columns[i].name.Key != name {
			columns[i].value = r.anyPartOf(columns[i].value)
		}
	}
	return v
}

// elementColumn returns the column in which a table function gives its elements, if that is known, and the step to them.
func elementColumn(call *syntax.Call, aliases int) (name string, step FieldPath) {
	function := dottedKey(call.Name)
	switch {
	case function == "flatten":
		return flattenedColumn(call.Args)
	case len(call.Args) != 1:
	case isAmong(function, "json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text"):
		return "value", AnyElement
	case isAmong(function, "json_each jsonb_each json_each_text jsonb_each_text"):
		return "value", AnyMember
	case isAmong(function, "explode explode_outer") && aliases <= 1, isAmong(function, "posexplode posexplode_outer") && aliases <= 2:
		return "col", AnyElement // a map gives other columns
	}
	return "", ""
}

func flattenedColumn(args []syntax.Expr) (name string, step FieldPath) {
	step = AnyMember
	for i, arg := range args {
		option, isOption := arg.(*syntax.Named)
		switch {
		case !isOption && i == 0, isOption && isAmong(option.Name.Key, "input outer"):
		case isOption && option.Name.Key == "mode":
			if mode, _ := constantText(option.Value); strings.EqualFold(mode, "array") {
				step = AnyElement
			}
		default: // a path, or recursion
			return "", ""
		}
	}
	return "value", step
}

// asElement marks the UNNEST v of one array as what takes an element of it.
func (r *resolver) asElement(v value) {
	if n := &r.nodes[v]; v != constant && n.hop == HopFunction && n.effect == changes && !n.local && !r.merges(n) {
		n.form = takesField
		n.path = r.word(AnyElement)
		n.repacks = true
	}
}

// elementOf returns v if it is the element that an UNNEST takes, and else constant.
func (r *resolver) elementOf(v value) value {
	if n := &r.nodes[v]; n.form == takesField && n.name == "unnest" {
		return v
	}
	return constant
}

// mergedStruct returns the column v of a set operation, where fields have positions. If each arm puts
// together a struct with the same fields, it is one struct of the merged fields.
func (r *resolver) mergedStruct(v value, at syntax.Span) value {
	isAlike := func(a, b column) bool { return a.name.Key == b.name.Key && !a.unlisted && !a.nameless && !b.nameless }
	var arms [][]column
	for e := r.nodes[v].edges; e != 0; e = r.edges[e].next {
		in := r.edges[e]
		fields := r.recordOf(in.from)
		if fields == nil || in.use != UseOutput || r.gathered(in.from) || len(arms) > 0 && !slices.EqualFunc(arms[0], fields, isAlike) {
			return v
		}
		arms = append(arms, fields)
	}
	if len(arms) < 2 {
		return v
	}
	merged := slices.Clone(arms[0])
	for i := range merged {
		merged[i].value = r.add(node{effect: copies, name: merged[i].name.Name, span: at, hop: HopStar, shown: true})
		for _, fields := range arms {
			r.feed(merged[i].value, fields[i].value, UseOutput)
		}
	}
	whole := r.add(r.repacking("operator", sameFields, "", at))
	r.assemble(whole, merged)
	return whole
}
