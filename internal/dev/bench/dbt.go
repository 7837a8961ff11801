//go:build bench

package main

import (
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/govlint/govlint/internal/dev/dbtgen"
	"github.com/govlint/govlint/internal/project"
)

func (b *bench) dbtProject(models int) string {
	dir := b.folder(nil)
	check(dbtgen.Project(dir, models))
	return dir
}

func dbtRows(b *bench) {
	const models, changed = 1000, "models/staging/layer0/m0_0000.sql"
	dir := b.dbtProject(models)
	full := process(dir, b.binary, "check")
	hook := process(dir, b.binary, "check", changed)

	// The peers take so long that one run is a fair sample. govlint runs before and after each, in case the machine's speed drifts.
	var fullRuns, hookRuns []usage
	runOurs := func() {
		for range 4 {
			fullRuns = append(fullRuns, full())
			hookRuns = append(hookRuns, hook())
		}
	}
	timePeer := func(peer func() usage) time.Duration {
		wall := peer().wall
		runOurs()
		return wall
	}
	full() // to warm up
	runOurs()

	cold := rival{name: "cold `dbt parse`"}
	warm := rival{name: "`dbt parse` after that edit, cache warm"}
	if _, err := exec.LookPath("dbt"); err == nil {
		theirs := b.dbtProject(models) // a copy, so that govlint meets no manifest
		cold.time = timePeer(dbtParse(theirs, "--no-partial-parse"))
		path := theirs + "/" + changed
		check(os.WriteFile(path, append(must(os.ReadFile(path)), "-- edited\n"...), 0o600))
		warm.time = timePeer(dbtParse(theirs))
		manifest := must(os.ReadFile(theirs + "/target/manifest.json"))
		b.peers = append(b.peers, "dbt-core "+string(regexp.MustCompile(`"dbt_version": ?"([^"]+)"`).FindSubmatch(manifest)[1]))
	}
	lineage := rival{name: "sqlglot lineage on its compiled SQL"}
	if command := b.sqlglot(lineageJob(dir)); command != nil {
		lineage.time = timePeer(selfTimed(command))
	}
	ours := median(fullRuns)
	b.compare("`govlint check` on a dbt project of 1,000 models", ours.wall, ours.memory(), cold, lineage)
	b.compare("`govlint check` on one changed staging model there", median(hookRuns).wall, "", warm)

	times := inTurn(3, full, process(b.dbtProject(10*models), b.binary, "check"))
	b.grew("dbt models: 1,000 to 10,000", times[0], times[1])
}

// dbtParse times dbt parse. Unlike govlint's, its every status but 0 is a failure.
func dbtParse(dir string, flags ...string) func() usage {
	return process(dir, append([]string{"sh", "-c", `dbt parse --no-send-anonymous-usage-stats "$@" >&2 || exit 2`, "sh"}, flags...)...)
}

// lineageJob hands sqlglot one rendering of each model, and the columns of all that they read.
func lineageJob(dir string) sqlglotJob {
	p := must(project.Load(os.DirFS(dir), project.Options{}))
	job := sqlglotJob{Task: "lineage", Dialect: "duckdb", Schema: schemaOf(p.Catalog)}
	for _, n := range p.DBT.Nodes {
		if !n.Derived() {
			continue
		}
		job.Queries = append(job.Queries, n.Queries()[0].SQL())
		for _, c := range n.Columns {
			for _, in := range c.Inputs { // the sources' YAML lists only some
				job.Schema[in.Node.Ref.Table][in.Column] = "unknown"
			}
		}
	}
	return job
}
