package resolver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A source is one item of a FROM clause: a table, or a relation that SQL computed.
type source struct {
	alias syntax.Ident
	// table is set for a table, whose columns become values only as they are named.
	table  *Table
	access int32
	rel    *relation
	// rows is set if the source gives the rows of one mention of a table, and conditions on them are wanted.
	rows *rowSet
	// qualifiers are the database and schema that may stand before an alias that is the table's own name.
	qualifiers [2]string
	// joined lists the columns that USING took over.
	joined []joinedColumn

	unaliased bool
	// qualifiedOnly hides the columns from stars and bare names: EXCLUDED, inserted, a pattern symbol.
	qualifiedOnly bool
	// scratch is set for a table that the file created.
	scratch *scratchTable
	// ofFunction is set for the rows of a table function or an array, and element if each is known to be just that value.
	ofFunction bool
	element    value
	// followed is the place of the routine or the remote query that gives the rows, if one does.
	followed syntax.Span
}

type joinedColumn struct {
	key string
	// merged stands in the column's place, in dialects that do not move it to the front.
	merged *column
	// join is where the last join that took it starts in the text.
	join int32
}

func (s *source) joinedAs(key string) *joinedColumn {
	for i := range s.joined {
		if s.joined[i].key == key {
			return &s.joined[i]
		}
	}
	return nil
}

// A match gathers what a name may mean.
type match struct {
	value value
	found bool
	// sure is set once the name is certainly taken, so that outer scopes do not count.
	sure bool
}

func (g *graph) admit(m *match, v value, sure bool) {
	if m.found {
		v = g.either(m.value, v)
	}
	*m = match{value: v, found: true, sure: m.sure || sure}
}

// listedValue returns the i-th column of a source's table.
func (g *graph) listedValue(s *source, i int32) value {
	v, n := g.blank()
	n.effect = isColumn
	n.table = s.table
	n.name = s.table.Columns[i].Name
	n.access = s.access
	n.base = g.listedBase(s.table, i)
	return v
}

// namedValue returns a column of a source's table, which need not list it.
func (g *graph) namedValue(s *source, name string) value {
	if i, ok := s.table.indexed().find(Fold(name)); ok {
		return g.listedValue(s, i)
	}
	return g.add(node{effect: isColumn, table: s.table, name: name, access: s.access, base: g.namedBase(s.table, name)})
}

// matchListed looks for name among the columns that s is known to have.
func (r *resolver) matchListed(m *match, s *source, name syntax.Ident) {
	if s.table == nil {
		r.matchIn(m, s.rel, name)
	} else if i, ok := s.table.indexed().find(name.Key); ok {
		r.admit(m, r.listedValue(s, i), true)
	} else if r.addedColumns != nil {
		if column, ok := r.addedColumns[baseColumn{s.table, name.Key}]; ok {
			r.admit(m, r.namedValue(s, column), true)
		}
	}
}

func (r *resolver) matchIn(m *match, rel *relation, name syntax.Ident) {
	var exact, loose match
	rel.named(name.Key, func(c *column) {
		if c.anyCase || r.sameName(c.name, name) {
			r.admit(&exact, c.value, true)
		} else {
			r.admit(&loose, c.value, false)
		}
	})
	if exact.found {
		r.admit(m, exact.value, true)
	} else if loose.found {
		r.admit(m, loose.value, false)
	}
}

// matchUnlisted looks for name among the columns that s may have.
func (r *resolver) matchUnlisted(m *match, s *source, name syntax.Ident) {
	if s.table != nil {
		if s.table.Open() {
			r.admit(m, r.namedValue(s, r.unlistedName(name)), false)
		}
		return
	}
	r.spend(len(s.rel.columns))
	for i := range s.rel.columns {
		if c := &s.rel.columns[i]; c.unlisted && !ContainsName(c.except, name.Key) {
			r.admit(m, r.wrap(c.value, node{effect: picks, name: r.unlistedName(name)}), false)
		}
	}
}

// unlistedName spells a name that no catalog spells, so that EMAIL and email are one column.
func (r *resolver) unlistedName(name syntax.Ident) string {
	if name.Quoted && r.naming.Folding != syntax.IgnoreCase {
		return ShowAnyName(name.Name)
	}
	return ShowAnyName(name.Key)
}

// sameName reports whether two names that differ at most in letter case are one to the engine.
func (r *resolver) sameName(a, b syntax.Ident) bool {
	if r.naming.Folding == syntax.IgnoreCase || !a.Quoted && !b.Quoted {
		return a.Name == b.Name || sameButForASCIICase(a.Name, b.Name)
	}
	return r.folded(a) == r.folded(b) && sameButForASCIICase(a.Name, b.Name)
}

func (r *resolver) folded(name syntax.Ident) string {
	switch {
	case name.Quoted:
		return name.Name
	case r.naming.Folding == syntax.FoldToUpper:
		return strings.ToUpper(name.Name)
	}
	return name.Key
}

// sameAlias is sameName for table aliases and CTEs.
func (r *resolver) sameAlias(a, b syntax.Ident) bool {
	if r.naming.ExactTableAliases {
		return a.Name == b.Name
	}
	return r.sameName(a, b)
}

// columnsOf returns all of a source's columns. The caller must not change them.
func (r *resolver) columnsOf(s *source) []column {
	if s.table == nil {
		return s.rel.columns
	}
	t := s.table.indexed()
	floating := t.Partial || r.reordered[t]
	columns := r.arena.columns.list(len(t.Columns) + 1)
	for i := range t.Columns {
		name := syntax.Ident{Name: t.Columns[i].Name, Key: t.keys[i]}
		columns = append(columns, column{name: name, value: r.listedValue(s, int32(i)), floating: floating, anyCase: true})
	}
	if t.Open() {
		rest := r.add(node{effect: isColumn, table: t, name: AnyColumn, except: r.list(t.keys), access: s.access, base: r.namedBase(t, AnyColumn)})
		columns = append(columns, column{name: anyName, value: rest, unlisted: true, open: t})
	}
	return columns
}

// visibleColumns returns what a bare star takes from the sources.
func (r *resolver) visibleColumns(sources []source) []column {
	var all []column
	for i := range sources {
		s := &sources[i]
		if s.qualifiedOnly {
			continue
		}
		columns := r.columnsOf(s)
		if len(s.joined) > 0 {
			columns = r.lessJoined(s, columns)
		}
		r.spend(len(columns))
		if all == nil {
			all = slices.Clip(columns)
		} else {
			all = r.arena.columns.extend(all, columns)
		}
	}
	return all
}

func (r *resolver) lessJoined(s *source, columns []column) []column {
	kept := make([]column, 0, len(columns))
	for _, c := range columns {
		switch j := s.joinedAs(c.name.Key); {
		case c.unlisted:
			keys := make([]string, len(s.joined))
			for i := range s.joined {
				keys[i] = s.joined[i].key
			}
			kept = append(kept, r.without(c, keys))
		case j == nil:
			kept = append(kept, c)
		case j.merged != nil:
			kept = append(kept, *j.merged)
		}
	}
	return kept
}

// keysFirst returns a source's columns with those of USING in front, the last join's first.
func (r *resolver) keysFirst(s *source) []column {
	keys := slices.Clone(s.joined)
	slices.SortStableFunc(keys, func(a, b joinedColumn) int { return cmp.Compare(b.join, a.join) })
	place := func(c column) int {
		r.spend(len(keys))
		if i := slices.IndexFunc(keys, func(k joinedColumn) bool { return k.key == c.name.Key }); i >= 0 {
			return i
		}
		return len(keys)
	}
	columns := slices.Clone(r.columnsOf(s))
	slices.SortStableFunc(columns, func(a, b column) int { return cmp.Compare(place(a), place(b)) })
	// A key that is not listed goes in front too, and the order of several joins' keys depends on their sides.
	if keys[0].join != keys[len(keys)-1].join || placed(columns) < len(columns) {
		for i := range columns {
			columns[i].floating = true
		}
	}
	return columns
}

// without takes names out of a set of unlisted columns.
func (g *graph) without(c column, keys []string) column {
	if len(keys) > 0 {
		c.value = g.wrap(c.value, node{effect: omits, except: g.list(keys)})
		c.except = slices.Concat(c.except, keys)
	}
	return c
}

// columnNames lists what a source is known to have, for suggestions.
func (s *source) columnNames() []string {
	var names []string
	if s.table != nil {
		for i := range s.table.Columns {
			names = append(names, s.table.Columns[i].Name)
		}
		return names
	}
	for _, c := range s.rel.columns {
		if !c.unlisted {
			names = append(names, c.name.Name)
		}
	}
	return names
}
