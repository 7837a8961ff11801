// Package rows gives the instructions of policies to the tables and columns that they select.
package rows

import (
	"github.com/govlint/govlint/internal/policy"
	"github.com/govlint/govlint/resolve"
)

// A Row is one instruction on one table or column.
type Row struct {
	*policy.Instruction
	// Scope has the catalog's spelling. Its Column is empty for a table, and
	// resolve.AnyColumn for the unlisted columns of an open one.
	Scope resolve.Ref
	// Paths say how the policy reached the scope. The first is the primary one.
	Paths []Path
	// Conflict is set when the row contradicts others.
	Conflict *Conflict
	// Class is the column's taxonomy type. Guess, when the catalog gives none, says where it came from.
	Class, Guess string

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

// A Conflict is a group of rows of equal rank, some of which allow what others deny.
type Conflict struct {
	Rows []*Row
}

// Opponents returns the rows that r contradicts.
func (r *Row) Opponents() []*Row { return nil }

// A Collection is a named set of tables.
type Collection struct {
	ID          string   `json:"id" required:"true" max:"255" doc:"What policies select it by."`
	Name        string   `json:"name,omitempty" doc:"For people."`
	Description string   `json:"description,omitempty" doc:"For people."`
	Members     []string `json:"members,omitempty" doc:"table, schema.table or database.schema.table."`
}

// An Unresolved is a selector entry that reaches nothing.
type Unresolved struct {
	Policy *policy.Policy
	Source Source
	Ref    string
	// Reason is "no_match", "empty_collection", "stale_member" or "unknown_type".
	Reason string
}
