package binding

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Unresolved lists the tables, columns and collections that selectors name and the catalog lacks.
func (x *Index) Unresolved() []Unresolved {
	x.lookUp()
	return x.unresolved
}

func (x *Index) lookUpNames() {
	for i := range x.rules {
		r := &x.rules[i]
		for j, entry := range r.Spec.Selector.Tables {
			name, _ := policy.TableRef(entry)
			x.lookUpName(r, Unresolved{Policy: r.Policy, Ref: entry, Name: name, list: "tables", index: j})
		}
		for j, entry := range r.Spec.Selector.Columns {
			if r.Native() && x.findsField(r, entry) {
				continue
			}
			name, ok := policy.ColumnRef(entry)
			if !ok { // it is too long for anything but a field
				readings := policy.FieldRefs(entry)
				name = readings[len(readings)-1].Ref
			}
			x.lookUpName(r, Unresolved{Policy: r.Policy, Ref: entry, Name: name, list: "columns", index: j})
		}
		for j, id := range r.Spec.Selector.Collections {
			x.lookUpCollection(r, Unresolved{Policy: r.Policy, Source: ByCollection, Ref: id, list: "collections", index: j})
		}
	}
	if len(x.declared) > 0 && !x.opts.Verified {
		x.declare()
	}
}

func (x *Index) lookUpName(r *rule, entry Unresolved) {
	name := entry.Name
	switch found := x.Catalog.Find(name); {
	case slices.ContainsFunc(found, target{rule: r, ref: name}.reaches):
	case r.Native() && len(found) == 0 && name.Database != "" && r.admits(name.Database, name.Schema):
		x.declared = append(x.declared, entry)
	default:
		x.note(entry, NoMatch)
	}
}

func (x *Index) lookUpCollection(r *rule, entry Unresolved) {
	collection, exists := x.collection(entry.Ref)
	var reached, stale bool
	for _, member := range collection.Members {
		name, _ := policy.TableRef(member)
		found := x.Catalog.Find(name)
		reached = reached || slices.ContainsFunc(found, target{rule: r, ref: name}.reaches)
		if len(found) == 0 {
			missing := entry
			missing.Ref = member
			missing.Name = name
			stale = true
			x.note(missing, StaleMember)
		}
	}
	if exists && len(collection.Members) == 0 {
		x.note(entry, EmptyCollection)
	} else if !reached && !stale {
		x.note(entry, NoMatch)
	}
}

func (x *Index) note(entry Unresolved, reason string) {
	entry.Reason = reason
	x.unresolved = append(x.unresolved, entry)
}

// declare adds the tables that only policies know of to a copy of the catalog, as open tables.
func (x *Index) declare() {
	x.Catalog = resolver.NewCatalog(x.Catalog.Tables()...)
	x.Catalog.AddRoutines(x.opts.Catalog.Routines()...)
	added := map[*resolver.Table]bool{}
	for _, entry := range x.declared {
		name := entry.Name
		t := x.Catalog.Table(name)
		if t == nil {
			t = &resolver.Table{Database: name.Database, Schema: name.Schema, Name: name.Table}
			x.Catalog.Add(t)
			added[t] = true
		}
		// A column that is listed is surely its table's, and no longer perhaps any open table's.
		if added[t] && name.Column != "" && !slices.ContainsFunc(t.Columns, func(c resolver.Column) bool { return strings.EqualFold(c.Name, name.Column) }) {
			t.Columns = append(t.Columns, resolver.Column{Name: name.Column})
			t.Partial = true
		}
	}
	// One policy may use the short name of a table that another declares.
	x.unresolved = slices.DeleteFunc(x.unresolved, func(u Unresolved) bool {
		return u.Name.Table != "" && slices.ContainsFunc(x.Catalog.Find(u.Name), target{rule: &rule{Policy: u.Policy}, ref: u.Name}.reaches)
	})
}
