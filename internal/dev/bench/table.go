//go:build bench

package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

// A table gathers the figures, as lines of Markdown.
type table struct {
	rows, growth, peers []string
}

// A goal is the ratio of the other's time to govlint's that a row should reach. Zero is none.
type goal float64

// compare adds a row. The note, if any, stands beside govlint's time.
func (t *table) compare(work, beside string, ours, theirs time.Duration, target goal, note string) {
	ratio, verdict := float64(theirs)/float64(ours), ""
	if target > 0 {
		verdict = fmt.Sprintf("%g×, met", target)
		if ratio < float64(target) {
			verdict = fmt.Sprintf("%g×, **not met**", target)
		}
	}
	if note != "" {
		note = "; " + note
	}
	t.rows = append(t.rows, line(work, brief(ours)+note, beside, brief(theirs), figure(ratio)+"×", verdict))
}

// missing adds a row whose peer is not installed.
func (t *table) missing(work, beside string, ours time.Duration) {
	t.rows = append(t.rows, line(work, brief(ours), beside, "not installed", "", ""))
}

// grew adds a row for an input, and for ten times as much. Memory is in MB, or 0 if it was not measured.
func (t *table) grew(what string, small, large usage) {
	memory := ""
	if small.peakMB > 0 {
		memory = fmt.Sprintf("%.0f to %.0f MB", small.peakMB, large.peakMB)
	}
	t.growth = append(t.growth, line(what, brief(small.wall)+" to "+brief(large.wall), figure(float64(large.wall)/float64(small.wall))+"×", memory))
}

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
	section(t.rows, "Work", "govlint", "Beside", "Its time", "Speed ratio", "Target")
	section(t.growth, "Ten times the...", "Time", "Time ratio", "Peak memory")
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
