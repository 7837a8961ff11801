//go:build bench

package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// A table gathers the figures, as lines of Markdown.
type table struct {
	rows, server, growth, peers []string
}

// A rival is what govlint's time is compared with. Its time is zero if it is not installed.
type rival struct {
	name string
	time time.Duration
}

// compare adds a row for each rival. Only the first has the work and govlint's time, with the note if there is one.
func (t *table) compare(work string, ours time.Duration, note string, rivals ...rival) {
	shown := brief(ours)
	if note != "" {
		shown += "; " + note
	}
	for _, r := range rivals {
		if r.time == 0 {
			t.rows = append(t.rows, line(work, shown, r.name, "not installed", ""))
		} else {
			t.rows = append(t.rows, line(work, shown, r.name, brief(r.time), ratio(r.time, ours)))
		}
		work = ""
		shown = ""
	}
}

// addPeer names a tool and its version under the tables, once.
func (t *table) addPeer(peer string) {
	if !slices.Contains(t.peers, peer) {
		t.peers = append(t.peers, peer)
	}
}

// grew adds a row for an input, and for ten times as much. Memory is in MB, or 0 if it was not measured.
func (t *table) grew(what string, small, large usage) {
	memory := ""
	if small.peakMB > 0 {
		memory = fmt.Sprintf("%.0f to %.0f MB", small.peakMB, large.peakMB)
	}
	t.growth = append(t.growth, line(what, brief(large.wall), ratio(large.wall, small.wall), memory))
}

func ratio(a, b time.Duration) string { return figure(float64(a)/float64(b)) + "×" }

func line(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

// figure keeps about three digits.
func figure(x float64) string {
	switch {
	case x >= 100:
		return fmt.Sprintf("%.0f", x)
	case x >= 10:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.2f", x)
}

func brief(d time.Duration) string {
	switch {
	case d >= time.Second:
		return figure(d.Seconds()) + " s"
	case d >= time.Millisecond:
		return figure(d.Seconds()*1e3) + " ms"
	}
	return figure(d.Seconds()*1e6) + " µs"
}

func (t *table) write(w io.Writer) {
	section := func(rows []string, header ...string) {
		if len(rows) > 0 {
			fmt.Fprintf(w, "%s\n|%s\n%s\n\n", line(header...), strings.Repeat("---|", len(header)), strings.Join(rows, "\n"))
		}
	}
	section(t.rows, "Work", "govlint", "Compared with", "Its time", "Speed ratio")
	section(t.server, "Database", "Load", "Rate a second", "Median wait", "99th percentile", "Flushes a call", "CPU a call", "Peak memory")
	section(t.growth, "Input", "Time at the larger size", "Growth in time", "Peak memory")
	peers := t.peers
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if strings.Contains(dep.Path, "pg_query_go") || strings.Contains(dep.Path, "vitess.io") {
				peers = append(peers, dep.Path+" "+dep.Version)
			}
		}
	}
	processor := runtime.GOARCH
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(must(os.ReadFile("/proc/cpuinfo"))); m != nil {
		processor = string(m[1])
	}
	fmt.Fprintf(w, "Measured on %d cores of %s, with %s and %s.\n", runtime.NumCPU(), processor, runtime.Version(), strings.Join(peers, ", "))
}
