package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/govlint/govlint/internal/dev/testenv"
)

var update = flag.Bool("update", false, "rewrite expected output and generated docs")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"govlint": main})
}

// TestScript runs each archive: a project, command lines and the output that a person sees.
// Scripts find the repository at $REPO, and have these commands beyond testscript's own:
//
//	status CODE PROGRAM ARG...   run a program, which must exit with CODE
//	needs PROGRAM...             skip, or under CI fail, unless the programs are installed
//	shop DIR                     copy examples/shop
//	replace FILE OLD NEW         edit a file, which must hold OLD
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           testenv.Root("testdata", "script"),
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": status, "needs": needs, "shop": shop, "replace": replace},
		Setup: func(env *testscript.Env) error {
			env.Values["t"] = env.T()
			env.Setenv("REPO", testenv.Root())
			env.Setenv("GOVLINT_NOW", "2026-06-01T12:00:00Z")
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
			for _, who := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+who+"_NAME", "test")
				env.Setenv("GIT_"+who+"_EMAIL", "test@example.com")
			}
			return nil
		},
	})
}

func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status CODE PROGRAM ARG...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func needs(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		testenv.Program(ts.Value("t").(testing.TB), program)
	}
}

func shop(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(testenv.Root("examples", "shop"))))
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
}
