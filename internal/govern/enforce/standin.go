package enforce

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Relation is a table or a view as the database has it now, in the database's spelling.
type Relation struct {
	Schema, Name string
	View         bool
	Columns      []Column
}

// A Column is a column of a Relation.
type Column struct {
	Name string
	// Type is the engine's name for it, in lower case and without a length.
	Type string
	// InKey is set on each column of the primary key.
	InKey bool
}

// A standIn is the subquery that takes a table's place.
type standIn struct {
	table    *resolver.Table
	relation *Relation
	// catalogName is what the table is called when the query is judged, and qualifier is what its columns go by.
	catalogName, qualifier string
	quote                  func(string) string
	// columns are those that the catalog lists and the query may need, in the catalog's order.
	columns []*liveColumn
	limits  []evaluator.RowLimit
	// fenced is set when some rows must be gone before any of the query's own expressions is worked out.
	fenced bool
}

// A liveColumn is a column that the catalog and the database both have.
type liveColumn struct {
	Column
	listed *resolver.Column
	// hidden is set when the caller may not be shown its value. mask, if set, is the SQL that replaces it at the table.
	hidden bool
	mask   string
}

func (s *standIn) qualified(column *liveColumn) string {
	return s.qualifier + "." + s.quote(column.Name)
}

func (s *standIn) columnNamed(name string) *liveColumn {
	for _, column := range s.columns {
		if strings.EqualFold(column.Name, name) {
			return column
		}
	}
	return nil
}

func (q *Query) newStandIn(table *resolver.Table, relation *Relation, raw map[resolver.Ref]bool) *standIn {
	s := &standIn{
		table: table, relation: relation, limits: q.rowLimits(table), quote: q.dialect.Quote,
		catalogName: q.catalogName(table, relation.Name, relation.Schema), qualifier: q.dialect.Quote(relation.Name),
	}
	s.fenced = q.hasLimit(table) || len(q.Judged.ViewFilters(table, q.engine.Settings().Dialect)) > 0
	needed := q.neededColumns(table)
	var names []string
	for i := range table.Columns {
		listed := &table.Columns[i]
		live, found := relation.column(listed)
		if found && needed(listed.Name) {
			s.columns = append(s.columns, &liveColumn{Column: live, listed: listed})
			names = append(names, listed.Name)
		}
	}
	guards := q.guards(table, names)
	for _, column := range s.columns {
		guard := guards[column.listed.Name]
		column.hidden = guard != open
		switch {
		case guard == open || raw[table.Ref(column.listed.Name).Fold()]:
		case guard == masked:
			column.mask = q.maskOf(s, column)
		default:
			column.mask = withheld
		}
	}
	return s
}

// hasLimit reports whether a rule limits a table's rows, be it one that a view's own SQL meets.
func (q *Query) hasLimit(table *resolver.Table) bool {
	result := q.resultOf(table)
	return result != nil && slices.ContainsFunc(result.Citations, func(c evaluator.Citation) bool { return c.Limits() })
}

// column finds a catalog's column. Of several that differ only in letter case, it takes the one that is spelt alike.
func (r *Relation) column(listed *resolver.Column) (Column, bool) {
	i := slices.IndexFunc(r.Columns, func(c Column) bool { return c.Name == listed.Name })
	if i < 0 {
		i = slices.IndexFunc(r.Columns, func(c Column) bool { return strings.EqualFold(c.Name, listed.Name) })
	}
	if i < 0 {
		return Column{}, false
	}
	return r.Columns[i], true
}

// neededColumns tells which columns a stand-in must have. The rest are left out, since MySQL copies
// all that a fenced subquery lists, and the login may have been granted only some.
func (q *Query) neededColumns(table *resolver.Table) func(name string) bool {
	renames := func(m *mention) bool { return m.table == table && len(m.node.Alias.Columns) > 0 }
	if slices.ContainsFunc(q.mentions, renames) { // that goes by position
		return func(string) bool { return true }
	}
	needed := map[string]bool{}
	for read := range q.Judged.Reads() {
		if read.Table == table {
			needed[resolver.Fold(read.Column)] = true
		}
	}
	return func(name string) bool { return needed[strings.ToLower(name)] }
}
