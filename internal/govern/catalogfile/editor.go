package catalogfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An Editor changes a project's catalog files. A table is changed where it is listed,
// and a new one goes to the end of the first file.
type Editor struct {
	files []*file
	// database and schema are the project's, for files that set none.
	database, schema string
	entries          []*entry
	byName           map[resolver.Ref]*entry
	namesakes        map[string][]*entry
}

type file struct {
	source.File
	documents []*document
	changed   bool
}

type document struct {
	*Catalog
	file        *file
	whole, root *yaml.Node
}

// An entry is a table as it is written. Edits keep Table and node in step, but for the columns of an import.
type entry struct {
	Table
	doc  *document
	node *yaml.Node
	// taken is set once an imported table has matched the entry.
	taken bool
}

// Edit opens catalog files, of which there must be at least one. It may be empty.
func Edit(files []source.File, database, schema string) (*Editor, error) {
	e := &Editor{database: database, schema: schema, byName: map[resolver.Ref]*entry{}, namesakes: map[string][]*entry{}}
	r := newReader(database, schema)
	for _, src := range files {
		f := &file{File: src}
		docs, err := yamlfile.Parse(source.File{Path: f.Path, Text: f.lines()}) // the library misplaces comments that end in CRLF
		if err != nil {
			return nil, err
		}
		for _, doc := range docs {
			c, err := yamlfile.Decode[Catalog](doc)
			if err != nil {
				return nil, err
			}
			r.add(doc, c)
			e.addDocument(f, c, doc.Node())
		}
		if len(docs) == 0 { // a file of nothing but comments keeps them
			comments := slices.DeleteFunc(strings.Split(f.lines(), "\n"), func(line string) bool { return !strings.HasPrefix(strings.TrimSpace(line), "#") })
			e.addDocument(f, &Catalog{}, &yaml.Node{Kind: yaml.DocumentNode, HeadComment: strings.Join(comments, "\n"), Content: []*yaml.Node{mapping(0)}})
		}
		e.files = append(e.files, f)
	}
	return e, r.errs.Err()
}

func (f *file) lines() string { return strings.ReplaceAll(f.Text, "\r\n", "\n") }

func (e *Editor) addDocument(f *file, c *Catalog, whole *yaml.Node) {
	doc := &document{Catalog: c, file: f, whole: whole, root: whole.Content[0]}
	f.documents = append(f.documents, doc)
	expand(doc.root)
	for i, t := range c.Tables {
		e.index(&entry{Table: t, doc: doc, node: doc.tables().Content[i]})
	}
}

func (d *document) tables() *yaml.Node { return child(d.root, "tables", yaml.SequenceNode, 0) }

func (t *entry) ref(column string) resolver.Ref {
	return resolver.Ref{Database: t.Database, Schema: t.Schema, Table: t.Name, Column: column}
}

func (t *entry) columns() *yaml.Node { return child(t.node, "columns", yaml.SequenceNode, 0) }

func (e *Editor) index(t *entry) {
	key := t.ref("").TableKey()
	e.entries = append(e.entries, t)
	e.byName[key] = t
	e.namesakes[key.Table] = append(e.namesakes[key.Table], t)
}

// find returns the entry of a table: the one of that very name, or else one that
// is not taken and differs only in the parts that one of the two leaves out.
func (e *Editor) find(ref resolver.Ref) *entry {
	if t := e.byName[ref.TableKey()]; t != nil {
		return t
	}
	fits := func(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
	for _, t := range e.namesakes[resolver.Fold(ref.Table)] {
		if !t.taken && fits(t.Database, ref.Database) && fits(t.Schema, ref.Schema) {
			return t
		}
	}
	return nil
}

// add lists a new table, without columns.
func (e *Editor) add(ref resolver.Ref) *entry {
	doc := e.files[0].documents[0]
	t := &entry{Table: Table{Name: ref.Table, Database: ref.Database, Schema: ref.Schema}, doc: doc, node: mapping(0, "name", ref.Table)}
	e.place(t)
	list := doc.tables()
	list.Content = append(list.Content, t.node)
	doc.file.changed = true
	e.index(t)
	return t
}

// place writes a table's database and schema, where the defaults do not give them.
func (e *Editor) place(t *entry) {
	if t.Database != "" && !strings.EqualFold(t.Database, cmp.Or(t.doc.Database, e.database)) {
		set(t.node, "database", text(t.Database))
	}
	if t.Schema != "" && !strings.EqualFold(t.Schema, cmp.Or(t.doc.Schema, e.schema)) {
		set(t.node, "schema", text(t.Schema))
	}
}

// Connector returns the kind of warehouse that the files name, or "".
func (e *Editor) Connector() string {
	for _, f := range e.files {
		for _, doc := range f.documents {
			if doc.Connector.Kind != "" {
				return doc.Connector.Kind
			}
		}
	}
	return ""
}

// Defaults returns the database and schema of a new table that sets none.
func (e *Editor) Defaults() (database, schema string) {
	doc := e.files[0].documents[0]
	return cmp.Or(doc.Database, e.database), cmp.Or(doc.Schema, e.schema)
}

// Close returns the new text of each file that was changed, once it has made sure that they all still load.
// The editor is then spent.
func (e *Editor) Close() ([]source.File, error) {
	var all, changed []source.File
	for _, f := range e.files {
		outline := f.File
		if f.changed {
			text, err := f.encode(true)
			if err == nil {
				// The columns have been read back, table by table. Parsing them all at once would take forty times their size.
				f.dropColumns()
				outline.Text, err = f.encode(false)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", f.Path, err)
			}
			changed = append(changed, source.File{Path: f.Path, Text: text})
		}
		all = append(all, outline)
	}
	if len(changed) == 0 {
		return nil, nil
	}
	if _, err := Parse(all, e.database, e.schema); err != nil {
		return nil, unloadable(err)
	}
	return changed, nil
}

func unloadable(err error) error {
	return fmt.Errorf("nothing was written, since the result would not load: %w", err)
}

func (f *file) dropColumns() {
	for _, doc := range f.documents {
		for _, table := range doc.tables().Content {
			unset(table, "columns")
		}
	}
}
