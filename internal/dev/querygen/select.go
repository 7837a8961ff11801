package querygen

import (
	"fmt"
	"slices"
)

// A selection is one SELECT block in the making.
type selection struct {
	*generator
	ctes []*cte
	// required are the CTEs that nothing has read yet.
	required []*cte
	want     shape
	scope    *scope
	arm      bool // of a set operation, so it has no ORDER BY
}

func (s *selection) build() relation {
	from := s.from()
	grouped := s.chance(15)
	result, keys := s.items(grouped)
	sql := "SELECT "
	if s.chance(8) {
		sql += "DISTINCT "
	} else if s.Postgres && !grouped && s.chance(4) {
		sql += "DISTINCT ON ( " + s.column(s.scope.alone()) + " ) "
	}
	distinct := sql != "SELECT "
	sql += result.sql + " FROM " + from
	if s.chance(45) {
		sql += " WHERE " + s.condition()
	}
	if grouped && len(keys) > 0 {
		sql += " GROUP BY " + list(keys)
	}
	if grouped && s.chance(40) {
		sql += " HAVING max( " + s.qualified(s.scope) + " ) > 1"
	}
	if !s.arm && !distinct && s.chance(20) {
		key := pick(s.generator, result.columns...)
		if !grouped && s.chance(50) {
			key = s.column(s.scope.alone())
		}
		sql += " ORDER BY " + key
	}
	return relation{sql, result.columns}
}

// items returns the select list, and the keys that a grouped block needs.
func (s *selection) items(grouped bool) (result relation, keys []string) {
	var items []string
	add := func(sql string, names ...string) {
		items = append(items, sql)
		result.columns = append(result.columns, names...)
	}
	width := s.want.width
	if width == 0 {
		width = 1 + s.rand.IntN(3)
	}
	for len(result.columns) < width {
		if star := s.star(); !grouped && !s.want.plain && s.chance(25) && s.fits(result.columns, star.columns) {
			add(star.sql, star.columns...)
			continue
		}
		var sql string
		switch {
		case !grouped:
			sql = s.item()
		case s.chance(50):
			sql = s.qualified(s.scope)
			keys = append(keys, sql)
		default:
			sql = pick(s.generator, "max( ", "count( ", "count( DISTINCT ") + s.qualified(s.scope) + " )"
		}
		if own := lastPart(sql); own != "" && s.chance(60) && !slices.Contains(result.columns, own) {
			add(sql, own)
		} else {
			name := s.columnName(result.columns)
			add(sql+" AS "+name, name)
		}
	}
	result.sql = list(items)
	return result, keys
}

// fits reports whether a star keeps the names distinct and the width within what is wanted.
func (s *selection) fits(have, more []string) bool {
	all := slices.Sorted(slices.Values(slices.Concat(have, more)))
	distinct := s.want.top || len(slices.Compact(slices.Clone(all))) == len(all)
	return distinct && (s.want.width == 0 || len(all) <= s.want.width)
}

func (s *selection) star() relation {
	if s.chance(50) {
		return relation{"*", s.scope.visible}
	}
	t := pick(s.generator, s.scope.tables...)
	return relation{t.Name + ".*", t.Columns}
}

func (s *selection) item() string {
	n := s.rand.IntN(100)
	switch {
	case n < 60:
		return s.column(s.scope)
	case n < 68:
		return fmt.Sprintf("sum( %s ) OVER ( PARTITION BY %s ORDER BY %s )", s.column(s.scope), s.qualified(s.scope), s.qualified(s.scope))
	case n < 80 && s.want.top:
		return "( " + s.subquery() + " )"
	}
	return s.value()
}

func (s *selection) value() string {
	column := func() string { return s.column(s.scope) }
	n := s.rand.IntN(100)
	switch {
	case n < 50:
		return column()
	case n < 65:
		return column() + " + " + column()
	case n < 75:
		return "coalesce( " + column() + " , " + column() + " )"
	case n < 85:
		return fmt.Sprintf("CASE WHEN %s > 0 THEN %s END", column(), column())
	case n < 93 && s.Postgres:
		row := pick(s.generator, s.scope.tables...).Name
		return "length( " + pick(s.generator, "to_json( "+row+" )", "row_to_json( "+row+".* )", row+".row_to_json") + " ::text )"
	}
	return "abs( " + column() + " )"
}

func (s *selection) subquery() string {
	return s.query(s.scope, s.ctes, shape{depth: max(s.want.depth-1, 0), width: 1, plain: true}).sql
}

func (s *selection) condition() string {
	n := s.rand.IntN(100)
	switch {
	case n < 15 && s.want.depth > 0:
		return s.column(s.scope) + pick(s.generator, " IN ( ", " NOT IN ( ") + s.subquery() + " )"
	case n < 30 && s.want.depth > 0:
		return pick(s.generator, "EXISTS ( ", "NOT EXISTS ( ") + s.subquery() + " )"
	case n < 38 && s.want.depth > 0:
		return s.value() + " > ( " + s.subquery() + " )"
	case n >= 88:
		// Without IS TRUE, PostgreSQL would fold a OR (a AND b) to a, and ask no privilege for b.
		return "( ( " + s.condition() + pick(s.generator, " ) AND ( ", " ) IS TRUE OR ( ") + s.condition() + " ) )"
	case n >= 75:
		return s.column(s.scope) + " IS NULL"
	}
	return s.value() + pick(s.generator, " = ", " < ") + s.value()
}
