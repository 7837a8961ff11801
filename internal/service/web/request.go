package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/sql/resolver"
)

type requestView struct {
	approval.AccessRequest
	AssetURL string
	// ByPerson is set if the provider vouched for who asked, and Own if that is the steward who looks.
	ByPerson, Own bool
	// Today and Until are dates, for the form.
	Today, Until string
	MaxReason    int
}

// Outcome says where this request, or an earlier one, stands.
func (requestView) Outcome(q store.Request) string { return prose.Sentence(outcome(&q)) }

func (v *visit) request() error {
	item, err := v.approvals.AccessRequest(v.ctx, v.Steward.Workspace, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	if v.r.Method == http.MethodGet && v.r.Form.Has(doneKey) && item.Status != store.StatusOpen {
		v.Notice = notice{"pass", prose.Sentence("done: " + outcome(&item.Request))}
	}
	v.environment = item.Environment
	now := v.store.Now()
	return show(v, "request", "Access request", requestView{
		AccessRequest: item,
		AssetURL:      scope{Environment: item.Environment}.Asset(resolver.Ref(item.Scope.Asset)),
		ByPerson:      store.IsPerson(item.Subject),
		Own:           item.Subject == v.Steward.Person,
		Today:         now.Format(time.DateOnly),
		Until:         cmp.Or(v.Field("until"), now.Add(store.DefaultExceptionLifetime).Format(time.DateOnly)),
		MaxReason:     store.MaxReason,
	})
}

// outcome says where a request stands, as a clause.
func outcome(q *store.Request) string {
	const moment = "2 Jan 2006, 15:04 UTC"
	e := q.Exception
	switch {
	case e != nil && e.RevokedBy != "":
		return "the exception was revoked by " + e.RevokedBy + " on " + e.RevokedAt.Format(moment)
	case e != nil && e.State == store.Revoked:
		return "the exception was revoked on " + e.RevokedAt.Format(moment)
	case e != nil && e.State == store.Expired:
		return "the exception ran out on " + e.ExpiresAt.Format(moment)
	case e != nil:
		return "an exception was granted by " + q.ResolvedBy + ", until " + e.ExpiresAt.Format(moment)
	case q.Resolution == store.Denied:
		return "the request was denied by " + q.ResolvedBy
	case q.Resolution == store.PolicyChangeRequired:
		return "the answer from " + q.ResolvedBy + " is that the policy must change first"
	case q.Status == store.StatusWithdrawn:
		return "the request was withdrawn by " + q.ResolvedBy
	case q.Status == store.StatusExpired:
		return "the request expired unanswered on " + q.ExpiresAt.Format(moment)
	}
	return "the request is still open"
}

func (v *visit) answerRequest() error {
	id := v.r.PathValue("id")
	q, err := v.actOnRequest(id)
	if err == nil {
		return v.redirect(address("/requests/"+q.ID, doneKey, "1"))
	}
	if errors.Is(err, store.ErrConflict) {
		err = fmt.Errorf("before this arrived, %s: %w", outcome(&q), store.ErrConflict)
	}
	if err := v.refused(err, id); err != nil {
		return err
	}
	return v.request()
}

func (v *visit) actOnRequest(id string) (store.Request, error) {
	reviewer := v.store.ReviewerFor(v.Steward)
	switch v.Field("action") {
	case "grant":
		until, err := endOfDay(v.Field("until"))
		if err != nil {
			return store.Request{}, err
		}
		return v.approvals.Grant(v.ctx, reviewer, id, until.Add(-time.Second))
	case "deny":
		return reviewer.Because(v.Field("reason")).Deny(v.ctx, id)
	case "policy":
		return reviewer.Because(v.Field("reason")).NeedPolicyChange(v.ctx, id)
	case "revoke":
		return reviewer.Revoke(v.ctx, id)
	}
	return store.Request{}, errNoAction
}
