package tool

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

// A Dispatcher is a set of tools over one store. Set its fields before the first call.
type Dispatcher struct {
	Store        *store.Store
	Publications *release.Cache
	Log          *slog.Logger
	// PublicationFor finds the publication for a call.
	PublicationFor func(context.Context, *Caller) (*release.Compiled, error)
	// Observe, if set, is told of each call: "ok" or its error's code, and its record if it has one.
	Observe   func(tool, outcome string, record *ledger.Record, took time.Duration)
	PublicURL string

	tools   []*Tool
	byName  map[string]*Tool
	limiter limiter
}

// NewDispatcher returns a box that answers from each caller's environment.
func NewDispatcher(db *store.Store, log *slog.Logger, tools []*Tool) *Dispatcher {
	b := &Dispatcher{Store: db, Publications: release.NewCache(db), Log: log, tools: tools, byName: map[string]*Tool{}}
	b.PublicationFor = b.published
	b.limiter.buckets = map[string]*rate.Limiter{}
	for _, t := range tools {
		b.byName[t.Name], b.byName[strings.ReplaceAll(t.Name, "_", "-")] = t, t
	}
	return b
}

func (b *Dispatcher) published(ctx context.Context, caller *Caller) (*release.Compiled, error) {
	if caller.PublicationID != "" {
		return b.Publications.Get(ctx, caller.Workspace, caller.PublicationID)
	}
	return b.Publications.Current(ctx, caller.EnvironmentRef)
}

// Find returns the tool with a name or its hyphenated alias, or nil.
func (b *Dispatcher) Find(name string) *Tool { return b.byName[name] }

// List returns the tools that a caller may use, in a fixed order.
func (b *Dispatcher) List(caller *Caller) []*Tool {
	var tools []*Tool
	for _, t := range b.tools {
		if caller.HasScope(t.Scope) && t.serves(caller) {
			tools = append(tools, t)
		}
	}
	return tools
}

// A Result is an answer or a failure. A failure has Output only in its tool's envelope.
type Result struct {
	Output jsontext.Value
	Err    *Error
}

// Call runs a tool. It logs nothing of the arguments.
func (b *Dispatcher) Call(ctx context.Context, caller *Caller, t *Tool, arguments jsontext.Value) Result {
	callsUnderWay.Add(1)
	defer callsUnderWay.Add(-1)
	start := time.Now()
	call := &Call{Caller: caller, Store: b.Store, Publications: b.Publications, Now: b.Store.Now(), PublicURL: b.PublicURL}
	output, err := b.call(ctx, call, t, arguments)
	result := Result{Output: output}
	outcome := "ok"
	level := slog.LevelInfo
	attrs := []slog.Attr{slog.String("tool", t.Name), slog.String("workspace", caller.Workspace), slog.String("subject", caller.Subject)}
	if err != nil {
		result = t.fail(AsError(err))
		outcome = string(result.Err.Code)
		call.Record = nil // no answer was given
		if result.Err.ours() && ctx.Err() == nil {
			level = slog.LevelError
			attrs = append(attrs, slog.Any("error", result.Err.Cause))
		}
	}
	if r := call.Record; r != nil {
		attrs = append(attrs, slog.String("verdict", r.Outcome), slog.String("result", string(r.Result)), slog.String("record", r.ID))
	}
	took := time.Since(start)
	b.Log.LogAttrs(ctx, level, "call", append(attrs, slog.String("outcome", outcome), slog.Float64("ms", float64(took.Microseconds())/1000))...)
	if b.Observe != nil {
		b.Observe(t.Name, outcome, call.Record, took)
	}
	EndStage()
	return result
}

func (t *Tool) fail(e *Error) Result {
	result := Result{Err: e}
	if t.Envelope != nil {
		result.Output, _ = t.output().Encode(t.Envelope(e)) // one that breaks its schema goes as text
	}
	return result
}

func (b *Dispatcher) call(ctx context.Context, call *Call, t *Tool, arguments jsontext.Value) (jsontext.Value, error) {
	caller := call.Caller
	if wait := b.limiter.wait(caller, time.Now()); wait > 0 {
		return nil, &Error{Code: RateLimited, Message: RateLimited.Error(), RetryAfter: wait}
	}
	if !caller.HasScope(t.Scope) {
		return nil, &Error{Code: InsufficientScope, Message: InsufficientScope.Error(), Scope: t.Scope}
	}
	if !t.serves(caller) {
		return nil, &Error{Code: NotSupported, Message: "This tool does not serve the credential's workspace and environment."}
	}
	if len(arguments) == 0 || arguments.Kind() == 'n' { // clients in Go write a nil map as null
		arguments = jsontext.Value("{}")
	}
	handle, err := t.bind(arguments)
	if err != nil {
		return nil, InvalidParameters.Wrap(err)
	}
	call.charge = store.ToolCall{Subject: caller.Subject, Actor: caller.Name, Tool: t.Name}
	if !t.Recorded {
		if err := call.Commit(ctx); err != nil {
			return nil, err
		}
		return b.run(ctx, t, call, handle)
	}
	// One commit both meters and records. Nothing that was read leaves unless it succeeds.
	output, err := b.run(ctx, t, call, handle)
	if err != nil && !call.committed {
		call.Record = nil
		if AsError(err).Code == InvalidParameters { // a purpose that the publication does not know
			return nil, err
		}
	}
	EndStage()
	if err := call.Commit(ctx); err != nil {
		return nil, err
	}
	return output, err
}

func (b *Dispatcher) run(ctx context.Context, t *Tool, call *Call, handle handler) (output jsontext.Value, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			if _, safe := fault.(runtime.Error); !safe { // any other value could hold SQL
				fault = fmt.Sprintf("%T", fault)
			}
			output = nil
			err = InternalError.Wrap(fmt.Errorf("panic: %v\n%s", fault, debug.Stack()))
		}
	}()
	call.Published, err = b.PublicationFor(ctx, call.Caller)
	if err != nil {
		return nil, ReadFailed.Wrap(err)
	}
	EndStage()
	answer, err := handle(ctx, call)
	EndStage()
	if err != nil {
		return nil, err
	}
	output, err = t.output().Encode(answer)
	if err != nil {
		return nil, OutputValidationFailed.Wrap(err)
	}
	return output, nil
}
