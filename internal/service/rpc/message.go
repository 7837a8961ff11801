package rpc

import (
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// A request is any message from a client, with the parameters of every method that is served.
type request struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  mcp.MCPMethod  `json:"method"`
	Result  jsontext.Value `json:"result"`
	Error   jsontext.Value `json:"error"`
	Params  struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
		RequestID jsontext.Value `json:"requestId"`
		Cursor    string         `json:"cursor"`
		URI       string         `json:"uri"`
		Version   string         `json:"protocolVersion"`
		Meta      struct {
			Version      string         `json:"io.modelcontextprotocol/protocolVersion"`
			Capabilities jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities"`
		} `json:"_meta"`
	} `json:"params"`
}

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func fault(code int, message string) *mcp.JSONRPCErrorDetails {
	return &mcp.JSONRPCErrorDetails{Code: code, Message: message}
}

// parse reads one message. After a fault, the request still has its id if one could be read.
func parse(data []byte) (*request, *mcp.JSONRPCErrorDetails) {
	r := new(request)
	err := json.Unmarshal(data, r)
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok && strings.HasPrefix(string(e.JSONPointer), "/params/arguments/") {
		// A repeated key or bad UTF-8 among the arguments is for the tool to refuse, in its turn.
		r = new(request)
		err = json.Unmarshal(data, r, lenient)
		r.Params.Arguments = jsontext.Value("false")
	}
	if err != nil {
		return diagnose(data, err)
	}
	if r.ID != nil && !ValidID(r.ID) && r.Method != "" {
		return new(request), fault(mcp.INVALID_REQUEST, "the id must be a string or an integer")
	}
	if r.JSONRPC != mcp.JSONRPC_VERSION || r.Method == "" && r.Result == nil && r.Error == nil {
		return r, fault(mcp.INVALID_REQUEST, "not a JSON-RPC 2.0 request")
	}
	return r, nil
}

func diagnose(data []byte, err error) (*request, *mcp.JSONRPCErrorDetails) {
	if !jsontext.Value(data).IsValid(lenient) {
		return new(request), fault(mcp.PARSE_ERROR, "the message is not JSON")
	}
	var head struct {
		ID jsontext.Value `json:"id"`
	}
	_ = json.Unmarshal(data, &head, lenient) // the reply has an id only if this finds one
	r := &request{ID: head.ID}
	if e, ok := errors.AsType[*json.SemanticError](err); ok && strings.HasPrefix(string(e.JSONPointer), "/params") {
		return r, fault(mcp.INVALID_PARAMS, "a parameter has the wrong type")
	}
	return r, fault(mcp.INVALID_REQUEST, "not a JSON-RPC 2.0 request")
}

// ValidID reports whether id is one that MCP allows: a string or an integer.
func ValidID(id jsontext.Value) bool {
	if id.Kind() == '"' {
		return id.IsValid()
	}
	n, err := strconv.ParseFloat(string(id), 64)
	return err == nil && n == float64(int64(n))
}

// frame begins a response, up to the value of member. Where JSON-RPC has a null id, MCP has none.
func frame(out []byte, id jsontext.Value, member string) []byte {
	out = append(out, `{"jsonrpc":"2.0",`...)
	if ValidID(id) {
		out = append(out, `"id":`...)
		out = append(out, id...)
		out = append(out, ',')
	}
	out = append(out, '"')
	out = append(out, member...)
	return append(out, `":`...)
}
