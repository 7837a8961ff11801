// Package query holds the tools of the scope "query": they describe tables, and check and run an agent's SQL.
package query

import (
	"errors"
	"strings"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/warehouse/run"
)

const (
	describeTables = "describe_tables"
	checkQuery     = "check_query"
	runQuery       = "run_query"
)

// A Service answers the query tools. The zero Service has no warehouse, and so no run_query.
type Service struct {
	Warehouse *run.Warehouse
	// Place is the one workspace and environment whose callers may reach the warehouse.
	Place store.EnvironmentRef
}

// runs reports whether a caller is offered run_query.
func (s Service) runs(caller *tool.Caller) bool {
	return s.Warehouse != nil && caller.EnvironmentRef == s.Place && caller.HasScope(tool.ScopeQuery)
}

// Tools lists the tools.
func (s Service) Tools() []*tool.Tool {
	tools := []*tool.Tool{
		tool.New(tool.Spec{
			Name: describeTables, Title: "List the tables that you may query", Scope: tool.ScopeQuery, Recorded: true,
			Description: "List the tables and columns that you may use, with their types and meanings, and what is masked or filtered for you. " +
				"Call it once before you write SQL. While there is a next_cursor, pass it back as cursor with the same search.",
			Outputs: []any{Description{}},
		}, s.describe),
		tool.New(tool.Spec{
			Name: checkQuery, Title: "Check SQL without running it", Scope: tool.ScopeQuery, Recorded: true,
			Description: "Check SQL, exactly as it is written, against the data policies. It may be run elsewhere only on the verdict pass. " +
				"Otherwise each finding says where and why, and repaired_sql, if there is one, passes. " +
				"If a steward's review is all that is needed, a request is opened for you. The answer is recorded, without the SQL.",
			Outputs: []any{Checked{}},
		}, s.check),
	}
	if s.Warehouse == nil {
		return tools
	}
	return append(tools, tool.New(tool.Spec{
		Name: runQuery, Title: "Run a query", Scope: tool.ScopeQuery, Recorded: true, Place: &s.Place,
		Description: "Run one SELECT and get its rows. Write plain SQL: your masks and row filters are applied for you, and there is no need to call check_query first. " +
			"A masked column can be returned, but not filtered, grouped or ordered on unless describe_tables says so. " +
			"A refusal has no rows, and says what check_query would. The answer is recorded, without the SQL or the rows.",
		Outputs: []any{Ran{}, Checked{}},
	}, s.run))
}

// Instructions tell a model how a caller's query tools fit together.
func (s Service) Instructions(caller *tool.Caller) string {
	if s.runs(caller) {
		return "govlint is your way to the database. Call describe_tables, then run_query with plain SQL: it applies your masks and row filters. " +
			"If it refuses, follow its findings, or send its repaired_sql. Tell the user when a result is masked, filtered or truncated."
	}
	return "Call describe_tables before you write SQL, and check_query before you run it. Go ahead only on the verdict \"pass\"; repaired_sql has that verdict."
}

// Statement is the input of check_query, and most of run_query's.
type Statement struct {
	SQL     string `json:"sql" len:"1,100000" doc:"In the dialect that describe_tables names."`
	Purpose string `json:"purpose_key,omitzero" len:"1,255" doc:"Why the data is used, such as analytics.reporting. Give the true one; some tables need it."`
}

// engineFor returns the engine for SQL that govlint is to run itself, or else that the caller runs elsewhere.
func engineFor(call *tool.Call, runs bool) engine.Engine {
	e := call.Published.Engine().ForCaller(call.Attributes)
	if runs {
		return e.ForSharedLogin()
	}
	return e
}

// purposeError lists the purposes for a call that gave an unknown one.
func purposeError(call *tool.Call, err error) error {
	if !errors.Is(err, evaluator.ErrInvalidContext) {
		return err
	}
	return &tool.Error{Code: tool.InvalidParameters, Message: "purpose_key must be one of " + strings.Join(call.Published.Publication.Purposes(), ", ") + "."}
}
