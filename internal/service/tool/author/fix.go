package author

import (
	"context"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/service/tool/answer"
)

type fixInput struct {
	SQL      string `json:"sql" len:"1,100000" doc:"It is never run or stored."`
	Database string `json:"default_database,omitzero" len:"1,255"`
	Schema   string `json:"default_schema,omitzero" len:"1,255"`
	Purpose  string `json:"purpose_key,omitzero" len:"1,255" pattern:"^[a-z0-9_]+\\.[a-z0-9_]+$"`
	Drop     bool   `json:"drop,omitzero" doc:"Take a column out of the result, instead of masking it."`
}

// A Fix is one change to the SQL.
type Fix struct {
	Summary string `json:"summary"`
	Applied bool   `json:"applied"`
	Caution string `json:"caution,omitzero" doc:"Why a person must decide. Such a fix is not applied."`
}

// A Remainder is a finding that the suggested SQL still has.
type Remainder struct {
	Rule    rule.ID `json:"rule"`
	Message string  `json:"message"`
	Help    string  `json:"help,omitzero"`
}

type suggestion struct {
	Changed   bool        `json:"changed"`
	SQL       string      `json:"sql,omitzero" doc:"Your SQL with the policies' masks in it. It is left out if nothing changed."`
	Before    string      `json:"verdict_before" enum:"pass,warn,fail"`
	After     string      `json:"verdict_after" enum:"pass,warn,fail" doc:"From checking the suggested SQL again."`
	Fixes     []Fix       `json:"fixes"`
	Remaining []Remainder `json:"remaining"`
}

func suggestQueryFix(_ context.Context, call *tool.Call, in *fixInput) (*suggestion, error) {
	s := call.Published
	purpose, err := call.EffectivePurpose(in.Purpose)
	if err != nil {
		return nil, err
	}
	// What validate_query_context would refuse to judge gets no verdict here either.
	before, err := answer.PreviewQuery(s, &answer.QueryInput{SQL: in.SQL, Database: in.Database, Schema: in.Schema, Situation: answer.Situation{Purpose: purpose}}, call.Role, call.Now)
	if err != nil {
		return nil, err
	} else if s.Empty() {
		return nil, refuse(notReady, "No policy is published in this environment, so nothing can be judged.")
	}
	asked := evaluator.Context{Role: call.Role, Purpose: purpose, Now: call.Now}
	agent := s.Engine().ForAgent().WithDefaults(in.Database, in.Schema)
	fixed, err := fix.SQL(agent, in.SQL, asked, fix.Options{Drop: in.Drop})
	if err != nil {
		return nil, err
	}
	after, err := agent.Judge(fixed.SQL, asked)
	if err != nil {
		return nil, err
	}
	out := &suggestion{
		Changed: fixed.SQL != in.SQL, Before: before.Result.Verdict.String(), After: after.Verdict.String(),
		Fixes: each(fixed.Fixes, func(f fix.Fix) Fix {
			return Fix{fromPolicy.wrap("fix", f.Summary), f.Caution == "", fromPolicy.wrap("caution", f.Caution)}
		}),
		Remaining: each(after.Violations(), func(v evaluator.Violation) Remainder {
			return Remainder{v.Rule, fromPolicy.wrap("finding", v.Message), fromPolicy.wrap("help", v.Help)}
		}),
	}
	if out.Changed {
		out.SQL = fixed.SQL
	}
	return out, nil
}
