package report

import (
	"slices"
)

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
		for i := range f.Elsewhere {
			apply(&f.Elsewhere[i].Path)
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
