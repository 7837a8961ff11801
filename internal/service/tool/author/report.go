package author

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

type validation struct {
	Valid    bool            `json:"valid"`
	Revision int             `json:"revision"`
	Findings []draft.Finding `json:"findings"`
}

func validateDraft(ctx context.Context, call *tool.Call, in *DraftRef) (*validation, error) {
	d, err := visible(ctx, &call.Store.Reader, call, in.DraftID)
	if err != nil {
		return nil, err
	}
	trial := draft.Try(call.Published, &d)
	return &validation{trial.After != nil, d.Revision, wrapFindings(trial.Findings(call.Now))}, nil
}

// A report is stored as it is answered, so its keys are only ever added.
type report struct {
	ID          string          `json:"report_id"`
	Kind        string          `json:"kind" enum:"test,dry_run"`
	DraftID     string          `json:"draft_id"`
	Revision    int             `json:"revision"`
	Publication string          `json:"publication_id"`
	CreatedAt   string          `json:"created_at" format:"date-time"`
	Passed      bool            `json:"passed"`
	Stale       bool            `json:"stale" doc:"The draft or the publication has changed since."`
	Why         []string        `json:"stale_reasons" enum:"draft_changed,publication_changed"`
	Findings    []draft.Finding `json:"findings"`
	Tests       []draft.Test    `json:"tests"`
	Effect      *draft.Effect   `json:"effect,omitzero"`
	Suppressed  []string        `json:"suppressed_side_effects,omitzero"`
}

func testPolicy(ctx context.Context, call *tool.Call, in *DraftRef) (*report, error) {
	return runReport(ctx, call, in, "test")
}

func dryRun(ctx context.Context, call *tool.Call, in *DraftRef) (*report, error) {
	return runReport(ctx, call, in, "dry_run")
}

func runReport(ctx context.Context, call *tool.Call, in *DraftRef, kind string) (*report, error) {
	d, err := own(ctx, &call.Store.Reader, call, in.DraftID, 0)
	if err != nil {
		return nil, err
	}
	// These are read after the draft. If they are newer, the report is for a revision that is already stale.
	samples, err := call.Store.Samples(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	r := &report{ID: store.NewID(), Kind: kind, DraftID: d.ID, Revision: d.Revision, Publication: call.Published.ID, CreatedAt: source.FormatTime(call.Now)}
	var review *draft.Review
	if trial := draft.Try(call.Published, &d); kind == "test" {
		review = trial.Test(samples, call.Now)
	} else {
		review, err = trial.Review(ctx, samples, call.Now)
		if err != nil {
			return nil, err
		}
		r.Effect = new(wrapEffect(review.Effect))
		r.Suppressed = []string{"publication", "ledger_record"}
	}
	r.Passed = review.Passed()
	r.Findings = wrapFindings(review.Findings)
	r.Tests = wrapTests(review.Tests)
	body, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	return r, call.Store.Update(ctx, call.Workspace, func(tx *store.Tx) error {
		if err := r.judgeAge(ctx, &tx.Reader, call); err != nil {
			return err
		}
		return tx.AddReport(ctx, store.Report{ID: r.ID, Draft: d.ID, Basis: basisOf(call, &d), Passed: r.Passed, Body: string(body), CreatedAt: call.Now})
	})
}

func basisOf(call *tool.Call, d *store.Draft) store.Basis {
	return store.Basis{Revision: d.Revision, Publication: call.Published.ID}
}

// judgeAge sets Stale and its reasons. It fails for a report that the caller may not see.
func (r *report) judgeAge(ctx context.Context, reader *store.Reader, call *tool.Call) error {
	d, err := visible(ctx, reader, call, r.DraftID)
	if err != nil {
		return err
	}
	environment, err := reader.Environment(ctx, call.EnvironmentRef)
	if r.Revision != d.Revision {
		r.Why = append(r.Why, "draft_changed")
	}
	if r.Publication != environment.Publication {
		r.Why = append(r.Why, "publication_changed")
	}
	r.Stale = len(r.Why) > 0
	return err
}

type reportInput struct {
	ID string `json:"report_id" len:"1,64"`
}

func getTestReport(ctx context.Context, call *tool.Call, in *reportInput) (*report, error) {
	stored, err := call.Store.Report(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	r := new(report)
	if err := json.Unmarshal([]byte(stored.Body), r); err != nil {
		return nil, err
	}
	return r, r.judgeAge(ctx, &call.Store.Reader, call)
}

type readiness struct {
	Ready     bool            `json:"ready"`
	Revision  int             `json:"revision"`
	Findings  []draft.Finding `json:"findings" doc:"Those with the severity error must be cleared first."`
	Approval  bool            `json:"require_publish_approval" doc:"Always true."`
	Approvers int             `json:"approvers_required"`
}

func getPublishReadiness(ctx context.Context, call *tool.Call, in *DraftRef) (*readiness, error) {
	d, err := visible(ctx, &call.Store.Reader, call, in.DraftID)
	if err != nil {
		return nil, err
	}
	samples, err := call.Store.Samples(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	trial := draft.Try(call.Published, &d)
	findings, err := obstacles(ctx, call, &d, trial, trial.Test(samples, call.Now))
	if err != nil {
		return nil, err
	}
	environment, err := call.Store.Environment(ctx, call.EnvironmentRef)
	return &readiness{!slices.ContainsFunc(findings, isError), d.Revision, wrapFindings(findings), true, environment.Approvers}, err
}

func isError(f draft.Finding) bool { return f.Severity == "error" }

// obstacles lists the review's findings, and all else that keeps a revision from being proposed.
func obstacles(ctx context.Context, call *tool.Call, d *store.Draft, trial *draft.Trial, review *draft.Review) ([]draft.Finding, error) {
	var findings []draft.Finding
	add := func(severity, stage, code, message string) {
		findings = append(findings, draft.Finding{Severity: severity, Stage: stage, Code: code, Message: message})
	}
	switch {
	case d.Status == store.DraftPublished:
		add("error", "review", string(draftClosed), "This draft is already published.")
		return findings, nil
	case d.Status == store.DraftRejected:
		add("error", "review", "REVISION_REJECTED", "A steward rejected this revision. get_approval_handoff gives the reason; change the draft before asking again.")
	case draft.Unmark(trial.Published.Text) != draft.Unmark(d.Base):
		add("error", "review", "POLICY_CHANGED", "The published policy changed after this draft began, and the draft would undo that. Start again with create_draft.")
	case !trial.Changes():
		add("error", "review", "NO_CHANGE", "The draft says what the published policy says.")
	}
	findings = append(findings, review.Findings...)
	switch latest, err := call.Store.LatestReport(ctx, d.ID); {
	case errors.Is(err, store.ErrNotFound):
		add("error", "test", "TEST_MISSING", "The draft has no test report. Call test_policy or dry_run.")
	case err != nil:
		return nil, err
	case latest.Basis != basisOf(call, d):
		add("error", "test", "TEST_STALE", "The draft or the publication changed after the last report. Call test_policy or dry_run again.")
	case trial.After != nil && (!latest.Passed || !review.Passed()):
		add("error", "test", "TEST_FAILED", "A test fails. test_policy says which.")
	}
	if trial.After != nil && len(review.Tests) == 0 {
		add("warning", "test", "NO_TESTS", "Nothing shows that the policy does what is meant. Give it a tests section, or put a sample with expect.")
	}
	if call.Published.ID == "" {
		add("warning", "review", "NO_CATALOG", "Nothing is published in this environment, so there is no catalog to check names against.")
	}
	return findings, nil
}
