package report

import "slices"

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
	file.Columns = slices.Clone(f.Columns)
	return file
}

// detach gives a copy of a finding its own parts.
func (f *Finding) detach() {
	f.Also = slices.Clone(f.Also)
	f.Lineage = slices.Clone(f.Lineage)
	f.Covers = slices.Clone(f.Covers)
	if f.Source != nil {
		source := *f.Source
		f.Source = &source
	}
}
