package link

import (
	"context"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
)

// A draft is a scripted table whose origins are not gathered yet.
type draft struct {
	name resolver.Ref
	// creators are the jobs that create or alter it, and builds counts the statements that make it of a query.
	creators []*job
	builds   int
	// shape has the columns that the creators give it so far.
	shape *resolver.Table
}

// draftOf returns the draft that a script means by a table, or nil.
func (l *linker) draftOf(s *Script, t *resolver.Table) *draft {
	if len(l.drafts) == 0 || !t.Unlisted && !t.Scripted {
		return nil
	}
	if d := l.drafts[t.Key()]; d != nil {
		return d
	}
	found := l.shapes.Scripted(t.Ref(""), syntax.Dialects[s.Dialect].DefaultSchema)
	if found == nil {
		return nil
	}
	return l.drafts[found.Key()]
}

func (l *linker) isRebuilt(s *Script, t *resolver.Table) bool {
	d := l.draftOf(s, t)
	return d != nil && d.builds > 1
}

// ensureDraft is draftOf for a table that is surely written. It returns nil only for one of the catalog.
func (l *linker) ensureDraft(s *Script, t *resolver.Table) *draft {
	if d := l.draftOf(s, t); d != nil || !t.Unlisted {
		return d
	}
	return l.newDraft(t, nil)
}

// newDraft makes the draft of a table that has none, with the columns of its first creation, if any.
func (l *linker) newDraft(t *resolver.Table, creations []resolver.Creation) *draft {
	d := &draft{name: t.Ref("")}
	l.drafts[d.name.Fold()] = d
	l.reshape(d, creations)
	return d
}

// nameTables makes a draft for each table that is created. Fuller names come first, so that a shorter one joins the table that it means.
func (l *linker) nameTables(jobs []*job) {
	l.shapes = l.base.Clone()
	l.drafts = make(map[resolver.Ref]*draft, len(jobs))
	var shared []*job // those whose tables have other creations too
	for _, parts := range []int{2, 1, 0, altered} {
		for _, j := range jobs {
			for i := range j.creations {
				if turnOf(&j.creations[i]) == parts && !l.addCreator(j, j.creations[i:i+1]) {
					shared = append(shared, j)
				}
			}
		}
	}
	l.reshapeAfter(slices.Compact(shared))
}

// altered is the turn of an ALTER, which names no table of its own.
const altered = -1

func turnOf(c *resolver.Creation) int {
	if c.Kind == resolver.Altered {
		return altered
	}
	return qualifiers(c.Table)
}

// addCreator records one creation of a job. It reports whether the table's shape is still right.
func (l *linker) addCreator(j *job, one []resolver.Creation) bool {
	c := &one[0]
	d := l.draftOf(j.Script, c.Table)
	isFirst := d == nil
	if isFirst && (c.Kind == resolver.Altered || !c.Table.Unlisted) {
		return true
	}
	if isFirst {
		d = l.newDraft(c.Table, one)
	}
	if len(d.creators) == 0 || d.creators[len(d.creators)-1] != j {
		d.creators = append(d.creators, j)
	}
	if c.Kind == resolver.Built || c.Kind == resolver.Viewed {
		d.builds++
	}
	return isFirst
}

func qualifiers(t *resolver.Table) int { return min(len(t.Database), 1) + min(len(t.Schema), 1) }

// reshapeAfter works out again the columns of the tables that some jobs create.
func (l *linker) reshapeAfter(jobs []*job) {
	byDraft := map[*draft][]resolver.Creation{}
	gathered := map[*job]bool{}
	var stale []*draft
	for _, j := range jobs {
		for _, c := range j.creations {
			if d := l.draftOf(j.Script, c.Table); d != nil && byDraft[d] == nil {
				byDraft[d] = []resolver.Creation{}
				stale = append(stale, d)
			}
		}
	}
	for _, d := range stale {
		for _, j := range d.creators {
			if !gathered[j] {
				gathered[j] = true
				l.gatherCreations(j, byDraft)
			}
		}
	}
	for _, d := range stale {
		l.reshape(d, byDraft[d])
	}
}

// gatherCreations adds a job's creations to the lists that there are.
func (l *linker) gatherCreations(j *job, byDraft map[*draft][]resolver.Creation) {
	for _, c := range j.creations {
		if d := l.draftOf(j.Script, c.Table); byDraft[d] != nil {
			byDraft[d] = append(byDraft[d], c)
		}
	}
}

// reshape gives a draft the columns of all its creations. Their order is known only if all agree.
func (l *linker) reshape(d *draft, creations []resolver.Creation) {
	d.shape = &resolver.Table{Database: d.name.Database, Schema: d.name.Schema, Name: d.name.Table, Scripted: true}
	d.shape.Columns, d.shape.Partial = columnsOf(creations)
	l.shapes.Add(d.shape)
}

// columnsOf returns the columns that any of some creations lists, and whether there may be others, or another order.
func columnsOf(creations []resolver.Creation) (columns []resolver.Column, open bool) {
	isNameless := func(c resolver.Column) bool { return c.Name == "" }
	if len(creations) == 1 && !slices.ContainsFunc(creations[0].Columns, isNameless) {
		return creations[0].Columns, creations[0].Open
	}
	sameName := func(a, b resolver.Column) bool { return strings.EqualFold(a.Name, b.Name) }
	listed := map[string]bool{"": true}
	for _, c := range creations {
		open = open || c.Open || slices.ContainsFunc(c.Columns, isNameless) || !slices.EqualFunc(c.Columns, creations[0].Columns, sameName)
		for _, column := range c.Columns {
			if key := resolver.Fold(column.Name); !listed[key] {
				listed[key] = true
				columns = append(columns, column)
			}
		}
	}
	return columns, open
}

// A wait is a job that is to be resolved again, once those that shape its tables have been.
type wait struct {
	*job
	// pending counts those jobs, and followers are the waits that count this one.
	pending   int
	followers []*wait
	started   bool
}

// resolveAgain resolves the jobs that gain from the drafts, each after those that it needs.
// In a cycle one must go first: some columns are then not known, and are taken to be any.
func (l *linker) resolveAgain(ctx context.Context, jobs []*job) error {
	waits := l.order(jobs)
	ready := slices.DeleteFunc(slices.Clone(waits), func(w *wait) bool { return w.pending > 0 })
	for len(waits) > 0 && ctx.Err() == nil {
		if waits[0].started {
			waits = waits[1:]
			continue
		}
		if len(ready) == 0 {
			ready = []*wait{waits[0]}
		}
		ready = l.resolveWave(ready)
	}
	return ctx.Err()
}

// resolveWave resolves jobs that do not need each other, and returns those that are then ready.
func (l *linker) resolveWave(wave []*wait) (ready []*wait) {
	jobs := make([]*job, len(wave))
	for i, w := range wave {
		w.started = true
		jobs[i] = w.job
	}
	parallel.Each(len(jobs), func(i int) {
		// A name that no longer resolves shows that a table has more columns than its scripts give it.
		if again := l.resolve(jobs[i].Script, l.shapes); again.problems <= jobs[i].problems {
			jobs[i].outcome = again
		}
	})
	l.reshapeAfter(jobs)
	for _, w := range wave {
		for _, follower := range w.followers {
			follower.pending--
			if follower.pending == 0 && !follower.started {
				ready = append(ready, follower)
			}
		}
	}
	return ready
}

// order returns a wait for each job that gains from the drafts.
func (l *linker) order(jobs []*job) []*wait {
	var waits []*wait
	of := map[*job]*wait{}
	for _, j := range jobs {
		if l.gains(j) {
			of[j] = &wait{job: j}
			waits = append(waits, of[j])
		}
	}
	for _, w := range waits {
		counted := map[*draft]bool{nil: true}
		for _, t := range w.unknown {
			d := l.draftOf(w.Script, t)
			// A table that several jobs create has no known order of columns, unless they all list the same.
			if counted[d] || !d.shape.Open() || len(d.creators) > maxCreators {
				continue
			}
			counted[d] = true
			for _, creator := range d.creators {
				if before := of[creator]; before != nil && before != w {
					before.followers = append(before.followers, w)
					w.pending++
				}
			}
		}
	}
	return waits
}

// maxCreators bounds the jobs that one waits for on account of a table, so that a name which thousands of scripts use does not cost their square.
const maxCreators = 16

// gains reports whether resolving a job with the drafts can show more than it did without.
func (l *linker) gains(j *job) bool {
	hasDraft := func(t *resolver.Table) bool { return l.draftOf(j.Script, t) != nil }
	mayMeanDraft := func(t *resolver.Table) bool {
		unqualified := resolver.Ref{Table: t.Name} // the script may not have written the rest
		return !hasDraft(t) && len(l.shapes.ScriptedLike(unqualified)) > 0
	}
	return slices.ContainsFunc(j.unknown, func(t *resolver.Table) bool { return hasDraft(t) && !l.createsAlone(j, t) }) ||
		slices.ContainsFunc(j.unlisted, mayMeanDraft) || l.readsRebuilt(j)
}

func (l *linker) createsAlone(j *job, t *resolver.Table) bool {
	return slices.Equal(l.draftOf(j.Script, t).creators, []*job{j})
}

// readsRebuilt reports whether a job goes on to store what it reads from a table that it and others build.
func (l *linker) readsRebuilt(j *job) bool {
	rebuilt := map[string]bool{}
	for _, c := range j.creations {
		if l.isRebuilt(j.Script, c.Table) {
			rebuilt[resolver.Fold(c.Table.Name)] = true
		}
	}
	if len(rebuilt) == 0 {
		return false
	}
	for _, f := range j.fills {
		for _, c := range f.columns {
			if slices.ContainsFunc(c.Origins, func(o resolver.Origin) bool { return rebuilt[resolver.Fold(o.Table)] }) {
				return true
			}
		}
	}
	return false
}
