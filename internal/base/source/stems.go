package source

import (
	"slices"
	"strings"
)

// Stems are some strings to look for in a text all at once, in any letter case. One pass takes
// under a nanosecond a byte, so they serve to rule out a slower reading of a text that cannot need it.
type Stems struct {
	// byPiece files each stem under the hashes of the pieces at its first offsets. It holds 1 + a place in lists, or 0.
	byPiece [1 << hashBits]uint8
	lists   [][]placedStem
	// step is how far apart the pieces of a text are tried: 2, unless a stem is only one piece long.
	step int
}

// A placedStem is a stem with the offset in it of a piece.
type placedStem struct {
	stem   string
	offset int
}

const (
	pieceSize = 3
	hashBits  = 12
)

// NewStems takes at most a hundred stems of ASCII, each of three bytes or more.
func NewStems(stems ...string) *Stems {
	s := &Stems{step: 2}
	if slices.ContainsFunc(stems, func(stem string) bool { return len(stem) == pieceSize }) {
		s.step = 1
	}
	for _, stem := range stems {
		for offset := range s.step {
			slot := &s.byPiece[hashPiece(stem[offset:]+" ")]
			if *slot == 0 {
				s.lists = append(s.lists, nil)
				*slot = uint8(len(s.lists))
			}
			s.lists[*slot-1] = append(s.lists[*slot-1], placedStem{stem, offset})
		}
	}
	return s
}

// hashPiece hashes the first three bytes of a text, without the bit that tells a capital. It loads four at once.
func hashPiece(text string) uint32 {
	word := uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
	return (word & 0xdfdfdf) * 0x9e3779b1 >> (32 - hashBits)
}

// In reports whether a text has any of the stems.
func (s *Stems) In(text string) bool {
	return s.Match(text, func(Span) bool { return true })
}

// Match reports whether a text has any of the stems at a place that counts.
func (s *Stems) Match(text string, counts func(Span) bool) bool {
	for at := s.next(text, 0); at+pieceSize <= len(text); at = s.next(text, at+s.step) {
		piece := text[at:]
		if len(piece) == pieceSize {
			piece += " "
		}
		slot := s.byPiece[hashPiece(piece)]
		if slot == 0 {
			continue
		}
		for _, placed := range s.lists[slot-1] {
			start := at - placed.offset
			end := start + len(placed.stem)
			if start >= 0 && end <= len(text) && strings.EqualFold(text[start:end], placed.stem) && counts(Span{Start: start, End: end}) {
				return true
			}
		}
	}
	return false
}

// next passes the pieces that are in no stem. It stops short of the last, which has no fourth byte.
func (s *Stems) next(text string, at int) int {
	step := s.step
	for at+pieceSize < len(text) && s.byPiece[hashPiece(text[at:at+pieceSize+1])] == 0 {
		at += step
	}
	return at
}
