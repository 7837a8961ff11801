package setup

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/inspect"
)

// A Report says what a command found, and what it did.
type Report struct {
	// Changes are the differences that an import found.
	Changes []catalogfile.Change `json:"changes"`
	Classes []Class              `json:"classes"`
	// Written are the files that were created or changed.
	Written  []string `json:"written"`
	Warnings []string `json:"warnings"`

	// before and after are prose, for people.
	before, after []string
	// shortened is set when only the first of many classes are printed.
	shortened bool
}

// A Class is a class that is proposed for a column, or that has just been accepted.
type Class struct {
	classify.Proposal
	Accepted bool `json:"accepted"`
}

// A state is what has become of a guess.
type state string

const (
	accepted state = "accepted"
	rejected state = "rejected"
	guessed  state = "guess"    // policies act on it
	doubtful state = "doubtful" // they do not
)

func (c Class) state() state {
	switch {
	case c.Class == classify.None:
		return rejected
	case c.Accepted:
		return accepted
	case c.Held():
		return guessed
	}
	return doubtful
}

func (r *Report) count(s state) (n int) {
	for _, c := range r.Classes {
		if c.state() == s {
			n++
		}
	}
	return n
}

func newReport() *Report {
	return &Report{Changes: []catalogfile.Change{}, Classes: []Class{}, Written: []string{}, Warnings: []string{}}
}

// maxAdded is how many new tables are listed. A first import may have thousands.
const maxAdded = 40

// Write prints all but the warnings.
func (r *Report) Write(w io.Writer) error {
	var paragraphs [][]string
	for _, lines := range [][]string{r.before, r.changeLines(), r.classLines(), r.after} {
		if len(lines) > 0 {
			paragraphs = append(paragraphs, lines)
		}
	}
	return writeParagraphs(w, paragraphs...)
}

func writeParagraphs(w io.Writer, paragraphs ...[]string) error {
	var buffer bytes.Buffer
	table := tabwriter.NewWriter(&buffer, 0, 0, 2, ' ', 0)
	for i, lines := range paragraphs {
		if i > 0 {
			fmt.Fprintln(table)
		}
		for _, line := range lines {
			fmt.Fprintln(table, terminal.SafeLines(line))
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	var text strings.Builder
	for line := range strings.Lines(buffer.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// row keeps each cell to its own line and column.
func row(cells ...string) string {
	for i := range cells {
		cells[i] = terminal.Safe(cells[i])
	}
	return "\t" + strings.Join(cells, "\t")
}

func (r *Report) changeLines() []string {
	var lines []string
	added := 0
	for _, c := range r.Changes {
		if c.Kind == catalogfile.Added && c.Ref.Column == "" {
			added++
			if added > maxAdded {
				continue
			}
		}
		lines = append(lines, row(string(c.Kind), c.Ref.String(), c.Detail))
	}
	if added > maxAdded {
		lines = append(lines, row(string(catalogfile.Added), inspect.Count(added-maxAdded, "more table", "more tables")))
	}
	return lines
}

// classLines puts what is left to review after what is settled.
func (r *Report) classLines() []string {
	if !r.shortened {
		return classLines(r.Classes)
	}
	var lines []string
	for _, s := range []state{accepted, guessed, doubtful} {
		classes := slices.DeleteFunc(slices.Clone(r.Classes), func(c Class) bool { return c.state() != s })
		lines = append(lines, classLines(classes[:min(len(classes), maxListed)])...)
		rest := "govlint catalog classify lists them"
		if s == accepted {
			rest = "in " + catalogName
		}
		if len(classes) > maxListed {
			lines = append(lines, row(string(s), fmt.Sprintf("%d more; %s", len(classes)-maxListed, rest), "", ""))
		}
	}
	return lines
}

// maxListed is how many classes of one state init prints.
const maxListed = 25

func classLines(classes []Class) []string {
	var lines []string
	for _, c := range classes {
		why := ""
		if c.Reason != "" {
			why = c.Confidence.String() + ", from " + c.Reason
		}
		lines = append(lines, row(string(c.state()), c.Ref.String(), c.Class, why))
	}
	return lines
}

func (r *Report) say(format string, args ...any) {
	r.after = append(r.after, fmt.Sprintf(format, args...))
}

func (r *Report) sayWritten() {
	if len(r.Written) > 0 {
		r.say("Wrote %s.", strings.Join(r.Written, ", "))
	}
}
