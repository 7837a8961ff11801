package check

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
)

// audiencesOf returns who reads a model, and the columns that they see. With no columns, nobody is known to.
func (d *modelRun) audiencesOf(j *judgement, place project.Place) ([]evaluator.Context, []frontend.Column) {
	m := j.model
	stated := m.Audience
	flags := d.opts.Context
	who, named := d.project.Config.Audience(place, flags)
	switch {
	case stated.Unstored || !m.Derived && !stated.Offered && len(stated.Grantees) == 0:
		return nil, nil
	case d.skips(j):
		return nil, nil
	case stated.Annotation != nil:
		who = stated.Annotation.Apply(who, flags)
	case named, stated.Offered, stated.Public:
	case len(stated.Grantees) > 0:
		return d.grantees(stated.Grantees), m.Columns()
	default:
		return []evaluator.Context{who}, slices.DeleteFunc(m.Columns(), func(c frontend.Column) bool { return !c.Published })
	}
	audiences := []evaluator.Context{who}
	if who.Role != flags.Role && slices.Contains(stated.Grantees, frontend.Everyone) { // whatever role its context names
		who.Role = flags.Role
		audiences = append(audiences, who)
	}
	return audiences, m.Columns()
}

func (d *modelRun) grantees(roles []string) []evaluator.Context {
	var audiences []evaluator.Context
	for _, role := range roles {
		who := d.opts.Context
		if role != frontend.Everyone {
			who.Role = cmp.Or(who.Role, role)
		}
		audiences = append(audiences, who)
	}
	return audiences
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
