// Package pyast parses Python 3 into a tree that keeps what decides the value of a string.
// It takes any text: a line that it cannot parse becomes a Bad statement, and the rest is still read.
package pyast

import "github.com/govlint/govlint/internal/base/source"

// A Module is a file, or a notebook's cell.
type Module struct {
	Body     []Stmt
	Comments []source.Span
	// Rebound lists the names that some function declares global or nonlocal.
	Rebound []string
	// Imports lists all its imports, and Calls the last names of all that it calls, at any depth.
	Imports []*Import
	Calls   []string
	// Functions lists every def, at any depth, and Aliases the other names that imports, assignments and subclasses give to names.
	Functions []*Function
	Aliases   []Alias
	// Errors lists what was not understood.
	Errors []Error
}

// An Alias gives a name, or a partial call of it, another.
type Alias struct{ Name, As string }

// An Error is a part of the text that is not Python 3.
type Error struct {
	// At is the fault, and Skipped all that was passed over because of it.
	At, Skipped source.Span
	Message     string
}

// An Expr is an expression.
type Expr interface{ Pos() source.Span }

// Node holds the position of an expression.
type Node struct{ source.Span }

// Pos returns the text that the expression covers.
func (n Node) Pos() source.Span { return n.Span }

// The expressions.
type (
	// A Name is a variable.
	Name struct {
		Node
		ID string
	}
	// A Constant is a number, None, True, False or an ellipsis, as written.
	Constant struct {
		Node
		Text string
	}
	// A String is one literal or several side by side, of any prefix.
	String struct {
		Node
		Parts []Part
	}
	// An Attribute is X.Name.
	Attribute struct {
		Node
		X    Expr
		Name string
	}
	// A Call calls a function.
	Call struct {
		Node
		Func Expr
		Args []Arg
	}
	// A Subscript is X[Index].
	Subscript struct {
		Node
		X, Index Expr
	}
	// A Slice is low:high:step in a subscript. Each may be nil.
	Slice struct {
		Node
		Low, High, Step Expr
	}
	// A Binary applies an arithmetic, logical or comparing operator.
	Binary struct {
		Node
		Op   string
		X, Y Expr
	}
	// A Unary applies not, a sign, await, yield, or the * that unpacks.
	Unary struct {
		Node
		Op string
		X  Expr // nil for a bare yield
	}
	// A Conditional is Then if Test else Else.
	Conditional struct {
		Node
		Test, Then, Else Expr
	}
	// A List is a list, a tuple or a set.
	List struct {
		Node
		Items   []Expr
		IsTuple bool
	}
	// A Dict is a dict display. A key is nil where ** unpacks the value.
	Dict struct {
		Node
		Keys, Values []Expr
	}
	// A Comprehension makes a list, a set or a generator or, with a Key, a dict.
	Comprehension struct {
		Node
		Key, Value Expr
		Loops      []Loop
	}
	// A Lambda is a function whose body returns one expression.
	Lambda struct {
		Node
		Func *Function
	}
	// A Walrus is Name := Value.
	Walrus struct {
		Node
		Name  string
		Value Expr
	}
	// A Magic is one of IPython's line commands, such as %sql, with the rest of its line.
	Magic struct {
		Node
		Name string
		Rest source.Span
	}
)

// LastName returns the last name in a variable, an attribute or what a call calls, and "" for any other expression.
func LastName(x Expr) string {
	switch x := x.(type) {
	case *Name:
		return x.ID
	case *Attribute:
		return x.Name
	case *Call:
		return LastName(x.Func)
	}
	return ""
}

// A Part is a stretch of a string: text, or a field of an f-string.
type Part struct {
	Span source.Span
	Text string
	// Verbatim is set when Text is the source's own, and not the value of an escape.
	Verbatim bool
	// Field is the expression between braces, Conversion the letter after its "!", and Spec the text after its ":".
	Field      Expr
	Conversion byte
	Spec       string
	// Named is set on an escape that gives a character by its Unicode name. It has no Text.
	Named bool
}

// An Arg is an argument. Its name is empty if it is positional, and * or ** if it is unpacked.
type Arg struct {
	Name  string
	Value Expr
}

// A Loop is one "for" of a comprehension, with the tests after it.
type Loop struct {
	Target, Over Expr
	Tests        []Expr
}

// A Stmt is a statement.
type Stmt interface{ stmt() }

// The statements.
type (
	// An Eval works out an expression for its effects: an expression statement, assert or del.
	Eval struct {
		Value    Expr
		IsAssert bool
	}
	// An Assign gives a value to each target. With an Op, it is an augmented assignment.
	// Value is nil for a bare annotation.
	Assign struct {
		Targets []Expr
		Op      string
		Value   Expr
	}
	// An If holds an elif as the only statement of Else.
	If struct {
		Test       Expr
		Then, Else []Stmt
	}
	// A For is a loop. A while loop has no Target, and its test as Over.
	For struct {
		Target, Over Expr
		Body, Else   []Stmt
	}
	// A With binds its items, and runs its body.
	With struct {
		Items []WithItem
		Body  []Stmt
	}
	// A Try has a body for each except clause.
	Try struct {
		Body, Else, Finally []Stmt
		Handlers            [][]Stmt
	}
	// A Match runs one of its cases, or none. Captured lists the names in their patterns.
	Match struct {
		Subject  Expr
		Cases    [][]Stmt
		Captured []string
	}
	// A Function is a def.
	Function struct {
		Name       string
		Decorators []Expr
		Params     []Param
		Body       []Stmt
		Span       source.Span
		// Class names the class around it, if any.
		Class string
		// Calls lists the last names of what it calls, and of what the functions inside it do.
		Calls []string
	}
	// A Class is a class definition.
	Class struct {
		Name  string
		Bases []Arg
		Body  []Stmt
		// Reassigned lists the attributes of self that are set outside __init__.
		Reassigned []string
	}
	// A Jump is return, raise, break or continue. Value may be nil.
	Jump struct {
		Keyword string
		Value   Expr
	}
	// An Import binds a module or, with From or a Level, one of a module's names. Name is * for all of them.
	Import struct {
		From, Name, As string
		// Level counts the dots of a relative import.
		Level int
	}
	// A Bad is a line that was not understood. Body is the block under it, and Names are the names in it.
	Bad struct {
		Names []string
		Body  []Stmt
	}
)

// A WithItem is Value as Target. Target may be nil.
type WithItem struct{ Value, Target Expr }

// A Param is a parameter. Stars is "*" or "**" for one that gathers arguments.
type Param struct {
	Name, Stars   string
	Type, Default Expr
	KeywordOnly   bool
}

func (*Eval) stmt()     {}
func (*Assign) stmt()   {}
func (*If) stmt()       {}
func (*For) stmt()      {}
func (*With) stmt()     {}
func (*Try) stmt()      {}
func (*Match) stmt()    {}
func (*Function) stmt() {}
func (*Class) stmt()    {}
func (*Jump) stmt()     {}
func (*Import) stmt()   {}
func (*Bad) stmt()      {}
