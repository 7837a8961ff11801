package mcptest

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"

	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// Author is Agent with every scope.
func (s *Server) Author(token store.Credential) *Client {
	s.t.Helper()
	token.Scopes = tool.Scopes()
	return s.Agent(token)
}

// Mint returns an agent with a new access token of an OAuth client.
func (s *Server) Mint(id, secret string) *Client {
	s.t.Helper()
	c := &Client{T: s.t, URL: s.URL, Subject: id}
	form := url.Values{"grant_type": {"client_credentials"}, "client_id": {id}, "client_secret": {secret}}
	response, err := c.Do(http.MethodPost, "/oauth/token", form.Encode(), "Authorization", "", "Content-Type", "application/x-www-form-urlencoded")
	Check(s.t, err)
	c.Token = response.Body.Want(s.t, "token_type", "Bearer").Get("access_token")
	return c
}

// Write is Call with a new idempotency key.
func (c *Client) Write(name, arguments string, values ...any) JSON {
	c.T.Helper()
	return c.Call(name, `{"idempotency_key":"`+rand.Text()+`",`+strings.TrimPrefix(arguments, "{"), values...)
}

// Data returns the data of an authoring tool's answer, which must be a success.
func (c *Client) Data(answer JSON) JSON {
	c.T.Helper()
	if answer.Get("ok") != "true" {
		c.T.Fatalf("the call failed: %s", answer)
	}
	return answer.At("data")
}

// Draft makes revision 2 of a new policy that denies the table orders to the role intern, and returns the draft's id.
func (c *Client) Draft(policy string) string {
	c.T.Helper()
	id := c.Data(c.Write("create_draft", `{"policy_name":%q,"summary":"Interns have no need of orders."}`, policy)).Get("draft_id")
	c.Data(c.Write("apply_plan", `{"draft_id":%q,"expected_revision":1,"sections":[
		{"section":"selector","body":{"tables":["orders"]}},
		{"section":"access_control","body":{"deniedRoles":["intern"]}},
		{"section":"tests","body":{"tests":[{"name":"interns are refused","sql":"select id from orders","role":"intern","expect":"fail"}]}}]}`, id))
	return id
}

// Prepare tests a draft's current revision and prepares it. It returns the arguments for request_publish, without a key.
func (c *Client) Prepare(draft string) string {
	c.T.Helper()
	at := `"draft_id":"` + draft + `","expected_revision":` + c.Data(c.Call("dry_run", `{"draft_id":%q}`, draft)).Get("revision")
	return `{` + at + `,"prepared_action_id":"` + c.Data(c.Write("prepare_publish_request", `{`+at+`}`)).Get("prepared_action_id") + `"}`
}

// Submit asks the stewards to publish a draft's current revision, and returns the request's id.
func (c *Client) Submit(draft string) string {
	c.T.Helper()
	return c.Data(c.Write("request_publish", c.Prepare(draft))).Get("request_id")
}

// Propose is Draft and then Submit. It returns the draft's id.
func (c *Client) Propose(policy string) string {
	c.T.Helper()
	id := c.Draft(policy)
	c.Submit(id)
	return id
}
