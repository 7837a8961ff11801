package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/store"
)

// An entry of the inbox is an access request or a draft.
type entry struct {
	Request *store.Request
	Draft   *approval.Item
	At      time.Time
}

type inboxView struct {
	Tab     string
	Tabs    []link
	Entries []entry
	Pager   pager
}

// maxAnswered is how far back the inbox lists. The ledger has the rest.
const maxAnswered = 500

func (v *visit) inbox() error {
	view := inboxView{Tab: v.Field("show")}
	requests := store.RequestFilter{Workspace: v.Steward.Workspace}
	var statuses []store.DraftStatus
	keep := func(*store.Request) bool { return true }
	switch view.Tab {
	case "exceptions":
		requests.Status = store.StatusResolved
		keep = func(q *store.Request) bool { return q.Exception != nil && q.Exception.State == store.Active }
	case "closed":
		requests.Limit = maxAnswered
		statuses = []store.DraftStatus{store.DraftPublished, store.DraftRejected}
		keep = func(q *store.Request) bool { return q.Status != store.StatusOpen }
	case "drafts":
		statuses = []store.DraftStatus{store.DraftInProgress}
		keep = nil
	default:
		view.Tab = ""
		requests.Status = store.StatusOpen
		statuses = []store.DraftStatus{store.DraftPending}
	}
	if keep != nil {
		found, err := v.store.Requests(v.ctx, requests)
		if err != nil {
			return err
		}
		for i := range found {
			q := &found[i]
			if keep(q) {
				view.Entries = append(view.Entries, entry{Request: q, At: cmp.Or(q.ResolvedAt, q.CreatedAt)})
			}
		}
	}
	for _, status := range statuses {
		items, err := v.approvals.List(v.ctx, store.DraftFilter{Workspace: v.Steward.Workspace, Status: status, Limit: requests.Limit})
		if err != nil {
			return err
		}
		for i := range items {
			view.Entries = append(view.Entries, entry{Draft: &items[i], At: items[i].UpdatedAt})
		}
	}
	slices.SortStableFunc(view.Entries, func(a, b entry) int { return b.At.Compare(a.At) })
	view.Entries, view.Pager = paginate(v, view.Entries)
	for _, e := range view.Entries {
		if e.Request != nil && e.Request.Status == store.StatusOpen {
			item, err := v.approvals.AccessRequest(v.ctx, v.Steward.Workspace, e.Request.ID)
			if err != nil {
				return err
			}
			*e.Request = item.AsOfNow()
		}
	}
	for _, tab := range [][2]string{{"Waiting", ""}, {"Exceptions in force", "exceptions"}, {"Closed", "closed"}, {"Being drafted", "drafts"}} {
		view.Tabs = append(view.Tabs, link{tab[0], v.inEnvironment("/", "show", tab[1]), tab[1] == view.Tab})
	}
	return show(v, "inbox", "Inbox", view)
}

// doneKey marks the address that follows an answer. The page then says what the item itself records.
const doneKey = "done"

var errNoAction = fmt.Errorf("that answer is %w", store.ErrInvalid)

// endOfDay returns the midnight that ends a date, in UTC.
func endOfDay(date string) (time.Time, error) {
	day, err := source.ParseTime(date)
	if err != nil {
		return day, fmt.Errorf("the date %.40q is %w; write it as 2030-12-31", date, store.ErrInvalid)
	}
	return day.UTC().Truncate(24*time.Hour).AddDate(0, 0, 1), nil
}

func (v *visit) draft() error {
	item, err := v.approvals.Show(v.ctx, v.Steward.Workspace, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	v.environment = item.Environment
	mine := slices.ContainsFunc(item.Approvals, func(a store.Approval) bool { return a.StewardID == v.Steward.ID })
	if v.r.Method == http.MethodGet && v.r.Form.Has(doneKey) {
		switch {
		case item.Status == store.DraftPublished:
			v.Notice = notice{"pass", fmt.Sprintf("Done: revision %d is published in %s.", item.Revision, item.Environment)}
		case item.Status == store.DraftRejected:
			v.Notice = notice{"pass", fmt.Sprintf("Done: revision %d is rejected.", item.Revision)}
		case mine:
			v.Notice = notice{"pass", "Done: your approval is recorded. A second steward must approve it too."}
		}
	}
	var blockers []string
	for _, b := range item.Blockers {
		blockers = append(blockers, prose.Sentence(b.Explain()))
	}
	return show(v, "draft", "Change to "+item.Policy, struct {
		*approval.Item
		Waits []string
		// MayApprove is false for a steward whose approval counts already, and Last set if this one would publish.
		MayApprove, Last bool
		MaxReason        int
	}{&item, blockers, item.CanApprove() && (!mine || len(item.Approvals) >= item.Required), len(item.Approvals)+1 >= item.Required, store.MaxReason})
}

func (v *visit) answerDraft() error {
	// The form names the request that was on the screen, so that a stale tab cannot answer a later one.
	d, err := v.store.Draft(v.ctx, v.Steward.Workspace, v.Field("request"))
	if err != nil {
		return err
	}
	revision, err := strconv.Atoi(v.Field("revision"))
	switch action := v.Field("action"); {
	case err != nil || !strings.EqualFold(d.ID, v.r.PathValue("id")):
		err = errNoAction
	case action == "approve":
		_, err = v.approvals.Approve(v.ctx, v.Steward, v.Field("request"), revision)
	case action == "reject":
		_, err = v.approvals.Reject(v.ctx, v.Steward, v.Field("request"), revision, strings.ReplaceAll(v.Field("reason"), "\r\n", "\n"))
	default:
		err = errNoAction
	}
	if err == nil {
		return v.redirect(address("/drafts/"+d.ID, doneKey, "1"))
	} else if err := v.refused(err, d.ID); err != nil {
		return err
	}
	return v.draft()
}
