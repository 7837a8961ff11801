package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Sort orders findings by position, and the graver first.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(b.Severity.rank(), a.Severity.rank()))
	})
}

// Keys returns every key that a baseline needs to silence the finding.
func Keys(f *Finding) []Key {
	keys := []Key{f.Key}
	for _, place := range f.Also {
		if key := f.keyAt(place); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return append(keys, f.Covers...)
}

func (f *Finding) keyAt(place Place) Key {
	key := f.Key
	key.Use = cmp.Or(place.Use, key.Use)
	return key
}

// Drop takes the places that are covered out of the finding, and reports whether
// that was all of them. If only others remain, the finding moves to the first of those.
func Drop(f *Finding, covered func(Location, Key) bool) (all bool) {
	first := covered(f.Location, f.Key)
	var rest []Place
	for _, place := range f.Also {
		if !covered(place.Location, f.keyAt(place)) {
			rest = append(rest, place)
		}
	}
	switch {
	case first && len(rest) == 0:
		return true
	case first:
		if key := f.keyAt(rest[0]); key != f.Key {
			f.Key = key
			f.Use, _, _ = strings.Cut(key.Use, ":")
			f.Label = "read here (" + f.Use + ")"
		}
		// These describe the place that is gone.
		f.Lineage = nil
		f.Location = rest[0].Location
		rest = rest[1:]
	}
	f.Also = rest
	return false
}

// anchor is where a pull request should show the finding: on a line that it changes, if there is one.
func (f *Finding) anchor() Location {
	if f.ChangedAt != nil {
		return *f.ChangedAt
	}
	return f.Location
}

// headline is the message for a reader who sees only the anchor.
func (f *Finding) headline() string {
	if f.ChangedAt != nil {
		return f.Message + " (at " + f.where() + ")"
	}
	return f.Message
}

func (l Location) where() string {
	if l.Line == 0 {
		return l.Path
	}
	return fmt.Sprintf("%s:%d:%d", l.Path, l.Line, l.Column)
}

// Findings yields every finding, in order.
func (r *Report) Findings() iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		for i := range r.Files {
			for j := range r.Files[i].Findings {
				if !yield(&r.Files[i].Findings[j]) {
					return
				}
			}
		}
	}
}

// gravest returns at most limit findings, failures first, for formats that show only so many.
func (r *Report) gravest(limit int) (shown []*Finding, omitted int) {
	all := slices.Collect(r.Findings())
	slices.SortStableFunc(all, func(a, b *Finding) int { return cmp.Compare(b.Severity.rank(), a.Severity.rank()) })
	return all[:min(limit, len(all))], max(0, len(all)-limit)
}
