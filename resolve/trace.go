package resolve

import (
	"slices"

	"github.com/govlint/govlint/parser"
)

// A demand is what a trace carries from a use towards the base columns.
type demand struct {
	Transform
	// name is the column wanted from an open table's unlisted ones: "" for any,
	// and AnyColumn for each under its own name.
	name string
	use  Use
}

type step struct {
	demand
	at     value
	except []string
	place  parser.Span // where the read will be reported
	path   *Hop
}

type visit struct {
	demand
	except []string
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
	hops     []Hop
}

// restart forgets which nodes were visited.
func (t *tracer) restart() {
	t.epoch++
	t.visits = t.visits[:0]
	if len(t.revisits) > 1024 {
		t.revisits = nil // clearing costs its full size, for each later output
	}
	clear(t.revisits)
}

func (t *tracer) visited(v value) bool { return t.nodes[v].epoch == t.epoch && t.nodes[v].whole }

// trace reports each base column that a use of v reaches.
func (t *tracer) trace(v value, d demand, found func(Read)) {
	t.stack = append(t.stack[:0], step{at: v, demand: d})
	for len(t.stack) > 0 {
		s := t.stack[len(t.stack)-1]
		t.stack = t.stack[:len(t.stack)-1]
		n := &t.nodes[s.at]
		if !t.enter(n, &s) || !t.cross(n, &s) {
			continue
		}
		if n.effect == isColumn {
			found(readAt(n, &s))
		}
		for e := n.edges; e != 0; e = t.edges[e].next {
			in := t.edges[e]
			if in.from == constant {
				continue
			}
			next := s
			next.at = in.from
			if in.use != UseOutput && s.use != UseUnused {
				next.demand = demand{use: in.use}
			}
			t.stack = append(t.stack, next)
		}
	}
}

// enter reports whether s asks anything new of n.
func (t *tracer) enter(n *node, s *step) bool {
	t.spend(1)
	whole := s.name == "" || s.name == AnyColumn
	if n.epoch != t.epoch {
		n.epoch, n.visit, n.whole = t.epoch, int32(len(t.visits)), whole
		t.visits = append(t.visits, visit{s.demand, s.except})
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
		if i, seen = t.revisits[key]; !seen {
			if t.revisits == nil {
				t.revisits = map[visitKey]int32{}
			}
			t.revisits[key] = int32(len(t.visits))
			t.visits = append(t.visits, visit{s.demand, s.except})
			return true
		}
	}
	// A column is left out only if every way here leaves it out.
	before := &t.visits[i]
	s.except = common(before.except, s.except)
	fewer := len(s.except) < len(before.except)
	before.except = s.except
	return fewer
}

// cross updates s for the way back through n. It reports whether the way goes on.
func (t *tracer) cross(n *node, s *step) bool {
	if n.shown {
		s.path = t.hop(Hop{Kind: n.hop, Name: n.name, Span: parser.Span(n.span), Next: s.path})
		if n.hop == HopName || n.hop == HopStar && s.place == (parser.Span{}) {
			s.place = parser.Span(n.span)
		}
	}
	switch n.effect {
	case copies:
	case picks:
		s.name, s.except = n.name, nil
	case isColumn, omits:
		if s.name != "" && s.name != AnyColumn {
			return !containsFold(n.except, s.name)
		}
		if len(s.except) == 0 {
			s.except = n.except
		} else {
			s.except = slices.Concat(s.except, n.except)
		}
	case shuffles:
		s.name, s.except = "", nil
	default:
		s.demand = s.before(n)
		s.except = nil
	}
	return true
}

// before returns the demand on the inputs of the function n.
func (d demand) before(n *node) demand {
	if d.use == UseUnused {
		return demand{use: UseUnused}
	}
	own := Transform{Derived: true, Aggregated: n.aggregate, Concatenated: n.effect == concatenates}
	if n.effect == changes {
		own.Function, own.Local = n.name, n.local
	}
	if d.use == UseCount {
		d.use = UseFilter // only a bare column is counted
	}
	return demand{Transform: own.Then(d.Transform), use: d.use}
}

func readAt(n *node, s *step) Read {
	read := Read{Table: n.table, Column: n.name, Use: s.use, Transform: s.Transform, Span: s.place, Path: s.path}
	switch {
	case n.name != AnyColumn:
	case s.name == "" || s.name == AnyColumn:
		read.Except, read.ByName = s.except, s.name == AnyColumn
	default:
		read.Column = s.name
	}
	return read
}

// hop allocates from a slab, because a path has a hop for each mention.
func (t *tracer) hop(h Hop) *Hop {
	if len(t.hops) == cap(t.hops) {
		t.hops = make([]Hop, 0, min(len(t.nodes), 1024))
	}
	t.hops = append(t.hops, h)
	return &t.hops[len(t.hops)-1]
}

// common returns the names of a that b has too.
func common(a, b []string) []string {
	if len(a) == 0 || slices.Equal(a, b) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !containsFold(b, name) })
}
