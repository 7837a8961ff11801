package answer

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// QueryDetail is what the records of the query tools add to a validation's.
type QueryDetail struct {
	Tool string `json:"tool,omitzero"`
	// Masked names the columns that run_query masked, and Filtered the tables whose rows it limited.
	Masked   []string `json:"masked,omitzero"`
	Filtered []string `json:"filtered,omitzero"`
}

// A Judgement is what check_query or run_query decided.
type Judgement struct {
	QueryDetail
	SQL, Purpose string
	Verdict      evaluator.Verdict
	// Result is that of the SQL that runs, or else of the SQL as it was written.
	Result *engine.Result
	// Violations are those that no exception lifts. Exceptions holds the ids of those that lift one.
	Violations []evaluator.Violation
	Exceptions []string
}

// QueryRecord returns the validation's record of a judgement.
func QueryRecord(call *tool.Call, j *Judgement) (*ledger.Record, error) {
	p := &Preview{Result: j.Result}
	p.addFindings(call.Published)
	p.addIDs()
	p.Verdict = j.Verdict.String()
	if j.Verdict == evaluator.Pass {
		p.Status = evaluator.Status{State: evaluator.Answered}
	}
	record, err := validationRecord(call, &QueryInput{SQL: j.SQL, Situation: Situation{Purpose: j.Purpose}}, p, j.QueryDetail, j.Exceptions)
	if len(j.Violations) > 0 && p.State != evaluator.NotEnough {
		record.Reason = reasonFor(slices.MaxFunc(j.Violations, compareViolations))
	}
	return record, err
}

// DescriptionRecord returns the record of a call that described some tables, and read none of their rows.
func DescriptionRecord(call *tool.Call, toolName string, tables []resolver.Ref) (*ledger.Record, error) {
	in := &Situation{Purpose: call.Purpose}
	d := newDetail(call, in, evaluator.Status{State: evaluator.Answered}, "")
	d.Tool = toolName
	d.Statement = "describe"
	record, err := newRecord(call, store.NewID(), ledger.KindValidation, in, evaluator.Pass.String(), d)
	record.Reason = "The tables were described. No row was read."
	for _, table := range tables {
		record.Assets = append(record.Assets, ledger.AssetOf(table))
	}
	return record, err
}
