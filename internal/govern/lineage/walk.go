package lineage

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Step is a column that a walk reaches. Its Read has the use and the transform of the whole path from the start.
type Step struct {
	// Edge.Origin is the edge from the step before. It is nil at the start, as From is.
	resolver.Edge
	From *Step
	// How covers the whole path.
	How How
}

// A mode says which of the paths to a column a walk keeps.
type mode uint8

const (
	// everyPath keeps the shortest path for each use and transform, since a rule may tell them apart.
	everyPath mode = iota
	// bestPath keeps the one that leaves most of the value, and ends where the value does not arrive.
	bestPath
)

// A state is all that decides where a walk can go from a step.
type state struct {
	column
	resolver.Transform
	use resolver.Use
	// hasPeers is set on a join whose other side is known.
	hasPeers bool
}

// A column is one of a table, or AnyColumn for those that it does not list.
type column struct {
	table *resolver.Table
	name  string
}

func columnOf(read *resolver.Read) column {
	return column{table: read.Table, name: read.Column}
}

func stateOf(read *resolver.Read) state {
	return state{column: columnOf(read), Transform: read.Transform, use: read.Use, hasPeers: len(read.Peers) > 0}
}

// A neighbours function appends the edges that lead on from a step.
type neighbours func(edges []resolver.Edge, from *Step) []resolver.Edge

// walk returns a step for start, and then the steps that next leads to. It goes breadth first, so that
// long chains cost no stack, and comes to each state once, which ends cycles.
func walk(start resolver.Read, keep mode, next neighbours) []*Step {
	w := walker{keep: keep}
	w.add(Step{Edge: resolver.Edge{Read: start}, How: Copy})
	var steps []*Step
	var edges []resolver.Edge
	for rank := range w.queues {
		for i := 0; i < len(w.queues[rank]); i++ { //nolint:intrange // the queue grows on the way
			step := w.queues[rank][i]
			if keep == bestPath && !w.visit(&step.Read) {
				continue
			}
			steps = append(steps, step)
			if keep == bestPath && !step.How.Arrives() {
				continue
			}
			edges = next(edges[:0], step)
			for _, edge := range edges {
				w.add(Step{Edge: edge, From: step, How: step.How.then(HowOf(edge.Origin))})
			}
		}
	}
	if keep == bestPath {
		return withoutRepeats(steps)
	}
	return steps
}

// withoutRepeats keeps the first step to each column. A later one, to another of its fields, stays only if it leads on to a first.
func withoutRepeats(steps []*Step) []*Step {
	seen, kept := map[column]bool{}, map[*Step]bool{}
	for _, step := range steps {
		at := column{table: step.Table, name: resolver.Fold(step.Column)}
		for s := step; !seen[at] && s != nil && !kept[s]; s = s.From {
			kept[s] = true
		}
		seen[at] = true
	}
	return slices.DeleteFunc(steps, func(step *Step) bool { return !kept[step] })
}

type walker struct {
	keep mode
	// queues holds the steps to take. With bestPath there is one for each How, so that the first path to a column is its best.
	queues [len(ranked)][]*Step
	seen   visited
}

func (w *walker) add(step Step) {
	rank := 0
	if w.keep == bestPath {
		rank = step.How.rank()
	} else if !w.visit(&step.Read) {
		return
	}
	queued := step
	w.queues[rank] = append(w.queues[rank], &queued)
}

// visit reports whether a read is new.
func (w *walker) visit(read *resolver.Read) bool {
	if w.keep == everyPath {
		return w.seen.visit(stateOf(read), read)
	}
	at := state{column: column{table: read.Table, name: resolver.Fold(read.Column)}}
	at.Field = read.Field
	at.Into = read.Into
	return w.seen.visit(at, &resolver.Read{}) // whatever it excepts
}

// visited holds the states that a walk has been in. The zero value is empty.
type visited struct {
	// last has the place of the last state with a key. A whole state is too large to be a key itself.
	last   map[stateKey]int
	states []visit
}

// A stateKey is the part of a state in which most differ.
type stateKey struct {
	column
	function string
	field    resolver.FieldPath
}

// A visit is a state, with the names that all stars which led there leave out.
type visit struct {
	state
	leftOut []string
	// before is the place of the state with the same key before this one, or -1.
	before int
}

func (v *visited) reset() {
	v.last = emptied(v.last)
	v.states = v.states[:0]
}

// visit reports whether the state of a read is new. A star is new again if it takes
// a column that those before it left out, and then excepts only what they all do.
func (v *visited) visit(at state, read *resolver.Read) bool {
	if v.last == nil {
		v.reset()
	}
	key := stateKey{column: at.column, function: at.Function, field: at.Field}
	last, met := v.last[key]
	if !met {
		last = -1
	}
	i := last
	for i >= 0 && v.states[i].state != at {
		i = v.states[i].before
	}
	if i < 0 {
		v.last[key] = len(v.states)
		v.states = append(v.states, visit{state: at, leftOut: read.Except, before: last})
		return true
	}
	leftOut := v.states[i].leftOut
	isTaken := func(name string) bool { return !resolver.ContainsName(read.Except, name) }
	if slices.Equal(leftOut, read.Except) || !slices.ContainsFunc(leftOut, isTaken) {
		return false
	}
	read.Except = slices.DeleteFunc(slices.Clone(leftOut), isTaken)
	v.states[i].leftOut = read.Except
	return true
}
