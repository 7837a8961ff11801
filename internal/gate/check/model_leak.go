package check

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project/layout"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A leak is a rule that a model breaks by what it shows its audience.
type leak struct {
	evaluator.Violation
	model *frontend.Model
	who   evaluator.Context
	// audience is who, in a form that is quick to compare.
	audience unique.Handle[evaluator.Context]
	// path leads from the governed column to the model's. It is empty for a rule on the model itself.
	path []frontend.Step
	// supposed is set when only a run that changes a setting from its default has the leak.
	supposed bool
	// leader is the leak further upstream that this one is folded into, and reach holds the models folded into this one.
	leader *leak
	reach  map[*frontend.Model]bool
	// shownEarlier is set when a model upstream has the leak too, and only its being an export keeps it apart.
	shownEarlier bool
	// repeated counts the other models that pass it on, whose columns were not judged.
	repeated int
}

// newLeak returns nil for a violation that is met in the warehouse, or that another finding accounts for.
func (d *modelRun) newLeak(m *frontend.Model, v evaluator.Violation, who evaluator.Context) *leak {
	column, _ := m.Column(v.Ref.Column)
	if v.Rule == rule.MaskRequired && column.Masked {
		return nil
	}
	l := &leak{Violation: v, model: m, who: who, audience: unique.Make(who)}
	if v.Cause != nil && v.Cause.Origin != nil {
		l.Cause = d.causeOf(v)
		if l.Cause == nil {
			return nil
		}
		if l.Cause.Origin != nil {
			l.path = d.Path(l.Cause.Origin)
		}
	}
	l.supposed = m.Supposed != "" || column.Supposed || l.Cause != nil && effective(l.Cause).Supposed
	if l.supposed {
		l.Verdict = min(l.Verdict, evaluator.Warn)
	}
	return l
}

// causeOf returns the read to report, or nil if there is none. One that every run has comes before one that is supposed.
func (d *modelRun) causeOf(v evaluator.Violation) (supposed *evaluator.Cause) {
	causes := []*evaluator.Cause{v.Cause}
	for i := range v.Citation.Causes {
		causes = append(causes, &v.Citation.Causes[i])
	}
	for _, cause := range causes {
		switch {
		case cause.Met:
		case v.Citation.Guess != "" && effective(cause).Use != resolver.UseOutput:
			// That a column which is only guessed to be sensitive steers another is too little to speak up about.
		case cause.Origin != nil && d.Presumed(cause.Origin):
			// What passes through a model that is not understood is reported as that, once.
		case effective(cause).Supposed:
			supposed = cmp.Or(supposed, cause)
		default:
			return cause
		}
	}
	return supposed
}

// repeats reports whether another audience of the model already has the leak.
func (l *leak) repeats(other *leak) bool {
	own := l.at(l.model, l.Ref.Column)
	theirs := other.at(other.model, other.Ref.Column)
	own.who = theirs.who
	return own == theirs && other.Verdict >= l.Verdict
}

// A crossing is one rule broken by one column of one model, for one audience.
type crossing struct {
	model          *frontend.Model
	rule           rule.ID
	column, policy string
	origin         resolver.Ref
	who            unique.Handle[evaluator.Context]
}

func (l *leak) at(m *frontend.Model, column string) crossing {
	c := crossing{model: m, rule: l.Rule, who: l.audience}
	if l.Citation != nil {
		c.policy = l.Citation.Policy.Name()
		c.origin = l.Citation.Scope.Fold()
	}
	if l.Ref.Column != "" {
		c.column = resolver.Fold(column)
	}
	return c
}

// dropRepeatedMarks keeps one leak of a value that is marked at several places on its path: the one from furthest upstream.
func dropRepeatedMarks(leaks []*leak) []*leak {
	marked := map[string]bool{} // the names of the tables where leaks start
	for _, l := range leaks {
		marked[l.at(l.model, "").origin.Table] = true
	}
	passed := map[crossing]bool{}
	for _, l := range leaks {
		for _, step := range l.path[min(1, len(l.path)):] {
			if !marked[resolver.Fold(step.Model.Ref.Table)] {
				continue
			}
			c := l.at(l.model, l.Ref.Column)
			c.origin = step.Model.Ref
			c.origin.Column = step.Column
			c.origin = c.origin.Fold()
			passed[c] = true
		}
	}
	return slices.DeleteFunc(leaks, func(l *leak) bool {
		c := l.at(l.model, l.Ref.Column)
		// A model that reads itself passes its own column.
		return passed[c] && !slices.ContainsFunc(l.path[min(1, len(l.path)):], func(step frontend.Step) bool {
			return step.Model == l.path[0].Model && step.Column == l.path[0].Column
		})
	})
}

// foldDownstream reports a leak only where it first reaches its audience, and counts the models after that.
func (d *modelRun) foldDownstream(judged []*judgement) {
	leaks := map[crossing]*leak{}
	for _, j := range judged {
		for _, l := range j.leaks {
			leaks[l.at(l.model, l.Ref.Column)] = l
		}
	}
	for _, j := range judged {
		for _, l := range j.leaks {
			l.leader = l.firstUpstream(leaks, d.answersFor)
			if l.leader == nil {
				l.shownEarlier = d.destinations[l.model] != "" && l.firstUpstream(leaks, inOneProject) != nil
				continue
			}
			if l.leader.reach == nil {
				l.leader.reach = map[*frontend.Model]bool{}
			}
			l.leader.reach[l.model] = true
		}
	}
}

// firstUpstream returns the first leak on l's path that exposes as much, or nil.
func (l *leak) firstUpstream(leaks map[crossing]*leak, counts func(earlier, later *frontend.Model) bool) *leak {
	for _, step := range l.path {
		if !counts(step.Model, l.model) {
			continue
		}
		earlier := leaks[l.at(step.Model, step.Column)]
		// The earlier leak must be nearer to the origin, or two that feed each other would both vanish.
		if earlier != nil && len(earlier.path) < len(l.path) && earlier.shows(l) {
			return earlier
		}
	}
	return nil
}

// answersFor reports whether a leak in one model may stand for the same leak in a later one.
// Each project answers for its own models, and each export for what it sends.
func (d *modelRun) answersFor(earlier, later *frontend.Model) bool {
	return inOneProject(earlier, later) && answersFor(d.destinations[earlier], d.destinations[later])
}

func inOneProject(earlier, later *frontend.Model) bool {
	return earlier != later && earlier.Project == later.Project
}

// findDestinations notes the models whose rows leave for another system.
func (d *modelRun) findDestinations(models []*frontend.Model) {
	if d.baselineCoversDownstream() {
		return
	}
	d.destinations = map[*frontend.Model]string{}
	for _, m := range models {
		if m.At.File != nil && m.Counted {
			d.destinations[m] = layout.Destination(m.At.File.Path)
		}
	}
}

// baselineCoversDownstream reports whether the baseline has an entry of format 1, which also accepts the exports that follow its leak.
func (c *checker) baselineCoversDownstream() bool {
	return slices.ContainsFunc(c.baseline, func(e baseline.Entry) bool { return len(e.Seen) == 0 })
}

// shows reports whether l exposes as much as a later leak does.
func (l *leak) shows(later *leak) bool {
	return l.Verdict >= later.Verdict && (l.Cause == nil || effective(l.Cause).Use == resolver.UseOutput || effective(later.Cause).Use != resolver.UseOutput)
}

func (d *modelRun) leakFinding(l *leak) report.Finding {
	m := l.model
	column, listed := m.Column(l.Ref.Column)
	if !listed && l.Ref.Column != "" {
		column, _ = m.Column(resolver.AnyColumn)
	}
	at := placeOf(m, column)
	if last := len(l.path) - 1; last > 0 && l.path[last].Computed {
		at = l.path[last].At
	}
	f := d.findingWithoutPath(&l.Violation, d.locate(at))
	f.Lineage = slices.Grow(f.Lineage, len(l.path))
	f.Affected = len(l.reach) + l.repeated
	f.ShownEarlier = l.shownEarlier
	f.Key.Column = resolver.Fold(l.Ref.Column)
	for _, step := range l.path {
		f.Lineage = append(f.Lineage, report.Hop{Name: step.Model.Name + "." + step.Column, How: step.How, Location: d.locate(step.At)})
	}
	when := conditions(l.path)
	if when == "" && l.supposed {
		when = cmp.Or(m.Supposed, column.When, "a run changes a variable")
	}
	if when != "" {
		f.Message += " when " + when
	}
	f.Help = d.offerDeclassify(l, f.Help)
	if l.supposed {
		f.Help += "; " + d.SupposedHelp
	}
	f.Help = cmp.Or(m.Help, f.Help)
	if f.Label != "" && l.Citation != nil {
		f.Label += "; read by " + cmp.Or(audience(l.who), "anyone")
	}
	if l.Ref.Column == "" { // a baseline that accepts the table must not accept one more column
		for _, c := range m.Columns() {
			f.Covers = append(f.Covers, report.Key{Node: m.ID, Column: resolver.Fold(c.Name), Use: resolver.UseOutput.String()})
		}
	}
	if l.supposed {
		suppose(&f)
	}
	return f
}

// conditions words the branches that a path needs, each once.
func conditions(path []frontend.Step) string {
	var all []string
	for _, step := range path {
		for condition := range strings.SplitSeq(step.When, " and ") {
			if condition != "" && !slices.Contains(all, condition) {
				all = append(all, condition)
			}
		}
	}
	return strings.Join(all, " and ")
}

// follower words a leak that is folded into another, for a baseline that may have seen only that one.
func (d *modelRun) follower(l *leak) report.Follower {
	leader := l.leader
	for leader.leader != nil {
		leader = leader.leader
	}
	key := report.Key{Node: leader.model.ID, Column: resolver.Fold(leader.Ref.Column)}
	if leader.Cause != nil {
		key.Use = keyUse(effective(leader.Cause))
		if leader.Cause.Origin != nil {
			key.Origin = keyName(originOf(&leader.Violation))
		}
	}
	if leader.supposed {
		key.Use += supposedUse
	}
	return report.Follower{Finding: d.leakFinding(l), Leader: key}
}
