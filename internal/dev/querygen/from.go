package querygen

import (
	"slices"
	"strings"
)

// A scope is the names that one block can use.
type scope struct {
	parent *scope
	tables []Table
	// visible is what a bare star gives: one column for each pair that USING merged.
	visible []string
}

func (sc *scope) alone() *scope { return &scope{tables: sc.tables, visible: sc.visible} }

func count(names []string, name string) (n int) {
	for _, other := range names {
		if other == name {
			n++
		}
	}
	return n
}

// lastPart returns the name of a plain column reference, and "" for anything else.
func lastPart(sql string) string {
	if strings.Contains(sql, " ") {
		return ""
	}
	return sql[strings.LastIndex(sql, ".")+1:]
}

func (g *generator) qualified(sc *scope) string {
	t := pick(g, sc.tables...)
	return t.Name + "." + pick(g, t.Columns...)
}

// column names a column of the block or of one around it. An inner
// table may own the same bare name: that is for the engine to settle.
func (g *generator) column(sc *scope) string {
	owner := sc
	for owner.parent != nil && g.chance(30) {
		owner = owner.parent
	}
	name := g.qualified(owner)
	table, bare, _ := strings.Cut(name, ".")
	ambiguous := false
	hidden := false
	for s := sc; s != owner.parent; s = s.parent {
		ambiguous = ambiguous || count(s.visible, bare) > 1
		hidden = hidden || (s != owner && slices.ContainsFunc(s.tables, func(t Table) bool { return t.Name == table }))
	}
	switch {
	case !ambiguous && (hidden || g.chance(60)):
		return bare
	case hidden:
		return g.qualified(sc)
	}
	return name
}

func (s *selection) from() string {
	sql, first := s.source(false)
	s.scope.tables = []Table{first}
	s.scope.visible = first.Columns
	for len(s.required) > 0 || (len(s.scope.tables) < 3 && s.chance(35)) {
		sql += s.join()
	}
	return sql
}

func (s *selection) join() string {
	kind := pick(s.generator, " JOIN ", " JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ", " CROSS JOIN ")
	if kind == " FULL JOIN " && !s.Postgres {
		kind = " JOIN "
	}
	sql, right := s.source(kind != " RIGHT JOIN " && kind != " FULL JOIN ")
	left := s.scope.visible
	key := s.qualified(s.scope)
	shared := slices.DeleteFunc(slices.Clone(right.Columns), func(name string) bool { return count(left, name) == 0 })
	mergeable := len(shared) > 0 && !slices.ContainsFunc(shared, func(name string) bool { return count(left, name) > 1 })
	s.scope.tables = append(s.scope.tables, right)
	s.scope.visible = slices.Concat(left, right.Columns)
	switch {
	case kind == " CROSS JOIN ":
		return kind + sql
	case !mergeable || !s.Postgres || s.chance(50):
		return kind + sql + " ON " + key + " = " + right.Name + "." + pick(s.generator, right.Columns...)
	case s.chance(35):
		sql = " NATURAL" + kind + sql
	default:
		shared = shared[:1+s.rand.IntN(len(shared))]
		sql = kind + sql + " USING ( " + list(shared) + " )"
	}
	s.scope.visible = slices.Concat(shared, slices.DeleteFunc(s.scope.visible, func(name string) bool {
		return slices.Contains(shared, name)
	}))
	return sql
}

// source returns one item of FROM, and the table that it puts in scope.
func (s *selection) source(mayBeLateral bool) (string, Table) {
	var t Table
	var sql string
	if len(s.required) > 0 || s.want.depth == 0 || s.chance(65) {
		t = s.named()
		sql = t.Name
	} else {
		var outer *scope
		if s.Postgres {
			outer = s.scope.parent
		}
		if mayBeLateral && s.chance(40) {
			sql = "LATERAL "
			outer = s.scope
		}
		body := s.query(outer, s.ctes, shape{depth: s.want.depth - 1})
		sql = sql + "( " + body.sql + " )"
		t.Columns = body.columns
	}
	var taken []string
	for _, other := range s.scope.tables {
		taken = append(taken, other.Name)
	}
	if t.Name != "" && !slices.Contains(taken, t.Name) && s.chance(50) {
		return sql, t
	}
	t.Name = s.tableName(taken)
	sql += " AS " + t.Name
	if s.Postgres && s.chance(12) {
		t.Columns = slices.Clone(t.Columns)
		n := 1 + s.rand.IntN(len(t.Columns))
		for i := range n {
			t.Columns[i] = s.columnName(t.Columns)
		}
		sql += " ( " + list(t.Columns[:n]) + " )"
	}
	return sql, t
}

// named picks a table or a CTE. The innermost CTE of that name hides the rest.
func (s *selection) named() Table {
	t := pick(s.generator, Tables()...)
	if len(s.required) > 0 {
		t.Name = s.required[0].name
		s.required = s.required[1:]
	} else if len(s.ctes) > 0 && s.chance(60) {
		t.Name = pick(s.generator, s.ctes...).name
	}
	for _, c := range slices.Backward(s.ctes) {
		if c.name == t.Name {
			c.used = true
			return Table{c.name, c.columns}
		}
	}
	return t
}
