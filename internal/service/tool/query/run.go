package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/enforce"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/service/tool/answer"
	"github.com/govlint/govlint/internal/service/tool/schema"
	"github.com/govlint/govlint/internal/warehouse/run"
)

// RunInput is the input of run_query.
type RunInput struct {
	Statement
	MaxRows int `json:"max_rows,omitzero" range:"1" doc:"Default 100. The server has a limit of its own."`
}

const (
	defaultRows = 100
	// maxFilterText is enough to tell what a filter is about. describe_tables gives the whole.
	maxFilterText = 100
)

// Ran is the answer of a query that ran.
type Ran struct {
	Verdict   string            `json:"verdict" enum:"pass"`
	Columns   []string          `json:"columns"`
	Rows      [][]schema.Scalar `json:"rows"`
	Truncated bool              `json:"truncated" doc:"The query has more rows than these."`
	Masks     []string          `json:"masks" doc:"The columns that were masked for you."`
	Filters   []string          `json:"filters" doc:"The tables of which only some rows were read, and which."`
	ID        string            `json:"validation_id"`
}

func (s Service) run(ctx context.Context, call *tool.Call, input *RunInput) (any, error) {
	in, err := newInquiry(call, runQuery, input.Statement)
	if err != nil {
		return nil, err
	}
	obstacles, err := in.unlifted(ctx, in.query.Obstacles())
	if err != nil {
		return nil, err
	}
	if len(obstacles) > 0 {
		return in.conclude(ctx, obstacles, obstacles)
	}
	plan, err := s.plan(ctx, in)
	if err != nil {
		return nil, warehouseError(err)
	}
	obstacles, err = in.unlifted(ctx, plan.Violations)
	if err != nil {
		return nil, err
	}
	if len(obstacles) > 0 {
		return in.conclude(ctx, obstacles, obstacles)
	}
	ran, detail := describePlan(plan)
	if err := in.record(ctx, plan.Judged, nil, detail); err != nil {
		return nil, err
	}
	result, err := s.Warehouse.Query(ctx, plan.SQL, cmp.Or(input.MaxRows, defaultRows))
	if err != nil {
		return nil, warehouseError(err)
	}
	ran.ID = call.Record.ID
	ran.Columns = result.Columns
	ran.Truncated = result.Truncated
	for _, values := range result.Rows {
		row := make([]schema.Scalar, len(values))
		for i, value := range values {
			row[i] = schema.Scalar(value)
		}
		ran.Rows = append(ran.Rows, row)
	}
	return ran, nil
}

// plan rewrites the query for the database as it is now.
func (s Service) plan(ctx context.Context, in *inquiry) (*enforce.Plan, error) {
	if err := s.checkDialect(in.call.Published); err != nil {
		return nil, &run.Unavailable{Reason: err.Error()}
	}
	tables := newLocator(s.Warehouse, in.call.Published)
	plan := in.query.Rewrite(tables.finder(ctx))
	if tables.err != nil {
		return nil, tables.err
	}
	own, err := s.Warehouse.OwnFunctions(ctx, in.query.Calls())
	plan.Violations = append(plan.Violations, in.query.UnknownFunctions(own)...)
	return plan, err
}

// describePlan says what a plan applies, for the agent and for the ledger.
func describePlan(plan *enforce.Plan) (*Ran, answer.QueryDetail) {
	ran := &Ran{Verdict: evaluator.Pass.String()}
	var detail answer.QueryDetail
	for _, column := range plan.Masked {
		ran.Masks = append(ran.Masks, column.Table+"."+column.Column)
		detail.Masked = append(detail.Masked, column.String())
	}
	for _, column := range plan.Withheld {
		ran.Masks = append(ran.Masks, column.Table+"."+column.Column+" (as NULL)")
		detail.Masked = append(detail.Masked, column.String())
	}
	for _, filter := range plan.Filters {
		ran.Filters = append(ran.Filters, filter.Table.Name+": "+prose.Clip(oneLine(filter.SQL), maxFilterText))
		detail.Filtered = append(detail.Filtered, filter.Table.Ref("").String())
	}
	ran.Masks = slices.Compact(ran.Masks)
	detail.Masked = slices.Compact(detail.Masked)
	detail.Filtered = slices.Compact(detail.Filtered)
	return ran, detail
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// warehouseError gives a failure of the warehouse its code. Package run has seen to it that the texts are safe to show.
func warehouseError(err error) error {
	if failure, ok := errors.AsType[*run.Failure](err); ok {
		return &tool.Error{Code: tool.QueryFailed, Message: fmt.Sprintf("The database could not run the query: %s.", prose.Clip(failure.Error(), maxText))}
	}
	switch {
	case errors.Is(err, run.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		return tool.QueryTimeout
	case errors.Is(err, run.ErrBusy):
		return tool.WarehouseBusy
	case errors.Is(err, context.Canceled):
		return tool.QueryCancelled
	}
	return &tool.Error{Code: tool.WarehouseUnavailable, Message: prose.Sentence(err.Error()) + " Try again later, or tell the operator.", Cause: err}
}
