package resolver

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/parser"
)

// traceUses turns the graph's uses into the statement's reads.
func (r *resolver) traceUses() {
	r.findJoins()
	if r.skipReads {
		return
	}
	r.restart()
	for _, s := range r.sinks {
		r.trace(s.value, demand{use: s.use})
	}
	for _, v := range slices.Backward(r.effectful) {
		if r.visited(v) {
			continue
		}
		d := demand{use: UseFilter}
		if r.nodes[v].form == takesField { // the rows that it adds tell only how many elements there are
			d.field = r.word(noMember)
		}
		r.trace(v, d)
	}
	for v := constant; int(v) < len(r.nodes); v++ {
		if r.nodes[v].mention && !r.visited(v) {
			r.trace(v, demand{use: UseUnused})
		}
	}
	if reads := r.gather(); len(r.out.Reads) == 0 {
		r.out.Reads = reads
	} else if len(reads) > 0 {
		r.out.Reads = append(r.out.Reads, reads...)
		r.pooled = true
	}
}

// sourcesOf returns the base columns that c is computed from.
func (r *resolver) sourcesOf(c column) []Read {
	d := demand{placed: true}
	if c.unlisted {
		d.column = anyWord
	}
	r.restart()
	r.trace(c.value, d)
	if r.wantMentions || r.effects != nil {
		for i := range r.hits {
			r.hits[i].trail = 0
		}
	}
	return r.gather()
}

// A gatherer turns hits into reads: one for each column, use and transform.
type gatherer struct {
	facts []fact
	// order holds the hits by position: each is a start, then an index.
	order   []uint64
	repeats []repeatedPlace
}

// A fact is the first hit of its kind.
type fact struct {
	hit  int32
	base baseID
	next int32 // 1 + the next fact of the same column
	// last is the latest place of the fact, and others counts those after the first.
	last   parser.Span
	others int32
}

type repeatedPlace struct {
	fact  int32
	place parser.Span
}

// gather returns the reads of the last trace, in order of appearance.
func (r *resolver) gather() []Read {
	if len(r.hits) == 0 {
		return nil
	}
	r.order = r.order[:0]
	r.facts = r.facts[:0]
	r.repeats = r.repeats[:0]
	for i := range r.hits {
		r.order = append(r.order, uint64(r.hits[i].place.Start)<<32|uint64(i))
	}
	slices.Sort(r.order)
	for _, o := range r.order {
		r.addFact(int32(uint32(o)))
	}

	reads := make([]Read, len(r.facts))
	hops := r.makeHops()
	places := make([]parser.Span, len(r.repeats))
	scratch := false
	for i := range r.facts {
		f, read := &r.facts[i], &reads[i]
		hit := &r.hits[f.hit]
		b := &r.bases[f.base]
		b.facts = 0
		scratch = scratch || b.table.scratch
		read.Table = b.table
		read.Column = b.name
		read.Use = hit.use
		read.Span = hit.place
		if hit.demand != (demand{use: hit.use}) { // else it is a plain copy, as most are
			read.Transform = r.transformOf(hit.demand)
		}
		read.placed = hit.placed
		if hit.trail != 0 {
			read.Path = &hops[r.trails[hit.trail].hop-1]
		}
		if hit.except != 0 || hit.column == anyWord {
			read.Except = r.lists[hit.except]
			read.ByName = hit.column == anyWord
		}
		if hit.use == UseJoin {
			read.Peers = b.peers
		}
		if f.others > 0 {
			read.Also = places[:0:f.others]
			places = places[f.others:]
		}
	}
	for _, again := range r.repeats {
		reads[again.fact].Also = append(reads[again.fact].Also, again.place)
	}
	if scratch {
		return r.pastScratch(reads)
	}
	return reads
}

func (r *resolver) addFact(index int32) {
	hit := &r.hits[index]
	id := r.baseAt(&r.nodes[hit.at], hit.column)
	if r.bases[id].name != AnyColumn {
		hit.column = noWord
		hit.except = 0
	}
	for i := r.bases[id].facts; i != 0; i = r.facts[i-1].next {
		f := &r.facts[i-1]
		first := &r.hits[f.hit]
		r.spend(1)
		if first.demand != hit.demand {
			continue
		}
		if first.except != hit.except {
			first.except = r.list(common(r.lists[first.except], r.lists[hit.except]))
		}
		if hit.place != f.last {
			f.last = hit.place
			f.others++
			r.repeats = append(r.repeats, repeatedPlace{i - 1, hit.place})
		}
		return
	}
	r.facts = append(r.facts, fact{hit: index, base: id, next: r.bases[id].facts, last: hit.place})
	r.bases[id].facts = int32(len(r.facts))
}

// baseAt returns the base column that a demand for a column finds at n.
func (g *graph) baseAt(n *node, column word) baseID {
	if column > anyWord && n.name == AnyColumn {
		return g.namedBase(n.table, g.words[column])
	}
	return n.base
}

// hopSteps is the price of a hop, which is kept, so that the limit on steps bounds memory too.
const hopSteps = 10

// makeHops makes the paths of the facts, which share their ends.
func (r *resolver) makeHops() []Hop {
	count := int32(0)
	for i := range r.facts {
		for t := r.hits[r.facts[i].hit].trail; t != 0 && r.trails[t].hop == 0; t = r.trails[t].next {
			count++
			r.trails[t].hop = count
		}
	}
	r.spend(hopSteps * int(count))
	hops := make([]Hop, count)
	for _, t := range r.trails {
		if t.hop != 0 {
			n, hop := &r.nodes[t.at], &hops[t.hop-1]
			hop.Kind = n.hop
			hop.Name = n.name
			hop.Span = parser.Span(n.span)
			if t.next != 0 {
				hop.Next = &hops[r.trails[t.next].hop-1]
			}
		}
	}
	return hops
}

// pastScratch replaces each read of what the file itself created with reads of its origins.
func (r *resolver) pastScratch(reads []Read) []Read {
	var all []Read
	for _, read := range reads {
		if !read.Table.scratch {
			all = append(all, read)
			continue
		}
		for _, up := range originReads(read, r.tableAt) {
			all = append(all, up)
			if !slices.ContainsFunc(r.out.Tables, func(a Access) bool { return a.Table == up.Table }) {
				r.out.Tables = append(r.out.Tables, Access{Table: up.Table, Span: up.Span})
			}
		}
	}
	return merged(all)
}

// A readKind is what two reads must share to be one.
type readKind struct {
	baseColumn
	Transform
	use    Use
	byName bool
}

func kindOfRead(read Read) readKind {
	return readKind{baseColumn{read.Table, read.Column}, read.Transform, read.Use, read.ByName}
}

// merged makes one read of those with the same column, use and transform.
func merged(reads []Read) []Read {
	slices.SortStableFunc(reads, func(a, b Read) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	places, kept := map[readKind]int{}, reads[:0]
	for _, read := range reads {
		key := kindOfRead(read)
		i, seen := places[key]
		if !seen {
			read.Also = slices.Clone(read.Also)
			places[key] = len(kept)
			kept = append(kept, read)
			continue
		}
		first := &kept[i]
		first.Except = common(first.Except, read.Except)
		first.Peers = withPeers(first.Peers, read.Peers)
		if read.Span != first.Span {
			first.Also = append(first.Also, read.Span)
		}
		first.Also = append(first.Also, read.Also...)
	}
	for i := range kept {
		slices.SortFunc(kept[i].Also, func(a, b parser.Span) int { return cmp.Compare(a.Start, b.Start) })
		kept[i].Also = slices.Compact(kept[i].Also)
	}
	return kept
}
