package classify

import (
	"maps"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// unlikelyOwners is for a name that is read from the stars of several tables whose columns nobody has listed.
// If only some of them are tables of things, it returns the columns of those, and of the relations that only pass them on.
// A class there would claim that the table has the column. A read that names it is still held to its guess.
func (p *Proposer) unlikelyOwners(upstream []lineage.Upstream) map[resolver.Ref]bool {
	var ofThings []*lineage.Upstream
	likely := map[resolver.Ref]bool{}
	for i := range upstream {
		up := &upstream[i]
		switch {
		case up.Table.Derived || up.Use != resolver.UseOutput || p.guess(up.Read).Class == "":
		case up.Table.Column(up.Column) == nil && p.guesser(up.Table).name().subject == things:
			ofThings = append(ofThings, up)
		default:
			maps.Copy(likely, starredInto(up))
		}
	}
	unlikely := map[resolver.Ref]bool{}
	for _, up := range ofThings {
		own := starredInto(up)
		all := len(own)
		maps.DeleteFunc(own, func(column resolver.Ref, _ bool) bool { return likely[column] })
		if len(own) < all {
			maps.Copy(unlikely, own)
		}
	}
	return unlikely
}

// starredInto returns a column, and those that it becomes before any SQL names it.
func starredInto(up *lineage.Upstream) map[resolver.Ref]bool {
	columns := map[resolver.Ref]bool{up.Ref().Fold(): true}
	for _, hop := range up.Hops() {
		if !hop.Origin.ByName {
			break
		}
		columns[hop.Fold()] = true
	}
	return columns
}
