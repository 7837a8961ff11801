package tool

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/store"
)

// A Code is one of the contract's failures. It is an error with a fixed message.
type Code string

// The codes.
const (
	Unauthorized              Code = "unauthorized"
	AuthUnavailable           Code = "auth_unavailable"
	RateLimited               Code = "rate_limited"
	NotSupported              Code = "not_supported"
	AssetNotFound             Code = "asset_not_found"
	InvalidParameters         Code = "invalid_parameters"
	InsufficientScope         Code = "insufficient_scope"
	CursorExpired             Code = "cursor_expired"
	ReadFailed                Code = "read_failed"
	QueryParseFailed          Code = "query_parse_failed"
	QueryUnresolvedIdentifier Code = "query_unresolved_identifier"
	OutputValidationFailed    Code = "output_validation_failed"
	QuotaExceeded             Code = "quota_exceeded"
	InternalError             Code = "internal_error"
)

// The codes of run_query.
const (
	QueryFailed          Code = "query_failed"
	QueryTimeout         Code = "query_timeout"
	QueryCancelled       Code = "query_cancelled"
	WarehouseBusy        Code = "warehouse_busy"
	WarehouseUnavailable Code = "warehouse_unavailable"
)

var messages = map[Code]string{
	Unauthorized:              "The bearer token is missing, unknown, expired or revoked.",
	AuthUnavailable:           "The token could not be checked. Try again shortly.",
	RateLimited:               "Too many calls. Wait, then try again.",
	NotSupported:              "This form of the call is not supported. Name an asset.",
	AssetNotFound:             "No such asset or id is visible to this caller. discover_context lists the governed assets.",
	InvalidParameters:         "The arguments do not fit the tool's input schema, or name an unknown purpose.",
	InsufficientScope:         "The token lacks the scope that this tool needs.",
	CursorExpired:             "The cursor does not belong to the current publication. Start again without it.",
	ReadFailed:                "The governance state could not be read or written. Do not go ahead; try again shortly.",
	QueryParseFailed:          "The SQL could not be parsed, or it hides what it reads. Do not run it; rewrite it as plain SQL.",
	QueryUnresolvedIdentifier: "The SQL names a table or column that the catalog lacks, or that is ambiguous. Check and qualify its names.",
	OutputValidationFailed:    "The answer did not fit its schema, and was withheld.",
	QuotaExceeded:             "The workspace has used up its calls for this month.",
	InternalError:             "The server failed. Do not go ahead.",
	QueryFailed:               "The database could not run the query.",
	QueryTimeout:              "The query took too long, and was stopped. Ask for less.",
	QueryCancelled:            "The query was cancelled.",
	WarehouseBusy:             "Too many queries are running. Try again shortly.",
	WarehouseUnavailable:      "The database is not available.",
}

func (c Code) Error() string { return messages[c] }

// An Error is why a call failed. Only Code and Message reach the caller.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Cause is logged when the fault is the server's. Otherwise it may quote the input.
	Cause error `json:"-"`
	// Scope goes with InsufficientScope, and RetryAfter with RateLimited.
	Scope      string        `json:"-"`
	RetryAfter time.Duration `json:"-"`
}

// Wrap returns the code's error with a cause, which may be nil.
func (c Code) Wrap(cause error) *Error { return &Error{Code: c, Message: c.Error(), Cause: cause} }

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Cause }

// JSON returns the error as it travels: {"error":{"code":...,"message":...}}.
func (e *Error) JSON() []byte {
	data, _ := json.Marshal(map[string]*Error{"error": e}) // two strings always encode
	return data
}

// AsError gives any error its code. What it does not know is the store's failure.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	code, ok := errors.AsType[Code](err)
	switch {
	case ok:
	case errors.Is(err, store.ErrQuota):
		code = QuotaExceeded
	case errors.Is(err, store.ErrNotFound), errors.Is(err, evaluator.ErrAssetNotFound):
		code = AssetNotFound
	case errors.Is(err, evaluator.ErrInvalidContext):
		code = InvalidParameters
	default:
		code = ReadFailed
	}
	return code.Wrap(err)
}

// ours reports whether the fault is the server's.
func (e *Error) ours() bool {
	return e.Code == ReadFailed || e.Code == OutputValidationFailed || e.Code == InternalError || e.Code == WarehouseUnavailable
}
