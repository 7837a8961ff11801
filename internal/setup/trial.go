package setup

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/lists"
	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A trial is the check of a plan before it is written.
type trial struct {
	plan
	*check.Overview
	// lost are the files and models that were understood before, and are not under the plan.
	lost []*report.File
}

func (s *starter) try(ctx context.Context, p plan, before *report.Report) (*trial, error) {
	w, err := s.under(p)
	if err != nil {
		return nil, err
	}
	dialect := ""
	if s.hasConfig() {
		dialect = s.opts.Dialect
	}
	after, err := check.Trial(ctx, w, dialect)
	if err != nil {
		return nil, err
	}
	type unit struct{ path, node string }
	understood := map[unit]bool{}
	for _, file := range before.Files {
		understood[unit{file.Path, file.Node}] = !file.Unanalysed
	}
	t := &trial{plan: p, Overview: after}
	for i, file := range after.Report.Files {
		if file.Unanalysed && !file.Aside && understood[unit{file.Path, file.Node}] {
			t.lost = append(t.lost, &after.Report.Files[i])
		}
	}
	return t, nil
}

// settle returns a plan that check reads, and under which it understands all that it did before.
// Each remedy gives up a part of the plan, and is kept only if less is lost with it.
func (s *starter) settle(ctx context.Context, p plan, before *report.Report) (*trial, error) {
	best, err := s.try(ctx, p, before)
	if err != nil && len(p.ddl) > 0 {
		best, err = s.try(ctx, s.withinDDL(p), before)
	}
	if err != nil {
		return nil, fmt.Errorf("no file was changed, since govlint check could not read the result: %w", err)
	}
	for _, remedy := range []func(*trial) (plan, string){s.keepDialects, s.openTables, s.dropDialect, s.dropDDL, s.dropClasses} {
		if len(best.lost) == 0 {
			return best, nil
		}
		changed, warning := remedy(best)
		if warning == "" {
			continue
		}
		next, err := s.try(ctx, changed, before)
		if err == nil && len(next.lost) < len(best.lost) {
			best = next
			s.Warnings = append(s.Warnings, warning)
		}
	}
	if len(best.lost) > 0 {
		s.Warnings = append(s.Warnings, s.describeLost(best)+" can no longer be checked in full; govlint check says why")
	}
	return best, ctx.Err()
}

// withinDDL leaves out the proposals for columns that the DDL lacks, as one that only another
// version of a table has. The catalog could not list them, and policies still act on their guesses.
func (s *starter) withinDDL(p plan) plan {
	bare := p
	bare.proposals = nil
	defined, err := s.loadDDL(bare)
	if err != nil {
		return p
	}
	p.proposals = slices.DeleteFunc(slices.Clone(p.proposals), func(proposal classify.Proposal) bool {
		root, _, _ := resolver.SplitField(proposal.Ref.Column)
		return slices.ContainsFunc(defined.Catalog.Find(proposal.Ref.WithColumn("")), func(table *resolver.Table) bool {
			return !table.Open() && table.Column(proposal.Ref.Column) == nil && table.Column(root) == nil
		})
	})
	return p
}

func (s *starter) describeLost(t *trial) string {
	text := s.w.Show(t.lost[0].Path)
	if len(t.lost) > 1 {
		text += " and " + prose.Count(len(t.lost)-1, "other file")
	}
	return text
}

// A remedy returns the changed plan and what to tell the user, or no text if it does not apply.

// keepDialects gives the lost files the dialects that they were taken to be in, by folder where all of it is so.
func (s *starter) keepDialects(t *trial) (plan, string) {
	p := t.plan
	if p.dialect == "" || s.hasConfig() || s.opts.Dialect != "" {
		return p, ""
	}
	lost := map[string]bool{}
	for _, file := range t.lost {
		lost[file.Path] = true
	}
	p.otherDialects = map[string][]string{}
	byFolder := groupBy(s.found.scripts, func(file *script) string { return path.Dir(file.name) })
	for _, file := range s.found.scripts {
		dialect := file.own.String()
		if !lost[file.name] || dialect == p.dialect {
			continue
		}
		place := path.Dir(file.name)
		holdsOthers := slices.ContainsFunc(s.found.scripts, func(f *script) bool { return strings.HasPrefix(f.name, place+"/") && f.own != file.own })
		if place == "." || holdsOthers || len(byFolder[place]) == 1 {
			place = file.name
		}
		p.otherDialects[dialect] = lists.AppendNew(p.otherDialects[dialect], place)
	}
	if len(p.otherDialects) == 0 {
		return p, ""
	}
	return p, fmt.Sprintf("not all of the SQL is %s, so %s has contexts for %s", p.dialect, configName, someOf(slices.Sorted(maps.Keys(p.otherDialects))))
}

// openTables lets the tables that the lost files read have columns that their DDL lacks.
func (s *starter) openTables(t *trial) (plan, string) {
	p := t.plan
	p.partial = slices.Clone(p.partial)
	var names []string
	for _, file := range t.lost {
		for _, table := range s.tablesWithUnknownNames(t.Project, file) {
			if ref := table.Ref(""); !slices.Contains(p.partial, ref) {
				p.partial = append(p.partial, ref)
				names = append(names, ref.String())
			}
		}
	}
	if len(names) == 0 || s.hasCatalog() {
		return p, ""
	}
	return p, fmt.Sprintf("the DDL lacks columns that are read in %s, so %s says partial: true of %s; remove that once the two agree",
		s.describeLost(t), catalogName, someOf(names))
}

// tablesWithUnknownNames returns the fully listed tables of the statements that name a column which none of them has.
func (s *starter) tablesWithUnknownNames(p *project.Project, file *report.File) (tables []*resolver.Table) {
	if file.Node != "" {
		return nil
	}
	for _, statement := range statementsOf(s.w, p, file.Path) {
		if !slices.ContainsFunc(statement.Problems, func(problem resolver.Problem) bool { return problem.Kind == resolver.Unresolved }) {
			continue
		}
		for _, access := range statement.Tables {
			tables = append(tables, storedUnder(p.Catalog, access.Table, map[*resolver.Table]bool{})...)
		}
	}
	return tables
}

// storedUnder returns a table of the catalog that is fully listed or, for a view, those that it is made of.
func storedUnder(catalog *resolver.Catalog, table *resolver.Table, seen map[*resolver.Table]bool) (tables []*resolver.Table) {
	if table == nil || seen[table] {
		return nil
	}
	seen[table] = true
	if listed := catalog.Table(table.Ref("")); listed != nil && !listed.Open() && slices.ContainsFunc(listed.Columns, isStored) {
		return []*resolver.Table{listed}
	}
	for _, column := range table.Columns {
		for _, origin := range column.Origins {
			tables = append(tables, storedUnder(catalog, catalog.Table(origin.Ref), seen)...)
		}
	}
	return tables
}

func isStored(column resolver.Column) bool { return column.Type != "" && len(column.Origins) == 0 }

// dropDialect leaves the dialect to be worked out for each folder.
func (s *starter) dropDialect(t *trial) (plan, string) {
	p := t.plan
	if p.dialect == "" || s.opts.Dialect != "" {
		return p, ""
	}
	p.dialect = ""
	p.otherDialects = nil
	return p, fmt.Sprintf("%s names no dialect, since %s would not parse as %s", configName, s.describeLost(t), t.dialect)
}

func (s *starter) dropDDL(t *trial) (plan, string) {
	p := t.plan
	if len(p.ddl) == 0 {
		return p, ""
	}
	p.ddl = nil
	p.partial = nil
	p.proposals = slices.Clone(p.proposals)
	for i := range p.proposals {
		p.proposals[i].Open = true
	}
	return p, fmt.Sprintf("the DDL is not used as the catalog, since %s could then not be checked; govlint catalog import lists the tables as they are", s.describeLost(t))
}

// dropClasses leaves out of the catalog the tables that the lost files read. Their columns are still held to their guesses.
func (s *starter) dropClasses(t *trial) (plan, string) {
	read := map[string]bool{}
	for _, file := range t.lost {
		for _, name := range s.tablesRead(t.Project, file) {
			read[strings.ToLower(name)] = true
		}
	}
	p := t.plan
	p.proposals = nil
	var names []string
	for _, proposal := range t.proposals {
		// A model's column is guessed at only by init, so its class must stay.
		table := t.Project.Catalog.TableOrUnlisted(proposal.Ref.WithColumn(""))
		if table.Derived || !read[resolver.Fold(proposal.Ref.Table)] {
			p.proposals = append(p.proposals, proposal)
		} else if name := table.Ref("").String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 || s.hasCatalog() {
		return p, ""
	}
	return p, fmt.Sprintf("%s does not list %s, since %s could then not be checked; policies still act on the guesses", catalogName, someOf(names), s.describeLost(t))
}

// tablesRead names the tables that a file reads, or that are upstream of a model.
func (s *starter) tablesRead(p *project.Project, file *report.File) (names []string) {
	if file.Node == "" {
		for _, f := range file.Findings { // a name that may be any of several tables reads none
			if f.Rule == rule.UnresolvedName {
				names = append(names, f.Key.Column)
			}
		}
		for _, statement := range statementsOf(s.w, p, file.Path) {
			for _, access := range statement.Tables {
				names = append(names, access.Table.Name)
			}
		}
		return names
	}
	for _, model := range p.Framework.Build().Models {
		if model.ID == file.Node {
			for _, ancestor := range model.Ancestry() {
				names = append(names, ancestor.Ref.Table)
			}
		}
	}
	return names
}

// someOf lists the first few of some names.
func someOf(names []string) string {
	const shown = 4
	if len(names) > shown {
		names = append(slices.Clone(names[:shown-1]), fmt.Sprintf("%d more", len(names)-shown+1))
	}
	return prose.List(names, "and")
}
