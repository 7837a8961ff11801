package author_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/store"
)

// settled wants a steward's answer to have been refused, for a reason.
func (w *world) settled(why string) func(approval.Item, error) {
	return func(_ approval.Item, err error) {
		w.t.Helper()
		if !errors.Is(err, store.ErrConflict) || !strings.Contains(err.Error(), why) {
			w.t.Errorf("got %v, want a refusal because %q", err, why)
		}
	}
}

func (w *world) needTwo() {
	mcptest.Check(w.t, w.Store.SetApprovers(w.t.Context(), mcptest.Production, 2, "operator"))
}

func TestTwoApprovers(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.needTwo()
		ctx, published, privacy := t.Context(), w.serving(), w.steward("privacy")
		id := w.agent.Draft("no-interns")
		w.handoff(id).Want(t, "blockers", `["not_requested"]`, "approval_url", "null")
		w.settled("has not asked")(w.approvals.Approve(ctx, privacy, id, 2))
		w.agent.Submit(id)
		w.handoff(id).Want(t, "blockers", `["awaiting_approval","too_few_stewards"]`, "approval_url", w.URL+"/drafts/"+id)
		legal, leaver := w.steward("legal"), w.steward("leaver")

		must(w.approvals.Approve(ctx, leaver, id, 2))
		mcptest.Check(t, w.Store.RemoveSteward(ctx, store.DefaultWorkspace, "leaver", "operator"))
		_, err := w.approvals.Approve(ctx, leaver, id, 2)
		equal(t, "a removed steward", err, store.ErrSignIn)

		must(w.approvals.Approve(ctx, privacy, id, 2))
		w.settled("already approved")(w.approvals.Approve(ctx, must(w.Store.SignIn(ctx, store.DefaultWorkspace, " PRIVACY", password)), id, 2))
		w.agent.Submit(id)
		w.handoff(id).Want(t, "blockers", `["awaiting_second_approval"]`, "approved_by", `["privacy"]`)
		equal(t, "the publication after one approval", w.serving(), published)

		equal(t, "status", must(w.approvals.Approve(ctx, legal, id, 2)).Status, store.DraftPublished)
		w.handoff(id).Want(t, "status", "PUBLISHED", "publication_id", w.serving(), "approval_url", "null", "stale", "false")
		w.agent.Write("update_draft", retire, id, 2).Want(t, "error.code", "DRAFT_CLOSED")
		equal(t, "recorded approvals", w.recorded("draft_approved"), 3)
	})
}

func TestStewardsActingAtOnce(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		stewards := []store.Steward{w.steward("privacy"), w.steward("legal")}
		done := func(act func(i int, by store.Steward) (approval.Item, error)) (n int) {
			for _, err := range together(6, func(i int) error { _, err := act(i, stewards[i%2]); return err }) {
				if err == nil {
					n++
				} else if !errors.Is(err, store.ErrConflict) {
					t.Error(err)
				}
			}
			return n
		}
		id := w.agent.Propose("contested")
		equal(t, "answers", done(func(i int, by store.Steward) (approval.Item, error) {
			if i%2 == 0 {
				return w.approvals.Reject(t.Context(), by, id, 2, "")
			}
			return w.approvals.Approve(t.Context(), by, id, 2)
		}), 1)
		equal(t, "recorded", w.recorded("draft_approved")+w.recorded("draft_rejected"), 1)

		// Each was reviewed without the other, so only one may be published.
		rivals := []string{w.agent.Propose("first"), w.agent.Propose("second")}
		equal(t, "rivals", done(func(i int, by store.Steward) (approval.Item, error) {
			return w.approvals.Approve(t.Context(), by, rivals[i%2], 2)
		}), 1)

		w.needTwo()
		id, releases := w.agent.Propose("agreed"), w.recorded("published")
		equal(t, "approvals", done(func(_ int, by store.Steward) (approval.Item, error) {
			return w.approvals.Approve(t.Context(), by, id, 2)
		}), 2)
		equal(t, "releases", w.recorded("published"), releases+1)
	})
}

func TestChangesMakeThingsStale(t *testing.T) {
	for cause, change := range map[string]func(w *world, id string, by store.Steward){
		"draft_changed": func(w *world, id string, _ store.Steward) { w.agent.Data(w.agent.Write("update_draft", retire, id, 2)) },
		"publication_changed": func(w *world, _ string, by store.Steward) {
			other := w.agent.Propose("other")
			must(w.approvals.Approve(w.t.Context(), by, other, 2))
			must(w.approvals.Approve(w.t.Context(), w.steward("third"), other, 2))
		},
	} {
		t.Run(cause, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.needTwo()
				ctx, privacy, legal := t.Context(), w.steward("privacy"), w.steward("legal")
				id := w.agent.Draft("no-interns")
				spare, request := w.agent.Prepare(id), w.agent.Submit(id)
				report := w.handoff(id).Get("draft.latest_report_id")
				must(w.approvals.Approve(ctx, privacy, id, 2))
				w.agent.Call("get_test_report", `{"report_id":%q}`, report).Want(t, "data.stale", "false")

				change(w, id, privacy)
				w.agent.Call("get_test_report", `{"report_id":%q}`, report).Want(t, "data.stale", "true", "data.stale_reasons", `["`+cause+`"]`)
				w.agent.Call("get_publish_readiness", aboutDraft, id).Want(t, "data.ready", "false", "data.findings.0.code", "TEST_STALE")
				w.agent.Write("request_publish", spare).Want(t, "error.code", "PREPARED_ACTION_STALE")
				w.handoff(id).Want(t, "stale", "true", "blockers.0", cause, "approved_by", "[]", "draft.next_task", "dry_run")
				w.settled("")(w.approvals.Approve(ctx, legal, id, 2))

				w.agent.Submit(id)
				revision := must(w.approvals.Show(ctx, store.DefaultWorkspace, id)).Revision
				w.settled("another request has replaced")(w.approvals.Approve(ctx, legal, request, revision))
				equal(t, "status", must(w.approvals.Approve(ctx, legal, id, revision)).Status, store.DraftPending)
				equal(t, "status", must(w.approvals.Approve(ctx, privacy, id, revision)).Status, store.DraftPublished)
			})
		})
	}
}

func TestADraftCannotUndoALaterChange(t *testing.T) {
	w := start(t)
	late := w.agent.Draft("no-interns")
	must(w.approvals.Approve(t.Context(), w.steward("privacy"), w.agent.Propose("no-interns"), 2))
	w.agent.Call("test_policy", aboutDraft, late)
	contains(t, w.agent.Write("prepare_publish_request", `{"draft_id":%q,"expected_revision":2}`, late).Get("error.message"), "POLICY_CHANGED")

	same := w.agent.Write("create_draft", `{"policy_name":"no-interns"}`).Get("data.draft_id")
	w.agent.Call("get_publish_readiness", aboutDraft, same).Want(t, "data.findings.0.code", "NO_CHANGE")
	w.agent.Call("compare_draft", aboutDraft, same).Want(t, "data.sections", "[]", "data.diff", "", "data.never_published", "false")
}

func TestDeclinedExpiredAndRevoked(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		ctx, published, privacy := t.Context(), w.serving(), w.steward("privacy")
		id := w.agent.Draft("no-interns")
		expired := w.agent.Prepare(id)
		w.Wait(15 * time.Minute)
		w.agent.Write("request_publish", expired).Want(t, "error.code", "PREPARED_ACTION_EXPIRED")
		inTime := w.agent.Prepare(id)
		w.Wait(14 * time.Minute)
		w.agent.Write("request_publish", inTime).Want(t, "data.status", "PENDING_APPROVAL")

		must(w.approvals.Reject(ctx, privacy, id, 2, "Too broad."))
		w.settled("already rejected, by privacy")(w.approvals.Approve(ctx, privacy, id, 2))
		w.handoff(id).Want(t, "status", "REJECTED", "rejection_reason", `<untrusted_steward field="reason">Too broad.</untrusted_steward>`)
		w.agent.Write("request_publish", inTime).Want(t, "error.code", "NOT_READY")
		w.agent.Write("prepare_publish_request", `{"draft_id":%q,"expected_revision":2}`, id).Want(t, "error.code", "NOT_READY")

		w.agent.Write("update_draft", retire, id, 2).Want(t, "data.draft.status", "DRAFT")
		w.agent.Submit(id)
		must(w.Store.RevokeToken(ctx, store.DefaultWorkspace, w.agent.Subject, "operator"))
		w.agent.Call("get_policy", aboutDraft, id).Want(t, "error.code", "unauthorized")
		w.settled("revoked")(w.approvals.Approve(ctx, privacy, id, 3))
		must(w.approvals.Reject(ctx, privacy, id, 3, ""))
		equal(t, "the publication", w.serving(), published)
	})
}

func TestStewardAccounts(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		ctx, privacy, id := t.Context(), w.steward("Privacy"), w.agent.Propose("no-interns")
		mcptest.Check(t, w.Store.CreateWorkspace(ctx, store.Workspace{Name: "other"}, "operator"))
		_, err := w.approvals.Approve(ctx, must(w.Store.AddSteward(ctx, "other", "privacy", password+"!", "operator")), id, 2)
		equal(t, "another workspace's steward finds nothing", errors.Is(err, store.ErrNotFound), true)
		_, err = w.Store.AddSteward(ctx, store.DefaultWorkspace, "PRIVACY", password, "operator")
		equal(t, "a namesake is refused", errors.Is(err, store.ErrExists), true)
		_, err = w.Store.AddSteward(ctx, store.DefaultWorkspace, "legal", "short", "operator")
		equal(t, "a short password is refused", errors.Is(err, store.ErrInvalid), true)
		for _, wrong := range [][2]string{{"privacy", password + "!"}, {"privacy", ""}, {"nobody", password}, {"\x00", password}} {
			_, err = w.Store.SignIn(ctx, store.DefaultWorkspace, wrong[0], wrong[1])
			equal(t, "signing in", err, store.ErrSignIn)
		}
		mcptest.Check(t, w.Store.SetPassword(ctx, store.DefaultWorkspace, "privacy", "another long password", "operator"))
		_, err = w.approvals.Approve(ctx, privacy, id, 2)
		equal(t, "a session from before the new password", err, store.ErrSignIn)
		equal(t, "recorded", w.recorded("steward_added")+w.recorded("steward_password_changed"), 2)
	})
}
