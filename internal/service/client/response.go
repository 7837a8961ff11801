package client

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// A response is one that the bridge words itself.
type response struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Result  *toolError     `json:"result,omitzero"`
	Error   *fault         `json:"error,omitzero"`
}

type fault struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

type toolError struct {
	Content    []text         `json:"content"`
	Structured jsontext.Value `json:"structuredContent,omitzero"`
	IsError    bool           `json:"isError"`
	ResultType mcp.ResultType `json:"resultType,omitzero"`
}

type text struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// refusal turns what HTTP says with a status, such as a missing scope, into the tool error that stdio has for it.
func (h *head) refusal(body jsontext.Value, envelope bool) []byte {
	result := &toolError{Content: []text{{"text", string(body)}}, IsError: true}
	if envelope {
		result.Structured = body
	}
	if mcp.IsModernProtocol(h.Params.Meta.Version) {
		result.ResultType = mcp.ResultTypeComplete
	}
	return encode(response{JSONRPC: mcp.JSONRPC_VERSION, ID: h.ID, Result: result})
}

func encode(r response) []byte {
	data, _ := json.Marshal(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) // its raw parts were read as JSON
	return data
}
