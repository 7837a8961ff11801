package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/base/atomicfile"
	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project/locate"
)

// BaselineOptions says how UpdateBaseline changes a baseline.
type BaselineOptions struct {
	// Prune only removes the entries that are no longer needed, and accepts nothing new.
	Prune bool
	// Reason, Owner and Until go on the entries that are added or have expired, and make them waivers.
	// Until is the last day on which they hold.
	Reason, Owner string
	Until         time.Time
}

// A BaselineChange says what UpdateBaseline did to one project's file.
type BaselineChange struct {
	Path                           string
	Added, Removed, Total, Expired int
	// Findings counts the warnings and failures that were checked, as a check does. One may need several entries.
	// Repeats counts those that are left out of it, since they have the cause of another.
	Findings, Repeats int
}

// UpdateBaseline accepts today's warnings and failures, so that Check reports only new ones.
// Entries for files outside opts.Paths are left as they are.
func UpdateBaseline(ctx context.Context, opts Options, how BaselineOptions) ([]BaselineChange, error) {
	parts, err := opts.plan(ctx)
	switch {
	case err != nil:
		return nil, err
	case opts.NoBaseline || opts.Staged || opts.Since != "" || opts.PolicyRef != "" || slices.Contains(opts.Paths, locate.Stdin):
		return nil, errors.New("a baseline is made from the files in the working tree")
	case how.Reason == "" && (how.Owner != "" || !how.Until.IsZero()):
		return nil, errors.New("a waiver needs a reason")
	case report.Expired(how.Until, opts.Context.Now):
		return nil, fmt.Errorf("a waiver until %s has already run out", how.Until.Format(time.DateOnly))
	}
	var changes []BaselineChange
	for i := 0; i < len(parts); i++ {
		part := parts[i]
		c, err := ownChecker(ctx, part.Workspace, &opts)
		if err != nil {
			return changes, err
		}
		c.tracksUses = true
		scope, err := c.scope(part.Paths, &trees{})
		if err != nil {
			return changes, err
		}
		result, err := c.run(ctx, scope)
		if err != nil {
			return changes, err
		}
		if opts.Baseline == "" { // one file cannot hold the entries of two projects
			parts = append(parts, c.innerParts(scope)...)
		}
		if len(result.files) == 0 && len(c.baseline) == 0 {
			continue
		}
		entries, change := c.rebuildBaseline(result, scope, how)
		all := countFindings(result.files)
		c.fold(result.files)
		change.Findings = countFindings(result.files)
		change.Repeats = all - change.Findings
		if err := atomicfile.Write(c.ws.Path(c.baselineName()), []byte(baseline.Format(entries)), 0o644); err != nil {
			return changes, err
		}
		changes = append(changes, change)
	}
	if len(changes) == 0 {
		return nil, errors.New(opts.whyNothing())
	}
	return changes, nil
}

// countFindings counts the warnings and failures in some files.
func countFindings(files []report.File) int {
	count := 0
	for f := range (&report.Report{Files: files}).Findings() {
		if f.Severity != report.Note {
			count++
		}
	}
	return count
}

// A rebuilder makes the entries of a baseline from today's uses.
type rebuilder struct {
	BaselineOptions
	now     time.Time
	entries []baseline.Entry
	// added and expired hold the entries that accept something new, and the waivers that have run out.
	added   []baseline.Entry
	expired map[*baseline.Entry]bool
}

func (c *checker) rebuildBaseline(r *result, s *scope, how BaselineOptions) ([]baseline.Entry, BaselineChange) {
	set := c.newSet(c.baseline)
	matched := match(r.files, set)
	b := rebuilder{BaselineOptions: how, now: c.opts.Context.Now, expired: map[*baseline.Entry]bool{}}
	done := map[*baseline.Use]bool{}
	accept := func(uses []*baseline.Use, fresh bool, inherited *baseline.Entry) {
		for _, use := range uses {
			if !done[use] && b.accept(use, fresh, inherited) {
				done[use] = true
			}
		}
	}
	for i, file := range r.files {
		for j := range file.Findings {
			f := &file.Findings[j]
			accept(matched[i].Of(f), !how.Prune && f.Severity != report.Note, nil)
		}
	}
	leaders := map[baseline.ID]bool{}
	for _, e := range b.entries {
		leaders[e.ID] = true
	}
	for i, file := range r.files {
		for j := range file.Followers {
			f := &file.Followers[j]
			leader := set.Accepting(f)
			fresh := !how.Prune && (leader != nil || leaders[baseline.ID{Rule: f.Rule, Key: f.Leader}])
			if leader != nil && len(leader.Seen) > 0 {
				leader = nil // it has never covered the models downstream, as one of format 1 does
			}
			accept(matched[i].Of(&f.Finding), fresh, leader)
		}
	}
	change := BaselineChange{Path: c.ws.Show(c.baselineName()), Added: len(baseline.Merge(b.added)), Expired: len(b.expired)}
	stale, unseen := c.sortUnused(set, r, s)
	for _, rest := range unseen {
		b.entries = append(b.entries, rest.Entry)
	}
	for _, rest := range stale {
		if rest.Whole {
			change.Removed++
		}
	}
	entries := baseline.Merge(b.entries)
	change.Total = len(entries)
	return entries, change
}

// accept records a use as it is today, if an entry covers it, its own or inherited, or else if fresh is set.
func (b *rebuilder) accept(use *baseline.Use, fresh bool, inherited *baseline.Entry) bool {
	old := cmp.Or(use.Entry, inherited)
	if old == nil && !fresh {
		return false
	}
	entry := baseline.Entry{ID: use.ID, In: use.In, Seen: []string{use.Digest}}
	if use.Entry != nil {
		entry.Comments = old.Comments
	}
	expired := old != nil && report.Expired(old.Until, b.now)
	if old == nil || expired && b.Reason != "" {
		entry.Reason = b.Reason
		entry.Owner = b.Owner
		entry.Until = b.Until
		b.added = append(b.added, entry)
	} else {
		entry.Reason = old.Reason
		entry.Owner = old.Owner
		entry.Until = old.Until
		if expired {
			b.expired[old] = true
		}
	}
	b.entries = append(b.entries, entry)
	return true
}

func (c *checker) newSet(entries []baseline.Entry) *baseline.Set {
	return baseline.NewSet(entries, c.opts.Context.Now, func(node string) bool {
		return c.modelsByID()[node] != nil || c.project.OmitsModel(node) || c.ws.Has(node)
	})
}

// sortUnused tells the entries that are no longer needed from those whose files were not checked, or not in full.
func (c *checker) sortUnused(set *baseline.Set, r *result, s *scope) (stale, unseen []baseline.Remainder) {
	checked := map[string]*report.File{}
	for i, file := range r.files {
		checked[nodeOf(&file)] = &r.files[i]
	}
	for _, rest := range set.Unused() {
		file := checked[rest.Node]
		node := c.modelsByID()[rest.Node]
		var spent bool
		switch {
		case node != nil:
			spent = (file != nil || s.whole && !c.excludes(node)) && !c.mayHide(node, rest.Rule)
		case file != nil:
			spent = !file.Unanalysed || rest.Rule.Unchecked() && (rest.Rule == rule.UnparsedSQL || !r.unparsed[file.Path])
		default: // it is gone, or else excluded or only ever checked by name
			spent = s.whole && (!c.ws.Has(rest.Node) || c.owned(rest.Node)) && !c.mayBeLost(rest.Node)
		}
		if spent {
			stale = append(stale, rest)
		} else {
			unseen = append(unseen, rest)
		}
	}
	return stale, unseen
}

func (c *checker) excludes(m *frontend.Model) bool {
	return m.At.File != nil && c.project.Config.Excluded(m.At.File.Path)
}

// mayHide reports whether what was not understood, in a model or upstream of it, may hide a finding of a rule.
func (c *checker) mayHide(m *frontend.Model, id rule.ID) bool {
	if id.Unchecked() {
		return false
	}
	unknown := func(up *frontend.Model) bool { return up.Unanalysed || up.Supposed != "" && len(up.Faults) > 0 }
	return len(c.build().Faults) > 0 || slices.ContainsFunc(m.Ancestry(), unknown)
}

// mayBeLost reports whether an entry is a model's, which may be missing only because a part of the project could not be read.
func (c *checker) mayBeLost(node string) bool {
	return c.build() != nil && !c.claims(node) && !c.ws.Has(node) && c.build().MayLack(node)
}

// applyBaseline takes the accepted findings out of a result.
func (c *checker) applyBaseline(entries []baseline.Entry, r *result, s *scope) (silenced int, stale []string) {
	if len(entries) == 0 {
		return 0, nil
	}
	set := c.newSet(entries)
	silenced = silence(r.files, set, c.opts.Columns)
	unneeded, _ := c.sortUnused(set, r, s)
	for _, rest := range unneeded {
		if rest.Whole {
			stale = append(stale, rest.ID.String())
		} else {
			stale = append(stale, rest.ID.String()+" ("+prose.Count(len(rest.Seen), "use")+" of it)")
		}
	}
	slices.Sort(stale)
	if c.baselineCoversDownstream() {
		c.note("the baseline has entries that do not say which uses they saw, and so cover later ones too; govlint baseline --prune records today's")
	}
	return silenced, stale
}

// findingsOf lists a file's findings and its followers.
func findingsOf(file *report.File) []*report.Finding {
	var all []*report.Finding
	for i := range file.Findings {
		all = append(all, &file.Findings[i])
	}
	for i := range file.Followers {
		all = append(all, &file.Followers[i].Finding)
	}
	return all
}

// match returns the uses of each file, with the entries that cover them.
func match(files []report.File, set *baseline.Set) []baseline.Uses {
	matched := make([]baseline.Uses, len(files))
	for i := range files {
		if findings := findingsOf(&files[i]); len(findings) > 0 {
			matched[i] = set.Match(findings)
		}
	}
	return matched
}

// silence removes the findings that a set covers, and counts them. A follower
// that it does not cover becomes a finding, if the set accepts the leak upstream.
// With listWaived, each file keeps a list of what was removed.
func silence(files []report.File, set *baseline.Set, listWaived bool) (count int) {
	for i, uses := range match(files, set) {
		file := &files[i]
		kept := file.Findings[:0]
		for j := range file.Findings {
			if set.Silences(&file.Findings[j], uses) {
				count++
				if listWaived {
					file.Waived = append(file.Waived, waivedBy(uses, &file.Findings[j]))
				}
			} else {
				kept = append(kept, file.Findings[j])
			}
		}
		waiting := file.Followers[:0]
		for _, f := range file.Followers {
			leader := set.Accepting(&f)
			switch {
			case set.Silences(&f.Finding, uses):
			case leader == nil:
				waiting = append(waiting, f)
			case len(leader.Seen) > 0: // an entry of format 1 covers all the models downstream
				kept = append(kept, f.Finding)
			}
		}
		file.Findings = kept
		file.Followers = waiting
	}
	return count
}

// waivedBy returns a finding that the baseline silences, with what its entry says.
func waivedBy(uses baseline.Uses, f *report.Finding) report.Waived {
	entry := uses.Of(f)[0].Entry
	return report.Waived{Finding: *f, Reason: entry.Reason, Owner: entry.Owner, Until: entry.Until, InBaseline: true}
}
