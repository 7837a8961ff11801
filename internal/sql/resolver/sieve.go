package resolver

import (
	"slices"
	"sync"
)

// A sieve remembers which columns lead to none that is wanted, and does not walk them again.
type sieve struct {
	catalog *Catalog
	wants   func(*Table, string) bool
	mu      sync.RWMutex
	known   map[tableColumn]worth
	rests   sync.Map // of *Table to *splitRest
}

type tableColumn struct {
	table  *Table
	column string
}

type worth uint8

const (
	barren   worth = iota // not wanted, nor is anything upstream of it
	onTheWay              // to a column that is wanted
	wanted
)

// Sieve returns a faster Expand that gives only the columns of which wants is true, in the same
// order and by the same ways. One may be AnyColumn. The function is safe for concurrent use,
// and the catalog must not change afterwards.
func (c *Catalog) Sieve(wants func(table *Table, column string) bool) func(Read) []Upstream {
	return (&sieve{catalog: c, wants: wants, known: map[tableColumn]worth{}}).expand
}

func (s *sieve) expand(read Read) []Upstream {
	at := tableColumn{read.Table, read.Column}
	if !read.Table.Derived || at.listed() && s.catalog.Table(read.Ref()) == read.Table && s.worth(at.table, at.column) == barren {
		return nil
	}
	return s.catalog.expand(read, s)
}

// worth says what a column has to offer. Without a sieve, every one is wanted.
func (s *sieve) worth(table *Table, column string) worth {
	if s == nil {
		return wanted
	}
	at := tableColumn{table, column}
	if w, ok := s.recall(at); ok {
		return w
	}
	switch {
	case at.listed():
		return s.survey(at)
	case s.wants(table, column):
		return wanted
	}
	return onTheWay // perhaps: the walk will see
}

// listed reports whether the catalog has the column. Only what is upstream
// of such a one is remembered, since queries can make up any number of names.
func (at tableColumn) listed() bool {
	return !at.table.Unlisted && (at.column == AnyColumn || at.table.Column(at.column) != nil)
}

func (s *sieve) recall(at tableColumn) (worth, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	w, ok := s.known[at]
	return w, ok
}

// survey settles a column and all that is upstream of it and not yet known. A star is taken
// to except nothing, which can only keep more. Columns may feed each other in a cycle.
func (s *sieve) survey(start tableColumn) worth {
	type visit struct {
		tableColumn
		worth   worth
		readers []int
	}
	visits := []visit{{tableColumn: start}}
	index := map[tableColumn]int{start: 0}
	var fruitful []int
	var ups []Read
	for i := 0; i < len(visits); i++ {
		at, w := visits[i].tableColumn, barren
		ups = s.appendSurveyed(ups[:0], at)
		for j := range ups {
			up := tableColumn{ups[j].Table, ups[j].Column}
			if known, ok := s.recall(up); ok {
				w = max(w, min(known, onTheWay))
				continue
			}
			k, met := index[up]
			if !met {
				k = len(visits)
				index[up] = len(visits)
				visits = append(visits, visit{tableColumn: up})
			}
			visits[k].readers = append(visits[k].readers, i)
		}
		if at.column != sharedRest && s.wants(at.table, at.column) {
			w = wanted
		}
		visits[i].worth = w
		if w != barren {
			fruitful = append(fruitful, i)
		}
	}
	for i := 0; i < len(fruitful); i++ { // the list grows on the way
		for _, reader := range visits[fruitful[i]].readers {
			if visits[reader].worth == barren {
				visits[reader].worth = onTheWay
				fruitful = append(fruitful, reader)
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range visits {
		if !v.table.Unlisted { // a stand-in is made anew each time
			s.known[v.tableColumn] = v.worth
		}
	}
	return visits[0].worth
}

// A splitRest is a table's Rest, in which an origin either keeps a column's name or is shared by every unlisted
// column. A model that could not be analysed has thousands of shared ones, so they are gone through only once.
type splitRest struct {
	named, shared []Origin
	// useful returns the Rest without the shared origins that are barren.
	useful func() []Origin
}

// sharedRest stands, as a column, for the shared origins of its table. No name holds a NUL.
const sharedRest = "\x00"

// split returns the Rest that a column comes from, or nil if it has origins of its own only.
func (s *sieve) split(at tableColumn) *splitRest {
	if len(at.table.Rest) == 0 {
		return nil
	}
	if column := at.table.Column(at.column); column != nil && !column.Declared {
		return nil
	}
	known, ok := s.rests.Load(at.table)
	if !ok {
		known, _ = s.rests.LoadOrStore(at.table, s.newSplit(at.table))
	}
	rest, _ := known.(*splitRest)
	return rest
}

func (s *sieve) newSplit(table *Table) *splitRest {
	without := func(drop func(Origin) bool) []Origin { return slices.DeleteFunc(slices.Clone(table.Rest), drop) }
	isBarren := func(o Origin) bool {
		ups := appendOriginsAmong(nil, Read{Table: table, Column: sharedRest}, []Origin{o}, s.catalog.TableOrUnlisted)
		return !slices.ContainsFunc(ups, func(up Read) bool { return s.worth(up.Table, up.Column) != barren })
	}
	return &splitRest{
		named:  without(func(o Origin) bool { return !o.ByName }),
		shared: without(func(o Origin) bool { return o.ByName }),
		useful: sync.OnceValue(func() []Origin { return without(func(o Origin) bool { return !o.ByName && isBarren(o) }) }),
	}
}

// restOf returns the part of a table's Rest that could give a walk something that it has not seen.
func (s *sieve) restOf(read *Read, seen map[upstreamKey]bool) []Origin {
	if s == nil {
		return read.Table.Rest
	}
	rest := s.split(tableColumn{read.Table, read.Column})
	if rest == nil {
		return nil
	}
	key := upstreamKey{read.Table.Ref(sharedRest), read.Transform, read.Use}
	if seen[key] {
		return rest.named
	}
	seen[key] = true
	return rest.useful()
}

// appendSurveyed is appendOrigins with one sharedRest in place of the shared origins.
func (s *sieve) appendSurveyed(ups []Read, at tableColumn) []Read {
	read := Read{Table: at.table, Column: at.column}
	rest := s.split(at)
	switch {
	case rest == nil:
		return appendOrigins(ups, read, s.catalog.TableOrUnlisted)
	case at.column == sharedRest:
		return appendOriginsAmong(ups, read, rest.shared, s.catalog.TableOrUnlisted)
	}
	return append(appendOriginsAmong(ups, read, rest.named, s.catalog.TableOrUnlisted), Read{Table: at.table, Column: sharedRest})
}
