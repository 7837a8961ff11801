package approval

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/store"
)

// Describe says in a few words where the draft stands.
func (item *Item) Describe() string {
	switch {
	case item.RolledBack:
		return "rolled back"
	case item.Status == store.DraftPublished:
		return "published"
	case item.Status == store.DraftRejected:
		return "rejected"
	case item.Status == store.DraftInProgress:
		return "draft"
	case item.CanApprove():
		return fmt.Sprintf("pending, %d of %d approvals", len(item.Approvals), item.Required)
	case item.Blockers[0] == AuthorRevoked:
		return "pending, author revoked"
	}
	return "pending, stale"
}

// Write prints an item from Show for a terminal. An agent wrote much of it, so it is all kept as text.
func (item *Item) Write(w io.Writer) error {
	buffer := bufio.NewWriter(w)
	table := tabwriter.NewWriter(buffer, 0, 0, 2, ' ', 0)
	line := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = terminal.Safe(strings.ReplaceAll(cell, "\t", " "))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	for _, fact := range item.facts() {
		if fact[1] != "" {
			line(fact[0]+":", fact[1])
		}
	}
	line()
	for text := range strings.Lines(cmp.Or(item.Review.Diff, "The text is the published policy's.")) {
		line(strings.TrimSuffix(text, "\n"))
	}
	writeReview(item.Review, line)
	return errors.Join(table.Flush(), buffer.Flush())
}

func (item *Item) facts() [][2]string {
	facts := [][2]string{
		{"draft", item.ID}, {"policy", item.Policy}, {"revision", fmt.Sprint(item.Revision)}, {"status", item.Describe()},
		{"environment", item.Environment}, {"author", item.Actor}, {"summary", item.Summary},
	}
	for _, a := range item.Approvals {
		facts = append(facts, [2]string{"approved by", a.Steward})
	}
	for _, p := range item.Rejections {
		facts = append(facts, [2]string{"earlier", fmt.Sprintf("%s rejected revision %d. %s", p.DecidedBy, p.Revision, p.Reason)})
	}
	if item.Status == store.DraftRejected {
		return append(facts, [2]string{"rejected by", item.Proposal.DecidedBy}, [2]string{"reason", item.Proposal.Reason})
	}
	for _, b := range item.Blockers {
		facts = append(facts, [2]string{"waiting", b.Explain()})
	}
	return facts
}

func writeReview(r *draft.Review, line func(cells ...string)) {
	heading := func(text string, items int) {
		line()
		if items == 0 {
			text += " none"
		}
		line(text)
	}
	if len(r.Findings) > 0 {
		heading("Findings:", len(r.Findings))
	}
	for _, f := range r.Findings {
		line("", f.Severity, f.Message)
	}
	heading("Tests:", len(r.Tests))
	for _, t := range r.Tests {
		if name := cmp.Or(t.Policy, "sample") + ": " + t.Name; t.Passed {
			line("", "ok", name+" ("+t.Got+")")
		} else {
			line("", "FAIL", fmt.Sprintf("%s: expected %s, got %s", name, cmp.Or(t.Expect, "a verdict"), t.Got))
		}
	}
	e := &r.Effect
	heading("Flipped verdicts:", len(e.Queries)+e.ColumnFlips)
	for _, f := range append(e.Queries[:len(e.Queries):len(e.Queries)], e.Columns...) {
		change := f.Before + " -> " + f.After
		if f.Looser() {
			change += " (looser)"
		}
		who := "no role"
		if f.Role != "" {
			who = "role " + f.Role
		}
		line("", change, f.Subject, strings.TrimSuffix(who+", "+f.Purpose, ", "))
	}
	if more := e.ColumnFlips - len(e.Columns); more > 0 {
		line(fmt.Sprintf("  and %d more; %d in all are looser", more, e.Looser))
	}
	if e.Incomplete {
		line("  There were too many columns, roles and purposes to try them all.")
	}
	if len(e.Weakenings) > 0 {
		heading("Edits that may let more pass:", len(e.Weakenings))
	}
	for _, text := range e.Weakenings {
		line("", text)
	}
}
