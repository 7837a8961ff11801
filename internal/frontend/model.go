package frontend

import (
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Framework is a front end whose files, together, build relations in the warehouse, as those of dbt do.
// Its Read is not given the files of its models, and is given the others that it claims.
type Framework interface {
	Frontend
	// Build returns what the project builds. It is called once, while the project is loaded.
	Build() *Build
}

// A Build is what a framework adds to a project.
type Build struct {
	// Name is the framework's, as in "Dataform".
	Name string
	// Dialect is the one that the framework's settings name, if HasDialect is set.
	Dialect    parser.Dialect
	HasDialect bool
	// Tables are those that it declares, such as sources. One that the catalog lists already is left as it is.
	Tables []*resolver.Table
	Models []*Model
	// Faults are those of files that belong to no one model. They always fail.
	Faults []Fault
	// Notes are about the run as a whole.
	Notes []string
}

// A Model is a relation that a framework builds. It is judged by what it shows its audience, and not by what it reads.
type Model struct {
	// ID names it in baselines, as in "model.shop.orders", and Name in messages.
	ID, Name string
	Ref      resolver.Ref
	// At is where it is defined.
	At   source.Range
	Tags []string
	// Queries give its rows: one unit for each branch of its template. The last SELECT of each is the result.
	Queries []Unit
	// Hooks are the statements that run before or after it. They are judged as scripts.
	Hooks []Unit
	// Fault says why its queries are not known. It fails if governed data can reach the model through Reads or its queries.
	Fault *Fault
	// Reads are the tables that it is known to read, even if its queries are not.
	Reads []resolver.Ref
	// Columns say more about some of its columns: a description, tags or a class.
	Columns []resolver.Column
	// Ephemeral is set when it is never stored, and so has no audience.
	Ephemeral bool
	// Incremental is set when it keeps the rows of earlier runs, which a fix cannot change.
	Incremental bool
	// Public is set when it has an audience even if it looks like staging that other models read.
	Public bool
	// Grantees are the roles that may read it.
	Grantees []string
	// Comments and Inputs mean what they do in a Document.
	Comments []source.Span
	Inputs   []string
}
