package report

import (
	"fmt"
	"strings"
)

// writeGitHub writes workflow commands, which GitHub shows as annotations.
// It shows only ten of each level, so the gravest come first.
func writeGitHub(o *output, r *Report) error {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	command := func(level, title string, at Location, lines ...string) {
		var where string
		if at.Path != "" {
			where = "file=" + safe(property.Replace(at.Path)) + ","
		}
		if at.Line > 0 {
			where += fmt.Sprintf("line=%d,endLine=%d,", at.Line, at.EndLine)
		}
		// GitHub refuses columns on a range of several lines.
		if at.Line > 0 && at.Line == at.EndLine {
			where += fmt.Sprintf("col=%d,endColumn=%d,", at.Column, at.EndColumn)
		}
		o.line("::", level, " ", where, "title=", property.Replace(title), "::", message.Replace(strings.Join(describe(lines, safe), "\n")))
	}
	if r.Diff != nil {
		for _, change := range r.Diff.Weakened {
			command("notice", "govlint gate change", Location{Path: change.Path}, change.Message)
		}
	}
	findings, _ := r.gravest(maxResults)
	for _, f := range findings {
		level := f.Severity.word()
		if f.Severity == Note {
			level = "notice"
		}
		command(level, "govlint "+string(f.Rule), f.anchor(), append([]string{f.headline()}, f.details()...)...)
	}
	for _, note := range r.Notes {
		command("notice", "govlint", Location{}, note)
	}
	// The runner also obeys "##[" anywhere in a line that is not a command already.
	o.line("govlint: ", strings.ReplaceAll(safe(r.Summary()), "##[", "## ["))
	return nil
}
