package check

import (
	"slices"
	"sync"

	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An ungoverned keeps only the first finding about each ungoverned table. The other files keep their verdicts.
type ungoverned struct {
	mu     sync.Mutex
	tables map[resolver.Ref]*tableCount
}

// A tableCount holds the earliest file known to report a table, and how many findings on it were dropped.
type tableCount struct{ first, dropped int }

// canFoldEarly reports whether nothing that follows a run needs every file's own findings on ungoverned tables.
// Those can outnumber all others, and so set a large run's memory.
func (c *checker) canFoldEarly() bool {
	return c.opts.Since == "" && !c.opts.Unfolded && !slices.ContainsFunc(c.baseline, func(e baseline.Entry) bool { return e.Rule == rule.UngovernedTable })
}

// thin drops the findings that an earlier file is known to have too. Files may come in any order.
func (u *ungoverned) thin(file *report.File, index int) {
	before := len(file.Findings)
	if !slices.ContainsFunc(file.Findings, func(f report.Finding) bool { return isUngoverned(&f) }) {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	file.Findings = slices.DeleteFunc(file.Findings, func(f report.Finding) bool {
		if !isUngoverned(&f) {
			return false
		}
		seen := u.of(&f, index)
		if index <= seen.first {
			seen.first = index
			return false
		}
		seen.dropped++
		file.Folded = f.Severity
		return true
	})
	if len(file.Findings) < before {
		file.Findings = append([]report.Finding{}, file.Findings...) // lets go of the room that they took
	}
}

// fold finishes the job when all files are done, and counts what was dropped.
func (u *ungoverned) fold(files []report.File) {
	shown := map[*tableCount]bool{}
	for i := range files {
		files[i].Findings = slices.DeleteFunc(files[i].Findings, func(f report.Finding) bool {
			if !isUngoverned(&f) {
				return false
			}
			seen := u.of(&f, i)
			if shown[seen] {
				seen.dropped++
				return true
			}
			shown[seen] = true
			return false
		})
	}
	for f := range (&report.Report{Files: files}).Findings() {
		if isUngoverned(f) {
			f.Affected = u.of(f, 0).dropped
		}
	}
}

func isUngoverned(f *report.Finding) bool { return f.Rule == rule.UngovernedTable && f.Ref != nil }

// of returns the count of a finding's table. If there is none, it starts at the file with this index.
func (u *ungoverned) of(f *report.Finding, index int) *tableCount {
	table := f.Ref.Fold()
	if u.tables == nil {
		u.tables = map[resolver.Ref]*tableCount{}
	}
	if u.tables[table] == nil {
		u.tables[table] = &tableCount{first: index}
	}
	return u.tables[table]
}
