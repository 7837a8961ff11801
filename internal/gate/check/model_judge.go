package check

import (
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A judgement is what there is to say about one model.
type judgement struct {
	model *frontend.Model
	table *resolver.Table
	place project.Place
	// audiences are who reads the model, and shown the columns that they see.
	audiences []evaluator.Context
	shown     []frontend.Column
	findings  []report.Finding
	leaks     []*leak
	columns   []report.Column
	// reached is set when the model is not understood and governed data can reach it.
	reached bool
	// unread is set on a model that holds governed data and has no audience.
	unread bool
	// remark, if set, is a note for the run.
	remark string
}

// newJudgement works out who reads a model.
func (d *modelRun) newJudgement(m *frontend.Model) *judgement {
	j := &judgement{model: m}
	if m.At.File != nil {
		j.table = d.project.Publication.Catalog().TableOrUnlisted(m.Ref)
		j.place = project.Place{Path: m.At.File.Path, Tags: m.Tags, Exposures: m.Exposures}
		j.audiences, j.shown = d.audiencesOf(j)
	}
	return j
}

func (d *modelRun) judge(j *judgement) error {
	m := j.model
	if m.At.File == nil {
		return nil
	}
	var err error
	if d.chosen.reports(m) { // of any other, only the leaks matter
		for _, fault := range m.Faults {
			d.judgeFault(j, fault)
		}
		d.judgeUnreadCalls(j)
		err = d.judgeQueries(j, j.place)
	}
	for _, who := range j.audiences {
		if err == nil && len(j.shown) > 0 {
			err = d.judgeAudience(j, who, d.withoutRepeats(j, who))
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.ws.Show(j.place.Path), err)
	}
	if len(j.shown) == 0 && d.chosen.reports(m) && m.Counted && !m.Audience.Unstored {
		j.unread = d.holdsGoverned(m)
	}
	j.shown = nil // they are many
	return nil
}

// columnsOf asks about columns of a model.
func (d *modelRun) columnsOf(m *frontend.Model, columns []frontend.Column) evaluator.Columns {
	shown := evaluator.Columns{Table: d.project.Publication.Catalog().TableOrUnlisted(m.Ref)}
	for i := range columns {
		if !columns[i].Empty {
			shown.Names = append(shown.Names, columns[i].Name)
		}
	}
	return shown
}

func (d *modelRun) judgeAudience(j *judgement, who evaluator.Context, columns []frontend.Column) error {
	result, err := d.project.Engine().JudgeColumns(d.columnsOf(j.model, columns), who)
	if err != nil {
		return err
	}
	result.Unchecked.Columns = false // describeRun says it in the framework's terms
	d.record(result.Unchecked)
	var leaks []*leak
	for _, v := range result.Violations() {
		l := d.newLeak(j.model, v, who)
		if l != nil && !slices.ContainsFunc(j.leaks, l.repeats) {
			leaks = append(leaks, l)
		}
	}
	j.leaks = append(j.leaks, dropRepeatedMarks(leaks)...)
	if d.wantsColumns() && j.columns == nil {
		j.columns = columnsSeen(result, who, func(read *resolver.Read) int {
			column, _ := j.model.Column(read.Column)
			return d.locate(placeOf(j.model, column)).Line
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

// placeOf returns where a column is written, or else where its model is.
func placeOf(m *frontend.Model, c frontend.Column) source.Range {
	switch {
	case c.At.File != nil:
		return c.At
	case c.MarkAt.File != nil:
		return c.MarkAt
	}
	return m.At
}

// judgeQueries judges a model's own SQL, where a context says who runs it or why.
func (d *modelRun) judgeQueries(j *judgement, place project.Place) error {
	given := d.project.Config.Context(place, evaluator.Context{})
	if given.Role == "" && given.Purpose == "" && !j.model.Query {
		return nil
	}
	who := d.project.Config.Context(place, d.opts.Context)
	for _, q := range j.model.Queries() {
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
			same := func(old report.Finding) bool { return old.Rule == f.Rule && old.Key == f.Key && old.Policy == f.Policy }
			if !slices.ContainsFunc(j.findings, same) {
				j.findings = append(j.findings, f)
			}
		}
	}
	return nil
}
