package jinja

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// A list that is only partly known has no known order or length, so an item that a template takes from it by position
// could be any item. The code here stops such a render. It must not stop one that uses the position only to place
// separators, as in {{ ',' if not loop.last }}, so the parser works out which of the two a test on the position does.

// An openLoop is a for whose body is being parsed.
type openLoop struct {
	own map[string]bool // its target, and what its body has set
	usage
}

// usage counts what a part of a loop's body uses.
type usage struct {
	item     int // the loop's target, or a variable that its body sets
	position int // the variable loop
	jump     int // break and continue
}

// An arm is one branch of an if statement or of a conditional expression.
type arm struct {
	usage
	text string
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

// usageSoFar returns the counts of the innermost loop so far.
func (p *parser) usageSoFar() usage {
	if len(p.loops) == 0 {
		return usage{}
	}
	return p.loops[len(p.loops)-1].usage
}

// usageSince returns how far the innermost loop's counts have grown from before.
func (p *parser) usageSince(before usage) usage {
	now := p.usageSoFar()
	return usage{item: now.item - before.item, position: now.position - before.position, jump: now.jump - before.jump}
}

// A positionUse says how the arms of a test on the loop's position differ.
type positionUse uint8

const (
	placesSeparators positionUse = iota // they differ only in what they put between the items
	changesItem                         // they do different things to the item
	dropsItem                           // one of them leaves the item out
)

// positionUse compares one arm of a test on the position with all of them.
func (a arm) positionUse(arms ...arm) positionUse {
	uses := func(other arm) bool { return other.item > 0 }
	treatsDifferently := func(other arm) bool { return uses(other) && !slices.Equal(a.words(), other.words()) }
	switch {
	case a.jump > 0, !uses(a) && slices.ContainsFunc(arms, uses):
		return dropsItem
	case slices.ContainsFunc(arms, treatsDifferently):
		return changesItem
	}
	return placesSeparators
}

// words returns the arm's words, less those that only join the items of a list.
func (a arm) words() []string {
	words := strings.FieldsFunc(strings.ToLower(a.text), func(r rune) bool { return r < 0x80 && !isWord(byte(r)) })
	return slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"select", "with", "where", "on", "and", "or", "union", "all", "distinct", "n"}, word)
	})
}

// checkPositionUse stops the render if the innermost loop cannot know which item has which position.
func (s *State) checkPositionUse(r positionUse) {
	c, inLoop := s.lookup("loop", nil).(*loopVariable)
	if inLoop && (s.isPartlyKnown(c.over) || (r == dropsItem && s.hasNoOrder(c.over))) {
		s.failUnordered()
	}
}

// NeedOrder stops the render unless it is known which item of v has which position.
func (s *State) NeedOrder(v Value) {
	if s.hasNoOrder(v) {
		s.failUnordered()
	}
}

func (s *State) failUnordered() {
	e := s.newError("it picks items by their position in a list that only a real run has")
	e.Unordered = true
	panic(e)
}

// hasNoOrder reports whether only a real run could tell the order of v's items.
func (s *State) hasNoOrder(v Value) bool {
	if u, ok := v.(*Unknown); ok {
		return u.Guess == nil
	}
	return hasRandomOrder(v) || s.isPartlyKnown(v)
}

func hasRandomOrder(v Value) bool {
	switch v := v.(type) {
	case *List:
		return v.unordered && len(v.Items) > 1
	case *Set:
		return v.hasRandomOrder()
	case *Iterator:
		return v.all != nil && hasRandomOrder(v.all)
	}
	return false
}

// isPartlyKnown reports whether v holds names, or columns, of which some are not known.
func (s *State) isPartlyKnown(v Value) bool {
	if !s.mayHoldOthers {
		return false
	}
	switch v := v.(type) {
	case *List:
		s.Charge(len(v.Items) / 16)
		return !v.tuple && slices.ContainsFunc(v.Items, standsForOthers)
	case *Iterator:
		return v.all != nil && s.isPartlyKnown(v.all)
	case *Dict:
		return v != nil && v.hasUnknownKey
	case *view:
		return s.isPartlyKnown(v.dict)
	case *Set:
		return v.members.hasUnknownKey
	}
	return false
}

func standsForOthers(v Value) bool {
	switch v := v.(type) {
	case string:
		return isOthers(strings.Trim(v, "\"`"))
	case *Object:
		name, _ := v.Data.(string)
		return isOthers(name)
	}
	return false
}

// Open says that Others is about to be handed to the template. Until then, no list is searched for it.
func (s *State) Open() { s.mayHoldOthers = true }

// length is the filter of that name. Of what is only partly known, it is known only to be above zero.
func (s *State) length(v Value) Value {
	n, ok := s.size(v)
	if !ok {
		s.Fail("%s has no length", typeName(v))
	}
	text, _ := v.(string)
	if !s.isPartlyKnown(v) && !holdsUnknown(text) && placeholderIn(text) == "" && !s.IsApproximate(text) {
		return n
	}
	name := fmt.Sprintf("a length that only a real run has (%08x)", crc32.ChecksumIEEE([]byte(s.Text(v))))
	u := &Unknown{Name: name, Text: Harmless, nonEmpty: true, isLength: true}
	if text == "" || s.IsApproximate(text) { // the items that a loop does meet, or the length of our wording
		u.Guess = n
	}
	return u
}

// knownLength replaces an unknown length by the number of items that are known. It returns any other value as it is.
func knownLength(v Value) Value {
	if u, ok := v.(*Unknown); ok && u.isLength {
		return guessOf(u)
	}
	return v
}

// pickedItem is v[i] for a position that the template names, as opposed to one that walks the list.
func (s *State) pickedItem(v, item Value) Value {
	switch v.(type) {
	case *List, *Iterator, *Set:
		if s.hasNoOrder(v) {
			return anyColumn()
		}
	}
	return item
}

func anyColumn() *Unknown { return &Unknown{Name: "a column that is picked by its position"} }
