package jinja

import "slices"

// A list that is only partly known has no known order or length, so what a template takes from
// it by position could be any item. Separators, as in {{ ',' if not loop.last }}, drop no item.

// An openLoop is a for whose body is being parsed.
type openLoop struct {
	own map[string]bool // its target, and what its body has set
	mentions
}

// mentions counts what a piece of a loop's body holds.
type mentions struct {
	item, position, jump int
}

// noteVariable counts a mention of name in the loops that it belongs to.
func (p *parser) noteVariable(name string) {
	for i := range p.loops {
		if l := &p.loops[i]; l.own[name] {
			l.item++
		} else if name == "loop" && i == len(p.loops)-1 {
			l.position++
		}
	}
}

// watch runs parse, and returns what it met of the innermost loop.
func (p *parser) watch(parse func()) mentions {
	n := len(p.loops)
	if n == 0 {
		parse()
		return mentions{}
	}
	before := p.loops[n-1].mentions
	parse()
	after := p.loops[n-1].mentions
	return mentions{after.item - before.item, after.position - before.position, after.jump - before.jump}
}

// dropsItem reports whether one of the arms of a test on the position leaves the item out.
func dropsItem(arm mentions, arms ...mentions) bool {
	return arm.jump > 0 || arm.item == 0 && slices.ContainsFunc(arms, func(other mentions) bool { return other.item > 0 })
}

// dropByPosition stops the render if the innermost loop cannot know which item it is leaving out.
func (s *State) dropByPosition() {
	if o, ok := s.lookup("loop").(*Object); ok {
		if c, ok := o.Data.(*cursor); ok && c.vague {
			e := s.newError("it picks items by their position in a list that only a real run has")
			e.Unordered = true
			panic(e)
		}
	}
}

// isVague reports whether the order and the length of a list are not known.
func isVague(v Value) bool {
	switch v := v.(type) {
	case *List:
		return endsInOthers(v.Items)
	case *Unknown:
		return v.Guess == nil
	}
	return false
}

// pickedItem is v[i] for a position that the template names, as opposed to one that walks the list.
func pickedItem(v, item Value) Value {
	if l, ok := v.(*List); ok && endsInOthers(l.Items) {
		return anyColumn()
	}
	return item
}

func anyColumn() *Unknown { return &Unknown{Name: "a column that is picked by its position"} }
