package jinja

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// A list that is only partly known has no known order or length, so what a template takes from
// it by position could be any item. Separators, as in {{ ',' if not loop.last }}, treat all items alike.

// An openLoop is a for whose body is being parsed.
type openLoop struct {
	own map[string]bool // its target, and what its body has set
	mentions
}

// mentions counts what a piece of a loop's body holds.
type mentions struct {
	item, position, jump int
}

// An arm is one side of a test.
type arm struct {
	mentions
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

// mentioned returns the counts of the innermost loop so far.
func (p *parser) mentioned() mentions {
	if len(p.loops) == 0 {
		return mentions{}
	}
	return p.loops[len(p.loops)-1].mentions
}

// since returns what the innermost loop has met after before.
func (p *parser) since(before mentions) mentions {
	now := p.mentioned()
	return mentions{now.item - before.item, now.position - before.position, now.jump - before.jump}
}

// A reliance says how the arms of a test on the loop's position differ.
type reliance uint8

const (
	separates reliance = iota // only in what they put between the items
	differs                   // in what they do to the item
	drops                     // one leaves the item out
)

// reliance compares one arm of a test on the position with all of them.
func (a arm) reliance(arms ...arm) reliance {
	uses := func(other arm) bool { return other.item > 0 }
	switch {
	case a.jump > 0, !uses(a) && slices.ContainsFunc(arms, uses):
		return drops
	case slices.ContainsFunc(arms, func(other arm) bool { return uses(other) && !slices.Equal(a.words(), other.words()) }):
		return differs
	}
	return separates
}

// words returns the arm's words, less those that only join the items of a list.
func (a arm) words() []string {
	words := strings.FieldsFunc(strings.ToLower(a.text), func(r rune) bool { return r < 0x80 && !isWord(byte(r)) })
	return slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"select", "with", "where", "on", "and", "or", "union", "all", "distinct", "n"}, word)
	})
}

// checkReliance stops the render if the innermost loop cannot know which item has which position.
func (s *State) checkReliance(r reliance) {
	c, inLoop := s.lookup("loop", nil).(*cursor)
	if inLoop && (s.isOpen(c.over) || r == drops && s.hasNoOrder(c.over)) {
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
	return isShuffled(v) || s.isOpen(v)
}

func isShuffled(v Value) bool {
	switch v := v.(type) {
	case *List:
		return v.shuffled && len(v.Items) > 1
	case *Set:
		return v.shuffled()
	case *Iterator:
		return v.all != nil && isShuffled(v.all)
	}
	return false
}

// isOpen reports whether v holds names, or columns, of which some are not known.
func (s *State) isOpen(v Value) bool {
	if !s.open {
		return false
	}
	switch v := v.(type) {
	case *List:
		s.Charge(len(v.Items) / 16)
		return !v.tuple && slices.ContainsFunc(v.Items, standsForOthers)
	case *Iterator:
		return v.all != nil && s.isOpen(v.all)
	case *Dict:
		return v != nil && v.open
	case *view:
		return s.isOpen(v.dict)
	case *Set:
		return v.members.open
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
func (s *State) Open() { s.open = true }

// length is the filter of that name. Of what is only partly known, it is known only to be above zero.
func (s *State) length(v Value) Value {
	n, ok := s.size(v)
	if !ok {
		s.Fail("%s has no length", describe(v))
	}
	text, _ := v.(string)
	if !s.isOpen(v) && !holdsUnknown(text) && placeholderIn(text) == "" {
		return n
	}
	name := fmt.Sprintf("a length that only a real run has (%08x)", crc32.ChecksumIEEE([]byte(s.Text(v))))
	u := &Unknown{Name: name, Text: Harmless, filled: true, counted: true}
	if text == "" { // the items that a loop does meet
		u.Guess = n
	}
	return u
}

// counted returns a length as it is for the items that a loop does meet, and any other value as it is.
func counted(v Value) Value {
	if u, ok := v.(*Unknown); ok && u.counted {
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
