package author_test

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/client"
	"github.com/govlint/govlint/internal/service/store"
)

const grant = "grant_type=client_credentials"

func (w *world) client(scopes ...string) client.Credential {
	token := store.Credential{EnvironmentRef: mcptest.Production, Name: "policy-agent", Role: "analyst", Scopes: scopes}
	secret := must(w.Store.CreateClient(w.t.Context(), &token, "operator"))
	return client.Credential{ClientID: token.ID, Secret: secret}
}

func inForm(c client.Credential) string {
	return grant + "&client_id=" + c.ClientID + "&client_secret=" + c.Secret
}

func mint(server, form string, headers ...string) mcptest.Response {
	headers = append([]string{"Authorization", "", "Content-Type", "application/x-www-form-urlencoded"}, headers...)
	return must((&mcptest.Client{URL: server}).Do(http.MethodPost, "/oauth/token", form, headers...))
}

func TestAccessTokens(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		c := w.client("agent.draft", "agent.read")
		bearer := func(server, token string) *mcptest.Client { return &mcptest.Client{T: t, URL: server, Token: token} }
		basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(c.ClientID+":"+c.Secret))
		got := mint(w.URL, grant+"&resource="+w.URL+"/mcp", "Authorization", basic)
		equal(t, "Cache-Control", got.Header.Get("Cache-Control"), "no-store")
		token := got.Body.Want(t, "token_type", "Bearer", "expires_in", "3600", "scope", "agent.draft agent.read").Get("access_token")
		id := bearer(w.URL, token).Draft("no-interns")

		narrow := mint(w.URL, inForm(c)+"&scope=agent.read").Body.Get("access_token")
		bearer(w.URL, narrow).Call("get_policy", aboutDraft, id).Want(t, "data.draft.yours", "true")
		bearer(w.URL, narrow).Write("update_draft", retire, id, 2).Want(t, "error.code", "FORBIDDEN_SCOPE")
		bearer(w.URL, c.Secret).Call("get_account", `{}`).Want(t, "error.code", "unauthorized")
		bearer(mcptest.Start(t, w.Project, w.Database).URL, token).Call("get_account", `{}`).Want(t, "error.code", "unauthorized")

		w.Wait(59 * time.Minute)
		bearer(w.URL, token).Call("get_account", `{}`).Want(t, "data.credential_id", c.ClientID)
		later := mint(w.URL, inForm(c)).Body.Get("access_token")
		w.Wait(time.Minute)
		bearer(w.URL, token).Call("get_account", `{}`).Want(t, "error.code", "unauthorized")
		bearer(w.URL, later).Call("get_account", `{}`).Want(t, "ok", "true")
		must(w.Store.RevokeClient(t.Context(), store.DefaultWorkspace, "policy-agent", "operator"))
		bearer(w.URL, later).Call("get_account", `{}`).Want(t, "error.code", "unauthorized")
		mint(w.URL, inForm(c)).Body.Want(t, "error", "invalid_client")
		equal(t, "a secret is in the log", strings.Contains(w.Log.String(), store.TokenPrefix), false)
	})
}

func TestTokenRequestsThatAreRefused(t *testing.T) {
	w := start(t)
	c := w.client("agent.read")
	for _, bad := range []struct {
		status      int
		code, form  string
		name, value string
	}{
		{401, "invalid_client", grant, "", ""},
		{401, "invalid_client", inForm(c) + "x", "", ""},
		{401, "invalid_client", inForm(client.Credential{ClientID: "%00", Secret: c.Secret}), "", ""},
		{401, "invalid_client", inForm(client.Credential{ClientID: w.agent.Subject, Secret: w.agent.Token}), "", ""},
		{400, "invalid_scope", inForm(c) + "&scope=agent.read+agent.draft", "", ""},
		{400, "invalid_target", inForm(c) + "&resource=https://other.example.com/mcp", "", ""},
		{400, "unsupported_grant_type", "grant_type=password", "", ""},
		{400, "invalid_request", "", "", ""},
		{400, "invalid_request", inForm(c) + "&" + grant, "", ""},
		{400, "invalid_request", inForm(c) + "&state=" + strings.Repeat("x", 20<<10), "", ""},
		{400, "invalid_request", inForm(c), "Content-Type", "application/json"},
		{400, "invalid_request", inForm(c), "Authorization", "Basic YTpi"},
		{400, "invalid_request", inForm(c), "Host", "192.0.2.1"}, // plain HTTP, and not by a loopback name
		{403, "invalid_request", inForm(c), "Origin", "https://other.example.com"},
	} {
		var headers []string
		if bad.name != "" {
			headers = []string{bad.name, bad.value}
		}
		got := mint(w.URL, bad.form, headers...)
		equal(t, string(got.Body), got.Status, bad.status)
		got.Body.Want(t, "error", bad.code, "access_token", "")
	}
}

func TestDiscovery(t *testing.T) {
	w := start(t)
	get := func(path string) mcptest.JSON {
		_, body, err := w.Get(path)
		mcptest.Check(t, err)
		return mcptest.JSON(body)
	}
	for _, path := range []string{"", "/mcp"} {
		get("/.well-known/oauth-protected-resource"+path).Want(t, "resource", w.URL+"/mcp", "authorization_servers.0", w.URL)
	}
	get("/.well-known/oauth-authorization-server").Want(t, "issuer", w.URL, "token_endpoint", w.URL+"/oauth/token",
		"response_types_supported", "[]", "token_endpoint_auth_methods_supported.0", "client_secret_basic")
	get("/oauth/authorize").Want(t, "error", "unsupported_response_type")
	// A client that asks for what the challenge names gets what it holds.
	_, scopes, _ := strings.Cut(w.agent.Post(`{}`, "Authorization", "").Header.Get("WWW-Authenticate"), `scope="`)
	mint(w.URL, inForm(w.client("agent.test"))+"&scope="+strings.Trim(scopes, `"`)).Body.Want(t, "scope", "agent.test")
}

// bridged returns a function that sends one line through a bridge, and reads one back.
func bridged(t *testing.T, remote string, c client.Credential) func(string) mcptest.JSON {
	in, send := io.Pipe()
	receive, out := io.Pipe()
	go func() {
		out.CloseWithError(client.Serve(t.Context(), in, out, remote, c, slog.New(slog.DiscardHandler)))
	}()
	t.Cleanup(func() { send.Close() })
	lines := bufio.NewReader(receive)
	return func(message string) mcptest.JSON {
		must(io.WriteString(send, message+"\n"))
		return mcptest.JSON(must(lines.ReadString('\n')))
	}
}

func TestBridge(t *testing.T) {
	w := start(t)
	account := mcptest.Message("get_account", `{}`)
	send := bridged(t, w.URL, w.client("agent.read"))
	send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"+account).Want(t, "result.structuredContent.data.kind", "client")
	send(account)
	w.Wait(2 * time.Hour)
	send(account).Want(t, "result.structuredContent.ok", "true")
	equal(t, "tokens", strings.Count(w.Log.String(), "issued an access token"), 2)
	send(mcptest.Message("dry_run", `{}`)).Want(t, "id", "1", "result.isError", "true", "result.structuredContent.error.code", "FORBIDDEN_SCOPE")
	mcptest.Payload(send(mcptest.Message("discover_context", `{}`)).At("result")).Want(t, "error.code", "insufficient_scope")
	send(`not JSON`).Want(t, "error.code", "-32700")
	send("["+account+"]").Want(t, "0.result.structuredContent.ok", "true")
	must(w.Store.RevokeClient(t.Context(), store.DefaultWorkspace, "policy-agent", "operator"))
	contains(t, send(account).Want(t, "id", "1").Get("error.message"), "revoked")

	bridged(t, w.URL+"/mcp/", client.Credential{Token: w.agent.Token + "\r\n"})(account).Want(t, "result.structuredContent.data.kind", "token")
	for remote, why := range map[string]string{"http://govlint.invalid/mcp": "must be https", "localhost:8765": "a server's URL", w.URL: "GOVLINT_CLIENT_ID"} {
		contains(t, client.Serve(t.Context(), strings.NewReader(""), io.Discard, remote, client.Credential{}, nil).Error(), why)
	}
}

func TestBridgeSendsWhatTheProtocolAsks(t *testing.T) {
	w := start(t)
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(w.URL)))
	resources, versions := make(chan string, 10), make(chan string, 10)
	// The bridge knows the server by the proxy's address, which is not its public URL.
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch r.URL.Path {
		case "/oauth/token":
			resources <- must(url.ParseQuery(string(body))).Get("resource")
		case "/mcp":
			versions <- r.Header.Get("Mcp-Protocol-Version")
		}
		if bytes.Contains(body, []byte("foreign")) {
			r.Header.Set("Origin", "https://example.com")
		}
		forward.ServeHTTP(out, r)
	}))
	defer proxy.Close()
	send := bridged(t, proxy.URL, w.client("agent.read"))

	send(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`).Want(t, "result.protocolVersion", "2025-06-18")
	equal(t, "resource", <-resources, w.URL+"/mcp")
	equal(t, "version before it is settled", <-versions, "")
	send(`{"jsonrpc":"2.0","id":2,"method":"ping"}`).Want(t, "result", "{}")
	equal(t, "version", <-versions, "2025-06-18")

	send(`{"jsonrpc":"2.0","id":"foreign","method":"ping"}`).Want(t, "id", "foreign", "error.code", "-32600")
	send(`{"jsonrpc":"2.0","id":null,"method":"ping"}`).Want(t, "id", "", "error.code", "-32600")
	proxy.Close()
	send(`not JSON`).Want(t, "id", "", "error.code", "-32603")
}

func TestRetryAfterALostAnswer(t *testing.T) {
	w := start(t)
	// This proxy delivers each call, and hangs up before the answer.
	lossy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		must(w.agent.Send(string(must(io.ReadAll(r.Body)))))
		panic(http.ErrAbortHandler)
	}))
	defer lossy.Close()
	create, credential := mcptest.Message("create_draft", `{"policy_name":"once","idempotency_key":"k"}`), client.Credential{Token: w.agent.Token}
	contains(t, bridged(t, lossy.URL, credential)(create).Get("error.message"), "same idempotency_key")
	bridged(t, w.URL, credential)(create).Want(t, "result.structuredContent.data.deduplicated", "true")
	equal(t, "drafts", w.recorded("draft_created"), 1)

	moved := httptest.NewServer(http.RedirectHandler(w.URL+"/mcp", http.StatusTemporaryRedirect))
	defer moved.Close()
	contains(t, bridged(t, moved.URL, credential)(create).Get("error.message"), "status 307")
}
