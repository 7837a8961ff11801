package check

import (
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/link"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An edit to one script can cause a leak in another. So a check of some files also judges those
// downstream of them, and reports there only what comes by way of the files that were asked for.

// downstream is what a scope holds only because it draws on files that were named or staged.
type downstream struct {
	// edited are those files.
	edited map[string]bool
	// files are the scripts that draw on them, and models the IDs of the models that do.
	files, models map[string]bool
	// routines are the names of those that the edited files define, or that call one.
	routines link.Names
}

// addDownstream widens a scope by what draws on the files that were named.
func (c *checker) addDownstream(s *scope, named []string, trees *trees) {
	if s.whole || len(named) == 0 || c.opts.fixing != nil {
		return
	}
	d := &s.downstream
	d.edited = setOf(named)
	reach := c.project.Reach(d.edited)
	if len(reach.Tables)+len(reach.Routines) == 0 {
		return
	}
	var names link.Names
	tables := map[resolver.Ref]bool{}
	for _, table := range reach.Tables {
		names.Add(table.Name)
		tables[table.Key()] = true
	}
	for _, routine := range reach.Routines {
		names.Add(routine.Name)
		d.routines.Add(routine.Name)
	}
	inScope := setOf(s.files)
	others := slices.DeleteFunc(slices.Clone(c.project.ScriptFiles), func(name string) bool { return inScope[name] || !trees.tracks(name) })
	others, _ = c.nestedProjects(others)
	draws := make([]bool, len(others))
	parallel.Each(len(others), func(i int) {
		if c.project.Lacks(others[i], &names) {
			return
		}
		if _, doc, err := c.load(others[i]); err == nil {
			draws[i] = slices.ContainsFunc(doc.Units, func(unit frontend.Unit) bool { return names.In(unit.SQL) })
		}
	})
	d.files = map[string]bool{}
	for i, name := range others {
		if draws[i] {
			d.files[name] = true
		}
	}
	s.files = append(s.files, slices.Sorted(maps.Keys(d.files))...)
	d.models = map[string]bool{}
	if build := c.build(); build != nil {
		for _, m := range build.Models {
			if tables[m.Ref.TableKey()] {
				d.models[m.ID] = true
			}
		}
	}
}

// narrow takes out of a report what is wrong downstream for other reasons than the edited files.
func (d *downstream) narrow(r *report.Report) {
	if len(d.files)+len(d.models) == 0 {
		return
	}
	for i := range r.Files {
		file := &r.Files[i]
		if d.holds(file) {
			file.Findings = slices.DeleteFunc(file.Findings, func(f report.Finding) bool { return !d.causes(&f) })
		}
	}
	r.Files = slices.DeleteFunc(r.Files, func(file report.File) bool { return d.holds(&file) && len(file.Findings) == 0 })
}

func (d *downstream) holds(file *report.File) bool {
	if file.Node != "" {
		return d.models[file.Node]
	}
	return d.files[file.Path]
}

// causes reports whether a finding may come by way of an edited file.
func (d *downstream) causes(f *report.Finding) bool {
	isEdited := func(hop report.Hop) bool { return d.edited[hop.Path] || hop.Skipped > 0 }
	return slices.ContainsFunc(f.Lineage, isEdited) || d.routines.In(f.Excerpt.Text)
}
