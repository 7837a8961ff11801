package rpc

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/govlint/govlint/internal/service/tool"
)

const methodCancelled mcp.MCPMethod = "notifications/cancelled"

// runsQuery reports whether a request is a call of the one tool that can take long.
func runsQuery(r *request) bool {
	return r.Method == mcp.MethodToolsCall && r.ID != nil && strings.ReplaceAll(r.Params.Name, "-", "_") == "run_query"
}

// A key names a request among those of all callers.
type key struct{ workspace, subject, id string }

// requestKey takes a nil caller where there is only one.
func requestKey(caller *tool.Caller, id jsontext.Value) key {
	if caller == nil {
		return key{id: string(id)}
	}
	return key{caller.Workspace, caller.Subject, string(id)}
}

// inFlight holds the requests that can be cancelled.
type inFlight struct {
	mu      sync.Mutex
	cancels map[key][]*context.CancelFunc
}

// start returns a request's context, and what to call once it is answered.
func (f *inFlight) start(ctx context.Context, k key) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.cancels == nil {
		f.cancels = map[key][]*context.CancelFunc{}
	}
	f.cancels[k] = append(f.cancels[k], &cancel)
	return ctx, func() {
		cancel()
		f.mu.Lock()
		defer f.mu.Unlock()
		f.cancels[k] = slices.DeleteFunc(f.cancels[k], func(other *context.CancelFunc) bool { return other == &cancel })
		if len(f.cancels[k]) == 0 {
			delete(f.cancels, k)
		}
	}
}

// cancel ends a request, and reports whether it did. Clients that share a credential can
// use the same id at once. Neither is cancelled then, since it is not known whose is meant.
func (f *inFlight) cancel(k key) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.cancels[k]) != 1 {
		return false
	}
	(*f.cancels[k][0])()
	return true
}
