//go:build bench

package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

//go:embed polyglot_peer.mts
var polyglotScript string

// A polyglotJob is the input of polyglot_peer.mts.
type polyglotJob struct {
	// Task is "validate", which parses, or "resolve", which also checks each name against the schema.
	Task    string                       `json:"task"`
	Schema  map[string]map[string]string `json:"schema"`
	Queries []string                     `json:"queries"`
}

func polyglotRows(b *bench) {
	p := must(project.Load(os.DirFS(b.folder(b.tpcProject())), project.Options{}))
	judge := engine.New(p.Publication, engine.Settings{Dialect: parser.Snowflake, Database: p.Database, Schema: p.Schema})
	ctx := evaluator.Context{Role: "analyst", Now: time.Now()}
	queries := b.queries(parser.Snowflake)
	for _, c := range []struct {
		work, task, call string
		ours             func() usage
	}{
		{"Parse", "validate", "validate", parsing(parser.Snowflake, queries)},
		{"Parse, resolve and judge", "resolve", "validateWithSchema", each(queries, func(sql string) { must(judge.Judge(sql, ctx)) })},
	} {
		work := fmt.Sprintf("%s %d TPC queries as `snowflake`, one core", c.work, len(queries))
		beside := fmt.Sprintf("polyglot's `%s` (its WebAssembly build, in Node.js)", c.call)
		b.besideCommand(work, beside, c.ours, b.polyglot(polyglotJob{Task: c.task, Schema: schemaOf(p.Catalog), Queries: queries}))
	}
}

// polyglot returns the command that runs a job, or nil if Node.js or the package is missing.
func (b *bench) polyglot(job polyglotJob) []string {
	if _, err := exec.LookPath("node"); err != nil || b.nodeModules == "" {
		return nil
	}
	manifest, err := os.ReadFile(filepath.Join(b.nodeModules, "@polyglot-sql", "sdk", "package.json"))
	if err != nil {
		return nil
	}
	var installed struct{ Version string }
	check(json.Unmarshal(manifest, &installed))
	b.addPeer("polyglot " + installed.Version + " (WebAssembly)")
	dir := b.folder(map[string]string{"peer.mts": polyglotScript, "job.json": string(must(json.Marshal(job)))})
	check(os.Symlink(b.nodeModules, filepath.Join(dir, "node_modules")))
	return []string{"node", "--no-warnings", "--experimental-strip-types", dir + "/peer.mts", dir + "/job.json"}
}
