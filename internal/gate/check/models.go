package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
)

// build returns the project's models, or nil if it has no framework.
func (c *checker) build() *frontend.Build {
	if c.project.Framework == nil {
		return nil
	}
	return c.project.Framework.Build()
}

// owned reports whether a file belongs to a framework, and so is judged through its models.
func (c *checker) owned(name string) bool {
	return c.project.Framework != nil && c.project.Framework.Owns(name)
}

// modelsByID finds a project's models, whether or not they are in the run.
func modelsByID(p *project.Project) map[string]*frontend.Model {
	byID := map[string]*frontend.Model{}
	if p.Framework != nil {
		for _, m := range p.Framework.Build().Models {
			byID[m.ID] = m
		}
	}
	return byID
}

// A modelRun judges the models of a project.
type modelRun struct {
	*checker
	*frontend.Build
	chosen *choice
	// remarks are those on the models alone.
	*remarks

	// governedAnywhere names what is governed in the models where a trail can start.
	governedAnywhere func() []string
	// governedByModel maps a *frontend.Model to a func() []string that names what is governed in it.
	governedByModel sync.Map

	// destinations name the other systems that exports leave for.
	destinations map[*frontend.Model]string

	// showings is nil unless the columns that only repeat others are passed over.
	showings map[shownColumn]*showing
}

// judgedModels is what there is to say about the chosen models, before severities, waivers and the baseline.
type judgedModels struct {
	files   []report.File
	remarks *remarks
	// shown holds, by ID, the audience of each model that shows it too much.
	shown map[string]evaluator.Context
	// nodes holds the IDs of the models and exposures, with findings or not.
	nodes map[string]bool
}

// judgeModels judges the chosen models, and whatever else in their files has something to report.
func (c *checker) judgeModels(ctx context.Context, chosen *choice) (*judgedModels, error) {
	d := &modelRun{checker: c, Build: c.build(), chosen: chosen, remarks: &remarks{}}
	var needsAll atomic.Bool
	d.governedAnywhere = sync.OnceValue(func() []string {
		needsAll.Store(true)
		return d.governedAtOrigins()
	})
	needed := slices.DeleteFunc(slices.Clone(d.Models), func(m *frontend.Model) bool { return !chosen.needs(m) })
	judged := make([]*judgement, len(needed))
	parallel.Each(len(judged), func(i int) { judged[i] = d.newJudgement(needed[i]) })
	d.findDestinations(needed)
	d.findRepeats(judged)
	var downstream, upstream []*judgement
	for _, j := range judged {
		if chosen.all || chosen.downstream[j.model] {
			downstream = append(downstream, j)
		} else {
			upstream = append(upstream, j)
		}
	}
	if err := d.judgeEach(ctx, downstream); err != nil {
		return nil, err
	}
	if err := d.judgeUpstream(ctx, downstream, upstream); err != nil {
		return nil, err
	}
	if c.project.IsPartial() && (chosen.all || needsAll.Load()) {
		return nil, project.ErrNeedsAll
	}
	d.foldDownstream(judged)
	d.countRepeats(judged)
	judged = slices.DeleteFunc(judged, func(j *judgement) bool { return !chosen.reports(j.model) })
	var files []report.File
	shown := map[string]evaluator.Context{}
	nodes := map[string]bool{}
	for _, j := range judged {
		nodes[j.model.ID] = true
		if len(j.leaks) > 0 {
			shown[j.model.ID] = j.leaks[len(j.leaks)-1].who
		}
		if j.model.At.File == nil || c.project.Config.Excluded(j.model.At.File.Path) {
			continue
		}
		file := d.file(j)
		if !file.Aside || len(file.Findings)+len(file.Followers) > 0 || chosen.scope.touched[file.Path] {
			files = append(files, file)
		}
	}
	exposed, err := d.judgeExposures()
	for _, file := range exposed {
		nodes[file.Node] = true
	}
	d.describeRun(judged)
	return &judgedModels{files: slices.Concat(files, exposed, d.brokenFiles()), remarks: d.remarks, shown: shown, nodes: nodes}, err
}

func (d *modelRun) file(j *judgement) report.File {
	m := j.model
	file := report.File{
		Path:       m.At.File.Path,
		Node:       m.ID,
		Aside:      !m.Counted,
		Unanalysed: m.Unanalysed,
		Findings:   j.findings,
		Columns:    j.columns,
	}
	for _, leak := range j.leaks {
		if leak.leader == nil {
			file.Findings = append(file.Findings, d.leakFinding(leak))
		} else if d.tracksUses {
			file.Followers = append(file.Followers, d.follower(leak))
		}
	}
	for _, f := range findingsOf(&file) {
		f.Key.Node = m.ID
		d.moveOutOfPackage(f, m.Package)
		if m.Setting != nil && !f.Rule.Unchecked() {
			f.Setting = &report.Setting{Location: d.locate(m.Setting.At), Effect: m.Setting.Effect, Noun: m.Setting.Noun, Help: m.Setting.Help}
		}
	}
	d.addWaivers(&file, m.Waivers)
	if d.opts.Since != "" {
		file.Inputs = inputs(m)
	}
	return file
}

// inputs lists the files whose change can alter what a model shows.
func inputs(m *frontend.Model) []string {
	var paths []string
	seen := map[*source.File]bool{}
	for _, up := range m.Ancestry() {
		for _, file := range up.Inputs {
			if !seen[file] {
				seen[file] = true
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// moveOutOfPackage moves a finding in an installed package, where it cannot be fixed, to where the project takes the package in.
func (d *modelRun) moveOutOfPackage(f *report.Finding, pkg *frontend.Package) {
	if pkg == nil || !strings.HasPrefix(f.Path, pkg.Dir+"/") {
		return
	}
	f.Message += fmt.Sprintf(" (package %s, %s:%d)", pkg.Name, strings.TrimPrefix(f.Path, pkg.Dir+"/"), f.Line)
	f.Location = d.locate(pkg.At)
	f.Label = "brings in " + f.Key.Node
	f.Also = nil
	if !f.Rule.Unchecked() {
		f.Help = pkg.Help
	}
}

func (d *modelRun) addWaivers(file *report.File, waivers []frontend.Waiver) {
	for _, w := range waivers {
		at := d.locate(w.At)
		if w.Mistake == "" {
			file.Waivers = append(file.Waivers, report.Waiver{Rule: w.Rule, Reason: w.Reason, Owner: w.Owner, Until: w.Until, Column: w.Column, Location: at})
			continue
		}
		file.Findings = append(file.Findings, report.Finding{
			Rule:     rule.InvalidComment,
			Severity: report.Warn,
			Message:  w.Mistake,
			Help:     w.Help,
			Location: at,
			Key:      report.Key{Node: file.Node, Column: string(w.Rule)},
		})
	}
}

func (d *modelRun) locate(at source.Range) report.Location { return d.locateSite(at) }

// brokenFiles reports the files that could not be read.
func (d *modelRun) brokenFiles() []report.File {
	var files []report.File
	for _, fault := range d.Faults {
		if !d.chosen.holds(fault.At) {
			continue
		}
		f := faultFinding(fault, report.Fail, d.locate(fault.At))
		f.Key.Node = f.Path
		files = append(files, report.File{Path: f.Path, Aside: true, Unanalysed: true, Findings: []report.Finding{f}})
	}
	return files
}

// remark adds a note in the framework's name.
func (d *modelRun) remark(text string) { d.note(d.Name + ": " + text) }

// describeRun says what was read, and how much of it was understood.
func (d *modelRun) describeRun(judged []*judgement) {
	var models, unknown, reached, unread int
	for _, j := range judged {
		m := j.model
		if j.remark != "" {
			d.remark(j.remark)
		}
		if !m.Counted || d.project.Config.Excluded(m.At.File.Path) {
			continue
		}
		models++
		if len(m.EngineRefusals) > 0 {
			d.recordRefusals(len(m.EngineRefusals), d.locate(m.EngineRefusals[0]))
		}
		if m.Unanalysed {
			unknown++
		}
		if j.reached {
			reached++
		}
		if j.unread {
			unread++
		}
	}
	if d.OnlyUpstream { // the check of each project says how it was read
		return
	}
	d.remark(d.Settings)
	summary := fmt.Sprintf("%d of %s analysed", models-unknown, prose.Count(models, "model"))
	if unknown > 0 {
		summary += fmt.Sprintf(", %d unknown, %d of them downstream of governed data", unknown, reached)
	}
	if d.Disabled > 0 && d.chosen.all {
		summary += "; " + prose.Count(d.Disabled, "disabled node") + " skipped"
	}
	d.remark(summary)
	if unread > 0 {
		d.remark("no audience was judged for " + prose.Count(unread, "model") + " with governed data, such as staging that other models read; to judge them, give them one under contexts")
	}
	gaps := d.Gaps(d.chosen.needs)
	for _, gap := range gaps.Always {
		d.remark(gap)
	}
	if d.project.DefaultPolicy {
		for _, gap := range gaps.OfGuesses {
			d.remark(gap)
		}
	}
}
