package htmlreport

import (
	"context"
	"path/filepath"

	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
)

// Check checks one whole project, and returns its report with the page. Paths in both are from the project's folder.
func Check(ctx context.Context, opts check.Options) (*report.Report, []byte, error) {
	whole, err := check.Whole(ctx, opts)
	if err != nil {
		return nil, nil, err
	}
	page, err := Render(filepath.Base(whole.Dir), whole.Project, whole.Report, whole.Now)
	return whole.Report, page, err
}
