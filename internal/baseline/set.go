package baseline

import (
	"slices"
	"time"

	"github.com/govlint/govlint/internal/report"
)

// A Set matches findings to entries, and remembers which entries were needed.
type Set struct {
	entries []Entry
	byID    map[ID]int
	used    map[ID]bool
	// left lists, for an ID without its node, the nodes that have it and no longer exist.
	left map[ID][]string
	// moved maps a node to the one that it took over from, which is then taken.
	taken map[string]bool
	moved map[string]string
	nodes map[string]bool
	now   time.Time
}

// NewSet returns a set of entries. exists tells whether a file or a model is still there.
func NewSet(entries []Entry, now time.Time, exists func(node string) bool) *Set {
	s := &Set{
		entries: entries, byID: map[ID]int{}, used: map[ID]bool{}, nodes: map[string]bool{}, now: now,
		left: map[ID][]string{}, taken: map[string]bool{}, moved: map[string]string{},
	}
	gone := map[string]bool{}
	for i, e := range entries {
		// A merge can leave two lines for one finding. One that expires is the more careful.
		if old, ok := s.byID[e.ID]; !ok || e.Until.After(entries[old].Until) {
			s.byID[e.ID] = i
		}
		if !s.nodes[e.Node] {
			s.nodes[e.Node], gone[e.Node] = true, !exists(e.Node)
		}
		if id := e.ID; gone[e.Node] {
			id.Node = ""
			s.left[id] = append(s.left[id], e.Node)
		}
	}
	return s
}

// Follow notices that a file was renamed: it has no entries, and those of
// one that is gone cover all its findings. Each old name serves once.
func (s *Set) Follow(findings []report.Finding) {
	if len(s.left) == 0 || len(findings) == 0 || s.nodes[findings[0].Key.Node] {
		return
	}
	var needed []ID
	for _, f := range findings {
		for _, key := range report.Keys(&f) {
			if key.Node = ""; f.Severity != report.Note {
				needed = append(needed, ID{f.Rule, key})
			}
		}
	}
	if len(needed) == 0 {
		return
	}
	rarest := slices.MinFunc(needed, func(a, b ID) int { return len(s.left[a]) - len(s.left[b]) })
	for len(s.left[rarest]) > 0 && s.taken[s.left[rarest][0]] {
		s.left[rarest] = s.left[rarest][1:]
	}
	for _, old := range s.left[rarest] {
		if !s.taken[old] && !slices.ContainsFunc(needed, func(id ID) bool {
			id.Node = old
			_, ok := s.byID[id]
			return !ok
		}) {
			s.moved[findings[0].Key.Node], s.taken[old] = old, true
			return
		}
	}
}

// Was returns the name that a node has in the entries.
func (s *Set) Was(node string) string {
	if old, ok := s.moved[node]; ok {
		return old
	}
	return node
}

// Find returns the entry for a finding's key, expired or not, and marks it as needed.
func (s *Set) Find(rule string, key report.Key) (Entry, bool) {
	key.Node = s.Was(key.Node)
	i, ok := s.byID[ID{rule, key}]
	if !ok {
		return Entry{}, false
	}
	s.used[s.entries[i].ID] = true
	return s.entries[i], true
}

// Silences reports whether the entries cover all of a finding. If they cover
// a part, it narrows the finding to the rest; if one has expired, it says so there.
func (s *Set) Silences(f *report.Finding) bool {
	var expired time.Time
	covered := func(_ report.Location, key report.Key) bool {
		entry, ok := s.Find(f.Rule, key)
		if ok && report.Expired(entry.Until, s.now) {
			expired = entry.Until
			return false
		}
		return ok
	}
	fresh := slices.DeleteFunc(slices.Clone(f.Covers), func(key report.Key) bool { return covered(f.Location, key) })
	all := report.Drop(f, covered)
	switch {
	case !expired.IsZero():
		f.Message += " (its waiver in the baseline ran out on " + expired.Format(time.DateOnly) + ")"
	case all && len(fresh) > 0:
		f.Message += " (newly read: " + fresh[0].Column + ")"
	}
	return all && len(fresh) == 0
}

// Unused returns the entries that no finding has needed.
func (s *Set) Unused() []Entry {
	return slices.DeleteFunc(slices.Clone(s.entries), func(e Entry) bool { return s.used[e.ID] })
}
