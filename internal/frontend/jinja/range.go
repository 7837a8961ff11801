package jinja

import (
	"fmt"
	"math/big"
)

// An intRange is what range returns.
type intRange struct{ start, stop, step int }

func (r intRange) size() int {
	if r.step < 0 {
		return max(0, (r.start-r.stop-r.step-1)/-r.step)
	}
	return max(0, (r.stop-r.start+r.step-1)/r.step)
}

// normal returns one range for all that have the same items.
func (r intRange) normal() intRange {
	switch r.size() {
	case 0:
		return intRange{start: 0, stop: 0, step: 1}
	case 1:
		return intRange{start: r.start, stop: r.start + 1, step: 1}
	}
	return intRange{start: r.start, stop: r.start + r.size()*r.step, step: r.step}
}

func (r intRange) items() []Value {
	items := make([]Value, r.size())
	for i := range items {
		items[i] = r.start + i*r.step
	}
	return items
}

func (r intRange) walk() Next {
	i := -1
	return func(*State) (Value, bool) {
		i++
		return r.start + i*r.step, i < r.size()
	}
}

func (r intRange) repr() string {
	if r.step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.start, r.stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.start, r.stop, r.step)
}

func rangeOf(s *State, a Args) Value {
	const largest = 1 << 40
	bounds := make([]int, len(a.Positional))
	for i, v := range a.Positional {
		if u := firstUnknown(guessOf(v)); u != nil {
			return u.derive(" range")
		}
		bounds[i] = s.Int(v)
		if _, huge := v.(*big.Int); huge || max(bounds[i], -bounds[i]) > largest {
			s.unsupported("a range of such large numbers")
		}
	}
	var r intRange
	switch len(bounds) {
	case 1:
		r = intRange{start: 0, stop: bounds[0], step: 1}
	case 2:
		r = intRange{start: bounds[0], stop: bounds[1], step: 1}
	case 3:
		r = intRange{start: bounds[0], stop: bounds[1], step: bounds[2]}
	default:
		s.Fail("range takes one to three numbers")
	}
	const longest = 100_000 // as in Jinja's sandbox
	if r.step == 0 {
		s.Fail("the step of a range cannot be zero")
	}
	if r.size() > longest {
		s.Fail("a range has more than %d items", longest)
	}
	return r
}
