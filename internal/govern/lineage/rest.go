package lineage

import (
	"slices"
	"sync"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A splitRest is a table's Rest, in which an origin either keeps a column's name or is shared by every unlisted
// column. A model that could not be analysed has thousands of shared ones, so they are gone through only once.
type splitRest struct {
	named, shared []resolver.Origin
	// useful returns the Rest without the shared origins that are useless.
	useful func() []resolver.Origin
}

// sharedRest stands, as a column, for the shared origins of its table. No name holds a NUL.
const sharedRest = "\x00"

// split returns the Rest that a column comes from, or nil if it has origins of its own only.
func (f *Filter) split(read *resolver.Read) *splitRest {
	if len(read.Table.Rest) == 0 || !isUnlisted(read.Table, read.Column) {
		return nil
	}
	if read.Table.Unlisted { // each query has its own copy of such a table, so keeping it would only leak
		return f.newSplit(read.Table)
	}
	known, ok := f.rests.Load(read.Table)
	if !ok {
		known, _ = f.rests.LoadOrStore(read.Table, f.newSplit(read.Table))
	}
	return known.(*splitRest)
}

func (f *Filter) newSplit(table *resolver.Table) *splitRest {
	without := func(drop func(resolver.Origin) bool) []resolver.Origin {
		return slices.DeleteFunc(slices.Clone(table.Rest), drop)
	}
	isSharedAndUseless := func(o resolver.Origin) bool {
		if isByName(o) {
			return false
		}
		edges := resolver.AppendEdges(nil, resolver.Read{Table: table, Column: sharedRest}, []resolver.Origin{o}, f.graph.tableAt)
		return !slices.ContainsFunc(edges, func(e resolver.Edge) bool {
			_, worth := f.appraise(&e.Read)
			return worth != useless
		})
	}
	return &splitRest{
		named:  without(func(o resolver.Origin) bool { return !isByName(o) }),
		shared: without(isByName),
		useful: sync.OnceValue(func() []resolver.Origin { return without(isSharedAndUseless) }),
	}
}

// isByName reports whether what an origin gives a column depends on that column's name.
func isByName(o resolver.Origin) bool { return o.ByName || o.Spread }

// restOf returns the part of a table's Rest that could give a walk something that it has not seen.
func (f *Filter) restOf(read *resolver.Read, seen map[state]bool) []resolver.Origin {
	rest := f.split(read)
	if rest == nil {
		return nil
	}
	if len(rest.shared) == 0 {
		return rest.named
	}
	at := stateOf(read)
	at.name = sharedRest
	if seen[at] {
		return rest.named
	}
	seen[at] = true
	return rest.useful()
}
