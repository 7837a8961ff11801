// Package audit judges a warehouse's query history by a project's policies. It replays each connection,
// follows the copies that the history makes, and counts who read what. Its memory follows the
// number of distinct users and tables, not the length of the history.
package audit

import (
	"context"
	"errors"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/warehouse/history"
)

// Options say how a history is read, and which part of it is reported.
type Options struct {
	History history.Options
	// Asset is the dotted name of a table or a column. If it is set, only what concerns that is reported.
	Asset string
	// Only the statements from Since until just before Until are counted. Earlier ones are still replayed.
	Since, Until time.Time
	// Purpose is that of every statement. It overrides the purposes in the config.
	Purpose string
	// FailOn overrides the config's fail_on.
	FailOn Severity
	// ListUnchecked asks for the place of every statement that was not checked, and not only of the first few.
	ListUnchecked  bool
	SkipCrossCheck bool
}

// Run audits some files of history. What is wrong in a history is in the report; an error means that the job could not be done.
func Run(ctx context.Context, p *project.Project, inputs []history.Input, opts Options) (*Report, error) {
	if len(p.Publication.Policies()) == 0 {
		return nil, errors.New("the project has no policies to judge the history by; govlint init writes a first one")
	}
	if !opts.Until.IsZero() && !opts.Since.Before(opts.Until) {
		return nil, errors.New("--since must be before --until")
	}
	if err := p.Publication.Validate(evaluator.Context{Purpose: opts.Purpose, Now: opts.History.Now}); err != nil {
		return nil, err
	}
	r := newReplay(p, &opts)
	defer r.await() // after an error, so that no work outlives the call
	notes, err := history.Read(ctx, inputs, opts.History, r.add)
	if err != nil {
		return nil, err
	}
	if err := r.flush(); err != nil {
		return nil, err
	}
	if r.entries == 0 {
		return nil, errors.New("the history holds no statements; check the export's period or, for PostgreSQL, that log_statement is 'all'")
	}
	return r.report(notes)
}

func (o *Options) covers(at time.Time) bool {
	if at.IsZero() {
		return true // to leave it out could hide a read
	}
	return !at.Before(o.Since) && (o.Until.IsZero() || at.Before(o.Until))
}
