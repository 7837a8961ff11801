package check

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/parser"
)

// owned reports whether a file belongs to dbt, and so is not checked as plain SQL.
func (c *checker) owned(name string) bool {
	return c.project.DBT != nil && c.project.DBT.Project.Owns(name)
}

// A dbtRun judges the nodes of a dbt project.
type dbtRun struct {
	*checker
	graph     *dbt.Graph
	exposures map[*dbt.Node][]string

	// governedAnywhere names what is governed in the nodes where a trail can start.
	governedAnywhere func() []string
	governed         sync.Map // *dbt.Node to a func() []string that names what is governed in it

	locking  sync.Mutex
	locators map[*source.File]*report.Locator
}

// models judges every enabled dbt model, and whatever else in the project has something to report.
func (c *checker) models(ctx context.Context) ([]report.File, error) {
	g := c.project.DBT
	if g == nil {
		return nil, nil
	}
	d := &dbtRun{checker: c, graph: g, exposures: map[*dbt.Node][]string{}, locators: map[*source.File]*report.Locator{}}
	d.governedAnywhere = sync.OnceValue(func() []string {
		return d.governedIn(slices.DeleteFunc(slices.Clone(g.Nodes), func(n *dbt.Node) bool {
			return n.Derived() && !slices.ContainsFunc(n.Columns, func(c *dbt.Column) bool { return c.Sensitive() })
		}))
	})
	c.uncommented = make(map[string]bool, len(g.Nodes))
	for _, e := range g.Exposures {
		for _, n := range e.Nodes {
			d.exposures[n] = append(d.exposures[n], e.Name)
		}
	}
	judged := make([]*judgement, len(g.Nodes))
	err := c.parallel(ctx, len(judged), func(i int) (err error) {
		judged[i], err = d.judge(g.Nodes[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	foldDownstream(judged)
	var files []report.File
	for _, j := range judged {
		if file := d.file(j); file.Path != "" && !c.project.Config.Excluded(file.Path) && (!file.Aside || len(file.Findings)+len(file.Followers) > 0) {
			files = append(files, file)
		}
	}
	exposed, err := d.judgeExposures()
	d.describeRun(judged)
	return slices.Concat(files, exposed, d.brokenFiles()), err
}

func (d *dbtRun) file(j *judgement) report.File {
	n := j.node
	file := report.File{
		Node: n.ID, Aside: n.Kind != reader.Model || n.Supposed != nil, Unanalysed: n.Supposed == nil && (n.Unknown != nil || n.HookFault != nil),
		Findings: j.findings, Columns: j.columns,
	}
	if at := cmp.Or(n.Owner, n).At; at.File != nil {
		file.Path = at.File.Path
		if n.Kind == reader.Model && n.Fault == nil && n.Built == nil { // its text is the file's
			d.uncommented[file.Path] = !mayHoldDirective(at.File.Text)
		}
	}
	for _, leak := range j.leaks {
		d.shown[n.ID] = shownModel{n, leak.who}
		if !leak.folded {
			file.Findings = append(file.Findings, d.leakFinding(leak))
		} else if d.tracksUses {
			file.Followers = append(file.Followers, d.follower(leak))
		}
	}
	for _, f := range findingsOf(&file) {
		f.Key.Node = n.ID
		d.bringHome(f, cmp.Or(n.Owner, n).Package)
	}
	d.readWaivers(n, &file)
	if len(d.opts.Paths) > 0 || d.opts.Staged || d.opts.Since != "" { // a whole run has no use for them, and they are many
		file.Inputs = inputs(n)
	}
	return file
}

// inputs lists the files whose change can alter what a node shows.
func inputs(n *dbt.Node) []string {
	var paths []string
	seen := map[*source.File]bool{nil: true}
	for _, up := range n.Ancestry() {
		for _, file := range append([]*source.File{up.At.File, up.Entry.Place().File}, up.Files...) {
			if !seen[file] {
				seen[file] = true
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// bringHome moves a finding in an installed package, where it cannot be fixed, to where the project takes the package in.
func (d *dbtRun) bringHome(f *report.Finding, pkg *reader.Package) {
	list := d.graph.Project.PackageList
	if !pkg.Installed || list == nil || !strings.HasPrefix(f.Path, pkg.Dir+"/") {
		return
	}
	f.Message += fmt.Sprintf(" (package %s, %s:%d)", pkg.Name, strings.TrimPrefix(f.Path, pkg.Dir+"/"), f.Line)
	f.Location = d.locate(list.Find(path.Base(pkg.Dir)))
	f.Label = "brings in " + f.Key.Node
	f.Also = nil
	if !f.Rule.Unchecked() {
		f.Help = "disable the model in dbt_project.yml, or give it an audience that may read it in govlint.yaml"
	}
}

func (d *dbtRun) locate(at source.Range) report.Location {
	if at.File == nil {
		return report.Location{}
	}
	d.locking.Lock()
	defer d.locking.Unlock()
	if d.locators[at.File] == nil {
		d.locators[at.File] = report.NewLocator(at.File.Path, at.File.Text)
	}
	return d.locators[at.File].Locate(parser.Span{Start: int32(at.Start), End: int32(at.End)})
}

// brokenFiles reports the files that could not be read. They fail, since the marks in them are lost.
func (d *dbtRun) brokenFiles() (files []report.File) {
	for _, fault := range d.graph.Project.Faults {
		f := d.faultFinding(fault, report.Fail)
		f.Key.Node = f.Path
		files = append(files, report.File{Path: f.Path, Aside: true, Unanalysed: true, Findings: []report.Finding{f}})
	}
	return files
}

func (d *dbtRun) faultFinding(fault *frontend.Fault, severity report.Severity) report.Finding {
	return report.Finding{Rule: fault.Rule, Severity: severity, Message: fault.Message, Help: fault.Help, Location: d.locate(fault.At)}
}

// describeRun says what was read, and how much of it was understood.
func (d *dbtRun) describeRun(judged []*judgement) {
	g := d.graph
	var models, unknown, reached, compiled, open, unread int
	for _, j := range judged {
		n := j.node
		if n.Kind == reader.Source && n.Rest() != nil && len(n.Children) > 0 {
			open++
		}
		if n.Kind != reader.Model || n.Supposed != nil || d.project.Config.Excluded(n.At.File.Path) {
			continue
		}
		models++
		if len(n.EngineRefusals) > 0 {
			d.recordRefusals(len(n.EngineRefusals), d.locate(n.EngineRefusals[0]))
		}
		if n.Unknown != nil || n.HookFault != nil {
			unknown++
		}
		if j.reached {
			reached++
		}
		if j.unread {
			unread++
		}
		if n.FromManifest {
			compiled++
		}
	}
	d.note(fmt.Sprintf("dbt: read as %s (%s), with %s", g.Dialect, cmp.Or(g.DialectFrom, "assumed; set dialect in govlint.yaml"),
		cmp.Or(strings.Join(g.Project.Artifacts, " and "), "no manifest or catalog")))
	summary := fmt.Sprintf("dbt: %d of %s analysed", models-unknown, report.Count(models, "model"))
	if unknown > 0 {
		summary += fmt.Sprintf(", %d unknown, %d of them downstream of governed data", unknown, reached)
	}
	if len(g.Disabled) > 0 {
		summary += "; " + report.Count(len(g.Disabled), "disabled node") + " skipped"
	}
	d.note(summary)
	if compiled > 0 {
		d.note("dbt: the manifest's SQL stood in for " + report.Count(compiled, "model") + " that could not be rendered")
	}
	if unread > 0 {
		d.note("dbt: no audience was judged for " + report.Count(unread, "model") + " with governed data, such as staging that other models read; to judge them, give them one under contexts")
	}
	if missing := g.Project.Missing; len(missing) > 0 {
		d.note("dbt: not installed: " + strings.Join(missing, ", ") + "; run dbt deps to have their models and macros checked")
	}
	if open > 0 && d.project.DefaultPolicy {
		d.note("dbt: the columns of " + report.Count(open, "source table") + " are known only where YAML or SQL names them; dbt docs generate lists the rest")
	}
}
