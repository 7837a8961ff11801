package python

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/hole"
)

// A str is a string, in pieces that remember where they were written. It never changes.
type str struct {
	pieces []piece
	// size counts the bytes and the pieces of all its branches.
	size int
}

// A piece is text, the mark of a hole, or a group.
type piece struct {
	text string
	at   place
	// via is where another module last put it into a string.
	via place
	// verbatim is set when the text is the source's own.
	verbatim, isHole bool
	group            *group
}

// A group holds strings that are there only under their guards.
type group struct {
	items []item
	// separator stands between those that are there. If it is nil, just one of them is.
	separator *str
	size      int
}

// maxTextSize bounds a string. A larger one is unknown.
const maxTextSize = 4 << 20

// pieceSize is what a piece counts for, besides its text.
const pieceSize = 256

func newStr(pieces ...piece) *str {
	s := &str{pieces: pieces}
	for _, p := range pieces {
		s.size += pieceSize + len(p.text)
		if p.group != nil {
			s.size += p.group.size
		}
	}
	if s.size > maxTextSize {
		return holeAt(s.start(), false)
	}
	return s
}

// start returns the place of the first piece.
func (s *str) start() place {
	for _, p := range s.pieces {
		if p.group == nil {
			return p.at
		}
		for _, one := range p.group.items {
			if at := one.value.(*str).start(); at.module != nil {
				return at
			}
		}
	}
	return place{}
}

// written returns text that the code at a place stands for.
func written(text string, at place) *str { return newStr(piece{text: text, at: at}) }

func holeAt(at place, isScalar bool) *str {
	if isScalar {
		return newStr(piece{text: hole.Value, at: at, isHole: true})
	}
	return newStr(piece{text: hole.Unknown, at: at, isHole: true})
}

func concat(parts ...*str) *str {
	var pieces []piece
	size := 0
	for _, part := range parts {
		size += part.size
		if size > maxTextSize {
			return holeAt(part.start(), false)
		}
		pieces = append(pieces, part.pieces...)
	}
	return &str{pieces: pieces, size: size}
}

func grouped(items []item, separator *str) piece {
	g := &group{items: items, separator: separator}
	for _, one := range items {
		g.size += one.value.(*str).size
		if separator != nil {
			g.size += separator.size
		}
	}
	return piece{group: g}
}

// mergeText returns one of several strings. What they start with is kept once, so that
// a query which grows under each of many tests does not double each time.
func mergeText(items []item) *str {
	common := items[0].value.(*str).pieces
	for _, one := range items[1:] {
		pieces := one.value.(*str).pieces
		n := 0
		for n < min(len(common), len(pieces)) && common[n] == pieces[n] {
			n++
		}
		common = common[:n]
	}
	rests := make([]item, len(items))
	for i, one := range items {
		rests[i] = item{one.when, newStr(one.value.(*str).pieces[len(common):]...)}
	}
	return newStr(append(slices.Clip(common), grouped(rests, nil))...)
}

// known returns the string's text, if it has no hole and no branch.
func (s *str) known() (string, bool) {
	if slices.ContainsFunc(s.pieces, func(p piece) bool { return p.isHole || p.group != nil }) {
		return "", false
	}
	return s.sample(), true
}

// sample returns one text that the string may have, with marks for its holes.
func (s *str) sample() string {
	if len(s.pieces) == 1 && s.pieces[0].group == nil {
		return s.pieces[0].text
	}
	var text strings.Builder
	for _, p := range s.flatten(nil, nil) {
		text.WriteString(p.text)
	}
	return text.String()
}

func knownText(v value) (string, bool) {
	if s, ok := v.(*str); ok {
		return s.known()
	}
	return "", false
}

// toText returns a value as it is printed by the code at a place.
func toText(v value, at place) *str {
	switch v := v.(type) {
	case *str:
		return v.through(at)
	case constant:
		return written(string(v), at)
	case *unknown:
		return holeAt(at, v.isScalar)
	case *choice:
		var items []item
		for _, one := range v.items {
			if one.value != none { // code tests for None before it prints
				items = append(items, item{one.when, toText(one.value, at)})
			}
		}
		if len(items) > 0 {
			return mergeText(items)
		}
	case *list:
		if v.isTuple { // as in "IN {ids}"
			return holeAt(at, true)
		}
	}
	return holeAt(at, false)
}

// through notes that the code at a place has put the string into another.
// A name that is not wholly known moves there, so that its hole is reported in the query.
func (s *str) through(at place) *str {
	isForeign := func(p piece) bool { return p.group == nil && p.at.module != at.module }
	isName := slices.ContainsFunc(s.pieces, func(p piece) bool { return p.isHole }) &&
		!slices.ContainsFunc(s.pieces, func(p piece) bool { return p.group != nil || strings.ContainsAny(p.text, " \n") })
	if !isName && !slices.ContainsFunc(s.pieces, isForeign) {
		return s
	}
	pieces := slices.Clone(s.pieces)
	for i, p := range pieces {
		if isName {
			pieces[i] = piece{text: p.text, at: at, isHole: p.isHole}
		} else if isForeign(p) {
			pieces[i].via = at
		}
	}
	return &str{pieces: pieces, size: s.size}
}

// slice returns a part of a piece of text.
func (p piece) slice(start, end int) piece {
	if p.verbatim {
		p.at.End = p.at.Start + end
		p.at.Start += start
	}
	p.text = p.text[start:end]
	return p
}

// cut returns the part of a run of text between two offsets.
func cut(run []piece, start, end int) []piece {
	var part []piece
	for _, p := range run {
		if end <= 0 {
			break
		}
		if start < len(p.text) {
			part = append(part, p.slice(max(start, 0), min(end, len(p.text))))
		}
		start -= len(p.text)
		end -= len(p.text)
	}
	return part
}

// A match is a part of a text, and the function that gives what takes its place.
type match struct {
	start, end int
	with       func(at place) *str
}

// substitute replaces what find matches in each run of known text, in every branch. Matches are in order.
func (s *str) substitute(find func(text string) []match) *str {
	var out []piece
	size := 0
	for rest := s.pieces; len(rest) > 0; {
		if p := rest[0]; p.isHole || p.group != nil {
			out = append(out, p.substituteGroup(find))
			rest = rest[1:]
			continue
		}
		n := slices.IndexFunc(rest, func(p piece) bool { return p.isHole || p.group != nil })
		if n < 0 {
			n = len(rest)
		}
		run := cursor{pieces: rest[:n]}
		rest = rest[n:]
		text := (&str{pieces: run.pieces}).sample()
		for _, m := range find(text) {
			out = append(out, run.take(m.start)...)
			matched := run.take(m.end)
			at := matched[0].at
			if last := matched[len(matched)-1].at; last.module == at.module && last.End > at.End {
				at.End = last.End
			}
			with := m.with(at)
			size += with.size
			if size > maxTextSize {
				return holeAt(at, false)
			}
			out = append(out, with.pieces...)
		}
		out = append(out, run.take(len(text))...)
	}
	return newStr(out...)
}

func (p piece) substituteGroup(find func(text string) []match) piece {
	if p.group == nil {
		return p
	}
	items := make([]item, len(p.group.items))
	for i, one := range p.group.items {
		items[i] = item{one.when, one.value.(*str).substitute(find)}
	}
	return grouped(items, p.group.separator)
}

// A cursor moves through a run of pieces.
type cursor struct {
	pieces []piece
	// offset is how far it has come, and used how much of that is in the first piece.
	offset, used int
}

// take returns the pieces up to an offset.
func (c *cursor) take(end int) []piece {
	var taken []piece
	for c.offset < end {
		p := c.pieces[0]
		size := min(len(p.text)-c.used, end-c.offset)
		taken = append(taken, p.slice(c.used, c.used+size))
		c.offset += size
		c.used += size
		if c.used == len(p.text) {
			c.pieces = c.pieces[1:]
			c.used = 0
		}
	}
	return taken
}
