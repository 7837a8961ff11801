package report

import (
	"strconv"
	"strings"
)

// A GitHub comment holds 65,536 characters. Each of the six lists gets a share of that.
const (
	markdownTable = 36_000
	markdownList  = 4_500
)

// code keeps text from becoming markup, a link, a mention or an emoji: a code span is inert everywhere.
func code(text string) string {
	text = safe(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

// cell is code for a table, where a bar ends the cell even inside a span. Renderers
// disagree on a bar after a backslash, so a look-alike stands in for it there.
func cell(text string) string {
	return strings.ReplaceAll(code(strings.ReplaceAll(text, `\|`, `\¦`)), "|", `\|`)
}

func writeMarkdown(o *output, r *Report) error {
	o.line("## govlint: ", string(r.Verdict), "\n\n", code(r.Summary()))
	if findings, omitted := r.gravest(maxResults); len(findings) > 0 {
		o.line("\n| Severity | Rule | Where | Finding |\n| --- | --- | --- | --- |")
		o.fit(markdownTable, omitted, describe(findings, func(f *Finding) string {
			text := strings.Join(describe(append([]string{f.Message}, f.details()...), cell), "<br>")
			return "| " + strings.Join([]string{f.Severity.word(), string(f.Rule), cell(f.where()), text}, " | ") + " |"
		}))
	}
	for _, s := range append(r.sections(), section{"Notes", r.Notes}) {
		if len(s.items) > 0 {
			o.line("\n### ", s.title, "\n")
			o.fit(markdownList, 0, describe(s.items, func(item string) string { return "- " + code(item) }))
		}
	}
	return nil
}

// fit writes lines until they have used up room, and then says how many are left out.
func (o *output) fit(room, omitted int, lines []string) {
	for i, line := range lines {
		room -= len(line) + 1
		if room < 0 {
			omitted += len(lines) - i
			break
		}
		o.line(line)
	}
	if omitted > 0 {
		o.line("\nAnd ", strconv.Itoa(omitted), " more; `--format text` shows all.")
	}
}
