// Package access answers an auditor's question about one column and one period: who could read it,
// under which publications and exceptions, and who was allowed or refused.
package access

import (
	"context"
	"fmt"
	"time"

	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Question names a column, or a whole table, and a period.
type Question struct {
	Workspace string
	// Environment is empty for all of them.
	Environment string
	// Name is [database.][schema.]table[.column].
	Name string
	// Since is inclusive and Until exclusive. Either may be zero.
	Since, Until time.Time
}

// A Report is the answer to a Question.
type Report struct {
	Asset resolver.Ref `json:"asset"`
	Since time.Time    `json:"since,omitzero"`
	Until time.Time    `json:"until"`
	// Periods say who could read it, the oldest first in each environment.
	Periods    []Period    `json:"periods"`
	Exceptions []Exception `json:"exceptions"`
	// Callers say who asked, and what they were told.
	Callers []Caller `json:"callers"`
	// Brief counts the queries on its table whose records list only governed columns, and may have left it out.
	Brief int `json:"brief_records"`
}

// An inquiry works out one report.
type inquiry struct {
	Question
	store        *store.Store
	publications *release.Cache
	report       Report
	// parents has the asset in the tables that its own is a partition of, and copies the columns that it flows into.
	parents, copies map[resolver.Ref]bool
}

// Ask answers a question from the ledger, and from each publication that was served in the period.
func Ask(ctx context.Context, db *store.Store, publications *release.Cache, question Question) (*Report, error) {
	now := db.Now().Add(time.Millisecond) // Until is exclusive
	if question.Until.IsZero() || question.Until.After(now) {
		question.Until = now
	}
	if !question.Since.Before(question.Until) {
		return nil, fmt.Errorf("a period that ends before it begins is %w", store.ErrInvalid)
	}
	q := &inquiry{
		Question:     question,
		store:        db,
		publications: publications,
		report:       Report{Since: question.Since, Until: question.Until, Periods: []Period{}, Exceptions: []Exception{}, Callers: []Caller{}},
		parents:      map[resolver.Ref]bool{},
		copies:       map[resolver.Ref]bool{},
	}
	for _, step := range []func(context.Context) error{q.findPeriods, q.findExceptions, q.findCallers} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return &q.report, nil
}

// overlaps reports whether two periods share an instant. An end that is zero never comes.
func overlaps(from, until, otherFrom, otherUntil time.Time) bool {
	return (until.IsZero() || otherFrom.Before(until)) && (otherUntil.IsZero() || from.Before(otherUntil))
}

// firstEnd returns the earlier of an expiry and a revocation, either of which may be zero.
func firstEnd(expires, revoked time.Time) time.Time {
	if expires.IsZero() || !revoked.IsZero() && revoked.Before(expires) {
		return revoked
	}
	return expires
}
