package dbt

import (
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// schedule is what a node needs only while the graph is built.
type schedule struct {
	done    atomic.Bool
	needs   []need  // what it waits for
	waiters []*Node // what waits for it
	// unrelated lists the nodes that it was guessed to read, and cannot.
	unrelated   []*Node
	stubs       []*Node         // for the later nodes that it reads
	real        *Node           // of a stub
	shape       *resolver.Table // its columns under the name that ref and source print
	fullShape   *resolver.Table // the same, with the supposed ones
	failedInSQL bool
	reads       []*Node         // the parents whose rows its SQL reads
	alsoIs      []*Node         // the nodes that a source is, under an alias of either
	excused     *frontend.Fault // a column that one branch names and nothing has, unless a hook adds it
	changed     bool            // a hook writes to it
	grown       bool            // a hook adds a column
	written     []*Node         // the tables that its hooks write
	twins       []*Node         // the sources that name its relation
	likes       []*Node         // the nodes whose relation a source's may be, for some target
	listed      bool
	declared    bool   // its lineage is what its YAML says
	inSchema    string // the partPattern of its schema
	queries     []*Query
	copy        bool // of a node, made to get its queries
	warnings    []*source.Error
}

// A need is a node that must be analysed first.
type need struct {
	*Node
	certainty
}

type certainty uint8

const (
	certain   certainty = iota
	expected            // the parse pass saw a reference
	unmanaged           // it is read as a source or by its relation's name, which dbt does not wait for
	guessed             // a table that is named in the SQL may be this node's
)

// analyseAll analyses the nodes in parallel, each after those that it reads. What a node
// reads is fully known only once it is rendered, so an analysis may stop and ask for more.
func (b *builder) analyseAll() {
	work := make(chan *Node, len(b.nodes))
	results := make(chan *Node, len(b.nodes))
	defer close(work)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for n := range work {
				n.needs = b.analyse(n)
				results <- n
			}
		}()
	}
	q := &queue{work: work}
	for _, n := range b.nodes {
		for _, needed := range n.Needs {
			if parent := b.standIn(needed); parent != n {
				n.needs = append(n.needs, need{parent, expected})
				n.consulted = append(n.consulted, parent)
			}
		}
		q.await(n)
	}
	for next := 0; next < len(b.nodes); {
		switch first := b.nodes[next]; {
		case q.running > 0:
			q.running--
			if n := <-results; len(n.needs) > 0 {
				q.await(n)
			} else {
				q.complete(n)
			}
		case first.done.Load():
			next++
		default:
			b.breakCycle(q, first)
		}
	}
}

// A queue is used by one goroutine.
type queue struct {
	work    chan<- *Node
	running int
}

// await starts n, or parks it with the first node that it still needs.
func (q *queue) await(n *Node) {
	for len(n.needs) > 0 && n.needs[0].done.Load() {
		n.needs = n.needs[1:]
	}
	if len(n.needs) > 0 {
		n.needs[0].waiters = append(n.needs[0].waiters, n)
		return
	}
	q.running++
	q.work <- n
}

func (q *queue) complete(n *Node) {
	n.done.Store(true)
	for _, waiter := range n.waiters {
		q.await(waiter)
	}
	n.waiters = nil
}

// breakCycle is called when nothing can run. It drops a doubtful link of the cycle that start
// waits for or, if every link is certain, makes the nodes on it unknown.
func (b *builder) breakCycle(q *queue, start *Node) {
	var cycle []*Node
	position := map[*Node]int{}
	for n := start; ; n = n.needs[0].Node {
		if i, seen := position[n]; seen {
			cycle = cycle[i:]
			break
		}
		position[n] = len(cycle)
		cycle = append(cycle, n)
	}
	// Where the cycle was entered depends on nodes that are not on it.
	first := slices.Index(cycle, slices.MinFunc(cycle, func(a, b *Node) int { return strings.Compare(a.ID, b.ID) }))
	cycle = slices.Concat(cycle[first:], cycle[:first])
	for _, n := range cycle {
		n.consulted = append(n.consulted, n.needs[0].Node)
	}
	unpark := func(n *Node) {
		n.needs[0].waiters = slices.DeleteFunc(n.needs[0].waiters, func(w *Node) bool { return w == n })
	}
	for _, doubt := range []certainty{guessed, expected, unmanaged} {
		for _, n := range cycle {
			if link := n.needs[0]; link.certainty == doubt {
				unpark(n)
				switch doubt {
				case guessed:
					n.unrelated = append(n.unrelated, link.Node)
				case unmanaged:
					n.readAhead(link.Node)
				}
				n.needs = slices.DeleteFunc(n.needs, func(other need) bool { return other == link })
				q.await(n)
				return
			}
		}
	}
	names := make([]string, len(cycle))
	for i, n := range cycle {
		names[i] = n.Label()
	}
	for _, n := range cycle {
		unpark(n)
		a := b.newAnalysis(n)
		for _, link := range n.needs {
			a.addParent(link.Node)
		}
		a.giveUp(&frontend.Fault{
			Rule: rule.UnresolvedName, Message: "it is part of a cycle: " + strings.Join(append(names, names[0]), " reads "),
			Help: "remove one of these references", At: n.At.File.Find(n.needs[0].Name),
		})
	}
	for _, n := range cycle {
		q.complete(n)
	}
}
