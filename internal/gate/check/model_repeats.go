package check

import (
	"slices"
	"unique"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A leak is reported where it first reaches its audience. So a column that only passes on what other models show the
// same audience has nothing to report, and is not judged. That matters where models join: each column then
// holds the values of ever more sources, and to judge each source in each column would cost the square of the project.

// A shownColumn is a column of a model, as one audience sees it.
type shownColumn struct {
	table *resolver.Table
	name  string
	who   unique.Handle[evaluator.Context]
}

// A showing says what is known of a shownColumn.
type showing struct {
	// model is a place in the list of judgements.
	model int
	// repeats is set when the column only passes on others, and repeaters are the columns that so pass on this one.
	repeats   bool
	repeaters []*showing
	// counted is the last leak whose reach has included the column.
	counted *leak
}

// findRepeats works out which columns need not be judged. A baseline, a comparison and a list of columns need every one.
func (d *modelRun) findRepeats(judged []*judgement) {
	if d.tracksUses || d.wantsColumns() {
		return
	}
	d.showings = map[shownColumn]*showing{}
	var order []shownColumn
	for i, j := range judged {
		if j.model.Supposed != "" {
			continue
		}
		for _, who := range j.audiences {
			audience := unique.Make(who)
			for _, c := range j.shown {
				at := shownColumn{table: j.table, name: c.Name, who: audience}
				if !c.Masked && !c.Supposed && !c.Empty && d.showings[at] == nil {
					d.showings[at] = &showing{model: i}
					order = append(order, at)
				}
			}
		}
	}
	var sources []*showing
	for _, at := range order {
		own := d.showings[at]
		sources = sources[:0]
		for _, read := range d.project.Publication.PassedOn(at.table, at.name) {
			sources = append(sources, d.showings[shownColumn{table: read.Table, name: read.Column, who: at.who}])
		}
		isNew := func(s *showing) bool {
			return s == nil || !d.answersFor(judged[s.model].model, judged[own.model].model)
		}
		own.repeats = len(sources) > 0 && !slices.ContainsFunc(sources, isNew)
		for _, source := range sources {
			if own.repeats {
				source.repeaters = append(source.repeaters, own)
			}
		}
	}
}

// withoutRepeats returns the columns of a model that must be judged for an audience.
func (d *modelRun) withoutRepeats(j *judgement, who evaluator.Context) []frontend.Column {
	audience := unique.Make(who)
	return slices.DeleteFunc(slices.Clone(j.shown), func(c frontend.Column) bool {
		s := d.showings[shownColumn{table: j.table, name: c.Name, who: audience}]
		return s != nil && s.repeats
	})
}

// countRepeats adds to the reach of each leak the models whose columns were not judged because they repeat it.
func (d *modelRun) countRepeats(judged []*judgement) {
	starts := map[*leak][]*showing{}
	var leaders []*leak
	for _, j := range judged {
		for _, l := range j.leaks {
			s := d.showings[shownColumn{table: j.table, name: l.Ref.Column, who: l.audience}]
			if s == nil || len(s.repeaters) == 0 {
				continue
			}
			leader := l
			for leader.leader != nil {
				leader = leader.leader
			}
			if starts[leader] == nil {
				leaders = append(leaders, leader)
			}
			starts[leader] = append(starts[leader], s)
		}
	}
	counted := make([]*leak, len(judged))
	var stack []*showing
	for _, leader := range leaders {
		stack = append(stack, starts[leader]...)
		for len(stack) > 0 {
			s := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, next := range s.repeaters {
				if next.counted == leader {
					continue
				}
				next.counted = leader
				stack = append(stack, next)
				m := judged[next.model].model
				if counted[next.model] != leader && m != leader.model && !leader.reach[m] {
					counted[next.model] = leader
					leader.repeated++
				}
			}
		}
	}
}
