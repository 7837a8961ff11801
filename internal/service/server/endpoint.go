package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/service/identity"
	"github.com/govlint/govlint/internal/service/rpc"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// serveMCP is the streamable HTTP transport. Every answer is plain JSON, so there is no stream to open or end.
func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) {
	if s.foreignOrigin(r) {
		send(w, rpc.InvalidRequest(http.StatusForbidden, "requests from pages of other sites are refused"))
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	caller, refused := s.authenticate(ctx, r)
	if refused != nil {
		s.refusals.WithLabelValues(string(refused.Code)).Inc()
		send(w, s.refuse(w, r, nil, refused))
		return
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		send(w, rpc.InvalidRequest(http.StatusMethodNotAllowed, "send messages with POST"))
		return
	}
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		send(w, rpc.InvalidRequest(http.StatusUnsupportedMediaType, "the Content-Type must be application/json"))
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, rpc.MaxMessage))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		send(w, rpc.TooLarge())
		return
	} else if err != nil {
		send(w, rpc.InvalidRequest(http.StatusBadRequest, "the body was cut off"))
		return
	}
	reply := s.rpc.Handle(ctx, caller, r.Header, body)
	if e := reply.ToolError; e != nil && (e.Code == tool.InsufficientScope || e.Code == tool.RateLimited) {
		envelope := reply.Envelope
		reply = s.refuse(w, r, caller, e)
		if envelope != nil {
			reply.Body = envelope
		}
	}
	send(w, reply)
}

func send(w http.ResponseWriter, reply rpc.Reply) {
	if reply.Body != nil {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(reply.Body)))
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // a client that left has no one to tell
}

// authenticate finds who holds the request's bearer token.
func (s *Server) authenticate(ctx context.Context, r *http.Request) (*tool.Caller, *tool.Error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, tool.Unauthorized.Wrap(nil)
	}
	secret = strings.TrimSpace(secret)
	if s.provider != nil && !strings.HasPrefix(secret, store.TokenPrefix) {
		return s.authenticatePerson(ctx, secret)
	}
	caller, err := s.bearer(ctx, secret)
	if errors.Is(err, store.ErrNotFound) {
		return nil, tool.Unauthorized.Wrap(err)
	} else if err != nil {
		if r.Context().Err() == nil {
			s.log.Error("a token could not be checked", "error", err)
		}
		return nil, tool.AuthUnavailable.Wrap(err)
	}
	return caller, nil
}

// bearer returns store.ErrNotFound for a secret that stands for no one.
func (s *Server) bearer(ctx context.Context, secret string) (*tool.Caller, error) {
	if strings.HasPrefix(secret, store.AccessTokenPrefix) {
		t, err := s.store.AuthenticateAccessToken(ctx, secret, s.resource())
		return callerOf(t, "client"), err
	}
	t, err := s.store.Authenticate(ctx, secret)
	return callerOf(t, "token"), err
}

func callerOf(t store.Credential, kind string) *tool.Caller {
	return &tool.Caller{
		EnvironmentRef: t.EnvironmentRef,
		Subject:        t.ID,
		Kind:           kind,
		Name:           t.Name,
		Role:           t.Role,
		Purpose:        t.Purpose,
		Attributes:     t.Attributes,
		Scopes:         t.Scopes,
		Rate:           t.Rate,
		PublicationID:  t.Publication,
	}
}

// refuse gives the errors that HTTP has a status for their status and headers. caller is nil if it is not known.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, caller *tool.Caller, e *tool.Error) rpc.Reply {
	challenge := func(problem string) {
		scope := strings.Join(s.advertisedScopes(), " ")
		// A person's next token replaces this one, so it is asked to have the other scopes too.
		if e.Scope != "" && caller.Person == nil {
			scope = e.Scope
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer %sresource_metadata=%q, scope=%q",
			problem, s.public.String()+resourceMetadataPath+mcpPath, scope))
	}
	status := http.StatusUnauthorized
	switch {
	case e.Code == tool.InsufficientScope:
		status = http.StatusForbidden
		challenge(`error="insufficient_scope", `)
	case errors.Is(e, identity.ErrNoRole): // a new token would not help, so there is no challenge
		status = http.StatusForbidden
	case e.Code == tool.RateLimited:
		status = http.StatusTooManyRequests
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(e.RetryAfter.Seconds()))))
	case e.Code == tool.AuthUnavailable:
		status = http.StatusServiceUnavailable
		w.Header().Set("Retry-After", "1")
	case r.Header.Get("Authorization") == "":
		challenge("")
	default:
		challenge(`error="invalid_token", `)
	}
	return rpc.Reply{Body: e.JSON(), Status: status}
}
