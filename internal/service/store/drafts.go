package store

import (
	"context"
	"strconv"
	"time"
)

// A DraftStatus is where a draft stands.
type DraftStatus string

// The statuses of a draft. An edit leads back to DraftInProgress from any but DraftPublished.
const (
	DraftInProgress DraftStatus = "DRAFT"
	DraftPending    DraftStatus = "PENDING_APPROVAL"
	DraftRejected   DraftStatus = "REJECTED"
	DraftPublished  DraftStatus = "PUBLISHED"
)

// A Draft is an agent's change to one policy. It decides nothing until it is approved.
type Draft struct {
	ID string `json:"id"`
	EnvironmentRef
	// Subject is the credential that writes it, and Actor that credential's name.
	Subject  string      `json:"subject"`
	Actor    string      `json:"actor"`
	Policy   string      `json:"policy"`
	Summary  string      `json:"summary"`
	Revision int         `json:"revision"`
	Status   DraftStatus `json:"status"`
	// Base is the policy's published YAML when the draft began, if any, and Text the draft's. Lists have neither.
	Base string `json:"-"`
	Text string `json:"text,omitzero"`
	// Request is the id of its latest publish request, which may be for an earlier revision.
	Request   string    `json:"request_id,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

const draftColumns = "id, workspace, environment, subject, actor, policy, summary, revision, status, request, created_at, updated_at"

func scanDraft(row scanner) (d Draft, err error) {
	err = row.Scan(&d.ID, &d.Workspace, &d.Environment, &d.Subject, &d.Actor, &d.Policy, &d.Summary, &d.Revision, &d.Status, &d.Request,
		(*millis)(&d.CreatedAt), (*millis)(&d.UpdatedAt), &d.Base, &d.Text)
	return d, err
}

// Draft returns the workspace's draft with this id, or the one that a proposal with this id belongs to.
func (r *Reader) Draft(ctx context.Context, workspace, id string) (Draft, error) {
	d, err := scanDraft(r.row(ctx, "SELECT "+draftColumns+`, base, body FROM drafts
		WHERE workspace = $1 AND id = coalesce((SELECT draft FROM proposals WHERE id = $2), $2)`, workspace, fold(id)))
	return d, missing(err, "draft", id)
}

// A DraftFilter selects drafts. Its zero fields match anything.
type DraftFilter struct {
	Workspace   string // required
	Environment string
	Subject     string
	Status      DraftStatus
	// Unpublished leaves out those that are published.
	Unpublished bool
	Limit       int
}

// Drafts lists drafts, the last changed first.
func (r *Reader) Drafts(ctx context.Context, f DraftFilter) ([]Draft, error) {
	var where conditions
	where.add("workspace = ?", f.Workspace)
	where.match("environment = ?", f.Environment)
	where.match("subject = ?", f.Subject)
	where.match("status = ?", string(f.Status))
	if f.Unpublished {
		where.add("status <> ?", string(DraftPublished))
	}
	query := "SELECT " + draftColumns + ", '', '' FROM drafts" + where.String() + " ORDER BY updated_at DESC, id DESC"
	if f.Limit > 0 {
		query += " LIMIT " + strconv.Itoa(f.Limit)
	}
	return list(ctx, r, scanDraft, query, where.args...)
}

// SaveDraft stores a new or changed draft, and sets its UpdatedAt.
func (tx *Tx) SaveDraft(ctx context.Context, d *Draft) error {
	d.UpdatedAt, d.Summary = tx.Now(), storable(d.Summary)
	return tx.exec(ctx, "INSERT INTO drafts ("+draftColumns+`, base, body) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT (id) DO UPDATE SET summary = excluded.summary, revision = excluded.revision, status = excluded.status,
		request = excluded.request, updated_at = excluded.updated_at, body = excluded.body`,
		d.ID, d.Workspace, d.Environment, d.Subject, d.Actor, d.Policy, d.Summary, d.Revision, string(d.Status), d.Request,
		millis(d.CreatedAt), millis(d.UpdatedAt), d.Base, d.Text)
}

// A Sample is a query that a draft is tried on. Expect is a verdict, or empty.
type Sample struct{ Name, SQL, Role, Purpose, Expect string }

// Samples lists a draft's samples by name.
func (r *Reader) Samples(ctx context.Context, draft string) ([]Sample, error) {
	return list(ctx, r, func(row scanner) (s Sample, err error) {
		err = row.Scan(&s.Name, &s.SQL, &s.Role, &s.Purpose, &s.Expect)
		return s, err
	}, "SELECT name, body, role, purpose, expect FROM draft_samples WHERE draft = $1 ORDER BY name", draft)
}

// PutSample stores a sample, in place of any of the same name.
func (tx *Tx) PutSample(ctx context.Context, draft string, s Sample) error {
	return tx.exec(ctx, `INSERT INTO draft_samples (draft, name, body, role, purpose, expect) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (draft, name) DO UPDATE SET body = excluded.body, role = excluded.role, purpose = excluded.purpose, expect = excluded.expect`,
		draft, s.Name, s.SQL, s.Role, s.Purpose, s.Expect)
}

// DropSamples forgets a draft's SQL, which nothing reads once it is published.
func (tx *Tx) DropSamples(ctx context.Context, draft string) error {
	return tx.exec(ctx, "DELETE FROM draft_samples WHERE draft = $1", draft)
}

// A Basis is what a report, a prepared action or an approval holds for. It is stale under any other.
type Basis struct {
	Revision    int    `json:"revision"`
	Publication string `json:"publication"`
}

// A Report is the stored outcome of a test or a dry run. Body is JSON.
type Report struct {
	ID, Draft string
	Basis
	Passed    bool
	Body      string
	CreatedAt time.Time
}

// keptReports is how many of a draft's latest reports stay readable.
const keptReports = 100

const reportColumns = "id, draft, revision, publication, passed, body, created_at"

func scanReport(row scanner) (p Report, err error) {
	err = row.Scan(&p.ID, &p.Draft, &p.Revision, &p.Publication, &p.Passed, &p.Body, (*millis)(&p.CreatedAt))
	return p, err
}

// AddReport stores a report, and drops the draft's oldest ones.
func (tx *Tx) AddReport(ctx context.Context, p Report) error {
	var number int64
	err := tx.row(ctx, "INSERT INTO draft_reports ("+reportColumns+`, number)
		VALUES ($1, $2, $3, $4, $5, $6, $7, (SELECT coalesce(max(number), 0) + 1 FROM draft_reports WHERE draft = $2)) RETURNING number`,
		p.ID, p.Draft, p.Revision, p.Publication, p.Passed, p.Body, millis(p.CreatedAt)).Scan(&number)
	if err != nil {
		return err
	}
	return tx.exec(ctx, "DELETE FROM draft_reports WHERE draft = $1 AND number <= $2", p.Draft, number-keptReports)
}

// Report returns a report of any workspace. Whether its draft is visible is the caller's to check.
func (r *Reader) Report(ctx context.Context, id string) (Report, error) {
	p, err := scanReport(r.row(ctx, "SELECT "+reportColumns+" FROM draft_reports WHERE id = $1", fold(id)))
	return p, missing(err, "report", id)
}

// LatestReport returns a draft's last report, without its Body.
func (r *Reader) LatestReport(ctx context.Context, draft string) (Report, error) {
	p, err := scanReport(r.row(ctx, `SELECT id, draft, revision, publication, passed, '', created_at FROM draft_reports
		WHERE draft = $1 ORDER BY number DESC LIMIT 1`, draft))
	return p, missing(err, "a report of draft", draft)
}

// A IdempotentResult is the first result of a write that an idempotency key names. Result is JSON.
type IdempotentResult struct{ Tool, InputHash, Result string }

// receiptLifetime is how long a write can be repeated. An action that was prepared and never sent is kept as long.
const receiptLifetime = 30 * 24 * time.Hour

// IdempotentResults lists what a subject has lately done under a key.
func (r *Reader) IdempotentResults(ctx context.Context, workspace, subject, key string) ([]IdempotentResult, error) {
	return list(ctx, r, func(row scanner) (p IdempotentResult, err error) {
		err = row.Scan(&p.Tool, &p.InputHash, &p.Result)
		return p, err
	}, "SELECT tool, input_hash, result FROM idempotency_keys WHERE workspace = $1 AND subject = $2 AND name = $3 AND created_at > $4",
		workspace, subject, key, millis(r.Now().Add(-receiptLifetime)))
}

// AddIdempotentResult stores a result in the transaction that produced it, and forgets what has outlived receiptLifetime.
func (tx *Tx) AddIdempotentResult(ctx context.Context, subject, key string, p IdempotentResult) error {
	for _, prune := range []string{
		"DELETE FROM idempotency_keys WHERE workspace = $1 AND created_at <= $2",
		"DELETE FROM proposals WHERE requested_at = 0 AND prepared_at <= $2 AND (SELECT workspace FROM drafts WHERE id = draft) = $1",
	} {
		if err := tx.exec(ctx, prune, tx.Workspace.Name, millis(tx.Now().Add(-receiptLifetime))); err != nil {
			return err
		}
	}
	return tx.exec(ctx, "INSERT INTO idempotency_keys (workspace, subject, name, tool, input_hash, result, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		tx.Workspace.Name, subject, key, p.Tool, p.InputHash, p.Result, millis(tx.Now()))
}
