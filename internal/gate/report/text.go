package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/govern/rule"
)

// A style is the parameter of an ANSI colour sequence.
type style string

const (
	bold   style = "1"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	blue   style = "1;34"
	cyan   style = "1;36"
)

// The most places, steps and list entries that are spelt out. JSON has them all.
const (
	shownPlaces = 5
	shownHops   = 12
	shownStale  = 10
)

func (s Severity) style() style { return [...]style{cyan, yellow, red}[max(0, s.rank())] }

func (o *output) paint(s style, text string) string {
	if !o.Color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// safe makes text from users fit for one line of a terminal.
func safe(text string) string {
	const longest = 1000
	if len(text) > longest {
		text = text[:charStart(text, longest)] + ellipsis
	}
	return terminal.Safe(text)
}

func writeText(o *output, r *Report) error {
	// A policy's own lines are quoted once; later findings only point to them.
	quoted := map[Location]bool{}
	var previous *Finding
	findings, groups := r.shown(o.All)
	for _, f := range findings {
		if f.Severity == Note || f.Rule == rule.UngovernedTable {
			o.brief(f)
		} else {
			o.diagnostic(f, quoted)
			o.fix(f, previous)
			previous = f
		}
		o.line()
	}
	o.summary(groups, len(findings))
	o.closing(r)
	return nil
}

func (o *output) title(f *Finding) string {
	return o.paint(f.Severity.style(), f.Severity.word()+"["+string(f.Rule)+"]") + o.paint(bold, ": "+safe(f.Message))
}

func (o *output) brief(f *Finding) {
	where := safe(f.where())
	if f.Affected > 0 {
		where += ", and " + f.further()
	}
	o.line(o.title(f), " (", where, ")")
}

// further words Affected.
func (f *Finding) further() string { return prose.Count(f.Affected, "more "+f.Unit()) }

// folded words Folded.
func (f *Finding) folded() string {
	return prose.Count(f.Folded, "more finding") + ", which govlint check --unfold lists"
}

// Unit says what Affected counts: "file" or "model".
func (f *Finding) Unit() string {
	if f.InFiles || f.Rule == rule.UngovernedTable {
		return "file"
	}
	return "model"
}

func (o *output) diagnostic(f *Finding, quoted map[Location]bool) {
	o.line(o.title(f))
	o.excerpt(f.Location, f.Label, f.Severity.style())
	if len(f.Also) > 0 {
		o.line(o.paint(bold, "also:"), " ", f.otherPlaces())
	}
	o.lineage(f)
	if f.Affected > 0 {
		o.line(o.paint(bold, "reach:"), " ", f.further(), " downstream")
	}
	o.elsewhere(f)
	if s := f.Source; s != nil {
		o.print(o.paint(bold, "policy:"), " ", safe(f.authority()))
		if s.Line > 0 && !quoted[s.Location] {
			quoted[s.Location] = true
			o.line()
			o.excerpt(s.Location, s.Reason, blue)
		} else {
			if s.Line > 0 {
				o.print(" (", safe(s.where()), ")")
			}
			o.line()
			if s.Reason != "" {
				o.line(o.paint(bold, "why:"), " ", safe(s.Reason))
			}
		}
	}
	if f.Help != "" {
		o.line(o.paint(bold, "fix:"), " ", safe(f.Help))
	}
}

// fix shows a finding's edits, unless the finding before it had the same.
func (o *output) fix(f, previous *Finding) {
	switch {
	case f.Fix == nil:
		return
	case previous != nil && previous.Fix != nil && previous.Path == f.Path && slices.EqualFunc(previous.Fix.Preview, f.Fix.Preview, Hunk.equal):
		o.line("     (the edit above does this too)")
	default:
		o.preview(f.Fix, "", shownLines)
	}
	if f.Fix.Caution != "" {
		o.line(o.paint(bold, "caution:"), " ", safe(f.Fix.Caution), "; govlint fix leaves it to you")
	}
}

func (f *Finding) otherPlaces() string {
	var places []string
	for _, p := range f.Also[:min(len(f.Also), shownPlaces)] {
		place := fmt.Sprintf("line %d:%d", p.Line, p.Column)
		if use, _, _ := strings.Cut(p.Use, ":"); use != "" {
			place += " (" + safe(use) + ")"
		}
		places = append(places, place)
	}
	if more := len(f.Also) - shownPlaces; more > 0 {
		places = append(places, "and "+strconv.Itoa(more)+" more")
	}
	return strings.Join(places, ", ")
}

// authority names the policy and whom to ask, as in "email-masking 1.0.0, enforced; steward a@example.com".
func (f *Finding) authority() string {
	s := f.Source
	text := strings.TrimSpace(f.Policy + " " + s.Version)
	switch s.Enforcement {
	case "":
	case "enforce":
		text += ", enforced"
	default:
		text += ", " + s.Enforcement + " only"
	}
	if s.Steward != "" {
		text += "; steward " + s.Steward
	}
	return text
}

// parts splits an excerpt around its range, ready to print.
func (e Excerpt) parts() (before, inside, after string) {
	show := func(s string) string { return terminal.Safe(strings.ReplaceAll(s, "\t", "    ")) }
	return show(e.Text[:e.Start]), show(e.Text[e.Start:e.End]), show(e.Text[e.End:])
}

func (o *output) excerpt(at Location, label string, s style) {
	number := fmt.Sprintf("%2d", at.Line)
	margin := strings.Repeat(" ", len(number))
	o.line(margin, o.paint(blue, "--> "), safe(at.where()))
	if at.Line == 0 {
		return
	}
	bar := margin + o.paint(blue, " |")
	before, inside, after := at.Excerpt.parts()
	carets := strings.Repeat("^", max(1, displaywidth.String(inside)))
	o.line(bar)
	o.line(o.paint(blue, number+" |"), strings.TrimRight(" "+before+inside+after, " "))
	o.line(bar, strings.Repeat(" ", 1+displaywidth.String(before)), o.paint(s, strings.TrimSpace(carets+" "+safe(label))))
	o.line(bar)
}

// origin says where the value comes from, or "".
func (f *Finding) origin() string {
	ref := cmp.Or(f.Origin, f.Ref)
	switch {
	case ref == nil || f.Class == "" && len(f.Lineage) == 0 && f.Origin == nil:
		return ""
	case f.Class == "":
		return ref.String()
	}
	return ref.String() + ", classified " + f.Class
}

func (o *output) lineage(f *Finding) {
	if f.origin() == "" {
		return
	}
	o.line(o.paint(bold, "lineage:"), " ", safe(f.origin()))
	hops := f.Lineage
	if skipped := len(hops) - shownHops; skipped > 1 {
		for _, hop := range hops {
			skipped += hop.Skipped
		}
		hops = slices.Concat(hops[:shownHops/2], []Hop{{Name: "(" + prose.Count(skipped, "more step") + ")"}}, hops[len(hops)-shownHops/2:])
	}
	var nameWidth, placeWidth int
	for _, hop := range hops {
		nameWidth = max(nameWidth, displaywidth.String(safe(hop.Name)))
		placeWidth = max(placeWidth, displaywidth.String(safe(hop.where())))
	}
	for _, hop := range hops {
		o.line("  -> ", strings.TrimRight(pad(safe(hop.Name), nameWidth)+pad(safe(hop.where()), placeWidth)+safe(hop.How), " "))
	}
}

// pad fills a column of the given width, and the gap after it.
func pad(text string, width int) string {
	if width == 0 {
		return ""
	}
	return text + strings.Repeat(" ", width+2-displaywidth.String(text))
}

// closing ends the formats that are for a terminal.
func (o *output) closing(r *Report) {
	for _, s := range r.sections() {
		o.line(o.paint(bold, s.title+":"))
		for _, item := range s.items {
			o.line("  ", safe(item))
		}
		o.line()
	}
	for _, note := range r.Notes {
		o.line(o.paint(cyan, "note:"), " ", safe(note))
	}
	tone := green
	if r.Verdict != Pass {
		tone = Severity(r.Verdict).style()
	}
	o.print(o.paint(tone, safe(r.Summary())))
	for f := range r.Findings() {
		if f.Fix != nil && f.Fix.Caution == "" {
			o.print(" To make the edits: govlint fix --write.")
			break
		}
	}
	if first, _ := r.gravest(1); len(first) > 0 {
		o.print(" More: govlint explain ", string(first[0].Rule))
	}
	o.line()
}
