package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/govlint/govlint/internal/service/ledger"
)

// The limits of requests and exceptions.
const (
	MaxOpenRequests          = 20
	RequestLifetime          = 14 * 24 * time.Hour
	DefaultExceptionLifetime = 30 * 24 * time.Hour
)

// ErrRequestLimit means that a subject has MaxOpenRequests open already.
var ErrRequestLimit = errors.New("too many open requests")

// A RequestScope is what a request asks for. An exception serves only calls with the very same scope.
type RequestScope struct {
	Role                    string       `json:"role,omitempty"`
	Asset                   ledger.Asset `json:"asset"`
	Scenario                string       `json:"scenario,omitempty"`
	Purpose                 string       `json:"purpose,omitempty"`
	Operation               string       `json:"operation,omitempty"`
	DestinationSystem       string       `json:"destination_system,omitempty"`
	DestinationJurisdiction string       `json:"destination_jurisdiction,omitempty"`
	ConsumerJurisdiction    string       `json:"consumer_jurisdiction,omitempty"`
	// OnBehalfOf is whom the agent said that it asks for.
	OnBehalfOf string `json:"on_behalf_of,omitempty"`
}

// EqualFold reports whether two scopes are the same. As in policies, the letter case of names does not matter.
func (s RequestScope) EqualFold(other RequestScope) bool { return s.folded() == other.folded() }

// Covers reports whether an exception with this scope serves a call. One that was asked for a
// person serves only calls for that person, and one that was not is the agent's own.
func (s RequestScope) Covers(call RequestScope) bool {
	if s.OnBehalfOf == "" {
		call.OnBehalfOf = ""
	}
	return s.EqualFold(call)
}

func (s RequestScope) folded() RequestScope {
	names := []*string{
		&s.Role, &s.Asset.Database, &s.Asset.Schema, &s.Asset.Table, &s.Asset.Column,
		&s.Operation, &s.DestinationSystem, &s.DestinationJurisdiction, &s.ConsumerJurisdiction, &s.OnBehalfOf,
	}
	for _, name := range names {
		*name = fold(*name)
	}
	return s
}

// A RequestStatus is where a request stands.
type RequestStatus string

// The statuses of a request. StatusExpired is derived from the clock, never stored.
const (
	StatusOpen      RequestStatus = "open"
	StatusResolved  RequestStatus = "resolved"
	StatusWithdrawn RequestStatus = "withdrawn"
	StatusExpired   RequestStatus = "expired"
)

// A Resolution is a steward's answer to a request.
type Resolution string

// The resolutions of a request.
const (
	ExceptionGranted     Resolution = "exception_granted"
	Denied               Resolution = "denied"
	PolicyChangeRequired Resolution = "policy_change_required"
)

// A Request is an access request: an agent asks a steward to allow a use that a policy blocks.
type Request struct {
	ID string `json:"id"`
	EnvironmentRef
	Subject string       `json:"subject"`
	Actor   string       `json:"actor"`
	Scope   RequestScope `json:"scope"`
	// Authorization is the id of the ledger record in which the use was blocked.
	Authorization   string `json:"authorization_id"`
	PurposeCategory string `json:"purpose_category,omitempty"`
	// Grantable is false when only a change of policy could allow the use.
	Grantable bool `json:"grantable"`
	// Reason is the evaluator's account of what blocks the use.
	Reason string `json:"reason"`
	// Note is the requester's own text, kept only if the workspace allows it.
	Note       string        `json:"note,omitempty"`
	Status     RequestStatus `json:"status"`
	CreatedAt  time.Time     `json:"created_at"`
	ExpiresAt  time.Time     `json:"expires_at"`
	Resolution Resolution    `json:"resolution,omitempty"`
	ResolvedBy string        `json:"resolved_by,omitempty"`
	ResolvedAt time.Time     `json:"resolved_at,omitzero"`
	// AnswerReason is the steward's own text, on a request that was not granted.
	AnswerReason string     `json:"answer_reason,omitempty"`
	Exception    *Exception `json:"exception,omitempty"`
}

// An Exception is the permission that a granted request gives, for a limited time.
type Exception struct {
	ID        string    `json:"id"`
	State     State     `json:"state"`
	ExpiresAt time.Time `json:"expires_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
	RevokedBy string    `json:"revoked_by,omitempty"`
}

const (
	requestColumns = `id, workspace, environment, subject, actor, scope, authorization_id, purpose_category,
		grantable, reason, note, status, created_at, expires_at`
	selectRequests = "SELECT " + requestColumns + `, resolution, resolved_by, resolved_at, answer_reason,
		exception_id, exception_expires_at, exception_revoked_at, exception_revoked_by FROM requests`
)

func (r *Reader) scanRequest(row scanner) (Request, error) {
	var request Request
	var scope []byte
	var exceptionID sql.NullString
	var exception Exception
	err := row.Scan(&request.ID, &request.Workspace, &request.Environment, &request.Subject, &request.Actor, &scope,
		&request.Authorization, &request.PurposeCategory, &request.Grantable, &request.Reason, &request.Note,
		&request.Status, (*millis)(&request.CreatedAt), (*millis)(&request.ExpiresAt),
		&request.Resolution, &request.ResolvedBy, (*millis)(&request.ResolvedAt), &request.AnswerReason,
		&exceptionID, (*millis)(&exception.ExpiresAt), (*millis)(&exception.RevokedAt), &exception.RevokedBy)
	if err != nil {
		return request, err
	}
	now := r.Now()
	if request.Status == StatusOpen && !now.Before(request.ExpiresAt) {
		request.Status = StatusExpired
	}
	if exceptionID.Valid {
		exception.ID = exceptionID.String
		exception.State = stateAt(now, exception.ExpiresAt, exception.RevokedAt)
		request.Exception = &exception
	}
	err = json.Unmarshal(scope, &request.Scope)
	return request, err
}

// Request returns one of a workspace's requests. id is the request's or its exception's.
// The caller must check who may see it.
func (r *Reader) Request(ctx context.Context, workspace, id string) (Request, error) {
	const query = selectRequests + " WHERE (id = $2 OR exception_id = $2) AND workspace = $1"
	request, err := r.scanRequest(r.row(ctx, query, workspace, fold(id)))
	return request, notFoundIfNoRows(err, "request", id)
}

// A RequestFilter selects requests. A field that is left at its zero value matches every request.
type RequestFilter struct {
	Workspace   string // required
	Environment string
	Subject     string
	Status      RequestStatus
	Limit       int
}

// Requests lists requests, newest first.
func (r *Reader) Requests(ctx context.Context, f RequestFilter) ([]Request, error) {
	var where whereClause
	where.add("workspace = ?", f.Workspace)
	where.addIfSet("environment = ?", f.Environment)
	where.addIfSet("subject = ?", f.Subject)
	switch f.Status {
	case StatusOpen:
		where.add("status = 'open' AND expires_at > ?", millis(r.Now()))
	case StatusExpired:
		where.add("status = 'open' AND expires_at <= ?", millis(r.Now()))
	default:
		where.addIfSet("status = ?", string(f.Status))
	}
	query := selectRequests + where.String() + " ORDER BY created_at DESC, id DESC"
	if f.Limit > 0 {
		query += " LIMIT " + strconv.Itoa(f.Limit)
	}
	return list(ctx, r, r.scanRequest, query, where.args...)
}

// SubmitRequest opens a request. If its subject already has an open request with the same scope,
// SubmitRequest updates and returns that one, and repeated is true.
func (s *Store) SubmitRequest(ctx context.Context, request Request) (stored Request, repeated bool, err error) {
	err = s.Update(ctx, request.Workspace, func(tx *Tx) error {
		request.Reason = storable(request.Reason)
		request.Note = storable(request.Note)
		if !tx.Workspace.StoreNotes {
			request.Note = ""
		}
		open, err := tx.Requests(ctx, RequestFilter{
			Workspace:   request.Workspace,
			Environment: request.Environment,
			Subject:     request.Subject,
			Status:      StatusOpen,
		})
		if err != nil {
			return err
		}
		for _, earlier := range open {
			if earlier.Scope.EqualFold(request.Scope) {
				repeated = true
				stored, err = tx.refreshRequest(ctx, earlier, request)
				return err
			}
		}
		if len(open) >= MaxOpenRequests {
			return ErrRequestLimit
		}
		stored, err = tx.addRequest(ctx, request)
		return err
	})
	return stored, repeated, err
}

// refreshRequest gives an open request what its repeat says, since the policies may have changed between them.
func (tx *Tx) refreshRequest(ctx context.Context, request, repeat Request) (Request, error) {
	request.Grantable = repeat.Grantable
	request.Reason = repeat.Reason
	if repeat.Note != "" {
		request.Note = repeat.Note
	}
	const query = "UPDATE requests SET grantable = $2, reason = $3, note = $4 WHERE id = $1"
	return request, tx.exec(ctx, query, request.ID, request.Grantable, request.Reason, request.Note)
}

func (tx *Tx) addRequest(ctx context.Context, request Request) (Request, error) {
	request.ID = NewID()
	request.Status = StatusOpen
	request.CreatedAt = tx.Now()
	request.ExpiresAt = request.CreatedAt.Add(RequestLifetime)
	scope, err := json.Marshal(request.Scope)
	if err != nil {
		return request, err
	}
	const query = "INSERT INTO requests (" + requestColumns + `)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`
	err = tx.exec(ctx, query, request.ID, request.Workspace, request.Environment, request.Subject, request.Actor,
		string(scope), request.Authorization, request.PurposeCategory, request.Grantable, request.Reason, request.Note,
		string(request.Status), millis(request.CreatedAt), millis(request.ExpiresAt))
	if err != nil {
		return request, err
	}
	return request, tx.logRequest(ctx, &request, request.Actor, "request_opened", "")
}

func (tx *Tx) logRequest(ctx context.Context, request *Request, actor, outcome, detail string) error {
	return tx.Log(ctx, ledger.Action{
		Actor:       actor,
		Environment: request.Environment,
		Outcome:     outcome,
		Assets:      []ledger.Asset{request.Scope.Asset},
		Target:      request.ID,
		Detail:      detail,
	})
}
