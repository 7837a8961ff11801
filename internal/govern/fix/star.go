package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A starChange masks or, with no goal, drops one column of a star.
type starChange struct {
	column *resolver.Mention
	// name differs from the column's when that stands for all the unlisted ones.
	name string
	mask *goal
}

// nameIn returns, as SQL, the name under which a star's column holds the goal's.
func (g *goal) nameIn(m *resolver.Mention, d *syntax.Dialect) string {
	if m == nil || m.Name == resolver.AnyColumn {
		return d.Spell(g.ref.Column)
	}
	return m.Name
}

func (p *plan) changeStar(star *syntax.Star, m *resolver.Mention, g *goal) bool {
	change := starChange{column: m, name: g.nameIn(m, p.dialect)}
	if g.rewrite != "" {
		change.mask = g
	}
	i := slices.IndexFunc(p.stars[star], func(old starChange) bool { return old.column == m && old.name == change.name })
	if i >= 0 {
		old := p.stars[star][i].mask
		return old == nil || old.rewrite == g.rewrite
	}
	p.stars[star] = append(p.stars[star], change)
	return true
}

// starText returns what takes a star's place. It is empty if no column is left.
func (p *plan) starText(star *syntax.Star, changes []starChange) (string, bool) {
	written := p.source(star.Span)
	end := strings.IndexByte(written, '*') + 1
	// TABLE t has a star that nobody wrote.
	if end == 0 || end > 1 && len(star.Table) == 0 || star.Of != nil || star.Each || star.Like != nil || star.Computed || len(star.Rename) > 0 {
		return "", false
	}
	if end < len(written) && (len(star.Exclude)+len(star.Replace) == 0 || len(p.commentsIn(star.Start, star.End)) > 0) {
		return "", false
	}
	columns := p.mentions[star]
	slices.SortStableFunc(changes, func(a, b starChange) int { return slices.Index(columns, a.column) - slices.Index(columns, b.column) })
	several := slices.ContainsFunc(columns, func(m *resolver.Mention) bool { return m.Qualifier != columns[0].Qualifier })
	var list []string
	var ok bool
	if several {
		list, ok = p.starOfJoin(star, changes)
	} else {
		list, ok = p.starOfTable(star, written[:end], columns, changes)
	}
	return strings.Join(list, p.separator(star.Span)), ok
}

// starOfJoin writes a star for each table, and spells out only those that change.
func (p *plan) starOfJoin(star *syntax.Star, changes []starChange) (list []string, ok bool) {
	columns := p.mentions[star]
	if len(star.Exclude)+len(star.Replace) > 0 || p.joinsByName() || slices.ContainsFunc(columns, func(m *resolver.Mention) bool { return m.Qualifier == "" }) {
		if modified, ok := p.modified(star, "*", changes); ok {
			return modified, true
		}
		return p.spelledOut(star, columns, changes, func(m *resolver.Mention) string { return strings.TrimPrefix(m.Qualifier+".", ".") })
	}
	if p.hasOpaqueStar() { // what t.* gives for a function differs between engines
		if modified, ok := p.modified(star, "*", changes); ok {
			return modified, true
		}
		p.warn("it takes apart a star over a table function or the like, whose columns govlint may not all know")
	}
	for len(columns) > 0 {
		n := 1
		for n < len(columns) && columns[n].Qualifier == columns[0].Qualifier {
			n++
		}
		own := slices.DeleteFunc(slices.Clone(changes), func(c starChange) bool { return !slices.Contains(columns[:n], c.column) })
		part, ok := p.starOfTable(star, columns[0].Qualifier+".*", columns[:n], own)
		if !ok {
			return nil, false
		}
		list = append(list, part...)
		columns = columns[n:]
	}
	return list, true
}

// starOfTable rewrites head, which is * or t.*, for the columns of one table.
func (p *plan) starOfTable(star *syntax.Star, head string, columns []*resolver.Mention, changes []starChange) ([]string, bool) {
	if len(changes) == 0 {
		return []string{head}, true
	}
	prefix := strings.TrimSuffix(head, "*")
	spelled, closed := p.spelledOut(star, columns, changes, func(*resolver.Mention) string { return prefix })
	if modified, ok := p.modified(star, head, changes); ok && (!closed || len(spelled) > 0) {
		return modified, true
	}
	exclude, _ := p.dialect.StarWords()
	if closed || exclude == "" {
		return spelled, closed
	}
	// With neither REPLACE nor a list of the columns, the masked ones can only go last.
	p.warn("it moves the masked column to the end of the star's, since the catalog does not list them all")
	var dropped []starChange
	var added []string
	for _, c := range changes {
		dropped = append(dropped, starChange{column: c.column, name: c.name})
		added = append(added, p.maskedItem(prefix, c))
	}
	modified, ok := p.modified(star, head, dropped)
	return append(modified, added...), ok
}

func (p *plan) maskedItem(prefix string, c starChange) string {
	return strings.ReplaceAll(p.rewriteOf(c.mask, nil), "{}", prefix+c.name) + p.spelledLike(" AS ") + c.name
}

// modified uses the dialect's EXCLUDE, EXCEPT or REPLACE, beside those that the star has.
func (p *plan) modified(star *syntax.Star, head string, changes []starChange) ([]string, bool) {
	var excluded, replaced []string
	named := map[string]bool{}
	for _, name := range star.Exclude {
		named[name.Last().Key] = true
		excluded = append(excluded, p.text[name[0].Start:name.Last().End])
	}
	for _, item := range star.Replace {
		named[item.Alias.Key] = true
		replaced = append(replaced, p.replacement(&item))
	}
	for _, c := range changes {
		if named[bareName(c.name)] || p.hasTwin(star, head, c) { // a modifier may name a column once, and only if that name is unique
			return nil, false
		}
		named[bareName(c.name)] = true
		if c.mask == nil {
			excluded = append(excluded, c.name)
		} else {
			replaced = append(replaced, p.maskedItem(strings.TrimSuffix(head, "*"), c))
		}
	}
	exclude, replace := p.dialect.StarWords()
	if len(excluded) > 0 {
		head += " " + p.spelledLike(exclude) + " (" + strings.Join(excluded, ", ") + ")"
	}
	if len(replaced) > 0 {
		head += " " + p.spelledLike(replace) + " (" + strings.Join(replaced, ", ") + ")"
	}
	return []string{head}, (exclude != "" || len(excluded) == 0) && (replace != "" || len(replaced) == 0)
}

// inChangedStar reports whether n is in the REPLACE list of a star that is written anew.
func (p *plan) inChangedStar(n syntax.Node) bool {
	for n = p.parent[n]; n != nil && len(p.stars) > 0; n = p.parent[n] {
		if star, ok := n.(*syntax.Star); ok && len(p.stars[star]) > 0 {
			return true
		}
	}
	return false
}

// replacement returns an item of such a list, with the masks that fall in it.
func (p *plan) replacement(item *syntax.SelectItem) string {
	var edits []Edit
	syntax.Walk(item.Expr, func(n syntax.Node) bool {
		if e, ok := n.(syntax.Expr); ok && p.wraps[e] != nil {
			edits = append(edits, p.wrapEdits(e, p.rewriteOf(p.wraps[e], e))...)
			return false
		}
		return true
	})
	edits, _ = Merge(edits)
	return Apply(p.source(item.Span), shifted(edits, item.Start))
}

// hasTwin reports whether head, which is * or t.*, gives another column of the changed one's name.
func (p *plan) hasTwin(star *syntax.Star, head string, c starChange) bool {
	return slices.ContainsFunc(p.mentions[star], func(m *resolver.Mention) bool {
		return m != c.column && (head == "*" || m.Qualifier == c.column.Qualifier) && strings.EqualFold(m.Name, c.name)
	})
}

// findOpaqueStar reports whether any star of the statement is over more than tables and queries. A function,
// a pivot or a table's change feed may give columns that the resolver leaves out, since no rule can bear on them.
func (t *tree) findOpaqueStar() bool {
	return slices.ContainsFunc(t.nodes, func(n syntax.Node) bool {
		block, ok := n.(*syntax.Select)
		return ok && slices.ContainsFunc(block.Items, func(item syntax.SelectItem) bool { return is[*syntax.Star](item.Expr) }) &&
			slices.ContainsFunc(block.From, t.addsColumns)
	})
}

func (t *tree) addsColumns(table syntax.Table) bool {
	switch table := table.(type) {
	case *syntax.Joined:
		return t.addsColumns(table.First) || slices.ContainsFunc(table.Joins, func(j syntax.Join) bool { return t.addsColumns(j.Table) })
	case *syntax.TableName:
		return table.Offset.Key != "" || Names(t.text[table.Name.Last().End:max(table.Name.Last().End, table.End)], "changes")
	case *syntax.TableFunc:
		return len(table.Alias.Columns)+len(table.Columns) == 0
	}
	return !is[*syntax.Derived](table) && !is[*syntax.PipeInput](table)
}

// findAlter reports whether an earlier statement alters a table that this one may name.
func (t *tree) findAlter() bool {
	return slices.ContainsFunc(t.group.indexes[:t.group.position(t.index)], func(i int) bool {
		alter, ok := rootOf(t.current[i]).(*syntax.Alter)
		return ok && (len(alter.Actions) > 0 || alter.Reorders) && Names(textOf(t.parsed[t.index]), alter.Name.Last().Name)
	})
}

// listsAll reports whether the resolver surely knows every one of some columns' relation.
func (t *tree) listsAll(columns []*resolver.Mention) bool {
	if t.followsAlter() {
		return false
	}
	if !t.hasOpaqueStar() {
		return true
	}
	// They may still be those of one plain table.
	return slices.ContainsFunc(t.nodes, func(n syntax.Node) bool {
		table, ok := n.(*syntax.TableName)
		if !ok || t.addsColumns(table) || !slices.ContainsFunc(t.facts.Tables, func(a resolver.Access) bool { return a.Span == parser.Span(table.Span) }) {
			return false
		}
		alias := cmp.Or(table.Alias.Name.Key, table.Name.Last().Key)
		return !slices.ContainsFunc(columns, func(m *resolver.Mention) bool { return bareName(m.Qualifier) != alias })
	})
}

// spelledOut lists the columns, if all are known and each can be named.
func (p *plan) spelledOut(star *syntax.Star, columns []*resolver.Mention, changes []starChange, prefix func(*resolver.Mention) string) (list []string, ok bool) {
	changed := map[*resolver.Mention]starChange{}
	seen := map[string]bool{}
	for _, c := range changes {
		changed[c.column] = c
	}
	for _, m := range columns {
		name := prefix(m) + m.Name
		if m.Name == resolver.AnyColumn || m.Name == "" || m.Name == unnamed || seen[name] {
			return nil, false
		}
		seen[name] = true
		if guessed(m) {
			p.warn("the catalog does not say whether " + m.Name + " needs its quotes")
		}
		if c, ok := changed[m]; !ok {
			list = append(list, name)
		} else if c.mask != nil {
			list = append(list, p.maskedItem(prefix(m), c))
		}
	}
	return list, len(star.Replace) == 0 && p.listsAll(columns)
}

// guessed reports whether a name is quoted only for its mixed case, in a relation whose SQL may not have quoted it.
func guessed(m *resolver.Mention) bool {
	name := strings.Trim(m.Name, `"`)
	return name != m.Name && name != strings.ToLower(name) && name != strings.ToUpper(name) &&
		slices.ContainsFunc(m.Sources, func(s resolver.Read) bool { return s.Column == name && s.Table.Derived })
}

// separator gives each column a line of its own if the star has one.
func (p *plan) separator(star syntax.Span) string {
	before := strings.TrimRight(p.text[:star.Start], " \t")
	for _, lineEnd := range []string{"\r\n", "\n", "\r"} {
		if strings.HasSuffix(before, lineEnd) {
			return "," + lineEnd + p.text[len(before):star.Start]
		}
	}
	return ", "
}
