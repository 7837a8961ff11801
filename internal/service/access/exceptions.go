package access

import (
	"context"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An Exception is one that was in force at some time in the period, on the asset or on something that holds its values.
type Exception struct {
	Request     string             `json:"request_id"`
	Environment string             `json:"environment"`
	Actor       string             `json:"actor"`
	Scope       store.RequestScope `json:"scope"`
	GrantedBy   string             `json:"granted_by"`
	From        time.Time          `json:"from"`
	// Until is when it expires or was revoked.
	Until   time.Time `json:"until"`
	Revoked bool      `json:"revoked"`
}

func (q *inquiry) findExceptions(ctx context.Context) error {
	requests, err := q.store.Requests(ctx, store.RequestFilter{Workspace: q.Workspace, Environment: q.Environment, Status: store.StatusResolved})
	for _, request := range slices.Backward(requests) {
		granted := request.Exception
		if granted == nil || !q.concerns(request.Scope.Asset) {
			continue
		}
		until := firstEnd(granted.ExpiresAt, granted.RevokedAt)
		if overlaps(request.ResolvedAt, until, q.Since, q.Until) {
			q.report.Exceptions = append(q.report.Exceptions, Exception{
				Request:     request.ID,
				Environment: request.Environment,
				Actor:       request.Actor,
				Scope:       request.Scope,
				GrantedBy:   request.ResolvedBy,
				From:        request.ResolvedAt,
				Until:       until,
				Revoked:     granted.State == store.Revoked,
			})
		}
	}
	return err
}

// concerns reports whether a table or a column is the asset, or holds its values.
func (q *inquiry) concerns(other ledger.Asset) bool {
	for _, holders := range []map[resolver.Ref]bool{{q.report.Asset: true}, q.parents, q.copies} {
		for holder := range holders {
			if other.Overlaps(ledger.AssetOf(holder)) {
				return true
			}
		}
	}
	return false
}
