package check

import (
	"context"
	"errors"
	"time"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

// An Overview is the check of one whole project, with every column that is read.
type Overview struct {
	// Report has paths from the project's folder, since its reader has the repository and not this working folder.
	Report  *report.Report
	Project *project.Project
	// Dir is the project's folder, and Now the time of the check.
	Dir string
	Now time.Time
}

// Whole checks one whole project, for a page about it. A project with no SQL is no error.
func Whole(ctx context.Context, opts Options) (*Overview, error) {
	if len(opts.Paths) > 0 {
		return nil, errors.New("the page is of a whole project, and takes no paths")
	}
	folder, err := locate.OpenOne(opts.Project)
	if err != nil {
		return nil, err
	}
	overview := &Overview{Dir: folder.Dir}
	opts.Project = folder.Dir
	opts.Columns = true
	opts.checked = func(c *checker) {
		overview.Project = c.project
		overview.Now = c.opts.Context.Now
	}
	overview.Report, err = Check(ctx, opts)
	if err != nil {
		return nil, err
	}
	report.MapPaths(overview.Report, folder.Name)
	return overview, nil
}
