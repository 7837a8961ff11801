package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A column is one column of a query's result, or all the unlisted ones of something open.
type column struct {
	name   syntax.Ident
	item   syntax.Span // the select item that made it
	except []string    // unlisted: the names that it is known not to have
	open   *Table      // unlisted: the table that they belong to, if it is just one
	value  value

	unlisted bool
	// spare marks unlisted columns that may well not exist, such as the fields of an
	// array's elements. They answer to names, but are not counted or returned.
	spare bool
	// floating marks a listed column of a partial table, whose position is unknown.
	floating bool
	// anyCase marks a name from the catalog, which does not say whether it was quoted.
	anyCase bool
	// nameless marks a computed column without an alias, whose name is at best a guess.
	nameless bool
}

var anyName = syntax.Ident{Name: AnyColumn, Key: AnyColumn}

func identOf(name string) syntax.Ident { return syntax.Ident{Name: name, Key: strings.ToLower(name)} }

// A relation is the columns of a query's result.
type relation struct {
	columns []column
	// rows is set when the query hands on the rows of one mention of a table.
	rows *rowSet
	// index finds the first column of a name in a wide relation, and next the one after it.
	index map[string]int32
	next  []int32
}

// wide is the width from which a map beats a scan.
const wide = 24

// named calls f with each listed column whose name is key in lower case.
func (rel *relation) named(key string, f func(*column)) {
	if len(rel.columns) < wide {
		for i := range rel.columns {
			if c := &rel.columns[i]; c.name.Key == key && !c.unlisted {
				f(c)
			}
		}
		return
	}
	if rel.index == nil {
		rel.index = make(map[string]int32, len(rel.columns))
	}
	for i := len(rel.next); i < len(rel.columns); i++ { // a select list grows while it is searched
		key := rel.columns[i].name.Key
		rel.next = append(rel.next, rel.index[key])
		if !rel.columns[i].unlisted {
			rel.index[key] = int32(i + 1)
		}
	}
	for i := rel.index[key]; i != 0; i = rel.next[i-1] {
		f(&rel.columns[i-1])
	}
}

// counted returns the columns that have a position.
func counted(columns []column) []column {
	isSpare := func(c column) bool { return c.spare }
	if !slices.ContainsFunc(columns, isSpare) {
		return columns
	}
	return slices.DeleteFunc(slices.Clone(columns), isSpare)
}

// placed returns how many leading columns have a known position.
func placed(columns []column) int {
	if i := slices.IndexFunc(columns, func(c column) bool { return c.unlisted || c.floating }); i >= 0 {
		return i
	}
	return len(columns)
}

// anyOf returns a value that may be any of the columns.
func (g *graph) anyOf(columns []column) value {
	if len(columns) == 1 && !columns[0].unlisted {
		return columns[0].value
	}
	v := g.add(node{effect: shuffles})
	for _, c := range columns {
		g.feed(v, c.value, UseOutput)
	}
	return v
}

// nth returns the value at a position that starts at 1, if there can be one.
func (g *graph) nth(columns []column, n int) (value, bool) {
	g.spend(len(columns))
	// Spare columns that do exist, such as the value of an exploded map, push the rest along.
	if spare := slices.IndexFunc(columns, func(c column) bool { return c.spare }); spare >= 0 && n > spare {
		return g.anyOf(columns[min(spare, placed(columns)):]), true
	}
	columns = counted(columns)
	switch known := placed(columns); {
	case n >= 1 && n <= known:
		return columns[n-1].value, true
	case n >= 1 && known < len(columns):
		return g.anyOf(columns[known:]), true
	}
	return constant, false
}

// align matches columns by position, as UNION and INSERT do, and calls pair with each
// value that a column of to can get. Where positions are unknown, any may get any.
func (g *graph) align(to, from []column, pair func(to column, from value)) {
	left, right := counted(to), counted(from)
	known := min(placed(left), placed(right))
	if len(left) != len(right) && (len(left) != len(to) || len(right) != len(from)) {
		left = to
		right = from
		known = 0 // the spare columns do exist
	}
	for i := range known {
		pair(left[i], right[i].value)
	}
	if known == len(right) {
		return
	}
	if sameShape(left[known:], right[known:]) {
		for i, c := range right[known:] {
			pair(left[known+i], c.value)
			if c.unlisted && (c.open == nil || c.open != left[known+i].open) {
				pair(left[known+i], g.anyOf([]column{c}))
			}
		}
		return
	}
	others := g.anyOf(right[known:])
	if known < len(left) {
		left = left[known:]
	}
	for _, c := range left {
		pair(c, others)
	}
}

func sameShape(a, b []column) bool {
	return slices.EqualFunc(a, b, func(a, b column) bool {
		return a.unlisted == b.unlisted && (a.name.Key == b.name.Key || !a.floating && !b.floating)
	})
}

// renamed gives the leading columns new names.
func (g *graph) renamed(rel *relation, names []syntax.Ident) *relation {
	if len(names) == 0 {
		return rel
	}
	columns := slices.Clone(rel.columns)
	known := min(placed(columns), len(names))
	for i, name := range names[:known] {
		columns[i].name = name
		columns[i].anyCase = false
		columns[i].nameless = false
		columns[i].value = g.wrap(columns[i].value, aliasNode(name))
	}
	if known == len(names) {
		return &relation{columns: columns}
	}
	rest := columns[known:]
	if len(rest) == 0 {
		rest = columns // too many names: the engine refuses, or knows better
	}
	others := g.anyOf(rest)
	extra := make([]column, 0, len(names)-known)
	for _, name := range names[known:] {
		extra = append(extra, column{name: name, item: name.Span, value: g.wrap(others, aliasNode(name))})
	}
	for i := range columns[known:] {
		columns[known+i].spare = columns[known+i].unlisted // the list may well name them all
	}
	return &relation{columns: slices.Insert(columns, known, extra...)}
}

func aliasNode(name syntax.Ident) node {
	return node{effect: copies, name: name.Name, span: name.Span, hop: HopAlias, shown: true}
}
