package resolve

import "slices"

type baseColumn struct {
	table *Table
	name  string
}

// bareness remembers which base columns a value is, as they stand.
type bareness map[pickedValue][]baseColumn

type pickedValue struct {
	value value
	name  string
}

// findJoins gives each equality its use, and returns what each joined column is compared with.
// It waits for the whole graph, since a recursive CTE gains inputs after it is read.
func (r *resolver) findJoins() map[baseColumn][]Ref {
	if len(r.equalities) == 0 {
		return nil
	}
	peers := make(map[baseColumn][]Ref, 2*len(r.equalities))
	memo := bareness{}
	for _, pair := range r.equalities {
		left, right := r.bare(pair[0], "", memo), r.bare(pair[1], "", memo)
		use := UseFilter
		if left != nil && right != nil {
			use = UseJoin
			r.spend(len(left) * len(right))
			r.addPeers(peers, left, right)
			r.addPeers(peers, right, left)
		}
		r.use(pair[0], use)
		r.use(pair[1], use)
	}
	return peers
}

func (r *resolver) addPeers(peers map[baseColumn][]Ref, columns, others []baseColumn) {
	refs := make([]Ref, 0, len(others))
	for _, o := range others {
		if !o.table.scratch {
			refs = append(refs, o.table.Ref(o.name))
			continue
		}
		for _, up := range origins(Read{Table: o.table, Column: o.name}, r.tableAt) {
			refs = append(refs, up.Ref())
		}
	}
	for _, c := range columns {
		peers[c] = withPeers(peers[c], refs)
	}
}

func withPeers(peers, more []Ref) []Ref {
	if len(peers) == 0 {
		return more
	}
	for _, p := range more {
		if !slices.Contains(peers, p) {
			peers = append(slices.Clip(peers), p) // lists are shared between columns
		}
	}
	return peers
}

// bare returns the base columns that v is a copy of, or nil if it can be anything else.
func (r *resolver) bare(v value, name string, memo bareness) []baseColumn {
	n := &r.nodes[v]
	switch n.effect {
	case isColumn:
		return r.bareColumn(n, name)
	case picks:
		name = n.name
	case copies, omits, normalises:
	default:
		return nil
	}
	if in := r.edges[n.edges]; in.next == 0 && r.nodes[in.from].effect == isColumn {
		return r.bareColumn(&r.nodes[in.from], name) // the usual case, not worth remembering
	}
	key := pickedValue{v, name}
	if columns, seen := memo[key]; seen {
		return columns
	}
	memo[key] = nil // a cycle proves nothing
	var columns []baseColumn
	for e := n.edges; e != 0; e = r.edges[e].next {
		if r.edges[e].use != UseOutput {
			continue
		}
		more := r.bare(r.edges[e].from, name, memo)
		if more == nil {
			return nil
		}
		r.spend(len(columns) * len(more))
		for _, c := range more {
			if !slices.Contains(columns, c) {
				columns = append(columns, c)
			}
		}
	}
	memo[key] = columns
	return columns
}

func (r *resolver) bareColumn(n *node, picked string) []baseColumn {
	c := baseColumn{n.table, n.name}
	if c.name == AnyColumn && picked != "" {
		c.name = picked
	}
	if c.table.scratch {
		ups := origins(Read{Table: c.table, Column: c.name, Use: UseJoin}, r.tableAt)
		if len(ups) == 0 || slices.ContainsFunc(ups, func(up Read) bool { return up.Use != UseJoin }) {
			return nil
		}
	}
	return []baseColumn{c}
}
