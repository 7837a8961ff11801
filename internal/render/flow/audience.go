package flow

import (
	"cmp"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Published is New for a server, which has no checked files. It has the audiences of the models,
// and judges them by the publication.
func Published(e engine.Engine, audiences []project.Audience, now time.Time) *Map {
	m := New(e, nil, now)
	m.audiences = map[resolver.Ref][]project.Audience{}
	for _, a := range audiences {
		m.audiences[a.Model.TableKey()] = append(m.audiences[a.Model.TableKey()], a)
	}
	return m
}

// judgeAudiences gives a model's column its audience: the first that may not see it, or else the last.
func (m *Map) judgeAudiences(step *Step) {
	for _, a := range m.audiences[step.Ref.TableKey()] {
		if step.Breach() || len(a.Columns) > 0 && !resolver.ContainsName(a.Columns, step.Ref.Column) {
			continue
		}
		who := a.Context()
		who.Now = m.now
		step.Audience = cmp.Or(a.Role, a.Purpose, "anyone")
		step.Role = a.Role
		step.Decision = m.decide(step, who)
	}
}

// decide returns the strictest decision that stands in the way of someone's reading a column.
func (m *Map) decide(step *Step, who evaluator.Context) evaluator.Decision {
	result, err := m.engine.JudgeColumns(evaluator.OneColumn(step.table, step.Ref.Column), who)
	if err != nil { // a draft has since removed the audience's purpose
		return evaluator.RequireReview
	}
	decisions := []evaluator.Decision{evaluator.Allow}
	for _, v := range result.Violations() {
		if v.Citation != nil {
			decisions = append(decisions, v.Citation.Decision)
		}
	}
	// A mask that is broken is a leak, even if something else about the read needs a review.
	if i := slices.IndexFunc(decisions, evaluator.Decision.Masks); i >= 0 && !slices.Contains(decisions, evaluator.Deny) {
		return decisions[i]
	}
	return slices.Min(decisions)
}
