package setup

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
)

// An exclusion is a folder that init proposes to leave out of checks. Like an audience, it is written as a comment.
type exclusion struct {
	Folder string
	// Errors counts the statements in it that could not be checked.
	Errors int
}

// neverRuns are the names of folders whose SQL is not usually run as it stands.
var neverRuns = []string{"archive", "archived", "deprecated", "examples", "fixtures", "obsolete", "templates", "test", "testdata", "tests"}

// proposeExclusions finds the folders that are named for SQL which never runs, and hold some that cannot be checked.
func proposeExclusions(checked *report.Report) []exclusion {
	errors := map[string]int{}
	for _, file := range checked.Files {
		folder := idleFolder(file.Path)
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

// idleFolder returns a glob for the highest folder above a file that has one of those names, or "".
func idleFolder(name string) string {
	folders := strings.Split(path.Dir(name), "/")
	switch i := slices.IndexFunc(folders, func(folder string) bool { return slices.Contains(neverRuns, strings.ToLower(folder)) }); {
	case i < 0:
		return ""
	case i > 1:
		return folders[0] + "/**/" + folders[i]
	default:
		return path.Join(folders[:i+1]...)
	}
}
