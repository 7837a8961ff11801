package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// annotationOf returns a meta.metatate block, which states what a model or an exposure is for.
func annotationOf(meta *jinja.Dict) reader.Entry { return reader.Entry{Dict: meta}.Map("metatate") }

// annotated returns who with what an annotation states. Flags win over it, and it never gives a role.
func annotated(note reader.Entry, who, flags evaluator.Context, scenario string) evaluator.Context {
	if _, stated := note.Lookup("purpose_key"); stated { // null says that there is no purpose, whatever the config says
		who.Purpose = cmp.Or(flags.Purpose, note.Text("purpose_key"))
	}
	who.Use = note.Text("use")
	who.Scenario = cmp.Or(flags.Scenario, note.Text("scenario_key"), who.Scenario, scenario)
	who.Operation = cmp.Or(flags.Operation, note.Text("operation"), who.Operation)
	who.DestinationSystem = cmp.Or(flags.DestinationSystem, note.Map("destination").Text("system"), who.DestinationSystem)
	who.DestinationJurisdiction = cmp.Or(flags.DestinationJurisdiction, note.Map("destination").Text("jurisdiction"), who.DestinationJurisdiction)
	who.ConsumerJurisdiction = cmp.Or(flags.ConsumerJurisdiction, note.Text("consumer_jurisdiction"), who.ConsumerJurisdiction)
	return who
}

// maySkip keeps a change from skipping its own model, when another ref's rules do the judging.
func (d *dbtRun) maySkip(n *dbt.Node) bool {
	if d.trusted == nil {
		return true
	}
	if g := d.trusted.project.DBT; g != nil {
		if old, err := g.Find(n.ID); err == nil && annotationOf(old.Meta).Get("skip") == true {
			return true
		}
	}
	d.note("dbt: the skip on " + n.Label() + " has no effect until " + d.opts.PolicyRef + " has it too")
	return false
}

// judgeExposures judges the use that each annotated exposure makes of its asset, or else of what it depends on.
func (d *dbtRun) judgeExposures() (files []report.File, err error) {
	for _, e := range d.graph.Exposures {
		note := annotationOf(e.Meta)
		if note.Dict == nil {
			continue
		}
		if note.Get("skip") == true && d.trusted == nil {
			d.note("dbt: exposure " + e.Name + " was skipped, as its meta.metatate asks")
			continue
		}
		file := report.File{Path: e.At.File.Path, Node: e.ID, Aside: true}
		who, _ := d.project.Config.Audience(project.Place{Path: file.Path, Exposures: []string{e.Name}}, d.caller())
		who = annotated(note, who, d.caller(), scenarioOf(note))
		for _, n := range d.assetsOf(e, note.Map("asset")) {
			j := &judgement{node: n}
			if err := d.judgeAudience(j, who, n.Columns); err != nil {
				return nil, fmt.Errorf("%s: exposure %s: %w", d.ws.Show(file.Path), e.Name, err)
			}
			for _, l := range j.leaks {
				f := d.leakFinding(l)
				f.Message = "exposure " + e.Name + ": " + f.Message
				f.Location = d.locate(e.At)
				f.Covers = nil
				f.Key.Node = e.ID
				f.Key.Column = keyName(l.Ref)
				file.Findings = append(file.Findings, f)
			}
			file.Inputs = append(file.Inputs, inputs(n)...)
		}
		files = append(files, file)
	}
	return files, nil
}

// scenarioOf returns the scenario that an exposure's kind implies, or "" to let its stated use decide.
func scenarioOf(note reader.Entry) string {
	switch note.Text("kind") {
	case "export_job":
		return "residency.cross_border_transfer"
	case "ai_training_job":
		return "ai.training"
	case "tool_use":
		return "ai.tool_use"
	}
	if note.Text("use") != "" {
		return ""
	}
	return "purpose.allowed_use"
}

func (d *dbtRun) assetsOf(e *dbt.Exposure, asset reader.Entry) []*dbt.Node {
	ref := resolver.Ref{Database: asset.Text("database"), Schema: asset.Text("schema"), Table: asset.Text("table")}
	if ref.Table == "" {
		return e.Nodes
	}
	var nodes []*dbt.Node
	for _, t := range d.project.Publication.Catalog().Find(ref) {
		nodes = append(nodes, d.graph.NodeOf(t))
	}
	if len(nodes) == 0 { // an asset that nothing describes is reported as ungoverned
		nodes = append(nodes, d.graph.NodeAt(ref))
	}
	return nodes
}

// readWaivers reads meta.govlint.ignore: entries of rule, reason, and perhaps column, owner and until.
func (d *dbtRun) readWaivers(n *dbt.Node, file *report.File) {
	for _, e := range (reader.Entry{Dict: n.Meta}).Map("govlint").List("ignore") {
		w := report.Waiver{Rule: rule.ID(e.Text("rule")), Reason: strings.TrimSpace(e.Text("reason")), Owner: e.Text("owner"), Column: e.Text("column")}
		at := n.At.File.Find(string(w.Rule))
		if yaml := n.Entry.Place(); at.End == 0 && yaml.File != nil {
			at = yaml
		}
		w.Location = d.locate(at)
		var err error
		if until := e.Text("until"); until != "" {
			w.Until, err = source.ParseTime(until)
		}
		if w.Reason == "" || !w.Rule.Known() || err != nil {
			file.Findings = append(file.Findings, report.Finding{
				Rule: rule.InvalidComment, Severity: report.Warn, Location: w.Location, Key: report.Key{Node: n.ID, Column: string(w.Rule)},
				Message: "an entry of meta.govlint.ignore has no effect", Help: "give it a known rule and a reason; write until as 2026-01-31",
			})
			continue
		}
		file.Waivers = append(file.Waivers, w)
	}
}
