package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

// Snapshot returns what approving a draft would publish.
func Snapshot(base *project.Snapshot, d *store.Draft) *project.Snapshot {
	file := Place(base.Policies, d.Policy, Mark(d.Text, d.ID))
	return base.WithPolicy(file.Path, file.Text)
}

// A Trial is a draft compiled with the rest of a publication.
type Trial struct {
	// Published is the policy's text now, which is empty for a new one, and the path that it has or would get.
	Published source.File
	// After is nil if the draft does not compile.
	After *project.Project

	draft  *store.Draft
	before *project.Project
	faults []Finding
	// shift is the number of lines in the policy's file before the draft's text.
	shift int
}

// Try compiles a draft in the place of the policy of its name.
func Try(served *release.Compiled, d *store.Draft) *Trial {
	file := Place(served.Source.Policies, d.Policy, Mark(d.Text, d.ID))
	t := &Trial{Published: Find(served.Source.Policies, d.Policy), draft: d, before: served.Project}
	t.Published.Path = file.Path
	if _, err := policy.Parse(source.File{Path: file.Path, Text: d.Text}); err != nil {
		t.fail("schema", "INVALID_POLICY", err)
		return t
	}
	above, _, _ := strings.Cut(file.Text, marker+d.ID)
	t.shift = strings.Count(above, "\n") + 1
	var err error
	t.After, err = served.Source.WithPolicy(file.Path, file.Text).Compile(d.ID)
	if err != nil {
		t.fail("compile", "COMPILE_ERROR", err)
		return t
	}
	// A stored publication compiles with these, but the project would not load once the draft was pulled.
	for _, mistake := range t.After.Publication.Misspellings(true) {
		if t.line(mistake) > 0 {
			t.fail("compile", "COMPILE_ERROR", mistake)
		}
	}
	if len(t.faults) > 0 {
		t.After = nil
	}
	return t
}

func (t *Trial) fail(stage, code string, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			t.fail(stage, code, inner)
		}
		return
	}
	f := Finding{Severity: "error", Stage: stage, Code: code, Message: err.Error()}
	if mistake, ok := errors.AsType[*source.Error](err); ok && t.line(mistake) > 0 {
		f.Message = mistake.Message
		f.Line = t.line(mistake)
	}
	t.faults = append(t.faults, f)
}

// line is where a mistake is in the draft's text, or 0 if it is elsewhere.
func (t *Trial) line(e *source.Error) int {
	if line := e.Line - t.shift; e.Path == t.Published.Path && line > 0 && line <= strings.Count(t.draft.Text, "\n") {
		return line
	}
	return 0
}

// Findings lists the errors that keep the draft from compiling or, with none, the warnings that it brings.
func (t *Trial) Findings(now time.Time) []Finding {
	findings := append([]Finding{}, t.faults...)
	if t.After == nil {
		return findings
	}
	known := map[string]bool{}
	for _, w := range slices.Concat(t.before.Warnings, inspect.Lint(t.before, now)) {
		known[w.Message] = true
	}
	for _, w := range slices.Concat(t.After.Warnings, inspect.Lint(t.After, now)) {
		if line := t.line(w); line > 0 || !known[w.Message] {
			findings = append(findings, Finding{Severity: "warning", Stage: "lint", Code: "POLICY_WARNING", Message: w.Message, Line: line})
		}
	}
	return findings
}

// Changes reports whether the draft says anything other than the published policy does.
func (t *Trial) Changes() bool {
	old := Named(t.before, t.draft.Policy)
	return old == nil || t.After == nil || old.VersionID() != Named(t.After, t.draft.Policy).VersionID()
}

// Named returns a project's policy, or nil.
func Named(p *project.Project, name string) *policy.Policy {
	policies := p.Publication.Policies()
	if i := slices.IndexFunc(policies, func(pol *policy.Policy) bool { return pol.Name() == name }); i >= 0 {
		return policies[i]
	}
	return nil
}

// Diff returns the unified diff from a published policy to a draft's text.
func Diff(published source.File, text string) string {
	return udiff.Unified("published/"+published.Path, "draft/"+published.Path, Unmark(published.Text), text)
}

// Review validates and tests the draft, and works out its effect. It fails only when ctx ends.
func (t *Trial) Review(ctx context.Context, samples []store.Sample, now time.Time) (*Review, error) {
	r := t.Test(samples, now)
	if t.After == nil {
		return r, nil
	}
	if err := t.effect(ctx, &r.Effect, now); err != nil {
		return nil, fmt.Errorf("try the draft on each column: %w", err)
	}
	return r, nil
}

// Passed reports whether the draft compiles and no test fails.
func (r *Review) Passed() bool {
	return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == "error" }) &&
		!slices.ContainsFunc(r.Tests, func(t Test) bool { return !t.Passed })
}
