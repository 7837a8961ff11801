// Package htmlreport writes a check's result, with the flow of each sensitive column, as one self-contained page.
package htmlreport

import (
	"cmp"
	"html/template"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/base/version"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/render/flow"
	"github.com/govlint/govlint/internal/render/page"
	"github.com/govlint/govlint/internal/sql/resolver"
)

type view struct {
	*report.Report
	Name, Unit, Version string
	At                  time.Time
	// Counts has the number of files in each state.
	Counts map[string]int
	// Ranked has every file, the gravest first, Faulty those with findings, and Waiving those with waived ones.
	Ranked, Faulty, Waiving []file
	WaivedCount             int
	// Flows are those that lead somewhere, and Still the others.
	Flows, Still []*flow.Flow
	flowOf       map[resolver.Ref]int
	// Protection is nil when the project has no policies of its own.
	Protection   *inspect.Coverage
	Declassified []declassified

	Policy string
	Style  template.CSS
	Script template.JS
}

type declassified struct {
	Ref resolver.Ref
	*resolver.Declassification
	Ended bool
}

func declassifiedIn(catalog *resolver.Catalog, now time.Time) (all []declassified) {
	for _, table := range catalog.Tables() {
		for _, c := range table.Columns {
			if c.Declassified != nil {
				all = append(all, declassified{table.Ref(c.Name), c.Declassified, !c.Declassified.HoldsAt(now)})
			}
		}
	}
	slices.SortFunc(all, func(a, b declassified) int { return cmp.Compare(a.Ref.String(), b.Ref.String()) })
	return all
}

type file struct {
	*report.File
	Number int
}

// Audience says who runs the file, or reads the model.
func (f file) Audience() string {
	if len(f.Columns) == 0 {
		return ""
	}
	return cmp.Or(f.Columns[0].Audience, "anyone")
}

// State is the file's verdict, but for one that passes and is not clean: it is "waived" if a finding
// in it is, and "exposed" if it shows a leak that was found in another file.
func (f file) State() string {
	switch {
	case f.Verdict != report.Pass:
	case slices.ContainsFunc(f.Waived, func(w report.Waived) bool { return w.Severity != report.Note }):
		return "waived"
	case f.Breach():
		return "exposed"
	}
	return string(f.Verdict)
}

// Breach reports whether the file's reader gets a column that a mask or a ban keeps from them.
func (f file) Breach() bool {
	return slices.ContainsFunc(f.Columns, func(c report.Column) bool { return (&flow.Step{Decision: c.Decision}).Breach() })
}

// Render returns the page for a check of p that listed its columns. name is the project's.
func Render(name string, p *project.Project, r *report.Report, now time.Time) ([]byte, error) {
	v := &view{
		Report: r, Name: name, Unit: "file", Version: version.String(), At: now, Counts: map[string]int{"pass": 0, "warn": 0, "fail": 0, "waived": 0, "exposed": 0},
		Style: template.CSS(page.Style), Script: template.JS(page.Script),
		Policy: page.InlinePolicy(),
	}
	if p.DBT != nil {
		v.Unit = "model"
	}
	v.rankFiles()
	v.Declassified = declassifiedIn(p.Catalog, now)
	breaches := map[*flow.Flow]int{}
	for _, f := range flow.New(p.Engine(), r.Files, now).Sensitive() {
		breaches[f] = f.Tally().Breaches
		if len(f.Steps) > 1 || breaches[f] > 0 {
			v.Flows = append(v.Flows, f)
		} else {
			v.Still = append(v.Still, f)
		}
	}
	slices.SortStableFunc(v.Flows, func(a, b *flow.Flow) int { return cmp.Or(breaches[b]-breaches[a], len(b.Steps)-len(a.Steps)) })
	v.indexFlows()
	if !p.DefaultPolicy {
		var err error
		v.Protection, err = inspect.Cover(p, false, now)
		if err != nil {
			return nil, err
		}
	}
	return page.Render("report", v)
}

// indexFlows notes, for each column, the first graph that has it. One that begins with it comes before all others.
func (v *view) indexFlows() {
	v.flowOf = map[resolver.Ref]int{}
	for i, f := range v.Flows {
		v.flowOf[f.Source.Fold()] = i + 1
	}
	for i, f := range v.Flows {
		for _, step := range f.Steps {
			v.flowOf[step.Ref.Fold()] = cmp.Or(v.flowOf[step.Ref.Fold()], i+1)
		}
	}
}

// FlowOf returns the number of the graph that a finding's value is in, or 0.
func (v *view) FlowOf(f report.Finding) int {
	if ref := cmp.Or(f.Origin, f.Ref); ref != nil {
		return v.flowOf[ref.Fold()]
	}
	return 0
}
