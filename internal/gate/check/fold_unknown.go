package check

import (
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/rule"
)

// What is not understood in one place can give findings in very many others. These folds lead back to that place.

// unknownRelation names the first view or table on a path whose SQL was not understood, or returns "".
func unknownRelation(origin *lineage.Upstream) string {
	const eachEnd = 20
	first, last, _ := origin.Ends(eachEnd)
	for _, hop := range slices.Concat(first, last) {
		if lineage.HowOf(hop.Origin) == lineage.Opaque {
			return hop.WithColumn("").String()
		}
	}
	return ""
}

type sharedKey struct {
	rule     rule.ID
	cause    string
	severity report.Severity
}

// byUnknownRelation groups the leaks that are there only because any column of one view may hold any that it reads.
func byUnknownRelation(m member) (sharedKey, bool) {
	return sharedKey{m.Rule, m.Unknown, m.Severity}, m.Unknown != "" && m.file.Node == ""
}

func mergeUnknownRelation(group []member) bool {
	if len(group) < manyReaders {
		return false
	}
	var origins []string
	for _, m := range group {
		origins = append(origins, m.Key.Origin)
	}
	slices.Sort(origins)
	f := group[0].Finding
	f.Message = fmt.Sprintf("%s could not be fully analysed, so any of its columns may hold %s", f.Unknown, someOf(slices.Compact(origins)))
	f.Help = fmt.Sprintf("mend the SQL that defines %s, which another finding or a warning points at; %s follow from it", f.Unknown, prose.Count(len(group), "finding"))
	f.Elsewhere = others(group)
	f.Affected = len(f.Elsewhere)
	f.InFiles = true
	return true
}

// bySharedFault groups the models that cannot be analysed for a reason outside them, such as a package that is not installed.
func bySharedFault(m member) (sharedKey, bool) {
	return sharedKey{m.Rule, m.Shared, m.Severity}, m.Shared != ""
}
