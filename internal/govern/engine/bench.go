package engine

import "github.com/govlint/govlint/internal/govern/evaluator"

// Options is the benchmark's name for Settings.
type Options = Settings

// SQL is the benchmark's way to Judge.
func SQL(sql string, pub *evaluator.Publication, who evaluator.Context, opts Options) (*Result, error) {
	return New(pub, opts).Judge(sql, who)
}
