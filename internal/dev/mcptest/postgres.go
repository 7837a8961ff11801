package mcptest

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// A Postgres is a database server of one test's own, which it may stop. It listens only on a socket.
type Postgres struct {
	URL string
	t   testing.TB
	dir string
}

// PostgresProgram finds one of PostgreSQL's programs, in Debian's place or on PATH.
func PostgresProgram(t testing.TB, name string) string {
	t.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); len(found) > 0 {
		return found[len(found)-1]
	}
	return testenv.Program(t, name)
}

// OwnPostgres starts a new server.
func OwnPostgres(t testing.TB) *Postgres {
	t.Helper()
	// A socket's path must be short, and another user may have to reach it.
	dir, err := os.MkdirTemp("", "pg")
	Check(t, err)
	t.Cleanup(func() { Check(t, os.RemoveAll(dir)) })
	p := &Postgres{"postgres://postgres@/postgres?host=" + url.QueryEscape(dir), t, dir}
	initdb := p.command("initdb", "--no-sync", "-A", "trust", "-U", "postgres", "-E", "UTF8")
	if os.Getuid() == 0 {
		Check(t, exec.Command(testenv.Program(t, "chown"), "postgres", dir).Run())
	}
	p.run(initdb)
	p.Start()
	t.Cleanup(func() { _ = p.command("pg_ctl", "stop", "-m", "immediate").Run() }) // it may be down already
	return p
}

// Start starts the server, and waits for its recovery.
func (p *Postgres) Start() {
	p.t.Helper()
	p.run(p.command("pg_ctl", "start", "-w", "-l", filepath.Join(p.dir, "log"), "-o", "-c listen_addresses= -c port=5432 -k "+p.dir))
}

// Crash ends every process of the server at once, with no checkpoint.
func (p *Postgres) Crash() {
	p.t.Helper()
	p.run(p.command("pg_ctl", "stop", "-m", "immediate"))
}

func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	line := append([]string{PostgresProgram(p.t, name), "-D", filepath.Join(p.dir, "data")}, args...)
	if os.Getuid() == 0 { // PostgreSQL refuses to run as root
		line = append([]string{"runuser", "-u", "postgres", "--"}, line...)
	}
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir = p.dir
	return cmd
}

func (p *Postgres) run(cmd *exec.Cmd) {
	p.t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}
