package mcptest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var web = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// JSON is a value that a test looks into.
type JSON string

// At follows a dotted path of keys and indexes. What is missing is empty.
func (j JSON) At(path string) JSON {
	for step := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(step); err == nil && i < len(j.List()) {
			j = j.List()[i]
			continue
		}
		var members map[string]jsontext.Value
		_ = json.Unmarshal([]byte(j), &members) // what is not an object has no members
		j = JSON(members[step])
	}
	return j
}

// List returns an array's items.
func (j JSON) List() (items []JSON) {
	var values []jsontext.Value
	_ = json.Unmarshal([]byte(j), &values) // what is not an array has no items
	for _, value := range values {
		items = append(items, JSON(value))
	}
	return items
}

// Get returns the string at a path, or any other value's JSON.
func (j JSON) Get(path string) string {
	value := j.At(path)
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(text)
	}
	return string(value)
}

// Want takes paths and values in turn, and fails the test for each that differs.
func (j JSON) Want(t testing.TB, pairs ...string) JSON {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := j.Get(pairs[i]); got != pairs[i+1] {
			t.Errorf("%s is %q, want %q, in %.1500s", pairs[i], got, pairs[i+1], j)
		}
	}
	return j
}

// Payload returns a tool result's structured content or, failing that, the JSON in its text.
func Payload(result JSON) JSON {
	return cmp.Or(result.At("structuredContent"), JSON(result.Get("content.0.text")))
}

// A Client sends plain HTTP requests with one token.
type Client struct {
	T                   testing.TB
	URL, Token, Subject string
}

// A Response is what came back over HTTP.
type Response struct {
	Status int
	Header http.Header
	Body   JSON
}

// Send posts a body to /mcp. headers are names and values in turn; an empty value removes one.
func (c *Client) Send(body string, headers ...string) (Response, error) {
	return c.Do(http.MethodPost, "/mcp", body, headers...)
}

// Do is Send with any method and path.
func (c *Client) Do(method, path, body string, headers ...string) (Response, error) {
	r, err := http.NewRequest(method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	headers = append([]string{"Authorization", "Bearer " + c.Token, "Content-Type", "application/json"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
		if headers[i+1] == "" {
			r.Header.Del(headers[i])
		}
	}
	r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
	response, err := web.Do(r)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Response{response.StatusCode, response.Header, JSON(text)}, err
}

// Post is Send for a request that must get a response.
func (c *Client) Post(body string, headers ...string) Response {
	c.T.Helper()
	response, err := c.Send(body, headers...)
	Check(c.T, err)
	return response
}

// Message returns a tools/call request. arguments is JSON, and a format for values.
func Message(tool, arguments string, values ...any) string {
	if len(values) > 0 {
		arguments = fmt.Sprintf(arguments, values...)
	}
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`
}

// Call returns a tool's answer or, wherever it failed, an object with the key error.
func (c *Client) Call(tool, arguments string, values ...any) JSON {
	c.T.Helper()
	body := c.Post(Message(tool, arguments, values...)).Body
	return cmp.Or(Payload(body.At("result")), body)
}

// Get fetches a path without a token.
func (s *Server) Get(path string) (status int, body string, err error) {
	response, err := (&Client{URL: s.URL}).Do(http.MethodGet, path, "", "Authorization", "")
	return response.Status, string(response.Body), err
}
