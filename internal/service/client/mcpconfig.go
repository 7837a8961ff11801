package client

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// TokenVariable holds the bearer token, which stays out of the settings.
const TokenVariable = "GOVLINT_TOKEN"

// WarehouseVariable holds the URL of run_query's database, which stays out of them too.
const WarehouseVariable = "GOVLINT_WAREHOUSE"

// A Client is a program that hosts an agent.
type Client struct {
	Name string
	// File is where its settings go.
	File string
	// token is how its settings refer to TokenVariable. A client without one starts only local servers.
	token string
	// warehouse is how they refer to WarehouseVariable, if they can.
	warehouse string
}

var clients = []Client{
	{"claude-code", ".mcp.json in the project", "${" + TokenVariable + "}", "${" + WarehouseVariable + ":-}"},
	{"claude-desktop", "claude_desktop_config.json (Settings, Developer, Edit Config)", "", ""},
	{"cursor", ".cursor/mcp.json in the project", "${env:" + TokenVariable + "}", "${env:" + WarehouseVariable + "}"},
	{"vscode", ".vscode/mcp.json in the project", "${input:" + TokenVariable + "}", "${env:" + WarehouseVariable + "}"},
	{"windsurf", "~/.codeium/windsurf/mcp_config.json", "${env:" + TokenVariable + "}", "${env:" + WarehouseVariable + "}"},
}

// Names lists the clients.
func Names() (names []string) {
	for _, c := range clients {
		names = append(names, c.Name)
	}
	return names
}

// Named finds a client, however its name is spaced or capitalised.
func Named(name string) (Client, error) {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	i := slices.IndexFunc(clients, func(c Client) bool { return strings.EqualFold(bare(c.Name), bare(name)) })
	if i < 0 {
		return Client{}, fmt.Errorf("unknown client %q: use %s", name, strings.Join(Names(), ", "))
	}
	return clients[i], nil
}

type settings struct {
	MCPServers map[string]entry `json:"mcpServers,omitempty"`
	Servers    map[string]entry `json:"servers,omitempty"`
	Inputs     []input          `json:"inputs,omitempty"`
}

type input struct {
	Type        string `json:"type"`
	ID          string `json:"id"`
	Description string `json:"description"`
	Password    bool   `json:"password"`
}

type entry struct {
	Type      string            `json:"type,omitempty"`
	Command   string            `json:"command,omitempty"`
	Args      []string          `json:"args,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	URL       string            `json:"url,omitempty"`
	ServerURL string            `json:"serverUrl,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
}

// Local returns settings that start program over stdio, and with queries pass WarehouseVariable on to it.
func (c Client) Local(program string, args []string, queries bool) ([]byte, error) {
	e := entry{Type: "stdio", Command: program, Args: args}
	if queries {
		e.Env = map[string]string{WarehouseVariable: c.warehouse}
	}
	return c.encode(e)
}

// WarehouseHint says how the settings of Local come to offer run_query.
func (c Client) WarehouseHint() string {
	where := "in the environment that " + c.Name + " starts from"
	if c.warehouse == "" {
		where = "in these settings"
	}
	return "For run_query, set " + WarehouseVariable + " to the database's URL " + where + "."
}

// Remote returns settings for the server at url. program bridges for a client that cannot send a token.
func (c Client) Remote(program, url string) ([]byte, error) {
	if c.token == "" {
		return c.encode(entry{Command: program, Args: []string{"mcp", "--remote", url}, Env: map[string]string{TokenVariable: "YOUR-TOKEN"}})
	}
	e := entry{Type: "http", URL: url, Headers: map[string]string{"Authorization": "Bearer " + c.token}}
	if c.Name == "windsurf" {
		e.URL = ""
		e.ServerURL = url
	}
	return c.encode(e)
}

func (c Client) encode(e entry) ([]byte, error) {
	if c.Name != "vscode" && c.Name != "claude-code" { // the others tell the transport from the keys
		e.Type = ""
	}
	s := settings{MCPServers: map[string]entry{"govlint": e}}
	if c.Name == "vscode" {
		s = settings{Servers: s.MCPServers}
		if e.Headers != nil { // it puts no variables in headers, but asks once and keeps the answer
			s.Inputs = []input{{"promptString", TokenVariable, "A token from govlint token create", true}}
		}
	}
	return json.MarshalIndent(s, "", "  ")
}
