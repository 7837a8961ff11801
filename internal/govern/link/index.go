package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An Index is what a link of all scripts leaves, so that a later check of a few need not link the rest. It can be stored.
//
// It knows a table or a routine by a key: one word of its name, without the schema. So namesakes always go together.
type Index struct {
	// Files are in order of path.
	Files []Footprint
	// Routines are those that the files define, in order.
	Routines []*resolver.Routine
	// Readers gives, for a key, those of the catalog's own views and routines that use it.
	Readers map[string][]string
	// Pinned are the keys of the tables that are looked up whatever is checked.
	Pinned []string
}

// A Footprint says how the scripts of one file are tied to others.
type Footprint struct {
	Path string
	// Writes are the tables that it creates or stores values in, in order.
	Writes []Written
	// Defines has the names of its routines, in order.
	Defines []string
	// Uses has the keys of the routines that it may call and, if it may store anything, those of the written tables that it names.
	Uses []string
	// Words are those of its words that are in the name of a routine, or of a table that has origins or is written.
	Words string
}

// A Written is a table that scripts write. It is Scripted unless the catalog has it.
type Written struct {
	resolver.Ref
	Scripted bool
}

// keyOf returns the key of a table's or a routine's name.
func keyOf(name string) string { return longestWord(resolver.Fold(name)) }

// footprint returns what a file writes and defines.
func (r *Result) footprint(path string) Footprint {
	f := Footprint{Path: path}
	for _, t := range slices.Concat(r.Written[path], r.writtenBehind[path]) {
		f.Writes = append(f.Writes, Written{Ref: t.Ref(""), Scripted: t.Scripted})
	}
	slices.SortFunc(f.Writes, func(a, b Written) int {
		return cmp.Or(strings.Compare(a.Table, b.Table), strings.Compare(a.Schema, b.Schema), strings.Compare(a.Database, b.Database))
	})
	f.Writes = slices.Compact(f.Writes)
	for _, routine := range r.defined[path] {
		f.Defines = append(f.Defines, routine.Name)
	}
	return f
}

// An indexer knows the words that an index keeps.
type indexer struct {
	*Result
	// names has the words of all that a Reach can hold. written and routines have keys.
	names             Names
	written, routines map[string]bool
}

// Index returns the index of a link with Options.Indexed, or nil if it can have none. base is the catalog without the scripts.
// texts has all the SQL of each of the paths, and settings the texts whose names are looked up in any run.
func (r *Result) Index(base *resolver.Catalog, paths []string, texts [][]string, settings []string) *Index {
	if r.named == nil || r.callable.anywhere { // any script may then call any routine
		return nil
	}
	x := &Index{Files: make([]Footprint, len(paths))}
	ix := indexer{Result: r, written: map[string]bool{}, routines: map[string]bool{}}
	for i, path := range paths {
		x.Files[i] = r.footprint(path)
		x.Routines = append(x.Routines, r.defined[path]...)
		for _, t := range x.Files[i].Writes {
			ix.addName(ix.written, t.Table)
		}
	}
	for _, routine := range r.Catalog.Routines() {
		ix.addName(ix.routines, routine.Name)
	}
	pinned := map[string]bool{}
	if len(ix.written)+len(x.Routines) > 0 { // else nothing is upstream of the catalog, which may be slow to load
		x.Readers = ix.readersIn(base, pinned)
	}
	for _, text := range settings {
		for word := range ix.wordsIn(resolver.Fold(text)) {
			pinned[word] = true
		}
	}
	x.Pinned = slices.Sorted(maps.Keys(pinned))
	parallel.Each(len(paths), func(i int) { ix.addUses(&x.Files[i], texts[i]) })
	return x
}

func (ix *indexer) addName(keys map[string]bool, name string) {
	ix.names.Add(name)
	keys[ix.names.Add(resolver.Fold(name))] = true
}

// readersIn files the catalog's views and routines by what they use, and pins the tables that the views do.
func (ix *indexer) readersIn(base *resolver.Catalog, pinned map[string]bool) map[string][]string {
	readers := map[string][]string{}
	for _, t := range base.Tables() {
		used := map[string]bool{}
		for _, name := range originTables(t) {
			used[keyOf(name)] = true
		}
		for key := range used {
			ix.addName(ix.written, t.Name)
			readers[key] = append(readers[key], keyOf(t.Name))
			pinned[key] = true
		}
	}
	for _, routine := range base.Routines() {
		for word := range ix.wordsIn(routine.SQL) {
			readers[word] = append(readers[word], keyOf(routine.Name))
		}
	}
	return readers
}

// originTables returns the names of the tables that a table draws on, with some repeats.
func originTables(t *resolver.Table) (names []string) {
	names = appendOriginTables(names, t.Rest)
	for i := range t.Columns {
		names = appendOriginTables(names, t.Columns[i].Origins)
	}
	return names
}

func appendOriginTables(names []string, origins []resolver.Origin) []string {
	for i := range origins {
		if name := origins[i].Table; len(names) == 0 || names[len(names)-1] != name {
			names = append(names, name)
		}
	}
	return names
}

func (ix *indexer) wordsIn(texts ...string) map[string]bool {
	if len(ix.names.longest) == 0 {
		return nil
	}
	found := map[string]bool{}
	for _, text := range texts {
		for word := range words(text) {
			if ix.names.longest[string(word)] && !found[string(word)] {
				found[string(word)] = true
			}
		}
	}
	return found
}

func (ix *indexer) addUses(f *Footprint, texts []string) {
	found := slices.Sorted(maps.Keys(ix.wordsIn(texts...)))
	f.Words = strings.Join(found, " ")
	f.Uses = slices.DeleteFunc(found, func(word string) bool { return !ix.routines[word] })
	for _, name := range ix.named[f.Path] {
		meant := []string{name}
		if strings.Contains(name, "*") || resolver.HasAnyName(name) {
			for _, t := range ix.Catalog.ScriptedLike(resolver.Ref{Table: name}) {
				meant = append(meant, t.Name)
			}
		}
		for _, name := range meant {
			if key := keyOf(name); ix.written[key] || ix.routines[key] {
				f.Uses = append(f.Uses, key)
			}
		}
	}
	slices.Sort(f.Uses)
	f.Uses = slices.Compact(f.Uses)
}

// Find returns the place of a file in Files.
func (x *Index) Find(path string) (int, bool) {
	return slices.BinarySearchFunc(x.Files, path, func(f Footprint, path string) int { return strings.Compare(f.Path, path) })
}
