package catalogfile

import (
	"cmp"
	"fmt"
	"iter"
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
	byName           map[resolver.Ref]*entry
	namesakes        map[string][]*entry
	// current is the entry that was last opened. err is the first failure to open or close one.
	current *entry
	err     error
}

type file struct {
	source.File
	documents []*document
	changed   bool
}

type document struct {
	// Catalog has no tables. They are in entries, and not under root either.
	*Catalog
	file        *file
	whole, root *yaml.Node
	entries     []*entry
	// margin is the spaces before each entry's dash, and tail the comments after the last.
	margin, tail string
}

// Edit opens catalog files, of which there must be at least one. It may be empty.
func Edit(files []source.File, database, schema string) (*Editor, error) {
	return editFiles(files, database, schema, pieceBytes)
}

// editFiles keeps the entries of a file as text if it is longer than some bytes.
func editFiles(files []source.File, database, schema string, longBytes int) (*Editor, error) {
	e := &Editor{database: database, schema: schema, byName: map[resolver.Ref]*entry{}, namesakes: map[string][]*entry{}}
	r := newReader(database, schema)
	r.checksOnly = true
	for _, src := range files {
		f := &file{File: src}
		e.files = append(e.files, f)
		plain := source.File{Path: f.Path, Text: f.lines()} // the library misplaces comments that end in CRLF
		if len(plain.Text) > longBytes {
			if rest, pieces := yamlfile.Split(plain, "tables", 1); pieces != nil {
				if !e.addPieces(&r, f, rest, pieces) {
					return editFiles(files, database, schema, source.MaxYAML) // only the whole file can say what is wrong, if anything is
				}
				continue
			}
		}
		if err := e.addWhole(&r, f, plain); err != nil {
			return nil, err
		}
	}
	return e, r.errs.Err()
}

func (e *Editor) addWhole(r *reader, f *file, plain source.File) error {
	docs, err := yamlfile.Parse(plain)
	if err != nil {
		return err
	}
	for _, doc := range docs {
		c, err := yamlfile.Decode[Catalog](doc)
		if err != nil {
			return err
		}
		r.add(doc, c)
		e.addDocument(f, c, doc.Node())
	}
	if len(docs) == 0 { // a file of nothing but comments keeps them
		comments := slices.DeleteFunc(strings.Split(plain.Text, "\n"), func(line string) bool { return !strings.HasPrefix(strings.TrimSpace(line), "#") })
		e.addDocument(f, &Catalog{}, &yaml.Node{Kind: yaml.DocumentNode, HeadComment: strings.Join(comments, "\n"), Content: []*yaml.Node{mapping(0)}})
	}
	return nil
}

// addPieces adds a file that has been split into its entries. It reports whether each could be decoded by itself.
func (e *Editor) addPieces(r *reader, f *file, rest yamlfile.Document, pieces []yamlfile.Document) bool {
	c, err := yamlfile.Decode[Catalog](rest)
	if err != nil {
		return false
	}
	r.add(rest, c)
	doc := e.addDocument(f, c, rest.Node())
	for i, piece := range pieces {
		part, err := yamlfile.Decode[Catalog](piece)
		if err != nil || len(part.Tables) != 1 {
			return false
		}
		r.addTables(piece, c, part.Tables)
		piece.Release()
		t := &entry{name: part.Tables[0].ref(), doc: doc, lead: doc.tail, text: piece.Text()}
		if i == 0 {
			t.lead, t.text, doc.margin = cutLead(t.text)
		}
		if !strings.HasSuffix(t.text, "\n") {
			t.text += "\n"
		}
		t.text, doc.tail = cutComments(t.text, doc.margin)
		e.index(t)
	}
	return true
}

func (f *file) lines() string { return strings.ReplaceAll(f.Text, "\r\n", "\n") }

func (e *Editor) addDocument(f *file, c *Catalog, whole *yaml.Node) *document {
	doc := &document{Catalog: c, file: f, whole: whole, root: whole.Content[0], margin: "  "}
	f.documents = append(f.documents, doc)
	expand(doc.root)
	for i, t := range c.Tables {
		e.index(&entry{name: t.ref(), doc: doc, opened: &opened{t, doc.tables().Content[i]}})
	}
	c.Tables = nil
	return doc
}

func (d *document) tables() *yaml.Node { return child(d.root, "tables", yaml.SequenceNode, 0) }

func (t *Table) ref() resolver.Ref {
	return resolver.Ref{Database: t.Database, Schema: t.Schema, Table: t.Name}
}

func (e *Editor) index(t *entry) {
	key := t.name.TableKey()
	t.doc.entries = append(t.doc.entries, t)
	e.byName[key] = t
	e.namesakes[key.Table] = append(e.namesakes[key.Table], t)
}

func (e *Editor) entries() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, doc := range e.documents() {
			for _, t := range doc.entries {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// find returns the entry of a table: the one of that very name, or else one that
// is not taken and differs only in the parts that one of the two leaves out.
func (e *Editor) find(ref resolver.Ref) *entry {
	if t := e.byName[ref.TableKey()]; t != nil {
		return t
	}
	fits := func(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
	for _, t := range e.namesakes[resolver.Fold(ref.Table)] {
		if !t.taken && fits(t.name.Database, ref.Database) && fits(t.name.Schema, ref.Schema) {
			return t
		}
	}
	return nil
}

// add lists a new table, without columns, and leaves it open.
func (e *Editor) add(ref resolver.Ref) *entry {
	e.closeEntry()
	t := &entry{name: ref.WithColumn(""), doc: e.files[0].documents[0], opened: &opened{node: mapping(0, "name", ref.Table)}}
	e.current = t
	e.place(t)
	t.markEdited()
	e.index(t)
	return t
}

// place writes a table's database and schema, where the defaults do not give them.
func (e *Editor) place(t *entry) {
	if t.name.Database != "" && !strings.EqualFold(t.name.Database, cmp.Or(t.doc.Database, e.database)) {
		set(t.node, "database", text(t.name.Database))
	}
	if t.name.Schema != "" && !strings.EqualFold(t.name.Schema, cmp.Or(t.doc.Schema, e.schema)) {
		set(t.node, "schema", text(t.name.Schema))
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
	e.closeEntry()
	if e.err != nil {
		return nil, unloadable(e.err)
	}
	var all, changed []source.File
	for _, f := range e.files {
		file := f.File
		if f.changed {
			var err error
			file.Text, err = f.encode()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", f.Path, err)
			}
			changed = append(changed, file)
		}
		all = append(all, file)
	}
	if len(changed) == 0 {
		return nil, nil
	}
	r := newReader(e.database, e.schema)
	r.checksOnly = true
	*e = Editor{} // so that its texts are not held beside the new ones
	if err := r.read(all, pieceBytes).errs.Err(); err != nil {
		return nil, unloadable(err)
	}
	return changed, nil
}

func unloadable(err error) error {
	return fmt.Errorf("nothing was written, since the result would not load: %w", err)
}
