package binding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// The reasons why an entry reaches nothing.
const (
	NoMatch         = "no_match"
	EmptyCollection = "empty_collection"
	StaleMember     = "stale_member"
	UnknownType     = "unknown_type"
)

// An Unresolved is a selector entry that reaches nothing.
type Unresolved struct {
	Policy *policy.Policy
	Source Source
	// Ref is the entry as written, and Name the table or column that it names, if any.
	Ref    string
	Name   resolver.Ref
	Reason string

	list  string
	index int
}

func (u Unresolved) position() source.Position {
	return u.Policy.Position(fmt.Sprintf("spec.selector.%s.%d", u.list, u.index))
}

// maxHints bounds the searches for a near name, each of which reads the whole catalog.
const maxHints = 50

// Warnings describes every entry that reaches nothing. It reads the whole catalog.
func (x *Index) Warnings() []*source.Error {
	var all []*source.Error
	for i, u := range slices.Concat(x.Unresolved(), x.dead()) {
		if i < maxHints {
			all = append(all, x.Describe(u))
		} else {
			all = append(all, source.Errorf(u.position(), "%q selects nothing (%s)", u.Ref, u.Reason))
		}
	}
	for _, u := range x.declared[:min(len(x.declared), maxHints)] {
		if hint := TableHint(x.opts.Catalog, u.Name.Table); hint != "" {
			all = append(all, source.Errorf(u.position(), "%q declares a table that the catalog lacks%s", u.Ref, hint))
		}
	}
	return all
}

// Describe says why an entry reaches nothing, and what may have been meant.
func (x *Index) Describe(u Unresolved) *source.Error {
	return source.Errorf(u.position(), "%q selects nothing (%s): %s", u.Ref, u.Reason, x.cause(u))
}

func (x *Index) cause(u Unresolved) string {
	switch {
	case u.Reason == UnknownType:
		return "the catalog's customTypes do not declare it" + policy.Hint(u.Ref, x.opts.CustomTypes)
	case u.Reason == EmptyCollection:
		return "the collection has no members"
	case u.Reason == StaleMember:
		return "this member of the collection is not in the catalog" + TableHint(x.opts.Catalog, u.Name.Table)
	case u.Source == ByCollection:
		var ids []string
		for _, c := range x.opts.Collections {
			ids = append(ids, c.ID)
		}
		if resolver.ContainsName(ids, u.Ref) {
			return "no member is in the selector's databases and schemas"
		}
		return "the catalog has no such collection" + policy.Hint(u.Ref, ids)
	case u.Source == ByTaxonomy && classify.Known(u.Ref):
		return "no selected column has this class; govlint catalog classify proposes classes"
	case u.Source == ByTaxonomy:
		return "no selected column has this class" + policy.Hint(u.Ref, append(x.labels(classOf), x.meantClass(u.Ref)))
	case u.list == "tags":
		return "no selected table or column has this tag" + policy.Hint(u.Ref, x.tags())
	case u.Name.Table == "":
		return "the catalog has no table there"
	}
	return x.nameCause(u)
}

func (x *Index) nameCause(u Unresolved) string {
	found := x.opts.Catalog.Find(u.Name)
	if len(found) == 0 {
		if hint := TableHint(x.opts.Catalog, u.Name.Table); hint != "" {
			return "the catalog has no such table" + hint
		}
		return "the catalog has no such table; add it, or declare it here by its full name, with database and schema"
	}
	r := rule{Policy: u.Policy}
	i := slices.IndexFunc(found, func(t *resolver.Table) bool { return r.admits(t.Database, t.Schema) })
	if i < 0 {
		return fmt.Sprintf("%s is outside the selector's databases and schemas", found[0].Ref(""))
	}
	return fmt.Sprintf("%s has no such column%s", found[i].Ref(""), ColumnHint(found[i], u.Name.Column))
}

// ColumnHint ends a message about an unknown column with the nearest that the table has, if any is near.
func ColumnHint(table *resolver.Table, name string) string {
	return policy.Hint(name, columnNames(table))
}

// TableHint ends a message about an unknown table with its namesake or the nearest name, if any is near.
func TableHint(catalog *resolver.Catalog, name string) string {
	if elsewhere := catalog.Find(resolver.Ref{Table: name}); len(elsewhere) > 0 {
		return fmt.Sprintf("; did you mean %q?", elsewhere[0].Ref(""))
	}
	return policy.Hint(name, TableNames(catalog))
}

func classOf(c *resolver.Column) []string { return []string{c.Class} }
func tagsOf(c *resolver.Column) []string  { return c.Tags }

// labels lists the classes or tags that columns have.
func (x *Index) labels(of func(*resolver.Column) []string) []string {
	seen := map[string]bool{"": true}
	var all []string
	for _, t := range x.Catalog.Tables() {
		for column := range t.ColumnsAndFields() {
			for _, label := range of(&column) {
				if !seen[label] {
					seen[label] = true
					all = append(all, label)
				}
			}
		}
	}
	return all
}

// A place is a database and a schema.
type place struct{ database, schema string }

// A census says where the catalog has tables, classes, beginnings of classes and tags.
type census map[label]map[place]bool

type label struct{ kind, name string }

func (x *Index) census() census {
	c := census{}
	for _, t := range x.Catalog.Tables() {
		at := place{t.Database, t.Schema}
		count := func(kind string, names ...string) {
			for _, name := range names {
				key := label{kind, strings.ToLower(name)}
				if c[key] == nil {
					c[key] = map[place]bool{}
				}
				c[key][at] = true
			}
		}
		count("table", "")
		count("tag", t.Tags...)
		for column := range t.ColumnsAndFields() {
			count("tag", column.Tags...)
			for class := range prefixes(column.Class) {
				count("prefix", class)
				if len(class) == len(column.Class) {
					count("class", class)
				}
			}
		}
	}
	return c
}

func (c census) has(r *rule, kind, name string) bool {
	for at := range c[label{kind, strings.ToLower(name)}] {
		if r.admits(at.database, at.schema) {
			return true
		}
	}
	return false
}

// dead finds the classes, tags and bare scopes that select nothing.
func (x *Index) dead() []Unresolved {
	if len(x.byClass)+len(x.byTag)+len(x.anywhere) == 0 {
		return nil
	}
	var all []Unresolved
	c := x.census()
	for i := range x.rules {
		r := &x.rules[i]
		s := &r.Spec.Selector
		all = append(all, x.deadClasses(r, c)...)
		if s.Targeted() {
			continue
		}
		for j, tag := range s.Tags {
			if !c.has(r, "tag", tag) {
				all = append(all, Unresolved{Policy: r.Policy, Ref: tag, Reason: NoMatch, list: "tags", index: j})
			}
		}
		// Without a catalog, a bare scope still selects the tables that SQL names.
		if len(s.Tags) == 0 && len(c) > 0 && !c.has(r, "table", "") {
			all = append(all, Unresolved{Policy: r.Policy, Ref: strings.Join(slices.Concat(s.Databases, s.Schemas), ", "), Reason: NoMatch})
		}
	}
	return all
}

// deadClasses lets a govlint/v1 policy list classes of the taxonomy that no column has yet, as
// they are no misspellings. If it lists nothing else, one entry speaks for all.
func (x *Index) deadClasses(r *rule, c census) []Unresolved {
	var dead []Unresolved
	classes := r.Spec.Selector.TaxonomyTypes
	for j, class := range classes {
		if reason := x.deadClass(r, class, c); reason != "" {
			dead = append(dead, Unresolved{Policy: r.Policy, Source: ByTaxonomy, Ref: class, Reason: reason, list: "taxonomyTypes", index: j})
		}
	}
	idle := len(dead) == len(classes)
	return slices.DeleteFunc(dead, func(u Unresolved) bool { return r.Native() && classify.Known(u.Ref) && (!idle || u.index > 0) })
}

func (x *Index) deadClass(r *rule, class string, c census) string {
	declares := func(id string) bool {
		return strings.EqualFold(id, class) || r.Native() && strings.HasPrefix(strings.ToLower(id), strings.ToLower(class)+".")
	}
	switch {
	case c.has(r, "class", class), r.Native() && c.has(r, "prefix", class):
		return ""
	case strings.HasPrefix(strings.ToLower(class), "custom.") && !slices.ContainsFunc(x.opts.CustomTypes, declares):
		return UnknownType
	}
	return NoMatch
}

// Names reports whether the entry was meant for a table.
func (u Unresolved) Names(table *resolver.Table) bool {
	return strings.EqualFold(u.Name.Table, table.Name) && samePart(u.Name.Schema, table.Schema) && samePart(u.Name.Database, table.Database)
}
