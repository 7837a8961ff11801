package syntax

import (
	"strconv"
	"strings"
)

// An Expr is a value expression. Parentheses leave no node.
type Expr interface {
	Pos() Span
	expr()
}

// A LiteralKind tells constants apart.
type LiteralKind uint8

// The kinds of constant.
const (
	Number LiteralKind = iota
	String
	Null
	// Word is a keyword that stands as a value: TRUE, DEFAULT, CURRENT_TIMESTAMP,
	// $action, or a date part or type name where a function expects one.
	Word
	// Parameter is a value bound by the client: $1, ?, :name, %(name)s.
	Parameter
)

// A Literal reads no column. DATE '2024-01-01' is a Cast of a String.
type Literal struct {
	Span
	Kind  LiteralKind
	Value string // a String decoded, a Word in lower case, others as written
}

// Ordinal returns the whole number by which a key of GROUP BY or ORDER BY picks a column.
func (l *Literal) Ordinal() (int, bool) {
	if l.Kind != Number {
		return 0, false
	}
	n, err := strconv.Atoi(strings.ReplaceAll(l.Value, "_", ""))
	return n, err == nil
}

// A Variable is a script or session variable written with a sigil: @x, $x, :x in a block.
type Variable struct {
	Span
	Key string // lower case, without the sigil
}

// A ColumnRef is a dotted name in a value position. Only the resolver can tell
// a table qualifier from a struct field, a whole row or a variable.
// IDENTIFIER('constant') is a ColumnRef too.
type ColumnRef struct {
	Span
	Name Name
}

// A Position names a column by number: $2 or t.$2 where positions are columns, and #2.
type Position struct {
	Span
	Table Name
	N     int
}

// A Star stands for many columns: *, t.*, (expr).*, {*} and COLUMNS(...).
type Star struct {
	Span
	Table   Name // the qualifier of t.* or of t.struct_column.*
	Of      Expr // the operand of (expr).* and f(x).*
	Exclude []Name
	Replace []SelectItem
	Rename  []Rename
	Like    *Pattern
	Only    []Ident // COLUMNS(['a', 'b'])
	// Each is set for COLUMNS(...), which repeats the expression around it for each column.
	Each bool
	// Computed is set when code picks the columns, as in COLUMNS(c -> ...), so any may be meant.
	Computed bool
	// Implied is set on the star that stands for the columns of (a JOIN b) AS j, which selects nothing.
	Implied bool
}

// A Pattern selects columns by name.
type Pattern struct {
	Regexp string // LIKE, ILIKE and GLOB are translated; anchors and flags included
	Not    bool
}

// A Rename gives a column another name.
type Rename struct {
	From Name
	To   Ident
}

// An Operator is what an Op does, as far as lineage cares.
type Operator uint8

// The operators. A mixed chain, such as a+b-c, is one OpOther.
const (
	OpOther Operator = iota // arithmetic, LIKE, NOT, NOT IN, <>, subscripts, JSON paths, AT TIME ZONE...
	OpAnd
	OpOr
	OpEq // also <=> and IS NOT DISTINCT FROM; x = ANY (subquery) is OpIn
	OpLess
	OpLessEq
	OpGreater
	OpGreaterEq
	OpBetween // the value and both bounds; NOT BETWEEN and SYMMETRIC are OpOther
	OpIn      // the value, then the list or one Subquery
	OpNotIn
	OpIsNull // IS [NOT] NULL
	OpConcat // || where it concatenates
	OpAdd
	OpSub
	OpTuple   // (a, b) and ROW(a, b)
	OpList    // array, map and struct constructors; ROLLUP, CUBE and GROUPING SETS
	OpCollate // the operand alone
	OpAssign  // a Variable, then the value that it is given
)

// An Op applies an operator. A chain of operators of one precedence is one Op.
type Op struct {
	Span
	Op   Operator
	Sets bool // the OpList is ROLLUP, CUBE or GROUPING SETS
	Args []Expr
}

// A Call calls a function. Special forms (EXTRACT, SUBSTRING ... FROM, TRIM,
// POSITION, OVERLAY, the XML and JSON constructors) are calls of their value operands.
type Call struct {
	Span
	// Name is as written. Where methods exist, its qualifier may be a column: ssn.upper().
	// A method on another expression is a Call whose first argument is that expression.
	Name     Name
	Args     []Expr
	Distinct bool
	Filter   Expr   // FILTER (WHERE ...)
	OrderBy  []Expr // ORDER BY or HAVING MAX inside the parentheses
	Within   []Expr // WITHIN GROUP (ORDER BY ...)
	Over     *Window
}

// A Window is an OVER clause or a WINDOW definition.
type Window struct {
	Name        Ident // in a WINDOW clause
	Base        Ident // the window that it refers to or extends
	PartitionBy []Expr
	OrderBy     []Expr
	Frame       []Expr
}

// A Named is a named argument or a field of a constructor: input => x, x AS name, 'k': v.
type Named struct {
	Span
	Name  Ident
	Value Expr
}

// A Cast converts a value: CAST, TRY_CAST, ::, CONVERT and typed literals.
type Cast struct {
	Span
	X    Expr
	Type Type
	With []Expr // a format, style or default
}

// A Case picks a value.
type Case struct {
	Span
	Operand Expr
	Whens   []When
	Else    Expr
}

// A When is one branch of a Case.
type When struct{ Cond, Then Expr }

// A Subquery is a query in a value position: scalar, ARRAY(...), ANY, ALL, IN or EXISTS.
type Subquery struct {
	Span
	Query  *Query
	Exists bool
	// Array is set for ARRAY(...), and Typed too if that names the type of its elements.
	Array, Typed bool
}

// A Field takes a named field of something that is not a plain name: (x).f, f(x).g, a[1].b.
type Field struct {
	Span
	X    Expr
	Name Ident
}

// A Lambda binds names inside its body. A list comprehension is a Call with a Lambda.
type Lambda struct {
	Span
	Params []Ident
	Body   Expr
}

// An Interval is a length of time: INTERVAL '30 days', INTERVAL n DAY.
type Interval struct {
	Span
	Value Expr
	Unit  string // lower case; empty when the unit is inside Value
}

// Dynamic stands for text that is known only at run time, such as IDENTIFIER($name).
// It may take the place of an expression or of a table.
type Dynamic struct {
	Span
	What string // a noun phrase for the message
	Args []Expr
	// IsName is set when the value of Args is the whole name.
	IsName bool
	Alias  Alias // of a table
	// Rows is the call or the dynamic SQL whose rows the table is. It has the same Args.
	Rows *Opaque
}

func (*Literal) expr()   {}
func (*Variable) expr()  {}
func (*ColumnRef) expr() {}
func (*Position) expr()  {}
func (*Star) expr()      {}
func (*Op) expr()        {}
func (*Call) expr()      {}
func (*Named) expr()     {}
func (*Cast) expr()      {}
func (*Case) expr()      {}
func (*Subquery) expr()  {}
func (*Field) expr()     {}
func (*Lambda) expr()    {}
func (*Interval) expr()  {}
func (*Dynamic) expr()   {}
