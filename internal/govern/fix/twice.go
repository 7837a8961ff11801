package fix

import (
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// This file holds the part of a review that keeps a value from being masked twice.

// masksTwice finds a mask that is over or under a new one.
func (r *review) masksTwice() string {
	if r.opts.Drop {
		return ""
	}
	for _, i := range r.marked.from(r.index) {
		if i != r.index && !slices.ContainsFunc(r.marked.facts(i).Mentions, func(m resolver.Mention) bool { return slices.ContainsFunc(m.Sources, isMarked) }) {
			continue
		}
		t := r.markedTree(i)
		for _, n := range t.nodes {
			call, ok := n.(*syntax.Call)
			if !ok {
				continue
			}
			name := call.Name.Last().Key
			if isMarker(name) && r.hidesMasked(t, call) {
				return "some of its values are masked already, and would be masked twice"
			}
			if (isMarker(name) || r.masks[name]) && slices.ContainsFunc(call.Args, func(arg syntax.Expr) bool { return t.holdsMarked(arg) }) {
				return r.lineOf(i) + " masks the value too, so it would be masked twice"
			}
		}
	}
	return r.alreadyMasked()
}

// hidesMasked reports whether any value under a new mask has been through a mask before.
func (r *review) hidesMasked(t *tree, marker *syntax.Call) bool {
	return contains(marker, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok && r.masks[call.Name.Last().Key] {
			return true
		}
		for _, m := range t.mentions[n] {
			for _, source := range m.Sources {
				if r.masks.hide(&source) || slices.ContainsFunc(lineage.New(r.catalog).Upstream(source), func(up lineage.Upstream) bool { return r.masks.hide(&up.Read) }) {
					return true
				}
			}
		}
		return false
	})
}

// alreadyMasked finds SQL that stores masked values in a column that is about to be masked.
func (r *review) alreadyMasked() string {
	for _, m := range r.markedTree(r.index).underMarkers() {
		for _, source := range m.Sources {
			if source.Use != resolver.UseOutput {
				continue
			}
			column := source.Ref().Fold()
			twice := func(where string) string {
				return fmt.Sprintf("%s stores masked values in %s.%s, which would be masked twice", where, source.Table.Name, source.Column)
			}
			if i, ok := r.maskedWrites()[column]; ok && i != r.index {
				return twice(r.lineOf(i))
			}
			if r.opts.Quick {
				continue
			}
			if reason := r.opts.Project.writer(column, r.opts.Path, twice); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// underMarkers returns the mentions that the new masks are put around.
func (t *tree) underMarkers() (all []*resolver.Mention) {
	for _, n := range t.nodes {
		if isMarkerCall(n) {
			all = append(all, t.inside(n)...)
		}
	}
	return all
}

// mayHideMasked covers what hidesMasked cannot see. A new mask must not be over a column that also holds
// other values: a mask that is not a value's first function, one of a constant, or one that is stored.
func (r *review) mayHideMasked() bool {
	computed := func(read resolver.Read) bool { return read.Use == resolver.UseOutput && read.Function != "" }
	t := r.markedTree(r.index)
	for _, m := range t.underMarkers() {
		for _, source := range m.Sources {
			if computed(source) || source.Use == resolver.UseOutput && len(m.Sources) > 1 && !r.unmasked[source.Ref().Fold()] {
				return true
			}
			if slices.ContainsFunc(lineage.New(r.catalog).Upstream(source), func(up lineage.Upstream) bool { return computed(up.Read) }) {
				return true
			}
		}
	}
	return slices.ContainsFunc(r.marked.indexes[:r.marked.position(r.index)+1], r.masksConstant) && t.masksIndirectly()
}

// masksIndirectly reports whether a new mask is in a block that reads anything but stored tables.
func (t *tree) masksIndirectly() bool {
	stored := map[parser.Span]bool{}
	for _, access := range t.facts.Tables {
		stored[access.Span] = true
	}
	indirect := func(n syntax.Node) bool {
		table, ok := n.(syntax.Table)
		return ok && !is[*syntax.Joined](table) && !stored[parser.Span(table.Pos())]
	}
	return slices.ContainsFunc(t.nodes, func(n syntax.Node) bool {
		block, ok := n.(*syntax.Select)
		return ok && slices.ContainsFunc(block.Items, func(item syntax.SelectItem) bool { return contains(item.Expr, isMarkerCall) }) &&
			slices.ContainsFunc(block.From, func(from syntax.Table) bool { return contains(from, indirect) })
	})
}

// masksConstant reports whether a statement hands on the mask of a value that comes from no column.
func (r *review) masksConstant(i int) bool {
	isMask := func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		return ok && r.masks[call.Name.Last().Key]
	}
	if !contains(rootOf(r.marked.statement(i)), isMask) {
		return false
	}
	t := r.markedTree(i)
	hasColumn := func(m *resolver.Mention) bool {
		return slices.ContainsFunc(m.Sources, func(source resolver.Read) bool { return source.Use == resolver.UseOutput })
	}
	return slices.ContainsFunc(t.nodes, func(n syntax.Node) bool {
		handedOn := t.items[n] != nil && (i != r.index || t.consumer(t.parent[n]) != nil)
		return handedOn && contains(n, func(n syntax.Node) bool { return isMask(n) && !slices.ContainsFunc(t.inside(n), hasColumn) })
	})
}
