package syntax

// A Query is anything that gives rows, with the clauses that apply to all of it.
// It is a Stmt, and a Body when it stands in parentheses.
type Query struct {
	Span
	With    *With
	Body    Body
	OrderBy []Expr // also SORT BY, DISTRIBUTE BY and CLUSTER BY; ORDER BY ALL is one Star
	Limit   []Expr // LIMIT, OFFSET, FETCH, TOP
	Pipes   []Pipe
	// Packed is set when each row leaves as one value: FOR JSON, FOR XML.
	Packed bool
}

// A Body is a *Select, *SetOp, *Values, *Query, *DynamicPivot, or the *Insert, *Update,
// *Delete or *Merge of a data-modifying CTE. TABLE t and FROM t are a Select of a Star.
type Body interface {
	Pos() Span
	body()
}

// A With defines CTEs.
type With struct {
	Recursive bool
	CTEs      []CTE
}

// A CTE is one named query.
type CTE struct {
	Alias
	Query *Query
	// Adds are the columns that SEARCH and CYCLE add, computed from the columns By.
	Adds, By []Ident
}

// A Select is one SELECT block.
type Select struct {
	Span
	Distinct   bool
	DistinctOn []Expr
	AsStruct   bool // SELECT AS STRUCT and AS VALUE
	AsValue    bool
	Items      []SelectItem
	Into       *Into
	From       []Table
	Where      Expr
	Connect    []Expr // START WITH and CONNECT BY
	GroupBy    []Expr
	GroupByAll bool
	// GroupsInput is set where no key can be an alias of the select list: |> AGGREGATE.
	GroupsInput bool
	Having      Expr
	Windows     []Window
	Qualify     Expr
}

// A SelectItem is one entry of a select list.
type SelectItem struct {
	Span
	Expr    Expr
	Alias   Ident
	Aliases []Ident   // f(x) AS (a, b)
	Assign  *Variable // SELECT @x = expr, and @x := expr
}

// An Into sends rows to a table, to variables or, with neither, to a file.
type Into struct {
	Span
	Table     Name
	Columns   []Ident
	Temporary bool
	Variables []Ident // Key has no sigil
}

// A SetOp is a flat chain of UNION, INTERSECT and EXCEPT, as written from left to right.
type SetOp struct {
	Span
	First Body
	Arms  []SetArm
}

// A SetKind is a set operator.
type SetKind uint8

// The set operators.
const (
	Union SetKind = iota
	Intersect
	Except
)

// A SetArm is one operator of a SetOp with its right side.
type SetArm struct {
	Kind   SetKind
	All    bool
	ByName bool // BY NAME and CORRESPONDING
	Keeps  KeptColumns
	On     []Ident // the result's columns, if they are listed
	Body   Body
}

// KeptColumns says which columns a set operation by name gives.
type KeptColumns uint8

// The choices of columns.
const (
	AllColumns KeptColumns = iota
	LeftColumns
	SharedColumns
)

// Values is a VALUES list.
type Values struct {
	Span
	Rows [][]Expr
}

// A DynamicPivot is the statement form of PIVOT: PIVOT t ON a USING sum(b) GROUP BY c.
// The statement form of UNPIVOT is a Select of a Star from an Unpivot.
type DynamicPivot struct {
	Span
	Table   Table
	On      []Expr
	Using   []SelectItem
	GroupBy []Expr
}

// A Pipe is one |> operator, as the query that it abbreviates. Inside Query, the
// rows so far are the table *PipeInput: |> EXTEND e is SELECT *, e FROM PipeInput.
// That query has no pipes of its own, and its With serves the later operators.
type Pipe struct {
	Query *Query
	// KeepsAliases is set when the input's table aliases stay visible afterwards.
	KeepsAliases bool
}

// A Table is an item of a FROM clause.
type Table interface {
	Pos() Span
	table()
}

// A TableName names a table, view or CTE or, where arrays can be joined, an array
// column. A quoted `a.b.c` is split into parts. A wildcard table ends in "*".
// Temporary tables and table variables keep their # or @.
type TableName struct {
	Span
	Name   Name
	Alias  Alias
	Offset Ident  // WITH OFFSET, AT index
	With   []Expr // time travel, sampling and the like
	Keys   []Expr // computed from its own rows: WATERMARK
}

// A Derived is a subquery, VALUES list or aliased join in FROM.
// (a JOIN b) AS j is a Select of a Star from the join.
type Derived struct {
	Span
	Query   *Query
	Alias   Alias
	Lateral bool
}

// A TableFunc is a function in FROM: UNNEST, FLATTEN, TABLE(f(...)), ROWS FROM,
// LATERAL VIEW, JSON_TABLE, XMLTABLE, OPENJSON. A TABLE t argument is a Subquery.
type TableFunc struct {
	Span
	Calls   []*Call
	Alias   Alias
	Columns []Ident // declared by COLUMNS (...) or WITH (...)
	Offset  Ident   // WITH OFFSET, AT index; "ordinality" for WITH ORDINALITY
}

// A File is data outside the catalog: @stage, 'file.parquet', csv.`path`.
type File struct {
	Span
	Location string
	Alias    Alias
}

// A Report is what DESCRIBE, SHOW or SUMMARIZE prints, as a table.
type Report struct {
	Span
	Of *Query // nil when it is about a stored object
	// Summary is set when it has the least and greatest values of Of, and not only its columns' names and types.
	Summary bool
	Alias   Alias
}

// PipeInput stands for the rows that enter a Pipe.
type PipeInput struct {
	Span
	Alias Alias // |> AS name
}

// A Joined is a flat chain of joins.
type Joined struct {
	Span
	First Table
	Joins []Join
}

// A JoinKind says whose columns a join returns.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota // also CROSS, POSITIONAL, ASOF, APPLY and LATERAL VIEW
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin      // SEMI and ANTI: only the left side's columns are returned
	RightSemiJoin // only the right side's
)

// A Join is one link of a Joined. APPLY marks its Derived as Lateral.
type Join struct {
	Span
	Kind       JoinKind
	Table      Table
	Natural    bool
	Using      []Ident
	UsingAlias Ident
	On         Expr
	Match      Expr // MATCH_CONDITION
}

// A Pivot turns rows into columns.
type Pivot struct {
	Span
	Table      Table
	Aggregates []SelectItem
	For        []Expr
	In         []SelectItem // constants, tuples or one Subquery; empty for ANY
	GroupBy    []Expr
	Default    Expr
	Alias      Alias
}

// An Unpivot turns columns into rows.
type Unpivot struct {
	Span
	Table  Table
	Values []Ident
	Name   Ident
	In     []Expr // each a ColumnRef, an OpTuple of them, a Star or an expression
	Alias  Alias
	// KeepsNulls is set by INCLUDE NULLS. Without it, a null value gives no row.
	KeepsNulls bool
}

// A MatchRecognize finds patterns in rows.
type MatchRecognize struct {
	Span
	Table       Table
	PartitionBy []Expr
	OrderBy     []Expr
	Measures    []SelectItem
	AllRows     bool
	Symbols     []Ident // from PATTERN, SUBSET and DEFINE
	Defines     []Expr
	Alias       Alias
}

func (*Query) body()        {}
func (*Select) body()       {}
func (*SetOp) body()        {}
func (*Values) body()       {}
func (*DynamicPivot) body() {}
func (*Insert) body()       {}
func (*Update) body()       {}
func (*Delete) body()       {}
func (*Merge) body()        {}

func (*TableName) table()      {}
func (*Derived) table()        {}
func (*TableFunc) table()      {}
func (*Report) table()         {}
func (*File) table()           {}
func (*PipeInput) table()      {}
func (*Joined) table()         {}
func (*Pivot) table()          {}
func (*Unpivot) table()        {}
func (*MatchRecognize) table() {}
func (*Dynamic) table()        {}
