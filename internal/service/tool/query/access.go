package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/enforce"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Access says how to get at a table or a column that the policies hold back.
type Access struct {
	Asset   string `json:"asset"`
	Status  string `json:"status" enum:"open,denied,not_waiverable,open_request_limit"`
	How     string `json:"how"`
	Request string `json:"request_id,omitzero"`
	Address string `json:"address,omitzero" doc:"The page where a steward answers the request."`
}

// readScenario is the question that a query asks.
const readScenario = "access.read"

// requests are a caller's access requests, as they bear on one query.
type requests struct {
	call    *tool.Call
	purpose string
	query   *enforce.Query
	// own is newest first, and used holds the ids of the exceptions that have lifted a violation.
	own    []store.Request
	loaded bool
	used   []string
}

func isWaivable(v evaluator.Violation) bool { return v.Citation != nil && v.Citation.Waivable() }

func (r *requests) load(ctx context.Context) (err error) {
	if !r.loaded {
		r.loaded = true
		r.own, err = r.call.Store.Requests(ctx, store.RequestFilter{Workspace: r.call.Workspace, Environment: r.call.Environment, Subject: r.call.Subject})
	}
	return err
}

func (r *requests) scope(asset resolver.Ref, scenario string) store.RequestScope {
	return store.RequestScope{Role: r.call.Role, Asset: ledger.AssetOf(asset), Scenario: scenario, Purpose: r.purpose}
}

// exception returns the id of the caller's active exception for reading an asset under a rule, or "".
// It may have been asked for by way of authorize_use, whose question about a purpose takes in the same rules.
func (r *requests) exception(asset resolver.Ref, cite *evaluator.Citation) string {
	for _, request := range r.own {
		scenario := request.Scope.Scenario
		asksAlike := scenario == readScenario || scenario == "purpose.allowed_use" || scenario == cite.Scenario
		if e := request.Exception; e != nil && e.State == store.Active && asksAlike && request.Scope.EqualFold(r.scope(asset, scenario)) {
			return e.ID
		}
	}
	return ""
}

// lifts reports whether exceptions lift a violation: one for its table, or one for each column that it is about.
func (r *requests) lifts(v *evaluator.Violation) bool {
	if !isWaivable(*v) {
		return false
	}
	if id := r.exception(v.Ref.WithColumn(""), v.Citation); id != "" {
		r.use(id)
		return true
	}
	var ids []string
	for _, column := range r.columnsOf(v) {
		ids = append(ids, r.exception(column, v.Citation))
	}
	if len(ids) == 0 || slices.Contains(ids, "") {
		return false
	}
	r.use(ids...)
	return true
}

// columnsOf returns the one column that a violation's rule is on, or else all that the query reads of the table.
func (r *requests) columnsOf(v *evaluator.Violation) []resolver.Ref {
	if v.Citation.Scope.Column != "" {
		return []resolver.Ref{v.Ref}
	}
	var columns []resolver.Ref
	for read := range r.query.Judged.Reads() {
		if read.Use != resolver.UseUnused && read.Table.Key() == v.Ref.TableKey() {
			columns = append(columns, read.Ref())
		}
	}
	return columns
}

func (r *requests) use(ids ...string) {
	for _, id := range ids {
		if !slices.Contains(r.used, id) {
			r.used = append(r.used, id)
		}
	}
}

// ask says how to get past what the policies hold back. It opens requests only if granting them
// would let the query through, so that a steward is not asked about a slip or a forgotten purpose.
func (r *requests) ask(ctx context.Context, obstacles []evaluator.Violation) ([]Access, error) {
	grantable := !slices.ContainsFunc(obstacles, func(v evaluator.Violation) bool { return !isWaivable(v) || r.purpose == "" && needsPurpose(&v) })
	var all []Access
	for i := range obstacles {
		v := &obstacles[i]
		if v.Citation == nil || !grantable && v.Citation.Decision != evaluator.Deny {
			continue
		}
		for _, asset := range r.assetsOf(v) {
			access := Access{Asset: asset.String()}
			if len(all) == maxFindings || slices.ContainsFunc(all, func(a Access) bool { return a.Asset == access.Asset }) {
				continue
			}
			if !grantable {
				access.Status = "not_waiverable"
				access.How = fmt.Sprintf("Only a change to policy %s can allow this. Ask %s.", v.Citation.Policy.Name(), enforce.Steward(v.Citation.Policy))
			} else if err := r.request(ctx, asset, v.Citation, &access); err != nil {
				return nil, err
			}
			all = append(all, access)
		}
	}
	return all, nil
}

// assetsOf returns what to ask for. A steward cannot grant a table of which some column is denied,
// so the columns that the query reads are asked for then.
func (r *requests) assetsOf(v *evaluator.Violation) []resolver.Ref {
	if v.Citation.Scope.Column != "" {
		return []resolver.Ref{v.Ref}
	}
	table := v.Ref.WithColumn("")
	question := evaluator.Context{Role: r.call.Role, Purpose: r.purpose, Scenario: readScenario, Now: r.call.Now}
	whole, err := r.call.Published.Publication.Authorize(table, question)
	if columns := r.columnsOf(v); isWaivable(*v) && err == nil && !whole.Waivable && len(columns) > 0 {
		return columns
	}
	return []resolver.Ref{table}
}

// request opens a request, or finds the one that is open or was lately refused.
func (r *requests) request(ctx context.Context, asset resolver.Ref, cite *evaluator.Citation, access *Access) error {
	scope := r.scope(asset, readScenario)
	steward := enforce.Steward(cite.Policy)
	if i := slices.IndexFunc(r.own, func(q store.Request) bool { return q.Scope.EqualFold(scope) }); i >= 0 {
		last := r.own[i]
		refused := last.Status == store.StatusResolved && last.Exception == nil
		if refused && r.call.Now.Before(last.ResolvedAt.Add(store.RequestLifetime)) {
			access.Status = "denied"
			access.Request = last.ID
			access.How = "A steward has refused your request. Do without this data, or speak to " + steward + "."
			return nil
		}
	}
	request := store.Request{
		EnvironmentRef: r.call.EnvironmentRef, Subject: r.call.Subject, Actor: r.call.Name, Scope: scope,
		Authorization: r.call.Record.ID, Grantable: true, Reason: cite.Reason(),
	}
	if r.purpose != "" {
		request.PurposeCategory = policy.PurposeCategory(r.purpose)
	}
	request, _, err := r.call.Store.SubmitRequest(ctx, request)
	if errors.Is(err, store.ErrRequestLimit) {
		access.Status = "open_request_limit"
		access.How = "You have too many open requests. Ask " + steward + " to answer some, then repeat this call."
		return nil
	}
	if err != nil {
		return err
	}
	access.Status = "open"
	access.Request = request.ID
	where := "with: govlint request grant " + request.ID
	if r.call.PublicURL != "" {
		access.Address = strings.TrimSuffix(r.call.PublicURL, "/") + "/requests/" + request.ID
		where = "at the address"
	}
	access.How = "A request is open. Repeat this call once " + steward + " has granted it " + where
	return nil
}
