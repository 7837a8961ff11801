package resolver

import (
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// Effects are what a script leaves behind in tables that outlast it.
type Effects struct {
	// Statements have Writes for every value that is stored, by CREATE and ALTER too. They have no Reads or Outputs.
	Statements []Statement
	Creations  []Creation
	// Dropped are the lasting tables that it drops, or gives another name.
	Dropped []*Table
	// Unlisted are the tables that it names and the catalog lacks, in no order.
	Unlisted []*Table

	isRebuilt func(*Table) bool
	inTrigger bool
}

// A Creation is a statement that says which columns a table has, where the catalog does not.
type Creation struct {
	Table   *Table
	Kind    CreationKind
	Columns []Column
	// Open is set when the table has other columns too.
	Open bool
}

// A CreationKind says how much a Creation knows of its table.
type CreationKind uint8

// The kinds of creation.
const (
	// Listed makes a table that may hold anything: an empty one, or one that may exist already.
	Listed CreationKind = iota
	// Built makes a table of a query's rows.
	Built
	// Viewed makes a view.
	Viewed
	// Altered changes a table's columns.
	Altered
)

// EffectsOf resolves the statements of one script for what they store. Of opts, Sources and SkipReads are ignored.
//
// A table that the script builds is then a source like any other, so that a trace passes through it. But if
// isRebuilt says that other statements build it too, as they may a work table, a read of it gets only what this script put there.
func EffectsOf(statements []parser.Statement, opts Options, isRebuilt func(*Table) bool) *Effects {
	return effectsOf(opts, isRebuilt, func(r *resolver) []Statement { return r.resolveAll(statements) })
}

// EffectsOfStream is EffectsOf for a large script. It leaves out the statements that are Repeats, which store nothing new.
func EffectsOfStream(stream *syntax.Stream, opts Options, isRebuilt func(*Table) bool) *Effects {
	return effectsOf(opts, isRebuilt, func(r *resolver) (kept []Statement) {
		var repeats Repeats
		r.resolveStream(stream, func(_ parser.Statement, s *Statement) {
			if !repeats.Add(s) {
				kept = append(kept, *s)
			}
		})
		return kept
	})
}

func effectsOf(opts Options, isRebuilt func(*Table) bool, resolve func(*resolver) []Statement) *Effects {
	opts.Sources = true
	opts.SkipReads = true
	effects := &Effects{isRebuilt: isRebuilt}
	r := newResolver(opts)
	defer r.release()
	r.effects = effects
	effects.Statements = resolve(r)
	effects.Unlisted = slices.Collect(maps.Values(r.standIns))
	return effects
}

// isLasting reports whether a table that is created under a name can be told from others, and outlasts the session.
func isLasting(name syntax.Name) bool {
	key := name.Last().Key
	return key != "" && key[0] != '#' && key[0] != '@' && !HasAnyName(key)
}

// mayExist reports whether a CREATE leaves a table that is there already as it is.
func (r *resolver) mayExist(s *syntax.Create) bool {
	if s == nil || nameSpan(s.Name).Start <= s.Start {
		return false
	}
	return strings.Contains(strings.ToLower(r.text[s.Start:nameSpan(s.Name).Start]), "exists")
}

// noteCreation records the columns that a statement gives a table, and returns the table.
func (r *resolver) noteCreation(name syntax.Name, kind CreationKind, columns []column) *Table {
	creation := Creation{Table: r.uncatalogued(name), Kind: kind, Columns: make([]Column, 0, len(columns))}
	for _, c := range counted(columns) {
		creation.Open = creation.Open || c.unlisted || c.floating
		if !c.unlisted {
			creation.Columns = append(creation.Columns, Column{Name: c.name.Name})
		}
	}
	r.effects.Creations = append(r.effects.Creations, creation)
	return creation.Table
}

// build records a table or a view that is made of a query's columns, and lets the rest of the script use it.
func (r *resolver) build(name syntax.Name, columns []column) {
	kind := Built
	if r.mayExist(r.creating) {
		kind = Listed
	} else if r.creating != nil && r.creating.View {
		kind = Viewed
	}
	table := r.noteCreation(name, kind, columns)
	creation := len(r.effects.Creations)
	r.afterwards = append(r.afterwards, func() {
		r.out.Writes = slices.Grow(r.out.Writes, len(columns))
		for _, c := range counted(columns) {
			r.out.Writes = append(r.out.Writes, Write{Table: table, Output: r.output(c), Creation: creation})
		}
		if r.isUnread() {
			return
		}
		if kind == Listed || !r.effects.isRebuilt(table) {
			r.declareTable(name, counted(columns))
			return
		}
		own := r.capture(columns)
		own.lasting = table
		r.addScratch(name, own)
	})
}

// showsLasting reports whether a read of the script's own table may get what other scripts put there:
// in a view, which is read later, or once the statement that built it may have been skipped or undone.
func (r *resolver) showsLasting(s *scratchTable) bool {
	return s.lasting != nil && (s.generation != r.generation || r.creating != nil && r.creating.View)
}

// noteListing records a table that CREATE only gives columns, and what flows into it without a write.
func (r *resolver) noteListing(outer *scope, s *syntax.Create, columns []column) {
	table := r.noteCreation(s.Name, Listed, columns)
	for _, def := range s.Columns {
		r.computeColumn(outer, s.Name, def)
	}
	for _, name := range s.Parents {
		parent := r.existing(name)
		r.moveRows(parent, table, s.Span)
		r.moveRows(table, parent, s.Span)
	}
}

// noteAlteration records where ALTER TABLE takes the values of a table.
func (r *resolver) noteAlteration(name syntax.Name, a syntax.Alteration) {
	table := r.lastingTable(name)
	if table == nil {
		return
	}
	switch a.Kind {
	case syntax.AddColumn:
		r.noteColumns(table, a.Column.Name)
	case syntax.DropColumn:
		r.noteColumns(table)
	case syntax.RenameColumn:
		r.noteColumns(table, a.To.Last())
		old := r.mention(r.namedValue(&source{table: table, access: -1}, a.Column.Name.Name), a.Span)
		r.write(&source{table: table}, column{name: a.To.Last(), item: a.Span, value: old})
	case syntax.RenameTable:
		other := r.lastingTable(append(slices.Clone(name[:max(len(name)-len(a.To), 0)]), a.To...))
		r.moveRows(table, other, a.Span)
		if words := strings.ToLower(r.text[a.Start:a.End]); slices.ContainsFunc([]string{"swap", "exchange", "append"}, func(word string) bool { return strings.HasPrefix(words, word) }) {
			r.moveRows(other, table, a.Span)
		} else if strings.Contains(strings.ToLower(r.text[r.out.Span.Start:a.End]), "rename") {
			r.noteDrop(name)
		}
	case syntax.MoveTable:
		r.noteDrop(name)
		r.moveRows(table, r.lastingTable(append(slices.Clone(a.To), name.Last())), a.Span)
	case syntax.Adopt, syntax.Inherit:
		other := r.lastingTable(a.To)
		r.moveRows(table, other, a.Span)
		r.moveRows(other, table, a.Span)
	case syntax.Rewrite, syntax.Disown: // the first is a write, and after the second each table holds what it did
	}
}

// noteDrop records that a name no longer means the lasting table that it did.
func (r *resolver) noteDrop(name syntax.Name) {
	if r.effects == nil || r.uncertain > 0 || len(r.scratches[name.Last().Key]) > 0 || len(r.candidates(name)) > 0 {
		return
	}
	r.effects.Dropped = append(r.effects.Dropped, r.uncatalogued(name))
}

// lastingTable returns the table that a name means, or nil if that ends with the session.
func (r *resolver) lastingTable(name syntax.Name) *Table {
	if s := r.scratchNamed(name); s != nil && s.table.scratch {
		return s.lasting
	}
	return r.existing(name)
}

func (r *resolver) noteColumns(table *Table, names ...syntax.Ident) {
	creation := Creation{Table: table, Kind: Altered, Open: true}
	for _, name := range names {
		creation.Columns = append(creation.Columns, Column{Name: name.Name})
	}
	r.effects.Creations = append(r.effects.Creations, creation)
}

// moveRows records that one table gets all the rows of another. Either may be nil.
func (r *resolver) moveRows(from, to *Table, at syntax.Span) {
	if from == nil || to == nil {
		return
	}
	for _, c := range r.columnsOf(&source{table: from, access: -1}) {
		c.item = at
		r.write(&source{table: to}, c)
	}
}
