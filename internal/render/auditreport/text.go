package auditreport

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/warehouse/audit"
)

// screenful is how many lines of a section are shown, unless all are asked for.
const screenful = 30

// A section is a heading and lines of cells. A line of one cell heads the lines after it.
type section struct {
	title string
	lines [][]string
	// whole is set if no line may be left out.
	whole bool
}

func (s *section) add(cells ...string) { s.lines = append(s.lines, cells) }

func writeText(w io.Writer, r *audit.Report, opts Options) error {
	out := bufio.NewWriter(w)
	for _, s := range []*section{
		readsSection(r), violationsSection(r), attemptsSection(r), copiesSection(r), unusedSection(r), ungovernedSection(r),
		uncheckedSection(r, opts.ListUnchecked), damagedSection(r),
	} {
		if err := s.write(out, opts.All); err != nil {
			return err
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintln(out, "note:", terminal.Safe(note))
	}
	fmt.Fprintln(out, Summary(r))
	return out.Flush()
}

func (s *section) write(w io.Writer, all bool) error {
	if len(s.lines) == 0 {
		return nil
	}
	shown := s.lines
	if !all && !s.whole {
		shown = shown[:min(len(shown), screenful)]
	}
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, cells := range shown {
		safe := make([]string, len(cells))
		for i, cell := range cells {
			safe[i] = terminal.Safe(cell)
		}
		fmt.Fprintln(table, "  "+strings.Join(safe, "\v"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Fprintln(w, s.title)
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
	if hidden := len(s.lines) - len(shown); hidden > 0 {
		fmt.Fprintf(w, "  and %s; --all shows them, and --asset narrows the report\n", prose.Count(hidden, "more line"))
	}
	_, err := fmt.Fprintln(w)
	return err
}

func times(t audit.Tally) string {
	if t.Count == 1 {
		return "once"
	}
	return prose.Count(t.Count, "time")
}

func via(a audit.Access) string {
	if name := through(a); name != "" {
		return "through " + name
	}
	return ""
}

func readsSection(r *audit.Report) *section {
	s := &section{title: "Who read governed data"}
	for _, column := range byColumn(r.Reads) {
		s.add(column.Origin.String())
		for _, read := range column.Reads {
			s.add("  "+who(read.Access), read.Uses.String(), times(read.Tally), period(read.Tally), via(read.Access))
		}
	}
	return s
}

func violationsSection(r *audit.Report) *section {
	s := &section{title: "Reads that broke a rule"}
	for _, v := range r.Violations {
		word := map[audit.Severity]string{audit.Fail: "error", audit.Warn: "warning"}[v.Severity]
		what := strings.TrimSpace(shortName(v.Origin) + " " + via(v.Access))
		s.add(fmt.Sprintf("%s[%s]: %s, by %s, %s", cmp.Or(word, "note"), v.Rule, what, who(v.Access), strings.TrimSpace(times(v.Tally)+" "+period(v.Tally))))
		s.add(fmt.Sprintf("  first at %s:%d. %s", v.At.Path, v.At.Line, v.Reason))
	}
	return s
}

func attemptsSection(r *audit.Report) *section {
	s := &section{title: "Attempts that failed"}
	for _, a := range r.Attempts {
		s.add(shortName(a.Origin), who(a.Access), times(a.Tally), period(a.Tally), string(a.Rule), via(a.Access))
	}
	return s
}

func copiesSection(r *audit.Report) *section {
	s := &section{title: "Copies of governed data that the project does not declare"}
	for _, dropped := range []bool{false, true} {
		for _, c := range r.Copies {
			if c.Dropped == dropped {
				s.add(c.Ref.String(), "from "+shortName(c.Origin), "by "+who(c.Access), period(c.Tally), copyState(c))
			}
		}
	}
	return s
}

func copyState(c audit.Copy) string {
	var words []string
	if c.Masked {
		words = append(words, "masked")
	}
	if c.Dropped {
		words = append(words, "dropped since")
	}
	return strings.Join(words, ", ")
}

func unusedSection(r *audit.Report) *section {
	s := &section{title: "Permissions that were not used"}
	for _, p := range r.Unused {
		s.add(p.Role, permission(p), "policy "+p.Policy)
	}
	return s
}

func permission(p audit.Permission) string {
	if p.Unmasked {
		return "may read " + shortName(p.Ref) + " unmasked"
	}
	return "may read " + shortName(p.Ref)
}

func ungovernedSection(r *audit.Report) *section {
	s := &section{title: "Tables that were read, and that no policy governs"}
	tables := slices.Clone(r.Ungoverned)
	slices.SortStableFunc(tables, func(a, b audit.Ungoverned) int { return b.Count - a.Count })
	for _, table := range tables {
		s.add(table.Ref.String(), times(table.Tally), period(table.Tally))
	}
	return s
}

func uncheckedSection(r *audit.Report, list bool) *section {
	s := &section{title: "Statements that were not checked", whole: true}
	for _, group := range r.Unchecked {
		if !list {
			s.add(prose.Count(group.Count, "statement"), group.Cause, fmt.Sprintf("first at %s:%d", group.Places[0].Path, group.Places[0].Line))
			continue
		}
		for _, at := range group.Places {
			s.add(fmt.Sprintf("%s:%d", at.Path, at.Line), stamp(at.Time), at.User, group.Cause)
		}
	}
	if !list && len(s.lines) > 0 {
		s.add("--list-unchecked lists each of them")
	}
	return s
}

func damagedSection(r *audit.Report) *section {
	s := &section{title: "Lines that could not be read", whole: true}
	for _, group := range r.Damaged {
		for _, at := range group.Places {
			s.add(fmt.Sprintf("%s:%d", at.Path, at.Line), group.Cause)
		}
		if more := group.Count - len(group.Places); more > 0 {
			s.add(fmt.Sprintf("and %d more like that; --list-unchecked lists each of them", more))
		}
	}
	return s
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
