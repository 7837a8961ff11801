package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

func (r *run) columnClass() value {
	column := jinja.Func(func(_ *state, a args) value {
		return r.columnValue(reader.Column{
			Name:      text(a.Or(0, "column", a.Get(0, "name"))),
			Type:      text(a.Get(1, "dtype")),
			ExactName: true,
			ExactType: true,
		})
	})
	class := object("api.Column", "create", column, "from_description", column,
		"translate_type", function(func(_ *state, a args) value { return r.translateType(text(a.Get(0, "dtype"))) }),
		"string_type", returning(r.translateType("string")),
		"numeric_type", function(func(_ *state, a args) value {
			if precision := text(a.Get(1, "precision")); precision != "" {
				return text(a.Get(0, "dtype")) + "(" + precision + "," + text(a.Get(2, "scale")) + ")"
			}
			return a.Get(0, "dtype")
		}))
	class.Call = column
	return class
}

var bigQueryLabels = map[string]string{"TEXT": "STRING", "FLOAT": "FLOAT64", "INTEGER": "INT64"}

func (c *Compiler) translateType(name string) string {
	if c.opts.Adapter == "bigquery" {
		if label := bigQueryLabels[strings.ToUpper(name)]; label != "" {
			return label
		}
	}
	if !strings.EqualFold(name, "string") {
		return name
	}
	switch c.opts.Adapter {
	case "bigquery", "databricks", "spark":
		return "string"
	case "trino", "athena":
		return "varchar"
	case "sqlserver", "fabric", "synapse":
		return "varchar(max)"
	case "mysql":
		return "char"
	}
	return "TEXT"
}

// storedName returns a column's name as the warehouse would report it.
func (c *Compiler) storedName(column reader.Column) string {
	adapter := c.opts.Adapter
	switch {
	case adapter == "redshift" || adapter == "trino" || adapter == "athena": // even if it is quoted
		return strings.ToLower(column.Name)
	case column.ExactName || !PlainName(column.Name):
	case adapter == "snowflake":
		return strings.ToUpper(column.Name)
	case adapter == "postgres":
		return strings.ToLower(column.Name)
	}
	return column.Name
}

// columnValue returns dbt's Column object.
func (r *run) columnValue(column reader.Column) value {
	name := r.storedName(column)
	lookup := func(_ *state, attr string) value {
		switch attr {
		case "name", "column":
			return name
		case "quoted":
			return r.quote(name)
		case "dtype", "data_type", "expanded_data_type":
			return r.typeOf(column, attr)
		case "is_string", "is_number", "is_numeric", "is_integer", "is_float":
			return function(func(s *state, _ args) value { return r.isOfKind(s, column.Type, attr) })
		case "string_size":
			return returning(&jinja.Unknown{Name: "a column's size", Guess: defaultStringSize})
		case "char_size", "numeric_precision", "numeric_scale":
			return harmless("a column's " + attr)
		case "literal", "can_expand_to", "fields", "flatten", "mode", "is_struct", "comment", "table_name",
			"translate_type", "string_type", "numeric_type", "create", "from_description":
			return &jinja.Unknown{Name: "a column's " + attr, Optional: true}
		}
		return undefined("column." + attr)
	}
	text := "<Column " + name + ">"
	return &jinja.Object{Text: text, Repr: text, ByText: true, Attr: lookup, Data: name}
}

// baseType returns a type's name in lower case, without its size.
func baseType(written string) string {
	name, size, sized := strings.Cut(strings.ToLower(written), "(")
	_, after, _ := strings.Cut(size, ")")
	if sized {
		name += after
	}
	return strings.TrimSpace(name)
}

// defaultStringSize is what dbt takes for a string column with no size.
const defaultStringSize = 256

// typeOf is known only where it is known how the warehouse spells the type.
func (r *run) typeOf(column reader.Column, attr string) value {
	base := baseType(column.Type)
	if spelling := r.stringType(base, attr); spelling != "" {
		return spelling
	}
	resized := attr != "dtype" && slices.Contains([]string{"character", "number", "numeric", "decimal"}, base)
	keptByPostgres := []string{"integer", "bigint", "smallint", "boolean", "date", "uuid", "json", "jsonb"}
	asInPostgres := slices.Contains(keptByPostgres, column.Type)
	u := &jinja.Unknown{Name: "a column's type", Guess: column.Type}
	switch {
	case base == "" || strings.ContainsAny(base, "<-"):
		u.Guess = r.translateType("string")
	case column.ExactType && !resized, r.opts.Adapter == "postgres" && asInPostgres:
		return column.Type
	}
	return u
}

// stringType returns how the adapter reports an ordinary string type, or "".
func (r *run) stringType(base, attr string) string {
	if !slices.Contains([]string{"text", "varchar", "character varying", "string"}, base) {
		return ""
	}
	adapter := r.opts.Adapter
	switch {
	case adapter == "bigquery":
		return "STRING"
	case adapter == "databricks" || adapter == "spark":
		return "string"
	case adapter == "postgres" && base == "text":
		return "text"
	case !slices.Contains([]string{"postgres", "redshift", "snowflake", "duckdb"}, adapter):
		return ""
	case attr != "dtype":
		return fmt.Sprintf("character varying(%d)", defaultStringSize)
	case adapter == "snowflake" || adapter == "duckdb":
		return "VARCHAR"
	}
	return "character varying"
}

// isOfKind answers is_string, is_number and the like. Adapters go by short lists of type names, so for an
// uncommon type the answer is unknown, and both branches are rendered.
func (r *run) isOfKind(s *state, written, test string) bool {
	base := baseType(written)
	// These adapters have their own names for types, and keep dbt's lists.
	ownNames := slices.Contains([]string{"bigquery", "databricks", "spark"}, r.opts.Adapter)
	switch base {
	case "date", "timestamp", "time", "boolean", "bool":
		return false
	case "text", "varchar", "character varying", "string":
		if test != "is_string" || base != "string" || !ownNames {
			return test == "is_string"
		}
	case "integer", "int", "bigint", "smallint", "int64", "float", "float64", "double", "real",
		"double precision", "numeric", "decimal", "number":
		if test == "is_string" {
			return false
		}
		if test == "is_number" && !ownNames && base != "numeric" && base != "decimal" {
			return true
		}
	}
	return s.Decide("a column's type passes "+test, test == "is_string")
}
