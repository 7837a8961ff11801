// Package syntax holds the one lexer, parser and tree that serve every dialect.
//
// The tree keeps what decides which data a statement reads or writes, and
// drops the rest (join hints, storage options). It is never deeper than
// MaxDepth, because chains of operators, joins and set operations are flat.
package syntax

// Limits on input. Each is refused by name.
const (
	MaxStatementBytes = 16 << 20
	MaxFileBytes      = 256 << 20
	MaxDepth          = 1000
)

// A Span is a half-open range of bytes in one file. Lines and columns are
// worked out when a diagnostic is printed, because most spans never are.
type Span struct{ Start, End int32 }

// Pos gives every node that embeds a Span its position.
func (s Span) Pos() Span { return s }

// An Ident is one part of a name. The zero Ident is an absent name.
type Ident struct {
	Span
	Name   string // without quotes or escapes, in the author's letter case
	Key    string // Name in lower case
	Quoted bool
}

// A Name is a dotted name. A part left out, as in db..table, is a zero Ident.
type Name []Ident

// Last returns the unqualified part of a name that is not empty.
func (n Name) Last() Ident { return n[len(n)-1] }

// An Alias renames a relation and, by position, its columns.
type Alias struct {
	Name    Ident
	Columns []Ident
}

// A Type is a data type.
type Type struct {
	Span
	Key   string // the leading words in lower case: "character varying", "struct"
	Size  int    // the first number in parentheses; 0 for none, -1 for MAX
	Array bool
	// Own is set for a type in a schema that users can write to.
	Own bool
}

// An Error says why a statement was refused.
type Error struct {
	Span
	Message string
	// Unsupported marks SQL that may be valid but is past a limit or beyond the parser.
	Unsupported bool
	// Grammar marks a fault that the engine's grammar would meet too, unlike one in a string or a template.
	Grammar bool
}

func (e *Error) Error() string { return e.Message }

// A Unit is one top-level statement of a file: a tree, or an error.
// Its fields are hidden so that parser.Statement, which shares them, is opaque.
type Unit struct {
	span    Span
	stmt    Stmt
	err     *Error
	dialect *Dialect
	source  string
	depth   int32
	sent    Sent
	// exposures is a pointer so that a Unit stays comparable.
	exposures *[]Exposure
}

// Refused returns a unit that has no text, and fails with a message.
func Refused(message string) Unit { return Unit{err: &Error{Message: message}, dialect: Dialects[0]} }

// Sent is the text that a client sends to the server for one statement, with the comments around it.
// It is empty for a command that the client runs itself.
type Sent struct {
	Span
	Semicolon int32 // the offset of the ";" that ends the statement, or 0
}

// Span covers the statement without its terminator.
func (u Unit) Span() Span { return u.span }

// Stmt is nil when the statement was refused.
func (u Unit) Stmt() Stmt { return u.stmt }

// Err is nil when the statement parsed.
func (u Unit) Err() *Error { return u.err }

// Dialect is the dialect that the statement was parsed in.
func (u Unit) Dialect() *Dialect { return u.dialect }

// Source is the whole text that spans index.
func (u Unit) Source() string { return u.source }

// Depth is how deep the tree would be if no chain were flattened.
func (u Unit) Depth() int { return int(u.depth) }

// Sent is what the server receives.
func (u Unit) Sent() Sent { return u.sent }

// Exposures lists the ways in which the statement, or one inside it, may show rows without querying them.
func (u Unit) Exposures() []Exposure {
	if u.exposures == nil {
		return nil
	}
	return *u.exposures
}
