package mcptest

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// A Target says which official client connects, and to what: Command, or URL with a credential.
type Target struct {
	// SDK is "1", "2", or "2-modern" for the second in the protocol's newer era.
	SDK     string            `json:"sdk"`
	Command []string          `json:"command,omitzero"`
	Env     map[string]string `json:"env,omitzero"`
	// URL ends in /mcp.
	URL          string `json:"url,omitzero"`
	Token        string `json:"token,omitzero"`
	ClientID     string `json:"client_id,omitzero"`
	ClientSecret string `json:"client_secret,omitzero"`
	// RedirectURL has the client sign a person in.
	RedirectURL string `json:"redirect_url,omitzero"`
}

// A Session is an official TypeScript client, connected.
type Session struct {
	// Tools is the list that it got.
	Tools []JSON

	*script
}

// A script is a Node program that answers each line of JSON with one.
type script struct {
	t   testing.TB
	in  io.Writer
	out *bufio.Reader
}

// Node returns a command that runs node where the driver is, and the npm packages can be found.
func Node(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	modules := testenv.Setting(t, "GOVLINT_TEST_NODE_MODULES", "a node_modules folder with the MCP clients")
	cmd := exec.Command(testenv.Program(t, "node"), args...)
	cmd.Dir = Copy(t, testenv.Root("internal", "dev", "mcptest", "testdata"))
	Check(t, os.Symlink(modules, filepath.Join(cmd.Dir, "node_modules")))
	return cmd
}

func startScript(t testing.TB, file string) *script {
	t.Helper()
	cmd := Node(t, "--no-warnings", file)
	cmd.Stderr = t.Output()
	in, err := cmd.StdinPipe()
	Check(t, err)
	out, err := cmd.StdoutPipe()
	Check(t, err)
	Check(t, cmd.Start())
	t.Cleanup(func() {
		Check(t, in.Close())
		Check(t, cmd.Wait())
	})
	return &script{t: t, in: in, out: bufio.NewReader(out)}
}

// TypeScript connects an official client and lists the tools.
func TypeScript(t testing.TB, target Target) *Session {
	t.Helper()
	driver := startScript(t, "driver.mts")
	return newSession(driver, driver.exchange(target))
}

func newSession(driver *script, list JSON) *Session {
	driver.t.Helper()
	s := &Session{Tools: list.At("tools").List(), script: driver}
	if s.Tools == nil {
		driver.t.Fatalf("connect and list: %s", list)
	}
	return s
}

func (s *script) exchange(message any) JSON {
	s.t.Helper()
	data, err := json.Marshal(message)
	Check(s.t, err)
	_, err = s.in.Write(append(data, '\n'))
	Check(s.t, err)
	line, err := s.out.ReadString('\n')
	Check(s.t, err)
	return JSON(line)
}

// Call is like Client.Call. If the client threw, the result has the key thrown.
func (s *Session) Call(tool, arguments string, values ...any) JSON {
	s.t.Helper()
	if len(values) > 0 {
		arguments = fmt.Sprintf(arguments, values...)
	}
	result := s.exchange(struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	}{tool, jsontext.Value(arguments)})
	return cmp.Or(Payload(result), result)
}
