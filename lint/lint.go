// Package lint checks SQL against a project's policies, as the command "govlint check" does.
//
// Open loads a project once, for a program that asks many questions:
//
//	project, err := lint.Open(ctx, lint.Options{Project: "warehouse"})
//	...
//	report, err := project.CheckSQL(ctx, "SELECT email FROM customers")
//	...
//	if report.Verdict != lint.Pass {
//		// do not run it
//	}
//
// Check, Fix, HTML and UpdateBaseline each do the work of one command, and keep nothing.
package lint

import (
	"context"

	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/render/htmlreport"
)

// Check reports on SQL. A mistake in the SQL is a finding; an error means that the job could not be done.
// Paths in the report are as Options gave them, or else from the current folder.
func Check(ctx context.Context, opts Options) (*Report, error) {
	checked, err := check.Check(ctx, opts.internal())
	if err != nil {
		return nil, err
	}
	return newReport(checked, ".", opts), nil
}

// FixOptions says what Fix does.
type FixOptions struct {
	// Drop takes columns out of results, where the default is to mask them.
	Drop bool
	// Write replaces the files, but none until all the new texts are on disk.
	Write bool
}

// Fix is Check with the edits of every finding that has a fix. Each file
// that the safe ones change has a Patch. The findings are those before it.
func Fix(ctx context.Context, opts Options, how FixOptions) (*Report, error) {
	checked, err := check.Fix(ctx, opts.internal(), check.FixOptions(how))
	if err != nil {
		return nil, err
	}
	return newReport(checked, ".", opts), nil
}

// HTML checks one whole project, and returns its report with the self-contained page
// that "govlint report" writes. Paths in both are from the project's folder.
func HTML(ctx context.Context, opts Options) (*Report, []byte, error) {
	ws, err := locate.OpenOne(opts.Project)
	if err != nil {
		return nil, nil, err
	}
	opts.Project = ws.Dir
	opts.Columns = true
	checked, page, err := htmlreport.Check(ctx, opts.internal())
	if err != nil {
		return nil, nil, err
	}
	return newReport(checked, ws.Dir, opts), page, nil
}
