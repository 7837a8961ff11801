package dbt

import (
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// annotationOf reads a meta.metatate block, which states what a model or an exposure is for. It returns nil if there is none.
func annotationOf(meta *jinja.Dict, scenario string) *frontend.Annotation {
	note := reader.Entry{Dict: meta}.Map("metatate")
	if note.Dict == nil {
		return nil
	}
	_, hasPurpose := note.Lookup("purpose_key") // null says that there is no purpose, whatever the config says
	return &frontend.Annotation{
		Key:        "meta.metatate",
		Skip:       note.Get("skip") == true,
		HasPurpose: hasPurpose,
		Scenario:   scenario,
		Stated: evaluator.Context{
			Purpose:                 note.Text("purpose_key"),
			Use:                     note.Text("use"),
			Scenario:                note.Text("scenario_key"),
			Operation:               note.Text("operation"),
			DestinationSystem:       note.Map("destination").Text("system"),
			DestinationJurisdiction: note.Map("destination").Text("jurisdiction"),
			ConsumerJurisdiction:    note.Text("consumer_jurisdiction"),
		},
	}
}

// newExposure returns nil for an exposure that does not say what it is for.
func (f *framework) newExposure(e *Exposure) *frontend.Exposure {
	note := reader.Entry{Dict: e.Meta}.Map("metatate")
	if note.Dict == nil {
		return nil
	}
	asset := note.Map("asset")
	return &frontend.Exposure{
		ID:         e.ID,
		Name:       e.Name,
		At:         e.At,
		Annotation: annotationOf(e.Meta, scenarioOf(note)),
		Asset:      resolver.Ref{Database: asset.Text("database"), Schema: asset.Text("schema"), Table: asset.Text("table")},
		Models:     f.modelsFor(e.Nodes),
	}
}

// waiversOf reads meta.govlint.ignore: entries of rule, reason, and perhaps column, owner and until.
func waiversOf(n *Node) []frontend.Waiver {
	var waivers []frontend.Waiver
	for _, e := range (reader.Entry{Dict: n.Meta}).Map("govlint").List("ignore") {
		w := frontend.Waiver{
			Rule:   rule.ID(e.Text("rule")),
			Reason: strings.TrimSpace(e.Text("reason")),
			Owner:  e.Text("owner"),
			Column: e.Text("column"),
			At:     n.At.File.Find(e.Text("rule")),
		}
		if yaml := n.Entry.Place(); w.At.End == 0 && yaml.File != nil {
			w.At = yaml
		}
		var err error
		if until := e.Text("until"); until != "" {
			w.Until, err = source.ParseTime(until)
		}
		if w.Reason == "" || !w.Rule.Known() || err != nil {
			w.Mistake = "an entry of meta.govlint.ignore has no effect"
			w.Help = "give it a known rule and a reason; write until as 2026-01-31"
		}
		waivers = append(waivers, w)
	}
	return waivers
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
