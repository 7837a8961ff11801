package binding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Misspellings lists the selector entries that protect nothing, and were plainly meant for something else:
// those of govlint/v1 policies or, if native is false, those of the others.
// They do not fail NewIndex, since a stored publication must still compile. It reads the whole catalog.
func (x *Index) Misspellings(native bool) []*source.Error {
	if !slices.ContainsFunc(x.rules, func(r rule) bool { return r.Native() == native }) {
		return nil
	}
	var all []*source.Error
	names := TableNames(x.opts.Catalog)
	for _, u := range slices.Concat(x.Unresolved(), x.dead()) {
		if u.Policy.Native() == native && len(all) < maxHints && x.misspelt(u, names) {
			all = append(all, x.Describe(u))
		}
	}
	places := placesOf(x.opts.Catalog)
	for _, u := range x.declared {
		if doubt := x.doubtDeclared(u, names, places); doubt != "" && native {
			all = append(all, source.Errorf(u.position(), "%q names a table that the catalog lacks%s", u.Ref, doubt))
		}
	}
	for i := range x.rules {
		p := x.rules[i].Policy
		if p.Native() != native {
			continue
		}
		all = append(all, misspeltScopes(p, "databases", p.Spec.Selector.Databases, places.databases)...)
		all = append(all, misspeltScopes(p, "schemas", p.Spec.Selector.Schemas, places.schemas)...)
		all = append(all, x.misspeltColumns(p)...)
	}
	return all
}

// misspelt reports whether an entry that selects nothing is more than ahead of its time.
func (x *Index) misspelt(u Unresolved, tables []string) bool {
	switch {
	case u.Name.Table != "":
		found := x.opts.Catalog.Find(u.Name)
		if len(found) == 0 {
			return prose.Slip(u.Name.Table, tables) != ""
		}
		return u.Name.Column != "" && prose.Slip(u.Name.Column, columnNames(found[0])) != ""
	case u.Source == ByCollection:
		_, exists := x.collection(u.Ref)
		return !exists && u.Policy.Native()
	case u.Source == ByTaxonomy:
		return !classify.Known(u.Ref) && !resolver.ContainsName(x.opts.CustomTypes, u.Ref) && x.meantClass(u.Ref) != ""
	case u.list == "tags":
		return prose.Slip(u.Ref, x.tags()) != ""
	}
	return false
}

// meantClass returns the class, or the beginning of one, that a name misspells.
func (x *Index) meantClass(name string) string {
	classes := slices.Concat(x.labels(classOf), x.opts.CustomTypes)
	for _, class := range classify.Taxonomy() {
		classes = append(classes, class.ID)
	}
	var known []string
	for _, class := range classes {
		known = slices.AppendSeq(known, prefixes(class))
	}
	if resolver.ContainsName(known, name) {
		return ""
	}
	if family, rest, _ := strings.Cut(strings.ToLower(name), "."); family == "pi" || family == "ppi" { // too short for Slip
		return strings.TrimSuffix("pii."+rest, ".")
	}
	return prose.Slip(name, known)
}

// tags lists those of tables and of columns.
func (x *Index) tags() []string {
	all := x.labels(tagsOf)
	for _, t := range x.Catalog.Tables() {
		all = append(all, t.Tags...)
	}
	return all
}

// places holds the names of a catalog's databases and schemas.
type places struct{ databases, schemas []string }

func placesOf(catalog *resolver.Catalog) places {
	var p places
	for _, ref := range catalog.Names() {
		p.databases = append(p.databases, ref.Database)
		p.schemas = append(p.schemas, ref.Schema)
	}
	slices.Sort(p.databases)
	slices.Sort(p.schemas)
	return places{slices.Compact(p.databases), slices.Compact(p.schemas)}
}

// doubtDeclared ends a message about a full name that only looks as if it declares a table, or returns "".
func (x *Index) doubtDeclared(u Unresolved, tables []string, known places) string {
	name, catalog := u.Name, x.opts.Catalog
	// With one part too many, the schema is read as a database and the table as a schema.
	shifted := catalog.Find(resolver.Ref{Schema: name.Database, Table: name.Schema})
	if len(shifted) > 0 && !resolver.ContainsName(known.databases, name.Database) && resolver.ContainsName(known.schemas, name.Database) {
		column := prose.Nearest(name.Table, columnNames(shifted[0]))
		if column == "" {
			return fmt.Sprintf("; did you mean %q, or one of its columns?", shifted[0].Ref(""))
		}
		return fmt.Sprintf("; did you mean the column %q?", shifted[0].Ref(column))
	}
	for _, t := range slices.Concat(catalog.Find(resolver.Ref{Table: name.Table}), catalog.Find(resolver.Ref{Table: prose.Slip(name.Table, tables)})) {
		typed := resolver.Ref{Table: name.Table}
		if t.Schema != "" {
			typed.Schema = name.Schema
		}
		if t.Database != "" {
			typed.Database = name.Database
		}
		if prose.Slip(typed.String(), []string{t.Ref("").String()}) != "" {
			return fmt.Sprintf("; did you mean %q? If it is another table, add it to the catalog", t.Ref(name.Column))
		}
	}
	return ""
}

func misspeltScopes(p *policy.Policy, list string, entries, known []string) []*source.Error {
	var all []*source.Error
	for i, entry := range entries {
		meant := prose.Slip(entry, known)
		if meant != "" && !resolver.ContainsName(known, entry) && !resolver.ContainsName(entries, meant) {
			u := Unresolved{Policy: p, list: list, index: i}
			all = append(all, source.Errorf(u.position(), "the catalog has no table in %q; did you mean %q?", entry, meant))
		}
	}
	return all
}

// misspeltColumns looks at the columns of partial tables, which may have any name and so always resolve.
func (x *Index) misspeltColumns(p *policy.Policy) []*source.Error {
	var all []*source.Error
	for i, entry := range p.Spec.Selector.Columns {
		name, ok := policy.ColumnRef(entry)
		found := x.opts.Catalog.Find(name)
		if !ok || len(found) != 1 || !found[0].Open() || findColumn(found[0], name.Column) >= 0 {
			continue
		}
		meant := prose.Slip(name.Column, columnNames(found[0]))
		alsoSelected := slices.ContainsFunc(p.Spec.Selector.Columns, func(other string) bool {
			ref, _ := policy.ColumnRef(other)
			return strings.EqualFold(ref.Table, name.Table) && strings.EqualFold(ref.Column, meant)
		})
		if meant != "" && !alsoSelected {
			u := Unresolved{Policy: p, list: "columns", index: i}
			all = append(all, source.Errorf(u.position(), "%s does not list a column %q; did you mean %q? If it has both, list both in the catalog", found[0].Ref(""), name.Column, meant))
		}
	}
	return all
}

func columnNames(table *resolver.Table) []string {
	names := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		names[i] = c.Name
	}
	return names
}
