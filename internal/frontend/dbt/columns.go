package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// listColumns gives a source, a seed or an outside table the columns that its descriptions list.
func (b *builder) listColumns(n *Node) {
	listed := n.Listed
	open := len(n.Listed) == 0 || b.openSources
	if n.Kind == reader.Seed {
		if header := n.Header(n.Setting("delimiter")); len(header) > 0 {
			listed = header
			open = false
		}
	}
	for _, c := range listed {
		column := n.add(c.Name)
		column.Type = c.Type
		// dbt quotes a seed's columns, except on Snowflake.
		column.exactName = c.ExactName || n.Kind == reader.Seed && n.Config.Field("quote_columns") != false && b.dialect != parser.Snowflake
		column.exactType = c.ExactType
	}
	if n.base != nil && (n.Kind != reader.Seed || open) {
		open = open && n.base.Open()
		for _, c := range n.base.Columns {
			column := n.add(c.Name)
			column.Type = cmp.Or(column.Type, c.Type)
		}
	}
	for _, doc := range n.docs() {
		// YAML may be newer than the catalog. It is never newer than a seed's header.
		if name := docName(doc); name != "" && (open || n.Kind == reader.Source) && rootOf(name) == "" && !isPattern(name) {
			column := n.add(name)
			column.exactName = column.exactName || hasExactName(doc)
			column.Type = cmp.Or(column.Type, doc.Text("data_type"))
		}
	}
	if open {
		n.add(resolver.AnyColumn)
	}
	b.settle(n)
}

// settle applies marks to a node whose columns are complete, and makes it ready to be read.
func (b *builder) settle(n *Node) {
	for _, doc := range n.docs() {
		b.applyDoc(n, doc)
	}
	n.inheritClasses(b.NotSensitive)
	n.setShapes()
}

func (n *Node) setShapes() {
	n.shape = n.shapeAs(refOf(n.Queried()), false)
	n.fullShape = n.shape
	if slices.ContainsFunc(n.Columns, func(c *Column) bool { return c.Supposed }) {
		n.fullShape = n.shapeAs(refOf(n.Queried()), true)
	}
}

func (n *Node) columnNames() []string {
	names := make([]string, len(n.Columns))
	for i, c := range n.Columns {
		names[i] = c.Name
	}
	return names
}

// shapeAs returns the node's columns as a table for the resolver, which need not know their origins.
func (n *Node) shapeAs(name resolver.Ref, withSupposed bool) *resolver.Table {
	t := &resolver.Table{Database: name.Database, Schema: name.Schema, Name: name.Table, Columns: make([]resolver.Column, 0, len(n.Columns))}
	for _, c := range n.Columns {
		switch {
		case c.Supposed && !withSupposed:
		case c.Name == resolver.AnyColumn:
			t.Partial = true
		default:
			t.Columns = append(t.Columns, resolver.Column{Name: c.Name, Type: c.Type})
		}
	}
	return t
}

// addSnapshotColumns adds the columns in which dbt keeps a row's history.
func (n *Node) addSnapshotColumns() {
	names := []string{"dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"}
	if n.Setting("hard_deletes") == "new_record" {
		names = append(names, "dbt_is_deleted")
	}
	renamed, _ := n.Config.Get("snapshot_meta_column_names").(*jinja.Dict)
	times := n.readBySetting("updated_at", resolver.Transform{Derived: true})
	hashed := resolver.Transform{Function: "md5", Concatenated: true, Derived: true}
	inputs := map[string][]Input{
		"dbt_scd_id":     slices.Concat(n.readBySetting("unique_key", hashed), n.readBySetting("updated_at", hashed)),
		"dbt_updated_at": times, "dbt_valid_from": times, "dbt_valid_to": times,
	}
	for _, name := range names {
		c := n.add(cmp.Or(reader.Entry{Dict: renamed}.Text(name), name))
		for _, in := range inputs[name] {
			c.addInput(in)
		}
	}
}

// readBySetting returns the snapshot's own columns in a setting, which dbt pastes into its SQL as expressions.
func (n *Node) readBySetting(key string, how resolver.Transform) (inputs []Input) {
	for word := range tokens(strings.Join(reader.Texts(n.Config.Field(key)), "\n,")) {
		if name := strings.Trim(word, "\"`"); source.IsWordByte(word[0]) || word[0] == '"' || word[0] == '`' {
			for _, column := range n.columnsRead(name) {
				inputs = append(inputs, Input{Node: n, Column: column, Transform: how, At: n.Code.Place(), Site: resolver.Site{Out: n.Code.Place()}})
			}
		}
	}
	return inputs
}

// declareLineage applies meta.govlint.from, by which the user says what the columns of
// an unknown model hold. It reports whether that covers every documented column.
func (a *analysis) declareLineage() bool {
	complete := len(a.node.Docs) > 0
	for _, doc := range a.node.Docs {
		meta, _ := compile.ColumnMarks(doc)
		from, declared := reader.Entry{Dict: meta}.Map("govlint").Lookup("from")
		var inputs []Input
		for _, name := range reader.Texts(from) {
			dot := strings.LastIndexByte(name, '.')
			i := slices.IndexFunc(a.parents, func(p *Node) bool {
				return dot > 0 && p.done.Load() && (p.Label() == name[:dot] || p.Name == name[:dot]) && cmp.Or(p.Column(name[dot+1:]), p.Rest()) != nil
			})
			if i < 0 {
				declared = false
				a.node.warnings = append(a.node.warnings, source.Errorf(doc.Place().Position(), "%s reads no column %s; write model.column", a.node.Label(), name))
				continue
			}
			inputs = append(inputs, Input{
				Node: a.parents[i], Column: name[dot+1:], Transform: resolver.Transform{Function: resolver.UnknownTransform, Derived: true},
				At: doc.Place(), Site: resolver.Site{Out: doc.Place()},
			})
		}
		complete = complete && declared
		if declared {
			a.node.add(docName(doc)).Inputs = inputs
		}
	}
	return complete
}
