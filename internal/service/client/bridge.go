// Package client connects MCP clients to govlint. It writes their settings, and lets one that
// speaks only stdio use a govlint server.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/govlint/govlint/internal/service/rpc"
)

// A Credential is an OAuth client's id and secret or, without those, a bearer token.
type Credential struct{ ClientID, Secret, Token string }

const (
	timeout   = 75 * time.Second
	maxAnswer = 64 << 20
)

type bridge struct {
	Credential
	// server has no path.
	server string
	client *http.Client
	log    *slog.Logger
	// mu guards Token and the rest, since a query is relayed beside other messages.
	mu sync.Mutex
	// renew is when Token has to be replaced.
	renew time.Time
	// version is the one that initialize settled on. From 2026-07-28 each message names its own.
	version string
}

// Serve passes each line of in to the server at remote, and writes its answers to out, until in or ctx ends.
// A failed exchange is answered with an error, and the next is tried afresh.
func Serve(ctx context.Context, in io.Reader, out io.Writer, remote string, c Credential, log *slog.Logger) error {
	u, err := url.Parse(strings.TrimSpace(remote))
	c = Credential{strings.TrimSpace(c.ClientID), strings.TrimSpace(c.Secret), strings.TrimSpace(c.Token)}
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "":
		return errors.New("--remote must be a server's URL, as in https://govlint.example.com/mcp")
	case u.Scheme == "http" && !rpc.IsLoopback(u.Hostname()):
		return errors.New("--remote must be https, since the credential would travel in the clear; plain http is for loopback only")
	case (c.ClientID == "") != (c.Secret == ""), c.ClientID == "" && c.Token == "":
		return errors.New("--remote needs both GOVLINT_CLIENT_ID and GOVLINT_CLIENT_SECRET, from govlint client create, or else GOVLINT_TOKEN")
	}
	b := &bridge{
		Credential: c, log: log, server: u.Scheme + "://" + u.Host + strings.TrimSuffix(strings.TrimSuffix(u.EscapedPath(), "/"), "/mcp"),
		// A redirect would take the credential somewhere that the user did not name.
		client: &http.Client{Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	defer b.client.CloseIdleConnections()
	return rpc.ServeLines(ctx, in, out, b.answer)
}

// A head is what the bridge reads of a message. The server judges the rest.
type head struct {
	ID     jsontext.Value `json:"id"`
	Method mcp.MCPMethod  `json:"method"`
	Params struct {
		Name string `json:"name"`
		URI  string `json:"uri"`
		Meta struct {
			Version string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	} `json:"params"`
}

func (b *bridge) header(h *head) http.Header {
	b.mu.Lock()
	defer b.mu.Unlock()
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	header.Set("Authorization", "Bearer "+b.Token)
	version := h.Params.Meta.Version
	if version == "" {
		if b.version != "" && h.Method != mcp.MethodInitialize {
			header.Set(mcp.HeaderProtocolVersion, b.version)
		}
		return header
	}
	header.Set(mcp.HeaderProtocolVersion, version)
	header.Set(mcp.HeaderMethod, string(h.Method))
	if name, _ := mcp.EncodeHeaderValue(cmp.Or(h.Params.Name, h.Params.URI)); name != "" {
		header.Set(mcp.HeaderName, name)
	}
	return header
}

// A reply is what the bridge reads of the server's answer, which need not be JSON-RPC.
type reply struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	OK      *bool          `json:"ok"`
	Result  struct {
		Version string `json:"protocolVersion"`
	} `json:"result"`
	Error struct {
		Code    jsontext.Value `json:"code"`
		Message string         `json:"message"`
	} `json:"error"`
}

func (b *bridge) answer(ctx context.Context, message []byte) []byte {
	var h head
	err := json.Unmarshal(message, &h, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	notice := err == nil && (h.ID == nil || h.Method == "")
	if !rpc.ValidID(h.ID) {
		h.ID = nil
	}
	body, err := b.relay(ctx, &h, message)
	if err != nil && ctx.Err() == nil {
		b.log.Error("the message was not answered", "error", err)
		body = encode(response{JSONRPC: mcp.JSONRPC_VERSION, ID: h.ID, Error: &fault{mcp.INTERNAL_ERROR, err.Error()}})
	}
	if notice {
		return nil
	}
	return body
}

// relay returns the server's answer to a message as one line of JSON-RPC, or nil if there is none.
func (b *bridge) relay(ctx context.Context, h *head, message []byte) ([]byte, error) {
	status, body, err := b.exchange(ctx, h, message)
	if err != nil || status == http.StatusAccepted {
		return nil, err
	}
	notMCP := func() error {
		return fmt.Errorf("%s/mcp answered with status %d, and not in MCP: %.200q", b.server, status, string(body))
	}
	if body.Compact() != nil {
		return nil, notMCP()
	}
	if status == http.StatusOK && body.Kind() == '[' {
		return body, nil
	}
	var r reply
	if json.Unmarshal(body, &r) != nil {
		return nil, notMCP()
	}
	if h.Method == mcp.MethodInitialize && r.Result.Version != "" {
		b.mu.Lock()
		b.version = r.Result.Version
		b.mu.Unlock()
	}
	switch {
	case r.JSONRPC != "" && (rpc.ValidID(r.ID) || r.Error.Message == ""):
		return body, nil
	case r.JSONRPC != "": // refused unread, so the server had no id to give, and the client waits for its own
		code := mcp.INTERNAL_ERROR
		_ = json.Unmarshal(r.Error.Code, &code)
		return encode(response{JSONRPC: mcp.JSONRPC_VERSION, ID: h.ID, Error: &fault{code, r.Error.Message}}), nil
	case r.Error.Message == "":
		return nil, notMCP()
	case h.Method == mcp.MethodToolsCall && h.ID != nil:
		return h.refusal(body, r.OK != nil), nil
	}
	return nil, errors.New(r.Error.Message)
}

// exchange sends a message. It sends it again only after a 401, which the server gives before reading anything.
func (b *bridge) exchange(ctx context.Context, h *head, message []byte) (status int, body jsontext.Value, err error) {
	for attempt := range 2 {
		if err := b.renewToken(ctx, attempt > 0); err != nil {
			return 0, nil, fmt.Errorf("get an access token: %w", err)
		}
		status, body, err = b.send(ctx, http.MethodPost, "/mcp", b.header(h), string(message))
		if err != nil {
			return 0, nil, fmt.Errorf("%w; the call may or may not have been carried out, so repeat a write only with the same idempotency_key", err)
		}
		if status != http.StatusUnauthorized || b.ClientID == "" {
			break
		}
	}
	return status, body, nil
}

// renewToken gets an OAuth client a new token, if its own is old or was refused.
func (b *bridge) renewToken(ctx context.Context, refused bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ClientID == "" || !refused && time.Now().Before(b.renew) {
		return nil
	}
	return b.mint(ctx)
}

func (b *bridge) mint(ctx context.Context) error {
	form := url.Values{"grant_type": {"client_credentials"}, "client_id": {b.ClientID}, "client_secret": {b.Secret}, "resource": {b.resource(ctx)}}
	status, body, err := b.send(ctx, http.MethodPost, "/oauth/token", http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, form.Encode())
	if err != nil {
		return err
	}
	var token struct {
		Token       string `json:"access_token"`
		Seconds     int    `json:"expires_in"`
		Description string `json:"error_description"`
	}
	if json.Unmarshal(body, &token) != nil || token.Token == "" {
		return errors.New(cmp.Or(token.Description, fmt.Sprintf("%s/oauth/token answered with status %d, and no token", b.server, status)))
	}
	b.Token = token.Token
	b.renew = time.Now().Add(time.Duration(token.Seconds) * time.Second * 9 / 10)
	return nil
}

// resource names the server that a token is asked for (RFC 8707). The server's metadata has its public URL,
// which may differ from the one that reaches it from here.
func (b *bridge) resource(ctx context.Context) string {
	var metadata struct {
		Resource string `json:"resource"`
	}
	status, body, err := b.send(ctx, http.MethodGet, "/.well-known/oauth-protected-resource/mcp", http.Header{}, "")
	if err != nil || status != http.StatusOK || json.Unmarshal(body, &metadata) != nil || metadata.Resource == "" {
		return b.server + "/mcp"
	}
	return metadata.Resource
}

func (b *bridge) send(ctx context.Context, method, path string, header http.Header, body string) (int, jsontext.Value, error) {
	request, err := http.NewRequestWithContext(ctx, method, b.server+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header = header
	got, err := b.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer got.Body.Close()
	data, err := io.ReadAll(http.MaxBytesReader(nil, got.Body, maxAnswer))
	return got.StatusCode, data, err
}
