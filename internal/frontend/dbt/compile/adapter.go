package compile

import (
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// adapterAttr returns an attribute of dbt's adapter object.
func (r *run) adapterAttr(s *state, name string) value {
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
			isOwn := r.node != nil && rel == r.node.Queried()
			if isOwn && r.warehouse != nil && !s.Decide("the model has been built before", false) {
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
	case "execute", "add_query":
		return function(func(s *state, a args) value { return r.query(s, "run_query", a) })
	case "Relation", "Column":
		return s.Attr(r.api(), name)
	case "rename_relation":
		return function(func(_ *state, a args) value {
			from := text(a.Get(0, "from_relation"))
			to := text(a.Get(1, "to_relation"))
			r.queries = append(r.queries, "create table "+to+" as select * from "+from, "drop table "+from)
			return ""
		})
	case "drop_relation":
		return function(func(_ *state, a args) value {
			r.queries = append(r.queries, "drop table "+text(a.Get(0, "relation")))
			return ""
		})
	}
	return &jinja.Unknown{Name: "adapter." + name, Optional: true}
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
	list.Items = make([]value, len(columns))
	for i, column := range columns {
		list.Items[i] = r.columnValue(column)
	}
	return list
}
