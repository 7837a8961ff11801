package binding

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A field of a struct or of JSON is compiled as a column of its own, under a name such as profile.allergies.
// Its rows are among those of the column that holds it, since reading all of that reads the field.

// Column returns the name of the column that the row is on, or that holds its field.
func (r *Row) Column() string {
	if r.Field == "" {
		return r.Scope.Column
	}
	return strings.TrimSuffix(r.Scope.Column, "."+string(r.Field))
}

// holder is Row.Column for what is being compiled.
func (c column) holder() string {
	if c.field == "" {
		return c.name
	}
	return strings.TrimSuffix(c.name, "."+string(c.field))
}

// addFields adds the fields that the catalog lists.
func (c *compiler) addFields() {
	for _, holder := range c.table.Columns {
		for _, field := range holder.Fields {
			i := c.fieldNamed(holder.Name, resolver.FieldPath(field.Name))
			col := &c.columns[i]
			col.class = field.Class
			col.tags = field.Tags
			col.declassified = field.Declassified
			if field.Class == "" && c.guesses {
				col.class, col.guess = classify.Unreviewed(c.table, classify.FieldAsColumn(holder.Name, field))
			}
			c.hitClass(col.class, i)
			c.hitTags(field.Tags, i)
		}
	}
}

func (c *compiler) fieldNamed(holder string, field resolver.FieldPath) int {
	if i := findColumn(c.table, holder); i >= 0 {
		holder = c.table.Columns[i].Name
	}
	name := holder + "." + string(field)
	i := slices.IndexFunc(c.columns, func(col column) bool { return col.field == field && strings.EqualFold(col.name, name) })
	if i < 0 {
		i = len(c.columns)
		c.columns = append(c.columns, column{name: name, field: field})
	}
	return i
}

// hitField records that an entry selects a field, unless it can be read as the name of a column too.
func (c *compiler) hitField(t target) {
	if t.reaches(c.table) && !c.namesColumn(t.entry) {
		c.hit(t, c.fieldNamed(t.ref.Column, t.field))
	}
}

// namesColumn reports whether a selector's entry is that of a column in a table of the catalog.
func (x *Index) namesColumn(entry string) bool {
	name, ok := policy.ColumnRef(entry)
	return ok && slices.ContainsFunc(x.opts.Catalog.Find(name), func(t *resolver.Table) bool { return t.Open() || t.Column(name.Column) != nil })
}

// findsField reports whether an entry can be read as a field of a column that the catalog has.
func (x *Index) findsField(r *rule, entry string) bool {
	return !x.namesColumn(entry) && slices.ContainsFunc(policy.FieldRefs(entry), func(name policy.FieldRef) bool {
		return slices.ContainsFunc(x.Catalog.Find(name.Ref), target{rule: r, ref: name.Ref}.reaches)
	})
}

func (t *Table) addFieldRows(holder string, rows []*Row) {
	if t.fields == nil {
		t.fields = map[string][]*Row{}
	}
	key := strings.ToLower(holder)
	t.fields[key] = append(t.fields[key], rows...)
}

// Field returns the rows that bear on a read of a part of a column. The caller must not change the list.
func (t *Table) Field(column string, path resolver.FieldPath) []*Row {
	rows := t.Column(column)
	if path == "" {
		return rows
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *Row) bool {
		shows, _ := path.Reads(row.Field)
		return !shows
	})
	if slices.ContainsFunc(rows, guards) {
		return rows
	}
	return append(rows, t.guessField(column, path)...)
}

// Peers returns the rows that are on the very column or field that a row is on.
func (t *Table) Peers(row *Row) []*Row {
	rows := slices.Clone(t.Field(row.Column(), row.Field))
	return slices.DeleteFunc(rows, func(peer *Row) bool { return peer.Field != row.Field })
}

// guessField returns the rows of a field that SQL takes out of an unreviewed column, by its guessed class.
func (t *Table) guessField(column string, path resolver.FieldPath) []*Row {
	keys := path.Keys()
	if t.guessed == nil || len(keys) == 0 || column == resolver.AnyColumn || t.isReviewed(column, path) {
		return nil
	}
	field := resolver.FieldPath(strings.Join(keys, "."))
	name := column + "\x00" + string(field) // no column has that name
	g := t.guessed
	g.Lock()
	defer g.Unlock()
	rows, known := g.rows[name]
	if known {
		return rows
	}
	class, why := g.guess(t.Table, classify.FieldAsColumn(column, resolver.Column{Name: string(field)}))
	if class != "" {
		c := t.index.compiler(t.Table, nil)
		i := c.fieldNamed(strings.Clone(column), resolver.FieldPath(strings.Clone(string(field))))
		c.columns[i].class = class
		c.columns[i].guess = why
		c.hitClass(class, i)
		c.guarded = t.rest != nil || slices.ContainsFunc(t.Own, guards)
		rows = c.finish().fields[resolver.Fold(column)]
	}
	g.remember(name, rows)
	return rows
}

// isReviewed reports whether the catalog says what a part of a column holds, or where it comes from.
func (t *Table) isReviewed(column string, path resolver.FieldPath) bool {
	listed := t.Table.Column(column)
	if listed == nil {
		return false
	}
	covers := func(field resolver.Column) bool {
		keys := strings.Join(path.Keys(), ".") + "."
		return strings.HasPrefix(keys, field.Name+".")
	}
	return listed.Class != "" || listed.Declassified != nil || len(listed.Origins) > 0 || slices.ContainsFunc(listed.Fields, covers)
}

// bearsOnField is bearsOn for a read of a part of a column.
func (x *Index) bearsOnField(table *resolver.Table, column string, field resolver.FieldPath) bool {
	return len(x.Of(table).Field(column, field)) > 0
}
