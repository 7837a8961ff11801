package resolver

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/parser"
)

// A body is resolved once for each file that calls it, into a summary of what it does. There its parameters
// are the columns of argumentsTable, by number, and each call puts its own arguments in their place.

// argumentsTable has a name that no SQL can spell.
var argumentsTable = &Table{Name: "\x00arguments", Unlisted: true}

// A summary is what running a definition does.
type summary struct {
	Statement
	// columns are what it gives back, and outs what it leaves in its parameters, by their number.
	columns []tracedColumn
	outs    map[int][]Read
	// reached lists the catalog's routines that it calls, however indirectly.
	reached []*Routine
	// changesCaller is set when it takes another role, or sets what a filter could read the caller from.
	changesCaller bool
}

// A tracedColumn is a column that has outlived its graph.
type tracedColumn struct {
	column
	sources []Read
}

// Limits on following. Past either, a call is reported as not understood.
const (
	maxCallDepth = 100
	// maxPasses bounds how often a loop or a recursion is gone through in search of more.
	maxPasses = 32
)

// summaries keeps the summaries of one file.
type summaries struct {
	byKey map[summaryKey]*summaryEntry
	// Routines that call each other are resolved in rounds, until none learns more from the others.
	// An entry from before firstRound is final.
	round, firstRound int
	recursed, grew    bool
	depth             int
}

type summaryKey struct {
	*definition
	path string
}

type summaryEntry struct {
	*summary
	round  int
	active bool
}

func failedSummary(why string) *summary {
	return &summary{Statement: Statement{Problems: []Problem{{Kind: Opaque, Message: why}}}}
}

// summaryOf returns what a definition does when it is run from here.
func (r *resolver) summaryOf(d *definition) *summary {
	if r.summaries == nil {
		r.summaries = &summaries{byKey: map[summaryKey]*summaryEntry{}}
	}
	all := r.summaries
	if all.depth > 0 {
		return r.summaryInRound(d)
	}
	all.firstRound = all.round + 1
	for range maxPasses {
		all.round++
		all.recursed = false
		all.grew = false
		s := r.summaryInRound(d)
		if !all.recursed || !all.grew {
			return s
		}
	}
	clear(all.byKey)
	return failedSummary("its recursion is too involved to follow")
}

func (r *resolver) summaryInRound(d *definition) *summary {
	all := r.summaries
	path := r.pathInside(d)
	key := summaryKey{d, path.database + "." + strings.Join(path.schemas, ".")}
	entry := all.byKey[key]
	switch {
	case d.body == nil:
		return failedSummary(d.failure)
	case all.depth >= maxCallDepth:
		return failedSummary(fmt.Sprintf("its calls are nested deeper than the limit of %d", maxCallDepth))
	case entry == nil:
		entry = &summaryEntry{summary: &summary{}}
		all.byKey[key] = entry
	case entry.round < all.firstRound || entry.round == all.round:
		all.recursed = all.recursed || entry.active
		return entry.summary
	}
	entry.round = all.round
	entry.active = true
	all.depth++
	s := r.summarize(d, path)
	all.depth--
	entry.active = false
	all.grew = all.grew || s.size() != entry.size()
	entry.summary = s
	return s
}

// pathInside returns where a definition's names are looked up.
func (r *resolver) pathInside(d *definition) searchPath {
	switch {
	case d.remote:
		return searchPath{}
	case d.tree == nil:
		return r.path
	}
	path := searchPath{database: cmp.Or(d.place.Database, r.path.database)}
	for _, schema := range d.tree.SearchPath {
		if schema.Key != "$user" && schema.Key != "" {
			path.schemas = append(path.schemas, schema.Name)
		}
	}
	if path.schemas != nil {
		return path
	}
	callers := r.path.searched()
	own := []string{d.place.Schema}
	if d.dialect.CallersPath {
		path.schemas = slices.Concat(callers, own)
	} else {
		path.schemas = slices.Concat(own, r.defaults.searched())
	}
	seen := map[string]bool{"": true}
	path.schemas = slices.DeleteFunc(path.schemas, func(schema string) bool {
		again := seen[schema]
		seen[schema] = true
		return again
	})
	if len(r.path.schemas) == 0 && d.place.Schema == "" {
		path.schemas = nil // so that a table that nothing places has one name, inside and outside
	}
	return path
}

// searched returns the schemas in which a name without one is looked for.
func (p *searchPath) searched() []string {
	if len(p.schemas) == 0 {
		return []string{p.assumed}
	}
	return p.schemas
}

// size changes whenever another round finds more.
func (s *summary) size() (size [2]int) {
	size[0] = len(s.Tables) + len(s.Changes) + len(s.Problems) + len(s.UnreadBodies) + len(s.SideEffects) + len(s.columns) + len(s.reached)
	count := func(reads []Read) {
		size[0] += len(reads)
		for i := range reads {
			size[1] += len(reads[i].Routines) + len(reads[i].Within)
		}
	}
	count(s.Reads)
	for _, write := range s.Writes {
		count(write.Sources)
	}
	for _, c := range s.columns {
		count(c.sources)
	}
	for _, sources := range s.outs {
		count(sources)
	}
	return size
}

// summarize resolves a definition, with a resolver of its own.
func (r *resolver) summarize(d *definition, path searchPath) *summary {
	inner := r.resolverFor(d, path)
	defer inner.release()
	frame := inner.frame
	s := &summary{}
	for pass := 0; pass == 0 || frame.stale; pass++ {
		if pass == maxPasses {
			return failedSummary("its loops are too involved to follow")
		}
		s = &summary{}
		inner.path = path
		inner.resolveIn(d.dialect, d.text, d.whole, d.body, &s.Statement, func() { inner.runBody(d, s) })
	}
	if !d.remote && (inner.path.database != path.database || !slices.Equal(inner.path.schemas, path.schemas)) {
		s.Problems = append(s.Problems, Problem{Kind: Opaque, Message: "it changes where names are looked up"})
	}
	s.changesCaller = !r.skipConditions && (inner.calledCallerChanger || inner.setsSessionIn(d.body))
	s.tidy(d)
	return s
}

var runsAsOwner = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bsecurity\s+definer\b|\bexec(ute)?\s+as\s+[^c\s]`)
})

// resolverFor returns a resolver that sees what a definition would, if it were run from here.
func (r *resolver) resolverFor(d *definition, path searchPath) *resolver {
	if r.standIns == nil {
		r.standIns = map[Ref]*Table{}
	}
	r.standIns[argumentsTable.Key()] = argumentsTable
	inner := newResolver(Options{
		Catalog: r.catalog, Sources: true, SkipConditions: r.skipConditions, Filtered: r.filtered, AlignStars: r.alignStars, SideEffects: r.wantEffects,
	})
	inner.defaults = r.defaults
	inner.path = path
	inner.complete = r.complete
	inner.effects = r.effects
	inner.standIns = r.standIns
	inner.summaries = r.summaries
	inner.frame = &frame{definition: d}
	inner.variables = &variables{}
	if !d.remote {
		inner.functions = r.functions
		inner.bodies = r.bodies
		inner.definitions = r.definitions
		inner.addedColumns = r.addedColumns
		inner.reordered = r.reordered
	}
	if d.tree == nil && !d.remote { // it runs among the caller's temporary tables
		if r.scratches == nil {
			r.scratches = map[string][]*scratchTable{}
		}
		inner.scratches = r.scratches
		inner.generation = r.generation
	}
	if !r.skipConditions && (d.remote || r.changesCaller() || runsAsOwner().MatchString(d.text[d.whole.Start:d.whole.End])) {
		inner.callerChanged = new(true)
	}
	return inner
}

// tidy leaves each fact once, and nothing that points into the definition's text.
func (s *summary) tidy(d *definition) {
	s.Tables = distinctAccesses(s.Tables)
	s.Reads = distinctReads(slices.DeleteFunc(s.Reads, func(read Read) bool { return read.Use == UseUnused }))
	s.Writes = distinctWrites(s.Writes)
	for i := range s.columns {
		s.columns[i].sources = distinctReads(s.columns[i].sources)
	}
	for i := range s.Changes {
		s.Changes[i].Span = parser.Span{}
	}
	s.Changes = distinct(s.Changes, func(c Change) Change { return c }, func(*Change, Change) {})
	s.SideEffects = distinct(s.SideEffects, func(e SideEffect) string { return e.Message }, func(kept *SideEffect, e SideEffect) {
		kept.Within = kept.Within.shared(e.Within)
	})
	s.UnreadBodies = distinct(s.UnreadBodies, func(p Problem) string { return p.Within.First() }, func(kept *Problem, p Problem) {
		kept.Within = kept.Within.shared(p.Within)
	})
	s.Problems = distinct(s.Problems, func(p Problem) ProblemKind { return p.Kind }, func(*Problem, Problem) {})
	for i, p := range s.Problems {
		s.Problems[i].Message = redact.Message(p.Message, d.text, int(p.Span.Start), int(p.Span.End))
	}
	for _, call := range s.Calls {
		s.reached = append(s.reached, call.Routines...)
	}
	s.reached = distinct(s.reached, func(rt *Routine) *Routine { return rt }, func(**Routine, *Routine) {})
}

// distinct keeps the first item of each key, and merges the later ones into it.
func distinct[T any, K comparable](items []T, key func(T) K, merge func(kept *T, later T)) []T {
	places := map[K]int{}
	var kept []T
	for _, item := range items {
		i, seen := places[key(item)]
		if seen {
			merge(&kept[i], item)
			continue
		}
		places[key(item)] = len(kept)
		kept = append(kept, item)
	}
	return kept
}

// distinctReads merges the reads that differ only in the routines on their way, since those ways can double with each call.
func distinctReads(reads []Read) []Read {
	key := func(read Read) readKind {
		read.Routines = ""
		read.Within = ""
		return kindOfRead(read)
	}
	return distinct(reads, key, func(kept *Read, read Read) {
		kept.Routines = kept.Routines.shared(read.Routines)
		kept.Within = kept.Within.shared(read.Within)
		kept.Except = common(kept.Except, read.Except)
		kept.Peers = withPeers(kept.Peers, read.Peers)
	})
}

func distinctWrites(writes []Write) []Write {
	writes = distinct(writes, func(w Write) baseColumn { return baseColumn{w.Table, w.Name} }, func(kept *Write, w Write) {
		kept.Sources = append(kept.Sources, w.Sources...)
	})
	for i := range writes {
		writes[i].Sources = distinctReads(writes[i].Sources)
	}
	return writes
}

func distinctAccesses(accesses []Access) []Access {
	var kept []Access
	places := map[*Table][]int{}
	for _, access := range accesses {
		if access.Table == argumentsTable {
			continue
		}
		access.Span = parser.Span{}
		access.Where = access.Where.detached()
		access.rows = nil
		twin := slices.IndexFunc(places[access.Table], func(i int) bool {
			other := kept[i]
			other.Within = access.Within
			return reflect.DeepEqual(other, access)
		})
		if twin >= 0 {
			first := &kept[places[access.Table][twin]]
			first.Within = first.Within.shared(access.Within)
			continue
		}
		places[access.Table] = append(places[access.Table], len(kept))
		kept = append(kept, access)
	}
	return kept
}

// argumentSource is the read of a parameter's own value.
func argumentSource(i int) []Read { return []Read{{Table: argumentsTable, Column: strconv.Itoa(i)}} }
