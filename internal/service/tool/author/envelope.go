// Package author holds the tools with which an agent drafts, tests and proposes
// policies. None of them publishes: only package approval does, for a steward.
package author

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

const schemaVersion = "1"

type success[T any] struct {
	OK      bool   `json:"ok"`
	Data    *T     `json:"data,omitzero" required:"true"`
	Version string `json:"schema_version"`
}

type failure struct {
	OK      bool    `json:"ok"`
	Error   problem `json:"error"`
	Version string  `json:"schema_version"`
}

type problem struct {
	Code    tool.Code `json:"code"`
	Message string    `json:"message"`
}

// The codes of failures.
const (
	forbiddenScope      tool.Code = "FORBIDDEN_SCOPE"
	validationError     tool.Code = "VALIDATION_ERROR"
	notFound            tool.Code = "NOT_FOUND"
	notAuthor           tool.Code = "NOT_AUTHOR"
	draftClosed         tool.Code = "DRAFT_CLOSED"
	revisionConflict    tool.Code = "REVISION_CONFLICT"
	idempotencyConflict tool.Code = "IDEMPOTENCY_CONFLICT"
	payloadTooLarge     tool.Code = "PAYLOAD_TOO_LARGE"
	notReady            tool.Code = "NOT_READY"
	actionExpired       tool.Code = "PREPARED_ACTION_EXPIRED"
	actionStale         tool.Code = "PREPARED_ACTION_STALE"
	outcomeUnknown      tool.Code = "OUTCOME_UNKNOWN"
	unavailable         tool.Code = "UNAVAILABLE"
)

func refuse(code tool.Code, format string, args ...any) error {
	return &tool.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// errCommit marks a write whose commit failed, and which may have happened all the same.
var errCommit = errors.New("commit")

// A spec describes an authoring tool.
type spec struct {
	name, title, scope, description string
	writes                          bool
	// takesSQL keeps the reason for a refused input, which may quote it, out of the answer.
	takesSQL bool
}

func define[In, Out any](s spec, handle func(context.Context, *tool.Call, *In) (*Out, error)) *tool.Tool {
	return tool.New(tool.Spec{
		Name: s.name, Title: s.title, Scope: s.scope, Description: s.description, Writes: s.writes,
		Outputs:  []any{success[Out]{}, failure{}},
		Envelope: func(e *tool.Error) any { return failure{Error: s.explain(e), Version: schemaVersion} },
	}, func(ctx context.Context, call *tool.Call, in *In) (any, error) {
		out, err := handle(ctx, call, in)
		return success[Out]{true, out, schemaVersion}, err
	})
}

// explain gives the failures that all tools share their names in the envelope.
func (s spec) explain(e *tool.Error) problem {
	switch {
	case e.Code == tool.InsufficientScope:
		return problem{forbiddenScope, "This tool needs the scope " + e.Scope + "."}
	case e.Code == tool.InvalidParameters && errors.Is(e, evaluator.ErrInvalidContext), e.Code == tool.InvalidParameters && !s.takesSQL && e.Cause != nil:
		return problem{validationError, "The arguments do not fit: " + prose.Clip(strings.TrimPrefix(e.Cause.Error(), "validating root: "), 400)}
	case e.Code == tool.InvalidParameters:
		return problem{validationError, "The arguments do not fit the tool's input schema."}
	case errors.Is(e, store.ErrNotFound):
		return problem{notFound, "No such id or name is in this credential's environment. list_policies lists policies and drafts."}
	case errors.Is(e, errCommit):
		return problem{outcomeUnknown, "The change may or may not have been stored. Repeat this call with the same idempotency_key."}
	case e.Code == tool.ReadFailed:
		return problem{unavailable, "The state could not be read or written, and nothing was changed. Try again shortly."}
	}
	return problem{tool.Code(strings.ToUpper(string(e.Code))), e.Message}
}

// none is the input of a tool that takes nothing.
type none struct{}
