package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/dbt/reader"
	"github.com/govlint/govlint/internal/jinja"
)

// A Relation names a table. A part that is left out is empty.
type Relation struct {
	Database, Schema, Identifier string
	quoted                       bool // the identifier is, on every warehouse
}

// newRelation takes parts as people write them, perhaps in quotes.
func newRelation(database, schema, identifier string) Relation {
	bare := func(part string) string { return strings.Trim(part, "\"`") }
	return Relation{bare(database), bare(schema), bare(identifier), bare(identifier) != identifier}
}

// Queried returns the name by which SQL reads a node. An ephemeral model has no relation of its own.
func (n *Node) Queried() Relation {
	if n.Materialized() == "ephemeral" {
		return Relation{Database: n.Relation.Database, Schema: "dbt__cte__" + n.Package.Name, Identifier: n.Relation.Identifier}
	}
	return n.Relation
}

func (c *Compiler) quote(name string) string {
	mark := `"`
	switch c.opts.Adapter {
	case "bigquery", "databricks", "spark", "mysql":
		mark = "`"
	}
	return mark + name + mark
}

// PlainName reports whether a name needs no quotes.
func PlainName(name string) bool {
	for i := range len(name) {
		if !reader.IsWordByte(name[i]) && name[i] != '$' {
			return false
		}
	}
	return name != "" && (name[0] < '0' || name[0] > '9')
}

func (c *Compiler) print(rel Relation) string {
	var parts []string
	quoting, _ := c.Packages[0].Settings.Get("quoting").(*jinja.Dict)
	for i, part := range []string{rel.Database, rel.Schema, rel.Identifier} {
		if part == "" {
			continue
		}
		// Quotes around a schema or an identifier would fix its case, which only the warehouse knows.
		if c.opts.Adapter != "snowflake" || !PlainName(part) || i == 2 && rel.quoted || i == 0 && quoting.Get("database") == true {
			part = c.quote(part)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ".")
}

// holdsSQL reports whether dbt would print a source's name in a way that lets it be read as SQL.
func (c *Compiler) holdsSQL(n *Node) bool {
	for key, part := range map[string]string{"database": n.Relation.Database, "schema": n.Relation.Schema, "identifier": n.Relation.Identifier} {
		setting := cmp.Or(n.Entry.Map("quoting").Get(key), n.Parent.Map("quoting").Get(key), value(c.opts.Adapter != "snowflake"))
		quoted := setting != false || key == "identifier" && n.Relation.quoted
		if strings.Contains(part, c.quote("")[:1]) || !quoted && (strings.ContainsAny(part, " \t\n(,;/") || strings.Contains(part, "--")) {
			return true
		}
	}
	return false
}

// relationValue returns dbt's Relation object. The node is nil unless it is known.
func (r *run) relationValue(rel Relation, n *Node) *jinja.Object {
	materialized := ""
	if n != nil {
		if materialized = n.Materialized(); r.warehouse != nil {
			rel = n.Queried()
		}
	}
	o := &jinja.Object{Text: r.print(rel), Mapping: true, ByText: true, Data: rel}
	lookup := func(_ *state, attr string) value {
		switch attr {
		case "database", "project":
			return rel.Database
		case "schema", "dataset":
			return rel.Schema
		case "identifier", "name", "table":
			return rel.Identifier
		case "metadata":
			return jinja.NewDict("type", "Relation")
		case "path":
			return jinja.NewDict("database", rel.Database, "schema", rel.Schema, "identifier", rel.Identifier)
		case "type":
			if materialized == "view" {
				return "view"
			}
			return "table"
		case "is_cte", "is_view", "is_table":
			return attr == cmp.Or(map[string]string{"ephemeral": "is_cte", "view": "is_view"}[materialized], "is_table")
		}
		return r.relationMethod(o, rel, attr)
	}
	o.Attr = func(s *state, attr string) value { return withGet(s, attr, lookup) }
	return o
}

func (r *run) relationMethod(o *jinja.Object, rel Relation, name string) value {
	switch name {
	case "render":
		return returning(o.Text)
	case "quote":
		return returning(o)
	case "without_identifier":
		return returning(r.relationValue(Relation{Database: rel.Database, Schema: rel.Schema}, nil))
	case "information_schema":
		return function(func(_ *state, a args) value {
			return r.relationValue(Relation{Database: rel.Database, Schema: "information_schema", Identifier: text(a.Get(0, "view_name"))}, nil)
		})
	case "include", "incorporate", "replace_path":
		return function(func(_ *state, a args) value {
			changed, given := rel, a.Named
			if name == "incorporate" {
				given, _ = a.Named.Get("path").(*jinja.Dict)
			}
			for key, part := range map[string]*string{"database": &changed.Database, "schema": &changed.Schema, "identifier": &changed.Identifier} {
				if v, ok := given.Lookup(key); ok && name != "include" {
					*part = text(v)
				} else if ok && v == false {
					*part = ""
				}
			}
			return r.relationValue(changed, nil)
		})
	}
	return undefined("relation." + name)
}

func (r *run) relationFrom(a args) Relation {
	return newRelation(text(a.Get(0, "database")), r.schemaIn(a.Get(1, "schema")), text(a.Get(2, "identifier")))
}

// asRelation reads a relation object, or a name written out.
func asRelation(v value) Relation {
	if o, ok := v.(*jinja.Object); ok {
		if rel, ok := o.Data.(Relation); ok {
			return rel
		}
	}
	parts := append([]string{"", ""}, strings.Split(strings.TrimSpace(jinja.Str(v)), ".")...)
	parts = parts[len(parts)-3:]
	return newRelation(parts[0], parts[1], parts[2])
}

func (r *run) api() value {
	create := function(func(_ *state, a args) value { return r.relationValue(r.relationFrom(a), nil) })
	column := function(func(_ *state, a args) value {
		return r.columnValue(reader.Column{Name: text(a.Get(0, "column")), Type: text(a.Get(1, "dtype"))})
	})
	columnClass := object("api.Column", "create", column, "from_description", column,
		"translate_type", function(func(_ *state, a args) value { return r.translateType(text(a.Get(0, "dtype"))) }),
		"string_type", returning(r.translateType("string")),
		"numeric_type", function(func(_ *state, a args) value {
			if precision := text(a.Get(1, "precision")); precision != "" {
				return text(a.Get(0, "dtype")) + "(" + precision + "," + text(a.Get(2, "scale")) + ")"
			}
			return a.Get(0, "dtype")
		}))
	columnClass.Call = column.(jinja.Func)
	return object("api", "Relation", object("api.Relation", "create", create), "Column", columnClass)
}

func (c *Compiler) translateType(name string) string {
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

// columnValue returns dbt's Column object, named as the warehouse would report it.
func (r *run) columnValue(column reader.Column) value {
	name := column.Name
	if r.opts.Adapter == "snowflake" && PlainName(name) && name == strings.ToLower(name) {
		name = strings.ToUpper(name)
	}
	is := func(kind string, signs ...string) value {
		return function(func(s *state, _ args) value {
			if column.Type == "" {
				return s.Decide("a column is of type "+kind, kind == "string")
			}
			return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(strings.ToLower(column.Type), sign) })
		})
	}
	lookup := func(_ *state, attr string) value {
		switch attr {
		case "name", "column":
			return name
		case "quoted":
			return r.quote(name)
		case "dtype", "data_type":
			if column.Type == "" || strings.ContainsAny(column.Type, "<-") {
				return &jinja.Unknown{Name: "a column's type", Guess: r.translateType("string")}
			}
			return column.Type
		case "is_string":
			return is("string", "char", "text", "string")
		case "is_number", "is_numeric", "is_integer", "is_float":
			return is("number", "int", "numeric", "number", "decimal", "float", "double", "real")
		case "string_size":
			return returning(256)
		case "char_size", "numeric_precision", "numeric_scale":
			return nil
		}
		return undefined("column." + attr)
	}
	return &jinja.Object{Text: "<Column " + name + ">", ByText: true, Attr: lookup, Data: name}
}

func (r *run) adapterAttr(_ *state, name string) value {
	switch name {
	case "dispatch":
		return function(r.dispatch)
	case "type":
		return returning(r.opts.Adapter)
	case "quote":
		return function(func(_ *state, a args) value { return r.quote(jinja.Str(a.Get(0, "identifier"))) })
	case "quote_as_configured":
		return function(func(_ *state, a args) value { return a.Get(0, "identifier") })
	case "get_columns_in_relation":
		return function(r.columnsOf)
	case "get_column_schema_from_query":
		return function(func(s *state, a args) value {
			return r.columnList(s, func() ([]reader.Column, bool) {
				query := &jinja.Output{Text: s.Text(a.Get(0, "sql"))}
				return r.warehouse.Selected(&Variant{Output: query, Nodes: r.nodes, code: &Code{at: r.node.At}})
			})
		})
	case "get_relation":
		return function(func(s *state, a args) value {
			rel := r.relationFrom(a)
			if r.node != nil && rel == r.node.Queried() && r.warehouse != nil && !s.Decide("the model has been built before", false) {
				return nil
			}
			if r.warehouse != nil && !r.warehouse.Knows(rel) && !s.Decide(r.print(rel)+" exists", true) {
				return nil
			}
			return r.relationValue(rel, nil)
		})
	case "check_schema_exists":
		return function(func(s *state, a args) value {
			return r.warehouse == nil || s.Decide("the schema "+text(a.Get(1, "schema"))+" exists", true)
		})
	case "execute":
		return function(func(s *state, a args) value { return r.query(s, "run_query", a) })
	case "Relation", "Column":
		return r.api().(*jinja.Object).Attr(nil, name)
	}
	return &jinja.Unknown{Name: "adapter." + name}
}

func (r *run) columnsOf(s *state, a args) value {
	return r.columnList(s, func() ([]reader.Column, bool) { return r.warehouse.Columns(asRelation(a.Get(0, "relation"))) })
}

func (r *run) columnList(s *state, ask func() ([]reader.Column, bool)) value {
	list := jinja.NewList()
	if r.warehouse == nil {
		return list
	}
	columns, ok := ask()
	if !ok {
		s.Fail("the columns of a relation or a query cannot be worked out")
	}
	s.Open()
	for _, column := range columns {
		list.Items = append(list.Items, r.columnValue(column))
	}
	return list
}
