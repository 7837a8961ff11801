package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool/answer"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// filter reads the ledger's search form.
func (v *visit) filter() (ledger.Filter, error) {
	f := ledger.Filter{
		Workspace: v.Steward.Workspace, Environment: v.Field("environment"), Kind: ledger.Kind(v.Field("kind")), Asset: v.Field("q"),
		Subject: v.Field("subject"), Actor: v.Field("actor"), Role: v.Field("role"), Purpose: strings.ToLower(v.Field("purpose")), Outcome: v.Field("outcome"),
		Result: ledger.Result(v.Field("result")),
	}
	var first, last error
	if since := v.Field("since"); since != "" {
		f.Since, first = endOfDay(since)
		f.Since = f.Since.AddDate(0, 0, -1)
	}
	if until := v.Field("until"); until != "" {
		f.Until, last = endOfDay(until)
	}
	return f, cmp.Or(first, last)
}

// A recordRow is a record in a list.
type recordRow struct {
	ledger.Record
	// Names are the first of its assets, in short, and More counts the rest.
	Names  []string
	More   int
	Action ledger.Action
}

func rowOf(r ledger.Record) (recordRow, error) {
	const shown = 3
	// A column says more than its table does.
	assets := slices.DeleteFunc(slices.Clone(r.Assets), func(a ledger.Asset) bool {
		return a.Column == "" && slices.ContainsFunc(r.Assets, func(b ledger.Asset) bool { return b.Column != "" && b.Overlaps(a) })
	})
	row := recordRow{Record: r, More: max(0, len(assets)-shown)}
	for _, a := range assets[:len(assets)-row.More] {
		row.Names = append(row.Names, resolver.Ref{Table: a.Table, Column: a.Column}.String())
	}
	if r.Kind != ledger.KindAction {
		return row, nil
	}
	err := json.Unmarshal(r.Detail, &row.Action)
	return row, err
}

// Gist says in short what an action changed. Ids are left to the record's own page.
func (r recordRow) Gist() string {
	var parts []string
	for _, part := range append([]string{r.Action.Target}, strings.Split(r.Action.Detail, ", ")...) {
		if part != "" && uuid.Validate(part[strings.LastIndexByte(part, ' ')+1:]) != nil {
			parts = append(parts, part)
		}
	}
	if r.Environment != "" && r.Environment != r.Action.Target {
		parts = append(parts, "in "+r.Environment)
	}
	return strings.Join(parts, ", ")
}

type ledgerView struct {
	Records           []recordRow
	Total             int64
	Filtered          bool
	Outcomes          []string
	Results           []ledger.Result
	Newer, Older, CSV string
}

func (v *visit) ledger() error {
	if id, err := uuid.Parse(v.Field("q")); err == nil {
		return v.find(id.String())
	}
	workspace, err := v.store.FindWorkspace(v.ctx, v.Steward.Workspace)
	if err != nil {
		return err
	}
	view := ledgerView{Total: workspace.Records, Results: ledger.Results(), CSV: strings.Replace(v.here("before", "", "after", ""), "/ledger", "/ledger.csv", 1)}
	view.Outcomes = strings.Fields(`pass warn fail allow deny mask_full mask_partial require_review conditional retain log_only not_enough_published_state
		request_opened exception_granted exception_revoked request_denied draft_approved draft_rejected published`)
	if asked := v.Field("outcome"); asked != "" && !slices.Contains(view.Outcomes, asked) {
		view.Outcomes = append(view.Outcomes, asked)
	}
	f, err := v.filter()
	view.Filtered = f != ledger.Filter{Workspace: f.Workspace}
	if err != nil {
		v.refuse(http.StatusUnprocessableEntity, prose.Sentence(err.Error()))
	} else if err := v.readPage(f, &view); err != nil {
		return err
	}
	return show(v, "ledger", "Ledger", view)
}

// readPage seeks by sequence number and counts nothing, so a page costs the same in a ledger of any size.
func (v *visit) readPage(f ledger.Filter, view *ledgerView) error {
	f.Before, _ = strconv.ParseInt(v.Field("before"), 10, 64) // what is no number bounds nothing
	f.After, _ = strconv.ParseInt(v.Field("after"), 10, 64)
	f.OldestFirst = f.After > 0
	records, err := v.store.Records(v.ctx, f, pageSize+1)
	if err != nil || len(records) == 0 {
		return err
	}
	more := len(records) > pageSize
	records = records[:min(len(records), pageSize)]
	if f.OldestFirst {
		slices.Reverse(records)
	}
	if f.OldestFirst && more || f.Before > 0 {
		view.Newer = v.here("before", "", "after", strconv.FormatInt(records[0].Seq, 10))
	}
	if f.OldestFirst || more {
		view.Older = v.here("after", "", "before", strconv.FormatInt(records[len(records)-1].Seq, 10))
	}
	view.Records = make([]recordRow, len(records))
	for i, r := range records {
		view.Records[i], err = rowOf(r)
		if err != nil {
			return err
		}
	}
	return nil
}

// pageOf returns the address of the request, exception or draft with an id, or "".
func (v *visit) pageOf(id string) (string, error) {
	if q, err := v.store.Request(v.ctx, v.Steward.Workspace, id); !errors.Is(err, store.ErrNotFound) {
		return "/requests/" + q.ID, err
	}
	if d, err := v.store.Draft(v.ctx, v.Steward.Workspace, id); !errors.Is(err, store.ErrNotFound) {
		return "/drafts/" + d.ID, err
	}
	return "", nil
}

// find leads to whatever an id from an agent's answer names.
func (v *visit) find(id string) error {
	url, err := v.pageOf(id)
	if err != nil {
		return err
	} else if url == "" {
		url = "/ledger/" + id
	}
	return v.redirect(url)
}

func (v *visit) ledgerCSV() error {
	const longest = 30 * time.Minute
	f, err := v.filter()
	if err != nil {
		v.trouble(http.StatusUnprocessableEntity, "That search could not be read", prose.Sentence(err.Error()))
		return nil
	}
	// A download outlasts a page. It ends early when a write fails.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(v.ctx), longest)
	defer cancel()
	if err := http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(longest)); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", `attachment; filename="ledger.csv"`)
	f.OldestFirst = true
	if err := ledger.WriteCSV(v.w, v.store.ScanRecords(ctx, f)); err != nil {
		v.log.Warn("a download of the ledger was cut off", "error", err)
		panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
	}
	return nil
}

type recordView struct {
	recordRow
	Scope  scope
	Detail answer.Detail
	// Target is the page of what an action changed, if it has one.
	Target string
	Rules  []citedRule
}

// A citedRule is a row of the publication that answered.
type citedRule struct {
	evaluator.Citation
	// Detail says how it reaches its asset.
	Detail string
}

// Ref names an asset of the record.
func (recordView) Ref(a ledger.Asset) resolver.Ref { return resolver.Ref(a) }

// Said is a finding's decision or, where it has none, its status.
func (recordView) Said(f answer.FindingSummary) string { return *cmp.Or(f.Decision, &f.Status) }

func (v *visit) record() error {
	r, err := v.store.Record(v.ctx, v.Steward.Workspace, v.r.PathValue("id"))
	if err != nil {
		return err
	}
	view := recordView{Scope: scope{Environment: r.Environment, Publication: r.Publication}}
	view.recordRow, err = rowOf(r)
	if err != nil {
		return err
	}
	v.environment = r.Environment
	if r.Kind == ledger.KindAction {
		view.Target, err = v.pageOf(view.Action.Target)
	} else {
		err = v.explain(&view)
	}
	if err != nil {
		return err
	}
	return show(v, "record", "Record "+strconv.FormatInt(r.Seq, 10), view)
}

// explain words a decision from the publication that made it, whatever is published now.
func (v *visit) explain(view *recordView) (err error) {
	view.Detail, err = answer.DetailOf(&view.Record)
	if err != nil {
		return err
	}
	served, err := v.publications.Get(v.ctx, v.Steward.Workspace, view.Publication)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, id := range view.Detail.Cited {
		if explained, _ := answer.ExplainRule(served, id); explained != nil && !seen[id] {
			cited, _ := served.Publication.Explain(id)
			seen[id] = true
			view.Rules = append(view.Rules, citedRule{cited, strings.TrimPrefix(explained.Explanation, cited.Reason())})
		}
	}
	if view.Brief {
		view.Reason = answer.Reason(served, &view.Record, &view.Detail)
	}
	return nil
}
