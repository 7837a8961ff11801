package page

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/govlint/govlint/internal/base/prose"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"number": humanize.Comma,
		"many":   func(n int) string { return humanize.Comma(int64(n)) },
		"count": func(n int, noun string) string {
			_, counted, _ := strings.Cut(prose.Count(n, noun), " ")
			return humanize.Comma(int64(n)) + " " + counted
		},
		"words":   words,
		"diff":    diffLines,
		"tone":    tone,
		"join":    func(items []string) string { return strings.Join(items, ", ") },
		"short":   func(id string) string { return id[:min(len(id), 8)] },
		"day":     func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
		"moment":  func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
		"stamp":   func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"segment": url.PathEscape,
		"line":    func(i int) int { return 20 + 16*i },
		"add":     func(a, b int) int { return a + b },
	}
}

// words puts a decision, a state or an action in plain words.
func words(key any) string {
	text := fmt.Sprint(key)
	switch text {
	case "mask_full":
		return "mask" // of any type but partial
	case "mask_partial":
		return "partial mask"
	case "require_review":
		return "needs review"
	case "not_enough_published_state":
		return "no rule applies"
	}
	return strings.ReplaceAll(strings.ToLower(text), "_", " ")
}

// tone chooses the colour of a verdict, a decision or a state.
func tone(key any) string {
	switch words(key) {
	case "pass", "allow", "allowed", "active", "exception granted", "approved", "published":
		return "pass"
	case "fail", "refused", "deny", "denied", "rejected", "revoked", "error":
		return "fail"
	case "warn", "warned", "rolled back", "mask", "exposed", "partial mask", "needs review", "conditional", "retain", "open", "pending approval", "policy change required", "stale":
		return "warn"
	case "allowed by exception", "waived":
		return "waived"
	}
	return "quiet"
}

// A diffLine is a line of a unified diff. Its Sign is "+", "-", " ", or "@" between hunks.
type diffLine struct{ Sign, Text string }

func diffLines(unified string) (lines []diffLine) {
	inHunk := false
	for line := range strings.Lines(unified) {
		line = strings.TrimRight(line, "\r\n")
		if strings.HasPrefix(line, "@@") {
			if inHunk {
				lines = append(lines, diffLine{"@", ""})
			}
			inHunk = true
		} else if inHunk && line != "" && line[0] != '\\' {
			lines = append(lines, diffLine{line[:1], line[1:]})
		}
	}
	return lines
}
