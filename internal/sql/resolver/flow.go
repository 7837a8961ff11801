package resolver

import "github.com/govlint/govlint/internal/sql/syntax"

// A statement is resolved in two steps. Walking the tree builds a graph of how
// values flow, in which each CTE appears once however often it is read. Tracing
// then follows the graph backwards from each use to the base columns.

// A value is a node of the flow graph.
type value int32

// constant is every value that comes from no column.
const constant value = 0

// An effect is what a node does to the values that enter it.
type effect uint8

const (
	isColumn   effect = iota // a base column: the start of a flow
	copies                   // passes its inputs on
	picks                    // takes the column node.name out of an open table's unlisted ones
	omits                    // passes unlisted columns on, but for node.except
	shuffles                 // passes unlisted columns on, under other names
	enters                   // passes an argument on, in the bodies of the routines node.name
	inside                   // passes on a column that the bodies of the routines node.name read
	normalises               // lower, upper, trim and casts to text: still equal to the same things
	keeps                    // coalesce: the whole value or another
	concatenates
	changes
)

type node struct {
	name   string
	table  *Table // isColumn
	span   syntax.Span
	except nameList // omits, and isColumn for AnyColumn
	base   baseID   // isColumn
	edges  int32    // the first input, in graph.edges; 0 for none
	access int32    // isColumn: the mention of the table, in Statement.Tables; -1 for none
	epoch  int32    // the last trace that came here
	visit  int32    // and its first visit, in tracer.visits

	path word // takesField and putsField

	effect effect
	form   form
	// repacks is set on a function that only takes a field out, puts values together or converts them.
	repacks bool
	hop     HopKind
	shown   bool // the node is a hop of a path
	// mention is set where SQL names a column, which is then read even if nothing uses it.
	mention bool
	// element marks the whole and the fields of an array's element that may or may not be a struct.
	element bool
	// whole is set once the last trace came for all of the node, not for one unlisted column.
	whole            bool
	aggregate, local bool
	// summarizes is set on a column of a SELECT that computes statistics.
	summarizes bool
	// compares and spells give what the node tests the flags Compared and Spelled of a Transform.
	compares, spells bool
}

// An edge leads to an input. With UseOutput the input's value flows into the
// node; with any other use the input only steers it.
type edge struct {
	from value
	next int32
	use  Use
}

// A sink is a use that happens whatever becomes of the query's result.
type sink struct {
	value value
	use   Use
}

type graph struct {
	numbering
	nodes []node
	edges []edge
	sinks []sink
	// equalities are the comparisons that are joins if both sides prove to be base columns.
	equalities [][2]value
	// effectful are the calls that may add rows or have side effects, and so are never unused.
	effectful []value
	steps     int
	// positional is set where the fields of two structs meet by position, and not by name.
	positional bool
	// room is how many nodes the statement may have.
	room int
}

// Stars can multiply: fifty CTEs that each select *, * from the last would
// have 2^50 columns. These limits are far above any real statement.
const (
	spareValues = 500_000 // beyond two for each byte of the statement
	maxSteps    = 100_000_000
)

// A limitError unwinds the resolver, and names the limit that was passed.
type limitError string

func (g *graph) reset() {
	clear(g.nodes)
	g.nodes = append(g.nodes[:0], node{effect: changes})
	g.edges = append(g.edges[:0], edge{})
	g.sinks = g.sinks[:0]
	g.equalities = g.equalities[:0]
	g.effectful = g.effectful[:0]
	g.numbering.reset()
}

func (g *graph) spend(steps int) {
	g.steps += steps
	if g.steps > maxSteps {
		panic(limitError("resolving it takes more than 100 million steps"))
	}
}

func (g *graph) add(n node) value {
	if len(g.nodes) == cap(g.nodes) {
		g.grow()
	}
	g.nodes = append(g.nodes, n)
	return value(len(g.nodes) - 1)
}

// blank is add for the commonest nodes, which are quicker to fill in where they lie. What lies past the length is zero already.
func (g *graph) blank() (value, *node) {
	v := len(g.nodes)
	if v == cap(g.nodes) {
		g.grow()
	}
	g.nodes = g.nodes[:v+1]
	return value(v), &g.nodes[v]
}

// namedCopy returns a copy of a value that is a hop of its path.
func (g *graph) namedCopy(from value, hop HopKind, name string, at syntax.Span, mention bool) value {
	v, n := g.blank()
	n.effect = copies
	n.name = name
	n.span = at
	n.hop = hop
	n.shown = true
	n.mention = mention
	n.edges = int32(len(g.edges))
	g.edges = append(g.edges, edge{from: from})
	return v
}

func (g *graph) grow() {
	if len(g.nodes) >= g.room {
		panic(limitError("its stars expand to more than 500,000 columns"))
	}
	g.nodes = append(make([]node, 0, min(2*len(g.nodes), g.room)), g.nodes...)
}

// feed makes from an input of to.
func (g *graph) feed(to, from value, use Use) {
	n := &g.nodes[to]
	if n.edges != 0 && g.edges[n.edges].from == from && g.edges[n.edges].use == use {
		return // a long VALUES list feeds the same constant again and again
	}
	g.edges = append(g.edges, edge{from: from, next: n.edges, use: use})
	n.edges = int32(len(g.edges) - 1)
}

// wrap adds a node with one input.
func (g *graph) wrap(from value, n node) value {
	v := g.add(n)
	g.feed(v, from, UseOutput)
	return v
}

// either returns a value that is a or b.
func (g *graph) either(a, b value) value {
	if a == b {
		return a
	}
	v := g.wrap(a, node{effect: copies, form: sameFields})
	g.feed(v, b, UseOutput)
	return v
}

// function returns a node, as yet without inputs, for a function or an operator.
func function(name string, does effect, at syntax.Span) node {
	return node{effect: does, name: name, span: at, hop: HopFunction, shown: true}
}

// use records a use of v.
func (g *graph) use(v value, use Use) {
	if v != constant {
		g.sinks = append(g.sinks, sink{v, use})
	}
}
