package library

import (
	"math"
	"slices"

	"github.com/govlint/govlint/internal/frontend/jinja"
)

// Itertools returns modules.itertools.
func Itertools() *jinja.Object {
	return module("itertools", func(name string) value {
		switch name {
		case "chain":
			return function(chain)
		case "product":
			return function(product)
		case "permutations", "combinations", "combinations_with_replacement":
			return function(func(s *state, a args) value { return choose(s, name, a) })
		case "count":
			return function(count)
		case "cycle":
			return function(cycle)
		case "repeat":
			return function(repeat)
		case "accumulate":
			return function(accumulate)
		case "compress":
			return function(compress)
		case "islice":
			return function(islice)
		case "zip_longest":
			return function(zipLongest)
		}
		return nil
	})
}

func isUnknown(v value) bool {
	u, ok := v.(*jinja.Unknown)
	return ok && u.Guess == nil
}

func zip(s *state, a args) value {
	sources := a.Positional
	if slices.ContainsFunc(sources, func(v value) bool { return !jinja.Iterable(v) }) {
		return a.Or(-1, "default", nil)
	}
	someKnown := slices.ContainsFunc(sources, func(v value) bool { return !isUnknown(v) })
	var nexts []jinja.Next
	for _, v := range sources {
		if someKnown && isUnknown(v) { // it may be as long as the others
			item := s.Items(v)[0]
			nexts = append(nexts, func(*state) (value, bool) { return item, true })
		} else {
			nexts = append(nexts, s.Iter(v))
		}
	}
	return s.Derive(func(s *state) (value, bool) {
		row := jinja.NewTuple()
		for _, next := range nexts {
			item, ok := next(s)
			if !ok {
				return nil, false
			}
			row.Items = append(row.Items, item)
		}
		return row, len(nexts) > 0
	}, sources...).Retrying()
}

func zipLongest(s *state, a args) value {
	var nexts []jinja.Next
	for _, v := range a.Positional {
		nexts = append(nexts, s.Iter(v))
	}
	return s.Derive(func(s *state) (value, bool) {
		row := jinja.NewTuple()
		more := false
		for _, next := range nexts {
			item, ok := next(s)
			if !ok {
				item = a.Or(-1, "fillvalue", nil)
			}
			more = more || ok
			row.Items = append(row.Items, item)
		}
		return row, more
	}, a.Positional...)
}

func chain(s *state, a args) value {
	rest := a.Positional
	next := s.Iter(jinja.NewList())
	return s.Derive(func(s *state) (value, bool) {
		item, ok := next(s)
		for !ok && len(rest) > 0 {
			next = s.Iter(rest[0])
			item, ok = next(s)
			rest = rest[1:]
		}
		return item, ok
	}, a.Positional...)
}

func product(s *state, a args) value {
	var pools [][]value
	for _, v := range a.Positional {
		pools = append(pools, slices.Clone(s.Items(v)))
	}
	rows := [][]value{nil}
	for range s.Int(a.Or(-1, "repeat", 1)) {
		s.Charge(1)
		for _, pool := range pools {
			var longer [][]value
			for _, row := range rows {
				for _, item := range pool {
					s.Charge(4 + len(row))
					longer = append(longer, append(slices.Clone(row), item))
				}
			}
			rows = longer
		}
	}
	tuples := jinja.NewList()
	for _, row := range rows {
		tuples.Items = append(tuples.Items, jinja.NewTuple(row...))
	}
	return s.Derive(s.Iter(tuples), a.Positional...)
}

// choose lists the ways to take some of the items, by the rule that the function's name gives.
func choose(s *state, name string, a args) value {
	pool := slices.Clone(s.Items(a.Get(0, "iterable")))
	size := len(pool)
	if given := a.Or(1, "r", nil); given != nil {
		size = s.Int(given)
	}
	allows := func(taken []int, i int) bool {
		switch {
		case name == "permutations":
			return !slices.Contains(taken, i)
		case len(taken) == 0:
			return true
		case name == "combinations":
			return i > taken[len(taken)-1]
		}
		return i >= taken[len(taken)-1]
	}
	rows := [][]int{nil}
	for n := 0; n < size && len(rows) > 0; n++ {
		var longer [][]int
		for _, row := range rows {
			for i := range pool {
				s.Charge(4 + len(row))
				if allows(row, i) {
					longer = append(longer, append(slices.Clone(row), i))
				}
			}
		}
		rows = longer
	}
	tuples := jinja.NewList()
	for _, row := range rows {
		tuple := jinja.NewTuple()
		for _, i := range row {
			tuple.Items = append(tuple.Items, pool[i])
		}
		tuples.Items = append(tuples.Items, tuple)
	}
	return s.Derive(s.Iter(tuples), a.Get(0, "iterable"))
}

func count(s *state, a args) value {
	current := a.Or(0, "start", 0)
	step := a.Or(1, "step", 1)
	if _, ok := current.(bool); ok {
		s.Fail("counting from a boolean is not supported")
	}
	return s.Derive(func(s *state) (value, bool) {
		item := current
		current = s.Add(current, step)
		return item, true
	})
}

func cycle(s *state, a args) value {
	next := s.Iter(a.Get(0, ""))
	i := -1
	var seen []value
	return s.Derive(func(s *state) (value, bool) {
		if item, ok := next(s); ok {
			seen = append(seen, item)
			return item, true
		}
		if len(seen) == 0 {
			return nil, false
		}
		i++
		return seen[i%len(seen)], true
	})
}

func repeat(s *state, a args) value {
	left := s.Int(a.Or(1, "times", math.MaxInt))
	return s.Derive(func(*state) (value, bool) {
		left--
		return a.Get(0, "object"), left >= 0
	})
}

func accumulate(s *state, a args) value {
	next := s.Iter(a.Get(0, "iterable"))
	combine := a.Or(1, "func", nil)
	total := a.Or(-1, "initial", nil)
	started := false
	return s.Derive(func(s *state) (value, bool) {
		first := !started
		started = true
		if first && total != nil {
			return total, true
		}
		item, ok := next(s)
		switch {
		case !ok, first:
			total = item
		case combine == nil:
			total = s.Add(total, item)
		default:
			total = s.Call(combine, args{Positional: []value{total, item}})
		}
		return total, ok
	}, a.Get(0, "iterable"))
}

func compress(s *state, a args) value {
	data := s.Iter(a.Get(0, "data"))
	selectors := s.Iter(a.Get(1, "selectors"))
	return s.Derive(func(s *state) (value, bool) {
		for item, ok := data(s); ok; item, ok = data(s) {
			selected, more := selectors(s)
			if !more || s.Truth(selected) {
				return item, more
			}
		}
		return nil, false
	}, a.Get(0, "data"))
}

func islice(s *state, a args) value {
	bound := func(i, fallback int) int {
		if given := a.Or(i, "", nil); given != nil {
			return s.Int(given)
		}
		return fallback
	}
	wanted := 0
	stop := bound(1, math.MaxInt)
	step := 1
	if len(a.Positional) > 2 {
		wanted = bound(1, 0)
		stop = bound(2, math.MaxInt)
		step = bound(3, 1)
	}
	s.NeedOrder(a.Get(0, ""))
	next := s.Iter(a.Get(0, ""))
	position := 0
	return s.Derive(func(s *state) (value, bool) {
		for ; position < wanted; position++ {
			if _, ok := next(s); !ok {
				return nil, false
			}
		}
		if position >= stop {
			return nil, false
		}
		position++
		wanted = min(wanted+step, stop)
		return next(s)
	})
}
