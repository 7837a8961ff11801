package baseline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/gate/report"
)

// A Set matches uses to entries. Each use that an entry saw covers one use today.
type Set struct {
	entries []Entry
	now     time.Time
	// slots holds the uses that each entry saw. An entry that does not say has one, which is never used up.
	slots [][]*slot
	// unlimited finds those entries, and byID the slots of the others.
	unlimited map[ID]*slot
	byID      map[ID][]*slot
	// byContent finds a slot by its statement. Those of files that are gone are filed without their node.
	byContent map[content][]*slot
	// accepted says how each finding that may lead others is covered, under its node of today.
	accepted map[ID]*Entry
}

// A slot is one use that an entry saw.
type slot struct {
	entry  *Entry
	digest string
	taken  bool
}

type content struct {
	ID
	report.Usage
}

// NewSet returns a set of entries. exists tells whether a file or a model is still there.
func NewSet(entries []Entry, now time.Time, exists func(node string) bool) *Set {
	s := &Set{
		entries: slices.Clone(entries), now: now, slots: make([][]*slot, len(entries)),
		unlimited: map[ID]*slot{}, byID: map[ID][]*slot{}, byContent: map[content][]*slot{}, accepted: map[ID]*Entry{},
	}
	// A merge can leave two lines for one use. One that expires is the more careful, so it is tried first.
	slices.SortStableFunc(s.entries, func(a, b Entry) int { return b.Until.Compare(a.Until) })
	present := map[string]bool{}
	for i := range s.entries {
		e := &s.entries[i]
		if s.accepted[e.ID] == nil {
			s.accepted[e.ID] = e
		}
		if len(e.Seen) == 0 {
			s.slots[i] = []*slot{{entry: e}}
			if s.unlimited[e.ID] == nil {
				s.unlimited[e.ID] = s.slots[i][0]
			}
			continue
		}
		if _, known := present[e.Node]; !known {
			present[e.Node] = exists(e.Node)
		}
		for _, digest := range e.Seen {
			seen := &slot{entry: e, digest: digest}
			key := content{e.ID, report.Usage{In: e.In, Digest: digest}}
			if !present[e.Node] {
				key.Node = ""
			}
			s.slots[i] = append(s.slots[i], seen)
			s.byID[e.ID] = append(s.byID[e.ID], seen)
			s.byContent[key] = append(s.byContent[key], seen)
		}
	}
	return s
}

// A Use is one place at which a finding reads its column, or one column that a finding on a table covers.
type Use struct {
	ID
	report.Usage
	// Entry covers the use, though it may have expired. It is nil if none does.
	Entry *Entry

	// numbered is the ID as format 1 has it, with a number on each repeat of what could not be checked.
	numbered ID
}

// A place tells uses apart. Two policies may be broken by one use.
type place struct {
	ID
	path   string
	offset int32
}

// Uses holds the uses of one file's findings.
type Uses map[place]*Use

func placeOf(f *report.Finding, at report.Location, key report.Key) place {
	return place{ID{f.Rule, key}, at.Path, at.Span.Start}
}

// Of returns the uses of one of the findings.
func (u Uses) Of(f *report.Finding) []*Use {
	var all []*Use
	for at, key := range report.Places(f) {
		all = append(all, u[placeOf(f, at, key)])
	}
	return all
}

// UsesOf lists the uses of a file's findings in order, each once.
func UsesOf(findings []*report.Finding) (Uses, []*Use) {
	uses := Uses{}
	var ordered []*Use
	for _, f := range findings {
		for at, key := range report.Places(f) {
			if uses[placeOf(f, at, key)] != nil {
				continue
			}
			use := &Use{ID: ID{f.Rule, key}, numbered: ID{f.Rule, key}, Usage: f.Usage}
			use.Use, _, _ = strings.Cut(key.Use, "#")
			uses[placeOf(f, at, key)] = use
			ordered = append(ordered, use)
		}
	}
	return uses, ordered
}

// Match finds the entries for the uses of one file's findings. Statements that are as an entry saw them come
// first, even if they have moved here from a file that is gone. What is left covers statements that were edited.
func (s *Set) Match(findings []*report.Finding) Uses {
	uses, ordered := UsesOf(findings)
	for _, use := range ordered {
		key := content{use.ID, use.Usage}
		use.Entry = take(s.byContent, key, use)
		if use.Entry == nil {
			key.Node = ""
			use.Entry = take(s.byContent, key, use)
		}
	}
	for _, use := range ordered {
		if use.Entry == nil {
			use.Entry = take(s.byID, use.ID, use)
		}
		if unlimited := s.unlimited[use.numbered]; use.Entry == nil && unlimited != nil {
			unlimited.taken = true
			use.Entry = unlimited.entry
		}
		if use.Entry != nil {
			s.accepted[use.ID] = use.Entry
		}
	}
	return uses
}

// take uses up the first free slot under a key that fits a use, and returns its entry.
func take[K comparable](slots map[K][]*slot, key K, use *Use) *Entry {
	for len(slots[key]) > 0 && slots[key][0].taken {
		slots[key] = slots[key][1:]
	}
	for _, s := range slots[key] {
		if !s.taken && s.entry.In == use.In {
			s.taken = true
			return s.entry
		}
	}
	return nil
}

// Accepting returns the entry that accepts a finding upstream of a follower, if it has not expired.
// That finding's file may have been renamed, so all files must have been matched.
func (s *Set) Accepting(follower *report.Follower) *Entry {
	entry := s.accepted[ID{follower.Rule, follower.Leader}]
	if entry == nil || report.Expired(entry.Until, s.now) {
		return nil
	}
	return entry
}

// Silences reports whether the entries cover all of a finding. If they cover
// a part, it narrows the finding to the rest; if one has expired, it says so there.
func (s *Set) Silences(f *report.Finding, uses Uses) bool {
	var expired time.Time
	covered := func(at report.Location, key report.Key) bool {
		entry := uses[placeOf(f, at, key)].Entry
		if entry != nil && report.Expired(entry.Until, s.now) {
			expired = entry.Until
			return false
		}
		return entry != nil
	}
	fresh := slices.DeleteFunc(slices.Clone(f.Covers), func(key report.Key) bool { return covered(f.Location, key) })
	all := report.Drop(f, covered)
	switch {
	case !expired.IsZero():
		f.Message += " (its waiver in the baseline ran out on " + expired.Format(time.DateOnly) + ")"
	case all && len(fresh) > 0:
		f.Message += " (newly read: " + cmp.Or(fresh[0].Column, fresh[0].Origin) + ")"
	}
	return all && len(fresh) == 0
}

// A Remainder is an entry with only those of its uses that nothing has matched.
type Remainder struct {
	Entry
	// Whole is set when none was matched.
	Whole bool
}

// Unused returns what no use has needed of the entries.
func (s *Set) Unused() []Remainder {
	var all []Remainder
	for i, e := range s.entries {
		free := slices.DeleteFunc(slices.Clone(s.slots[i]), func(seen *slot) bool { return seen.taken })
		if len(free) == 0 {
			continue
		}
		if len(e.Seen) > 0 {
			e.Seen = make([]string, len(free))
			for j, seen := range free {
				e.Seen[j] = seen.digest
			}
		}
		all = append(all, Remainder{e, len(free) == len(s.slots[i])})
	}
	return all
}
