package link

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// An outcome is what resolving a script showed. It keeps none of the statements, which are large.
type outcome struct {
	creations []resolver.Creation
	fills     []fill
	// unlisted are the tables that it names and the catalog lacks. Knowing the columns of those in unknown would show more.
	unlisted, unknown []*resolver.Table
	problems          int
	// named is filled for Options.Indexed.
	named []string
}

// A fill is what one statement stores in one table.
type fill struct {
	table *resolver.Table
	// creation is set when the statement also makes the table.
	creation *resolver.Creation
	// columns are those that get a value. One that is named resolver.AnyColumn may be any that the creation does not list.
	columns []resolver.Column
	scans   []resolver.Scan
	// incomplete is set when a part of the statement was not understood.
	incomplete bool
	// isCall is set when the statement stores by calling a routine, whose own SQL is the better place to point at.
	isCall bool
	// path is that of its script's file.
	path string
}

func (l *linker) resolve(s *Script, catalog *resolver.Catalog) outcome {
	wantScans := l.opts.Scans != nil && l.opts.Scans()
	effects := l.engineFor(s, catalog).Effects(s.SQL, wantScans, func(t *resolver.Table) bool { return l.isRebuilt(s, t) })
	out := outcome{unlisted: effects.Unlisted}
	if !s.InCatalog {
		out.creations = effects.Creations
	}
	if slices.ContainsFunc(out.creations, func(c resolver.Creation) bool { return c.Open }) {
		out.unknown = slices.Clone(effects.Unlisted)
	}
	for i := range effects.Statements {
		statement := &effects.Statements[i]
		out.problems += len(statement.Problems)
		if !s.InCatalog || l.addsToCatalog(statement) {
			out.addStatement(s, statement, effects.Creations, wantScans)
		}
	}
	if l.opts.Indexed {
		out.named = out.namesUsed(effects)
	}
	return out
}

func (out *outcome) storesNothing() bool { return len(out.creations)+len(out.fills) == 0 }

// namesUsed returns the names of the routines and the tables that the outcome rests on.
// Other scripts' tables cannot make a script store something, since it is first resolved without them.
func (out *outcome) namesUsed(effects *resolver.Effects) (names []string) {
	for i := range effects.Statements {
		for _, call := range effects.Statements[i].Calls {
			for _, routine := range call.Routines {
				names = append(names, routine.Name)
			}
		}
	}
	if out.storesNothing() {
		return names
	}
	for _, t := range effects.Unlisted {
		names = append(names, t.Name)
	}
	for _, c := range effects.Creations {
		names = append(names, c.Table.Name)
	}
	for i := range effects.Statements {
		for _, access := range effects.Statements[i].Tables {
			names = append(names, access.Table.Name)
		}
	}
	for _, f := range out.fills {
		names = append(names, f.table.Name)
		for _, c := range f.columns {
			names = appendOriginTables(names, c.Origins)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// addsToCatalog reports whether a statement of the catalog's own DDL may store more than the catalog took in.
// A migration's ALTER speaks of names that the catalog no longer has. But a routine that it
// creates still runs, and its view may call a routine that only the scripts define.
func (l *linker) addsToCatalog(statement *resolver.Statement) bool {
	if statement.Kind != "alter" && statement.Kind != "rename" && statement.Kind != "create" {
		return true
	}
	callsAdded := func(call resolver.Call) bool {
		return slices.ContainsFunc(call.Routines, func(routine *resolver.Routine) bool { return l.added[routine] })
	}
	return slices.ContainsFunc(statement.Changes, func(c resolver.Change) bool { return c.Kind == resolver.Defined }) ||
		statement.Kind == "create" && slices.ContainsFunc(statement.Calls, callsAdded)
}

func (out *outcome) addStatement(s *Script, statement *resolver.Statement, creations []resolver.Creation, wantScans bool) {
	var scans []resolver.Scan
	if wantScans && len(statement.Writes) > 0 {
		scans = resolver.Scans([]resolver.Statement{*statement})
	}
	first := len(out.fills)
	for i := range statement.Writes {
		write := &statement.Writes[i]
		if !canFill(write.Table) {
			continue
		}
		next := fill{table: write.Table, path: s.File.Path, scans: scans, incomplete: s.Incomplete || len(statement.Problems) > 0}
		next.isCall = slices.ContainsFunc(statement.Calls, func(call resolver.Call) bool { return call.Span == write.Span })
		if write.Creation > 0 {
			next.creation = &creations[write.Creation-1]
		}
		if len(out.fills) == first || !next.continues(&out.fills[len(out.fills)-1]) {
			next.columns = make([]resolver.Column, 0, runLength(statement.Writes[i:]))
			out.fills = append(out.fills, next)
		}
		last := &out.fills[len(out.fills)-1]
		// The engine makes up a name for a column that has none.
		last.columns = append(last.columns, resolver.Column{Name: cmp.Or(write.Name, resolver.AnyColumn), Origins: originsOf(s, write)})
		out.noteUnknown(write)
	}
}

// runLength counts the writes at the start of a list that go to one table.
func runLength(writes []resolver.Write) int {
	n := 1
	for n < len(writes) && writes[n].Table == writes[0].Table && writes[n].Creation == writes[0].Creation && n < 1<<10 {
		n++
	}
	return n
}

func (f *fill) continues(earlier *fill) bool {
	return f.table == earlier.table && f.creation == earlier.creation && f.isCall == earlier.isCall
}

// canFill reports whether a table outlasts the session, and can be told from others.
func canFill(t *resolver.Table) bool {
	return !t.System && t.Name != "" && t.Name[0] != '#' && t.Name[0] != '@' && !resolver.HasAnyName(t.Name)
}

// noteUnknown records the tables whose columns a write had to guess at.
func (out *outcome) noteUnknown(write *resolver.Write) {
	note := func(t *resolver.Table) {
		if t.Unlisted && (len(out.unknown) == 0 || out.unknown[len(out.unknown)-1] != t) {
			out.unknown = append(out.unknown, t)
		}
	}
	if write.Name == resolver.AnyColumn {
		note(write.Table)
	}
	for i := range write.Sources { // they are in order of place
		read := &write.Sources[i]
		if read.Column == resolver.AnyColumn {
			note(read.Table)
		}
		if i > 0 && write.Sources[i-1].Span == read.Span { // one name may be a column of either table
			note(write.Sources[i-1].Table)
			note(read.Table)
		}
	}
}

// originsOf turns the sources of a write into origins, each with its place in the script's file.
func originsOf(s *Script, write *resolver.Write) []resolver.Origin {
	origins := make([]resolver.Origin, 0, len(write.Sources))
	sites := make([]resolver.Site, len(write.Sources))
	for i, read := range write.Sources {
		// Looking a row up by a key puts nothing of the key in what is stored.
		if read.Use == resolver.UseJoin {
			continue
		}
		sites[i] = siteOf(s, write.Span, read.Span)
		add := func(read resolver.Read) {
			origins = append(origins, resolver.Origin{Ref: read.Ref(), Transform: read.Transform, Except: read.Except, ByName: read.ByName, Use: read.Use, Site: &sites[i]})
		}
		add(read)
		if isStandIn(read.Table) {
			for _, edge := range resolver.AppendEdges(nil, read, read.Table.Rest, unlistedTable) {
				add(edge.Read)
			}
		}
	}
	return origins
}

// isStandIn reports whether a table stands for a name that may mean any of some scripted tables, which its Rest names.
func isStandIn(t *resolver.Table) bool { return t.Unlisted && len(t.Rest) > 0 }

func unlistedTable(ref resolver.Ref) *resolver.Table {
	return &resolver.Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table, Unlisted: true}
}

// siteOf points at the name that is read, if the expression that is stored has it, and else at that expression.
func siteOf(s *Script, stored, read parser.Span) resolver.Site {
	at := stored
	if read.End > read.Start && (stored.End == stored.Start || stored.Start <= read.Start && read.End <= stored.End) {
		at = read
	}
	inFile := s.Map.Source(source.Span{Start: int(at.Start), End: int(at.End)})
	return resolver.Site{Out: source.Range{File: s.File, Span: inFile}, When: s.When, Macro: s.Map.Macro(int(at.Start))}
}
