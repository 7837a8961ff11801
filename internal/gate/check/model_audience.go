package check

import (
	"slices"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/evaluator"
)

// audiencesOf returns who reads a model, and the columns that they see. With no columns, nobody is known to.
func (d *modelRun) audiencesOf(j *judgement) ([]evaluator.Context, []frontend.Column) {
	audiences, publishedOnly := d.project.AudiencesOf(j.model, d.opts.Context)
	if len(audiences) == 0 || d.skips(j) {
		return nil, nil
	}
	return audiences, slices.DeleteFunc(j.model.Columns(), func(c frontend.Column) bool { return publishedOnly && !c.Published })
}

// skips reports whether a model is left out as it asks. A change cannot skip its own model when another ref's rules do the judging.
func (d *modelRun) skips(j *judgement) bool {
	m := j.model
	if !asksToSkip(m) {
		return false
	}
	if d.trusted != nil && !asksToSkip(d.trusted.modelsByID()[m.ID]) {
		j.remark = "the skip on " + m.Name + " has no effect until " + d.opts.PolicyRef + " has it too"
		return false
	}
	j.remark = m.Name + " was skipped, as its " + m.Audience.Annotation.Key + " asks"
	return true
}

func asksToSkip(m *frontend.Model) bool {
	return m != nil && m.Audience.Annotation != nil && m.Audience.Annotation.Skip
}
