package catalogfile

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Routine is a stored function or procedure.
type Routine struct {
	Name     string `json:"name" required:"true" max:"255" doc:"The bare name. Overloads each have an entry."`
	Database string `json:"database,omitempty" max:"255" doc:"Default: the file's."`
	Schema   string `json:"schema,omitempty" max:"255" doc:"Default: the file's."`
	SQL      string `json:"sql" required:"true" doc:"The statement that creates it, in the project's dialect."`
}

func (r *reader) addRoutines(c *Catalog) {
	for i := range c.Routines {
		rt := &c.Routines[i]
		rt.Database = cmp.Or(rt.Database, c.Database, r.database)
		rt.Schema = cmp.Or(rt.Schema, c.Schema, r.schema)
		r.Routines = append(r.Routines, &resolver.Routine{Database: rt.Database, Schema: rt.Schema, Name: rt.Name, SQL: rt.SQL})
	}
}

func (rt *Routine) ref() resolver.Ref {
	return resolver.Ref{Database: rt.Database, Schema: rt.Schema, Table: rt.Name}
}

// mergeRoutines gives each imported name the import's definitions, in place of those that it had.
func (m *merger) mergeRoutines(in Import, schemas map[resolver.Ref]bool) {
	imported, listed := map[resolver.Ref][]string{}, map[resolver.Ref][]string{}
	for _, rt := range in.Routines {
		imported[rt.Ref().Fold()] = append(imported[rt.Ref().Fold()], tidySQL(rt.SQL))
		schemas[resolver.Ref{Database: rt.Database, Schema: rt.Schema}.Fold()] = true
	}
	for _, doc := range m.documents() {
		for _, rt := range doc.Routines {
			listed[rt.ref().Fold()] = append(listed[rt.ref().Fold()], tidySQL(rt.SQL))
		}
	}
	isCurrent := func(name resolver.Ref) bool {
		return slices.Equal(slices.Sorted(slices.Values(imported[name])), slices.Sorted(slices.Values(listed[name])))
	}
	noted := map[resolver.Ref]bool{}
	note := func(kind ChangeKind, name resolver.Ref, detail string) {
		if !noted[name.Fold()] {
			noted[name.Fold()] = true
			m.changes = append(m.changes, Change{kind, name, detail})
		}
	}
	for _, doc := range m.documents() {
		doc.dropRoutines(func(name resolver.Ref) bool {
			inSource := schemas[resolver.Ref{Database: name.Database, Schema: name.Schema}.Fold()]
			switch {
			case imported[name.Fold()] != nil:
				return !isCurrent(name.Fold())
			case inSource && m.prune:
				note(Removed, name, "routine")
				return true
			case inSource:
				note(Kept, name, "this routine is not in the source")
			}
			return false
		})
	}
	for _, rt := range in.Routines {
		name := rt.Ref().Fold()
		if isCurrent(name) {
			continue
		}
		m.addRoutine(rt)
		if listed[name] == nil {
			note(Added, rt.Ref(), "routine")
		} else {
			note(Changed, rt.Ref(), "routine")
		}
	}
}

// tidySQL ends lines as a YAML block does.
func tidySQL(sql string) string { return strings.TrimSpace(strings.ReplaceAll(sql, "\r\n", "\n")) }

func (e *Editor) documents() []*document {
	var all []*document
	for _, f := range e.files {
		all = append(all, f.documents...)
	}
	return all
}

func (d *document) dropRoutines(drops func(resolver.Ref) bool) {
	if len(d.Routines) == 0 {
		return
	}
	list := child(d.root, "routines", yaml.SequenceNode, 0)
	var kept []Routine
	var nodes []*yaml.Node
	for i, rt := range d.Routines {
		if drops(rt.ref()) {
			d.file.changed = true
		} else {
			kept = append(kept, rt)
			nodes = append(nodes, list.Content[i])
		}
	}
	d.Routines = kept
	list.Content = nodes
	if len(kept) == 0 {
		unset(d.root, "routines")
	}
}

func (e *Editor) addRoutine(rt *resolver.Routine) {
	doc := e.files[0].documents[0]
	database, schema := e.Defaults()
	node := mapping(0, "name", rt.Name)
	if rt.Database != "" && !strings.EqualFold(rt.Database, database) {
		set(node, "database", text(rt.Database))
	}
	if rt.Schema != "" && !strings.EqualFold(rt.Schema, schema) {
		set(node, "schema", text(rt.Schema))
	}
	set(node, "sql", text(tidySQL(rt.SQL)))
	list := child(doc.root, "routines", yaml.SequenceNode, 0)
	list.Style = 0
	list.Content = append(list.Content, node)
	doc.Routines = append(doc.Routines, Routine{Name: rt.Name, Database: rt.Database, Schema: rt.Schema, SQL: rt.SQL})
	doc.file.changed = true
}
