package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// Where UNNEST of structs gives a column for each field, the columns depend on what the array holds.

// listedRows returns the columns of UNNEST([STRUCT(a AS x, b AS y), (c, d)]), or nil for any other call.
// The first element names the fields, and the rest fill them by position.
func (r *resolver) listedRows(sc *scope, call *syntax.Call) []column {
	list, ok := call.Args[0].(*syntax.Op)
	if !ok || list.Op != syntax.OpList || len(list.Args) == 0 || r.text[list.Start] != '[' {
		return nil
	}
	rows := make([][]syntax.Expr, len(list.Args))
	for i, element := range list.Args {
		row, ok := element.(*syntax.Op)
		if !ok || row.Op != syntax.OpList && row.Op != syntax.OpTuple || r.text[row.Start] == '[' || slices.ContainsFunc(row.Args, isStar) {
			return nil
		}
		rows[i] = row.Args
		if len(row.Args) != len(rows[0]) || !isRecord(rows[0]) {
			return nil
		}
	}
	columns := make([]column, len(rows[0]))
	for i, first := range rows[0] {
		if field, ok := first.(*syntax.Named); ok {
			columns[i] = column{name: field.Name, item: field.Span, value: r.add(node{effect: copies})}
		}
		for _, row := range rows {
			r.feed(columns[i].value, r.expr(sc, row[i]), UseOutput)
		}
	}
	return columns
}

func isStar(e syntax.Expr) bool {
	_, ok := e.(*syntax.Star)
	return ok
}

// elementColumns returns the columns that the UNNEST v gives. An element that is no struct is called name.
func (r *resolver) elementColumns(v value, name syntax.Ident, scalar bool, at syntax.Span) []column {
	r.asElement(v)
	if columns := r.knownFields(v, at); columns != nil {
		return columns
	}
	if in := r.edges[r.nodes[v].edges]; in.next == 0 && r.recordOf(in.from) != nil {
		columns := slices.Clone(r.recordOf(in.from))
		for i := range columns {
			columns[i].item, columns[i].value = at, r.wrap(columns[i].value, r.repacking("unnest", sameFields, "", at))
		}
		return columns
	}
	whole := column{name: name, item: at, value: v}
	if scalar || ContainsName(scalarTypes, r.typeOf(v)) {
		return []column{whole}
	}
	fields := r.membersOf(v, at)
	fields.spare = true
	r.nodes[whole.value].element, r.nodes[fields.value].element = true, true
	return []column{whole, fields}
}

var scalarTypes = strings.Fields("string bytes bool int64 float64 numeric bignumeric date datetime time timestamp")

// holdsScalars reports whether e is surely an array of plain values.
func (r *resolver) holdsScalars(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Op:
		return e.Op == syntax.OpList && len(e.Args) > 0 && !slices.ContainsFunc(e.Args, func(e syntax.Expr) bool { return isComputed(e) || isNull(e) })
	case *syntax.Call:
		key := dottedKey(e.Name)
		return !r.functions[key] && slices.Contains(scalarArrays, key)
	}
	return false
}

var scalarArrays = strings.Fields("split regexp_extract_all generate_array generate_date_array generate_timestamp_array sequence " +
	"json_extract_array json_extract_string_array json_query_array json_value_array")

// takesElement settles what a star takes from an element that may be a struct: its fields, whatever they are,
// and the whole unless it has no name or the star is e.*, which only a struct allows.
func takesElement(c *column, qualified bool) bool {
	whole := !c.spare
	c.spare = false
	return !whole || !qualified && c.name.Key != "unnest"
}
