package resolver

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// star returns the columns that a star stands for, after its modifiers.
func (r *resolver) star(sc *scope, e *syntax.Star) []column {
	taken := r.withoutMembers(r.starTarget(sc, e), e)
	owners := r.starOwners(sc, e, len(taken))
	qualified := len(e.Table) > 0 || e.Of != nil
	r.spend(len(taken) * (len(e.Exclude) + len(e.Replace) + len(e.Rename) + len(e.Only)))
	keep := r.starFilter(e)
	r.refuseModifiedDuplicates(sc, e)
	dropped, partly := r.excluded(sc, e)
	columns := r.arena.columns.list(len(taken))
	for at, c := range taken {
		if r.naming.ValueTables && r.nodes[c.value].element && !takesElement(&c, qualified) {
			continue
		}
		if c.unlisted {
			c = r.without(c, dropped)
		} else if slices.Contains(dropped, c.name.Key) || !keep(c) {
			continue
		} else if i := slices.IndexFunc(e.Replace, func(item syntax.SelectItem) bool { return item.Alias.Key == c.name.Key }); i >= 0 {
			columns = append(columns, r.replacement(sc, &e.Replace[i]))
			continue
		} else if slices.ContainsFunc(partly, func(v value) bool { return r.sameValue(v, c.value) }) {
			continue
		}
		c.item = e.Span
		c.value = r.namedCopy(c.value, HopStar, c.name.Name, e.Span, !c.spare && !r.impliedStars && !e.Implied)
		if r.wantMentions {
			r.noteStarColumn(c, e.Span, owners[at])
		}
		columns = append(columns, c)
	}
	return r.modifyUnlisted(sc, e, columns)
}

// withoutMembers leaves out of the unlisted fields of a struct those that its star drops or replaces.
func (r *resolver) withoutMembers(taken []column, e *syntax.Star) []column {
	last := len(taken) - 1
	if last < 0 || len(e.Exclude)+len(e.Replace) == 0 || !taken[last].unlisted {
		return taken
	}
	members := r.nodes[taken[last].value]
	if members.form != takesColumn || members.edges == 0 || r.edges[members.edges].next != 0 {
		return taken
	}
	var keys []string
	for _, name := range e.Exclude {
		if len(name) == 1 {
			keys = append(keys, name[0].Name)
		}
	}
	for i := range e.Replace {
		keys = append(keys, e.Replace[i].Alias.Name)
	}
	taken = slices.Clone(taken)
	taken[last].value = r.wrap(r.edges[members.edges].from, r.repacking("field", takesColumn, anyMemberBut(keys), members.span))
	return taken
}

func (r *resolver) refuseModifiedDuplicates(sc *scope, e *syntax.Star) {
	if sc == nil {
		return
	}
	for _, name := range e.Exclude {
		r.refuseCaseDuplicates(sc.sources, name.Last())
	}
	for i := range e.Replace {
		r.refuseCaseDuplicates(sc.sources, e.Replace[i].Alias)
	}
	for _, rename := range e.Rename {
		r.refuseCaseDuplicates(sc.sources, rename.From.Last())
	}
}

// starTarget returns the columns that a star starts from.
func (r *resolver) starTarget(sc *scope, e *syntax.Star) []column {
	table := e.Table
	if e.Of != nil {
		table = r.rowNamed(sc, e.Of)
		if table == nil {
			return r.allFields(r.expr(sc, e.Of), e.Span)
		}
	}
	if len(table) == 0 {
		for s := sc; s != nil; s = s.parent {
			if len(s.sources) > 0 {
				return r.visibleColumns(s.sources)
			}
		}
		return nil
	}
	if src := r.sourceNamed(sc, table); src != nil {
		if r.naming.UsingLeadsStars && len(src.joined) > 0 {
			return r.keysFirst(src)
		}
		return r.columnsOf(src)
	}
	if m, _ := r.lookup(sc, table); m.found {
		return r.allFields(r.columnRef(sc, table, e.Span), e.Span)
	}
	r.unknownName(sc, append(slices.Clip(table), anyName), e.Span)
	return []column{r.fieldsOf(constant, e.Span)}
}

// starFilter returns the test that a pattern or a list of names puts on listed columns.
func (r *resolver) starFilter(e *syntax.Star) func(column) bool {
	switch {
	case e.Computed:
	case e.Only != nil:
		return func(c column) bool {
			return c.nameless || slices.ContainsFunc(e.Only, func(name syntax.Ident) bool { return name.Key == c.name.Key })
		}
	case e.Like != nil:
		pattern, err := regexp.Compile(e.Like.Regexp)
		if err != nil {
			r.problem(Unparsed, e.Span, fmt.Sprintf("cannot read this pattern of column names: %v", err), "List the columns by name.")
			break
		}
		return func(c column) bool {
			// The catalog's letter case may not be the warehouse's.
			for _, name := range [...]string{c.name.Name, c.name.Key} {
				if pattern.MatchString(name) != e.Like.Not {
					return true
				}
			}
			return c.nameless
		}
	}
	return func(column) bool { return true }
}

// excluded returns the names that EXCLUDE drops from every table, and the values that it
// drops from one. A dotted name that is no table's column is a field, and its column stays.
func (r *resolver) excluded(sc *scope, e *syntax.Star) (keys []string, values []value) {
	for _, name := range e.Exclude {
		if len(name) == 1 {
			keys = append(keys, name[0].Key)
			continue
		}
		src := r.sourceNamed(sc, name[:len(name)-1])
		if src == nil {
			continue
		}
		var own, all match
		r.matchListed(&own, src, name.Last())
		r.matchListedIn(&all, sc.sources, name.Last())
		if r.sameValue(own.value, all.value) {
			keys = append(keys, name.Last().Key)
		} else {
			values = append(values, own.value)
		}
	}
	return keys, values
}

// sameValue reports whether two lookups found the same column.
func (g *graph) sameValue(a, b value) bool {
	x, y := &g.nodes[a], &g.nodes[b]
	return a == b || x.effect == isColumn && y.effect == isColumn && x.base == y.base && x.access == y.access
}

func (r *resolver) replacement(sc *scope, item *syntax.SelectItem) column {
	return column{name: item.Alias, item: item.Span, value: r.wrap(r.expr(sc, item.Expr), aliasNode(item.Alias))}
}

// modifyUnlisted applies RENAME, and REPLACE where its column is not a listed one.
func (r *resolver) modifyUnlisted(sc *scope, e *syntax.Star, columns []column) []column {
	var added []column
	var gone []string
	listed := func(key string) int {
		return slices.IndexFunc(columns, func(c column) bool { return !c.unlisted && c.name.Key == key })
	}
	for i := range e.Replace {
		if item := &e.Replace[i]; listed(item.Alias.Key) < 0 {
			added = append(added, r.replacement(sc, item))
			gone = append(gone, item.Alias.Key)
		}
	}
	places := make([]int, len(e.Rename)) // found first, since RENAME can swap two names
	for i, rename := range e.Rename {
		places[i] = listed(rename.From.Last().Key)
	}
	for i, rename := range e.Rename {
		if places[i] >= 0 {
			c := &columns[places[i]]
			c.name = rename.To
			c.anyCase = false
			c.value = r.wrap(c.value, aliasNode(rename.To))
			continue
		}
		from := rename.From.Last()
		old := r.columnRef(&scope{sources: []source{{rel: &relation{columns: columns}}}}, syntax.Name{from}, from.Span)
		added = append(added, column{name: rename.To, item: e.Span, value: r.wrap(old, aliasNode(rename.To))})
		gone = append(gone, from.Key)
	}
	for i := range columns {
		if columns[i].unlisted {
			columns[i] = r.without(columns[i], gone)
		}
	}
	for _, c := range added {
		c.floating = true
		columns = append(columns, c)
	}
	return columns
}

// A repetition is the state of a select item that COLUMNS(...) repeats for each column.
type repetition struct {
	allowed bool // in a select item
	columns []column
	current int
}

// starValue returns the value of a star inside an expression.
func (r *resolver) starValue(sc *scope, e *syntax.Star) value {
	if e.Each && r.each.allowed {
		each := &r.each
		if each.columns == nil {
			each.columns = counted(r.star(sc, e))
		}
		if len(each.columns) == 0 {
			return constant
		}
		return each.columns[each.current].value
	}
	implied := r.impliedStars
	r.impliedStars = false
	columns := r.star(sc, e)
	r.impliedStars = implied
	return r.wrap(r.anyOf(columns), function("row", changes, e.Span))
}

// repeat evaluates e for the columns after the first, whose value is given.
func (r *resolver) repeat(sc *scope, e syntax.Expr, first value) []column {
	columns := slices.Clone(r.each.columns)
	for i := range columns {
		r.each.current = i
		if i > 0 {
			first = r.expr(sc, e)
		}
		columns[i].value, columns[i].item = first, e.Pos()
	}
	return columns
}

// aliasEach names the columns of COLUMNS(...) AS name, where \1 stands for a part of the old name.
func (r *resolver) aliasEach(columns []column, item *syntax.SelectItem) []column {
	if item.Alias.Key == "" || len(columns) == 0 {
		return columns
	}
	if strings.Contains(item.Alias.Name, `\`) {
		return []column{{name: anyName, item: item.Span, unlisted: true, value: r.wrap(r.anyOf(columns), node{effect: shuffles})}}
	}
	for i := range columns {
		columns[i] = column{name: item.Alias, item: item.Span, value: r.anyOf(columns[i : i+1])}
	}
	return columns
}
