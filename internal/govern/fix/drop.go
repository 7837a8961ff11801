package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// drop takes out of the result each column that breaks the goal's rule.
func (p *plan) drop(g *goal) bool {
	first := p.resultBlock()
	if first == nil {
		return false
	}
	blocks := arms(p.outermost(first))
	byName := setByName(p.outermost(first))
	if comparesWholeRows(p.outermost(first)) {
		p.warn(steerCaution(resolver.UseGroup))
	}
	slots, placed := p.slots(first)
	for i, s := range slots {
		if !p.breaks(s, g) {
			continue
		}
		for _, block := range blocks {
			own, ownPlaced := p.slots(block)
			if len(blocks) > 1 && (i >= placed || i >= ownPlaced) {
				return false
			}
			if byName && own[i].key() != s.key() || !p.dropSlot(block, own[i], i, g) {
				return false
			}
		}
	}
	return true
}

// comparesWholeRows reports whether each column of a block or a set operation has a say in which rows come back.
func comparesWholeRows(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Select:
		return n.Distinct && len(n.DistinctOn) == 0 || n.GroupByAll
	case *syntax.Query:
		return comparesWholeRows(n.Body)
	case *syntax.SetOp:
		return comparesWholeRows(n.First) || slices.ContainsFunc(n.Arms, func(arm syntax.SetArm) bool {
			return arm.Kind != syntax.Union || !arm.All || comparesWholeRows(arm.Body)
		})
	}
	return false
}

// resultBlock returns the block that names the statement's result columns, if nothing else counts on their number.
func (p *plan) resultBlock() syntax.Node {
	for _, n := range p.nodes {
		if create, ok := n.(*syntax.Create); ok && len(create.Columns) > 0 {
			return nil
		}
		if item := p.items[n]; item != nil && len(p.facts.Outputs) > 0 && parser.Span(item.Span) == p.facts.Outputs[0].Span {
			return p.parent[n]
		}
	}
	return nil
}

// breaks reports whether a result column has one of the goal's broken reads among its sources.
func (p *plan) breaks(s slot, g *goal) bool {
	for _, out := range p.facts.Outputs {
		if out.Span != parser.Span(s.item.Span) || s.column != nil && s.key() != resolver.Fold(out.Name) {
			continue
		}
		if s.column != nil && p.outermost(p.parent[s.item.Expr]) == p.parent[s.item.Expr] {
			out.Sources = s.column.Sources // two tables of a star may have a column of one name
		}
		for i := range out.Sources {
			source := &out.Sources[i]
			if g.is(source) && slices.ContainsFunc(g.broken, func(r *resolver.Read) bool { return r.Use == source.Use && r.Transform == source.Unplaced() }) {
				return true
			}
		}
	}
	return false
}

// scalars give one value for each row. Another function may be an aggregate, or give many rows, and then shapes the result.
const scalars = "lower upper trim btrim ltrim rtrim coalesce ifnull nvl isnull nullif iff if concat concat_ws left right substr substring " +
	"split_part replace regexp_replace length len initcap reverse lpad rpad to_char format date_trunc extract date_part year age round " + hashFunctions

// shapingCall returns the name of a function in e that may decide how many rows its block gives, or "".
func shapingCall(e syntax.Expr) (name string) {
	syntax.Walk(e, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok && name == "" && call.Over == nil && !among(call.Name.Last().Key, scalars) {
			name = call.Name.Last().Key
		}
		return !is[*syntax.Subquery](n)
	})
	return name
}

func (p *plan) dropSlot(block syntax.Node, s slot, index int, g *goal) bool {
	if name := shapingCall(s.item.Expr); name != "" && s.column == nil {
		p.warn("it could change which rows come back, since it drops a call of " + name)
	}
	if s.column != nil && !p.changeStar(s.item.Expr.(*syntax.Star), s.column, g) {
		return false
	}
	if s.key() != resolver.AnyColumn && !slices.Contains(p.dropped[block], index) {
		p.dropped[block] = append(p.dropped[block], index)
	}
	return true
}

// dropEdits removes the items that have no column left, and keeps the keys pointing at what they did.
func (p *plan) dropEdits(block syntax.Node) (edits []Edit, ok bool) {
	slots, placed := p.slots(block)
	stays := map[*syntax.SelectItem]bool{}
	for i, s := range slots {
		star, isStar := s.item.Expr.(*syntax.Star)
		stays[s.item] = stays[s.item] || !slices.Contains(p.dropped[block], i) || isStar && len(star.Replace) > 0
	}
	list, last := itemsOf(block), -1
	for i := range list {
		if stays[&list[i]] {
			last = i
		}
	}
	if last < 0 {
		return nil, false
	}
	var removed []syntax.Span
	for i := range list {
		if stays[&list[i]] {
			continue
		}
		// A comma that starts a line belongs to the item after it, and any other to the item before.
		comma := int32(-1)
		if i > 0 {
			comma = p.commaBetween(list[i-1].End, list[i].Start)
		}
		leads := comma >= 0 && p.startsLine(comma) && slices.ContainsFunc(list[:i], func(item syntax.SelectItem) bool { return stays[p.items[item.Expr]] })
		if i < last && !leads {
			comma = p.commaBetween(list[i].End, list[i+1].Start)
		}
		if comma < 0 {
			return nil, false
		}
		removed = append(removed, list[i].Span, syntax.Span{Start: comma, End: comma + 1})
	}
	for _, span := range p.withBlanks(removed) {
		edits = append(edits, replace(span, ""))
	}
	return edits, p.repointKeys(block, slots, placed)
}

func (p *plan) commaBetween(start, end int32) int32 {
	for _, comment := range append(slices.Clip(p.commentsIn(start, end)), syntax.Span{Start: end, End: end}) {
		if i := strings.IndexByte(p.text[start:max(start, comment.Start)], ','); i >= 0 {
			return start + int32(i)
		}
		start = comment.End
	}
	return -1
}

func (p *plan) startsLine(offset int32) bool {
	before := strings.TrimRight(p.text[:offset], " \t")
	return strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r")
}

// withBlanks widens removals so that they leave no empty line and no double space.
func (p *plan) withBlanks(spans []syntax.Span) (joined []syntax.Span) {
	slices.SortFunc(spans, func(a, b syntax.Span) int { return int(a.Start - b.Start) })
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && strings.TrimSpace(p.text[min(joined[last].End, span.Start):span.Start]) == "" {
			joined[last].End = span.End
		} else {
			joined = append(joined, span)
		}
	}
	for i := range joined {
		span := &joined[i]
		before := strings.TrimRight(p.text[:span.Start], " \t")
		after := strings.TrimLeft(p.text[span.End:], " \t")
		endsLine := strings.HasPrefix(after, "\n") || strings.HasPrefix(after, "\r")
		switch {
		case endsLine && p.startsLine(span.Start):
			span.Start = int32(len(before))
			span.End = int32(len(p.text) - len(strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n")))
		case endsLine:
			span.Start = int32(len(before))
		case len(before) < int(span.Start) || p.startsLine(span.Start):
			span.End = int32(len(p.text) - len(after))
		}
	}
	return joined
}

// repointKeys renumbers positions, and spells out the keys whose result column is gone.
func (p *plan) repointKeys(block syntax.Node, slots []slot, placed int) bool {
	top, gone := p.outermost(block), p.dropped[block]
	order := p.orderOf(block)
	if top != block && firstArm(top) == block {
		order = append(order, p.orderOf(top)...)
	}
	keys, restricted := order, top != block
	if s, ok := block.(*syntax.Select); ok {
		keys = slices.Concat(order, groupKeys(s.GroupBy), s.DistinctOn)
		restricted = restricted || s.Distinct
	}
	for _, key := range keys {
		position := ordinal(key)
		if position > placed {
			return false
		}
		if op, ok := key.(*syntax.Op); ok && op.Op == syntax.OpCollate && ordinal(op.Args[0]) > 0 || is[*syntax.Star](key) || contains(key, is[*syntax.Position]) {
			p.warn("the statement picks columns by their number")
		}
		if i := slices.IndexFunc(gone, func(i int) bool { return p.refersTo(key, slots[i].key(), i+1) }); i >= 0 {
			s := slots[gone[i]]
			if restricted && slices.Contains(order, key) { // it can be ordered only by what it returns
				return false
			}
			if is[*syntax.Literal](s.item.Expr) { // a constant is no key, or is read as a position
				return false
			}
			if s.column != nil {
				p.keys[key] = p.original(s, s.column.Name)
			} else if text := p.source(s.item.Expr.Pos()); text != p.source(key.Pos()) {
				p.keys[key] = text
			}
		} else if earlier := len(slices.DeleteFunc(slices.Clone(gone), func(i int) bool { return i+1 > position })); earlier > 0 {
			p.keys[key] = strconv.Itoa(position - earlier)
		}
	}
	return true
}
