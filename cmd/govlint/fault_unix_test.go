//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// leaks returns the shop with n more files to fix.
func leaks(t *testing.T, n int) *repo {
	r := &repo{t: t, dir: t.TempDir(), env: []string{"GOVLINT_CACHE_DIR=off"}}
	r.copy(testenv.Root("examples", "shop"), ".")
	for i := range n {
		r.write(fmt.Sprintf("reports/leaks/q%04d.sql", i), leak)
	}
	return r
}

// leakCounts says how many of those files are as they were, and how many temporary files lie beside them.
func (r *repo) leakCounts() (unchanged, temporary int) {
	entries, err := os.ReadDir(filepath.Join(r.dir, "reports", "leaks"))
	if err != nil {
		r.t.Fatal(err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			temporary++
		} else if r.read("reports/leaks/"+entry.Name()) == leak {
			unchanged++
		}
	}
	return unchanged, temporary
}

func TestAnInterruptedFixChangesAllFilesOrNone(t *testing.T) {
	const files = 300
	r := leaks(t, files)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "govlint", "fix", "--write", "reports/leaks")
	cmd.Dir, cmd.Env, cmd.Stderr = r.dir, append(os.Environ(), r.env...), &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for len(exited) == 0 {
		if staged, _ := filepath.Glob(filepath.Join(r.dir, "reports", "leaks", ".govlint-*")); len(staged) > 0 {
			if err := cmd.Process.Signal(os.Interrupt); err != nil && !errors.Is(err, os.ErrProcessDone) {
				t.Error(err)
			}
			break
		}
		time.Sleep(time.Millisecond)
	}
	err := <-exited
	want := 0 // the signal came too late to stop it
	if cmd.ProcessState.ExitCode() == 2 {
		want = files
		mustContain(t, stderr.String(), "interrupted; no file was changed")
	}
	if unchanged, temporary := r.leakCounts(); unchanged != want || temporary != 0 {
		t.Errorf("%v: %d files are unchanged, want %d, and %d temporary ones are left\n%s", err, unchanged, want, temporary, &stderr)
	}
}

func TestAWriteThatFailsLosesNothing(t *testing.T) {
	testenv.Program(t, "sh")
	r := leaks(t, 3)
	r.write("reports/long.sql", leak+strings.Repeat("-- more than the disk will take\n", 200))
	r.write("govlint.baseline", "")
	mustContain(t, r.run(2, "sh", "-c", "ulimit -f 2; exec govlint fix --write"), "long.sql: file too large; no file was changed")
	if unchanged, temporary := r.leakCounts(); unchanged != 3 || temporary != 0 || !strings.HasPrefix(r.read("reports/long.sql"), leak) {
		t.Errorf("%d files are unchanged, and %d temporary ones are left", unchanged, temporary)
	}
	r.run(0, "govlint", "baseline", "rejected")
	before := r.read("govlint.baseline")
	mustContain(t, r.run(2, "sh", "-c", "ulimit -f 0; exec govlint baseline"), "govlint.baseline: file too large")
	if after := r.read("govlint.baseline"); after != before {
		t.Errorf("the baseline became %q", after)
	}
	r.write("out.sarif", "the last report")
	mustContain(t, r.run(2, "sh", "-c", "ulimit -f 0; exec govlint check finance --output sarif=out.sarif"), "out.sarif: file too large")
	if after := r.read("out.sarif"); after != "the last report" {
		t.Errorf("the report became %q", after)
	}
	mustContain(t, r.run(2, "sh", "-c", "ulimit -f 1; exec govlint publish"), "the disk is full")
	mustContain(t, r.run(2, "sh", "-c", "ulimit -f 0; exec govlint check finance >out.txt"), "file too large")
}

func TestSetUpThatCannotWriteLeavesNoFile(t *testing.T) {
	testenv.Program(t, "sh")
	r := newRepo(t)
	r.write("schema.sql", "CREATE TABLE customers (id int, email text);")
	for _, command := range []string{"init --yes", "hook install"} {
		mustContain(t, r.run(2, "sh", "-c", "ulimit -f 0; exec govlint "+command), "file too large; no file was changed")
	}
	for _, name := range []string{"govlint.yaml", "catalog.yaml", "policies", ".git/hooks/pre-commit"} {
		if _, err := os.Stat(filepath.Join(r.dir, name)); err == nil {
			t.Errorf("%s was left behind", name)
		}
	}
}

func TestAClosedPipeKeepsTheExitStatus(t *testing.T) {
	r := leaks(t, 1)
	for path, want := range map[string]int{"finance": 0, "reports": 1} {
		reader, writer, err := os.Pipe()
		if err = errors.Join(err, reader.Close()); err != nil {
			t.Fatal(err)
		}
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "govlint", "check", path)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.dir, append(os.Environ(), r.env...), writer, &stderr
		if err := errors.Join(cmd.Run(), writer.Close()); cmd.ProcessState.ExitCode() != want || stderr.Len() > 0 {
			t.Errorf("%s: %v, want status %d\n%s", path, err, want, &stderr)
		}
	}
}
