// Package catalogfile reads catalog.yaml.
package catalogfile

import "github.com/govlint/govlint/internal/rows"

// A Catalog is one document of a catalog file.
type Catalog struct {
	Connector   Connector         `json:"connector,omitzero" doc:"The warehouse."`
	Database    string            `json:"database,omitempty" doc:"For tables that set none."`
	Schema      string            `json:"schema,omitempty" doc:"For tables that set none."`
	CustomTypes []CustomType      `json:"customTypes,omitempty" doc:"Classes of your own."`
	Collections []rows.Collection `json:"collections,omitempty" doc:"Named sets of tables."`
	Tables      []Table           `json:"tables,omitempty" doc:"Tables and views."`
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
}

// A Column is a column of a Table.
type Column struct {
	Name           string          `json:"name" required:"true" max:"255" doc:"The bare name."`
	DataType       string          `json:"dataType,omitempty" doc:"The SQL type."`
	Nullable       *bool           `json:"nullable,omitempty" doc:"For people."`
	Description    string          `json:"description,omitempty" doc:"What the value means."`
	Tags           []string        `json:"tags,omitempty" doc:"Labels that policies can select."`
	Classification *Classification `json:"classification,omitempty" doc:"What kind of data it holds."`
}

// A Classification gives a column its class.
type Classification struct {
	DataTypeID  string `json:"dataTypeId,omitempty" max:"255" doc:"A taxonomy type, such as pii.contact.email."`
	Sensitivity string `json:"sensitivity,omitempty" enum:"public,internal,confidential,restricted" doc:"For people."`
	IsPII       *bool  `json:"isPii,omitempty" doc:"For people."`
	Source      string `json:"source,omitempty" doc:"Who said so, such as manual or guess."`
}
