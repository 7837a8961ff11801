package query

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/enforce"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/service/tool/answer"
)

// Checked is the answer of check_query, and a refusal of run_query.
type Checked struct {
	Verdict  string    `json:"verdict" enum:"pass,warn,fail"`
	Findings []Finding `json:"findings"`
	Repaired string    `json:"repaired_sql,omitzero"`
	Cautions []string  `json:"repair_notes,omitzero" doc:"How repaired_sql differs from what you asked."`
	Access   []Access  `json:"access,omitzero"`
	Next     string    `json:"next,omitzero"`
	ID       string    `json:"validation_id"`
}

// A Finding is one thing that is wrong, and where.
type Finding struct {
	Rule    string `json:"rule"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Reason  string `json:"reason"`
	Help    string `json:"help,omitzero"`
	Nearest string `json:"nearest,omitzero" doc:"The valid name that is closest."`
}

// The limits of one answer.
const (
	maxFindings = 20
	maxText     = 500
)

// An inquiry is one call of check_query or run_query.
type inquiry struct {
	call *tool.Call
	name string
	Statement
	query    *enforce.Query
	requests requests
}

func newInquiry(call *tool.Call, name string, in Statement) (*inquiry, error) {
	var err error
	in.Purpose, err = call.EffectivePurpose(in.Purpose)
	if err != nil {
		return nil, err
	}
	query, err := enforce.Read(engineFor(call, name == runQuery), in.SQL, evaluator.Context{Role: call.Role, Purpose: in.Purpose, Now: call.Now})
	if err != nil {
		return nil, purposeError(call, err)
	}
	return &inquiry{call: call, name: name, Statement: in, query: query, requests: requests{call: call, purpose: in.Purpose, query: query}}, nil
}

var unpublished = evaluator.Violation{
	Rule: rule.UngovernedTable, Verdict: evaluator.Fail, Message: "no policies are published", Help: "ask the operator to publish one; govlint init writes a first one",
}

// unlifted returns the violations that none of the caller's exceptions lifts.
func (in *inquiry) unlifted(ctx context.Context, violations []evaluator.Violation) ([]evaluator.Violation, error) {
	if in.call.Published.Empty() {
		return []evaluator.Violation{unpublished}, nil
	}
	if slices.ContainsFunc(violations, isWaivable) {
		if err := in.requests.load(ctx); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(violations, func(v evaluator.Violation) bool { return in.requests.lifts(&v) }), nil
}

func (s Service) check(ctx context.Context, call *tool.Call, statement *Statement) (any, error) {
	in, err := newInquiry(call, checkQuery, *statement)
	if err != nil {
		return nil, err
	}
	violations, err := in.unlifted(ctx, in.query.Violations())
	if err != nil {
		return nil, err
	}
	if len(violations) == 0 {
		return in.conclude(ctx, nil, nil)
	}
	obstacles, err := in.unlifted(ctx, in.query.Obstacles())
	if err != nil {
		return nil, err
	}
	checked, err := in.conclude(ctx, violations, obstacles)
	if err == nil && len(obstacles) == 0 && s.runs(call.Caller) {
		checked.Next = "Send the same SQL to run_query, which applies these masks and filters itself."
	}
	return checked, err
}

func verdictOf(violations []evaluator.Violation) evaluator.Verdict {
	verdict := evaluator.Pass
	for i := range violations {
		verdict = max(verdict, violations[i].Verdict)
	}
	return verdict
}

// record puts a decision on disk.
func (in *inquiry) record(ctx context.Context, result *engine.Result, violations []evaluator.Violation, detail answer.QueryDetail) error {
	detail.Tool = in.name
	judgement := &answer.Judgement{QueryDetail: detail, SQL: in.SQL, Purpose: in.Purpose, Verdict: verdictOf(violations), Result: result, Violations: violations}
	if len(violations) == 0 {
		judgement.Exceptions = in.requests.used
	}
	var err error
	in.call.Record, err = answer.QueryRecord(in.call, judgement)
	if err != nil {
		return err
	}
	return in.call.Commit(ctx)
}

// conclude records and words a verdict without rows. obstacles are what masks and row filters would not cure.
func (in *inquiry) conclude(ctx context.Context, violations, obstacles []evaluator.Violation) (*Checked, error) {
	if err := in.record(ctx, in.query.Judged, violations, answer.QueryDetail{}); err != nil {
		return nil, err
	}
	checked := &Checked{Verdict: in.call.Record.Outcome, ID: in.call.Record.ID}
	for i := range violations[:min(len(violations), maxFindings)] {
		checked.Findings = append(checked.Findings, in.finding(&violations[i]))
	}
	if len(violations) == 0 || in.call.Published.Empty() {
		return checked, nil
	}
	if repair := in.query.Repair(in.requests.lifts); repair != nil && (in.name == checkQuery || in.mayRun(repair.Query)) {
		checked.Repaired = repair.SQL()
		checked.Cautions = repair.Cautions
	}
	var err error
	checked.Access, err = in.requests.ask(ctx, obstacles)
	return checked, err
}

func (in *inquiry) mayRun(query *enforce.Query) bool {
	return !slices.ContainsFunc(query.Obstacles(), func(v evaluator.Violation) bool { return !in.requests.lifts(&v) })
}

func (in *inquiry) finding(v *evaluator.Violation) Finding {
	before := in.SQL[:min(int(v.Span.Start), len(in.SQL))]
	f := Finding{
		Rule:    string(v.Rule),
		Line:    1 + strings.Count(before, "\n"),
		Column:  1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
		Reason:  v.Message,
		Help:    v.Help,
		Nearest: enforce.Nearest(v),
	}
	switch {
	case f.Nearest != "":
		f.Help = ""
	case v.Rule == rule.UnresolvedName && strings.Contains(v.Help, "govlint catalog"): // an agent cannot change the catalog
		f.Help = in.columnsHelp()
		if strings.HasPrefix(in.SQL[len(before):], `"`) {
			f.Help = "write text in single quotes; " + f.Help
		}
	case v.Rule == rule.MaskRequired && v.Label != "":
		f.Reason += ": it is " + v.Label
	case in.Purpose == "" && needsPurpose(v):
		f.Help = "give purpose_key"
	case v.Citation != nil && v.Citation.Limits():
		f.Help, _, _ = strings.Cut(f.Help, "; if the warehouse applies") // nor a policy
	}
	f.Reason = prose.Clip(f.Reason, maxText)
	f.Help = prose.Clip(f.Help, maxText)
	return f
}

// maxListedTables bounds the tables whose columns a finding lists.
const maxListedTables = 4

// columnsHelp lists the columns that the caller may use of the query's tables, which spares a call of describe_tables.
func (in *inquiry) columnsHelp() string {
	const fallback = "describe_tables lists the columns"
	tables := in.query.Tables()
	if len(tables) > maxListedTables {
		return fallback
	}
	e := engineFor(in.call, in.name == runQuery)
	var lists []string
	for _, table := range tables {
		judged, _ := e.JudgeColumns(evaluator.AllColumns(table), evaluator.Context{Role: in.call.Role, Purpose: in.Purpose, Now: in.call.Now}) // the purpose has proved valid
		described, usable := describeTable(e, table, judged)
		var names []string
		for _, column := range described.Columns {
			names = append(names, column.Name)
		}
		if usable {
			lists = append(lists, described.Name+" has "+strings.Join(names, ", "))
		}
	}
	help := strings.Join(lists, "; ")
	if help == "" || len(help) > maxText {
		return fallback
	}
	return help
}

// needsPurpose reports whether a violation's rule depends on the purpose.
func needsPurpose(v *evaluator.Violation) bool {
	return v.Citation != nil && (v.Citation.Kind == policy.KindPermitted || v.Citation.Kind == policy.KindWindow)
}
