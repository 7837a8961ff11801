package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A judgement is what there is to say about one node.
type judgement struct {
	node     *dbt.Node
	findings []report.Finding
	leaks    []*leak
	columns  []report.Column
	// reached is set when the node is not understood and governed data can reach it.
	reached bool
	// unread is set on a model that holds governed data and has no audience.
	unread bool
}

func (d *dbtRun) judge(n *dbt.Node) (*judgement, error) {
	j := &judgement{node: n}
	owner := cmp.Or(n.Owner, n)
	if owner.At.File == nil {
		return j, nil
	}
	if n.Unknown != nil && (n.Supposed == nil || !n.Unknown.Raised && n.Unknown.Rule != rule.UnresolvedName) {
		d.judgeFault(j, n.Unknown, n.Label()+" could not be analysed: ", n.Parents)
	}
	if n.HookFault != nil {
		d.judgeFault(j, n.HookFault, "a hook of "+n.Label()+" could not be analysed: ", append([]*dbt.Node{n}, n.HookReads...))
	}
	if n.SupposedFault != nil {
		d.judgeFault(j, n.SupposedFault, n.Label()+" could not be analysed: ", slices.Concat(n.Parents, n.HookReads))
	}
	place := project.Place{Path: owner.At.File.Path, Tags: owner.Tags, Exposures: d.exposures[owner]}
	err := d.judgeQueries(j, place)
	audiences, columns := d.audiencesOf(n, place)
	for _, who := range audiences {
		if err == nil && len(columns) > 0 {
			err = d.judgeAudience(j, who, columns)
		}
	}
	if len(columns) == 0 && n.Kind == reader.Model && n.Supposed == nil && n.Materialized() != "ephemeral" {
		j.unread = len(d.governedIn([]*dbt.Node{n})) > 0
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.ws.Show(place.Path), err)
	}
	return j, nil
}

// columnsOf asks about columns of a node.
func (d *dbtRun) columnsOf(n *dbt.Node, columns []*dbt.Column) evaluator.Columns {
	shown := evaluator.Columns{Table: d.project.Publication.Catalog().TableOrUnlisted(n.Ref)}
	for _, c := range columns {
		if c.Name != resolver.AnyColumn || !n.Hollow() {
			shown.Names = append(shown.Names, c.Name)
		}
	}
	return shown
}

func (d *dbtRun) judgeAudience(j *judgement, who evaluator.Context, columns []*dbt.Column) error {
	result, err := d.project.Engine().JudgeColumns(d.columnsOf(j.node, columns), who)
	if err != nil {
		return err
	}
	result.Unchecked.Columns = false // describeRun says it in dbt's terms
	d.record(result.Unchecked)
	var leaks []*leak
	for _, v := range result.Violations() {
		if l := d.newLeak(j.node, v, who); l != nil && !slices.ContainsFunc(j.leaks, l.repeats) {
			leaks = append(leaks, l)
		}
	}
	j.leaks = append(j.leaks, dropRepeatedMarks(leaks)...)
	if d.wantsColumns() && j.columns == nil {
		j.columns = columnsSeen(result, who, func(read *resolver.Read) int {
			return d.locate(placeOf(j.node, j.node.Column(read.Column))).Line
		})
	}
	return nil
}

// columnsSeen is columns, less the stand-in for the unlisted ones when no rule bears on it.
func columnsSeen(result *evaluator.Result, who evaluator.Context, lineOf func(*resolver.Read) int) []report.Column {
	return slices.DeleteFunc(columns(result, who, lineOf), func(c report.Column) bool {
		return c.Ref.Column == resolver.AnyColumn && !c.Governed
	})
}

// placeOf returns where a column is written.
func placeOf(n *dbt.Node, c *dbt.Column) source.Range {
	if c != nil && c.At.File != nil {
		return c.At
	}
	if c != nil && c.MarkAt.File != nil {
		return c.MarkAt
	}
	at := cmp.Or(n.Owner, n).At
	if n.HasCode() {
		at.End = at.Start
	}
	return at
}

// judgeQueries judges a node's own SQL, where a context says who runs it or why.
func (d *dbtRun) judgeQueries(j *judgement, place project.Place) error {
	if given := d.project.Config.Context(place, evaluator.Context{}); given.Role == "" && given.Purpose == "" {
		return nil
	}
	who := d.project.Config.Context(place, d.caller())
	for _, q := range j.node.Queries() {
		facts := engine.Facts{Statements: q.Statements(d.project.Publication.Catalog())}
		result, err := d.project.Engine().JudgeFacts(facts, who)
		if err != nil {
			return err
		}
		result.Unchecked.Columns = false
		d.record(result.Unchecked)
		for _, v := range result.Violations() {
			f := d.finding(&v, func(span parser.Span) report.Location { return d.locate(q.Place(span)) })
			if q.Supposed() || isSupposed(v) {
				suppose(&f)
			}
			if !slices.ContainsFunc(j.findings, func(old report.Finding) bool { return old.Rule == f.Rule && old.Key == f.Key && old.Policy == f.Policy }) {
				j.findings = append(j.findings, f)
			}
		}
	}
	return nil
}

// judgeFault reports what was not understood. It fails if governed data can reach it, and is otherwise a note.
func (d *dbtRun) judgeFault(j *judgement, fault *frontend.Fault, prefix string, inputs []*dbt.Node) {
	f := d.faultFinding(fault, report.Note)
	f.Message = prefix + f.Message
	if fault == j.node.HookFault {
		f.Key.Use = "hook"
	}
	supposed := fault == j.node.SupposedFault || j.node.Supposed != nil
	origins := d.governedIn(inputs)
	if fault.AnyTable && len(origins) == 0 {
		origins = d.governedAnywhere()
	}
	if len(origins) == 0 && supposed {
		return
	}
	if len(origins) > 0 {
		j.reached = j.reached || !supposed
		f.Severity = report.Fail
		if d.project.DefaultPolicy && f.Rule == rule.OpaqueSQL {
			f.Severity = report.Warn
		}
		f.Label = origins[0] + " can reach it"
		if len(origins) > 1 {
			f.Label = fmt.Sprintf("%s and %d more can reach it", origins[0], len(origins)-1)
		}
		// A baseline that accepts this must not accept more data flowing in.
		for _, origin := range origins {
			f.Covers = append(f.Covers, report.Key{Node: j.node.ID, Origin: origin, Use: f.Key.Use})
		}
		f.Affected = len(j.node.Offspring()) - 1
	}
	if supposed {
		suppose(&f)
	}
	j.findings = append(j.findings, f)
}

// supposedUse ends the key of a supposed finding, so that a baseline which accepts it does not accept the same leak in every run.
const supposedUse = ":supposed"

// isSupposed reports whether every read that breaks a rule is supposed.
func isSupposed(v evaluator.Violation) bool {
	if v.Cause == nil || !effective(v.Cause).Supposed {
		return false
	}
	return v.Citation == nil || !slices.ContainsFunc(v.Citation.Causes, func(c evaluator.Cause) bool { return !c.Met && !effective(&c).Supposed })
}

// suppose makes a warning of a finding that only a run which changes a setting from its default has.
func suppose(f *report.Finding) {
	f.Supposed = true
	f.Key.Use += supposedUse
	for i := range f.Covers {
		f.Covers[i].Use += supposedUse
	}
	if f.Severity == report.Fail {
		f.Severity = report.Warn
	}
}

// governedIn names the columns and tables with restricting rules whose data the nodes hold.
func (d *dbtRun) governedIn(nodes []*dbt.Node) (names []string) {
	for _, n := range nodes {
		if n.Kind != reader.Operation { // many unknown models may read one node
			once, _ := d.governed.LoadOrStore(n, sync.OnceValue(func() []string { return d.governedInNode(n) }))
			names = append(names, once.(func() []string)()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (d *dbtRun) governedInNode(n *dbt.Node) (names []string) {
	result, err := d.project.Engine().JudgeColumns(d.columnsOf(n, n.Columns), evaluator.Context{Now: d.opts.Context.Now})
	if err != nil {
		return nil // only a context can be at fault, and this one is empty
	}
	for _, v := range result.Violations() {
		if v.Citation != nil {
			names = append(names, keyName(v.Citation.Scope))
		}
	}
	if u := result.Unchecked; u.Purpose || u.Role || u.Transfer { // there are rules that some audience could break
		names = append(names, strings.ToLower(n.Ref.Table))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
