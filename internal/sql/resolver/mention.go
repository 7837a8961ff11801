package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Mention is a name in a value position, or one of the columns that a star stands for.
type Mention struct {
	Span parser.Span
	// Qualifier is the alias of the column's table, or "" if it has none. Name is set for
	// a star's column, and is AnyColumn for the unlisted ones. Both are written as SQL.
	Qualifier, Name string
	// Sources are the base columns behind it. One that is first named here has the mention's Span.
	Sources []Read
}

// noteMention records a mention, whose sources are traced once the graph is finished.
func (r *resolver) noteMention(c column, at syntax.Span, name string, owner *source) {
	m := Mention{Span: parser.Span(at), Name: name}
	if owner != nil && owner.alias.Key != "" {
		m.Qualifier = r.spell(owner.alias)
	}
	r.afterwards = append(r.afterwards, func() {
		// Each is traced on its own, so a very deep chain would cost the square of its length.
		if r.steps > 5_000_000+200*len(r.out.Mentions) {
			r.out.Mentions = nil
			return
		}
		m.Sources = r.sourcesOf(c)
		r.out.Mentions = append(r.out.Mentions, m)
	})
}

func (r *resolver) spell(name syntax.Ident) string {
	if name.Quoted {
		return r.dialect.Quote(name.Name)
	}
	return name.Name
}

// noteName records a column reference.
func (r *resolver) noteName(sc *scope, name syntax.Name, v value, at syntax.Span) {
	var owner *source
	if sc != nil && len(name) == 1 {
		i := slices.IndexFunc(sc.sources, func(src source) bool {
			var m match
			r.matchListed(&m, &src, name[0])
			return m.found || len(sc.sources) == 1
		})
		if i >= 0 {
			owner = &sc.sources[i]
		}
	}
	r.noteMention(column{value: v}, at, "", owner)
}

// starOwners returns the source of each column that a star starts from, where there is one.
func (r *resolver) starOwners(sc *scope, e *syntax.Star, count int) []*source {
	var owners []*source
	switch {
	case !r.wantMentions:
		return nil
	case e.Of != nil || sc == nil:
	case len(e.Table) > 0:
		return slices.Repeat([]*source{r.sourceNamed(sc, e.Table)}, count)
	default:
		for i := range sc.sources {
			owners = append(owners, slices.Repeat([]*source{&sc.sources[i]}, len(r.visibleColumns(sc.sources[i:i+1])))...)
		}
	}
	if len(owners) != count {
		return make([]*source, count)
	}
	return owners
}

// noteStarColumn records one column of a star.
func (r *resolver) noteStarColumn(c column, at syntax.Span, owner *source) {
	name := r.spell(c.name)
	switch {
	case c.spare:
		return
	case c.unlisted:
	case c.anyCase:
		name = r.catalogSpelling(c)
	}
	if owner != nil && owner.joinedAs(c.name.Key) != nil {
		owner = nil // the column that USING merged belongs to neither side
	}
	r.noteMention(c, at, name, owner)
}

// catalogSpelling prefers the spelling of the DDL that defined the column.
func (r *resolver) catalogSpelling(c column) string {
	n := &r.nodes[c.value]
	for n.effect == copies && n.edges != 0 {
		n = &r.nodes[r.edges[n.edges].from]
	}
	if n.effect == isColumn {
		if listed := n.table.Column(c.name.Name); listed != nil && listed.Spelling != "" {
			return listed.Spelling
		}
	}
	return r.dialect.Spell(c.name.Name)
}

// spelling returns a defined name as it is written, unless its letters alone say how to write it.
func spelling(name syntax.Ident, text string) string {
	if !name.Quoted && (name.Name == name.Key || name.Name == strings.ToUpper(name.Name)) {
		return ""
	}
	return text[name.Start:name.End]
}
