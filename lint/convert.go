package lint

import (
	"slices"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/resolve"
)

// newReport returns the public form of a report, whose paths are from the folder base.
func newReport(r *report.Report, base string, opts Options) *Report {
	return &Report{
		Verdict:    Verdict(r.Verdict),
		Coverage:   Coverage(r.Coverage),
		Files:      convert(r.Files, fileOf),
		Notes:      slices.Clone(r.Notes),
		Warnings:   slices.Clone(r.Warnings),
		Failed:     r.Failed,
		Suppressed: r.Suppressed,
		Baselined:  r.Baselined,
		Stale:      slices.Clone(r.Stale),
		Diff:       diffOf(r.Diff),
		source:     &reportSource{checked: r, base: base, project: opts.Project, hasColumns: opts.Columns},
	}
}

// convert maps a slice. A nil one stays nil, since JSON tells it from an empty one.
func convert[From, To any](values []From, to func(*From) To) []To {
	if values == nil {
		return nil
	}
	converted := make([]To, len(values))
	for i := range values {
		converted[i] = to(&values[i])
	}
	return converted
}

func fileOf(f *report.File) File {
	file := File{
		Path:     f.Path,
		Node:     f.Node,
		Verdict:  Verdict(f.Verdict),
		Findings: convert(f.Findings, findingOf),
		Columns:  convert(f.Columns, columnOf),
		Patch:    (*Patch)(f.Patch),
	}
	if file.Findings == nil {
		file.Findings = []Finding{}
	}
	return file
}

func findingOf(f *report.Finding) Finding {
	finding := Finding{
		Rule:      string(f.Rule),
		Severity:  Severity(f.Severity),
		Decision:  f.Decision.String(),
		Policy:    f.Policy,
		Message:   f.Message,
		Ref:       refOf(f.Ref),
		Use:       f.Use,
		Location:  locationOf(f.Location),
		Label:     f.Label,
		Also:      convert(f.Also, func(p *report.Place) Place { return Place{locationOf(p.Location), p.Use} }),
		Origin:    refOf(f.Origin),
		Class:     f.Class,
		Lineage:   convert(f.Lineage, func(h *report.Hop) Hop { return Hop{h.Name, h.How, h.Skipped, locationOf(h.Location)} }),
		Help:      f.Help,
		Affected:  f.Affected,
		Folded:    f.Folded,
		Elsewhere: convert(f.Elsewhere, func(at *report.Location) Location { return locationOf(*at) }),
		Key:       Key(f.Key),
	}
	if s := f.Source; s != nil {
		finding.Source = &PolicySource{Version: s.Version, Enforcement: s.Enforcement, Steward: s.Steward, Reason: s.Reason, Location: locationOf(s.Location)}
	}
	if f.Fix != nil {
		edits := convert(f.Fix.Edits, func(e *report.Edit) Edit { return Edit{locationOf(e.Location), e.Text} })
		finding.Fix = &Edits{Summary: f.Fix.Summary, Caution: f.Fix.Caution, Edits: edits}
	}
	if f.ChangedAt != nil {
		finding.ChangedAt = new(locationOf(*f.ChangedAt))
	}
	return finding
}

func refOf(ref *resolver.Ref) *resolve.Ref {
	if ref == nil {
		return nil
	}
	return new(resolve.Ref(*ref))
}

func locationOf(at report.Location) Location {
	return Location{Path: at.Path, Line: at.Line, Column: at.Column, EndLine: at.EndLine, EndColumn: at.EndColumn}
}

func columnOf(c *report.Column) Column {
	return Column{Ref: resolve.Ref(c.Ref), Use: c.Use, Class: c.Class, Decision: c.Decision.String(), Policy: c.Policy, Line: c.Line, Audience: c.Audience}
}

func diffOf(d *report.Diff) *Diff {
	if d == nil {
		return nil
	}
	return &Diff{
		Ref:       d.Ref,
		Commit:    d.Commit,
		Unchanged: d.Unchanged,
		Fixed:     convert(d.Fixed, findingOf),
		Exposed:   convert(d.Exposed, func(e *report.Exposed) Exposed { return Exposed{e.Path, columnOf(&e.Column)} }),
		Flipped:   convert(d.Flipped, func(f *report.Flip) Flip { return Flip{f.Path, Verdict(f.From), Verdict(f.To)} }),
		Weakened:  convert(d.Weakened, func(c *report.Change) Change { return Change(*c) }),
	}
}
