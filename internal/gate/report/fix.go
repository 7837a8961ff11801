package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/sql/redact"
)

// A Fix clears a finding when all its edits are made.
type Fix struct {
	// Summary says what is done, as in "mask customers.email".
	Summary string `json:"summary"`
	// Caution, if set, says why a person must decide. govlint fix does not make such edits.
	Caution string `json:"caution,omitempty"`
	Edits   []Edit `json:"edits"`
	// Preview has the lines that change.
	Preview []Hunk `json:"-"`
}

// An Edit replaces a range of a file.
type Edit struct {
	Location
	Text string `json:"text"`
}

// A Hunk is some whole lines, before and after edits.
type Hunk struct {
	Line     int
	Old, New []string
}

// A Patch is a file's text before and after the fixes that are safe.
type Patch struct {
	// Path is where the file is on the disk. It is empty for standard input.
	Path          string
	Before, After string
}

// Preview returns the lines that edits change, less any credentials. A very long line is shown only around its edit.
func (l *Locator) Preview(edits []Edit) (hunks []Hunk) {
	lines, shown := l.Lines(), l.shown()
	for len(edits) > 0 {
		first, n := edits[0], 1
		start := lines.Start(first.Line)
		done := int(first.Span.End)
		if len(lines.Line(first.Line)) > 2*longLine {
			start = max(start, charStart(l.text, max(0, int(first.Span.Start)-lead)))
		}
		text := []byte(shown[start:first.Span.Start] + l.redactEdit(first))
		for ; n < len(edits) && edits[n].Line == edits[n-1].EndLine && int(edits[n].Span.Start)-done < 2*longLine; n++ {
			text = append(text, shown[done:edits[n].Span.Start]+l.redactEdit(edits[n])...)
			done = int(edits[n].Span.End)
		}
		end := done
		if last := edits[n-1]; last.EndColumn > 1 || last.EndLine == last.Line { // else whole lines were removed
			end = max(done, charStart(l.text, min(done+longLine, lines.Start(last.EndLine)+len(lines.Line(last.EndLine)))))
		}
		hunks = append(hunks, Hunk{first.Line, splitLines(shown[start:end]), splitLines(redact.SQL(string(text) + shown[done:end]))})
		edits = edits[n:]
	}
	return hunks
}

// redactEdit returns an edit's text without the credentials that it copies from what it replaces.
func (l *Locator) redactEdit(e Edit) string {
	text := e.Text
	old := l.Text(e.Span)
	shown := l.Redacted(e.Span)
	for start := 0; start < len(old); start++ {
		end := start
		for end < len(old) && old[end] != shown[end] {
			end++
		}
		if end > start {
			text = strings.ReplaceAll(text, old[start:end], shown[start:end])
			start = end
		}
	}
	return text
}

// HoldsCredential reports whether an edit's text has a credential, so that a report cannot carry it.
func HoldsCredential(f *Fix) bool {
	return slices.ContainsFunc(f.Edits, func(e Edit) bool {
		replaced := e.Excerpt.Text[e.Excerpt.Start:e.Excerpt.End]
		return redact.SQL(e.Text) != e.Text || strings.Contains(replaced, "***")
	})
}

func splitLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Clone(strings.TrimRight(line, "\r\n")))
	}
	return lines
}

func (h Hunk) equal(other Hunk) bool {
	return h.Line == other.Line && slices.Equal(h.Old, other.Old) && slices.Equal(h.New, other.New)
}

// shownLines is the most lines of a fix that a diagnostic spells out.
const shownLines = 12

// preview prints a fix's lines, each after margin.
func (o *output) preview(fix *Fix, margin string, most int) {
	var shown []string
	for _, h := range fix.Preview {
		show := func(s style, sign string, lines []string) {
			for i, line := range lines {
				shown = append(shown, o.paint(s, fmt.Sprintf("%2d %s %s", h.Line+i, sign, safe(strings.ReplaceAll(line, "\t", "    ")))))
			}
		}
		show(red, "-", h.Old)
		show(green, "+", h.New)
	}
	for _, line := range shorten(shown, most) {
		o.line(margin, line)
	}
}

// A FixView says how fixes are printed.
type FixView struct {
	// Written is set when the patches have been applied, and need not be shown.
	Written bool
	// Screen is set when a person reads the output, and not a program that needs its exact bytes.
	Screen, Color bool
}

// WriteFixes prints the patches as a unified diff. The fixes that were
// left out of it follow as comments, which patch and git apply pass over.
func WriteFixes(w io.Writer, r *Report, view FixView) error {
	o := &output{bufio.NewWriter(w), View{Color: view.Color, All: true}}
	for _, file := range r.Files {
		if p := file.Patch; p != nil && !view.Written {
			o.patch(file.Path, p, view.Screen)
		}
	}
	for f := range r.Findings() {
		if f.Fix != nil && f.Fix.Caution != "" {
			o.line(o.paint(yellow, "# "+safe(f.where()+": not applied: "+f.Fix.Summary+"; "+f.Fix.Caution)))
			o.preview(f.Fix, "# ", 1<<30)
		} else if f.Fix == nil && f.NoFix != "" {
			o.line(o.paint(yellow, "# "+safe(f.where()+": no fix: "+f.Message+", but "+f.NoFix)))
		}
	}
	return o.Flush()
}

func (o *output) patch(path string, p *Patch, screen bool) {
	diff := func(before, after string) string {
		return udiff.Unified(diffName("a/", path), diffName("b/", path), before, after)
	}
	shown := diff(p.Before, p.After)
	if before, after := redact.SQL(p.Before), redact.SQL(p.After); before != p.Before || after != p.After {
		whole := shown
		shown = diff(before, after)
		if shown != whole {
			o.line(o.paint(yellow, "# "+safe(path)+": credentials are elided below, so patch cannot apply this; govlint fix --write does"))
		}
	}
	o.diff(shown, screen)
}

// diffName quotes a name as git does, when it has to.
func diffName(prefix, path string) string {
	name := prefix + strings.TrimPrefix(path, "/")
	if strings.ContainsAny(name, "\"\\\t\r\n") {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`, "\r", `\r`, "\n", `\n`).Replace(name) + `"`
	}
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

func (o *output) diff(diff string, screen bool) {
	if !screen {
		o.print(diff)
		return
	}
	for line := range strings.Lines(diff) {
		text := terminal.SafeLines(strings.TrimRight(line, "\r\n"))
		if s, ok := map[byte]style{'-': red, '+': green, '@': cyan}[line[0]]; ok {
			text = o.paint(s, text)
		}
		o.line(text)
	}
}

// FixSummary says what became of the warnings and failures.
func FixSummary(r *Report, written bool) string {
	files := 0
	for _, file := range r.Files {
		if file.Patch != nil {
			files++
		}
	}
	counts := r.countFixes()
	fixed := counts[madeFix]
	held := counts[heldFix]
	none := counts[noFix]
	text := "Nothing to fix in " + prose.Count(r.Coverage.Total, "file") + "."
	switch {
	case fixed > 0 && written:
		text = "Fixed " + prose.Count(fixed, "finding") + " in " + prose.Count(files, "file") + "."
	case fixed > 0:
		text = "Run again with --write to fix " + prose.Count(fixed, "finding") + " in " + prose.Count(files, "file") + "."
	case files > 0 && written:
		text = "Fixed a part of what was found, in " + prose.Count(files, "file") + "."
	case files > 0:
		text = "Run again with --write to fix a part of what was found, in " + prose.Count(files, "file") + "."
	case held+none > 0:
		text = "No file was changed."
	}
	if held > 0 {
		text += " Shown, but left for you to decide: " + prose.Count(held, "finding") + "."
	}
	if none > 0 {
		text += " Without an automatic fix: " + prose.Count(none, "finding") + "; govlint check says what to do."
	}
	return text
}

// A fixState says how far a finding is from being fixed.
type fixState int

const (
	madeFix fixState = iota
	heldFix
	noFix
)

// countFixes counts findings as a check does: those with one cause are one, which is fixed only if all of them are.
func (r *Report) countFixes() map[fixState]int {
	counts := map[fixState]int{}
	causes := map[int]fixState{}
	for f := range r.Findings() {
		state := madeFix
		switch {
		case f.Fix == nil && f.Severity == Note:
			continue
		case f.Fix == nil:
			state = noFix
		case f.Fix.Caution != "":
			state = heldFix
		}
		if f.Cause == 0 {
			counts[state]++
		} else {
			causes[f.Cause] = max(causes[f.Cause], state)
		}
	}
	for _, state := range causes {
		counts[state]++
	}
	return counts
}
