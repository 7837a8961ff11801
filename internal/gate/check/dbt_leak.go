package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A leak is a rule that a node breaks by what it shows its audience.
type leak struct {
	evaluator.Violation
	node *dbt.Node
	who  evaluator.Context
	// way leads from the governed column to the node's. It is empty for a rule on the node itself.
	way []dbt.Link
	// supposed is set when only a run that changes a setting from its default has the leak.
	supposed bool
	// folded is set when the leak is reported further upstream, and reach lists the nodes folded into this one.
	folded bool
	reach  map[*dbt.Node]bool
	// leader is the leak that this one is folded into.
	leader *leak
}

// newLeak returns nil for a violation that is met in the warehouse, or that another finding accounts for.
func (d *dbtRun) newLeak(n *dbt.Node, v evaluator.Violation, who evaluator.Context) *leak {
	column := n.Column(v.Ref.Column)
	if v.Rule == rule.MaskRequired && column != nil && column.Masked {
		return nil
	}
	l := &leak{Violation: v, node: n, who: who}
	if v.Cause != nil && v.Cause.Origin != nil {
		l.Cause = d.causeOf(v)
		if l.Cause == nil {
			return nil
		}
		if l.Cause.Origin != nil {
			l.way = d.graph.Way(l.Cause.Origin)
		}
	}
	l.supposed = n.Supposed != nil || column != nil && column.Supposed || l.Cause != nil && effective(l.Cause).Supposed
	if l.supposed {
		l.Verdict = min(l.Verdict, evaluator.Warn)
	}
	return l
}

// causeOf returns the read to report, or nil if there is none. One that every run has comes before one that is supposed.
func (d *dbtRun) causeOf(v evaluator.Violation) (supposed *evaluator.Cause) {
	causes := []*evaluator.Cause{v.Cause}
	for i := range v.Citation.Causes {
		causes = append(causes, &v.Citation.Causes[i])
	}
	for _, cause := range causes {
		switch {
		case cause.Met:
		case v.Citation.Guess != "" && effective(cause).Use != resolver.UseOutput:
			// That a column which is only guessed to be sensitive steers another is too little to speak up about.
		case cause.Origin != nil && d.graph.Presumed(cause.Origin):
			// What passes through a model that is not understood is reported as that, once.
		case effective(cause).Supposed:
			supposed = cmp.Or(supposed, cause)
		default:
			return cause
		}
	}
	return supposed
}

// repeats reports whether another audience of the node already has the leak.
func (l *leak) repeats(other *leak) bool {
	own := l.at(l.node, l.Ref.Column)
	theirs := other.at(other.node, other.Ref.Column)
	own.who = theirs.who
	return own == theirs && other.Verdict >= l.Verdict
}

// A crossing is one rule broken by one column of one node, for one audience.
type crossing struct {
	node           *dbt.Node
	rule           rule.ID
	column, policy string
	origin         resolver.Ref
	who            evaluator.Context
}

func (l *leak) at(n *dbt.Node, column string) crossing {
	c := crossing{node: n, rule: l.Rule, who: l.who}
	if l.Citation != nil {
		c.policy = l.Citation.Policy.Name()
		c.origin = l.Citation.Scope.Fold()
	}
	if l.Ref.Column != "" {
		c.column = strings.ToLower(column)
	}
	return c
}

// dropRepeatedMarks keeps one leak of a value that is marked at several places on its way: the one from furthest upstream.
func dropRepeatedMarks(leaks []*leak) []*leak {
	passed := map[crossing]bool{}
	for _, l := range leaks {
		for _, link := range l.way[min(1, len(l.way)):] {
			c := l.at(l.node, l.Ref.Column)
			c.origin = link.Node.Ref
			c.origin.Column = link.Column
			c.origin = c.origin.Fold()
			passed[c] = true
		}
	}
	return slices.DeleteFunc(leaks, func(l *leak) bool {
		c := l.at(l.node, l.Ref.Column)
		// A model that reads itself passes its own column.
		return passed[c] && !slices.ContainsFunc(l.way[min(1, len(l.way)):], func(link dbt.Link) bool {
			return link.Node == l.way[0].Node && link.Column == l.way[0].Column
		})
	})
}

// foldDownstream reports a leak only where it first reaches its audience, and counts the models after that.
func foldDownstream(judged []*judgement) {
	first := map[crossing]*leak{}
	for _, j := range judged {
		for _, l := range j.leaks {
			first[l.at(l.node, l.Ref.Column)] = l
		}
	}
	for _, j := range judged {
		for _, l := range j.leaks {
			for _, link := range l.way {
				// The earlier leak must be nearer to the origin, or two that feed each other would both vanish.
				if earlier := first[l.at(link.Node, link.Column)]; earlier != nil && link.Node != l.node && len(earlier.way) < len(l.way) && earlier.shows(l) {
					if earlier.reach == nil {
						earlier.reach = map[*dbt.Node]bool{}
					}
					l.folded = true
					earlier.reach[l.node] = true
					l.leader = earlier
					break
				}
			}
		}
	}
}

// shows reports whether l exposes as much as a later leak does.
func (l *leak) shows(later *leak) bool {
	return l.Verdict >= later.Verdict && (l.Cause == nil || effective(l.Cause).Use == resolver.UseOutput || effective(later.Cause).Use != resolver.UseOutput)
}

func (d *dbtRun) leakFinding(l *leak) report.Finding {
	n := l.node
	column := n.Column(l.Ref.Column)
	if column == nil && l.Ref.Column != "" {
		column = n.Rest()
	}
	at := placeOf(n, column)
	if last := len(l.way) - 1; last > 0 && l.way[last].Site() != nil {
		at = l.way[last].Site().Out
	}
	location := d.locate(at)
	f := d.finding(&l.Violation, func(parser.Span) report.Location { return location })
	f.Also = nil
	f.Lineage = nil
	f.Affected = len(l.reach)
	f.Key.Column = strings.ToLower(l.Ref.Column)
	var conditions []string
	for _, link := range l.way {
		f.Lineage = append(f.Lineage, d.hop(link))
		if link.Site() == nil || link.Site().When == "" {
			continue
		}
		for condition := range strings.SplitSeq(link.Site().When, " and ") {
			if !slices.Contains(conditions, condition) {
				conditions = append(conditions, condition)
			}
		}
	}
	if len(conditions) == 0 && l.supposed {
		conditions = []string{cmp.Or(n.Supposed.String(), cmp.Or(column, &dbt.Column{}).When, "a run changes a variable")}
	}
	if len(conditions) > 0 {
		f.Message += " when " + strings.Join(conditions, " and ")
	}
	if l.supposed {
		f.Help += "; if no run does that, set the variable in dbt_project.yml, or the target or environment under dbt in govlint.yaml"
	}
	if f.Label != "" && l.Citation != nil {
		f.Label += "; read by " + cmp.Or(audience(l.who), "anyone")
	}
	if n.Kind == reader.Test {
		f.Help = "this test stores its failing rows: set store_failures_as: ephemeral on it, or give it an audience that may read them"
	}
	if l.Ref.Column == "" { // a baseline that accepts the table must not accept one more column
		for _, c := range n.Columns {
			f.Covers = append(f.Covers, report.Key{Node: n.ID, Column: strings.ToLower(c.Name), Use: resolver.UseOutput.String()})
		}
	}
	if l.supposed {
		suppose(&f)
	}
	return f
}

// follower words a leak that is folded into another, for a baseline that may have seen only that one.
func (d *dbtRun) follower(l *leak) report.Follower {
	leader := l.leader
	for leader.leader != nil {
		leader = leader.leader
	}
	key := report.Key{Node: leader.node.ID, Column: strings.ToLower(leader.Ref.Column)}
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

func (d *dbtRun) hop(link dbt.Link) report.Hop {
	hop := report.Hop{Name: link.Node.Label() + "." + link.Column}
	in := link.Site()
	if in == nil {
		if c := link.Node.Column(link.Column); c != nil && c.MarkAt.File != nil {
			hop.How = "marked"
			hop.Location = d.locate(c.MarkAt)
		} else if link.Node.Kind == reader.Seed || link.Node.Kind == reader.Source {
			hop.How = string(link.Node.Kind)
		}
		return hop
	}
	hop.Location = d.locate(in.Out)
	function := lineage.FunctionOf(link.Origin)
	switch how := lineage.HowOf(link.Origin); {
	case how == lineage.Copy:
		hop.How = "copied"
	case how == lineage.Count:
		hop.How = "counted"
	case how == lineage.Condition:
		hop.How = "decides its value"
	case how == lineage.Opaque || function == "" || function == "operator":
		hop.How = string(how)
	default:
		hop.How = function + "()"
	}
	if in.Macro != "" {
		hop.How += ", in macro " + in.Macro
	}
	return hop
}

// manySiblings is how many models must take the same leaking column before they are shown as one finding.
const manySiblings = 6

// foldSiblings keeps the first of many findings whose cause is one column of one model upstream of them all.
// It comes after waivers and the baseline, which must see each. The other files keep their verdicts.
func foldSiblings(files []report.File) {
	type cause struct {
		rule                           rule.ID
		policy, origin, through, label string
		kind                           string // of node: what mends a stored test does not mend a model
		severity                       report.Severity
	}
	causeOf := func(file *report.File, f *report.Finding) (cause, bool) {
		if file.Node == "" || f.Origin == nil || len(f.Lineage) < 3 {
			return cause{}, false
		}
		kind, _, _ := strings.Cut(file.Node, ".")
		return cause{f.Rule, f.Policy, f.Key.Origin, f.Lineage[len(f.Lineage)-2].Name, f.Label, kind, f.Severity}, true
	}
	nodes := map[cause]map[string]bool{}
	reach := map[cause]int{}
	for i := range files {
		for j := range files[i].Findings {
			if c, ok := causeOf(&files[i], &files[i].Findings[j]); ok {
				if nodes[c] == nil {
					nodes[c] = map[string]bool{}
				}
				nodes[c][files[i].Node] = true
				reach[c] += files[i].Findings[j].Affected
			}
		}
	}
	shown := map[cause]bool{}
	for i := range files {
		kept := files[i].Findings[:0]
		for _, f := range files[i].Findings {
			if c, ok := causeOf(&files[i], &f); ok && len(nodes[c]) >= manySiblings {
				if shown[c] {
					continue
				}
				shown[c] = true
				f.Affected = reach[c] + len(nodes[c]) - 1
				f.Help += "; all of these models take it from " + c.through
			}
			kept = append(kept, f)
		}
		files[i].Findings = kept
	}
}

// manyOrigins is how many governed columns must meet in one column before they are shown as one finding.
const manyOrigins = 3

// foldOrigins keeps the first of many findings on one column of a model, since one edit mends them all.
// Like foldSiblings, it comes after waivers and the baseline.
func foldOrigins(files []report.File) {
	type spot struct {
		rule                  rule.ID
		policy, column, label string
		severity              report.Severity
	}
	spotOf := func(f *report.Finding) spot { return spot{f.Rule, f.Policy, f.Key.Column, f.Label, f.Severity} }
	for i := range files {
		file := &files[i]
		if file.Node == "" || len(file.Findings) < manyOrigins {
			continue
		}
		origins := map[spot][]string{}
		for j := range file.Findings {
			if f := &file.Findings[j]; f.Origin != nil && f.Key.Column != "" {
				origins[spotOf(f)] = append(origins[spotOf(f)], f.Key.Origin)
			}
		}
		kept, shown := file.Findings[:0], map[spot]bool{}
		for _, f := range file.Findings {
			if all := origins[spotOf(&f)]; f.Origin != nil && len(all) >= manyOrigins {
				if shown[spotOf(&f)] {
					continue
				}
				const named = 5
				shown[spotOf(&f)] = true
				f.Help += "; it also holds " + strings.Join(all[1:min(len(all), 1+named)], ", ")
				if len(all) > 1+named {
					f.Help += fmt.Sprintf(" and %d more", len(all)-1-named)
				}
			}
			kept = append(kept, f)
		}
		file.Findings = kept
	}
}
