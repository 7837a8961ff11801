//go:build bench

package main

import (
	"cmp"
	"os"
	"os/exec"
	"regexp"
	"slices"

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
	const work, hookWork = "A 1,000-model dbt project from source, whole process", "The hook on one changed staging model there"
	dir := b.dbtProject(models)
	full, hook := process(dir, b.binary, "check"), process(dir, b.binary, "check", changed)
	ours := inTurn(11, full, hook)
	b.compare(hookWork, "a full check", ours[1].wall, ours[0].wall, 1, "")

	const cold, warm = "cold `dbt parse`", "`dbt parse` after that edit, cache warm"
	if _, err := exec.LookPath("dbt"); err != nil {
		b.missing(work, cold, ours[0].wall)
		b.missing(hookWork, warm, ours[1].wall)
	} else {
		theirs := b.dbtProject(models) // a copy, so that govlint meets no manifest
		times := around(full, dbtParse(theirs, "--no-partial-parse"))
		b.compare(work, cold, times[0].wall, times[1].wall, 60, times[0].memory())
		times = around(hook, func() usage {
			path := theirs + "/" + changed
			check(os.WriteFile(path, append(must(os.ReadFile(path)), "-- edited\n"...), 0o600))
			return dbtParse(theirs)()
		})
		b.compare(hookWork, warm, times[0].wall, times[1].wall, 4, "")
		manifest := must(os.ReadFile(theirs + "/target/manifest.json"))
		b.peers = append(b.peers, "dbt-core "+string(regexp.MustCompile(`"dbt_version": ?"([^"]+)"`).FindSubmatch(manifest)[1]))
	}
	const lineage = "sqlglot lineage on its compiled SQL"
	if command := b.sqlglot(lineageJob(dir)); command == nil {
		b.missing(work, lineage, ours[0].wall)
	} else {
		times := around(full, selfTimed(command))
		b.compare(work, lineage, times[0].wall, times[1].wall, 30, "")
	}

	times := inTurn(3, full, process(b.dbtProject(10*models), b.binary, "check"))
	b.grew("dbt models: 1,000 to 10,000", times[0], times[1])
}

// around is inTurn for a peer that takes so long that one run is a fair sample. Ours is the median of runs on both sides of it.
func around(ours, slow func() usage) []usage {
	runs := []usage{ours(), ours(), ours()}
	theirs := slow()
	runs = append(runs, ours(), ours(), ours(), ours())
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
	return []usage{runs[len(runs)/2], theirs}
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
