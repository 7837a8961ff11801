package resolver

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// ownerOf returns the source that a bare name must mean because its block also has it as source.name, or nil.
// If another source had the column too, the engine would refuse the bare name as ambiguous.
func (r *resolver) ownerOf(sc *scope, name syntax.Ident) *source {
	// An agent's query could be written to mislead.
	if sc.block == nil || len(sc.sources) < 2 || r.wantEffects {
		return nil
	}
	if r.naming.RowFunctions && (functionNamed(name.Key).takesRow || r.bodies[name.Key]) || slices.Contains(r.naming.PseudoColumns, name.Key) {
		return nil
	}
	if sc.qualifiers == nil {
		sc.qualifiers = qualifiedNames(sc.block)
	}
	qualified := sc.qualifiers[name.Key]
	if qualified == nil || !r.sameName(qualified.Last(), name) || r.sourceNamed(sc.parent, qualified[:1]) != nil {
		return nil
	}
	var owner *source
	for i := range sc.sources {
		src := &sc.sources[i]
		answers := src.answersTo(qualified[:1])
		if src.joinedAs(name.Key) != nil || answers && (owner != nil || src.qualifiedOnly) {
			return nil
		}
		if answers {
			owner = src
		}
	}
	return owner
}

// qualifiedNames returns the names of two parts in a block itself, by their last. A block with a natural join has none, since its sources may share any.
func qualifiedNames(block *syntax.Select) map[string]syntax.Name {
	names := map[string]syntax.Name{}
	natural := false
	syntax.Walk(block, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Query, *syntax.Lambda:
			return false
		case *syntax.Joined:
			natural = natural || slices.ContainsFunc(n.Joins, func(join syntax.Join) bool { return join.Natural })
		case *syntax.ColumnRef:
			if len(n.Name) == 2 {
				names[n.Name[1].Key] = n.Name
			}
		}
		return true
	})
	if natural {
		clear(names)
	}
	return names
}
