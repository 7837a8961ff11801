package inspect

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/parser"
)

// A TestResult is what came of one test in a policy.
type TestResult struct {
	Policy string `json:"policy"`
	Name   string `json:"name"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Expect string `json:"expect"`
	// Got is the verdict, or "error" for a test that could not be judged.
	Got    string `json:"got"`
	Passed bool   `json:"passed"`
	// Details are the findings behind the verdict, or the error.
	Details []string `json:"details,omitempty"`
}

// TestResults are in order of policy name.
type TestResults []TestResult

// RunTests runs the tests of the named policies, or of all.
func RunTests(p *project.Project, names []string, now time.Time) (TestResults, error) {
	policies := p.Publication.Policies()
	known := make([]string, len(policies))
	for i, pol := range policies {
		known[i] = pol.Name()
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no policy is named %q%s", name, policy.Hint(name, known))
		}
	}
	results := TestResults{}
	for _, pol := range policies {
		if len(names) > 0 && !slices.Contains(names, pol.Name()) {
			continue
		}
		for i, test := range pol.Tests {
			at := pol.Position("tests." + strconv.Itoa(i))
			r := TestResult{Policy: pol.Name(), Name: test.Name, Path: at.Path, Line: at.Line, Expect: test.Expect}
			r.Got, r.Details = RunTest(p, test, now)
			r.Passed = r.Got == r.Expect
			results = append(results, r)
		}
	}
	return results, nil
}

// FailedTests runs the tests of every policy, and returns those that fail.
func FailedTests(p *project.Project, now time.Time) TestResults {
	results, _ := RunTests(p, nil, now) // only a policy's name can be at fault
	return slices.DeleteFunc(results, func(r TestResult) bool { return r.Passed })
}

// RunTest returns the verdict on one test, or "error", and the findings behind it.
func RunTest(p *project.Project, test policy.Test, now time.Time) (got string, details []string) {
	ctx := evaluator.Context{Role: test.Role, Purpose: test.Purpose, Scenario: test.Scenario, Now: now}
	if err := p.Publication.Validate(ctx); err != nil {
		return "error", []string{err.Error()}
	}
	judge := p.Engine()
	if dialect, unset := parser.DialectNamed(test.Dialect); unset == nil {
		judge = judge.WithDialect(dialect)
	}
	result, err := judge.Judge(test.SQL, ctx)
	if err != nil {
		return "error", []string{err.Error()}
	}
	got = result.Verdict.String()
	for _, v := range result.Violations() {
		details = append(details, string(v.Rule)+": "+v.Message)
		// A typo in the SQL must not pass for the deny or the mask that the test is there to show.
		unlisted := v.Rule == rule.UngovernedTable && p.Publication.Catalog().Table(v.Ref) == nil
		if unlisted || v.Rule == rule.UnparsedSQL || v.Rule == rule.UnresolvedName {
			got = "error"
		}
	}
	return got, details
}

// List prints a line for each test, with the details of those that failed.
func (results TestResults) List(w io.Writer) error {
	out := newPrinter(w)
	for _, r := range results {
		if r.Passed {
			out.line("ok", r.Policy+": "+r.Name)
			continue
		}
		out.line("FAIL", r.Policy+": "+r.Name)
		out.line("", fmt.Sprintf("%s: expected %s, got %s", source.Position{Path: r.Path, Line: r.Line}, r.Expect, r.Got))
		for _, detail := range r.Details {
			out.line("", detail)
		}
	}
	return out.flush()
}

// Write prints the list, and counts the tests.
func (results TestResults) Write(w io.Writer) error {
	if err := results.List(w); err != nil {
		return err
	}
	out, failed := newPrinter(w), 0
	for _, r := range results {
		if !r.Passed {
			failed++
		}
	}
	if len(results) == 0 {
		out.line("No tests. Add a tests: list to a govlint/v1 policy.")
	} else {
		out.heading(fmt.Sprintf("%s, %d failed.", Count(len(results), "test", "tests"), failed))
	}
	return out.flush()
}
