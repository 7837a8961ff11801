// Package auditreport writes the result of an audit as text, JSON, CSV or one HTML file.
package auditreport

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/audit"
)

// Formats lists the names that Write takes.
func Formats() []string { return []string{"text", "json", "csv", "html"} }

// Options say how much the text format shows.
type Options struct {
	// All shows every row of each section, and not only a screenful.
	All bool
	// ListUnchecked shows the place of each statement that was not checked.
	ListUnchecked bool
}

// Write writes a report in one of the formats.
func Write(w io.Writer, format string, r *audit.Report, opts Options) error {
	switch format {
	case "text":
		return writeText(w, r, opts)
	case "json":
		out := terminal.JSON(w)
		out.SetIndent("", "  ")
		return out.Encode(r)
	case "csv":
		return writeCSV(w, r)
	case "html":
		return writeHTML(w, r)
	}
	return fmt.Errorf("there is no format %q; use %s", format, prose.List(Formats(), "or"))
}

// Summary says in a sentence what the audit covered and found.
func Summary(r *audit.Report) string {
	text := prose.Count(r.Coverage.Total, "statement")
	if !r.First.IsZero() {
		text += " " + period(audit.Tally{First: r.First, Last: r.Last})
	}
	users := map[string]bool{}
	for _, read := range r.Reads {
		users[read.User] = true
	}
	parts := []string{prose.Count(len(users), "user") + " read governed data", prose.Count(len(r.Violations), "violation")}
	for _, part := range []struct {
		count int
		text  string
	}{
		{r.Coverage.Failed, fmt.Sprint(r.Coverage.Failed, " failed")},
		{r.Coverage.Total - r.Coverage.Analysed, fmt.Sprint(r.Coverage.Total-r.Coverage.Analysed, " not checked")},
		{total(r.Damaged), prose.Count(total(r.Damaged), "damaged line")},
	} {
		if part.count > 0 {
			parts = append(parts, part.text)
		}
	}
	return text + ": " + strings.Join(parts, ", ") + "."
}

func total(groups []audit.Unchecked) (count int) {
	for _, group := range groups {
		count += group.Count
	}
	return count
}

// period gives the days of a tally.
func period(t audit.Tally) string {
	first, last := t.First.Format(time.DateOnly), t.Last.Format(time.DateOnly)
	switch {
	case t.First.IsZero():
		return ""
	case first == last:
		return "on " + first
	}
	return "from " + first + " to " + last
}

// who names a user and, if that is not the same, their role.
func who(a audit.Access) string {
	switch {
	case a.User == "" && a.Role == "":
		return "(no user)"
	case strings.EqualFold(a.User, a.Role):
		return a.User
	}
	return strings.TrimSpace(a.User + " as " + a.Role)
}

// through names the view or the copy that a read went through, or is empty.
func through(a audit.Access) string {
	if a.Ref.Fold() == a.Origin.Fold() {
		return ""
	}
	return shortName(a.Ref)
}

func shortName(ref resolver.Ref) string {
	return strings.TrimSuffix(ref.Table+"."+ref.Column, ".")
}

// A columnReads is all the reads of one governed column.
type columnReads struct {
	Origin resolver.Ref
	Reads  []audit.Read
}

// byColumn groups reads, which are in order of origin, and puts the most frequent reader first.
func byColumn(reads []audit.Read) (columns []columnReads) {
	for _, read := range reads {
		if len(columns) == 0 || columns[len(columns)-1].Origin != read.Origin {
			columns = append(columns, columnReads{Origin: read.Origin})
		}
		last := &columns[len(columns)-1]
		last.Reads = append(last.Reads, read)
	}
	for _, column := range columns {
		slices.SortStableFunc(column.Reads, func(a, b audit.Read) int { return b.Count - a.Count })
	}
	return columns
}
