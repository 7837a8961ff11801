package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

// maxGuessed is the largest script that is tried in the other dialects.
const maxGuessed = 256 << 10

// hintDialect says what would make a file's syntax errors go away.
func (c *checker) hintDialect(findings []report.Finding, unit *frontend.Unit) {
	i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Rule == rule.UnparsedSQL })
	if i < 0 || len(unit.SQL) > maxGuessed {
		return
	}
	f := &findings[i]
	if len(unit.Map) == 0 && (strings.Contains(f.Excerpt.Text, "{{") || strings.Contains(f.Excerpt.Text, "{%")) {
		f.Help = "this looks like a template; govlint renders one only in a file with an extension of SQL, so name that file"
		return
	}
	if strings.ContainsAny(f.Excerpt.Text, "\u00a0\u200b\u2018\u2019\u201c\u201d") {
		f.Help = "this line has a no-break or zero-width space or a curly quote, as text copied from a page often does; type it again"
		return
	}
	var others []string
	for _, d := range parser.Dialects() {
		if !slices.ContainsFunc(parser.Parse(d, unit.SQL), func(s parser.Statement) bool { return s.Err() != nil }) {
			if d == unit.Dialect { // it is past a limit of the resolver's, in any dialect
				return
			}
			others = append(others, d.String())
		}
	}
	if len(others) == 0 {
		return
	}
	names := strings.Join(others, ", ")
	if c.project.DialectAssumed {
		f.Message += fmt.Sprintf(" (read as %s; it parses as %s)", unit.Dialect, names)
		f.Help = "pass --dialect " + others[0] + ", or set dialect in govlint.yaml"
	} else {
		f.Help = fmt.Sprintf("this is read as %s, but parses as %s; correct the SQL or the dialect", unit.Dialect, names)
	}
	for j := i + 1; j < len(findings); j++ {
		if findings[j].Rule == rule.UnparsedSQL {
			findings[j].Help = f.Help
		}
	}
}
