package resolver

import "slices"

// A joiner works out which base columns a value is, as they stand.
type joiner struct {
	// copied holds each answer as a run of columns. It is empty for a value that can be anything else.
	copied  []baseID
	answers map[pickedValue]run
	paired  map[[2]baseID]bool
	refs    []Ref // the free end of a block that lists of peers are cut from
}

type pickedValue struct {
	value  value
	column word
}

// findJoins gives each equality its use, and each joined column its peers.
// It waits for the whole graph, since a recursive CTE gains inputs after it is read.
func (r *resolver) findJoins() {
	r.findCountsThatFilter()
	if len(r.equalities) == 0 {
		return
	}
	r.copied = r.copied[:0]
	r.answers = emptied(r.answers)
	r.paired = emptied(r.paired)
	r.refs = nil
	for i, pair := range r.equalities {
		left := r.bare(pair[0], noWord)
		right := r.bare(pair[1], noWord)
		use := UseFilter
		if left.end > left.start && right.end > right.start {
			use = UseJoin
			r.join(r.copied[left.start:left.end], r.copied[right.start:right.end], len(r.equalities)-i)
		}
		r.use(pair[0], use)
		r.use(pair[1], use)
	}
}

// findCountsThatFilter makes a filter of each distinct count that takes in more than columns:
// one of a value and a guess at it, in a UNION, tells whether they are equal.
func (r *resolver) findCountsThatFilter() {
	for _, count := range r.distinctCounts {
		for e := r.nodes[count].edges; e != 0; e = r.edges[e].next {
			if in := &r.edges[e]; in.use == UseCount && !r.onlyColumns(in.from) {
				in.use = UseFilter
			}
		}
	}
}

// onlyColumns reports whether v is always a copy of a column, or NULL.
func (r *resolver) onlyColumns(v value) bool {
	seen := map[value]bool{}
	for stack := []value{v}; len(stack) > 0; {
		v = stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		r.spend(1)
		switch n := &r.nodes[v]; {
		case seen[v]:
		case n.effect == isColumn:
			if r.mayBeGuess(n.table, n.name) {
				return false
			}
		case n.effect > normalises:
			if n.name != nullName {
				return false
			}
		default:
			seen[v] = true
			for e := n.edges; e != 0; e = r.edges[e].next {
				if r.edges[e].use == UseOutput {
					stack = append(stack, r.edges[e].from)
				}
			}
		}
	}
	return true
}

// mayBeGuess reports whether a column may hold what the author of the SQL put there, as a variable or a parameter may.
func (r *resolver) mayBeGuess(table *Table, name string) bool {
	if !table.scratch {
		return table == argumentsTable
	}
	ups := originReads(Read{Table: table, Column: name}, r.tableAt)
	return len(ups) == 0 || slices.ContainsFunc(ups, func(up Read) bool { return up.Table == argumentsTable })
}

// join makes peers of two sides. At most remaining equalities are left, this one included.
func (r *resolver) join(left, right []baseID, remaining int) {
	r.spend(len(left) * len(right))
	for _, a := range left {
		for _, b := range right {
			if pair := [2]baseID{min(a, b), max(a, b)}; !r.paired[pair] {
				r.paired[pair] = true
				if len(r.refs) < 2 {
					r.refs = make([]Ref, 2*min(remaining, 8))
				}
				r.addPeer(&r.bases[a], &r.bases[b])
				if a != b {
					r.addPeer(&r.bases[b], &r.bases[a])
				}
			}
		}
	}
}

func (r *resolver) addPeer(to, peer *base) {
	if peer.table.scratch {
		for _, up := range originReads(Read{Table: peer.table, Column: peer.name}, r.tableAt) {
			to.peers = withPeers(to.peers, []Ref{up.Ref()})
		}
		return
	}
	if to.peers == nil {
		to.peers = r.refs[:0:1]
		r.refs = r.refs[1:]
	}
	to.peers = append(to.peers, peer.table.Ref(peer.name))
}

func withPeers(peers, more []Ref) []Ref {
	for _, p := range more {
		if !slices.Contains(peers, p) {
			peers = append(slices.Clip(peers), p) // lists are shared between reads
		}
	}
	return peers
}

// bare returns the base columns that v is a copy of.
func (r *resolver) bare(v value, column word) run {
	for {
		n := &r.nodes[v]
		switch n.effect {
		case isColumn:
			return r.bareColumn(r.baseAt(n, column))
		case picks:
			column = r.word(n.name)
		case copies, omits, enters, inside, normalises:
		default:
			return run{}
		}
		// Only a node with several inputs can be part of a cycle, or is worth remembering.
		in := r.edges[n.edges]
		if in.next != 0 || in.use != UseOutput {
			return r.bareInputs(pickedValue{v, column})
		}
		r.spend(1)
		v = in.from
	}
}

func (r *resolver) bareInputs(key pickedValue) run {
	if columns, seen := r.answers[key]; seen {
		return columns
	}
	r.answers[key] = run{} // a cycle proves nothing
	var columns []baseID
	for e := r.nodes[key.value].edges; e != 0; e = r.edges[e].next {
		if r.edges[e].use != UseOutput {
			continue
		}
		more := r.bare(r.edges[e].from, key.column)
		if more.end == more.start {
			return run{}
		}
		r.spend(int(more.end - more.start))
		columns = append(columns, r.copied[more.start:more.end]...)
	}
	slices.Sort(columns)
	r.answers[key] = r.keep(slices.Compact(columns)...)
	return r.answers[key]
}

func (r *resolver) bareColumn(id baseID) run {
	c := r.bases[id].baseColumn
	if r.mayBeGuess(c.table, c.name) {
		return run{}
	}
	if c.table.scratch {
		ups := originReads(Read{Table: c.table, Column: c.name, Use: UseJoin}, r.tableAt)
		if slices.ContainsFunc(ups, func(up Read) bool { return up.Use != UseJoin }) {
			return run{}
		}
	}
	return r.keep(id)
}

func (j *joiner) keep(columns ...baseID) run {
	j.copied = append(j.copied, columns...)
	return run{int32(len(j.copied) - len(columns)), int32(len(j.copied))}
}
