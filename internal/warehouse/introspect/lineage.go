package introspect

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A definition is the SQL of a view, with or without its CREATE, or, with column, of a generated column.
type definition struct {
	table       *resolver.Table
	column, sql string
	// schema completes the names in it.
	schema string
	// pathUnknown is set when the source does not say where the engine looked for those names.
	pathUnknown bool
	// unsure is set once one of them proves to fit tables in several schemas.
	unsure bool
}

func (b *builder) addColumn(t *resolver.Table, column resolver.Column, generated string) {
	t.Columns = append(t.Columns, column)
	if generated != "" {
		b.definitions = append(b.definitions, definition{table: t, column: column.Name, sql: generated, schema: t.Schema})
	}
}

// addLineage resolves each definition on its own, as the source has listed every relation's columns.
func (b *builder) addLineage() {
	if len(b.definitions) == 0 {
		return
	}
	texts := make([]string, len(b.definitions))
	for i, d := range b.definitions {
		texts[i] = d.sql
	}
	dialect := b.dialect(slices.Values(texts))
	catalog := resolver.NewCatalog(b.Tables...)
	catalog.AddRoutines(b.Routines...)
	var hidden, unsure []string
	// Tables must not change while SQL is resolved against them.
	lineage := make([]*resolver.Table, len(b.definitions))
	for i := range b.definitions {
		d := &b.definitions[i]
		if d.sql == "" {
			if !d.table.Derived { // else a DDL file of the same import has defined it
				hidden = append(hidden, d.table.Ref("").String())
			}
			continue
		}
		derived, problem := d.resolve(catalog, dialect)
		if problem != "" {
			b.warn("the lineage of %s is not known (%s), so it is taken to hold any column of the tables that it names", d.table.Ref(d.column), problem)
			derived = d.assumeWorst(catalog)
		}
		if d.unsure {
			unsure = append(unsure, d.table.Ref("").String())
		}
		lineage[i] = derived
	}
	for i, derived := range lineage {
		if derived != nil {
			b.definitions[i].apply(derived)
		}
	}
	if len(unsure) > 0 {
		b.warn("views that name a table without its schema, where several schemas have one of that name, are taken to read them all (%d, such as %s); "+
			"import from the server or a DDL dump to tell them apart", len(unsure), unsure[0])
	}
	if len(hidden) > 0 {
		b.warn("views and materialized views that came without their SQL have no lineage, so only their own classes and policies apply (%d, such as %s); "+
			"import as a user who may see their definitions, or from a DDL dump", len(hidden), hidden[0])
	}
}

// resolve returns a table with the origins of what is defined, in the order of its columns.
func (d *definition) resolve(catalog *resolver.Catalog, dialect parser.Dialect) (derived *resolver.Table, problem string) {
	sql, wanted := d.sql, len(d.table.Columns)
	if d.column != "" {
		sql = "SELECT " + d.sql + " FROM " + quoted(d.table.Name, dialect)
		wanted = 1
	}
	parsed := parser.Parse(dialect, sql)
	opts := resolver.Options{Catalog: catalog, Database: d.table.Database, Schema: d.schema, Sources: true}
	var alike namesakes
	if d.pathUnknown && !slices.Contains(searchesOwnSchema, dialect) {
		if found, withStandIns := findNamesakes(d.table, parsed, catalog); found != nil {
			alike = found
			opts.Catalog = withStandIns
			opts.Schema = anySchema
		}
	}
	statements := resolver.Statements(parsed, opts)
	for _, s := range statements {
		if len(s.Problems) > 0 {
			return nil, s.Problems[0].Message
		}
	}
	if len(statements) != 1 {
		return nil, "its definition is not one statement"
	}
	derived = resolver.Derive(d.table.Ref(""), statements[0].Outputs)
	if derived.Partial || len(derived.Columns) != wanted {
		return nil, "its definition gives other columns than those listed"
	}
	for i := range derived.Columns {
		derived.Columns[i].Origins = alike.expand(derived.Columns[i].Origins, d.schema)
	}
	d.unsure = alike.unsure()
	return derived, ""
}

func quoted(name string, dialect parser.Dialect) string {
	quote := `"`
	if dialect == parser.MySQL {
		quote = "`"
	}
	return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$'
}

// addNames adds all that could be a name in some SQL, in lower case.
func addNames(named map[string]bool, sql string) {
	for word := range strings.FieldsFuncSeq(sql, endsWord) {
		named[strings.ToLower(word)] = true
	}
	for _, quote := range []string{`"`, "`"} {
		for part := range strings.SplitSeq(sql, quote) {
			named[strings.ToLower(part)] = true
		}
	}
}

// assumeWorst lets what is defined hold any column of each table whose name is in its SQL.
func (d *definition) assumeWorst(catalog *resolver.Catalog) *resolver.Table {
	named := map[string]bool{}
	addNames(named, d.sql)
	var all []resolver.Origin
	add := func(ref resolver.Ref) {
		all = append(all, resolver.Origin{Ref: ref, Transform: resolver.Transform{Function: "unknown", Derived: true}})
	}
	for _, word := range slices.Sorted(maps.Keys(named)) {
		if d.column != "" {
			if c := d.table.Column(word); c != nil {
				add(d.table.Ref(c.Name))
			}
			continue
		}
		for _, t := range catalog.Find(resolver.Ref{Table: word}) {
			if t != d.table {
				add(t.Ref(resolver.AnyColumn))
			}
		}
	}
	if d.column != "" {
		return &resolver.Table{Columns: []resolver.Column{{Origins: all}}}
	}
	return &resolver.Table{Rest: all}
}

func (d *definition) apply(derived *resolver.Table) {
	t := d.table
	t.Derived = true
	t.Rest = append(t.Rest, derived.Rest...)
	for i, c := range derived.Columns {
		if d.column != "" {
			i = slices.IndexFunc(t.Columns, func(c resolver.Column) bool { return strings.EqualFold(c.Name, d.column) })
		}
		t.Columns[i].Origins = append(t.Columns[i].Origins, c.Origins...)
	}
}
