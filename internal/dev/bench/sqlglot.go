//go:build bench

package main

import (
	_ "embed"
	"encoding/json"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/sql/resolver"
)

//go:embed sqlglot_peer.py
var sqlglotScript string

// A sqlglotJob is the input of sqlglot_peer.py.
type sqlglotJob struct {
	Task    string                       `json:"task"`
	Dialect string                       `json:"dialect"`
	Schema  map[string]map[string]string `json:"schema"`
	Queries []string                     `json:"queries"`
	// CPU asks for the time in CPU, and not by the clock.
	CPU bool `json:"cpu"`
}

func schemaOf(catalog *resolver.Catalog) map[string]map[string]string {
	schema := map[string]map[string]string{}
	for _, t := range catalog.Tables() {
		schema[t.Name] = map[string]string{}
		for _, c := range t.Columns {
			schema[t.Name][c.Name] = "unknown"
		}
	}
	return schema
}

// sqlglot returns the command that runs a job, or nil if python3 lacks sqlglot.
func (b *bench) sqlglot(job sqlglotJob) []string {
	version, err := exec.Command("python3", "-c", "import sqlglot; print(sqlglot.__version__, end='')").Output()
	if err != nil {
		return nil
	}
	b.addPeer("sqlglot " + string(version))
	dir := b.folder(map[string]string{"peer.py": sqlglotScript, "job.json": string(must(json.Marshal(job)))})
	return []string{"python3", dir + "/peer.py", dir + "/job.json"}
}

// besideSQLGlot compares ours with the time that sqlglot reports for a job, which leaves out Python's start.
func (b *bench) besideSQLGlot(work, beside string, ours func() usage, job sqlglotJob) {
	b.besideCommand(work, beside, ours, b.sqlglot(job))
}

// besideCommand compares ours with a peer that times itself. Its command is nil if it is not installed.
func (b *bench) besideCommand(work, beside string, ours func() usage, command []string) {
	if command == nil {
		b.compare(work, inTurn(3, ours)[0].wall, "", rival{name: beside})
		return
	}
	times := inTurn(3, ours, selfTimed(command))
	b.compare(work, times[0].wall, "", rival{beside, times[1].wall})
}

// selfTimed runs a command that prints the seconds that its work took.
func selfTimed(command []string) func() usage {
	return func() usage {
		seconds := must(strconv.ParseFloat(strings.TrimSpace(string(output(exec.Command(command[0], command[1:]...)))), 64))
		return usage{wall: time.Duration(seconds * float64(time.Second))}
	}
}
