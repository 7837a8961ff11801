package resolver

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// enterParameters gives a routine's parameters the meanings that they have in its body, and returns the way to undo that.
func (r *resolver) enterParameters(s *syntax.Routine) (leave func()) {
	around := r.parameters
	if r.naming.ParametersFirst {
		r.parameters = s.Params
	}
	tables := make([]*scratchTable, len(s.Tables))
	for i, name := range s.Tables {
		// What a caller passes is judged at the call.
		tables[i] = &scratchTable{table: &Table{Derived: true, Partial: true, scratch: true}, temporary: true}
		r.addScratch(syntax.Name{name}, tables[i])
	}
	return func() {
		r.parameters = around
		for _, table := range tables {
			r.dropScratch(table)
		}
	}
}

func (r *resolver) isParameter(name syntax.Name) bool {
	r.spend(len(r.parameters))
	return len(name) == 1 && slices.ContainsFunc(r.parameters, func(p syntax.Ident) bool { return sameButForASCIICase(p.Name, name[0].Name) && p.Key == name[0].Key })
}

// seesParameters reports whether a statement is compiled with its routine. Dynamic SQL and definitions are not.
func seesParameters(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.Query, *syntax.Insert, *syntax.Update, *syntax.Delete, *syntax.Assign, *syntax.Block:
		return true
	case *syntax.Wrapped:
		return s.Kind == "declare"
	}
	return false
}
