package check

import (
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

// A copyKey is the same for one finding in each of the projects that install a local package.
type copyKey struct {
	node, path, message, policy string
	span                        parser.Span
	rule                        rule.ID
	severity                    report.Severity
}

// byCopy goes by the id of a package's node, which ends in "@" and the folder of the project that builds it.
func byCopy(m member) (copyKey, bool) {
	node, _, _ := strings.Cut(m.file.Node, "@")
	return copyKey{node, m.Path, m.Message, m.Policy, m.Span, m.Rule, m.Severity}, node != ""
}

// mergeCopies leaves one finding for a line that several projects build, since one edit mends them all.
func mergeCopies(group []member) bool {
	copies := len(others(group))
	if copies == 0 {
		return false
	}
	for _, m := range group[1:] {
		group[0].Affected += m.Affected
	}
	group[0].Affected += copies
	return true
}
