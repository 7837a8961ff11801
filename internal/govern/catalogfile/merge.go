package catalogfile

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// An Import is what a warehouse says about its tables.
type Import struct {
	// Connector, Database and Schema become the catalog's defaults if it has none. Each may be empty.
	Connector, Database, Schema string
	// Tables have distinct names, as do the columns of each, in any letter case.
	Tables []*resolver.Table
	// ListsRoutines is set when the source is of a kind that has routines, even if it has none.
	Routines      []*resolver.Routine
	ListsRoutines bool
	// Before, if set, is called for each table just before its columns are needed.
	// After is called once the catalog has the table, which is the cheapest time to edit its entry further.
	Before, After func(*resolver.Table)
}

// A Change is one difference between the catalog and an import.
type Change struct {
	Kind   ChangeKind   `json:"change"`
	Ref    resolver.Ref `json:"ref"`
	Detail string       `json:"detail,omitempty"`
}

// A ChangeKind says what became of a table or column.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "added"
	Changed ChangeKind = "changed"
	Removed ChangeKind = "removed"
	// Kept is for what the import lacks and only pruning removes.
	Kept ChangeKind = "kept"
)

type merger struct {
	*Editor
	prune   bool
	changes []Change
}

// Merge brings an import's tables, columns, types and lineage into the catalog, and leaves what people wrote.
// What the import lacks goes only with prune, but for a column that has no more than a name and a type.
func (e *Editor) Merge(in Import, prune bool) []Change {
	m := merger{Editor: e, prune: prune}
	m.adoptDefaults(in)
	// An entry with a short name means the table of the default schema, if there is one.
	_, schema := e.Defaults()
	matched := make([]*entry, len(in.Tables))
	for _, inDefault := range []bool{true, false} {
		for i, table := range in.Tables {
			if strings.EqualFold(table.Schema, schema) == inDefault {
				matched[i] = m.take(table)
			}
		}
	}
	schemas := map[resolver.Ref]bool{}
	for i, table := range in.Tables {
		if in.Before != nil {
			in.Before(table)
		}
		t := matched[i]
		if t == nil {
			t = m.addTable(table)
		} else {
			m.open(t)
			m.mergeTable(t, table)
		}
		schemas[t.schema()] = true
		if in.After != nil {
			in.After(table)
		}
	}
	m.dropTables(schemas)
	if in.ListsRoutines {
		m.mergeRoutines(in, schemas)
	}
	return m.changes
}

func (m *merger) note(t *entry, kind ChangeKind, column, detail string) {
	m.changes = append(m.changes, Change{kind, t.ref(column), detail})
	if kind != Kept {
		t.markEdited()
	}
}

func (m *merger) adoptDefaults(in Import) {
	doc := m.files[0].documents[0]
	if in.Connector != "" && m.Connector() == "" {
		set(child(doc.root, "connector", yaml.MappingNode, yaml.FlowStyle), "kind", text(in.Connector))
	}
	database, schema := m.Defaults()
	if database == "" && in.Database != "" {
		doc.Database = in.Database
		set(doc.root, "database", text(in.Database))
	}
	if schema == "" && in.Schema != "" {
		doc.Schema = in.Schema
		set(doc.root, "schema", text(in.Schema))
	}
}

// take claims the entry of an imported table, and fills in the parts of its name that it left out.
func (m *merger) take(table *resolver.Table) *entry {
	t := m.find(table.Ref(""))
	if t == nil || t.taken {
		return nil
	}
	t.taken = true
	if old := t.ref(""); old.Database == "" && table.Database != "" || old.Schema == "" && table.Schema != "" {
		m.open(t)
		t.name.Database = cmp.Or(old.Database, table.Database)
		t.name.Schema = cmp.Or(old.Schema, table.Schema)
		t.markEdited()
		delete(m.byName, old.TableKey())
		m.byName[t.ref("").TableKey()] = t
		m.place(t)
	}
	return t
}

func (m *merger) addTable(table *resolver.Table) *entry {
	t := m.add(table.Ref(""))
	t.taken = true
	before := len(m.changes)
	m.mergeTable(t, table)
	m.changes = m.changes[:before]
	detail := fmt.Sprintf("%d columns", len(table.Columns))
	if len(table.Columns) == 1 {
		detail = "1 column"
	}
	if table.Derived {
		detail += ", with lineage"
	}
	m.note(t, Added, "", detail)
	return t
}

func (m *merger) mergeTable(t *entry, table *resolver.Table) {
	if t.Description == "" && table.Description != "" {
		set(t.node, "description", text(table.Description))
		m.note(t, Changed, "", "description")
	}
	var parents []string
	for _, parent := range table.Parents {
		parents = append(parents, relative(parent, table))
	}
	if mergeList(t.node, "parents", t.Parents, parents, m.prune) {
		m.note(t, Changed, "", "parents")
	}
	// The origins that stand in for a view that was not understood go once it is.
	if mergeList(t.node, "origins", t.Origins, writtenOrigins(table.Rest, table), m.prune || table.Derived) {
		m.note(t, Changed, "", "origins")
	}
	switch {
	case t.Partial && !table.Open():
		unset(t.node, "partial")
		m.note(t, Changed, "", "all its columns are now known")
	case !t.Partial && table.Partial && len(table.Columns) > 0:
		set(t.node, "partial", boolean("true"))
		m.note(t, Changed, "", "not all its columns are known")
	}
	if len(table.Columns) > 0 {
		m.mergeColumns(t, table)
	}
}

// mergeList replaces a list with the import's. One that the import lacks may be a person's, and stays unless drop is set.
func mergeList[T Origin | string](node *yaml.Node, key string, old, list []T, drop bool) bool {
	switch {
	case len(list) == 0 && (len(old) == 0 || !drop), reflect.DeepEqual(old, list):
		return false
	case len(list) == 0:
		unset(node, key)
	default:
		set(node, key, inline(list))
	}
	return true
}

// mergeColumns puts the columns in the import's order, which decides what a star and an INSERT mean.
func (m *merger) mergeColumns(t *entry, table *resolver.Table) {
	list := t.columns()
	places := make(map[string]int, len(t.Columns))
	for i, c := range t.Columns {
		places[resolver.Fold(c.Name)] = i
	}
	columns := make([]Column, 0, len(table.Columns))
	nodes := make([]*yaml.Node, 0, len(table.Columns))
	last, reordered := -1, false
	for _, c := range table.Columns {
		key := resolver.Fold(c.Name)
		column := Column{Name: c.Name, DataType: c.Type}
		var node *yaml.Node
		i, listed := places[key]
		if !listed {
			node = mapping(yaml.FlowStyle, "name", c.Name, "dataType", c.Type)
		} else {
			column = t.Columns[i]
			node = list.Content[i]
			reordered = reordered || i < last
			last = i
			delete(places, key)
		}
		switch detail := m.mergeColumn(&column, node, c, table); {
		case t.Partial && !table.Open(): // the table's own change says it all
		case !listed:
			m.note(t, Added, c.Name, c.Type)
		case detail != "":
			m.note(t, Changed, c.Name, detail)
		}
		columns = append(columns, column)
		nodes = append(nodes, node)
	}
	if reordered && (!t.Partial || table.Open()) {
		m.note(t, Changed, "", "order of columns")
	}
	for i, c := range t.Columns {
		holder, _, isField := resolver.SplitField(c.Name)
		isField = isField && c.DataType == "" && table.Column(holder) != nil
		if _, gone := places[resolver.Fold(c.Name)]; gone && (table.Open() || isField || !m.dropColumn(t, c, list.Content[i])) {
			columns = append(columns, c)
			nodes = append(nodes, list.Content[i])
		}
	}
	t.Columns = columns
	list.Content = nodes
}

// mergeColumn says what it changed.
func (m *merger) mergeColumn(column *Column, node *yaml.Node, c resolver.Column, table *resolver.Table) string {
	var details []string
	if c.Type != "" && !strings.EqualFold(c.Type, column.DataType) {
		details = append(details, "type "+c.Type)
		if column.DataType != "" {
			details[0] += ", was " + column.DataType
		}
		column.DataType = c.Type
		set(node, "dataType", text(c.Type))
	}
	if column.Description == "" && c.Description != "" {
		details = append(details, "description")
		set(node, "description", text(c.Description))
	}
	origins := writtenOrigins(c.Origins, table)
	for i := range origins {
		if !resolver.MayHaveFields(c.Type) { // so that the file says no more than matters
			origins[i].KeepsFields = false
			origins[i].Reshaped = false
		}
	}
	if mergeList(node, "origins", column.Origins, origins, m.prune) {
		details = append(details, "origins")
	}
	return strings.Join(details, "; ")
}

func (m *merger) dropColumn(t *entry, c Column, node *yaml.Node) bool {
	// Without a catalog, a name in a join is proposed for each of its tables. Only now is it known which has it.
	supposed := t.Partial && c.DataType == "" && c.Classification != nil && c.Classification.Source == accepted
	classified := c.Classification != nil && !c.Classification.isGuess() && !supposed
	annotated := classified || c.Description != "" || len(c.Tags) > 0 || commented(node)
	if annotated && !m.prune {
		m.note(t, Kept, c.Name, "not in the source, but it has a class, a tag, a description or a comment")
		return false
	}
	m.note(t, Removed, c.Name, "")
	return true
}

// dropTables deals with the tables that the import lacks, in the schemas that it has.
func (m *merger) dropTables(schemas map[resolver.Ref]bool) {
	for _, doc := range m.documents() {
		doc.entries = slices.DeleteFunc(doc.entries, func(t *entry) bool {
			switch {
			case t.taken || !schemas[t.schema()]:
			case m.prune:
				m.note(t, Removed, "", "")
				return true
			default:
				m.note(t, Kept, "", "not in the source")
			}
			return false
		})
	}
}

func (t *entry) schema() resolver.Ref {
	return resolver.Ref{Database: t.name.Database, Schema: t.name.Schema}.Fold()
}
