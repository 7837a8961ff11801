// Package catalogfile reads catalog.yaml, and edits it without losing what people wrote.
package catalogfile

import (
	"strings"
	"time"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/classify"
)

// A Catalog is one document of a catalog file.
type Catalog struct {
	Connector   Connector            `json:"connector,omitzero" doc:"The warehouse."`
	Database    string               `json:"database,omitempty" doc:"For tables that set none."`
	Schema      string               `json:"schema,omitempty" doc:"For tables that set none."`
	CustomTypes []CustomType         `json:"customTypes,omitempty" doc:"Classes of your own."`
	Collections []binding.Collection `json:"collections,omitempty" doc:"Named sets of tables."`
	Tables      []Table              `json:"tables,omitempty" doc:"Tables and views."`
	Routines    []Routine            `json:"routines,omitempty" doc:"Functions and procedures, whose calls are followed into them."`
}

// A Connector names the warehouse.
type Connector struct {
	Name string `json:"name,omitempty" doc:"For people."`
	Kind string `json:"kind,omitempty" doc:"Such as postgres. It sets the default dialect."`
}

// A CustomType is a class outside the taxonomy.
type CustomType struct {
	ID          string `json:"id" required:"true" max:"255" doc:"Begins with custom."`
	Label       string `json:"label,omitempty" doc:"For people."`
	Description string `json:"description,omitempty" doc:"For people."`
	Sensitivity string `json:"sensitivity,omitempty" enum:"public,internal,confidential,restricted" doc:"The level."`
	IsPII       bool   `json:"isPii,omitempty" doc:"Whether it is personal data."`
}

// Sensitive reports whether the type is personal, confidential or restricted.
func (t CustomType) Sensitive() bool {
	return t.IsPII || t.Sensitivity == "confidential" || t.Sensitivity == "restricted"
}

// A Table is a table or view.
type Table struct {
	Name        string   `json:"name" required:"true" max:"255" doc:"The bare name."`
	Database    string   `json:"database,omitempty" max:"255" doc:"Default: the file's."`
	Schema      string   `json:"schema,omitempty" max:"255" doc:"Default: the file's."`
	Description string   `json:"description,omitempty" doc:"What a row is."`
	Tags        []string `json:"tags,omitempty" doc:"Labels that policies can select."`
	Partial     bool     `json:"partial,omitempty" doc:"Set when the table has columns that are not listed."`
	Columns     []Column `json:"columns,omitempty" doc:"In the table's order."`
	Parents     []string `json:"parents,omitempty" doc:"The tables that this one is a partition of, or inherits from. It shares their rules."`
	Origins     []Origin `json:"origins,omitempty" doc:"Where the columns that have no origins of their own come from, listed or not."`
}

// A Column is a column of a Table.
type Column struct {
	Name           string          `json:"name" required:"true" max:"255" doc:"The bare name, or column.key for a field of a struct or of JSON."`
	DataType       string          `json:"dataType,omitempty" doc:"The SQL type."`
	Nullable       *bool           `json:"nullable,omitempty" doc:"For people."`
	Description    string          `json:"description,omitempty" doc:"What the value means."`
	Tags           []string        `json:"tags,omitempty" doc:"Labels that policies can select."`
	Classification *Classification `json:"classification,omitempty" doc:"What kind of data it holds."`
	Origins        []Origin        `json:"origins,omitempty" doc:"The columns that it is computed from. Their rules follow the value."`
	Declassify     *Declassify     `json:"declassify,omitempty" doc:"A decision that it may be shown as it is, whatever it is made from."`
}

// Declassify is a person's decision that a column may be shown.
type Declassify struct {
	Reason string    `json:"reason" required:"true" doc:"Why it may be shown."`
	Owner  string    `json:"owner" required:"true" doc:"Who decided so."`
	Until  time.Time `json:"until,omitzero" doc:"The last day on which it holds."`
}

// An Origin is a column that another is computed from.
type Origin struct {
	Column       string   `json:"column" required:"true" doc:"[database.][schema.]table.column, or table.* for any. Missing parts are this table's."`
	Use          string   `json:"use,omitempty" enum:"output,count,filter,join,group,order,unused" doc:"Default output: the value itself arrives."`
	Function     string   `json:"function,omitempty" doc:"The first function that changes the value, which a mask may accept."`
	Routines     []string `json:"routines,omitempty" doc:"The stored functions that the value enters before it changes. A mask may accept these too."`
	Field        string   `json:"field,omitempty" doc:"The field of the column that is taken, as keys joined by dots. [] is any element."`
	Into         string   `json:"into,omitempty" doc:"The field that the value is put in."`
	OnField      []string `json:"onField,omitempty" doc:"Where function only takes the field out: the functions that the field then goes through first."`
	Repacked     bool     `json:"repacked,omitempty" doc:"Nothing is done but taking fields out and putting them in."`
	KeepsFields  bool     `json:"keepsFields,omitempty" doc:"The value is derived, and yet its fields keep their names."`
	Reshaped     bool     `json:"reshaped,omitempty" doc:"The value is a copy whose fields may have other names, as after a UNION of structs."`
	Local        bool     `json:"local,omitempty" doc:"The SQL that uses the function also defines it, so it meets no mask."`
	Concatenated bool     `json:"concatenated,omitempty" doc:"The value is joined to other text before the function."`
	Derived      bool     `json:"derived,omitempty" doc:"The value is not a plain copy. A function implies it."`
	Aggregated   bool     `json:"aggregated,omitempty" doc:"An aggregate is on the way."`
	Summarized   bool     `json:"summarized,omitempty" doc:"The column is a statistic of a group of rows, or the key of one."`
	Compared     bool     `json:"compared,omitempty" doc:"With use filter: the whole value is compared with a constant that could be one person's."`
	Spelled      bool     `json:"spelled,omitempty" doc:"With use filter: the result gives away what is tested, as a CASE that lists the values does."`
	ByName       bool     `json:"byName,omitempty" doc:"With table.*: each column keeps its name."`
	Except       []string `json:"except,omitempty" doc:"With table.*: the columns that are left out."`
}

// A Classification gives a column its class.
type Classification struct {
	DataTypeID  string `json:"dataTypeId,omitempty" max:"255" doc:"A taxonomy type, such as pii.contact.email."`
	Sensitivity string `json:"sensitivity,omitempty" enum:"public,internal,confidential,restricted" doc:"For people."`
	IsPII       *bool  `json:"isPii,omitempty" doc:"For people."`
	Source      string `json:"source,omitempty" doc:"Who said so. guess marks a class that nobody has reviewed yet."`
}

// The values of Classification.Source that govlint writes.
const (
	guessed  = "guess"
	accepted = "accepted"
	// reviewed is for a column that a person has named.
	reviewed = "reviewed"
)

// isGuess is false for a rejected guess, whether or not its source was removed.
func (c *Classification) isGuess() bool {
	return c != nil && strings.EqualFold(c.Source, guessed) && !strings.EqualFold(c.DataTypeID, classify.None)
}
