package catalogfile

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Contents is what a project's catalog files say together.
type Contents struct {
	// Connector, Database and Schema are the first that a file gives.
	Connector, Database, Schema string
	Tables                      []*resolver.Table
	Routines                    []*resolver.Routine
	Collections                 []binding.Collection
	CustomTypes                 []CustomType
	// Empty lists the files that hold nothing, or only comments.
	Empty []string

	// Doubtful lists the classes that look misspelt, each at its first column.
	Doubtful []Class

	links []link
	// marked lists the tables that policies could select by what the files say of them.
	marked []markedTable
}

// A Class is a class as it is written, and where.
type Class struct {
	Name string
	At   source.Position
}

// pieceBytes is about how much of a long list of tables is parsed at a time.
const pieceBytes = 64 << 10

// Parse reads catalog files. The database and schema are for files that set none.
// Its error joins a *source.Error for each mistake.
func Parse(files []source.File, database, schema string) (*Contents, error) {
	r := read(files, database, schema, pieceBytes)
	return &r.Contents, r.errs.Err()
}

// read takes long lists of tables in pieces of some size, since their nodes take forty times as much as their text.
func read(files []source.File, database, schema string, pieceBytes int) *reader {
	r := newReader(database, schema)
	return r.read(files, pieceBytes)
}

// read returns the reader that has the files, which is a new one if they had to be read again.
func (r *reader) read(files []source.File, pieceBytes int) *reader {
	for _, file := range files {
		rest, pieces := yamlfile.Split(file, "tables", pieceBytes)
		if pieces == nil {
			r.addFile(file)
		} else if !r.addPieces(rest, pieces) {
			again := newReader(r.database, r.schema)
			return again.read(files, source.MaxYAML) // only the whole file can say what is wrong, if anything is
		}
	}
	r.unpack()
	for i := range r.marked {
		r.marked[i].listed = r.marked[i].Columns
	}
	return r
}

func (r *reader) addFile(file source.File) {
	docs, err := yamlfile.Parse(file)
	r.errs.Add(err)
	if err == nil && len(docs) == 0 && !strings.HasPrefix(file.Text, initHeader) {
		r.Empty = append(r.Empty, file.Path)
	}
	for _, doc := range docs {
		if c, err := yamlfile.Decode[Catalog](doc); err != nil {
			r.errs.Add(err)
		} else {
			r.add(doc, c)
		}
	}
}

// addPieces adds a file that has been split. It reports whether each part could be decoded by itself.
func (r *reader) addPieces(rest yamlfile.Document, pieces []yamlfile.Document) bool {
	c, err := yamlfile.Decode[Catalog](rest)
	if err != nil {
		return false
	}
	r.add(rest, c)
	for _, doc := range pieces {
		part, err := yamlfile.Decode[Catalog](doc)
		if err != nil {
			return false
		}
		before := len(r.Tables)
		r.addTables(doc, c, part.Tables)
		for _, table := range r.Tables[before:] {
			r.pack(table)
		}
		doc.Release()
	}
	return true
}

// initHeader begins the catalog that govlint init writes. One with no guesses to record has stood without any key.
const initHeader = "# The tables, and what their columns hold. Policies select columns by dataTypeId."

type reader struct {
	Contents
	database, schema string
	seen             map[name]place
	classes          map[string]bool
	errs             yamlfile.Errors
	packed           []packedTable
	// checksOnly is set when only the errors are wanted, and not the tables.
	checksOnly bool
}

func newReader(database, schema string) reader {
	return reader{database: database, schema: schema, seen: map[name]place{}, classes: map[string]bool{}}
}

// A name must be unique in its list.
type name struct{ list, folded string }

// A place is an entry of one of a document's lists.
type place struct {
	doc   yamlfile.Document
	list  string
	index int
}

func (p place) position(path ...string) source.Position {
	return p.doc.Position(append([]string{p.list, strconv.Itoa(p.index)}, path...)...)
}

func (r *reader) unique(at place, text string) {
	key := name{at.list, strings.ToLower(text)}
	if first, ok := r.seen[key]; ok {
		r.errs.Addf(at.position(), "%q is already among the %s, at %s", text, at.list, first.position())
	}
	r.seen[key] = at
}

func (r *reader) add(doc yamlfile.Document, c *Catalog) {
	r.Connector = cmp.Or(r.Connector, c.Connector.Kind)
	r.Database = cmp.Or(r.Database, c.Database)
	r.Schema = cmp.Or(r.Schema, c.Schema)
	for i, t := range c.CustomTypes {
		at := place{doc, "customTypes", i}
		r.unique(at, t.ID)
		if !strings.HasPrefix(strings.ToLower(t.ID), "custom.") {
			r.errs.Addf(at.position("id"), "the id of a custom type begins with \"custom.\", as in %q", "custom."+t.ID)
		}
	}
	for i, collection := range c.Collections {
		at := place{doc, "collections", i}
		r.unique(at, collection.ID)
		for j, member := range collection.Members {
			if _, ok := policy.TableRef(member); !ok {
				r.errs.Addf(at.position("members", strconv.Itoa(j)), "%q is not a table name; write table, schema.table or database.schema.table", member)
			}
		}
	}
	r.CustomTypes = append(r.CustomTypes, c.CustomTypes...)
	r.Collections = append(r.Collections, c.Collections...)
	r.addRoutines(c)
	r.addTables(doc, c, c.Tables)
}

// addTables adds the tables of a document, with the defaults of a catalog.
func (r *reader) addTables(doc yamlfile.Document, c *Catalog, tables []Table) {
	for i := range tables {
		t := &tables[i]
		t.Database = cmp.Or(t.Database, c.Database, r.database)
		t.Schema = cmp.Or(t.Schema, c.Schema, r.schema)
		r.addTable(place{doc, "tables", i}, t)
	}
}

func (r *reader) addTable(at place, t *Table) {
	table := &resolver.Table{
		Database: t.Database, Schema: t.Schema, Name: t.Name, Description: t.Description,
		Tags: t.Tags, Partial: t.Partial, Columns: make([]resolver.Column, len(t.Columns)),
	}
	r.unique(at, table.Ref("").String())
	seen := make(map[string]bool, len(t.Columns))
	for i, c := range t.Columns {
		key := resolver.Fold(c.Name)
		if seen[key] {
			r.errs.Addf(at.position("columns", strconv.Itoa(i)), "table %s lists column %q twice", t.Name, c.Name)
		}
		seen[key] = true
		table.Columns[i] = resolver.Column{Name: c.Name, Type: c.DataType, Description: c.Description, Tags: c.Tags}
		if d := c.Declassify; d != nil {
			where := at.position("columns", strconv.Itoa(i), "declassify")
			if strings.TrimSpace(d.Reason) == "" || strings.TrimSpace(d.Owner) == "" {
				r.errs.Addf(where, "declassify needs a reason and an owner")
			}
			table.Columns[i].Declassified = resolver.NewDeclassification(d.Reason, d.Owner, d.Until, where.Path)
		}
		switch {
		case c.Classification.isGuess():
			table.Columns[i].Guess = c.Classification.DataTypeID
		case c.Classification != nil:
			table.Columns[i].Class = c.Classification.DataTypeID
			table.Columns[i].Accepted = c.Classification.Source == accepted
			r.checkClass(at, i, c.Classification.DataTypeID)
		}
	}
	r.addLineage(at, t, table)
	if r.checksOnly {
		r.links = nil
		return
	}
	table.Columns = resolver.NestFields(table.Columns, t.Partial)
	r.noteMarks(at, t, table)
	r.Tables = append(r.Tables, table)
}

// checkClass notes a misspelt class at its first column.
func (r *reader) checkClass(table place, column int, class string) {
	if r.classes[class] {
		return
	}
	r.classes[class] = true
	if classify.Meant(class) != "" {
		r.Doubtful = append(r.Doubtful, Class{class, table.position("columns", strconv.Itoa(column))})
	}
}
