package lint

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project/locate"
)

// A reportSource is a report as the check made it, with the excerpts that the public one leaves out.
type reportSource struct {
	checked *report.Report
	// base is the folder that its paths are from, and project is Options.Project.
	base, project string
	hasColumns    bool
}

// Formats lists the names that Report.Write takes, which are those of "govlint check --format".
func Formats() []string { return report.FormatNames() }

// Write writes the report in a format, such as "text", "json" or "sarif", without colour.
// It writes what the check found, even if the report's fields have been changed since.
// The format "table" needs Options.Columns.
func (r *Report) Write(w io.Writer, format string) error {
	if r == nil || r.source == nil {
		return errors.New("only a report that a check has returned can be written")
	}
	writer, err := report.FormatNamed(format)
	if err != nil {
		return err
	}
	if writer.Columns && !r.source.hasColumns {
		return fmt.Errorf("the format %s lists every column, so the check needs Options.Columns", writer.Name)
	}
	checked := r.source.checked
	if writer.FromRoot {
		base, err := filepath.Abs(r.source.base)
		if err != nil {
			return err
		}
		checked = checked.Clone()
		report.MapPaths(checked, locate.FromRoot(base, r.source.project))
	}
	return writer.Write(w, checked, false)
}

// Summary says in one line what was found, as in "1 error in 42 files.".
func (r *Report) Summary() string {
	if r == nil || r.source == nil {
		return "Nothing was checked."
	}
	return r.source.checked.Summary()
}
