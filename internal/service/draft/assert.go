package draft

import (
	"slices"
	"time"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/service/store"
)

// Test is Review without the columns' flips. It runs the draft's tests, its samples, and the
// other policies' tests, of which it reports those that the draft breaks.
func (t *Trial) Test(samples []store.Sample, now time.Time) *Review {
	r := &Review{Path: t.Published.Path, Diff: Diff(t.Published, t.draft.Text), New: t.Published.Text == "", Findings: t.Findings(now)}
	if t.After == nil {
		return r
	}
	// try notes a flip, and returns the outcome under the draft and the verdict before it.
	try := func(subject string, test policy.Test) (Test, string) {
		before, _ := inspect.RunTest(t.before, test, now)
		after, details := inspect.RunTest(t.After, test, now)
		if before != after {
			r.Effect.Queries = append(r.Effect.Queries, Flip{subject, test.Role, test.Purpose, before, after})
		}
		result := Test{Name: test.Name, Expect: test.Expect, Got: after, Passed: after == test.Expect}
		if !result.Passed {
			result.Details = details
		}
		return result, before
	}
	for _, pol := range t.After.Publication.Policies() {
		for _, test := range pol.Tests {
			result, before := try("test "+pol.Name()+": "+test.Name, test)
			result.Policy = pol.Name()
			if pol.Name() == t.draft.Policy || !result.Passed && before == test.Expect {
				r.Tests = append(r.Tests, result)
			}
		}
	}
	for _, test := range t.dropped() {
		try("removed test "+t.draft.Policy+": "+test.Name, test)
	}
	for _, s := range samples {
		result, _ := try("sample "+s.Name, policy.Test{Name: s.Name, SQL: s.SQL, Role: s.Role, Purpose: s.Purpose, Expect: s.Expect})
		// A finding's message may quote the SQL.
		result.Details = nil
		if result.Got == "error" {
			result.Details = []string{"the SQL does not parse, names what the catalog lacks, or has an unknown purpose; validate_query_context says which"}
		}
		if s.Expect != "" || result.Got == "error" {
			r.Tests = append(r.Tests, result)
		}
	}
	return r
}

// dropped lists the published policy's tests whose queries the draft no longer runs. Their flips still show.
func (t *Trial) dropped() []policy.Test {
	kept := testsOf(t.After, t.draft.Policy)
	return slices.DeleteFunc(slices.Clone(testsOf(t.before, t.draft.Policy)), func(old policy.Test) bool {
		return slices.ContainsFunc(kept, func(test policy.Test) bool {
			test.Name = old.Name
			test.Expect = old.Expect
			return test == old
		})
	})
}

func testsOf(p *project.Project, name string) []policy.Test {
	if pol := Named(p, name); pol != nil {
		return pol.Tests
	}
	return nil
}
