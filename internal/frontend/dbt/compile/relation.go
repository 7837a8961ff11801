package compile

import (
	"cmp"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A Relation names a table. A part that is left out is empty.
type Relation struct {
	Database, Schema, Identifier string
	quoted                       bool // the identifier is, on every warehouse
}

// newRelation takes parts as people write them, perhaps in quotes.
func newRelation(database, schema, identifier string) Relation {
	bare := func(part string) string { return strings.Trim(part, "\"`") }
	return Relation{
		Database:   bare(database),
		Schema:     bare(schema),
		Identifier: bare(identifier),
		quoted:     bare(identifier) != identifier,
	}
}

// EphemeralPrefix begins the name of the CTE that an ephemeral model becomes.
const EphemeralPrefix = "__dbt__cte__"

// Queried returns the name by which SQL reads a node. An ephemeral model has no relation of its own.
func (n *Node) Queried() Relation {
	if n.Materialized() == "ephemeral" && n.Definition == nil {
		return Relation{
			Database:   n.Relation.Database,
			Schema:     "dbt__cte__" + n.Package.Name,
			Identifier: EphemeralPrefix + n.Relation.Identifier,
		}
	}
	return n.Relation
}

func (c *Compiler) quote(name string) string { return c.quoteMark() + name + c.quoteMark() }

func (c *Compiler) quoteMark() string {
	switch c.opts.Adapter {
	case "bigquery", "databricks", "spark", "mysql":
		return "`"
	}
	return `"`
}

// PlainName reports whether a name needs no quotes.
func PlainName(name string) bool {
	for i := range len(name) {
		if !source.IsWordByte(name[i]) && name[i] != '$' {
			return false
		}
	}
	return name != "" && (name[0] < '0' || name[0] > '9')
}

func (c *Compiler) print(rel Relation) string {
	var name strings.Builder
	name.Grow(len(rel.Database) + len(rel.Schema) + len(rel.Identifier) + len(`""."".""`))
	quoting, _ := c.Packages[0].Settings.Get("quoting").(*jinja.Dict)
	for i, part := range []string{rel.Database, rel.Schema, rel.Identifier} {
		if part == "" {
			continue
		}
		// Quotes around a schema or an identifier would fix its case, which only the warehouse knows.
		isDatabase := i == 0
		isIdentifier := i == 2
		askedFor := (isIdentifier && rel.quoted) || (isDatabase && quoting.Get("database") == true)
		mark := ""
		if c.opts.Adapter != "snowflake" || !PlainName(part) || askedFor {
			mark = c.quoteMark()
		}
		if name.Len() > 0 {
			name.WriteByte('.')
		}
		name.WriteString(mark)
		name.WriteString(part)
		name.WriteString(mark)
	}
	return name.String()
}

// nameInjectsSQL reports whether dbt would print a source's name in a way that lets it be read as SQL.
func (c *Compiler) nameInjectsSQL(n *Node) bool {
	for i, part := range []string{n.Relation.Database, n.Relation.Schema, n.Relation.Identifier} {
		key := []string{"database", "schema", "identifier"}[i]
		setting := cmp.Or(n.Entry.Map("quoting").Get(key), n.Parent.Map("quoting").Get(key), value(c.opts.Adapter != "snowflake"))
		quoted := setting != false || (key == "identifier" && n.Relation.quoted)
		endsQuotes := strings.Contains(part, c.quoteMark())
		endsBareName := strings.ContainsAny(part, " \t\n(,;/") || strings.Contains(part, "--")
		if endsQuotes || (!quoted && endsBareName) {
			return true
		}
	}
	return false
}

// relationValue returns dbt's Relation object. The node is nil unless it is known.
func (r *run) relationValue(rel Relation, n *Node) *jinja.Object {
	materialized := ""
	if n != nil {
		materialized = n.Materialized()
		if r.warehouse != nil {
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
		case "path":
			return jinja.NewDict("database", rel.Database, "schema", rel.Schema, "identifier", rel.Identifier)
		case "is_cte":
			return materialized == "ephemeral"
		case "type", "is_view", "is_table":
			return kindOf(rel, materialized, attr)
		}
		return r.relationMethod(o, rel, attr)
	}
	o.Repr = "<Relation " + o.Text + ">"
	byGet := func(s *state, key string) value {
		if key == "metadata" { // which is no attribute
			return jinja.NewDict("type", "Relation")
		}
		return lookup(s, key)
	}
	o.Attr = func(s *state, attr string) value {
		if attr == "get" {
			return withGet(s, attr, byGet)
		}
		return lookup(s, attr)
	}
	return o
}

// kindOf says whether a relation is a table or a view. dbt Core says neither of what ref returns, and other versions do.
func kindOf(rel Relation, materialized, attr string) value {
	kind := "table"
	switch materialized {
	case "ephemeral":
		kind = "cte"
	case "view":
		kind = "view"
	}
	u := &jinja.Unknown{Name: rel.Identifier + "." + attr, Guess: kind}
	if attr != "type" {
		u.Guess = attr == "is_"+kind
	}
	return u
}

func (r *run) relationMethod(o *jinja.Object, rel Relation, name string) value {
	switch name {
	case "render":
		return returning(o.Text)
	case "quote":
		return returning(o)
	case "quoted":
		return function(func(_ *state, a args) value { return r.quote(text(a.Get(0, "identifier"))) })
	case "quote_character":
		return r.quoteMark()
	case "quote_policy", "include_policy", "matches", "replace", "limit", "information_schema_only",
		"render_limited", "can_be_renamed", "can_be_replaced", "is_materialized_view", "is_dynamic_table",
		"is_iceberg_format", "is_delta", "is_streaming_table", "is_pointer", "is_function", "catalog", "create",
		"dbt_created", "require_alias", "event_time_filter", "renameable_relations", "replaceable_relations":
		return &jinja.Unknown{Name: rel.Identifier + "." + name, Optional: true}
	case "without_identifier":
		return returning(r.relationValue(Relation{Database: rel.Database, Schema: rel.Schema}, nil))
	case "information_schema":
		return function(func(_ *state, a args) value {
			return r.relationValue(Relation{
				Database:   rel.Database,
				Schema:     "information_schema",
				Identifier: text(a.Get(0, "view_name")),
			}, nil)
		})
	case "include", "incorporate", "replace_path":
		return function(func(_ *state, a args) value {
			changed := rel
			given := a.Named
			if name == "incorporate" {
				given, _ = a.Named.Get("path").(*jinja.Dict)
			}
			for key, part := range map[string]*string{
				"database":   &changed.Database,
				"schema":     &changed.Schema,
				"identifier": &changed.Identifier,
			} {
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
	relation := object("api.Relation", "create", create, "Table", "table", "View", "view", "CTE", "cte")
	return jinja.NewDict("Relation", relation, "Column", r.columnClass())
}
