// Package tool takes every tool call down one path: rate limit, scope, strict
// input, metering, the handler, a checked output, and the ledger.
package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool/schema"
)

// The scopes of the nine tools.
const (
	ScopeRead    = "read"
	ScopeRequest = "request"
)

// ScopeQuery is that of the tools that describe tables, and check and run queries.
const ScopeQuery = "query"

// The scopes of the authoring tools. None implies another.
const (
	ScopeAgentRead           = "agent.read"
	ScopeAgentTest           = "agent.test"
	ScopeAgentDraft          = "agent.draft"
	ScopeAgentRequestPublish = "agent.request_publish"
)

// Scopes lists what a credential can be given.
func Scopes() []string {
	return []string{ScopeRead, ScopeRequest, ScopeQuery, ScopeAgentRead, ScopeAgentTest, ScopeAgentDraft, ScopeAgentRequestPublish}
}

// CheckLocalScopes refuses the scopes that need a server's credential.
func CheckLocalScopes(scopes []string) error {
	for _, scope := range scopes {
		if scope != ScopeRead && scope != ScopeRequest && scope != ScopeQuery {
			return fmt.Errorf("there is no scope %q over stdio: use %s, %s or %s", scope, ScopeRead, ScopeRequest, ScopeQuery)
		}
	}
	return nil
}

// A Caller is who a credential stands for. No argument of a call can change it.
type Caller struct {
	store.EnvironmentRef
	// Subject owns records and requests, and is what is rate-limited and metered.
	Subject string
	// Kind says what sort of credential it is, such as "token", and Name is for people.
	Kind, Name string
	Role       string
	// Purpose, if set, is the only one that the caller's calls may have.
	Purpose string
	// Attributes are what a row filter reads as {caller.NAME}.
	Attributes store.Attributes
	// Person is set when an OpenID Connect provider vouches for the caller.
	Person *ledger.Person
	Scopes []string
	// Rate is in calls a minute; 0 is no limit.
	Rate int
	// PublicationID is the environment's publication, if that was read along with the credential.
	PublicationID string
}

// HasScope reports whether the caller holds a scope.
func (c *Caller) HasScope(scope string) bool { return slices.Contains(c.Scopes, scope) }

// EffectivePurpose returns the purpose to judge a call for, given the one that it declares, if any.
func (c *Caller) EffectivePurpose(declared string) (string, error) {
	if c.Purpose != "" && declared != "" && declared != c.Purpose {
		return "", &Error{Code: InvalidParameters, Message: "The credential is pinned to another purpose. Leave purpose_key out."}
	}
	return cmp.Or(c.Purpose, declared), nil
}

// Owns reports whether something of a place and a subject is the caller's to see.
func (c *Caller) Owns(place store.EnvironmentRef, subject string) bool {
	return place == c.EnvironmentRef && subject == c.Subject
}

// A Call is what a handler works with.
type Call struct {
	*Caller
	Store        *store.Store
	Publications *release.Cache
	// Published is the one publication that answers this call.
	Published *release.Compiled
	Now       time.Time
	// PublicURL is where the server is reached, without a last slash. It is empty over stdio.
	PublicURL string
	// Record, if a Recorded tool sets it, is on disk before the answer leaves.
	Record *ledger.Record

	charge    store.ToolCall
	committed bool
}

// Commit meters the call and puts its Record on disk, once. A Recorded tool calls it before it acts on its decision.
func (c *Call) Commit(ctx context.Context) error {
	if c.committed {
		return nil
	}
	c.committed = true
	return c.Store.RecordCall(ctx, c.Workspace, c.charge, c.Record)
}

// A Spec describes a tool.
type Spec struct {
	Name, Title, Description string
	Scope                    string
	// Writes is set for a tool that changes something, which a repeat must not change twice.
	Writes bool
	// Recorded tools are metered in the commit of their record. They must do nothing before Call.Commit but decide.
	Recorded bool
	// Place, if set, is the only one whose callers are offered the tool.
	Place *store.EnvironmentRef
	// Outputs holds a value of each struct type that the tool answers with.
	Outputs []any
	// Envelope, if set, turns a failure into one of Outputs. Otherwise failures are text only.
	Envelope func(*Error) any
}

// A Tool is a Spec and its handler.
type Tool struct {
	Spec
	// The schemas wait until they are needed, which keeps every command's start quick.
	input  func() *jsonschema.Schema
	output func() *schema.Output
	bind   func(arguments jsontext.Value) (handler, error)
}

func (t *Tool) serves(caller *Caller) bool {
	return t.Place == nil || *t.Place == caller.EnvironmentRef
}

type handler func(context.Context, *Call) (any, error)

// New makes a tool whose input is an In, as package schema reads it. AsError gives handle's errors their codes.
func New[In any](spec Spec, handle func(context.Context, *Call, *In) (any, error)) *Tool {
	input := sync.OnceValue(schema.NewInput[In])
	return &Tool{
		Spec:   spec,
		input:  func() *jsonschema.Schema { return input().Schema },
		output: sync.OnceValue(func() *schema.Output { return schema.NewOutput(spec.Outputs...) }),
		bind: func(arguments jsontext.Value) (handler, error) {
			in, err := input().Decode(arguments)
			return func(ctx context.Context, call *Call) (any, error) { return handle(ctx, call, in) }, err
		},
	}
}

// Schemas returns the schemas to advertise.
func (t *Tool) Schemas() (input, output *jsonschema.Schema) { return t.input(), t.output().Schema }
