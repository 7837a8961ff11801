package reader

import (
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
)

// A Kind is a type of node, in dbt's word.
type Kind string

// The kinds. A Table is one that SQL names without ref or source, and an Export one that a saved query writes.
const (
	Model     Kind = "model"
	Seed      Kind = "seed"
	Snapshot  Kind = "snapshot"
	Source    Kind = "source"
	Operation Kind = "operation"
	Test      Kind = "test"
	Table     Kind = "table"
	Export    Kind = "export"
	Analysis  Kind = "analysis"
)

// A Node is a model, seed, snapshot, source table, on-run hook or data test, as written.
type Node struct {
	Kind     Kind
	ID, Name string
	Package  *Package
	// FQN is the path through dbt_project.yml's configs.
	FQN []string
	// Version is empty unless the model has versions. Latest is set on the one that a plain ref means.
	Version string
	Latest  bool
	// At is where the node is defined: for a model or a snapshot block, its code.
	At     source.Range
	Python bool
	// Query is the template of a node that has no SQL of its own.
	Query string
	// Generic is set on a test that has no file of its own.
	Generic *Generic
	// Entry is the node's YAML, and Parent that of its source or its unversioned model.
	Entry, Parent Entry
	Docs          []Entry // the YAML of its columns
	// Listed are the columns in the catalog or, for a seed, in the header.
	Listed []Column
	// Built is the manifest's record, or nil.
	Built *Built
	// Definition is set on a node of another tool than dbt.
	Definition *Definition
	Fault      *frontend.Fault
}

// A Column is a name and a type, which may be empty.
type Column struct {
	Name, Type string
	// These are set where the spelling is the warehouse's own, letter case included.
	ExactName, ExactType bool
}

// Rename gives a source table other names.
func (n *Node) Rename(source, table string) {
	n.Name = table
	n.ID = "source." + n.Package.Name + "." + source + "." + table
	n.FQN = slices.Concat(n.FQN[:len(n.FQN)-2], []string{source, table})
	n.Parent = n.Parent.With("name", source)
}

// HasCode reports whether At is the node's SQL or Python.
func (n *Node) HasCode() bool {
	return n.Kind == Model || n.Kind == Analysis || (n.Kind == Snapshot && n.Entry.Get("relation") == nil) || (n.Kind == Test && n.Generic == nil)
}

// An Exposure is a use of models outside the warehouse.
type Exposure struct {
	Entry
	Package *Package
	// Needs holds unique ids, when the exposure comes from a manifest.
	Needs []string
}

// A Stray is the YAML of a model, seed or snapshot that has no file.
type Stray struct {
	Entry
	Package *Package
}
