//go:build bench

// Command bench runs govlint and its peers side by side, and prints the tables of docs/performance.md.
// It needs Linux and cgo, and its build tag keeps it out of "go install ./...". Run it from the repository's root, on a quiet machine. A peer that is not installed is said to be missing.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/pprof"

	"github.com/govlint/govlint/internal/base/collector"
)

// A group measures some rows of the table.
type group struct {
	name string
	run  func(*bench)
}

func groups() []group {
	return []group{
		{"parse", parseRows}, {"analyse", analyseRows}, {"files", fileRows}, {"linked", linkedRows}, {"catalog", catalogRows},
		{"growth", growthRows}, {"dbt", dbtRows}, {"server", serverRows}, {"ledger", ledgerRows}, {"page", pageRows}, {"report", reportRows},
		{"query", queryRows},
		{"audit", auditRows},
		{"large", largeRows}, {"editor", editorRows}, {"editor-memory", editorMemoryRows},
		{"real", realRows}, {"warm", warmRows}, {"cpu", cpuRows}, {"start", startRows}, {"polyglot", polyglotRows},
	}
}

// A bench is what the groups share.
type bench struct {
	table
	// binary is a freshly built govlint, corpus holds the TPC queries, and scratch is removed at the end.
	binary, corpus, scratch string
	// projects are the folders of real projects.
	projects []string
	// other is a govlint to compare with, and nodeModules holds polyglot. Either may be empty.
	other, nodeModules string
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == measureWord {
		measure(os.Args[2:])
		return
	}
	collector.Pace() // as in the binary; the peers in this process get it too
	only := flag.String("only", "", "run only the groups that match this pattern")
	corpus := flag.String("corpus", "../shared/corpus/reads", "the folder with tpch.jsonl and tpcds.jsonl")
	profile := flag.String("cpuprofile", "", "write a profile of this process to a file")
	b := &bench{}
	flag.Func("project", "a real project's `folder` to check (repeatable)", func(dir string) error {
		b.projects = append(b.projects, must(filepath.Abs(dir)))
		_, err := os.Stat(dir)
		return err
	})
	flag.Func("compare", "another govlint `binary` to compare with", existingPath(&b.other))
	flag.Func("node-modules", "the node_modules `folder` that holds @polyglot-sql/sdk", existingPath(&b.nodeModules))
	flag.UintVar(&mostRounds, "rounds", 0, "take at most this many rounds of each measurement, for a quicker and rougher run")
	flag.Parse()
	wanted := must(regexp.Compile(*only))

	b.corpus = must(filepath.Abs(*corpus))
	b.scratch = must(os.MkdirTemp("", "govlint-bench"))
	defer os.RemoveAll(b.scratch)
	b.binary = filepath.Join(b.scratch, "govlint")
	check(os.Setenv("GOVLINT_CACHE_DIR", filepath.Join(b.scratch, "cache")))
	output(exec.Command("go", "build", "-o", b.binary, "./cmd/govlint"))
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	for _, g := range groups() {
		if wanted.MatchString(g.name) {
			log.Print(g.name, "...")
			g.run(b)
		}
	}
	b.write(os.Stdout)
}

// existingPath reads a flag into target as an absolute path, since the programs run in other folders.
func existingPath(target *string) func(string) error {
	return func(path string) error {
		*target = must(filepath.Abs(path))
		_, err := os.Stat(path)
		return err
	}
}

// folder writes files, given by path, into a new folder.
func (b *bench) folder(files map[string]string) string {
	dir := must(os.MkdirTemp(b.scratch, ""))
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(os.MkdirAll(filepath.Dir(path), 0o750))
		check(os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

// check ends the run: a figure from a step that failed would mislead.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func output(cmd *exec.Cmd) []byte {
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		panic(fmt.Errorf("%s: %w", cmd, err))
	}
	return out
}
