package lint

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/render/htmlreport"
)

// HTML checks one whole project, and returns its report with the self-contained page
// that "govlint report" writes. Paths in both are from the project's folder.
func HTML(ctx context.Context, opts Options) (*Report, []byte, error) {
	if len(opts.Paths) > 0 {
		return nil, nil, errors.New("the page is of a whole project, and takes no paths")
	}
	folder, err := locate.OpenOne(opts.Project)
	if err != nil {
		return nil, nil, err
	}
	var judge *checker
	opts.Project = folder.Dir
	opts.Columns = true
	opts.checked = func(c *checker) { judge = c }
	r, err := Check(ctx, opts)
	if err != nil {
		return nil, nil, err
	}
	report.MapPaths(r, folder.Name) // the reader has the repository, and not this working folder
	page, err := htmlreport.Render(filepath.Base(folder.Dir), judge.project, r, judge.opts.Context.Now)
	return r, page, err
}
