// Package rpc speaks MCP, in both its eras, for a box of tools. It keeps no session.
//
// The protocol's types, versions and header rules are mcp-go's. Its server package is not
// linked: that compiles five JSON Schema drafts at the start of every command, check included.
package rpc

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/govlint/govlint/internal/base/version"
	"github.com/govlint/govlint/internal/service/tool"
)

// The limits of one HTTP body or stdio line, and of the messages in it.
const (
	MaxMessage = 1 << 20
	maxBatch   = 32
)

// listTTL is how long, in milliseconds, a client may keep the list of tools.
const listTTL = 300_000

// A Handler answers MCP messages.
type Handler struct {
	Tools *tool.Dispatcher
	// Instructions tell a model how a caller's tools fit together.
	Instructions func(*tool.Caller) string

	queries inFlight
}

// A Reply is the answer to one message or batch.
type Reply struct {
	// Body is nil when no answer is due.
	Body   []byte
	Status int
	// ToolError is set when the one message was a tool call that failed.
	ToolError *tool.Error
	// Envelope is that failure in its tool's own shape, if it has one.
	Envelope []byte
}

// Handle answers a message. header is nil over stdio.
func (h *Handler) Handle(ctx context.Context, caller *tool.Caller, header http.Header, data []byte) Reply {
	var batch []jsontext.Value
	if jsontext.Value(data).Kind() != '[' || json.Unmarshal(data, &batch, lenient) != nil {
		return h.one(ctx, caller, header, data)
	}
	if len(batch) == 0 || len(batch) > maxBatch || header.Get(mcp.HeaderProtocolVersion) > mcp.ProtocolVersion20250326 {
		return InvalidRequest(http.StatusBadRequest, "a batch holds 1 to 32 messages, and needs protocol version 2025-03-26")
	}
	body := []byte{'['}
	for _, message := range batch {
		if reply := h.one(ctx, caller, header, message); reply.Body != nil {
			body = append(append(body, reply.Body...), ',')
		}
	}
	if len(body) == 1 {
		return Reply{Status: http.StatusAccepted}
	}
	body[len(body)-1] = ']'
	return Reply{Body: body, Status: http.StatusOK}
}

// InvalidRequest answers a message that was not read.
func InvalidRequest(status int, why string) Reply {
	return reply(status, nil, "error", fault(mcp.INVALID_REQUEST, why))
}

// reply encodes mcp-go's types, whose tags are those of the standard library.
func reply(status int, id jsontext.Value, member string, value any) Reply {
	data, err := stdjson.Marshal(value)
	if err != nil {
		return reply(http.StatusInternalServerError, id, "error", fault(mcp.INTERNAL_ERROR, tool.InternalError.Error()))
	}
	return Reply{Body: append(append(frame(nil, id, member), data...), '}'), Status: status}
}

func (h *Handler) one(ctx context.Context, caller *tool.Caller, header http.Header, data []byte) Reply {
	r, problem := parse(data)
	var modern bool
	switch {
	case problem != nil:
	case r.Method == "": // a response, though nothing is ever asked of a client
		return Reply{Status: http.StatusAccepted}
	default:
		modern, problem = era(r, header)
		if r.ID == nil && (problem == nil || header == nil) {
			if r.Method == methodCancelled {
				h.queries.cancel(requestKey(caller, r.Params.RequestID))
			}
			return Reply{Status: http.StatusAccepted}
		}
	}
	if problem != nil {
		return reply(http.StatusBadRequest, r.ID, "error", problem)
	}
	// The older era sends every JSON-RPC error with 200.
	badParams := http.StatusOK
	unknown := http.StatusOK
	if modern {
		badParams = http.StatusBadRequest
		unknown = http.StatusNotFound
	}
	switch {
	case r.Method == mcp.MethodToolsCall:
		if t := h.Tools.Find(r.Params.Name); t != nil {
			if runsQuery(r) {
				var done func()
				ctx, done = h.queries.start(ctx, requestKey(caller, r.ID))
				defer done()
			}
			return called(r.ID, h.Tools.Call(ctx, caller, t, r.Params.Arguments), modern)
		}
		return reply(badParams, r.ID, "error", fault(mcp.INVALID_PARAMS, "unknown tool"))
	case r.Method == mcp.MethodPromptsGet, r.Method == mcp.MethodResourcesRead:
		return reply(badParams, r.ID, "error", fault(mcp.INVALID_PARAMS, "there are no prompts or resources"))
	case r.Method == mcp.MethodToolsList && r.Params.Cursor != "":
		return reply(badParams, r.ID, "error", fault(mcp.INVALID_PARAMS, "unknown cursor: the list has one page"))
	}
	if result := h.describe(caller, r, modern); result != nil {
		return reply(http.StatusOK, r.ID, "result", result)
	}
	return reply(unknown, r.ID, "error", fault(mcp.METHOD_NOT_FOUND, "unknown method"))
}

// era says which era a request belongs to, and holds it to that era's rules.
func era(r *request, header http.Header) (modern bool, problem *mcp.JSONRPCErrorDetails) {
	declared := r.Params.Meta.Version
	sent := header.Get(mcp.HeaderProtocolVersion)
	unsupported := func(version string) *mcp.JSONRPCErrorDetails {
		return new(mcp.UnsupportedProtocolVersionError{Version: version, Supported: mcp.ValidProtocolVersions}.JSONRPCError().Error)
	}
	switch {
	case declared == "" && sent != "" && !mcp.IsValidProtocolVersion(sent) && r.Method != mcp.MethodInitialize:
		return false, unsupported(sent)
	case !mcp.IsModernProtocol(sent) && !mcp.IsModernProtocol(declared) && (declared == "" || mcp.IsValidProtocolVersion(declared)):
		return false, nil
	case r.ID == nil: // a notification has no _meta of this kind
		return true, nil
	case declared == "":
		return true, fault(mcp.INVALID_PARAMS, "_meta lacks "+mcp.MetaKeyProtocolVersion)
	case header != nil && sent != declared:
		return true, fault(mcp.HEADER_MISMATCH, "the "+mcp.HeaderProtocolVersion+" header does not match _meta")
	case !mcp.IsValidProtocolVersion(declared):
		return true, unsupported(declared)
	case r.Params.Meta.Capabilities.Kind() != '{':
		return true, fault(mcp.INVALID_PARAMS, "_meta lacks "+mcp.MetaKeyClientCapabilities)
	case header != nil && mcp.ValidateStandardHeadersFunc(header.Get, declared, r.Method, func() (string, bool) { return cmp.Or(r.Params.Name, r.Params.URI), true }) != nil:
		return true, fault(mcp.HEADER_MISMATCH, "the "+mcp.HeaderMethod+" and "+mcp.HeaderName+" headers must match the body")
	}
	return true, nil
}

// describe answers the methods that speak of the server. It returns nil for any other.
func (h *Handler) describe(caller *tool.Caller, r *request, modern bool) any {
	info := mcp.Implementation{Name: "govlint", Version: version.String()}
	// Some hosts ask for prompts and resources whatever is declared, so both are offered, empty.
	var capabilities mcp.ServerCapabilities
	_ = stdjson.Unmarshal([]byte(`{"tools":{},"prompts":{},"resources":{}}`), &capabilities) // their types have no names
	var cacheable mcp.CacheableResult
	if modern {
		cacheable.SetResultType(mcp.ResultTypeComplete)
		cacheable.SetCacheHints(listTTL, mcp.CacheScopePrivate) // scopes decide the list
		cacheable.EnsureResultMeta().SetServerInfo(info)
	}
	page := mcp.PaginatedResult{CacheableResult: cacheable}
	switch {
	case r.Method == mcp.MethodPromptsList:
		return mcp.ListPromptsResult{PaginatedResult: page, Prompts: []mcp.Prompt{}}
	case r.Method == mcp.MethodResourcesList:
		return mcp.ListResourcesResult{PaginatedResult: page, Resources: []mcp.Resource{}}
	case r.Method == mcp.MethodResourcesTemplatesList:
		return mcp.ListResourceTemplatesResult{PaginatedResult: page, ResourceTemplates: []mcp.ResourceTemplate{}}
	case r.Method == mcp.MethodToolsList:
		list := mcp.ListToolsResult{PaginatedResult: page, Tools: []mcp.Tool{}}
		for _, t := range h.Tools.List(caller) {
			list.Tools = append(list.Tools, advertise(t))
		}
		return list
	case r.Method == mcp.MethodServerDiscover && modern:
		return mcp.DiscoverResult{CacheableResult: cacheable, SupportedVersions: mcp.ValidProtocolVersions, Capabilities: capabilities, Instructions: h.Instructions(caller)}
	case r.Method == mcp.MethodInitialize && !modern:
		return mcp.InitializeResult{ProtocolVersion: mcp.NegotiateLegacyVersion(r.Params.Version), Capabilities: capabilities, ServerInfo: info, Instructions: h.Instructions(caller)}
	case r.Method == mcp.MethodPing && !modern:
		return mcp.EmptyResult{}
	}
	return nil
}

func advertise(t *tool.Tool) mcp.Tool {
	in, out := t.Schemas()
	// A derived schema always encodes, and the tests list every tool.
	input, _ := stdjson.Marshal(in)
	output, _ := stdjson.Marshal(out)
	hints := mcp.ToolAnnotation{ReadOnlyHint: new(!t.Writes)}
	if t.Writes {
		hints.DestructiveHint = new(false)
		hints.IdempotentHint = new(true)
	}
	return mcp.Tool{Name: t.Name, Title: t.Title, Description: t.Description, RawInputSchema: input, RawOutputSchema: output, Annotations: hints}
}

// called frames a tool's result around its JSON, which is not parsed or encoded again.
func called(id jsontext.Value, result tool.Result, modern bool) Reply {
	text := []byte(result.Output)
	if text == nil {
		text = result.Err.JSON()
	}
	body := frame(make([]byte, 0, len(text)*9/4+256), id, "result")
	body, _ = jsontext.AppendQuote(append(body, `{"content":[{"type":"text","text":`...), text) // it is UTF-8
	body = append(body, "}]"...)
	if result.Output != nil {
		body = append(append(body, `,"structuredContent":`...), result.Output...)
	}
	if result.Err != nil {
		body = append(body, `,"isError":true`...)
	}
	if modern {
		body = append(body, `,"resultType":"complete"`...)
	}
	return Reply{Body: append(body, "}}"...), Status: http.StatusOK, ToolError: result.Err, Envelope: result.Output}
}
