package check

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

// One cause is one finding. Folding comes after waivers and the baseline, which must see each
// finding, and after the verdicts, which the files whose findings are folded away still have.

// How many findings must share a cause before they are shown as one.
const (
	manyOfSetting = 2
	manyOrigins   = 3
	manyReaders   = 6
	manyUnparsed  = 6
	manyColumns   = 20
	manyHoles     = 2
)

// fold leaves one finding for each cause. For a fix it only marks the others, since each needs its own edit.
func (c *checker) fold(files []report.File) {
	if c.opts.Unfolded {
		return
	}
	c.ungoverned.fold(files)
	c.foldCauses(files)
	if c.opts.fixing == nil {
		dropRepeats(files)
	}
}

// foldCauses marks the findings that repeat the cause of an earlier one, and makes that one speak for them.
func (c *checker) foldCauses(files []report.File) {
	all := &folder{
		checker:      c,
		files:        files,
		long:         countFindings(files) > report.LongRun,
		repeats:      map[*report.Finding][]*report.Finding{},
		roles:        map[*report.File]string{},
		templates:    map[*report.File]bool{},
		destinations: map[*report.File]string{},
		texts:        map[string]string{},
	}
	foldBy(all, byCopy, mergeCopies)
	if all.long {
		foldBy(all, byIdleFolder, asking(mergeIdleFolder))
	}
	foldBy(all, all.byProgram, asking(all.mergeProgram))
	if all.long {
		foldBy(all, all.byUnreadInnerModel, asking(all.mergeInnerModels))
		foldBy(all, all.byGap, asking(all.mergeGap))
		foldBy(all, byMissingInput, asking(mergeMissingInputs))
		foldBy(all, byUndefinedFunction, asking(mergeUndefinedFunctions))
		foldBy(all, all.byFirstShowing(), mergeDownstream)
		foldBy(all, all.byFeed, asking(all.mergeFeed))
	}
	foldBy(all, byUnknownRelation, mergeUnknownRelation)
	foldBy(all, byFunction, mergeCalls)
	foldBy(all, bySharedFault, mergeFiles)
	foldBy(all, bySetting, mergeSetting)
	foldBy(all, byColumn, mergeOrigins)
	if !all.long {
		foldBy(all, byStar, mergeColumns)
	}
	foldBy(all, all.byUpstream, mergeFiles)
	foldBy(all, byUnparsedFile, mergeStatements)
	foldBy(all, byMissingName, mergeFiles)
	foldBy(all, byTemplate, mergeHoles)
	foldBy(all, byHole, mergeFiles)
	if all.long {
		foldBy(all, all.bySwap(), asking(mergeSwaps))
		foldBy(all, byModelFault, mergeModelFaults)
		foldBy(all, byFaultyFile, mergeFaults)
		foldBy(all, all.byVersion, mergeVersions)
		foldBy(all, all.byResult(), mergeResult)
		foldBy(all, all.byLikeModel, mergeLikeModels)
		foldBy(all, all.byUnshown, mergeUnshown)
		all.foldSupplied()
	}
}

// dropRepeats takes out what foldCauses has marked.
func dropRepeats(files []report.File) {
	for i := range files {
		files[i].Findings = slices.DeleteFunc(files[i].Findings, func(f report.Finding) bool { return f.Repeat })
	}
}

// A member is a finding, and the file that it is listed under.
type member struct {
	*report.Finding
	file *report.File
}

// A folder numbers the causes. It keeps the findings that each leader stands for, since a leader may be folded in its turn.
type folder struct {
	*checker
	files []report.File
	// long is set for a run with more findings than a person reads one by one, which is folded further.
	long    bool
	causes  int
	repeats map[*report.Finding][]*report.Finding
	// roles, templates and destinations remember what each file's text has shown.
	roles        map[*report.File]string
	templates    map[*report.File]bool
	destinations map[*report.File]string
	texts        map[string]string
}

// members yields the findings that can still be folded.
func (all *folder) members() iter.Seq[member] {
	return func(yield func(member) bool) {
		for i := range all.files {
			for j := range all.files[i].Findings {
				m := member{&all.files[i].Findings[j], &all.files[i]}
				if !m.Repeat && !m.Asks && !yield(m) {
					return
				}
			}
		}
	}
}

// foldBy groups the findings by a key. For each group, merge rewords the first, and reports whether it now stands for the rest.
func foldBy[K comparable](all *folder, keyOf func(member) (K, bool), merge func([]member) bool) {
	index := map[K]int{}
	var groups [][]member
	for m := range all.members() {
		key, ok := keyOf(m)
		if !ok {
			continue
		}
		if _, seen := index[key]; !seen {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], m)
	}
	for _, group := range groups {
		if merge(group) {
			all.join(group)
		}
	}
}

// asking returns a merge whose leaders ask for a decision, and are folded no further.
func asking(merge func([]member) bool) func([]member) bool {
	return func(group []member) bool {
		merged := merge(group)
		group[0].Asks = merged
		return merged
	}
}

func (all *folder) join(group []member) {
	leader := group[0].Finding
	for _, m := range group[1:] {
		all.repeats[leader] = append(all.repeats[leader], m.Finding)
		all.repeats[leader] = append(all.repeats[leader], all.repeats[m.Finding]...)
	}
	all.causes++
	leader.Cause = all.causes
	leader.Folded = len(all.repeats[leader])
	for _, f := range all.repeats[leader] {
		f.Cause = all.causes
		f.Repeat = true
	}
}

// others returns one place in each file or model of a group but the first.
func others(group []member) []report.Location {
	var places []report.Location
	seen := map[*report.File]bool{group[0].file: true}
	for _, m := range group {
		if !seen[m.file] {
			seen[m.file] = true
			places = append(places, m.Location)
		}
	}
	return places
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string) string { return firstOf(names, 5) }

// manyOf is someOf for a message, which a reader may search for a name.
func manyOf(names []string) string { return firstOf(names, 12) }

func firstOf(names []string, named int) string {
	text := strings.Join(names[:min(len(names), named)], ", ")
	if len(names) > named {
		text += fmt.Sprintf(" and %d more", len(names)-named)
	}
	return text
}

type settingKey struct {
	path string
	span parser.Span
}

// bySetting groups the leaks of the relations that one line of the project's settings has made.
func bySetting(m member) (settingKey, bool) {
	if m.Setting == nil {
		return settingKey{}, false
	}
	return settingKey{m.Setting.Path, m.Setting.Span}, true
}

func mergeSetting(group []member) bool {
	if len(group) < manyOfSetting {
		return false
	}
	// The gravest leads, so that the one finding fails if any would have.
	slices.SortStableFunc(group, func(a, b member) int { return b.Severity.Compare(a.Severity) })
	var origins []string
	for _, m := range group {
		origins = append(origins, cmp.Or(m.Key.Origin, m.Key.Column))
	}
	slices.Sort(origins)
	f := group[0].Finding
	f.Elsewhere = append([]report.Location{f.Location}, others(group)...)
	f.Message = fmt.Sprintf("%s %s, which then show %s", f.Setting.Effect, prose.Count(len(f.Elsewhere), f.Setting.Noun), someOf(slices.Compact(origins)))
	f.Label = "set here"
	f.Help = f.Setting.Help
	f.Location = f.Setting.Location
	f.ChangedAt = nil
	f.Affected = 0
	return true
}

type columnKey struct {
	file                  *report.File
	rule                  rule.ID
	policy, column, label string
	severity              report.Severity
}

// byColumn groups the governed columns that meet in one column of a model, since one edit mends them all.
func byColumn(m member) (columnKey, bool) {
	key := columnKey{m.file, m.Rule, m.Policy, m.Key.Column, m.Label, m.Severity}
	return key, m.file.Node != "" && m.Origin != nil && m.Key.Column != ""
}

func mergeOrigins(group []member) bool {
	if len(group) < manyOrigins {
		return false
	}
	var origins []string
	for _, m := range group[1:] {
		origins = append(origins, m.Key.Origin)
	}
	group[0].Help += "; it also holds " + someOf(origins)
	return true
}

type starKey struct {
	file     *report.File
	span     parser.Span
	rule     rule.ID
	severity report.Severity
}

// byStar groups the columns that one place in a script reads, as a star over a table of any name does.
func byStar(m member) (starKey, bool) {
	return starKey{m.file, m.Span, m.Rule, m.Severity}, m.file.Node == "" && m.Ref != nil && m.Ref.Column != ""
}

func mergeColumns(group []member) bool {
	if len(group) < manyColumns {
		return false
	}
	var columns []string
	for _, m := range group[1:] {
		columns = append(columns, m.Key.Column)
	}
	group[0].Help += "; it also reads " + someOf(columns)
	return true
}

type upstreamKey struct {
	rule                           rule.ID
	policy, origin, through, label string
	// kind is that of the model: what mends a stored test does not mend a model.
	kind        string
	severity    report.Severity
	destination string
}

// byUpstream groups the files or models that take a value from the same column of a view or a model.
func (all *folder) byUpstream(m member) (upstreamKey, bool) {
	if through(m) == "" {
		return upstreamKey{}, false
	}
	kind, _, _ := strings.Cut(m.file.Node, ".")
	return upstreamKey{m.Rule, m.Policy, m.Key.Origin, through(m), m.Label, kind, m.Severity, all.destinationOf(m.file)}, true
}

// through names the derived column that a finding takes its value from, or returns "".
func through(m member) string {
	switch {
	case m.Origin == nil || m.Ref == nil:
		return ""
	case m.file.Node == "":
		return m.Ref.String()
	case len(m.Lineage) < 3: // the origin, that column and the model's own
		return ""
	}
	return m.Lineage[len(m.Lineage)-2].Name
}

type nameKey struct {
	rule     rule.ID
	problem  string
	text     string
	severity report.Severity
}

// byMissingName groups what fails for the lack of one thing: a column that a view has lost, or a macro that many models call.
func byMissingName(m member) (nameKey, bool) {
	key := nameKey{rule: m.Rule, problem: cmp.Or(m.Problem, m.Message), severity: m.Severity}
	if m.Rule == rule.UnresolvedName {
		return key, true
	}
	// Other faults are worded alike whatever their cause, so they must also be at the same text.
	key.text = m.Excerpt.Text[m.Excerpt.Start:m.Excerpt.End]
	return key, m.Problem != "" && m.Rule == rule.OpaqueSQL && key.text != ""
}

// byUnparsedFile groups a file's syntax errors. Many of them mean that it is in another dialect, or is no SQL.
func byUnparsedFile(m member) (*report.File, bool) {
	return m.file, m.Rule == rule.UnparsedSQL && m.file.Node == ""
}

func mergeStatements(group []member) bool {
	if len(group) < manyUnparsed {
		return false
	}
	first := group[0]
	first.Message += fmt.Sprintf("; %s in this file do not parse either", prose.Count(len(group)-1, "more statement"))
	return true
}

// byTemplate groups the places at which one template cannot be checked, since giving it its values mends them all.
func byTemplate(m member) (*report.File, bool) {
	_, ok := byHole(m)
	return m.file, ok
}

func mergeHoles(group []member) bool {
	if len(group) < manyHoles {
		return false
	}
	group[0].Help += "; the template has " + prose.Count(len(group)-1, "more such place")
	return true
}

// byHole groups the templates that cannot be checked for the lack of one variable or macro, whatever it is given.
func byHole(m member) (nameKey, bool) {
	if m.Rule != rule.OpaqueSQL || m.file.Node != "" {
		return nameKey{}, false
	}
	expression, ok := strings.CutPrefix(m.Excerpt.Text[m.Excerpt.Start:m.Excerpt.End], "{{")
	words := strings.FieldsFunc(expression, func(r rune) bool { return strings.ContainsRune(" -(|}", r) })
	if !ok || len(words) == 0 {
		return nameKey{}, false
	}
	return nameKey{rule: m.Rule, text: words[0], severity: m.Severity}, true
}

func mergeFiles(group []member) bool {
	places := others(group)
	if len(places)+1 < manyReaders {
		return false
	}
	first := group[0]
	first.Elsewhere = places
	first.InFiles = first.file.Node == ""
	for _, m := range group[1:] {
		first.Affected += m.Affected
	}
	first.Affected += len(places)
	if column := through(first); column != "" {
		first.Help += "; all of these " + first.Unit() + "s take it from " + column
	}
	return true
}
