package audit

import (
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// governedColumns finds the governed columns behind reads, under one publication. It is safe for concurrent use.
type governedColumns struct {
	publication *evaluator.Publication
	// memos holds a *readMemo for each goroutine, so that none waits for another.
	memos sync.Pool
}

// A readMemo holds what lies behind some reads of the catalog's columns.
type readMemo struct {
	known map[simpleRead][]columnRead
}

// maxMemo bounds a readMemo, since a history can name any number of functions.
const maxMemo = 20_000

// A simpleRead is a use of a whole column, as it is or through a function, which nearly all reads are.
type simpleRead struct {
	table               *resolver.Table
	column, function    string
	use                 resolver.Use
	derived, aggregated bool
}

// eachBehind gives visit the governed columns that each of some reads takes. It must not change them.
func (g *governedColumns) eachBehind(reads []resolver.Read, visit func([]columnRead)) {
	memo, _ := g.memos.Get().(*readMemo)
	if memo == nil || len(memo.known) > maxMemo {
		memo = &readMemo{known: map[simpleRead][]columnRead{}}
	}
	defer g.memos.Put(memo)
	for i := range reads {
		if read := &reads[i]; read.Use != resolver.UseUnused {
			visit(g.behind(read, memo))
		}
	}
}

func (g *governedColumns) behind(read *resolver.Read, memo *readMemo) []columnRead {
	if read.Transform != (resolver.Transform{Function: read.Function, Derived: read.Derived, Aggregated: read.Aggregated}) {
		return g.find(read)
	}
	key := simpleRead{read.Table, read.Column, read.Function, read.Use, read.Derived, read.Aggregated}
	found, ok := memo.known[key]
	if ok {
		return found
	}
	found = g.find(read)
	if !read.Table.Unlisted && read.Table.Column(read.Column) != nil && g.publication.Catalog().Table(read.Ref()) == read.Table {
		key.function = strings.Clone(key.function) // so that it does not keep the statement's text
		memo.known[key] = found
	}
	return found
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
