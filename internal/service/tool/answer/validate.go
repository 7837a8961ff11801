package answer

import (
	"slices"
	"time"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// QueryInput asks whether SQL may run.
type QueryInput struct {
	SQL      string `json:"sql" len:"1,100000" doc:"The exact SQL, in the warehouse's dialect. It is never run or stored."`
	Database string `json:"default_database,omitzero" len:"1,255" doc:"For table names without a database."`
	Schema   string `json:"default_schema,omitzero" len:"1,255" doc:"For table names without a schema."`
	Use      string `json:"use,omitzero" len:"1,2000" doc:"What the result is for, in words. It picks the scenario when scenario_key is left out."`
	Situation
}

// A Finding is the answer about one table or column of a query.
type Finding struct {
	FindingSummary
	Reason       *string       `json:"decision_reason" len:"1,2000"`
	Instructions []Instruction `json:"instructions"`
	Conflict     *Conflict     `json:"conflict"`
}

// A FindingSummary is what the ledger keeps of a finding.
type FindingSummary struct {
	ID       string     `json:"finding_id,omitzero" required:"true" format:"uuid"`
	Ref      AssetScope `json:"ref"`
	Status   string     `json:"status" enum:"evaluated,not_enough_published_state"`
	Code     *string    `json:"reason_code" enum:"no_current_publication,no_published_instruction_state,unresolved_published_target,scenario_unresolved,not_currently_effective"`
	Decision *string    `json:"decision" enum:"allow,deny,mask_full,mask_partial,require_review,log_only,retain,conditional"`
}

// Checked is the part of a validation that all three states have.
type Checked struct {
	ID string `json:"validation_id,omitzero" required:"true" format:"uuid"`
	Evaluation
}

// Judged is the part of a validation that has a verdict.
type Judged struct {
	Verdict     string      `json:"verdict" enum:"pass,warn,fail" doc:"Run the SQL only on pass."`
	Findings    []Finding   `json:"findings"`
	Publication Publication `json:"publication"`
}

// A Validation is a verdict on SQL.
type Validation struct {
	Answered
	Judged
	Checked
}

// A ValidationToReview is a verdict that a person must look at.
type ValidationToReview struct {
	Review
	Judged
	Next
	Checked
}

// NoValidation answers for SQL that nothing published can judge.
type NoValidation struct {
	NotEnough
	Checked
}

// A Preview is the answer of validate_query_context before the ledger gives it ids.
type Preview struct {
	evaluator.Status
	Judged
	Checked
	// Result has the violations and their places. It is set even when the SQL is refused.
	Result *engine.Result
}

// PreviewQuery judges SQL for a role, and records nothing. Its error is the tool's.
func PreviewQuery(s *release.Compiled, in *QueryInput, role string, now time.Time) (*Preview, error) {
	return previewWith(s.Engine(), s, in, role, now)
}

func previewWith(e engine.Engine, s *release.Compiled, in *QueryInput, role string, now time.Time) (*Preview, error) {
	ctx := in.context(in.Use, role, now)
	p := &Preview{Checked: Checked{Evaluation: evaluationOf(ctx)}}
	e = e.ForAgent().WithDefaults(in.Database, in.Schema)
	facts := e.Analyze(in.SQL, engine.Reads)
	tool.EndStage()
	var err error
	p.Result, err = e.JudgeFacts(facts, ctx)
	if err != nil {
		return p, err
	}
	if !s.Empty() { // without a publication no name can resolve, and that is the thing to say
		if err := refusal(p.Result); err != nil {
			return p, err
		}
	}
	tool.EndStage()
	p.addFindings(s)
	return p, nil
}

func (p *Preview) addFindings(s *release.Compiled) {
	var findings []evaluator.Finding
	findings, p.Status = p.Result.Findings()
	if p.State == evaluator.NotEnough {
		return
	}
	p.Judged = Judged{p.Result.Verdict.String(), make([]Finding, len(findings)), publicationOf(s)}
	for i, f := range findings {
		summary := FindingSummary{Ref: scopeOf(f.Ref), Status: "evaluated", Code: orNull(f.Code), Decision: orNull(f.Decision.String())}
		if f.Code != "" {
			summary.Status = string(evaluator.NotEnough)
		}
		p.Findings[i] = Finding{summary, orNull(f.Reason), instructionsOf(s, f.Citations), conflictOf(s, f.Conflict)}
	}
}

// refusal returns the error for SQL that was not wholly understood.
func refusal(result *engine.Result) error {
	if len(result.Statements) == 0 || len(result.Disagreements) > 0 {
		return tool.QueryParseFailed
	}
	var err error
	for i := range result.Statements {
		s := &result.Statements[i]
		for _, problem := range s.Problems {
			if problem.Kind != resolver.Unresolved {
				return tool.QueryParseFailed
			}
			err = tool.QueryUnresolvedIdentifier
		}
		if slices.ContainsFunc(s.Tables, func(a resolver.Access) bool { return unknown(a, s.Kind) }) {
			err = tool.QueryUnresolvedIdentifier
		}
	}
	return err
}

// unknown reports whether the catalog lacks a table that the SQL does not create itself.
func unknown(a resolver.Access, statement string) bool {
	created := a.Table.Derived || statement == "create" && !a.Scanned
	return a.Table.Unlisted && !a.Table.System && !created
}

// Answer returns the preview in the shape of its state.
func (p *Preview) Answer() any {
	switch p.State {
	case evaluator.NotEnough:
		return &NoValidation{notEnough(p.Status), p.Checked}
	case evaluator.ReviewRequired:
		return &ValidationToReview{Review{p.State, p.Code}, p.Judged, Next{p.NextActions}, p.Checked}
	}
	return &Validation{answered, p.Judged, p.Checked}
}

// ValidateQuery answers validate_query_context, and leaves its record in call.
func ValidateQuery(call *tool.Call, in *QueryInput) (any, error) {
	var err error
	in.Purpose, err = call.EffectivePurpose(in.Purpose)
	if err != nil {
		return nil, err
	}
	p, err := previewWith(call.Published.Engine().ForCaller(call.Attributes), call.Published, in, call.Role, call.Now)
	if err != nil {
		return nil, err
	}
	tool.EndStage()
	p.addIDs()
	call.Record, err = validationRecord(call, in, p, QueryDetail{}, nil)
	return p.Answer(), err
}

func (p *Preview) addIDs() {
	p.ID = store.NewID()
	for i := range p.Findings {
		p.Findings[i].ID = store.NewID()
	}
}
