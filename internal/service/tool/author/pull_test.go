package author_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/store"
)

// govlint runs a command in a checkout, and wants an exit status and a part of its output.
func (w *world) govlint(dir, command string, status int, output string) {
	w.t.Helper()
	cmd := exec.Command(testenv.Binary(w.t), strings.Fields(command)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOVLINT_DATABASE="+w.Database)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), output) {
		w.t.Errorf("govlint %s: %v, want status %d and %q in:\n%s", command, cmd.ProcessState, status, output, out)
	}
}

// retain has a retention period approved for card-numbers, the second policy of its file.
func (w *world) retain(by store.Steward, period string) {
	id := w.agent.Write("create_draft", `{"policy_name":"card-numbers"}`).Get("data.draft_id")
	w.agent.Write("update_draft", `{"draft_id":%q,"expected_revision":1,"section":"retention","body":{"period":%q}}`, id, period)
	must(w.approvals.Approve(w.t.Context(), by, w.agent.Submit(id), 2))
}

func payments(dir string) string { return filepath.Join(dir, "policies", "payments.yaml") }

func read(path string) string { return string(must(os.ReadFile(path))) }

func edit(t *testing.T, path, old, replacement string) {
	t.Helper()
	contains(t, read(path), old)
	mcptest.Check(t, os.WriteFile(path, []byte(strings.ReplaceAll(read(path), old, replacement)), 0o600))
}

func TestPullAndTheGuardOnPublish(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		privacy, dir, behind := w.steward("privacy"), w.Project, shop(t)
		w.retain(privacy, "1 year")
		must(w.approvals.Approve(t.Context(), privacy, w.agent.Propose("no-interns"), 2))
		w.retain(privacy, "2 years")
		approved := w.serving()
		w.govlint(dir, "publish", 2, "policy card-numbers, from draft")

		// One conflict keeps the other policy from being written too.
		edit(t, payments(dir), "not even finance", "ever")
		w.govlint(dir, "pull", 2, "edits of their own")
		_, err := os.Stat(filepath.Join(dir, "policies", "no-interns.yaml"))
		equal(t, "nothing was written", os.IsNotExist(err), true)

		edit(t, payments(dir), "for the finance team", "for finance")
		w.govlint(dir, "pull --force", 0, "Wrote policy no-interns to policies/no-interns.yaml")
		contains(t, read(payments(dir)), "for finance")
		edit(t, payments(dir), "2 years", "3 years")
		w.govlint(dir, "pull", 0, "have every draft")
		w.govlint(behind, "publish", 2, "policy no-interns, from draft")
		equal(t, "the publication", w.serving(), approved)

		// Once files with the changes are published, the files rule again.
		w.govlint(dir, "publish", 0, "Published")
		w.govlint(dir, "publication rollback", 0, approved)
		w.govlint(behind, "publish", 0, "Published")
	})
}

func TestUndoingAnApprovedDraft(t *testing.T) {
	w := start(t)
	w.retain(w.steward("privacy"), "1 year")
	approved := w.serving()
	w.govlint(w.Project, "publish --force", 0, "Published")
	equal(t, "recorded", w.recorded("draft_overwritten"), 1)
	w.govlint(w.Project, "pull", 0, "have every draft")
	w.govlint(w.Project, "publication rollback "+approved, 0, approved)
	w.govlint(w.Project, "publish", 2, "these files lack")
	w.govlint(w.Project, "publication rollback", 0, "now serves")
	w.govlint(w.Project, "publish", 0, "Nothing changed")
}

func TestPullKeepsAFilesOwnForm(t *testing.T) {
	w := start(t)
	privacy := w.steward("privacy")
	w.retain(privacy, "1 year")
	windows := "\uFEFF" + strings.ReplaceAll(read(payments(w.Project)), "\n", "\r\n")
	mcptest.Check(t, os.WriteFile(payments(w.Project), []byte(windows), 0o600))
	w.govlint(w.Project, "pull", 0, "policies/payments.yaml")
	after := read(payments(w.Project))
	first, _, _ := strings.Cut(windows, "---")
	equal(t, "the first policy is as it was", strings.HasPrefix(after, first), true)
	equal(t, "line ends", strings.Count(after, "\n"), strings.Count(after, "\r\n"))
	contains(t, after, "period: 1 year")

	must(w.approvals.Approve(t.Context(), privacy, w.agent.Propose("no-interns"), 2))
	edit(t, filepath.Join(w.Project, "govlint.yaml"), "dialect: postgres", "dialect: postgres\npolicies: [policies/payments.yaml]")
	w.govlint(w.Project, "pull", 2, "add it to policies in govlint.yaml")
	w.govlint(w.Project, "pull", 2, "is in the way")
}

func TestStewardCommandsSayWhatIsWrong(t *testing.T) {
	w := start(t)
	id := w.agent.Propose("no-interns")
	approve := "draft approve " + id + " --revision 2"
	w.govlint(w.Project, approve, 2, "govlint steward add")
	w.steward("privacy")
	w.govlint(w.Project, approve, 2, "--steward NAME")
	w.govlint(w.Project, approve+" --steward privacy", 2, "holds no password")
	t.Setenv("GOVLINT_STEWARD_PASSWORD", "not the right one")
	w.govlint(w.Project, approve+" --steward privacy", 2, "name or password is wrong")
	w.govlint(w.Project, "draft approve "+id+" --steward privacy", 2, `"revision" not set`)
	w.govlint(w.Project, "draft show nothing", 2, "not found")
	w.govlint(w.Project, "draft show --format json "+id, 0, `"flipped_columns"`)
	w.govlint(w.Project, "draft list --status pending --format json", 0, `"awaiting_approval"`)
	w.govlint(w.Project, "environment set production --approvers 3", 2, "use 1 or 2")
	w.govlint(w.Project, "steward remove privacy", 0, "Removed")
	w.govlint(w.Project, "steward list", 0, "No stewards")

	loud := w.agent.Write("create_draft", `{"policy_name":"loud","summary":"\u001b[2J\nstatus: published"}`).Get("data.draft_id")
	w.govlint(w.Project, "draft show "+loud, 0, `\x1b[2J\`)
}
