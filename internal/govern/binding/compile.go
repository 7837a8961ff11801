package binding

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A reach is what one policy selects in one table.
type reach struct {
	rule    *rule
	table   []Path
	columns map[int][]Path // by index into compiler.columns
	// named lists the columns that it selects by name.
	named []int
}

// A compiler makes the rows of one table.
type compiler struct {
	*Index
	table *resolver.Table
	// columns are the table's own, and then the unlisted ones that a selector names.
	columns []column
	reaches map[*rule]*reach
	// guarded is set when rows that were compiled earlier say who may see the table.
	guarded bool
	out     *Table
}

type column struct {
	name, class, guess string
	tags               []string
	field              resolver.FieldPath
	declassified       *resolver.Declassification
}

// compile returns the rows of a table, without those of its parents.
func (x *Index) compile(table *resolver.Table) *Table {
	c := x.compiler(table, table.Columns)
	if x.guesses {
		c.out.guessed = &guesses{}
	}
	for _, t := range x.byName[resolver.Fold(table.Name)] {
		switch {
		case t.ref.Column == "":
			c.hit(t, -1)
		case t.field != "":
			c.hitField(t)
		case t.reaches(table):
			c.hit(t, c.columnNamed(t.ref.Column))
		}
	}
	for _, t := range x.anywhere {
		// An engine's own catalog is harmless, unless a policy names its schema.
		if !table.System || resolver.ContainsName(t.rule.Spec.Selector.Schemas, table.Schema) {
			c.hit(t, -1)
		}
	}
	c.hitTags(table.Tags, -1)
	c.addFields()
	c.guessClasses(table.Columns)
	return c.finish()
}

func (x *Index) compiler(table *resolver.Table, columns []resolver.Column) *compiler {
	c := &compiler{Index: x, table: table, columns: make([]column, len(columns)), out: &Table{Table: table, index: x}}
	for i, col := range columns {
		c.columns[i] = column{name: col.Name, class: col.Class, tags: col.Tags, declassified: col.Declassified}
		c.hitClass(col.Class, i)
		c.hitTags(col.Tags, i)
	}
	return c
}

func (c *compiler) columnNamed(name string) int {
	i := slices.IndexFunc(c.columns, func(col column) bool { return col.field == "" && strings.EqualFold(col.name, name) })
	if i < 0 {
		i = len(c.columns)
		c.columns = append(c.columns, column{name: name})
	}
	return i
}

func (c *compiler) hitClass(class string, column int) {
	for prefix := range prefixes(class) {
		for _, t := range c.byClass[strings.ToLower(prefix)] {
			// A metatate.io/v1 policy selects by the whole class, and only by one that the catalog gives.
			if t.rule.Native() || len(prefix) == len(class) && c.columns[column].guess == "" {
				c.hit(t, column)
			}
		}
	}
}

// prefixes yields a class and each of its dotted beginnings.
func prefixes(class string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := class; rest != "" && yield(rest); {
			rest = rest[:max(0, strings.LastIndexByte(rest, '.'))]
		}
	}
}

func (c *compiler) hitTags(tags []string, column int) {
	for _, tag := range tags {
		for _, t := range c.byTag[strings.ToLower(tag)] {
			c.hit(t, column)
		}
	}
}

// hit records that an entry selects a column or, given -1, the table.
func (c *compiler) hit(t target, column int) {
	if !t.reaches(c.table) {
		return
	}
	r := c.reaches[t.rule]
	if r == nil {
		if c.reaches == nil {
			c.reaches = map[*rule]*reach{}
		}
		r = &reach{rule: t.rule, columns: map[int][]Path{}}
		c.reaches[t.rule] = r
	}
	if column < 0 {
		r.table = union(r.table, []Path{t.path})
	} else {
		r.columns[column] = union(r.columns[column], []Path{t.path})
	}
	if t.ref.Column != "" {
		r.named = append(r.named, column)
	}
}

// union merges two sorted lists of paths, and changes neither.
func union(a, b []Path) []Path {
	if len(a) == 0 {
		return b
	} else if len(b) == 0 {
		return a
	}
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(p, q Path) int { return cmp.Or(cmp.Compare(p.Source, q.Source), strings.Compare(p.Ref, q.Ref)) })
	return slices.Compact(all)
}

func (c *compiler) finish() *Table {
	if len(c.reaches) == 0 && !slices.ContainsFunc(c.columns, column.guessed) {
		return c.out
	}
	c.out.columns = map[string][]*Row{}
	for _, r := range slices.SortedFunc(maps.Values(c.reaches), func(a, b *reach) int { return a.rule.order - b.rule.order }) {
		c.emit(r)
	}
	c.addStandIn()
	markConflicts(c.out.Own)
	for _, col := range c.columns {
		rows := c.out.columns[resolver.Fold(col.name)]
		if len(rows) == 0 {
			continue
		}
		markConflicts(rows)
		if col.field != "" {
			c.out.addFieldRows(col.holder(), rows)
		}
		if col.field == "" || !resolver.ContainsName(c.out.named, col.holder()) {
			c.out.named = append(c.out.named, col.holder())
		}
	}
	return c.out
}

// emit gives each instruction of a policy its scopes.
func (c *compiler) emit(r *reach) {
	picked := slices.Sorted(maps.Keys(r.columns))
	paths, whole := r.table, len(r.table) > 0
	var through []string
	for _, i := range picked {
		paths = union(paths, r.columns[i])
		if !whole {
			through = append(through, c.columns[i].holder())
		}
	}
	// A guess only tightens, so it does not make a table count as governed.
	certain := whole || slices.ContainsFunc(picked, func(i int) bool { return !c.columns[i].guessed() })
	for _, in := range r.rule.instructions() {
		if certain {
			c.out.Instructions = append(c.out.Instructions, in)
		}
		onTable := whole || !r.rule.Native() || in.Kind == policy.KindRowFilter || in.Kind == policy.KindWindow
		switch {
		case in.Kind == policy.KindMask && whole:
			for i := range c.columns {
				if c.columns[i].field == "" {
					c.onColumn(in, i, union(r.table, r.columns[i]))
				}
			}
			c.out.rest = append(c.out.rest, &Row{Instruction: in, Scope: c.table.Ref(resolver.AnyColumn), Paths: r.table})
		case in.Kind == policy.KindMask || !onTable:
			for _, i := range picked {
				row := c.onColumn(in, i, r.columns[i])
				if !slices.Contains(r.named, i) {
					row.Declassified = c.columns[i].declassified
				}
			}
		default:
			c.out.Own = append(c.out.Own, &Row{Instruction: in, Scope: c.table.Ref(""), Paths: paths, through: through})
		}
	}
}

func (c *compiler) onColumn(in *policy.Instruction, i int, paths []Path) *Row {
	col := &c.columns[i]
	key := resolver.Fold(col.name)
	row := &Row{Instruction: in, Scope: c.table.Ref(col.name), Field: col.field, Paths: paths, Class: col.class, Guess: col.guess}
	c.out.columns[key] = append(c.out.columns[key], row)
	return row
}
