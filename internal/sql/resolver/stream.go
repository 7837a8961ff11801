package resolver

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// EachStatement is Statements for a file whose results are too many to hold. It gives each to visit, in order.
func EachStatement(stream *syntax.Stream, opts Options, visit func(parser.Statement, *Statement)) {
	r := newResolver(opts)
	defer r.release()
	r.resolveStream(stream, visit)
}

func (r *resolver) resolveStream(stream *syntax.Stream, visit func(parser.Statement, *Statement)) {
	r.stream = stream
	r.lastUnit = stream.Last()
	for _, unit := range stream.Held() {
		r.findFunctions(unit)
	}
	for unit := range stream.Each {
		var out Statement
		r.resolveNext(unit, &out)
		visit(parser.Statement(unit), &out)
	}
}

// eachUnit yields all the file's statements, those ahead too.
func (r *resolver) eachUnit(yield func(syntax.Unit) bool) {
	if r.stream != nil {
		r.stream.Each(yield)
		return
	}
	for _, unit := range r.units {
		if !yield(syntax.Unit(unit)) {
			return
		}
	}
}

// InsertsConstants reports whether all that a statement does is to add rows to one table, from no other.
func (s *Statement) InsertsConstants() bool {
	others := len(s.Reads) + len(s.Outputs) + len(s.Changes) + len(s.Mentions) + len(s.Problems) + len(s.Calls) + len(s.UnreadBodies) + len(s.SideEffects)
	if s.Kind != "insert" || others > 0 || len(s.Tables) > 1 {
		return false
	}
	doesMore := func(a Access) bool {
		conditions := len(a.Bounds) + len(a.Where.All) + len(a.Where.Any) + len(a.Where.Test)
		return !a.Written || a.Scanned || a.Overwritten || a.Within != "" || conditions > 0
	}
	storesMore := func(w Write) bool { return w.Table != s.Writes[0].Table || len(w.Sources) > 0 || w.Creation > 0 }
	return !slices.ContainsFunc(s.Tables, doesMore) && !slices.ContainsFunc(s.Writes, storesMore)
}

// Repeats finds the statements of a file that say nothing new. Its zero value is ready for the first.
type Repeats struct {
	// counts is for the INSERTs of constants since the last statement of any other kind.
	counts map[insertShape]int
}

// An insertShape is all that tells one INSERT of constants from another, but for its place.
type insertShape struct {
	named, written *Table
	columns        string
}

// Add takes the next statement. It reports whether that inserts constants just as two before it did, with only
// such statements in between. Two are needed, since it can matter whether a table has more than one writer.
func (r *Repeats) Add(s *Statement) bool {
	if !s.InsertsConstants() {
		r.counts = nil
		return false
	}
	var shape insertShape
	if len(s.Tables) > 0 {
		shape.named = s.Tables[0].Table
	}
	columns := make([]byte, 0, 256)
	for i := range s.Writes {
		shape.written = s.Writes[i].Table
		columns = append(columns, s.Writes[i].Name...)
		columns = append(columns, 0)
	}
	shape.columns = string(columns)
	if r.counts == nil {
		r.counts = map[insertShape]int{}
	}
	r.counts[shape]++
	return r.counts[shape] > 2
}
