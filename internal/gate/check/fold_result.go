package check

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project/layout"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A person mends a model or a statement at one sitting, however many of its columns leak. These folds leave one finding for each.

// isLeak reports whether a finding is on a missing mask that no line of the settings accounts for.
func isLeak(m member) bool {
	return m.Rule == rule.MaskRequired && m.Ref != nil && m.Setting == nil
}

// readerOf returns who sees what a file or a model shows.
func (all *folder) readerOf(file *report.File) evaluator.Context {
	model := all.modelsByID()[file.Node]
	if model == nil || model.Query {
		return all.contextOf(file.Path, comments{})
	}
	audiences, _ := all.project.AudiencesOf(model, all.opts.Context)
	if len(audiences) != 1 {
		return evaluator.Context{Role: file.Node} // no other has the same
	}
	return audiences[0]
}

// A shownKey is one governed value in one column of a model, as one reader sees it.
type shownKey struct {
	column, origin, policy string
	reader                 evaluator.Context
}

// byFirstShowing returns a key that groups each leak with the one furthest upstream that shows the same reader the same value.
// That joins what the judging of models keeps apart: the models of different projects, and the scripts that read them.
func (all *folder) byFirstShowing() func(member) (*report.Finding, bool) {
	keyOf := func(m member, column string) shownKey {
		return shownKey{strings.ToLower(column), m.Key.Origin, m.Policy, all.readerOf(m.file)}
	}
	shown := map[shownKey][]member{}
	for m := range all.members() {
		if isLeak(m) && m.file.Node != "" && len(m.Lineage) > 0 && m.Use == resolver.UseOutput.String() {
			key := keyOf(m, m.Lineage[len(m.Lineage)-1].Name)
			shown[key] = append(shown[key], m)
		}
	}
	var first func(m member) *report.Finding
	first = func(m member) *report.Finding {
		key := keyOf(m, "")
		for _, hop := range m.Lineage {
			key.column = strings.ToLower(hop.Name)
			for _, up := range shown[key] {
				if up.file == m.file || up.file.Path != hop.Path || depth(up) >= depth(m) || !up.Severity.AtLeast(m.Severity) {
					continue
				}
				m.ShownEarlier = true
				if answersFor(all.destinationOf(up.file), all.destinationOf(m.file)) {
					return first(up)
				}
			}
		}
		return m.Finding
	}
	return func(m member) (*report.Finding, bool) {
		if !isLeak(m) || m.Origin == nil {
			return nil, false
		}
		return first(m), true
	}
}

// depth orders the leaks on a path. A query comes after every model.
func depth(m member) int {
	if m.Key.Column != resolver.Fold(m.Ref.Column) { // a model's key names only its column
		return math.MaxInt32
	}
	return len(m.Lineage)
}

func mergeDownstream(group []member) bool {
	slices.SortStableFunc(group, func(a, b member) int { return depth(a) - depth(b) })
	further := others(group)
	if len(further) == 0 {
		return false
	}
	standFor(group).Affected += len(further)
	return true
}

type versionKey struct {
	path, column, policy string
	outlet
}

// byVersion groups the reads of one column in the versions of a file.
func (all *folder) byVersion(m member) (versionKey, bool) {
	if !isLeak(m) {
		return versionKey{}, false
	}
	name := m.file.Path
	if m.file.Node != "" {
		name = path.Base(name)
	}
	to := all.outletOf(m.file)
	to.destination = layout.WithoutVersion(to.destination)
	return versionKey{layout.WithoutVersion(name), resolver.Fold(m.Ref.Column), m.Policy, to}, true
}

func mergeVersions(group []member) bool {
	if len(others(group)) == 0 {
		return false
	}
	// The last by name is likely to be the current one.
	slices.SortStableFunc(group, func(a, b member) int { return strings.Compare(b.file.Path, a.file.Path) })
	if i := slices.IndexFunc(group, func(m member) bool { return !layout.IsSpare(m.file.Path) }); i > 0 {
		slices.Reverse(group[:i+1])
	}
	slices.SortStableFunc(group, func(a, b member) int { return b.Severity.Compare(a.Severity) })
	gather(group)
	return true
}

type resultKey struct {
	file      *report.File
	statement parser.Span
	policy    string
}

// byResult returns a key that groups the columns that one model or one script leaks. A script of many queries is taken by statement.
func (all *folder) byResult() func(member) (resultKey, bool) {
	const manyQueries = 10
	seen := map[resultKey]bool{}
	queries := map[*report.File]int{}
	for m := range all.members() {
		if key := (resultKey{file: m.file, statement: m.Statement}); isLeak(m) && !seen[key] {
			seen[key] = true
			queries[m.file]++
		}
	}
	return func(m member) (resultKey, bool) {
		key := resultKey{file: m.file, policy: m.Policy}
		if queries[m.file] > manyQueries {
			key.statement = m.Statement
		}
		return key, isLeak(m)
	}
}

func mergeResult(group []member) bool {
	if len(group) < 2 {
		return false
	}
	sortGravestFirst(group)
	f := gather(group)
	oneTable := !slices.ContainsFunc(group, func(m member) bool { return m.Ref.Table != f.Ref.Table })
	var columns []string
	for _, m := range group {
		if oneTable {
			columns = append(columns, m.Ref.Column)
		} else {
			columns = append(columns, m.Ref.Table+"."+m.Ref.Column)
		}
	}
	switch columns = distinct(columns); {
	case len(columns) == 1:
		if origins := originsOf(group); len(origins) > 1 {
			f.Help += "; it also holds " + someOf(origins[1:])
		}
	case oneTable:
		f.Message = fmt.Sprintf("%d columns of %s must be masked: %s", len(columns), f.Ref.Table, manyOf(columns))
	default:
		f.Message = fmt.Sprintf("%d columns must be masked: %s", len(columns), manyOf(columns))
	}
	return true
}

type likeKey struct {
	origins, policy string
	outlet
	severity report.Severity
}

// byLikeModel groups the models that show one audience just the same governed columns.
func (all *folder) byLikeModel(m member) (likeKey, bool) {
	if !isLeak(m) || m.file.Node == "" {
		return likeKey{}, false
	}
	origins := []string{cmp.Or(m.Key.Origin, m.Key.Column)}
	for _, f := range all.repeats[m.Finding] {
		origins = append(origins, cmp.Or(f.Key.Origin, f.Key.Column))
	}
	slices.Sort(origins)
	return likeKey{strings.Join(slices.Compact(origins), " "), m.Policy, all.outletOf(m.file), m.Severity}, true
}

func mergeLikeModels(group []member) bool {
	if len(group) < 2 {
		return false
	}
	sortGravestFirst(group)
	var names []string
	for _, m := range group[1:] {
		names = append(names, strings.TrimSuffix(path.Base(m.file.Path), path.Ext(m.file.Path)))
		group[0].Affected += m.Affected + 1
	}
	standFor(group).Message += "; the same data is shown by " + manyOf(distinct(names))
	return true
}

// gather is standFor, where the places in the first finding's own file are worth listing too.
func gather(group []member) *report.Finding {
	f := standFor(group)
	seen := map[parser.Span]bool{f.Span: true}
	for _, place := range f.Also {
		seen[place.Span] = true
	}
	f.Also = slices.Clone(f.Also)
	for _, m := range group[1:] {
		f.Affected = max(f.Affected, m.Affected)
		if m.Path == f.Path && !seen[m.Span] {
			seen[m.Span] = true
			f.Also = append(f.Also, report.Place{Location: m.Location, Use: m.Key.Use})
		}
	}
	return f
}
