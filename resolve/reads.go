package resolve

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/parser"
)

// A readSet gathers reads, one for each column, use and transform.
type readSet struct {
	reads []Read
	index map[readKey]int32
}

type readKey struct {
	table  *Table
	column string
	Transform
	use    Use
	byName bool
}

func (s *readSet) add(read Read) {
	key := readKey{read.Table, read.Column, read.Transform, read.Use, read.ByName}
	i, seen := s.index[key]
	if !seen {
		if s.index == nil {
			s.index = map[readKey]int32{}
		}
		s.index[key] = int32(len(s.reads))
		s.reads = append(s.reads, read)
		return
	}
	first := &s.reads[i]
	first.Except = common(first.Except, read.Except)
	first.Peers = withPeers(first.Peers, read.Peers)
	if read.Span.Start < first.Span.Start {
		first.Span, read.Span, first.Path = read.Span, first.Span, read.Path
	}
	if read.Span != first.Span {
		first.Also = append(first.Also, read.Span)
	}
}

// take returns the reads in order of appearance, and empties the set.
func (s *readSet) take() []Read {
	if len(s.reads) == 0 {
		return nil
	}
	// Sorting indexes moves 8 bytes where sorting reads would move 150.
	order := make([]uint64, len(s.reads))
	for i := range s.reads {
		order[i] = uint64(s.reads[i].Span.Start)<<32 | uint64(i)
	}
	slices.Sort(order)
	sorted := make([]Read, len(order))
	for i, o := range order {
		sorted[i] = s.reads[uint32(o)]
		if also := sorted[i].Also; len(also) > 1 {
			slices.SortFunc(also, func(a, b parser.Span) int { return cmp.Compare(a.Start, b.Start) })
			sorted[i].Also = slices.Compact(also)
		}
	}
	if len(s.reads) > 1024 {
		s.index = nil
	}
	clear(s.index)
	clear(s.reads)
	s.reads = s.reads[:0]
	return sorted
}

// traceUses turns the graph's uses into the statement's reads.
func (r *resolver) traceUses() {
	peers := r.findJoins()
	found := func(read Read) {
		if read.Use == UseJoin {
			read.Peers = peers[baseColumn{read.Table, read.Column}]
		}
		r.record(&r.reads, read)
	}
	r.restart()
	for _, s := range r.sinks {
		r.trace(s.value, demand{use: s.use}, found)
	}
	for v := value(len(r.nodes) - 1); v > constant; v-- {
		if r.nodes[v].risky && !r.visited(v) {
			r.trace(v, demand{use: UseFilter}, found)
		}
	}
	for v := constant; int(v) < len(r.nodes); v++ {
		if r.nodes[v].mention && !r.visited(v) {
			r.trace(v, demand{use: UseUnused}, found)
		}
	}
}

// sourcesOf returns the base columns that c is computed from.
func (r *resolver) sourcesOf(c column) []Read {
	var d demand
	if c.unlisted {
		d.name = AnyColumn
	}
	r.restart()
	r.trace(c.value, d, func(read Read) { r.record(&r.sources, read) })
	return r.sources.take()
}

// record adds a read to a set. What the file itself created stands for its origins.
func (r *resolver) record(set *readSet, read Read) {
	if !read.Table.scratch {
		set.add(read)
		return
	}
	for _, up := range origins(read, r.tableAt) {
		set.add(up)
		if !slices.ContainsFunc(r.out.Tables, func(a Access) bool { return a.Table == up.Table }) {
			r.out.Tables = append(r.out.Tables, Access{Table: up.Table, Span: up.Span})
		}
	}
}
