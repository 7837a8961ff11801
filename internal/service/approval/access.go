package approval

import (
	"context"
	"fmt"
	"time"

	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool/answer"
)

// An AccessRequest is a request for an exception, and how it stands under what is published now.
type AccessRequest struct {
	store.Request
	// Present is what blocks the use now. Request.Reason is what blocked it when it was asked for.
	Present answer.Obstacle
	// Credential is the state of the token or client that asked.
	Credential store.State
	// Earlier has the answered requests for the same use from the same caller, the newest first.
	Earlier []store.Request
}

// AccessRequest returns the request with this id, or the one whose exception has it.
func (s Service) AccessRequest(ctx context.Context, workspace, id string) (AccessRequest, error) {
	request, err := s.Store.Request(ctx, workspace, id)
	if err != nil {
		return AccessRequest{}, err
	}
	item := AccessRequest{Request: request}
	item.Present, err = s.reconsider(ctx, &request)
	if err != nil {
		return item, err
	}
	item.Credential, err = s.Store.CredentialState(ctx, request.Subject)
	if err != nil {
		return item, err
	}
	answered, err := s.Store.Requests(ctx, store.RequestFilter{
		Workspace:   workspace,
		Environment: request.Environment,
		Subject:     request.Subject,
		Status:      store.StatusResolved,
	})
	for _, other := range answered {
		if other.ID != request.ID && !other.CreatedAt.After(request.CreatedAt) && other.Scope.EqualFold(request.Scope) {
			item.Earlier = append(item.Earlier, other)
		}
	}
	return item, err
}

func (s Service) reconsider(ctx context.Context, request *store.Request) (answer.Obstacle, error) {
	served, err := s.Publications.Current(ctx, request.EnvironmentRef)
	if err != nil {
		return answer.Obstacle{}, err
	}
	record, err := s.Store.Record(ctx, request.Workspace, request.Authorization)
	if err != nil {
		return answer.Obstacle{}, err
	}
	return answer.Reconsider(served, request, &record, s.Store.Now())
}

// WhyNotGrantable says, as a clause, why an exception would do nothing. It is empty if one would allow the use.
func (a AccessRequest) WhyNotGrantable() string {
	switch {
	case a.Credential != store.Active:
		return "the credential that asked is " + string(a.Credential)
	case a.Present.Waivable:
		return ""
	case a.Present.Blocked:
		return "only a change of policy can allow this use"
	}
	return "no policy asks for approval of this use any longer"
}

// AsOfNow returns the request. If it is open, it has what blocks it now, and whether it can still be granted.
func (a AccessRequest) AsOfNow() store.Request {
	if a.Status == store.StatusOpen {
		a.Reason = a.Present.Reason
		a.Grantable = a.WhyNotGrantable() == ""
	}
	return a.Request
}

// Grant gives an exception, unless it would do nothing. The zero time means the default lifetime.
func (s Service) Grant(ctx context.Context, by store.Reviewer, id string, until time.Time) (store.Request, error) {
	item, err := s.AccessRequest(ctx, by.Workspace(), id)
	if err != nil {
		return item.Request, err
	}
	if why := item.WhyNotGrantable(); why != "" && item.Status == store.StatusOpen {
		return item.Request, fmt.Errorf("an exception is %w for request %s: %s", store.ErrInvalid, item.ID, why)
	}
	return by.Grant(ctx, id, until)
}
