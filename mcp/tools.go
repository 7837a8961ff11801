package mcp

import (
	"context"
	"slices"

	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/service/tool/answer"
	"github.com/govlint/govlint/internal/service/tool/author"
	"github.com/govlint/govlint/internal/service/tool/query"
)

const adviceInstructions = `govlint says whether data may be used, from the organisation's published policies. It never runs SQL.
Call validate_query_context before you run any SQL, and authorize_use before you export, share or train on data.
Go ahead only on the verdict "pass", or when can_proceed_now is true. An error, or the state "not_enough_published_state", is never permission.
When blocked, follow next_actions: rewrite the query, or call request_access and then check_request.`

func instructions(queries query.Service) func(*tool.Caller) string {
	return func(caller *tool.Caller) string {
		if caller.HasScope(tool.ScopeQuery) {
			return queries.Instructions(caller)
		}
		return adviceInstructions
	}
}

// tools lists every tool, in the order that clients see.
func tools(queries query.Service) []*tool.Tool {
	advice := []*tool.Tool{
		discoverContext(), getDecisionContext(), inspectDataMeaning(), inspectGovernanceRules(),
		authorizeUse(), validateQueryContext(), explainWhy(), requestAccess(), checkRequest(),
	}
	return slices.Concat(advice, queries.Tools(), author.Tools())
}

func discoverContext() *tool.Tool {
	return tool.New(tool.Spec{
		Name: "discover_context", Title: "List governed data", Scope: tool.ScopeRead,
		Description: "List the tables and columns that have governance rules, with the scenarios that each has rules for. " +
			"Call it first, to learn the exact database, schema and table names that the other tools need. Filters combine. " +
			"While next_cursor is not null, pass it back as cursor with the same filters. It lists rules that are not yet or no longer in force too, and grants nothing.",
		Outputs: []any{answer.Discovered{}, answer.NotEnough{}},
	}, func(_ context.Context, call *tool.Call, in *answer.DiscoverInput) (any, error) {
		return answer.Discover(call.Published, call.Workspace, in, call.Now)
	})
}

func getDecisionContext() *tool.Tool {
	return tool.New(tool.Spec{
		Name: "get_decision_context", Title: "Get an asset's owners and decisions", Scope: tool.ScopeRead,
		Description: "Get the owner, steward and business purpose of a table or column, with its rules in force, highest rank first. " +
			"Call it while planning, or to learn whom to ask. Give asset; proposed_use or scenario_key narrows the rules. " +
			"effective_decision is only the first rule's, with no role or purpose applied: for permission, call authorize_use.",
		Outputs: []any{answer.DecisionContext{}, answer.ContextToReview{}, answer.NothingInspected{}},
	}, func(_ context.Context, call *tool.Call, in *answer.ContextInput) (any, error) {
		return answer.InspectContext(call.Published, in, call.Now)
	})
}

func inspectDataMeaning() *tool.Tool {
	return tool.New(tool.Spec{
		Name: "inspect_data_meaning", Title: "Describe a table or column", Scope: tool.ScopeRead,
		Description: "Get what a table or column means: its description, data type, classification, whether it is personal data, and its mask. " +
			"Call it when you choose columns for a query. These are facts, not permission.",
		Outputs: []any{answer.Meaning{}},
	}, func(_ context.Context, call *tool.Call, in *answer.MeaningInput) (any, error) {
		return answer.InspectMeaning(call.Published, in, call.Now)
	})
}

func inspectGovernanceRules() *tool.Tool {
	return tool.New(tool.Spec{
		Name: "inspect_governance_rules", Title: "List an asset's rules", Scope: tool.ScopeRead,
		Description: "List the rules in force on a table or column as they were written, highest rank first: masks, roles, row filters, " +
			"allowed and prohibited uses, retention and transfers. Call it to see which purposes, roles or masking functions a policy accepts. " +
			"No role or purpose is applied: for permission, call authorize_use or validate_query_context.",
		Outputs: []any{answer.Rules{}, answer.RulesToReview{}, answer.NothingInspected{}},
	}, func(_ context.Context, call *tool.Call, in *answer.RulesInput) (any, error) {
		return answer.InspectRules(call.Published, in, call.Now)
	})
}

func authorizeUse() *tool.Tool {
	return tool.New(tool.Spec{
		Name: "authorize_use", Title: "Ask whether data may be used", Scope: tool.ScopeRead, Recorded: true,
		Description: "Ask whether a table or column may be used in one way. Call it before you export, share, embed or train on data, or put it in a prompt. " +
			"Give scenario_key and purpose_key when you know them, and operation, destination and consumer_jurisdiction when the data leaves. " +
			"Go ahead only if can_proceed_now is true; otherwise meet the obligations and conditions, or pass authorization_id to request_access. " +
			"Once a steward grants an exception, repeat this same call with it in satisfied_conditions. Your role comes from your credential. The answer is recorded.",
		Outputs: []any{answer.Authorization{}, answer.AuthorizationToReview{}, answer.NoAuthorization{}},
	}, answer.Authorize)
}

func validateQueryContext() *tool.Tool {
	return tool.New(tool.Spec{
		Name: "validate_query_context", Title: "Check SQL before running it", Scope: tool.ScopeRead, Recorded: true,
		Description: "Check SQL against the policies without running it. Call it before every statement, and again after any edit. " +
			"It finds each column that the SQL reads, through aliases, CTEs, stars and views. The verdict is pass (run it), " +
			"warn (a policy on trial is broken, or a table or function is unknown to the policies) or fail (do not run it); each finding says why. " +
			"Only reading passes, and writes that a policy gives your role. A mask, a row filter or a consent must be in the SQL itself. " +
			"Give purpose_key: data with permitted uses does not pass without one. Your role comes from your credential. The answer is recorded, without the SQL.",
		Outputs: []any{answer.Validation{}, answer.ValidationToReview{}, answer.NoValidation{}},
	}, func(_ context.Context, call *tool.Call, in *answer.QueryInput) (any, error) {
		return answer.ValidateQuery(call, in)
	})
}

func explainWhy() *tool.Tool {
	return tool.New(tool.Spec{
		Name: "explain_why", Title: "Explain a rule or an earlier answer", Scope: tool.ScopeRead,
		Description: "Explain a cited rule, or replay one of your own earlier answers as it was given. Call it when someone asks why something was allowed or blocked. " +
			"Give kind and exactly the id that matches it: decision with decision_id, authorization with authorization_id, or validation with validation_id. " +
			"Ids stay valid after policies change.",
		Outputs: []any{answer.ExplainedRule{}, answer.ExplainedRuleToReview{}, answer.ReplayedAuthorization{}, answer.ReplayedValidation{}},
	}, answer.Explain)
}

func requestAccess() *tool.Tool {
	return tool.New(tool.Spec{
		Name: "request_access", Title: "Ask a steward for an exception", Scope: tool.ScopeRequest, Writes: true,
		Description: "Ask a steward to unblock a use. Call it when authorize_use needs approval or review, or denies a use that is really needed, " +
			"with that answer's authorization_id as source.id. It grants nothing: a person decides later, and check_request tells you the outcome. " +
			"With eligibility not_waiverable, only a change of policy can help. A repeat returns the same open request.",
		Outputs: []any{answer.Submitted{}, answer.NotEligible{}},
	}, answer.RequestAccess)
}

func checkRequest() *tool.Tool {
	return tool.New(tool.Spec{
		Name: "check_request", Title: "Check an access request", Scope: tool.ScopeRead,
		Description: "See where one of your access requests stands. Call it after request_access; a person answers, so check later and not in a loop. " +
			"If exception.state is active, repeat the authorize_use call with exception.exception_id in satisfied_conditions.",
		Outputs: []any{answer.RequestStatus{}},
	}, answer.CheckRequest)
}
