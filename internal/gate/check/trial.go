package check

import (
	"context"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

// Trial checks all of a version of a project that need not be on the disk, without its baseline.
// The dialect may be empty. Paths in the report are names in the project.
func Trial(ctx context.Context, ws *locate.Workspace, dialect string) (*Overview, error) {
	now, err := project.Now()
	if err != nil {
		return nil, err
	}
	overview := &Overview{Dir: ws.Dir, Now: now}
	opts := Options{Dialect: dialect, NoBaseline: true, SkipFixes: true}
	opts.Context.Now = now
	opts.checked = func(c *checker) { overview.Project = c.project }
	r, err := checkPart(ctx, locate.Part{Workspace: ws}, &opts)
	if err != nil {
		return nil, err
	}
	overview.Report = r.Report
	report.MapPaths(overview.Report, ws.Name)
	return overview, nil
}
