package fix

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
)

// maskLate masks a column where it leaves the statement, so that joins, filters and groups still see the raw value.
func (p *plan) maskLate(g *goal) bool {
	masked := map[slot]bool{}
	for _, n := range p.nodes {
		for _, m := range p.mentions[n] {
			if g.raw(m) == nil {
				continue
			}
			s := p.siteOf(n.(syntax.Expr), g.text())
			if s.role != returned && (s.role != handedOn || !s.changed || !g.text()) {
				continue
			}
			if p.groupsByExpression(s, g) {
				if s.changed {
					return false // the item is a list or the like, which a mask does not take
				}
				s.inner = s.outer
			}
			if !p.mask(n, m, s, g, masked) {
				return false
			}
		}
	}
	for _, block := range p.nodes {
		if block, ok := block.(*syntax.Select); ok && !p.keepKeys(block, g, masked) {
			return false
		}
	}
	return p.typesAgree(g, masked)
}

// mask wraps one mention, and notes the result column that it is in.
func (p *plan) mask(n syntax.Node, m *resolver.Mention, s site, g *goal, masked map[slot]bool) bool {
	p.warn(s.caution)
	if !g.givesText && s.inner != s.outer {
		p.warn("the mask does not give text, which the expression around it may need")
	}
	if star, ok := n.(*syntax.Star); ok {
		masked[slot{p.items[star], m}] = true
		return p.items[star] != nil && p.changeStar(star, m, g)
	}
	masked[slot{item: p.items[s.outer]}] = true
	return p.wrap(s.inner, g)
}

// groupsByExpression reports whether an item's block groups by more than the bare column.
// The item must then keep that expression whole, for the engine to match it with the key.
func (p *plan) groupsByExpression(s site, g *goal) bool {
	block, ok := p.parent[s.outer].(*syntax.Select)
	if !ok || len(block.GroupBy) == 0 || s.inner == s.outer || s.aggregated {
		return false
	}
	slots, _ := p.slots(block)
	own := slot{item: p.items[s.outer]}
	return slices.ContainsFunc(groupKeys(block.GroupBy), func(key syntax.Expr) bool {
		if g.allows(resolver.UseGroup) && p.refersTo(key, own.key(), slices.Index(slots, own)+1) {
			return true
		}
		_, bare := key.(*syntax.ColumnRef)
		return !bare && p.holds(key, g) && !strings.EqualFold(p.source(key.Pos()), p.source(s.inner.Pos()))
	})
}

// groupKeys opens ROLLUP, CUBE and GROUPING SETS.
func groupKeys(keys []syntax.Expr) (all []syntax.Expr) {
	for _, key := range keys {
		if op, ok := key.(*syntax.Op); ok && (op.Op == syntax.OpList || op.Op == syntax.OpTuple) {
			all = append(all, groupKeys(op.Args)...)
		} else {
			all = append(all, key)
		}
	}
	return all
}

// keepKeys points the keys that name a masked result column back at the raw value, where the policy allows that.
func (p *plan) keepKeys(block *syntax.Select, g *goal, masked map[slot]bool) bool {
	order := p.orderOf(block)
	if len(order)+len(block.GroupBy)+len(block.DistinctOn) == 0 {
		return true
	}
	slots, placed := p.slots(block)
	for i, s := range slots {
		if !masked[s] {
			continue
		}
		name := g.nameIn(s.column, p.dialect)
		position := 0
		if i < placed {
			position = i + 1
		}
		key := s.key()
		if key == resolver.AnyColumn {
			key = bareName(name)
		}
		var keys []syntax.Expr
		if g.allows(resolver.UseGroup) {
			keys = groupKeys(block.GroupBy)
		}
		switch {
		case block.Distinct: // it can be ordered only by what it returns
			if slices.ContainsFunc(order, func(e syntax.Expr) bool { return p.holds(e, g) && !p.refersTo(e, key, position) }) {
				return false
			}
		case g.allows(resolver.UseOrder) && (len(block.DistinctOn) == 0 || g.allows(resolver.UseGroup)):
			keys = slices.Concat(keys, order, block.DistinctOn)
		}
		for _, e := range keys {
			if p.refersTo(e, key, position) {
				p.keys[e] = p.original(s, name)
			}
		}
	}
	return true
}

// maskEarly masks a column wherever the statement first names it, for when its other uses break the rule too.
func (p *plan) maskEarly(g *goal) bool {
	masked, text := map[slot]bool{}, g.text()
	for _, n := range p.nodes {
		for _, m := range p.mentions[n] {
			source := g.raw(m)
			if source == nil {
				continue
			}
			s := p.siteOf(n.(syntax.Expr), text)
			first := source.Span == m.Span
			_, isStar := n.(*syntax.Star)
			ok := true
			switch {
			case first && len(source.Also) > 0 || slices.Contains(source.Also, m.Span):
				return false // some of its values would be masked twice
			case isStar && first && s.role != returned:
			case !first:
				ok = p.takesMasked(n, m, s, g, masked)
			case s.role == computed:
				ok = !p.grouped(n)
			case s.role == counted && !g.breaks(resolver.UseCount, resolver.UseFilter):
			case s.role == tested && !g.breaks(resolver.UseCount, resolver.UseFilter) && !p.grouped(n):
			case s.role == compared && !g.breaks(resolver.UseFilter, resolver.UseJoin) && !p.grouped(n):
			default:
				ok = p.mask(n, m, s, g, masked) && (s.role != compared || p.maskOthers(s, g))
			}
			if !ok {
				return false
			}
		}
	}
	return p.typesAgree(g, masked) && (text || !p.joinsByName())
}

// takesMasked reports whether a later mention still makes sense once its value is masked.
func (p *plan) takesMasked(n syntax.Node, m *resolver.Mention, s site, g *goal, masked map[slot]bool) bool {
	p.warn(s.caution)
	if star, ok := n.(*syntax.Star); ok {
		masked[slot{p.items[star], m}] = true
		return true
	}
	masked[slot{item: p.items[s.outer]}] = true
	if call, ok := s.inner.(*syntax.Call); ok && !g.text() && len(call.Args) > 1 {
		return false // coalesce would mix the mask with values of the old type
	}
	return s.role != computed && (s.role != compared || p.maskOthers(s, g))
}

// maskOthers masks what a masked value is compared with, so that equal things stay equal.
func (p *plan) maskOthers(s site, g *goal) bool {
	for _, other := range p.parent[s.inner].(*syntax.Op).Args {
		if !p.holds(other, g) && !p.wrap(other, g) {
			return false
		}
	}
	return true
}

func (p *plan) joinsByName() bool {
	return slices.ContainsFunc(p.nodes, func(n syntax.Node) bool {
		joined, ok := n.(*syntax.Joined)
		return ok && slices.ContainsFunc(joined.Joins, func(j syntax.Join) bool { return j.Natural || len(j.Using) > 0 })
	})
}

// typesAgree reports whether masked values fit the columns that they are written to, and the other arms of set operations.
func (p *plan) typesAgree(g *goal, masked map[slot]bool) bool {
	for _, w := range p.facts.Writes {
		target := w.Table.Column(w.Name)
		if target == nil || target.Type == "" || !slices.ContainsFunc(w.Sources, func(s resolver.Read) bool { return s.Use == resolver.UseOutput && g.is(&s) }) {
			continue
		}
		if g.givesText && !IsText(target.Type) {
			return false
		}
	}
	return g.text() || !slices.ContainsFunc(p.nodes, func(n syntax.Node) bool {
		_, isSet := n.(*syntax.SetOp)
		return isSet && !p.armsAgree(n, masked)
	})
}

// armsAgree reports whether each position is masked in every arm, or in none.
func (p *plan) armsAgree(set syntax.Node, masked map[slot]bool) bool {
	var first []bool
	byName := setByName(set)
	for i, block := range arms(set) {
		slots, _ := p.slots(block)
		var own []bool
		for at, s := range slots {
			literal, ok := s.item.Expr.(*syntax.Literal)
			own = append(own, masked[s] || ok && literal.Kind == syntax.Null && at < len(first) && first[at])
		}
		switch {
		case byName && slices.Contains(own, true):
			p.warn("the mask changes the column's type, which the other side of a set operation may not match")
		case i == 0:
			first = own
		case !slices.Equal(first, own) && slices.Contains(slices.Concat(first, own), true):
			return false
		}
	}
	return true
}
