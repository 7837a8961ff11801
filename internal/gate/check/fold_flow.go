package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project/layout"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// What only passes a value on is mended upstream, and is folded there. What sends it to another system is a decision of its own.

// destinationOf names the other system that a file's rows leave for, or returns "".
func (all *folder) destinationOf(file *report.File) string {
	if file.Node != "" {
		return layout.Destination(file.Path)
	}
	to, known := all.destinations[file]
	if !known {
		to = layout.ScriptDestination(file.Path, all.text(file.Path))
		all.destinations[file] = to
	}
	return to
}

// answersFor reports whether a finding that goes to one destination may stand for a later one that goes to another.
func answersFor(earlier, later string) bool { return later == "" || later == earlier }

// An outlet is who sees a result, and the other system that it leaves for.
type outlet struct {
	reader      evaluator.Context
	destination string
}

func (all *folder) outletOf(file *report.File) outlet {
	return outlet{all.readerOf(file), all.destinationOf(file)}
}

// withRepeats returns a finding and those that it stands for.
func (all *folder) withRepeats(f *report.Finding) []*report.Finding {
	return append([]*report.Finding{f}, all.repeats[f]...)
}

type feedKey struct {
	outlet
	policy string
}

// byFeed groups what the exports of one folder send on, of the values that models upstream are reported for.
func (all *folder) byFeed(m member) (feedKey, bool) {
	if !isLeak(m) || !m.ShownEarlier || all.destinationOf(m.file) == "" {
		return feedKey{}, false
	}
	return feedKey{all.outletOf(m.file), m.Policy}, true
}

func (all *folder) mergeFeed(group []member) bool {
	if len(others(group)) == 0 {
		return false
	}
	sortGravestFirst(group)
	var columns []string
	for _, m := range group {
		columns = append(columns, m.Ref.Column)
	}
	senders := len(others(group)) + 1
	f := standFor(group)
	f.Message = fmt.Sprintf("%s in %s send raw values to another system: %s",
		prose.Count(senders, f.Unit()), all.destinationOf(group[0].file), manyOf(distinct(columns)))
	f.Help = "decide once whether that system may have them; if it may, give the folder an audience or a role under contexts in govlint.yaml, and list that role in the policy's exemptRoles; if not, mask the columns or leave them out"
	return true
}

// A supplier is a reported model, or a reported statement of a script, whose result others may read.
type supplier struct {
	leader member
	// statement is empty for a model.
	statement parser.Span
}

// A supplierKey finds suppliers by a file's path, by the table that they fill, or by a path without its version.
type supplierKey struct {
	path, table, version string
	policy               string
	reader               evaluator.Context
}

type suppliers map[supplierKey][]supplier

// findSuppliers lists what is reported for showing a value.
func (all *folder) findSuppliers() suppliers {
	found := suppliers{}
	for m := range all.members() {
		if !isLeak(m) {
			continue
		}
		reader := all.readerOf(m.file)
		add := func(key supplierKey, s supplier) {
			key.policy = m.Policy
			key.reader = reader
			found[key] = append(found[key], s)
		}
		seen := map[report.Location]bool{}
		for _, f := range all.withRepeats(m.Finding) {
			at := report.Location{Path: f.Path, Span: f.Statement}
			if seen[at] || !showsValue(f) {
				continue
			}
			seen[at] = true
			s := supplier{m, f.Statement}
			add(supplierKey{path: f.Path}, s)
			if table := all.tableFilledBy(f); table != "" {
				add(supplierKey{table: table}, s)
			}
		}
		if m.file.Node == "" && !layout.IsSpare(m.file.Path) {
			add(supplierKey{version: layout.WithoutVersion(m.file.Path)}, supplier{leader: m})
		}
	}
	return found
}

// tableFilledBy names the table that the statement of a finding in a script fills, or returns "".
func (all *folder) tableFilledBy(f *report.Finding) string {
	if f.Statement == (parser.Span{}) {
		return ""
	}
	text := all.text(f.Path)
	if int(f.Statement.End) > len(text) || f.Statement.Start > f.Statement.End {
		return ""
	}
	table := layout.Fills(f.Path, text[f.Statement.Start:f.Statement.End])
	if table == tableReadBy(f) { // a query that is named after what it reads does not fill it
		return ""
	}
	return table
}

// tableReadBy names a finding's table as layout.Fills does.
func tableReadBy(f *report.Finding) string {
	return strings.ToLower(strings.TrimPrefix(f.Ref.Schema+"."+f.Ref.Table, "."))
}

// supplierOf returns the finding upstream that answers for one read, which is m or is folded into m.
func (all *folder) supplierOf(known suppliers, m member, read *report.Finding) (member, bool) {
	reader := all.readerOf(m.file)
	find := func(key supplierKey) []supplier {
		key.policy = m.Policy
		key.reader = reader
		return known[key]
	}
	var candidates []supplier
	for _, hop := range read.Lineage {
		if hop.Path == "" || hop.Path == read.Path {
			continue
		}
		for _, s := range find(supplierKey{path: hop.Path}) {
			if s.statement == (parser.Span{}) || s.statement.Start <= hop.Span.Start && hop.Span.End <= s.statement.End {
				candidates = append(candidates, s)
			}
		}
	}
	candidates = append(candidates, find(supplierKey{table: tableReadBy(read)})...)
	if layout.IsSpare(m.file.Path) {
		candidates = append(candidates, find(supplierKey{version: layout.WithoutVersion(m.file.Path)})...)
	}
	for _, s := range candidates {
		up := s.leader
		if up.Finding != m.Finding && up.Severity.AtLeast(m.Severity) && answersFor(all.destinationOf(up.file), all.destinationOf(m.file)) {
			return up, true
		}
	}
	return member{}, false
}

// parentOf returns a finding upstream, if a script or an analysis takes all that it leaks from what is reported.
func (all *folder) parentOf(known suppliers, m member) (parent member, ok bool) {
	if !all.isQuery(m.file) {
		return member{}, false
	}
	supplied := map[string]bool{}
	var rest []*report.Finding
	for _, read := range all.withRepeats(m.Finding) {
		up, found := all.supplierOf(known, m, read)
		if !found {
			rest = append(rest, read)
			continue
		}
		supplied[resolver.Fold(read.Ref.Column)] = true
		if !ok {
			parent = up
			ok = true
		}
	}
	isNew := func(read *report.Finding) bool {
		// A snapshot, or the twin of a file in another environment, repeats a column that is accounted for.
		isCopy := layout.IsSnapshot(read.Ref.Table) || read.Path != m.Path && layout.IsSpare(read.Path)
		repeats := isCopy && supplied[resolver.Fold(read.Ref.Column)]
		return !repeats && !all.readsOwnResult(known, m, read)
	}
	return parent, ok && !slices.ContainsFunc(rest, isNew)
}

// readsOwnResult reports whether a read is of a table that m's own files fill, as an incremental query's is.
func (all *folder) readsOwnResult(known suppliers, m member, read *report.Finding) bool {
	key := supplierKey{table: tableReadBy(read), policy: m.Policy, reader: all.readerOf(m.file)}
	return slices.ContainsFunc(known[key], func(s supplier) bool { return s.leader.Finding == m.Finding })
}

// isQuery reports whether a file is a script or an analysis, and so no model that is built.
func (all *folder) isQuery(file *report.File) bool {
	model := all.modelsByID()[file.Node]
	return file.Node == "" || model != nil && model.Query
}

// foldSupplied folds each script that only passes on what is reported upstream into the first finding on its way.
func (all *folder) foldSupplied() {
	known := all.findSuppliers()
	roots := map[*report.Finding]*report.Finding{}
	var rootOf func(m member) *report.Finding
	rootOf = func(m member) *report.Finding {
		if roots[m.Finding] == nil {
			roots[m.Finding] = m.Finding // which ends a cycle
			if parent, ok := all.parentOf(known, m); ok {
				root := rootOf(parent)
				roots[m.Finding] = root
			}
		}
		return roots[m.Finding]
	}
	keyOf := func(m member) (*report.Finding, bool) {
		if !isLeak(m) {
			return nil, false
		}
		return rootOf(m), true
	}
	foldBy(all, keyOf, func(group []member) bool {
		root := slices.IndexFunc(group, func(m member) bool { return roots[m.Finding] == m.Finding })
		slices.Reverse(group[:root+1])
		return all.mergeSupplied(group)
	})
}

// mergeSupplied names the columns that only the later files leak, so that none goes unmentioned.
func (all *folder) mergeSupplied(group []member) bool {
	if len(group) < 2 {
		return false
	}
	var columns []string
	own := 0
	for i, m := range group {
		for _, f := range all.withRepeats(m.Finding) {
			if f.Ref.Column != resolver.AnyColumn {
				columns = append(columns, strings.ToLower(f.Ref.Column))
			}
		}
		if i == 0 {
			columns = distinct(columns)
			own = len(columns)
		}
	}
	before := len(group[0].Elsewhere)
	f := gather(group)
	f.Affected += max(0, len(f.Elsewhere)-before)
	if later := distinct(columns)[own:]; len(later) > 0 {
		f.Message += "; files that follow from it also read " + manyOf(later)
	}
	return true
}
