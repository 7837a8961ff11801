package report

import "slices"

// Clone returns a copy of the report whose paths can be renamed.
func (r *Report) Clone() *Report {
	clone := *r
	clone.Files = make([]File, len(r.Files))
	for i := range r.Files {
		clone.Files[i] = r.Files[i].Clone()
	}
	if r.Diff != nil {
		diff := *r.Diff
		diff.Fixed = slices.Clone(diff.Fixed)
		for i := range diff.Fixed {
			diff.Fixed[i].detach()
		}
		diff.Exposed = slices.Clone(diff.Exposed)
		diff.Flipped = slices.Clone(diff.Flipped)
		diff.Weakened = slices.Clone(diff.Weakened)
		clone.Diff = &diff
	}
	return &clone
}

// Clone returns a copy of the file that shares nothing which a run changes.
func (f *File) Clone() File {
	file := *f
	file.Findings = slices.Clone(f.Findings)
	for i := range file.Findings {
		file.Findings[i].detach()
	}
	file.Followers = slices.Clone(f.Followers)
	for i := range file.Followers {
		file.Followers[i].detach()
	}
	file.Waivers = slices.Clone(f.Waivers)
	file.Waived = slices.Clone(f.Waived)
	file.Columns = slices.Clone(f.Columns)
	return file
}

// detach gives a copy of a finding its own parts.
func (f *Finding) detach() {
	f.Also = slices.Clone(f.Also)
	f.Lineage = slices.Clone(f.Lineage)
	f.Elsewhere = slices.Clone(f.Elsewhere)
	f.Covers = slices.Clone(f.Covers)
	if f.Source != nil {
		source := *f.Source
		f.Source = &source
	}
	if f.Fix != nil {
		fix := *f.Fix
		fix.Edits = slices.Clone(fix.Edits)
		f.Fix = &fix
	}
	if f.ChangedAt != nil {
		f.ChangedAt = new(*f.ChangedAt)
	}
}
