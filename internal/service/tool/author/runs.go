package author

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/service/tool/answer"
)

// A Run is one of the caller's own decisions. The ledger has no SQL or use text to give away.
type Run struct {
	ID      string   `json:"run_id" doc:"The validation_id or authorization_id, which explain_why takes too."`
	Kind    string   `json:"kind" enum:"authorization,validation"`
	At      string   `json:"at" format:"date-time"`
	Outcome string   `json:"outcome"`
	Purpose string   `json:"purpose_key,omitzero"`
	Assets  []string `json:"assets" doc:"In a list, the first five."`
}

func runOf(r *ledger.Record, assets int) Run {
	return Run{r.ID, string(r.Kind), source.FormatTime(r.At), r.Outcome, r.Purpose,
		each(r.Assets[:min(assets, len(r.Assets))], func(a ledger.Asset) string { return fromCatalog.name("asset", a.String()) })}
}

func ownRun(ctx context.Context, call *tool.Call, id string) (ledger.Record, error) {
	r, err := call.Store.Record(ctx, call.Workspace, id)
	if err == nil && (!call.Owns(store.EnvironmentRef{Workspace: r.Workspace, Environment: r.Environment}, r.Subject) || r.Kind == ledger.KindAction) {
		return ledger.Record{}, fmt.Errorf("run %w", store.ErrNotFound)
	}
	return r, err
}

type runsInput struct {
	Asset   string `json:"asset,omitzero" len:"1,1024" doc:"Only runs about this table or column, as in customers.email."`
	Outcome string `json:"outcome,omitzero" len:"1,64" doc:"Only this verdict or decision, such as fail or deny."`
	Limit   int    `json:"limit,omitzero" range:"1,50" doc:"Default 25."`
	Before  string `json:"before,omitzero" len:"1,64" doc:"The last run_id of the page before."`
}

type runList struct {
	Runs []Run `json:"runs"`
	More bool  `json:"more"`
}

func listRuns(ctx context.Context, call *tool.Call, in *runsInput) (*runList, error) {
	filter := ledger.Filter{Workspace: call.Workspace, Environment: call.Environment, Subject: call.Subject, Asset: in.Asset, Outcome: in.Outcome}
	if in.Before != "" {
		last, err := ownRun(ctx, call, in.Before)
		if err != nil {
			return nil, err
		}
		filter.Before = last.Seq
	}
	limit := cmp.Or(in.Limit, 25)
	records, err := call.Store.Records(ctx, filter, limit+1)
	out := &runList{More: len(records) > limit}
	for _, r := range slices.DeleteFunc(records[:min(limit, len(records))], func(r ledger.Record) bool { return r.Kind == ledger.KindAction }) {
		out.Runs = append(out.Runs, runOf(&r, 5))
	}
	return out, err
}

type runInput struct {
	ID string `json:"run_id" len:"1,64"`
}

// A Step is what a validation found on one table or column.
type Step struct {
	Asset    string  `json:"asset"`
	Decision *string `json:"decision"`
}

type runDetail struct {
	Run
	Publication string   `json:"publication_id"`
	State       string   `json:"state"`
	Code        string   `json:"reason_code,omitzero"`
	Scenario    string   `json:"scenario_key,omitzero"`
	Statement   string   `json:"statement_kind,omitzero"`
	Cited       []string `json:"decision_ids"`
	Steps       []Step   `json:"steps"`
}

func getRun(ctx context.Context, call *tool.Call, in *runInput) (*runDetail, error) {
	r, err := ownRun(ctx, call, in.ID)
	if err != nil {
		return nil, err
	}
	d, err := answer.DetailOf(&r)
	return &runDetail{runOf(&r, len(r.Assets)), r.Publication, string(d.State), d.Code, d.Scenario, d.Statement, d.Cited,
		each(d.Findings, func(f answer.FindingSummary) Step {
			return Step{fromCatalog.name("asset", f.Ref.Asset().String()), f.Decision}
		}),
	}, err
}
