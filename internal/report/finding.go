package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// AtLeast reports whether s is as grave as other. Any severity is as grave as none.
func (s Severity) AtLeast(other Severity) bool { return s.rank() >= other.rank() }

func (s Severity) rank() int { return slices.Index([]Severity{Note, Warn, Fail}, s) }

// word is the name that compilers, SARIF and GitHub have for a severity.
func (s Severity) word() string {
	switch s {
	case Fail:
		return "error"
	case Warn:
		return "warning"
	}
	return "note"
}

// Worse returns the verdict after one more finding.
func Worse(v Verdict, s Severity) Verdict {
	if s.AtLeast(Warn) && s.AtLeast(Severity(v)) {
		return Verdict(s)
	}
	return v
}

// Judge returns the verdict of some findings.
func Judge(findings []Finding) Verdict {
	v := Pass
	for i := range findings {
		v = Worse(v, findings[i].Severity)
	}
	return v
}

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
		f.Location, rest = rest[0].Location, rest[1:]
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

// MapPaths renames every path in the report.
func MapPaths(r *Report, rename func(string) string) {
	renamed := map[string]string{"": ""}
	apply := func(path *string) {
		to, ok := renamed[*path]
		if !ok {
			to = rename(*path)
			renamed[*path] = to
		}
		*path = to
	}
	sources := map[*PolicySource]bool{nil: true} // findings share them
	finding := func(f *Finding) {
		apply(&f.Path)
		for i := range f.Also {
			apply(&f.Also[i].Path)
		}
		f.Lineage = slices.Clone(f.Lineage) // findings on one read may share it
		for i := range f.Lineage {
			apply(&f.Lineage[i].Path)
		}
		if f.Fix != nil {
			for i := range f.Fix.Edits {
				apply(&f.Fix.Edits[i].Path)
			}
		}
		if f.ChangedAt != nil {
			apply(&f.ChangedAt.Path)
		}
		if !sources[f.Source] {
			sources[f.Source] = true
			apply(&f.Source.Path)
		}
	}
	for f := range r.Findings() {
		finding(f)
	}
	for i := range r.Files {
		apply(&r.Files[i].Path)
	}
	if d := r.Diff; d != nil {
		for i := range d.Fixed {
			finding(&d.Fixed[i])
		}
		for i := range d.Exposed {
			apply(&d.Exposed[i].Path)
		}
		for i := range d.Flipped {
			apply(&d.Flipped[i].Path)
		}
		for i := range d.Weakened {
			apply(&d.Weakened[i].Path)
		}
	}
}

// fingerprints gives each finding an id that is unique in a run and survives moved lines.
type fingerprints map[[sha256.Size]byte]int

func (seen fingerprints) of(f *Finding) string {
	// The path tells apart the projects of one repository.
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{f.Rule, f.Path, f.Key.Node, f.Key.Column, f.Key.Origin, f.Key.Use}))
	seen[sum]++
	return hex.EncodeToString(sum[:12]) + ":" + strconv.Itoa(seen[sum])
}

// Count writes a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
