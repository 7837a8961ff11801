package check

import (
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project/layout"
)

func isTableRename(m member) bool {
	return m.Rule == rule.ReviewRequired && m.Ref != nil && strings.HasPrefix(m.Message, "renaming table ")
}

// bySwap returns a key that groups the renames by which scripts put a freshly loaded table in the place of the old one.
func (all *folder) bySwap() func(member) (rule.ID, bool) {
	type swap struct {
		file  *report.File
		table string
	}
	swapOf := func(m member) swap { return swap{m.file, strings.ToLower(layout.SwappedFor(m.Ref.Table))} }
	swaps := map[swap]bool{}
	for m := range all.members() {
		if isTableRename(m) && layout.SwappedFor(m.Ref.Table) != m.Ref.Table {
			swaps[swapOf(m)] = true
		}
	}
	return func(m member) (rule.ID, bool) {
		return m.Rule, isTableRename(m) && swaps[swapOf(m)]
	}
}

func mergeSwaps(group []member) bool {
	if len(group) < 2 {
		return false
	}
	sortGravestFirst(group)
	var tables []string
	for _, m := range group {
		tables = append(tables, layout.SwappedFor(m.Ref.Table))
	}
	f := gather(group)
	f.Message = fmt.Sprintf("renames seem to swap in new copies of %s, and a copy under another name may be outside their policies", manyOf(distinct(tables)))
	f.Help = "see once that each old copy is dropped, and accept the swaps with govlint baseline FILE --reason ...; or empty and refill the table in one transaction, which needs no rename"
	return true
}
