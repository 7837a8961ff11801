package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/parser"
)

// remarks gathers what is to be said about a run as a whole. It is safe for concurrent use.
type remarks struct {
	mu        sync.Mutex
	unchecked evaluator.Unchecked
	notes     []string
	// refusals counts the statements that only the second parser refuses.
	refusals     int
	firstRefusal report.Location
	// guessed has the dialect of each file for which nothing names one.
	guessed map[string]parser.Dialect
}

// record keeps which kinds of rule a judgement had to leave out.
func (r *remarks) record(unchecked evaluator.Unchecked) {
	if unchecked == (evaluator.Unchecked{}) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	u := &r.unchecked
	u.Purpose = u.Purpose || unchecked.Purpose
	u.Role = u.Role || unchecked.Role
	u.Transfer = u.Transfer || unchecked.Transfer
	u.Columns = u.Columns || unchecked.Columns
}

// recordRefusals counts what only the second parser refuses in a file. Files come in any order.
func (r *remarks) recordRefusals(count int, first report.Location) {
	if count == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.refusals == 0 || first.Path < r.firstRefusal.Path {
		r.firstRefusal = first
	}
	r.refusals += count
}

// note adds a note, once.
func (r *remarks) note(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

// include adds the remarks on a part of the run that is done.
func (r *remarks) include(part *remarks) {
	r.record(part.unchecked)
	r.recordRefusals(part.refusals, part.firstRefusal)
	for _, note := range part.notes {
		r.note(note)
	}
	if len(part.guessed) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.guessed == nil {
		r.guessed = map[string]parser.Dialect{}
	}
	maps.Copy(r.guessed, part.guessed)
}

func (c *checker) runNotes() []string {
	notes := slices.Clone(c.notes)
	if guesses := c.project.DescribeGuesses(c.guessed, c.ws.Show); guesses != "" {
		notes = append(notes, guesses)
	}
	if c.project.DefaultPolicy {
		notes = append(notes, "there are no policies, so a built-in one guessed which columns are sensitive; govlint init writes your own")
	}
	for _, p := range c.project.Publication.Policies() {
		if until := p.Spec.Validity.EffectiveUntil; !until.IsZero() && !c.opts.Context.Now.Before(until) {
			notes = append(notes, fmt.Sprintf("policy %s ended on %s, and protects nothing; renew it, or remove it", p.Name(), until.Format(time.DateOnly)))
		}
	}
	listColumns := "give --catalog"
	if len(c.catalog) > 0 {
		listColumns = "list them in the catalog"
	}
	var gaps []string
	for _, gap := range []struct {
		open bool
		text string
	}{
		{c.unchecked.Purpose, "rules on use, consent and AI (give --purpose or --scenario)"},
		{c.unchecked.Role, "access windows (give --role)"},
		{c.unchecked.Transfer, "transfer rules (give --operation and a destination)"},
		{c.unchecked.Columns, "the columns behind a * (" + listColumns + ")"},
	} {
		if gap.open {
			gaps = append(gaps, gap.text)
		}
	}
	if len(gaps) > 0 {
		notes = append(notes, "not checked: "+strings.Join(gaps, "; "))
	}
	if c.refusals > 0 {
		notes = append(notes, fmt.Sprintf("the second parser for %s refuses %s that govlint accepted and checked, first at %s:%d; if the engine does too, look for a typo or another dialect",
			c.refusingDialect(), prose.Count(c.refusals, "statement"), c.ws.Show(c.firstRefusal.Path), c.firstRefusal.Line))
	}
	return notes
}

// refusingDialect returns the dialect of the first file in which the second parser refuses something.
func (c *checker) refusingDialect() parser.Dialect {
	if d, ok := c.guessed[c.firstRefusal.Path]; ok {
		return d
	}
	if b := c.build(); b != nil {
		for _, m := range b.Models {
			if m.At.File != nil && m.At.File.Path == c.firstRefusal.Path {
				return m.Dialect
			}
		}
	}
	return c.project.DialectOf(&source.File{Path: c.firstRefusal.Path})
}
