package lineage

import (
	"sync"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A surveyed is what a filter remembers of a column. It does not change.
type surveyed struct {
	worth worth
	// sharesRest is set if the column has shared origins, which links leaves out.
	sharesRest bool
	// links are the edges that can be of use to a read of the whole column.
	links []link
}

// A link is an edge to a column that has been surveyed.
type link struct {
	resolver.Link
	to *surveyed
}

// uselessColumn is the survey of most columns.
var uselessColumn = &surveyed{}

// A pending is a column whose worth is being worked out.
type pending struct {
	column
	surveyed
	// lastReader is the place in the survey of the last link to it, or -1.
	lastReader int
	result     *surveyed
}

// A pendingLink leads to a column that is known already or, if to is nil, to the one at a place in the survey.
type pendingLink struct {
	link
	from, place int
	// otherReader is the place of the link to the same column before this one, or -1.
	otherReader int
	// takesField is set if the link may be of use for a field, whatever its column has to offer.
	takesField bool
}

// A survey is the work on some columns. The next can use its memory again: most are of a few columns.
type survey struct {
	columns []pending
	links   []pendingLink
	places  map[column]int
	edges   []resolver.Edge
	queue   []int
}

var surveys = sync.Pool{New: func() any { return &survey{} }}

// survey settles a column and all that is upstream of it and not yet known. A star is taken
// to except nothing, which can only keep more. Columns may feed each other in a cycle.
func (f *Filter) survey(start column) *surveyed {
	s := surveys.Get().(*survey)
	defer surveys.Put(s)
	s.columns = s.columns[:0]
	s.links = s.links[:0]
	s.places = emptied(s.places)
	s.placeOf(start)
	for i := 0; i < len(s.columns); i++ { //nolint:intrange // the list grows on the way
		f.examine(s, i)
	}
	s.spreadWorth()
	s.keepUseful()
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range s.columns {
		f.known[s.columns[i].column] = s.columns[i].result
	}
	return s.columns[0].result
}

// emptied returns a map with nothing in it: the same one, unless it is large. Clearing takes as long as a map has ever been large.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	const roomy = 100
	if m == nil || len(m) > roomy {
		return map[K]V{}
	}
	clear(m)
	return m
}

func (s *survey) placeOf(at column) int {
	place, met := s.places[at]
	if !met {
		place = len(s.columns)
		s.places[at] = place
		s.columns = append(s.columns, pending{column: at, lastReader: -1})
	}
	return place
}

// examine adds the links of a column to a survey, with one to sharedRest in place of the shared origins.
func (f *Filter) examine(s *survey, i int) {
	read := resolver.Read{Table: s.columns[i].table, Column: s.columns[i].name}
	if read.Column != sharedRest && f.wants(read.Table, read.Column) {
		s.columns[i].worth = wanted
	}
	if read.Column != sharedRest && f.ends(read.Table, read.Column) {
		return
	}
	var origins []resolver.Origin
	switch rest := f.split(&read); {
	case rest == nil:
	case read.Column == sharedRest:
		origins = rest.shared
	default:
		origins = rest.named
		if len(rest.shared) > 0 {
			s.columns[i].sharesRest = true
			f.addLink(s, pendingLink{link: link{Link: resolver.Link{Table: read.Table, Column: sharedRest}}, from: i})
		}
	}
	s.edges = resolver.AppendEdges(s.edges[:0], read, origins, f.graph.tableAt)
	for j := range s.edges {
		edge := &s.edges[j]
		if f.passesOver(edge.Origin) {
			continue
		}
		if s.columns[i].worth == useless && f.worthOfField(&edge.Read) != useless {
			s.columns[i].worth = onTheWay
		}
		f.addLink(s, pendingLink{link: link{Link: resolver.LinkOf(&read, edge)}, from: i, takesField: edge.Field != "" || edge.Origin.Spread})
	}
}

func (f *Filter) addLink(s *survey, l pendingLink) {
	up := column{table: l.Table, name: l.Column}
	l.to = f.recall(up)
	switch {
	case l.to == nil:
		l.place = s.placeOf(up)
		l.otherReader = s.columns[l.place].lastReader
		s.columns[l.place].lastReader = len(s.links)
	case l.to.worth != useless:
		s.columns[l.from].worth = max(s.columns[l.from].worth, onTheWay)
	case !l.takesField:
		return
	}
	s.links = append(s.links, l)
}

// spreadWorth marks each column that leads to one of some worth.
func (s *survey) spreadWorth() {
	s.queue = s.queue[:0]
	for i := range s.columns {
		if s.columns[i].worth != useless {
			s.queue = append(s.queue, i)
		}
	}
	for i := 0; i < len(s.queue); i++ { // the queue grows on the way
		for l := s.columns[s.queue[i]].lastReader; l >= 0; l = s.links[l].otherReader {
			if reader := s.links[l].from; s.columns[reader].worth == useless {
				s.columns[reader].worth = onTheWay
				s.queue = append(s.queue, reader)
			}
		}
	}
}

// keepUseful gives each column its result, with the links that can be of use.
func (s *survey) keepUseful() {
	for i := range s.columns {
		c := &s.columns[i]
		c.result = uselessColumn
		if c.worth != useless {
			c.result = new(c.surveyed)
		}
	}
	for i := range s.links {
		l := &s.links[i]
		if l.to == nil {
			l.to = s.columns[l.place].result
		}
		from := &s.columns[l.from]
		if from.worth != useless && !from.sharesRest && from.name != sharedRest && (l.to.worth != useless || l.takesField) {
			from.result.links = append(from.result.links, l.link)
		}
	}
}
