package compile

import (
	"slices"
	"strings"
)

// Suppositions are conditions, in words, under which a run gives a setting another value than its default:
// "var('mask') is false", or "env_var('COLUMN') has another value". They are sorted.
type Suppositions []string

func (s Suppositions) with(condition string) Suppositions {
	i, found := slices.BinarySearch(s, condition)
	if found {
		return s
	}
	return slices.Insert(slices.Clone(s), i, condition)
}

// Join returns the suppositions of both.
func (s Suppositions) Join(other Suppositions) Suppositions {
	for _, condition := range other {
		s = s.with(condition)
	}
	return s
}

func (s Suppositions) String() string { return strings.Join(s, " and ") }

// OnlySwitches reports whether each condition is about a boolean variable. The variable's value is then known.
func (s Suppositions) OnlySwitches() bool { return len(s.switches()) == len(s) }

func (s Suppositions) switches() Suppositions {
	return slices.DeleteFunc(slices.Clone(s), func(condition string) bool { return !strings.HasPrefix(condition, "var(") })
}

// A scenario is shared by the renders of one imagined run.
type scenario struct {
	// given are the conditions that hold in this run.
	given Suppositions
	// seen are the other conditions that the renders came across, each of which could be tried next.
	seen Suppositions
}

// assumes reports whether a condition is given.
func (w *scenario) assumes(condition string) bool { return slices.Contains(w.given, condition) }

func (w *scenario) see(condition string) { w.seen = w.seen.with(condition) }

// EachSupposition calls try with the conditions that a render came across, alone and combined, until try
// reports no more. try returns the conditions that it came across in turn. To bound the work, when there are
// more than a few conditions, two are combined only if one is reached through the other.
func EachSupposition(met Suppositions, try func(given Suppositions) (met Suppositions, more bool)) {
	const (
		few              = 4
		mostCombinations = 64
	)
	var queue []Suppositions
	queued := map[string]bool{}
	for _, condition := range met {
		queue = append(queue, Suppositions{condition})
	}
	for i := 0; i < len(queue); i++ { // the queue grows on the way
		further, more := try(queue[i])
		if !more {
			return
		}
		for _, condition := range further {
			next := queue[i].with(condition)
			wanted := len(met) <= few || !slices.Contains(met, condition)
			if wanted && len(next) > len(queue[i]) && !queued[next.String()] && len(queued) < mostCombinations {
				queued[next.String()] = true
				queue = append(queue, next)
			}
		}
	}
}
