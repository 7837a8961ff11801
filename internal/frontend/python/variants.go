package python

import (
	"maps"
	"slices"
)

// A string with few enough combinations of its conditions is read in all of them. Otherwise only those that choose
// between texts are combined, and each text that may be left out is shown once with the others, and once left out.
const (
	fewCombinations = 64
	maxCombinations = 512
)

// An assignment says which arm each condition takes. One that it lacks takes the first.
type assignment map[*condition]int

func (a assignment) holds(when []guard) bool {
	return !slices.ContainsFunc(when, func(g guard) bool { return a[g.on] != g.arm })
}

func (a assignment) with(when []guard) assignment {
	other := assignment{}
	maps.Copy(other, a)
	for _, g := range when {
		other[g.on] = g.arm
	}
	return other
}

// flatten appends the pieces that the string has under an assignment.
func (s *str) flatten(out []piece, a assignment) []piece {
	for _, p := range s.pieces {
		if p.group == nil {
			out = append(out, p)
			continue
		}
		shown := 0
		for _, one := range p.group.items {
			if !a.holds(one.when) || shown > 0 && p.group.separator == nil {
				continue
			}
			if shown > 0 {
				out = p.group.separator.flatten(out, a)
			}
			out = one.value.(*str).flatten(out, a)
			shown++
		}
		if shown == 0 && p.group.separator == nil {
			out = p.group.items[0].value.(*str).flatten(out, a)
		}
	}
	return out
}

// A survey lists the conditions in a string.
type survey struct {
	fixed assignment
	all   []*condition
	seen  map[*condition]bool
	// choosing are the conditions that pick one text in the place of another.
	choosing []*condition
	// paths has, for each text in a group, the guards under which it is shown.
	paths [][]guard
}

func (v *survey) walk(s *str, path []guard) {
	for _, p := range s.pieces {
		if p.group == nil {
			continue
		}
		texts := 0
		for _, one := range p.group.items {
			if one.value.(*str).size > pieceSize {
				texts++
			}
		}
		for _, one := range p.group.items {
			for _, g := range one.when {
				v.note(g.on, texts > 1 && p.group.separator == nil)
			}
			own := slices.Concat(path, one.when)
			v.paths = append(v.paths, own)
			v.walk(one.value.(*str), own)
		}
	}
}

func (v *survey) note(on *condition, chooses bool) {
	if _, isFixed := v.fixed[on]; isFixed {
		return
	}
	if !v.seen[on] {
		v.seen[on] = true
		v.all = append(v.all, on)
	}
	if chooses && len(v.choosing) < maxCombinations && !slices.Contains(v.choosing, on) {
		v.choosing = append(v.choosing, on)
	}
}

// combine returns every assignment of some conditions, or nil if there are more than a limit.
func (v *survey) combine(conditions []*condition, limit int) []assignment {
	all := []assignment{v.fixed}
	for _, on := range conditions {
		if len(all)*on.arms > limit {
			return nil
		}
		var next []assignment
		for _, a := range all {
			for arm := range on.arms {
				next = append(next, a.with([]guard{{on, arm}}))
			}
		}
		all = next
	}
	return all
}

// variants lists the texts that a string may have under the present guards, and reports whether those are all.
func (s *str) variants(now []guard) (texts []*str, whole bool) {
	if !slices.ContainsFunc(s.pieces, func(p piece) bool { return p.group != nil }) {
		return []*str{s}, true
	}
	v := &survey{fixed: assignment{}.with(now), seen: map[*condition]bool{}}
	v.walk(s, nil)
	assignments := v.combine(v.all, fewCombinations)
	whole = assignments != nil
	if !whole {
		assignments = v.combine(v.choosing, maxCombinations)
		whole = assignments != nil && len(v.paths) <= maxCombinations
		for _, path := range v.paths[:min(len(v.paths), maxCombinations)] {
			assignments = append(assignments, v.fixed.with(path).with(now))
		}
		last := v.fixed.with(nil)
		for _, on := range v.all {
			last[on] = on.arms - 1
		}
		assignments = append(assignments, last)
	}
	type identity struct {
		text  string
		start place
	}
	seen := map[identity]bool{}
	size := 0
	for _, a := range assignments {
		text := newStr(s.flatten(nil, a)...)
		size += text.size
		if size > maxTextSize {
			return texts, false
		}
		if id := (identity{text.sample(), text.start()}); !seen[id] {
			seen[id] = true
			texts = append(texts, text)
		}
	}
	return texts, whole
}
