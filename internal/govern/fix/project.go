package fix

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Project is the SQL around the texts that are fixed, which may use what they make.
// It reads nothing until a fix needs it, and is safe for concurrent use.
type Project struct {
	files   func() (*projectFiles, error)
	writers func() map[resolver.Ref][]place
	// derivedFrom gives, for a column of the catalog, a relation that is computed from it.
	derivedFrom func() map[resolver.Ref]resolver.Ref
}

type projectFiles struct {
	all   []*projectFile
	words wordIndex
}

type projectFile struct {
	path     string
	document func() (*document, error)
}

// NewProject takes functions that list and read a project's SQL files.
func NewProject(e engine.Engine, list func() ([]string, error), read func(path string) (string, error)) *Project {
	dialect := e.Settings().Dialect
	open := func(path string) *projectFile {
		file := &projectFile{path: path}
		file.document = sync.OnceValues(func() (*document, error) {
			sql, err := read(path) // again, since few of the files are ever wanted
			return newDocument(sql, dialect, parser.Parse(dialect, sql)), err
		})
		return file
	}
	index := func() (*projectFiles, error) {
		paths, err := list()
		if err != nil {
			return nil, err
		}
		files := &projectFiles{words: wordIndex{}}
		for i, path := range paths {
			sql, err := read(path)
			if err != nil {
				return nil, err
			}
			files.all = append(files.all, open(path))
			files.words.add(i, sql)
		}
		return files, nil
	}
	p := &Project{
		files:       sync.OnceValues(index),
		derivedFrom: sync.OnceValue(func() map[resolver.Ref]resolver.Ref { return derivations(e.Catalog()) }),
	}
	p.writers = sync.OnceValue(func() map[resolver.Ref][]place { return p.findWriters(e) })
	return p
}

func derivations(catalog *resolver.Catalog) map[resolver.Ref]resolver.Ref {
	derived := map[resolver.Ref]resolver.Ref{}
	for _, table := range catalog.Tables() {
		for _, origin := range table.Rest {
			derived[origin.Fold()] = table.Ref("")
		}
		for _, column := range table.Columns {
			for _, origin := range column.Origins {
				derived[origin.Fold()] = table.Ref("")
			}
		}
	}
	return derived
}

// search gives visit each file in which a name may occur, but for those to skip, until it returns a reason to hold a fix back.
func (p *Project) search(name string, skip func(path string) bool, visit func(*projectFile, *document) string) string {
	if p == nil {
		return ""
	}
	const unread = "the other files that it may bear on could not be read: "
	files, err := p.files()
	if err != nil {
		return unread + err.Error()
	}
	for _, i := range files.words[keyword(name)] {
		file := files.all[i]
		if skip(file.path) {
			continue
		}
		d, err := file.document()
		if err != nil {
			return unread + err.Error()
		}
		if reason := visit(file, d); reason != "" {
			return reason
		}
	}
	return ""
}

// Caution says which file, but for those to skip, may depend on the changed columns of a table, or returns "".
func (p *Project) Caution(table string, change Change, skip func(path string) bool) string {
	return p.user(target{name: syntax.Name{{Name: table, Key: strings.ToLower(table)}}, Change: change}, skip, false)
}

// user is Caution for a target. If that is temporary, a file that makes its own table of the name does not count.
func (p *Project) user(t target, skip func(path string) bool, temporary bool) string {
	return p.search(t.String(), skip, func(file *projectFile, d *document) string {
		for _, i := range d.naming(t.String()) {
			if temporary && contains(rootOf(d.statements[i]), func(n syntax.Node) bool { return t.mayBe(createdBy(n), d) }) {
				return ""
			}
			if t.usedBy(d.statements[i], d) {
				return t.usedAt(fmt.Sprintf("%s:%d", file.path, d.line(i)))
			}
		}
		return ""
	})
}

// writer words a caution about a file, other than the one at path, that stores masked values in a column.
func (p *Project) writer(column resolver.Ref, path string, caution func(where string) string) string {
	if p == nil {
		return ""
	}
	for _, w := range p.writers()[column] {
		if w.path != path {
			return caution(fmt.Sprintf("%s:%d", w.path, w.line))
		}
	}
	return ""
}

type place struct {
	path string
	line int
}

// findWriters lists, for each stored column, the statements that fill it with masked values.
func (p *Project) findWriters(e engine.Engine) map[resolver.Ref][]place {
	files, err := p.files()
	if err != nil {
		return nil // a fix that changes what other files use is held back for this
	}
	having := func(words iter.Seq[string]) map[int]bool {
		found := map[int]bool{}
		for word := range words {
			for _, i := range files.words[word] {
				found[i] = true
			}
		}
		return found
	}
	masking := having(maps.Keys(maskFunctions(e.Publication())))
	writing := having(strings.FieldsSeq("into insert update merge create"))
	writers := map[resolver.Ref][]place{}
	for i, file := range files.all {
		if !masking[i] || !writing[i] {
			continue
		}
		d, _ := file.document()
		for column, statement := range maskedWrites(e, d.statements, false) {
			writers[column] = append(writers[column], place{file.path, d.line(statement)})
		}
	}
	return writers
}

func createdBy(n syntax.Node) syntax.Name {
	switch n := n.(type) {
	case *syntax.Create:
		return n.Name
	case *syntax.Select:
		if n.Into != nil {
			return n.Into.Table
		}
	}
	return nil
}

// definition returns the statement that declares a target's columns, or nil.
func (t target) definition(d *document, before int) (found *syntax.Create, sql string) {
	for _, i := range d.naming(t.String()) {
		if create, ok := rootOf(d.statements[i]).(*syntax.Create); ok && i < before && t.mayBe(create.Name, d) {
			found = create
		}
	}
	return found, d.sql
}

// maskedWrites finds the stored columns that statements fill with masked values, each with the first that does.
// A column that is masked in place counts only if asked for: such a script is meant for a copy of the database.
func maskedWrites(e engine.Engine, statements []parser.Statement, inPlace bool) map[resolver.Ref]int {
	masks := maskFunctions(e.Publication())
	found := map[resolver.Ref]int{}
	resolved := e.Resolve(statements, engine.Sources)
	for i, s := range slices.Backward(resolved) {
		note := func(column resolver.Ref, sources []resolver.Read) {
			column = column.Fold()
			if slices.ContainsFunc(sources, func(source resolver.Read) bool {
				return masks.hide(&source) && (inPlace || source.Ref().Fold() != column)
			}) {
				found[column] = i
			}
		}
		for _, w := range s.Writes {
			note(w.Table.Ref(w.Name), w.Sources)
		}
		// To other files, a new table that the catalog lacks is one more table, whose columns may be guessed at.
		if create, ok := rootOf(statements[i]).(*syntax.Create); ok && !create.Temporary && len(s.Writes) == 0 {
			for _, out := range s.Outputs {
				note(columnOf(create.Name, out.Name, e.Settings()), out.Sources)
			}
		}
	}
	return found
}

func columnOf(table syntax.Name, column string, defaults engine.Settings) resolver.Ref {
	ref := resolver.Ref{Database: defaults.Database, Schema: defaults.Schema, Table: table.Last().Name, Column: column}
	if len(table) > 1 {
		ref.Schema = table[len(table)-2].Name
	}
	if len(table) > 2 {
		ref.Database = table[len(table)-3].Name
	}
	return ref
}

// A functionSet holds names of functions, in lower case and without their qualifiers.
type functionSet map[string]bool

func maskFunctions(pub *evaluator.Publication) functionSet {
	set := functionSet{}
	for name := range strings.FieldsSeq(hashFunctions) {
		set[name] = true
	}
	for _, p := range pub.Policies() {
		if mask := p.Masking(); mask != nil {
			for _, name := range mask.SatisfiedBy {
				set[unqualified(name)] = true
			}
		}
	}
	return set
}

func unqualified(function string) string {
	return strings.ToLower(function[strings.LastIndexByte(function, '.')+1:])
}

// hide reports whether a value has gone through one of the functions.
func (s functionSet) hide(read *resolver.Read) bool {
	return read.Use == resolver.UseOutput && s[unqualified(read.Function)]
}
