package resolver

import (
	"time"

	"github.com/govlint/govlint/parser"
)

// A Statement is what one SQL statement does with data.
type Statement struct {
	Span parser.Span
	// Kind is a lower-case keyword, such as "select", "insert" or "create".
	// It is empty when the statement did not parse.
	Kind string
	// Tables has an entry for each mention of a table, in order of appearance.
	// CTEs and the file's own temporary tables are not tables.
	Tables []Access
	// Reads has one entry for each column, use and transform, in order of appearance.
	Reads []Read
	// Outputs are the columns of the result, or of the table or view that is created.
	Outputs []Output
	// Writes are the table columns that are given a value.
	Writes  []Write
	Changes []Change
	// Mentions are filled when Options.Mentions is set, unless the statement is thousands of steps deep. A star's are in the order of its columns.
	Mentions []Mention
	// Problems lists what was not understood. With any, the rest is incomplete.
	Problems []Problem
	// Calls are the places that were followed into SQL that stands elsewhere. What that does is placed there.
	Calls []Call
	// UnreadBodies lists the calls of functions whose bodies were not understood, or are not defined. What such a function
	// is given is traced as for an unknown one, but it may read anything else.
	UnreadBodies []Problem
	// SideEffects are filled when Options.SideEffects is set. With none, the statement is known to only read.
	SideEffects []SideEffect
	// Dialect is the one that the statement was written in.
	Dialect parser.Dialect

	// mixesRows is set, if Options.Sources is, when one row of the result may show several rows of one mention.
	mixesRows bool
}

// A Call is the name of a routine in a call, or the SQL that a string or a variable holds.
type Call struct {
	// Name is a noun phrase, such as "the function label".
	Name string
	Span parser.Span
	// Routines are the catalog's routines that it reaches, however indirectly.
	Routines []*Routine
}

// An Access is one mention of a table.
type Access struct {
	Table *Table
	Span  parser.Span
	// Written is set for the target of a write, and Scanned when rows are read.
	Written, Scanned bool
	// Bounds are the limits that the WHERE clause beside this mention proves.
	Bounds []Bound
	// Where is true of each row of this mention that bears on what the statement does.
	Where Condition
	// Overwritten is set when a write removes rows that it does not read, as TRUNCATE does.
	Overwritten bool
	// Hidden is set when the name means a temporary table, unless the statement that made that one failed.
	Hidden bool
	// Within are the functions in whose bodies the mention stands.
	Within RoutineNames

	rows *rowSet // until the statement is resolved
}

// A Bound limits a time column on one side, to a fixed instant or relative to the clock.
type Bound struct {
	Column string
	Upper  bool
	At     time.Time     // zero when the bound is relative
	Offset time.Duration // added to the clock
}

// A Use is what a statement does with a column.
type Use uint8

// The uses.
const (
	UseOutput Use = iota // reaches a result or a written column
	UseCount             // is only counted, or tested for NULL
	UseFilter            // decides which rows or values are taken
	UseJoin              // equals another base column
	UseGroup
	UseOrder
	UseUnused // is selected by a CTE or a subquery, and then affects nothing
)

// String returns the use's name in policies and reports.
func (u Use) String() string {
	return [...]string{"output", "count", "filter", "join", "group", "order", "unused"}[u]
}

// AnyColumn is the column name that stands for the unlisted columns of an open table.
const AnyColumn = "*"

// A Read is a base column, a place and a use.
type Read struct {
	Table *Table
	// Column has the catalog's spelling. AnyColumn stands for every column that
	// Table does not list and Except does not name.
	Column string
	Except []string
	Use    Use
	Transform
	// Span is where the statement first names the column, or else the star that takes it.
	Span parser.Span
	// Also lists the other places with the same column, use and transform.
	Also []parser.Span
	// Peers are the columns that a UseJoin read is compared with.
	Peers []Ref
	// Path is one way from the column to the use.
	Path *Hop
	// ByName is set on an AnyColumn source of an AnyColumn output when each column keeps its name.
	ByName bool

	// placed is set on the source of a column, whose Transform says where its fields land.
	placed bool
}

// Ref names the column that is read.
func (r Read) Ref() Ref { return r.Table.Ref(r.Column) }

// A HopKind is a kind of step on a path.
type HopKind uint8

// The kinds of step.
const (
	HopName     HopKind = iota // a reference to a column, by Name
	HopStar                    // a star or a whole row takes the column Name
	HopFunction                // the function or operator Name is applied
	HopAlias                   // the value is given the name Name
)

// A Hop is one step of a value's path through a statement.
type Hop struct {
	Kind HopKind
	Name string
	Span parser.Span
	Next *Hop
}

// An Output is one result column. Its Name is AnyColumn for the unlisted columns of
// open tables, and has "*" in it when only the data can tell it, as under a dynamic PIVOT.
type Output struct {
	Name string
	Span parser.Span // the select item
	// Sources are filled when Options.Sources is set. One whose use is not UseOutput
	// only steers the value or is counted.
	Sources []Read
}

// A Write gives a value to a column of a table. Name is AnyColumn when the position is unknown.
type Write struct {
	Table *Table
	Output
	// Creation is set, by EffectsOf, if the statement also makes the table. It counts Effects.Creations from 1.
	Creation int
}

// A ChangeKind is a way in which DDL can take data away from its rules.
type ChangeKind uint8

// The kinds of change.
const (
	Renamed       ChangeKind = iota // a table or, with Column, a column
	Moved                           // to another schema, or with its schema
	Cloned                          // copied whole
	Reparented                      // joined to or parted from a parent table
	Defined                         // Function is created, or another takes its name
	Named                           // named in a form that is not known to show none of its rows
	Shared                          // offered to other accounts or servers
	Unprotected                     // a mask, a row policy or, with Column, a tag is taken off
	Unmasked                        // the warehouse's masks stop applying: to Role, or else to anyone
	Unfiltered                      // its row filters stop applying, likewise
	Granted                         // Role may read it
	GrantedWrites                   // Role may write to it
	Owned                           // Role becomes its owner
	Delegated                       // Role gets the rights of the role Parent
)

// A Change is DDL that may need review.
type Change struct {
	Kind     ChangeKind
	Span     parser.Span
	Table    *Table // nil for Defined, and where Scope holds the tables
	Column   string
	Function string // lower case, with its qualifier
	// Scope is a database or a schema. A part that is empty matches any.
	Scope Ref
	// Role and Parent are in lower case. The role "public" stands for everyone.
	Role, Parent string
}

// A ProblemKind is a reason why SQL could not be checked.
type ProblemKind uint8

// The kinds of problem.
const (
	Unparsed   ProblemKind = iota // refused by the parser
	Unresolved                    // a name that nothing can own, or that several tables could
	Opaque                        // dynamic SQL and the like
	Undefined                     // a call of a user's function that has no definition
	Unfamiliar                    // likewise, where the function may as well be built in
)

// String returns the name of the rule that reports the problem.
func (k ProblemKind) String() string {
	return [...]string{"unparsed-sql", "unresolved-name", "opaque-sql", "unknown-function", "unknown-function"}[k]
}

// A Problem is a part of a statement that was not understood.
type Problem struct {
	Kind    ProblemKind
	Span    parser.Span
	Message string
	Help    string // what to do about it
	// Within are, for an unread body, its function and those that call it.
	Within RoutineNames
}
