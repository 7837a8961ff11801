package syntax

// A Stmt is a statement. WITH ... INSERT, UPDATE, DELETE or MERGE is a Query with that Body.
type Stmt interface {
	Pos() Span
	stmt()
}

// An Assignment sets one column, or several from a tuple or a subquery.
type Assignment struct {
	Columns  []Name    // subscripts are in Indexes
	Variable *Variable // UPDATE ... SET @x = expr
	Indexes  []Expr
	Value    Expr
}

// Returning is RETURNING, THEN RETURN or OUTPUT.
type Returning struct {
	Items []SelectItem
	Into  *Into
	Rows  []Ident // RETURNING WITH (OLD AS o, NEW AS n)
}

// An Insert is INSERT or REPLACE.
type Insert struct {
	Span
	Target    Table // usually a *TableName; a *File for INSERT OVERWRITE DIRECTORY
	Columns   []Ident
	Fixed     []Ident // the columns that PARTITION (day = '2024-01-01') fills
	ByName    bool
	Source    *Query       // nil for DEFAULT VALUES
	Conflict  []Expr       // the ON CONFLICT target and its predicate; REPLACE WHERE
	NewRow    Alias        // VALUES (...) AS new
	Set       []Assignment // DO UPDATE, ON DUPLICATE KEY UPDATE and INSERT ... SET
	Where     Expr
	Returning *Returning
}

// A MultiInsert spreads one query's rows over tables: INSERT ALL and INSERT FIRST.
// FROM t INSERT ... INSERT ... is a Block of Inserts that share the FROM nodes.
type MultiInsert struct {
	Span
	Targets []InsertTarget
	Source  *Query
}

// An InsertTarget is one INTO of a MultiInsert.
type InsertTarget struct {
	When    Expr
	Table   *TableName
	Columns []Ident
	Values  []Expr
}

// An Update is UPDATE. Target may be a *Joined, or the alias of a table in From.
type Update struct {
	Span
	Target    Table
	Set       []Assignment
	From      []Table
	Where     Expr
	OrderBy   []Expr
	Limit     []Expr
	Returning *Returning
}

// A Delete is DELETE. A target may be the name or alias of a table in From.
type Delete struct {
	Span
	Targets   []Table
	From      []Table // also USING
	Where     Expr
	OrderBy   []Expr
	Limit     []Expr
	Returning *Returning
}

// A Merge is MERGE.
type Merge struct {
	Span
	Target    Table
	Source    Table
	On        Expr
	Using     []Ident // USING (columns) in place of ON
	Actions   []MergeAction
	Returning *Returning
}

// A MergeAction is one WHEN clause.
type MergeAction struct {
	Span
	NoTarget bool // NOT MATCHED [BY TARGET]: only the source's row exists
	NoSource bool // NOT MATCHED BY SOURCE
	Cond     Expr
	Set      []Assignment
	Columns  []Ident
	Values   []Expr
	All      *Star // UPDATE SET *, INSERT *, INSERT ROW, ALL BY NAME
}

// A ColumnDef defines a column.
type ColumnDef struct {
	Name    Ident
	Type    Type // its span is empty when no type is written
	NotNull bool
	Comment string
	Value   Expr // a generated or computed column's expression
	// MaskInputs are the other columns that the warehouse's mask on this one is given, and so can show.
	MaskInputs Expr
}

// A Create makes a table or a view of any kind, a stream on a table included.
type Create struct {
	Span
	Name      Name
	View      bool // a view, a materialized view or a dynamic table
	Temporary bool
	Fleeting  bool // ON COMMIT DROP: outside a transaction it is gone at once
	Recursive bool
	Synonym   bool // a view, unless what it names is a function
	Columns   []ColumnDef
	Comment   string
	Query     *Query // AS ...
	Like      []Name // copies columns, not rows
	Parents   []Name // INHERITS, PARTITION OF
	Clone     Name   // CLONE, COPY and streams: copies rows
	// Open is set when the statement does not list the columns: external files, OF type.
	Open bool
	// External is set when the rows are kept elsewhere: in files, on a server or in other tables.
	External bool
}

// An AlterKind is what an ALTER action does.
type AlterKind uint8

// The actions that matter to governance. Others leave no Alteration.
const (
	AddColumn    AlterKind = iota // Column
	DropColumn                    // Column.Name
	RenameColumn                  // Column.Name becomes To
	Rewrite                       // Column.Value is computed from the rows: USING, SET EXPRESSION
	RenameTable                   // To; also SWAP WITH, SWITCH TO, EXCHANGE PARTITION and APPEND FROM
	MoveTable                     // To is the new schema
	Adopt                         // To becomes a child: ATTACH PARTITION
	Inherit                       // To becomes a parent
	Disown                        // To stops being a child or a parent
)

// An Alter changes a table or a view; also RENAME TABLE and sp_rename.
type Alter struct {
	Span
	Name    Name
	Actions []Alteration
	// Reorders is set when a column is put FIRST or AFTER another.
	Reorders bool
}

// An Alteration is one action of an Alter.
type Alteration struct {
	Span
	Kind   AlterKind
	Column ColumnDef
	To     Name
}

// A Relocate renames, swaps or clones a whole schema or database.
type Relocate struct {
	Span
	Name     Name // the one that holds the data beforehand
	Database bool
}

// A Drop removes tables or views, or with Truncate only their rows.
type Drop struct {
	Span
	Names    []Name
	Truncate bool
}

// A Comment describes a table or a column: COMMENT ON.
type Comment struct {
	Span
	Name   Name
	Column bool
	Text   string
}

// A Wrapped is a statement whose work is done by the one inside it: EXPLAIN, PREPARE,
// a cursor, COPY TO, UNLOAD, EXPORT DATA, SUMMARIZE, CACHE TABLE, a task, a rule, and
// dynamic SQL given as a constant. COPY t (a, b) TO wraps SELECT a, b FROM t.
// Spans inside a string constant are spans of the file.
type Wrapped struct {
	Span
	Kind string // the leading keyword in lower case, or "policy" for the conditions of a row policy
	Name Ident  // of a prepared statement or a cursor
	Stmt Stmt
	Args []Expr
}

// A Load fills a table from outside: COPY FROM, LOAD DATA, BULK INSERT.
// COPY INTO t FROM (SELECT ...) is an Insert.
type Load struct {
	Span
	Table Name
}

// An Execute runs a prepared statement or reads a cursor, by name: EXECUTE s, FETCH c.
type Execute struct {
	Span
	Name Ident
	Args []Expr
}

// A Use changes where unqualified names are looked up: USE, SET search_path.
// With neither field set it restores the defaults.
type Use struct {
	Span
	Database Ident
	Schemas  []Ident
	// Either is set when the one name in Schemas may be a database too.
	Either bool
	// Computed holds the name in USE IDENTIFIER($name), and PicksDatabase says what a single part of it means.
	Computed      *Dynamic
	PicksDatabase bool
}

// Pick sets the database, the schema or both to a name.
func (u *Use) Pick(name Name) {
	switch {
	case len(name) > 1:
		u.Database = name[len(name)-2]
		u.Schemas = name[len(name)-1:]
		u.Either = false
	case u.PicksDatabase:
		u.Database = name[0]
		u.Either = false
	default:
		u.Schemas = name
	}
}

// An Assign declares or sets variables: DECLARE, SET, LET, :=. Names have no sigil in Key.
type Assign struct {
	Span
	Names []Ident
	Value Expr // nil when only declared
	// Declares is set for DECLARE with a type, of names without a sigil.
	Declares bool
	// Scope is where the variables live, and Type what they are declared as, if anything.
	Scope VariableScope
	Type  Type
	// Partial is set when only a field of the variable is given the value.
	Partial bool
}

// A VariableScope says what an Assign shows of where its variables live.
type VariableScope uint8

// The scopes.
const (
	ExistingVariable VariableScope = iota // wherever it was declared
	NewVariable                           // in the block at hand: DECLARE, LET
	SessionVariable                       // in the session, where other code can read and change it
)

// A Flow is the way in which control passes through the statements of a Block.
type Flow uint8

// The flows. Arms are the parts into which Block.Arms splits the body.
const (
	Sequence    Flow = iota
	OptionalArm      // at most one arm runs: IF without ELSE
	OneArm           // exactly one arm runs
	Loop             // the body may be repeated, or left early
	Guarded          // the first arm may be cut short, and another then runs
	Handler          // the body may run after any later statement
)

// A Block is any run of statements under control flow: BEGIN, IF, CASE, loops,
// TRY, and also RETURN, PRINT, RAISE and ASSERT, which only evaluate Values.
// A statement inside it that failed to parse fails the whole Block.
type Block struct {
	Span
	Conds  []Expr // conditions and loop bounds
	Values []Expr
	Row    Ident // FOR row IN query
	Rows   *Query
	Body   []Stmt
	Flow   Flow
	// Arms has the index in Body at which each branch or handler starts.
	Arms []int
	// Returns is set when Values are what a routine gives back.
	Returns bool
}

// A Routine defines a function, procedure, macro or trigger, or gives one a new name.
type Routine struct {
	Span
	Name   Name
	Params []Ident // Key has no sigil
	Tables []Ident // the parameters that may be tables, as FROM names them
	On     Name    // a trigger's table
	Runs   Name    // the function that a trigger executes
	// Changed are the names under which that function sees the changed rows, as tables.
	Changed []Ident
	// Borrowed is set when the name is given to something that is defined elsewhere.
	Borrowed bool
	// Body is a Block. It is Opaque where the routine is in another language and can run SQL.
	Body Stmt
	Signature
}

// A RoutineKind says how a routine is called.
type RoutineKind uint8

// The kinds of routine.
const (
	Uncallable RoutineKind = iota // a trigger, a rule or a policy
	Function
	Procedure
)

// A Signature is what a caller must know of a routine.
type Signature struct {
	Kind RoutineKind
	// Temporary is set when the routine ends with its statement or session.
	Temporary bool
	// Sandboxed is set when the body is in another language, and sees only its arguments.
	Sandboxed bool
	// Overloaded is set when Arguments holds several lists, one after another.
	Overloaded bool
	Arguments  []Argument
	// Results are the columns of RETURNS TABLE, ResultTable the variable that holds its rows, and ResultType any other type.
	Results     []Ident
	ResultTable Ident
	ResultType  Type
	// SearchPath is that of the routine's own SET clause.
	SearchPath []Ident
}

// An Argument is one of a routine's parameters.
type Argument struct {
	Span          // without the default
	Name    Ident // of one that has no name, the first word of its type
	Default Span
	// In is set when the caller's value enters, and Out when a value goes back.
	In, Out, Variadic bool
}

// An Opaque hides what it reads: CALL, EXEC, and dynamic SQL that is not a constant.
type Opaque struct {
	Span
	What string // a noun phrase for the message: "a procedure call"
	Args []Expr
	// Procedure is the one that is called with Args.
	Procedure Name
	// Runs is the leading keyword of a statement that runs its first argument as SQL, and Name what it prepares.
	Runs string
	Name Ident
	// Remote is set when another server runs that SQL.
	Remote bool
}

// A Harmless is a statement of a kind known to read no data: GRANT, COMMIT, CREATE INDEX.
type Harmless struct {
	Span
	Kind string // the leading keyword in lower case
}

func (*Query) stmt()       {}
func (*Insert) stmt()      {}
func (*MultiInsert) stmt() {}
func (*Update) stmt()      {}
func (*Delete) stmt()      {}
func (*Merge) stmt()       {}
func (*Create) stmt()      {}
func (*Alter) stmt()       {}
func (*Relocate) stmt()    {}
func (*Drop) stmt()        {}
func (*Comment) stmt()     {}
func (*Wrapped) stmt()     {}
func (*Load) stmt()        {}
func (*Execute) stmt()     {}
func (*Use) stmt()         {}
func (*Assign) stmt()      {}
func (*Block) stmt()       {}
func (*Routine) stmt()     {}
func (*Opaque) stmt()      {}
func (*Harmless) stmt()    {}
