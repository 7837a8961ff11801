package setup

import (
	"cmp"
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project/layout"
)

// An exclusion is a folder that init proposes to leave out of checks. Like an audience, it is written as a comment.
type exclusion struct {
	Folder string
	// Errors counts the statements in it that could not be checked.
	Errors int
}

// proposeExclusions finds the folders that are named for SQL which never runs, and hold some that cannot be checked.
func proposeExclusions(checked *report.Report) []exclusion {
	errors := map[string]int{}
	for _, file := range checked.Files {
		folder := layout.Idle(file.Path)
		for _, f := range file.Findings {
			if file.Node == "" && folder != "" && f.Severity == report.Fail && f.Rule.Unchecked() {
				errors[folder]++
			}
		}
	}
	var list []exclusion
	for _, folder := range slices.Sorted(maps.Keys(errors)) {
		list = append(list, exclusion{folder, errors[folder]})
	}
	slices.SortStableFunc(list, func(a, b exclusion) int { return cmp.Compare(b.Errors, a.Errors) })
	return list
}
