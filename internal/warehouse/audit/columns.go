package audit

import (
	"sync"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// governedColumns finds the governed columns behind reads, under one publication. It is safe for concurrent use.
type governedColumns struct {
	publication *evaluator.Publication
	// known maps a plainRead to its []columnRead. Only the catalog's columns are kept, so it cannot outgrow the catalog.
	known sync.Map
}

// A plainRead is a use of a listed column as it is, which most reads are.
type plainRead struct {
	column *resolver.Column
	use    resolver.Use
}

// behind returns the governed columns that a read takes. The caller must not change the list.
func (g *governedColumns) behind(read *resolver.Read) []columnRead {
	key := plainRead{read.Table.Column(read.Column), read.Use}
	if key.column == nil || read.Table.Unlisted || read.Transform != (resolver.Transform{}) {
		return g.find(read)
	}
	found, ok := g.known.Load(key)
	if !ok {
		found = g.find(read)
		if g.publication.Catalog().Table(read.Ref()) == read.Table {
			g.known.Store(key, found)
		}
	}
	return found.([]columnRead)
}

func (g *governedColumns) find(read *resolver.Read) (found []columnRead) {
	for _, governed := range g.publication.GovernedReads(*read) {
		ref := read.Ref()
		if ref.Column == resolver.AnyColumn && governed.Direct {
			ref.Column = governed.Origin.Column
		}
		found = append(found, columnRead{
			column: column{shownName(g.publication, ref), shownName(g.publication, governed.Origin)},
			uses:   usesOf(governed.Use, governed.Masked),
			listed: read.Table.Column(ref.Column) != nil || governed.Named,
		})
	}
	return found
}
