package auditreport

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/warehouse/audit"
)

// A row is a line of the CSV, which has all the sections in one table.
type row struct {
	kind string
	audit.Access
	audit.Tally
	uses           string
	rule           rule.ID
	severity       audit.Severity
	policy, detail string
}

func writeCSV(w io.Writer, r *audit.Report) error {
	out := csv.NewWriter(w)
	records := [][]string{{"kind", "user", "role", "ref", "origin", "count", "first", "last", "uses", "rule", "severity", "policy", "detail"}}
	for _, row := range rowsOf(r) {
		cells := []string{
			row.kind, row.User, row.Role, row.Ref.String(), row.Origin.String(), strconv.Itoa(row.Count), stamp(row.First), stamp(row.Last),
			row.uses, string(row.rule), string(row.severity), row.policy, row.detail,
		}
		for i, cell := range cells {
			cells[i] = prose.EscapeFormulas(terminal.Safe(cell))
		}
		records = append(records, cells)
	}
	return out.WriteAll(records)
}

func rowsOf(r *audit.Report) (rows []row) {
	for _, read := range r.Reads {
		rows = append(rows, row{kind: "read", Access: read.Access, Tally: read.Tally, uses: read.Uses.String()})
	}
	for _, v := range r.Violations {
		rows = append(rows, row{kind: "violation", Access: v.Access, Tally: v.Tally, rule: v.Rule, severity: v.Severity, policy: v.Policy, detail: v.Reason})
	}
	for _, a := range r.Attempts {
		rows = append(rows, row{kind: "failed_attempt", Access: a.Access, Tally: a.Tally, rule: a.Rule})
	}
	for _, c := range r.Copies {
		rows = append(rows, row{kind: "copy", Access: c.Access, Tally: c.Tally, detail: copyState(c)})
	}
	for _, p := range r.Unused {
		rows = append(rows, row{kind: "unused_permission", Access: audit.Access{Role: p.Role, Ref: p.Ref, Origin: p.Ref}, policy: p.Policy, detail: permission(p)})
	}
	for _, table := range r.Ungoverned {
		rows = append(rows, row{kind: "ungoverned_table", Access: audit.Access{Ref: table.Ref}, Tally: table.Tally, rule: rule.UngovernedTable, severity: table.Severity})
	}
	return slices.Concat(rows, uncheckedRows("unchecked", r.Unchecked), uncheckedRows("damaged", r.Damaged))
}

// uncheckedRows has a row for each place that is known, and one for the rest, so that the counts add up.
func uncheckedRows(kind string, groups []audit.Unchecked) (rows []row) {
	for _, group := range groups {
		rest := row{kind: kind, rule: group.Rule, severity: group.Severity, detail: group.Cause}
		for _, at := range group.Places {
			one := rest
			one.User = at.User
			one.Tally = audit.Tally{Count: 1, First: at.Time, Last: at.Time}
			one.detail = fmt.Sprintf("%s:%d: %s", at.Path, at.Line, group.Cause)
			rows = append(rows, one)
		}
		rest.Count = group.Count - len(group.Places)
		if rest.Count > 0 {
			rows = append(rows, rest)
		}
	}
	return rows
}
