// Package binding gives the instructions of policies to the tables and columns that they select.
package binding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Row is one instruction on one table or column.
type Row struct {
	*policy.Instruction
	// Scope has the catalog's spelling. Its Column is empty for a table, and
	// resolver.AnyColumn for the unlisted columns of an open one.
	Scope resolver.Ref
	// Field is set when the scope is a field of a column. Scope.Column is then a name such as profile.allergies.
	Field resolver.FieldPath
	// Paths say how the policy reached the scope. The first is the primary one.
	Paths []Path
	// Conflict is set when the row contradicts others.
	Conflict *Conflict
	// Class is the column's taxonomy type. Guess, when the catalog gives none, says where it came from.
	Class, Guess string
	// Declassified lifts the row while it holds. It is never set where the policy names the column or its table.
	Declassified *resolver.Declassification

	// through lists the columns by which a table row's policy reached the table, if only by columns.
	through []string
}

// A Source is a way of selecting an asset. Earlier ones rank first.
type Source uint8

// The sources.
const (
	BySelector Source = iota
	ByCollection
	ByTaxonomy
)

func (s Source) String() string { return [...]string{"selector", "collection", "taxonomy"}[s] }

// A Path is one way in which a policy reaches an asset.
type Path struct {
	Source Source
	Ref    string // the collection's id or the taxonomy type; empty for BySelector
}

// A Collection is a named set of tables.
type Collection struct {
	ID          string   `json:"id" required:"true" max:"255" doc:"What policies select it by."`
	Name        string   `json:"name,omitempty" doc:"For people."`
	Description string   `json:"description,omitempty" doc:"For people."`
	Members     []string `json:"members,omitempty" doc:"table, schema.table or database.schema.table."`
}

// Concerns reports whether the row says something about a column, which a
// table row does not if its policy reached the table only through other columns.
func (r *Row) Concerns(column string) bool {
	return len(r.through) == 0 || resolver.ContainsName(r.through, column)
}

// Compare ranks two rows that have the given decisions.
func Compare(a, b *Row, first, second policy.Decision) int {
	if (a.Scope.Column == "") != (b.Scope.Column == "") {
		return cmp.Compare(len(b.Scope.Column), len(a.Scope.Column))
	}
	if order := cmp.Or(
		cmp.Compare(a.Paths[0].Source, b.Paths[0].Source),
		cmp.Compare(b.Policy.Band(), a.Policy.Band()),
		cmp.Compare(first, second),
	); order != 0 {
		return order
	}
	return cmp.Or(
		strings.Compare(a.Policy.Name(), b.Policy.Name()),
		strings.Compare(a.Key, b.Key),
		strings.Compare(a.Scope.Column, b.Scope.Column),
		CompareRefs(a.Scope, b.Scope),
	)
}

// CompareRefs orders names part by part, in byte order.
func CompareRefs(a, b resolver.Ref) int {
	return cmp.Or(
		strings.Compare(a.Database, b.Database), strings.Compare(a.Schema, b.Schema),
		strings.Compare(a.Table, b.Table), strings.Compare(a.Column, b.Column),
	)
}

// DependsOn reports whether a table row needs a column to keep its name.
func (r *Row) DependsOn(column string) bool {
	spec := &r.Policy.Spec
	switch r.Kind {
	case policy.KindWindow:
		return strings.EqualFold(spec.AccessWindows.TimeColumn, column) || resolver.ContainsName(r.through, column)
	case policy.KindConsent:
		if slices.ContainsFunc(spec.ConsentRequirements.Rules, func(c policy.ConsentRule) bool { return strings.EqualFold(c.BasisColumn, column) }) {
			return true
		}
	}
	return resolver.ContainsName(r.through, column)
}
