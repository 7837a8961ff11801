package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/atomicfile"
	"github.com/govlint/govlint/internal/baseline"
	"github.com/govlint/govlint/internal/report"
	"github.com/govlint/govlint/internal/workspace"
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
}

// UpdateBaseline accepts today's warnings and failures, so that Check reports only new ones.
// Entries for files outside opts.Paths are left as they are.
func UpdateBaseline(ctx context.Context, opts Options, how BaselineOptions) ([]BaselineChange, error) {
	parts, err := opts.plan(ctx)
	switch {
	case err != nil:
		return nil, err
	case opts.NoBaseline || opts.Staged || opts.Since != "" || opts.PolicyRef != "" || slices.Contains(opts.Paths, workspace.Stdin):
		return nil, errors.New("a baseline is made from the files in the working tree")
	case how.Reason == "" && (how.Owner != "" || !how.Until.IsZero()):
		return nil, errors.New("a waiver needs a reason")
	case report.Expired(how.Until, opts.Context.Now):
		return nil, fmt.Errorf("a waiver until %s has already run out", how.Until.Format(time.DateOnly))
	}
	var changes []BaselineChange
	for _, part := range parts {
		c, err := ownChecker(part.Workspace, &opts)
		if err != nil {
			return changes, err
		}
		scope, err := c.scope(part.Paths, &trees{})
		if err != nil {
			return changes, err
		}
		result, err := c.run(ctx, scope)
		if err != nil {
			return changes, err
		}
		if len(result.files) == 0 && len(c.baseline) == 0 {
			continue
		}
		entries, change := c.rebuildBaseline(result, scope, how)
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

func (c *checker) rebuildBaseline(r *result, s *scope, how BaselineOptions) ([]baseline.Entry, BaselineChange) {
	change := BaselineChange{Path: c.ws.Show(c.baselineName())}
	set := c.newSet(c.baseline, r)
	var entries []baseline.Entry
	seen := map[baseline.ID]bool{}
	for _, file := range r.files {
		set.Follow(file.Findings)
		for _, f := range file.Findings {
			for _, key := range report.Keys(&f) {
				id := baseline.ID{Rule: f.Rule, Key: key}
				entry, old := set.Find(f.Rule, key)
				if seen[id] || !old && (how.Prune || f.Severity == report.Note) {
					continue
				}
				expired := report.Expired(entry.Until, c.opts.Context.Now)
				if !old || expired && how.Reason != "" {
					entry.Reason, entry.Owner, entry.Until = how.Reason, how.Owner, how.Until
					change.Added++
				} else if expired {
					change.Expired++
				}
				entry.ID, seen[id] = id, true // a renamed file's entries take its new name
				entries = append(entries, entry)
			}
		}
	}
	stale, unseen := sortUnused(set, r, s)
	entries = append(entries, unseen...)
	change.Removed, change.Total = len(stale), len(entries)
	return entries, change
}

func (c *checker) newSet(entries []baseline.Entry, r *result) *baseline.Set {
	return baseline.NewSet(entries, c.opts.Context.Now, func(node string) bool {
		return r.models[node] || c.ws.Has(node)
	})
}

// sortUnused tells the entries that are no longer needed from those whose files were not checked.
func sortUnused(set *baseline.Set, r *result, s *scope) (stale, unseen []baseline.Entry) {
	checked := map[string]bool{}
	for _, file := range r.files {
		checked[set.Was(cmp.Or(file.Node, file.Path))] = true
	}
	for _, entry := range set.Unused() {
		if s.whole || checked[entry.Node] {
			stale = append(stale, entry)
		} else {
			unseen = append(unseen, entry)
		}
	}
	return stale, unseen
}

// applyBaseline takes the accepted findings out of a result.
func (c *checker) applyBaseline(r *result, s *scope) (silenced int, stale []string) {
	if len(c.baseline) == 0 {
		return 0, nil
	}
	set := c.newSet(c.baseline, r)
	silenced = silence(r.files, set)
	unneeded, _ := sortUnused(set, r, s)
	for _, entry := range unneeded {
		stale = append(stale, entry.ID.String())
	}
	return silenced, stale
}

// silence removes the findings that a set covers, and counts them.
func silence(files []File, set *baseline.Set) (count int) {
	for i := range files {
		findings := files[i].Findings
		set.Follow(findings)
		kept := findings[:0]
		for j := range findings {
			if set.Silences(&findings[j]) {
				count++
			} else {
				kept = append(kept, findings[j])
			}
		}
		files[i].Findings = kept
	}
	return count
}
