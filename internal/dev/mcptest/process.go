package mcptest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// Run runs a govlint command, which must succeed, and returns its standard output.
func Run(t testing.TB, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(testenv.Binary(t), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("govlint %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// A Process is the built binary, serving. It leaves Log empty and writes to LogFile, as a deployed server would.
type Process struct {
	*Server
	LogFile string

	args []string
	cmd  *exec.Cmd
	wait func() error
}

// Spawn runs govlint serve, with more arguments, until the test ends.
func Spawn(t testing.TB, dir, database string, args ...string) *Process {
	t.Helper()
	p := &Process{Server: newServer(t, dir, database), LogFile: filepath.Join(t.TempDir(), "log")}
	p.args = append([]string{"serve", "--project", dir, "--database", database, "--listen", "127.0.0.1:0"}, args...)
	p.Restart()
	t.Cleanup(func() { _ = p.Stop(os.Kill) }) // it reports the signal
	return p
}

// Restart starts a stopped server again, with a new URL and an empty log.
func (p *Process) Restart() {
	p.t.Helper()
	log, err := os.Create(p.LogFile)
	Check(p.t, err)
	defer log.Close()
	p.cmd = exec.Command(testenv.Binary(p.t), p.args...)
	p.cmd.Stderr = log
	Check(p.t, p.cmd.Start())
	p.wait = sync.OnceValue(p.cmd.Wait)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		for line := range strings.Lines(p.Logged()) {
			if JSON(line).Get("msg") == "listening" {
				p.URL = strings.TrimSuffix(JSON(line).Get("url"), "/mcp")
				return
			} else if strings.HasPrefix(line, "govlint: ") {
				deadline = time.Time{}
			}
		}
	}
	p.t.Fatalf("the server did not start (%v): %s", p.Stop(os.Kill), p.Logged())
}

// PID identifies the running process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Logged returns the log so far.
func (p *Process) Logged() string {
	p.t.Helper()
	text, err := os.ReadFile(p.LogFile)
	Check(p.t, err)
	return string(text)
}

// Stop sends a signal, and returns how the process ended.
func (p *Process) Stop(signal os.Signal) error {
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	return p.wait()
}
