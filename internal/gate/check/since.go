package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/compare"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An earlier is the run on the base of --since.
type earlier struct {
	*checker
	*result
	scope *scope
}

// checkBase checks the base of --since. It returns nil if the project is not there, or does not load.
func checkBase(ctx context.Context, t *trees, paths []string, judge *checker) (*earlier, error) {
	if t.base == nil || !t.base.Has(".") {
		return nil, nil
	}
	base, err := newChecker(ctx, t.base, judge.opts, nil)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		// The change may be the very one that mends it, and counting everything as new errs on the safe side.
		problem, _, _ := strings.Cut(err.Error(), "\n")
		judge.note("the project does not load at " + judge.opts.Since + ", so every finding counts as new: " + problem)
		return nil, nil
	}
	s, err := base.earlierScope(paths, t)
	if err != nil {
		return nil, err
	}
	then, err := base.run(ctx, s)
	return &earlier{base, then, s}, err
}

// limit returns a baseline in which each entry that does not say what it saw, and that the base has too, covers the base's uses.
func (e *earlier) limit(entries []baseline.Entry) []baseline.Entry {
	unlimited := map[baseline.ID]bool{}
	for _, entry := range e.baseline {
		unlimited[entry.ID] = len(entry.Seen) == 0 && !entry.Rule.Unchecked()
	}
	checked := map[string]bool{}
	uses := map[baseline.ID][]*baseline.Use{}
	for i := range e.files {
		checked[nodeOf(&e.files[i])] = true
		_, ordered := baseline.UsesOf(findingsOf(&e.files[i]))
		for _, use := range ordered {
			uses[use.ID] = append(uses[use.ID], use)
		}
	}
	var limited []baseline.Entry
	for _, entry := range entries {
		if len(entry.Seen) > 0 || !unlimited[entry.ID] || !checked[entry.Node] {
			limited = append(limited, entry)
			continue
		}
		for _, use := range uses[entry.ID] {
			entry.In = use.In
			entry.Seen = []string{use.Digest}
			limited = append(limited, entry)
		}
	}
	return baseline.Merge(limited)
}

// compareWithBase applies the baseline, takes the base's findings out of now too, and fills in the other differences.
func compareWithBase(r *report.Report, t *trees, own, judge *checker, now *result, s *scope, base *earlier) {
	r.Diff = &report.Diff{
		Ref: judge.opts.Since, Commit: t.baseCommit,
		Fixed: []report.Finding{}, Exposed: []report.Exposed{}, Flipped: []report.Flip{}, Weakened: []report.Change{},
	}
	if base == nil {
		r.Baselined, r.Stale = judge.applyBaseline(judge.baseline, now, s)
		return
	}
	d := differ{Diff: r.Diff, now: now, then: base.result, changed: setOf(t.changed), old: map[string]*report.File{}, renamed: map[string]string{}}
	var before []report.Finding
	for i, file := range base.files {
		before = append(before, file.Findings...)
		d.old[nodeOf(&file)] = &base.files[i]
	}
	d.followRenames(t.base, t.head)
	entries := d.rename(base.limit(judge.baseline))
	baseEntries := base.limit(base.baseline)
	r.Baselined, r.Stale = judge.applyBaseline(entries, now, s)
	base.applyBaseline(baseEntries, base.result, base.scope)
	d.flips()
	d.Unchanged = silence(now.files, judge.newSet(d.rename(d.accepted())), false)
	d.fixed(before)
	d.exposed()
	d.Weakened = append(d.Weakened, compare.Between(base.project, own.project)...)
	d.waivers()
	d.Weakened = append(d.Weakened, compare.Baseline(own.baselineName(), base.baseline, own.baseline)...)
}

// earlierScope is scope without the paths that the checker's tree does not have yet.
func (c *checker) earlierScope(paths []string, t *trees) (*scope, error) {
	kept := slices.DeleteFunc(slices.Clone(paths), func(typed string) bool {
		_, err := c.ws.Select([]string{typed}, func(string) bool { return true })
		return typed == locate.Stdin || err != nil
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
	old map[string]*report.File
	// renamed gives today's node for that of a file that was renamed.
	renamed map[string]string
}

// touched reports whether the change edits a file, or SQL that it builds on.
func (d *differ) touched(file *report.File) bool {
	return d.changed[file.Path] || slices.ContainsFunc(file.Inputs, func(input string) bool { return d.changed[input] && sqlfile.IsSQL(input) })
}

func (d *differ) flips() {
	for i := range d.now.files {
		file := &d.now.files[i]
		if old := d.old[nodeOf(file)]; old != nil && !d.touched(file) && !d.touched(old) {
			if from, to := report.Judge(old.Findings), report.Judge(file.Findings); from != to {
				d.Flipped = append(d.Flipped, report.Flip{Path: file.Path, From: from, To: to})
			}
		}
	}
}

// accepted returns the base's findings as a baseline. One that has grown graver is new.
func (d *differ) accepted() []baseline.Entry {
	gravest := map[baseline.ID]report.Severity{}
	for i := range d.now.files {
		was := nodeOf(cmp.Or(d.old[nodeOf(&d.now.files[i])], &d.now.files[i]))
		for _, f := range findingsOf(&d.now.files[i]) {
			for _, key := range report.Keys(f) {
				key.Node = was
				if id := (baseline.ID{Rule: f.Rule, Key: key}); f.Severity.AtLeast(gravest[id]) {
					gravest[id] = f.Severity
				}
			}
		}
	}
	var entries []baseline.Entry
	for i := range d.then.files {
		_, uses := baseline.UsesOf(slices.DeleteFunc(findingsOf(&d.then.files[i]), func(f *report.Finding) bool {
			return !f.Severity.AtLeast(gravest[baseline.ID{Rule: f.Rule, Key: f.Key}])
		}))
		for _, use := range uses {
			entries = append(entries, baseline.Entry{ID: use.ID, In: use.In, Seen: []string{use.Digest}})
		}
	}
	return entries
}

// rename gives entries the nodes that their files have today.
func (d *differ) rename(entries []baseline.Entry) []baseline.Entry {
	for i := range entries {
		entries[i].Node = cmp.Or(d.renamed[entries[i].Node], entries[i].Node)
	}
	return entries
}

// fixed lists what edits to SQL have cured. What a waiver or a looser rule hides is not fixed.
func (d *differ) fixed(before []report.Finding) {
	for _, f := range before {
		old := d.old[f.Key.Node]
		remains := slices.ContainsFunc(report.Keys(&f), func(key report.Key) bool {
			key.Node = cmp.Or(d.renamed[key.Node], key.Node)
			return d.now.raw[baseline.ID{Rule: f.Rule, Key: key}]
		})
		if !remains && f.Severity != report.Note && old != nil && d.touched(old) {
			d.Fixed = append(d.Fixed, f)
		}
	}
}

func (d *differ) exposed() {
	type reach struct {
		resolver.Ref
		use, audience, origin string
	}
	// A model's column keeps its name when a hash behind it becomes a copy.
	reaches := func(c *report.Column) []reach {
		all := []reach{{c.Ref.Fold(), c.Use, c.Audience, ""}}
		for _, origin := range c.Origins {
			all = append(all, reach{c.Ref.Fold(), c.Use, c.Audience, origin})
		}
		return all
	}
	for _, file := range d.now.files {
		seen := map[reach]bool{}
		if old := d.old[nodeOf(&file)]; old != nil {
			for _, c := range old.Columns {
				for _, r := range reaches(&c) {
					seen[r] = true
				}
			}
		}
		for _, c := range file.Columns {
			fresh := false
			for _, r := range reaches(&c) {
				fresh = fresh || !seen[r]
				seen[r] = true
			}
			if (c.Governed || c.Class != "") && c.Kind == resolver.UseOutput && fresh {
				d.Exposed = append(d.Exposed, report.Exposed{Path: file.Path, Column: c})
			}
		}
	}
}

// waivers lists the suppressions that are new, and the declared purposes that are no more.
func (d *differ) waivers() {
	for _, file := range d.now.files {
		old := cmp.Or(d.old[nodeOf(&file)], &report.File{})
		d.Weakened = append(d.Weakened, compare.Waivers(old.Waivers, file.Waivers)...)
		if was, is := d.then.purposes[old.Path], d.now.purposes[file.Path]; was != "" && was != is {
			d.Weakened = append(d.Weakened, report.Change{Kind: "context", Path: file.Path, Message: "the declared purpose " + was + " is now " + cmp.Or(is, "gone")})
		}
	}
}

// pointAtChanges gives a finding in an untouched model the step of its lineage that the change has touched.
func pointAtChanges(r *report.Report, s *scope, t *trees) {
	changed := s.downstream.edited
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
