package resolver

import (
	"slices"

	"github.com/govlint/govlint/parser"
)

// Tracing is the hot path, so its state holds no pointers: names and lists are numbers.

// A demand is what a trace carries from a use towards the base columns.
type demand struct {
	// column is the one wanted from an open table's unlisted ones: noWord for any,
	// and anyWord for each under its own name.
	column word
	// function and the flags after use are those of a Transform.
	function             word
	routines             word
	within               word
	field, into, onField word
	use                  Use

	local, concatenated, derived, aggregated, repacked, spread bool
	// placed is set while the sources of a column are traced, and reshaped once it is no longer known where their fields land.
	placed, reshaped bool
	// These are set only while placed is.
	summarized, compared, spelled bool
}

// whole reports whether d asks for all that a node holds.
func (d *demand) whole() bool { return d.column == noWord || d.column == anyWord }

type step struct {
	visit
	at    value
	place parser.Span // where the read will be reported
	trail int32       // the way so far, in tracer.trails; 0 for none
}

// A trail is a hop of a path. Most are never turned into a Hop.
type trail struct {
	at   value
	next int32
	hop  int32 // 1 + its place among the hops being made; 0 for none
}

type visit struct {
	demand
	except nameList
}

type visitKey struct {
	demand
	at value
}

// A tracer walks the graph backwards, with a stack of its own since chains are long.
// It comes to a node once for each demand, which also ends recursive CTEs.
type tracer struct {
	graph
	epoch  int32
	stack  []step
	visits []visit
	// revisits holds a node's visits after the first, which most nodes never get.
	revisits map[visitKey]int32
	trails   []trail
	// hits are the steps that reached a base column since the restart.
	hits []step
}

// restart forgets which nodes were visited.
func (t *tracer) restart() {
	t.epoch++
	t.visits = t.visits[:0]
	t.hits = t.hits[:0]
	t.trails = append(t.trails[:0], trail{})
	t.revisits = emptied(t.revisits)
}

// emptied clears a map for reuse. Clearing costs its full size each time, so a big one is dropped.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	if m == nil || len(m) > 256 {
		return map[K]V{}
	}
	if len(m) > 0 {
		clear(m)
	}
	return m
}

func (t *tracer) visited(v value) bool { return t.nodes[v].epoch == t.epoch && t.nodes[v].whole }

// trace adds a hit for each base column that a use of v reaches.
func (t *tracer) trace(v value, d demand) {
	stack := t.stack[:0]
	stack = append(stack, step{at: v, visit: visit{demand: d}})
	for len(stack) > 0 {
		top := len(stack) - 1
		s := &stack[top]
		n := &t.nodes[s.at]
		if !t.enter(n, s) || !t.cross(n, s) {
			stack = stack[:top]
			continue
		}
		if n.effect == isColumn {
			t.hits = append(t.hits, *s)
		}
		if only := &t.edges[n.edges]; only.next == 0 { // most nodes have one input at most, and a step is slow to copy
			if only.from == constant {
				stack = stack[:top]
			} else {
				s.follow(n, only)
			}
			continue
		}
		here := *s
		stack = stack[:top]
		for e := n.edges; e != 0; e = t.edges[e].next {
			if in := &t.edges[e]; in.from != constant {
				stack = append(stack, here)
				stack[len(stack)-1].follow(n, in)
			}
		}
	}
	if cap(stack) > cap(t.stack) {
		t.stack = stack
	}
}

// follow moves a step to an input of n.
func (s *step) follow(n *node, in *edge) {
	s.at = in.from
	if in.use != UseOutput && s.use != UseUnused {
		s.demand = demand{use: in.use, into: s.into, spread: s.spread, placed: s.placed, reshaped: s.placed, summarized: s.summarized}
		s.compared = s.placed && n.compares
		s.spelled = s.placed && n.spells
	}
}

// enter reports whether s asks anything new of n.
func (t *tracer) enter(n *node, s *step) bool {
	t.spend(1)
	whole := s.whole()
	if n.epoch != t.epoch {
		n.epoch = t.epoch
		n.visit = int32(len(t.visits))
		n.whole = whole
		t.visits = append(t.visits, s.visit)
		return true
	}
	if s.use == UseUnused && whole && n.whole {
		return false
	}
	n.whole = n.whole || whole
	i := n.visit
	if t.visits[i].demand != s.demand {
		key := visitKey{s.demand, s.at}
		var seen bool
		i, seen = t.revisits[key]
		if !seen {
			t.revisits[key] = int32(len(t.visits))
			t.visits = append(t.visits, s.visit)
			return true
		}
	}
	// A column is left out only if every way here leaves it out.
	before := &t.visits[i]
	shared := common(t.lists[before.except], t.lists[s.except])
	if len(shared) == len(t.lists[before.except]) {
		return false
	}
	s.except = t.list(shared)
	before.except = s.except
	return true
}

// cross updates s for the way back through n. It reports whether the way goes on.
func (t *tracer) cross(n *node, s *step) bool {
	if n.shown {
		t.trails = append(t.trails, trail{at: s.at, next: s.trail})
		s.trail = int32(len(t.trails) - 1)
		if n.hop == HopName || n.hop == HopStar && s.place == (parser.Span{}) {
			s.place = parser.Span(n.span)
		}
	}
	if n.summarizes && s.placed {
		s.summarized = true
	}
	if n.effect <= copies && n.except == 0 && n.form == unknownForm && !t.positional { // the commonest node changes nothing
		return true
	}
	column := s.column
	return t.crossEffect(n, s) && (s.use == UseUnused || t.crossFields(n, &s.demand, column))
}

func (t *tracer) crossEffect(n *node, s *step) bool {
	switch n.effect {
	case copies:
	case picks:
		s.column = t.word(n.name)
		s.except = 0
	case isColumn, omits:
		switch {
		case n.except == 0:
		case !s.whole():
			return !ContainsName(t.lists[n.except], t.words[s.column])
		case s.except == 0:
			s.except = n.except
		default:
			t.spend(len(t.lists[s.except]))
			s.except = t.list(slices.Concat(t.lists[s.except], t.lists[n.except]))
		}
	case inside:
		s.within = t.word(n.name)
	case enters:
		if s.use != UseUnused {
			s.routines = t.word(string(RoutineNames(n.name).then(RoutineNames(t.words[s.routines]))))
		}
	case shuffles:
		s.column = noWord
		s.except = 0
	default:
		t.before(n, &s.demand)
		s.except = 0
	}
	return true
}

// before turns d into the demand on the inputs of the function n, as Transform.Then would.
func (t *tracer) before(n *node, d *demand) {
	if d.use == UseUnused {
		*d = demand{use: UseUnused}
		return
	}
	if d.use == UseCount && n.effect != normalises && !n.repacks {
		d.use = UseFilter // only a whole column or field is counted
	}
	d.column = noWord
	d.derived = true
	d.aggregated = d.aggregated || n.aggregate
	if n.effect == changes {
		if d.placed && d.use == UseFilter && n.name != "cast" && !n.repacks {
			d.compared = n.compares && n.name == "operator" // past any other function, only a part of the value is compared
		}
		if n.repacks {
			d.onField = t.word(string(t.transformOf(*d).firstChanges()))
			d.repacked = d.repacked || d.function == noWord
		} else {
			d.onField = noWord
			d.repacked = false
			d.concatenated = false
		}
		d.function = t.word(n.name)
		d.local = n.local
		d.routines = noWord
	}
	d.concatenated = d.concatenated || n.effect == concatenates
}

// common returns the names of a that b has too.
func common(a, b []string) []string {
	if len(a) == 0 || slices.Equal(a, b) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !ContainsName(b, name) })
}
