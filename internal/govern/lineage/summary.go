package lineage

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A walk from each of N views in a chain would take N² steps. So a filter remembers what it finds upstream
// of a column, and makes that summary from those of the column's origins. Summaries share their paths.
// One is kept only while it is short, or memory would grow as the square in place of time.
const (
	maxFound = 16
	// maxSummaries bounds those of one column, since queries can make up any number of transforms.
	maxSummaries = 8
)

// A summary is what a walk from one state would find.
type summary struct {
	state
	found []Upstream
	// usable is false if only a walk can tell: there is a star or a cycle upstream, or too much.
	usable bool
}

// A sharedPath lists hops from the column that is read towards an origin.
type sharedPath struct {
	Hop
	length int
	// skip is the nearest path further on whose length is a power of two, or the last.
	further, skip *sharedPath
}

// extend returns the path that has one more hop, nearer to the column that is read. The path may be nil.
func (p *sharedPath) extend(hop Hop) *sharedPath {
	if p == nil {
		only := &sharedPath{Hop: hop, length: 1}
		only.skip = only
		return only
	}
	longer := &sharedPath{Hop: hop, length: p.length + 1, further: p, skip: p.skip}
	if bits.OnesCount(uint(p.length)) == 1 {
		longer.skip = p
	}
	return longer
}

// somePeers stands for the columns that a join compares with. An edge keeps them or drops them.
var somePeers = []resolver.Ref{{}}

// recallUpstream answers from a summary, if there can be one.
func (f *Filter) recallUpstream(read resolver.Read) ([]Upstream, bool) {
	bare := resolver.Read{Table: read.Table, Column: read.Column, Use: read.Use, Transform: read.Transform}
	if len(read.Peers) > 0 {
		bare.Peers = somePeers
	}
	s := f.recallSummary(stateOf(&bare))
	if s == nil {
		// A slice of the query would keep all its text alive.
		bare.Function = strings.Clone(bare.Function)
		bare.Column = strings.Clone(bare.Column)
		bare.Field = resolver.FieldPath(strings.Clone(string(bare.Field)))
		s = f.summarise(bare, map[state]*summary{})
	}
	if !s.usable {
		return nil, false
	}
	all := make([]Upstream, len(s.found))
	for i := range s.found {
		up := s.found[i]
		up.Span = read.Span
		up.Also = read.Also
		up.Path = read.Path
		if up.Peers != nil {
			up.Peers = read.Peers
		}
		all[i] = up
	}
	return all, true
}

// summarise returns the summary for a read. One that is still being made is not usable, so a cycle spoils all that reach it.
func (f *Filter) summarise(read resolver.Read, made map[state]*summary) *summary {
	at := stateOf(&read)
	if s := cmp.Or(made[at], f.recallSummary(at)); s != nil {
		return s
	}
	s := &summary{state: at}
	if read.Column == resolver.AnyColumn || !isListed(&read) && read.Table.HasOrigins() || f.split(&read) != nil {
		return s
	}
	made[at] = s
	s.found, s.usable = f.merge(read, made)
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.summaries[at.column]) < maxSummaries {
		f.summaries[at.column] = append(f.summaries[at.column], s)
	}
	return s
}

// merge puts together what the origins of a read lead to, in the order in which a walk would meet it.
func (f *Filter) merge(read resolver.Read, made map[state]*summary) (all []Upstream, ok bool) {
	var edges []resolver.Edge
	for _, edge := range f.appendLeads(nil, &lead{Edge: resolver.Edge{Read: read}, known: f.recall(columnOf(&read))}, nil, &edges) {
		further := f.summarise(edge.Read, made)
		if !further.usable {
			return nil, false
		}
		hop := Hop{Ref: read.Ref(), Origin: edge.Origin}
		if edge.worth == wanted {
			all = append(all, Upstream{Read: edge.Read, shared: (*sharedPath)(nil).extend(hop)})
		}
		for _, beyond := range further.found {
			beyond.shared = beyond.shared.extend(hop)
			all = append(all, beyond)
		}
	}
	slices.SortStableFunc(all, func(a, b Upstream) int { return cmp.Compare(a.shared.length, b.shared.length) })
	kept := all[:0]
	for _, one := range all {
		at := stateOf(&one.Read)
		if slices.ContainsFunc(kept, func(other Upstream) bool { return stateOf(&other.Read) == at }) {
			continue
		}
		if len(kept) == maxFound {
			return nil, false
		}
		kept = append(kept, one)
	}
	return kept, true
}

func (f *Filter) recallSummary(at state) *summary {
	f.mu.RLock()
	defer f.mu.RUnlock()
	for _, s := range f.summaries[at.column] {
		if s.state == at {
			return s
		}
	}
	return nil
}
