package frontend

import (
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Unit is SQL to judge, and the way back to the file that its author edits.
// Units may overlap, as the branches of a template do: what they have in common is reported once.
type Unit struct {
	// SQL is one statement or a script.
	SQL     string
	Dialect parser.Dialect
	// Map leads from SQL to the file. It is empty when SQL is the file's whole text.
	Map source.Map
	// When names the branch that gives this SQL, as in "params.full is true", or is empty.
	When string
	// Session joins the units of a file that have the same one, unless it is empty: each then sees
	// the temporary tables, variables and USE statements of those before it, as a notebook's cells do.
	Session string
	// RunBy is the path of the file whose code runs the SQL, if that is another. Its context applies too.
	RunBy string
	// Holes are the places where any SQL may stand. A hole that can only be a value is not one of them.
	Holes []Hole
	// Escape, if set, spells SQL as the file must hold it, for a fix. It returns false for text that
	// cannot be written there. A unit that has a Map and no Escape gets no fixes.
	Escape func(sql string) (string, bool)
}

// A Hole is a part of a unit whose value only a real run has. The front end writes a stand-in there.
// A statement with a hole is unchecked if governed data could be behind it, and what else
// was not understood in that statement is put down to the hole.
type Hole struct {
	// Span covers the stand-in, in the unit's SQL.
	Span source.Span
	// Message and Help say what is not known, and how to make it known. Both have defaults.
	Message, Help string
	// AnyTable is set when the hole may read any table, and not only those that its statement names.
	AnyTable bool
	// Like, if set, limits AnyTable to the names that resolver.MayBe matches with it.
	Like string
	// Tables are the names of the tables that its statement reads, in lower case and without their qualifiers.
	Tables []string
}

// Source returns the span of the file that a span of the SQL comes from.
func (u *Unit) Source(span parser.Span) source.Span {
	return u.Map.Source(source.Span{Start: int(span.Start), End: int(span.End)})
}

// Scripts returns what is to be resolved as one: the units of each session, joined, and each other unit as it is.
func (d *Document) Scripts() []Unit {
	if !slices.ContainsFunc(d.Units, func(u Unit) bool { return u.Session != "" }) {
		return d.Units
	}
	type session struct {
		name    string
		dialect parser.Dialect
	}
	var groups [][]Unit
	index := map[session]int{}
	for _, unit := range d.Units {
		// A quote or a comment that is left open would swallow the units after it.
		if unit.Session == "" || !endsCleanly(unit) {
			groups = append(groups, []Unit{unit})
			continue
		}
		key := session{unit.Session, unit.Dialect}
		i, seen := index[key]
		if !seen {
			i = len(groups)
			index[key] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], unit)
	}
	scripts := make([]Unit, len(groups))
	for i, group := range groups {
		scripts[i] = join(group)
	}
	return scripts
}

// Parses reports whether all of a unit's statements parse.
func Parses(unit Unit) bool {
	ok := true
	syntax.Lend(syntax.Dialects[unit.Dialect], unit.SQL, func(statements []syntax.Unit) {
		ok = !slices.ContainsFunc(statements, func(s syntax.Unit) bool { return s.Err() != nil })
	})
	return ok
}

// endsCleanly reports whether a unit's last statement parses, and so ends where the unit does.
func endsCleanly(unit Unit) bool {
	statements := parser.Parse(unit.Dialect, unit.SQL)
	return len(statements) == 0 || statements[len(statements)-1].Err() == nil
}

func join(units []Unit) Unit {
	if len(units) == 1 {
		return units[0]
	}
	joined := Unit{Dialect: units[0].Dialect, Session: units[0].Session, RunBy: units[0].RunBy}
	joined.Escape = func(string) (string, bool) { return "", false } // each unit may need another spelling
	var text source.Builder
	for _, unit := range units {
		for _, hole := range unit.Holes {
			hole.Span.Start += text.Len()
			hole.Span.End += text.Len()
			joined.Holes = append(joined.Holes, hole)
		}
		whole := source.Span{End: len(unit.SQL)}
		text.Append(unit.SQL, unit.Map, whole)
		end := unit.Map.Source(whole).End
		text.Write("\n;\n", source.Span{Start: end, End: end})
	}
	joined.SQL = text.String()
	joined.Map = text.Map()
	return joined
}
