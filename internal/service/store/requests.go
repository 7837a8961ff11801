package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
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
	Role                    string `json:"role,omitempty"`
	Asset                   Asset  `json:"asset"`
	Scenario                string `json:"scenario,omitempty"`
	Purpose                 string `json:"purpose,omitempty"`
	Operation               string `json:"operation,omitempty"`
	DestinationSystem       string `json:"destination_system,omitempty"`
	DestinationJurisdiction string `json:"destination_jurisdiction,omitempty"`
	ConsumerJurisdiction    string `json:"consumer_jurisdiction,omitempty"`
}

// EqualFold compares scopes, ignoring letter case as policies do for names.
func (s RequestScope) EqualFold(other RequestScope) bool { return s.folded() == other.folded() }

func (s RequestScope) folded() RequestScope {
	for _, name := range []*string{&s.Role, &s.Asset.Database, &s.Asset.Schema, &s.Asset.Table, &s.Asset.Column,
		&s.Operation, &s.DestinationSystem, &s.DestinationJurisdiction, &s.ConsumerJurisdiction} {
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

// A Request asks a steward to unblock a use.
type Request struct {
	ID string `json:"id"`
	EnvironmentRef
	Subject string       `json:"subject"`
	Actor   string       `json:"actor"`
	Scope   RequestScope `json:"scope"`
	// Authorization is the ledger record that the request cites.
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
	Exception  *Exception    `json:"exception,omitempty"`
}

// An Exception is a granted request's permission.
type Exception struct {
	ID        string    `json:"id"`
	State     State     `json:"state"`
	ExpiresAt time.Time `json:"expires_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

const (
	requestColumns = "id, workspace, environment, subject, actor, scope, authorization_id, purpose_category, grantable, reason, note, status, created_at, expires_at"
	selectRequests = "SELECT " + requestColumns + ", resolution, resolved_by, resolved_at, exception_id, exception_expires_at, exception_revoked_at FROM requests"
)

func (r *Reader) scanRequest(row scanner) (q Request, err error) {
	var scope []byte
	var e Exception
	var exception sql.NullString
	err = row.Scan(&q.ID, &q.Workspace, &q.Environment, &q.Subject, &q.Actor, &scope, &q.Authorization, &q.PurposeCategory,
		&q.Grantable, &q.Reason, &q.Note, &q.Status, (*millis)(&q.CreatedAt), (*millis)(&q.ExpiresAt),
		&q.Resolution, &q.ResolvedBy, (*millis)(&q.ResolvedAt), &exception, (*millis)(&e.ExpiresAt), (*millis)(&e.RevokedAt))
	if err != nil {
		return q, err
	}
	now := r.Now()
	if q.Status == StatusOpen && !now.Before(q.ExpiresAt) {
		q.Status = StatusExpired
	}
	if exception.Valid {
		e.ID, e.State = exception.String, stateAt(now, e.ExpiresAt, e.RevokedAt)
		q.Exception = &e
	}
	err = json.Unmarshal(scope, &q.Scope)
	return q, err
}

// Request returns the request with this id, or the one whose exception has it.
// Whether its subject may see it is the caller's to check.
func (r *Reader) Request(ctx context.Context, workspace, id string) (Request, error) {
	q, err := r.scanRequest(r.row(ctx, selectRequests+" WHERE (id = $2 OR exception_id = $2) AND workspace = $1", workspace, fold(id)))
	return q, missing(err, "request", id)
}

// A RequestFilter selects requests; its zero fields match anything.
type RequestFilter struct {
	Workspace   string // required
	Environment string
	Subject     string
	Status      RequestStatus
	Limit       int
}

// Requests lists requests, newest first.
func (r *Reader) Requests(ctx context.Context, f RequestFilter) ([]Request, error) {
	var where conditions
	where.add("workspace = ?", f.Workspace)
	where.match("environment = ?", f.Environment)
	where.match("subject = ?", f.Subject)
	switch f.Status {
	case StatusOpen:
		where.add("status = 'open' AND expires_at > ?", millis(r.Now()))
	case StatusExpired:
		where.add("status = 'open' AND expires_at <= ?", millis(r.Now()))
	default:
		where.match("status = ?", string(f.Status))
	}
	query := selectRequests + where.String() + " ORDER BY created_at DESC, id DESC"
	if f.Limit > 0 {
		query += " LIMIT " + strconv.Itoa(f.Limit)
	}
	return list(ctx, r, r.scanRequest, query, where.args...)
}

// SubmitRequest opens a request. If its subject has one open with the same scope, that
// one is returned instead, with q's fresher eligibility and note, and again is true.
func (s *Store) SubmitRequest(ctx context.Context, q Request) (stored Request, again bool, err error) {
	err = s.Update(ctx, q.Workspace, func(tx *Tx) error {
		open, err := tx.Requests(ctx, RequestFilter{Workspace: q.Workspace, Environment: q.Environment, Subject: q.Subject, Status: StatusOpen})
		if err != nil {
			return err
		}
		for _, earlier := range open {
			if earlier.Scope.EqualFold(q.Scope) {
				stored, again = earlier, true
				stored.Grantable, stored.Reason = q.Grantable, storable(q.Reason)
				if q.Note != "" && tx.Workspace.StoreNotes {
					stored.Note = storable(q.Note)
				}
				return tx.exec(ctx, "UPDATE requests SET grantable = $2, reason = $3, note = $4 WHERE id = $1", stored.ID, stored.Grantable, stored.Reason, stored.Note)
			}
		}
		if len(open) >= MaxOpenRequests {
			return ErrRequestLimit
		}
		stored, err = tx.addRequest(ctx, q)
		return err
	})
	return stored, again, err
}

func (tx *Tx) addRequest(ctx context.Context, q Request) (Request, error) {
	q.ID, q.Status, q.CreatedAt = NewID(), StatusOpen, tx.Now()
	q.ExpiresAt, q.Reason, q.Note = q.CreatedAt.Add(RequestLifetime), storable(q.Reason), storable(q.Note)
	if !tx.Workspace.StoreNotes {
		q.Note = ""
	}
	scope, err := json.Marshal(q.Scope)
	if err != nil {
		return q, err
	}
	err = tx.exec(ctx, "INSERT INTO requests ("+requestColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)",
		q.ID, q.Workspace, q.Environment, q.Subject, q.Actor, string(scope), q.Authorization, q.PurposeCategory,
		q.Grantable, q.Reason, q.Note, string(q.Status), millis(q.CreatedAt), millis(q.ExpiresAt))
	if err != nil {
		return q, err
	}
	return q, tx.logRequest(ctx, &q, q.Actor, "request_opened", "")
}

func (tx *Tx) logRequest(ctx context.Context, q *Request, by, did, detail string) error {
	return tx.Log(ctx, Action{Actor: by, Environment: q.Environment, Outcome: did, Target: q.ID, Detail: detail, Assets: []Asset{q.Scope.Asset}})
}

// describe says where a request stands, for someone who came too late.
func (q *Request) describe() string {
	switch {
	case q.Resolution != "":
		return fmt.Sprintf("was already resolved (%s) by %s", q.Resolution, q.ResolvedBy)
	case q.Status == StatusWithdrawn:
		return "was already withdrawn by " + q.ResolvedBy
	}
	return "has expired"
}
