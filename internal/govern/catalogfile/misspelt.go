package catalogfile

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A markedTable is an entry with classes or tags.
type markedTable struct {
	*resolver.Table
	at place
	// listed are the entry's own columns. DDL that defines the table puts others in their place.
	listed []resolver.Column
}

func (r *reader) noteMarks(at place, t *Table, table *resolver.Table) {
	byHand := slices.ContainsFunc(t.Columns, func(c Column) bool {
		return c.Classification != nil && !slices.Contains([]string{guessed, accepted, reviewed}, c.Classification.Source)
	})
	// govlint itself lists a table that only SQL names as partial, under the name that the SQL gives it.
	if hasMarks(table) && (byHand || !t.Partial) {
		r.marked = append(r.marked, markedTable{Table: table, at: at})
	}
}

func (m markedTable) hasDDL() bool {
	if len(m.listed) == 0 || len(m.Columns) == 0 {
		return len(m.listed) != len(m.Columns)
	}
	return &m.listed[0] != &m.Columns[0]
}

func hasMarks(t *resolver.Table) bool { return len(t.Tags) > 0 || len(markedColumns(t)) > 0 }

// markedColumns names the columns that have a class, a guess or a tag.
func markedColumns(t *resolver.Table) []string {
	var names []string
	for _, c := range t.Columns {
		if c.Class != "" && c.Class != classify.None || c.Guess != "" || len(c.Tags) > 0 {
			names = append(names, c.Name)
		}
	}
	return names
}

// MisspeltTables finds the entries whose marks were meant for a table of the DDL. The catalog is the one that has taken in both.
func (c *Contents) MisspeltTables(catalog *resolver.Catalog) []*source.Error {
	listed := make(map[*resolver.Table]bool, len(c.Tables))
	for _, t := range c.Tables {
		listed[t] = true
	}
	others := NewLookalikes(slices.DeleteFunc(catalog.Tables(), func(t *resolver.Table) bool { return listed[t] }))
	var faults []*source.Error
	for _, m := range c.marked {
		if m.hasDDL() {
			continue
		}
		if meant := others.Of(m.Table); meant != nil {
			faults = append(faults, source.Errorf(m.at.position("name"),
				"no DDL defines %s, so its classes and tags protect nothing; did you mean %q? If these are two tables, list both here", m.Ref(""), meant.Ref("")))
		}
	}
	return faults
}

// Lookalikes are the tables that a catalog's entry may have been meant for.
type Lookalikes struct {
	names  []string
	byName map[string][]*resolver.Table
}

// NewLookalikes files tables by name.
func NewLookalikes(tables []*resolver.Table) Lookalikes {
	l := Lookalikes{byName: map[string][]*resolver.Table{}}
	for _, t := range tables {
		name := strings.ToLower(t.Name)
		if l.byName[name] == nil {
			l.names = append(l.names, name)
		}
		l.byName[name] = append(l.byName[name], t)
	}
	return l
}

// Of returns the table whose name is one slip from a marked entry's, or the same in
// another schema, and that may have each of its marked columns. It returns nil if there is none.
func (l Lookalikes) Of(entry *resolver.Table) *resolver.Table {
	if len(l.names) == 0 || !hasMarks(entry) {
		return nil
	}
	found := l.byName[strings.ToLower(entry.Name)]
	if found == nil {
		found = l.byName[prose.Slip(entry.Name, l.names)]
	} else if slices.ContainsFunc(entry.Columns, func(c resolver.Column) bool { return c.Type != "" }) {
		// An entry with types describes a table of its own, unless its schema is misspelt.
		found = slices.DeleteFunc(slices.Clone(found), func(t *resolver.Table) bool {
			return prose.Slip(entry.Ref("").String(), []string{t.Ref("").String()}) == ""
		})
	}
	for _, t := range found {
		if t.Open() || !slices.ContainsFunc(markedColumns(entry), func(name string) bool { return t.Column(name) == nil }) {
			return t
		}
	}
	return nil
}
