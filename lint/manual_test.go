package lint_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// The manual's program is built in a module of its own, where nothing under internal/ can be named.
func TestTheManualsProgramRunsInAnotherModule(t *testing.T) {
	goTool := testenv.Program(t, "go")
	page, err := os.ReadFile(testenv.Root("docs", "library.md"))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(page), "\r\n", "\n")
	blocks := regexp.MustCompile("(?s)```go\n(package main\n.*?)```.*?```text\n(.*?)```").FindStringSubmatch(text)
	if blocks == nil {
		t.Fatal("the page has no program with its output")
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "main.go"), blocks[1])
	write(t, filepath.Join(dir, "go.mod"), "module example.com/gate\n\ngo 1.24\n")
	run := func(in, program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir = in
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
		}
		return string(out)
	}
	binary := filepath.Join(dir, "gate.exe")
	run(dir, goTool, "work", "init", ".", testenv.Root())
	run(dir, goTool, "build", "-o", binary, ".")
	if got := run(testenv.Root(), binary); got != blocks[2] {
		t.Errorf("it prints:\n%s\nthe page has:\n%s", got, blocks[2])
	}
}
