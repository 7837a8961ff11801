package lint

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/baseline"
	"github.com/govlint/govlint/internal/redact"
	"github.com/govlint/govlint/internal/report"
	"github.com/govlint/govlint/internal/weaken"
	"github.com/govlint/govlint/internal/workspace"
	"github.com/govlint/govlint/resolve"
)

// compare checks the base too, takes its findings out of now, and returns the other differences.
func compare(ctx context.Context, t *trees, paths []string, own, judge *checker, now *result) (*report.Diff, error) {
	diff := &report.Diff{
		Ref: judge.opts.Since, Commit: t.baseCommit,
		Fixed: []Finding{}, Exposed: []report.Exposed{}, Flipped: []report.Flip{}, Weakened: []report.Change{},
	}
	if !t.base.Has(".") {
		return diff, nil
	}
	base, err := newChecker(t.base, judge.opts, nil)
	if err != nil {
		// The change may be the very one that mends it, and counting everything as new errs on the safe side.
		problem, _, _ := strings.Cut(err.Error(), "\n")
		judge.note("the project does not load at " + diff.Ref + ", so every finding counts as new: " + problem)
		return diff, nil
	}
	s, err := base.earlierScope(paths, t)
	if err != nil {
		return nil, err
	}
	then, err := base.run(ctx, s)
	if err != nil {
		return nil, err
	}
	var before []Finding
	for _, file := range then.files {
		before = append(before, file.Findings...)
	}
	base.applyBaseline(then, s)

	d := differ{Diff: diff, now: now, then: then, changed: setOf(t.changed), old: map[string]*File{}}
	for i, file := range then.files {
		d.old[cmp.Or(file.Node, file.Path)] = &then.files[i]
	}
	d.flips()
	set := judge.newSet(d.accepted(), now)
	diff.Unchanged = silence(now.files, set)
	d.follow(t.head)
	d.fixed(before)
	d.exposed()
	diff.Weakened = append(diff.Weakened, weaken.Between(base.project, own.project)...)
	d.waivers()
	diff.Weakened = append(diff.Weakened, weaken.Baseline(own.baselineName(), base.baseline, own.baseline)...)
	return diff, nil
}

// earlierScope is scope without the paths that the checker's tree does not have yet.
func (c *checker) earlierScope(paths []string, t *trees) (*scope, error) {
	kept := slices.DeleteFunc(slices.Clone(paths), func(typed string) bool {
		_, err := c.ws.Select([]string{typed}, func(string) bool { return true })
		return typed == workspace.Stdin || err != nil
	})
	if len(kept) == 0 && len(paths) > 0 {
		return &scope{}, nil
	}
	return c.scope(kept, &trees{tracked: t.tracked})
}

// A differ works out the parts of a Diff.
type differ struct {
	*report.Diff
	now, then *result
	changed   map[string]bool
	// old finds a file's earlier self by its node of today.
	old map[string]*File
}

// touched reports whether the change edits a file, or SQL that it builds on.
func (d *differ) touched(file *File) bool {
	return d.changed[file.Path] || slices.ContainsFunc(file.Inputs, func(input string) bool { return d.changed[input] && workspace.IsSQL(input) })
}

func (d *differ) flips() {
	for i := range d.now.files {
		file := &d.now.files[i]
		if old := d.old[cmp.Or(file.Node, file.Path)]; old != nil && !d.touched(file) && !d.touched(old) {
			if from, to := report.Judge(old.Findings), report.Judge(file.Findings); from != to {
				d.Flipped = append(d.Flipped, report.Flip{Path: file.Path, From: from, To: to})
			}
		}
	}
}

// accepted returns the base's findings as a baseline. One that has grown graver is new.
func (d *differ) accepted() []baseline.Entry {
	gravest := map[baseline.ID]report.Severity{}
	for f := range (&Report{Files: d.now.files}).Findings() {
		for _, key := range report.Keys(f) {
			if id := (baseline.ID{Rule: f.Rule, Key: key}); f.Severity.AtLeast(gravest[id]) {
				gravest[id] = f.Severity
			}
		}
	}
	var entries []baseline.Entry
	for f := range (&Report{Files: d.then.files}).Findings() {
		for _, key := range report.Keys(f) {
			if id := (baseline.ID{Rule: f.Rule, Key: key}); f.Severity.AtLeast(gravest[id]) {
				entries = append(entries, baseline.Entry{ID: id})
			}
		}
	}
	return entries
}

// follow pairs each new file with one that is gone and read the same columns: a rename.
func (d *differ) follow(head *workspace.Workspace) {
	var gone []*File
	for i := range d.then.files {
		if old := &d.then.files[i]; d.changed[old.Path] && !head.Has(old.Path) {
			gone = append(gone, old)
		}
	}
	for _, file := range d.now.files {
		node := cmp.Or(file.Node, file.Path)
		if d.old[node] != nil || len(file.Columns) == 0 {
			continue
		}
		if i := slices.IndexFunc(gone, func(old *File) bool {
			return slices.EqualFunc(old.Columns, file.Columns, func(a, b report.Column) bool { return a.Ref == b.Ref && a.Use == b.Use })
		}); i >= 0 {
			d.old[node] = gone[i]
			gone = slices.Delete(gone, i, i+1)
		}
	}
}

// fixed lists what edits to SQL have cured. What a waiver or a looser rule hides is not fixed.
func (d *differ) fixed(before []Finding) {
	today := map[string]string{}
	for node, old := range d.old {
		if was := cmp.Or(old.Node, old.Path); was != node {
			today[was] = node
		}
	}
	for _, f := range before {
		old := d.old[f.Key.Node]
		remains := slices.ContainsFunc(report.Keys(&f), func(key report.Key) bool {
			key.Node = cmp.Or(today[key.Node], key.Node)
			return d.now.raw[baseline.ID{Rule: f.Rule, Key: key}]
		})
		if !remains && f.Severity != report.Note && old != nil && d.touched(old) {
			d.Fixed = append(d.Fixed, f)
		}
	}
}

func (d *differ) exposed() {
	type reach struct {
		resolve.Ref
		use, audience, origin string
	}
	// A model's column keeps its name when a hash behind it becomes a copy.
	reaches := func(c *report.Column) []reach {
		all := []reach{{foldRef(c.Ref), c.Use, c.Audience, ""}}
		for _, origin := range c.Origins {
			all = append(all, reach{foldRef(c.Ref), c.Use, c.Audience, origin})
		}
		return all
	}
	for _, file := range d.now.files {
		seen := map[reach]bool{}
		if old := d.old[cmp.Or(file.Node, file.Path)]; old != nil {
			for _, c := range old.Columns {
				for _, r := range reaches(&c) {
					seen[r] = true
				}
			}
		}
		for _, c := range file.Columns {
			fresh := false
			for _, r := range reaches(&c) {
				fresh, seen[r] = fresh || !seen[r], true
			}
			if (c.Governed || c.Class != "") && strings.HasPrefix(c.Use, resolve.UseOutput.String()) && fresh {
				d.Exposed = append(d.Exposed, report.Exposed{Path: file.Path, Column: c})
			}
		}
	}
}

// waivers lists the suppressions that are new, and the declared purposes that are no more.
func (d *differ) waivers() {
	for _, file := range d.now.files {
		old := cmp.Or(d.old[cmp.Or(file.Node, file.Path)], &File{})
		d.Weakened = append(d.Weakened, weaken.Waivers(old.Waivers, file.Waivers)...)
		if was, is := d.then.purposes[old.Path], d.now.purposes[file.Path]; was != "" && was != is {
			d.Weakened = append(d.Weakened, report.Change{Kind: "context", Path: file.Path, Message: "the declared purpose " + was + " is now " + cmp.Or(is, "gone")})
		}
	}
}

// pointAtChanges gives a finding in an untouched model the step of its lineage that the change has touched.
func pointAtChanges(r *Report, s *scope, t *trees) {
	changed := s.touched
	if t.changed != nil {
		changed = setOf(t.changed)
	}
	for f := range r.Findings() {
		if changed[f.Path] {
			continue
		}
		for _, hop := range f.Lineage {
			if !changed[hop.Path] || hop.Line == 0 {
				continue
			}
			edited := t.isNewLine(hop.Location)
			if f.ChangedAt == nil || edited {
				f.ChangedAt = &hop.Location
			}
			if edited {
				break
			}
		}
	}
}

func (t *trees) isNewLine(at report.Location) bool {
	if t.base == nil {
		return false
	}
	text, err := t.base.Read(at.Path)
	return err != nil || !strings.Contains(redact.SQL(text), strings.Trim(at.Excerpt.Text, "."))
}
