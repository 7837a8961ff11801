package lineage

import (
	"slices"
	"sync"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Test says something about a column, which may be resolver.AnyColumn.
type Test func(table *resolver.Table, column string) bool

// A Filter finds the few columns upstream that matter to someone. It remembers which columns
// lead to none of them, and does not walk those again. It is safe for concurrent use.
type Filter struct {
	graph       *Graph
	wants, ends Test
	// wantsField, if set, wants a field of a column that is not wanted as a whole.
	wantsField func(*resolver.Read) bool
	// skips, if set, picks out more origins that are not followed.
	skips func(*resolver.Origin) bool
	rests sync.Map // of *resolver.Table to *splitRest

	mu        sync.RWMutex
	known     map[column]worth
	summaries map[column][]*summary
}

// Only returns a filter for the columns of which wants is true. It does not look
// upstream of a column of which ends is true. Both must always give the same answer.
func (g *Graph) Only(wants, ends Test) *Filter {
	return &Filter{graph: g, wants: wants, ends: ends, known: map[column]worth{}, summaries: map[column][]*summary{}}
}

// AlsoFields makes the filter want the reads of fields of which a test is true. It must be called before the filter is used.
func (f *Filter) AlsoFields(wants func(*resolver.Read) bool) { f.wantsField = wants }

// Skip makes the filter pass over the origins of which a test is true. It must be called before the filter is used.
func (f *Filter) Skip(skips func(*resolver.Origin) bool) { f.skips = skips }

// passesOver reports whether an edge is not followed. No rule follows one that only orders or partitions rows, as a window's keys do.
func (f *Filter) passesOver(e resolver.Edge) bool {
	return e.Origin != nil && (e.Origin.Use == resolver.UseOrder || e.Origin.Use == resolver.UseGroup || f.skips != nil && f.skips(e.Origin))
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
	if w, known := f.recall(columnOf(&read)); known && w == useless && read.Field == "" {
		return nil
	}
	if isListed(&read) && f.graph.catalog.Table(read.Ref()) == read.Table {
		if f.worthOf(&read) == useless {
			return nil
		}
		if found, ok := f.recallUpstream(read); ok {
			return found
		}
	}
	return f.UpstreamUntil(read, nil)
}

// UpstreamUntil is Upstream without the columns of which stop is true, and without what lies only behind them.
func (f *Filter) UpstreamUntil(read resolver.Read, stop Test) []Upstream {
	if !read.Table.HasOrigins() {
		return nil
	}
	restsSeen := map[state]bool{}
	steps := walk(read, everyPath, func(edges []resolver.Edge, from *Step) []resolver.Edge {
		edges = f.appendUseful(edges, &from.Read, f.restOf(&from.Read, restsSeen))
		if stop == nil {
			return edges
		}
		return slices.DeleteFunc(edges, func(e resolver.Edge) bool { return stop(e.Table, e.Column) })
	})
	var found []Upstream
	for _, step := range steps[1:] {
		if f.worthOf(&step.Read) == wanted {
			found = append(found, Upstream{Read: step.Read, step: step})
		}
	}
	return found
}

// appendUseful appends to an empty list the edges from a read that are not useless.
func (f *Filter) appendUseful(edges []resolver.Edge, read *resolver.Read, rest []resolver.Origin) []resolver.Edge {
	if f.ends(read.Table, read.Column) {
		return edges
	}
	edges = resolver.AppendEdges(edges, *read, rest, f.graph.tableAt)
	return slices.DeleteFunc(edges, func(e resolver.Edge) bool { return f.passesOver(e) || f.worthOf(&e.Read) == useless })
}

func (f *Filter) worthOf(read *resolver.Read) worth {
	return max(f.worthOfColumn(read), f.worthOfField(read))
}

// worthOfField is what a read has to offer by the field that it takes, which is too particular to remember.
func (f *Filter) worthOfField(read *resolver.Read) worth {
	switch {
	case read.Field == "" || f.wantsField == nil:
		return useless
	case f.wantsField(new(*read)): // a copy, or every read would have to be on the heap
		return wanted
	case read.Table.HasOrigins():
		return onTheWay
	}
	return useless
}

func (f *Filter) worthOfColumn(read *resolver.Read) worth {
	if w, ok := f.recall(columnOf(read)); ok {
		return w
	}
	switch {
	case isListed(read):
		return f.survey(read)
	case f.wants(read.Table, read.Column):
		return wanted
	}
	return onTheWay // perhaps: the walk will see
}

// isListed reports whether the catalog has the column. Only what is upstream
// of such a one is remembered, since queries can make up any number of names.
func isListed(read *resolver.Read) bool {
	return !read.Table.Unlisted && (read.Column == resolver.AnyColumn || read.Table.Column(read.Column) != nil)
}

func (f *Filter) recall(at column) (worth, bool) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	w, ok := f.known[at]
	return w, ok
}

// A surveyed is a column whose worth is being worked out.
type surveyed struct {
	column
	worth worth
	// readers are the places in the survey of the columns that take this one.
	readers []int
}

// A surveyRoom is the memory of a survey, which the next can use again: most are of a few columns.
type surveyRoom struct {
	columns []surveyed
	places  map[column]int
	edges   []resolver.Edge
}

var surveyRooms = sync.Pool{New: func() any { return &surveyRoom{places: map[column]int{}} }}

func (r *surveyRoom) release(columns []surveyed, edges []resolver.Edge) {
	const roomy = 64 // clearing a map takes as long as it has ever been large
	if len(columns) <= roomy && cap(edges) <= roomy {
		clear(r.places)
		r.columns = columns
		r.edges = edges
		surveyRooms.Put(r)
	}
}

// survey settles a column and all that is upstream of it and not yet known. A star is taken
// to except nothing, which can only keep more. Columns may feed each other in a cycle.
func (f *Filter) survey(start *resolver.Read) worth {
	room := surveyRooms.Get().(*surveyRoom)
	columns := room.columns[:0]
	columns = append(columns, surveyed{column: columnOf(start)})
	places := room.places
	places[columnOf(start)] = 0
	edges := room.edges
	defer func() { room.release(columns, edges) }()
	for i := 0; i < len(columns); i++ { // the list grows on the way
		table, name := columns[i].table, columns[i].name
		edges = slices.DeleteFunc(f.appendSurveyed(edges[:0], table, name), f.passesOver)
		for j := range edges {
			columns[i].worth = max(columns[i].worth, min(f.worthOfField(&edges[j].Read), onTheWay))
			up := columnOf(&edges[j].Read)
			if known, ok := f.recall(up); ok {
				columns[i].worth = max(columns[i].worth, min(known, onTheWay))
				continue
			}
			place, met := places[up]
			if !met {
				place = len(columns)
				places[up] = place
				columns = append(columns, surveyed{column: up})
			}
			columns[place].readers = append(columns[place].readers, i)
		}
		if name != sharedRest && f.wants(table, name) {
			columns[i].worth = wanted
		}
	}
	spreadWorth(columns)
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range columns {
		f.known[columns[i].column] = columns[i].worth
	}
	return columns[0].worth
}

// spreadWorth marks each column that leads to one of some worth.
func spreadWorth(columns []surveyed) {
	var queue []int
	for i := range columns {
		if columns[i].worth != useless {
			queue = append(queue, i)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, reader := range columns[queue[0]].readers {
			if columns[reader].worth == useless {
				columns[reader].worth = onTheWay
				queue = append(queue, reader)
			}
		}
	}
}

// appendSurveyed appends a column's edges, with one to sharedRest in place of the shared origins.
func (f *Filter) appendSurveyed(edges []resolver.Edge, table *resolver.Table, name string) []resolver.Edge {
	if name != sharedRest && f.ends(table, name) {
		return edges
	}
	read := resolver.Read{Table: table, Column: name}
	rest := f.split(&read)
	switch {
	case rest == nil:
		return resolver.AppendEdges(edges, read, nil, f.graph.tableAt)
	case name == sharedRest:
		return resolver.AppendEdges(edges, read, rest.shared, f.graph.tableAt)
	}
	edges = resolver.AppendEdges(edges, read, rest.named, f.graph.tableAt)
	return append(edges, resolver.Edge{Read: resolver.Read{Table: table, Column: sharedRest}})
}
