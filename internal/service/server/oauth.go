package server

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/govlint/govlint/internal/service/rpc"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

const (
	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	tokenPath            = "/oauth/token"
	authorizePath        = "/oauth/authorize"
	maxForm              = 16 << 10
)

// resource is what access tokens are bound to. It comes from the configuration, never from a request.
func (s *Server) resource() string { return s.public.String() + mcpPath }

// resourceMetadata is RFC 9728's document.
type resourceMetadata struct {
	Resource string   `json:"resource"`
	Name     string   `json:"resource_name"`
	Servers  []string `json:"authorization_servers"`
	Scopes   []string `json:"scopes_supported"`
	Methods  []string `json:"bearer_methods_supported"`
}

// serverMetadata is RFC 8414's document. The official clients refuse one without
// Authorize and Responses, though client credentials use neither.
type serverMetadata struct {
	Issuer    string   `json:"issuer"`
	Authorize string   `json:"authorization_endpoint"`
	Token     string   `json:"token_endpoint"`
	Responses []string `json:"response_types_supported"`
	Grants    []string `json:"grant_types_supported"`
	Methods   []string `json:"token_endpoint_auth_methods_supported"`
	Scopes    []string `json:"scopes_supported"`
}

func (s *Server) routeOAuth(mux *http.ServeMux) {
	issuer := s.public.String()
	servers := []string{issuer}
	if s.provider != nil { // clients take the first
		servers = []string{s.provider.Issuer(), issuer}
	}
	resource := fixed(http.StatusOK, resourceMetadata{s.resource(), "govlint", servers, s.advertisedScopes(), []string{"header"}})
	mux.Handle("GET "+resourceMetadataPath, resource)
	mux.Handle("GET "+resourceMetadataPath+mcpPath, resource)
	mux.Handle("GET /.well-known/oauth-authorization-server", fixed(http.StatusOK, serverMetadata{
		Issuer: issuer, Authorize: issuer + authorizePath, Token: issuer + tokenPath, Scopes: tool.Scopes(),
		Grants: []string{"client_credentials"}, Methods: []string{"client_secret_basic", "client_secret_post"},
	}))
	mux.Handle(authorizePath, fixed(http.StatusBadRequest, &oauthError{Code: "unsupported_response_type",
		Description: "govlint has no sign-in for agents. Use a client from govlint client create, or a token from govlint token create."}))
	mux.HandleFunc(tokenPath, s.serveToken)
}

func fixed[T any](status int, document T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { sendJSON(w, status, document) }
}

func sendJSON[T any](w http.ResponseWriter, status int, value T) {
	body, _ := json.Marshal(value) // these types always encode
	send(w, rpc.Reply{Status: status, Body: body})
}

// An oauthError is RFC 6749's. It never quotes the request.
type oauthError struct {
	status      int
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func badRequest(code, description string) *oauthError {
	return &oauthError{http.StatusBadRequest, code, description}
}

type issued struct {
	Token   string `json:"access_token"`
	Type    string `json:"token_type"`
	Seconds int    `json:"expires_in"`
	Scope   string `json:"scope"`
}

func (s *Server) serveToken(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	var token issued
	refused := s.checkTokenRequest(r)
	if refused == nil {
		token, refused = s.issue(ctx, r)
	}
	if refused == nil {
		w.Header().Set("Pragma", "no-cache")
		sendJSON(w, http.StatusOK, token)
		return
	}
	switch refused.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="govlint"`)
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "60")
	}
	s.refusals.WithLabelValues(refused.Code).Inc()
	sendJSON(w, refused.status, refused)
}

// checkTokenRequest refuses what is wrong whoever asks, and fills in r.PostForm.
func (s *Server) checkTokenRequest(r *http.Request) *oauthError {
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case r.Method != http.MethodPost:
		return &oauthError{http.StatusMethodNotAllowed, "invalid_request", "Ask for a token with POST."}
	case s.foreignOrigin(r):
		return &oauthError{http.StatusForbidden, "invalid_request", "Requests from pages of other sites are refused."}
	case s.public.Scheme != "https" && (!rpc.IsLoopback(s.public.Hostname()) || !rpc.IsLoopback(hostname(r.Host))):
		return badRequest("invalid_request", "Off loopback, OAuth needs HTTPS. Start the server with --tls-cert and --tls-key, or behind a TLS proxy with --public-url.")
	case r.URL.RawQuery != "":
		return badRequest("invalid_request", "Parameters go in the body, never in the URL.")
	case kind != "application/x-www-form-urlencoded" || r.ParseForm() != nil:
		return badRequest("invalid_request", "The body must be a form (application/x-www-form-urlencoded) of up to 16 KiB.")
	}
	for name, values := range r.PostForm {
		if len(values) > 1 && name != "resource" {
			return badRequest("invalid_request", "A parameter is given twice.")
		}
	}
	switch r.PostForm.Get("grant_type") {
	case "client_credentials":
		return nil
	case "":
		return badRequest("invalid_request", "grant_type is missing.")
	}
	return badRequest("unsupported_grant_type", "The only grant_type is client_credentials.")
}

func (s *Server) issue(ctx context.Context, r *http.Request) (issued, *oauthError) {
	id := r.PostForm.Get("client_id")
	secret := r.PostForm.Get("client_secret")
	if user, password, ok := r.BasicAuth(); ok {
		// What does not decode is empty, and then no client's.
		user, _ = url.QueryUnescape(user)
		if secret != "" || id != "" && id != user {
			return issued{}, badRequest("invalid_request", "Send the credential in the Authorization header or in the form, not in both.")
		}
		id = user
		secret, _ = url.QueryUnescape(password)
	}
	client, err := s.store.AuthenticateClient(ctx, id, secret)
	if err != nil {
		return issued{}, s.notIssued(err)
	}
	for _, asked := range r.PostForm["resource"] {
		asked = strings.TrimSuffix(asked, "/")
		if asked != "" && !strings.EqualFold(asked, s.resource()) && !strings.EqualFold(asked, s.public.String()) {
			return issued{}, badRequest("invalid_target", "The only resource is "+s.resource()+".")
		}
	}
	scopes, ok := grant(client.Scopes, strings.Fields(r.PostForm.Get("scope")))
	if !ok {
		return issued{}, badRequest("invalid_scope", "This client may ask for: "+strings.Join(client.Scopes, " ")+".")
	}
	token, lifetime, err := s.store.IssueAccessToken(ctx, client, s.resource(), scopes)
	if err != nil {
		return issued{}, s.notIssued(err)
	}
	s.log.Info("issued an access token", "workspace", client.Workspace, "subject", client.ID)
	return issued{token, "Bearer", int(lifetime.Seconds()), strings.Join(scopes, " ")}, nil
}

// grant narrows a client's scopes to those asked for. A generic client asks for none, or for all that are advertised: it gets its own.
func grant(held, asked []string) ([]string, bool) {
	asked = slices.Compact(slices.Sorted(slices.Values(asked)))
	if len(asked) == 0 || slices.Equal(asked, slices.Sorted(slices.Values(tool.Scopes()))) {
		return held, true
	}
	return asked, !slices.ContainsFunc(asked, func(scope string) bool { return !slices.Contains(held, scope) })
}

func (s *Server) notIssued(err error) *oauthError {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return &oauthError{http.StatusUnauthorized, "invalid_client", "The client id or secret is missing, unknown, expired or revoked."}
	case errors.Is(err, store.ErrTooManyTokens):
		return &oauthError{http.StatusTooManyRequests, "slow_down", fmt.Sprintf("This client holds %d unexpired tokens. Use each for its hour.", store.MaxAccessTokens)}
	}
	s.log.Error("an access token could not be issued", "error", err)
	return &oauthError{http.StatusServiceUnavailable, "temporarily_unavailable", "The database is not available. Try again shortly."}
}
