package lint

import (
	"cmp"
	"context"
	"slices"

	"github.com/govlint/govlint/internal/report"
	"github.com/govlint/govlint/internal/workspace"
)

// A partReport is the report on one project.
type partReport struct {
	*Report
	// demanded is set when all of the project was asked for.
	demanded bool
	// idle is set when nothing was checked. A catalog's own DDL counts, unless all other SQL is excluded.
	idle bool
}

// checkPart checks one project's share of the paths.
func checkPart(ctx context.Context, part workspace.Part, opts *Options) (*partReport, error) {
	trees, err := openTrees(ctx, part.Workspace, opts)
	if err != nil {
		return nil, err
	}
	defer trees.close()
	own, judge, err := trees.checkers(opts)
	if err != nil {
		return nil, err
	}
	scope, err := judge.scope(part.Paths, trees)
	if err != nil {
		return nil, err
	}
	judge.foldEarly = judge.canFoldEarly()
	result, err := judge.run(ctx, scope)
	if err != nil {
		return nil, err
	}
	r := &Report{Files: result.files, Suppressed: result.suppressed}
	onlyCatalog := !slices.ContainsFunc(result.files, func(f File) bool { return !judge.catalog[f.Path] })
	idle := len(result.files) == 0 || onlyCatalog && scope.excluded
	r.Baselined, r.Stale = judge.applyBaseline(result, scope)
	if opts.Since != "" {
		if r.Diff, err = compare(ctx, trees, part.Paths, own, judge, result); err != nil {
			return nil, err
		}
	}
	pointAtChanges(r, scope, trees)
	judge.finish(r)
	if err := judge.addFixes(ctx, r.Files); err != nil {
		return nil, err
	}
	r.Warnings = append(r.Warnings, judge.fixWarnings(r)...)
	if len(r.Files) > 0 {
		r.Notes = judge.runNotes()
	}
	report.MapPaths(r, judge.ws.Show)
	if opts.checked != nil {
		opts.checked(judge)
	}
	return &partReport{Report: r, demanded: scope.demanded, idle: idle}, nil
}

// finish works out the verdicts and what is said about the whole run.
func (c *checker) finish(r *Report) {
	r.Verdict = report.Pass
	for i := range r.Files {
		file := &r.Files[i]
		report.Sort(file.Findings)
		file.Verdict = report.Worse(report.Judge(file.Findings), file.Folded)
		r.Verdict = report.Worse(r.Verdict, report.Severity(file.Verdict))
		if !file.Aside {
			if r.Coverage.Total++; !file.Unanalysed {
				r.Coverage.Analysed++
			}
		}
		if !c.opts.Columns {
			file.Columns = nil
		}
	}
	r.Failed = report.Severity(r.Verdict).AtLeast(c.failOn())
	c.ungoverned.fold(r.Files)
	if c.opts.fixing == nil { // each of them needs its own edit
		foldOrigins(r.Files)
		foldSiblings(r.Files)
	}
	r.Files = slices.DeleteFunc(r.Files, func(f File) bool { return c.catalog[f.Path] && f.Aside && len(f.Findings) == 0 })
	for _, warning := range c.project.Warnings {
		r.Warnings = append(r.Warnings, warning.Error())
	}
}

func (c *checker) failOn() report.Severity {
	return report.Severity(cmp.Or(c.opts.FailOn, c.project.Config.FailOn, string(report.Fail)))
}
