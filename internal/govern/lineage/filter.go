package lineage

import (
	"sync"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Test says something about a column, which may be resolver.AnyColumn.
type Test func(table *resolver.Table, column string) bool

// A Filter finds the few columns upstream that matter to someone. It remembers which edges
// lead to one of them, and walks no others again. It is safe for concurrent use.
type Filter struct {
	graph       *Graph
	wants, ends Test
	// wantsField, if set, wants a field of a column that is not wanted as a whole.
	wantsField func(*resolver.Table, string, resolver.FieldPath) bool
	// skips, if set, picks out more origins that are not followed.
	skips func(*resolver.Origin) bool
	rests sync.Map // of *resolver.Table to *splitRest

	mu        sync.RWMutex
	known     map[column]*surveyed
	summaries map[column][]*summary
}

// Only returns a filter for the columns of which wants is true. It does not look
// upstream of a column of which ends is true. Both must always give the same answer.
func (g *Graph) Only(wants, ends Test) *Filter {
	return &Filter{graph: g, wants: wants, ends: ends, known: map[column]*surveyed{}, summaries: map[column][]*summary{}}
}

// AlsoFields makes the filter want the reads of fields of which a test is true. It must be called before the filter is used.
func (f *Filter) AlsoFields(wants func(table *resolver.Table, column string, field resolver.FieldPath) bool) {
	f.wantsField = wants
}

// Skip makes the filter pass over the origins of which a test is true. It must be called before the filter is used.
func (f *Filter) Skip(skips func(*resolver.Origin) bool) { f.skips = skips }

// passesOver reports whether an origin is not followed. No rule follows one that only orders or partitions rows, as a window's keys do.
func (f *Filter) passesOver(o *resolver.Origin) bool {
	return o.Use == resolver.UseOrder || o.Use == resolver.UseGroup || f.skips != nil && f.skips(o)
}

// A worth says what a column has to offer.
type worth uint8

const (
	useless  worth = iota // not wanted, nor is anything upstream of it
	onTheWay              // to a column that is wanted
	wanted
)

// Upstream is Graph.Upstream for the wanted columns alone, in the same order and by the same paths.
func (f *Filter) Upstream(read resolver.Read) []Upstream {
	if !read.Table.HasOrigins() {
		return nil
	}
	if known := f.recall(columnOf(&read)); known != nil && known.worth == useless && read.Field == "" {
		return nil
	}
	if isListed(&read) && f.graph.catalog.Table(read.Ref()) == read.Table {
		if _, worth := f.appraise(&read); worth == useless {
			return nil
		}
		if found, ok := f.recallUpstream(read); ok {
			return found
		}
	}
	return f.UpstreamUntil(read, nil)
}

// A lead is an edge that is not useless.
type lead struct {
	resolver.Edge
	worth worth
	// known is nil if the column has not been surveyed.
	known *surveyed
}

// A stop is a lead that a walk has taken.
type stop struct {
	lead
	// from is the place of the stop before it. trail is set once a wanted column has been reached through it.
	from  int
	trail *trail
}

// A walkRoom is the memory of a filter's walk, which the next can use again.
type walkRoom struct {
	stops []stop
	leads []lead
	edges []resolver.Edge
	seen  visited
}

var walkRooms = sync.Pool{New: func() any { return &walkRoom{} }}

// UpstreamUntil is Upstream without the columns of which ends is true, and without what lies only behind them.
func (f *Filter) UpstreamUntil(read resolver.Read, ends Test) []Upstream {
	if !read.Table.HasOrigins() {
		return nil
	}
	room := walkRooms.Get().(*walkRoom)
	defer walkRooms.Put(room)
	room.seen.reset()
	room.seen.visit(stateOf(&read), &read)
	room.stops = append(room.stops[:0], stop{lead: lead{Edge: resolver.Edge{Read: read}, known: f.recall(columnOf(&read))}})
	restsSeen := map[state]bool{}
	count := 0
	for i := 0; i < len(room.stops); i++ { // the list grows on the way
		room.leads = f.appendLeads(room.leads[:0], &room.stops[i].lead, restsSeen, &room.edges)
		for j := range room.leads {
			next := &room.leads[j]
			if ends != nil && ends(next.Table, next.Column) || !room.seen.visit(stateOf(&next.Read), &next.Read) {
				continue
			}
			room.stops = append(room.stops, stop{lead: *next, from: i})
			if next.worth == wanted {
				count++
			}
		}
	}
	return wantedAmong(room.stops, count)
}

// wantedAmong returns the stops that are wanted, each with its path. It keeps no pointer into stops.
func wantedAmong(stops []stop, count int) []Upstream {
	if count == 0 {
		return nil
	}
	found := make([]Upstream, 0, count)
	for i := range stops {
		if stops[i].worth != wanted {
			continue
		}
		var link **trail
		for at := i; at > 0; at = stops[at].from {
			s := &stops[at]
			isNew := s.trail == nil
			if isNew {
				s.trail = &trail{Hop: Hop{Ref: stops[s.from].Ref(), Origin: s.Origin}}
			}
			if link != nil {
				*link = s.trail
			}
			if !isNew {
				break
			}
			link = &s.trail.nearer
		}
		found = append(found, Upstream{Read: stops[i].Read, trail: stops[i].trail})
	}
	return found
}

// appendLeads appends the edges from a read that are not useless. It may use buffer as it likes.
func (f *Filter) appendLeads(leads []lead, from *lead, restsSeen map[state]bool, buffer *[]resolver.Edge) []lead {
	if from.known != nil && !from.known.sharesRest && from.Field == "" {
		for i := range from.known.links {
			link := &from.known.links[i]
			if edge, ok := link.Follow(&from.Read); ok {
				if worth := max(link.to.worth, f.worthOfField(&edge.Read)); worth != useless {
					leads = append(leads, lead{Edge: edge, worth: worth, known: link.to})
				}
			}
		}
		return leads
	}
	if f.ends(from.Table, from.Column) {
		return leads
	}
	edges := resolver.AppendEdges((*buffer)[:0], from.Read, f.restOf(&from.Read, restsSeen), f.graph.tableAt)
	*buffer = edges
	for i := range edges {
		if f.passesOver(edges[i].Origin) {
			continue
		}
		if known, worth := f.appraise(&edges[i].Read); worth != useless {
			leads = append(leads, lead{Edge: edges[i], worth: worth, known: known})
		}
	}
	return leads
}

// appraise returns what a read has to offer, and the survey of its column if there can be one.
func (f *Filter) appraise(read *resolver.Read) (*surveyed, worth) {
	known := f.recall(columnOf(read))
	if known == nil && isListed(read) {
		known = f.survey(columnOf(read))
	}
	switch {
	case known != nil:
		return known, max(known.worth, f.worthOfField(read))
	case f.wants(read.Table, read.Column):
		return nil, wanted
	}
	return nil, max(onTheWay, f.worthOfField(read)) // perhaps: the walk will see
}

// worthOfField is what a read has to offer by the field that it takes, which is too particular to remember.
func (f *Filter) worthOfField(read *resolver.Read) worth {
	switch {
	case read.Field == "" || f.wantsField == nil:
		return useless
	case f.wantsField(read.Table, read.Column, read.Field):
		return wanted
	case read.Table.HasOrigins():
		return onTheWay
	}
	return useless
}

// isListed reports whether the catalog has the column. Only what is upstream
// of such a one is remembered, since queries can make up any number of names.
func isListed(read *resolver.Read) bool {
	return !read.Table.Unlisted && (read.Column == resolver.AnyColumn || read.Table.Column(read.Column) != nil)
}

func (f *Filter) recall(at column) *surveyed {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.known[at]
}
