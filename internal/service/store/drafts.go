package store

import (
	"context"
	"strconv"
	"time"
)

// A DraftStatus is where a draft stands.
type DraftStatus string

// The statuses of a draft. An edit leads back to DraftInProgress from any status but DraftPublished.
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
	// Subject is the id of the credential that writes it, and Actor is that credential's name.
	Subject  string      `json:"subject"`
	Actor    string      `json:"actor"`
	Policy   string      `json:"policy"`
	Summary  string      `json:"summary"`
	Revision int         `json:"revision"`
	Status   DraftStatus `json:"status"`
	// Base is the policy's published YAML when the draft began, and is empty for a new policy.
	// Text is the draft's YAML. Drafts, which lists many, leaves both empty.
	Base string `json:"-"`
	Text string `json:"text,omitzero"`
	// Request is the id of its latest publish request, which may be for an earlier revision.
	Request   string    `json:"request_id,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

const draftColumns = "id, workspace, environment, subject, actor, policy, summary, revision, status, request, created_at, updated_at"

func scanDraft(row scanner) (Draft, error) {
	var d Draft
	err := row.Scan(&d.ID, &d.Workspace, &d.Environment, &d.Subject, &d.Actor, &d.Policy, &d.Summary, &d.Revision,
		&d.Status, &d.Request, (*millis)(&d.CreatedAt), (*millis)(&d.UpdatedAt), &d.Base, &d.Text)
	return d, err
}

// Draft returns one of a workspace's drafts. id is the draft's, or that of one of its proposals.
func (r *Reader) Draft(ctx context.Context, workspace, id string) (Draft, error) {
	const query = "SELECT " + draftColumns + `, base, body FROM drafts
		WHERE workspace = $1 AND id = coalesce((SELECT draft FROM proposals WHERE id = $2), $2)`
	d, err := scanDraft(r.row(ctx, query, workspace, fold(id)))
	return d, notFoundIfNoRows(err, "draft", id)
}

// A DraftFilter selects drafts. A field that is left at its zero value matches every draft.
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
	var where whereClause
	where.add("workspace = ?", f.Workspace)
	where.addIfSet("environment = ?", f.Environment)
	where.addIfSet("subject = ?", f.Subject)
	where.addIfSet("status = ?", string(f.Status))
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
	d.UpdatedAt = tx.Now()
	d.Summary = storable(d.Summary)
	const query = "INSERT INTO drafts (" + draftColumns + `, base, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
		ON CONFLICT (id) DO UPDATE SET summary = excluded.summary, revision = excluded.revision, status = excluded.status,
		request = excluded.request, updated_at = excluded.updated_at, body = excluded.body`
	return tx.exec(ctx, query, d.ID, d.Workspace, d.Environment, d.Subject, d.Actor, d.Policy, d.Summary, d.Revision,
		string(d.Status), d.Request, millis(d.CreatedAt), millis(d.UpdatedAt), d.Base, d.Text)
}

// A Sample is a query that a draft is tried on.
type Sample struct {
	Name    string
	SQL     string
	Role    string
	Purpose string
	// Expect is the verdict that the query should get, or empty if any will do.
	Expect string
}

func scanSample(row scanner) (Sample, error) {
	var s Sample
	err := row.Scan(&s.Name, &s.SQL, &s.Role, &s.Purpose, &s.Expect)
	return s, err
}

// Samples lists a draft's samples by name.
func (r *Reader) Samples(ctx context.Context, draft string) ([]Sample, error) {
	const query = "SELECT name, body, role, purpose, expect FROM draft_samples WHERE draft = $1 ORDER BY name"
	return list(ctx, r, scanSample, query, draft)
}

// PutSample stores a sample, in place of any of the same name.
func (tx *Tx) PutSample(ctx context.Context, draft string, s Sample) error {
	const query = `INSERT INTO draft_samples (draft, name, body, role, purpose, expect) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (draft, name) DO UPDATE
		SET body = excluded.body, role = excluded.role, purpose = excluded.purpose, expect = excluded.expect`
	return tx.exec(ctx, query, draft, s.Name, s.SQL, s.Role, s.Purpose, s.Expect)
}

// DropSamples deletes a draft's samples. Their SQL may hold personal data, and nothing reads it
// once the draft is published.
func (tx *Tx) DropSamples(ctx context.Context, draft string) error {
	return tx.exec(ctx, "DELETE FROM draft_samples WHERE draft = $1", draft)
}
