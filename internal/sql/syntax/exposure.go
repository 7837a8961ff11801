package syntax

// An Exposure is a way in which a statement may let rows be seen without querying them.
// Whether it matters depends on the catalog and the policies.
type Exposure struct {
	Span
	Kind ExposureKind
	// Name is of a table, a schema or a database, as Level says. Without one, any table may be meant.
	Name    Name
	Level   Level
	Columns []Ident // none stands for the whole table
	// Role is who gains. It is "public" for everyone.
	Role string
	// Parent is the role whose rights are Delegated.
	Parent string
	// Subject is the table that the statement creates or alters, which it may name freely.
	Subject Name
	// Text is the string of an UnreadText.
	Text *Literal
}

// An ExposureKind says what an Exposure does.
type ExposureKind uint8

// The kinds of exposure.
const (
	Unread        ExposureKind = iota // a name in a form that is not known to be harmless
	UnreadText                        // a string in such a form, which may be a query
	Copied                            // the rows go to another table or place
	Shared                            // the rows are offered to other accounts
	Unprotected                       // a control is taken off
	Untagged                          // a tag is taken off a column, and with it any mask that the tag brings
	Unmasked                          // masks stop applying: to Role, or else to anyone
	Unfiltered                        // row filters stop applying, likewise
	Granted                           // Role may read
	GrantedWrites                     // Role may only write
	Owned                             // Role becomes the owner
	Delegated                         // Role gets the rights of Parent
)

// A Level says what kind of object a name is of.
type Level uint8

// The levels.
const (
	TableLevel Level = iota
	SchemaLevel
	DatabaseLevel
)

// everyone is the Role that stands for all users.
const everyone = "public"

// expose adds to the exposures of the current top-level statement.
func (p *parser) expose(e Exposure) { p.script.exposures = append(p.script.exposures, e) }
