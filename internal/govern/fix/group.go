package fix

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A group is one version of a statement, resolved with those that bear on it and those that it bears on.
// Its methods take a statement's index in the file.
type group struct {
	indexes    []int
	statements []parser.Statement
	resolved   []resolver.Statement
}

// resolveGroup resolves a version of the statement at index, among the others as they are fixed so far.
func (f *file) resolveGroup(index int, version parser.Statement, detail engine.Detail) *group {
	earlier, later := f.script.around(index)
	g := &group{indexes: slices.Concat(earlier, []int{index}, later)}
	for _, i := range g.indexes {
		s := f.current[i]
		if i == index {
			s = version
		}
		g.statements = append(g.statements, s)
		f.budget -= statementCost + readCost*len(f.before[i].Reads) + int(s.Span().End-s.Span().Start)
	}
	g.resolved = f.engine.Resolve(g.statements, detail)
	return g
}

func (g *group) position(index int) int {
	at, _ := slices.BinarySearch(g.indexes, index)
	return at
}

func (g *group) has(index int) bool {
	_, found := slices.BinarySearch(g.indexes, index)
	return found
}

// from returns index and the later indexes.
func (g *group) from(index int) []int { return g.indexes[g.position(index):] }

func (g *group) statement(index int) parser.Statement { return g.statements[g.position(index)] }

func (g *group) facts(index int) *resolver.Statement { return &g.resolved[g.position(index)] }
