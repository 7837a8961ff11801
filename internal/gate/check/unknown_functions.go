package check

import (
	"slices"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

// judgeUnreadCalls reports a model's calls of functions whose bodies are not known.
func (d *modelRun) judgeUnreadCalls(j *judgement) {
	for _, call := range j.model.UnreadCalls {
		v, counts := d.project.Publication.CheckUnreadBody(call.Problem, d.opts.Context)
		if counts {
			j.findings = append(j.findings, d.finding(&v, func(parser.Span) report.Location { return d.locate(call.At) }))
		}
	}
}

// byFunction groups the calls of one unknown function, since defining or declaring it mends them all.
func byFunction(m member) (string, bool) { return m.Message, m.Rule == rule.UnknownFunction }

func mergeCalls(group []member) bool {
	// The gravest leads, so that the one finding fails if any would have.
	slices.SortStableFunc(group, func(a, b member) int { return b.Severity.Compare(a.Severity) })
	first := group[0]
	first.Elsewhere = others(group)
	first.InFiles = first.file.Node == ""
	first.Affected = len(first.Elsewhere)
	return len(group) > 1
}
