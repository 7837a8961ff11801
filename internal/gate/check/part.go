package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project/locate"
)

// A partReport is the report on one project.
type partReport struct {
	*report.Report
	// demanded is set when all of the project was asked for.
	demanded bool
	// idle is set when nothing was checked. A catalog's own DDL counts, unless all other SQL is excluded.
	idle bool
	// inner are the projects further down that must judge some of the same files.
	inner []locate.Part
	// nodes holds the IDs of the models and exposures that were judged, whether or not the report lists them.
	nodes map[string]bool
}

// checkPart checks one project's share of the paths.
func checkPart(ctx context.Context, part locate.Part, opts *Options) (*partReport, error) {
	part.Workspace = part.Linking(part.Searched())
	if opts.comparesNothing() && opts.gates() && !slices.Contains(part.Paths, locate.Stdin) {
		return checkWarm(ctx, part, opts)
	}
	trees, err := openTrees(ctx, part.Workspace, opts)
	if err != nil {
		return nil, err
	}
	defer trees.close()
	own, judge, err := trees.checkers(ctx, opts)
	if err != nil {
		return nil, err
	}
	return checkLoaded(ctx, part, trees, own, judge)
}

// checkLoaded reports on a project's share of the paths. own has the project under its own rules, and judge under those that count.
func checkLoaded(ctx context.Context, part locate.Part, trees *trees, own, judge *checker) (*partReport, error) {
	opts := judge.opts
	scope, err := judge.scope(part.Paths, trees)
	if err != nil {
		return nil, err
	}
	judge.foldEarly = judge.canFoldEarly() && len(scope.downstream.files) == 0
	result, err := judge.run(ctx, scope)
	if err != nil {
		return nil, err
	}
	r := &report.Report{Files: result.files, Suppressed: result.suppressed}
	onlyCatalog := !slices.ContainsFunc(result.files, func(f report.File) bool { return !judge.catalog[f.Path] })
	idle := len(result.files) == 0 || onlyCatalog && scope.excluded
	base, err := checkBase(ctx, trees, part.Paths, judge)
	if err != nil {
		return nil, err
	}
	if opts.Since == "" {
		r.Baselined, r.Stale = judge.applyBaseline(judge.baseline, result, scope)
	} else {
		compareWithBase(r, trees, own, judge, result, scope, base)
	}
	scope.downstream.narrow(r)
	pointAtChanges(r, scope, trees)
	judge.finish(r)
	if err := judge.addFixes(ctx, r.Files); err != nil {
		return nil, err
	}
	for f := range r.Findings() {
		// Edits with stars in place of a key would break the SQL of whoever applied them.
		// One edit is no answer to a finding that asks for a decision.
		if opts.fixing == nil && f.Fix != nil && (f.Asks || report.HoldsCredential(f.Fix)) {
			f.Fix = nil
		}
	}
	r.Warnings = append(r.Warnings, judge.fixWarnings(r)...)
	if len(r.Files) > 0 {
		r.Notes = judge.runNotes()
	}
	if count, note := judge.countUnread(scope); count > 0 {
		r.Coverage.Unread = count
		r.Notes = append(r.Notes, note)
	}
	report.MapPaths(r, judge.ws.Show)
	if opts.checked != nil {
		opts.checked(judge)
	}
	return &partReport{Report: r, demanded: scope.demanded, idle: idle, inner: judge.innerParts(scope), nodes: judge.nodes}, nil
}

// finish works out the verdicts and what is said about the whole run.
func (c *checker) finish(r *report.Report) {
	r.Verdict = report.Pass
	for i := range r.Files {
		file := &r.Files[i]
		file.Followers = nil
		report.Sort(file.Findings)
		file.Verdict = report.Worse(report.Judge(file.Findings), file.Folded)
		r.Verdict = report.Worse(r.Verdict, report.Severity(file.Verdict))
		if !file.Aside {
			r.Coverage.Total++
			if !file.Unanalysed {
				r.Coverage.Analysed++
			}
		}
		if file.Aside && c.catalog[file.Path] {
			r.Coverage.Catalog++
		}
		if !c.opts.Columns {
			file.Columns = nil
		}
	}
	r.Failed = report.Severity(r.Verdict).AtLeast(c.failOn())
	c.fold(r.Files)
	r.Files = slices.DeleteFunc(r.Files, func(f report.File) bool {
		return (c.catalog[f.Path] || f.Node != "") && f.Aside && len(f.Findings) == 0
	})
	for _, warning := range c.project.Warnings {
		r.Warnings = append(r.Warnings, warning.Error())
	}
}

func (c *checker) failOn() report.Severity {
	return report.Severity(cmp.Or(c.opts.FailOn, c.project.Config.FailOn, string(report.Fail)))
}
