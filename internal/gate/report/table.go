package report

import (
	"cmp"
	"strconv"

	"github.com/olekukonko/tablewriter"
)

// writeTable lists each file's reads. Its findings follow, since not all of them are about a column.
func writeTable(o *output, r *Report) error {
	for _, file := range r.Files {
		o.line(o.paint(bold, safe(file.Path)+": "+string(file.Verdict)))
		if len(file.Columns) > 0 {
			table := tablewriter.NewWriter(o)
			table.Header("Line", "Column", "Use", "Class", "Decision", "Policy")
			for _, c := range file.Columns {
				row := []string{strconv.Itoa(c.Line), c.Ref.String(), c.Use, c.Class, c.Decision.String(), c.Policy}
				if err := table.Append(describe(row, func(cell string) string { return cmp.Or(safe(cell), "-") })); err != nil {
					return err
				}
			}
			if err := table.Render(); err != nil {
				return err
			}
		}
		for i := range file.Findings {
			o.brief(&file.Findings[i])
		}
		o.line()
	}
	o.closing(r)
	return nil
}
