package store

import (
	"context"
	"time"
)

// A Proposal is one revision of a draft, reviewed against one publication. The tools call it a
// prepared action until the agent submits it, which sets RequestedAt, and a publish request after that.
type Proposal struct {
	ID    string `json:"id"`
	Draft string `json:"-"`
	Basis
	// Review is the JSON of what the agent and the stewards are shown.
	Review      string    `json:"-"`
	PreparedAt  time.Time `json:"prepared_at"`
	RequestedAt time.Time `json:"requested_at,omitzero"`
	// DecidedBy is the steward who gave the last approval, or who rejected it for Reason.
	DecidedBy string    `json:"settled_by,omitzero"`
	DecidedAt time.Time `json:"settled_at,omitzero"`
	Reason    string    `json:"reason,omitzero"`
	// Result is the id of the publication that its approval made.
	Result string `json:"result,omitzero"`
	// InFiles is set once the project's files hold the change, and have been published.
	InFiles bool `json:"-"`
}

const proposalColumns = `id, draft, revision, publication, review, prepared_at, requested_at,
	settled_by, settled_at, reason, result, in_files`

func scanProposal(row scanner) (Proposal, error) {
	var p Proposal
	err := row.Scan(&p.ID, &p.Draft, &p.Revision, &p.Publication, &p.Review, (*millis)(&p.PreparedAt), (*millis)(&p.RequestedAt),
		&p.DecidedBy, (*millis)(&p.DecidedAt), &p.Reason, &p.Result, &p.InFiles)
	return p, err
}

// Proposal returns one of a draft's proposals.
func (r *Reader) Proposal(ctx context.Context, draft, id string) (Proposal, error) {
	const query = "SELECT " + proposalColumns + " FROM proposals WHERE id = $1 AND draft = $2"
	p, err := scanProposal(r.row(ctx, query, fold(id), draft))
	return p, notFoundIfNoRows(err, "publish request", id)
}

// ProposalForPublication returns the proposal whose approval made one of an environment's publications.
func (r *Reader) ProposalForPublication(ctx context.Context, env EnvironmentRef, publication string) (Proposal, error) {
	// The index of results leaves out empty ones, and is used only if the query does too.
	const query = "SELECT " + proposalColumns + ` FROM proposals p WHERE result <> '' AND result = $3
		AND EXISTS (SELECT 1 FROM drafts d WHERE d.id = p.draft AND d.workspace = $1 AND d.environment = $2)`
	p, err := scanProposal(r.row(ctx, query, env.Workspace, env.Environment, publication))
	return p, notFoundIfNoRows(err, "the draft behind publication", publication)
}

// Rejections lists the publish requests of a draft that stewards rejected, the newest first.
func (r *Reader) Rejections(ctx context.Context, draft string) ([]Proposal, error) {
	const query = "SELECT " + proposalColumns + " FROM proposals WHERE draft = $1 AND settled_at <> 0 AND result = '' ORDER BY settled_at DESC"
	return list(ctx, r, scanProposal, query, draft)
}

// SaveProposal stores a new proposal, or what has become of one.
func (tx *Tx) SaveProposal(ctx context.Context, p *Proposal) error {
	p.Reason = storable(p.Reason)
	const query = "INSERT INTO proposals (" + proposalColumns + `) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
		ON CONFLICT (id) DO UPDATE SET requested_at = excluded.requested_at, settled_by = excluded.settled_by,
		settled_at = excluded.settled_at, reason = excluded.reason, result = excluded.result, in_files = excluded.in_files`
	return tx.exec(ctx, query, p.ID, p.Draft, p.Revision, p.Publication, p.Review, millis(p.PreparedAt), millis(p.RequestedAt),
		p.DecidedBy, millis(p.DecidedAt), p.Reason, p.Result, p.InFiles)
}

// An Approval is one steward's yes to one proposal.
type Approval struct {
	StewardID string    `json:"-"`
	Steward   string    `json:"steward"`
	At        time.Time `json:"at"`
}

func scanApproval(row scanner) (Approval, error) {
	var a Approval
	err := row.Scan(&a.StewardID, &a.Steward, (*millis)(&a.At))
	return a, err
}

// Approvals lists a proposal's approvals, oldest first. The approval of a steward who has been
// removed counts only if the proposal was published by then.
func (r *Reader) Approvals(ctx context.Context, p *Proposal) ([]Approval, error) {
	const query = `SELECT steward, name, approved_at FROM approvals
		WHERE proposal = $1 AND ($2 <> '' OR steward IN (SELECT id FROM stewards))
		ORDER BY approved_at, name`
	return list(ctx, r, scanApproval, query, p.ID, p.Result)
}

// AddApproval stores a steward's approval.
func (tx *Tx) AddApproval(ctx context.Context, proposal string, steward Steward) error {
	const query = "INSERT INTO approvals (proposal, steward, name, approved_at) VALUES ($1, $2, $3, $4)"
	return tx.exec(ctx, query, proposal, steward.ID, steward.Name, millis(tx.Now()))
}
