package check

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
)

// unreadable reports a file or a folder that cannot be read. It fails, since it may hold any SQL.
func unreadable(name, what string, err error) report.File {
	if cause := errors.Unwrap(err); cause != nil { // the finding has the path already
		err = cause
	}
	return report.File{Path: name, Unanalysed: true, Findings: []report.Finding{{
		Rule:     rule.UnparsedSQL,
		Severity: report.Fail,
		Key:      report.Key{Node: name},
		Location: report.Location{Path: name, Line: 1, Column: 1, EndLine: 1, EndColumn: 1},
		Message:  fmt.Sprintf("the %s cannot be read: %v", what, err),
		Help:     "make it readable, or list it under exclude in govlint.yaml",
	}}}
}

func unreadableFolders(s *scope) (files []report.File) {
	for _, name := range slices.Sorted(maps.Keys(s.unlisted)) {
		files = append(files, unreadable(name, "folder", s.unlisted[name]))
	}
	return files
}

// countUnread counts the files that look as if they hold SQL and that no front end reads, and says what kinds they are.
func (c *checker) countUnread(s *scope) (count int, note string) {
	if !c.opts.gates() || c.opts.Staged || c.opts.Since != "" {
		return 0, ""
	}
	isRead := func(name string) bool { return c.owned(name) || c.definesRules(name) }
	names := c.ws.Unread(slices.DeleteFunc(slices.Clone(s.others), isRead))
	if len(names) == 0 {
		return 0, ""
	}
	byKind := map[string]int{}
	for _, name := range names {
		byKind[path.Ext(name)]++
	}
	kinds := slices.Sorted(maps.Keys(byKind))
	slices.SortStableFunc(kinds, func(a, b string) int { return byKind[b] - byKind[a] })
	example := names[slices.IndexFunc(names, func(name string) bool { return path.Ext(name) == kinds[0] })]
	for i, kind := range kinds {
		kinds[i] = fmt.Sprintf("%d %s", byKind[kind], kind)
	}
	return len(names), fmt.Sprintf("not read: the SQL that seems to be in %s (%s), such as %s; move it to SQL files, or list them under exclude",
		prose.Count(len(names), "file"), prose.Few(kinds), c.ws.Show(example))
}
